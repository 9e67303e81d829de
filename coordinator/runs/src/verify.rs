//! Plays a stored run again, and compares.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use blondie_draughts::GameRecord;
use blondie_engine::{ENGINE_VERSION, Engine, Kernel};
use blondie_methods::{Round, Subject};
use blondie_store::{Database, Run, StoreError};

use crate::replay::{Replay, check_digest, complete, unsound};

/// What [`verify`] found to be in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verified {
    /// Generations whose games were played again, move for move.
    pub replayed: u32,
    /// Generations of another engine version or of a user's model, where only the moves' legality and the digests could be checked.
    pub legality_only: u32,
    /// Games checked.
    pub games: u64,
    /// The digest of the last generation.
    pub digest: String,
}

/// Checks some finished generations of a run on every core, and reports the first difference as
/// [`StoreError::Damaged`]. `finished` is called after each generation.
pub async fn verify(
    database: &mut Database,
    run: &Run,
    generations: RangeInclusive<u32>,
    kernel: Kernel,
    mut finished: impl FnMut(u32),
) -> Result<Verified, StoreError> {
    let mut engines: Vec<Engine> = (0..crate::cores()).map(|_| Engine::new(kernel)).collect();
    let mut replay = Replay::open(database, run, generations.start().saturating_sub(1)).await?;
    let mut verified = Verified::default();
    let mut points = BTreeSet::new();
    if run.config()?.has_model() {
        for subject in [Subject::Parents, Subject::Champion] {
            let curve = database.curve(run, subject, *generations.start()).await?;
            points.extend(curve.iter().map(|point| (subject, point.generation)));
        }
    }
    while replay.generations() < *generations.end() {
        replay.require_input(database, run).await?;
        let round = replay.planner.plan();
        let number = round.generation;
        let (digest, engine) = database.digest(run, number).await?;
        let wanted = generations.contains(&number);
        let has_model = round.games.iter().any(|game| game.pairing.has_model());
        let is_repeatable = engine == ENGINE_VERSION && !has_model;
        let mut check = |round: &Round, records: &[Option<GameRecord>]| {
            verified.games += if wanted { records.iter().flatten().count() as u64 } else { 0 };
            if wanted && is_repeatable { play_again(&mut engines, run, round, records) } else { Ok(()) }
        };
        let records = database.records(run, &round).await?;
        check(&round, &records)?;
        let Some(generation) = replay.learn(&round, &complete(&round, records)?)? else { continue };
        check_digest(run, &generation, &digest)?;
        for curve in generation.curves.iter().filter(|_| wanted) {
            let records = database.records(run, &curve.round).await?;
            check(&curve.round, &records)?;
            // A point on which the model failed has no row, and only such a point may lack games.
            let is_left_out = has_model && !points.contains(&(curve.subject, number));
            if number <= run.progress.settled && !is_left_out {
                complete(&curve.round, records)?;
            }
        }
        if wanted
            && !replay.forks_after(number)
            && let Some(winner) = database.winner(run, number).await?
            && let Some(evolution) = replay.planner.as_evolution()
            && let Some(round) = evolution.closing_round()
        {
            let records = database.records(run, &round).await?;
            check(&round, &records)?;
            let standings = evolution.close(&complete(&round, records)?);
            let best = standings.first().map(|best| (best.individual.id, &best.individual.genome));
            if best != Some((winner.0, &winner.1)) {
                return Err(StoreError::Damaged(format!("generation {number}: the closing round has another winner")));
            }
        }
        if let Some((_, state)) = database.checkpoint(run, number..=number).await?
            && !replay.forks_after(number)
            && state != replay.planner.checkpoint()
        {
            let finding = format!("generation {number}: the checkpoint is not the state that the games lead to");
            return Err(unsound(run, number, &finding));
        }
        if wanted {
            *(if is_repeatable { &mut verified.replayed } else { &mut verified.legality_only }) += 1;
            verified.digest = digest;
            finished(number);
        }
    }
    Ok(verified)
}

fn play_again(
    engines: &mut [Engine],
    run: &Run,
    round: &Round,
    records: &[Option<GameRecord>],
) -> Result<(), StoreError> {
    let stored: Vec<_> =
        records.iter().enumerate().filter_map(|(index, record)| Some((index, record.as_ref()?))).collect();
    let pairings: Vec<_> = stored.iter().map(|&(index, _)| &round.games[index].pairing).collect();
    pairings.iter().try_for_each(|pairing| pairing.check_tables())?;
    let played = Engine::play_all(engines, &pairings, || {});
    let difference = stored.into_iter().zip(played).find(|((_, stored), played)| *stored != played);
    let Some(((index, stored), played)) = difference else { return Ok(()) };
    let generation = round.generation;
    let game = round.first_game as usize + index;
    let what = if stored.moves == played.moves { "scores" } else { "moves" };
    let finding =
        format!("generation {generation}, game {game}: the stored {what} are not the ones that its players make");
    Err(unsound(run, generation, &finding))
}
