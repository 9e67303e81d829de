//! Odd input works, or gets an error that names the cause and changes nothing.

use crate::support::cluster::QUICK;
use crate::support::site::{Site, finish};

#[test]
fn odd_names_and_the_largest_seed_work() {
    for site in Site::both() {
        for name in ["O'Brien\"; DROP TABLE runs; --", "🦀 <b>&amp;</b>", "../../up", "=SUM(A1)", "-x"] {
            let run = |words: &str| finish(site.command(words).arg("--").arg(name), b"").succeeds();
            let mut evolve = site.command(&format!("evolve {QUICK} --generations 1 --seed 18446744073709551615"));
            finish(evolve.arg(format!("--name={name}")), b"").succeeds();
            let facts: serde_json::Value = serde_json::from_str(&run("run show --json")).unwrap();
            assert_eq!((facts["run"].as_str(), facts["seed"].as_u64()), (Some(name), Some(u64::MAX)));
            run("plot -o plot.svg");
            assert!(!site.read("plot.svg").contains("<b>"));
        }
        assert_eq!(
            site.run("sql 'SELECT DISTINCT seed FROM run_summary' --format csv").succeeds(),
            "seed\n18446744073709551615\n"
        );
        assert!(site.path("______up-curve.svg").exists());
    }
}

#[test]
fn senseless_requests_are_refused_and_leave_nothing() {
    let site = Site::sqlite();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    site.run(&format!("evolve --listen {address}")).fails(1, &format!("cannot listen on {address}"));
    site.run(&format!("coordinator blondie-1999 --listen {address}")).fails(1, "in use");
    site.run("evolve --set population.parents=1000000000").fails(2, "`population.parents`");
    site.run("evolve --seed 18446744073709551616").fails(2, "`seed`");
    site.run("evolve --set weights.initial=nan").fails(2, "`weights.initial`");
    site.run("evolve --name 'two\nlines'").fails(2, "no control character");
    site.run("evolve --plot curve.jpg").fails(2, ".svg or .png");
    site.run("evolve --database mysql://ann:secret@db/runs").fails(2, "postgres://");
    site.run("coordinator --listen 0 --database no/such/folder.db").fails(1, "cannot open no/such/folder.db");
    site.run("worker --coordinator ftp://127.0.0.1").fails(2, "http://HOST:PORT");
    for line in ["run list", "plot main", "sql 'SELECT 1'"] {
        site.run(line).fails(1, "there is no database at blondie.db");
    }
    assert_eq!(std::fs::read_dir(site.folder.path()).unwrap().count(), 0);

    site.write("empty.toml", "");
    site.run("evolve empty.toml").fails(2, "has no settings");
    site.write("nul.toml", "preset = \"blondie\\u0000\"");
    site.run("evolve nul.toml").fails(2, "unknown preset");
    site.write("huge.toml", "# comment\n".repeat(200_000));
    site.run("evolve huge.toml").fails(2, "over the limit");
}

#[test]
fn a_file_that_is_not_ours_is_left_as_it_is() {
    let prose = Site::sqlite();
    prose.write("blondie.db", "Not a database, but long enough to be looked at.\n".repeat(50));
    let foreign = Site::sqlite();
    foreign.tamper("CREATE TABLE recipes (dish TEXT)");
    for site in [prose, foreign] {
        let before = site.bytes("blondie.db");
        for line in ["evolve", "coordinator --listen 0", "run list", "sql 'SELECT 1'"] {
            site.run(line).fails(1, "blondie.db is not a Blondie database");
        }
        assert!(site.bytes("blondie.db") == before);
    }
}

#[test]
fn a_database_from_a_newer_release_is_refused() {
    for site in Site::both() {
        site.run("run start").succeeds();
        site.tamper(
            "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
             SELECT 9999, description, success, checksum, 0 FROM _sqlx_migrations WHERE version = 1",
        );
        for line in ["evolve", "coordinator --listen 0", "run list"] {
            site.run(line).fails(1, "newer release");
        }
    }
}

#[test]
fn commands_that_start_together_share_a_new_database() {
    for site in Site::both().chain(std::iter::repeat_with(Site::sqlite).take(10)) {
        let mut starters: Vec<_> = (0..6).map(|number| site.spawn(&format!("run start --name run{number}"))).collect();
        assert!(starters.iter_mut().all(|starter| starter.wait().success()));
        assert_eq!(site.number("SELECT COUNT(*) FROM run_summary"), 6.0);
    }
}

#[test]
fn the_options_of_a_sqlite_url_are_honoured_or_refused_by_name() {
    let site = Site::sqlite();
    site.run("run start --name a --database sqlite://runs.db?mode=rw").fails(1, "there is no database at runs.db");
    site.run("run start --name a --database sqlite://runs.db?mode=memory").fails(2, "\"mode\" is not supported");
    site.run("run start --name a --database sqlite:runs.db?mode=rwc&vfs=unix").fails(2, "\"vfs\" is not supported");
    site.run("run start --name a --database sqlite://runs.db?mode=rwc&cache=shared").succeeds();
    site.run("run pause a --database runs.db?mode=ro").fails(1, "readonly");
    site.run("run show a --database SQLITE:runs.db?Mode=RO").succeeds();

    site.run("run start --name b --database other.db").succeeds();
    std::fs::rename(site.path("other.db"), site.path("runs.db?mode=rwc")).unwrap();
    site.run("run show b --database sqlite://runs.db?mode=rwc").succeeds();
}
