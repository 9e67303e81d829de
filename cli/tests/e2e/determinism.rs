//! One seed gives one history, with the presets as published.

use crate::support::cluster::{Coordinator, end_after};
use crate::support::process::Signal;
use crate::support::reference::assert_undisturbed;
use crate::support::site::{Site, finish};

#[test]
fn workers_databases_and_kernels_change_no_digest() {
    for site in Site::both() {
        for preset in ["blondie-1999", "blondie-2001"] {
            for (workers, kernel) in [(1, "auto"), (16, "auto"), (2, "scalar")] {
                let name = format!("{preset}-{workers}");
                let mut evolve =
                    site.command(&format!("evolve {preset} --name {name} --generations 2 --workers {workers}"));
                finish(evolve.env("BLONDIE_KERNEL", kernel), b"").succeeds();
                assert_undisturbed(&site, &name);
            }
        }
        let on_scalar = "SELECT COUNT(*) FROM game_history JOIN worker_activity USING (worker) WHERE kernel = 'scalar' AND run LIKE '%-2'";
        assert_eq!(site.number(on_scalar), 2.0 * 2.0 * 180.0);
    }
}

#[test]
fn killing_workers_and_the_coordinator_changes_no_digest() {
    for site in Site::both() {
        let recipe = "blondie-2001 --name main --generations 100000";
        let mut coordinator = Coordinator::start(&site, recipe);
        let mut workers = [coordinator.worker(&site), coordinator.worker(&site)];
        for victim in &mut workers {
            site.advance("main", 1);
            victim.stop_with(Signal::SIGKILL);
            *victim = coordinator.worker(&site);
            coordinator.process.stop_with(Signal::SIGKILL);
            assert_eq!(site.show("main")["state"], "running");
            coordinator = Coordinator::start_on(&site, coordinator.port, recipe);
        }
        end_after(&site, 2);
    }
}

#[test]
fn a_resume_from_a_checkpoint_changes_no_digest() {
    for site in Site::both() {
        site.run("evolve blondie-1999 --name main --set search.depth=1 --set game.move_limit=20 --generations 103")
            .succeeds();
        assert_eq!(site.number("SELECT generation FROM checkpoints"), 100.0);
        site.run("evolve --name main --generations 110").succeeds();
        assert_undisturbed(&site, "main");
        assert_eq!(site.json("run verify main")["replayed"], 110);
        assert_eq!(site.json("run verify main --from 102 --to 104")["games"], 3 * 180);
    }
}
