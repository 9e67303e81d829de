//! The `blondie` command as a program of its own. The Python package carries the same command.

fn main() {
    let mut words = std::env::args_os();
    blondie_cli::run(words.next().into_iter().collect(), words.collect())
}
