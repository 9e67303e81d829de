//! `blondie annotate`, and the levels.

use serde_json::json;

use crate::support::peers::data;
use crate::support::site::Site;

/// Black's second move gives a man away.
const GIFT: &str = "[Event \"Club {night}\"]\n1. 11-15 {mine} 23-19 (1... 22-18) 2. 15-18 22x15 3. 9-14 25-22 *\n";
const QUICK: &str = "--player master,nodes=5000";

#[test]
fn a_poor_move_is_marked_and_all_else_is_kept() {
    let site = Site::sqlite();
    let others =
        "\n[Event \"Broken\"]\n1. 11-19 *\n\n[GameType \"20\"]\n1. 32-28 19-23 2. 28x19 14x23 3. 33-29 20-24 *\n";
    site.write("in.pdn", format!("{GIFT}{others}"));
    let ending = site.run(&format!("annotate in.pdn -o out.pdn {QUICK}"));
    assert!(ending.err.contains("game 2 is copied as it is: line 5: illegal move"), "{ending:?}");
    assert_eq!(ending.succeeds().lines().count(), 2);
    let annotated = site.read("out.pdn");
    assert!(
        annotated.contains("?? {Blunder: the expected score falls from 0.") && annotated.contains("White: "),
        "{annotated}"
    );
    let is_ours = |part: &&str| ["Blunder: ", "Mistake: ", "Black: "].iter().any(|start| part.starts_with(start));
    let ours = annotated.split(['{', '}']).filter(is_ours);
    let bare = ours.fold(annotated.clone(), |text, comment| text.replace(&format!(" {{{comment}}}"), ""));
    assert_eq!(bare.replace('?', ""), site.read("in.pdn"));
    assert_eq!(site.run("pdn check out.pdn").out, site.run("pdn check in.pdn").out);

    site.run(&format!("annotate out.pdn -o out.pdn {QUICK}")).succeeds();
    assert_eq!(site.read("out.pdn"), annotated);
}

