//! Compares the arms of a study whose runs are done.

use blondie_methods::{Study, Subject};
use blondie_ratings::{Difference, Finding, compare, differences};
use blondie_store::{Database, RunName, StoreError, StudyArm};

/// What a study's runs show.
#[derive(Default)]
pub struct Comparison {
    /// One finding for each arm.
    pub findings: Vec<Finding>,
    /// The differences between the arms of each group.
    pub differences: Vec<Difference>,
    /// The curves that the arms were compared by.
    pub groups: Vec<GroupCurves>,
}

/// A run's score by generation.
type Curve = Vec<(u32, f64)>;

/// The curves of one group of arms.
pub struct GroupCurves {
    /// The group's name, which may be empty.
    pub name: String,
    /// Whose scores the curves have.
    pub subject: Subject,
    /// The score at which the arms' costs are compared.
    pub level: f64,
    /// Each arm's name, and the curves of its runs.
    pub arms: Vec<(String, Vec<Curve>)>,
}

impl Comparison {
    /// Compares the arms, and stores the result under the study's `name`.
    pub async fn store(
        database: &mut Database,
        name: &RunName,
        study: &Study,
        stored_arms: &[StudyArm],
    ) -> Result<Self, StoreError> {
        let mut all = Self::default();
        for group in &study.groups {
            let first = all.findings.len();
            let subject = group.arms[0].runs[0].main_curve().expect("a study's runs have a curve");
            let mut traces = vec![Vec::new(); group.arms.len()];
            let mut arms = Vec::new();
            for ((arm, stored), traces) in group.arms.iter().zip(&stored_arms[first..]).zip(&mut traces) {
                let mut curves = Vec::new();
                for (run, config) in stored.runs.iter().zip(&arm.runs) {
                    let run = database.run_called(run).await?;
                    let (generations, trace) = database.trace(&run, subject, config.stop().generations).await?;
                    curves.push(generations.into_iter().zip(trace.iter().map(|(_, score)| *score)).collect());
                    traces.push(trace);
                }
                arms.push((arm.name.clone(), curves));
            }
            all.findings.extend(compare(&traces, study.level));
            let renumber = |own: Difference| Difference { arm: first + own.arm, baseline: first + own.baseline, ..own };
            all.differences.extend(differences(&traces).into_iter().map(renumber));
            all.groups.push(GroupCurves { name: group.name.clone(), subject, level: all.findings[first].level, arms });
        }
        database.store_study(name, stored_arms, &all.findings, &all.differences).await?;
        Ok(all)
    }
}
