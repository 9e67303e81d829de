//! A generation's training, as rounds of pieces: dealing the examples out, and merging the results.
//!
//! Each piece takes every step of its round, on its share of each batch. The mean of their changes then moves the network,
//! with momentum. That is local SGD with an outer optimiser, as in DiLoCo (Douillard and others, 2023).

use blondie_draughts::Variant;
use blondie_engine::Random;
use bytes::Bytes;

use super::keys::LearnKeys;
use super::memory::Memory;
use crate::checkpoint::{CheckpointError, Reader};
use crate::training::{BLOCK, Example, Network, Piece, Plan, Row};

/// A round has no more examples than these, which bounds its messages and memory. Several pieces' history depends on it.
const MOST_EXAMPLES: usize = 1 << 21;

/// The network, with all that training remembers.
pub(super) struct Student {
    pub network: Network,
    /// Batches so far.
    pub steps: u64,
    /// The running sum of the mean changes of several pieces. It is empty until there have been any.
    pub velocity: Vec<Row>,
}

/// What is left of a generation's training, and what it has found.
pub(super) struct Course {
    random: Random,
    pub rate: f64,
    steps_left: usize,
    examples: usize,
    loss: f64,
}

impl Course {
    /// The training on so many new `positions`.
    pub fn new(keys: &LearnKeys, generation: u32, positions: usize, random: Random) -> Self {
        let steps = (positions * keys.samples).div_ceil(keys.batch);
        Self { random, rate: keys.rate_in(generation), steps_left: steps, examples: steps * keys.batch, loss: 0.0 }
    }

    pub fn is_over(&self) -> bool {
        self.steps_left == 0
    }

    pub fn mean_loss(&self) -> f64 {
        self.loss / self.examples as f64
    }

    /// The steps of the next round. All rounds are about as long.
    fn next_steps(&self, keys: &LearnKeys) -> usize {
        self.steps_left.div_ceil(self.steps_left.div_ceil(MOST_EXAMPLES / keys.batch))
    }

    pub fn deal<V: Variant>(&mut self, keys: &LearnKeys, student: &Student, memory: &Memory<V>) -> Vec<Piece> {
        let steps = self.next_steps(keys);
        let share = |piece: usize| keys.batch * (piece + 1) / keys.pieces - keys.batch * piece / keys.pieces;
        let mut shares: Vec<_> =
            (0..keys.pieces).map(|piece| Vec::with_capacity(steps * share(piece) * Example::BYTES)).collect();
        for _ in 0..steps {
            shares
                .iter_mut()
                .enumerate()
                .for_each(|(piece, bytes)| memory.sample(share(piece), &mut self.random, bytes));
        }
        let plan = Plan {
            is_whole: keys.pieces == 1,
            steps: steps as u32,
            steps_before: student.steps,
            rate: self.rate,
            decay: keys.decay,
        };
        let start = plan.write(&student.network);
        shares.into_iter().map(|examples| Piece { start: start.clone(), examples: examples.into() }).collect()
    }

    /// Takes the result of each piece, in order.
    pub fn merge(&mut self, keys: &LearnKeys, student: &mut Student, results: &[Bytes]) -> Result<(), CheckpointError> {
        let steps = self.next_steps(keys);
        self.steps_left -= steps;
        student.steps += steps as u64;
        let mut readers: Vec<_> = results.iter().map(|result| Reader(result)).collect();
        for reader in &mut readers {
            self.loss += reader.f64()?;
        }
        match &mut readers[..] {
            [whole] => student.network = Network::restore(&student.network.architecture, whole)?,
            several => student.move_by_mean(keys, several)?,
        }
        for part in &mut student.network.parts {
            let limit = part.limit();
            for (weights, squares) in part.weights.iter_mut().zip(&mut part.mean_square) {
                weights.0 = weights.0.map(|weight| weight.clamp(-limit, limit));
                squares.0 = squares.0.map(f32::abs);
            }
            part.round();
        }
        Ok(())
    }
}

