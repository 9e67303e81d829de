//! Puts a run back into the state that it had at a stored generation.

use std::collections::BTreeMap;

use blondie_draughts::GameRecord;
use blondie_engine::Fingerprint;
use blondie_input::shell::Shell;
use blondie_methods::{Config, Evolution, Generation, Input, Planner, Report, Round, RunKind};
use blondie_store::{Database, Run, StoreError};

/// A run that takes on a fork's new settings at the generation where the fork began.
pub struct Replay {
    /// The evolution or the match.
    pub planner: Planner,
    phases: BTreeMap<u32, Config>,
    /// Whether the run has a model of the user's own, and that model's fingerprint in the latest input.
    has_model: bool,
    fingerprint: Option<Fingerprint>,
}

fn restore(config: &Config, generation: u32, state: &[u8]) -> Result<Planner, StoreError> {
    Planner::restore(config, state).map_err(|error| StoreError::Damaged(format!("generation {generation}: {error}")))
}

impl Replay {
    /// Starts from the latest checkpoint at or before a generation, or else from the beginning.
    pub async fn open(database: &mut Database, run: &Run, generation: u32) -> Result<Self, StoreError> {
        let phases = database.phases(run).await?;
        let checkpoint = database.checkpoint(run, 0..=generation).await?;
        let from = checkpoint.as_ref().map_or(0, |(from, _)| *from);
        let missing = || StoreError::Damaged("the run's configuration is missing".into());
        let (_, config) = phases.range(..=from).next_back().ok_or_else(missing)?;
        let planner = match (checkpoint, config.kind()) {
            (Some((_, state)), _) => restore(config, from, &state)?,
            (None, RunKind::Evolution(_)) if config.starts_from().is_none() => {
                Planner::Evolution(Evolution::new(config))
            }
            (None, RunKind::Evolution(_) | RunKind::Match(_)) => {
                return Err(StoreError::Damaged("the players that the run starts with are missing".into()));
            }
        };
        Ok(Self { planner, has_model: config.has_model(), phases, fingerprint: None })
    }

    /// Generations finished.
    pub fn generations(&self) -> u32 {
        self.planner.history().generations
    }

    /// Whether the next generation cannot be planned before [`Self::feed`] has found its input.
    pub fn waits_for_input(&self) -> bool {
        self.planner.as_evolution().is_some_and(Evolution::waits_for_input)
    }

    /// The fingerprint of the user's model, in the latest input that the method was given.
    pub fn fingerprint(&self) -> Option<&Fingerprint> {
        self.fingerprint.as_ref()
    }

    /// Gives the method its stored input if it waits for one, and says whether it can plan.
    pub async fn feed(&mut self, database: &mut Database, run: &Run) -> Result<bool, StoreError> {
        let generation = self.generations() + 1;
        if let Planner::Evolution(evolution) = &mut self.planner
            && evolution.waits_for_input()
            && let Some(input) = database.input(run, generation).await?
        {
            let damaged = |error| StoreError::Damaged(format!("the input of generation {generation}: {error}"));
            evolution.give(&input).map_err(damaged)?;
            if self.has_model {
                self.fingerprint = Input::from_bytes(&input).map_err(damaged)?.fingerprint;
            }
        }
        Ok(!self.waits_for_input())
    }

    /// [`Self::feed`] for a generation that was finished, whose input cannot be missing.
    pub async fn require_input(&mut self, database: &mut Database, run: &Run) -> Result<(), StoreError> {
        match self.feed(database, run).await? {
            true => Ok(()),
            false => Err(StoreError::Damaged(format!("the input of generation {} is missing", self.generations() + 1))),
        }
    }

    /// The last generation that has the settings of the next one.
    pub fn last_of_phase(&self) -> u32 {
        self.phases.range(self.generations() + 1..).next().map_or(u32::MAX, |(&generation, _)| generation)
    }

    /// Whether the settings change after this generation.
    pub(crate) fn forks_after(&self, generation: u32) -> bool {
        self.phases.contains_key(&generation)
    }

