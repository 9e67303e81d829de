//! A curve of a run's champions against any player. Each point is stored once it is played.
//!
//! A point is used again only if its opponent is known by content and it has the games that are wanted. Nobody can tell
//! whether a program or a function has changed, so their curves are always played anew.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use blondie_engine::Player;
use blondie_methods::{Entrant, Subject};
use blondie_ratings::{Estimate, Pairs};
use blondie_store::{Database, Measurement, MeasurementId, Run, RunName, RunState, StoreError};
use serde_json::{Value, json};

use super::{Terms, champion, sample};
use crate::{Lineup, Observer, Participant};
use blondie_runs::refuse;
use blondie_runs::{NetworkError, RunError};

const LOOK_EVERY: Duration = Duration::from_millis(300);

/// Whoever follows the measuring.
pub trait Measuring: Observer {
    /// A generation's games begin, after so many points of so many that there are to measure for now.
    fn begins(&mut self, generation: u32, done: usize, total: usize);
}

/// A measured curve as it is stored.
pub struct Scores {
    /// Whose champions have played.
    pub run: RunName,
    /// Its name in `performance_curve`.
    pub name: String,
    /// Their scores, by generation.
    pub points: Vec<(u32, Estimate)>,
}

impl Scores {
    /// The first generation whose whole interval is above a half.
    pub fn passed_at(&self) -> Option<u32> {
        self.points.iter().find(|(_, estimate)| estimate.low > 0.5).map(|(generation, _)| *generation)
    }

    /// What `measure --json` prints.
    pub fn to_json(&self) -> Value {
        let point = |&(generation, Estimate { score, low, high }): &(u32, Estimate)| json!({ "generation": generation, "score": score, "score_low": low, "score_high": high });
        json!({
            "run": self.run.as_str(),
            "opponent": self.name,
            "points": self.points.iter().map(point).collect::<Vec<_>>(),
            "passed_at": self.passed_at(),
            // A forfeit ends the measuring with an error.
        "forfeits": 0,
        })
    }
}

/// A run, and the opponent that a name stands for among its curves.
pub struct MeasuredCurve {
    run: Run,
    name: String,
    /// One player.
    opponent: Lineup,
    terms: Terms,
    /// The stored measuring that this one goes on with. Without one, a curve of that name stays until a new point is played.
    measurement: Option<MeasurementId>,
}

impl MeasuredCurve {
    /// The curve against `player` that is called `name`, or else as the player is. With `replace`, it begins again.
    pub async fn open(
        database: &mut Database,
        run: Run,
        player: Participant,
        name: Option<&str>,
        terms: Terms,
        replace: bool,
    ) -> Result<Self, RunError> {
        let config = run.config()?;
        if config.is_match() {
            return Err(NetworkError::Match(run.name().clone()).into());
        }
        let lineup = Lineup::of(&[player], Some(config.variant()), &database.location().clone()).await?;
        let opponent = &lineup.entrants[0];
        let name = name.unwrap_or(&opponent.label).trim().to_owned();
        if name.parse::<RunName>().is_err() {
            let most = RunName::MAX_CHARACTERS;
            refuse!("a curve's name has 1 to {most} characters, and no control character; give one with --as");
        }
        for phase in database.phases(&run).await?.values() {
            let is_another = |(kind, own): &(&str, &_)| *kind == name && **own != opponent.contestant;
            if let Some((_, own)) = phase.curve_opponents().find(is_another) {
                let player = own.player().to_string();
                let options = player.find(',').map_or("", |comma| &player[comma..]);
                refuse!(
                    "in the run's own curves, {name:?} is another player: {name}{options}; give another name with --as"
                );
            }
        }
        let mut curve = Self { run, name, opponent: lineup, terms, measurement: None };
        if !replace {
            curve.measurement = curve.usable_measurement(database).await?;
        }
        Ok(curve)
    }

    /// What tells its opponent from any other: how one of Blondie's players plays, or an external engine's words.
    fn identity(&self) -> String {
        let Entrant { label, contestant } = &self.opponent.entrants[0];
        match contestant.player() {
            _ if self.opponent.has_function() => "function".into(),
            Player::External(_) => label.to_string(),
            player => contestant.genomes().fold(player.to_string(), |text, genome| format!("{text} {}", genome.hash())),
        }
    }

