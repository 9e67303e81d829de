//! The tables and columns that make up a run.

use std::vec::IntoIter;

use crate::rows::TABLES;
use crate::value::{Decode, Value};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Integer,
    Real,
    Flag,
    Text,
    Bytes,
}

impl Kind {
    /// The next column, if it is of this kind.
    pub fn decode(self, columns: &mut IntoIter<Value>) -> Option<Value> {
        match self {
            Self::Integer => Decode::decode(columns).map(Value::Integer),
            Self::Real => Decode::decode(columns).map(Value::Real),
            Self::Flag => Decode::decode(columns).map(Value::Flag),
            Self::Text => <Option<String>>::decode(columns).map(Value::from),
            Self::Bytes => Decode::decode(columns).map(Value::Bytes),
        }
    }
}

pub(super) struct Table {
    pub name: &'static str,
    pub list: &'static str,
}

/// The first column is the run's name, and the second the configuration.
pub(super) const RUN: Table = Table {
    name: "runs",
    list: "name, config, method, variant, seed, state, reason, generations, settled, games, seconds, engine_version, created_at, attended_at, waiting",
};

/// Whether a worker is shut out is for each database's own coordinator to find.
pub(super) const WORKERS: Table =
    Table { name: "workers", list: "id, name, kernel, threads, games, played, busy_seconds, last_seen" };

/// The tables whose rows have a `run_id`.
pub(super) fn history() -> impl Iterator<Item = Table> {
    let others = [("phases", "generation, config"), ("origins", "place, is_fork, source, generation")];
    others.into_iter().chain(TABLES).map(|(name, list)| Table { name, list })
}

impl Table {
    pub fn columns(&self) -> impl Iterator<Item = &'static str> {
        self.list.split(", ")
    }

    pub fn kinds(&self) -> Vec<Kind> {
        let kind = |column| match (self.name, column) {
            ("checkpoints", "state") | ("measured_players", "player") => Kind::Bytes,
            (_, "moves" | "scores" | "genome" | "genome_hash" | "input") => Kind::Bytes,
            (_, "survived" | "is_fork") => Kind::Flag,
            (_, "name" | "config" | "method" | "variant" | "seed" | "state" | "reason" | "waiting") => Kind::Text,
            (_, "purpose" | "first_label" | "second_label" | "ending" | "start_fen" | "digest") => Kind::Text,
            (_, "subject" | "opponent" | "player" | "source" | "kernel") => Kind::Text,
            (_, "king_value" | "step_size" | "mean_payoff" | "value") => Kind::Real,
            _ if column.ends_with("seconds") || column.ends_with("fitness") => Kind::Real,
            _ if column.starts_with("score") || column.starts_with("elo") => Kind::Real,
            _ => Kind::Integer,
        };
        self.columns().map(kind).collect()
    }
}
