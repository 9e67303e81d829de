//! How far apart two arms of a study are once both have spent the same, and whether that is more than the luck of seeds.

use crate::findings::score_at;
use crate::{Cost, Mean, Trace};

/// In a larger group, an arm is compared with only so many of the first.
const MOST_BASELINES: usize = 32;

/// What two arms are given the same amount of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// Generations of selection.
    Generations,
    /// The games of selection.
    Games,
    /// The CPU time of those games and of the method's own work.
    CpuSeconds,
}

impl Budget {
    /// The name in SQL.
    pub fn name(self) -> &'static str {
        match self {
            Self::Generations => "generations",
            Self::Games => "games",
            Self::CpuSeconds => "cpu_seconds",
        }
    }

    fn of(self, cost: Cost) -> f64 {
        match self {
            Self::Generations => cost.generations,
            Self::Games => cost.games,
            Self::CpuSeconds => cost.cpu_seconds,
        }
    }
}

/// What a [`Difference`] allows one to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The whole interval is above zero.
    Higher,
    /// The whole interval is below zero.
    Lower,
    /// The arms had the same score on each of several seeds.
    Same,
    /// The interval includes zero, or the seeds give none.
    TooFewSeeds,
}

impl Verdict {
    /// The words in SQL.
    pub fn name(self) -> &'static str {
        match self {
            Self::Higher => "higher",
            Self::Lower => "lower",
            Self::Same => "the same",
            Self::TooFewSeeds => "too few seeds to tell",
        }
    }
}

/// One arm's score less an earlier arm's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The arm's place.
    pub arm: usize,
    /// The earlier arm's place.
    pub baseline: usize,
    /// What is equal.
    pub budget: Budget,
    /// How much of the budget: the most that every run of both arms has spent.
    pub spent: f64,
    /// The mean of the differences seed by seed, with its interval by Student's t.
    pub score: Mean,
    /// What the interval shows.
    pub verdict: Verdict,
    /// Where the seeds are too few: about how many would show a true difference of this size four times in five.
    pub seeds_needed: Option<u32>,
}

/// There is none where nothing has been measured: with a budget of nothing, or one that ends before a run's first point.
fn difference(arms: &[Vec<Trace>], [arm, baseline]: [usize; 2], budget: Budget) -> Option<Difference> {
    let totals = arms[arm].iter().chain(&arms[baseline]).map(|trace| budget.of(trace[trace.len() - 1].0));
    let spent = Some(totals.fold(f64::INFINITY, f64::min)).filter(|&spent| spent > 0.0)?;
    let score = |trace| score_at(trace, |cost| budget.of(cost), spent);
    let lead = |(own, other)| Some(score(own)? - score(other)?);
    let leads: Vec<f64> = arms[arm].iter().zip(&arms[baseline]).map(lead).collect::<Option<_>>()?;
    let mut score = Mean::of(leads.iter().copied());
    let is_same = leads.len() > 1 && leads.iter().all(|&lead| lead == 0.0);
    // Coarse scores can differ by the same amount on a few seeds, which says nothing of how much they vary.
    score.margin = score.margin.filter(|&margin| margin > 1e-12 || is_same);
    let verdict = match score.margin {
        _ if is_same => Verdict::Same,
        Some(margin) if score.value > margin => Verdict::Higher,
        Some(margin) if score.value < -margin => Verdict::Lower,
        _ => Verdict::TooFewSeeds,
    };
    // Guenther's rule for a t-test at 5% with a power of 80%.
    let seeds = leads.len() as f64;
    let variance = leads.iter().map(|lead| (lead - score.value).powi(2)).sum::<f64>() / (seeds - 1.0);
    let needed = (7.85 * variance / score.value.powi(2) + 1.92).ceil();
    let can_estimate = verdict == Verdict::TooFewSeeds && score.margin.is_some() && needed < 1e6;
    let seeds_needed = can_estimate.then(|| needed.max(seeds + 1.0) as u32);
    Some(Difference { arm, baseline, budget, spent, score, verdict, seeds_needed })
}

/// Each arm against each earlier one, at each budget. Every arm has a trace for each seed, in the same order.
pub fn differences(arms: &[Vec<Trace>]) -> Vec<Difference> {
    let pairs = (0..arms.len()).flat_map(|arm| (0..arm.min(MOST_BASELINES)).map(move |baseline| [arm, baseline]));
    let budgets = [Budget::Generations, Budget::Games, Budget::CpuSeconds];
    pairs.flat_map(|pair| budgets.map(|budget| difference(arms, pair, budget))).flatten().collect()
}

#[cfg(test)]
mod tests {
    use blondie_engine::Random;

    use super::*;

    /// A run of 20 generations, each with so many games and a second of CPU.
    fn trace(games: f64, mut score: impl FnMut(Cost) -> f64) -> Trace {
        let cost = |generations: f64| Cost { generations, games: games * generations, cpu_seconds: generations };
        (1..=20).map(f64::from).map(cost).map(|cost| (cost, score(cost))).collect()
    }

