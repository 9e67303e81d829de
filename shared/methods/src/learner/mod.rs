//! Self-play: one network plays itself, and learns from every position of those games.
//!
//! A generation is a batch of games and the training on them. Its games are those of a network that is some generations
//! old, so some workers go on playing while others train.

mod keys;
mod memory;
mod rounds;
mod starts;
mod targets;

use std::collections::VecDeque;

use blondie_draughts::{DrawRules, GameRecord, Opening};
use blondie_engine::{Genome, Random};
use blondie_training::{Example, Shard, Starts, TrainingState};
use bytes::Bytes;

use crate::checkpoint::{self, CheckpointError, Reader};
use crate::error::ConfigError;
use crate::individual::{Individual, IndividualId};
use crate::method::{Method, MethodSettings, Selection};
use crate::round::PlannedGame;
use crate::settings::RunSettings;
use keys::Deal;
use memory::Memory;
use rounds::TrainingRounds;
use targets::final_value;

pub(crate) use keys::{Keys, Settings};

/// A generation that is still to be played, whose games no result can change any more.
struct Planned {
    player: Individual,
    openings: Vec<Opening>,
}

/// A generation whose games are in, and whose training is not over.
struct Unfinished {
    positions: usize,
    draw_rate: f64,
    rounds: TrainingRounds,
}

struct Learner {
    settings: Settings,
    training: TrainingState,
    unfinished: Option<Unfinished>,
    memory: Memory,
    /// Generations finished, and the network after the last of them.
    finished: u32,
    latest: Individual,
    /// The next generation, and those after it.
    planned: VecDeque<Planned>,
}

impl MethodSettings for Settings {
    fn run(&self) -> &RunSettings {
        &self.run
    }

    fn found(&self, models: &[Genome]) -> Result<Box<dyn Method>, ConfigError> {
        let training = match models {
            [] => TrainingState::random(&self.run.architecture, &mut self.run.random(0, "founders", 0)),
            [model, ..] => TrainingState::from_genome(model),
        };
        let latest = Individual::founder(IndividualId(1), training.genome(), 0.0);
        let mut learner = Learner {
            settings: self.clone(),
            training,
            unfinished: None,
            memory: Memory::default(),
            finished: 0,
            latest,
            planned: VecDeque::new(),
        };
        learner.plan_more(Vec::new());
        Ok(Box::new(learner))
    }

    fn restore(&self, reader: &mut Reader<'_>) -> Result<Box<dyn Method>, CheckpointError> {
        let architecture = &self.run.architecture;
        let finished = reader.u32()?;
        let latest = reader.individual(architecture)?;
        let mut training = TrainingState::restore(&latest.genome, &mut reader.0).or(Err(CheckpointError::Damaged))?;
        let memory = Memory::restore(architecture.variant(), self.learn.deal, reader)?;
        let mut planned = VecDeque::new();
        for _ in 0..reader.u32()? {
            let player = reader.individual(architecture)?;
            planned.push_back(Planned { player, openings: reader.openings(architecture.variant())? });
        }
        training.restore_velocity(reader.0).or(Err(CheckpointError::Damaged))?;
        Ok(Box::new(Learner { settings: self.clone(), training, unfinished: None, memory, finished, latest, planned }))
    }
}

impl Learner {
    /// Ends the generation, if its training is over.
    fn finish(&mut self) -> Option<Selection> {
        let Unfinished { positions, draw_rate, rounds } = self.unfinished.take_if(|open| open.rounds.are_over())?;
        self.finished += 1;
        let genome = self.training.genome();
        let child = self.latest.child(IndividualId(u64::from(self.finished) + 1), self.finished, genome);
        let parent = std::mem::replace(&mut self.latest, child.clone());
        self.planned.pop_front();
        let loss = rounds.mean_loss();
        self.plan_more(rounds.starts);
        Some(Selection {
            unranked: (self.finished == 1).then(|| parent.clone()).into_iter().chain([child.clone()]).collect(),
            parents: vec![parent],
            champion: Some(child),
            metrics: vec![
                ("loss", loss),
                ("draw_rate", draw_rate),
                ("positions", positions as f64),
                ("learning_rate", rounds.rate),
            ],
            per_second: vec![("positions_per_second", positions as f64)],
            extra_work: u32::from(self.settings.learn.deal == Deal::Positions),
            ..Selection::default()
        })
    }

