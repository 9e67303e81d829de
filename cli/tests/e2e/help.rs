//! `--help` and completions.

use crate::support::site::Site;

/// The commands that a help text lists.
fn commands(help: &str) -> Vec<&str> {
    let lines = help.split("Commands:\n").skip(1).flat_map(|list| list.lines().take_while(|line| !line.is_empty()));
    lines
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect()
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let site = Site::sqlite();
    let top = site.run("--help").succeeds();
    let script = site.run("completions bash").succeeds();
    let mut waiting: Vec<String> = commands(&top).into_iter().map(String::from).collect();
    assert!(waiting.len() > 15);
    while let Some(command) = waiting.pop() {
        let help = site.run(&format!("{command} --help")).succeeds();
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("blondie {command}")), "{command} has no example");
        assert!(script.contains(&format!("blondie__subcmd__{})", command.replace(' ', "__subcmd__"))), "{command}");
        waiting.extend(commands(&help).into_iter().map(|inner| format!("{command} {inner}")));
    }
    assert!(site.run("completions zsh").succeeds().starts_with("#compdef blondie"));
}
