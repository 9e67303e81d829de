//! What it takes to play a game, so that a worker is given only games that it knows.

use std::fmt;
use std::ops::BitOr;

use blondie_draughts::VariantName;
use blondie_endgame::{Library, Tables};

use super::{Contestant, Pairing};
use crate::network::Kind;
use crate::spec::Player;

/// Each ability's name in the protocol. A new kind of player, network, board or rule adds one at the end.
const NAMES: [&str; 26] = [
    "board:english",
    "board:international",
    "player:random",
    "player:heuristic",
    "player:material",
    "player:network",
    "player:scorer",
    "player:policy",
    "player:mcts",
    "network:layered",
    "network:linear",
    "network:scorer",
    "network:policy",
    "game:start",
    "game:rules",
    "game:scores",
    "search:tournament",
    "network:incremental",
    "tables:english:2",
    "tables:english:3",
    "tables:english:4",
    "tables:english:5",
    "tables:english:6",
    "tables:international:2",
    "tables:international:3",
    "tables:international:4",
];

/// A set of boards, players, networks and rules: those that a worker knows, or those that some games need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Abilities(u64);

impl Abilities {
    /// All that this release can play.
    pub const ALL: Self = Self((1 << NAMES.len()) - 1);
    /// What the first release could play. Its workers name no abilities.
    pub const BASIC: Self = Self((1 << 13) - 1);
    /// No worker can play an outside program, so this has no name.
    const OUTSIDE: Self = Self(1 << 63);

    /// The ability of this name. One of a later release is none that a game of this release could need.
    pub fn named(name: &str) -> Self {
        Self(NAMES.iter().position(|known| *known == name).map_or(0, |place| 1 << place))
    }

    /// The names of those in the set.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().enumerate().filter(move |(place, _)| self.0 >> place & 1 == 1).map(|(_, name)| name)
    }

    /// That of having the tables of so many pieces. Nobody has more than there are.
    fn of_tables(variant: VariantName, pieces: u32) -> Self {
        if pieces > Tables::most_pieces(variant) {
            Self::OUTSIDE
        } else {
            Self::named(&format!("tables:{variant}:{pieces}"))
        }
    }

    /// These without the endgame tables that this machine lacks.
    #[must_use]
    pub fn on_this_machine(self) -> Self {
        let lacked = |variant| {
            let least = (Library::standard().available(variant) + 1).max(2);
            (least..=Tables::most_pieces(variant)).map(move |pieces| Self::of_tables(variant, pieces))
        };
        Self(
            self.0
                & ![VariantName::English, VariantName::International].into_iter().flat_map(lacked).collect::<Self>().0,
        )
    }

    /// Those of these that are endgame tables.
    #[must_use]
    pub fn tables(self) -> Self {
        self.names().filter(|name| name.starts_with("tables:")).map(Self::named).collect()
    }

    /// Whether these are enough for games with such `needs`.
    pub fn cover(self, needs: Self) -> bool {
        needs.0 & !self.0 == 0
    }
}

/// [`Abilities::named`] for the project's own names. It is worked out while compiling, since every game asks.
macro_rules! ability {
    ($name:literal) => {
        const { place_of($name) }
    };
}

const fn place_of(name: &str) -> Abilities {
    let mut place = 0;
    while !NAMES[place].eq_ignore_ascii_case(name) {
        place += 1;
    }
    Abilities(1 << place)
}

impl BitOr for Abilities {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Self> for Abilities {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), Self::bitor)
    }
}

impl fmt::Display for Abilities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names().collect::<Vec<_>>().join(", "))
    }
}

impl Contestant {
    /// What a worker has to know to play for it.
    pub fn needs(&self) -> Abilities {
        let player = match self.player() {
            Player::Random => ability!("player:random"),
            Player::Heuristic => ability!("player:heuristic"),
            Player::Material(_) => ability!("player:material"),
            Player::Network(_) => ability!("player:network"),
            Player::Scorer => ability!("player:scorer"),
            Player::Policy(_) => ability!("player:policy"),
            Player::Mcts(_) => ability!("player:mcts"),
            Player::Outside(_) => Abilities::OUTSIDE,
        };
        let networks = self.genomes().map(|genome| match genome.architecture().kind() {
            Kind::Layered => ability!("network:layered"),
            Kind::Incremental => ability!("network:incremental"),
            Kind::Linear => ability!("network:linear"),
            Kind::Scorer { .. } => ability!("network:scorer"),
            Kind::Policy(_) => ability!("network:policy"),
        });
        let tournament = self.player().search().filter(|search| search.is_tournament());
        player | networks.chain(tournament.map(|_| ability!("search:tournament"))).collect()
    }
}

impl Pairing {
    /// What a worker has to know to play this game.
    pub fn needs(&self) -> Abilities {
        let board = match self.variant {
            VariantName::English => ability!("board:english"),
            VariantName::International => ability!("board:international"),
        };
        let extras = [
            self.opening.fen().map(|_| ability!("game:start")),
            self.rules.map(|_| ability!("game:rules")),
            self.scored.then_some(ability!("game:scores")),
            self.table_pieces().map(|pieces| Abilities::of_tables(self.variant, pieces)),
        ];
        board | self.first.needs() | self.second.needs() | extras.into_iter().flatten().collect()
    }
}
