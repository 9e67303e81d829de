//! Turns what happens in a run into rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use blondie_draughts::GameRecord;
use blondie_engine::{Contestant, ENGINE_VERSION};
use blondie_methods::{Curve, CurvePoint, Generation, Individual, Matchup, Report, Round, Standing};
use blondie_ratings::{Estimate, Pairs, elo};

use crate::value::{Value, total_size, values};
use crate::{Activity, Progress, Purpose, Run, RunId, RunState, WorkerId, WorkerInfo};

/// The tables of a run's history, each with its columns after `run_id`.
pub(crate) const TABLES: [(&str, &str); 16] = [
    (
        "games",
        "generation, game, first_individual, second_individual, worker_id, outcome, plies, purpose, first_label, second_label, ending, moves",
    ),
    (
        "generations",
        "generation, games, draws, best_fitness, mean_fitness, champion, seconds, engine_version, digest, cpu_seconds, adjourned",
    ),
    ("individuals", "individual, generation, parent, second_parent, king_value, step_size, genome_hash"),
    ("standings", "generation, individual, fitness, rank, survived"),
    ("champions", "generation, genome"),
    ("checkpoints", "generation, state"),
    ("curve_points", "generation, subject, opponent, wins, draws, losses, mean_payoff, score_low, score_high"),
    (
        "matchups",
        "generation, entrant, other_entrant, player, opponent, wins, draws, losses, score, elo, elo_low, elo_high",
    ),
    ("ratings", "generation, entrant, player, elo, elo_low, elo_high"),
    ("disputes", "generation, game, worker_id, ply, claimed_outcome, outcome"),
    ("metrics", "generation, name, value"),
    ("finalists", "generation, individual, score, rank"),
    ("titles", "generation, genome"),
    ("game_details", "generation, game, start_fen, scores"),
    // Other programs write these.
    ("inputs", "generation, input"),
    ("measured_players", "generation, opponent, player, measurement, subject"),
];

const BLOCK_ROWS: usize = 1024;

/// Indexes [`TABLES`].
enum Destination {
    Games,
    Generations,
    Individuals,
    Standings,
    Champions,
    Checkpoints,
    CurvePoints,
    Matchups,
    Ratings,
    Disputes,
    Metrics,
    Finalists,
    Titles,
    GameDetails,
}

/// One run's part of the next commit.
#[derive(Debug)]
pub struct RunWrites {
    run: RunId,
    pub(crate) revision: i64,
    /// For each table, in blocks of whole rows. So none is copied as it grows, and each is freed once it is sent.
    pub(crate) rows: [Vec<Vec<Value>>; TABLES.len()],
    pub(crate) bytes: usize,
    pub(crate) workers: BTreeMap<WorkerId, Activity>,
    pub(crate) progress: Progress,
    /// Drops the stored games of later generations than this first.
    pub discard_games_after: Option<u32>,
    /// How the run has ended, and why.
    pub ending: Option<(RunState, String)>,
}

impl RunWrites {
    pub(crate) fn new(run: &Run) -> Self {
        let (rows, workers, progress) = Default::default();
        let Run { id: run, revision, .. } = *run;
        Self { run, revision, rows, bytes: 0, workers, progress, discard_games_after: None, ending: None }
    }

    fn push<const N: usize>(&mut self, table: Destination, row: [Value; N]) {
        self.bytes += total_size(&row);
        let blocks = &mut self.rows[table as usize];
        let row = std::iter::once(self.run.into()).chain(row);
        match blocks.last_mut().filter(|block| block.len() < BLOCK_ROWS * (N + 1)) {
            Some(block) => block.extend(row),
            None => blocks.push(row.collect()),
        }
    }

    fn activity(&mut self, worker: &Arc<WorkerInfo>) -> &mut Activity {
        self.workers.entry(worker.id).or_insert_with(|| Activity::new(worker, 0, 0.0))
    }

    /// The `index`th game of a round, as a worker has played it.
    pub fn game(
        &mut self,
        round: &Round,
        purpose: Purpose,
        index: usize,
        record: &GameRecord,
        worker: &Arc<WorkerInfo>,
    ) {
        let game = &round.games[index];
        let label = |side: usize, contestant: &Contestant| match &game.labels {
            Some(labels) => Some(labels[side].to_string()),
            None => game.individuals[side].is_none().then(|| contestant.player().to_string()),
        };
        let number = round.first_game + index as u32;
        let [first, second] = game.individuals;
        let row = values![
            round.generation,
            number,
            first,
            second,
            worker.id,
            record.outcome,
            record.plies,
            purpose,
            label(0, &game.pairing.first),
            label(1, &game.pairing.second),
            record.ending,
            record.moves.clone()
        ];
        self.push(Destination::Games, row);
        if game.pairing.scored || game.pairing.opening.fen().is_some() {
            let start = game.pairing.opening.fen().unwrap_or_default().to_owned();
            self.push(Destination::GameDetails, values![round.generation, number, start, record.score_bytes()]);
        }
        self.activity(worker).stored += 1;
    }

