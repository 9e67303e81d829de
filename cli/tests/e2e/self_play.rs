//! Self-play as a run like any other.

use std::time::Duration;

use blondie_draughts::Variant;
use blondie_engine::{Abilities, WeightFile};
use blondie_proto::wire;
use blondie_proto::wire::from_worker::Message;
use serde_json::json;

use crate::support::cluster::Coordinator;
use crate::support::http::Pages;
use crate::support::process::Signal;
use crate::support::reference::assert_undisturbed_digests;
use crate::support::site::{BLONDIE, Site, finish};
use crate::support::workers::{InProcessWorker, ScriptedWorker, honestly, trained_honestly};

const SMALL: &str =
    "--set search.nodes=60 --set network.hidden=64,16 --set play.games=24 --set learn.samples=2 --set rating.games=4";

#[test]
fn it_has_one_history_through_kills_on_any_kernel_and_number_of_workers() {
    let site = Site::postgres();
    site.run(&format!("run start self-play {SMALL} --generations 100000")).succeeds();
    let mut coordinator = Coordinator::start(&site, "--audit-share 0.1");
    let mut workers = [(); 2].map(|()| coordinator.worker(&site));
    site.advance("self-play", 60);
    workers[0].stop_with(Signal::SIGKILL);
    coordinator.process.stop_with(Signal::SIGKILL);
    site.run(&format!("run extend self-play --generations {}", site.generations("self-play") + 10)).succeeds();
    finish(site.command("evolve self-play").env("BLONDIE_KERNEL", "scalar"), b"").succeeds();
    assert_undisturbed_digests(&site, "self-play");
    assert_eq!(site.json("run verify self-play")["replayed"], site.generations("self-play"));
}

#[test]
fn a_shard_is_reissued_and_audited_as_a_game_is() {
    let site = Site::sqlite();
    site.run(&format!("run start self-play {SMALL} --generations 6")).succeeds();
    let coordinator = Coordinator::leading(&site, "--audit-share 1");
    let url = coordinator.url();
    let liar = InProcessWorker::training(&url, "liar", honestly, |shard| {
        let mut result = trained_honestly(shard).to_vec();
        result[100] ^= 1;
        result.into()
    });
    assert!(liar.refusal().contains("it gave wrong weights in run \"self-play\", generation 1, piece"));

    let broken = InProcessWorker::training(&url, "broken", honestly, |shard| vec![0xff; shard.result_bytes()].into());
    crate::support::until("its result is refused", || coordinator.metric("refused_results_total") > 0.0);
    drop(broken);

    let (thaw, frozen) = std::sync::mpsc::channel::<()>();
    let (has_frozen, freezing) = std::sync::mpsc::channel();
    let _frozen = InProcessWorker::training(&url, "frozen", honestly, move |shard| {
        let _ = (has_frozen.send(()), frozen.recv());
        trained_honestly(shard)
    });
    freezing.recv_timeout(Duration::from_secs(60)).unwrap();
    let _workers = ["one", "two"].map(|name| InProcessWorker::start(&url, name, honestly));
    site.wait_for("self-play", "state", "done");
    drop(thaw);
    assert_undisturbed_digests(&site, "self-play");
    assert!(coordinator.metric("audited_pieces_total") >= 6.0 * 10.0);
}

#[test]
fn a_result_that_is_damaged_on_the_way_never_counts_even_with_no_audits() {
    let site = Site::sqlite();
    site.run(&format!("run start self-play {SMALL} --set rating.every=0 --generations 1")).succeeds();
    let coordinator = Coordinator::leading(&site, "--audit-share 0");
    let url = coordinator.url();
    let all_but_training = Abilities::all().names().filter(|&name| !name.starts_with("job:training")).collect();
    let _player = InProcessWorker::with_abilities(&url, "player", all_but_training, honestly);
    let trainer = ["job:training-games", "network:incremental", "board:english"].map(String::from).to_vec();
    for (has_hash, verdict) in [(true, "damaged on the way"), (false, "it gave wrong weights")] {
        let hello = wire::Hello { abilities: trainer.clone(), ..ScriptedWorker::hello("trainer") };
        let mut scripted = ScriptedWorker::connect(&url, hello).unwrap();
        let (batch, shard) = scripted.shard_within(Duration::from_secs(60)).unwrap();
        let mut result = trained_honestly(&shard).to_vec();
        let hash = if has_hash { shard.hash_with(&result).into() } else { Vec::new() };
        result[100] ^= 1;
        wire::Chunk::cut(batch, &result.into()).for_each(|chunk| scripted.send(Message::Chunk(chunk)));
        scripted.send(Message::Trained(wire::Trained { batch, microseconds: 1000, hash }));
        assert!(scripted.dismissal().message().contains(verdict));
    }
    let _worker = InProcessWorker::start(&url, "sound", honestly);
    site.wait_for("self-play", "state", "done");
    assert_undisturbed_digests(&site, "self-play");
}

#[test]
fn a_spoilt_run_says_how_to_go_on_from_its_last_sound_generation() {
    let site = Site::sqlite();
    site.run(&format!("run start self-play {SMALL} --generations 6")).succeeds();
    let coordinator = Coordinator::start(&site, "--audit-share 0");
    let mut shards = 0;
    let faulty = InProcessWorker::training(&coordinator.url(), "faulty", honestly, move |shard| {
        let mut result = trained_honestly(shard).to_vec();
        shards += 1;
        // The 25th shard is of the third generation, and gets the signs of some changes wrong.
        result[8..].chunks_mut(48).take(100).for_each(|row| row[9] ^= u8::from(shards == 25) << 7);
        result.into()
    });
    site.wait_for("self-play", "state", "done");
    drop((faulty, coordinator));
    let advice = "run fork self-play --at 2 --name self-play-mended";
    site.run("run verify self-play").fails(1, advice);
    site.run("evolve --name self-play --generations 7").fails(1, advice);
    site.run(advice).succeeds();
    site.run("evolve --name self-play-mended").succeeds();
    assert_undisturbed_digests(&site, "self-play-mended");
}

