//! A driver's open rounds: asking for their jobs, and taking the results.

use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use blondie_draughts::GameRecord;
use blondie_engine::Abilities;
use blondie_methods::{Curve, Generation, Planner, Round, Stop};
use blondie_runs::Replay;
use blondie_store::{Lack, Purpose, lock};

use super::{Driver, Halt, OpenRound};
use crate::jobs::{Games, Jobs, Product, Shards};
use crate::scheduler::{Comparison, Event, RoundId, Shortage};

impl Driver {
    /// Asks for each job that has no product yet.
    fn open_round(&mut self, jobs: Arc<dyn Jobs>, products: Vec<Option<Product>>, curve: Option<Curve>) -> RoundId {
        let wanted: Vec<usize> = (0..products.len()).filter(|&index| products[index].is_none()).collect();
        let id = lock(&self.shared.scheduler).submit(self.queue, Arc::clone(&jobs), &wanted, Instant::now());
        self.open.insert(id, OpenRound { jobs, curve, products, missing: wanted.len(), cpu_seconds: 0.0 });
        id
    }

    /// Takes the games of a round that are stored, and asks for the rest.
    pub(super) fn open_games(
        &mut self,
        round: Round,
        purpose: Purpose,
        curve: Option<Curve>,
    ) -> Result<(RoundId, Arc<Round>), Halt> {
        let records = match round.generation <= self.latest_played {
            true => self.read(async |database| database.records(&self.run, &round).await)?,
            false => vec![None; round.games.len()],
        };
        let products = records.into_iter().map(|record| record.map(Product::Game)).collect();
        let round = Arc::new(round);
        Ok((self.open_round(Arc::new(Games { round: Arc::clone(&round), purpose }), products, curve), round))
    }

    /// Waits for the product of every job of a round that is not a curve's.
    pub(super) fn finish_round<T>(&mut self, id: RoundId, content: fn(Product) -> Option<T>) -> Result<Vec<T>, Halt> {
        while self.open[&id].missing > 0 {
            self.take_event()?;
        }
        let open = self.open.remove(&id).ok_or(Halt::Cancelled)?;
        self.cpu_seconds += open.cpu_seconds;
        Ok(open.products.into_iter().map_while(|product| content(product?)).collect())
    }

    /// Learns from a round, with any training that workers do after it. Gives the generation if `round` was its last.
    /// With a `stop`, later generations up to that are played during the training.
    pub(super) fn learn(
        &mut self,
        replay: &mut Replay,
        round: &Round,
        records: &[GameRecord],
        stop: Option<&Stop>,
    ) -> Result<Option<Generation>, Halt> {
        let evolution = match &mut replay.planner {
            Planner::Evolution(evolution) => evolution,
            Planner::Match(contest) => return Ok(Some(self.timed(|| contest.learn(round, records)))),
        };
        let mut finished = self.timed(|| evolution.take_games(round, records));
        while let Some(shards) = self.timed(|| replay.planner.as_evolution_mut()?.plan_training()) {
            let products = vec![None; shards.len()];
            let id = self.open_round(Arc::new(Shards { generation: round.generation, shards }), products, None);
            stop.map_or(Ok(()), |stop| self.plan_ahead(replay, stop))?;
            let results = self.finish_round(id, Product::into_trained)?;
            finished = self.timed(|| replay.planner.as_evolution_mut()?.take_training(&results));
        }
        Ok(replay.follow(finished)?)
    }

    /// Asks for a finished generation's curve games, without waiting for them.
    pub(super) fn open_curves(&mut self, generation: Generation) -> Result<(), Halt> {
        for curve in generation.curves {
            self.open_games(curve.round.clone(), Purpose::Curve, Some(curve))?;
        }
        self.measured = generation.number;
        self.close_curves();
        Ok(())
    }

    /// Writes the point of every curve whose games are all in.
    fn close_curves(&mut self) {
        let mut points = Vec::new();
        for (_, open) in self.open.extract_if(.., |_, open| open.curve.is_some() && open.missing == 0) {
            let records: Vec<_> = open.products.into_iter().flatten().filter_map(Product::into_record).collect();
            points.extend(open.curve.map(|curve| (curve.point(&records), curve)));
        }
        let unsettled = self.open.values().filter(|open| open.curve.is_some()).map(|open| open.jobs.generation());
        self.progress.settled = unsettled.min().map_or(self.measured, |generation| generation - 1);
        let watched = points.iter().filter(|(_, curve)| Some(curve.subject) == self.watched);
        self.curve.extend(watched.map(|(point, curve)| (curve.round.generation, point.mean_payoff)));
        self.write(|writes| points.iter().for_each(|(point, curve)| writes.curve_point(curve, *point)));
    }

    /// Waits for the scheduler's next event, and acts on it.
    pub(super) fn take_event(&mut self) -> Result<(), Halt> {
        self.take_event_within(Duration::MAX)
    }

    /// [`Self::take_event`], unless no event comes in time.
    pub(super) fn take_event_within(&mut self, patience: Duration) -> Result<(), Halt> {
        match self.events.recv_timeout(patience) {
            Ok(Event::Decided(id, verdicts)) => return self.take_verdicts(id, verdicts),
            Ok(Event::Failed(fault)) if fault.is_of_the_model => return Err(Halt::ModelFailed(fault.sentence)),
            Ok(Event::Failed(fault)) => return Err(Halt::Failed(fault.sentence)),
            Ok(Event::Short(shortage)) => self.note_shortage(shortage),
            Ok(Event::GivenUp(id, reason)) => {
                tracing::warn!(run = %self.run.name(), "a point of the curve is left out: {reason}");
                self.open.remove(&id);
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

    fn take_verdicts(&mut self, id: RoundId, verdicts: Vec<(usize, Comparison)>) -> Result<(), Halt> {
        let Some(mut open) = self.open.remove(&id) else { return Ok(()) };
        let mut claims = Vec::with_capacity(verdicts.len());
        for (index, comparison) in verdicts {
            claims.push((index, self.settle(&*open.jobs, index, comparison)?));
        }
        // A game takes several times the memory as a row that it takes as a record.
        self.shared.journal.wait_for_room(&self.cancel, self.run.id);
        self.write(|writes| claims.iter().for_each(|(index, claim)| open.jobs.store(writes, *index, claim)));
        open.missing -= claims.len();
        for (index, claim) in claims {
            open.cpu_seconds += claim.cpu_seconds;
            open.products[index] = Some(claim.product);
        }
        let completes_a_curve = open.curve.is_some() && open.missing == 0;
        self.open.insert(id, open);
        if completes_a_curve {
            self.close_curves();
        }
        Ok(())
    }
}
