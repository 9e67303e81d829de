//! A method in progress.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use blondie_draughts::GameRecord;
use blondie_engine::{Genome, Kernel};
use blondie_training::Shard;
use bytes::Bytes;
use rayon::prelude::*;

use crate::checkpoint::CheckpointError;
use crate::config::Config;
use crate::curve::Curve;
use crate::error::{ConfigError, InputError};
use crate::history::{Generation, History};
use crate::individual::Standing;
use crate::method::{Method, MethodSettings, Selection};
use crate::round::{PlannedGame, Round};

/// Above the number of any other game of a generation.
const FIRST_CLOSING_GAME: u32 = 10_000_001;

/// The state of an evolution. Call [`Self::plan`] and [`Self::learn`] in turn.
pub struct Evolution {
    method: Box<dyn Method>,
    settings: Arc<dyn MethodSettings>,
    pub(crate) history: History,
}

impl Evolution {
    /// A run of random networks, before its first generation.
    pub fn new(config: &Config) -> Self {
        Self::starting_from(config, &[])
            .expect("the settings are an evolution's, and only a network to start from can be unfit")
    }

    /// A run whose founders are copies of one of the `models`. Only the genetic algorithm takes several, and has each as one
    /// founder beside random ones. The keys `network.*` must fit them: see [`Config::settings_for`].
    pub fn starting_from(config: &Config, models: &[Genome]) -> Result<Self, ConfigError> {
        let settings = config.method().ok_or_else(|| ConfigError::value("preset", "is that of a match"))?;
        config.check_models(models)?;
        if models.len() > settings.most_models() {
            let problem = format!("names {} networks, and this run takes {}", models.len(), settings.most_models());
            return Err(ConfigError::value("start.from", problem));
        }
        Ok(Self { method: settings.found(models)?, settings: Arc::clone(settings), history: History::default() })
    }

    /// Goes on from a [`Self::checkpoint`]. With other settings than it was made with, this is a fork.
    pub fn restore(config: &Config, checkpoint: &[u8]) -> Result<Self, CheckpointError> {
        let settings = config.method().ok_or(CheckpointError::Architecture)?;
        let (history, mut reader) = History::restore(checkpoint)?;
        Ok(Self { method: settings.restore(&mut reader)?, settings: Arc::clone(settings), history })
    }

    /// The whole state. Only valid between two generations: after [`Self::learn`] gave one, and before the next plan.
    pub fn checkpoint(&self) -> Vec<u8> {
        self.history.checkpoint(|bytes| self.method.save(bytes))
    }

    /// Generations finished.
    pub fn generations(&self) -> u32 {
        self.history.generations
    }

    /// The CPU time so far of any threads that the method works on beside its caller's.
    pub fn helper_time(&self) -> Duration {
        self.method.helper_time()
    }

    /// Whether the next generation cannot be planned before [`Self::give`].
    pub fn waits_for_input(&self) -> bool {
        self.method.waits_for_input()
    }

    /// Gives the method the input that it waits for. After an error it still waits.
    pub fn give(&mut self, input: &[u8]) -> Result<(), InputError> {
        if self.waits_for_input() { self.method.give(input) } else { Err(InputError::Unwanted) }
    }

    /// The one round of a generation after the next, if the method can tell it already. It is the round that
    /// [`Self::plan`] would give when that generation comes, so it can be played while earlier ones are learnt from.
    pub fn plan_ahead(&self, generation: u32) -> Option<Round> {
        let games = (generation > self.history.generations + 1).then(|| self.method.plan_ahead(generation))??;
        Some(Round { generation, first_game: 1, games })
    }

    /// The next round of selection games.
    ///
    /// # Panics
    /// If it [`Self::waits_for_input`].
    pub fn plan(&mut self) -> Round {
        assert!(!self.waits_for_input(), "the method waits for input");
        self.history.next_round(self.method.plan(self.history.generations + 1))
    }

    /// [`Self::take_games`], and then any training that follows from them, on this machine's cores.
    pub fn learn(&mut self, round: &Round, records: &[GameRecord]) -> Option<Generation> {
        let mut finished = self.take_games(round, records);
        while let Some(shards) = self.plan_training() {
            let kernel = Kernel::usual();
            let train = |shard: &Shard| shard.train(kernel, &AtomicBool::new(false)).ok().flatten();
            let results: Option<Vec<Bytes>> = shards.par_iter().map(train).collect();
            finished = self.take_training(&results.expect("a method's own shards are sound"));
        }
        finished
    }

    /// The next round of training, if the generation waits for that and not for games. Call [`Self::take_training`] next.
    pub fn plan_training(&mut self) -> Option<Vec<Shard>> {
        self.method.plan_training()
    }

    /// Takes the result of each planned shard, in order. Gives the generation if that was its last round.
    ///
    /// # Panics
    /// Unless each shard [`Shard::admits`] its result.
    pub fn take_training(&mut self, results: &[Bytes]) -> Option<Generation> {
        self.method.take_training(results).map(|selection| self.finish(selection))
    }

    /// Takes a record for each game of the planned round, in order. Gives the generation if that was its last round.
    ///
    /// # Panics
    /// If the records are not as many as the games.
    pub fn take_games(&mut self, round: &Round, records: &[GameRecord]) -> Option<Generation> {
        self.history.add(round, records);
        self.method.learn(round.generation, &round.games, records).map(|selection| self.finish(selection))
    }

    fn finish(&mut self, selection: Selection) -> Generation {
        let individuals = selection.standings.iter().map(|standing| &standing.individual).chain(&selection.unranked);
        let counted = self.history.finish(&Vec::from_iter(individuals.map(|individual| &individual.genome)));
        let mut next_game = counted.games + 1;
        let mut curves = Curve::plan(self.settings.run(), counted.number, &selection);
        for curve in &mut curves {
            curve.round.first_game = next_game;
            next_game += curve.round.games.len() as u32;
        }
        let own_metrics = selection.metrics.into_iter().map(|(name, value)| (name.into(), value));
        Generation {
            parents: selection.parents,
            standings: selection.standings,
            champion: selection.champion,
            unranked: selection.unranked,
            metrics: own_metrics.chain(selection.given_metrics).collect(),
            per_second: selection.per_second,
            work: 1 + selection.extra_work,
            curves,
            ..counted
        }
    }

    /// The games that name a winner if the run ends with its latest generation, in a method that holds such games.
    /// They change no state and no digest, so the run can go on after them.
    pub fn closing_round(&self) -> Option<Round> {
        let games =
            Some(self.method.closing_round()).filter(|games| !games.is_empty() && self.history.generations > 0)?;
        Some(Round { generation: self.history.generations, first_game: FIRST_CLOSING_GAME, games })
    }

    /// Takes a record for each game of the [`Self::closing_round`], in order, and gives its players, best first.
    pub fn close(&self, records: &[GameRecord]) -> Vec<Standing> {
        self.method.close(records)
    }

    /// Plans and learns until a generation is finished, getting each selection game from `play`.
    pub fn play_generation(&mut self, mut play: impl FnMut(&PlannedGame) -> GameRecord) -> Generation {
        loop {
            let round = self.plan();
            let records: Vec<_> = round.games.iter().map(&mut play).collect();
            if let Some(generation) = self.learn(&round, &records) {
                return generation;
            }
        }
    }
}
