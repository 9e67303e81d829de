//! The 10x10 board and the genetic algorithm.

use blondie_draughts::{Move, Position, Variant};

use crate::support::cluster::Coordinator;
use crate::support::games::random_positions;
use crate::support::peers::{ROOT, python};
use crate::support::process::Signal;
use crate::support::site::{Site, finish};
use crate::support::until;

const SMALL: &str = "genetic-10x10 --set network.hidden=64,16";

#[test]
fn py_draughts_finds_the_same_moves_along_random_games() {
    let has_a_move = |position: &Position| !position.legal_moves().is_empty();
    let positions = Vec::from_iter(random_positions(Variant::international()).filter(has_a_move).take(20_000));
    let site = Site::sqlite();
    site.write("fens", String::from_iter(positions.iter().map(|position| format!("{position}\n"))));
    // py-draughts and pydraughts both call their module `draughts`.
    let mut peer = python(&site, "cli/tests/peers/legal_moves.py");
    let found = finish(peer.arg("fens").env("PYTHONPATH", format!("{ROOT}/target/py-draughts")), b"").succeeds();
    assert_eq!(found.lines().count(), positions.len());
    for (found, position) in found.lines().zip(positions) {
        let squares = |played: Move| {
            [played.from(), played.to()].into_iter().chain(played.victims(Variant::international().board))
        };
        let numbers = |played| Vec::from_iter(squares(played).map(|square| square.number(position.board())));
        let mut moves = Vec::from_iter(position.legal_moves().into_iter().map(numbers));
        moves.sort();
        assert_eq!(found, format!("{moves:?}"), "{position}");
    }
}

#[test]
fn the_commands_take_the_board_and_refuse_to_mix_two() {
    let site = Site::sqlite();
    assert_eq!(site.run("moves --variant international --fen W:W28:B23,13").succeeds(), "28x19x8\n");
    assert_eq!(site.json("analyse material,depth=2 --variant international --fen W:W28:B23,13")["move"], "28x19x8");
    let result = site.json("match champion material,depth=2 --variant international --games 40");
    assert!(result["score"].as_f64().unwrap() > 0.9, "{result}");
    site.run("export champion --variant international -o large.safetensors").succeeds();
    site.run("export champion -o small.safetensors").succeeds();
    for line in [
        "match file:large.safetensors file:small.safetensors",
        "tournament file:large.safetensors random mcts",
        "play file:large.safetensors --variant english",
    ] {
        site.run(line).fails(2, "plays on another board");
    }
    site.run("evolve strong --generations 1 --set variant=english --from file:large.safetensors")
        .fails(2, "international");
}

#[test]
fn a_large_hall_plays_a_fixed_number_of_games_for_each_member() {
    let site = Site::sqlite();
    let large = "--set population.size=200 --set population.survivors=0.9 --set population.hall=1000";
    site.run(&format!("evolve genetic-10x10 {large} --set network.hidden=4 --set game.move_limit=5 --generations 2"))
        .succeeds();
    let finalists = site.number("SELECT COUNT(*) FROM championship_history");
    assert!(finalists > 100.0);
    assert_eq!(site.number("SELECT COUNT(*) FROM game_history WHERE purpose = 'championship'"), 32.0 * finalists);
    site.run("run verify genetic-10x10").succeeds();
}

#[test]
fn the_championship_names_a_champion_from_which_a_run_starts() {
    let site = Site::sqlite();
    site.run(&format!("evolve {SMALL} --name first --generations 6")).succeeds();
    let hall = site.rows("SELECT genome, survived FROM championship_history ORDER BY rank");
    assert!(hall.len() > 1 && hall.iter().all(|finalist| finalist["survived"].as_u64() > Some(1)), "{hall:?}");
    assert_eq!(
        site.number("SELECT COUNT(*) FROM game_history WHERE purpose = 'championship'") as usize,
        hall.len() * (hall.len() - 1)
    );
    assert_eq!(
        site.number("SELECT COUNT(*) FROM individual_history WHERE generation = 2 AND parent <> second_parent"),
        24.0
    );
    let file = format!("{}.safetensors", hall[0]["genome"].as_str().unwrap());
    site.run(&format!("evolve genetic-10x10 --name second --generations 1 --from file:{file}")).succeeds();
    let heirs = format!("SELECT COUNT(*) FROM individual_history WHERE run = 'second' AND genome = '{}'", &file[..64]);
    assert_eq!(site.number(&heirs), 1.0);
    assert_eq!(site.json("analyse run:first")["moves"], site.json(&format!("analyse file:{file}"))["moves"]);
    site.run("run verify first").succeeds();
}

#[test]
fn deaths_between_swiss_rounds_change_no_digest_and_a_worker_stays_small() {
    let calm = Site::sqlite();
    let site = Site::postgres();
    let recipe = "genetic-10x10 --name main --generations 8";
    calm.run(&format!("evolve {recipe}")).succeeds();
    let mut coordinator = Coordinator::start(&site, recipe);
    // Results are committed once a second, so a worker that stops leaves a tournament with some of its rounds stored.
    let played = "SELECT COUNT(*) FROM game_history WHERE purpose = 'selection'
        AND generation > (SELECT COALESCE(MAX(generation), 0) FROM generation_history)";
    for _ in 0..2 {
        until("a tournament is stored in part", || {
            let mut worker = coordinator.worker(&site);
            let before = coordinator.metric("games_total");
            until("it has played two rounds", || coordinator.metric("games_total") >= before + 64.0);
            worker.stop_with(Signal::SIGKILL);
            std::thread::sleep(std::time::Duration::from_millis(1500));
            site.number(played) >= 32.0
        });
        coordinator.process.stop_with(Signal::SIGKILL);
        coordinator = Coordinator::start(&site, "");
    }
    let worker = coordinator.worker(&site);
    site.wait_for("main", "state", "done");
    assert!(worker.peak_megabytes() < 256.0, "{}", worker.peak_megabytes());
    assert_eq!(site.digests("main"), calm.digests("main"));
    let hall = "SELECT individual, score FROM championship_history ORDER BY rank";
    assert_eq!(site.rows(hall), calm.rows(hall));
}
