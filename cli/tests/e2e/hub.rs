//! The Hub protocol, from both ends.

use std::path::Path;
use std::process::Command;

use blondie_draughts::{Color, Position, Square, Variant};

use crate::support::games::{read_games, with_built_in_networks};
use crate::support::peers::{ROOT, bots_python, python};
use crate::support::site::{BLONDIE, Site, finish};

#[test]
fn pydraughts_plays_a_whole_game_through_it() {
    assert_eq!(finish(&mut python(&Site::sqlite(), "cli/tests/peers/hub_client.py"), b"").succeeds(), "white\n");
}

#[test]
fn a_lidraughts_bot_wins_every_variant_with_one_command() {
    let said = finish(&mut bots_python(&Site::sqlite(), "cli/tests/peers/lidraughts_bot.py"), b"").succeeds();
    let variants = ["standard", "breakthrough", "antidraughts", "frisian", "frysk!", "russian", "brazilian"];
    assert_eq!(said, variants.map(|variant| format!("{variant} won\n")).concat());
}

#[test]
fn it_announces_and_obeys_scans_parameters() {
    let site = Site::sqlite();
    let said = site.type_in("hub master,threads=3,hash=64", "hub\n").succeeds();
    for parameter in [
        "variant value=normal type=enum values=\"normal english",
        "threads value=3 ",
        "tt-size value=22 ",
        "bb-size value=0 ",
    ] {
        assert!(said.contains(&format!("param name={parameter}")), "{said}");
    }
    // The last report of a search, without its time.
    let search = |arguments: &str, parameters: &[&str], position: &str| {
        let set: String =
            parameters.iter().map(|own| format!("set-param name={}\n", own.replace('=', " value="))).collect();
        let said = site
            .type_in(&format!("hub {arguments}"), format!("{set}init\n{position}\nlevel nodes=200000\ngo think\n"))
            .succeeds();
        said.rsplit("info ").next().unwrap().split(" time=").next().unwrap().to_owned()
    };
    assert_eq!(search("", &["tt-size=16"], ""), search("master,hash=1", &[], ""));
    assert_ne!(search("", &["tt-size=16"], ""), search("", &[], ""));
    assert_ne!(search("", &["threads=2"], ""), search("", &[], ""));
    let ending = pos(&Position::from_fen(Variant::english(), "B:WK1:BK18,K19").unwrap());
    assert!(search("", &["variant=english", "bb-size=3"], &ending).starts_with("depth=1 score=99."));
    let frysk = pos(&Position::start(Variant::shipped_as("frysk").unwrap()));
    assert_eq!(search("", &["variant=frisian"], &frysk), search("--variant frysk", &[], ""));
    let said = site.type_in("hub", "set-param name=threads value=0\nset-param name=book value=true\n").succeeds();
    assert_eq!(said, "error message=\"threads is a number from 1 to 128\"\n");
}

#[test]
fn a_matchs_pdn_has_the_date_the_clocks_and_each_search() {
    let site = Site::sqlite();
    let engine = format!("hub:{BLONDIE} hub,nodes=500,clock=40/600");
    let text = site.run(&format!("match '{engine}' material,depth=2 --games 2 --openings two-move --pdn -")).succeeds();
    let game = &read_games(&text)[0];
    let tag = |name: &str| game.tags.iter().find(|(own, _)| own == name).unwrap().1.as_str();
    assert_eq!([tag("TimeControlWhite"), tag("TimeControlBlack")], ["40/600", "-"]);
    assert_eq!(
        Vec::from_iter(tag("Date").split('.').map(|part| part.parse::<u32>().map(|_| part.len()))),
        [Ok(4), Ok(2), Ok(2)]
    );
    let comments = Vec::from_iter(text.split("[Event").nth(1).unwrap().split(['{', '}']).skip(1).step_by(2));
    assert_eq!(comments.len(), game.moves.len() - 2);
    for ((comment, position), ply) in comments.iter().zip(&game.positions()[2..]).zip(0..) {
        let parts =
            Vec::from_iter(comment.trim_end_matches('s').split(['/', ' ']).map(|part| part.parse::<f64>().unwrap()));
        assert!(
            position.legal_moves().len() == 1 || matches!(parts[..], [_, depth, _] if ply % 2 == 0 || depth == 2.0),
            "{comment}"
        );
    }
}

