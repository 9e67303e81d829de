//! `evolve`, from an empty folder.

use std::os::unix::process::CommandExt;

use crate::support::cluster::QUICK;
use crate::support::process::{Process, Signal, is_alive};
use crate::support::reference::assert_undisturbed;
use crate::support::site::Site;
use crate::support::{eventually, free_port, until};

#[test]
fn it_ends_with_a_summary_a_plot_and_commands_that_work() {
    let site = Site::sqlite();
    let summary = site.run("evolve --generations 3").succeeds();
    assert!(
        summary.contains("\"blondie-2001\" is done") && summary.contains("Mean payoff against heuristic"),
        "{summary}"
    );
    assert!(site.read("blondie-2001-curve.svg").contains("<polyline"));
    assert_eq!(
        site.number("SELECT COUNT(*) FROM worker_activity WHERE worker <> 'coordinator'") as usize,
        std::thread::available_parallelism().unwrap().get()
    );

    let hints: Vec<_> = summary.split("Try next:\n").nth(1).unwrap().lines().collect();
    assert_eq!(hints.len(), 6);
    for hint in hints {
        match hint.trim().split_once(' ').unwrap().1 {
            "ui" => site.spawn("ui").wait_for_log("Open that address"),
            line => drop(site.run(line).succeeds()),
        }
    }
    assert!(site.bytes("curve.png").starts_with(b"\x89PNG"));
    assert_eq!(site.generations("blondie-2001"), 6);
    assert_undisturbed(&site, "blondie-2001");

    // A run that is done stays as it is.
    assert_eq!(site.json("evolve --generations 3")["generations"], 6);
    assert_eq!(site.json("run list")[0]["state"], "done");
}

#[test]
fn no_worker_outlives_it_and_the_same_command_resumes() {
    let site = Site::sqlite();
    let line = format!("evolve {QUICK} --name main --workers 3 --generations 100000");
    for (signal, code) in [(Signal::SIGINT, Some(130)), (Signal::SIGTERM, Some(143)), (Signal::SIGKILL, None)] {
        let mut evolve = Process::start(site.command(&line).process_group(0), site.folder.path());
        site.advance("main", 3);
        let workers =
            eventually("three workers run", || Some(evolve.children()).filter(|children| children.len() == 3));
        // To the whole group, as a terminal sends Ctrl-C.
        nix::sys::signal::killpg(nix::unistd::Pid::from_raw(evolve.id() as i32), signal).unwrap();
        assert_eq!(evolve.wait().code(), code);
        if code.is_some() {
            assert!(!workers.iter().any(|&worker| is_alive(worker)));
            assert!(evolve.log().contains("The same command resumes"));
        }
        until("the workers are gone", || !workers.iter().any(|&worker| is_alive(worker)));
    }
    site.run(&format!("evolve --name main --generations {}", site.generations("main") + 3)).succeeds();
    assert_undisturbed(&site, "main");
}

#[test]
fn a_run_that_was_interrupted_is_left_alone_by_the_next() {
    let site = Site::sqlite();
    let mut first = site.spawn(&format!("evolve {QUICK} --name first --generations 100000"));
    site.advance("first", 1);
    first.stop_with(Signal::SIGINT);
    let reached = site.generations("first");
    site.run(&format!("evolve {QUICK} --name second --generations 20")).succeeds();
    assert_eq!(site.generations("first"), reached);
}

#[test]
fn without_local_workers_it_waits_for_outside_ones() {
    let site = Site::sqlite();
    let port = free_port();
    let mut evolve =
        site.spawn(&format!("evolve {QUICK} --name main --generations 3 --workers 0 --listen 127.0.0.1:{port}"));
    site.wait_for("main", "waiting", "no workers are connected");
    let _worker = site.spawn(&format!("worker --coordinator 127.0.0.1:{port} --threads 3"));
    assert!(evolve.wait().success());
    assert_undisturbed(&site, "main");
}

#[test]
fn a_file_and_flags_set_the_stored_configuration() {
    let site = Site::sqlite();
    let text =
        "\u{feff}# Tiny\r\nPreset = \"blondie-1999\"\r\n\r\n[population]\r\nparents = 4\r\n[search]\r\ndepth = 1\r\n";
    site.write("tiny.toml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let facts = site.json("evolve tiny.toml --generations 2 --seed 9 --set search.depth=2 --set network.hidden=8,3");
    assert_eq!((&facts["run"], &facts["games"], &facts["seed"]), (&"tiny".into(), &80.into(), &9.into()));
    assert_eq!(site.number("SELECT config -> 'search' ->> 'depth' FROM run_summary"), 2.0);

    // What `run show` prints is a file that repeats the run.
    let shown = site.run("run show tiny").succeeds();
    site.write("again.toml", &shown[shown.find('#').unwrap()..]);
    assert_eq!(site.json("evolve again.toml")["digest"], facts["digest"]);
}

#[test]
fn a_wrong_setting_is_named_before_anything_is_written() {
    let site = Site::sqlite();
    site.run("evolve --set serch.depth=3").fails(2, "`serch.depth`; did you mean `search.depth`?");
    site.run("evolve --set search.depth=0").fails(2, "`search.depth`");
    site.run("evolve --generations -1").fails(2, "`stop.generations`");
    site.run("evolve blondie-2002").fails(2, "unknown preset");
    site.run("evolve missing.toml").fails(2, "cannot read missing.toml");
    assert_eq!(std::fs::read_dir(site.folder.path()).unwrap().count(), 0);

    site.write("main.toml", "search.depth = 2\nfitness.games = 1");
    site.run("evolve main.toml --generations 1").succeeds();
    site.write("main.toml", "search.depth = 2");
    let before = site.bytes("blondie.db");
    site.run("evolve main.toml --generations 2").fails(2, "`fitness.games` is 1, not 5");
    site.run("evolve --name main --generations 2 --set search.depth=3").fails(2, "`search.depth` is 2, not 3");
    site.run("evolve --name main --seed 2").fails(2, "`seed` is 1, not 2");
    site.run("evolve blondie-1999 --name main").fails(2, "`preset`");
    assert!(site.bytes("blondie.db") == before);
}

#[test]
fn a_run_stops_at_games_minutes_or_a_plateau() {
    let site = Site::sqlite();
    assert_eq!(site.json(&format!("evolve {QUICK} --name games --games 400"))["games"], 450);
    let timed = site.json(&format!("evolve {QUICK} --name minutes --minutes 0.01"));
    assert!(timed["reason"] == "reached 0.01 minutes" && timed["seconds"].as_f64().unwrap() >= 0.6);

    let shallow = "evolve blondie-1999 --set search.depth=1 --plateau 5";
    let [one, many] = [1, 5].map(|workers| site.json(&format!("{shallow} --name level{workers} --workers {workers}")));
    assert_eq!((&one["reason"], &one["digest"]), (&"the curve levelled off".into(), &many["digest"]));
    let curve = site.rows("SELECT mean_payoff FROM performance_curve WHERE run = 'level1' ORDER BY generation");
    let curve: Vec<f64> = curve.iter().map(|row| row["mean_payoff"].as_f64().unwrap()).collect();
    let levelled =
        curve.windows(10).position(|ten| ten[5..].iter().sum::<f64>() / 5.0 <= ten[..5].iter().sum::<f64>() / 5.0);
    assert_eq!(curve.len(), levelled.unwrap() + 10 + 16);
}
