//! The views, the manual's queries, and `blondie sql`.

use blondie_methods::{Config, Setting};
use blondie_store::Database;
use serde_json::{Value, json};

use crate::support::cluster::QUICK;
use crate::support::postgres::Postgres;
use crate::support::process::Signal;
use crate::support::site::Site;
use crate::support::until;
use crate::support::workers::RUNTIME;

const CONTRACT: [(&str, &str); 6] = [
    ("run_summary", "run, method, variant, seed, state, generations, games, config"),
    ("generation_history", "run, generation, games, draws, best_fitness, mean_fitness, champion, seconds, digest"),
    ("performance_curve", "run, generation, opponent, games, wins, draws, losses, mean_payoff"),
    ("individual_history", "run, generation, individual, parent, second_parent, fitness, rank, survived, king_value"),
    ("game_history", "run, generation, game, purpose, first_player, second_player, outcome, plies, ending, worker"),
    ("worker_activity", "worker, kernel, games, games_per_second, last_seen"),
];

/// The databases sum in different orders, and have K and σ as they print.
fn assert_rows(query: &str, rows: &[Value], expected: &[Value]) {
    assert!(!rows.is_empty() && rows.len() == expected.len(), "{query}: {rows:?}, not {expected:?}");
    for (row, expected) in rows.iter().zip(expected) {
        let agrees = |(found, expected): (&Value, &Value)| {
            found.as_f64().zip(expected.as_f64()).map_or(found == expected, |(a, b)| (a - b).abs() < 1e-6)
        };
        assert!(
            row.as_object().unwrap().values().zip(expected.as_array().unwrap()).all(agrees),
            "{query}: {row}, not {expected}"
        );
    }
}

#[test]
fn both_databases_give_the_right_answers_to_the_manuals_queries() {
    let manual = include_str!("../../../docs/sql.md");
    let queries: Vec<&str> = include_str!("../../../docs/examples/queries.sql")
        .split("\n\n")
        .filter_map(|block| Some(block.split_once('\n')?.1))
        .collect();
    assert_eq!(queries.len(), 10);
    let expected = crate::sql_answers::expected(&Config::from_settings(&[Setting::new("search.depth", 2)]).unwrap());
    for site in Site::both() {
        site.run("evolve --generations 12 --set search.depth=2 --workers 2").succeeds();
        site.run("evolve --name twin --generations 3 --set search.depth=2 --workers 2").succeeds();

        for (view, columns) in CONTRACT {
            assert!(!site.rows(&format!("SELECT {columns} FROM {view} LIMIT 1")).is_empty());
        }
        let histories = [
            "dispute_history",
            "match_history",
            "tournament_history",
            "championship_history",
            "surrogate_history",
            "metric_history",
        ];
        for view in CONTRACT.map(|(view, _)| view).into_iter().chain(histories).chain(["study_runs", "study_summary"]) {
            let header = site.run(&format!("sql 'SELECT * FROM {view} LIMIT 0' --format csv")).succeeds();
            let section = manual.split(&format!("### `{view}`")).nth(1).unwrap().split("\n##").next().unwrap();
            assert!(
                header
                    .trim()
                    .split(',')
                    .all(|column| ["run", "generation"].contains(&column) || section.contains(&format!("`{column}`"))),
                "{view}: {header}"
            );
        }
        for (query, expected) in queries.iter().filter(|query| !query.contains("worker_activity")).zip(&expected) {
            assert_rows(query, &site.rows(query), expected);
        }
        let workers = site.rows(queries[3]);
        assert!(workers.is_sorted_by_key(|worker| worker["games_per_second"].as_f64()));
        assert_eq!(workers.iter().map(|worker| worker["games"].as_u64().unwrap()).sum::<u64>(), 15 * 180);
        assert_views_agree(&site);
    }
}

