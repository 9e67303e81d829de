//! The players of a match on this machine, of whom some may be functions.

use std::path::PathBuf;
use std::sync::Arc;

use blondie_draughts::VariantName;
use blondie_engine::{Architecture, Contestant, Genome, Model, ModelFailed, Player, PlayerSpec, SearchSettings};
use blondie_engines::{Function, Program};
use blondie_methods::Entrant;
use blondie_store::Location;

use crate::players;
use blondie_runs::{RunError, refuse, weights};

/// A player as the user gives it.
#[derive(Clone)]
pub enum Participant {
    /// Such as `material,depth=6`.
    Named(String),
    /// A function of the user's own program.
    Function(Arc<dyn Function>),
    /// A network that the user's program has made, with its label.
    Network(Entrant),
    /// The exact search with a judge of the user's own.
    Searcher {
        /// What judges the leaves.
        judge: Arc<dyn Model>,
        /// How it searches.
        search: SearchSettings,
        /// Its name in the results.
        label: String,
        /// Its variant, if it plays only one.
        variant: Option<VariantName>,
    },
}

/// So many games share the calls of a searcher's judge.
const LANES: usize = 256;

/// Players that are ready for a match, and their board.
#[derive(Clone)]
pub struct Lineup {
    /// The board.
    pub variant: VariantName,
    pub(crate) entrants: Vec<Entrant>,
    /// For each entrant that is one.
    pub(crate) functions: Vec<Option<Arc<dyn Function>>>,
    /// The judges of its searchers. The name of each searcher's model is its judge's place here.
    judges: Vec<Arc<dyn Model>>,
}

impl Lineup {
    /// Some players that are no functions.
    pub fn new(variant: VariantName, entrants: Vec<Entrant>) -> Self {
        Self { variant, functions: vec![None; entrants.len()], entrants, judges: Vec::new() }
    }

    /// Finds the named players as [`players::entrants`] does. A function or a searcher plays on their board.
    pub async fn of(all: &[Participant], given: Option<VariantName>, location: &Location) -> Result<Self, RunError> {
        let names: Vec<&str> = all.iter().filter_map(Participant::name).collect();
        let (variant, named) =
            players::entrants(&names, given.or(all.iter().find_map(Participant::variant)), location).await?;
        let mut lineup = Self::new(variant, named);
        for (place, participant) in all.iter().enumerate() {
            let (entrant, function) = match participant.clone() {
                Participant::Named(_) => continue,
                Participant::Function(function) => {
                    let contestant = Contestant::new(Player::External(place as u64), None)?;
                    (Entrant { label: function.name().into(), contestant }, Some(function))
                }
                Participant::Network(entrant) => (entrant, None),
                Participant::Searcher { judge, search, label, .. } => {
                    let contestant = Contestant::network(Self::weightless(variant, lineup.judges.len()), search);
                    lineup.judges.push(judge);
                    (Entrant { label: label.into(), contestant }, None)
                }
            };
            if let Some(own) = participant.variant().filter(|&own| own != variant) {
                refuse!("{} plays on another board than {variant} draughts: its variant is {own}", entrant.label);
            }
            lineup.entrants.insert(place, entrant);
            lineup.functions.insert(place, function);
        }
        Ok(lineup)
    }

    fn weightless(variant: VariantName, judge: usize) -> Genome {
        let architecture = Architecture::of_model(variant, &judge.to_string(), 0).expect("a number is a name");
        Genome::new(&architecture, 0.0, &[]).expect("it has no weights to be wrong")
    }

    /// What judges for its searchers, if it has any.
    pub fn model(&self) -> Option<&dyn Model> {
        (!self.judges.is_empty()).then_some(self)
    }

    /// Its first player, who has to be one that the engine plays for, ready to be asked.
    pub fn own_player(&self) -> Result<&Contestant, RunError> {
        self.get_ready()?;
        if matches!(self.entrants[0].contestant.player(), Player::External(_)) {
            refuse!("an external engine plays only in a match or a tournament");
        }
        Ok(&self.entrants[0].contestant)
    }

    /// In their order.
    pub fn entrants(&self) -> &[Entrant] {
        &self.entrants
    }

    /// Whether any of the user's own code plays in it.
    pub(crate) fn has_function(&self) -> bool {
        self.functions.iter().any(Option::is_some) || self.model().is_some()
    }

    /// The files that its players come from.
    pub fn files(&self) -> Vec<PathBuf> {
        self.entrants.iter().flat_map(|entrant| weights::files(&entrant.label)).collect()
    }

    /// Reads the players' endgame tables, and gives the program of each that is one.
    pub(crate) fn get_ready(&self) -> Result<Vec<Option<Program>>, RunError> {
        let program = |(entrant, function): (&Entrant, &Option<_>)| {
            entrant.contestant.tables(self.variant)?;
            if entrant.contestant.genome().is_some_and(|genome| genome.weights().len() > 0) {
                let label = entrant.label.to_string();
                entrant.contestant.clone().without_model().map_err(|error| RunError::Player(label, error))?;
            }
            let is_program = function.is_none() && matches!(entrant.contestant.player(), Player::External(_));
            if is_program { Ok(Program::named(PlayerSpec::parse(&entrant.label)?)?) } else { Ok(None) }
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
    /// The games of a searcher take turns on one thread, unless its opponent is a program or has a long search.
    pub fn games_at_once(&self) -> usize {
        if self.has_function() {
            let players = || self.entrants.iter().map(|entrant| entrant.contestant.player());
            // Each game has hash tables of its own.
            let is_heavy = |player: Player| {
                matches!(player, Player::External(_))
                    || player
                        .search()
                        .is_some_and(|search| search.is_tournament() && search.nodes().is_none_or(|nodes| nodes > 4096))
            };
            return if players().any(is_heavy) { 1 } else { LANES };
        }
        let searches = self.entrants.iter().filter_map(|entrant| entrant.contestant.player().search());
        (blondie_runs::cores() / searches.map(|search| search.threads()).fold(1, u32::max) as usize).max(1)
    }
}

impl Model for Lineup {
    fn judge(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), ModelFailed> {
        let judge = genome.architecture().model().and_then(|place| self.judges.get(place.parse::<usize>().ok()?));
        judge.ok_or(ModelFailed)?.judge(genome, boards, values)
    }
}

impl Participant {
    /// The one variant of a player that the user's program has made.
    fn variant(&self) -> Option<VariantName> {
        match self {
            Self::Named(_) | Self::Function(_) => None,
            Self::Network(entrant) => entrant.contestant.variant(),
            Self::Searcher { variant, .. } => *variant,
        }
    }

    fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }
}
