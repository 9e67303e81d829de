//! What the arms of a group spent to reach their common level.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// What a run had spent at some point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// Generations of selection.
    pub generations: f64,
    /// The games of selection.
    pub games: f64,
    /// The CPU time of those games and of the method's own work.
    pub cpu_seconds: f64,
}

/// Reads each of the three parts of a [`Cost`].
const PARTS: [fn(Cost) -> f64; 3] = [|cost| cost.generations, |cost| cost.games, |cost| cost.cpu_seconds];

/// A run's curve: each score, with what it had cost to evolve the players that made it. It has at least one point.
pub type Trace = Vec<(Cost, f64)>;

/// A mean over seeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    /// The mean.
    pub value: f64,
    /// Half the width of its 95% interval, by Student's t. One seed gives none.
    pub margin: Option<f64>,
}

impl Mean {
    /// The mean of at least one number.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len() as f64;
        let value = values.iter().sum::<f64>() / values.len() as f64;
        let squares: f64 = values.iter().map(|other| (other - value).powi(2)).sum();
        let student = StudentsT::new(0.0, 1.0, count - 1.0).ok();
        Self { value, margin: student.map(|t| t.inverse_cdf(0.975) * (squares / (count - 1.0) / count).sqrt()) }
    }
}

/// How one arm did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    /// The arm's runs.
    pub runs: u32,
    /// How many reached the level. The others count with all that they spent, so the means are then lower bounds.
    pub reached: u32,
    /// The score at the start.
    pub first_score: f64,
    /// The score over the last fifth of the curve.
    pub final_score: Mean,
    /// The score to reach, which is the same for the whole group.
    pub level: f64,
    /// Generations to reach the level.
    pub generations: Mean,
    /// Selection games to reach the level.
    pub games: Mean,
    /// CPU seconds to reach the level.
    pub cpu_seconds: Mean,
    /// The generations, games and CPU seconds of the group's first arm, over this arm's. There are none unless the
    /// group's curves have risen and every run of both arms has reached the level, or for an arm that spent nothing.
    pub ratios: [Option<f64>; 3],
}

/// A run's score once it has `spent` so much of some `part` of its cost: the mean of the last fifth of its curve up to
/// there. Between two points the curve is drawn straight. A run whose first point cost more has none.
pub(crate) fn score_at(trace: &Trace, part: impl Fn(Cost) -> f64, spent: f64) -> Option<f64> {
    let last = trace.iter().rposition(|&(cost, _)| part(cost) <= spent)?;
    let share = |&(next, _): &(Cost, f64)| (spent - part(trace[last].0)) / (part(next) - part(trace[last].0));
    let beyond = trace.get(last + 1).map_or(0.0, share);
    let score =
        |point: usize| trace[point].1 + trace.get(point + 1).map_or(0.0, |next| beyond * (next.1 - trace[point].1));
    Some(Mean::of((last + 1 - (last + 1).div_ceil(5)..=last).map(score)).value)
}

fn final_score(trace: &Trace) -> f64 {
    score_at(trace, |cost| cost.generations, f64::INFINITY).expect("a trace has a point")
}

/// The closest curve that never falls, by pooling adjacent violators. A lucky point so counts for little, as with
/// smoothing, but a steep rise stays as steep as it is.
fn rising(trace: &Trace) -> Vec<f64> {
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for &(_, score) in trace {
        let mut pool = (score, 1);
        while let Some((sum, count)) = pools.pop_if(|(sum, count)| *sum / *count as f64 > pool.0 / pool.1 as f64) {
            pool = (pool.0 + sum, pool.1 + count);
        }
        pools.push(pool);
    }
    pools.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count)).collect()
}

/// The cost at which a run crosses a level, between two of its points.
fn crossing(trace: &Trace, level: f64) -> Option<Cost> {
    let scores = rising(trace);
    let after = scores.iter().position(|&score| score >= level)?;
    let Some(before) = after.checked_sub(1) else { return Some(trace[0].0) };
    let share = (level - scores[before]) / (scores[after] - scores[before]);
    let between =
        |part: fn(Cost) -> f64| part(trace[before].0) + share * (part(trace[after].0) - part(trace[before].0));
    let [generations, games, cpu_seconds] = PARTS.map(between);
    Some(Cost { generations, games, cpu_seconds })
}

