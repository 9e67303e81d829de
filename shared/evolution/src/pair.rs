//! An optimiser and a fitness scheme, joined to a method. Its checkpoint is the optimiser's state, and then the scheme's.

use std::sync::Arc;

use blondie_draughts::GameRecord;
use blondie_engine::Genome;

use crate::checkpoint::{CheckpointError, Reader};
use crate::error::{ConfigError, InputError};
use crate::fitness::{Candidate, Fitness, FitnessKeys, PopulationSize};
use crate::individual::{Individual, Standing};
use crate::method::{Method, MethodSettings, Selection};
use crate::optimiser::{Optimiser, OptimiserKeys};
use crate::round::PlannedGame;
use crate::settings::RunSettings;

#[derive(Debug)]
pub(crate) struct PairSettings {
    run: Arc<RunSettings>,
    optimiser: Box<dyn OptimiserKeys>,
    fitness: Box<dyn FitnessKeys>,
    size: PopulationSize,
}

impl PairSettings {
    pub fn new(
        run: RunSettings,
        optimiser: Box<dyn OptimiserKeys>,
        fitness: Box<dyn FitnessKeys>,
    ) -> Result<Self, ConfigError> {
        let size = optimiser.check(&run)?;
        fitness.check(size)?;
        RunSettings::check_games("curve.games", size.parents, run.curve.as_ref().map_or(0, |curve| curve.games))?;
        Ok(Self { run: Arc::new(run), optimiser, fitness, size })
    }

    fn join(&self, optimiser: Box<dyn Optimiser>, fitness: Box<dyn Fitness>) -> Box<Pair> {
        Box::new(Pair { run: Arc::clone(&self.run), optimiser, fitness, parents: Vec::new(), candidates: Vec::new() })
    }
}

impl MethodSettings for PairSettings {
    fn run(&self) -> Option<&RunSettings> {
        Some(&self.run)
    }

    fn found(&self, models: &[Genome]) -> Result<Box<dyn Method>, ConfigError> {
        let most = self.optimiser.most_models();
        if models.len() > most {
            return Err(ConfigError::value(
                "start.from",
                format!("names {} networks, and this run takes {most}", models.len()),
            ));
        }
        let optimiser = self.optimiser.found(&self.run, models)?;
        let mut fitness = self.fitness.start(&self.run, self.size);
        optimiser.parents().first().into_iter().for_each(|founder| fitness.remember(0, founder));
        Ok(self.join(optimiser, fitness))
    }

    fn restore(&self, reader: &mut Reader<'_>) -> Result<Box<dyn Method>, CheckpointError> {
        let mut fitness = self.fitness.start(&self.run, self.size);
        let optimiser = self.optimiser.restore(&self.run, reader, &mut *fitness)?;
        fitness.restore(reader)?;
        Ok(self.join(optimiser, fitness))
    }
}

struct Pair {
    run: Arc<RunSettings>,
    optimiser: Box<dyn Optimiser>,
    fitness: Box<dyn Fitness>,
    /// Those that the open generation began with, and those who play in it. Both are empty between generations.
    parents: Vec<Individual>,
    candidates: Vec<Candidate>,
}

impl Method for Pair {
    fn plan(&mut self, generation: u32) -> Vec<PlannedGame> {
        if self.candidates.is_empty() {
            self.parents = self.optimiser.parents();
            self.candidates = self.optimiser.ask(generation);
        }
        self.fitness.plan(generation, &self.candidates)
    }

    fn learn(&mut self, generation: u32, _: &[PlannedGame], records: &[GameRecord]) -> Option<Selection> {
        let fitnesses = self.fitness.learn(&self.candidates, records)?;
        let selection = self.optimiser.tell(generation, std::mem::take(&mut self.candidates), fitnesses);
        selection.champion.iter().for_each(|champion| self.fitness.remember(generation, champion));
        Some(Selection { parents: std::mem::take(&mut self.parents), ..selection })
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        self.optimiser.save(bytes, &*self.fitness);
        self.fitness.save(bytes);
    }

    fn waits_for_input(&self) -> bool {
        self.candidates.is_empty() && self.optimiser.waits_for_input()
    }

    fn give(&mut self, input: &[u8]) -> Result<(), InputError> {
        self.optimiser.give(input)
    }

    fn closing_round(&self) -> Vec<PlannedGame> {
        self.optimiser.closing_round().games(&self.run)
    }

    fn close(&self, records: &[GameRecord]) -> Vec<Standing> {
        self.optimiser.closing_round().standings(records, |games| self.fitness.lead(games))
    }
}
