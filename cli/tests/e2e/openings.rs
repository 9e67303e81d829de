//! Matches from the user's own openings, and their rules.

use blondie_draughts::pdn::PdnGame;
use serde_json::json;

use crate::support::cluster::Coordinator;
use crate::support::games::read_games;
use crate::support::peers::data;
use crate::support::site::Site;

const FENS: [&str; 2] = ["B:W18,21,22,K30:B1,2,K9,10", "W:W21,22,23,24:B5,6,7,8"];

fn games(site: &Site, flags: &str) -> String {
    site.run(&format!("match champion,depth=2 champion,depth=1 --pdn games.pdn {flags}")).succeeds();
    // The date and the times differ from match to match.
    let undated = |mut game: PdnGame| {
        game.tags.retain(|(name, _)| name != "Date");
        format!("{game}\n")
    };
    read_games(&site.read("games.pdn")).into_iter().map(undated).collect()
}

#[test]
fn a_file_of_openings_is_read_as_people_save_it() {
    let site = Site::sqlite();
    let [one, other] = FENS;
    site.write("clean.txt", format!("{one}\n{other}\n"));
    let expected = games(&site, "--openings clean.txt");
    assert!(FENS.iter().all(|fen| expected.matches(fen).count() == 2) && expected.matches("[Event").count() == 4);
    for text in [
        format!("\u{feff}My openings: part 1\r\n\r\n{one}\r\n\r\n  {other}.\r\n"),
        format!("# B:W1:B2\r{}\r{other} ; sharp\r{one}", one.to_lowercase()),
        format!("fen,\n\"{one}\",\n\"{other}\",\n,\n"),
        format!("[FEN \"{one}\"] *\n[FEN \"{other}\"] *\n"),
    ] {
        site.write("typed", &text);
        assert_eq!(games(&site, "--openings typed"), expected, "{text:?}");
    }
    assert!(expected.starts_with(&games(&site, &format!("--fen {one}"))));
    site.write("moves.pdn", "1. 11-15 24-20 *\n1. 9-14 *\n");
    assert_eq!(games(&site, "--openings moves.pdn").matches("1. 11-15 24-20 2.").count(), 2);
}

#[test]
fn openings_are_read_one_a_line() {
    let site = Site::sqlite();
    site.write("clean.pdn", "1. 11-15 23-19 *\n1. 9-13 22-18 *\n");
    let expected = games(&site, "--openings clean.pdn");
    for text in [
        "1. 11-15 23-19\n1. 9-13 22-18\n",
        "1. 11-15\n23-19\n1. 9-13\n22-18\n",
        "11-15 23-19\r\n9-13 22-18",
        "My openings: 2\n\n1. 11-15 23-19 # 1st\n# 2nd\n1. 9-13 22-18\n",
        "name,moves\nFirst,\"11-15 23-19\"\nSecond: 9-13 22-18\n",
        "Old Fourteenth 11-15 23-19\n9-13 22-18\n",
        "Openings 1-20, 1997-98\nOld 14th 1. 11-15 23-19\nEdinburgh - 9-13 22-18\n",
        "001: 11-15 23-19\n002: 09-13 22-18\n",
        "1:11-15 23-19\n2:9-13 22-18\n",
        "1) 11-15 23-19\n2) 9-13 22-18\n",
        "1\t11 - 15 23-19\n2\t9-13 22-18\n",
        "Opening #1: 11-15 23-19 #1\n#10-14 22-18\n#2 9-13 22-18\n",
    ] {
        site.write("typed", text);
        assert_eq!(games(&site, "--openings typed"), expected, "{text:?}");
    }
    for text in ["1. 11-15 23-19\n2. 9-13 22-18\n", "11-15 23-19\n8-11 22-17\n"] {
        site.write("typed", text);
        assert_eq!(games(&site, "--openings typed").matches("1. 11-15 23-19 2.").count(), 2, "{text:?}");
    }
    site.write("typed", "cd4 fg5\ngh4 bа5\n");
    assert_eq!(games(&site, "--openings typed --variant russian").matches("1. g3-h4 b6-a5 2.").count(), 2);
    site.write("typed", "11-15 23-19\n\n9-13 22-19\n");
    site.run("match random random --openings typed").fails(2, "game 2: line 3: illegal move, ply 2");
    site.write("typed", "First: 11-15 23-19\nSecond: 9-13 22-\n");
    site.run("match random random --openings typed").fails(2, "game 2: line 2: the move that starts 22 is cut short");
}

#[test]
fn no_line_with_an_opening_is_passed_over_in_silence() {
    let site = Site::sqlite();
    let [one, other] = FENS;
    for (text, variant, starts) in [
        (format!("11-15 23-18\n{one}\n"), "english", ["1. 11-15 23-18 ", one]),
        (format!("Mine\n1) {other}\n2) Cross 11-15 23-18\n"), "english", [other, "1. 11-15 23-18 "]),
        ("1. 11-15 23-19\n2. 11-15 22-18\n".into(), "english", ["1. 11-15 23-19 ", "1. 11-15 22-18 "]),
        ("Кол cd4 ba5\ncb4 fg5\n".into(), "russian", ["1. c3-d4 b6-a5 ", "1. c3-b4 f6-g5 "]),
        ("ab hg\nКол: 1. cd4 ba5\n".into(), "russian", ["1. a3-b4 h6-g5 ", "1. c3-d4 b6-a5 "]),
    ] {
        site.write("typed", &text);
        let games = games(&site, &format!("--openings typed --variant {variant}"));
        assert_eq!(
            (games.matches("[Event").count(), starts.map(|start| games.matches(start).count())),
            (4, [2, 2]),
            "{text}"
        );
    }
    for text in ["Cross 11-17 23-18\n9-13 22-18\n", "Cross 11-15 23-17\n9-13 22-18\n"] {
        site.write("typed", text);
        site.run("match random random --openings typed").fails(2, "line 1: illegal move");
    }
    site.write("typed", "Cross 11-15 23-18\n[Event \"a\"]\n1. 9-13 *\n");
    let ending = site.run("match random random --openings typed");
    assert!(ending.err.contains("for titles, though they have moves. The first is line 1."), "{ending:?}");
}

