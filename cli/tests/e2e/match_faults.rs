//! A match with engines that go wrong, and with signals that cut it short.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use tokio::signal::unix::{self, SignalKind};

use crate::support::process::{Signal, is_alive};
use crate::support::site::{BLONDIE, Site};
use crate::support::until;
use crate::support::workers::RUNTIME;

fn script(site: &Site, name: &str, body: &str) {
    site.write(name, format!("export PATH=/usr/bin:/bin\n{body}\n"));
}

/// An engine that is sound, except that `on_order` runs for each `$line` before it sees that.
fn sound_engine(site: &Site, on_order: &str) {
    let filter = format!("n=0; while IFS= read -r line; do {on_order}; printf '%s\\n' \"$line\"; done");
    script(site, "engine.sh", &format!("match=$PPID; {filter} | '{BLONDIE}' hub random"));
}

#[test]
fn an_engine_that_never_starts_is_an_error_with_its_last_words() {
    let site = Site::sqlite();
    site.write("earlier.pdn", "1. 32-28 *\n");
    for (body, cause) in [
        (
            "echo settings file not found >&2; exit 1",
            "it died (exit status: 1); its last words: settings file not found",
        ),
        ("echo usage: engine FILE", "its last words: usage: engine FILE"),
        ("read c; echo wait; read c; echo no weights >&2; kill -SEGV $$", "no weights"),
        ("sleep 60", "did not say `wait` within"),
    ] {
        script(&site, "engine.sh", body);
        let timeout = if body == "sleep 60" { 0.2 } else { 60.0 };
        for command in ["match random", "tournament random"] {
            let line = format!("{command} 'hub:/bin/sh engine.sh,timeout={timeout}' --pdn earlier.pdn");
            assert_eq!(site.run(&line).fails(2, cause).out, "");
        }
    }
    site.run(&format!("match random 'hub:{BLONDIE} hub' --variant thai")).fails(2, "it plays on another board");

    assert_eq!(site.read("earlier.pdn"), "1. 32-28 *\n");
}

#[test]
fn no_refused_command_damages_its_output_file() {
    let site = Site::sqlite();
    site.run("evolve blondie-1999 --generations 1 --set search.depth=1 --set curve.games=0").succeeds();
    for (line, file) in [
        ("match random hub:./misspelt --pdn", "kept.pdn"),
        ("match random champion,move-time=1 --cluster --pdn", "kept.pdn"),
        ("match random random --cluster --name blondie-1999 --pdn", "kept.pdn"),
        ("export blondie-1999 --games --generation 7 -o", "kept.pdn"),
        ("export blondie-1999 --generation 7 -o", "kept.safetensors"),
        ("plot nothing -o", "kept.png"),
        ("policy train missing.pdn -o", "kept.safetensors"),
    ] {
        site.write(file, "an hour's work");
        let ending = site.run(&format!("{line} {file}"));
        assert!(!ending.err.contains("Usage:"), "{ending:?}");
        assert_eq!(site.read(file), "an hour's work", "{line}");
        assert!(!site.path(&format!("{file}.part")).exists());
    }
    site.run("match random random --pdn missing/games.pdn").fails(1, "cannot write missing/games.pdn");
}

