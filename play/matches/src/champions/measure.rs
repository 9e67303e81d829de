//! A curve of a run's champions, or of its parents, against any player. Each point is stored once it is played.
//!
//! A point is used again only if its opponent is known by content and it has the games that are wanted. Nobody can tell
//! whether a program or a function has changed, so their curves are always played anew.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use blondie_engine::{Contestant, Edition, Player};
use blondie_methods::{Entrant, Individual, Setting, Subject};
use blondie_players::Lineup;
use blondie_ratings::{Estimate, Pairs};
use blondie_runs::{Advice, Rebuilder, Refusal, champions_config, player_at};
use blondie_store::{CurveName, Database, Measurement, MeasurementId, Run, RunName, RunState, StoreError};
use serde_json::{Value, json};

use super::{Terms, champion, sample};
use crate::MatchError;

const LOOK_EVERY: Duration = Duration::from_millis(300);

/// What one generation has scored.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// The generation's number.
    pub generation: u32,
    /// The score, where a draw counts a half.
    pub estimate: Estimate,
    /// The mean payoff of a game, by the run's own payoffs.
    pub payoff: f64,
}

/// A measured curve as it is stored.
pub struct Scores {
    /// Whose networks have played.
    pub run: RunName,
    /// The curve's opponent and subject in `performance_curve`.
    pub name: CurveName,
    /// The points, in order.
    pub points: Vec<Point>,
}

impl Scores {
    /// The first generation whose whole interval is above a half.
    pub fn passed_at(&self) -> Option<u32> {
        self.points.iter().find(|point| point.estimate.low > 0.5).map(|point| point.generation)
    }

    /// What `measure --json` prints.
    pub fn to_json(&self) -> Value {
        let point = |&Point { generation, estimate: Estimate { score, low, high }, payoff }: &Point| json!({ "generation": generation, "score": score, "score_low": low, "score_high": high, "payoff": payoff });
        json!({
            "run": self.run.as_str(),
            "opponent": self.name.opponent,
            "subject": if self.name.subject == Subject::MeasuredParents { "parents" } else { "champion" },
            "points": self.points.iter().map(point).collect::<Vec<_>>(),
            "passed_at": self.passed_at(),
            // A forfeit ends the measuring with an error.
            "forfeits": 0,
        })
    }
}

/// A run, and the opponent that a name stands for among its curves.
pub struct MeasuredCurve {
    database: Database,
    run: Run,
    name: CurveName,
    rebuilder: Rebuilder,
    /// The opponent, as a lineup of one.
    opponent: Lineup,
    terms: Terms,
    /// The stored measuring that this one goes on with. Without one, a curve of that name stays until a new point is played.
    measurement: Option<MeasurementId>,
}

fn identity(contestant: &Contestant) -> String {
    contestant.genomes().fold(contestant.player().to_string(), |text, genome| format!("{text} {}", genome.hash()))
}

impl MeasuredCurve {
    /// The curve against an `opponent`, a lineup of one. It is called `name`, or else as the player is. With `replace`, it begins again.
    pub async fn open(
        database: Database,
        run: Run,
        opponent: Lineup,
        (name, subject): (Option<&str>, Subject),
        terms: Terms,
        replace: bool,
    ) -> Result<Self, MatchError> {
        champions_config(&run)?;
        let name = name.unwrap_or(&opponent.entrants()[0].label).trim().to_owned();
        if name.parse::<RunName>().is_err() {
            let most = RunName::MAX_CHARACTERS;
            let reason = format!("a curve's name has 1 to {most} characters, and no control character");
            return Err(Refusal::new(reason).with(Advice::NameCurve).into());
        }
        let curve = CurveName { opponent: name.clone(), subject };
        let rebuilder = Rebuilder::default();
        let mut curve = Self { database, run, name: curve, rebuilder, opponent, terms, measurement: None };
        curve.keep_edition(replace).await?;
        let opponent = &curve.opponent.entrants()[0];
        for phase in curve.database.phases(&curve.run).await?.values() {
            let is_another = |(kind, own): &(&str, &_)| *kind == name && **own != opponent.contestant;
            if let Some((_, own)) = phase.curve_opponents().find(is_another) {
                let player = own.player().to_string();
                let options = player.find(',').map_or("", |comma| &player[comma..]);
                let reason = format!("in the run's own curves, {name:?} is another player: {name}{options}");
                return Err(Refusal::new(reason).with(Advice::RenameCurve).into());
            }
        }
        if !replace {
            curve.measurement = curve.usable_measurement().await?;
        }
        Ok(curve)
    }

