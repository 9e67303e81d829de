//! Whether this machine has the memory for the hash tables that players name.

use super::Contestant;
use crate::spec::{PlayerError, SearchSettings};

/// The bytes that this process can still fill, within the limit of its container if it has one.
pub fn free_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let of_container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    // A system that hides its memory tells 0 for all of it.
    let of_machine = if system.total_memory() == 0 { u64::MAX } else { system.available_memory() };
    of_machine.min(of_container.unwrap_or(u64::MAX))
}

/// Refuses hash tables of so many megabytes in all if they do not fit. A search that finds that out ends the process.
pub fn check_hash_memory(megabytes: u64) -> Result<(), PlayerError> {
    let bytes = megabytes << 20;
    // The free memory does not show a limit on the process, such as that of `ulimit -v`.
    let is_granted = |bytes| std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    let fits = bytes == 0 || bytes <= free_memory() && usize::try_from(bytes).is_ok_and(is_granted);
    if fits { Ok(()) } else { Err(PlayerError::Memory(megabytes)) }
}

impl Contestant {
    /// The size that the contestant names for its hash table, or 0.
    pub fn hash_megabytes(&self) -> u64 {
        self.player().search().and_then(SearchSettings::hash_megabytes).map_or(0, u64::from)
    }
}
