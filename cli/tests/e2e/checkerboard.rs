//! CheckerBoard's interface, from both ends.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use crate::support::games::read_games;
use crate::support::peers::{ROOT, python};
use crate::support::site::{Site, finish};

pub fn own_library() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}blondie_checkerboard{DLL_SUFFIX}"))
}

/// A site with the test's own engine in `engines/first.so`.
fn site_with_engine() -> Site {
    let site = Site::sqlite();
    std::fs::create_dir(site.path("engines")).unwrap();
    let mut compiler = Command::new("cc");
    compiler.args(["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-o"]).arg(site.path("engines/first.so"));
    finish(compiler.arg(format!("{ROOT}/cli/tests/peers/first_move.c")), b"").succeeds();
    site
}

#[test]
fn a_library_plays_whole_games_whatever_it_prints() {
    let site = site_with_engine();
    let facts = site.json("match cb:engines/first.so cb:first.so,dir=engines,clock=60+1 --games 20 --pdn games.pdn");
    assert_eq!(
        [&facts["games"], &facts["forfeits"], &facts["rules"]],
        [&json!(20), &json!([0, 0]), &json!("tournament")]
    );
    assert_eq!(site.run("pdn check games.pdn").succeeds().matches("\tok\t").count(), 20);
}

#[test]
fn its_crash_and_its_illegal_move_are_forfeits() {
    let site = site_with_engine();
    for (fault, reason) in [("crash", "it died (signal: 6"), ("cheat", "is illegal in ")] {
        let ending = site.run(&format!("match random cb:engines/first.so,param.fault={fault} --games 2 --json"));
        assert_eq!(ending.err.matches(reason).count(), 2, "{ending:?}");
        assert_eq!(ending.err.contains(",32:B1,2,3,4,"), fault == "cheat", "{ending:?}");
        assert_eq!(ending.json()["forfeits"], json!([0, 2]));
    }
}

#[test]
fn a_library_that_cannot_play_is_an_error() {
    let site = site_with_engine();
    site.write("text.so", "This is a text, and too short to be anything else.");
    for (line, cause) in [
        ("match random cb:missing.so", "missing.so: cannot open"),
        ("match random cb:text.so", "did not start"),
        ("match random cb:engines/first.so,depth=3", "not an option of cb"),
        ("match random cb:first.so,dir=nowhere", "no folder"),
        ("match random cb:engines/first.so --cluster", "external engine"),
        ("play cb:engines/first.so", "only in a match"),
    ] {
        site.run(line).fails(2, cause);
    }
    site.run("match random cb:engines/first.so,param.Colour=red --games 2")
        .fails(2, "it does not take `set Colour red`");
}

#[test]
fn the_time_in_which_a_library_loads_is_no_part_of_a_game() {
    let site = site_with_engine();
    let facts = site.json("match random cb:engines/first.so,param.fault=load,clock=2 --games 2 --threads 1");
    assert_eq!(facts["forfeits"], json!([0, 0]));
}

#[test]
fn blondies_own_library_plays_as_its_player_does_here() {
    let site = Site::sqlite();
    let library = own_library();
    site.run("export champion,depth=3 -o mine.safetensors").succeeds();
    let games = |player: &str, own: &str| {
        let mut command =
            site.command(&format!("match '{player}' champion,depth=2 --games 8 --rules tournament --pdn -"));
        let text = finish(command.env("BLONDIE_PLAYER", own), b"").succeeds();
        Vec::from_iter(read_games(&text).into_iter().map(|game| game.moves))
    };
    let outside = format!("cb:{},move-time=60", library.display());
    assert_eq!(games(&outside, "file:mine.safetensors,depth=3"), games("champion,depth=3", ""));
    let facts = site.json(&format!("match 'cb:{},move-time=0.002' random --games 4", library.display()));
    assert_eq!([&facts["wins"], &facts["forfeits"]], [&json!(4), &json!([0, 0])]);
    site.run(&format!("match '{outside},move-time=0.001,param.player=nobody' random --games 2"))
        .fails(2, "unknown player");
}

#[test]
fn blondies_own_library_answers_commands_during_a_search() {
    let site = Site::sqlite();
    let mut host = python(&site, "cli/tests/peers/checkerboard_host.py");
    assert_eq!(finish(host.arg(own_library()), b"").succeeds(), "21\n");
}

#[test]
fn blondies_own_library_lists_and_describes_the_moves_of_other_variants() {
    let site = Site::sqlite();
    let mut host = python(&site, "cli/tests/peers/checkerboard_moves.py");
    assert_eq!(finish(host.arg(own_library()), b"").succeeds(), "italian won\nrussian won\nbrazilian won\n");
}

#[test]
fn a_setting_can_change_a_librarys_variant() {
    for variant in ["italian", "russian", "brazilian"] {
        let player = format!("cb:{},move-time=0.001,param.variant={variant}", own_library().display());
        let facts = Site::sqlite().json(&format!("match '{player}' random --games 4 --variant {variant}"));
        assert_eq!(facts["forfeits"], json!([0, 0]), "{variant}");
    }
}

#[test]
fn blondies_own_library_refuses_a_hash_table_that_does_not_fit() {
    let site = Site::sqlite();
    let line = format!("match 'cb:{},param.hashsize=16384' random --games 2", own_library().display());
    finish(&mut site.limited("-v 8000000", &line), b"").fails(2, "not enough free memory for 16384 MB");
}
