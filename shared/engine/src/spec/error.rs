//! What can be wrong with a player.

use blondie_draughts::Variant;

pub(super) const MAX_DEPTH: u32 = 20;

/// Why a text or some settings are not a player.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum PlayerError {
    #[error("unknown player {0:?}; the fixed opponents are random, heuristic and material")]
    Kind(String),
    #[error("{0:?} is not a level; write level:1 to level:7, or one of the names {names}, with no options", names = super::level::names())]
    Level(String),
    #[error(
        "{0:?} is not an option of this player; one that searches takes depth=N and captures=true|false, or nodes=N, move-time=SECONDS, clock=[MOVES/]SECONDS[+INCREMENT], hash=MB, threads=N and tables=PIECES, policy takes epsilon=P and temperature=T, and mcts takes simulations=N and exploration=C"
    )]
    Option(String),
    #[error("the depth must be from 1 to {MAX_DEPTH}")]
    Depth,
    #[error("{0} must be a number from {1} to {2}")]
    Range(&'static str, u32, u32),
    #[error("move-time is in seconds, from 0.00001 to 3600")]
    MoveTime,
    #[error(
        "a clock is BASE+INCREMENT in seconds, such as 60+0.5, or MOVES/SECONDS, such as 75/60; the moves are from 1 to 1000, the seconds from 0.001 to 86400, and an increment is up to 3600"
    )]
    Clock,
    #[error("{0} is an option of the tournament search, which needs a limit: nodes, move-time or clock")]
    Unlimited(String),
    #[error("the tournament search always plays captures out; leave out captures=false")]
    Captures,
    /// The tournament search has no such technique. These are the ones that it has.
    #[error("the techniques that a search can do without are {0}")]
    Technique(String),
    #[error("on a worker or for a page, a search has one thread and at most hash={0}")]
    Resources(u32),
    /// This machine cannot give so many megabytes to the hash tables of the searches that run at once.
    #[error("there is not enough free memory for {0} MB of hash tables; choose a smaller hash=MB")]
    Memory(u64),
    #[error("stored games must be repeatable, so they take depth=N or nodes=N, and no time limit")]
    Timed,
    #[error("a network needs a genome, and no other player takes one")]
    Genome,
    /// A player needs the user's model of this name, and that is not at hand.
    #[error(
        "it is judged by the model {0:?}, so it plays only in a Python program that has that model: within the `with` block of its Run, or with models=[{0}]"
    )]
    Model(String),
    /// The variant has no built-in network of this name.
    #[error("{} has no built-in {}; {}", .1, .0, how_to_train(*.1))]
    NotBuiltIn(&'static str, Variant),
    #[error("a player's name is one line of at most 4096 bytes")]
    Text,
}

/// The command that gives a variant a strong player, and that player's name.
pub fn how_to_train(variant: Variant) -> String {
    let name = variant.to_string().replace(|letter: char| !letter.is_alphanumeric(), "-");
    let name = Some(name.trim_matches('-')).filter(|name| !name.is_empty()).unwrap_or("mine");
    format!(
        "`blondie evolve self-play --name {name} --set variant={}` trains the player run:{name}",
        variant.as_argument()
    )
}
