//! Tokens, TLS, the read-only role, and what a coordinator tells monitors.

use tokio_stream::StreamExt;
use tonic::transport::Endpoint;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;

use crate::support::cluster::{Cluster, Coordinator, QUICK};
use crate::support::postgres::PASSWORD;
use crate::support::process::Process;
use crate::support::reference::assert_undisturbed;
use crate::support::site::{Site, finish};
use crate::support::workers::RUNTIME;
use crate::support::{free_port, until};

const TOKEN: &str = "swordfish-7";

fn write_certificate(site: &Site, name: &str) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    site.write(&format!("{name}.pem"), made.cert.pem());
    site.write(&format!("{name}.key"), made.signing_key.serialize_pem());
}

#[test]
fn only_workers_with_the_token_join_over_tls_and_no_secret_shows() {
    let site = Site::postgres();
    let port = free_port();
    ["ours", "theirs"].iter().for_each(|name| write_certificate(&site, name));
    site.write("token", format!("\u{feff}{TOKEN}\r\n"));
    let command = |line: &str, token: &str| {
        let mut command = site.command(line);
        command.env("BLONDIE_TOKEN", token).env("RUST_LOG", "trace");
        command
    };
    let start = |line: &str, token| Process::start(&mut command(line, token), site.folder.path());
    let serve = format!(
        "coordinator {QUICK} --name main --generations 2 --listen {port} --tls-cert ours.pem --tls-key ours.key"
    );
    let coordinator = start(&serve, TOKEN);
    coordinator.wait_for_log("leading");

    let worker = format!("worker --coordinator https://127.0.0.1:{port} --tls-ca ours.pem");
    let mut shown = String::new();
    for wrong in ["", "swordfish-8"] {
        shown += &finish(&mut command(&worker, wrong), b"").fails(1, "the token is missing or wrong").err;
    }
    let distrustful = start(&worker.replace("ours", "theirs"), TOKEN);
    distrustful.wait_for_log("invalid peer certificate");
    let plain = start(&format!("worker --coordinator http://127.0.0.1:{port}"), TOKEN);
    plain.wait_for_log("trying again");
    assert_eq!(site.number("SELECT COUNT(*) FROM game_history"), 0.0);

    let welcome = start(&format!("{worker} --token-file token"), "");
    site.wait_for("main", "state", "done");
    assert_undisturbed(&site, "main");
    shown += &finish(&mut command("coordinator --help", TOKEN), b"").succeeds();
    shown += &site
        .run(&format!("coordinator --listen 0 --database {}", site.server().url().replace("blondie:", "nobody:")))
        .fails(1, "authentication failed")
        .err;
    shown.extend([&coordinator, &distrustful, &plain, &welcome].map(Process::log));
    assert!(!shown.contains("swordfish") && !shown.contains(PASSWORD));
}

#[test]
fn local_workers_join_an_evolve_that_has_a_token_and_tls() {
    let site = Site::sqlite();
    write_certificate(&site, "ours");
    site.run(&format!("evolve {QUICK} --generations 1 --token {TOKEN} --tls-cert ours.pem --tls-key ours.key"))
        .succeeds();
    site.run("evolve --tls-cert ours.key --tls-key ours.pem").fails(2, "cannot use the TLS certificate");
}

#[test]
fn listening_beyond_loopback_needs_a_token_or_a_flag() {
    let site = Site::sqlite();
    for command in ["coordinator", "evolve"] {
        site.run(&format!("{command} --listen 0.0.0.0:0")).fails(2, "--allow-no-token");
    }
    assert!(!site.path("blondie.db").exists());
}

#[test]
fn an_analyst_reads_everything_and_changes_nothing() {
    let site = Site::postgres();
    site.run(&format!("evolve {QUICK} --name main --generations 2")).succeeds();
    site.server().psql(&format!("CREATE USER ann PASSWORD '{PASSWORD}' IN ROLE blondie_reader"));
    let url = site.server().url().replace("blondie:", "ann:");
    let relations =
        site.server().psql("SELECT table_name FROM information_schema.tables WHERE table_schema = 'public'");
    for relation in relations.lines() {
        assert!(site.server().psql_as(&url, &format!("SELECT * FROM {relation}")).status.success(), "{relation}");
        assert!(!site.server().psql_as(&url, &format!("DELETE FROM {relation}")).status.success(), "{relation}");
    }
    for line in ["run list", "run show main", "run verify main", "plot main", "sql 'SELECT * FROM run_summary'"] {
        site.run(&format!("{line} --database {url}")).succeeds();
    }
    site.run(&format!("run delete main --yes --database {url}")).fails(1, "permission denied");

    site.server().psql(&format!("CREATE USER bob PASSWORD '{PASSWORD}'"));
    let stranger = site.server().url().replace("blondie:", "bob:");
    site.run(&format!("run list --database {stranger}")).fails(1, "cannot open").fails(1, "permission denied");
}

