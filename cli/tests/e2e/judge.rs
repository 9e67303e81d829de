//! The one judge behind hints, `analyse` and `annotate`, and opponents that vary their play.

use std::collections::HashSet;

use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{English, International, Position, Variant};
use blondie_endgame::{Tables, Value};
use blondie_engine::Random;
use serde_json::json;

use crate::support::site::{Site, finish};

/// Games of one random move, from positions of every result, in a site that has no tables.
fn marks_exactly_the_moves_that_change_the_result<V: Variant>(pieces: u32) {
    let tables = Tables::in_memory(V::NAME, pieces).unwrap();
    let mut random = Random::new(1, 0, "test", 0);
    let positions = tables.positions::<V>(|bound| random.below(bound));
    // On 10x10 the rules draw some longer wins.
    let is_short = |value: Value| V::SIDE == 8 || value.plies().is_none_or(|plies| plies < 9);
    let judged = |(number, position): (usize, Position<V>)| {
        let moves = tables
            .moves(&position)
            .filter(|moves| moves.len() > 1 && moves.iter().all(|(_, value)| is_short(*value)))?;
        let (played, value) = moves[number % moves.len()];
        Some((PdnGame::new(position, vec![played], None).with_tag("Event", number), value.sign() < moves[0].1.sign()))
    };
    let games: Vec<_> = positions.enumerate().filter_map(judged).take(200).collect();
    let site = Site::sqlite();
    site.write("endings.pdn", games.iter().map(|(game, _)| format!("{game}\n")).collect::<String>());
    // Many threads want the tables while one solves them.
    let mut annotate = site.command("annotate endings.pdn -o out.pdn --player master,nodes=500 --json");
    let reviews: serde_json::Value =
        serde_json::from_str(&finish(annotate.env("RAYON_NUM_THREADS", "16"), b"").succeeds()).unwrap();
    for (place, (game, is_mistake)) in games.iter().enumerate() {
        assert_eq!(reviews[place]["faults"][0].is_object(), *is_mistake, "{game}");
    }
    assert!(games.iter().filter(|(_, is_mistake)| *is_mistake).count() > 5 && !site.path("tables").exists());
}

#[test]
fn with_few_pieces_and_no_set_up_only_a_change_of_the_result_is_a_mistake() {
    marks_exactly_the_moves_that_change_the_result::<English>(4);
    marks_exactly_the_moves_that_change_the_result::<International>(3);
}

#[test]
fn hints_win_a_won_ending_and_all_say_the_same_of_it() {
    let site = Site::sqlite();
    let fen = "B:WK1,K5:BK18,K19";
    let won = "B:WK1:BK18,K19";
    let Some(Value::Win(plies)) =
        Tables::in_memory(English::NAME, 3).unwrap().probe(&won.parse::<Position<English>>().unwrap())
    else {
        panic!("two kings beat one");
    };
    let facts = site.json(&format!("analyse --fen {won}"));
    assert_eq!(
        (&facts["moves"][0]["win_in"], facts["line"].as_array().unwrap().len()),
        (&json!(plies), plies as usize)
    );
    let said = site.type_in(&format!("play --fen {won}"), "hint\n").succeeds();
    assert!(said.contains(&format!("wins in {plies}.")), "{said}");
    let drawn = &site.json(&format!("analyse --fen {fen}"))["moves"][0];
    assert_eq!(
        (&drawn["verdict"], &drawn["expected_score"], &drawn["score"]),
        (&json!("draw"), &json!(0.5), &json!(0.0))
    );
    assert!(site.type_in(&format!("play --fen {fen}"), "draw\n").succeeds().contains("drawn"));
    assert!(site.json(&format!("analyse champion,nodes=100 --fen {won}"))["moves"][0]["win_in"].is_null());
}

#[test]
fn an_opponent_varies_its_play_by_the_seed_that_the_game_records() {
    let site = Site::sqlite();
    for opponent in ["level:club", "level:strong"] {
        let opening = |seed: &str| {
            let said = site
                .type_in(&format!("play {opponent} --second {seed} --pdn games.pdn"), "22-18\n24-19\n23-19\n")
                .succeeds();
            said.lines().filter(|line| line.contains(" plays ")).collect::<String>()
        };
        let openings: HashSet<_> = (0..12).map(|seed| opening(&format!("--seed {seed}"))).collect();
        assert!(openings.len() > 1, "{opponent}");
        let unseeded = opening("");
        let games = site.read("games.pdn");
        let seed = games.rsplit_once("[Seed \"").unwrap().1.split_once('"').unwrap().0;
        assert_eq!(opening(&format!("--seed {seed}")), unseeded);
    }
}
