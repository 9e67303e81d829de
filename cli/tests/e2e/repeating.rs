//! `run show --toml`, and where a run came from.

use serde_json::json;

use crate::support::site::Site;

const TINY: &str = "blondie-1999 --set search.depth=1";

/// Evolves a run's file under another name, and gives the file.
#[track_caller]
pub fn assert_repeats(site: &Site, run: &str) -> String {
    let file = site.run(&format!("run show {run} --toml")).succeeds();
    site.write("again.toml", &file);
    site.run("evolve again.toml").succeeds();
    assert!(!site.digests(run).is_empty());
    assert_eq!(site.digests("again"), site.digests(run), "{file}");
    site.run("run verify again").succeeds();
    // The file also describes both runs as they are.
    site.run("evolve again.toml").succeeds();
    site.run(&format!("evolve again.toml --name {run}")).succeeds();
    site.run("run delete again --yes").succeeds();
    file
}

#[test]
fn a_fork_of_a_fork_repeats_without_its_sources() {
    for site in Site::both() {
        site.run(&format!("evolve {TINY} --name a --generations 3")).succeeds();
        site.run("run fork a --at 2 --name b --generations 5 --set search.depth=2 --seed 9").succeeds();
        site.run("evolve --name b").succeeds();
        site.run("run fork b --at 4 --name c --generations 6 --set population.parents=6 --set search.depth=1")
            .succeeds();
        site.run("evolve --name c").succeeds();
        assert!(site.run("run show c").succeeds().contains("forked from  \"b\", generation 4\n"));
        site.run("run delete a --yes").succeeds();
        assert_eq!(site.show("b")["origins"], json!([{ "run": "a", "generation": 2, "fork": true }]));
        let file = assert_repeats(&site, "c");
        assert!(file.contains("[after.2]\nseed = 9\nsearch.depth = 2\n"), "{file}");

        site.write("moved.toml", file.replace("after.2", "after.3"));
        site.run("evolve moved.toml --name c").fails(2, "other settings");
        for (key, cause) in
            [("2.network.hidden=4", "cannot change"), ("x.seed=1", "must name"), ("2.stop.games=5", "whole run")]
        {
            site.run(&format!("evolve {TINY} --set after.{key}")).fails(2, cause);
        }
    }
}

#[test]
fn a_run_repeats_after_what_it_started_from_has_changed() {
    let site = Site::sqlite();
    site.run(&format!("evolve {TINY} --name a --generations 2 --set network.hidden=5")).succeeds();
    site.run("export a -o a.safetensors").succeeds();
    site.run(&format!("evolve {TINY} --name b --generations 2 --from run:a")).succeeds();
    site.run(&format!("evolve {TINY} --name c --minutes 0.002 --from file:a.safetensors")).succeeds();
    site.run("evolve --name a --generations 8").succeeds();
    assert!(site.run("run show b").succeeds().contains("started from \"a\", generation 2\n"));
    assert!(assert_repeats(&site, "b").contains(r#"start.from = "run:\"a\"@2""#));

    site.run("run delete a --yes").succeeds();
    site.run("export champion -o a.safetensors").succeeds();
    for run in ["b", "c"] {
        assert!(assert_repeats(&site, run).contains(&format!(r#"start.from = "run:\"{run}\"@0""#)));
    }
    site.run("evolve strong --from run:b@0").fails(2, "`preset` must be as in that run");
}

#[test]
fn a_run_from_a_championships_winner_repeats_after_another_championship() {
    let site = Site::sqlite();
    let small = "genetic-10x10 --set network.hidden=4 --set game.move_limit=20";
    site.run(&format!("evolve {small} --name a --generations 4")).succeeds();
    site.run(&format!("evolve {small} --name b --generations 2 --from run:a --from run:a@1")).succeeds();
    site.run("evolve --name a --generations 6").succeeds();
    assert_repeats(&site, "b");
}

/// The games of later generations are asked for early, but not with settings that will have changed by then.
#[test]
fn a_fork_of_self_play_repeats() {
    let site = Site::sqlite();
    site.run("evolve self-play --name a --generations 3 --set search.nodes=10 --set rating.every=0").succeeds();
    site.run("run fork a --at 2 --name b --generations 5 --set search.nodes=20").succeeds();
    site.run("evolve --name b").succeeds();
    assert_repeats(&site, "b");
}
