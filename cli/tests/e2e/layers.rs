//! The crates whose modules `docs/architecture.md` gives as layers have no circle of imports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::peers::ROOT;

/// The code of a file, or of all that are in a folder.
fn code(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) => {
            std::fs::read_to_string(path).unwrap().lines().filter(|line| !line.trim_start().starts_with("//")).collect()
        }
    }
}

/// The first names of the paths that follow `crate::`.
fn imports(code: &str) -> BTreeSet<String> {
    let name =
        |path: &str| path.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect::<String>();
    let names = |rest: &str| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(name).collect(),
        None => vec![name(rest)],
    };
    code.split("crate::").skip(1).flat_map(names).filter(|name| !name.is_empty()).collect()
}

#[test]
fn no_module_imports_one_that_imports_it() {
    for source in ["shared/engine/src", "shared/methods/src", "cli/src"] {
        let paths = std::fs::read_dir(format!("{ROOT}/{source}")).unwrap().map(|entry| entry.unwrap().path());
        let mut modules: BTreeMap<String, _> =
            paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().into(), imports(&code(&path)))).collect();
        modules.retain(|name, _| !["lib", "main"].contains(&name.as_str()));
        assert!(modules.len() > 5);
        // A name that is no module comes through the crate's root, which would hide a circle. So it never goes.
        while let Some(lowest) = modules.iter().find(|(name, used)| used.iter().all(|used| used == *name)) {
            let lowest = lowest.0.clone();
            modules.remove(&lowest);
            modules.values_mut().for_each(|used| _ = used.remove(&lowest));
        }
        assert!(modules.is_empty(), "{source}: {modules:?}");
    }
}