/// A finding for each arm, from the traces of its runs. The level lies a `share` of the way from the mean first score
/// of all the runs to their mean final score.
pub fn compare(arms: &[Vec<Trace>], share: f64) -> Vec<Finding> {
    let first_score = |traces: &[Trace]| Mean::of(traces.iter().map(|trace| trace[0].1)).value;
    let all = arms.concat();
    let level = first_score(&all) + share * (Mean::of(all.iter().map(final_score)).value - first_score(&all));
    let mut reference = None;
    let finding = |traces: &Vec<Trace>| {
        let crossings: Vec<Option<Cost>> = traces.iter().map(|trace| crossing(trace, level)).collect();
        let costs = || crossings.iter().zip(traces).map(|(cost, trace)| cost.unwrap_or(trace[trace.len() - 1].0));
        let means @ [generations, games, cpu_seconds] = PARTS.map(|part| Mean::of(costs().map(part)));
        // What a run has spent in vain is no cost of reaching the level.
        let costs = (level > first_score(&all) && crossings.iter().all(Option::is_some)).then_some(means);
        let ratio = |part: usize, reference: Option<[Mean; 3]>| Some(reference?[part].value / costs?[part].value);
        let reference = *reference.get_or_insert(costs);
        Finding {
            runs: traces.len() as u32,
            reached: crossings.iter().flatten().count() as u32,
            first_score: first_score(traces),
            final_score: Mean::of(traces.iter().map(final_score)),
            level,
            generations,
            games,
            cpu_seconds,
            ratios: [0, 1, 2].map(|part| ratio(part, reference).filter(|ratio| ratio.is_finite())),
        }
    };
    arms.iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trace(scores: &[f64]) -> Trace {
        let cost = |generations: f64| Cost { generations, games: 100.0 * generations, cpu_seconds: 2.0 * generations };
        (0..).map(f64::from).map(cost).zip(scores.iter().copied()).collect()
    }

    #[test]
    fn arms_share_a_level_and_cross_it_between_points() {
        let slow = trace(&[0.0, 0.2, 0.4, 0.6, 0.8]);
        let fast = trace(&[0.0, 1.0, 1.2, 1.2, 1.2]);
        let findings = compare(&[vec![slow], vec![fast], vec![trace(&[0.0, 0.1, 0.1, 0.1, 0.1])]], 0.5);
        let close = |a: f64, b: f64| assert!((a - b).abs() < 1e-9, "{a} is not {b}");
        close(findings[1].level, 0.35);
        close(findings[0].games.value, 175.0);
        close(findings[1].ratios[2].unwrap(), 5.0);
        assert_eq!((findings[2].reached, findings[2].generations.value), (0, 4.0));
    }

    #[test]
    fn an_arm_that_never_gets_there_and_a_group_that_falls_have_no_ratios() {
        let long = vec![trace(&[0.0, 0.2, 0.4, 0.6, 0.8])];
        let short = vec![trace(&[0.0, 0.1])];
        assert_eq!(compare(&[long.clone(), short.clone()], 0.7)[1].ratios, [None; 3]);
        assert_eq!(compare(&[short, long], 0.7)[1].ratios, [None; 3]);
        let falling = [trace(&[0.1, 0.5, 0.5]), trace(&[0.9, 0.2, 0.1])].map(|mut trace| vec![trace.split_off(1)]);
        assert!(compare(&falling, 0.7).iter().all(|finding| finding.ratios == [None; 3]));
    }

    #[test]
    fn a_lucky_point_does_not_reach_the_level() {
        assert!(crossing(&trace(&[0.0, 0.6, 0.1, 0.2, 0.7]), 0.5).unwrap().generations > 3.0);
    }

    #[test]
    fn the_margin_is_that_of_students_t() {
        assert!((Mean::of([1.0, 2.0, 3.0, 4.0, 5.0]).margin.unwrap() - 1.963_243).abs() < 1e-5);
        assert_eq!(Mean::of([1.0]).margin, None);
    }
}
