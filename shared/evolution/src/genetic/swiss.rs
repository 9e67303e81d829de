//! A Swiss tournament: each round, the upper half by score meets the lower half.

use std::collections::HashSet;

use blondie_engine::Random;

#[derive(Default)]
pub(super) struct Swiss {
    pub scores: Vec<f64>,
    pub rounds: u32,
    met: HashSet<[usize; 2]>,
}

impl Swiss {
    pub fn new(players: usize) -> Self {
        Self { scores: vec![0.0; players], ..Self::default() }
    }

    /// The pairs of the next round. From the best down, each of the upper half takes the best of the lower half who is
    /// still free and new to it. Whoever finds none sits the round out. `lots` decide between equal scores.
    pub fn pair(&mut self, lots: &mut Random) -> Vec<[usize; 2]> {
        let mut upper: Vec<usize> = (0..self.scores.len()).collect();
        lots.shuffle(&mut upper);
        upper.sort_by(|&a, &b| self.scores[b].total_cmp(&self.scores[a]));
        let mut lower = upper.split_off(upper.len() / 2);
        self.rounds += 1;
        let find = |player: usize| {
            let place = lower.iter().position(|&other| self.met.insert([player.min(other), player.max(other)]))?;
            Some([player, lower.remove(place)])
        };
        upper.into_iter().filter_map(find).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_halves_meet_until_nobody_has_a_new_opponent() {
        let (mut swiss, mut lots) = (Swiss::new(5), Random::new(1, 0, "test", 0));
        swiss.scores = vec![1.0, 5.0, 3.0, 4.0, 2.0];
        let rounds: Vec<_> = (0..5).map(|_| swiss.pair(&mut lots)).collect();
        assert_eq!(rounds, [vec![[1, 2], [3, 4]], vec![[1, 4], [3, 2]], vec![[1, 0]], vec![[3, 0]], vec![]]);
    }
}
