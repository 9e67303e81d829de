//! Players that are ready, and the board that they share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use blondie_draughts::{Game, Move, Variant};
use blondie_endgame::TablesError;
use blondie_engine::{
    Architecture, Clock, Contestant, Genome, Model, ModelFailed, Player, PlayerSource, SearchSettings, WeightFile,
    check_hash_memory, how_to_train,
};
use blondie_engines::Program;
use blondie_methods::Entrant;
use blondie_runs::{Judge, RunError};
use blondie_store::{Database, Location, StoreError};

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

/// So many games share the calls of a searcher's judge.
const LANES: usize = 256;

/// The player whose rating is zero in a tournament.
const ANCHOR: &str = "material,depth=4";

/// Players that are ready for a match, and their board.
#[derive(Clone)]
pub struct Lineup {
    /// The board.
    pub variant: Variant,
    entrants: Vec<Entrant>,
    /// What each entrant was made from.
    participants: Vec<Participant>,
}

impl Lineup {
    /// Players that the engine plays for.
    pub fn new(variant: Variant, entrants: Vec<Entrant>) -> Self {
        Self { variant, participants: entrants.iter().cloned().map(Participant::Network).collect(), entrants }
    }

    /// Finds the players. Their board is the one `given`, or else that of the first who has only one, or else 10x10 with
    /// a Hub or DXP engine among them, and else the English one.
    pub async fn of(
        participants: Vec<Participant>,
        given: Option<Variant>,
        location: &Location,
    ) -> Result<Self, LineupError> {
        let mut board = given.or(participants.iter().find_map(Participant::variant));
        let mut deciding_player = None;
        let mut in_order = Vec::from_iter(participants.iter().enumerate());
        in_order.sort_by_key(|(_, participant)| participant.board_priority());
        let mut entrants = BTreeMap::new();
        for (place, participant) in in_order {
            let entrant =
                participant.entrant(&participants[..place], board.unwrap_or(Variant::english()), location).await?;
            let player = entrant.label.to_string();
            match (participant.variant().or(entrant.contestant.variant()), board) {
                (own, None) => {
                    board = own.or(participant.usual_variant());
                    deciding_player = Some(player);
                }
                (Some(own), Some(board)) if own != board => {
                    return Err(match (participant.name(), deciding_player) {
                        (None, _) => LineupError::MadeForAnotherBoard { player, own, board },
                        (_, Some(other)) => LineupError::NotSharedBoard { player, own, other, board },
                        (_, None) => LineupError::NotGivenBoard { player, own, board },
                    });
                }
                (_, Some(_)) => {}
            }
            entrants.insert(place, entrant);
        }
        let variant = board.unwrap_or(Variant::english());
        let named_tables = entrants.values().filter_map(|entrant| entrant.contestant.player().search()?.tables());
        if let Some(pieces) = named_tables.max().filter(|&pieces| pieces > variant.most_table_pieces()) {
            return Err(TablesError::Pieces(variant, pieces).into());
        }
        Ok(Self { variant, entrants: entrants.into_values().collect(), participants })
    }

    /// [`Self::of`] for names as the user has typed them.
    pub async fn named(names: &[&str], given: Option<Variant>, location: &Location) -> Result<Self, LineupError> {
        Self::of(names.iter().map(|name| Participant::named(name)).collect::<Result<_, _>>()?, given, location).await
    }

    /// The one player of a person's game or analysis: the one `named`, or else `master`.
    ///
    /// Where a variant has no built-in `master`, [`usual_judge`] stands in, and a run of self-play searches as `master` does.
    pub async fn for_person(
        named: Option<&str>,
        given: Option<Variant>,
        location: &Location,
    ) -> Result<Self, LineupError> {
        if let (None, Some(variant)) = (named, given.filter(|&own| !WeightFile::has_master(own))) {
            let Judge { name, contestant } = usual_judge(variant, location).await?;
            return Ok(Self::new(variant, vec![Entrant { label: name.into(), contestant }]));
        }
        let mut lineup = Self::named(&[named.unwrap_or("master")], given, location).await?;
        let is_bare_run =
            |name: &PlayerName| matches!(name.spec.source, PlayerSource::Run(_)) && name.spec.options.is_empty();
        let judge = Judge::of_opponent("", &lineup.entrants[0].contestant);
        if let Some(judge) = judge.filter(|_| lineup.name(0).is_some_and(is_bare_run)) {
            lineup.entrants[0].contestant = judge.contestant;
        }
        Ok(lineup)
    }