#[test]
fn a_frisian_king_that_has_to_rest_does_so_in_a_match() {
    let site = Site::sqlite();
    let fen = "W:WK42,45:BK1,10:+0+342";
    site.write("rested.txt", format!("{fen}\n"));
    site.run("match random random --variant frisian --openings rested.txt --games 6 --pdn games.pdn").succeeds();
    let games = site.read("games.pdn");
    assert_eq!([games.matches(fen).count(), games.matches("1. 45-40").count()], [6, 6], "{games}");
}

#[test]
fn bad_openings_are_refused_by_their_place() {
    let site = Site::sqlite();
    for (text, cause) in [
        (format!("{}\nB:W18:B99\n", FENS[0]), "line 2"),
        (format!("{}\nnonsense\n", FENS[0]), "line 2"),
        ("W:W:B14".into(), "the game is over"),
        ("W:W33,45:B7,12".into(), "--variant international"),
        ("1. 11-15 *\n1. 11-20 *".into(), "game 2"),
        ("[GameType \"20\"]\n1. 32-28 *".into(), "see --variant"),
        ("\n".into(), "it has no openings"),
    ] {
        site.write("bad", text);
        site.run("match random random --openings bad").fails(2, cause);
    }
    site.run("match random random --openings four-move").fails(2, "there is no file \"four-move\"");
    site.run("match random random --fen W:W99:B1").fails(2, "--fen: ");
}

#[test]
fn a_public_file_of_openings_gives_a_pair_of_games_for_each() {
    let Some(folder) = data() else { return };
    let line = format!("match random heuristic --openings {}", folder.join("cases/commands/openings.pdn").display());
    assert_eq!(Site::sqlite().json(&line)["games"], 4);
}

#[test]
fn the_players_and_openings_choose_the_default_rules() {
    let site = Site::sqlite();
    for (line, rules, limit) in [
        ("champion random", "classic", 100),
        ("champion random --rules Tournament", "tournament", 1000),
        ("champion,nodes=50 random", "tournament", 1000),
        ("champion,nodes=50 random --rules classic", "classic", 100),
        ("champion random --fen B:WK28:BK5 --move-limit 70", "tournament", 70),
    ] {
        let facts = site.json(&format!("match {line} --games 2"));
        assert_eq!([&facts["rules"], &facts["move_limit"]], [&json!(rules), &json!(limit)], "{line}");
        assert!(site.run(&format!("match {line} --games 2")).succeeds().contains(&format!("rules  {rules}: ")));
    }
}

#[test]
fn the_cluster_plays_given_openings_and_limits_of_nodes_as_this_machine_does() {
    let site = Site::postgres();
    let coordinator = Coordinator::leading(&site, "--audit-share 0.5");
    let _workers = [(); 2].map(|()| coordinator.worker(&site));
    site.write("openings.pdn", format!("[FEN \"{}\"] *\n[FEN \"{}\"] 22-18 *\n1. 11-15 *\n", FENS[0], FENS[1]));
    let line = "match champion,nodes=500 material,nodes=400 --openings openings.pdn --games 12";
    let stored = site.json(&format!("{line} --cluster --name given --pdn stored.pdn"));
    let local = site.json(&format!("{line} --pdn local.pdn"));
    assert!(stored["cpu_per_move"].is_null() && stored["pairs"] == local["pairs"]);
    assert_eq!(site.run("pdn check stored.pdn").succeeds(), site.run("pdn check local.pdn").succeeds());
    site.run("run verify given").succeeds();
    site.write("openings.pdn", FENS[0]);
    site.run(&format!("{line} --cluster --name given")).fails(2, "other players or settings");
    for (player, cause) in
        [("move-time=1", "no time limit"), ("clock=1", "no time limit"), ("nodes=9,threads=2", "one thread")]
    {
        site.run(&format!("match champion,{player} random --cluster")).fails(2, cause);
    }
}

#[test]
fn an_opening_that_is_already_drawn_is_not_played_on() {
    let site = Site::sqlite();
    for rounds in [2, 15] {
        let drawn = format!("[FEN \"B:WK32:BK1,K2,K3\"]\n{}*\n", "1-5 32-28 5-1 28-32 ".repeat(rounds));
        site.write("drawn.pdn", &drawn);
        site.run("match random random --openings drawn.pdn").fails(2, "it is drawn at ply 8");
        site.write("mixed.pdn", format!("{drawn}\n1. 11-15 *\n"));
        assert_eq!(site.json("match random random --openings mixed.pdn")["games"], 2);
    }
}
