//! `run export` and `run import`.

use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::process::{Child, Stdio};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use nix::sys::signal::kill;
use nix::unistd::Pid;
use serde_json::Value;

use crate::support::cluster::Cluster;
use crate::support::peers::ROOT;
use crate::support::postgres::program;
use crate::support::process::{Process, Signal};
use crate::support::reference::assert_undisturbed;
use crate::support::site::Site;
use crate::support::{eventually, until};

const VIEWS: [&str; 9] = [
    "run_summary",
    "generation_history",
    "performance_curve",
    "individual_history",
    "game_history",
    "metric_history",
    "championship_history",
    "match_history",
    "tournament_history",
];

/// Every row of the views, in an order that no database has chosen.
fn everything(site: &Site) -> Vec<String> {
    let rows = VIEWS.iter().flat_map(|view| site.rows(&format!("SELECT * FROM {view}")));
    let mut rows: Vec<String> = rows.map(|row: Value| row.to_string()).collect();
    rows.sort();
    rows
}

fn carry(run: &str, from: &Site, to: &Site) {
    let file = to.path("run file.blondie");
    from.run(&format!("run export {run} -o '{}'", file.display())).succeeds();
    to.run("run import 'run file.blondie'").succeeds();
}

#[test]
fn every_kind_of_run_comes_back_whole_from_postgres_and_goes_on_there() {
    let home = Site::sqlite();
    for line in [
        "evolve blondie-1999 --name a --generations 3 --set search.depth=2",
        "measure a --against random --games 2",
        "run fork a --at 2 --name b --generations 4 --set search.depth=1",
        "evolve --name b",
        "evolve self-play --name c --generations 3 --set play.games=8 --set search.nodes=20 --set rating.games=2",
        "evolve genetic-10x10 --name d --generations 1 --set network.hidden=8",
    ] {
        home.run(line).succeeds();
    }
    let cluster = Site::postgres();
    let back = Site::sqlite();
    for run in ["a", "b", "c", "d"] {
        carry(run, &home, &cluster);
        carry(run, &cluster, &back);
        assert_eq!(home.show(run)["origins"], back.show(run)["origins"]);
        cluster.run(&format!("run verify {run}")).succeeds();
    }
    assert!(everything(&home).len() > 2000 && everything(&home) == everything(&back));
    for site in [&home, &cluster] {
        site.run("run fork c --at 2 --name e --generations 4").succeeds();
        site.run("evolve --name e").succeeds();
        site.run("evolve --name b --generations 6").succeeds();
    }
    assert_eq!(["b", "e"].map(|run| home.digests(run)), ["b", "e"].map(|run| cluster.digests(run)));
}

#[test]
fn a_run_is_exported_while_it_goes_on() {
    for site in Site::both() {
        let cluster = Cluster::start_at(site, "");
        let _workers = cluster.workers(2);
        cluster.site.advance("main", 2);
        let home = Site::sqlite();
        carry("main", &cluster.site, &home);
        home.run(&format!("evolve --name main --generations {}", home.generations("main") + 2)).succeeds();
        assert_undisturbed(&home, "main");
    }
}

#[test]
fn a_file_of_version_1_verifies_and_goes_on() {
    let site = Site::sqlite();
    site.run(&format!("run import '{ROOT}/cli/tests/data/version-1.blondie' --name old")).succeeds();
    assert_eq!(site.json("run verify old")["replayed"], 2);
    site.run("evolve --name old --generations 3").succeeds();
    assert_undisturbed(&site, "old");
}