#[test]
fn it_answers_mistakes_and_stops_when_it_is_told_to() {
    let orders = "hub\r\ninit\nnonsense\npos pos=Wxyz\nlevel depth=2\n";
    let start = format!("pos pos=W{}{}{}", "b".repeat(20), "e".repeat(10), "w".repeat(20));
    let search = format!("{start} moves=\"32-28 19-23\"\ngo think\n");
    let said = Site::sqlite().type_in("hub", format!("{orders}{start} moves=32-1\n{search}")).succeeds();
    assert!(said.contains("wait\nready\nerror") && said.matches("error message=").count() == 2, "{said}");
    assert!(said.lines().last().unwrap().starts_with("done move=28x19x23 ponder=1"), "{said}");
    let said = Site::sqlite().type_in("hub", format!("{start}\nlevel infinite\ngo analyze\nstop\n")).succeeds();
    assert!(said.lines().last().unwrap().starts_with("done move=3"), "{said}");
    Site::sqlite().run("hub policy --variant international").fails(2, "another board");
}

#[test]
fn an_engine_that_hangs_dies_or_cheats_forfeits() {
    let site = Site::sqlite();
    for (on_go, reason) in
        [(":", "did not say `done` within"), ("exit 3", "it died"), ("echo done move=1-50", "is illegal")]
    {
        let script =
            format!("while read c rest; do case $c in hub) echo wait;; init) echo ready;; go) {on_go};; esac; done");
        site.write("engine.sh", script);
        let ending = site.run("match 'hub:/bin/sh engine.sh,timeout=2' random --games 2 --json --pdn lost.pdn");
        assert_eq!(ending.err.matches(reason).count(), 2, "{ending:?}");
        assert_eq!(ending.json()["losses"], 2);
        assert_eq!(site.read("lost.pdn").matches(reason).count(), 2);
    }
    site.run("match hub:./missing random --games 2").fails(2, "cannot start \"./missing\"");
    site.run("match hub:./missing random --cluster").fails(2, "external engine");
}

#[test]
fn on_8x8_it_takes_a_clock() {
    let site = Site::sqlite();
    let rest = "material,depth=3 --games 4 --variant english";
    let engine = format!("hub:{BLONDIE} hub --variant english");
    let facts = site.json(&format!("match '{engine},clock=600+1,depth=3' {rest}"));
    assert_eq!(facts["forfeits"], serde_json::json!([0, 0]));
    let said = site
        .type_in("hub champion,hash=1,threads=2 --variant english", "level time=600 depth=5\ngo think\n")
        .succeeds();
    assert!(said.contains("info depth=5 ") && said.contains("done move="), "{said}");
}

#[test]
fn an_engine_gets_its_folder_its_settings_and_its_clock() {
    let site = Site::sqlite();
    std::fs::create_dir(site.path("home")).unwrap();
    let answer = "case $line in hub) echo wait;; init) echo ready;; go*) exit;; esac";
    site.write("home/engine.sh", format!("while read -r line; do echo \"$line\" >>orders; {answer}; done"));
    let player = "hub:/bin/sh engine.sh,dir=home,param.bookFile=my books/a.bin,param.tt-size=20,clock=40/60+2";
    site.run(&format!("match '{player}' random --games 2 --threads 1")).succeeds();
    let orders = site.read("home/orders");
    assert!(
        orders.starts_with(
            "hub\nset-param name=bookFile value=\"my books/a.bin\"\nset-param name=tt-size value=20\ninit\n"
        )
    );
    assert!(orders.contains("\nlevel moves=40 time=58.000000 inc=2\ngo think\n"), "{orders}");
}

#[test]
fn it_gives_no_move_for_a_variant_that_it_does_not_play() {
    let site = Site::sqlite();
    let said =
        |variant| site.type_in("hub", format!("set-param name=variant value={variant}\nlevel depth=1\ngo think\n"));
    assert!(said("killer").succeeds().ends_with("losing, bt, frysk\"\ndone\n"));
    assert!(said("normal").succeeds().contains("done move="));
    let greeting = "echo 'param name=variant value=frisian type=enum values=frisian'; echo wait";
    site.write(
        "engine.sh",
        format!("while read c rest; do case $c in hub) {greeting};; init) echo ready;; esac; done"),
    );
    site.run("match 'hub:/bin/sh engine.sh' random --variant international").fails(2, "frisian");
}

