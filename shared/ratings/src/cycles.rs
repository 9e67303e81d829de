//! How often three players beat each other in a circle, like rock, paper and scissors.

use crate::Estimate;

/// A count of every three among some players.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Triples {
    /// How many triples there are.
    pub all: u32,
    /// The triples with no even score among the three. Where chance alone decides, a quarter of these are cycles.
    pub decided: u32,
    /// The triples in which each player scores above a half against the next.
    pub cycles: u32,
    /// The cycles in which none of the three 95% intervals includes a half.
    pub clear_cycles: u32,
}

impl Triples {
    /// `results[a][b]` is the score of `a` against `b`.
    pub fn of(results: &[Vec<Estimate>]) -> Self {
        let mut triples = Self::default();
        let pairs = (0..results.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        for (a, b, c) in pairs.flat_map(|(a, b)| (0..b).map(move |c| (a, b, c))) {
            let circle = [results[a][b], results[b][c], results[c][a]];
            let all = |holds: fn(&Estimate) -> bool| u32::from(circle.iter().all(holds));
            triples.all += 1;
            triples.decided += all(|own| own.score != 0.5);
            triples.cycles += all(|own| own.score > 0.5) + all(|own| own.score < 0.5);
            triples.clear_cycles += all(|own| own.low > 0.5) + all(|own| own.high < 0.5);
        }
        triples
    }

    /// The cycles as a share of all, which is 0 where there are fewer than three players.
    pub fn share_of_cycles(&self) -> f64 {
        f64::from(self.cycles) / f64::from(self.all.max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn circles_count_in_either_direction() {
        // Rock, paper and scissors; one who beats them all; and one who draws with all.
        let count = |lead: f64| {
            let sign = |a: usize, b: usize| match (a, b) {
                _ if a == b || a == 4 || b == 4 => 0.0,
                (3, _) => 1.0,
                (_, 3) => -1.0,
                _ if (a + 1) % 3 == b => -1.0,
                _ => 1.0,
            };
            let estimate = |score: f64| Estimate { score, low: score - 0.1, high: score + 0.1 };
            let row = |a| (0..5).map(|b| estimate(0.5 + lead * sign(a, b))).collect();
            Triples::of(&[0, 1, 2, 3, 4].map(row))
        };
        let clear = Triples { all: 10, decided: 4, cycles: 1, clear_cycles: 1 };
        assert_eq!([0.2, -0.2, 0.05].map(count), [clear, clear, Triples { clear_cycles: 0, ..clear }]);
        assert_eq!((clear.share_of_cycles(), Triples::of(&[]).share_of_cycles()), (0.1, 0.0));
    }
}
