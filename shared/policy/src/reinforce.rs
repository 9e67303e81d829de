//! Policy gradient on games against the network's earlier selves.
//!
//! The network draws its hops by their chances, and a hop then becomes likelier by how well things went after it: by the
//! pieces won and lost in the next few moves, and by how much better its game ended than others from the same opening.

use std::time::Instant;

use blondie_draughts::{GameRecord, Move, Opening, Position, Variant};
use blondie_engine::{Contestant, Decision, Engine, Genome, Kernel, Pairing, Player, Random, WeightFile};
use serde_json::{Value, json};

use crate::learner::{Learner, Update};
use crate::loss::Lesson;
use crate::network::Objective;
use crate::{Schedule, Settings};

/// Games from one opening with one colour.
const GROUP: usize = 4;
const OPENING_PLIES: usize = 4;
const MOVE_LIMIT: u32 = 100;
const KING_VALUE: f32 = 1.5;
const NEGLIGIBLE: f32 = 0.01;

/// The earlier selves are the first, and the latest of the others.
const MOST_OPPONENTS: usize = 16;

/// A network that learns from its own games.
pub struct Reinforcement {
    settings: Settings,
    learner: Learner,
    opponents: Vec<Genome>,
    engines: Vec<Engine>,
    /// Rounds so far.
    pub rounds: u64,
}

fn contestant(genome: &Genome, options: &str) -> Contestant {
    let player = Player::Policy(Default::default()).with_options(options);
    player.and_then(|player| Contestant::new(player, Some(genome.clone()))).expect("the genome is a policy")
}

impl Reinforcement {
    /// Starts from a genome, unless that is not a policy network.
    pub fn new(settings: &Settings, start: &Genome, kernel: Kernel) -> Option<Self> {
        let learner = Learner::of(start)?;
        let engines = (0..rayon::current_num_threads()).map(|_| Engine::new(kernel)).collect();
        Some(Self { settings: settings.clone(), learner, opponents: vec![start.clone()], engines, rounds: 0 })
    }

    /// The network as it is now.
    pub fn genome(&self) -> Genome {
        self.learner.genome(0.0)
    }

    /// The network as it is now, with the origin of the one that it has started from.
    pub fn weight_file(&self, start: &WeightFile) -> WeightFile {
        let mut origin = serde_json::from_str(&start.origin).ok().filter(Value::is_object).unwrap_or(json!({}));
        origin["reinforced"] =
            json!({ "from": start.genome.hash().to_string(), "rounds": self.rounds, "settings": self.settings });
        WeightFile::new(self.genome(), WeightFile::champion().search, origin.to_string())
    }

    /// Plays rounds until the schedule ends. After each round `show` gets their number, the progress from 0 to 1, and the
    /// mean score of the recent ones. The caller saves at the end.
    pub fn run<E>(
        &mut self,
        mut schedule: Schedule<'_>,
        save: impl Fn(&Self) -> Result<(), E>,
        mut show: impl FnMut(u64, f64, f64),
    ) -> Result<(), E> {
        let began = Instant::now();
        let planned = self.settings.reinforce.rounds as f64;
        let mut score = 0.0;
        while let progress = schedule.progress(self.rounds as f64 / planned, began.elapsed().as_secs_f64(), 0.0)
            && schedule.goes_on(progress)
        {
            score += (self.round(progress) - score) / self.rounds.min(20) as f64;
            show(self.rounds, progress, score);
            schedule.save_if_due(|| save(self))?;
        }
        Ok(())
    }

    /// The network moves first in the even groups.
    fn pairings(&self, random: &mut Random) -> Vec<Pairing> {
        let own = contestant(&self.genome(), &format!("temperature={:.6}", self.settings.reinforce.temperature));
        let opponent = contestant(&self.opponents[random.below(self.opponents.len())], "greedy");
        let mut pairings = Vec::new();
        for group in 0..self.settings.reinforce.games / GROUP {
            let opening =
                Opening::choose(Variant::english(), OPENING_PLIES, |legal| random.below(legal)).unwrap_or_default();
            let [first, second] = if group % 2 == 0 { [&own, &opponent] } else { [&opponent, &own] };
            let game = |_| Pairing::new(Variant::english(), MOVE_LIMIT, first.clone(), second.clone(), random.bits());
            pairings.extend((0..GROUP).map(game).map(|pairing| pairing.with_opening(opening.clone())));
        }
        pairings
    }

