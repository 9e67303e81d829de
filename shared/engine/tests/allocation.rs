//! The search allocates nothing.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use blondie_draughts::{Position, Variant};
use blondie_engine::{Architecture, Contestant, Engine, Genome, Kernel, Random, SearchSettings};

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: both methods pass their arguments on to the system allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the contract of `alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the contract of `dealloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_deep_search_allocates_only_the_list_of_root_moves() {
    let architecture = Architecture::new(Variant::english(), &[], &[40, 10]).unwrap();
    let mut random = Random::new(1, 0, "test", 0);
    let weights: Vec<f32> = (0..1742).map(|_| random.uniform() as f32 - 0.5).collect();
    let genome = Genome::new(&architecture, 2.0, &weights).unwrap();
    let at_depth = |depth| Contestant::network(genome.clone(), SearchSettings::new(depth, true).unwrap());
    let mut engine = Engine::new(Kernel::best());
    let start = Position::start(Variant::english());
    engine.choose(&at_depth(1), &start, &mut random);

    let deep = at_depth(9);
    let before = ALLOCATIONS.get();
    assert_eq!(start.legal_moves().len(), 7);
    let for_the_list = ALLOCATIONS.get() - before;
    engine.choose(&deep, &start, &mut random);
    assert!(engine.evaluations() > 5000);
    assert_eq!(ALLOCATIONS.get() - before, 2 * for_the_list);
}
