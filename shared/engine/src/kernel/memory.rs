//! Memory that a search reads at random places, where the wait for a cache line costs more than the work on it.

use std::alloc::{Layout, handle_alloc_error};
use std::ops::Deref;
use std::sync::atomic::AtomicU64;

use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

/// One cache line that threads share, as four pairs of words.
#[repr(C, align(64))]
pub(crate) struct SharedLine(pub [[AtomicU64; 2]; 4]);

/// Many shared lines. They lie on huge pages where Linux has those, which spares most reads a walk of the page tables.
pub(crate) struct SharedLines {
    lines: *mut [SharedLine],
    _map: Option<MmapMut>,
}

// SAFETY: the lines are atomic, and lie in a map that this value owns.
unsafe impl Send for SharedLines {}
// SAFETY: as above.
unsafe impl Sync for SharedLines {}

impl Default for SharedLines {
    fn default() -> Self {
        Self { lines: std::ptr::slice_from_raw_parts_mut(std::ptr::dangling_mut(), 0), _map: None }
    }
}

impl SharedLines {
    /// So many lines of zeros. The system has handed over their memory when this returns.
    pub fn new(count: usize) -> Self {
        let layout = Layout::array::<SharedLine>(count).expect("a table's size is limited");
        let is_huge = layout.size() >= HUGE_PAGE;
        let slack = if is_huge { HUGE_PAGE } else { 0 };
        let mut map = MmapMut::map_anon(layout.size() + slack).unwrap_or_else(|_| handle_alloc_error(layout));
        let start = if is_huge { map.as_ptr().align_offset(HUGE_PAGE) } else { 0 };
        #[cfg(target_os = "linux")]
        let _ = map.advise_range(memmap2::Advice::HugePage, start, layout.size());
        let lines = std::ptr::slice_from_raw_parts_mut(map[start..].as_mut_ptr().cast(), count);
        let mut new = Self { lines, _map: Some(map) };
        new.clear();
        new
    }

    pub fn clear(&mut self) {
        // SAFETY: the lines are this value's own, and zeros are valid words.
        unsafe { self.lines.cast::<SharedLine>().write_bytes(0, self.lines.len()) };
    }
}

impl Deref for SharedLines {
    type Target = [SharedLine];

    #[inline(always)]
    fn deref(&self) -> &[SharedLine] {
        // SAFETY: a map begins at a page, so the lines are aligned. The map lives as long as `self`.
        unsafe { &*self.lines }
    }
}

/// Has the CPU fetch a value's cache line, and does not wait for it.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    // SAFETY: every x86-64 has SSE, and a prefetch changes nothing.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>((&raw const *value).cast());
    }
    // SAFETY: a prefetch changes nothing.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) value, options(nostack, readonly, preserves_flags));
    }
}