    /// Takes the edition of `master` or `policy` that the run already has under the curve's name: in its own curves, or in a measured one
    /// that is not to be replaced. Any other opponent stays as it is.
    async fn keep_edition(&mut self, replace: bool) -> Result<(), MatchError> {
        let Some(given) = self.opponent.name(0).cloned() else { return Ok(()) };
        let config = self.run.config()?;
        for name in Edition::ALL.iter().filter_map(|&edition| given.in_edition(edition)) {
            let contestant = name.contestant(config.variant(), self.database.location()).await?;
            let stored = self.database.measured_curve(&self.run, &self.name, &identity(&contestant)).await?;
            if config.curve_opponents().any(|own| own == (&*self.name.opponent, &contestant))
                || !replace && stored.is_some_and(|stored| stored.is_same_player)
            {
                let entrant = Entrant { label: given.spec.text.as_str().into(), contestant };
                self.opponent = Lineup::new(config.variant(), vec![entrant]);
            }
        }
        Ok(())
    }

    /// What tells the opponent from any other: how one of Blondie's players plays, or an external engine's words.
    fn identity(&self) -> String {
        let Entrant { label, contestant } = &self.opponent.entrants()[0];
        match contestant.player() {
            _ if self.opponent.has_function() => "function".into(),
            Player::External(_) => label.to_string(),
            _ => identity(contestant),
        }
    }

    /// The stored measuring, if its points are those that this one would play. Refuses a name that is another player's.
    async fn usable_measurement(&mut self) -> Result<Option<MeasurementId>, MatchError> {
        let Some(stored) = self.database.measured_curve(&self.run, &self.name, &self.identity()).await? else {
            return Ok(None);
        };
        if !(stored.is_same_player || stored.may_be_function && self.opponent.has_function()) {
            let reason = format!("the run's curve {:?} is against another player", self.name.opponent);
            return Err(Refusal::new(reason).with(Advice::RenameOrReplaceCurve).into());
        }
        let is_known_by_content = !self.opponent.has_function()
            && !matches!(self.opponent.entrants()[0].contestant.player(), Player::External(_));
        let points = self.stored_points().await?;
        let has_same_games = match points.first() {
            Some(first) => {
                let players = self.players(first.generation).await?.len() as u32;
                let games = players * self.terms_among(players).games;
                // Only a champion's curve can have been stored with points of several sizes.
                let checked = if self.name.subject == Subject::MeasuredParents { &points[..1] } else { &points[..] };
                checked.iter().all(|point| point.games == games)
            }
            None => true,
        };
        Ok((is_known_by_content && has_same_games).then_some(stored.measurement))
    }

    /// The players for a generation.
    async fn players(&mut self, generation: u32) -> Result<Vec<Entrant>, MatchError> {
        if self.name.subject != Subject::MeasuredParents {
            return Ok(vec![champion(&mut self.database, &self.run, generation).await?]);
        }
        let parents = self.rebuilder.generation(&mut self.database, &self.run, generation).await?.parents;
        let search = self.database.config_at(&self.run, generation).await?.search().filter(|_| !parents.is_empty());
        let search = search.ok_or_else(|| {
            Refusal::new(format!("the run {:?} has no parents; measure its champion", self.run.name()))
        })?;
        let entrant = |parent: Individual| Entrant {
            label: format!("parent {} of {}", parent.id, player_at(self.run.name().as_str(), generation)).into(),
            contestant: Contestant::network(parent.genome, search),
        };
        Ok(parents.into_iter().map(entrant).collect())
    }

    /// The terms of each of so many players, who share a point's games equally.
    fn terms_among(&self, players: u32) -> Terms {
        Terms { games: self.terms.games.div_ceil(players).next_multiple_of(2), ..self.terms.clone() }
    }

