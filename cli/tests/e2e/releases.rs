//! What each release stored and answered, as `scripts/release-fixtures` recorded it in `cli/tests/releases`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde_json::Value;

use crate::support::http::Pages;
use crate::support::peers::ROOT;
use crate::support::site::Site;

/// The folder of each release's fixtures.
fn releases() -> Vec<PathBuf> {
    let folders = std::fs::read_dir(format!("{ROOT}/cli/tests/releases")).unwrap();
    let releases: Vec<PathBuf> = folders.map(|entry| entry.unwrap().path()).collect();
    assert!(!releases.is_empty());
    releases
}

fn unpacked(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

/// The steps of a transcript.
fn steps(release: &Path, name: &str) -> Vec<Value> {
    serde_json::from_slice(&unpacked(&release.join(format!("{name}.json.gz")))).unwrap()
}

/// Puts a release's files in the site's folder, and its database in place of the site's.
fn restore(release: &Path, site: &Site) {
    let copy = std::process::Command::new("cp").arg("-R").arg(release.join("files/.")).arg(site.folder.path()).status();
    assert!(copy.unwrap().success());
    match &site.postgres {
        Some(postgres) => postgres.load(&unpacked(&release.join("postgres.sql.gz"))),
        None => site.write("blondie.db", unpacked(&release.join("sqlite.db.gz"))),
    }
}

/// Asserts that today's answer has all that the release's had. Objects may have gained keys. Under a `volatile` key,
/// only the keys have to be there.
fn assert_kept(place: &str, old: &Value, new: &Value, volatile: &[Value], is_volatile: bool) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                let place = format!("{place} .{key}");
                let kept = new.get(key).unwrap_or_else(|| panic!("{place} is gone"));
                assert_kept(&place, value, kept, volatile, is_volatile || volatile.contains(&key.as_str().into()));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            assert_eq!(old.len(), new.len(), "the length of {place}");
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_kept(&format!("{place}[{index}]"), old, new, volatile, is_volatile);
            }
        }
        _ if is_volatile && !old.is_object() => {}
        // Statistics use the platform's mathematics, and Postgres sums in any order.
        (Value::Number(a), Value::Number(b)) if a.is_f64() => {
            let [a, b] = [a, b].map(|number| number.as_f64().unwrap());
            assert!((a - b).abs() <= 1e-12 * a.abs().max(1.0), "{place} was {a}, and is {b}");
        }
        _ => assert_eq!(old, new, "{place}"),
    }
}

/// The releases in which an adjourned game was a draw.
const WITHOUT_ADJOURNMENTS: [&str; 2] = ["b68c996", "e0bdf31"];

/// Makes each adjourned game a draw again, so that all the rest is compared.
fn without_adjournments(answer: &mut Value) {
    if let Some(rows) = answer.as_array_mut() {
        rows.iter_mut().for_each(without_adjournments);
    } else if answer["ending"] == "adjourned" && answer["outcome"].is_null() {
        answer["ending"] = "move_limit".into();
        answer["outcome"] = 0.into();
    } else if let (Some(draws), Some(adjourned)) = (answer["draws"].as_u64(), answer["adjourned"].as_u64()) {
        answer["draws"] = (draws + adjourned).into();
    }
}

/// Keys whose values may differ in the steps that have some words: times, and what the changelog says has changed.
const CHANGED: [(&str, &str); 5] = [
    ("match", "cpu_per_move"),
    ("tournament", "cpu_per_move"),
    ("presets.db", "samples"),
    ("presets.db", "edition"),
    ("study study.toml", "differences"),
];

/// A command's JSON, with the built-in policy that the releases had. The changelog says to name that one in this way.
fn with_first_policy(site: &Site, line: &str) -> Value {
    let answer = site.json(&line.replace(" policy,", " policy:1,").replace(" mcts,", " mcts:1,"));
    serde_json::from_str(&answer.to_string().replace("policy:1,", "policy,").replace("mcts:1,", "mcts,")).unwrap()
}

fn follow(site: &Site, release: &Path, steps: &[Value]) {
    assert!(steps.len() > 50);
    let pages = Pages::start(site);
    for step in steps {
        let line = step["command"].as_str().or(step["route"].as_str()).unwrap();
        if let Some(volatile) = step["volatile"].as_array() {
            let mut answer = if step["route"].is_null() {
                with_first_policy(site, line)
            } else {
                let body = if step["body"].is_null() { String::new() } else { step["body"].to_string() };
                pages.json(line, &body)
            };
            // An opponent's moves vary from release to release, and the stored ones must only go on playing.
            if line == "/api/play" {
                assert_eq!(answer["moves"].as_array().map(Vec::len), Some(2), "{answer}");
                continue;
            }
            if WITHOUT_ADJOURNMENTS.iter().any(|name| release.ends_with(name)) {
                without_adjournments(&mut answer);
            }
            let mut volatile = volatile.clone();
            volatile.extend(CHANGED.into_iter().filter(|(words, _)| line.contains(words)).map(|(_, key)| key.into()));
            assert_kept(line, &step["answer"], &answer, &volatile, false);
            continue;
        }
        let printed = site.run(line).succeeds();
        if let Some(flags) = step["flags"].as_array() {
            let words: Vec<&str> = printed.split_whitespace().collect();
            flags.iter().for_each(|flag| assert!(words.contains(&flag.as_str().unwrap()), "{line}: {flag} is gone"));
        } else if let Some(columns) = step["columns"].as_str() {
            assert!(format!("{},", printed.trim()).starts_with(&format!("{columns},")), "{line}: {printed}");
        } else {
            assert_eq!(printed, step["text"].as_str().unwrap(), "{line}");
        }
    }
}

