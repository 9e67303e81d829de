//! The pages in headless Chromium. Each test sets up a server, and `peers/browser.py` has what the user does.

use crate::support::cluster::{Cluster, Coordinator};
use crate::support::http::Pages;
use crate::support::peers::python;
use crate::support::site::{Site, finish};

fn visit(site: &Site, port: u16, scene: &str) {
    let mut browser = python(site, "cli/tests/peers/browser.py");
    assert_eq!(finish(browser.args([scene, &format!("http://127.0.0.1:{port}/")]), b"").succeeds(), "seen\n");
}

fn visit_ui(site: &Site, scene: &str) {
    let pages = Pages::start(site);
    visit(site, pages.port, scene);
}

#[test]
fn a_live_runs_chart_grows() {
    let cluster = Cluster::start("");
    let _worker = cluster.worker();
    visit(&cluster.site, cluster.coordinator.port, "live");
    cluster.finish();
}

#[test]
fn a_stored_game_replays_and_names_stay_text() {
    let site = Site::sqlite();
    site.run("evolve --name '<img src=x onerror=alert(1)>' --generations 5 --set search.depth=2").succeeds();
    site.run("measure '<img src=x onerror=alert(1)>' --against random --as '<img src=y>' --games 2").succeeds();
    visit_ui(&site, "stored");
    assert_eq!(site.run("pdn check saved.pdn").succeeds(), format!("1\tok\t{}\n", site.read("final.fen")));
    site.run("analyse file:saved.safetensors").succeeds();
}

#[test]
fn a_study_shows_its_differences() {
    let site = Site::sqlite();
    site.write("s.toml", "seeds = 1\nstop.generations = 3\nsearch.depth = 1\ngrid.optimiser.kind = ['plus', 'comma']");
    site.run("study s.toml").succeeds();
    visit_ui(&site, "study");
    site.run("study s.toml --set seeds=7").succeeds();
    visit_ui(&site, "narrow");
}

#[test]
fn a_whole_game_is_played_by_clicks() {
    let site = Site::sqlite();
    visit_ui(&site, "whole_game");
    assert_eq!(site.run("pdn check saved.pdn").succeeds(), format!("1\tok\t{}\n", site.read("final.fen")));
}

#[test]
fn moves_are_dragged_keyed_chosen_and_taken_back() {
    visit_ui(&Site::sqlite(), "controls");
}

#[test]
fn a_game_is_reviewed_and_other_moves_are_tried() {
    let site = Site::sqlite();
    site.run("tables build 3").succeeds();
    visit_ui(&site, "review");
    assert!(site.read("annotated.pdn").contains("?? {Blunder") && site.read("annotated.pdn").contains("{mine}"));
}

#[test]
fn tried_lines_survive_a_reload_and_are_in_the_download() {
    let site = Site::sqlite();
    visit_ui(&site, "tried");
    assert_eq!(site.run("pdn check tried.pdn").succeeds().matches("\tok\t").count(), 2);
    assert_eq!(site.run("pdn check free.pdn").succeeds(), format!("1\tok\t{}\n", site.read("final.fen")));
}

#[test]
fn the_chosen_board_is_obeyed_and_a_played_game_is_not_dropped_unasked() {
    visit_ui(&Site::sqlite(), "boards");
}

#[test]
fn a_file_of_20_000_games_is_searched() {
    visit_ui(&Site::sqlite(), "collection");
}

#[test]
fn a_phone_plays_by_touch_and_waits_for_a_busy_server() {
    visit_ui(&Site::sqlite(), "phone");
}

#[test]
fn a_learners_page_has_its_metrics_and_its_ancestors() {
    let site = Site::sqlite();
    site.run("evolve self-play --generations 3 --set play.games=8 --set search.nodes=10 --set rating.games=2")
        .succeeds();
    visit_ui(&site, "learner");
}

#[test]
fn the_page_asks_for_the_token() {
    let site = Site::sqlite();
    let coordinator = Coordinator::start(&site, "--token correct-horse-battery");
    visit(&site, coordinator.port, "token");
}

#[test]
fn each_variant_has_its_own_board_and_notation() {
    visit_ui(&Site::sqlite(), "variants");
}
