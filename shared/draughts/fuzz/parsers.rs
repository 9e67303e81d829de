//! No input may make a parser panic, and whatever is read must come back the same once it is written.
#![no_main]

// The crate of these two would have the whole engine built for the fuzzer.
#[allow(dead_code)]
#[path = "../../../play/engines/src/dxp/message.rs"]
mod dxp;
#[path = "../../../play/engines/src/squares.rs"]
mod squares;

use blondie_draughts::pdn::Reader;
use blondie_draughts::{Position, Variant, VariantError};

fn check_fen(variant: Variant, text: &str) {
    if let Ok(position) = Position::from_fen(variant, text) {
        assert_eq!(Position::from_fen(variant, &format!("{position:#}")), Ok(position));
    }
}

fn check_rules(text: &str) {
    for variant in [Variant::from_toml(text, "fuzzed.toml"), text.parse()].into_iter().flatten() {
        assert!(Position::start(variant).can_move());
        for again in [Variant::from_toml(&variant.to_toml(), "again.toml"), variant.portable().parse()] {
            assert!(
                again == Ok(variant) || again == Err(VariantError::TooMany),
                "{variant:?} is read back as {again:?}"
            );
        }
    }
}

fn check_dxp(bytes: &[u8]) {
    let Ok(message) = dxp::Message::parse(bytes) else { return };
    let written = message.to_string();
    assert_eq!(dxp::Message::parse(written.as_bytes()).map(|again| again.to_string()), Ok(written));
    let start = Position::start(Variant::international());
    match message {
        dxp::Message::GameRequest(request) => drop(request.start(start.variant())),
        dxp::Message::Move(_, numbers) => {
            let found = squares::find_move(&start, &numbers);
            assert!(found.is_none_or(|played| squares::numbers(start.variant(), played) == numbers));
        }
        _ => {}
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_dxp(bytes);
    check_rules(&String::from_utf8_lossy(bytes));
    Variant::shipped().into_iter().for_each(|variant| check_fen(variant, &String::from_utf8_lossy(bytes)));
    for game in Reader::new(bytes).flatten() {
        let again: Vec<_> = Reader::new(game.to_string().as_bytes()).collect();
        let [Ok(again)] = &again[..] else { panic!("{game} is read back as {again:?}") };
        assert_eq!((&again.moves, again.final_fen(), again.outcome), (&game.moves, game.final_fen(), game.outcome));
    }
});
