//! Every variant through every interface, each held against the others. The variants, the presets and the kinds of player
//! come from the product, so a new one joins by itself. `python/tests/test_every_variant.py` holds Python against the command.

use std::collections::BTreeSet;

use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Color, Counting, Move, Position, Square, Variant};
use blondie_endgame::Tables;
use blondie_engine::{Contestant, Player, PlayerSource, PlayerSpec, Random, WeightFile};
use blondie_methods::Config;
use serde_json::{Value, json};

use crate::checkerboard::own_library;
use crate::hub::{answers, pos};
use crate::support::games::{random_positions, read_games};
use crate::support::http::{Pages, play_request};
use crate::support::site::{BLONDIE, Site, column};

/// The shipped variants and two from files, each with the word that a user types for it.
fn variants() -> impl Iterator<Item = (Variant, String)> {
    let open = |file| Variant::open(&format!("{}/tests/data/{file}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    Variant::shipped().into_iter().chain(["small", "wide"].map(open)).map(|variant| (variant, variant.as_argument()))
}

/// A built-in network, or the player that stands in for it.
fn built_in_or(network: &'static str, other: &'static str, variant: Variant) -> &'static str {
    if Contestant::built_in(network, variant).is_ok() { network } else { other }
}

/// Where a kind of player plays.
#[derive(Clone, Copy)]
enum Plays {
    Everywhere,
    OnlyEnglish,
    /// Where this network is built in.
    WhereBuiltIn(&'static str),
    /// The player needs a server, so `dxp.rs` tests it.
    WhenCalled,
    /// The name is of no player that a user can have.
    Nowhere,
}

impl Plays {
    /// The words with which a match of this variant is refused, if it is.
    fn refusal(self, variant: Variant) -> Option<&'static str> {
        match self {
            Self::Everywhere | Self::WhenCalled => None,
            Self::OnlyEnglish => (variant != Variant::english()).then_some("plays on another board"),
            Self::WhereBuiltIn(network) => {
                Contestant::built_in(network, variant).is_err().then_some("`blondie evolve self-play --name")
            }
            Self::Nowhere => Some("unknown player"),
        }
    }
}

/// Lists the examples in the arms of an exhaustive `match`, so that the compiler asks for one of each new kind.
macro_rules! examples {
    ($($kind:pat => ($name:expr, $plays:expr),)*) => {{
        let _is_exhaustive = |source: PlayerSource| match source { $($kind => ()),* };
        vec![$({
            let name = String::from($name);
            assert!(matches!(PlayerSpec::parse(&name).unwrap().source, $kind), "{name} is of another kind");
            (name, $plays)
        }),*]
    }};
}

/// A player of each kind, for a site that [`with_networks`] has made.
fn players(variant: Variant) -> Vec<(String, Plays)> {
    use Player::{External, Heuristic, Material, Mcts, Network, Policy, Random, Scorer};
    use PlayerSource::Fixed;
    let typed = variant.as_argument();
    let mut all = examples! {
        Fixed(Random) => ("random", Plays::Everywhere),
        Fixed(Heuristic) => ("heuristic", Plays::Everywhere),
        Fixed(Material(_)) => ("material,depth=2", Plays::Everywhere),
        PlayerSource::Champion => ("champion,depth=2", Plays::WhereBuiltIn("champion")),
        PlayerSource::Master(None) => ("master,nodes=100", Plays::WhereBuiltIn("master")),
        PlayerSource::Master(Some(_)) => ("master:1,nodes=100", Plays::WhereBuiltIn("master")),
        PlayerSource::Policy(_) => ("policy", Plays::OnlyEnglish),
        PlayerSource::Mcts { .. } => ("mcts,simulations=10", Plays::OnlyEnglish),
        PlayerSource::File(_) => ("file:mine.safetensors", Plays::Everywhere),
        PlayerSource::Run(_) => ("run:mine", Plays::Everywhere),
        PlayerSource::Hub(_) => (format!("hub:{BLONDIE} hub --variant {typed},depth=1"), Plays::Everywhere),
        PlayerSource::CheckerBoard(_) => (format!("cb:{},move-time=0.001", own_library().display()), Plays::OnlyEnglish),
        PlayerSource::Dxp(_) => ("dxp:127.0.0.1:27531", Plays::WhenCalled),
        PlayerSource::WithoutGenome(_) => ("network", Plays::Nowhere),
        PlayerSource::Unknown | Fixed(Network(_) | Scorer | Policy(_) | Mcts(_) | External(_)) => ("nobody", Plays::Nowhere),
    };
    all.retain(|(_, plays)| !matches!(plays, Plays::WhenCalled));
    all
}

/// Settings that make a run short. A preset gets each one whose key it has.
const SHORT: [(&str, &str); 11] = [
    ("game.move_limit", "30"),
    ("fitness.games", "1"),
    ("search.depth", "1"),
    ("search.early_depth", "1"),
    ("population.parents", "3"),
    ("population.pairs", "4"),
    ("population.size", "8"),
    ("surrogate.mutants", "60"),
    ("play.games", "8"),
    ("rating.opponent", "material,depth=1"),
    ("rating.games", "2"),
];

fn evolve(site: &Site, variant: Variant, preset: &str, name: &str) {
    let keys = BTreeSet::from_iter(Config::preset(preset).unwrap().entries().map(|(key, _)| key.to_string()));
    let short = SHORT.iter().filter(|(key, _)| keys.contains(*key));
    let flags: String = short.map(|(key, value)| format!(" --set {key}={value}")).collect();
    let typed = variant.as_argument();
    site.run(&format!("evolve {preset} --name {name} --set variant={typed} --generations 2 --workers 1{flags}"))
        .succeeds();
}

/// A site with a run and a weight file of the variant, both called `mine`.
fn with_networks(variant: Variant) -> Site {
    let site = Site::sqlite();
    evolve(&site, variant, "linear", "mine");
    let network = built_in_or("champion", "run:mine", variant);
    site.run(&format!("export {network},depth=1 --variant {} -o mine.safetensors", variant.as_argument())).succeeds();
    site
}

/// The start of a random game, before it is near enough to an ending for a review to solve tables.
fn opening(variant: Variant) -> PdnGame {
    let positions = Vec::from_iter(random_positions(variant).take(variant.board.side as usize * 2 + 1));
    let moves = positions.windows(2).map(|pair| pair[0].move_to(&pair[1]).unwrap());
    PdnGame::new(positions[0], moves.collect(), None)
}

/// A move as Hub has it: the start, the end and the victims, by number.
fn hub_move(position: &Position, played: Move) -> String {
    let squares = [played.from(), played.to()].into_iter().chain(position.victims(played));
    let numbers = Vec::from_iter(squares.map(|square| square.number(position.board()).to_string()));
    numbers.join(if !played.is_capture() { "-" } else { "x" })
}

/// Asserts that the written moves are the position's legal ones.
#[track_caller]
fn assert_legal<'a>(interface: &str, position: &Position, written: impl IntoIterator<Item = &'a str>) {
    let found = BTreeSet::from_iter(written.into_iter().map(|text| {
        position.read_move(text).map(|played| position.written(played)).map_err(|error| error.to_string())
    }));
    let legal = BTreeSet::from_iter(position.legal_moves().into_iter().map(|played| Ok(position.written(played))));
    assert_eq!(found, legal, "{}, {interface}: {position:#}", position.variant());
}