#[test]
fn every_encoding_and_line_end_is_kept_byte_for_byte() {
    let site = Site::sqlite();
    site.write("clean.pdn", GIFT);
    site.run(&format!("annotate clean.pdn -o clean.pdn {QUICK}")).succeeds();
    let code_page =
        |text: &str| Vec::from_iter(text.replace("mine", "\u{cf}\u{e0}\u{81}\u{98}").chars().map(|c| c as u8));
    type Form = fn(&str) -> Vec<u8>;
    let forms: [Form; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("A title\r\r{}", text.replace('\n', "\r")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        code_page,
    ];
    for saved in forms {
        site.write("saved.pdn", saved(GIFT));
        site.run(&format!("annotate saved.pdn -o saved.pdn {QUICK}")).succeeds();
        assert_eq!(site.bytes("saved.pdn"), saved(&site.read("clean.pdn")));
    }
}

#[test]
fn another_judge_replaces_the_remarks_and_the_users_marks_stay() {
    let site = Site::sqlite();
    for game in [GIFT.to_owned(), GIFT.replace("15-18", "15-18!?").replace("9-14", "9-14?")] {
        site.write("once.pdn", &game);
        site.write("twice.pdn", &game);
        site.run(&format!("annotate twice.pdn -o twice.pdn {QUICK}")).succeeds();
        for file in ["once.pdn", "twice.pdn"] {
            site.run(&format!("annotate {file} -o {file} --player material,depth=4")).succeeds();
        }
        assert_eq!(site.read("twice.pdn"), site.read("once.pdn"));
    }
    assert!(site.read("twice.pdn").contains("15-18!? {") && site.read("twice.pdn").contains("9-14?"));
}

#[test]
fn only_the_third_occurrence_of_a_position_is_a_draw() {
    let site = Site::sqlite();
    let there_and_back = "1-5 32-28 5-1 28-32 ";
    site.write("kings.pdn", format!("[FEN \"B:WK32:BK1,K2,K3,K4\"]\n{} *", there_and_back.repeat(2)));
    let scores = &site.json(&format!("annotate kings.pdn -o out.pdn {QUICK}"))[0]["scores"];
    assert!(scores[4].as_f64() < Some(0.1) && scores[8] == 0.5, "{scores}");
}

#[test]
fn the_better_line_is_legal_and_a_wrong_request_is_refused() {
    let site = Site::sqlite();
    site.write("gift.pdn", GIFT);
    let facts = &site.json(&format!("annotate gift.pdn -o out.pdn {QUICK}"))[0];
    assert_eq!(facts["scores"].as_array().unwrap().len(), 7);
    let fault = &facts["faults"][0];
    assert_eq!((&fault["ply"], &fault["mark"]), (&json!(3), &json!("??")));
    let better = fault["better"].as_array().unwrap().iter().map(|own| own.as_str().unwrap());
    let line: Vec<&str> = ["11-15", "23-19"].into_iter().chain(better).collect();
    site.type_in("pdn check - --variant english", line.join(" ")).succeeds();
    assert!(fault["before"].as_f64().unwrap() - fault["after"].as_f64().unwrap() >= 0.1);
    site.run("annotate gift.pdn -o out.pdn --player random").fails(2, "scores no positions");
    site.type_in("annotate - -o out.pdn", "\n").fails(1, "no games");
}

#[test]
fn drawn_master_games_get_few_marks() {
    let Some(data) = data() else { return };
    let site = Site::sqlite();
    let games =
        blondie_draughts::pdn::Reader::new(blondie_input::text::open(&data.join("games/english/OCA_2.0.pdn")).unwrap());
    let drawn = games.flatten().filter(|game| game.outcome == Some(blondie_draughts::Outcome::Draw));
    site.write("drawn.pdn", drawn.step_by(50).take(10).map(|game| format!("{game}\n")).collect::<String>());
    let reviews = site.json("annotate drawn.pdn -o out.pdn --player master,nodes=20000");
    let marks: usize = reviews.as_array().unwrap().iter().map(|game| game["faults"].as_array().unwrap().len()).sum();
    assert!(marks < 15, "{marks}");
}

#[test]
fn each_lower_level_loses_to_the_next() {
    let site = Site::sqlite();
    for (variant, level) in
        ["english", "international"].into_iter().flat_map(|variant| (1..5).map(move |level| (variant, level)))
    {
        let facts = site.json(&format!("match level:{} level:{level} --games 60 --variant {variant}", level + 1));
        assert!(facts["score"].as_f64() > Some(0.5), "{facts}");
    }
    assert_eq!(site.json("analyse Level:Master")["line"], site.json("analyse master")["line"]);
    assert_eq!(site.json("match level:beginner random --games 2")["games"], json!(2));
    site.run("play level:8").fails(2, "beginner, learner");
}

#[test]
fn a_game_that_goes_on_after_a_draw_by_the_rules_is_judged_on() {
    let site = Site::sqlite();
    let repeated = "1-6 46-41 6-1 41-46 ".repeat(3);
    for (game, ply) in [
        ("[GameType \"40\"]\n[FEN \"W:WK46:BK4\"]\n1. 46-41 4-9 2. 41-14 9x20 0-2".to_owned(), 3),
        (format!("[GameType \"20\"]\n[FEN \"W:WK1:BK46\"]\n{repeated} 1-23 46x19 0-2"), 13),
        (format!("[FEN \"B:WK32:BK23\"]\n{} 23-27 32x23 0-1", "23-18 32-28 18-23 28-32 ".repeat(3)), 13),
    ] {
        site.write("game.pdn", &game);
        let faults = &site.json(&format!("annotate game.pdn -o out.pdn {QUICK}"))[0]["faults"];
        let last = faults.as_array().unwrap().last().unwrap_or_else(|| panic!("{game} has no fault"));
        assert_eq!((&last["ply"], &last["mark"], &last["after"]), (&json!(ply), &json!("??"), &json!(0.0)), "{game}");
    }
}

#[test]
fn short_notation_and_cyrillic_letters_mean_russian_draughts_unless_a_variant_is_named() {
    let site = Site::sqlite();
    for moves in ["1. cd4 fg5 2. bc3 gh4 *", "1. ab hg *", "1. \u{441}3-d4 f6-g5 *"] {
        site.write("in.pdn", format!("1. 11-15 *\n{moves}\n"));
        let ending = site.run("annotate in.pdn -o out.pdn --player master,nodes=100");
        assert!(ending.err.contains("game 2, line 2: no tag names the board; took it for russian"), "{ending:?}");
        site.write("in.pdn", moves);
        let ending = site.run("annotate in.pdn -o out.pdn --player master,nodes=100 --variant brazilian");
        assert!(!ending.err.contains("took it for") && ending.succeeds().contains("game 1"));
    }
}

#[test]
fn a_judge_of_another_variant_is_refused_for_the_variant_of_the_games() {
    let site = Site::sqlite();
    site.run("export champion --variant russian -o own.safetensors").succeeds();
    site.write("a.pdn", "[GameType \"40\"]\n1. 34-30 *\n");
    for _ in 0..5 {
        let said = site.run("annotate a.pdn --player file:own.safetensors -o b.pdn").err;
        assert!(said.trim_end().ends_with("the board is frisian"), "{said}");
    }
}
