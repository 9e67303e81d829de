//! A generation's training, as rounds of shards: how many steps each round has, and which examples each shard gets.

use blondie_engine::Random;
use blondie_training::{Example, MOST_EXAMPLES, Malformed, Merged, RoundSettings, Shard, Starts, TrainingState};
use bytes::Bytes;

use super::keys::{Deal, LearnKeys};
use super::memory::Memory;

/// What is left of a generation's training, and the loss so far.
pub(super) struct TrainingRounds {
    random: Random,
    pub rate: f64,
    steps_left: usize,
    examples: usize,
    loss: f64,
    wanted_starts: Starts,
    /// The positions that the latest round's shards have picked, for later games to start from.
    pub starts: Vec<Example>,
}

impl TrainingRounds {
    /// The training on so many new `positions`.
    pub fn new(keys: &LearnKeys, generation: u32, positions: usize, wanted_starts: Starts, random: Random) -> Self {
        let steps = (positions * keys.samples).div_ceil(keys.batch);
        let (rate, examples) = (keys.rate_in(generation), steps * keys.batch);
        Self { random, rate, steps_left: steps, examples, loss: 0.0, wanted_starts, starts: Vec::new() }
    }

    pub fn are_over(&self) -> bool {
        self.steps_left == 0
    }

    pub fn mean_loss(&self) -> f64 {
        self.loss / self.examples as f64
    }

    /// The settings of the next round. All rounds are about as long.
    fn next_round(&self, keys: &LearnKeys) -> RoundSettings {
        RoundSettings {
            steps: self.steps_left.div_ceil(self.steps_left.div_ceil(MOST_EXAMPLES / keys.batch)) as u32,
            rate: self.rate,
            decay: keys.decay,
            outer_rate: keys.outer_rate as f32,
            outer_momentum: keys.outer_momentum as f32,
            starts: (keys.deal == Deal::Games).then_some(self.wanted_starts),
        }
    }

    /// The shards of the next round.
    pub fn plan(&mut self, keys: &LearnKeys, state: &TrainingState, memory: &Memory) -> Vec<Shard> {
        let round = self.next_round(keys);
        let steps = round.steps as usize;
        let share = |shard: usize| keys.batch * (shard + 1) / keys.shards - keys.batch * shard / keys.shards;
        let shares = match keys.deal {
            Deal::Games => {
                (0..keys.shards).map(|shard| memory.sample_games(steps * share(shard), &mut self.random)).collect()
            }
            Deal::Positions => {
                let empty = |shard| Vec::with_capacity(steps * share(shard) * Example::BYTES);
                let mut shares: Vec<_> = (0..keys.shards).map(empty).collect();
                for shard in (0..steps).flat_map(|_| 0..keys.shards) {
                    memory.sample(share(shard), &mut self.random, &mut shares[shard]);
                }
                shares
            }
        };
        state.shards(round, shares)
    }

