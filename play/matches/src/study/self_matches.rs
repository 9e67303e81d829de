//! What each arm's game is like: the last champions of its runs play against themselves.

use std::sync::atomic::AtomicBool;

use blondie_engine::Kernel;
use blondie_methods::{Entrant, Setting, Study};
use blondie_players::Lineup;
use blondie_ratings::Character;
use blondie_runs::{Refusal, Which, stored_network};
use blondie_store::{Database, StudyArm};

use crate::{MatchError, MatchRequest};

/// The figures of each arm, over all its seeds. There are none if the study asks for no such games, or once `stop` is set.
pub async fn self_matches(
    database: &mut Database,
    study: &Study,
    stored_arms: &[StudyArm],
    (kernel, stop): (Kernel, &AtomicBool),
) -> Result<Vec<Character>, MatchError> {
    let arms = study.groups.iter().flat_map(|group| &group.arms).filter(|_| study.self_match_games > 0);
    let options = study.self_match_nodes.map_or(String::new(), |nodes| format!("nodes={nodes}"));
    let mut characters = Vec::new();
    for (arm, stored) in arms.zip(stored_arms) {
        let mut outcomes = Vec::new();
        let mut plies = Vec::new();
        for (config, name) in arm.runs.iter().zip(&stored.runs) {
            let run = database.run_called(name).await?;
            let last = Which::Champion(run.generations().min(config.stop().generations));
            let champion = stored_network(database, &run, last).await?.contestant().without_model();
            let contestant = champion.and_then(|own| own.with_options(&options));
            let contestant = contestant.map_err(|error| Refusal::new(format!("{name} cannot play itself: {error}")))?;
            let lineup = Lineup::new(config.variant(), vec![Entrant { label: name.as_str().into(), contestant }; 2]);
            let request = MatchRequest {
                games: Some(study.self_match_games),
                openings: Some("random".into()),
                fen: None,
                settings: vec![Setting::new("seed", config.seed())],
            };
            let results =
                crate::play(request.prepare(&lineup)?.contest, &lineup, (None, kernel), stop, None, &mut |_| {})?;
            let Some(mut report) = results.report.filter(|_| !results.is_partial) else { return Ok(Vec::new()) };
            outcomes.append(&mut report.matchups[0].outcomes);
            plies.append(&mut report.matchups[0].plies);
        }
        characters.push(Character::of(&outcomes, &plies));
    }
    Ok(characters)
}
