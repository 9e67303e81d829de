//! Mixed methods through the real coordinator, and the commands that look at a run: `measure`, `ciao` and `plot --metric`.

use serde_json::{Value, json};

use crate::support::peers::ROOT;
use crate::support::process::Signal;
use crate::support::site::{BLONDIE, Site, column};
use crate::support::until;

const SMALL: &str = "--set search.depth=2 --set network.hidden=4 --workers 1";

fn measured(site: &Site, run: &str) -> Value {
    Value::from(site.rows(&format!(
        "SELECT opponent, generation, games, score, mean_payoff FROM performance_curve
         WHERE run = '{run}' AND subject = 'measured' ORDER BY opponent, generation"
    )))
}

#[test]
fn mixed_runs_resume_verify_and_repeat_on_either_database() {
    let calm = Site::sqlite();
    let site = Site::postgres();
    for (name, mix) in [
        ("comma", "optimiser.kind=comma --set fitness.opponents=hall-of-fame"),
        ("cma", "optimiser.kind=cma --set fitness.opponents=twin --set surrogate.mutants=60 --set surrogate.tail=60"),
    ] {
        let evolve =
            |generations| format!("evolve blondie-1999 --name {name} --generations {generations} --set {mix} {SMALL}");
        calm.run(&evolve(8)).succeeds();
        site.run(&evolve(3)).succeeds();
        site.run(&evolve(8)).succeeds();
        site.run(&format!("run verify {name}")).succeeds();
        site.write("again.toml", site.run(&format!("run show {name} --toml")).succeeds());
        let again = site.run(&format!("evolve again.toml --name {name}-again --workers 1"));
        assert!(!again.err.contains("ignored") && again.code == Some(0), "{again:?}");
        assert!(
            site.digests(name) == calm.digests(name) && site.digests(&format!("{name}-again")) == calm.digests(name)
        );
        site.run(&format!("export {name} --individual 1 -o founder.safetensors")).succeeds();
    }
    assert_eq!(site.number("SELECT COUNT(*) FROM surrogate_history WHERE run = 'cma' AND max_jump IS NULL"), 7.0);
    assert_eq!(site.number("SELECT COUNT(*) FROM metric_history WHERE run = 'comma' AND name = 'diversity'"), 8.0);
    site.run("evolve blondie-1999 --name comma --set surrogate.tail=50").fails(2, "`surrogate.tail` is unset, not 50");
    site.run("run fork cma --name other --generations 9 --set mutation.tau_scale=2")
        .fails(0, "`mutation.tau_scale` is ignored");
    site.run("run start strong --set optimiser.kind=cma --set update.rate=1").fails(0, "`update.rate` is ignored");

    site.run("plot comma cma --metric Diversity,cma.sigma -o metrics.svg").succeeds();
    let drawn = site.read("metrics.svg");
    assert!(["diversity", "cma.sigma", "comma"].iter().all(|word| drawn.contains(&format!("\n{word}\n"))));
    site.run("plot comma --metric cma.sigma").fails(2, "they have diversity, step_size");
}

