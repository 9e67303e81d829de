//! A game in the terminal.

use crate::support::site::Site;

#[test]
fn with_no_arguments_it_plays_the_master_and_answers_a_mistake() {
    let site = Site::sqlite();
    let said = site.type_in("play", "11-19\r\nhello\n\n11 15\nundo\nfen\nHINT\ndraw\n9-13\nsave\n").succeeds();
    let legal = "The legal moves are: 9-13 9-14 10-14 10-15 11-15 11-16 12-16";
    assert!(said.starts_with("You are Black against master") && said.matches(legal).count() == 2, "{said}");
    assert!(said.matches("master plays").count() == 2 && said.contains("Try ") && said.contains("declines"), "{said}");
    assert!(said.contains("B:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12"), "{said}");
    assert!(site.read("game.pdn").contains("1. 9-13 ") && !site.path("blondie.db").exists());
}

#[test]
fn a_game_ends_on_the_board_or_by_a_word() {
    let site = Site::sqlite();
    for (games, typed) in (1..).zip(["9x27", "9x18x27", "9 18 27"]) {
        let said = site.type_in("play random --fen B:W14,23:B9 --pdn won.pdn", typed).succeeds();
        assert!(said.contains("You must capture") && said.contains("You win"), "{said}");
        assert_eq!(site.run("pdn check won.pdn").succeeds().matches("ok\tW:W:B27\n").count(), games);
    }
    let said = site.type_in("play policy --second", "resign").succeeds();
    assert!(said.contains("its best guesses: 11-15") && said.contains("policy wins: you resigned"), "{said}");
    let said = site.type_in("play --variant international", "32-28").succeeds();
    assert!(said.starts_with("You are White") && said.contains("master plays") && said.contains("50"), "{said}");
}

#[test]
fn another_position_drops_no_game_that_was_to_be_written() {
    let site = Site::sqlite();
    let set_up = "fen B:W14,23:B9\n";
    let said = site.type_in("play random --pdn games.pdn", format!("11-15\n{set_up}no\nfen\n{set_up}yes\n9x27\n"));
    let said = said.succeeds();
    assert!(
        said.matches("(yes/no)").count() == 2 && said.contains(",10,12,15\n") && said.contains("You win"),
        "{said}"
    );
    let games = site.read("games.pdn");
    assert!(games.contains("1. 11-15 ") && games.contains("1. 9x27"), "{games}");
    let said = site.type_in("play random --pdn games.pdn", format!("{set_up}9x27\n")).succeeds();
    assert!(said.contains("You win") && !said.contains("(yes/no)"), "{said}");
}

#[test]
fn the_time_for_an_answer_may_be_a_fraction_of_a_second() {
    let site = Site::sqlite();
    let said = site.type_in("play master,move-time=3600 --seconds 0.05", "11-15\nhint\n").succeeds();
    assert!(said.contains(" plays ") && said.contains("Try "), "{said}");
    for seconds in ["0", "nan", "3601"] {
        site.run(&format!("play --seconds {seconds}")).fails(2, "give a number from 0.001 to 3600");
    }
}
