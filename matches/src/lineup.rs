//! The players of a match on this machine, of whom some may be functions.

use std::path::PathBuf;
use std::sync::Arc;

use blondie_draughts::VariantName;
use blondie_engine::{Contestant, Player, PlayerSpec};
use blondie_engines::{Function, Program};
use blondie_methods::Entrant;
use blondie_store::Location;

use crate::players;
use blondie_runs::{RunError, weights};

/// A player as the user gives it.
#[derive(Clone)]
pub enum Participant {
    /// Such as `material,depth=6`.
    Named(String),
    /// A function of the user's own program.
    Function(Arc<dyn Function>),
}

/// Players that are ready for a match, and their board.
#[derive(Clone)]
pub struct Lineup {
    /// The board.
    pub variant: VariantName,
    pub(crate) entrants: Vec<Entrant>,
    /// For each entrant that is one.
    pub(crate) functions: Vec<Option<Arc<dyn Function>>>,
}

impl Lineup {
    /// Some players that are no functions.
    pub fn new(variant: VariantName, entrants: Vec<Entrant>) -> Self {
        Self { variant, functions: vec![None; entrants.len()], entrants }
    }

    /// Finds the named players as [`players::entrants`] does. A function plays on their board.
    pub async fn of(all: &[Participant], given: Option<VariantName>, location: &Location) -> Result<Self, RunError> {
        let names: Vec<&str> = all.iter().filter_map(Participant::name).collect();
        let (variant, named) = players::entrants(&names, given, location).await?;
        let mut lineup = Self::new(variant, named);
        for (place, participant) in all.iter().enumerate() {
            if let Participant::Function(function) = participant {
                let contestant = Contestant::new(Player::External(place as u64), None)?;
                lineup.entrants.insert(place, Entrant { label: function.name().into(), contestant });
                lineup.functions.insert(place, Some(Arc::clone(function)));
            }
        }
        Ok(lineup)
    }

    /// In their order.
    pub fn entrants(&self) -> &[Entrant] {
        &self.entrants
    }

    pub(crate) fn has_function(&self) -> bool {
        self.functions.iter().any(Option::is_some)
    }

    /// The files that its players come from.
    pub fn files(&self) -> Vec<PathBuf> {
        self.entrants.iter().flat_map(|entrant| weights::files(&entrant.label)).collect()
    }

    /// Reads the players' endgame tables, and gives the program of each that is one.
    pub(crate) fn get_ready(&self) -> Result<Vec<Option<Program>>, RunError> {
        let program = |(entrant, function): (&Entrant, &Option<_>)| {
            entrant.contestant.tables(self.variant)?;
            if function.is_some() { Ok(None) } else { Ok(Program::named(PlayerSpec::parse(&entrant.label)?)?) }
        };
        self.entrants.iter().zip(&self.functions).map(program).collect()
    }

    /// The same players after one more.
    pub(crate) fn after(&self, first: Entrant) -> Self {
        let mut lineup = self.clone();
        lineup.entrants.insert(0, first);
        lineup.functions.insert(0, None);
        lineup
    }

    /// How many games between them this machine has cores for. A function gets its moves in one order, so one game.
    pub fn games_at_once(&self) -> usize {
        if self.has_function() {
            return 1;
        }
        let searches = self.entrants.iter().filter_map(|entrant| entrant.contestant.player().search());
        (blondie_runs::cores() / searches.map(|search| search.threads()).fold(1, u32::max) as usize).max(1)
    }
}

impl Participant {
    fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }
}
