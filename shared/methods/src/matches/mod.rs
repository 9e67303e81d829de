//! A match or a tournament: a run of games between given players.
//!
//! Every two entrants play the same openings, each with both colours. A block of those games is stored as one generation.

mod report;
mod settings;

use std::sync::Arc;

use blondie_draughts::{GameRecord, Opening, Outcome};
use blondie_engine::{Contestant, Random};
use blondie_ratings::{Pairs, SprtDecision};

use crate::checkpoint::{self, CheckpointError};
use crate::error::ConfigError;
use crate::history::{Generation, History};
use crate::openings::Openings;
use crate::round::{PlannedGame, Round};

pub use report::{Matchup, Report};
pub(crate) use settings::Keys;
pub use settings::MatchSettings;

const MAX_GAMES: usize = 10_000_000;

/// The most pairs in a block, over all matchups.
const BLOCK: usize = 10_000;

/// A sequential test looks at the results after this many pairs, or after a tenth more once that is greater.
const FIRST_LOOK: usize = 16;

/// A player in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entrant {
    /// What the player is called in the results.
    pub label: Arc<str>,
    /// How the player plays.
    pub contestant: Contestant,
}

impl Entrant {
    /// The most players in a tournament.
    pub const MOST: usize = 100;
}

/// The state of a match or a tournament. Call [`Self::plan`] and [`Self::learn`] in turn.
pub struct Match {
    pub(crate) history: History,
    settings: MatchSettings,
    entrants: Vec<Entrant>,
    openings: Vec<Opening>,
    /// Every two entrants, by their places.
    matchups: Vec<[usize; 2]>,
    /// For each matchup, the first entrant's outcomes in each pair so far.
    results: Vec<Vec<[Outcome; 2]>>,
    /// For each matchup, the plies of both games of each pair.
    plies: Vec<Vec<u32>>,
    /// How many openings a pair of games takes. A deterministic player against itself would play one game twice, so it
    /// takes two. Under two names it takes one, and a score of exactly 0.5 then shows that both play alike.
    openings_a_pair: usize,
}

impl Match {
    /// A match before its first game. It starts from the `listed` openings, in order, if `match.openings` is `listed`.
    pub fn new(settings: &MatchSettings, entrants: Vec<Entrant>, listed: Vec<Opening>) -> Result<Self, ConfigError> {
        let contest = Self::unchecked(settings, entrants, listed);
        contest.check().map(|()| contest)
    }

    fn unchecked(settings: &MatchSettings, entrants: Vec<Entrant>, listed: Vec<Opening>) -> Self {
        let matchups: Vec<_> = (0..entrants.len()).flat_map(|a| (a + 1..entrants.len()).map(move |b| [a, b])).collect();
        let mut settings = settings.clone();
        let is_against_itself = matches!(&entrants[..], [one, other] if one == other
            && one.contestant.player().is_deterministic());
        let openings_a_pair = 1 + usize::from(is_against_itself && !settings.repeats);
        let wanted = if settings.pairs == 0 { usize::MAX } else { openings_a_pair * settings.pairs };
        let mut random = Random::new(settings.seed, 0, "openings", 0);
        let openings = match listed[..] {
            [] if settings.openings != Openings::Listed || settings.pairs > 0 => {
                settings.openings.draw(settings.variant, wanted, &mut random)
            }
            _ => listed.into_iter().take(wanted).collect(),
        };
        if settings.pairs == 0 {
            settings.pairs = openings.len();
        }
        let results = vec![Vec::new(); matchups.len()];
        let plies = vec![Vec::new(); matchups.len()];
        Self { history: History::default(), settings, entrants, openings, matchups, results, plies, openings_a_pair }
    }

    fn check(&self) -> Result<(), ConfigError> {
        let Self { settings, entrants, .. } = self;
        if settings.pairs == 0 {
            return Err(ConfigError::value("match.openings", "is listed, but no opening is given"));
        }
        let count = entrants.len();
        let most = if settings.sprt.is_some() { 2 } else { Entrant::MOST };
        if !(2..=most).contains(&count) {
            return Err(ConfigError::Entrants(format!("it takes 2 to {most} players, not {count}")));
        }
        if count * (count - 1) * settings.pairs > MAX_GAMES {
            return Err(ConfigError::Entrants(format!("it would be over the limit of {MAX_GAMES} games")));
        }
        for Entrant { label, contestant } in entrants {
            if let Some(variant) = contestant.variant().filter(|&variant| variant != settings.variant) {
                let [own, board] = [variant.told_from(settings.variant), settings.variant.told_from(variant)];
                let problem = format!("{label} plays on another board: {own}, not {board}");
                return Err(ConfigError::Entrants(problem));
            }
        }
        Ok(())
    }

    pub(crate) fn restore(settings: &MatchSettings, checkpoint: &[u8]) -> Result<Self, CheckpointError> {
        let (history, mut reader) = History::restore(checkpoint)?;
        let entrants =
            (0..reader.u32()?).map(|_| Ok(Entrant { label: reader.text()?.into(), contestant: reader.contestant()? }));
        let entrants = entrants.collect::<Result<_, _>>()?;
        let listed = match settings.openings {
            Openings::Listed => reader.openings(settings.variant)?,
            _ => Vec::new(),
        };
        let mut contest = Self { history, ..Self::unchecked(settings, entrants, listed) };
        for results in &mut contest.results {
            let outcome = |&byte: &u8| Outcome::from_sign((byte as i8).into()).ok_or(CheckpointError::Damaged);
            let outcomes = reader.field()?.iter().map(outcome).collect::<Result<Vec<_>, _>>()?;
            *results = outcomes.as_chunks().0.into();
        }
        for plies in contest.plies.iter_mut().filter(|_| !settings.repeats) {
            *plies = reader.field()?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        }
        Ok(contest)
    }