/// The score that `analyse` has given a move, or null.
fn score<'a>(facts: &'a Value, written: &str) -> &'a Value {
    let row = facts["moves"].as_array().unwrap().iter().find(|row| row["move"] == written);
    row.map_or(&Value::Null, |row| &row["score"])
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap())
}

#[test]
fn all_interfaces_find_the_same_legal_moves() {
    let site = Site::sqlite();
    let pages = Pages::start(&site);
    for (variant, typed) in variants() {
        let leaves = Position::start(variant).perft(6, Counting::Merged);
        assert_eq!(site.run(&format!("perft 6 --variant {typed}")).succeeds(), format!("{leaves}\n"), "{variant}");
        let positions = Vec::from_iter(random_positions(variant).take(300));
        let fens: String = positions.iter().map(|position| format!("{position:#}\n")).collect();
        let listed = site.type_in(&format!("moves --variant {typed} --fen -"), fens).succeeds();
        assert_eq!(listed.lines().count(), positions.len(), "{variant}, moves");
        for (position, line) in positions.iter().zip(listed.lines()) {
            assert_legal("moves", position, line.split_whitespace());
        }

        for position in positions.iter().step_by(5) {
            let fen = format!("{position:#}");
            let read = &pages.post("read", json!({ "text": fen, "variant": variant.portable() }))["game"];
            assert_eq!([&read["variant"], &read["fen"]], [variant.portable(), &fen], "{variant}, /api/read");
            let line = pages.post("line", json!({ "variant": variant.portable(), "fen": fen, "moves": [] }));
            assert_legal("/api/line", position, texts(&column(&line["steps"][0]["legal"], "written")));
        }

        // Hub lists no moves. It has to take each legal one, and to refuse that move from the other side.
        let mut orders = String::new();
        let mut refusals = 0;
        for position in &positions {
            for played in position.legal_moves() {
                let text = hub_move(position, played);
                orders += &format!("{0} moves={text}\n{0} moves=\"{text} {text}\"\n", pos(position));
                refusals += 1;
            }
        }
        let said = site.type_in(&format!("hub random --variant {typed}"), orders).succeeds();
        assert_eq!(said.matches("is illegal").count(), refusals, "{variant}, Hub");
    }
}

