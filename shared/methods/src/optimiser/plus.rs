//! Plus and comma selection: each parent has mutated children, and the best live. Under plus the parents compete with their
//! children, and under comma they die.

use std::sync::Arc;
use std::time::Duration;

use blondie_engine::Genome;
use cpu_time::ThreadTime;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::mutation::{Member, Mutation};
use super::{Optimiser, OptimiserKeys, Restored, step_range};
use crate::checkpoint::{Notes, Reader};
use crate::error::ConfigError;
use crate::fitness::{Candidate, Fitnesses, PopulationSize};
use crate::individual::{Individual, IndividualId};
use crate::method::{SavedSize, Selection};
use crate::settings::RunSettings;
use crate::surrogate::{JumpKeys, Screen};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// The registry defines this key.
    #[serde(rename = "optimiser.kind")]
    #[schemars(skip)]
    kind: Kind,
    /// The survivors of each generation, under `plus` and `comma`.
    #[serde(rename = "population.parents")]
    #[schemars(range(min = 1, max = 100_000))]
    parents: usize,
    /// The children of each parent. `comma` needs at least 2.
    #[serde(rename = "population.children")]
    #[schemars(range(min = 1, max = 1000), extend("least_for" = {"comma": 2}))]
    children: usize,
    #[serde(flatten)]
    mutation: Mutation,
    #[serde(flatten)]
    jumps: Option<JumpKeys>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Plus,
    Comma,
}

impl Keys {
    fn candidates(&self) -> usize {
        self.parents * (usize::from(self.kind == Kind::Plus) + self.children)
    }

    fn start(&self, run: &Arc<RunSettings>, born_so_far: u64, members: Vec<Member>) -> Box<Plus> {
        let run = Arc::clone(run);
        let keys = self.clone();
        Box::new(Plus { keys, run, born_so_far, members, unranked: Vec::new(), helper_time: Duration::ZERO })
    }
}

impl OptimiserKeys for Keys {
    fn check(&self, run: &RunSettings) -> Result<PopulationSize, ConfigError> {
        self.mutation.check()?;
        run.check_weights("population.parents", self.candidates())?;
        if self.candidates() == self.parents {
            let problem = "must be at least 2 under comma selection, or every child would survive";
            return Err(ConfigError::value("population.children", problem));
        }
        Ok(PopulationSize::new(self.candidates(), self.parents, self.parents))
    }

    fn saved_size(&self, run: &RunSettings) -> SavedSize {
        SavedSize::of("population.parents", self.parents, &run.architecture, self.mutation.bytes_a_weight())
    }

    fn found(&self, run: &Arc<RunSettings>, models: &[Genome]) -> Result<Box<dyn Optimiser>, ConfigError> {
        let count = self.parents as u64;
        let parents = (1..=count).map(|id| self.mutation.founder(run, IndividualId(id), models.first())).collect();
        Ok(self.start(run, count, parents))
    }

    fn restore(&self, run: &Arc<RunSettings>, reader: &mut Reader<'_>, notes: &mut dyn Notes) -> Restored {
        let born_so_far = reader.u64()?;
        let mut parents = Vec::new();
        for _ in 0..reader.u32()? {
            let parent = self.mutation.restore(run, reader)?;
            notes.restore_note(parent.individual.id, reader)?;
            parents.push(parent);
        }
        // A fork may ask for fewer parents. One that asks for more grows to that number by keeping everyone.
        parents.truncate(self.parents);
        Ok(self.start(run, born_so_far, parents))
    }
}

struct Plus {
    keys: Keys,
    run: Arc<RunSettings>,
    born_so_far: u64,
    /// Between generations the parents, best first. During one, its candidates.
    members: Vec<Member>,
    /// Founders who never play.
    unranked: Vec<Individual>,
    helper_time: Duration,
}

/// A generation's children are drawn on all cores from so many weights on.
const WEIGHTS_WORTH_THREADS: usize = 400_000;

