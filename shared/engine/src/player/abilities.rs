//! What it takes to do a job, so that a worker is given only jobs that it knows.

use std::collections::BTreeSet;
use std::fmt;

use blondie_draughts::Variant;
use blondie_endgame::Library;

use super::tables::are_solved_unasked;
use super::{Contestant, Pairing};
use crate::network::{Architecture, Kind};

/// The abilities that are the same in every variant, as the protocol names them. A new player, network or rule adds one.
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
    "board:file",
    "job:training-games",
    "network:ntuple",
    "network:no-piece-difference",
    "job:training-sums",
    "network:afterstate",
];

const MODEL: &str = "model:";
const TABLES: &str = "tables:";

/// One ability before its name is written out. Every game is asked for its needs, so these hold no strings of their own.
#[derive(Clone, Copy, PartialEq)]
enum Ability<'a> {
    Variant(Variant),
    /// A kind of player. [`NAMES`] lacks `external`, which no worker has.
    Player(&'static str),
    /// Any other of [`NAMES`].
    Named(&'static str),
    /// Having the endgame tables of so many pieces.
    Tables(Variant, u32),
    /// Having the user's model of this name.
    Model(&'a str),
}

impl fmt::Display for Ability<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variant(variant) if variant.is_shipped() => write!(f, "board:{variant}"),
            Self::Variant(_) => f.write_str("board:file"),
            Self::Player(kind) => write!(f, "player:{kind}"),
            Self::Named(name) => f.write_str(name),
            Self::Tables(variant, pieces) => write!(f, "{TABLES}{}:{pieces}", variant.key()),
            Self::Model(name) => write!(f, "{MODEL}{name}"),
        }
    }
}

/// The names of some variants, players, networks, rules and models: those that a worker knows, or those that some jobs need.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Abilities(BTreeSet<String>);

impl Abilities {
    /// All that this release can do.
    pub fn all() -> Self {
        let tables =
            |variant: Variant| (2..=variant.most_table_pieces()).map(move |pieces| Ability::Tables(variant, pieces));
        let variants =
            Variant::shipped().into_iter().flat_map(|variant| tables(variant).chain([Ability::Variant(variant)]));
        variants.chain(NAMES.iter().copied().map(Ability::Named)).collect()
    }

    /// What a worker has to know to play all of some games.
    pub fn for_games<'a>(pairings: impl IntoIterator<Item = &'a Pairing>) -> Self {
        let mut distinct = Vec::new();
        for need in pairings.into_iter().flat_map(needs_of_game) {
            if !distinct.contains(&need) {
                distinct.push(need);
            }
        }
        distinct.into_iter().collect()
    }

    /// What a shard of training for such a network needs, with whole games or with single examples.
    pub fn for_training(architecture: &Architecture, has_games: bool) -> Self {
        let job = if has_games { "job:training-games" } else { "job:training" };
        let network =
            if architecture.kind() == Kind::Incremental { "network:incremental" } else { "job:training-sums" };
        [Ability::Named(job), Ability::Named(network), Ability::Variant(architecture.variant())].into_iter().collect()
    }

    /// Adds having a user's model.
    pub fn add_model(&mut self, name: &str) {
        self.0.insert(Ability::Model(name).to_string());
    }

    /// Adds checking a model against a run's fingerprint.
    pub fn add_fingerprint(&mut self) {
        self.0.insert("game:fingerprint".into());
    }

    /// The names, as the protocol has them.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether a user's model is in the set.
    pub fn has_model(&self) -> bool {
        self.names().any(|name| name.starts_with(MODEL))
    }

    /// The set without the endgame tables that this machine lacks.
    #[must_use]
    pub fn on_this_machine(mut self) -> Self {
        for variant in Variant::shipped() {
            for pieces in Library::standard().available(variant) + 1..=variant.most_table_pieces() {
                self.0.remove(&Ability::Tables(variant, pieces).to_string());
            }
        }
        self
    }

    /// The endgame tables in the set.
    #[must_use]
    pub fn tables(&self) -> Self {
        self.names().filter(|name| name.starts_with(TABLES)).collect()
    }

    /// Whether the set is enough for jobs with such `needs`.
    pub fn cover(&self, needs: &Self) -> bool {
        needs.names().all(|name| self.0.contains(name))
    }
}

impl<Name: ToString> FromIterator<Name> for Abilities {
    fn from_iter<I: IntoIterator<Item = Name>>(names: I) -> Self {
        Self(names.into_iter().map(|name| name.to_string()).collect())
    }
}

/// Lists the variants, then [`NAMES`] in their order, and then the tables.
impl fmt::Display for Abilities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names: Vec<&str> = self.names().filter(|name| !name.starts_with(MODEL)).collect();
        names.sort_by_key(|name| (name.starts_with(TABLES), NAMES.iter().position(|known| known == name)));
        names.extend(self.has_model().then_some("its model"));
        f.write_str(&names.join(", "))
    }
}

fn needs_of_player(contestant: &Contestant) -> impl Iterator<Item = Ability<'_>> {
    let networks = contestant.genomes().map(|genome| match genome.architecture().kind() {
        Kind::Layered => Ability::Named("network:layered"),
        Kind::Incremental => Ability::Named("network:incremental"),
        Kind::Model { .. } => Ability::Model(genome.architecture().model().unwrap_or_default()),
        Kind::Linear => Ability::Named("network:linear"),
        Kind::NTuple => Ability::Named("network:ntuple"),
        Kind::Scorer { .. } => Ability::Named("network:scorer"),
        Kind::Afterstate => Ability::Named("network:afterstate"),
        Kind::Policy(_) => Ability::Named("network:policy"),
    });
    let lacking = contestant.genomes().filter(|genome| genome.architecture().lacks_piece_difference());
    let networks = networks.chain(lacking.map(|_| Ability::Named("network:no-piece-difference")));
    let tournament = contestant.player().search().filter(|search| search.is_tournament());
    let selective = tournament.filter(|search| search.names_selective()).map(|_| "search:selective");
    let searches = tournament.map(|_| "search:tournament").into_iter().chain(selective).map(Ability::Named);
    [Ability::Player(contestant.player().kind())].into_iter().chain(searches).chain(networks)
}

fn needs_of_game(pairing: &Pairing) -> impl Iterator<Item = Ability<'_>> {
    let own = [
        Some(Ability::Variant(pairing.variant)),
        pairing.opening.fen().map(|_| Ability::Named("game:start")),
        pairing.opening.counts_king_moves().then_some(Ability::Named("game:king-moves")),
        pairing.own_draw_rules.map(|_| Ability::Named("game:rules")),
        pairing.scored.then_some(Ability::Named("game:scores")),
        pairing
            .table_pieces()
            .filter(|&pieces| pieces >= 2 && !are_solved_unasked(pairing.variant, pieces))
            .map(|pieces| Ability::Tables(pairing.variant, pieces)),
    ];
    own.into_iter().flatten().chain(needs_of_player(&pairing.first)).chain(needs_of_player(&pairing.second))
}

impl Pairing {
    /// Whether a user's model plays. A model's arithmetic may differ between machines, so such a game cannot be checked by
    /// playing it again.
    pub fn has_model(&self) -> bool {
        self.first.model().or(self.second.model()).is_some()
    }
}
