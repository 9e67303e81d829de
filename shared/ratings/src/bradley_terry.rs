//! Many players on one Elo scale: the Bradley–Terry model, with a draw as half a win.

use crate::scale::{ELO_UNIT, Z_95};

/// A player's Elo rating above the anchor's, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    /// The rating that fits the results best.
    pub elo: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// The games between two players.
pub struct Evidence<'a> {
    /// Their places among all the players.
    pub players: [usize; 2],
    /// The first one's half points, 0 to 4, from each opening in turn.
    pub half_points: &'a [u8],
}

/// Rates players who are all linked by games.
///
/// Each is taken to have also won and lost half a game, spread over its opponents, which keeps the rating of one who
/// never lost finite. The intervals use the sandwich estimator with the opening as the cluster, so they hold although
/// draws, pairs and shared openings are not in the model.
pub fn rate(players: usize, anchor: usize, evidence: &[Evidence<'_>]) -> Vec<Rating> {
    let prior = 0.5 / (players - 1) as f64;
    let totals: Vec<(f64, f64)> = evidence
        .iter()
        .map(|games| (games.half_points.iter().map(|&halves| f64::from(halves) / 2.0).sum(), games.half_points.len()))
        .map(|(points, pairs): (f64, usize)| (points + prior, 2.0 * (pairs as f64 + prior)))
        .collect();
    let chance = |strengths: &[f64], [a, b]: [usize; 2]| 1.0 / (1.0 + libm::exp(strengths[b] - strengths[a]));

    let mut strengths = vec![0.0; players];
    let mut inverse = Vec::new();
    for _ in 0..200 {
        let mut gradient = vec![0.0; players];
        let mut curvature = vec![vec![0.0; players]; players];
        for (&Evidence { players: [a, b], .. }, (points, games)) in evidence.iter().zip(&totals) {
            let chance = chance(&strengths, [a, b]);
            for (one, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
                gradient[one] += sign * (points - games * chance);
                curvature[one][one] += games * chance * (1.0 - chance);
                curvature[one][other] -= games * chance * (1.0 - chance);
            }
        }
        inverse = invert_without(anchor, curvature);
        let step = times(&inverse, &gradient);
        // Newton's method, with steps short enough not to overshoot.
        let longest = step.iter().fold(0.0, |longest: f64, part| longest.max(part.abs()));
        strengths.iter_mut().zip(step).for_each(|(strength, part)| *strength += part / longest.max(1.0));
        if longest < 1e-10 {
            break;
        }
    }

    let openings = evidence.iter().map(|games| games.half_points.len()).fold(0, usize::max);
    let mut variances = vec![0.0; players];
    // With few openings their spread is itself uncertain, as in Student's t.
    let weight = 1.0 + 4.0 / openings as f64;
    for opening in 0..openings {
        let mut gradient = vec![0.0; players];
        for &Evidence { players: [a, b], half_points } in evidence {
            let Some(&halves) = half_points.get(opening) else { continue };
            let surprise = f64::from(halves) / 2.0 - 2.0 * chance(&strengths, [a, b]);
            gradient[a] += surprise;
            gradient[b] -= surprise;
        }
        let shifts = times(&inverse, &gradient);
        variances.iter_mut().zip(shifts).for_each(|(variance, shift)| *variance += weight * shift * shift);
    }
    // The imagined games count too, so that unanimous results still leave doubt.
    for player in 0..players {
        variances[player] += (inverse[player][player] / 2.0).powi(2) * 2.0;
    }
    let rating = |(strength, variance): (&f64, f64)| {
        let elo = ELO_UNIT * strength;
        let margin = ELO_UNIT * Z_95 * variance.sqrt();
        Rating { elo, low: elo - margin, high: elo + margin }
    };
    strengths.iter().zip(variances).map(rating).collect()
}

fn times(matrix: &[Vec<f64>], vector: &[f64]) -> Vec<f64> {
    matrix.iter().map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum()).collect()
}

/// Inverts a positive definite matrix by Gauss–Jordan, leaving out one row and column, which become zero.
fn invert_without(left_out: usize, mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    matrix[left_out].fill(0.0);
    matrix.iter_mut().for_each(|row| row[left_out] = 0.0);
    for pivot in (0..matrix.len()).filter(|&pivot| pivot != left_out) {
        let mut scaled = std::mem::take(&mut matrix[pivot]);
        let divisor = std::mem::replace(&mut scaled[pivot], 1.0);
        scaled.iter_mut().for_each(|value| *value /= divisor);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&scaled).for_each(|(value, scaled)| *value -= factor * scaled);
        }
        matrix[pivot] = scaled;
    }
    matrix
}

#[cfg(test)]
mod tests {
    use blondie_engine::Random;

    use super::*;
    use crate::scale::expected_score;

    #[test]
    fn intervals_cover_true_ratings_with_draws_and_lopsided_openings() {
        let truth = [120.0, 0.0, -250.0, 40.0, 300.0];
        let matchups: Vec<[usize; 2]> = (0..5).flat_map(|a| (a + 1..5).map(move |b| [a, b])).collect();
        for openings in [20, 156] {
            let mut random = Random::new(1, openings, "test", 0);
            let mut covered = 0;
            for _ in 0..1500 {
                let leans: Vec<f64> = (0..openings).map(|_| random.uniform() - 0.5).collect();
                let mut results = |&[a, b]: &[usize; 2]| -> Vec<u8> {
                    let mean = expected_score(truth[a] - truth[b]);
                    let mut game = |lean: f64| {
                        let score = mean + lean * mean.min(1.0 - mean);
                        let half_draws = 0.7 * score.min(1.0 - score);
                        let roll = random.uniform();
                        u8::from(roll < score + half_draws) + u8::from(roll < score - half_draws)
                    };
                    leans.iter().map(|lean| game(*lean) + game(-lean)).collect()
                };
                let results: Vec<Vec<u8>> = matchups.iter().map(&mut results).collect();
                let played = matchups.iter().zip(&results);
                let evidence: Vec<_> =
                    played.map(|(&players, half_points)| Evidence { players, half_points }).collect();
                let ratings = rate(5, 1, &evidence);
                assert_eq!(ratings[1], Rating { elo: 0.0, low: 0.0, high: 0.0 });
                covered +=
                    [0, 2, 3, 4].iter().filter(|&&i| (ratings[i].low..ratings[i].high).contains(&truth[i])).count();
            }
            let coverage = covered as f64 / 6000.0;
            println!("{openings} openings: {:.1}% covered", 100.0 * coverage);
            assert!((0.935..0.975).contains(&coverage));
        }
    }

    #[test]
    fn unanimous_results_give_finite_ratings_and_leave_doubt() {
        let rating = |half_points: &[u8]| rate(2, 1, &[Evidence { players: [0, 1], half_points }])[0];
        let wins = rating(&[4; 100]);
        let draws = rating(&[2; 100]);
        assert!((wins.elo - 400.0 * 401f64.log10()).abs() < 1e-6 && wins.high - wins.low > 500.0, "{wins:?}");
        assert!(draws.elo == 0.0 && draws.high > 1.0, "{draws:?}");
    }
}