    /// Takes the result of each shard, in order.
    pub fn merge(&mut self, keys: &LearnKeys, state: &mut TrainingState, results: &[Bytes]) -> Result<(), Malformed> {
        let round = self.next_round(keys);
        self.steps_left -= round.steps as usize;
        let Merged { losses, starts } = state.merge(round, results)?;
        losses.into_iter().for_each(|loss| self.loss += loss);
        self.starts = starts;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use blondie_draughts::{Color, Variant};
    use blondie_engine::{Architecture, Contestant, Engine, Kernel, Pairing};

    use super::*;

    const STARTS: Starts = Starts { count: 5, balance: 0.5 };

    struct Fixture {
        /// Has the examples too, so that it serves either deal.
        memory: Memory,
        state: TrainingState,
        steps: u64,
    }

    impl Fixture {
        fn new(variant: Variant) -> Self {
            let mut memory = Memory::default();
            let player = Contestant::built_in("material,depth=2", variant).unwrap();
            for seed in 0..12 {
                let mut pairing = Pairing::new(variant, 100, player.clone(), player.clone(), seed);
                pairing.scored = true;
                let keys = LearnKeys::for_test(1, Deal::Positions);
                memory.add(&pairing, &Engine::new(Kernel::best()).play(&pairing), &keys);
            }
            let architecture = Architecture::incremental(variant, &[128, 16]).unwrap();
            let state = TrainingState::random(&architecture, &mut Random::new(1, 0, "test", 0));
            Self { memory, state, steps: 0 }
        }

        fn plan(&self, keys: &LearnKeys, steps: usize, rate: f64) -> (TrainingRounds, Vec<Shard>) {
            let random = Random::new(self.steps, 0, "test", 0);
            let mut rounds =
                TrainingRounds { rate, ..TrainingRounds::new(keys, 1, steps * keys.batch, STARTS, random) };
            let shards = rounds.plan(keys, &self.state, &self.memory);
            (rounds, shards)
        }

        fn train(&mut self, keys: &LearnKeys, steps: usize, rate: f64) -> f64 {
            let (mut rounds, shards) = self.plan(keys, steps, rate);
            let results: Vec<_> = shards.iter().map(|shard| result(shard, Kernel::best())).collect();
            rounds.merge(keys, &mut self.state, &results).unwrap();
            self.steps += steps as u64;
            rounds.mean_loss()
        }
    }

    fn result(shard: &Shard, kernel: Kernel) -> Bytes {
        shard.train(kernel, &AtomicBool::new(false)).unwrap().unwrap()
    }

    #[test]
    fn no_kernel_changes_a_bit_and_no_impossible_result_is_admitted() {
        for (shards, deal) in [(1, Deal::Positions), (3, Deal::Positions), (1, Deal::Games), (3, Deal::Games)] {
            let shard = &Fixture::new(Variant::english()).plan(&LearnKeys::for_test(shards, deal), 20, 0.002).1[0];
            let right = result(shard, Kernel::best());
            assert!(Kernel::available().into_iter().all(|kernel| result(shard, kernel) == right));
            assert!(shard.admits(&right) && !shard.admits(&right[4..]) && !shard.admits(&[]));
            for (place, wrong) in [(4, f32::NAN), (8, f32::NAN), (8 + 768, f32::NEG_INFINITY), (20, 1e30)] {
                let mut spoilt = right.to_vec();
                spoilt[place..place + 4].copy_from_slice(&wrong.to_le_bytes());
                assert!(!shard.admits(&spoilt), "{shards} {place}");
            }
            assert_eq!(shard.train(Kernel::best(), &AtomicBool::new(true)), Ok(None));
            let cut_short = Shard { start: shard.start.slice(..100), ..shard.clone() };
            assert!(cut_short.train(Kernel::best(), &AtomicBool::new(false)).is_err());
        }
    }

    #[test]
    fn a_shard_of_games_needs_its_genome_and_picks_open_positions() {
        let variant = Variant::international();
        let keys = LearnKeys::for_test(3, Deal::Games);
        let mut fixture = Fixture::new(variant);
        let (mut rounds, shards) = fixture.plan(&keys, 20, 0.002);
        assert_eq!(shards[0].wanted_genome(), Some(fixture.state.genome().hash()));
        assert_eq!(shards.iter().map(Shard::size).sum::<usize>(), 20 * keys.batch);
        let without = Shard { genome: None, ..shards[0].clone() };
        assert_eq!(without.train(Kernel::best(), &AtomicBool::new(false)), Err(Malformed));

        let results: Vec<_> = shards.iter().map(|shard| result(shard, Kernel::best())).collect();
        rounds.merge(&keys, &mut fixture.state, &results).unwrap();
        assert_eq!(rounds.starts.len(), 3 * STARTS.count as usize);
        assert!(rounds.starts.iter().all(|own| own.position(variant).unwrap().can_move() && own.target().abs() <= 0.5));
    }

    fn plays_as_it_was_trained(variant: Variant, shards: usize, deal: Deal) {
        let keys = LearnKeys::for_test(shards, deal);
        let mut fixture = Fixture::new(variant);
        let early = fixture.train(&keys, 5, 0.002);
        (0..20).for_each(|_| _ = fixture.train(&keys, 20, 0.002));
        let genome = fixture.state.genome();
        // At a rate of zero the weights stay, and the same draws give the same examples.
        let mut random = Random::new(fixture.steps, 0, "test", 0);
        let late = fixture.train(&LearnKeys::for_test(shards, Deal::Positions), 16, 0.0);
        let mut engine = Engine::new(Kernel::best());
        let loss = |_| {
            let example = fixture.memory.draw(&mut random).unwrap();
            let value = engine.value(&genome, &example.position(variant).unwrap(), Color::White).tanh();
            (value - f64::from(example.target())).powi(2)
        };
        let in_play = (0..16 * keys.batch).map(loss).sum::<f64>() / (16 * keys.batch) as f64;
        assert!(late < early / 20.0 && (in_play - late).abs() < 3e-4, "{shards}: {early} {late} {in_play}");
        assert_eq!(TrainingState::from_genome(&genome).genome(), genome);
    }

    #[test]
    fn the_loss_falls_and_is_that_of_the_network_in_play() {
        for (shards, deal) in [(1, Deal::Positions), (2, Deal::Positions), (2, Deal::Games)] {
            plays_as_it_was_trained(Variant::english(), shards, deal);
            plays_as_it_was_trained(Variant::international(), shards, deal);
        }
    }
}
