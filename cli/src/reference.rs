//! Writes the manual's reference of commands, flags and keys from their definitions, and holds the pages to it.

use std::collections::BTreeMap;
use std::fmt::Write;

use blondie_draughts::Variant;
use blondie_input::{Key, keys_of};
use blondie_methods::{Config, Setting};
use blondie_policy::Settings;
use clap::{Arg, Command, CommandFactory};

use crate::{Arguments, help};

const HOW: &str = "BLONDIE_WRITE_REFERENCE=1 cargo test --package=blondie-cli --lib reference";

/// A text that Markdown shows as it is, on one line of a table.
fn cell(text: &str) -> String {
    let parts = text.split('`').enumerate().map(|(index, part)| match index % 2 {
        0 => part.replace('<', "&lt;").replace('*', "\\*"),
        _ => part.into(),
    });
    Vec::from_iter(Vec::from_iter(parts).join("`").replace('|', "\\|").split_whitespace()).join(" ")
}

fn flag_row(flag: &Arg) -> String {
    let short = flag.get_short().map(|short| format!("`-{short}`, ")).unwrap_or_default();
    let mut meaning = flag.get_long_help().or(flag.get_help()).map(ToString::to_string).unwrap_or_default();
    meaning = meaning.replace("\n\n", ". ").replace(".. ", ". ");
    if flag.get_action().takes_values() {
        let values = Vec::from_iter(flag.get_possible_values().iter().map(|value| value.get_name().to_owned()));
        let defaults = Vec::from_iter(flag.get_default_values().iter().map(|value| value.display().to_string()));
        for (title, words) in [("one of", values), ("default", defaults)].iter().filter(|(_, words)| !words.is_empty())
        {
            _ = write!(meaning, " [{title}: {}]", words.join(", "));
        }
    }
    meaning.extend(flag.get_env().map(|name| format!(" [variable: `{}`]", name.display())));
    format!("| {} | {} |\n", cell(&format!("{short}`{flag}`")), cell(&meaning))
}

fn describe(command: &mut Command, is_top: bool, page: &mut String) {
    let name = command.get_bin_name().unwrap_or(command.get_name()).to_owned();
    let about = command.get_long_about().or(command.get_about()).map(ToString::to_string).unwrap_or_default();
    let about = Vec::from_iter(about.split("\n\n").map(|part| cell(part.trim_end_matches('.')) + ".")).join(" ");
    _ = write!(page, "\n## `{name}`\n\n{about}\n\n```text\n{}\n```\n", command.render_usage());
    let is_shown = |flag: &&Arg| !flag.is_hide_set() && flag.get_id() != "help" && (is_top || !flag.is_global_set());
    let rows = String::from_iter(command.get_arguments().filter(is_shown).map(flag_row));
    if !rows.is_empty() {
        _ = write!(page, "\n| Argument | Meaning |\n|---|---|\n{rows}");
    }
    let after = command.get_after_long_help().or(command.get_after_help()).map(ToString::to_string);
    page.extend(after.map(|text| format!("\n```text\n{}\n```\n", text.replace(help::PLAYERS, "").trim())));
    for inner in command.get_subcommands_mut().filter(|inner| !inner.is_hide_set() && inner.get_name() != "help") {
        describe(inner, false, page);
    }
}

fn commands() -> String {
    let mut page = String::from(
        "# Commands and flags\n\n`blondie COMMAND --help` prints the same. [Players](../players.md) says how to name a player.\n",
    );
    let mut line = help::listing_variants(Arguments::command());
    line.build();
    describe(&mut line, true, &mut page);
    page.replace("\n```text\n\n```\n", "")
}

/// Some named sets of values, such as presets.
type Examples = Vec<(String, BTreeMap<String, String>)>;

/// A key's value in the first example that has it, and then each other value with the examples that have that one.
fn defaults(key: &str, examples: &Examples) -> String {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for (name, value) in examples.iter().filter_map(|(name, values)| Some((name, values.get(key)?))) {
        match groups.iter_mut().find(|(known, _)| known == value) {
            Some((_, names)) => names.push(name),
            None => groups.push((value, vec![name])),
        }
    }
    let written = groups.iter().enumerate().map(|(index, (value, names))| {
        let value = if value.is_empty() { "none".into() } else { format!("`{value}`") };
        if index == 0 { value } else { format!("{value} in {}", names.join(", ")) }
    });
    Vec::from_iter(written).join("; ")
}

