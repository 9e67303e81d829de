//! A generation's training, as rounds of shards: how many steps each round has, and which examples each shard gets.

use blondie_engine::Random;
use blondie_training::{Example, Malformed, RoundSettings, Shard, TrainingState};
use bytes::Bytes;

use super::keys::LearnKeys;
use super::memory::Memory;

/// A round has no more examples than these, which bounds its messages and memory. Several shards' history depends on it.
const MOST_EXAMPLES: usize = 1 << 21;

/// What is left of a generation's training, and the loss so far.
pub(super) struct TrainingRounds {
    random: Random,
    pub rate: f64,
    steps_left: usize,
    examples: usize,
    loss: f64,
}

impl TrainingRounds {
    /// The training on so many new `positions`.
    pub fn new(keys: &LearnKeys, generation: u32, positions: usize, random: Random) -> Self {
        let steps = (positions * keys.samples).div_ceil(keys.batch);
        Self { random, rate: keys.rate_in(generation), steps_left: steps, examples: steps * keys.batch, loss: 0.0 }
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
        }
    }

    /// The shards of the next round.
    pub fn plan(&mut self, keys: &LearnKeys, state: &TrainingState, memory: &Memory) -> Vec<Shard> {
        let round = self.next_round(keys);
        let steps = round.steps as usize;
        let share = |shard: usize| keys.batch * (shard + 1) / keys.shards - keys.batch * shard / keys.shards;
        let mut shares: Vec<_> =
            (0..keys.shards).map(|shard| Vec::with_capacity(steps * share(shard) * Example::BYTES)).collect();
        for _ in 0..steps {
            for (shard, bytes) in shares.iter_mut().enumerate() {
                memory.sample(share(shard), &mut self.random, bytes);
            }
        }
        state.shards(round, shares)
    }

    /// Takes the result of each shard, in order.
    pub fn merge(&mut self, keys: &LearnKeys, state: &mut TrainingState, results: &[Bytes]) -> Result<(), Malformed> {
        let round = self.next_round(keys);
        self.steps_left -= round.steps as usize;
        state.merge(round, results)?.into_iter().for_each(|loss| self.loss += loss);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use blondie_draughts::{Color, Variant};
    use blondie_engine::{Architecture, Contestant, Engine, Genome, Kernel, Pairing};

    use super::*;

    struct Fixture {
        memory: Memory,
        architecture: Architecture,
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
                memory.add(pairing.start(), &Engine::new(Kernel::best()).play(&pairing), &LearnKeys::for_test(1));
            }
            let architecture = Architecture::incremental(variant, &[128, 16]).unwrap();
            let state = TrainingState::random(&architecture, &mut Random::new(1, 0, "test", 0));
            Self { memory, architecture, state, steps: 0 }
        }

        fn plan(&self, keys: &LearnKeys, steps: usize, rate: f64) -> (TrainingRounds, Vec<Shard>) {
            let random = Random::new(self.steps, 0, "test", 0);
            let mut rounds = TrainingRounds { rate, ..TrainingRounds::new(keys, 1, steps * keys.batch, random) };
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
        for shards in [1, 3] {
            let shard = &Fixture::new(Variant::english()).plan(&LearnKeys::for_test(shards), 20, 0.002).1[0];
            let right = result(shard, Kernel::best());
            assert!(Kernel::available().into_iter().all(|kernel| result(shard, kernel) == right));
            assert!(shard.admits(&right) && !shard.admits(&right[4..]) && !shard.admits(&[]));
            for (place, wrong) in [(4, f32::NAN), (8, f32::NAN), (right.len() - 4, f32::NEG_INFINITY), (400, 1e30)] {
                let mut spoilt = right.to_vec();
                spoilt[place..place + 4].copy_from_slice(&wrong.to_le_bytes());
                assert!(!shard.admits(&spoilt), "{shards} {place}");
            }
            assert_eq!(shard.train(Kernel::best(), &AtomicBool::new(true)), Ok(None));
            let cut_short = Shard { start: shard.start.slice(..100), ..shard.clone() };
            assert!(cut_short.train(Kernel::best(), &AtomicBool::new(false)).is_err());
        }
    }

    fn plays_as_it_was_trained(variant: Variant, shards: usize) {
        let keys = LearnKeys::for_test(shards);
        let mut fixture = Fixture::new(variant);
        let early = fixture.train(&keys, 5, 0.002);
        (0..20).for_each(|_| _ = fixture.train(&keys, 20, 0.002));
        let genome = Genome::new(&fixture.architecture, 1.0, &fixture.state.weights()).unwrap();
        // At a rate of zero the weights stay, and the same draws give the same examples.
        let mut random = Random::new(fixture.steps, 0, "test", 0);
        let late = fixture.train(&keys, 16, 0.0);
        let mut engine = Engine::new(Kernel::best());
        let loss = |_| {
            let example = fixture.memory.draw(&mut random).unwrap();
            let value = engine.value(&genome, &example.position(variant).unwrap(), Color::White).tanh();
            (value - f64::from(example.target())).powi(2)
        };
        let in_play = (0..16 * keys.batch).map(loss).sum::<f64>() / (16 * keys.batch) as f64;
        assert!(late < early / 20.0 && (in_play - late).abs() < 3e-4, "{shards}: {early} {late} {in_play}");
        let weights = TrainingState::from_genome(&genome).weights();
        assert_eq!(Genome::new(genome.architecture(), 1.0, &weights).unwrap(), genome);
    }

    #[test]
    fn the_loss_falls_and_is_that_of_the_network_in_play() {
        for shards in [1, 2] {
            plays_as_it_was_trained(Variant::english(), shards);
            plays_as_it_was_trained(Variant::international(), shards);
        }
    }
}
