//! `blondie run`, against a live coordinator.

use crate::support::cluster::{Cluster, Coordinator, QUICK};
use crate::support::reference::assert_undisturbed;
use crate::support::site::Site;
use crate::support::until;

#[test]
fn runs_are_started_paused_resumed_extended_and_deleted() {
    for site in Site::both() {
        let cluster = Cluster::start_at(site, "");
        let site = &cluster.site;
        let _workers = cluster.workers(2);
        site.advance("main", 2);
        site.run("run pause main").succeeds();
        let paused_at = site.generations("main");
        site.run(&format!("run start {QUICK} --name side --generations 3")).succeeds();
        site.run("run start --name side").fails(2, "already a run named");
        site.wait_for("side", "state", "done");

        site.run("run resume side").fails(1, "run extend");
        site.run("run extend side --generations 2").fails(2, "reached a limit already");
        site.run("run extend side --by 2 --set search.depth=1").fails(2, "`search.depth` is 3, not 1");
        site.run("run extend side --by 2").succeeds();
        site.wait_for("side", "state", "done");
        assert_eq!((site.generations("side"), site.generations("main")), (5, paused_at));
        assert_undisturbed(site, "side");

        site.run("run resume main").succeeds();
        site.run("run extend side --generations 100000").succeeds();
        site.advance("side", 1);
        site.run("run delete side --yes").succeeds();
        site.run("run show side").fails(1, "no run named");
        cluster.finish();
        assert_eq!(site.number("SELECT COUNT(DISTINCT run_id) FROM games"), 1.0);
        assert_eq!(cluster.coordinator.metric("database_failures_total"), 0.0);
    }
}

#[test]
fn a_run_goes_on_whichever_limit_stopped_it() {
    for limit in ["--games 300", "--minutes 0.000001", "--plateau 1 --set stop.plateau_gain=100"] {
        let site = Site::sqlite();
        let finish = |run: &str, flags: &str| {
            site.run(&format!("evolve --name {run} {flags}")).succeeds();
            site.generations(run)
        };
        let stopped_at = finish("main", &format!("blondie-1999 --set search.depth=1 {limit}"));
        let further = format!("--generations {}", stopped_at + 3);
        site.run("run fork main --name idle").fails(2, "would be done at once");
        site.run(&format!("run fork main --name forked {further}")).succeeds();
        assert_eq!(finish("forked", ""), stopped_at + 3, "{limit}");
        site.run("run extend main --by 2").succeeds();
        assert_eq!(finish("main", ""), stopped_at + 2, "{limit}");

        finish("again", &format!("blondie-1999 --set search.depth=1 {limit}"));
        assert_eq!(finish("again", &further), stopped_at + 3, "{limit}");
    }
}

#[test]
fn a_coordinator_that_restarts_keeps_an_extension() {
    let site = Site::sqlite();
    let recipe = format!("{QUICK} --name main --generations 5");
    site.run(&format!("run start {recipe}")).succeeds();
    site.run("run extend main --by 5").succeeds();
    Coordinator::start(&site, &recipe).wait_for_lead();
    assert_eq!(site.show("main")["config"]["stop"]["generations"], 10);
}

#[test]
fn a_fork_shares_a_history_and_then_follows_its_own_settings() {
    for site in Site::both() {
        let cluster = Cluster::start_at(site, "");
        let site = &cluster.site;
        let _workers = cluster.workers(2);
        site.advance("main", 6);
        site.run("run fork main --name wider --set network.hidden=8").fails(2, "`network.hidden` cannot change");
        site.run("run fork main --name early --at 99999").fails(2, "cannot fork at generation 99999");
        site.run("run fork main --name same --at 3 --generations 6").succeeds();
        site.run("run fork main --name small --at 3 --generations 6 --set population.parents=4").succeeds();
        // The latest generation of a live run still has curve games to come.
        site.run("run fork main --name latest --set fitness.games=1").succeeds();
        site.advance("latest", 2);
        site.run("run delete main --yes").succeeds();
        site.run("run pause latest").succeeds();
        ["same", "small"].iter().for_each(|run| site.wait_for(run, "state", "done"));
        assert_undisturbed(site, "same");
        let shared = "SELECT MAX(generation) FROM generation_history a JOIN generation_history b USING (generation, digest) WHERE a.run = 'same' AND b.run = 'small'";
        assert_eq!((site.number(shared), site.show("small")["games"].as_u64()), (3.0, Some(3 * 150 + 3 * 40)));

        site.run("run fork small --name grown --at 5 --generations 9 --set population.parents=20").succeeds();
        site.wait_for("grown", "state", "done");
        assert_eq!(site.number("SELECT games FROM generation_history WHERE run = 'grown' AND generation = 9"), 200.0);
        for run in ["small", "grown", "latest"] {
            site.run(&format!("run verify {run}")).succeeds();
        }
        let unmeasured = "SELECT generations - 4 - (SELECT COUNT(*) FROM performance_curve WHERE run = 'latest') FROM run_summary WHERE run = 'latest'";
        assert!(site.number(unmeasured) <= 1.0);
    }
}

