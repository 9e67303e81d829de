//! Matches for the champions of a run's generations: against another player, and against each other. They are played on
//! this machine, and change nothing of the run's history.

mod ancestors;
mod measure;

use std::sync::atomic::AtomicBool;

use blondie_draughts::VariantName;
use blondie_engine::Kernel;
use blondie_evolution::{Entrant, Evolution, Setting};
use blondie_store::{Database, Run};

use crate::matches::{self, Listed, Observer, Results};
use crate::run_names::player_at;
use crate::{RunError, Which, stored_network};

pub use ancestors::{Ancestry, against_ancestors};
pub use measure::{MeasuredCurve, Measuring};

/// How such matches are played.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    /// For every two players, rounded up to an even number.
    pub games: u32,
    /// How many games are played at once, if not as many as fit the machine.
    pub threads: Option<usize>,
    /// What evaluates networks.
    pub kernel: Kernel,
}

impl Terms {
    /// The games of `blondie match --openings random`, so that every generation has the same openings.
    fn play(
        self,
        variant: VariantName,
        entrants: &[Entrant],
        stop: &AtomicBool,
        observer: &mut impl Observer,
    ) -> Result<Results, RunError> {
        let settings = [Setting::new("match.openings", "random"), Setting::new("match.games", self.games)];
        let config = matches::configure(&settings, variant, entrants, &Listed::default())?;
        let threads = self.threads.unwrap_or_else(|| matches::games_at_once(entrants));
        matches::play(Evolution::contest(&config, entrants.to_vec())?, entrants, (threads, self.kernel), stop, observer)
    }
}

/// The first generation and each multiple of `every`, up to the latest. That one is among them if it is to be the `last`.
fn sample(run: &Run, every: u32, with_last: bool) -> Vec<u32> {
    let is_wanted = |&generation: &u32| {
        generation == 1 || generation.is_multiple_of(every) || with_last && generation == run.generations()
    };
    (1..=run.generations()).filter(is_wanted).collect()
}

async fn champion(database: &mut Database, run: &Run, generation: u32) -> Result<Entrant, RunError> {
    let contestant = stored_network(database, run, Which::Champion(generation)).await?.contestant();
    Ok(Entrant { label: player_at(run.name().as_str(), generation).into(), contestant })
}