#[test]
fn a_file_that_is_not_whole_is_refused_and_leaves_nothing() {
    let whole = std::fs::read(format!("{ROOT}/cli/tests/data/version-1.blondie")).unwrap();
    let edited = |old: &str, new: &str| {
        let mut text = String::new();
        GzDecoder::new(&whole[..]).read_to_string(&mut text).unwrap();
        assert!(text.contains(old));
        let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(text.replacen(old, new, 1).as_bytes()).unwrap();
        packed.finish().unwrap()
    };
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 4], &whole[at + 1..]].concat();
    let site = Site::sqlite();
    for (bytes, cause) in [
        (Vec::new(), "not a file that `blondie run export`"),
        (b"[Event \"a game\"]".to_vec(), "not a file that `blondie run export`"),
        (whole[..20].to_vec(), "cut short"),
        (whole[..whole.len() / 2].to_vec(), "cut short"),
        (whole[..whole.len() - 1].to_vec(), "cut short"),
        ([&whole[..], b"more"].concat(), "damaged"),
        (flipped(whole.len() / 2), "damaged"),
        (flipped(whole.len() - 6), "damaged"),
        (edited("\"version\":1", "\"version\":2"), "version 2 of the format"),
        (edited("\"table\":\"games\"", "\"table\":\"games; DROP TABLE runs\""), "the table games is missing"),
    ] {
        site.write("bad", bytes);
        site.run("run import bad").fails(2, cause);
        assert!(!site.path("blondie.db").exists());
    }
    site.write("good", &whole);
    site.write("twice", edited("[2,1,", "[1,1,"));
    site.run("run import twice").fails(1, "refused a row");
    assert_eq!(site.number("SELECT (SELECT COUNT(*) FROM runs) + (SELECT COUNT(*) FROM games)"), 0.0);
    site.run("run import good --name mine").succeeds();
    site.run("run import good --name mine").fails(2, "already a run named \"mine\"");
    site.run("run export mine -o blondie.db").fails(2, "name another file");
}

const SMALL: &str = "evolve blondie-1999 --name a --generations 2 --set search.depth=1";

/// Gives the only run so many more individuals that their table is moved in several parts.
fn enlarge(site: &Site) {
    site.tamper(
        "WITH RECURSIVE more (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM more WHERE n < 24999)
         INSERT INTO individuals SELECT run_id, 1000 + n, 1 + n % 2, n * 7919 % 25000, NULL, king_value, n / 7.0, genome_hash
         FROM more, individuals WHERE individual = 1",
    );
}

fn individuals(site: &Site) -> f64 {
    site.number("SELECT COUNT(*) FROM individuals")
}

#[test]
fn a_run_is_imported_from_a_pipe_and_a_damaged_one_leaves_nothing() {
    let whole = std::fs::read(format!("{ROOT}/cli/tests/data/version-1.blondie")).unwrap();
    for site in Site::both() {
        site.type_in("run import - --name cut", &whole[..whole.len() - 1]).fails(2, "standard input: it is damaged");
        assert_eq!(site.number("SELECT (SELECT COUNT(*) FROM workers) + (SELECT COUNT(*) FROM games)"), 0.0);
        for (name, source) in [("a", "-"), ("b", "/dev/stdin"), ("c", "/dev/fd/0")] {
            site.type_in(&format!("run import {source} --name {name}"), &whole).succeeds();
            assert_eq!(site.json(&format!("run verify {name}"))["replayed"], 2);
        }
    }
}

#[test]
fn others_write_during_an_import_and_a_killed_one_leaves_no_run() {
    let home = Site::sqlite();
    home.run(SMALL).succeeds();
    enlarge(&home);
    home.run("run export a").succeeds();
    let whole = home.bytes("a.blondie");
    let all = individuals(&home);
    for site in Site::both() {
        site.run("run start linear").succeeds();
        // The import gets all but the end of its file, and waits for that.
        let (most, end) = whole.split_at(whole.len() - 100);
        let begin = |id: u32| {
            let mut import = site.command("run import -").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
            import.stdin.as_mut().unwrap().write_all(most).unwrap();
            let stored = format!("SELECT COUNT(*) FROM individuals WHERE run_id = {id}");
            until("the individuals are stored", || site.number(&stored) == all);
            import
        };
        let mut killed = begin(2);
        killed.kill().and_then(|()| killed.wait()).unwrap();
        assert_eq!(site.rows("SELECT run FROM run_summary UNION SELECT run FROM game_history").len(), 1);

        let mut import = begin(3);
        site.run("run delete linear --yes").succeeds();
        import.stdin.take().unwrap().write_all(end).unwrap();
        assert!(import.wait().unwrap().success());
        assert!(individuals(&site) == all && site.digests("a") == home.digests("a"));

        site.run("run fork a --at 1 --name b").succeeds();
        site.run("run delete a --yes").succeeds();
        assert_eq!(individuals(&site), home.number("SELECT COUNT(*) FROM individuals WHERE generation <= 1"));
    }
}

