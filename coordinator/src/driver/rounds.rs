//! A driver's open rounds: asking for their games, and taking the results.

use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use blondie_draughts::GameRecord;
use blondie_engine::{Abilities, Engine, TablesError};
use blondie_methods::{Curve, Generation, Round};
use blondie_store::{Lack, Purpose, WorkerInfo, lock};

use super::{Driver, Halt};
use crate::scheduler::{Claim, Comparison, Event, JobId};

/// A round with games still to come in.
pub(super) struct OpenRound {
    round: Arc<Round>,
    /// The curve that the round measures, if it does.
    curve: Option<Curve>,
    purpose: Purpose,
    records: Vec<Option<GameRecord>>,
    missing: usize,
    /// What its games have taken so far.
    cpu_seconds: f64,
}

impl Driver {
    /// Takes the games of a round that are stored, and asks for the rest.
    pub(super) fn open_round(&mut self, round: Round, purpose: Purpose, curve: Option<Curve>) -> Result<JobId, Halt> {
        let round = Arc::new(round);
        let records = match round.generation <= self.latest_played {
            true => self.read(async |database| database.records(&self.run, &round).await)?,
            false => vec![None; round.games.len()],
        };
        let wanted: Vec<usize> = (0..records.len()).filter(|&index| records[index].is_none()).collect();
        let job = lock(&self.shared.scheduler).submit(self.queue, &round, purpose, &wanted, Instant::now());
        self.open.insert(job, OpenRound { round, curve, purpose, records, missing: wanted.len(), cpu_seconds: 0.0 });
        Ok(job)
    }

    /// Waits for a record of every game of a round that is not a curve's.
    pub(super) fn finish_round(&mut self, job: JobId) -> Result<(Arc<Round>, Vec<GameRecord>), Halt> {
        while self.open[&job].missing > 0 {
            self.take_event()?;
        }
        let open = self.open.remove(&job).ok_or(Halt::Cancelled)?;
        self.cpu_seconds += open.cpu_seconds;
        Ok((open.round, open.records.into_iter().map_while(|record| record).collect()))
    }

    /// Asks for a finished generation's curve games, without waiting for them.
    pub(super) fn open_curves(&mut self, generation: Generation) -> Result<(), Halt> {
        for curve in generation.curves {
            self.open_round(curve.round.clone(), Purpose::Curve, Some(curve))?;
        }
        self.measured = generation.number;
        self.close_curves();
        Ok(())
    }

    /// Writes the point of every curve whose games are all in.
    fn close_curves(&mut self) {
        let mut points = Vec::new();
        for (_, open) in self.open.extract_if(.., |_, open| open.curve.is_some() && open.missing == 0) {
            let records: Vec<_> = open.records.into_iter().flatten().collect();
            points.extend(open.curve.map(|curve| (curve.point(&records), curve)));
        }
        let unsettled = self.open.values().filter(|open| open.curve.is_some()).map(|open| open.round.generation);
        self.progress.settled = unsettled.min().map_or(self.measured, |generation| generation - 1);
        let watched = points.iter().filter(|(_, curve)| Some(curve.subject) == self.watched);
        self.curve.extend(watched.map(|(point, curve)| (curve.round.generation, point.mean_payoff)));
        self.write(|writes| points.iter().for_each(|(point, curve)| writes.curve_point(curve, *point)));
    }

    /// Waits for the scheduler's next word, and acts on it.
    pub(super) fn take_event(&mut self) -> Result<(), Halt> {
        self.take_event_within(Duration::MAX)
    }

    /// The same, unless none comes in time.
    pub(super) fn take_event_within(&mut self, patience: Duration) -> Result<(), Halt> {
        match self.events.recv_timeout(patience) {
            Ok(Event::Decided(job, verdicts)) => return self.take_verdicts(job, verdicts),
            Ok(Event::Failed(reason)) => return Err(Halt::Failed(reason)),
            Ok(Event::Unplayable(needs)) => self.note_unplayable(needs),
            Err(RecvTimeoutError::Disconnected) => return Err(Halt::Cancelled),
            Ok(Event::Input) | Err(RecvTimeoutError::Timeout) => {}
        }
        Ok(())
    }

