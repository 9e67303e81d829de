//! Stored games as PDN.

use std::fmt::Display;
use std::ops::RangeInclusive;

use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Ending, Outcome, Position};

use crate::value::{decode_fields, values};
use crate::{Database, Purpose, Run, StoreError};

/// Games that are read at once.
const PAGE: u32 = 2000;

/// Which of a run's games are wanted. The default is all.
#[derive(Clone, Debug, Default)]
pub struct GameFilter {
    /// The games' generations.
    pub generations: Option<RangeInclusive<u32>>,
    /// A game's number within a generation.
    pub game: Option<u32>,
    /// One of a game's players: an individual's number, a label, or the kind that a label starts with.
    pub player: Option<String>,
    /// A game's result for `player`, or else for the one who moved first.
    pub outcome: Option<Outcome>,
    /// Why the games were played.
    pub purpose: Option<Purpose>,
}

/// A game's rows in `games` and `game_details`.
struct StoredGame {
    generation: u32,
    number: u32,
    first: String,
    second: String,
    /// `None` if the stored number is no outcome.
    outcome: Option<Outcome>,
    purpose: Purpose,
    ending: Ending,
    moves: Vec<u8>,
    start: Option<String>,
    scores: Option<Vec<u8>>,
}

decode_fields!(StoredGame: generation, number, first, second, outcome, purpose, ending, moves, start, scores);

pub(crate) fn damaged_game(generation: u32, number: u32, cause: &dyn Display) -> StoreError {
    StoreError::Damaged(format!("generation {generation}, game {number}: {cause}"))
}

/// Reads games a page at a time, in order.
pub struct GamePages {
    run: Run,
    filter: GameFilter,
    /// The generation and number of the latest game.
    latest: (u32, u32),
}

impl GameFilter {
    fn admits(&self, players: [&str; 2], outcome: Option<Outcome>) -> bool {
        let is_wanted = |(player, outcome): (&str, Option<Outcome>)| {
            let is_named = |name: &String| player.eq_ignore_ascii_case(name) || player.split(',').next() == Some(name);
            self.player.as_ref().is_none_or(is_named) && self.outcome.is_none_or(|wanted| Some(wanted) == outcome)
        };
        is_wanted((players[0], outcome))
            || self.player.is_some() && is_wanted((players[1], outcome.map(Outcome::reversed)))
    }
}

impl GamePages {
    /// The pages of a run.
    pub fn new(run: Run, filter: GameFilter) -> Self {
        let first = filter.generations.as_ref().map_or(0, |generations| *generations.start());
        Self { run, latest: (first, filter.game.map_or(0, |game| game.saturating_sub(1))), filter }
    }

    /// The wanted games of the next page, which may be none, or `None` after the last page.
    pub async fn next(&mut self, database: &mut Database) -> Result<Option<Vec<PdnGame>>, StoreError> {
        let sql = "SELECT generation, game, COALESCE(first_label, CAST(first_individual AS TEXT)),
                   COALESCE(second_label, CAST(second_individual AS TEXT)), outcome, purpose, ending, moves, start_fen, scores
                   FROM games LEFT JOIN game_details USING (run_id, generation, game)
                   WHERE run_id = $1 AND (generation, game) > ($2, $3) AND generation <= $4
                   AND game = COALESCE($5, game) AND purpose = COALESCE($6, purpose) ORDER BY generation, game LIMIT $7";
        let Self { run, filter, latest } = self;
        let last = filter.generations.as_ref().map_or(u32::MAX, |generations| *generations.end());
        let values = values![run.id, latest.0, latest.1, last, filter.game, filter.purpose, PAGE];
        let rows: Vec<StoredGame> = database.fetch(sql, &values).await?;
        let variant = run.config()?.variant();
        let is_over = rows.is_empty();
        let mut games = Vec::new();
        for StoredGame { generation, number, first, second, outcome, purpose, ending, moves, start, scores } in rows {
            *latest = (generation, number);
            let outcome = outcome.filter(|_| ending != Ending::Adjourned);
            if !filter.admits([&first, &second], outcome) {
                continue;
            }
            let damaged = |cause: &dyn Display| damaged_game(generation, number, cause);
            let fen = start.filter(|fen| !fen.is_empty());
            let start = fen.map_or(Ok(Position::start(variant)), |fen| Position::from_fen(variant, &fen));
            let start = start.map_err(|error| damaged(&error))?;
            let mut game = PdnGame::new(start, start.decode(&moves).map_err(|error| damaged(&error))?, outcome);
            game.scores =
                scores.unwrap_or_default().as_chunks().0.iter().map(|&score| i16::from_le_bytes(score)).collect();
            let game = game.with_tag("Event", run.name()).with_tag("Round", format!("{generation}.{number}"));
            let game = game.with_players(&first, &second).with_tag("Purpose", purpose.name());
            games.push(game.with_tag("Termination", ending.name()));
        }
        Ok((!is_over).then_some(games))
    }
}