    /// A game of a matchup's `pair`th pair. Its first entrant starts game 0, and its second game 1.
    fn game(&self, matchup: usize, pair: usize, game: usize) -> PlannedGame {
        let [first, second] = [game, 1 - game].map(|side| &self.entrants[self.matchups[matchup][side]]);
        let seed = Random::new(self.settings.seed, matchup as u64, "match", (2 * pair + game) as u64).bits();
        let opening =
            self.openings[(self.openings_a_pair * pair + game % self.openings_a_pair) % self.openings.len()].clone();
        let players = [&first.contestant, &second.contestant];
        let pairing = self.settings.game.pairing(self.settings.variant, players, opening, seed);
        PlannedGame { pairing, individuals: [None; 2], labels: Some([first.label.clone(), second.label.clone()]) }
    }

    /// How many pairs a matchup gets. Deterministic players would only repeat their games from an opening.
    fn pairs(&self, matchup: usize) -> usize {
        let is_deterministic =
            self.matchups[matchup].iter().all(|&place| self.entrants[place].contestant.player().is_deterministic());
        if is_deterministic { (self.openings.len() / self.openings_a_pair).max(1) } else { self.settings.pairs }
    }

    /// The pairs that the longest matchup has had.
    fn played(&self) -> usize {
        self.results.iter().map(Vec::len).fold(0, usize::max)
    }

    /// How many pairs each matchup has in the block that follows so many.
    fn block_size(&self, played: usize) -> usize {
        match self.settings.sprt {
            Some(_) => (played / 10).clamp(FIRST_LOOK, BLOCK),
            None => BLOCK.div_ceil(self.matchups.len().max(1)),
        }
    }

    fn games_after(&self, played: usize) -> Vec<PlannedGame> {
        let both_games = |(matchup, pair)| [0, 1].map(|game| self.game(matchup, pair, game));
        self.block(played).into_iter().flat_map(both_games).collect()
    }

    /// The matchup and number of each pair in that block. Matchups take turns, so that the pace is even.
    fn block(&self, played: usize) -> Vec<(usize, usize)> {
        let size = self.block_size(played);
        let limits: Vec<usize> = (0..self.matchups.len()).map(|matchup| self.pairs(matchup)).collect();
        let all = (played..played + size).flat_map(|pair| (0..limits.len()).map(move |matchup| (matchup, pair)));
        all.filter(|&(matchup, pair)| pair < limits[matchup]).collect()
    }

    fn verdict(&self) -> Option<SprtDecision> {
        self.settings.sprt?.verdict(&Pairs::of(self.results.first()?))
    }

    /// The next block of games.
    pub fn plan(&self) -> Round {
        self.history.next_round(self.games_after(self.played()))
    }

    /// The block after the next, by its generation. Without a sequential test no block depends on another, so workers
    /// need not wait for the last games of one.
    pub fn plan_ahead(&self, generation: u32) -> Option<Round> {
        let size = self.block_size(0);
        let is_known = self.settings.sprt.is_none() && generation == self.history.generations + 2;
        let games = is_known.then(|| self.games_after((generation as usize - 1) * size))?;
        (!games.is_empty()).then_some(Round { generation, first_game: 1, games })
    }

    /// Takes a record for each game of the planned block, in order.
    pub fn learn(&mut self, round: &Round, records: &[GameRecord]) -> Generation {
        self.history.add(round, records);
        for ((matchup, _), [one, other]) in self.block(self.played()).into_iter().zip(records.as_chunks().0) {
            self.results[matchup].push([one.outcome, other.outcome.reversed()]);
            self.plies[matchup].push(one.plies + other.plies);
        }
        self.history.finish(&[])
    }

    /// The whole state, between two blocks.
    pub fn checkpoint(&self) -> Vec<u8> {
        self.history.checkpoint(|bytes| {
            bytes.extend((self.entrants.len() as u32).to_le_bytes());
            for Entrant { label, contestant } in &self.entrants {
                checkpoint::write_field(bytes, label.as_bytes());
                checkpoint::write_contestant(bytes, contestant);
            }
            if self.settings.openings == Openings::Listed {
                checkpoint::write_openings(self.settings.variant, bytes, &self.openings);
            }
            for results in &self.results {
                let signs: Vec<u8> = results.as_flattened().iter().map(|outcome| outcome.sign() as u8).collect();
                checkpoint::write_field(bytes, &signs);
            }
            for plies in self.plies.iter().filter(|_| !self.settings.repeats) {
                checkpoint::write_field(bytes, &Vec::from_iter(plies.iter().flat_map(|plies| plies.to_le_bytes())));
            }
        })
    }

    /// Why the match is over, once it is.
    pub fn conclusion(&self) -> Option<String> {
        let is_played_out = |(matchup, results): (usize, &Vec<_>)| results.len() >= self.pairs(matchup);
        match self.verdict() {
            Some(verdict) => Some(format!("the sequential test accepted {verdict:?}")),
            None => self.results.iter().enumerate().all(is_played_out).then(|| "all its games are played".into()),
        }
    }

    /// The most games that are still to be played.
    pub fn games_left(&self) -> u64 {
        let left =
            self.results.iter().enumerate().map(|(matchup, results)| self.pairs(matchup).saturating_sub(results.len()));
        2 * left.sum::<usize>() as u64
    }
}