    /// The results of a generation's players together, unless `stop` is set before the end. `show` gets the share that is done.
    async fn play(
        &mut self,
        generation: u32,
        stop: &AtomicBool,
        show: &mut dyn FnMut(f64),
    ) -> Result<Option<Pairs>, MatchError> {
        let players = self.players(generation).await?;
        let count = players.len() as u32;
        let mut results = Pairs::default();
        for (seed, player) in (1..).zip(players) {
            let lineup = self.opponent.after(player, self.terms.model.as_ref());
            let played = &mut |done, total| show((f64::from(seed - 1) + done as f64 / total as f64) / f64::from(count));
            let report = self.terms_among(count).play(&lineup, vec![Setting::new("seed", seed)], stop, played)?;
            let Some(report) = report else { return Ok(None) };
            results += report.matchups[0].pairs;
        }
        Ok(Some(results))
    }

    /// The points that are stored under the curve's name, in order.
    async fn stored_points(&mut self) -> Result<Vec<Measurement>, StoreError> {
        let mut points = self.database.curve(&self.run, self.name.subject, 1).await?;
        points.retain(|point| point.opponent == self.name.opponent);
        Ok(points)
    }

    /// The points of this measuring.
    async fn points(&mut self) -> Result<Vec<Measurement>, StoreError> {
        if self.measurement.is_some() { self.stored_points().await } else { Ok(Vec::new()) }
    }

    /// The stored points with their intervals.
    pub async fn scores(&mut self) -> Result<Scores, StoreError> {
        let points = self.points().await?;
        let point = |stored: &Measurement| {
            Some(Point { generation: stored.generation, estimate: stored.estimate?, payoff: stored.mean_payoff })
        };
        let points = points.iter().filter_map(point).collect();
        Ok(Scores { run: self.run.name().clone(), name: self.name.clone(), points })
    }

    async fn store(&mut self, generation: u32, results: &Pairs, payoff: f64) -> Result<(), MatchError> {
        let measurement = match self.measurement {
            Some(measurement) => measurement,
            None => *self.measurement.insert(self.database.begin_curve(&self.run, &self.name, &self.identity()).await?),
        };
        self.database.add_measured_point(&self.run, (&self.name, measurement), generation, results, payoff).await?;
        match self.database.measured_curve(&self.run, &self.name, "").await? {
            Some(stored) if stored.measurement == measurement => Ok(()),
            Some(_) => {
                Err(MatchError::Failed(format!("another command has begun the curve {:?} again", self.name.opponent)))
            }
            None => Err(StoreError::NoSuchRun(self.run.name().clone()).into()),
        }
    }

    /// Plays the points that the curve lacks: for the first generation, each multiple of `every`, and the last of a run that is not
    /// running. With `follow` it waits for more while the run is running. It ends early once `stop` is set.
    /// `show` is told what share is done, with a line about it.
    pub async fn complete(
        &mut self,
        (every, follow): (u32, bool),
        stop: &AtomicBool,
        show: &mut dyn FnMut(f64, String),
    ) -> Result<(), MatchError> {
        let mut known: HashSet<u32> = self.points().await?.iter().map(|point| point.generation).collect();
        while !stop.load(Ordering::Relaxed) {
            let run = self.database.run_called(self.run.name()).await?;
            if run.id != self.run.id {
                return Err(StoreError::NoSuchRun(run.name().clone()).into());
            }
            let is_running = run.state() == RunState::Running;
            let wanted = sample(&run, every, !is_running);
            for (done, &generation) in wanted.iter().enumerate().filter(|(_, generation)| known.insert(**generation)) {
                let line = format!("generation {generation}, point {} of {}", done + 1, wanted.len());
                let show = &mut |share| show((done as f64 + share) / wanted.len() as f64, line.clone());
                show(0.0);
                let config = self.database.config_at(&run, generation).await?;
                let Some(results) = self.play(generation, stop, show).await? else { return Ok(()) };
                self.store(generation, &results, config.mean_payoff(&results)).await?;
            }
            if !(follow && is_running) {
                break;
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
        Ok(())
    }
}
