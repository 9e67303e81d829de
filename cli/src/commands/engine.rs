//! `blondie hub` and `blondie dxp`, and the child process behind `cb:LIBRARY`.

use std::net::{SocketAddr, TcpListener};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use blondie_draughts::Variant;
use blondie_engine::{Engine, Kernel, PlayerError, PlayerSource, Random, SearchSettings};
use blondie_engines::{DXP_PORT, DxpServer, HubServer, OwnPlayer, checkerboard};
use blondie_players::{Lineup, LineupError, PlayerName};
use blondie_runs::RunError;
use blondie_store::Location;

use crate::{output, serving};

/// Be an engine for draughts GUIs and lidraughts bots: speak the Hub protocol
///
/// Given time or nodes, a player that searches uses the tournament search, unless its name has a depth alone.
/// The GUI or the bot can set the parameters variant, threads, tt-size and bb-size.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie hub
  blondie hub master,hash=256,threads=4
  blondie hub run:strong,depth=6 --variant english")]
pub struct Hub {
    #[command(flatten)]
    player: PlayerArguments,
}

/// Be an engine that other draughts programs call: speak the DamExchange protocol (DXP)
///
/// The caller asks for each game, and names its clock. DXP has no password, so anyone who can reach the address can play.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie dxp
  blondie dxp master,hash=256,threads=4 --listen 27532
  blondie dxp --variant frisian")]
pub struct Dxp {
    #[command(flatten)]
    player: PlayerArguments,

    /// The address to listen on. A port alone is on loopback
    #[arg(long, value_name = "HOST:PORT", value_parser = serving::address)]
    #[arg(default_value_t = SocketAddr::from(([127, 0, 0, 1], DXP_PORT)))]
    listen: SocketAddr,
}

#[derive(clap::Args)]
struct PlayerArguments {
    /// Who plays: master, champion, run:NAME, file:PATH, material, heuristic or random [default: master]
    player: Option<String>,

    /// Seeds the players that break ties at random
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,

    /// The board and its rules [default: the player's, or international]
    #[arg(long, value_parser = Variant::open)]
    variant: Option<Variant>,
}

impl PlayerArguments {
    async fn find(&self, location: &Location) -> Result<OwnPlayer> {
        let mut spec = self.player.as_deref().unwrap_or("master").parse::<PlayerName>()?.spec;
        let plays_several = spec.source.built_in_network().is_some() || matches!(spec.source, PlayerSource::Fixed(_));
        let board = self.variant.or(plays_several.then_some(Variant::international()));
        let lineup = match Lineup::for_person(self.player.as_deref(), board, location).await {
            // Here the limits come with each move.
            Err(
                LineupError::Player(_, PlayerError::Unlimited(_))
                | LineupError::Run(RunError::Player(_, PlayerError::Unlimited(_))),
            ) => {
                let name = format!("{},move-time={}", spec.text, SearchSettings::MAX_MOVE_TIME.as_secs());
                spec = name.parse::<PlayerName>()?.spec;
                Lineup::named(&[&name], board, location).await?
            }
            found => found?,
        };
        Ok(OwnPlayer::new(spec, lineup.variant, lineup.own_player()?.contestant.clone()))
    }
}

pub async fn hub(Hub { player }: Hub, location: Location) -> Result<()> {
    let engine = Engine::new(Kernel::from_env()?);
    Ok(HubServer::new(player.find(&location).await?, engine, Random::new(player.seed, 0, "ties", 0)).serve()?)
}

pub async fn dxp(Dxp { player, listen }: Dxp, location: Location) -> Result<()> {
    let server = DxpServer { player: player.find(&location).await?, kernel: Kernel::from_env()?, seed: player.seed };
    let listener = TcpListener::bind(listen).with_context(|| format!("cannot listen on {listen}"))?;
    output::line(listener.local_addr()?)?;
    output::note("Have a DXP program call that address and ask for a game. Ctrl-C stops.");
    server.serve(&listener, &|sentence| output::note(sentence));
    Ok(())
}

pub fn host(library: &Path) -> Result<()> {
    ensure!(
        !cfg!(all(unix, target_feature = "crt-static")),
        "this is a static build of Blondie, which cannot load a library"
    );
    Ok(checkerboard::host(library)?)
}