#[test]
fn the_manuals_example_for_pydraughts_runs_as_it_is_typed() {
    let site = Site::sqlite();
    let page = std::fs::read_to_string(format!("{ROOT}/docs/engines.md")).unwrap();
    let example = page.split("```python\n").nth(1).unwrap().split("```").next().unwrap();
    let mut interpreter = Command::new(python(&site, "").get_program());
    interpreter.env("PATH", Path::new(BLONDIE).parent().unwrap());
    assert!(finish(&mut interpreter, example.as_bytes()).succeeds().contains('-'));
}

/// The order that sets a position.
pub fn pos(position: &Position) -> String {
    let squares: String = Square::all(position.board()).map(|square| position.letter(square).unwrap_or('e')).collect();
    format!("pos pos={}{squares}", if position.turn() == Color::White { 'W' } else { 'B' })
}

/// The moves with which an engine has ended its searches.
pub fn answers(said: &str) -> Vec<&str> {
    said.lines().filter_map(|line| line.strip_prefix("done move=")?.split(' ').next()).collect()
}

/// A player's mean score in some positions.
fn score(player: &str, positions: &[Position]) -> f64 {
    let variant = positions[0].variant();
    let orders: String = positions.iter().map(|own| format!("{}\nlevel nodes=2000\ngo think\n", pos(own))).collect();
    let said = Site::sqlite().type_in(&format!("hub {player} --variant {variant}"), orders).succeeds();
    let last_score = |search: &str| search.rsplit_once("score=")?.1.split_once(' ')?.0.parse::<f64>().ok();
    said.split("done").filter_map(last_score).sum::<f64>() / positions.len() as f64
}

#[test]
fn scores_are_in_men_for_every_player_and_variant() {
    for (variant, player) in with_built_in_networks().flat_map(|own| [(own, "master"), (own, "champion")]) {
        let start = Position::start(variant);
        let men: Vec<Square> = start.pieces(!start.turn()).collect();
        let without = |men: &[Square]| men.iter().fold(start, |position, &man| position.without_piece(man));
        let scores = [1, 2].map(|lead| score(player, &Vec::from_iter(men.chunks(lead).map(without))));
        assert!((0.8..1.3).contains(&scores[0]) && (1.6..2.7).contains(&scores[1]), "{variant} {player}: {scores:?}");
    }
}

#[test]
fn three_kings_against_one_are_no_lead_and_five_are_one() {
    for player in ["master", "champion", "material"] {
        let score = |fen: &str| score(player, &[Position::from_fen(Variant::international(), fen).unwrap()]);
        let scores = ["W:WK3,K4,K38:BK7", "B:WK3,K4,K38:BK7", "W:WK3,K4,K47,K48,K49:BK6"].map(score);
        assert!(scores[0].abs() < 0.2 && scores[1].abs() < 0.2 && scores[2] > 1.0, "{player}: {scores:?}");
    }
}

#[test]
fn a_king_more_in_english_checkers_is_worth_a_king() {
    let score = |player, fen: &str| score(player, &[Position::from_fen(Variant::english(), fen).unwrap()]);
    for (fen, sign) in [("B:WK1,K5:BK18,K19,K32", 1.0), ("W:WK1,K5,K6:BK27,K28,K31,K32", -1.0)] {
        let [material, champion] = ["material", "champion"].map(|player| sign * score(player, fen));
        assert!((1.4..=1.5).contains(&material) && (0.0..3.0).contains(&champion), "{fen}: {material} {champion}");
    }
}

#[test]
fn it_keeps_its_king_where_its_own_count_has_drawn_the_game() {
    let kings = |own| Position::from_fen(Variant::frisian(), &format!("W:WK{own}:BK4")).unwrap();
    let is_safe = |position: &Position, played| !position.after(played).must_capture();
    let has_a_safe_move = |own: &Position| own.legal_moves().into_iter().any(|played| is_safe(own, played));
    let positions: Vec<_> = (5..=50).map(kings).filter(|own| !own.must_capture() && has_a_safe_move(own)).collect();
    let orders: String = positions.iter().map(|own| format!("{}\nlevel nodes=500\ngo think\n", pos(own))).collect();
    let said = Site::sqlite().type_in("hub master --variant frisian", orders).succeeds();
    let moves = answers(&said);
    assert!(moves.len() == positions.len() && moves.len() > 20, "{said}");
    for (position, played) in positions.iter().zip(moves) {
        assert!(is_safe(position, position.read_move(played).unwrap()), "{position} {played}");
    }
}
