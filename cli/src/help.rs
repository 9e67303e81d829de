//! The list of commands, and help that several of them share.

use std::fmt::Write;

use blondie_draughts::Variant;

/// The commands by job. Any that is not named here comes under the last.
const JOBS: [(&str, &[&str]); 6] = [
    ("Training", &["evolve", "study", "policy", "run"]),
    ("Measuring", &["match", "tournament", "measure", "ciao", "plot", "sql"]),
    ("Playing", &["play", "ui", "analyse", "annotate", "tables", "hub", "dxp"]),
    ("Cluster", &["coordinator", "worker"]),
    ("File", &["export", "pdn", "variants"]),
    ("Other", &[]),
];

/// Has the long help of each `--variant` list the variants.
pub fn listing_variants(command: clap::Command) -> clap::Command {
    let names = Vec::from_iter(Variant::shipped_names()).join(", ");
    let listing = |flag: clap::Arg| match flag.get_help().filter(|_| flag.get_id() == "variant") {
        Some(help) => flag.clone().long_help(format!(
            "{help}\n\nOne of: {names}\n\nOr the path of a file of rules, such as `blondie variants NAME` prints"
        )),
        None => flag,
    };
    command.mut_args(listing).mut_subcommands(listing_variants)
}

/// Has the help list the commands by job.
pub fn grouped(line: clap::Command) -> clap::Command {
    let line = listing_variants(line);
    let header = *line.get_styles().get_header();
    let literal = *line.get_styles().get_literal();
    let mut left: Vec<_> = line.get_subcommands().filter(|command| !command.is_hide_set()).collect();
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (job, names) in JOBS {
        let place = |command: &&clap::Command| names.iter().position(|name| *name == command.get_name());
        let mut own: Vec<_> = left.extract_if(.., |command| names.is_empty() || place(&&**command).is_some()).collect();
        own.sort_by_key(place);
        let _ = writeln!(template, "\n{header}{job} Commands:{header:#}");
        for command in own {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{:<12}{literal:#} {about}", command.get_name());
        }
    }
    line.help_template(format!("{template}\n{header}Options:{header:#}\n{{options}}{{after-help}}"))
}

/// What the help says of players.
pub const PLAYERS: &str = "Players:
  random, heuristic, material   The fixed opponents
  champion                      The built-in network from evolution, not a run's champion
  master                        The built-in network from self-play, which is far stronger
  level:1 to level:7            Opponents for people, named beginner to master
  run:NAME, run:NAME@120        A run's latest champion, or that of a generation
  run:NAME#57                   Any individual of a run, by its id
  file:PATH                     A network that `blondie export` wrote
  policy, policy:PATH           Predicts human masters' moves; takes epsilon=P and temperature=T
  policy:1, master:2            An earlier edition of a built-in network
  mcts, mcts:PATH               Tree search on a policy; takes simulations=N, value=PLAYER
  hub:COMMAND, cb:LIBRARY       In a match, a Hub or a CheckerBoard engine; takes move-time,
                                clock, dir=FOLDER and param.NAME=VALUE
  dxp:HOST:PORT                 In a match, a program that listens for DXP; takes clock
One that searches takes options. depth=N and captures=true|false set the exact search, as in
material,depth=6. nodes=N, move-time=SECONDS or a clock choose the far stronger tournament
search, which also takes hash=MB, threads=N and tables=PIECES, as in master,move-time=0.1.
clock=60+0.5 is seconds for the game and for each move, and clock=75/60 is 75 moves in 60 seconds.";
