//! A crate uses only the folders before its own, and no file imports one that imports it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::peers::ROOT;

/// The top folders, in the order of `docs/architecture.md`.
const LAYERS: [&[&str]; 6] =
    [&["shared"], &["proto", "migrations", "worker"], &["coordinator"], &["play"], &["web"], &["python", "cli"]];

/// The folders whose files import each other.
const WITH_CIRCLES: [&str; 3] = [
    // A position lists its moves with its family's generator, and the generator reads positions.
    "shared/draughts/src",
    // A variant is read from a file, and that file's base is a variant.
    "shared/draughts/src/variant",
    // Layers hold their kernel's table of routines, and those routines take layers.
    "shared/engine/src/kernel",
];

/// The parts of a path such as `crate::search::Choice`.
type Segments = Vec<String>;

/// The workspace's crates by name, each with its folder and the names of its dependencies.
fn crates() -> BTreeMap<String, (String, Vec<String>)> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(ROOT).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let describe = |package: &Value| {
        let manifest = text(&package["manifest_path"]);
        let folder = Path::new(&manifest).parent().unwrap().strip_prefix(text(&metadata["workspace_root"])).unwrap();
        let dependencies = package["dependencies"].as_array().unwrap().iter().map(|used| text(&used["name"]));
        (text(&package["name"]), (folder.to_str().unwrap().replace('\\', "/"), dependencies.collect()))
    };
    metadata["packages"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_crate_uses_only_earlier_folders() {
    let crates = crates();
    let layer =
        |folder: &str| LAYERS.iter().position(|tops| tops.contains(&folder.split('/').next().unwrap())).unwrap();
    for (folder, dependencies) in crates.values() {
        for (used, _) in dependencies.iter().filter_map(|name| crates.get(name)) {
            assert!(layer(used) <= layer(folder), "{folder} depends on {used}");
        }
    }
    let mut reached = vec!["blondie-analysis", "blondie-checkerboard"];
    while let Some(name) = reached.pop() {
        assert_ne!(name, "sqlx", "the analysis and the CheckerBoard library know no database");
        reached.extend(crates.get(name).into_iter().flat_map(|(_, used)| used).map(String::as_str));
    }
}

/// The paths in one file's code.
#[derive(Default)]
struct Module {
    /// The paths of the file's `use` statements.
    imports: Vec<Segments>,
    /// The paths that the file's own code needs. A name that it only exports again is not among them.
    needs: Vec<Segments>,
}

/// Each path of a `use` statement, with the braces multiplied out.
fn paths_in(tree: &str) -> Vec<Segments> {
    let mut prefixes = vec![String::new()];
    let mut paths = Vec::new();
    for part in tree.split_inclusive(['{', '}', ',']) {
        let name = part.trim_end_matches(['{', '}', ',']).split_whitespace().next().unwrap_or_default();
        let path = format!("{}{name}", prefixes.last().unwrap());
        if part.ends_with('{') {
            prefixes.push(path);
        } else if !name.is_empty() {
            paths.push(path.trim_end_matches("::self").split("::").map(String::from).collect());
        }
        if part.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

impl Module {
    fn read(file: &Path) -> Self {
        let text = std::fs::read_to_string(file).unwrap();
        let lines = text.lines().map(str::trim).take_while(|line| *line != "mod tests {");
        let mut lines = lines.filter(|line| !line.starts_with("//"));
        let mut module = Self::default();
        let mut words = BTreeSet::new();
        while let Some(line) = lines.next() {
            match line.split_once("use ").filter(|(before, _)| before.is_empty() || before.starts_with("pub")) {
                Some((before, tree)) if before.split_whitespace().count() < 2 => {
                    let mut tree = tree.to_owned();
                    while !tree.ends_with(';') {
                        tree += lines.next().unwrap();
                    }
                    let paths = paths_in(tree.trim_end_matches(';'));
                    module.needs.extend(paths.iter().filter(|_| before.is_empty()).cloned());
                    module.imports.extend(paths);
                }
                _ => words.extend(line.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c))),
            }
        }
        let is_path = |word: &&str| word.contains("::") || word.starts_with(char::is_uppercase);
        module.needs.extend(words.into_iter().filter(is_path).flat_map(paths_in));
        module
    }
}

/// The modules in a folder and below it, without their tests. `own` is the folder's module.
fn read_modules(folder: &Path, own: &[String], modules: &mut BTreeMap<Segments, Module>) {
    for path in std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let child = [own, &[name.into()]].concat();
        match name {
            "tests" | "main" => {}
            "lib" | "mod" => _ = modules.insert(own.into(), Module::read(&path)),
            _ if path.is_dir() => read_modules(&path, &child, modules),
            _ => _ = modules.insert(child, Module::read(&path)),
        }
    }
}

/// The module that defines what a path names in the module `from`, through any exports.
fn definition(modules: &BTreeMap<Segments, Module>, from: &[String], path: &[String]) -> Segments {
    let Some((first, rest)) = path.split_first() else { return from.into() };
    let child = [from, &path[..1]].concat();
    let import = modules[from].imports.iter().find(|import| import.last() == Some(first) && import[0] != *first);
    match (first.as_str(), import) {
        ("crate", _) => definition(modules, &[], rest),
        ("super", _) => definition(modules, &from[..from.len().saturating_sub(1)], rest),
        _ if modules.contains_key(&child) => definition(modules, &child, rest),
        (_, Some(import)) => definition(modules, from, &[import, rest].concat()),
        (_, None) => from.into(),
    }
}

/// The entries of a folder that are in a circle or between two, each with the entries that it imports. A sub-folder counts
/// as one entry, and `mod` is the folder's own file.
fn circles(modules: &BTreeMap<Segments, Module>, folder: &[String]) -> BTreeSet<(String, String)> {
    let entry = |module: &[String]| Some(module.strip_prefix(folder)?.first().map_or("mod".into(), String::clone));
    let mut edges = BTreeSet::new();
    for (name, module) in modules {
        let edge = |path: &Segments| Some((entry(name)?, entry(&definition(modules, name, path))?));
        edges.extend(module.needs.iter().filter_map(edge).filter(|(user, used)| user != used));
    }
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        if users == used {
            return edges;
        }
        edges.retain(|(from, to)| used.contains(from) && users.contains(to));
    }
}

#[test]
fn no_file_imports_one_that_imports_it() {
    let mut found = BTreeMap::new();
    for (folder, _) in crates().values() {
        let mut modules = BTreeMap::new();
        read_modules(&Path::new(ROOT).join(folder).join("src"), &[], &mut modules);
        for name in modules.keys() {
            found.insert([&[format!("{folder}/src")], &name[..]].concat().join("/"), circles(&modules, name));
        }
    }
    assert!(found.contains_key("shared/engine/src/search/exact"));
    found.retain(|_, circles| !circles.is_empty());
    assert!(found.keys().eq(WITH_CIRCLES), "{found:?}");
}
