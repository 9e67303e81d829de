//! The variants that come with Blondie, and what other programs call them.

/// What is known of a variant beside its rules.
#[derive(Clone, Copy, Debug)]
pub struct Conventions {
    /// The name in a menu.
    pub title: &'static str,
    /// What else users and PDN's tag Variant call the game, in lower case.
    pub aliases: &'static [&'static str],
    /// What stands between the squares of a capture.
    pub capture_sign: char,
    /// How PDN writes a win, a draw and a loss of the side that opens.
    pub results: [&'static str; 3],
    /// The game's number in PDN's tag GameType, if it has one.
    pub game_type: Option<u32>,
    /// Where PDN's standard numbers the squares from the other end: the attributes of GameType for Blondie's numbers.
    pub own_numbering: Option<&'static str>,
    /// Whose draw rules the game has, such as "the FMJD's".
    pub draws_owner: &'static str,
}

/// The conventions of a game from a user's file.
pub(super) const PLAIN: Conventions = Conventions {
    title: "",
    aliases: &[],
    capture_sign: 'x',
    results: ["1-0", "1/2-1/2", "0-1"],
    game_type: None,
    own_numbering: None,
    draws_owner: "the variant's",
};

const FMJD: Conventions = Conventions { draws_owner: "the FMJD's", ..PLAIN };
const FRISIAN: Conventions = Conventions { draws_owner: "the Frisian federation's", ..PLAIN };
const TWO_POINTS: Conventions = Conventions { results: ["2-0", "1-1", "0-2"], ..FMJD };
const LIDRAUGHTS: Conventions = Conventions { draws_owner: "lidraughts'", ..TWO_POINTS };

pub(super) struct Shipped {
    pub name: &'static str,
    pub file: &'static str,
    pub conventions: Conventions,
}

macro_rules! shipped {
    ($name:literal, $title:literal, $game_type:expr, $like:expr $(, $field:ident: $value:expr)*) => {
        Shipped {
            name: $name,
            file: include_str!(concat!("../../variants/", $name, ".toml")),
            conventions: Conventions { title: $title, game_type: $game_type, $($field: $value,)* ..$like },
        }
    };
}

/// A variant's place here is its code in genomes and tables. So a new one goes last, and no variant's rules ever change.
pub(super) static SHIPPED: [Shipped; 14] = [
    shipped!("english", "8×8 checkers", Some(21), PLAIN, aliases: &["8x8", "american", "american/english", "checkers"]),
    shipped!("international", "10×10 draughts", Some(20), TWO_POINTS, aliases: &["10x10"]),
    shipped!("russian", "Russian draughts", Some(25), FMJD, capture_sign: ':'),
    shipped!("brazilian", "Brazilian draughts", Some(26), FMJD),
    shipped!("italian", "Italian draughts", Some(22), PLAIN, draws_owner: "the FID's"),
    shipped!("frisian", "Frisian draughts", Some(40), FRISIAN),
    shipped!("pool", "Pool checkers", Some(23), PLAIN),
    shipped!("spanish", "Spanish draughts", Some(24), PLAIN, own_numbering: Some("W,8,8,N2,1")),
    shipped!("czech", "Czech draughts", Some(29), PLAIN),
    shipped!("thai", "Thai draughts", Some(31), PLAIN, own_numbering: Some("B,8,8,N1,0")),
    shipped!("killer", "Killer draughts", None, TWO_POINTS),
    shipped!("antidraughts", "Antidraughts", Some(98), LIDRAUGHTS),
    shipped!("breakthrough", "Breakthrough", Some(96), LIDRAUGHTS),
    shipped!("frysk", "Frysk!", Some(97), FRISIAN, aliases: &["frysk!"]),
];
