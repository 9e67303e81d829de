//! A method in progress, with what is the same for all: the counting of games, and the chain of digests.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use blondie_draughts::{Ending, GameRecord, Opening};
use blondie_engine::{Genome, Kernel};
use bytes::Bytes;
use rayon::prelude::*;

use crate::checkpoint::{self, CheckpointError, Reader};
use crate::config::Config;
use crate::contest::{self, Contest, Entrant};
use crate::curve::Curve;
use crate::error::{ConfigError, InputError};
use crate::individual::{Individual, Standing};
use crate::method::{Method, MethodSettings, Selection};
use crate::report::Report;
use crate::round::{PlannedGame, Round};
use crate::training::Piece;

/// Above the number of any other game of a generation.
const FIRST_CLOSING_GAME: u32 = 10_000_001;

/// A hash of a run's history up to a generation. It displays in hex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest([u8; 32]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

/// A finished generation.
#[derive(Clone, Debug, PartialEq)]
pub struct Generation {
    /// Its number, from 1.
    pub number: u32,
    /// Selection games played.
    pub games: u32,
    /// How many of them were drawn.
    pub draws: u32,
    /// How many were broken off unfinished.
    pub adjourned: u32,
    /// Those that it began with.
    pub parents: Vec<Individual>,
    /// Everyone who played, best first.
    pub standings: Vec<Standing>,
    /// Those born in it that played for no place, such as the mean of an evolution strategy.
    pub unranked: Vec<Individual>,
    /// The individual that stands for the generation. A match has none.
    pub champion: Option<Individual>,
    /// The results of a match, with its last generation.
    pub report: Option<Report>,
    /// The method's own figures, by name.
    pub metrics: Vec<(String, f64)>,
    /// Counts that become such figures once they are divided by its wall time, which a method does not know.
    pub per_second: Vec<(&'static str, f64)>,
    /// How long a replay of it takes, where 1 is an ordinary generation's.
    pub work: u32,
    /// Games still to be played for the performance curve.
    pub curves: Vec<Curve>,
    /// A hash of the previous digest, this generation's selection games, and its genomes in order of rank.
    pub digest: Digest,
}

/// The state of a run. Call [`Self::plan`] and [`Self::learn`] in turn.
pub struct Evolution {
    method: Box<dyn Method>,
    settings: Arc<dyn MethodSettings>,
    generations: u32,
    games: u64,
    digest: Digest,
    open: OpenGeneration,
}

#[derive(Default)]
struct OpenGeneration {
    games: u32,
    draws: u32,
    adjourned: u32,
    hasher: blake3::Hasher,
}

/// Appends what a digest covers of a game. Where it has no position, rules or scores of its own, nothing stands for them.
fn describe(game: &PlannedGame, record: &GameRecord, bytes: &mut Vec<u8>) {
    bytes.extend(game.individuals.iter().flat_map(|id| id.map_or(0, |id| id.0).to_le_bytes()));
    bytes.extend(record.outcome.sign().to_le_bytes());
    checkpoint::write_field(bytes, &record.moves);
    let mut tagged = |tag: &[u8], field: &[u8]| {
        bytes.extend(tag);
        checkpoint::write_field(bytes, field);
    };
    game.pairing.opening.fen().into_iter().for_each(|fen| tagged(b"start", fen.as_bytes()));
    game.pairing.rules.into_iter().for_each(|rules| tagged(b"rules", rules.to_string().as_bytes()));
    if game.pairing.scored {
        tagged(b"scores", &record.score_bytes());
    }
}

impl Evolution {
    fn with_method(config: &Config, method: Box<dyn Method>) -> Self {
        let settings = Arc::clone(&config.method);
        Self { method, settings, generations: 0, games: 0, digest: Digest::default(), open: OpenGeneration::default() }
    }

    /// A run of random networks, before its first generation.
    pub fn new(config: &Config) -> Self {
        Self::starting_from(config, &[]).expect("only a network to start from can be unfit")
    }

    /// A run whose founders are copies of one of the `models`. Only the genetic algorithm takes several, and has each as one
    /// founder beside random ones. The keys `network.*` must fit them: see [`Config::settings_for`].
    pub fn starting_from(config: &Config, models: &[Genome]) -> Result<Self, ConfigError> {
        config.check_models(models)?;
        Ok(Self::with_method(config, config.method.found(models)?))
    }

    /// A match or a tournament, with a configuration from [`Config::for_match`]. It starts from the `listed` openings, in
    /// order, if `match.openings` is `listed`.
    pub fn contest(config: &Config, entrants: Vec<Entrant>, listed: Vec<Opening>) -> Result<Self, ConfigError> {
        let Some(settings) = (&*config.method as &dyn Any).downcast_ref::<contest::Settings>() else {
            return Err(ConfigError::value("preset", "is not that of a match"));
        };
        let contest = Contest::new(settings, entrants, listed);
        contest.check()?;
        Ok(Self::with_method(config, Box::new(contest)))
    }

    /// Goes on from a [`Self::checkpoint`]. With other settings than it was made with, this is a fork.
    pub fn restore(config: &Config, checkpoint: &[u8]) -> Result<Self, CheckpointError> {
        let mut reader = Reader::open(checkpoint)?;
        let generations = reader.u32()?;
        let games = reader.u64()?;
        let digest = Digest(reader.array()?);
        let method = config.method.restore(&mut reader)?;
        Ok(Self { generations, games, digest, ..Self::with_method(config, method) })
    }

