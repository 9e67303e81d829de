//! A closing round: some finalists each meet every other with both colours, to name the winner of a run.

use blondie_draughts::GameRecord;

use crate::individual::{Individual, Standing};
use crate::round::PlannedGame;
use crate::settings::RunSettings;

fn pairs(finalists: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..finalists).flat_map(move |one| (one + 1..finalists).map(move |other| [one, other]))
}

pub(crate) fn games(run: &RunSettings, finalists: &[Individual]) -> Vec<PlannedGame> {
    let contestants: Vec<_> = finalists.iter().map(|finalist| run.contestant(&finalist.genome)).collect();
    let side = |place: usize| (Some(finalists[place].id), &contestants[place]);
    pairs(finalists.len()).flat_map(|pair| run.both_colours(pair.map(side))).collect()
}

/// The finalists, best first. `lead` gives what a player gains on its opponent by their two games.
pub(crate) fn standings(
    finalists: Vec<Individual>,
    records: &[GameRecord],
    lead: impl Fn(&[GameRecord; 2]) -> f64,
) -> Vec<Standing> {
    let standing = |individual| Standing { individual, fitness: 0.0, survived: true };
    let mut standings: Vec<Standing> = finalists.into_iter().map(standing).collect();
    for ([one, other], games) in pairs(standings.len()).zip(records.as_chunks().0) {
        let lead = lead(games);
        standings[one].fitness += lead;
        standings[other].fitness -= lead;
    }
    standings.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
    standings
}