#[test]
fn a_measured_curve_is_that_of_matches_and_changes_nothing_else() {
    for site in Site::both() {
        site.write(
            "s.toml",
            "preset = 'blondie-1999'\nseeds = 1\nstop.generations = 7\nsearch.depth = 2\nnetwork.hidden = 4",
        );
        let study = site.json("study s.toml");
        let run = "s/blondie-1999/1";
        let before = site.show(run);
        let measure = |more: &str| site.run(&format!("measure {run} --games 10 --against {more}"));
        measure("material,depth=1 --every 3 --as '<mine>'").succeeds();
        let points = measured(&site, run);
        assert_eq!(column(&points, "generation"), json!([1, 3, 6, 7]));
        let played = site.json(&format!("match run:{run}@3 material,depth=1 --openings random --games 10"));
        let payoff = (played["wins"].as_f64().unwrap() - 2.0 * played["losses"].as_f64().unwrap()) / 10.0;
        assert_eq!(
            [&points[1]["score"], &points[1]["mean_payoff"]].map(Value::as_f64),
            [played["score"].as_f64(), Some(payoff)]
        );

        // `measure` plays only what is missing, however the same player is spelt.
        measure("Material,depth=1 --every 2 --as '<mine>'").succeeds();
        assert_eq!(column(&measured(&site, run), "generation"), json!([1, 2, 3, 4, 6, 7]));
        site.run(&format!("measure {run} --games 2 --against material,depth=1 --every 2 --as '<mine>'")).succeeds();
        assert_eq!(column(&measured(&site, run), "games"), json!([2, 2, 2, 2, 2]));
        measure("random --as '<mine>'").fails(2, "is against another player");
        measure("random --as heuristic").fails(2, "in the run's own curves");
        measure("hub:./no-such-engine --as '<mine>' --replace").fails(2, "cannot start");
        assert_eq!(measured(&site, run).as_array().unwrap().len(), 5, "a player that never plays replaces nothing");
        measure("random").succeeds();
        measure("heuristic").succeeds();
        measure("random --as '<mine>' --replace").succeeds();
        assert_eq!(measured(&site, run).as_array().unwrap().len(), 6);

        assert_eq!((site.show(run), site.json("study s.toml")), (before, study));
        site.run(&format!("run verify {run}")).succeeds();
        site.run(&format!("plot {run} -o curves.svg")).succeeds();
        assert!(site.read("curves.svg").contains("against &lt;mine&gt;"));
        site.run(&format!("run fork {run} --name fork --at 3 --generations 4")).succeeds();
        site.run("measure fork --against heuristic --as '<mine>'").fails(2, "is against another player");
        site.run(&format!("run delete {run} --yes")).succeeds();
        assert_eq!(site.number("SELECT COUNT(*) FROM measured_players"), 3.0);
    }
}

#[test]
fn a_students_program_follows_a_run_through_a_kill() {
    let site = Site::sqlite();
    let mut evolve =
        site.spawn("evolve strong --generations 100000 --set population.pairs=10 --set rating.every=0 --workers 1");
    site.advance("strong", 1);
    let engine = format!("hub:{ROOT}/target/python/bin/python {ROOT}/docs/examples/heuristic.py");
    let line = format!("measure strong --against '{engine}' --as mine --every 100 --games 4 --threads 1 --follow");
    let mut first = site.spawn(&line);
    until("two points are measured", || measured(&site, "strong").as_array().unwrap().len() >= 2);
    assert_eq!(first.stop_with(Signal::SIGINT).code(), Some(130));
    let mut second = site.spawn(&line);
    site.run("run pause strong").succeeds();
    evolve.wait();
    assert!(second.wait().success() && !second.log().contains("forfeit"), "{}", second.log());

    let summary = site.json(&line);
    let last = site.generations("strong");
    let points = column(&summary["points"], "generation");
    let wanted = (1..=last).filter(|generation| [1, last].contains(generation) || generation % 100 == 0);
    assert!(wanted.into_iter().all(|generation| points.as_array().unwrap().contains(&generation.into())), "{points}");
    assert!(!site.bytes("blondie.db").windows(12).any(|bytes| bytes == b"heuristic.py"));
}

#[test]
fn a_program_is_measured_anew_and_its_forfeits_are_no_wins() {
    let site = Site::sqlite();
    site.run(&format!("evolve blondie-1999 --name mine --generations 2 {SMALL}")).succeeds();
    let measure = |script: &str| {
        site.write("engine.sh", script);
        site.run("measure mine --against 'hub:/bin/sh engine.sh' --as script --games 10 --every 1")
    };
    let scores = |player: &str| {
        measure(&format!("exec {BLONDIE} hub {player} --variant english")).succeeds();
        column(&measured(&site, "mine"), "score")
    };
    let against_random = scores("random");
    let against_master = scores("master,nodes=300");
    assert!(against_random[1].as_f64() > against_master[1].as_f64(), "{against_random} {against_master}");
    measure("while read c rest; do case $c in hub) echo wait;; init) echo ready;; go) exit;; esac; done")
        .fails(1, "it died");
    assert_eq!(column(&measured(&site, "mine"), "score"), against_master);
}