#[test]
fn verify_finds_what_was_changed() {
    for (tampering, finding) in [
        ("UPDATE generations SET digest = 'beef' WHERE generation = 2", "generation 2 replays to the digest"),
        ("DELETE FROM games WHERE generation = 2 AND game = 160", "generation 2, game 160 is missing"),
        ("UPDATE games SET outcome = 2 WHERE generation = 3 AND game = 7", "generation 3, game 7: the stored outcome"),
        (
            "UPDATE games SET (moves, plies, outcome) = (SELECT moves, plies, outcome FROM games WHERE generation = 1 AND game = 1)
             WHERE generation = 3 AND game = 9",
            "generation 3, game 9: the stored moves are not the ones that its players make",
        ),
    ] {
        let site = Site::sqlite();
        site.run(&format!("evolve {QUICK} --name main --generations 3")).succeeds();
        site.tamper(tampering);
        site.run("run verify main --to 1").succeeds();
        site.run("run verify main").fails(1, finding);
    }
}

#[test]
fn a_run_of_an_older_engine_resumes_and_is_verified_for_legality_only() {
    let site = Site::sqlite();
    site.run(&format!("evolve {QUICK} --name main --generations 3")).succeeds();
    // As if that engine had also left a game of the next generation.
    site.tamper(
        "UPDATE runs SET engine_version = 0; UPDATE generations SET engine_version = 0;
         CREATE TEMP TABLE stray AS SELECT * FROM games WHERE generation = 1 AND game = 1;
         UPDATE stray SET generation = 4; INSERT INTO games SELECT * FROM stray",
    );
    site.run("evolve --name main --generations 5").succeeds();
    assert_undisturbed(&site, "main");
    assert!(site.run("run verify main").succeeds().contains("3 of them are from another engine version"));
}

#[test]
fn a_damaged_run_fails_with_the_cause_and_others_go_on() {
    let cluster = Cluster::start("");
    let site = &cluster.site;
    let _worker = cluster.worker();
    site.run("run start blondie-1999 --name old --generations 101 --set search.depth=1 --set population.parents=2")
        .succeeds();
    site.wait_for("old", "state", "done");
    site.tamper("UPDATE checkpoints SET state = substr(state, 1, 5000) WHERE run_id = 2");
    site.run("run extend old --by 1").succeeds();
    until("it has failed", || site.show("old")["reason"] == "generation 100: the checkpoint is truncated or damaged");
    cluster.finish();
}

#[test]
fn settings_whose_checkpoint_no_database_takes_are_refused() {
    let site = Site::sqlite();
    // With 60,000 weights a parent takes 360 kB, and a member of the hall 120 kB.
    let wide = "--set network.hidden=[256,200] --set fitness.opponents=hall-of-fame --set hall.size=3330 \
                --set search.depth=1 --set game.move_limit=4 --set population.parents";
    site.write("study.toml", "preset = 'blondie-1999'\nseeds = 1\n");
    for command in ["run start blondie-1999", "evolve blondie-1999", "study study.toml"] {
        site.run(&format!("{command} {wide}=1665")).fails(2, "`population.parents` is too large").fails(2, "1002 MB");
    }
    site.run(&format!("evolve blondie-1999 --name a --generations 1 {wide}=2")).succeeds();
    let fork = "run fork a --name b --generations 2 --set population.parents";
    site.run(&format!("{fork}=1665")).fails(2, "a database takes 999 MB");
    site.run(&format!("{fork}=1650")).succeeds();
}

#[test]
fn a_run_finishes_its_curve_although_others_keep_the_workers_busy() {
    let site = Site::sqlite();
    for number in 0..4 {
        site.run(&format!("run start strong --name long{number} --generations 100000 --set rating.every=0")).succeeds();
    }
    let mut short = site.spawn("evolve strong --name short --generations 1 --set population.pairs=1 --workers 2");
    assert!(short.wait().success());
    assert!(site.number("SELECT COUNT(*) FROM performance_curve WHERE run = 'short'") > 0.0);
    site.run("export short@1 --generation 2").fails(2, "names a generation already");
}
