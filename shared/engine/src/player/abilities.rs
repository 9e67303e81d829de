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
    "search:selective",
    "game:fingerprint",
    "game:king-moves",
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
pub struct Abilities {
    bits: u128,
    /// The hashes of the names of users' models, and then zeros.
    models: [u64; Self::MAX_MODELS],
}

impl Abilities {
    /// The most models of users in one set.
    pub const MAX_MODELS: usize = 8;
    /// The protocol's name for having a user's model is this, and then the model's name.
    pub const MODEL: &str = "model:";

    /// No worker can play an external engine, so this has no name.
    const EXTERNAL: Self = Self::of_bits(1 << 127);

    /// The ability to check a model against a run's fingerprint.
    pub const FINGERPRINT: Self = place_of("game:fingerprint");

    /// What a piece of training for a network of this variant needs.
    pub fn for_training(variant: VariantName) -> Self {
        place_of("job:training") | place_of("network:incremental") | Self::of_board(variant)
    }

    /// All that this release can play.
    pub fn all() -> Self {
        EACH.iter().map(|(ability, _)| *ability).collect()
    }

    /// The ability of this name. One of a later release is none that a game of this release could need.
    pub fn named(name: &str) -> Self {
        let listed = || EACH.iter().filter(|(_, known)| known == name).map(|(ability, _)| *ability).collect();
        name.strip_prefix(Self::MODEL).map_or_else(listed, Self::of_model)
    }

    /// The names of those in the set, other than users' models.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        EACH.iter().filter(move |(ability, _)| self.cover(*ability)).map(|(_, name)| &**name)
    }

    const fn of_bits(bits: u128) -> Self {
        Self { bits, models: [0; _] }
    }

    fn of_model(name: &str) -> Self {
        let mut model = Self::default();
        model.models[0] = u64::from_le_bytes(blake3::hash(name.as_bytes()).as_bytes().as_chunks().0[0]) | 1;
        model
    }

    fn models(&self) -> impl Iterator<Item = u64> {
        self.models.iter().copied().take_while(|&model| model != 0)
    }

    /// Whether a user's model is among them. Its arithmetic may differ between machines, so no game with it can be
    /// checked by playing it again.
    pub fn has_model(self) -> bool {
        self.models[0] != 0
    }

    fn of_board(variant: VariantName) -> Self {
        Self::of_bits(1 << (PER_VARIANT * variant as usize))
    }

    /// That of having the tables of so many pieces. Nobody has more than there are.
    fn of_tables(variant: VariantName, pieces: u32) -> Self {
        match pieces {
            ..2 => Self::default(),
            _ if pieces > Tables::most_pieces(variant) => Self::EXTERNAL,
            _ => Self::of_bits(Self::of_board(variant).bits << (pieces - 1)),
        }
    }

    /// These without the endgame tables that this machine lacks.
    #[must_use]
    pub fn on_this_machine(self) -> Self {
        let lacked = |variant| {
            let least = (Library::standard().available(variant) + 1).max(2);
            (least..=Tables::most_pieces(variant)).map(move |pieces| Self::of_tables(variant, pieces))
        };
        Self { bits: self.bits & !VariantName::ALL.into_iter().flat_map(lacked).collect::<Self>().bits, ..self }
    }

    /// Those of these that are endgame tables.
    #[must_use]
    pub fn tables(self) -> Self {
        self.names().filter(|name| name.starts_with("tables:")).map(Self::named).collect()
    }

    /// Whether these are enough for games with such `needs`.
    pub fn cover(self, needs: Self) -> bool {
        needs.bits & !self.bits == 0 && needs.models().all(|model| self.models.contains(&model))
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
    Abilities::of_bits(1 << (FIRST_NAMED + place))
}

impl BitOr for Abilities {
    type Output = Self;

    fn bitor(mut self, other: Self) -> Self {
        for model in other.models() {
            self.models.iter_mut().find(|own| [0, model].contains(own)).into_iter().for_each(|own| *own = model);
        }
        Self { bits: self.bits | other.bits, ..self }
    }
}

impl FromIterator<Self> for Abilities {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), Self::bitor)
    }
}

impl fmt::Display for Abilities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names().chain(self.has_model().then_some("its model")).collect::<Vec<_>>().join(", "))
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
            Kind::Model { .. } => Abilities::of_model(genome.architecture().model().unwrap_or_default()),
            Kind::Linear => ability!("network:linear"),
            Kind::Scorer { .. } => ability!("network:scorer"),
            Kind::Policy(_) => ability!("network:policy"),
        });
        let tournament = self.player().search().filter(|search| search.is_tournament());
        let selective = tournament.filter(|search| search.names_selective()).map(|_| ability!("search:selective"));
        player | networks.chain(tournament.map(|_| ability!("search:tournament"))).chain(selective).collect()
    }
}

impl Pairing {
    /// What a worker has to know to play this game.
    pub fn needs(&self) -> Abilities {
        let board = Abilities::of_board(self.variant);
        let extras = [
            self.opening.fen().map(|_| ability!("game:start")),
            self.opening.counts_king_moves().then_some(ability!("game:king-moves")),
            self.rules.map(|_| ability!("game:rules")),
            self.scored.then_some(ability!("game:scores")),
            self.table_pieces().map(|pieces| Abilities::of_tables(self.variant, pieces)),
        ];
        board | self.first.needs() | self.second.needs() | extras.into_iter().flatten().collect()
    }
}
