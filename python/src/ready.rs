//! The players that were asked for a move lately. A loop of such calls finds each player and lays out its weights only once.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use blondie_draughts::Variant;
use blondie_engine::{Contestant, Engine, Player, PlayerSource};
use blondie_players::PlayerName;
use blondie_store::{Location, lock};

/// So many players are kept.
const KEPT: usize = 8;

/// A file system's clock ticks so coarsely that a file could change again within this time, and not show it.
const TICK: Duration = Duration::from_millis(20);

/// The most plies or nodes of a search that is over before anybody could press Ctrl-C.
const QUICK_DEPTH: u32 = 4;
const QUICK_NODES: u32 = 20_000;

/// The latest player first. The lock is only taken with the interpreter's, so no fork finds it taken.
static READY: Mutex<VecDeque<Ready>> = Mutex::new(VecDeque::new());

/// The size of a file and the time of its latest change, if there is such a file.
type Stamp = Option<(u64, SystemTime)>;

/// All that decides which contestant a player stands for.
#[derive(PartialEq)]
pub struct Origin {
    /// The player's name, or its weight file.
    player: Vec<u8>,
    /// The variant that was asked for, if any.
    variant: Option<Variant>,
    files: Vec<(PathBuf, Stamp)>,
}

impl Origin {
    /// The origin of a weight file's bytes.
    pub fn of_network(file: &[u8], variant: Option<Variant>) -> Self {
        Self { player: file.into(), variant, files: Vec::new() }
    }

    /// A name has no origin if a change of its player could go unnoticed.
    pub fn of_name(text: &str, variant: Option<Variant>, location: &Location) -> Option<Self> {
        let name: PlayerName = text.parse().ok()?;
        let mut paths = name.files();
        if matches!(name.network().source, PlayerSource::Run(_)) {
            // SQLite keeps the latest commits in a log beside the file that a link leads to.
            let database = location.file()?.canonicalize().ok()?;
            paths.extend([blondie_input::save::beside(&database, "-wal"), database]);
        }
        let stamped = |path: PathBuf| {
            let stamp = path.metadata().and_then(|facts| Ok((facts.len(), facts.modified()?))).ok();
            let is_settled = stamp.is_none_or(|(_, changed)| changed.elapsed().is_ok_and(|age| age > TICK));
            is_settled.then_some((std::path::absolute(path).ok()?, stamp))
        };
        Some(Self { player: text.into(), variant, files: paths.into_iter().map(stamped).collect::<Option<_>>()? })
    }
}

/// A player, with an engine that has its weights.
pub struct Ready {
    pub origin: Origin,
    pub contestant: Contestant,
    pub variant: Variant,
    pub engine: Engine,
}

impl Ready {
    /// Takes a player out of those that are kept, for the time of one call.
    pub fn take(origin: &Origin) -> Option<Self> {
        let mut ready = lock(&READY);
        let place = ready.iter().position(|own| own.origin == *origin)?;
        ready.remove(place)
    }

    /// Keeps the player, unless it has asked for a hash table that may be large.
    pub fn keep(self) {
        let search = self.contestant.player().search().filter(|search| search.is_tournament());
        if search.is_none_or(|own| own.hash_megabytes().is_none() && own.nodes().is_some_and(|nodes| nodes <= 1 << 17))
        {
            let mut ready = lock(&READY);
            ready.truncate(KEPT - 1);
            ready.push_front(self);
        }
    }

    /// Whether a move takes only moments. Where captures are optional, a search of them has no such bound.
    pub fn is_quick(&self) -> bool {
        let player = self.contestant.player();
        match player.search() {
            None => !matches!(player, Player::Mcts(_)),
            Some(search) if search.is_tournament() => search.nodes().is_some_and(|nodes| nodes <= QUICK_NODES),
            Some(search) => search.depth() <= QUICK_DEPTH && self.variant.movement.captures.compulsory,
        }
    }
}
