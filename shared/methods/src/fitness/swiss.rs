//! vivalaakam's scheme, a Swiss tournament: each round, the upper half by score meets the lower half. A game is worth more
//! the sooner it is won, and the more pieces are left.

use std::collections::HashSet;
use std::sync::Arc;

use blondie_draughts::{GameRecord, Position, Variant};
use blondie_engine::Random;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Candidate, Fitness, FitnessKeys, Fitnesses, PopulationSize};
use crate::checkpoint::Notes;
use crate::error::ConfigError;
use crate::round::PlannedGame;
use crate::settings::RunSettings;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// The rounds of a Swiss tournament beyond the base-2 logarithm of the population's size.
    #[serde(rename = "swiss.extra_rounds")]
    #[schemars(range(max = 100))]
    extra_rounds: u32,
    /// What a decided game of a Swiss tournament is worth before its pieces and plies count. The winner gets the whole
    /// worth, which is at least 1, and the loser pays it.
    #[serde(rename = "worth.base")]
    #[schemars(range(min = -1e6, max = 1e6))]
    base: f64,
    /// What each man that is left adds to a game's worth.
    #[serde(rename = "worth.man")]
    #[schemars(range(min = -1e6, max = 1e6))]
    man: f64,
    /// What each king that is left adds to a game's worth.
    #[serde(rename = "worth.king")]
    #[schemars(range(min = -1e6, max = 1e6))]
    king: f64,
    /// What each ply adds to a game's worth.
    #[serde(rename = "worth.ply")]
    #[schemars(range(min = -1e6, max = 1e6))]
    ply: f64,
}

impl Keys {
    /// ⌈log₂ n⌉, and some more.
    fn rounds(&self, players: usize) -> u32 {
        players.next_power_of_two().ilog2() + self.extra_rounds
    }

    /// What a game adds to its first player's score, and takes from the other's.
    fn points(&self, variant: Variant, record: &GameRecord) -> f64 {
        let start = Position::start(variant);
        let end =
            start.decode(&record.moves).into_iter().flatten().fold(start, |position, played| position.after(played));
        let kings = end.kings().size();
        let men = end.piece_count() - kings;
        let points =
            self.base + self.man * f64::from(men) + self.king * f64::from(kings) + self.ply * f64::from(record.plies);
        f64::from(record.outcome.sign()) * points.max(1.0)
    }
}

impl FitnessKeys for Keys {
    fn check(&self, _: &RunSettings, size: PopulationSize) -> Result<(), ConfigError> {
        RunSettings::check_games("swiss.extra_rounds", size.candidates, self.rounds(size.candidates) as usize)
    }

    fn start(&self, run: &Arc<RunSettings>, _: PopulationSize) -> Box<dyn Fitness> {
        Box::new(Swiss { keys: self.clone(), run: Arc::clone(run), progress: Progress::default(), pairs: Vec::new() })
    }
}

struct Swiss {
    keys: Keys,
    run: Arc<RunSettings>,
    progress: Progress,
    /// The pairs of the open round.
    pairs: Vec<[usize; 2]>,
}

impl Notes for Swiss {}

impl Fitness for Swiss {
    fn plan(&mut self, generation: u32, candidates: &[Candidate]) -> Vec<PlannedGame> {
        if self.progress.rounds == 0 {
            self.progress.scores = vec![0.0; candidates.len()];
        }
        self.pairs = self.progress.pair(&mut self.run.random(generation, "swiss", self.progress.rounds.into()));
        self.pairs.iter().flat_map(|pair| self.run.both_colours(pair.map(|place| candidates[place].side()))).collect()
    }

    fn learn(&mut self, candidates: &[Candidate], records: &[GameRecord]) -> Option<Fitnesses> {
        for (&[one, other], games) in self.pairs.iter().zip(records.as_chunks().0) {
            let lead = self.lead(games);
            self.progress.scores[one] += lead;
            self.progress.scores[other] -= lead;
        }
        if self.progress.rounds < self.keys.rounds(candidates.len()) {
            return None;
        }
        let Progress { scores, rounds, .. } = std::mem::take(&mut self.progress);
        // A win is worth about the base.
        let payoffs = scores.iter().map(|score| score / self.keys.base.max(1.0)).collect();
        Some(Fitnesses { ranking: scores, payoffs, games: 2 * rounds as usize })
    }

    fn lead(&self, [out, back]: &[GameRecord; 2]) -> f64 {
        let variant = self.run.architecture.variant();
        self.keys.points(variant, out) - self.keys.points(variant, back)
    }
}

/// The rounds of one generation so far.
#[derive(Default)]
struct Progress {
    scores: Vec<f64>,
    rounds: u32,
    met: HashSet<[usize; 2]>,
}

impl Progress {
    /// The pairs of the next round. From the best down, each of the upper half takes the best of the lower half who is
    /// still free and new to it. Whoever finds none sits the round out. `lots` decide between equal scores.
    fn pair(&mut self, lots: &mut Random) -> Vec<[usize; 2]> {
        let mut upper: Vec<usize> = (0..self.scores.len()).collect();
        lots.shuffle(&mut upper);
        upper.sort_by(|&a, &b| self.scores[b].total_cmp(&self.scores[a]));
        let mut lower = upper.split_off(upper.len() / 2);
        self.rounds += 1;
        let find = |player: usize| {
            let place = lower.iter().position(|&other| self.met.insert([player.min(other), player.max(other)]))?;
            Some([player, lower.remove(place)])
        };
        upper.into_iter().filter_map(find).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_halves_meet_until_nobody_has_a_new_opponent() {
        let mut swiss = Progress { scores: vec![1.0, 5.0, 3.0, 4.0, 2.0], ..Progress::default() };
        let mut lots = Random::new(1, 0, "test", 0);
        let rounds: Vec<_> = (0..5).map(|_| swiss.pair(&mut lots)).collect();
        assert_eq!(rounds, [vec![[1, 2], [3, 4]], vec![[1, 4], [3, 2]], vec![[1, 0]], vec![[3, 0]], vec![]]);
    }
}
