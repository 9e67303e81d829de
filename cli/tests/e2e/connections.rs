//! Connections to a coordinator that are slow, silent, absent or too many.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use blondie_proto::wire::GivenInput;
use blondie_proto::wire::outside_runs_client::OutsideRunsClient;

use crate::support::cluster::{Coordinator, QUICK};
use crate::support::free_port;
use crate::support::http::ask;
use crate::support::site::Site;
use crate::support::wire::Wire;
use crate::support::workers::RUNTIME;

#[test]
fn a_worker_is_kept_while_a_shard_of_training_crawls_to_it() {
    const BYTES_A_SECOND: f64 = 75_000.0;
    let site = Site::sqlite();
    let settings = ["network.hidden=64,16", "learn.pieces=1", "play.games=2", "play.growth=2", "rating.games=0"];
    site.run(&format!("run start self-play --generations 1 --set {}", settings.join(" --set "))).succeeds();
    let coordinator = Coordinator::leading(&site, "--audit-share 0");
    let wire = Wire::uneven(coordinator.port, [f64::INFINITY, BYTES_A_SECOND]);
    let worker = site.spawn(&format!("worker --coordinator 127.0.0.1:{}", wire.port));
    site.wait_for("self-play", "state", "done");
    assert!(!coordinator.process.log().contains("lost a worker") && !worker.log().contains("trying again"));
    let seconds_to_the_worker = coordinator.metric("piece_bytes_total") / 2.0 / BYTES_A_SECOND;
    assert!(seconds_to_the_worker > 9.0, "the shard is too small to outlast the limit on silence");
}

/// On this link one frame of HTTP/2 takes longer than the time between two pings.
#[test]
fn a_call_is_answered_after_its_request_has_crawled_to_the_coordinator() {
    let site = Site::sqlite();
    let coordinator = Coordinator::leading(&site, "--audit-share 0");
    let wire = Wire::limited(coordinator.port, 3_500.0);
    let endpoint = blondie_proto::endpoint(&format!("127.0.0.1:{}", wire.port), None).unwrap();
    let input = GivenInput { run: "nobody".into(), generation: 1, input: vec![0; 48_000] };
    let answer = RUNTIME.block_on(async { OutsideRunsClient::new(endpoint.connect_lazy()).give(input).await });
    let refusal = answer.unwrap_err();
    assert!(refusal.message().contains("nobody"), "{refusal}");
}

#[test]
fn a_connection_that_says_nothing_is_closed_and_a_browsers_is_kept() {
    let site = Site::sqlite();
    let coordinator = Coordinator::leading(&site, "--audit-share 0");
    let connect = || TcpStream::connect(("127.0.0.1", coordinator.port)).unwrap();
    let mut browser = BufReader::new(connect());
    let mut reads_the_metrics = || {
        browser.get_mut().write_all(b"GET /metrics HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n").unwrap();
        (&mut browser).lines().any(|line| line.unwrap() == "# EOF")
    };
    assert!(reads_the_metrics());
    let mut mute = connect();
    mute.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
    assert_eq!(mute.read(&mut [0]).unwrap(), 0);
    assert!(reads_the_metrics());
}

#[test]
fn a_worker_warns_of_a_missing_coordinator_only_after_a_while() {
    let site = Site::sqlite();
    let worker = site.spawn(&format!("worker --coordinator 127.0.0.1:{}", free_port()));
    worker.wait_for_log("WARN");
    let log = worker.log();
    let complaints = log.lines().filter(|line| line.contains("trying again"));
    let levels: Vec<_> = complaints.filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert_eq!(levels, ["INFO", "WARN"]);
}

#[test]
fn more_workers_join_than_the_soft_limit_on_open_files_allows() {
    let site = Site::sqlite();
    let coordinator = Coordinator::under_limit(&site, "-Sn 48", "coordinator");
    coordinator.wait_for_lead();
    let _workers: Vec<_> = (0..60).map(|number| coordinator.scripted(&number.to_string())).collect();
    coordinator.wait_for_workers(60);
}

#[test]
fn at_the_hard_limit_on_open_files_a_server_says_so_once_and_goes_on() {
    let site = Site::sqlite();
    for line in [&format!("evolve {QUICK} --name main --generations 100000 --workers 1"), "ui"] {
        let server = Coordinator::under_limit(&site, "-n 100", line);
        let advance = || (line != "ui").then(|| site.advance("main", 2));
        advance();
        let crowd: Vec<_> = (0..110).map(|_| TcpStream::connect(("127.0.0.1", server.port)).unwrap()).collect();
        server.process.wait_for_log("the limit on open files is 100");
        advance();
        drop(crowd);
        let (status, runs) = ask(server.port, "/api/runs", "host: 127.0.0.1\r\n", "");
        assert!(status == 200 && runs.contains("\"main\""), "{status} {runs}");
        assert_eq!(server.process.log().matches("open files").count(), 1);
    }
}
