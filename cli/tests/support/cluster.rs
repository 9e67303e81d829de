//! A coordinator process on Postgres, with a run called `main` that goes on until a test ends it.

use super::http::ask;
use super::process::Process;
use super::reference::assert_undisturbed;
use super::site::Site;
use super::workers::ScriptedWorker;
use super::{free_port, until};

/// The published recipe with a shallower search, so that a test sees many generations.
pub const QUICK: &str = "blondie-1999 --set search.depth=3";

/// Why a run waits when only workers of an older release are connected.
pub const NO_ABLE_WORKER: &str = "no connected worker can play its games; start one of the coordinator's release";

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

    /// Starts a command that serves, under the limit that `ulimit` sets with these flags.
    pub fn under_limit(site: &Site, ulimit_flags: &str, line: &str) -> Self {
        let port = free_port();
        let mut shell = site.limited(ulimit_flags, &format!("{line} --listen {port}"));
        let process = Process::start(&mut shell, site.folder.path());
        process.wait_for_log(&format!("http://127.0.0.1:{port}"));
        Self { process, port }
    }

    /// Starts a coordinator, and waits until it leads.
    pub fn leading(site: &Site, flags: &str) -> Self {
        let coordinator = Self::start(site, flags);
        coordinator.wait_for_lead();
        coordinator
    }

    /// Starts a worker process for this coordinator.
    pub fn worker(&self, site: &Site) -> Process {
        site.spawn(&format!("worker --coordinator {}", self.url()))
    }

    /// Connects a worker that says what a test tells it to.
    pub fn scripted(&self, name: &str) -> ScriptedWorker {
        ScriptedWorker::connect(&self.url(), ScriptedWorker::hello(name)).unwrap()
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
        Self { coordinator: Coordinator::leading(&site, flags), site }
    }

    pub fn worker(&self) -> Process {
        self.coordinator.worker(&self.site)
    }

    pub fn workers(&self, count: usize) -> Vec<Process> {
        (0..count).map(|_| self.worker()).collect()
    }

    /// Asserts that the run still moves by itself, then lets it finish and compares it with an undisturbed one.
    #[track_caller]
    pub fn finish(&self) {
        self.site.advance("main", 3);
        end_after(&self.site, 5);
    }
}

/// Ends the run `main` after some more generations, and compares it with an undisturbed one.
#[track_caller]
pub fn end_after(site: &Site, generations: u64) {
    let limit = || site.generations("main") + generations;
    until("the run takes a limit", || site.run(&format!("run extend main --generations {}", limit())).code == Some(0));
    site.wait_for("main", "state", "done");
    assert_undisturbed(site, "main");
}
