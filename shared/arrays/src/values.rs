//! What a player's judge makes of many boards.

use blondie_draughts::{Position, Variant};
use blondie_engine::{Contestant, Engine};

/// So many boards are read at once, and one more thread is worth starting for so many.
const CHUNK: usize = 4096;
const BOARDS_A_THREAD: usize = 1 << 16;

/// Why some boards have no values.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ValuesError {
    /// The board at this place is no position.
    #[error(
        "board {0} is no position: a square holds a number from -2 to 2, and no man stands where it would be crowned"
    )]
    Board(usize),
    /// The player has no judge of positions.
    #[error("the player judges no boards; take `material`, or a network that searches")]
    Player,
}

/// The positions of some boards, of which the `first` has that place among all.
pub fn read_boards(variant: Variant, cells: &[i8], first: usize) -> Result<Vec<Position>, ValuesError> {
    let boards = cells.chunks(variant.board.squares as usize).zip(first..);
    boards.map(|(board, place)| Position::from_cells(variant, board).ok_or(ValuesError::Board(place))).collect()
}

/// What each board is worth to its side to move. Many boards are shared out among so many `threads`.
pub fn values(
    engine: &mut Engine,
    contestant: &Contestant,
    (variant, cells): (Variant, &[i8]),
    threads: usize,
) -> Result<Vec<f32>, ValuesError> {
    let squares = variant.board.squares as usize;
    let judge = |engine: &mut Engine, first: usize, cells: &[i8]| {
        let mut values = Vec::with_capacity(cells.len() / squares);
        for chunk in cells.chunks(CHUNK * squares) {
            let positions = read_boards(variant, chunk, first + values.len())?;
            values.extend(engine.values(contestant, variant, &positions).ok_or(ValuesError::Player)?);
        }
        Ok(values)
    };
    let share = (cells.len() / squares).div_ceil(threads).max(BOARDS_A_THREAD);
    let mut shares = (0..).step_by(share).zip(cells.chunks(share * squares));
    let (_, own) = shares.next().unwrap_or_default();
    let kernel = engine.kernel();
    std::thread::scope(|scope| {
        let start = |(first, cells)| scope.spawn(move || judge(&mut Engine::new(kernel), first, cells));
        let others = Vec::from_iter(shares.map(start));
        let mut values = judge(engine, 0, own)?;
        for other in others {
            values.extend(other.join().expect("judging does not panic")?);
        }
        Ok(values)
    })
}