#[test]
fn ciao_has_the_scores_of_matches_between_champions() {
    let site = Site::sqlite();
    site.run(&format!("evolve blondie-1999 --name '<a>' --generations 7 {SMALL}")).succeeds();
    let ciao = site.json("ciao '<a>' --every 2 --games 6 -o ciao.svg");
    assert_eq!([&ciao["generations"], &ciao["triples"]], [&json!([1, 2, 4, 6, 7]), &json!(10)]);
    let score = |a: usize, b: usize| ciao["scores"][a][b].as_f64().unwrap();
    let played = site.json("match 'run:<a>@6' 'run:<a>@2' --openings random --games 6");
    assert_eq!(score(3, 1), played["score"]);
    assert!((0..25).all(|cell| (score(cell / 5, cell % 5) + score(cell % 5, cell / 5) - 1.0).abs() < 1e-12));
    let circles = (0..125)
        .filter(|n| [(n / 25, n / 5 % 5), (n / 5 % 5, n % 5), (n % 5, n / 25)].iter().all(|&(a, b)| score(a, b) > 0.5));
    assert_eq!(ciao["cycle_share"], (circles.count() / 3) as f64 / 10.0);
    assert!(site.read("ciao.svg").contains("&lt;a&gt;"));

    site.run(
        "evolve linear --generations 101 --set search.depth=1 --set population.parents=1 --set fitness.opponent=random",
    )
    .succeeds();
    site.run("ciao linear --every 1").fails(2, "give --every 2 or more");
    site.run("ciao linear -o ciao.pdf").fails(2, ".svg or .png");
    site.run("evolve strong --generations 1").succeeds();
    site.run("ciao strong").fails(2, "needs two generations");
}

#[test]
fn the_parents_share_a_points_games_and_have_a_curve_of_their_own() {
    for site in Site::both() {
        site.run("evolve blondie-1999 --name class --generations 6 --set search.depth=2 --set population.parents=3")
            .succeeds();
        let measure =
            |flags: &str| site.json(&format!("measure class --against material,depth=1 --as mine --every 3 {flags}"));
        let champions = measure("--games 10");
        let parents = measure("--games 10 --subject Parents");
        let rows = site.rows(
            "SELECT games, mean_payoff, wins - 2 * losses AS total FROM performance_curve
             WHERE subject = 'measured_parents' ORDER BY generation",
        );
        assert_eq!(rows.len(), 3);
        for (row, point) in rows.iter().zip(parents["points"].as_array().unwrap()) {
            assert_eq!(
                (&row["games"], point["payoff"].as_f64()),
                (&12.into(), Some(row["total"].as_f64().unwrap() / 12.0))
            );
        }
        assert_eq!((measure("--games 10"), measure("--games 11 --subject parents")), (champions, parents));
        site.run("plot class -o class.svg").succeeds();
        assert!(site.read("class.svg").contains("mean payoff against mine"));
        site.run("measure class --against random --subject children").fails(2, "champion or parents");
    }
}

#[test]
fn a_plot_by_cpu_puts_each_generation_at_its_share_of_the_time() {
    let site = Site::sqlite();
    site.run("evolve blondie-1999 --name quick --generations 4 --set search.depth=1").succeeds();
    site.tamper("UPDATE generations SET cpu_seconds = generation / 100.0");
    site.run("plot quick --by-cpu -o cpu.svg").succeeds();
    let picture = site.read("cpu.svg");
    let lines = picture.split("points=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    let places = |line: &str| -> Vec<f64> {
        line.split_whitespace().map(|point| point.split(',').next().unwrap().parse().unwrap()).collect()
    };
    let curve = lines.map(places).find(|line| line.len() == 4).unwrap();
    // The generations end after 0.01, 0.03, 0.06 and 0.10 seconds.
    let shares = curve.iter().map(|place| (9.0 * (place - curve[0]) / (curve[3] - curve[0])).round());
    assert_eq!(Vec::from_iter(shares), [0.0, 2.0, 5.0, 9.0]);
}
