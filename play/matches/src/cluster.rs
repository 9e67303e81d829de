//! A match as a stored run, which a coordinator's workers play.

use std::time::Duration;

use blondie_engine::Edition;
use blondie_methods::{Config, Entrant, Match, Report, Setting};
use blondie_players::{Lineup, PlayerName};
use blondie_runs::{Advice, Refusal, check_for_workers, match_report};
use blondie_store::{Database, Location, NewRun, Run, RunName, RunState, StoreError};

use crate::{MatchError, Prepared};

const LOOK_EVERY: Duration = Duration::from_millis(200);

/// Stores a match between these players, or finds the same one under its name. Without a name it is `match-N`.
pub async fn store(
    prepared: &Prepared,
    lineup: &Lineup,
    named: Option<RunName>,
    location: &Location,
) -> Result<(Database, Run), MatchError> {
    let Prepared { config, contest, .. } = prepared;
    let entrants = lineup.entrants();
    if lineup.has_function() {
        let reason = "a function or a model of your own plays a match only in your program";
        return Err(Refusal::new(reason).with(Advice::PlayHere).into());
    }
    let checked = entrants.iter().try_for_each(|entrant| check_for_workers(&entrant.label, &entrant.contestant));
    checked.map_err(|refusal| refusal.with(Advice::PlayHere))?;
    let mut database = Database::open(location).await?;
    let mut number = database.runs().await?.iter().filter(|run| run.method() == config.preset_name()).count();
    let run = loop {
        number += 1;
        let name = named.clone().map_or_else(|| format!("match-{number}").parse(), Ok)?;
        match database.store_run(&name, NewRun::new(config, Some(contest)), false).await {
            Err(StoreError::NameTaken(_)) if named.is_none() => {}
            Err(StoreError::NameTaken(_)) => break database.run(&name).await?,
            started => break started?,
        }
    };
    // A stored match goes on with the value that it has for a key that no flag sets.
    let stored = run.config()?;
    let kept = stored.value("match.repeats").map(|repeats| Setting::new("match.repeats", repeats));
    let config = &config.with(kept.as_slice())?;
    if !stored.differences(config).is_empty()
        || !has_same_games(&mut database, &run, config, prepared, entrants).await?
    {
        let reason = format!("there is already a run named {:?}, with other players or settings", run.name());
        return Err(Refusal::new(reason).into());
    }
    Ok((database, run))
}

/// Whether a stored match has these players and openings. It keeps the edition of `master` and `policy` that it began with.
async fn has_same_games(
    database: &mut Database,
    run: &Run,
    config: &Config,
    Prepared { openings, .. }: &Prepared,
    entrants: &[Entrant],
) -> Result<bool, MatchError> {
    for edition in Edition::ALL.into_iter().rev() {
        let mut entrants = entrants.to_vec();
        for entrant in &mut entrants {
            // An earlier edition may refuse the options, and then the match was not stored with it.
            if let Some(name) = entrant.label.parse().ok().and_then(|name: PlayerName| name.in_edition(edition))
                && let Ok(contestant) = name.contestant(config.variant(), database.location()).await
            {
                entrant.contestant = contestant;
            }
        }
        if database.starts_with(run, &Match::new(config.match_settings()?, entrants, openings.clone())?).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Waits for a stored match to end, through any failure of the database. `seen` is told several times a second how many
/// games are stored, if that is known, and why no more are being played, if none are.
pub async fn wait(
    database: &mut Database,
    run: &Run,
    mut seen: impl FnMut(Option<u64>, Option<&'static str>),
) -> Result<Report, MatchError> {
    let location = database.location().clone();
    let failed = |reason: &str| MatchError::Failed(format!("the match has failed: {reason}"));
    loop {
        let look = async {
            let run = database.run_called(run.name()).await?;
            Ok::<_, StoreError>((database.stored_games(&run).await?, database.leader().await?, run))
        };
        match look.await {
            Ok((games, leader, run)) => match run.state() {
                RunState::Done => {
                    let report = match_report(database, &run).await?;
                    return report.ok_or_else(|| failed("it was stopped before its end"));
                }
                RunState::Failed => return Err(failed(run.reason().unwrap_or_default())),
                RunState::Running => seen(Some(games), run.waiting(leader.as_ref())),
                _ => seen(Some(games), Some("it is paused")),
            },
            Err(error) if error.is_passing() => {
                Database::open(&location).await.into_iter().for_each(|opened| *database = opened);
                seen(None, Some("the database is unreachable"));
            }
            Err(error) => return Err(error.into()),
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}