#[test]
fn a_file_that_is_replaced_keeps_its_link_and_its_permissions() {
    let site = Site::sqlite();
    site.write("real.safetensors", "");
    std::fs::set_permissions(site.path("real.safetensors"), PermissionsExt::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink("real.safetensors", site.path("link.safetensors")).unwrap();
    site.run("export champion -o link.safetensors").succeeds();
    let real = site.path("real.safetensors").metadata().unwrap();
    assert!(site.path("link.safetensors").is_symlink() && real.len() > 0 && real.permissions().mode() & 0o777 == 0o600);
}

#[test]
fn a_signal_keeps_the_finished_games_and_gives_their_score() {
    // Tests that run in the background ignore these, and so would their children. A handler is not handed down.
    let _handlers =
        RUNTIME.block_on(async { [SignalKind::hangup(), SignalKind::quit()].map(|kind| unix::signal(kind).unwrap()) });
    let site = Site::sqlite();
    for (signal, code) in
        [("INT", Some(130)), ("TERM", Some(143)), ("HUP", Some(129)), ("QUIT", Some(131)), ("KILL", None)]
    {
        // The sixth game begins only once the fifth is written, and the engine is gone before the match has stopped.
        let five = "until [ $(grep -c Event games.pdn) = 5 ]; do sleep 0.01; done";
        sound_engine(
            &site,
            &format!(
                "[ \"$line\" = new-game ] && n=$((n + 1)); [ $n = 5 ] && {{ {five}; kill -{signal} $match; exit; }}"
            ),
        );
        let ending =
            site.run("match random 'hub:/bin/sh engine.sh,timeout=60' --games 20 --threads 1 --pdn games.pdn --json");
        assert_eq!(ending.code, code, "{ending:?}");
        assert_eq!(site.run("pdn check games.pdn").succeeds().matches("\tok\t").count(), 5, "{ending:?}");
        if code.is_some() {
            let facts: Value = serde_json::from_str(&ending.out).unwrap();
            assert_eq!(
                [&facts["games"], &facts["interrupted"], &facts["forfeits"]],
                [&json!(4), &json!(true), &json!([0, 0])]
            );
        }
    }
}

#[test]
fn a_signal_stops_a_long_search_too() {
    let site = Site::sqlite();
    let mut long = site.spawn("match champion,depth=20 champion,move-time=3600");
    until("it is searching", || long.cpu_seconds() > 0.3);
    assert_eq!(long.stop_with(Signal::SIGINT).code(), Some(130));
    assert!(long.log().contains("there is no score"));
}

#[test]
fn no_process_of_an_engine_outlives_the_match() {
    let site = Site::sqlite();
    let stubborn = "trap '' TERM HUP INT; echo $$ >>ids; sleep 600 & echo $! >>ids; (setsid sleep 600 & echo $! >>ids)";
    let answers =
        "while read c rest; do case $c in hub) echo wait;; init) echo ready;; go) touch asked; wait;; esac; done";
    script(&site, "engine.sh", &format!("{stubborn}\n{answers}"));
    script(&site, "launcher.sh", "sh engine.sh; echo the engine has ended >&2");
    for signal in [None, Some(Signal::SIGINT), Some(Signal::SIGKILL)] {
        site.write("ids", "");
        let _ = std::fs::remove_file(site.path("asked"));
        let limit = if signal.is_some() { "depth=1" } else { "clock=0.01" };
        let mut running = site.spawn(&format!("match random 'hub:/bin/sh launcher.sh,{limit}' --games 2 --threads 1"));
        if let Some(signal) = signal {
            until("the engine is asked", || site.path("asked").exists());
            running.signal(signal);
        }
        assert_eq!(running.wait().success(), signal.is_none());
        assert_eq!(running.log().matches("it ran out of time").count(), if signal.is_none() { 2 } else { 0 });
        let ids: Vec<u32> = site.read("ids").lines().map(|id| id.parse().unwrap()).collect();
        assert!(ids.len() >= 3);
        until("the engine's processes are gone", || !ids.iter().copied().any(is_alive));
    }
}

#[test]
fn an_engine_at_a_fixed_depth_has_all_the_time_that_it_needs() {
    let site = Site::sqlite();
    // The sleep is longer than an engine may overrun a time limit.
    sound_engine(&site, "case $line in go*) n=$((n + 1)); [ $n = 1 ] && sleep 5.5;; esac");
    let facts =
        site.json("match 'hub:/bin/sh engine.sh,depth=4' 'hub:/bin/sh engine.sh,nodes=9' --games 2 --threads 2");
    assert_eq!(facts["forfeits"], json!([0, 0]));
}
