//! The runs of a study: their names, their playing, and what they show.

mod comparison;
mod queue;
mod self_matches;

use blondie_methods::Study;
use blondie_runs::{Refusal, RunError, RunRequest};
use blondie_store::{RunName, StudyArm};

pub use comparison::{Comparison, GroupCurves};
pub use queue::StudyQueue;
pub use self_matches::self_matches;

/// The arms of all groups in turn, and the requests for their runs.
pub fn study_runs(name: &RunName, study: &Study) -> Result<(Vec<StudyArm>, Vec<RunRequest>), RunError> {
    let mut arms = Vec::new();
    let mut requests = Vec::new();
    for (group, arm) in study.groups.iter().flat_map(|group| group.arms.iter().map(move |arm| (&group.name, arm))) {
        let mut runs = Vec::new();
        for config in &arm.runs {
            let parts = [name.as_str(), group, &arm.name, &config.seed().to_string()];
            let run = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
            let too_long = |error| Refusal::new(format!("the arm {:?} needs a shorter `name`: {error}", arm.name));
            let run: RunName = run.parse().map_err(too_long)?;
            requests.push(RunRequest::of(run.clone(), config)?);
            runs.push(run);
        }
        arms.push(StudyArm { group: group.clone(), name: arm.name.clone(), runs });
    }
    Ok((arms, requests))
}
