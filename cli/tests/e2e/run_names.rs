//! Runs whose names look like other players, or like other runs with a generation or options.

use blondie_engine::WeightFile;

use crate::support::http::Pages;
use crate::support::site::Site;

const SMALL: &str = "blondie-1999 --generations 1 --set search.depth=1 --set population.parents=2";

/// The run that an exported network comes from.
#[track_caller]
fn exported(site: &Site, source: &str) -> String {
    site.run(&format!("export {source} -o net.safetensors")).succeeds();
    let file = WeightFile::open(&site.path("net.safetensors")).unwrap();
    serde_json::from_str::<serde_json::Value>(&file.origin).unwrap()["run"].as_str().unwrap().into()
}

#[test]
fn every_run_can_be_named_and_a_name_with_two_meanings_gives_both() {
    let site = Site::sqlite();
    let names = ["lr,seed=1", "a", "a,depth=2", "a@1", "run:a", "run:b", "champion", "random", "say \"x\" | y"];
    for name in names {
        site.run(&format!("evolve {SMALL} --name '{name}'")).succeeds();
    }
    for (index, name) in names.into_iter().enumerate() {
        let player = format!("run:\"{}\"", name.replace('"', "\"\""));
        assert_eq!(exported(&site, &format!("'{player}'")), name);
        site.run(&format!("match '{player}@1,depth=1' random --games 2")).succeeds();
        site.run(&format!("run start {SMALL} --name from{index} --from '{player}'")).succeeds();
        let games = site.run(&format!("export '{player}' -o -")).succeeds();
        assert!(games.contains(&name.replace('"', "\\\"")), "{name}: {games}");
    }
    for (source, name) in [
        ("lr,seed=1", "lr,seed=1"),
        ("run:lr,seed=1@1,depth=2", "lr,seed=1"),
        ("lr,seed=1 --generation 1", "lr,seed=1"),
        ("a,depth=3", "a"),
        ("run:b", "run:b"),
        ("run:champion", "champion"),
        ("random", "random"),
    ] {
        assert_eq!(exported(&site, source), name);
    }
    for (line, one, other) in [
        ("export a,depth=2", "run:\"a\",depth=2", "run:\"a,depth=2\""),
        ("match run:a@1 random", "run:\"a\"@1", "run:\"a@1\""),
        ("export run:a", "run:\"a\"", "run:\"run:a\""),
        ("export run:a -o -", "run:\"a\"", "run:\"run:a\""),
        ("export champion", "run:\"champion\"", "built-in:champion"),
    ] {
        site.run(line).fails(2, one).fails(2, other);
    }
    site.run("export built-in:champion -o net.safetensors").succeeds();
    assert_eq!(WeightFile::open(&site.path("net.safetensors")).unwrap().genome, WeightFile::champion().genome);
}

#[test]
fn a_run_may_be_named_as_a_player_wherever_its_name_goes() {
    let site = Site::sqlite();
    site.run("evolve blondie-1999 --name a --generations 3 --set search.depth=1 --set population.parents=2").succeeds();
    for line in [
        "run verify run:a",
        "run extend RUN:a --by 1",
        "run pause 'run:\"a\"'",
        "run fork run:a --at 1 --name run:b",
        "run export run:a",
        "measure run:a --against random --games 2",
        "ciao run:a --games 2",
        "plot run:a",
        "export --run run:a -o a.pdn",
    ] {
        site.run(line).succeeds();
    }
    assert!(site.path("a.blondie").exists() && site.path("a-ciao.svg").exists());
    assert_eq!(exported(&site, "--run run:a"), "a");
    site.run("run show run:c").fails(1, "no run named \"c\"");

    // A run that has the very name comes first.
    site.run("run fork a --at 2 --name b").succeeds();
    assert_eq!(["run:a", "run:b", "b", "run:run:b"].map(|name| site.generations(name)), [3, 1, 2, 1]);
    Pages::start(&site).get("generation?run=run:a&generation=3");
}
