//! The games that come with Blondie. A number in a comment is the clause of the game's rulebook.

use crate::rules::{Captures, Crowning, Draws, Hunt, Kings, Men, Movement, Notation, OfficialDraws, Priority, Rules};
use crate::{Board, Color};

pub(crate) const ENGLISH: Rules = Rules {
    names: &["english", "8x8"],
    title: "8×8 checkers",
    code: 0,
    movement: Movement {
        board: Board::EIGHT,
        men: Men { capture_backwards: false, take_kings: true, crowning: Crowning::EndsMove },
        kings: Kings { fly: false, most_steps: 0 },
        captures: Captures { straight: false, priority: &[] },
    },
    rows: 3,
    first: Color::Black,
    draws: Draws { official: None, lone_king: &[], long_diagonal: &[], no_progress: &[] },
    notation: Notation {
        is_algebraic: false,
        capture_sign: 'x',
        results: ["1-0", "1/2-1/2", "0-1"],
        game_type: 21,
        pdn_names: &["english", "american", "american/english", "checkers"],
        hub_name: "english",
    },
    king_halves: 3,
    most_table_pieces: 6,
    quick_table_pieces: 4,
    has_ballots: true,
};

/// The clauses are those of the FMJD's Annex 1, as Rein Halbersma's dctl cites them.
pub(crate) const INTERNATIONAL: Rules = Rules {
    names: &["international", "10x10"],
    title: "10×10 draughts",
    code: 1,
    movement: Movement {
        board: Board::TEN,                                                                 // 2.1 and 2.4
        men: Men { capture_backwards: true, take_kings: true, crowning: Crowning::AtEnd }, // 4.1
        kings: Kings { fly: true, most_steps: 0 },                                         // 3.9
        captures: Captures { straight: false, priority: &[Priority::Most] },               // 4.13
    },
    rows: 4,
    first: Color::White,
    draws: Draws {
        official: Some(OfficialDraws { repetitions: 2, king_moves: 25, owner: "the FMJD's" }), // 6.1 and 6.2
        lone_king: &[Hunt { pieces: 1..=2, kings: 1, moves: 5 }, Hunt { pieces: 3..=3, kings: 1, moves: 16 }],
        ..ENGLISH.draws
    },
    notation: Notation {
        results: ["2-0", "1-1", "0-2"],
        game_type: 20,
        pdn_names: &["international"],
        hub_name: "normal",
        ..ENGLISH.notation
    },
    king_halves: 6,
    most_table_pieces: 4,
    quick_table_pieces: 4,
    has_ballots: false,
};

/// The clauses of the moves are those of the Russian code of 2004, as dctl cites them. The draws are those of clause 7.2 of
/// the FMJD's rules of draughts-64, as lidraughts quotes it.
pub(crate) const RUSSIAN: Rules = Rules {
    names: &["russian"],
    title: "Russian draughts",
    code: 2,
    movement: Movement {
        board: Board::EIGHT,
        men: Men { crowning: Crowning::InPassing, ..INTERNATIONAL.movement.men }, // 1.5.3 and 1.5.15
        kings: Kings { fly: true, most_steps: 0 },                                // 1.4.5
        captures: ENGLISH.movement.captures,
    },
    rows: 3,
    draws: Draws {
        official: Some(OfficialDraws { repetitions: 2, king_moves: 15, owner: "the FMJD's" }),
        lone_king: &[Hunt { pieces: 1..=2, kings: 1, moves: 5 }, Hunt { pieces: 3..=u32::MAX, kings: 3, moves: 15 }],
        long_diagonal: &[Hunt { pieces: 3..=3, kings: 1, moves: 5 }],
        no_progress: &[(4..=5, 30), (6..=7, 60)],
    },
    notation: Notation {
        is_algebraic: true,
        capture_sign: ':',
        game_type: 25,
        pdn_names: &["russian"],
        hub_name: "russian",
        ..ENGLISH.notation
    },
    ..INTERNATIONAL
};

/// The moves of international draughts on 8x8, with the draws of Russian draughts.
pub(crate) const BRAZILIAN: Rules = Rules {
    names: &["brazilian"],
    title: "Brazilian draughts",
    code: 3,
    movement: Movement {
        men: INTERNATIONAL.movement.men,
        captures: INTERNATIONAL.movement.captures,
        ..RUSSIAN.movement
    },
    notation: Notation {
        capture_sign: 'x',
        game_type: 26,
        pdn_names: &["brazilian"],
        hub_name: "brazilian",
        ..RUSSIAN.notation
    },
    ..RUSSIAN
};

/// The clauses are those of the FID's Regolamento Tecnico, Capo I, as dctl cites them.
pub(crate) const ITALIAN: Rules = Rules {
    names: &["italian"],
    title: "Italian draughts",
    code: 4,
    movement: Movement {
        board: Board::MIRRORED_EIGHT,                           // 2.1 and 2.3
        men: Men { take_kings: false, ..ENGLISH.movement.men }, // 5.3
        captures: Captures {
            straight: false,
            priority: &[Priority::Most, Priority::ByKing, Priority::MostKings, Priority::KingsFirst], // 6.6 to 6.9
        },
        ..ENGLISH.movement
    },
    first: Color::White,
    draws: Draws {
        official: Some(OfficialDraws { repetitions: 3, king_moves: 40, owner: "the FID's" }), // 9.3(b1) and 10.4
        ..ENGLISH.draws
    },
    notation: Notation { game_type: 22, pdn_names: &["italian"], hub_name: "italian", ..ENGLISH.notation },
    king_halves: 5,
    most_table_pieces: 4,
    has_ballots: false,
    ..ENGLISH
};

/// The draws are those of the Official Rules for Frisian Draughts of 2011. The clauses of the moves were not at hand, so
/// the moves follow dctl and the games of lidraughts.
pub(crate) const FRISIAN: Rules = Rules {
    names: &["frisian"],
    title: "Frisian draughts",
    code: 5,
    movement: Movement {
        kings: Kings { fly: true, most_steps: 3 },
        captures: Captures { straight: true, priority: &[Priority::Value, Priority::ByKing] },
        ..INTERNATIONAL.movement
    },
    draws: Draws {
        // Nothing but the endings of kings is drawn.
        official: Some(OfficialDraws { repetitions: 0, king_moves: 0, owner: "the Frisian federation's" }),
        // 18 and 21
        lone_king: &[Hunt { pieces: 1..=1, kings: 1, moves: 0 }, Hunt { pieces: 2..=2, kings: 2, moves: 7 }],
        ..ENGLISH.draws
    },
    notation: Notation { game_type: 40, pdn_names: &["frisian"], hub_name: "frisian", ..ENGLISH.notation },
    king_halves: 4,
    quick_table_pieces: 3,
    ..INTERNATIONAL
};
