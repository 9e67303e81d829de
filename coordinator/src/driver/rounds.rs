//! A driver's open rounds: asking for their games, and taking the results.

use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use blondie_draughts::GameRecord;
use blondie_engine::Abilities;
use blondie_methods::{Curve, Generation, Round};
use blondie_store::{Lack, Purpose, lock};

use super::{Driver, Halt};
use crate::scheduler::{Comparison, Event, JobId, Product, Shortage, Work};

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
        let work = Work::Games(Arc::clone(&round));
        let job = lock(&self.shared.scheduler).submit(self.queue, work, purpose, &wanted, Instant::now());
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
            Ok(Event::Short(shortage)) => self.note_shortage(shortage),
            Ok(Event::GivenUp(job, reason)) => {
                tracing::warn!(run = %self.run.name(), "a point of the curve is left out: {reason}");
                self.open.remove(&job);
                self.close_curves();
            }
            Err(RecvTimeoutError::Disconnected) => return Err(Halt::Cancelled),
            Ok(Event::Input) | Err(RecvTimeoutError::Timeout) => {}
        }
        Ok(())
    }

    fn note_shortage(&mut self, shortage: Option<Shortage>) {
        let run = self.run.name();
        let lack = shortage.map(|shortage| match shortage {
            // The run of another program, whose model is not here, is no fault of this one.
            Shortage::Worker(needs) if needs.has_model() => {
                tracing::info!(%run, "no connected worker has the run's model");
                Lack::Model
            }
            Shortage::Worker(needs) => {
                tracing::warn!(%run, "no connected worker can play the run's games, which need {needs}");
                if needs.tables() == Abilities::default() { Lack::AbleWorker } else { Lack::Tables }
            }
            Shortage::Auditor => {
                tracing::warn!(%run, "an audit needs a second worker with endgame tables, or those tables here");
                Lack::Auditor
            }
        });
        self.set_lack(lack);
    }

    fn take_verdicts(&mut self, job: JobId, verdicts: Vec<(usize, Comparison)>) -> Result<(), Halt> {
        if let Some(open) = self.training.take_if(|open| open.job == job) {
            return self.take_pieces(open, verdicts);
        }
        let Some(mut open) = self.open.remove(&job) else { return Ok(()) };
        let work = Work::Games(Arc::clone(&open.round));
        let mut games = Vec::with_capacity(verdicts.len());
        for (index, comparison) in verdicts {
            let claim = self.settle(&work, index, comparison)?;
            open.cpu_seconds += claim.cpu_seconds;
            if let Product::Game(record) = claim.product {
                games.push((index, record, claim.worker));
            }
        }
        let purpose = open.purpose;
        // A game takes several times the memory as a row that it takes as a record.
        self.shared.journal.wait_for_room(&self.cancel, self.run.id());
        self.write(|writes| {
            games.iter().for_each(|(index, record, worker)| writes.game(&open.round, purpose, *index, record, worker))
        });
        open.missing -= games.len();
        games.into_iter().for_each(|(index, record, _)| open.records[index] = Some(record));
        let completes_a_curve = purpose == Purpose::Curve && open.missing == 0;
        self.open.insert(job, open);
        if completes_a_curve {
            self.close_curves();
        }
        Ok(())
    }
}
