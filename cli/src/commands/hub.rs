//! `blondie hub`, and the child process behind `cb:LIBRARY`.

use std::path::Path;

use anyhow::{Result, ensure};
use blondie_draughts::Variant;
use blondie_engine::{Engine, Kernel, PlayerError, PlayerSource, PlayerSpec, Random, SearchSettings};
use blondie_engines::{HubServer, checkerboard};
use blondie_players::{Lineup, LineupError, PlayerName};
use blondie_runs::RunError;
use blondie_store::Location;

/// Be an engine for draughts GUIs and lidraughts bots: speak the Hub protocol
///
/// Given time or nodes, a player that searches uses the tournament search, unless its name has a depth alone.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie hub
  blondie hub master,hash=256,threads=4
  blondie hub run:strong,depth=6 --variant english")]
pub struct Arguments {
    /// Who plays: champion, master, run:NAME, file:PATH, material, heuristic or random [default: champion]
    player: Option<String>,

    /// Seeds the players that break ties at random
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,

    /// The board and its rules [default: the player's, or international]
    #[arg(long, value_parser = Variant::open)]
    variant: Option<Variant>,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let name: PlayerName = arguments.player.as_deref().unwrap_or("champion").parse()?;
    let PlayerSpec { text, source, options } = name.spec;
    let plays_both = source.built_in_network().is_some() || matches!(source, PlayerSource::Fixed(_));
    let board = arguments.variant.or(plays_both.then_some(Variant::international()));
    let lineup = match Lineup::for_person(arguments.player.as_deref(), "champion", board, &location).await {
        // Here the limits come with each move.
        Err(
            LineupError::Player(_, PlayerError::Unlimited(_))
            | LineupError::Run(RunError::Player(_, PlayerError::Unlimited(_))),
        ) => {
            let name = format!("{text},move-time={}", SearchSettings::MAX_MOVE_TIME.as_secs());
            Lineup::named(&[&name], board, &location).await?
        }
        found => found?,
    };
    let contestant = lineup.own_player()?.contestant.clone();
    let engine = Engine::new(Kernel::from_env()?);
    let ties = Random::new(arguments.seed, 0, "ties", 0);
    Ok(HubServer::new(lineup.variant, contestant, &options, engine, ties).serve()?)
}

pub fn host(library: &Path) -> Result<()> {
    ensure!(
        !cfg!(all(unix, target_feature = "crt-static")),
        "this is a static build of Blondie, which cannot load a library"
    );
    Ok(checkerboard::host(library)?)
}
