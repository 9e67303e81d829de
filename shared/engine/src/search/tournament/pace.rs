//! On a clock, whether another iteration is worth its time. An obvious move gets less than its share, and a doubtful one more.

use std::time::{Duration, Instant};

use blondie_draughts::Move;

/// The part of its share after which a search begins no iteration, by how many iterations have kept the best move.
const BY_STABILITY: [f64; 6] = [1.3, 1.0, 0.85, 0.75, 0.7, 0.65];

/// That part is multiplied by this number less the best move's part of the nodes. Rivals that are hard to refute take many nodes.
const WITHOUT_NODES: f64 = 1.6;

pub(super) struct Pace {
    began: Instant,
    share: Duration,
    best: Option<Move>,
    stable_iterations: usize,
}

impl Pace {
    /// The pace of a search that begins now, and whose average move takes this `share` of the clock.
    pub fn new(share: Duration) -> Self {
        Self { began: Instant::now(), share, best: None, stable_iterations: 0 }
    }

    /// Takes a finished iteration, whose `best` move had this part of the nodes. Says whether the search should end.
    pub fn has_had_enough(&mut self, best: Move, part_of_nodes: f64) -> bool {
        self.began.elapsed() >= self.time_for(best, part_of_nodes)
    }

    fn time_for(&mut self, best: Move, part_of_nodes: f64) -> Duration {
        self.stable_iterations = if self.best.replace(best) == Some(best) { self.stable_iterations + 1 } else { 0 };
        let by_stability = BY_STABILITY[self.stable_iterations.min(BY_STABILITY.len() - 1)];
        self.share.mul_f64(by_stability * (WITHOUT_NODES - part_of_nodes))
    }
}

#[cfg(test)]
mod tests {
    use blondie_draughts::{Position, Variant};

    use super::*;

    #[test]
    fn a_move_that_stays_best_gets_less_than_its_share_and_a_new_one_more() {
        let moves = Position::start(Variant::english()).legal_moves();
        let share = Duration::from_secs(10);
        let mut pace = Pace::new(share);
        let times = [0; 8].map(|place| pace.time_for(moves[place], 0.9));
        assert!(times.is_sorted_by(|earlier, later| earlier >= later) && times[7] < share / 2, "{times:?}");
        assert!(pace.time_for(moves[0], 0.3) > times[7] && pace.time_for(moves[1], 0.5) > share);
    }
}