#[test]
fn the_pages_draw_each_board_as_the_rules_have_it() {
    let site = Site::sqlite();
    let pages = Pages::start(&site);
    let boards = pages.json("/variants.json", "");
    assert_eq!(boards.as_object().unwrap().len(), Variant::shipped().len());
    for (variant, _) in variants() {
        let board = &pages.post("variant", json!({ "variant": variant.portable() }))[variant.portable()];
        assert!(!variant.is_shipped() || *board == boards[variant.portable()], "{variant}");
        let names = Value::from_iter(Square::all(variant.board).map(|square| square.name(variant)));
        assert!(
            board["side"] == variant.board.side && column(&board["squares"], "name") == names,
            "{variant}: {board}"
        );
    }
}

#[test]
fn each_kind_of_player_plays_games_that_all_read_or_is_refused_with_the_reason() {
    for (variant, typed) in variants() {
        let site = with_networks(variant);
        let pages = Pages::start(&site);
        for (player, plays) in players(variant) {
            let line = format!("match '{player}' random --variant {typed} --games 2 --pdn games.pdn");
            if let Some(reason) = plays.refusal(variant) {
                site.run(&line).fails(2, reason);
                continue;
            }
            let facts = site.json(&line);
            assert!(facts["games"] == 2 && facts["forfeits"] == json!([0, 0]), "{line}: {facts}");

            // No reader is told the variant.
            let text = site.read("games.pdn");
            let games = read_games(&text);
            assert!(games.len() == 2 && games.iter().all(|game| game.variant() == variant), "{line}: {text}");
            let checked = format!("1\tok\t{}\n2\tok\t{}\n", games[0].final_fen(), games[1].final_fen());
            assert_eq!(site.run("pdn check games.pdn").succeeds(), checked, "{line}, pdn check");
            let read = &pages.post("read", json!({ "text": text }))["game"];
            assert_eq!(read["moves"], json!(games[0].start.written_line(&games[0].moves)), "{line}, /api/read");
            let written = pages.post("line", read.clone());
            let again = &read_games(written["pdn"].as_str().unwrap())[0];
            assert_eq!((again.start, &again.moves), (games[0].start, &games[0].moves), "{line}, /api/line");
        }
    }
}

