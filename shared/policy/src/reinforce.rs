//! Policy gradient on games against the network's earlier selves.
//!
//! The network draws its hops by their chances. It plays several games from each opening against one opponent, and each
//! hop then becomes likelier by how much better its game ended than the mean of those.

use blondie_draughts::{English, GameRecord, Opening, Position, VariantName};
use blondie_engine::{Contestant, Decision, Genome, Kernel, Pairing, Player, Random, Table};

use crate::Settings;
use crate::learner::{Learner, Lesson};

/// Games from one opening with one colour.
const GROUP: usize = 4;
const OPENING_PLIES: usize = 4;
const MOVE_LIMIT: u32 = 100;

/// The earlier selves are the first, and the latest of the others.
const MOST_OPPONENTS: usize = 16;

/// A network that learns from its own games.
pub struct Reinforcement {
    settings: Settings,
    learner: Learner,
    opponents: Vec<Genome>,
    tables: Vec<Table>,
    rounds: u64,
}

fn contestant(genome: &Genome, options: &str) -> Contestant {
    let player = Player::Policy(Default::default()).with_options(options);
    player.and_then(|player| Contestant::new(player, Some(genome.clone()))).expect("the genome is a policy")
}

impl Reinforcement {
    /// Starts from a genome, unless that is not a policy network.
    pub fn new(settings: &Settings, start: &Genome, kernel: Kernel) -> Option<Self> {
        let learner = Learner::new(start.architecture(), start.weights().collect())?;
        let tables = (0..rayon::current_num_threads()).map(|_| Table::new(kernel)).collect();
        Some(Self { settings: settings.clone(), learner, opponents: vec![start.clone()], tables, rounds: 0 })
    }

    /// Rounds so far.
    pub fn rounds(&self) -> u64 {
        self.rounds
    }

    /// Those as a share of `reinforce.rounds`.
    pub fn progress(&self) -> f64 {
        self.rounds as f64 / self.settings.reinforce.rounds as f64
    }

    /// The network as it is now.
    pub fn genome(&self) -> Genome {
        self.learner.genome()
    }

    /// The network moves first in the even groups.
    fn pairings(&self, random: &mut Random) -> Vec<Pairing> {
        let (own, opponent) = (
            contestant(&self.genome(), "sample"),
            contestant(&self.opponents[random.below(self.opponents.len())], "greedy"),
        );
        let mut pairings = Vec::new();
        for group in 0..self.settings.reinforce.games / GROUP {
            let opening =
                Opening::choose(VariantName::English, OPENING_PLIES, |legal| random.below(legal)).unwrap_or_default();
            let [first, second] = if group % 2 == 0 { [&own, &opponent] } else { [&opponent, &own] };
            let game = |_| Pairing::new(VariantName::English, MOVE_LIMIT, first.clone(), second.clone(), random.bits());
            pairings.extend((0..GROUP).map(game).map(|pairing| pairing.with_opening(opening.clone())));
        }
        pairings
    }

    /// Plays a round of games and learns from them. The rate falls in a line as `progress` goes from 0 to 1. Gives the
    /// network's score in them.
    pub fn round(&mut self, progress: f64) -> f64 {
        let (keys, seed) = (self.settings.reinforce.clone(), self.settings.seed);
        let mut random = Random::new(seed, self.rounds, "reinforce", 0);
        let pairings = self.pairings(&mut random);
        let records = Table::play_all(&mut self.tables, &pairings.iter().collect::<Vec<_>>(), || {});

        let (mut examples, mut total) = (Vec::new(), 0.0);
        for (group, records) in records.chunks(GROUP).enumerate() {
            let reward = |record: &GameRecord| {
                f32::from(if group % 2 == 0 { record.outcome } else { record.outcome.reversed() }.sign())
            };
            let mean = records.iter().map(reward).sum::<f32>() / GROUP as f32;
            total += f64::from(mean) * GROUP as f64;
            for record in records.iter().filter(|record| reward(record) != mean) {
                examples
                    .extend(choices(record, group % 2).into_iter().map(|decision| (decision, reward(record) - mean)));
            }
        }
        random.shuffle(&mut examples);
        let lesson =
            Lesson { rate: (keys.rate * (1.0 - progress.min(1.0))) as f32, l2: 0.0, keep: 1.0, masked: 1.0, seed };
        let batches = examples.len().div_ceil(keys.batch).max(1);
        examples.chunks(examples.len().div_ceil(batches).max(1)).for_each(|batch| _ = self.learner.step(batch, lesson));

        self.rounds += 1;
        if self.rounds.is_multiple_of(keys.opponents_every) {
            self.opponents.insert(1, self.genome());
            self.opponents.truncate(MOST_OPPONENTS);
        }
        0.5 + total / (2 * records.len()) as f64
    }
}

/// The hops that one side chose after the opening, where it had a choice.
fn choices(record: &GameRecord, side: usize) -> Vec<Decision> {
    let (mut position, mut decisions) = (Position::<English>::start(), Vec::new());
    for (ply, played) in position.decode(&record.moves).unwrap_or_default().into_iter().enumerate() {
        if ply >= OPENING_PLIES && ply % 2 == side {
            decisions
                .extend(Decision::of(&position, played).into_iter().filter(|decision| decision.legal.count_ones() > 1));
        }
        position = position.after(played);
    }
    decisions
}