fn assert_held(site: fn() -> Site, transcript: &str) {
    for release in releases() {
        let site = site();
        restore(&release, &site);
        follow(&site, &release, &steps(&release, transcript));
    }
}

#[test]
fn a_sqlite_file_opens_whole_and_verifies_and_its_runs_go_on_to_the_same_digests() {
    assert_held(Site::sqlite, "sqlite");
}

#[test]
fn a_postgres_database_opens_whole_and_verifies_and_its_runs_go_on_to_the_same_digests() {
    assert_held(Site::postgres, "postgres");
}

#[test]
fn weight_files_presets_flags_and_json_keys_are_kept() {
    assert_held(Site::sqlite, "files");
}

#[test]
fn a_stored_run_has_the_old_behaviour_in_the_keys_that_were_added_later() {
    let site = Site::sqlite();
    restore(&Path::new(ROOT).join("cli/tests/releases/b68c996"), &site);
    assert_eq!(site.number("SELECT COUNT(*) FROM run_summary WHERE config LIKE '%rules%'"), 0.0);
    for run in ["strong", "genetic-10x10", "match"] {
        let game = &site.show(run)["config"]["game"];
        assert_eq!((&game["rules"], &game["scores"]), (&"classic".into(), &false.into()));
    }
    site.run("evolve --name strong --set game.rules=tournament").fails(2, "`game.rules` is \"classic\"");
}

#[test]
fn a_stored_fork_and_a_stored_run_from_a_file_repeat() {
    let site = Site::sqlite();
    restore(&Path::new(ROOT).join("cli/tests/releases/b68c996"), &site);
    assert_eq!(site.show("fork")["origins"], serde_json::json!([{ "run": "strong", "generation": 60, "fork": true }]));
    for run in ["fork-smaller", "from"] {
        crate::repeating::assert_repeats(&site, run);
    }
    // A file from before `championship.opponents` still describes its run.
    let file = site.run("run show genetic-10x10 --toml").succeeds();
    assert!(file.contains("championship.opponents = 0\n"));
    site.write("genetic-10x10.toml", file.replace("championship.opponents = 0\n", ""));
    site.run("evolve genetic-10x10.toml").succeeds();
}

#[test]
fn a_file_resumes_its_run_after_its_presets_defaults_have_changed() {
    let site = Site::sqlite();
    site.write("mine.toml", "preset = 'self-play'\nplay.games = 2\nsearch.nodes = 5\nrating.games = 0");
    let earlier =
        "--set learn.samples=5 --set learn.pieces=1 --set learn.outer_momentum=0 --set search.selective=false";
    site.run(&format!("evolve mine.toml --generations 1 {earlier}")).succeeds();
    site.run("evolve mine.toml --generations 2").succeeds();
    assert_eq!(site.show("mine")["config"]["learn"]["samples"], 5);
}

#[test]
fn weight_files_are_written_again_byte_for_byte() {
    for release in releases() {
        let files = std::fs::read_dir(release.join("files")).unwrap().map(|entry| entry.unwrap().path());
        let files: Vec<_> =
            files.filter(|path| path.extension().is_some_and(|ending| ending == "safetensors")).collect();
        assert!(files.len() >= 5);
        for path in files {
            let bytes = std::fs::read(&path).unwrap();
            assert!(blondie_engine::WeightFile::from_bytes(&bytes).unwrap().to_bytes() == bytes, "{path:?}");
        }
    }
}

#[test]
fn a_stored_run_keeps_the_master_that_it_has_played() {
    let site = Site::sqlite();
    let evolve = |name: &str, flags: &str| {
        let recipe = "strong --set population.pairs=2 --set rating.every=1 --set rating.games=2";
        site.run(&format!("evolve {recipe} --name {name} --set rating.opponent={flags}")).succeeds();
    };
    evolve("old", "master,nodes=200 --set master.edition=1 --generations 1");
    site.tamper("UPDATE runs SET config = json_remove(config, '$.master'); UPDATE phases SET config = json_remove(config, '$.master')");
    site.run("run verify old").succeeds();
    site.run("evolve --name old --generations 2").succeeds();
    evolve("first", "master:1,nodes=200 --generations 2");
    evolve("latest", "master,nodes=200 --generations 2");
    let games = |run| {
        site.rows(&format!("SELECT moves FROM games JOIN runs ON id = run_id WHERE name = '{run}' AND purpose = 'curve' ORDER BY generation, game"))
    };
    assert!(games("old").len() == 4 && games("old") == games("first") && games("old") != games("latest"));
}
