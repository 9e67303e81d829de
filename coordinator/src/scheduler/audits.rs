//! An audit needs a second worker. Where none is worth waiting for, the coordinator does the job, if it has the tables for that.

use super::round::ScheduledRound;
use super::{Connected, LeaseId, Scheduler, StreamId, round_of};

/// Whether these streams are of two workers or more.
pub(super) fn are_several<'a>(streams: impl Iterator<Item = &'a Connected>) -> bool {
    let mut workers = streams.map(|stream| stream.worker.id);
    workers.next().is_some_and(|first| workers.any(|other| other != first))
}

impl Scheduler {
    /// Refers every waiting audit of a round that has only one trusted worker who can do it and answers.
    pub(super) fn refer_stranded_audits(&mut self) {
        for (&id, queue) in &mut self.queues {
            let is_stranded = |round: &ScheduledRound| {
                let able = self.streams.iter().filter(|&(&id, stream)| round.can_go_to(id, &stream.abilities));
                let is_trusted =
                    |stream: &&Connected| stream.answers() && !stream.is_in_doubt((id, queue), round.terms.priority);
                round.can_be_refereed(&self.own_abilities)
                    && !are_several(able.map(|(_, stream)| stream).filter(is_trusted))
            };
            let stranded = queue.rounds.iter().filter(|(_, round)| round.waiting() > 0 && is_stranded(round));
            for round in Vec::from_iter(stranded.map(|(&id, _)| id)) {
                let verdicts = queue.rounds.get_mut(&round).map(ScheduledRound::refer_waiting).unwrap_or_default();
                queue.announce(round, verdicts);
            }
        }
    }

    /// Has the jobs of a lease audited, whatever the share.
    pub fn demand_audit(&mut self, stream: StreamId, lease: LeaseId) {
        let mut leases = self.streams.get(&stream).into_iter().flat_map(|stream| &stream.leases);
        if let Some(lease) = leases.find(|held| held.id == lease)
            && let Some(round) = round_of(&mut self.queues, lease)
        {
            lease.jobs.iter().for_each(|&job| round.audit(job));
        }
    }

    /// Whether some round needs endgame tables that the coordinator is not known to have.
    pub fn lacks_tables(&self) -> bool {
        self.rounds().any(|(_, round)| !round.can_be_refereed(&self.own_abilities))
    }
}