    fn note_unplayable(&mut self, needs: Option<Abilities>) {
        if let Some(needs) = needs {
            tracing::warn!(run = %self.run.name(), "no connected worker can play the run's games, which need {needs}");
        }
        self.set_lack(
            needs.map(|needs| if needs.tables() == Abilities::default() { Lack::AbleWorker } else { Lack::Tables }),
        );
    }

    fn take_verdicts(&mut self, job: JobId, verdicts: Vec<(usize, Comparison)>) -> Result<(), Halt> {
        let Some(mut open) = self.open.remove(&job) else { return Ok(()) };
        let settle = |(index, verdict)| match verdict {
            Comparison::Accepted(claim) => Ok((index, claim)),
            Comparison::Referred(claims) => Ok((index, self.referee(&open.round, index, claims)?)),
        };
        let claims: Vec<(usize, Claim)> = verdicts.into_iter().map(settle).collect::<Result<_, Halt>>()?;
        let purpose = open.purpose;
        // A game takes several times the memory as a row that it takes as a record.
        self.shared.journal.wait_for_room(&self.cancel, self.run.id());
        self.write(|writes| {
            claims
                .iter()
                .for_each(|(index, claim)| writes.game(&open.round, purpose, *index, &claim.record, &claim.worker))
        });
        open.missing -= claims.len();
        open.cpu_seconds += claims.iter().map(|(_, claim)| claim.cpu_seconds).sum::<f64>();
        claims.into_iter().for_each(|(index, claim)| open.records[index] = Some(claim.record));
        let completes_a_curve = purpose == Purpose::Curve && open.missing == 0;
        self.open.insert(job, open);
        if completes_a_curve {
            self.close_curves();
        }
        Ok(())
    }

    /// Takes a game that cannot be played here on its one worker's word. Where workers differ, the run cannot go on.
    fn without_audit(&mut self, claims: Vec<Claim>, cause: &TablesError) -> Result<Claim, Halt> {
        let Ok([claim]) = <[Claim; 1]>::try_from(claims) else {
            return Err(Halt::Failed(format!(
                "two workers differ on a game, and the coordinator cannot play it: {cause}"
            )));
        };
        if !std::mem::replace(&mut self.has_skipped_audits, true) {
            tracing::warn!(run = %self.run.name(), "the coordinator cannot audit games that only one worker can play: {cause}");
        }
        Ok(claim)
    }

    /// Plays a game here, and shuts out each worker that claimed another.
    fn referee(&mut self, round: &Round, index: usize, claims: Vec<Claim>) -> Result<Claim, Halt> {
        if let Err(error) = round.games[index].pairing.check_tables() {
            return self.without_audit(claims, &error);
        }
        let kernel = self.shared.kernel;
        let engine = self.referee.get_or_insert_with(|| Engine::new(kernel));
        let truth = engine.play_unless(&round.games[index].pairing, &self.cancel).ok_or(Halt::Cancelled)?;
        let (right, wrong): (Vec<_>, Vec<_>) = claims.into_iter().partition(|claim| claim.record == truth);
        let run = self.run.name();
        let generation = round.generation;
        let game = round.first_game + index as u32;
        for Claim { worker, record, .. } in wrong {
            let what = if record.moves == truth.moves { "scores" } else { "moves" };
            let reason = format!("it played wrong {what} in run {run:?}, generation {generation}, game {game}");
            tracing::error!(worker = worker.name, "shutting out a worker: {reason}");
            self.shared.metrics.disputes.inc();
            lock(&self.shared.scheduler).shut_out(worker.id, &reason, Instant::now());
            self.write(|writes| writes.dispute((generation, game), &worker, &record, &truth, reason));
        }
        let own = || Claim {
            worker: WorkerInfo::new("coordinator".into(), kernel.name().into(), 1),
            record: truth,
            cpu_seconds: 0.0,
        };
        Ok(right.into_iter().next().unwrap_or_else(own))
    }
}
