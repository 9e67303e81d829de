//! Which players workers can play for.

use blondie_engine::{Contestant, Player};
use blondie_proto::MAX_GENOME_BYTES;

/// Refuses a player that workers cannot play for, with the reason.
pub fn check_for_workers(label: &str, contestant: &Contestant) -> Result<(), String> {
    if matches!(contestant.player(), Player::External(_)) {
        return Err(format!("{label} is an external engine, which never runs on workers"));
    } else if contestant.genomes().any(|genome| genome.as_bytes().len() > MAX_GENOME_BYTES) {
        return Err(format!("{label} is over the {MAX_GENOME_BYTES} bytes that a worker can be sent"));
    }
    contestant.player().check_storable().map_err(|error| format!("{label}: {error}"))
}
