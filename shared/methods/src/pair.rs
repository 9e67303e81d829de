//! An optimiser and a fitness scheme, joined to a method. Its checkpoint is the optimiser's state, then any surrogate's, and
//! then the scheme's.

use std::sync::Arc;
use std::time::Duration;

use blondie_draughts::GameRecord;
use blondie_engine::Genome;

use crate::checkpoint::{CheckpointError, Reader};
use crate::error::{ConfigError, InputError};
use crate::fitness::{Candidate, Fitness, FitnessKeys, PopulationSize};
use crate::individual::{Individual, Standing};
use crate::input::Input;
use crate::method::{Method, MethodSettings, Metrics, SavedSize, Selection};
use crate::optimiser::{Optimiser, OptimiserKeys};
use crate::round::PlannedGame;
use crate::settings::RunSettings;
use crate::surrogate::{self, Screen};

#[derive(Debug)]
pub(crate) struct PairSettings {
    run: Arc<RunSettings>,
    optimiser: Box<dyn OptimiserKeys>,
    fitness: Box<dyn FitnessKeys>,
    surrogate: Option<surrogate::Keys>,
    size: PopulationSize,
}

impl PairSettings {
    pub fn new(
        run: RunSettings,
        optimiser: Box<dyn OptimiserKeys>,
        fitness: Box<dyn FitnessKeys>,
        surrogate: Option<surrogate::Keys>,
    ) -> Result<Self, ConfigError> {
        let size = optimiser.check(&run)?;
        fitness.check(&run, size)?;
        if surrogate.is_some() && !optimiser.draws_mutants() {
            return Err(ConfigError::value("optimiser.kind", "draws no mutants that a surrogate could choose from"));
        }
        surrogate.iter().try_for_each(|keys| keys.check(&run, size.candidates))?;
        RunSettings::check_games("curve.games", size.parents, run.curve.as_ref().map_or(0, |curve| curve.games))?;
        Ok(Self { run: Arc::new(run), optimiser, fitness, surrogate, size })
    }

    fn join(&self, optimiser: Box<dyn Optimiser>, fitness: Box<dyn Fitness>) -> Box<Pair> {
        let screen = Screen::new(self.surrogate.as_ref(), self.run.seed);
        let run = Arc::clone(&self.run);
        Box::new(Pair { run, size: self.size, optimiser, screen, fitness, parents: Vec::new(), candidates: Vec::new() })
    }
}

impl MethodSettings for PairSettings {
    fn run(&self) -> &RunSettings {
        &self.run
    }

    fn most_models(&self) -> usize {
        self.optimiser.most_models()
    }

    fn found(&self, models: &[Genome]) -> Result<Box<dyn Method>, ConfigError> {
        let optimiser = self.optimiser.found(&self.run, models)?;
        let mut fitness = self.fitness.start(&self.run, self.size);
        optimiser.parents().first().into_iter().for_each(|founder| fitness.remember(0, founder));
        Ok(self.join(optimiser, fitness))
    }

    fn saved_size(&self) -> Option<SavedSize> {
        let of_surrogate = self.surrogate.as_ref().map(|keys| keys.saved_size(&self.run));
        let parts = [Some(self.optimiser.saved_size(&self.run)), self.fitness.saved_size(&self.run), of_surrogate];
        let largest = parts.into_iter().flatten().max_by_key(|part| part.bytes)?;
        Some(SavedSize { bytes: parts.into_iter().flatten().map(|part| part.bytes).sum(), ..largest })
    }

    fn restore(&self, reader: &mut Reader<'_>) -> Result<Box<dyn Method>, CheckpointError> {
        let mut fitness = self.fitness.start(&self.run, self.size);
        let optimiser = self.optimiser.restore(&self.run, reader, &mut *fitness)?;
        let mut pair = self.join(optimiser, fitness);
        pair.screen.restore(self.run.architecture.weight_count(), reader)?;
        pair.fitness.restore(reader)?;
        Ok(pair)
    }
}

