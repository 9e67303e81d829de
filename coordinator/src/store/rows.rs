//! Turns what happens in a run into rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use blondie_draughts::GameRecord;
use blondie_engine::{Contestant, ENGINE_VERSION};
use blondie_evolution::{Curve, CurvePoint, Generation, IndividualId, Round};

use super::Progress;
use super::connection::{Value, values};
use crate::{Run, RunState};

/// The tables of a run's history, each with its columns after `run_id`.
pub(super) const TABLES: [(&str, &str); 8] = [
    (
        "games",
        "generation, game, first_individual, second_individual, worker_id, outcome, plies, purpose, first_label, second_label, ending, moves",
    ),
    ("generations", "generation, games, draws, best_fitness, mean_fitness, champion, seconds, engine_version, digest"),
    ("individuals", "individual, generation, parent, second_parent, king_value, step_size, genome_hash"),
    ("standings", "generation, individual, fitness, rank, survived"),
    ("champions", "generation, genome"),
    ("checkpoints", "generation, state"),
    ("curve_points", "generation, opponent, wins, draws, losses, mean_payoff"),
    ("disputes", "generation, game, worker_id, ply, claimed_outcome, outcome"),
];

/// Indexes [`TABLES`].
enum Table {
    Games,
    Generations,
    Individuals,
    Standings,
    Champions,
    Checkpoints,
    CurvePoints,
    Disputes,
}

/// Why a game is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Selection,
    Curve,
}

/// A hash of a worker's name, so that it is known without asking the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct WorkerId(pub(super) i64);

/// What a worker says of itself.
#[derive(Debug)]
pub(crate) struct WorkerInfo {
    pub id: WorkerId,
    pub name: String,
    pub kernel: String,
    pub threads: u32,
}

impl WorkerInfo {
    pub fn new(name: String, kernel: String, threads: u32) -> Arc<Self> {
        let mut id = [0; 8];
        blake3::Hasher::new().update(name.as_bytes()).finalize_xof().fill(&mut id);
        Arc::new(Self { id: WorkerId(i64::from_le_bytes(id)), name, kernel, threads })
    }
}

/// What a worker has done since the latest commit.
#[derive(Clone, Debug)]
pub(crate) struct Activity {
    pub worker: Arc<WorkerInfo>,
    pub stored: u64,
    pub played: u64,
    pub busy_seconds: f64,
    pub shut_out: Option<String>,
}

impl Activity {
    pub fn none(worker: &Arc<WorkerInfo>) -> Self {
        Self { worker: Arc::clone(worker), stored: 0, played: 0, busy_seconds: 0.0, shut_out: None }
    }
}

/// One run's part of the next commit.
#[derive(Debug)]
pub(crate) struct RunWrites {
    run: Value,
    pub(super) revision: i64,
    pub(super) rows: [Vec<Value>; TABLES.len()],
    pub(super) bytes: usize,
    pub(super) workers: BTreeMap<WorkerId, Activity>,
    pub progress: Progress,
    /// Drops the stored games of later generations than this first.
    pub discard_games_after: Option<u32>,
    /// How the run has ended, and why.
    pub ending: Option<(RunState, String)>,
}

fn number(id: Option<IndividualId>) -> Option<u64> {
    id.map(|id| id.0)
}

impl RunWrites {
    pub(super) fn new(run: &Run) -> Self {
        let (rows, workers, progress) = Default::default();
        Self {
            run: run.id.0.into(),
            revision: run.revision,
            rows,
            bytes: 0,
            workers,
            progress,
            discard_games_after: None,
            ending: None,
        }
    }

    fn push<const N: usize>(&mut self, table: Table, row: [Value; N]) {
        self.bytes += row.iter().map(Value::size).sum::<usize>();
        self.rows[table as usize].extend(std::iter::once(self.run.clone()).chain(row));
    }

    fn activity(&mut self, worker: &Arc<WorkerInfo>) -> &mut Activity {
        self.workers.entry(worker.id).or_insert_with(|| Activity::none(worker))
    }

    pub fn game(
        &mut self,
        round: &Round,
        purpose: Purpose,
        index: usize,
        record: &GameRecord,
        worker: &Arc<WorkerInfo>,
    ) {
        let game = &round.games[index];
        let label = |side: usize, contestant: &Contestant| {
            game.individuals[side].is_none().then(|| contestant.player().to_string())
        };
        let row = values![
            round.generation,
            round.first_game + index as u32,
            number(game.individuals[0]),
            number(game.individuals[1]),
            worker.id.0,
            i64::from(record.outcome.sign()),
            record.plies,
            if purpose == Purpose::Selection { "selection" } else { "curve" },
            label(0, &game.pairing.first),
            label(1, &game.pairing.second),
            record.ending.name(),
            record.moves.clone(),
        ];
        self.push(Table::Games, row);
        self.activity(worker).stored += 1;
    }

    pub fn generation(&mut self, generation: &Generation, seconds: f64) {
        let Generation { number: this, games, draws, standings, champion, digest, .. } = generation;
        let fitnesses = standings.iter().map(|standing| standing.fitness);
        let (best, mean) =
            (fitnesses.clone().fold(f64::MIN, f64::max), fitnesses.sum::<f64>() / standings.len() as f64);
        let row =
            values![*this, *games, *draws, best, mean, champion.id.0, seconds, ENGINE_VERSION, digest.to_string()];
        self.push(Table::Generations, row);
        self.push(Table::Champions, values![*this, champion.genome.as_bytes().to_vec()]);
        for (rank, standing) in (1u32..).zip(standings) {
            let individual = &standing.individual;
            self.push(Table::Standings, values![*this, individual.id.0, standing.fitness, rank, standing.survived]);
            if individual.born == *this {
                let (parent, second_parent) = (number(individual.parent), number(individual.second_parent));
                let (king_value, step_size) =
                    (as_printed(individual.genome.king_value()), as_printed(individual.step_size));
                let hash = individual.genome.hash().0.to_vec();
                self.push(
                    Table::Individuals,
                    values![individual.id.0, *this, parent, second_parent, king_value, step_size, hash],
                );
            }
        }
    }

    pub fn checkpoint(&mut self, generation: u32, state: Vec<u8>) {
        self.push(Table::Checkpoints, values![generation, state]);
    }

    pub fn curve_point(&mut self, curve: &Curve, point: CurvePoint) {
        let row =
            values![curve.round.generation, curve.opponent, point.wins, point.draws, point.losses, point.mean_payoff];
        self.push(Table::CurvePoints, row);
    }

    /// Records that a worker's game differs from the true one, and that the worker is shut out for `reason`.
    pub fn dispute(
        &mut self,
        (generation, game): (u32, u32),
        worker: &Arc<WorkerInfo>,
        claimed: &GameRecord,
        truth: &GameRecord,
        reason: String,
    ) {
        let ply = claimed.moves.iter().zip(&truth.moves).take_while(|(a, b)| a == b).count() as u32 + 1;
        let [claimed, truth] = [claimed, truth].map(|record| i64::from(record.outcome.sign()));
        self.push(Table::Disputes, values![generation, game, worker.id.0, ply, claimed, truth]);
        self.activity(worker).shut_out = Some(reason);
    }
}

/// The `f64` that prints as this `f32` does, so that users read 1.9 and not 1.899999976158142.
fn as_printed(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}
