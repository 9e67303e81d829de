//! Everything through a real PgBouncer.

use crate::support::cluster::{Cluster, Coordinator, QUICK};
use crate::support::http::ask;
use crate::support::postgres::{PASSWORD, Postgres};
use crate::support::process::Signal;
use crate::support::site::Site;

fn works_through(mode: &str, sessions: u32) {
    let site = Site::postgres();
    let (_pooler, port) = site.server().pooler(mode, sessions);
    let url = Postgres::url_on(port);
    let pooled = |line: &str| site.run(&format!("{line} --database {url}"));

    // Both make the tables at once.
    let flags = format!("{QUICK} --name main --generations 100000 --database {url}");
    let mut both = [(); 2].map(|()| Coordinator::start(&site, &flags));
    let _worker = site.spawn(&format!("worker --coordinator {},{}", both[0].url(), both[1].url()));
    site.advance("main", 3);
    both.sort_by_key(|coordinator| coordinator.metric("leader") as u8);
    let [standby, leader] = both;
    let blockade = site.server().block_a_commit();
    leader.process.signal(Signal::SIGSTOP);
    drop(blockade);
    standby.wait_for_lead();
    drop(leader);

    let (status, page) = ask(standby.port, "/api/generation?run=main&generation=2", "", "");
    assert_eq!(status, 200, "{page}");
    for _ in 0..sessions.min(4) {
        assert!(pooled("sql 'SELECT r FROM run_summary r'").succeeds().contains("(main,"));
        pooled("sql 'DELETE FROM runs'").fails(1, "read-only");
    }
    pooled("run fork main --at 2 --name side --generations 3").succeeds();
    site.wait_for("side", "state", "done");
    pooled("run verify side").succeeds();
    pooled("run delete side --yes").succeeds();
    let wrong = site.run(&format!("coordinator --listen 0 --database {}", url.replace(PASSWORD, "guess")));
    wrong.fails(1, "authentication failed");

    // No session keeps anything for its next client, beside the settings that PgBouncer itself sets for each.
    let traces =
        "SELECT statement FROM pg_prepared_statements UNION ALL SELECT mode FROM pg_locks WHERE locktype = 'advisory'
                  UNION ALL SELECT name FROM pg_settings WHERE source = 'session'
                  AND name NOT IN ('application_name', 'client_encoding', 'DateStyle', 'TimeZone')";
    (0..2 * sessions)
        .for_each(|_| assert_eq!(String::from_utf8_lossy(&site.server().psql_as(&url, traces).stdout), ""));
    assert_eq!(standby.metric("database_failures_total"), 0.0);
    Cluster { coordinator: standby, site }.finish();
}

#[test]
fn in_session_mode() {
    works_through("session", 10);
}

#[test]
fn in_transaction_mode() {
    works_through("transaction", 3);
}