    #[test]
    fn an_arm_that_only_plays_more_games_leads_by_generation_and_not_by_game() {
        let arm = |games| [1e-4, 1.1e-4].map(|pace| trace(games, |cost| pace * cost.games)).to_vec();
        let found = differences(&[arm(100.0), arm(200.0)]);
        let figures = found.iter().map(|found| (found.budget, found.spent, (found.score.value * 1e6).round()));
        // At equal games the second arm has half as many points, whose last fifth lies half a point later.
        let expected = [
            (Budget::Generations, 20.0, 194_250.0),
            (Budget::Games, 2000.0, 5250.0),
            (Budget::CpuSeconds, 20.0, 194_250.0),
        ];
        assert_eq!(figures.collect::<Vec<_>>(), expected);
        assert_eq!(found[0].verdict, Verdict::Higher);
    }

    #[test]
    fn at_equal_generations_the_difference_is_that_of_the_final_scores() {
        let mut random = Random::new(1, 0, "study", 0);
        for points in 1..=20 {
            let mut arm = || Vec::from_iter((0..3).map(|_| trace(1.0, |_| random.uniform())[..points].to_vec()));
            let arms = [arm(), arm()];
            let findings = crate::compare(&arms, 0.7);
            let lead = findings[1].final_score.value - findings[0].final_score.value;
            assert!((differences(&arms)[0].score.value - lead).abs() < 1e-12);
        }
    }

    #[test]
    fn where_nothing_was_measured_there_is_no_difference() {
        let founders = vec![vec![(Cost::default(), 0.5)]; 2];
        assert_eq!(differences(&[founders.clone(), founders]), []);
        let arm = |games| vec![trace(games, |_| 0.5); 2];
        let budgets = Vec::from_iter(differences(&[arm(1.0), arm(100.0)]).iter().map(|found| found.budget));
        assert_eq!(budgets, [Budget::Generations, Budget::CpuSeconds]);
    }

    #[test]
    fn seeds_that_show_no_spread_give_no_verdict() {
        let verdict = |seeds: usize, lead: f64| {
            let arm = |score: f64| vec![trace(1.0, |_| score); seeds];
            differences(&[arm(0.5), arm(0.5 + lead)])[0].verdict
        };
        assert_eq!([verdict(1, 0.2), verdict(1, 0.0), verdict(2, 0.25)], [Verdict::TooFewSeeds; 3]);
        assert_eq!(verdict(2, 0.0), Verdict::Same);
    }

    /// Simulated studies, in which a run has luck that it shares with its seed, luck of its own, and 40 games a point.
    fn simulate(seeds: usize, lead: f64, studies: u64) -> Vec<Difference> {
        let study = |number| {
            let mut random = Random::new(number, seeds as u64, "study", 0);
            let mut luck = vec![0.0; 3 * seeds];
            random.fill_normal(&mut luck);
            let mut run = |arm: usize, seed: usize| {
                let height = [0.0, lead][arm] + 0.03 * f64::from(luck[seed] + luck[(arm + 1) * seeds + seed]);
                trace([100.0, 150.0][arm], |cost| {
                    let chance = 0.6 - 0.3 / cost.generations + height;
                    (0..40).filter(|_| random.uniform() < chance).count() as f64 / 40.0
                })
            };
            differences(&[0, 1].map(|arm| (0..seeds).map(|seed| run(arm, seed)).collect()))[0]
        };
        (0..studies).map(study).collect()
    }

    fn share(studies: &[Difference], holds: impl Fn(&Difference) -> bool) -> f64 {
        studies.iter().filter(|study| holds(study)).count() as f64 / studies.len() as f64
    }

    #[test]
    fn intervals_cover_the_true_difference_19_times_in_20() {
        for (seeds, lead) in [(2, 0.0), (3, 0.05), (5, 0.0), (5, 0.05), (10, 0.02)] {
            let covers =
                |study: &Difference| study.score.margin.is_none_or(|margin| (study.score.value - lead).abs() <= margin);
            let coverage = share(&simulate(seeds, lead, 2000), covers);
            println!("{seeds} seeds: {coverage}");
            // With two seeds the interval errs on the wide side.
            let most = if seeds == 2 { 0.98 } else { 0.965 };
            assert!((0.935..=most).contains(&coverage), "{seeds} seeds: {coverage}");
        }
    }

    #[test]
    fn as_many_seeds_as_it_asks_for_mostly_tell() {
        let mut asked: Vec<u32> = simulate(5, 0.04, 400).iter().filter_map(|study| study.seeds_needed).collect();
        asked.sort_unstable();
        let seeds = asked[asked.len() / 2] as usize;
        assert!(share(&simulate(seeds, 0.04, 200), |study| study.verdict == Verdict::Higher) > 0.75, "{seeds}");
    }
}
