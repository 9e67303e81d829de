//! Trains a network on batches from the memory, with all the cores.

use std::time::Duration;

use blondie_draughts::Variant;
use blondie_engine::{Kernel, Random};
use cpu_time::ThreadTime;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::memory::{Example, Memory};
use super::network::Network;
use super::passes::{BlockTrace, Passes, Trace};
use super::update::{DECAYS, Step, Sum};

/// The examples that a thread takes at once.
const SHARE: usize = 32;
/// A batch is worked on in stretches of so many examples for each thread, whose traces fit in the cache.
const STRETCH: usize = 128;

/// One generation's training.
#[derive(Clone, Copy)]
pub(super) struct StepSettings {
    pub steps: usize,
    /// The examples of a step.
    pub batch: usize,
    pub rate: f64,
    pub decay: f64,
}

pub(super) struct Trainer {
    pub network: Network,
    /// Batches so far.
    pub steps: u64,
    kernel: Kernel,
    /// Started with the first batch. `RAYON_NUM_THREADS` sets how many there are.
    threads: Option<ThreadPool>,
}

impl Trainer {
    pub fn new(network: Network, steps: u64) -> Self {
        Self { network, steps, kernel: Kernel::from_env().unwrap_or_else(|_| Kernel::best()), threads: None }
    }

    /// What its threads have taken so far.
    pub fn cpu_time(&self) -> Duration {
        self.threads.iter().flat_map(|threads| threads.broadcast(|_| ThreadTime::now().as_duration())).sum()
    }

    /// Gives the mean loss. The memory must not be empty.
    pub fn train<V: Variant>(&mut self, memory: &Memory<V>, lesson: StepSettings, random: &mut Random) -> f64 {
        let start =
            || ThreadPoolBuilder::new().thread_name(|_| "trainer".into()).build().expect("the system starts threads");
        let threads = self.threads.take().unwrap_or_else(start);
        let stretch = lesson.batch.min(STRETCH * threads.current_num_threads());
        let mut traces = vec![Trace::EMPTY; stretch];
        let mut blocks = vec![BlockTrace::EMPTY; stretch * self.network.blocks];
        let mut loss = 0.0;
        threads.install(|| {
            for _ in 0..lesson.steps {
                for examples in memory.batch(lesson.batch, random).chunks(stretch) {
                    let traces = &mut traces[..examples.len()];
                    self.add_gradients(examples, traces, &mut blocks[..examples.len() * self.network.blocks]);
                    traces.iter().for_each(|trace| loss += f64::from(trace.loss));
                }
                self.step(lesson);
            }
        });
        self.threads = Some(threads);
        loss / (lesson.steps * lesson.batch) as f64
    }

    fn add_gradients<V: Variant>(&mut self, examples: &[Example<V>], traces: &mut [Trace], blocks: &mut [BlockTrace]) {
        let Self { ref network, kernel, .. } = *self;
        let shares = examples
            .par_chunks(SHARE)
            .zip(traces.par_chunks_mut(SHARE))
            .zip(blocks.par_chunks_mut(SHARE * network.blocks));
        shares.for_each(|((examples, traces), blocks)| kernel.run(Passes { network, examples, traces, blocks }));
        let first_of_regions = network.first_blocks;
        let traces = &*traces;
        let blocks = &*blocks;
        self.network.parts.par_iter_mut().for_each(|part| kernel.run(Sum { part, traces, blocks, first_of_regions }));
    }

    fn step(&mut self, lesson: StepSettings) {
        self.steps += 1;
        let [first, second] = DECAYS.map(|decay| 1.0 - libm::pow(decay.into(), self.steps as f64));
        let rate = (lesson.rate * second.sqrt() / first) as f32;
        self.network
            .parts
            .par_iter_mut()
            .for_each(|part| self.kernel.run(Step { part, rate, decay: lesson.decay as f32 }));
    }
}

#[cfg(test)]
mod tests {
    use blondie_draughts::{English, International, Opening, VariantName};
    use blondie_engine::{Architecture, Contestant, Engine, Genome, Pairing};

    use super::*;
    use crate::learner::keys::LearnKeys;

    fn memory<V: Variant>() -> Memory<V> {
        let keys = &LearnKeys::with_lambda(0.7);
        let mut memory = Memory::new();
        let player = Contestant::built_in("material,depth=2", V::NAME).unwrap();
        for seed in 0..12 {
            let mut pairing = Pairing::new(V::NAME, 100, player.clone(), player.clone(), seed);
            pairing.scored = true;
            memory.add(&Opening::default(), &Engine::new(Kernel::best()).play(&pairing), keys);
        }
        memory
    }

    fn lesson(steps: usize, batch: usize, rate: f64) -> StepSettings {
        StepSettings { steps, batch, rate, decay: 0.1 }
    }

    fn trainer(variant: VariantName) -> Trainer {
        let architecture = Architecture::incremental(variant, &[128, 16]).unwrap();
        Trainer::new(Network::random(&architecture, &mut Random::new(1, 0, "test", 0)), 0)
    }

    #[test]
    fn no_kernel_and_no_number_of_threads_changes_a_bit() {
        let memory = memory::<English>();
        let trained = |(threads, kernel): (usize, Kernel)| {
            let threads = ThreadPoolBuilder::new().num_threads(threads).build().ok();
            let mut trainer = Trainer { kernel, threads, ..trainer(VariantName::English) };
            let mut bytes = trainer
                .train(&memory, lesson(20, 300, 0.002), &mut Random::new(2, 0, "test", 0))
                .to_le_bytes()
                .to_vec();
            trainer.network.save(&mut bytes);
            bytes
        };
        let first = trained((7, Kernel::best()));
        assert!((1..).zip(Kernel::available()).all(|setup| trained(setup) == first));
    }

    fn plays_as_it_was_trained<V: Variant>() {
        let memory = memory::<V>();
        let mut trainer = trainer(V::NAME);
        let mut random = Random::new(2, 0, "test", 0);
        let early = trainer.train(&memory, lesson(5, 64, 0.002), &mut random);
        trainer.train(&memory, lesson(400, 64, 0.002), &mut random);
        // At a rate of zero the weights stay, and the same draws give the same examples.
        let late = trainer.train(&memory, lesson(1, 1000, 0.0), &mut random.clone());
        let architecture = Architecture::incremental(V::NAME, &[128, 16]).unwrap();
        let genome = Genome::new(&architecture, 1.0, &trainer.network.weights()).unwrap();
        let mut engine = Engine::new(Kernel::best());
        let mut loss = |_| {
            let example = memory.draw(&mut random).unwrap();
            (engine.value(&genome, &example.position, example.position.turn()).tanh() - f64::from(example.target))
                .powi(2)
        };
        let in_play = (0..1000).map(&mut loss).sum::<f64>() / 1000.0;
        assert!(late < early / 20.0 && (in_play - late).abs() < 3e-4, "{early} {late} {in_play}");
        assert_eq!(Genome::new(&architecture, 1.0, &Network::from_genome(&genome).weights()).unwrap(), genome);
    }

    #[test]
    fn the_loss_falls_and_is_that_of_the_network_in_play() {
        plays_as_it_was_trained::<English>();
        plays_as_it_was_trained::<International>();
    }
}