    /// Gives the latest network the generations that are now near enough, and have no player yet. Their games start from
    /// the positions that the shards have `picked`, if the shards get whole games.
    fn plan_more(&mut self, mut picked: Vec<Example>) {
        let Settings { run, play, learn } = &self.settings;
        let variant = run.architecture.variant();
        let mut offer = |random: &mut Random| match learn.deal {
            Deal::Games => picked.pop(),
            Deal::Positions => self.memory.draw(random).filter(|own| own.suits_a_start(variant, play.balance, random)),
        };
        for generation in self.finished + 1 + self.planned.len() as u32..=self.finished + 1 + play.lag {
            let mut random = run.random(generation, "openings", 0);
            let draw = |_| starts::draw(variant, play, &mut offer, &mut random);
            let openings = (0..play.games_in(generation)).map(draw).collect();
            self.planned.push_back(Planned { player: self.latest.clone(), openings });
        }
    }
}

impl Method for Learner {
    fn plan(&mut self, generation: u32) -> Vec<PlannedGame> {
        self.plan_ahead(generation).unwrap_or_default()
    }

    fn plan_ahead(&self, generation: u32) -> Option<Vec<PlannedGame>> {
        let Planned { player, openings } = self.planned.get((generation - self.finished - 1) as usize)?;
        let Settings { run, play, .. } = &self.settings;
        let side = (Some(player.id), &run.contestant(&player.genome));
        let game = |(index, opening): (usize, &Opening)| {
            let mut game = run.game([side; 2], opening.clone(), 0);
            // Little is left to learn once a position has come back, or kings have only shuffled for a while.
            let draw_rules = DrawRules::with_limits(play.moves_in_game(index), 1, play.king_moves);
            game.pairing = game.pairing.with_draw_rules(draw_rules.adjourning(true));
            game.pairing.scored = true;
            game
        };
        Some(openings.iter().enumerate().map(game).collect())
    }

    fn learn(&mut self, generation: u32, games: &[PlannedGame], records: &[GameRecord]) -> Option<Selection> {
        let Settings { run, play, learn } = &self.settings;
        let added = games.iter().zip(records).map(|(game, record)| self.memory.add(&game.pairing, record, learn));
        let positions: usize = added.sum();
        self.memory.forget(learn, positions);
        let draws = records.iter().filter(|record| final_value(run.architecture.variant(), record).abs() < 0.5).count();
        let starts = Starts {
            count: play.games_in(generation + 1 + play.lag).div_ceil(learn.shards) as u32,
            balance: play.balance,
        };
        let rounds = TrainingRounds::new(learn, generation, positions, starts, run.random(generation, "batches", 0));
        self.unfinished = Some(Unfinished { positions, draw_rate: draws as f64 / records.len() as f64, rounds });
        self.finish()
    }

    fn plan_training(&mut self) -> Option<Vec<Shard>> {
        Some(self.unfinished.as_mut()?.rounds.plan(&self.settings.learn, &self.training, &self.memory))
    }

    fn take_training(&mut self, results: &[Bytes]) -> Option<Selection> {
        let merged = self.unfinished.as_mut()?.rounds.merge(&self.settings.learn, &mut self.training, results);
        merged.expect("each shard has admitted its result");
        self.finish()
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.finished.to_le_bytes());
        checkpoint::write_individual(bytes, &self.latest);
        self.training.save(bytes);
        self.memory.save(bytes);
        bytes.extend((self.planned.len() as u32).to_le_bytes());
        for Planned { player, openings } in &self.planned {
            checkpoint::write_individual(bytes, player);
            checkpoint::write_openings(self.settings.run.architecture.variant(), bytes, openings);
        }
        self.training.save_velocity(bytes);
    }
}