impl Plus {
    /// The children of each parent in turn.
    fn children(&mut self, generation: u32, screen: &mut Screen) -> Vec<Member> {
        let Self { keys, run, members, born_so_far, helper_time, .. } = self;
        let draw = |number: usize| {
            let id = IndividualId(*born_so_far + 1 + number as u64);
            keys.mutation.child(run, &members[number / keys.children % members.len()], generation, id)
        };
        let count = members.len() * keys.children;
        if screen.chooses() {
            return screen.pick(generation, count, draw, |child| [child.individual.genome.weights().collect()]);
        }
        // The pool lasts only for this, so that a program can still be forked between its calls.
        let is_much = count * run.architecture.weight_count() >= WEIGHTS_WORTH_THREADS;
        let Some(pool) = is_much.then(|| ThreadPoolBuilder::new().build().ok()).flatten() else {
            return (0..count).map(draw).collect();
        };
        let children = pool.install(|| (0..count).into_par_iter().map(draw).collect());
        *helper_time += pool.broadcast(|_| ThreadTime::now().as_duration()).into_iter().sum();
        children
    }

    /// In the surrogate's paper, mutants within a set distance of their parents take every place, once there is a model.
    fn jumpers(&self, generation: u32, screen: &mut Screen) -> Option<Vec<Member>> {
        let Self { keys, run, members, .. } = self;
        let (jumps, scale) = keys.jumps.as_ref().zip(screen.jump_scale())?;
        let mut random = run.random(generation, "mutants", 0);
        let draw = |number: usize| {
            let parent = &members[number % members.len()].individual;
            (parent, jumps.jump(&parent.genome, scale, &mut random))
        };
        let child = |(parent, (weights, step)): (&Individual, (Vec<f32>, f32))| {
            let genome = run.genome(parent.genome.king_value(), &weights);
            keys.mutation.member(run, parent.child(IndividualId(0), generation, genome), step)
        };
        let picks = screen.pick(generation, keys.candidates(), draw, |(_, (weights, _))| [weights.clone()]);
        Some(picks.into_iter().map(child).collect())
    }
}

impl Optimiser for Plus {
    fn parents(&self) -> Vec<Individual> {
        self.members.iter().map(|member| member.individual.clone()).collect()
    }

    fn ask(&mut self, generation: u32, screen: &mut Screen) -> Vec<Candidate> {
        let jumpers = self.jumpers(generation, screen);
        let parents_play = self.keys.kind == Kind::Plus && jumpers.is_none();
        let children = jumpers.unwrap_or_else(|| self.children(generation, screen));
        if !parents_play {
            self.unranked = if generation == 1 { self.parents() } else { Vec::new() };
            self.members.clear();
        }
        for mut child in children {
            self.born_so_far += 1;
            child.individual.id = IndividualId(self.born_so_far);
            self.members.push(child);
        }
        self.members.iter().map(|member| Candidate::new(&self.run, generation, &member.individual)).collect()
    }

    fn tell(&mut self, generation: u32, _: Vec<Candidate>, fitnesses: Fitnesses) -> Selection {
        let metrics = step_range(self.members.iter().flat_map(|member| member.step_bounds).map(f64::from));
        let mut ranked: Vec<(f64, Member)> = fitnesses.ranking.into_iter().zip(self.members.drain(..)).collect();
        let selection =
            Selection::rank(&mut ranked, self.keys.parents, self.run.seed, generation, |member| &member.individual);
        self.members = ranked.into_iter().map(|(_, member)| member).collect();
        Selection { metrics, unranked: std::mem::take(&mut self.unranked), ..selection }
    }

    fn helper_time(&self) -> Duration {
        self.helper_time
    }

    fn save(&self, bytes: &mut Vec<u8>, notes: &dyn Notes) {
        bytes.extend(self.born_so_far.to_le_bytes());
        bytes.extend((self.members.len() as u32).to_le_bytes());
        for parent in &self.members {
            parent.save(bytes);
            notes.save_note(parent.individual.id, bytes);
        }
    }
}