#[test]
fn a_fork_may_change_the_number_of_shards_and_what_they_are_dealt() {
    let site = Site::sqlite();
    site.run(&format!("evolve self-play --name whole {SMALL} --set learn.pieces=1 --generations 3")).succeeds();
    for (name, source, change, at) in [
        ("three", "whole", "pieces=3", 2),
        ("positions", "three", "deal=positions", 3),
        ("games", "positions", "deal=games", 4),
        ("one", "games", "pieces=1", 5),
    ] {
        site.run(&format!("run fork {source} --name {name} --at {at} --set learn.{change}")).succeeds();
        site.run(&format!("evolve --name {name} --generations {}", at + 3)).succeeds();
        assert_eq!(site.json(&format!("run verify {name}"))["replayed"], at + 3);
        assert_eq!(site.digests(name)[..at], site.digests(source)[..at]);
        assert_ne!(site.digests(name)[at], site.digests(source)[at]);
    }
}

#[test]
fn master_plays_on_both_boards_and_a_run_of_that_name_comes_first() {
    let site = Site::sqlite();
    for variant in ["english", "international"] {
        let score = site.json(&format!("match master,nodes=500 champion,nodes=500 --variant {variant} --games 40"));
        assert!(score["score"].as_f64().unwrap() > 0.7, "{score}");
    }
    let exported = |name: &str| {
        site.run(&format!("export {name} -o net.safetensors")).succeeds();
        WeightFile::open(&site.path("net.safetensors")).unwrap().genome
    };
    let built_in = WeightFile::master_of(Variant::english()).unwrap().genome;
    assert_eq!(exported("master"), built_in);
    site.run(&format!("evolve self-play --name master {SMALL} --generations 1")).succeeds();
    assert!(exported("master") == exported("run:master") && exported("master") != built_in);
}

#[test]
fn a_hub_level_takes_the_place_of_the_limit_that_came_with_the_weights() {
    let site = Site::sqlite();
    site.run("export master,nodes=10 -o net.safetensors").succeeds();
    let engine = format!("hub:{BLONDIE} hub file:net.safetensors --variant english,nodes=3000");
    let result = site.json(&format!("match '{engine}' master,nodes=10 --variant english --games 20"));
    assert!(result["score"].as_f64().unwrap() > 0.75, "{result}");
}

#[test]
fn it_is_queried_forked_exported_and_played() {
    let site = Site::sqlite();
    for (preset, other) in [("self-play", "strong"), ("self-play-10x10", "strong-10x10")] {
        site.run(&format!("evolve {preset} {SMALL} --set learn.generations=8 --generations 4")).succeeds();
        site.run(&format!("run fork {preset} --name {preset}-again --at 2")).succeeds();
        for name in [preset.to_owned(), format!("{preset}-again")] {
            site.run(&format!("evolve --name {name} --generations 6")).succeeds();
        }
        assert_undisturbed_digests(&site, preset);
        assert_eq!(site.digests(&format!("{preset}-again")), site.digests(preset));
        for metric in ["loss", "draw_rate", "positions_per_second"] {
            let count = format!(
                "SELECT COUNT(*) FROM metric_history WHERE run = '{preset}' AND name = '{metric}' AND value >= 0"
            );
            assert_eq!(site.number(&count), 6.0);
        }
        assert_eq!(
            site.rows(&format!("SELECT opponent FROM performance_curve WHERE run = '{preset}'")),
            [json!({ "opponent": "champion" })]
        );

        site.run(&format!("export {preset} -o net.safetensors")).succeeds();
        assert_eq!(site.json(&format!("match file:net.safetensors run:{preset} --games 4"))["score"], 0.5);
        site.run(&format!(
            "evolve {preset} --name {preset}-onward {SMALL} --from file:net.safetensors --generations 1"
        ))
        .succeeds();
        site.run(&format!("evolve {other} --from file:net.safetensors")).fails(2, "does not evolve");
    }
    site.run("plot self-play --by-cpu -o cpu.svg").succeeds();
    assert!(site.read("cpu.svg").contains("seconds of CPU"));
    site.run("evolve self-play --name other --from champion").fails(2, "does not evolve");
    site.run("evolve self-play --name other --set network.hidden=100,16").fails(2, "a multiple of 64");

    let curves = Pages::start(&site).get("curves?run=self-play");
    assert_eq!(curves["loss"]["points"].as_array().unwrap().len(), 6);
    assert_eq!(curves["king"]["points"], json!([]));
}

#[test]
fn an_adjourned_game_is_no_draw() {
    for site in Site::both() {
        site.run(&format!("evolve self-play {SMALL} --set play.moves=16 --generations 2")).succeeds();
        let count = |condition: &str| {
            site.number(&format!("SELECT COUNT(*) FROM game_history WHERE purpose = 'selection' AND {condition}"))
        };
        let adjourned = count("ending = 'adjourned' AND outcome IS NULL");
        assert!(adjourned > 24.0 && adjourned + count("outcome IS NOT NULL") == 48.0);
        assert_eq!(site.number("SELECT SUM(adjourned) FROM generation_history"), adjourned);
        assert_eq!(site.number("SELECT SUM(draws) FROM generation_history"), count("outcome = 0"));
        let games = site.run("export self-play -o -").succeeds();
        assert_eq!(games.matches("[Result \"*\"]").count() as f64, adjourned);
    }
}