impl Student {
    /// Nesterov's step. The order of the pieces fixes the order of each sum.
    fn move_by_mean(&mut self, keys: &LearnKeys, pieces: &mut [Reader<'_>]) -> Result<(), CheckpointError> {
        let each = 1.0 / pieces.len() as f32;
        let [rate, momentum] = [keys.outer_rate, keys.outer_momentum].map(|key| key as f32);
        self.velocity.resize(self.network.rows(), Row::ZERO);
        let rows = self.network.parts.iter_mut().flat_map(|part| part.weights.iter_mut().zip(&mut part.mean_square));
        for ((weights, squares), velocity) in rows.zip(&mut self.velocity) {
            let mut change = Row::ZERO;
            *squares = Row::ZERO;
            for piece in &mut *pieces {
                change.add_scaled(&Row::read_short(piece)?, each);
                squares.add_scaled(&Row::read_short(piece)?, each);
            }
            for lane in 0..BLOCK {
                // Adding this keeps numbers away from the subnormal ones, which some CPUs are slow with.
                velocity.0[lane] = (momentum * velocity.0[lane] + change.0[lane] + 1e-12) - 1e-12;
                weights.0[lane] += rate * (change.0[lane] + momentum * velocity.0[lane]);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use blondie_draughts::{Color, English, International, Opening};
    use blondie_engine::{Architecture, Contestant, Engine, Genome, Kernel, Pairing};

    use super::*;

    struct School<V> {
        memory: Memory<V>,
        student: Student,
    }

    impl<V: Variant> School<V> {
        fn new() -> Self {
            let mut memory = Memory::new();
            let player = Contestant::built_in("material,depth=2", V::NAME).unwrap();
            for seed in 0..12 {
                let mut pairing = Pairing::new(V::NAME, 100, player.clone(), player.clone(), seed);
                pairing.scored = true;
                memory.add(&Opening::default(), &Engine::new(Kernel::best()).play(&pairing), &LearnKeys::for_test(1));
            }
            let architecture = Architecture::incremental(V::NAME, &[128, 16]).unwrap();
            let network = Network::random(&architecture, &mut Random::new(1, 0, "test", 0));
            Self { memory, student: Student { network, steps: 0, velocity: Vec::new() } }
        }

        fn deal(&self, keys: &LearnKeys, steps: usize, rate: f64) -> (Course, Vec<Piece>) {
            let mut course = Course {
                rate,
                ..Course::new(keys, 1, steps * keys.batch, Random::new(self.student.steps, 0, "test", 0))
            };
            let pieces = course.deal(keys, &self.student, &self.memory);
            (course, pieces)
        }

        fn train(&mut self, keys: &LearnKeys, steps: usize, rate: f64) -> f64 {
            let (mut course, pieces) = self.deal(keys, steps, rate);
            let results: Vec<_> = pieces.iter().map(|piece| result(piece, Kernel::best())).collect();
            course.merge(keys, &mut self.student, &results).unwrap();
            course.mean_loss()
        }
    }

    fn result(piece: &Piece, kernel: Kernel) -> Bytes {
        piece.train(kernel, &AtomicBool::new(false)).unwrap().unwrap()
    }

    #[test]
    fn no_kernel_changes_a_bit_and_no_impossible_result_is_admitted() {
        for pieces in [1, 3] {
            let piece = &School::<English>::new().deal(&LearnKeys::for_test(pieces), 20, 0.002).1[0];
            let right = result(piece, Kernel::best());
            assert!(Kernel::available().into_iter().all(|kernel| result(piece, kernel) == right));
            assert!(piece.admits(&right) && !piece.admits(&right[4..]) && !piece.admits(&[]));
            for (place, wrong) in [(4, f32::NAN), (8, f32::NAN), (right.len() - 4, f32::NEG_INFINITY), (400, 1e30)] {
                let mut spoilt = right.to_vec();
                spoilt[place..place + 4].copy_from_slice(&wrong.to_le_bytes());
                assert!(!piece.admits(&spoilt), "{pieces} {place}");
            }
            assert_eq!(piece.train(Kernel::best(), &AtomicBool::new(true)), Ok(None));
            assert!(
                Piece { start: piece.start.slice(..100), ..piece.clone() }
                    .train(Kernel::best(), &AtomicBool::new(false))
                    .is_err()
            );
        }
    }

    fn plays_as_it_was_trained<V: Variant>(pieces: usize) {
        let keys = LearnKeys::for_test(pieces);
        let mut school = School::<V>::new();
        let early = school.train(&keys, 5, 0.002);
        (0..20).for_each(|_| _ = school.train(&keys, 20, 0.002));
        let genome = Genome::new(&school.student.network.architecture, 1.0, &school.student.network.weights()).unwrap();
        // At a rate of zero the weights stay, and the same draws give the same examples.
        let mut random = Random::new(school.student.steps, 0, "test", 0);
        let late = school.train(&keys, 16, 0.0);
        let mut engine = Engine::new(Kernel::best());
        let loss = |_| {
            let example = school.memory.draw(&mut random).unwrap();
            (engine.value(&genome, &example.position::<V>().unwrap(), Color::White).tanh()
                - f64::from(example.target()))
            .powi(2)
        };
        let in_play = (0..16 * keys.batch).map(loss).sum::<f64>() / (16 * keys.batch) as f64;
        assert!(late < early / 20.0 && (in_play - late).abs() < 3e-4, "{pieces}: {early} {late} {in_play}");
        assert_eq!(Genome::new(genome.architecture(), 1.0, &Network::from_genome(&genome).weights()).unwrap(), genome);
    }

    #[test]
    fn the_loss_falls_and_is_that_of_the_network_in_play() {
        for pieces in [1, 2] {
            plays_as_it_was_trained::<English>(pieces);
            plays_as_it_was_trained::<International>(pieces);
        }
    }
}
