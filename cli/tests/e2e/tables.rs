//! The endgame tables in the commands, and in a cluster where not everybody has them.

use serde_json::json;

use crate::support::cluster::Coordinator;
use crate::support::games::read_games;
use crate::support::process::Signal;
use crate::support::site::Site;
use crate::support::until;

const TWO_KINGS: &str = "B:WK1:BK18,K19";

fn with_tables(pieces: u32) -> Site {
    let site = Site::sqlite();
    site.run(&format!("tables build {pieces}")).succeeds();
    site
}

fn files(site: &Site) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(site.path("tables")).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "table")).collect()
}

#[test]
fn a_build_says_what_it_needs_and_a_probe_answers_each_line() {
    let site = Site::sqlite();
    site.run(&format!("tables probe --fen {TWO_KINGS}")).fails(1, "`blondie tables build 3` makes them");
    let plan = site.json("tables build 3 --dry-run");
    assert!(plan["lacking"] == plan["slices"] && plan["disk_bytes"].as_u64() > Some(0) && files(&site).is_empty());
    assert!(site.run("tables build 3").err.contains("of disk"));
    assert_eq!(site.json("tables build 3")["lacking"], 0);
    let typed = "\u{feff}B:WK10,K11:B2\r\n\r\nw:wk1:bk32\r\nW:WK1:B6\r\n";
    assert_eq!(site.type_in("tables probe --fen -", typed).succeeds(), "loss 2\ndraw\nwin 1\n");
    assert_eq!(site.json("tables verify")[1]["positions"], 261_224);
    site.run("tables build 7").fails(2, "2 to 6 pieces");
    site.run("tables build 5 --variant international").fails(2, "2 to 4 pieces");
}

#[test]
fn a_killed_build_goes_on_and_two_at_once_do_no_harm() {
    let site = Site::sqlite();
    let mut killed = site.spawn("tables build 5");
    until("some slices are done", || files(&site).len() > 4);
    killed.stop_with(Signal::SIGKILL);
    let plan = site.json("tables build 4 --dry-run");
    assert!(plan["lacking"].as_u64() < plan["slices"].as_u64(), "{plan}");
    for mut build in ["tables build 4"; 2].map(|line| site.spawn(line)) {
        assert!(build.wait().success(), "{}", build.log());
    }
    assert_eq!(site.json("tables verify 4")[2]["positions"], 7_092_774);
}

#[test]
fn a_damaged_table_is_named_and_never_believed() {
    let site = with_tables(3);
    let path = files(&site).into_iter().max().unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(&path, bytes).unwrap();
    for line in ["tables verify", "match master,nodes=10,tables=3 random --games 2"] {
        site.run(line).fails(1, &format!("the table {} is damaged", path.display()));
    }
    // A slice is solved together with the one that has the sides swapped.
    assert_eq!(site.json("tables build 3")["lacking"], 2);
    site.run("tables verify").succeeds();
}

#[test]
fn the_search_wins_by_the_shortest_way_and_defends_by_the_longest() {
    let site = with_tables(3);
    let player = "material,nodes=1,tables=3";
    let plies = site.json(&format!("tables probe --fen {TWO_KINGS}"))["plies"].as_u64().unwrap();
    assert!(plies > 10);
    let said = site.run(&format!("analyse {player} --fen {TWO_KINGS}")).succeeds();
    assert!(said.contains(&format!("wins in {plies}")), "{said}");
    let facts = site.json(&format!("match {player} {player} --fen {TWO_KINGS} --games 2 --pdn games.pdn"));
    assert_eq!((&facts["wins"], &facts["losses"]), (&json!(1), &json!(1)));
    let games = Vec::from_iter(read_games(&site.read("games.pdn")).iter().map(|game| game.moves.len() as u64));
    assert_eq!(games, [plies; 2]);
    site.run(&format!("analyse material,depth=4,tables=3 --fen {TWO_KINGS}")).fails(2, "tables");
}

#[test]
fn a_player_is_held_against_the_truth_and_so_is_a_run() {
    let site = with_tables(3);
    let accuracy = |player: &str| site.json(&format!("tables accuracy {player} --pieces 3 --positions 300"));
    let perfect = accuracy("material,nodes=1,tables=3");
    let random = accuracy("random");
    for kind in ["won", "drawn"] {
        let [share, by_chance] = ["share", "by_chance"].map(|key| random[kind][key].as_f64().unwrap());
        assert!(perfect[kind]["share"] == 1.0 && (share - by_chance).abs() < 0.1, "{perfect} {random}");
    }
    site.run("evolve blondie-1999 --generations 2 --set search.depth=1").succeeds();
    let points = site.json("tables accuracy --run blondie-1999 --every 1 --pieces 3 --positions 50");
    let stored = site.rows("SELECT value FROM metric_history WHERE name = 'endings.3.won' ORDER BY generation");
    assert_eq!(stored, [0, 1].map(|place| json!({ "value": points[place]["won"] })));
}

#[test]
fn only_a_worker_with_the_tables_gets_their_games_and_verify_needs_them_too() {
    let site = with_tables(3);
    let elsewhere = Site::sqlite();
    let coordinator = Coordinator::leading(&site, "--audit-share 1");
    let _lacking = elsewhere.spawn(&format!("worker --name lacking --coordinator {}", coordinator.url()));
    site.run("run start linear --generations 2 --set curve.opponent=material,nodes=20,tables=3").succeeds();
    until("the run waits", || site.show("linear")["waiting"].as_str().is_some_and(|why| why.contains("tables")));
    let _having = site.spawn(&format!("worker --name having --coordinator {}", coordinator.url()));
    site.wait_for("linear", "state", "done");
    let workers = site.rows("SELECT DISTINCT worker FROM game_history WHERE purpose = 'curve'");
    assert_eq!(workers, [json!({ "worker": "having" })]);
    site.run("run verify linear").succeeds();
    std::fs::remove_dir_all(site.path("tables")).unwrap();
    site.run("run verify linear").fails(1, "`blondie tables build 3` makes them");
}
