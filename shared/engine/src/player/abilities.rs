//! What it takes to play a game, so that a worker is given only games that it knows.

use std::fmt;
use std::ops::BitOr;
use std::sync::LazyLock;

use blondie_draughts::VariantName;
use blondie_endgame::{Library, Tables};

use super::{Contestant, Pairing};
use crate::network::Kind;
use crate::spec::Player;

/// The abilities that are the same on every board, as the protocol names them. A new player, network or rule adds one.
const NAMES: &[&str] = &[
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
    "job:training",
    "network:model",
];

/// Each variant has so many bits, before those of [`NAMES`]: one for its board, and one for each size of its tables.
const PER_VARIANT: usize = 8;
const FIRST_NAMED: usize = PER_VARIANT * VariantName::ALL.len();

/// Each ability with its name in the protocol.
static EACH: LazyLock<Vec<(Abilities, String)>> = LazyLock::new(|| {
    let boards = VariantName::ALL.map(|variant| (Abilities::of_board(variant), format!("board:{variant}")));
    let named = NAMES.iter().map(|&name| (place_of(name), name.into()));
    let tables = VariantName::ALL.into_iter().flat_map(|variant| {
        (2..=Tables::most_pieces(variant))
            .map(move |pieces| (Abilities::of_tables(variant, pieces), format!("tables:{variant}:{pieces}")))
    });
    boards.into_iter().chain(named).chain(tables).collect()
});

/// A set of boards, players, networks and rules: those that a worker knows, or those that some games need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Abilities(u128);

impl Abilities {
    /// No worker can play an external engine, so this has no name.
    const EXTERNAL: Self = Self(1 << 127);

    /// That of doing a piece of training.
    pub const TRAINING: Self = place_of("job:training");

    /// All that this release can play.
    pub fn all() -> Self {
        EACH.iter().map(|(ability, _)| *ability).collect()
    }

    /// The ability of this name. One of a later release is none that a game of this release could need.
    pub fn named(name: &str) -> Self {
        EACH.iter().filter(|(_, known)| known == name).map(|(ability, _)| *ability).collect()
    }

    /// The names of those in the set.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        EACH.iter().filter(move |(ability, _)| self.cover(*ability)).map(|(_, name)| &**name)
    }

    fn of_board(variant: VariantName) -> Self {
        Self(1 << (PER_VARIANT * variant as usize))
    }

    /// That of having the tables of so many pieces. Nobody has more than there are.
    fn of_tables(variant: VariantName, pieces: u32) -> Self {
        match pieces {
            ..2 => Self::default(),
            _ if pieces > Tables::most_pieces(variant) => Self::EXTERNAL,
            _ => Self(Self::of_board(variant).0 << (pieces - 1)),
        }
    }

    /// These without the endgame tables that this machine lacks.
    #[must_use]
    pub fn on_this_machine(self) -> Self {
        let lacked = |variant| {
            let least = (Library::standard().available(variant) + 1).max(2);
            (least..=Tables::most_pieces(variant)).map(move |pieces| Self::of_tables(variant, pieces))
        };
        Self(self.0 & !VariantName::ALL.into_iter().flat_map(lacked).collect::<Self>().0)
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
    Abilities(1 << (FIRST_NAMED + place))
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
            Player::External(_) => Abilities::EXTERNAL,
        };
        let networks = self.genomes().map(|genome| match genome.architecture().kind() {
            Kind::Layered => ability!("network:layered"),
            Kind::Incremental => ability!("network:incremental"),
            Kind::Model { .. } => ability!("network:model"),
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
        let board = Abilities::of_board(self.variant);
        let extras = [
            self.opening.fen().map(|_| ability!("game:start")),
            self.rules.map(|_| ability!("game:rules")),
            self.scored.then_some(ability!("game:scores")),
            self.table_pieces().map(|pieces| Abilities::of_tables(self.variant, pieces)),
        ];
        board | self.first.needs() | self.second.needs() | extras.into_iter().flatten().collect()
    }
}
