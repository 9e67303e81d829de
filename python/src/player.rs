//! Players from Python.

use std::sync::Arc;

use blondie_draughts::Variant;
use blondie_engine::{SearchSettings, WeightFile};
use blondie_methods::Entrant;
use blondie_players::{Lineup, Models, Participant};
use blondie_store::Location;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::call::Caller;
use crate::failure::Failure;
use crate::function::OnCallingThread;
use crate::model::{Judge, RaisingJudge};
use crate::variant::GivenVariant;

/// A player as `_players.given` gives it. All but the first have their labels.
#[derive(FromPyObject)]
pub enum Given {
    Named(String),
    /// A weight file.
    Network(PyBackedBytes, String),
    Function(Py<PyAny>, String),
    Searcher(Searcher),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Searcher {
    judge: Py<PyAny>,
    label: String,
    depth: u32,
    captures: bool,
    is_for_searcher: bool,
    /// The searcher's variant, if it plays only one.
    variant: Option<GivenVariant>,
}

impl Given {
    pub fn participant(self, caller: &Caller) -> Result<Participant, Failure> {
        Ok(match self {
            Self::Named(name) => Participant::named(&name)?,
            Self::Network(file, label) => {
                let contestant = WeightFile::from_bytes(&file).map_err(Failure::value)?.contestant();
                Participant::Network(Entrant { label: label.into(), contestant })
            }
            Self::Function(function, name) => Participant::Function(Arc::new(OnCallingThread {
                function: function.into(),
                name,
                caller: caller.clone(),
            })),
            Self::Searcher(Searcher { judge, label, depth, captures, is_for_searcher, variant }) => {
                let judge = Arc::new(Judge::new(label.clone(), judge, None));
                let judge = Arc::new(RaisingJudge { judge, caller: caller.clone(), is_for_searcher });
                let variant = GivenVariant::open_any(variant)?;
                Participant::Searcher { judge, search: SearchSettings::new(depth, captures)?, label, variant }
            }
        })
    }
}

/// Where a call's players come from.
pub struct Sources<'a> {
    pub location: &'a Location,
    pub models: Option<&'a dyn Models>,
    pub caller: &'a Caller,
}

impl Sources<'_> {
    /// Each player, with its model if that is one of the program's.
    pub async fn participants(&self, players: Vec<Given>) -> Result<Vec<Participant>, Failure> {
        let mut participants = Vec::new();
        for player in players {
            let participant = player.participant(self.caller)?;
            participants.push(match self.models {
                Some(models) => models.give_to(participant, self.location).await?,
                None => participant,
            });
        }
        Ok(participants)
    }

    /// Gets some players ready, unless the call is stopped first.
    pub async fn lineup(&self, players: Vec<Given>, variant: Option<Variant>) -> Result<Lineup, Failure> {
        let found = async { Ok(Lineup::of(self.participants(players).await?, variant, self.location).await?) };
        self.caller.until_stopped(found).await
    }
}