    /// The players of a tournament. The anchor of its ratings joins in, and comes last.
    pub async fn for_tournament(
        names: &[&str],
        given: Option<Variant>,
        location: &Location,
    ) -> Result<Self, LineupError> {
        let mut lineup = Self::named(&[names, &[ANCHOR]].concat(), given, location).await?;
        for place in 0..lineup.entrants.len() {
            let Entrant { label, contestant } = &lineup.entrants[place];
            let Some(twin) = lineup.entrants[..place].iter().position(|own| own.contestant == *contestant) else {
                continue;
            };
            // The games of such a player would be counted twice.
            if place < names.len() {
                let first = lineup.entrants[twin].label.to_string();
                return Err(LineupError::Duplicate { first, second: label.to_string() });
            }
            lineup.entrants.remove(twin);
            lineup.participants.remove(twin);
        }
        Ok(lineup)
    }

    /// What judges for the searchers, if there are any.
    pub fn model(&self) -> Option<&dyn Model> {
        self.participants.iter().find_map(Participant::judge).and(Some(self))
    }

    /// The first player, ready to be asked. That player has to be one that the engine plays for.
    pub fn own_player(&self) -> Result<&Entrant, LineupError> {
        self.get_ready()?;
        let entrant = &self.entrants[0];
        let is_external = matches!(entrant.contestant.player(), Player::External(_));
        if is_external { Err(LineupError::External) } else { Ok(entrant) }
    }

    /// The players, in the order in which they were given.
    pub fn entrants(&self) -> &[Entrant] {
        &self.entrants
    }

    /// The name of the player at this place, if it was given by one.
    pub fn name(&self, place: usize) -> Option<&PlayerName> {
        self.participants[place].name()
    }

    /// The player at this place, if it is another program.
    pub fn program(&self, place: usize) -> Option<&Program> {
        self.name(place)?.program.as_ref()
    }

    /// The clock of the player at this place, if it has one.
    pub fn clock(&self, place: usize) -> Option<Clock> {
        self.program(place).map_or_else(|| self.entrants[place].contestant.player().search()?.clock(), |own| own.clock)
    }

    /// The player at this place, if it is a function.
    pub fn function(&self, place: usize) -> Option<&dyn Function> {
        if let Participant::Function(function) = &self.participants[place] { Some(&**function) } else { None }
    }

    /// Whether any of the user's own code plays.
    pub fn has_function(&self) -> bool {
        self.participants.iter().any(|own| matches!(own, Participant::Function(_) | Participant::Searcher { .. }))
    }

    /// The files that the players come from.
    pub fn files(&self) -> Vec<PathBuf> {
        self.participants.iter().filter_map(Participant::name).flat_map(PlayerName::files).collect()
    }

    /// Reads the players' endgame tables, and refuses a network whose model is not at hand.
    pub fn get_ready(&self) -> Result<(), LineupError> {
        for Entrant { label, contestant } in &self.entrants {
            contestant.tables(self.variant)?;
            if contestant.genome().is_some_and(|genome| genome.weights().len() > 0) {
                contestant.clone().without_model().map_err(|error| LineupError::Player(label.to_string(), error))?;
            }
        }
        Ok(())
    }

    /// These players, with one more in front.
    #[must_use]
    pub fn after(&self, first: Entrant) -> Self {
        let mut lineup = self.clone();
        lineup.entrants.insert(0, first.clone());
        lineup.participants.insert(0, Participant::Network(first));
        lineup
    }

    /// How many games between them this machine has cores for. A function gets its moves in one order, so one game.
    /// The games of a searcher take turns on one thread, unless its opponent is a program or has a long search.
    /// Most DXP programs take one caller at a time.
    pub fn games_at_once(&self) -> usize {
        if (0..self.entrants.len()).any(|place| self.program(place).is_some_and(Program::is_remote)) {
            return 1;
        }
        if self.has_function() {
            let mut players = self.entrants.iter().map(|entrant| entrant.contestant.player());
            // Each game has hash tables of its own.
            let is_long = |own: SearchSettings| own.is_tournament() && own.nodes().is_none_or(|nodes| nodes > 4096);
            let is_heavy = |own: Player| matches!(own, Player::External(_)) || own.search().is_some_and(is_long);
            return if players.any(is_heavy) { 1 } else { LANES };
        }
        let searches = self.entrants.iter().filter_map(|entrant| entrant.contestant.player().search());
        (blondie_runs::cores() / searches.map(|search| search.threads()).fold(1, u32::max) as usize).max(1)
    }
}

