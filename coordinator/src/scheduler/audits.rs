//! An audit needs a second worker. Where none is worth waiting for, the coordinator plays the game.

use std::collections::BTreeMap;

use super::job::Job;
use super::{Link, LinkId, Queue, QueueId, Scheduler, pace};
use crate::metrics::Metrics;

impl Scheduler {
    /// Refers every waiting audit of a round that only one worker can play and answers for.
    pub(super) fn refer_stranded_audits(&mut self) {
        let is_stranded = |job: &Job| {
            let mut answering = self.links.values().filter(|link| link.answers(job.needs)).map(|link| link.worker.id);
            !answering.next().is_some_and(|first| answering.any(|other| other != first))
        };
        self.queues.values_mut().for_each(|queue| queue.refer_waiting(is_stranded, &self.metrics));
    }

    /// Refers the waiting audits that would be left to very slow workers. Those are never overdue by their own pace,
    /// yet a round would wait while they played its audited games one after another. This looks at every worker for
    /// every round, so it runs on the tick and not on each dispatch.
    pub(super) fn refer_crawling_audits(&mut self) {
        for (&id, queue) in &mut self.queues {
            queue.refer_waiting(|job| all_but_one_crawl(&self.links, id, job), &self.metrics);
        }
    }
}

impl Queue {
    fn refer_waiting(&mut self, wanted: impl Fn(&Job) -> bool, metrics: &Metrics) {
        let jobs = self.jobs.iter_mut().filter(|(_, job)| job.waiting() > 0 && wanted(job));
        let referred: Vec<_> = jobs.map(|(&id, job)| (id, job.refer_waiting())).collect();
        referred.into_iter().for_each(|(id, verdicts)| self.announce(id, verdicts, metrics));
    }
}

/// Whether one thread of the fastest worker, which stands for the coordinator's, plays these games far faster than all
/// other workers together. A worker that has not shown its pace is taken to be fast.
fn all_but_one_crawl(links: &BTreeMap<LinkId, Link>, queue: QueueId, job: &Job) -> bool {
    let answering = links.values().filter(|link| link.answers(job.needs));
    let paced = answering.map(|link| (&link.worker, link.paces.get(&(queue, job.purpose)).and_then(|pace| pace.0)));
    let known = paced.clone().filter_map(|(worker, seconds)| Some((worker.id, seconds?)));
    let Some((fastest, its_seconds)) = known.min_by(|a, b| a.1.total_cmp(&b.1)) else { return false };
    let others = paced.filter(|(worker, _)| worker.id != fastest);
    let games_a_second: f64 =
        others.map(|(worker, seconds)| seconds.map_or(f64::INFINITY, |seconds| worker.threads as f64 / seconds)).sum();
    games_a_second * its_seconds * pace::SLACK < 1.0
}
