//! What other programs give to methods that wait for input.

use blondie_draughts::{Outcome, Position, ReplayError, Variant};
use blondie_methods::{IndividualId, Input};

use crate::error::wrong_type;
use crate::value::{decode_fields, values};
use crate::{Database, Run, StoreError};

/// How the candidates that a program has given did in their generation.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// Each candidate's fitness, in the order in which they were given. One without games has NaN.
    pub payoffs: Vec<f64>,
    /// For each game the places of its first and second player, with −1 for a fixed opponent, and the first one's 1, 0 or −1.
    pub games: Vec<[i32; 3]>,
    /// For each game its plies, the pieces that its first and its second player took, and the kings that each got.
    pub figures: Vec<[u32; 5]>,
    /// The number of the first candidate among the run's individuals. The others follow it.
    pub first_individual: IndividualId,
}

struct SelectionGame {
    first: Option<IndividualId>,
    second: Option<IndividualId>,
    outcome: Option<Outcome>,
    moves: Vec<u8>,
}

decode_fields!(SelectionGame: first, second, outcome, moves);

/// Games that are read at once.
const PAGE: u32 = 20_000;

/// [`Evaluation::figures`] of a game from the start position.
fn figures(variant: Variant, moves: &[u8]) -> Result<[u32; 5], ReplayError> {
    let mut position = Position::start(variant);
    let mut figures = [0; 5];
    for (ply, played) in position.decode(moves)?.into_iter().enumerate() {
        let was_king = position.kings().contains(played.from());
        position = position.after(played);
        figures[0] += 1;
        figures[1 + ply % 2] += position.victims(played).size();
        figures[3 + ply % 2] += u32::from(!was_king && position.kings().contains(played.to()));
    }
    Ok(figures)
}

impl Database {
    /// Stores a generation's input unless it has one, and says whether its input is now this one.
    pub async fn offer_input(&mut self, run: &Run, generation: u32, input: &[u8]) -> Result<bool, StoreError> {
        self.begin().await?;
        let offered = async {
            let row = values![run.id, generation, input.to_vec()].into();
            let head = "INSERT INTO inputs (run_id, generation, input)";
            let is_new = self.insert(head, "ON CONFLICT DO NOTHING", 3, row).await? > 0;
            let sql =
                "UPDATE runs SET waiting = CASE WHEN $2 THEN NULLIF(waiting, 'input') ELSE waiting END WHERE id = $1";
            match self.execute(sql, &values![run.id, is_new]).await? {
                0 => Err(StoreError::NoSuchRun(run.name().clone())),
                _ => Ok(is_new),
            }
        }
        .await;
        if self.end(offered).await? {
            return Ok(true);
        }
        let stored = self.input(run, generation).await?.ok_or_else(|| StoreError::NoSuchRun(run.name().clone()))?;
        Ok(Input::is_same_generation(&stored, input))
    }

    /// Lets a failed run go on without the input and the games of its unfinished generations.
    pub async fn take_back_unfinished(&mut self, run: &Run) -> Result<(), StoreError> {
        let values = values![run.id, run.generations()];
        self.begin().await?;
        let taken_back = async {
            let sql = "UPDATE runs SET state = 'running', reason = NULL, waiting = 'input', revision = revision + 1
                       WHERE id = $1 AND generations = $2 AND state = 'failed'";
            if self.execute(sql, &values).await? > 0 {
                self.discard(&["inputs", "games", "game_details"], run.id, run.generations()).await?;
            }
            Ok(())
        }
        .await;
        self.end(taken_back).await
    }

    /// The latest generation that has its input, or 0.
    pub async fn latest_input(&mut self, run: &Run) -> Result<u32, StoreError> {
        let sql = "SELECT COALESCE(MAX(generation), 0) FROM inputs WHERE run_id = $1";
        Ok(self.fetch_one(sql, &values![run.id]).await?.unwrap_or(0))
    }

    /// How the candidates of a finished generation did.
    pub async fn evaluation(&mut self, run: &Run, generation: u32) -> Result<Evaluation, StoreError> {
        let values = values![run.id, generation];
        // A champion that was given beside the candidates survives without a rank.
        let sql = "SELECT individual, fitness FROM standings
                   WHERE run_id = $1 AND generation = $2 AND (rank IS NOT NULL OR NOT survived) ORDER BY individual";
        let standings: Vec<(IndividualId, Option<f64>)> = self.fetch(sql, &values).await?;
        let first_individual = standings.first().map_or(IndividualId(0), |(first, _)| *first);
        let payoffs = standings.iter().map(|(_, fitness)| fitness.unwrap_or(f64::NAN)).collect();
        let mut evaluation = Evaluation { payoffs, first_individual, games: Vec::new(), figures: Vec::new() };
        let place = |id: Option<IndividualId>| id.map_or(-1, |id| id.0.wrapping_sub(first_individual.0) as i32);
        let variant = run.config()?.variant();
        let sql = "SELECT first_individual, second_individual, outcome, moves FROM games
                   WHERE run_id = $1 AND generation = $2 AND purpose = 'selection' AND game > $3 ORDER BY game LIMIT $4";
        loop {
            let values = values![run.id, generation, evaluation.games.len() as u64, PAGE];
            let page: Vec<SelectionGame> = self.fetch(sql, &values).await?;
            for SelectionGame { first, second, outcome, moves } in &page {
                evaluation.games.push([place(*first), place(*second), outcome.ok_or_else(wrong_type)?.sign().into()]);
                let figures = figures(variant, moves).map_err(|error| StoreError::Damaged(error.to_string()))?;
                evaluation.figures.push(figures);
            }
            if page.len() < PAGE as usize {
                return Ok(evaluation);
            }
        }
    }

    /// A generation's input, once it has been given.
    pub async fn input(&mut self, run: &Run, generation: u32) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.latest_bytes("inputs", "input", run, generation..=generation).await?.map(|(_, input)| input))
    }
}
