//! How CheckerBoard writes down boards and games.

use std::ffi::c_int;

use blondie_draughts::{Color, Countdown, DrawRules, Position, Square, Variant};
use blondie_engine::WeightFile;

const WHITE: c_int = 1;
const BLACK: c_int = 2;
const MAN: c_int = 4;
const KING: c_int = 8;

/// The longest command, without the zero at its end.
pub(super) const MAX_COMMAND: usize = 255;

/// By column and then row, with Black at row 0 and a dark square at 0, 0.
pub type Board = [[c_int; 8]; 8];

/// What `getmove` returns.
#[repr(i32)]
pub enum ResultCode {
    /// The side that has moved wins.
    Win = 1,
    /// The side that has moved loses.
    Loss = 2,
    /// The game is open.
    Unknown = 3,
}

/// The variant that CheckerBoard means by a game type, if Blondie has it. Its numbers are PDN's, and its board is 8x8.
pub fn variant_of(game_type: u32) -> Option<Variant> {
    Variant::with_game_type(game_type).filter(|own| own.board.side == 8 && WeightFile::has_master(*own))
}

pub(super) fn place(variant: Variant, square: Square) -> (usize, usize) {
    let (row, column) = square.coordinates(variant.board);
    (if variant.board.is_mirrored { column } else { 7 - column } as usize, row as usize)
}

fn code(side: Color) -> c_int {
    if side == Color::White { WHITE } else { BLACK }
}

/// What stands on a square, or 0.
pub(super) fn piece(position: &Position, square: Square) -> c_int {
    let owner = [Color::Black, Color::White].into_iter().find(|&side| position.pieces(side).contains(square));
    owner.map_or(0, |side| code(side) | if position.kings().contains(square) { KING } else { MAN })
}

/// The board, and the colour that is to move.
pub fn write_board(position: &Position) -> (Board, c_int) {
    let variant = position.variant();
    let mut board = Board::default();
    for square in Square::all(variant.board) {
        let (x, y) = place(variant, square);
        board[x][y] = piece(position, square);
    }
    (board, code(position.turn()))
}

/// The inverse of [`write_board`], if those make a position.
pub fn read_board(variant: Variant, board: &Board, colour: c_int) -> Option<Position> {
    let side =
        |bits: c_int| [Color::Black, Color::White].into_iter().find(|&side| code(side) == bits & (WHITE | BLACK));
    let empty = Position::without_pieces(variant).with_turn(side(colour)?);
    Square::all(variant.board).try_fold(empty, |position, square| {
        let (x, y) = place(variant, square);
        side(board[x][y]).map_or(Some(position), |owner| position.with_piece(square, owner, board[x][y] & KING != 0))
    })
}

/// The command that tells an engine of the positions that could come back, or of as many as fit.
pub(super) fn write_history(line: &[Position]) -> String {
    let from = |first: usize| {
        let step = |pair: &[Position]| Some(format!(" {}", pair[0].written(pair[0].move_to(&pair[1])?)));
        format!("set gamehist {}{}", line[first], line[first..].windows(2).filter_map(step).collect::<String>())
    };
    // A move takes at least four bytes.
    let most = Countdown::along(DrawRules::threefold(u32::MAX), line).reversible().min(MAX_COMMAND / 4);
    (line.len() - 1 - most..line.len()).map(from).find(|command| command.len() <= MAX_COMMAND).unwrap_or_default()
}

/// Each position of the game that follows `set gamehist`: a FEN, and then moves.
pub fn read_history(variant: Variant, text: &str) -> Option<Vec<Position>> {
    let mut words = text.split_whitespace();
    let mut line = vec![Position::from_fen(variant, words.next()?).ok()?];
    for written in words {
        let position = line[line.len() - 1];
        line.push(position.after(position.read_move(written).ok()?));
    }
    Some(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squares_are_where_checkerboard_has_them() {
        let position = Position::from_fen(Variant::english(), "W:W29,K32:BK1,4").unwrap();
        let (board, colour) = write_board(&position);
        assert_eq!([board[0][0], board[6][0], board[7][7], board[1][7], colour], [6, 10, 5, 9, 1]);
        assert_eq!(read_board(Variant::english(), &board, colour), Some(position));
        let (board, _) = write_board(&Position::from_fen(Variant::russian(), "W:Wa1:BKh8,b8").unwrap());
        assert_eq!([board[7][7], board[0][0], board[6][0]], [5, 10, 6]);
        let (board, _) = write_board(&Position::from_fen(Variant::italian(), "W:W32,5:BK1").unwrap());
        assert_eq!([board[7][7], board[1][1], board[0][0]], [5, 5, 10]);
    }

    #[test]
    fn a_long_history_is_cut_at_its_start() {
        let shuffle = " 10-14 23-27 14-10 27-23".repeat(20);
        let line = read_history(Variant::english(), &format!("B:WK23,30:B1,K10 1-5 30-26{shuffle}")).unwrap();
        assert_eq!(write_history(&line[..5]), "set gamehist B:WK23,26:B5,K10 10-14 23-27");
        let command = write_history(&line);
        assert!((MAX_COMMAND - 6..=MAX_COMMAND).contains(&command.len()));
        assert!(line.ends_with(&read_history(Variant::english(), &command["set gamehist".len()..]).unwrap()));
    }
}