struct Pair {
    run: Arc<RunSettings>,
    size: PopulationSize,
    optimiser: Box<dyn Optimiser>,
    screen: Screen,
    fitness: Box<dyn Fitness>,
    /// The individuals that the open generation began with, and those who play in it. Both are empty between generations.
    parents: Vec<Individual>,
    candidates: Vec<Candidate>,
}

const DIVERSITY: &str = "diversity";

/// The standard deviation of a weight among some candidates, as a root mean square over all weights.
fn diversity(candidates: &[Candidate]) -> f64 {
    let first: Vec<f32> = candidates[0].individual.genome.weights().collect();
    // Of the differences from the first, whose sums lose little to rounding.
    let mut sums = vec![0.0_f32; first.len()];
    let mut squares = sums.clone();
    for candidate in candidates {
        let differences = candidate.individual.genome.weights().zip(&first).map(|(own, first)| own - first);
        for ((sum, square), difference) in sums.iter_mut().zip(&mut squares).zip(differences) {
            *sum += difference;
            *square += difference * difference;
        }
    }
    let count = candidates.len() as f64;
    let variance =
        |(&sum, &square): (&f32, &f32)| (f64::from(square) - f64::from(sum) * f64::from(sum) / count) / count;
    (sums.iter().zip(&squares).map(variance).sum::<f64>().max(0.0) / first.len() as f64).sqrt()
}

/// The figures that every population has. Candidates from outside have no step size.
fn describe(candidates: &[Candidate]) -> Metrics {
    let steps: f64 = candidates.iter().map(|candidate| f64::from(candidate.individual.step_size)).sum();
    let step_size = (steps > 0.0).then(|| ("step_size", steps / candidates.len() as f64));
    [(DIVERSITY, diversity(candidates))].into_iter().chain(step_size).collect()
}

impl Method for Pair {
    fn plan(&mut self, generation: u32) -> Vec<PlannedGame> {
        if self.candidates.is_empty() {
            self.parents = self.optimiser.parents();
            self.candidates = self.optimiser.ask(generation, &mut self.screen);
        }
        self.fitness.plan(generation, &self.candidates)
    }

    fn learn(&mut self, generation: u32, _: &[PlannedGame], records: &[GameRecord]) -> Option<Selection> {
        let fitnesses = self.fitness.learn(&self.candidates, records)?;
        let of_surrogate = self.screen.observe(&self.candidates, &fitnesses);
        let of_population = describe(&self.candidates);
        let mut selection = self.optimiser.tell(generation, std::mem::take(&mut self.candidates), fitnesses);
        selection.extra_work += if of_surrogate.is_empty() { 0 } else { Screen::WORK };
        selection.metrics.extend(of_population.into_iter().chain(of_surrogate));
        selection.champion.iter().for_each(|champion| self.fitness.remember(generation, champion));
        Some(Selection { parents: std::mem::take(&mut self.parents), ..selection })
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        self.optimiser.save(bytes, &*self.fitness);
        self.screen.save(bytes);
        self.fitness.save(bytes);
    }

    fn helper_time(&self) -> Duration {
        self.optimiser.helper_time()
    }

    fn waits_for_input(&self) -> bool {
        self.candidates.is_empty() && self.optimiser.waits_for_input()
    }

    fn give(&mut self, input: &[u8]) -> Result<(), InputError> {
        let mut input = Input::from_bytes(input)?;
        input.check(&[DIVERSITY])?;
        if let Some(place) = input.candidates.iter().position(|genome| *genome.architecture() != self.run.architecture)
        {
            return Err(InputError::Unfit(format!("candidate {} does not fit the keys `network.*`", place + 1)));
        }
        if input.champion.as_ref().is_some_and(|genome| *genome.architecture() != self.run.architecture) {
            return Err(InputError::Unfit("the champion does not fit the keys `network.*`".into()));
        }
        self.fitness.give(input.candidates.len(), input.schedule.take(), self.size)?;
        self.optimiser.give(input);
        Ok(())
    }

    fn closing_round(&self) -> Vec<PlannedGame> {
        self.optimiser.closing_round().games(&self.run)
    }

    fn close(&self, records: &[GameRecord]) -> Vec<Standing> {
        self.optimiser.closing_round().standings(records, |games| self.fitness.lead(games))
    }
}
