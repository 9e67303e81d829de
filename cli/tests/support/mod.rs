//! Real processes and real databases for the tests and benchmarks. Everything listens on loopback, and is stopped by
//! its own process id when it is dropped.
#![allow(dead_code, clippy::unwrap_used)]

pub mod cluster;
pub mod games;
pub mod http;
pub mod peers;
pub mod postgres;
pub mod process;
pub mod reference;
pub mod site;
pub mod wire;
pub mod workers;

use std::net::TcpListener;
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::{Duration, Instant};

/// Polls until `probe` gives something. The limit is there to end a hung test, not to measure anything.
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        // Most probes start a process, so a long wait looks less often.
        std::thread::sleep((began.elapsed() / 10).clamp(Duration::from_millis(25), Duration::from_millis(250)));
    }
}

pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()));
}

/// A free port below the range of outgoing connections, so that it stays free while its server restarts.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let next = || 15_000 + (std::process::id() % 40) as u16 * 400 + TAKEN.fetch_add(1, Ordering::Relaxed) % 400;
    std::iter::repeat_with(next).take(400).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}
