//! `blondie hub`.

use anyhow::Result;
use blondie_draughts::VariantName;
use blondie_engine::{Engine, Kernel, PlayerSpec, Random};
use blondie_outside::HubServer;
use blondie_runs::players;
use blondie_store::Location;

/// Be an engine for draughts GUIs and lidraughts bots: speak the Hub protocol, for a 10x10 player
///
/// Given time, a player that searches goes as deep as that allows, unless its name has a depth.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie hub
  blondie hub run:strong-10x10,depth=6")]
pub struct Arguments {
    /// Who plays: champion, run:NAME, file:PATH, material, heuristic or random
    #[arg(default_value = "champion")]
    player: String,

    /// Seeds the players that break ties at random
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,

    /// Only international is played
    #[arg(long, hide = true, value_parser = ["international"])]
    variant: Option<String>,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let contestant = players::own(&arguments.player, Some(VariantName::International), &location).await?.1.contestant;
    let options = PlayerSpec::parse(&arguments.player)?.options;
    Ok(HubServer::new(contestant, options, Engine::new(Kernel::from_env()?), Random::new(arguments.seed, 0, "ties", 0))
        .serve()?)
}