#[test]
fn a_player_moves_over_hub_as_in_analyse_and_on_a_page_as_in_the_terminal() {
    for (variant, typed) in variants() {
        let site = with_networks(variant);
        let pages = Pages::start(&site);
        let has_a_choice = |position: &Position| position.legal_moves().len() > 1 && position.turn() == variant.first;
        let position = opening(variant).positions().into_iter().rfind(has_a_choice).unwrap();
        let fen = format!("{position:#}");
        for (player, plays) in players(variant) {
            let source = PlayerSpec::parse(&player).unwrap().source;
            let is_external = matches!(source, PlayerSource::Hub(_) | PlayerSource::CheckerBoard(_));
            if is_external || plays.refusal(variant).is_some() {
                continue;
            }
            let who = format!("{player} --variant {typed}");
            let facts = site.json(&format!("analyse {who} --fen {fen}"));
            assert_eq!(facts["fen"], fen, "analyse {who}");
            assert_eq!([&facts["move"], &facts["score"]], [&facts["line"][0], &facts["moves"][0]["score"]], "{who}");
            if player.contains("depth=") {
                assert_legal(&format!("analyse {player}"), &position, texts(&column(&facts["moves"], "move")));
            }
            let best = position.read_move(facts["move"].as_str().unwrap()).unwrap();
            let said = site.type_in(&format!("hub {who}"), format!("{}\ngo think\n", pos(&position))).succeeds();
            // The fixed opponents break ties by chance.
            let is_fixed = matches!(source, PlayerSource::Fixed(_));
            let is_as_good = |played: &Move| {
                *played == best || is_fixed && score(&facts, &position.written(*played)) == &facts["score"]
            };
            let mut allowed = position.legal_moves().into_iter().filter(is_as_good);
            assert!(allowed.any(|played| answers(&said) == [hub_move(&position, played)]), "hub {who}: {said} {facts}");

            // An opponent of a person varies its moves by the seed. A page names no file.
            if matches!(source, PlayerSource::File(_)) {
                continue;
            }
            let request = play_request(json!({
                "variant": variant.portable(), "fen": fen, "white": variant.first != Color::White,
                "player": player, "run": player.strip_prefix("run:"),
            }));
            let state = pages.json("/api/play", &request);
            let reply = state["moves"][0]["written"].as_str().unwrap();
            let said = site.run(&format!("play {who} --fen {fen} --second --seed 1")).succeeds();
            assert!(said.contains(&format!(" plays {reply}")), "play {who}: the page has {reply}: {said}");
            let after = position.after(position.read_move(reply).unwrap());
            assert_legal("/api/play", &after, texts(&column(&state["legal"], "written")));
            assert_eq!(
                read_games(state["pdn"].as_str().unwrap())[0].positions(),
                [position, after],
                "{who}, /api/play"
            );
        }
    }
}

#[test]
fn an_engine_over_hub_plays_the_games_of_its_player() {
    for (variant, typed) in variants() {
        let site = with_networks(variant);
        let games = |player: &str| {
            let flags = format!("--variant {typed} --rules tournament --games 2 --pdn -");
            let pdn = site.run(&format!("match '{player}' material,depth=2 {flags}"));
            // Over Hub the exact search stops at the first win that it sees, so the last moves may be another win.
            let before_the_win =
                |game: &PdnGame| (game.outcome, game.moves[..game.moves.len().saturating_sub(6)].to_vec());
            Vec::from_iter(read_games(&pdn.succeeds()).iter().map(before_the_win))
        };
        for limit in ["depth=3", "nodes=800"] {
            let engine = format!("hub:{BLONDIE} hub file:mine.safetensors --variant {typed},{limit}");
            assert!(games(&engine) == games(&format!("file:mine.safetensors,{limit}")), "{variant}, {engine}");
        }
    }
}

#[test]
fn each_preset_runs_verifies_and_shows_its_games_and_its_champion() {
    for (variant, _) in variants() {
        let site = Site::sqlite();
        Config::preset_names().for_each(|preset| evolve(&site, variant, preset, preset));
        let pages = Pages::start(&site);
        for preset in Config::preset_names() {
            let run = format!("{variant}, {preset}");
            assert_eq!(site.json(&format!("run verify {preset} --from 2"))["replayed"], 1, "{run}");
            let exported = read_games(&site.run(&format!("export {preset} --generation 2 -o -")).succeeds());
            let replay = pages.get(&format!("replay?run={preset}&generation=2&game=1"));
            let fens = Value::from_iter(exported[0].positions().iter().map(|position| format!("{position:#}")));
            assert!(
                replay["variant"] == variant.portable() && column(&replay["steps"], "fen") == fens,
                "{run}: {replay}"
            );
            let heat = pages.get(&format!("heat?run={preset}&generation=2"));
            assert_eq!(heat["maps"][0]["values"].as_array().unwrap().len(), variant.board.squares as usize, "{run}");
        }
    }
}