/// A variant's `master`. Where none is built in, that is the database's best run of self-play, or else `material`.
pub async fn usual_judge(variant: Variant, location: &Location) -> Result<Judge, LineupError> {
    if WeightFile::has_master(variant) {
        return Ok(Judge::built_in(variant));
    }
    let trained = match Database::open(location).await {
        Ok(mut database) => Judge::trained(&mut database, variant).await.map_err(RunError::from)?,
        Err(StoreError::Missing(_)) => None,
        Err(error) => return Err(RunError::from(error).into()),
    };
    Ok(trained.unwrap_or_else(|| {
        tracing::warn!("{variant} has no built-in master, so `material` stands in; {}", how_to_train(variant));
        Judge::built_in(variant)
    }))
}

impl Model for Lineup {
    fn judge(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), ModelFailed> {
        let mut judges = self.participants.iter().filter_map(Participant::judge);
        let judge = genome.architecture().model().and_then(|number| judges.nth(number.parse().ok()?));
        judge.ok_or(ModelFailed)?.judge(genome, boards, values)
    }
}

impl Participant {
    /// Reads a player's name.
    pub fn named(text: &str) -> Result<Self, LineupError> {
        Ok(Self::Named(Box::new(text.parse()?)))
    }

    fn name(&self) -> Option<&PlayerName> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }

    fn judge(&self) -> Option<&dyn Model> {
        if let Self::Searcher { judge, .. } = self { Some(&**judge) } else { None }
    }

    /// The one variant of a player that the user's program has made.
    fn variant(&self) -> Option<Variant> {
        match self {
            Self::Named(_) | Self::Function(_) => None,
            Self::Network(entrant) => entrant.contestant.variant(),
            Self::Searcher { variant, .. } => *variant,
        }
    }

    /// The variant of a program, unless another player decides that.
    fn usual_variant(&self) -> Option<Variant> {
        match self.name()?.spec.source {
            PlayerSource::CheckerBoard(_) => Some(Variant::english()),
            PlayerSource::Hub(_) | PlayerSource::Dxp(_) => Some(Variant::international()),
            _ => None,
        }
    }

    /// A player plays on the board that those with a lower number have decided.
    fn board_priority(&self) -> u8 {
        match self.name().map(|name| &name.spec.source) {
            Some(PlayerSource::CheckerBoard(_)) => 1,
            Some(PlayerSource::Hub(_) | PlayerSource::Dxp(_)) => 2,
            Some(PlayerSource::Champion | PlayerSource::Master(_)) => 3,
            Some(_) => 0,
            None => 4,
        }
    }

    /// The entrant on a board, after these `earlier` participants.
    async fn entrant(&self, earlier: &[Self], variant: Variant, location: &Location) -> Result<Entrant, LineupError> {
        let (label, contestant) = match self {
            Self::Named(name) => {
                let contestant = name.contestant(variant, location).await?;
                check_hash_memory(contestant.hash_megabytes()).map_err(name.wrong())?;
                (&*name.spec.text, contestant)
            }
            Self::Function(function) => {
                let player = Player::External(earlier.len() as u64);
                (function.name(), Contestant::new(player, None)?)
            }
            Self::Network(entrant) => return Ok(entrant.clone()),
            Self::Searcher { search, label, .. } => {
                // The name of a searcher's model is its number among the searchers.
                let model = earlier.iter().filter_map(Self::judge).count().to_string();
                let architecture = Architecture::of_model(variant, &model, 0).expect("a number is a name");
                let genome = Genome::new(&architecture, 0.0, &[]).expect("it has no weights to be wrong");
                (&**label, Contestant::network(genome, *search))
            }
        };
        Ok(Entrant { label: label.into(), contestant })
    }
}
