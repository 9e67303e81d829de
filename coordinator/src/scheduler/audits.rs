//! An audit needs a second worker. Where none is worth waiting for, the coordinator plays the game.

use super::Scheduler;
use super::job::Job;

impl Scheduler {
    /// Refers every waiting audit of a round that has only one trusted worker who can play it and answers.
    pub(super) fn refer_stranded_audits(&mut self) {
        for (&id, queue) in &mut self.queues {
            let is_stranded = |job: &Job| {
                let trusted = self
                    .streams
                    .values()
                    .filter(|stream| stream.answers(job.needs) && !stream.is_in_doubt((id, queue), job.purpose));
                let mut workers = trusted.map(|stream| stream.worker.id);
                !workers.next().is_some_and(|first| workers.any(|other| other != first))
            };
            let stranded: Vec<_> =
                queue.jobs.iter().filter(|(_, job)| job.waiting() > 0 && is_stranded(job)).map(|(&id, _)| id).collect();
            for job in stranded {
                let verdicts = queue.jobs.get_mut(&job).map(Job::refer_waiting).unwrap_or_default();
                queue.announce(job, verdicts, &self.metrics);
            }
        }
    }
}