/// A table for each section of some keys.
fn tables<'a>(keys: impl Iterator<Item = (&'a str, &'a Key)>, examples: &Examples) -> String {
    let section = |key: &'a str| key.split_once('.').map_or("", |(section, _)| section);
    let mut keys = Vec::from_iter(keys);
    keys.sort_by_key(|&(key, _)| (section(key), key));
    let mut page = String::new();
    for keys in keys.chunk_by(|one, next| section(one.0) == section(next.0)) {
        page.extend(Some(section(keys[0].0)).filter(|name| !name.is_empty()).map(|name| format!("\n## `{name}`\n")));
        page += "\n| Key | Meaning | Values | Default |\n|---|---|---|---|\n";
        for (name, key) in keys {
            let meaning = key.annotation("description").and_then(|text| text.as_str()).unwrap_or_default();
            assert!(!meaning.is_empty(), "the key {name} needs a description");
            let default = if *name == "preset" { "`blondie-2001`".into() } else { defaults(name, examples) };
            _ = writeln!(page, "| `{name}` | {} | {} | {} |", cell(meaning), cell(&key.expected()), cell(&default));
        }
    }
    page
}

fn unquoted<K: ToString, V: ToString>(entries: impl IntoIterator<Item = (K, V)>) -> BTreeMap<String, String> {
    entries.into_iter().map(|(key, value)| (key.to_string(), value.to_string().replace('"', ""))).collect()
}

fn keys_of_runs() -> String {
    let default = Config::from_settings(&[]).unwrap();
    let mut examples = vec![(String::new(), unquoted(default.entries()))];
    for name in Config::preset_names() {
        examples.push((name.into(), unquoted(Config::preset(name).unwrap().entries())));
    }
    for mix in ["optimiser.kind=cma", "fitness.opponents=hall-of-fame", "network.kind=ntuple"] {
        let mut values = unquoted(default.with(&[mix.parse::<Setting>().unwrap()]).unwrap().entries());
        values.retain(|key, _| key != "network.kind" && examples.iter().all(|(_, known)| !known.contains_key(key)));
        examples.push((mix.into(), values));
    }
    let keys = blondie_methods::definitions().filter(|(name, _)| !name.starts_with("match."));
    "# Keys of a run\n\n[Runs](../runs.md#settings) says how to set a key. A run has only the keys of its own method. A default without a preset's \
     name is that of all the other presets that have the key.\n"
        .to_owned()
        + &tables(keys, &examples)
}

fn keys_of_the_policy() -> String {
    let example = |name: &str| (name.into(), unquoted(Settings::new(name, &[], None).unwrap().entries()));
    let keys = keys_of::<Settings>();
    "# Keys of the policy's training\n\n`policy train` and `policy reinforce` take these keys with `--set`. [The policy network](../policy.md) \
     explains the method.\n"
        .to_owned()
        + &tables(keys.iter().map(|(name, key)| (&**name, key)), &["default", "inception", "author"].map(example).into())
}

fn keys_of_rules() -> String {
    let english = Setting::from_toml(&Variant::english().to_toml()).unwrap();
    let english = unquoted(english.iter().map(|setting| (setting.key(), setting.text())));
    "# Keys of a file of rules\n\nA [file of rules](../guides/rules.md) has a `name` of up to 64 bytes, and the keys that differ from its `base`, which is \
     a shipped variant. The defaults here are those of the base `english`. Any mix of the values is a game. Moves are counted for each side.\n"
        .to_owned()
        + &tables(Variant::definitions(), &vec![(String::new(), english)])
}

#[test]
fn the_reference_is_current() {
    let pages = [
        ("commands", commands()),
        ("keys", keys_of_runs()),
        ("policy-keys", keys_of_the_policy()),
        ("rule-keys", keys_of_rules()),
    ];
    for (name, text) in pages {
        let path = format!("{}/../docs/reference/{name}.md", env!("CARGO_MANIFEST_DIR"));
        let page = format!("<!-- Generated by: {HOW} -->\n\n{text}");
        if std::env::var_os("BLONDIE_WRITE_REFERENCE").is_some() {
            std::fs::write(&path, &page).unwrap();
        }
        assert!(std::fs::read_to_string(&path).unwrap() == page, "docs/reference/{name}.md is out of date. Run: {HOW}");
    }
}