#[test]
fn the_pages_and_the_commands_review_a_game_alike() {
    for (variant, _) in variants() {
        let site = with_networks(variant);
        let pages = Pages::start(&site);
        let replay = pages.get("replay?run=mine&generation=1&game=1");
        site.write("stored.pdn", replay["pdn"].as_str().unwrap());
        let review = site.json("annotate stored.pdn -o out.pdn --player run:mine@1,depth=4,captures=true");
        let values = replay["steps"].as_array().unwrap().iter().map(|step| step["value"].clone());
        let shown = Vec::from_iter(values.take_while(|value| !value.is_null()));
        let scores = review[0]["scores"].as_array().unwrap();
        assert!(shown.len() > 5 && scores.starts_with(&shown), "{variant}, /api/replay: {replay} {review}");
        assert_eq!(site.run("pdn check out.pdn").succeeds(), site.run("pdn check stored.pdn").succeeds(), "{variant}");

        // A page's review searches deeply, so its game is short.
        let mut game = opening(variant);
        game.moves.truncate(3);
        site.write("short.pdn", game.to_string());
        let review = &site.json("annotate short.pdn -o out.pdn")[0];
        let shown = pages.post("review", json!({ "text": game.to_string() }));
        assert_eq!(shown["scores"], review["scores"], "{variant}, /api/review");
        assert_eq!(column(&shown["faults"], "ply"), column(&review["faults"], "ply"), "{variant}, /api/review");
    }
}

#[test]
fn the_tables_give_one_result_to_a_probe_a_search_and_a_page_and_serve_a_review() {
    for (variant, typed) in variants() {
        let site = Site::sqlite();
        site.run(&format!("tables build 3 --variant {typed}")).succeeds();
        site.run(&format!("tables verify --variant {typed}")).succeeds();
        let mut random = Random::new(1, 0, "test", 0);
        let tables = Tables::in_memory(variant, 3).unwrap();
        let endings = tables.positions(|places| random.below(places)).filter(|own| own.piece_count() == 3);
        // Under some draw rules a long win comes too late.
        let is_quick = |own: &Position| matches!(tables.probe(own), Some(blondie_endgame::Value::Win(1..10)));
        let endings = Vec::from_iter(endings.filter(is_quick).take(50));
        let fens: String = endings.iter().map(|position| format!("{position:#}\n")).collect();
        let results = site.type_in(&format!("tables probe --variant {typed} --fen -"), &fens).succeeds();
        let win = |(fen, result): (&str, &str)| Some((fen.to_owned(), result.strip_prefix("win ")?.parse().ok()?));
        let (fen, plies): (String, u32) =
            fens.lines().zip(results.lines()).filter_map(win).max_by_key(|own| own.1).unwrap();

        let facts = site.json(&format!("analyse material,nodes=1,tables=3 --variant {typed} --fen {fen}"));
        assert_eq!(facts["moves"][0]["win_in"], plies, "{variant}, analyse: {fen}");
        let line = json!({ "variant": variant.portable(), "fen": fen, "moves": [], "nodes": 300_000 });
        let best = &Pages::start(&site).post("best-lines", line)["lines"][0];
        assert_eq!(best["win_in"], plies, "{variant}, /api/best-lines: {fen}");

        if !WeightFile::has_master(variant) {
            continue;
        }
        let engine = format!("hub:{BLONDIE} hub master --variant {typed},nodes=300");
        let facts = site.json(&format!("match '{engine}' material,nodes=5,tables=3 --variant {typed} --games 4"));
        assert!(facts["forfeits"] == json!([0, 0]) && facts["losses"] == 0, "{variant}, {engine}: {facts}");

        // A review of whole games solves the larger tables that it needs. That takes long in international draughts, whose
        // endings `judge.rs` reviews.
        if variant == Variant::international() {
            continue;
        }
        site.run(&format!("match random random --variant {typed} --games 2 --pdn games.pdn")).succeeds();
        site.run("annotate games.pdn -o out.pdn --player master,nodes=200").succeeds();
        assert_eq!(site.run("pdn check out.pdn").succeeds(), site.run("pdn check games.pdn").succeeds(), "{variant}");
    }
}
