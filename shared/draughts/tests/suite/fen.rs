//! FEN as people type it.

use blondie_draughts::{FenError, Position, Variant};

#[test]
fn spellings_of_one_position_agree() {
    for text in [
        "b:w21,k30:b1,2",
        "\u{feff}B:W21,K30:B1,2\r\n",
        " B : W 21, K30 : B 1, 2 .",
        "B:W21,K30:B1,2:H0:F1",
        "b:w21,k30:b1,2: f12 .",
        "B:Wa3,Kc1:Bb8,d8",
        "B:B1-2:WK30,21",
        "[FEN \"B:W21,K30:B1,2.\"]",
        "“B:W21,K30,:B01,02”",
    ] {
        assert_eq!(Position::from_fen(Variant::english(), text).unwrap().to_string(), "B:W21,K30:B1,2", "{text:?}");
    }
}

#[test]
fn errors_name_the_cause() {
    for (text, error) in [
        ("", FenError::Shape),
        ("B:W21", FenError::Shape),
        ("B:W21:B1:B2", FenError::Shape),
        ("B:Wa2:B1", FenError::NotASquare("A2".into())),
        ("B:W21:W22", FenError::Shape),
        ("B:W21:B1 2", FenError::NotASquare("1 2".into())),
        ("B:W21:B9-3", FenError::NotASquare("9-3".into())),
        ("B:W21-4000000000:B1", FenError::OffBoard(33)),
        ("B:W21:B0", FenError::OffBoard(0)),
        ("B:W21:B21", FenError::Occupied("21".into())),
        ("B:W3:B9", FenError::Uncrowned("3".into())),
        (&"1,".repeat(5000), FenError::TooLong),
    ] {
        assert_eq!(Position::from_fen(Variant::english(), text), Err(error), "{text:?}");
    }
}