    /// [`Planner::learn`], followed by any change of settings.
    pub fn learn(&mut self, round: &Round, records: &[GameRecord]) -> Result<Option<Generation>, StoreError> {
        let generation = self.planner.learn(round, records);
        self.follow(generation)
    }

    /// Takes on any change of settings after a generation that has just been finished.
    pub fn follow(&mut self, generation: Option<Generation>) -> Result<Option<Generation>, StoreError> {
        if let Some(config) = generation.as_ref().and_then(|generation| self.phases.get(&generation.number)) {
            self.planner = restore(config, self.generations(), &self.planner.checkpoint())?;
        }
        Ok(generation)
    }
}

/// Works a finished generation out again from the stored games, with every genome, and checks it against its digest.
pub async fn rebuild(database: &mut Database, run: &Run, number: u32) -> Result<Generation, StoreError> {
    Rebuilder::default().generation(database, run, number).await
}

/// Works the results of a match out again from the stored games. A match that was stopped before its end has none.
pub async fn match_report(database: &mut Database, run: &Run) -> Result<Option<Report>, StoreError> {
    let mut rebuilder = Rebuilder::default();
    rebuilder.generation(database, run, run.generations()).await?;
    Ok(rebuilder.0.and_then(|replay| replay.planner.as_match()?.report()))
}

/// Does [`rebuild`] for one run's generations in turn, without going back to a checkpoint for each.
#[derive(Default)]
pub struct Rebuilder(Option<Replay>);

impl Rebuilder {
    /// There is a checkpoint at least this often.
    const FURTHEST_STEP: u32 = 100;

    /// See [`rebuild`].
    pub async fn generation(
        &mut self,
        database: &mut Database,
        run: &Run,
        number: u32,
    ) -> Result<Generation, StoreError> {
        let stored = database.digest(run, number).await?.0;
        let near = number.saturating_sub(Self::FURTHEST_STEP)..number;
        let mut replay = match self.0.take().filter(|replay| near.contains(&replay.generations())) {
            Some(replay) => replay,
            None => Replay::open(database, run, number - 1).await?,
        };
        loop {
            replay.require_input(database, run).await?;
            let round = replay.planner.plan();
            let records = complete(&round, database.records(run, &round).await?)?;
            if let Some(generation) = replay.learn(&round, &records)?.filter(|generation| generation.number == number) {
                self.0 = Some(replay);
                return check_digest(run, &generation, &stored).map(|()| generation);
            }
        }
    }
}

/// The records of a round of a finished generation, of which none may be missing.
pub fn complete(round: &Round, records: Vec<Option<GameRecord>>) -> Result<Vec<GameRecord>, StoreError> {
    let missing = |game| StoreError::Damaged(format!("generation {}, game {game} is missing", round.generation));
    (round.first_game..).zip(records).map(|(game, record)| record.ok_or_else(|| missing(game))).collect()
}

/// Checks a rebuilt generation against the stored digest, which covers the hash of every genome.
pub fn check_digest(run: &Run, generation: &Generation, stored: &str) -> Result<(), StoreError> {
    let Generation { number, digest, .. } = generation;
    if digest.to_string() == stored {
        return Ok(());
    }
    Err(unsound(run, *number, &format!("generation {number} replays to the digest {digest}, but {stored} is stored")))
}

/// The error for a generation that is not as it was stored, with the way to go on.
pub(crate) fn unsound(run: &Run, generation: u32, finding: &str) -> StoreError {
    let [name, new_name] =
        [run.name().to_string(), format!("{}-mended", run.name())].map(|name| Shell::HERE.quote(&name));
    StoreError::Damaged(match generation - 1 {
        _ if run.config().is_ok_and(|config| matches!(config.kind(), RunKind::Match(_))) => {
            format!("{finding}. Play the match again under another name")
        }
        0 => format!("{finding}. No generation is sound, so start the run again under another name"),
        sound => format!(
            "{finding}. To go on from the last sound generation, use `blondie run fork {name} --at {sound} --name {new_name}`"
        ),
    })
}