    /// The whole state. Only valid between two generations: after [`Self::learn`] gave one, and before the next plan.
    pub fn checkpoint(&self) -> Vec<u8> {
        checkpoint::seal(|bytes| {
            bytes.extend(self.generations.to_le_bytes());
            bytes.extend(self.games.to_le_bytes());
            bytes.extend(self.digest.0);
            self.method.save(bytes);
        })
    }

    /// Generations finished.
    pub fn generations(&self) -> u32 {
        self.generations
    }

    /// Selection games in the finished generations.
    pub fn games(&self) -> u64 {
        self.games
    }

    /// The CPU time so far of any threads that the method works on beside its caller's.
    pub fn helper_time(&self) -> Duration {
        self.method.helper_time()
    }

    /// Why a match is over, once it is. An evolution goes on until its [`crate::Stop`] ends it.
    pub fn conclusion(&self) -> Option<String> {
        self.method.conclusion()
    }

    /// The results of a match that is stopped inside its planned round, with a record for each game that has ended. An
    /// opening counts once both its games have. There are none before every two players have such a pair.
    pub fn report_so_far(&self, records: &[Option<GameRecord>]) -> Option<Report> {
        self.method.report_so_far(records)
    }

    /// The most games that a match still has to play.
    pub fn games_left(&self) -> Option<u64> {
        self.method.games_left()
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
        let games = (generation > self.generations + 1).then(|| self.method.plan_ahead(generation))??;
        Some(Round { generation, first_game: 1, games })
    }

    /// The next round of selection games.
    ///
    /// # Panics
    /// If it [`Self::waits_for_input`].
    pub fn plan(&mut self) -> Round {
        assert!(!self.waits_for_input(), "the method waits for input");
        let generation = self.generations + 1;
        Round { generation, first_game: self.open.games + 1, games: self.method.plan(generation) }
    }

    /// [`Self::take_games`], and then any training that follows from them, on this machine's cores.
    pub fn learn(&mut self, round: &Round, records: &[GameRecord]) -> Option<Generation> {
        let mut finished = self.take_games(round, records);
        while let Some(pieces) = self.plan_training() {
            let kernel = Kernel::from_env().unwrap_or_else(|_| Kernel::best());
            let train = |piece: &Piece| piece.train(kernel, &AtomicBool::new(false)).ok().flatten();
            let results: Option<Vec<Bytes>> = pieces.par_iter().map(train).collect();
            finished = self.take_training(&results.expect("a method's own pieces are sound"));
        }
        finished
    }

    /// The next round of training, if the generation waits for that and not for games. Call [`Self::take_training`] next.
    pub fn plan_training(&mut self) -> Option<Vec<Piece>> {
        self.method.plan_training()
    }

    /// Takes the result of each planned piece, in order. Gives the generation if that was its last round.
    ///
    /// # Panics
    /// Unless each piece [`Piece::admits`] its result.
    pub fn take_training(&mut self, results: &[Bytes]) -> Option<Generation> {
        self.method.take_training(results).map(|selection| self.finish(selection))
    }

    /// Takes a record for each game of the planned round, in order. Gives the generation if that was its last round.
    ///
    /// # Panics
    /// If the records are not as many as the games.
    pub fn take_games(&mut self, round: &Round, records: &[GameRecord]) -> Option<Generation> {
        assert_eq!(round.games.len(), records.len(), "a record for each game");
        let mut bytes = Vec::new();
        for (game, record) in round.games.iter().zip(records) {
            describe(game, record, &mut bytes);
            // The hash is several times faster on long inputs.
            if bytes.len() >= 1 << 16 {
                self.open.hasher.update(&std::mem::take(&mut bytes));
            }
            self.open.games += 1;
            self.open.draws += u32::from(record.ending.is_draw());
            self.open.adjourned += u32::from(record.ending == Ending::Adjourned);
        }
        self.open.hasher.update(&bytes);
        self.method.learn(round.generation, &round.games, records).map(|selection| self.finish(selection))
    }

    fn finish(&mut self, selection: Selection) -> Generation {
        let OpenGeneration { games, draws, adjourned, mut hasher } = std::mem::take(&mut self.open);
        for individual in selection.standings.iter().map(|standing| &standing.individual).chain(&selection.unranked) {
            hasher.update(&individual.genome.hash().0);
        }
        self.digest = Digest(hasher.update(&self.digest.0).finalize().into());
        self.generations += 1;
        self.games += u64::from(games);
        let mut next_game = games + 1;
        let mut curves =
            self.settings.run().map(|run| Curve::plan(run, self.generations, &selection)).unwrap_or_default();
        for curve in &mut curves {
            curve.round.first_game = next_game;
            next_game += curve.round.games.len() as u32;
        }
        let own_metrics = selection.metrics.into_iter().map(|(name, value)| (name.into(), value));
        Generation {
            number: self.generations,
            games,
            draws,
            adjourned,
            parents: selection.parents,
            standings: selection.standings,
            champion: selection.champion,
            unranked: selection.unranked,
            report: selection.report,
            metrics: own_metrics.chain(selection.given_metrics).collect(),
            per_second: selection.per_second,
            work: 1 + selection.extra_work,
            curves,
            digest: self.digest,
        }
    }

    /// The games that name a winner if the run ends with its latest generation, in a method that holds such games.
    /// They change no state and no digest, so the run can go on after them.
    pub fn closing_round(&self) -> Option<Round> {
        let games = Some(self.method.closing_round()).filter(|games| !games.is_empty() && self.generations > 0)?;
        Some(Round { generation: self.generations, first_game: FIRST_CLOSING_GAME, games })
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
