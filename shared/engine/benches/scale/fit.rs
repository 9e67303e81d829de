//! Fits a curve to the scores that games had, by least squares, and holds it against other games.

use std::collections::BTreeMap;

use blondie_draughts::{Position, Variant};
use blondie_engine::ScoreCurve;

/// The fit pays this much for the squared logarithm of each number, so a number that no game bears on stays at 1.
const PULL_TO_ONE: f64 = 0.3;

/// The fit takes so many positions of a game that have the same men and kings. A player that finds no way to win
/// goes on for long, and its game would else outweigh many others.
const MOST_ALIKE: usize = 12;

/// A group of positions is shown if it has positions of so many games.
const FEWEST_GAMES: usize = 30;

/// One search in a game.
#[derive(Clone, Copy)]
pub struct Sample {
    pub game: u64,
    pub position: Position,
    /// The search's value, in men.
    pub lead: f64,
    /// What the side to move went on to score.
    pub score: f64,
}

fn curve_of(variant: Variant, logarithms: [f64; 9]) -> ScoreCurve {
    let [empty_margin, full_margin, empty_width, full_width, worth @ ..] = logarithms.map(f64::exp);
    ScoreCurve {
        margin: [empty_margin, full_margin],
        width: [empty_width, full_width],
        worth,
        ..ScoreCurve::of(variant)
    }
}

/// Changes one number at a time, in ever smaller steps, for as long as the error falls.
pub fn fit(variant: Variant, samples: &[Sample]) -> ScoreCurve {
    let material = |own: &Sample| (own.game, own.position.piece_count(), own.position.kings().size());
    let stretches = samples.chunk_by(|a, b| material(a) == material(b));
    let samples: Vec<_> = stretches.flat_map(|stretch| stretch.iter().take(MOST_ALIKE)).collect();
    let error = |logarithms: [f64; 9]| {
        let curve = curve_of(variant, logarithms);
        let miss = |sample: &Sample| curve.expected_score(sample.lead, &sample.position) - sample.score;
        let pull = PULL_TO_ONE * logarithms.iter().map(|own| own * own).sum::<f64>();
        pull + samples.iter().map(|sample| miss(sample).powi(2)).sum::<f64>()
    };
    let mut best = [0.0; 9];
    let mut least = error(best);
    for step in [0.4, 0.2, 0.1, 0.05, 0.02] {
        let mut before = f64::MAX;
        while least < before {
            before = least;
            for (place, change) in (0..best.len()).flat_map(|place| [(place, step), (place, -step)]) {
                let mut trial = best;
                trial[place] += change;
                let its = error(trial);
                if its < least {
                    (best, least) = (trial, its);
                }
            }
        }
    }
    curve_of(variant, best)
}

/// The positions of one stage of the game in which the side that is ahead expects a similar score.
#[derive(Default)]
struct Group {
    /// For each game, the sum of its positions' errors. Those are not independent, since they share one result.
    games: BTreeMap<u64, f64>,
    positions: f64,
    expected: f64,
    scored: f64,
}

/// Prints what the side that is ahead was expected to score and what it scored, by the stage of the game and by that expectation.
/// The difference comes with its 95% margin.
pub fn check(curve: &ScoreCurve, samples: &[Sample]) {
    let mut groups: BTreeMap<(u32, usize), Group> = BTreeMap::new();
    for Sample { game, position, lead, score } in samples {
        let for_leader = |score: f64| if *lead < 0.0 { 1.0 - score } else { score };
        let expected = for_leader(curve.expected_score(*lead, position));
        let at_the_start = Position::start(position.variant()).piece_count();
        let stage = 3 * at_the_start.saturating_sub(position.piece_count()) / at_the_start;
        let band = [0.6, 0.9].iter().filter(|&&least| expected >= least).count();
        let group = groups.entry((stage, band)).or_default();
        *group.games.entry(*game).or_default() += for_leader(*score) - expected;
        group.positions += 1.0;
        group.expected += expected;
        group.scored += for_leader(*score);
    }
    for ((stage, _), group) in groups.iter().filter(|(_, group)| group.games.len() >= FEWEST_GAMES) {
        let stage = ["opening", "middle game", "ending"][*stage as usize];
        let [expected, scored] = [group.expected, group.scored].map(|sum| sum / group.positions);
        let games = group.games.len();
        let error = scored - expected;
        let margin = 1.96 * group.games.values().map(|sum| sum * sum).sum::<f64>().sqrt() / group.positions;
        println!(
            "  {stage:<11} {games:>5} games  expected {expected:.3}  scored {scored:.3}  {error:+.3} ± {margin:.3}"
        );
    }
}