    /// A finished generation, with its wall time and CPU time.
    pub fn generation(&mut self, generation: &Generation, seconds: f64, cpu_seconds: f64) {
        let Generation { number: this, games, draws, standings, unranked, champion, digest, .. } = generation;
        let fitnesses = standings.iter().map(|standing| standing.fitness);
        let best = fitnesses.clone().reduce(f64::max);
        let mean = best.map(|_| fitnesses.sum::<f64>() / standings.len() as f64);
        let champion_id = champion.as_ref().map(|champion| champion.id);
        let row = values![
            *this,
            *games,
            *draws,
            best,
            mean,
            champion_id,
            seconds,
            ENGINE_VERSION,
            digest.to_string(),
            cpu_seconds,
            generation.adjourned
        ];
        self.push(Destination::Generations, row);
        if let Some(champion) = champion {
            self.push(Destination::Champions, values![*this, &champion.genome]);
        }
        for (rank, Standing { individual, fitness, survived, .. }) in (1..).zip(standings) {
            self.individual(*this, individual, Some((rank, *fitness)), *survived);
        }
        for individual in unranked {
            self.individual(*this, individual, None, Some(individual) == champion.as_ref());
        }
        let rates = generation.per_second.iter().map(|&(name, count)| (name.into(), count / seconds));
        for (name, value) in generation.metrics.iter().cloned().chain(rates).filter(|(_, value)| value.is_finite()) {
            self.push(Destination::Metrics, values![*this, name, value]);
        }
    }

    /// `place` is the individual's rank and fitness.
    fn individual(&mut self, generation: u32, individual: &Individual, place: Option<(u32, f64)>, survived: bool) {
        let Individual { id, born, parent, second_parent, genome, step_size, .. } = individual;
        let (rank, fitness) = place.unzip();
        self.push(Destination::Standings, values![generation, *id, fitness, rank, survived]);
        if *born == generation {
            let king_value = as_printed(genome.king_value());
            let step_size = as_printed(*step_size);
            let row = values![*id, generation, *parent, *second_parent, king_value, step_size, genome.hash()];
            self.push(Destination::Individuals, row);
        }
    }

    /// The results of a match, with its last generation.
    pub fn report(&mut self, generation: u32, report: &Report) {
        let entrant = |place: usize| (place as u32 + 1, report.labels[place].to_string());
        for &Matchup { players: [a, b], pairs, .. } in &report.matchups {
            for ((one, player), (other, opponent), pairs) in
                [(entrant(a), entrant(b), pairs), (entrant(b), entrant(a), pairs.reversed())]
            {
                let Pairs { wins, draws, losses, .. } = pairs;
                let Estimate { score, low, high } = pairs.estimate();
                let [elo, low, high] = [score, low, high].map(elo);
                let row = values![generation, one, other, player, opponent, wins, draws, losses, score, elo, low, high];
                self.push(Destination::Matchups, row);
            }
        }
        for (place, rating) in report.ratings.iter().enumerate() {
            let (entrant, player) = entrant(place);
            self.push(Destination::Ratings, values![generation, entrant, player, rating.elo, rating.low, rating.high]);
        }
    }

    /// The players of the closing round after a generation, best first.
    pub fn closing_round(&mut self, generation: u32, standings: &[Standing]) {
        for (rank, Standing { individual, fitness, .. }) in (1u32..).zip(standings) {
            self.push(Destination::Finalists, values![generation, individual.id, *fitness, rank]);
        }
        if let Some(winner) = standings.first() {
            self.push(Destination::Titles, values![generation, &winner.individual.genome]);
        }
    }

    /// The method's state after a generation.
    pub fn checkpoint(&mut self, generation: u32, state: Vec<u8>) {
        self.push(Destination::Checkpoints, values![generation, state]);
    }

    /// What a curve's games came to.
    pub fn curve_point(&mut self, curve: &Curve, point: CurvePoint) {
        let CurvePoint { wins, draws, losses, mean_payoff, estimate, .. } = point;
        let Curve { round, subject, opponent, .. } = curve;
        let (low, high) = estimate.map(|estimate| (estimate.low, estimate.high)).unzip();
        let row = values![round.generation, *subject, *opponent, wins, draws, losses, mean_payoff, low, high];
        self.push(Destination::CurvePoints, row);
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
        self.push(Destination::Disputes, values![generation, game, worker.id, ply, claimed.outcome, truth.outcome]);
        self.shut_out(worker, reason);
    }

    /// Records that a worker is shut out.
    pub fn shut_out(&mut self, worker: &Arc<WorkerInfo>, reason: String) {
        self.activity(worker).shut_out = Some(reason);
    }
}

/// The `f64` that prints as this `f32` does, so that users read 1.9 and not 1.899999976158142.
fn as_printed(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}
