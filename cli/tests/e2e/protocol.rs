//! Workers that break the protocol.

use std::time::Duration;

use blondie_engine::ENGINE_VERSION;
use blondie_proto::wire;
use blondie_proto::wire::from_worker::Message;
use tonic::Code;

use crate::support::cluster::Cluster;
use crate::support::until;
use crate::support::workers::{ScriptedWorker, honestly};

#[test]
fn bad_results_are_refused_and_repeated_ones_count_once() {
    let cluster = Cluster::start("--audit-share 0");
    let played = |scripted: &mut ScriptedWorker| {
        let (batch, pairings) = scripted.batch();
        wire::Results::from_records(batch.id, honestly(&pairings), Duration::from_millis(1))
    };
    let connect = || cluster.coordinator.scripted("scripted");
    type Spoil = fn(&mut wire::Results);
    let spoilers: [(Spoil, &str); 8] = [
        (|results| results.games.clear(), "0 results for a batch of 1"),
        (|results| results.games.push(results.games[0].clone()), "2 results for a batch of 1"),
        (|results| results.games[0].moves.truncate(5), "before the game is over"),
        (|results| results.games[0].moves.push(0), "go on after the game ended"),
        (|results| results.games[0].moves[0] = 7, "illegal move at ply 1"),
        (|results| results.games[0].outcome = 0, "the outcome is missing"),
        (
            |results| results.games[0].outcome = results.games[0].outcome % 3 + 1,
            "is not the one that its moves lead to",
        ),
        (|results| results.games[0].moves = vec![0; 5 << 20], "a message has at most 4194304 bytes"),
    ];
    for (spoil, cause) in spoilers {
        let mut scripted = connect();
        let mut results = played(&mut scripted);
        spoil(&mut results);
        scripted.send(Message::Results(results));
        let status = scripted.dismissal();
        assert!(status.code() == Code::InvalidArgument && status.message().contains(cause), "{status}");
    }
    assert_eq!(cluster.coordinator.metric("games_total"), 0.0);

    let mut scripted = connect();
    let mut other = connect();
    let own = played(&mut scripted);
    let foreign = played(&mut other);
    for results in [own.clone(), own.clone(), foreign, wire::Results { batch: u64::MAX, ..own }] {
        scripted.send(Message::Results(results));
    }
    until("three more are refused", || {
        cluster.coordinator.metric("refused_results_total") == spoilers.len() as f64 + 3.0
    });
    assert_eq!(cluster.coordinator.metric("games_total"), 1.0);
    drop((scripted, other));
    let _worker = cluster.worker();
    cluster.finish();
}

#[test]
fn a_wrong_hello_is_refused_with_the_reason() {
    let cluster = Cluster::start("");
    let good = ScriptedWorker::hello("scripted");
    for (hello, cause) in [
        (wire::Hello { engine_version: ENGINE_VERSION + 1, ..good.clone() }, "engine version"),
        (wire::Hello { name: "nul\0".into(), ..good.clone() }, "no control character"),
        (wire::Hello { abilities: Vec::new(), ..good.clone() }, "names no abilities"),
        (wire::Hello { threads: u32::MAX, ..good }, "threads"),
    ] {
        let status = ScriptedWorker::connect(&cluster.coordinator.url(), hello).err().unwrap();
        assert!(status.code() == Code::FailedPrecondition && status.message().contains(cause), "{status}");
    }
    let _worker =
        cluster.site.spawn(&format!("worker --name \"O'Brien 🦀\" --coordinator {}", cluster.coordinator.url()));
    cluster.finish();
    assert!(cluster.site.number("SELECT games FROM worker_activity WHERE worker = 'O''Brien 🦀'") > 0.0);
}