#[test]
fn health_reflection_metrics_and_json_logs_tell_who_leads() {
    let cluster = Cluster::start("--log-format json");
    let standby = Coordinator::start(&cluster.site, "");
    let channel = |coordinator: &Coordinator| {
        RUNTIME.block_on(Endpoint::from_shared(coordinator.url()).unwrap().connect()).unwrap()
    };
    let health = |coordinator, service: &str| {
        let request = HealthCheckRequest { service: service.into() };
        RUNTIME
            .block_on(HealthClient::new(channel(coordinator)).check(request))
            .map(|answer| answer.into_inner().status())
            .ok()
    };
    until("the leader is serving", || {
        health(&cluster.coordinator, "blondie.v1.Coordinator") == Some(ServingStatus::Serving)
    });
    until("the standby is not", || health(&standby, "blondie.v1.Coordinator") == Some(ServingStatus::NotServing));
    assert_eq!(health(&standby, ""), Some(ServingStatus::Serving));

    let request = ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::ListServices(String::new())),
    };
    let mut client = ServerReflectionClient::new(channel(&standby));
    let listed = RUNTIME.block_on(async {
        client.server_reflection_info(tokio_stream::once(request)).await.unwrap().into_inner().next().await
    });
    assert!(format!("{listed:?}").contains("blondie.v1.Coordinator"));

    let _worker = cluster.worker();
    cluster.finish();
    assert!(cluster.coordinator.metric("games_total") >= cluster.site.number("SELECT COUNT(*) FROM game_history"));
    let lines: Vec<serde_json::Value> =
        cluster.coordinator.process.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["message"] == "worker joined" && line["threads"] == 1));
}

#[test]
fn a_reader_can_read_tables_in_a_schema_of_their_own() {
    let site = Site::postgres();
    site.tamper("CREATE SCHEMA lab; ALTER DATABASE postgres SET search_path = lab");
    site.run("run start linear --name mine").succeeds();
    site.server().psql(&format!("CREATE USER ann PASSWORD '{PASSWORD}' IN ROLE blondie_reader"));
    let url = site.server().url().replace("blondie:", "ann:");
    assert_eq!(site.server().psql_as(&url, "SELECT run FROM lab.run_summary").stdout, b"mine\n");
}

#[test]
fn a_superusers_query_cannot_take_its_rights_back() {
    let site = Site::postgres();
    site.run("run start linear").succeeds();
    let note = site.server().psql("SELECT lo_from_bytea(0, 'a note')");
    let file = site.server().folder().join("note.txt");
    let write = format!("SELECT lo_export({note}, ''{}'')", file.display());
    let query = format!("SELECT set_config('role', 'none', true), query_to_xml('{write}', true, true, '')");
    let refused = crate::support::site::finish(site.command("sql").arg(query), b"");
    assert!(refused.err.contains("cannot set parameter") && !file.exists(), "{refused:?}");
}

#[test]
fn the_first_user_of_a_used_volume_gives_up_being_a_superuser() {
    let site = Site::postgres();
    let server = site.server();
    server.psql("CREATE DATABASE blondie");
    let url = format!("{}blondie", server.url().trim_end_matches("postgres"));
    site.run(&format!("evolve {QUICK} --name main --generations 2 --database {url}")).succeeds();
    for _ in 0..2 {
        let mut script = std::process::Command::new(format!("{}/deploy/no-superuser.sh", crate::support::peers::ROOT));
        let login = [("PGHOST", "127.0.0.1"), ("PGUSER", "blondie"), ("PGPASSWORD", PASSWORD)];
        crate::support::site::finish(script.envs(login).env("PGPORT", server.port.to_string()), b"").succeeds();
        assert_eq!(server.psql("SHOW is_superuser"), "off");
    }
    for line in [&format!("evolve {QUICK} --name main --generations 3"), "run verify main", "run delete main --yes"] {
        site.run(&format!("{line} --database {url}")).succeeds();
    }
    assert!(
        server.psql_as(&url, "ALTER TABLE runs ADD COLUMN later INT; DROP VIEW run_summary CASCADE").status.success()
    );
    assert!(!server.psql_as(&url.replace("blondie:", "blondie_admin:"), "SELECT 1").status.success());
}