/// Each summary follows from the games.
fn assert_views_agree(site: &Site) {
    let payoff = |outcome: &str| format!("CASE {outcome} WHEN 1 THEN 1.0 WHEN 0 THEN 0.0 ELSE -2.0 END");
    let games = "FROM game_history g WHERE g.run = v.run AND g.generation = v.generation";
    let standings = "FROM individual_history i WHERE i.run = v.run AND i.generation = v.generation";
    for (view, column, derived) in [
        (
            "individual_history",
            "fitness",
            format!("SUM({}) {games} AND purpose = 'selection' AND first_individual = v.individual", payoff("outcome")),
        ),
        ("generation_history", "draws", format!("COUNT(*) {games} AND purpose = 'selection' AND outcome = 0")),
        ("generation_history", "mean_fitness", format!("AVG(fitness) {standings}")),
        ("generation_history", "champion", format!("individual {standings} AND rank = 1 AND fitness = v.best_fitness")),
        (
            "performance_curve",
            "mean_payoff",
            format!(
                "AVG({}) {games} AND purpose = 'curve'",
                payoff("CASE first_player WHEN 'heuristic' THEN -outcome ELSE outcome END")
            ),
        ),
        ("run_summary", "games", "COUNT(*) FROM game_history g WHERE g.run = v.run AND purpose = 'selection'".into()),
        ("worker_activity", "games", "COUNT(*) FROM game_history g WHERE g.worker = v.worker".into()),
    ] {
        let agreeing =
            site.number(&format!("SELECT COUNT(*) FROM {view} v WHERE ABS({column} - (SELECT {derived})) < 1e-9"));
        assert_eq!(agreeing, site.number(&format!("SELECT COUNT(*) FROM {view}")), "{view}.{column}");
    }
}

#[test]
fn sql_formats_values_and_never_writes() {
    for site in Site::both() {
        site.run(&format!("run start {QUICK} --name main")).succeeds();
        let query = "SELECT 1 AS n, 0.5 AS x, NULL AS nothing_, 'a,b' AS t, '=1+1' AS formula, -2 AS n, 1 = 1 AS yes";
        let printed = |format: &str| site.run(&format!("sql \"{query}\" --format {format}")).succeeds();
        assert_eq!(printed("csv"), "n,x,nothing_,t,formula,n,yes\n1,0.5,,\"a,b\",'=1+1,-2,1\n");
        assert_eq!(printed("table").lines().nth(2), Some("1  0.5            a,b  =1+1     -2    1"));
        assert_eq!(
            site.rows(query),
            [json!({"n": 1, "x": 0.5, "nothing_": null, "t": "a,b", "formula": "=1+1", "n_": -2, "yes": 1})]
        );
        assert_eq!(site.rows("SELECT run FROM run_summary WHERE run = 'none'"), [Value::Null; 0]);

        for write in [
            "DELETE FROM runs",
            "DROP VIEW run_summary",
            "CREATE TABLE x (y INTEGER)",
            "WITH x AS (SELECT 1) UPDATE runs SET name = 'x'",
        ] {
            assert_eq!(site.run(&format!("sql \"{write}\"")).fails(1, "read-only").out, "");
        }
        for several in [
            "",
            "-- nothing",
            "SELECT 1; DELETE FROM runs",
            "COMMIT; DELETE FROM runs",
            "COMMIT; PRAGMA query_only = OFF; VACUUM INTO 'copy.db'; '",
        ] {
            let is_postgres_syntax = site.postgres.is_some() && several.contains("PRAGMA");
            site.type_in("sql -", several)
                .fails(1, if is_postgres_syntax { "syntax" } else { "exactly one statement" });
        }
        assert_eq!(site.rows("SELECT ';' AS x /* ; */ ; ; -- ;"), [json!({"x": ";"})]);
        assert!(!site.rows("EXPLAIN SELECT 1").is_empty());
        let copy = site.postgres.as_ref().map_or(site.path("copy"), |server| server.folder().join("copy"));
        for escape in [
            "VACUUM INTO 'FILE'",
            "ATTACH 'FILE' AS other",
            "PRAGMA user_version = 7",
            "COPY runs TO 'FILE'",
            "DO $$ BEGIN RESET ROLE; COPY runs TO 'FILE'; END $$",
            "SELECT lo_export(lo_from_bytea(0, 'x'), 'FILE')",
            "SELECT setval('runs_id_seq', 99)",
            "WITH gone AS (DELETE FROM runs RETURNING id) SELECT * FROM gone",
            "DELETE FROM runs RETURNING id",
            "EXPLAIN ANALYZE DELETE FROM runs",
        ] {
            site.type_in("sql -", escape.replace("FILE", copy.to_str().unwrap())).fails(1, "error");
            assert!(!copy.exists(), "{escape}");
        }
        site.run("sql 'SELECT nonsense FROM run_summary'").fails(1, "nonsense");
        assert_eq!(site.rows("SELECT run FROM run_summary"), [json!({"run": "main"})]);
    }
}

