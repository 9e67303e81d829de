//! The evolution strategy and the champion's rating, on real workers.

use crate::support::cluster::Coordinator;
use crate::support::reference::assert_undisturbed_digests;
use crate::support::site::Site;

#[test]
fn workers_rebuild_the_twins_from_the_mean_and_give_the_same_history() {
    // The run has to pass the checkpoint of generation 100, and short games get it there sooner.
    let recipe = "strong --generations 102 --set search.early_depth=1 --set game.move_limit=20 --set rating.games=2";
    for site in Site::both() {
        let coordinator = Coordinator::start(&site, recipe);
        let _workers = [(); 2].map(|()| coordinator.worker(&site));
        site.wait_for("strong", "state", "done");
        // A mean is 2 KB, and each worker needs it once.
        assert!(coordinator.metric("genome_bytes_total") < 2.0 * 103.0 * 2200.0);
        site.run("run extend strong --by 2").succeeds();
        site.wait_for("strong", "state", "done");
        assert_undisturbed_digests(&site, "strong");
        site.run("run verify strong --from 100").succeeds();

        let means = "SELECT COUNT(*) FROM generation_history h JOIN individual_history i USING (run, generation)
                     WHERE i.individual = h.champion AND survived AND fitness IS NULL AND parent = champion - 151";
        assert_eq!(site.number(means), 104.0);
    }
}

#[test]
fn any_run_can_rate_its_champion_without_changing_its_history() {
    let site = Site::sqlite();
    let recipe = "blondie-1999 --generations 9 --set search.depth=2 --set curve.opponent=material,depth=1";
    let rated = site.json(&format!("evolve {recipe} --name rated --set rating.every=4 --set rating.games=40"));
    assert_eq!(rated["digest"], site.json(&format!("evolve {recipe} --name plain"))["digest"]);
    let points = site.rows(
        "SELECT generation FROM performance_curve c JOIN generation_history h USING (run, generation)
         WHERE subject = 'champion' AND opponent = 'material' AND c.games = 40 AND score_low < score AND score < score_high
         AND wins = (SELECT COUNT(*) FROM game_history g WHERE g.run = c.run AND g.generation = c.generation AND game > 180
                     AND outcome = CASE h.champion WHEN first_individual THEN 1 WHEN second_individual THEN -1 END)
         ORDER BY generation",
    );
    assert_eq!(points.iter().map(|point| point["generation"].as_u64().unwrap()).collect::<Vec<_>>(), [1, 4, 8]);

    site.run("evolve strong --generations 21").succeeds();
    for (flag, bands) in [("", 2), ("--mean", 3)] {
        site.run(&format!("plot rated plain strong -o curves.svg {flag}")).succeeds();
        let svg = site.read("curves.svg");
        assert!(svg.contains("rating against material") && svg.contains("Mean payoff against material"));
        assert_eq!(svg.matches("<polygon").count(), bands);
    }
}