    /// Plays a round of games and learns from them. The rate falls in a line as `progress` goes from 0 to 1. Gives the
    /// network's score in them.
    fn round(&mut self, progress: f64) -> f64 {
        let keys = self.settings.reinforce.clone();
        let seed = self.settings.seed;
        let mut random = Random::new(seed, self.rounds, "reinforce", 0);
        let pairings = self.pairings(&mut random);
        let records = Engine::play_all(&mut self.engines, &pairings.iter().collect::<Vec<_>>(), || {});

        let mut examples = Vec::new();
        let mut total = 0.0;
        for (group, records) in records.chunks(GROUP).enumerate() {
            let episodes: Vec<Episode> = records.iter().map(|record| Episode::of(record, group % 2)).collect();
            let mean = episodes.iter().map(|episode| episode.reward).sum::<f32>() / GROUP as f32;
            total += f64::from(mean) * GROUP as f64;
            for episode in episodes {
                let result = episode.reward - mean;
                let credited = episode.choices(keys.discount as f32).into_iter();
                let credit = |gain: f32| keys.material as f32 * gain + result;
                examples.extend(credited.map(|(decision, gain)| Lesson { weight: credit(gain), ..decision.into() }));
            }
        }
        examples.retain(|lesson| lesson.weight.abs() > NEGLIGIBLE);
        random.shuffle(&mut examples);
        let rate = (keys.rate * (1.0 - progress.min(1.0))) as f32;
        let temperature = keys.temperature as f32;
        let objective = Objective { keep: 1.0, masked: 1.0, temperature, draws: [seed, 0] };
        let update = Update { rate, l2: 0.0, decay: 0.0, beta2: 0.999 };
        let batches = examples.len().div_ceil(keys.batch).max(1);
        for batch in examples.chunks(examples.len().div_ceil(batches).max(1)) {
            self.learner.step(batch, objective, update);
        }

        self.rounds += 1;
        if self.rounds.is_multiple_of(keys.opponents_every) {
            self.opponents.insert(1, self.genome());
            self.opponents.truncate(MOST_OPPONENTS);
        }
        0.5 + total / (2 * records.len()) as f64
    }
}

/// The mover's lead, in men.
fn lead(position: &Position) -> f32 {
    let worth = |square| if position.kings().contains(square) { KING_VALUE } else { 1.0 };
    let total = |owner| position.pieces(owner).map(worth).sum::<f32>();
    total(position.turn()) - total(!position.turn())
}

/// A game from one side. It ends as a draw at its first repetition, as it would if the network played its best moves.
struct Episode {
    /// 0 for the first player.
    side: usize,
    line: Vec<Position>,
    moves: Vec<Move>,
    reward: f32,
}

impl Episode {
    fn of(record: &GameRecord, side: usize) -> Self {
        let mut line = vec![Position::start(Variant::english())];
        let mut moves = line[0].decode(&record.moves).unwrap_or_default();
        let mut reward = f32::from(if side == 0 { record.outcome } else { record.outcome.reversed() }.sign());
        for (ply, &played) in moves.iter().enumerate() {
            line.push(line[ply].after(played));
            if line[..=ply].contains(&line[ply + 1]) {
                reward = 0.0;
                break;
            }
        }
        moves.truncate(line.len() - 1);
        Self { side, line, moves, reward }
    }

    /// The hops that its side chose after the opening, where it had a choice. Each comes with what that side gained from
    /// there on, in men, every ply counting `discount` times as much as the one before.
    fn choices(&self, discount: f32) -> Vec<(Decision, f32)> {
        let line = &self.line;
        let mut gain = 0.0;
        let mut decisions = Vec::new();
        for (ply, &played) in self.moves.iter().enumerate().skip(OPENING_PLIES).rev() {
            gain = -lead(&line[ply + 1]) - lead(&line[ply]) - discount * gain;
            if ply % 2 == self.side {
                let hops = Decision::of(&line[ply], played).into_iter().filter(|hop| hop.legal.count_ones() > 1);
                decisions.extend(hops.map(|decision| (decision, gain)));
            }
        }
        decisions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hop_is_credited_with_the_pieces_that_follow_it() {
        let mut line = vec![Position::start(Variant::english())];
        let mut moves = Vec::new();
        for written in "9-13 24-20 5-9 28-24 11-15 22-18 15x22 25x18".split(' ') {
            moves.push(line[moves.len()].read_move(written).unwrap());
            line.push(line[moves.len() - 1].after(moves[moves.len() - 1]));
        }
        let gains = |side| {
            let episode = Episode { side, line: line.clone(), moves: moves.clone(), reward: 0.0 };
            episode.choices(0.5).into_iter().map(|(_, gain)| gain).collect::<Vec<_>>()
        };
        // Black's capture is forced, and White can take back in two ways. The latest hop comes first.
        assert_eq!((gains(0), gains(1)), (vec![0.25 - 0.125], vec![1.0, -0.5 + 0.25]));
    }
}
