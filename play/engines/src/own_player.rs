//! One of Blondie's players in another program's game, whose limits come with each move.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use blondie_draughts::Variant;
use blondie_engine::{Clock, Contestant, PlayerOption, PlayerSource, PlayerSpec, WeightFile};

use crate::level::Level;

const LOOK_EVERY: Duration = Duration::from_millis(10);

/// A player, with the name that the user has given.
#[derive(Clone)]
pub struct OwnPlayer {
    spec: PlayerSpec,
    pub(crate) variant: Variant,
    pub(crate) contestant: Contestant,
}

impl OwnPlayer {
    /// The `contestant` that a name stands for in one variant.
    pub fn new(spec: PlayerSpec, variant: Variant, contestant: Contestant) -> Self {
        Self { spec, variant, contestant }
    }

    /// Whether the user has named the player with a depth alone. No search goes past that depth.
    pub(crate) fn is_exact(&self) -> bool {
        let names_a_depth = PlayerOption::all(&self.spec.options).any(|option| option.key == "depth");
        names_a_depth && self.contestant.player().search().is_some_and(|search| !search.is_tournament())
    }

    /// The player's own variant, and then each other one in which its name stands for a player.
    pub(crate) fn variants(&self) -> Vec<Variant> {
        let plays = |&variant: &Variant| match self.spec.source {
            _ if variant == self.variant => false,
            PlayerSource::Fixed(_) => true,
            PlayerSource::Champion => WeightFile::has_champion(variant),
            PlayerSource::Master(_) => WeightFile::has_master(variant),
            _ => false,
        };
        [self.variant].into_iter().chain(Variant::shipped().into_iter().filter(plays)).collect()
    }

    /// The player of this name in one of its [`Self::variants`].
    pub(crate) fn in_variant(&self, variant: Variant) -> Result<Self, String> {
        if variant == self.variant {
            return Ok(self.clone());
        }
        let contestant = Contestant::built_in_as(&self.spec, variant).map_err(|error| error.to_string())?;
        contestant.tables(variant).map_err(|error| error.to_string())?;
        Ok(Self { spec: self.spec.clone(), variant, contestant })
    }

    /// The contestant that keeps to a `level`, and the clock that its engine is to be given.
    pub(crate) fn within(&self, level: Level) -> (Contestant, Option<Clock>) {
        let Some(own) = self.contestant.player().search() else { return (self.contestant.clone(), None) };
        // An engine keeps one clock. With one in the player's name, the other limits each move.
        let level = if own.clock().is_some() { level.without_clock() } else { level };
        (self.contestant.clone().with_search(level.apply(own, &self.spec.options, self.is_exact())), level.clock)
    }
}

/// Runs a search, and sets the flag that it is given soon after `is_hurried` says so.
pub fn until_hurried<T>(is_hurried: impl Fn() -> bool + Sync, search: impl FnOnce(&AtomicBool) -> T) -> T {
    let is_hurried = &is_hurried;
    let stop = &AtomicBool::new(false);
    let (searching, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while finished.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                stop.fetch_or(is_hurried(), Ordering::Relaxed);
            }
        });
        let _searching = searching;
        search(stop)
    })
}
