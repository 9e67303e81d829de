//! Players that are ready, and the board that they share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use blondie_draughts::Variant;
use blondie_endgame::TablesError;
use blondie_engine::{
    Clock, Genome, Model, ModelFailed, Player, PlayerSource, SearchSettings, WeightFile, how_to_train,
};
use blondie_engines::Program;
use blondie_methods::Entrant;
use blondie_runs::{Judge, RunError};
use blondie_store::{Database, Location, StoreError};

use crate::participant::numbered;
use crate::{Function, LineupError, Participant, PlayerName};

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
        Self::of_run(variant, entrants, None)
    }

    /// Networks of one run, with the run's `model` if it has one.
    pub fn of_run(variant: Variant, entrants: Vec<Entrant>, model: Option<&Arc<dyn Model>>) -> Self {
        let participants = entrants.iter().map(|own| Participant::of_run(own.clone(), model.cloned())).collect();
        Self { variant, participants, entrants }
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
            let entrant = participant.entrant(place, board.unwrap_or(Variant::english()), location).await?;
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
        mut participants: Vec<Participant>,
        given: Option<Variant>,
        location: &Location,
    ) -> Result<Self, LineupError> {
        let count = participants.len();
        participants.push(Participant::named(ANCHOR)?);
        let mut lineup = Self::of(participants, given, location).await?;
        for place in 0..lineup.entrants.len() {
            let Entrant { label, contestant } = &lineup.entrants[place];
            let Some(twin) = lineup.entrants[..place].iter().position(|own| own.contestant == *contestant) else {
                continue;
            };
            // The games of such a player would be counted twice.
            if place < count {
                let first = lineup.entrants[twin].label.to_string();
                return Err(LineupError::Duplicate { first, second: label.to_string() });
            }
            lineup.entrants.remove(twin);
            lineup.participants.remove(twin);
        }
        // Results know a player by its label, and the players that a program has made can share one.
        for place in 0..lineup.entrants.len() {
            let label = lineup.entrants[place].label.clone();
            if lineup.entrants[..place].iter().any(|earlier| earlier.label == label) {
                lineup.entrants[place].label = format!("{label} (player {})", place + 1).into();
            }
        }
        Ok(lineup)
    }

    /// What judges for the searchers and the users' models, if there are any.
    pub fn model(&self) -> Option<&dyn Model> {
        self.participants.iter().find_map(Participant::judge).and(Some(self))
    }

    fn judge_of(&self, genome: &Genome) -> Option<&dyn Model> {
        let place = self.entrants.iter().position(|entrant| entrant.contestant.genome() == Some(genome))?;
        self.participants[place].judge()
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
        self.participants.iter().any(|own| matches!(own, Participant::Function(_)) || own.judge().is_some())
    }

    /// The files that the players come from.
    pub fn files(&self) -> Vec<PathBuf> {
        self.participants.iter().filter_map(Participant::name).flat_map(PlayerName::files).collect()
    }

    /// Reads the players' endgame tables, and refuses a network whose model is not at hand.
    pub fn get_ready(&self) -> Result<(), LineupError> {
        for (Entrant { label, contestant }, participant) in self.entrants.iter().zip(&self.participants) {
            contestant.tables(self.variant)?;
            if participant.judge().is_none() {
                contestant.clone().without_model().map_err(|error| LineupError::Player(label.to_string(), error))?;
            }
        }
        Ok(())
    }

    /// These players, with a network of a run in front, and that run's `model` if it has one.
    #[must_use]
    pub fn after(&self, first: Entrant, model: Option<&Arc<dyn Model>>) -> Self {
        let mut lineup = self.clone();
        lineup.entrants.insert(0, if model.is_some() { numbered(&first, self.entrants.len()) } else { first.clone() });
        lineup.participants.insert(0, Participant::of_run(first, model.cloned()));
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
        self.judge_of(genome).ok_or(ModelFailed)?.judge(genome, boards, values)
    }

    fn judges_for_searcher(&self, genome: &Genome) -> bool {
        self.judge_of(genome).is_some_and(|judge| judge.judges_for_searcher(genome))
    }
}
