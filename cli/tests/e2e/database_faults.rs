//! A Postgres that restarts, crashes and fills up, and connections that go silent.

use std::io::Write;
use std::process::Command;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use crate::support::cluster::{Cluster, Coordinator, QUICK};
use crate::support::postgres::{PASSWORD, Postgres};
use crate::support::process::Signal;
use crate::support::reference::assert_undisturbed;
use crate::support::site::Site;
use crate::support::until;
use crate::support::workers::RUNTIME;

#[test]
fn postgres_restarts_and_crashes_without_a_gap() {
    let mut cluster = Cluster::start("");
    let _workers = cluster.workers(2);
    for signal in [Signal::SIGINT, Signal::SIGQUIT] {
        cluster.site.advance("main", 2);
        let (committed, failures) =
            (cluster.site.generations("main"), cluster.coordinator.metric("database_failures_total"));
        let postgres = cluster.site.postgres.as_mut().unwrap();
        postgres.stop(signal);
        until("the coordinator has tried again", || {
            cluster.coordinator.metric("database_failures_total") >= failures + 2.0
        });
        postgres.resume();
        assert!(cluster.site.generations("main") >= committed);
    }
    cluster.finish();
    let log = cluster.coordinator.process.log();
    assert!(log.contains("cannot open postgres://") && log.contains("keeps trying") && !log.contains(PASSWORD));
}

#[test]
fn a_refused_row_fails_its_run_alone_until_the_cause_is_gone() {
    for site in Site::both() {
        let cluster = Cluster::start_at(site, "");
        let (site, _workers) = (&cluster.site, cluster.workers(2));
        let (refuse, allow) = match site.postgres {
            Some(_) => (
                "ALTER TABLE standings ADD CONSTRAINT picky CHECK (run_id <> 2 OR generation <> 3)",
                "ALTER TABLE standings DROP CONSTRAINT picky",
            ),
            None => (
                "CREATE TRIGGER picky BEFORE INSERT ON standings WHEN NEW.run_id = 2 AND NEW.generation = 3
                 BEGIN SELECT RAISE(ABORT, 'picky'); END",
                "DROP TRIGGER picky",
            ),
        };
        site.tamper(refuse);
        site.run(&format!("run start {QUICK} --name side --generations 5")).succeeds();
        site.wait_for("side", "state", "failed");
        let shown = site.run("run show side").succeeds();
        assert!(shown.contains("the database refused a row") && shown.contains("picky"), "{shown}");
        assert!(site.generations("side") < 3);
        site.advance("main", 2);

        site.tamper(allow);
        site.run("run resume side").succeeds();
        site.wait_for("side", "state", "done");
        assert_undisturbed(site, "side");
        cluster.finish();
        assert_eq!(cluster.coordinator.metric("database_failures_total"), 0.0);
    }
}

/// A small file system in memory, which needs root.
struct SmallDisk(tempfile::TempDir);

impl SmallDisk {
    fn mount() -> Option<Self> {
        let folder = tempfile::TempDir::new().unwrap();
        let mounted =
            Command::new("mount").args(["-t", "tmpfs", "-o", "size=160m", "tmpfs"]).arg(folder.path()).output();
        mounted.is_ok_and(|output| output.status.success()).then(|| Self(folder))
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(self.0.path()).status();
    }
}

#[test]
fn a_full_disk_stalls_the_run_until_it_is_freed() {
    let Some(disk) = SmallDisk::mount() else {
        assert!(std::env::var_os("CI").is_none(), "CI must be able to mount a tmpfs");
        // Past the test harness's capture, so that it shows.
        return writeln!(std::io::stderr(), "SKIPPED: the full-disk test needs root, to mount a tmpfs").unwrap();
    };
    let mut cluster =
        Cluster::start_at(Site { postgres: Some(Postgres::start_in(disk.0.path())), ..Site::sqlite() }, "");
    let _workers = cluster.workers(2);
    cluster.site.advance("main", 2);
    let ballast = disk.0.path().join("ballast");
    assert_eq!(std::fs::write(&ballast, vec![1; 160 << 20]).unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    cluster.coordinator.process.wait_for_log("No space left on device");
    until("it has failed more than once", || cluster.coordinator.metric("database_failures_total") >= 3.0);
    std::fs::remove_file(ballast).unwrap();
    cluster.site.postgres.as_mut().unwrap().resume();
    cluster.finish();
}

/// Forwards connections to a port on loopback. Those that are open when it is cut stay open, and carry nothing more.
struct Wire {
    port: u16,
    cuts: watch::Sender<()>,
}

impl Wire {
    fn to(target: u16) -> Self {
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (port, (cuts, mut watcher)) = (listener.local_addr().unwrap().port(), watch::channel(()));
        RUNTIME.spawn(async move {
            while let (Ok((mut near, _)), Ok(_)) = (listener.accept().await, watcher.has_changed()) {
                watcher.mark_unchanged();
                let mut cut = watcher.clone();
                tokio::spawn(async move {
                    let mut far = TcpStream::connect(("127.0.0.1", target)).await.unwrap();
                    [&near, &far].iter().for_each(|stream| stream.set_nodelay(true).unwrap());
                    tokio::select! {
                        _ = tokio::io::copy_bidirectional(&mut near, &mut far) => return,
                        _ = cut.changed() => {}
                    }
                    while cut.changed().await.is_ok() {}
                });
            }
        });
        Self { port, cuts }
    }

    fn cut(&self) {
        self.cuts.send_replace(());
    }
}

#[test]
fn a_silent_connection_to_postgres_is_given_up() {
    let site = Site::postgres();
    let wire = Wire::to(site.server().port);
    let flags = format!("{QUICK} --name main --generations 100000 --database {}", Postgres::url_on(wire.port));
    let cluster = Cluster { coordinator: Coordinator::start(&site, &flags), site };
    let worker = cluster.worker();
    cluster.site.advance("main", 2);
    wire.cut();
    // Games played now would only be lost with the term.
    drop(worker);
    cluster.coordinator.process.wait_for_log("the database does not answer");
    let _worker = cluster.worker();
    cluster.finish();
}

#[test]
fn a_silent_connection_to_a_worker_is_given_up_at_both_ends() {
    let cluster = Cluster::start("");
    let wire = Wire::to(cluster.coordinator.port);
    let worker = cluster.site.spawn(&format!("worker --coordinator 127.0.0.1:{}", wire.port));
    cluster.site.advance("main", 2);
    wire.cut();
    cluster.coordinator.process.wait_for_log("lost a worker");
    worker.wait_for_log("trying again");
    cluster.finish();
}

#[test]
fn a_backup_taken_during_a_run_resumes_it() {
    let cluster = Cluster::start("");
    let worker = cluster.worker();
    cluster.site.advance("main", 2);
    let restored = cluster.site.server().back_up_and_restore("restored");
    drop(worker);
    let limit = cluster.site.generations("main") + 2;
    let finish_in = |database: &str| {
        cluster.site.json(&format!("evolve --name main --generations {limit} --database {database}"))["digest"].clone()
    };
    let from_backup = finish_in(&restored);
    assert_eq!(
        cluster.site.json(&format!("evolve {QUICK} --generations {limit} --database fresh.db"))["digest"],
        from_backup
    );
}
