//! `policy`, and the players `policy` and `mcts`.

use crate::support::cluster::Coordinator;
use crate::support::peers::data;
use crate::support::process::Signal;
use crate::support::site::{Site, finish};

const TRAIN: &str =
    "policy train games.pdn --threads 1 --set network.hidden=64,16 --set train.batch=128 --set train.steps=2500";

#[test]
fn a_training_that_is_stopped_resumes_to_the_same_file() {
    let site = Site::sqlite();
    site.run("match champion,depth=1 champion,depth=2 --openings random --games 400 --pdn games.pdn").succeeds();
    let trained = site.json(&format!("{TRAIN} -o calm.safetensors"));
    assert!(trained["top1"].as_f64() > Some(0.5) && trained["unseen"]["positions"].as_u64() > Some(100), "{trained}");
    assert!(site.read("calm-training.svg").contains("held out"));
    assert_eq!(site.json("policy eval calm.safetensors games.pdn")["top3"], trained["top3"]);
    assert!(trained["training"]["top1"].as_f64() > trained["top1"].as_f64(), "{trained}");

    let elsewhere = "--set data.split=3 --set data.validation=true --set teacher.share=0 --set train.steps=50";
    let validated = site.json(&format!("{TRAIN} -o other.safetensors {elsewhere}"));
    assert!(validated["training_games"].as_u64() < trained["training_games"].as_u64(), "{validated}");
    assert_eq!(site.json("policy eval other.safetensors games.pdn")["unseen"], validated["unseen"]);
    let last = site.json("policy eval other.safetensors games.pdn --held-out");
    let games = |facts: &serde_json::Value, key: &str| facts[key].as_u64().unwrap();
    assert_eq!(
        games(&last, "games") + games(&validated, "games") + games(&validated, "training_games"),
        games(&trained, "games") + games(&trained, "training_games")
    );

    let mut first = site.spawn(&format!("{TRAIN} -o stopped.safetensors"));
    first.wait_for_log("Training");
    first.stop_with(Signal::SIGINT);
    assert!(first.log().contains("The same command resumes"), "{}", first.log());
    site.run(&format!("{TRAIN} -o stopped.safetensors --seed 2")).fails(2, "--restart");
    assert!(site.run(&format!("{TRAIN} -o stopped.safetensors")).err.contains("Resuming after step"));
    assert!(site.bytes("calm.safetensors") == site.bytes("stopped.safetensors"));

    site.run("policy reinforce calm.safetensors -o better.safetensors --set reinforce.rounds=3").succeeds();
    assert!(site.json("match policy:better.safetensors random --games 100")["score"].as_f64() > Some(0.6));
    site.run(&format!("{TRAIN} -o missing/a.safetensors")).fails(1, "cannot write");
    site.run(&format!("{TRAIN} -o a.safetensors --set network.filter=2")).fails(2, "network.filter");
    site.write("empty.toml", "\n");
    site.run(&format!("{TRAIN} -o a.safetensors --preset empty.toml")).fails(2, "no settings");
    site.run("export champion -o value.safetensors").succeeds();
    site.run("policy eval value.safetensors games.pdn").fails(2, "not a policy network");
}

#[test]
fn the_built_in_policy_has_the_manuals_accuracy() {
    let (site, Some(data)) = (Site::sqlite(), data()) else { return };
    let printed = finish(site.command("policy eval --json policy").arg(data.join("games/english/OCA_2.0.pdn")), b"");
    let found = printed.json();
    assert!(
        found["games"] == 2277
            && found["top1"].as_f64() >= Some(0.7135)
            && found["unseen"]["top1"].as_f64() >= Some(0.68),
        "{found}"
    );
    site.run("export policy -o policy.safetensors").succeeds();
    let bytes = site.bytes("policy.safetensors");
    assert!(bytes.len() < 2_000_000 && String::from_utf8_lossy(&bytes).contains("Open Checker Archive"));
}

#[test]
fn its_matches_are_the_same_on_a_worker_with_another_kernel() {
    let site = Site::sqlite();
    let coordinator = Coordinator::start(&site, "");
    let mut command = site.command(&format!("worker --coordinator {}", coordinator.url()));
    let _worker = crate::support::process::Process::start(command.env("BLONDIE_KERNEL", "scalar"), site.folder.path());
    let line = "match policy,epsilon=0.1,sample mcts,simulations=10 --games 6 --pdn";
    site.run(&format!("{line} here.pdn")).succeeds();
    site.run(&format!("{line} there.pdn --cluster")).succeeds();
    assert_eq!(site.run("pdn check here.pdn").succeeds(), site.run("pdn check there.pdn").succeeds());
    assert_eq!(site.number("SELECT SUM(games) FROM worker_activity WHERE kernel = 'scalar'"), 6.0);
}

#[test]
fn reinforcement_beats_the_network_that_it_started_from() {
    let site = Site::sqlite();
    site.run("policy reinforce -o better.safetensors --set reinforce.rounds=100").succeeds();
    let result = site.json("match policy:better.safetensors policy --openings random --games 1000");
    assert!(result["score_low"].as_f64() > Some(0.5), "{result}");
}
