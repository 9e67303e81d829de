//! Which runs belong to a study, and what it has found.

use blondie_methods::Subject;
use blondie_ratings::{Cost, Difference, Finding, Trace};

use crate::value::{Value, decode_fields, values};
use crate::{Database, Run, RunName, StoreError};

/// One arm of one group of a study, as it is stored.
#[derive(Clone, Debug)]
pub struct StudyArm {
    /// The name of the arm's group.
    pub group: String,
    /// The arm's own name.
    pub name: String,
    /// The arm's runs, which need not exist yet.
    pub runs: Vec<RunName>,
}

/// What a generation cost, and its score if it was measured.
struct Step {
    generation: u32,
    games: u64,
    cpu_seconds: Option<f64>,
    score: Option<f64>,
}

decode_fields!(Step: generation, games, cpu_seconds, score);

impl Database {
    /// Stores a study in place of any earlier one of that name. Once it is done it has a finding for each arm, and the
    /// `differences` between its arms, which count the arms through all groups.
    pub async fn store_study(
        &mut self,
        study: &RunName,
        arms: &[StudyArm],
        findings: &[Finding],
        differences: &[Difference],
    ) -> Result<(), StoreError> {
        let mut members = Vec::<Value>::new();
        let mut found = Vec::<Value>::new();
        for (index, StudyArm { group, name, runs }) in arms.iter().enumerate() {
            let key = values![study, index as u32 + 1, group.clone(), name.clone()];
            members.extend(runs.iter().flat_map(|run| key.clone().into_iter().chain(values![run])));
            if let Some(finding) = findings.get(index) {
                let Finding { runs, reached, first_score, final_score, level, .. } = *finding;
                found.extend(key);
                found.extend(values![runs, reached, first_score, final_score.value, final_score.margin, level]);
                let costs = [finding.generations, finding.games, finding.cpu_seconds];
                found.extend(costs.into_iter().flat_map(|mean| values![mean.value, mean.margin]));
                found.extend(finding.ratios.map(Value::from));
            }
        }
        let compare = |&Difference { arm, baseline, budget, spent, score, verdict, seeds_needed, .. }: &Difference| {
            let key = values![study, arm as u32 + 1, baseline as u32 + 1, budget.name()];
            key.into_iter().chain(values![spent, score.value, score.margin, verdict.name(), seeds_needed])
        };
        let compared = differences.iter().flat_map(compare).collect();
        self.begin().await?;
        let stored = async {
            for (table, width, rows) in
                [("study_members", 5, members), ("study_findings", 19, found), ("study_comparisons", 9, compared)]
            {
                self.execute(&format!("DELETE FROM {table} WHERE study = $1"), &values![study]).await?;
                self.insert(&format!("INSERT INTO {table}"), "ON CONFLICT DO NOTHING", width, rows).await?;
            }
            Ok(())
        }
        .await;
        self.end(stored).await
    }

    /// The group and the arm that a run belongs to, as one name, if it is a study's.
    pub async fn arm_of(&mut self, run: &Run) -> Result<Option<String>, StoreError> {
        let sql = "SELECT group_name, arm FROM study_members WHERE run = $1 ORDER BY study LIMIT 1";
        let found = self.fetch_one::<(String, String)>(sql, &values![run.name()]).await?;
        Ok(found.map(|(group, arm)| if group.is_empty() { arm } else { format!("{group}: {arm}") }))
    }

    /// The scores on a run's curve up to a generation, by generation, and each score with what it had cost. The parents
    /// that begin a generation have cost only the generations before it.
    pub async fn trace(&mut self, run: &Run, subject: Subject, last: u32) -> Result<(Vec<u32>, Trace), StoreError> {
        let sql = "SELECT h.generation, h.games, cpu_seconds, score FROM generation_history h
                   LEFT JOIN performance_curve c ON c.run = h.run AND c.generation = h.generation AND subject = $2
                   WHERE h.run = $1 AND h.generation <= $3 ORDER BY h.generation";
        let rows = self.fetch(sql, &values![run.name(), subject, last]).await?;
        let mut spent = Cost::default();
        let mut points = Vec::new();
        for Step { generation, games, cpu_seconds, score } in rows {
            let before = spent;
            spent.generations += 1.0;
            spent.games += games as f64;
            spent.cpu_seconds += cpu_seconds.unwrap_or_default();
            let cost = if subject == Subject::Parents { before } else { spent };
            points.extend(score.map(|score| (generation, (cost, score))));
        }
        Ok(points.into_iter().unzip())
    }
}
