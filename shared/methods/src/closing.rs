//! A closing round: some finalists meet each other with both colours, to name the winner of a run.

use blondie_draughts::GameRecord;

use crate::individual::{Individual, Standing};
use crate::round::PlannedGame;
use crate::settings::RunSettings;

#[derive(Default)]
pub(crate) struct ClosingRound {
    pub finalists: Vec<Individual>,
    /// The most others that each meets, or 0 for all.
    pub opponents: usize,
}

/// A round robin if `opponents` allows that. Otherwise the finalists stand in a circle, and each meets those at some
/// distances on either side. The distances are spread evenly, since neighbours tend to be alike.
fn pairs(finalists: usize, opponents: usize) -> Vec<[usize; 2]> {
    if opponents == 0 || finalists <= opponents + 1 {
        return (0..finalists).flat_map(|one| (one + 1..finalists).map(move |other| [one, other])).collect();
    }
    let steps = (opponents / 2).max(1);
    let farthest = (finalists - 1) / 2;
    let distances = (0..steps).map(|step| 1 + step * farthest / steps);
    (0..finalists).flat_map(|one| distances.clone().map(move |distance| [one, (one + distance) % finalists])).collect()
}

impl ClosingRound {
    pub fn games(&self, run: &RunSettings) -> Vec<PlannedGame> {
        let contestants: Vec<_> = self.finalists.iter().map(|finalist| run.contestant(&finalist.genome)).collect();
        let side = |place: usize| (Some(self.finalists[place].id), &contestants[place]);
        pairs(contestants.len(), self.opponents).into_iter().flat_map(|pair| run.both_colours(pair.map(side))).collect()
    }

    /// The finalists, best first. `lead` gives what a player gains on its opponent by their two games.
    pub fn standings(self, records: &[GameRecord], lead: impl Fn(&[GameRecord; 2]) -> f64) -> Vec<Standing> {
        let standing = |individual| Standing { individual, fitness: 0.0, survived: true };
        let mut standings: Vec<Standing> = self.finalists.into_iter().map(standing).collect();
        for ([one, other], games) in pairs(standings.len(), self.opponents).into_iter().zip(records.as_chunks().0) {
            let lead = lead(games);
            standings[one].fitness += lead;
            standings[other].fitness -= lead;
        }
        standings.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
        standings
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::pairs;

    #[test]
    fn all_finalists_meet_as_many_others_and_none_twice() {
        for (finalists, opponents) in (2..70).chain([1000]).flat_map(|count| [0, 2, 5, 32].map(|most| (count, most))) {
            let pairs = pairs(finalists, opponents);
            let mut met = vec![BTreeSet::new(); finalists];
            for &[one, other] in &pairs {
                assert!(met[one].insert(other) && met[other].insert(one));
            }
            let each = if opponents == 0 || finalists - 1 <= opponents { finalists - 1 } else { opponents / 2 * 2 };
            assert!(met.iter().all(|others| others.len() == each), "{finalists}, {opponents}");
        }
    }
}
