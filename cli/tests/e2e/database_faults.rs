//! A Postgres that restarts, crashes and fills up, and connections that are slow or go silent.

use std::io::Write;
use std::process::Command;

use crate::support::cluster::{Cluster, Coordinator, QUICK};
use crate::support::postgres::{PASSWORD, Postgres};
use crate::support::process::Signal;
use crate::support::reference::assert_undisturbed;
use crate::support::site::{BLONDIE, Site};
use crate::support::until;
use crate::support::wire::Wire;

#[test]
fn postgres_restarts_and_crashes_without_a_gap() {
    let mut cluster = Cluster::start("");
    let _workers = cluster.workers(2);
    for signal in [Signal::SIGINT, Signal::SIGQUIT] {
        cluster.site.advance("main", 2);
        let committed = cluster.site.generations("main");
        let failures = cluster.coordinator.metric("database_failures_total");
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
        let site = &cluster.site;
        let _workers = cluster.workers(2);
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

/// The checkpoint of generation 11 takes the link longer than a lease lasts.
#[test]
fn a_slow_link_only_slows_a_run_and_a_leader_that_freezes_on_it_is_replaced() {
    let site = Site::postgres();
    let wire = Wire::limited(site.server().port, 2e6);
    site.run(
        "run start genetic-10x10 --name main --generations 12 --set game.move_limit=3 --set population.survivors=0.5",
    )
    .succeeds();
    let flags = format!("--database {}", Postgres::url_on(wire.port));
    let first = Coordinator::leading(&site, &flags);
    let second = Coordinator::start(&site, &flags);
    let _worker = site.spawn(&format!("worker --coordinator {},{}", first.url(), second.url()));
    let long_commits = "SELECT count(*) FROM pg_stat_activity
                        WHERE query LIKE 'INSERT INTO uploads%' AND now() - xact_start > '3.5 s'";
    until("a commit has outlasted the lease", || site.server().psql(long_commits) == "1");
    assert_eq!((site.show("main")["workers"].as_u64(), second.metric("leader")), (Some(1), 0.0));
    assert_eq!(first.metric("database_failures_total"), 0.0);

    first.process.signal(Signal::SIGSTOP);
    second.wait_for_lead();
    first.process.signal(Signal::SIGCONT);
    site.wait_for("main", "state", "done");
    assert_eq!(second.metric("database_failures_total"), 0.0);
    assert!(site.number("SELECT MAX(length(state)) FROM checkpoints") > 10e6);
    assert_eq!(site.number("SELECT COUNT(*) FROM uploads"), 0.0);
    site.run("run verify main").succeeds();
}

#[test]
fn a_statement_that_outlasts_the_deadline_is_waited_for_the_next_time() {
    let cluster = Cluster::start("");
    cluster.site.tamper(
        "CREATE FUNCTION dawdle() RETURNS trigger AS 'BEGIN PERFORM pg_sleep(10.5); RETURN NEW; END' LANGUAGE plpgsql;
         CREATE TRIGGER dawdle BEFORE INSERT ON generations FOR EACH ROW WHEN (NEW.generation = 2) EXECUTE FUNCTION dawdle()",
    );
    cluster.site.run("run extend main --generations 3").succeeds();
    let _worker = cluster.worker();
    cluster.coordinator.process.wait_for_log("the database does not answer");
    cluster.site.wait_for("main", "state", "done");
    assert_undisturbed(&cluster.site, "main");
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

#[test]
fn commands_outlast_a_server_that_ends_idle_sessions() {
    let site = Site::postgres();
    let evolve = "evolve blondie-1999 --generations 1 --set population.parents=1 --set curve.games=0";
    site.run(&format!("{evolve} --name deep --set fitness.games=1 --set search.depth=9")).succeeds();
    site.write("slow.sh", format!("sleep 1\nexec {BLONDIE} hub random --variant english\n"));
    site.tamper("ALTER DATABASE postgres SET idle_session_timeout = '50ms'");
    site.run("run verify deep").succeeds();
    site.run("measure deep --against 'hub:sh slow.sh' --games 2").succeeds();
    assert!(site.run("export deep -o -").succeeds().contains("[Result"));
}
