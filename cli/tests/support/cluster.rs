//! A coordinator process on Postgres, with a run called `main` that goes on until a test ends it.

use super::http::ask;
use super::process::Process;
use super::reference::assert_undisturbed;
use super::site::Site;
use super::{free_port, until};

/// The published recipe with a shallower search, so that a test sees many generations.
pub const QUICK: &str = "blondie-1999 --set search.depth=3";

pub struct Coordinator {
    pub process: Process,
    pub port: u16,
}

impl Coordinator {
    pub fn start(site: &Site, flags: &str) -> Self {
        Self::start_on(site, free_port(), flags)
    }

    pub fn start_on(site: &Site, port: u16, flags: &str) -> Self {
        let process = site.spawn(&format!("coordinator --listen 127.0.0.1:{port} {flags}"));
        process.wait_for_log("listening");
        Self { process, port }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// A figure from `/metrics`, named without `blondie_`.
    pub fn metric(&self, name: &str) -> f64 {
        let (_, page) = ask(self.port, "/metrics", "", "");
        page.lines().find_map(|line| line.strip_prefix(&format!("blondie_{name} "))).unwrap().parse().unwrap()
    }

    pub fn wait_for_lead(&self) {
        until("the coordinator leads", || self.metric("leader") == 1.0);
    }

    pub fn wait_for_workers(&self, count: usize) {
        until(&format!("{count} workers are connected"), || self.metric("workers") == count as f64);
    }
}

pub struct Cluster {
    pub coordinator: Coordinator,
    pub site: Site,
}

impl Cluster {
    pub fn start(flags: &str) -> Self {
        Self::start_at(Site::postgres(), flags)
    }

    pub fn start_at(site: Site, flags: &str) -> Self {
        site.run(&format!("run start {QUICK} --name main --generations 100000")).succeeds();
        let coordinator = Coordinator::start(&site, flags);
        coordinator.wait_for_lead();
        Self { coordinator, site }
    }

    pub fn worker(&self) -> Process {
        self.site.spawn(&format!("worker --coordinator {}", self.coordinator.url()))
    }

    pub fn workers(&self, count: usize) -> Vec<Process> {
        (0..count).map(|_| self.worker()).collect()
    }

    /// Asserts that the run still moves by itself, then lets it finish and compares it with an undisturbed one.
    #[track_caller]
    pub fn finish(&self) {
        self.site.advance("main", 3);
        let limit = || self.site.generations("main") + 10;
        until("the run takes a limit", || {
            self.site.run(&format!("run extend main --generations {}", limit())).code == Some(0)
        });
        self.site.wait_for("main", "state", "done");
        assert_undisturbed(&self.site, "main");
    }
}