#[test]
fn exports_imports_and_queries_go_on_after_postgres_restarts() {
    let mut site = Site::postgres();
    site.run(SMALL).succeeds();
    site.run("run export a -o control.blondie").succeeds();
    // A lock holds each command at the champions, and the `change` is made meanwhile.
    let mut disturb = |lines: &[&str], change: &str| {
        let server = site.server();
        let hold = "BEGIN; LOCK champions; SELECT pg_sleep(600)";
        let _holder = Process::start(program("psql").args(["-Xc", hold, &server.url()]), site.folder.path());
        let waiting =
            |event| server.psql(&format!("SELECT count(*) FROM pg_stat_activity WHERE wait_event = '{event}'"));
        until("the lock is held", || waiting("PgSleep") == "1");
        let spawn = |line: &&str| site.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let commands: Vec<Child> = lines.iter().map(spawn).collect();
        until("the commands wait", || waiting("relation") == lines.len().to_string());
        server.psql(change);
        site.postgres.as_mut().unwrap().restart_with(&[]);
        Vec::from_iter(commands.into_iter().map(|command| command.wait_with_output().unwrap()))
    };
    let count = "sql --format csv 'SELECT COUNT(*) AS n FROM champions WHERE run_id = 1'";
    let lines =
        ["run export a -o -", count, "run import control.blondie --name b", "run fork a --name c --generations 3"];
    let ended = disturb(&lines, "SELECT 1");
    assert!(ended.iter().all(|output| output.status.success()), "{ended:?}");
    assert_eq!(ended[1].stdout, b"n\n2\n");

    // A file is begun again if the run has changed, which a stream cannot be.
    let changed = disturb(&["run export a -o changed.blondie", "run export a -o -"], "UPDATE runs SET seconds = 77");
    assert!(changed[0].status.success() && String::from_utf8_lossy(&changed[1].stderr).contains("export it again"));
    site.run("run import changed.blondie --name d").succeeds();
    assert_eq!(site.show("d")["seconds"], 77.0);
    site.type_in("run import - --name e", &ended[0].stdout).succeeds();
    for run in ["b", "c", "d", "e"] {
        assert_eq!(site.json(&format!("run verify {run}"))["digest"], site.digests("a")[1]["digest"]);
    }
}

#[allow(unsafe_code)]
fn is_full(pipe: &std::io::PipeWriter) -> bool {
    // SAFETY: the one entry outlives the call.
    unsafe { libc::poll(&mut libc::pollfd { fd: pipe.as_raw_fd(), events: libc::POLLOUT, revents: 0 }, 1, 0) == 0 }
}

#[test]
fn a_signal_ends_a_command_whose_reader_has_stalled() {
    let site = Site::sqlite();
    site.run(&format!("{SMALL} --set fitness.games=10")).succeeds();
    enlarge(&site);
    let lines = [
        "run export a -o -",
        "export a -o -",
        "sql 'SELECT * FROM individuals'",
        "match random random --games 2000 --pdn /dev/fd/1",
    ];
    let stall = |line| {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = site.command(line).stdout(writer.try_clone().unwrap()).stderr(Stdio::null()).spawn().unwrap();
        until(&format!("{line} has filled its pipe"), || is_full(&writer));
        kill(Pid::from_raw(child.id() as i32), Signal::SIGTERM).unwrap();
        (line, child, reader)
    };
    for (line, mut child, _reader) in lines.map(stall) {
        assert_eq!(eventually(line, || child.try_wait().unwrap()).code(), Some(143), "{line}");
    }
}
