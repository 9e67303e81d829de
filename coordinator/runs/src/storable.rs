//! Which players workers can play for.

use blondie_engine::{Contestant, Player};
use blondie_proto::MAX_GENOME_BYTES;

use crate::Refusal;
use crate::error::refuse;

/// Refuses a player that workers cannot play for.
pub fn check_for_workers(label: &str, contestant: &Contestant) -> Result<(), Refusal> {
    if matches!(contestant.player(), Player::External(_)) {
        refuse!("{label} is an external engine, which never runs on workers");
    } else if contestant.genomes().any(|genome| genome.as_bytes().len() > MAX_GENOME_BYTES) {
        refuse!("{label} is over the {MAX_GENOME_BYTES} bytes that a worker can be sent");
    }
    contestant.player().check_storable().map_err(|error| Refusal::new(format!("{label}: {error}")))
}
