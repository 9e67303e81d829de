//! `run export` and `run import`.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::Value;

use crate::support::cluster::Cluster;
use crate::support::peers::ROOT;
use crate::support::reference::assert_undisturbed;
use crate::support::site::Site;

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