    /// The stored measuring, if its points are those that this one would play. Refuses a name that is another player's.
    async fn usable_measurement(&self, database: &mut Database) -> Result<Option<MeasurementId>, RunError> {
        let Some(stored) = database.measured_curve(&self.run, &self.name, &self.identity()).await? else {
            return Ok(None);
        };
        if !(stored.is_same_player || stored.may_be_function && self.opponent.has_function()) {
            refuse!(
                "the run's curve {:?} is against another player; give another name with --as, or measure it anew with --replace",
                self.name
            );
        }
        let is_known_by_content = !matches!(self.opponent.entrants[0].contestant.player(), Player::External(_));
        let games = self.terms.games.next_multiple_of(2);
        let has_same_games = self.stored_points(database).await?.iter().all(|point| point.games == games);
        Ok((is_known_by_content && has_same_games).then_some(stored.measurement))
    }

    /// Those under its name, in order.
    async fn stored_points(&self, database: &mut Database) -> Result<Vec<Measurement>, StoreError> {
        let mut points = database.curve(&self.run, Subject::Measured, 1).await?;
        points.retain(|point| point.opponent == self.name);
        Ok(points)
    }

    /// Those of this measuring.
    async fn points(&self, database: &mut Database) -> Result<Vec<Measurement>, StoreError> {
        if self.measurement.is_some() { self.stored_points(database).await } else { Ok(Vec::new()) }
    }

    /// The stored points with their intervals.
    pub async fn scores(&self, database: &mut Database) -> Result<Scores, StoreError> {
        let points = self.points(database).await?;
        let points = points.iter().filter_map(|point| Some((point.generation, point.estimate?))).collect();
        Ok(Scores { run: self.run.name().clone(), name: self.name.clone(), points })
    }

    async fn store(
        &mut self,
        database: &mut Database,
        generation: u32,
        results: &Pairs,
        payoff: f64,
    ) -> Result<(), RunError> {
        let measurement = match self.measurement {
            Some(measurement) => measurement,
            None => *self.measurement.insert(database.begin_curve(&self.run, &self.name, &self.identity()).await?),
        };
        database.add_measured_point(&self.run, (&self.name, measurement), generation, results, payoff).await?;
        match database.measured_curve(&self.run, &self.name, "").await? {
            Some(stored) if stored.measurement == measurement => Ok(()),
            Some(_) => Err(RunError::Ended(format!("another command has begun the curve {:?} again", self.name))),
            None => Err(StoreError::NoSuchRun(self.run.name().clone()).into()),
        }
    }

    /// Plays the points that it lacks: for the first generation, each multiple of `every`, and the last of a run that is not
    /// running. With `follow` it waits for more while the run is running. It ends early once `stop` is set.
    pub async fn complete(
        &mut self,
        database: &mut Database,
        (every, follow): (u32, bool),
        stop: &AtomicBool,
        observer: &mut impl Measuring,
    ) -> Result<(), RunError> {
        let mut known: HashSet<u32> = self.points(database).await?.iter().map(|point| point.generation).collect();
        while !stop.load(Ordering::Relaxed) {
            let run = database.run(self.run.name()).await?;
            if run.id() != self.run.id() {
                return Err(StoreError::NoSuchRun(run.name().clone()).into());
            }
            let is_running = run.state() == RunState::Running;
            let wanted = sample(&run, every, !is_running);
            for (done, &generation) in wanted.iter().enumerate().filter(|(_, generation)| known.insert(**generation)) {
                observer.begins(generation, done, wanted.len());
                let config = database.config_at(&run, generation).await?;
                let lineup = self.opponent.after(champion(database, &run, generation).await?);
                let contest = self.terms.contest(&lineup)?;
                let Some(report) = self.terms.play(contest, &lineup, stop, observer)? else { return Ok(()) };
                let results = &report.matchups[0].pairs;
                self.store(database, generation, results, config.mean_payoff(results)).await?;
            }
            if !(follow && is_running) {
                break;
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
        Ok(())
    }
}