#[test]
fn sqlite_finds_rows_by_their_keys_and_not_by_reading_a_whole_run() {
    let site = Site::sqlite();
    site.run("run start linear").succeeds();
    let walk = |view: &str, from: &str, to: &str| {
        format!(
            "WITH RECURSIVE line (member) AS (SELECT 1 UNION SELECT h.{to} FROM line
             JOIN {view} h ON h.{from} = line.member WHERE h.run = 'a') SELECT * FROM line"
        )
    };
    let lineages = [("individual", "parent"), ("parent", "individual"), ("second_parent", "individual")];
    let lineages = lineages.map(|(from, to)| walk("individual_history", from, to));
    let views = ["generation_history", "individual_history", "game_history", "performance_curve", "metric_history"];
    for query in lineages.into_iter().chain(views.map(|view| walk(view, "generation", "generation + 1"))) {
        let plan = site.rows(&format!("EXPLAIN QUERY PLAN {query}"));
        let steps = Vec::from_iter(plan.iter().map(|row| row["detail"].as_str().unwrap()));
        let reads_all = |step: &&str| {
            step.ends_with("(run_id=?)")
                || step.starts_with("SCAN") && !["SCAN line", "SCAN CONSTANT ROW"].contains(step)
        };
        assert!(steps.len() > 3 && !steps.iter().any(reads_all), "{query}: {steps:#?}");
    }
}

#[test]
fn postgres_stops_a_query_whose_caller_has_left() {
    let site = Site::postgres();
    site.run("run start linear").succeeds();
    site.tamper("CREATE USER ann PASSWORD 'hers' IN ROLE blondie_reader");
    let server = site.server();
    let (_pooler, port) = server.pooler("transaction", 1);
    let sleep = "SELECT pg_sleep(600)";
    let sleepers = || server.psql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
    let reader = format!("postgres://ann:hers@127.0.0.1:{}/postgres", server.port);
    for (url, signal, code) in [
        (reader, Signal::SIGINT, Some(130)),
        (Postgres::url_on(port), Signal::SIGTERM, Some(143)),
        (server.url(), Signal::SIGKILL, None),
    ] {
        let mut command = site.spawn(&format!("sql '{sleep}' --database {url}"));
        until("the query runs", || sleepers() == "1");
        assert_eq!(command.stop_with(signal).code(), code);
        until("the query has stopped", || sleepers() == "0");
    }
    let database = RUNTIME.block_on(Database::open(&site.location())).unwrap();
    let query = RUNTIME.spawn(async move { database.query(sleep, |_| Ok(())).await });
    until("the query runs", || sleepers() == "1");
    query.abort();
    until("the dropped query has stopped", || sleepers() == "0");
}

/// A shallow search gives as many rows in less time.
#[test]
fn the_history_of_840_generations_fits_in_100_megabytes() {
    for site in Site::both() {
        site.run("evolve blondie-2001 --generations 840 --set search.depth=1").succeeds();
        assert_eq!(site.number("SELECT COUNT(*) FROM game_history"), 840.0 * 180.0);
        assert!(site.megabytes() <= 100.0, "{} MB", site.megabytes());
    }
}
