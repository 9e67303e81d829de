//! A player as the user gives it, and the entrant that it becomes.

use std::sync::Arc;

use blondie_draughts::{Game, Move, Variant};
use blondie_engine::{
    Architecture, Contestant, Genome, Model, Player, PlayerSource, SearchSettings, check_hash_memory,
};
use blondie_methods::Entrant;
use blondie_store::Location;

use crate::{LineupError, PlayerName};

/// A player in the caller's own process. It never plays in a stored game.
pub trait Function: Send + Sync {
    /// What the player is called in results.
    fn name(&self) -> &str;

    /// One of the game's legal moves, of which there is at least one. `None` stops the match.
    fn choose(&self, game: Game) -> Option<Move>;
}

/// A player as the user gives it.
#[derive(Clone)]
pub enum Participant {
    /// Such as `material,depth=6`.
    Named(Box<PlayerName>),
    /// A function of the user's own program.
    Function(Arc<dyn Function>),
    /// A network that the user's program has made, with its label.
    Network(Entrant),
    /// A network of a run whose model the user's program has, with that model.
    OfModel(Entrant, Arc<dyn Model>),
    /// The exact search with a judge of the user's own.
    Searcher {
        /// What judges the leaves.
        judge: Arc<dyn Model>,
        /// The depth, and whether captures are played out.
        search: SearchSettings,
        /// The searcher's name in the results.
        label: String,
        /// The searcher's variant, if it plays only one.
        variant: Option<Variant>,
    },
}

impl Participant {
    /// A network of a run, with the run's `model` if it has one.
    pub fn of_run(entrant: Entrant, model: Option<Arc<dyn Model>>) -> Self {
        match model {
            Some(model) => Self::OfModel(entrant, model),
            None => Self::Network(entrant),
        }
    }

    /// Reads a player's name.
    pub fn named(text: &str) -> Result<Self, LineupError> {
        Ok(Self::Named(Box::new(text.parse()?)))
    }

    pub(crate) fn name(&self) -> Option<&PlayerName> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }

    pub(crate) fn judge(&self) -> Option<&dyn Model> {
        if let Self::Searcher { judge, .. } | Self::OfModel(_, judge) = self { Some(&**judge) } else { None }
    }

    /// The one variant of a player that the user's program has made.
    pub(crate) fn variant(&self) -> Option<Variant> {
        match self {
            Self::Named(_) | Self::Function(_) => None,
            Self::Network(entrant) | Self::OfModel(entrant, _) => entrant.contestant.variant(),
            Self::Searcher { variant, .. } => *variant,
        }
    }

    /// The variant of a program, unless another player decides that.
    pub(crate) fn usual_variant(&self) -> Option<Variant> {
        match self.name()?.spec.source {
            PlayerSource::CheckerBoard(_) => Some(Variant::english()),
            PlayerSource::Hub(_) | PlayerSource::Dxp(_) => Some(Variant::international()),
            _ => None,
        }
    }

    /// A player plays on the board that those with a lower number have decided.
    pub(crate) fn board_priority(&self) -> u8 {
        match self.name().map(|name| &name.spec.source) {
            Some(PlayerSource::CheckerBoard(_)) => 1,
            Some(PlayerSource::Hub(_) | PlayerSource::Dxp(_)) => 2,
            Some(PlayerSource::Champion | PlayerSource::Master(_)) => 3,
            Some(_) => 0,
            None => 4,
        }
    }

    /// The entrant on a board, at a `place` in its lineup.
    pub(crate) async fn entrant(
        &self,
        place: usize,
        variant: Variant,
        location: &Location,
    ) -> Result<Entrant, LineupError> {
        let (label, contestant) = match self {
            Self::Named(name) => {
                let contestant = name.contestant(variant, location).await?;
                check_hash_memory(contestant.hash_megabytes()).map_err(name.wrong())?;
                (&*name.spec.text, contestant)
            }
            Self::Function(function) => {
                let player = Player::External(place as u64);
                (function.name(), Contestant::new(player, None)?)
            }
            Self::Network(entrant) => return Ok(entrant.clone()),
            Self::OfModel(entrant, _) => return Ok(numbered(entrant, place)),
            Self::Searcher { search, label, .. } => {
                (&**label, Contestant::network(of_model(variant, place, &[]), *search))
            }
        };
        Ok(Entrant { label: label.into(), contestant })
    }
}

/// Two models can have one name and equal weights. A lineup tells their genomes apart by giving each model a `number` for a name.
fn of_model(variant: Variant, number: usize, weights: &[f32]) -> Genome {
    let architecture = Architecture::of_model(variant, &number.to_string(), weights.len() as u32);
    Genome::new(&architecture.expect("a number is a name"), 0.0, weights).expect("the weights are those of a genome")
}

/// An entrant whose model, if it has one, is called by a `number`.
pub(crate) fn numbered(entrant: &Entrant, number: usize) -> Entrant {
    let Entrant { label, contestant } = entrant.clone();
    let judged = contestant.genome().zip(contestant.player().search()).filter(|_| contestant.model().is_some());
    let renamed = judged.map(|(genome, search)| {
        let weights = Vec::from_iter(genome.weights());
        Contestant::network(of_model(genome.architecture().variant(), number, &weights), search)
    });
    Entrant { label, contestant: renamed.unwrap_or(contestant) }
}
