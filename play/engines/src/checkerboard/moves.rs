//! How CheckerBoard learns the moves of a variant. Its own generator knows only English checkers.

use std::ffi::c_int;

use blondie_draughts::{Move, Position, Square, Variant};

use super::interface::{piece, place};

/// The most moves that CheckerBoard has room for. It does not check that.
const MOST_MOVES: usize = 28;
/// The most jumps in its description of a move. No capture on 8x8 has more, unless a side has more than twelve pieces.
const MOST_JUMPS: usize = 11;

/// CheckerBoard asks for the moves of this position, which no game can reach, to learn whether an engine lists moves.
const PROBE: &str = "B:W1:B";

/// CheckerBoard's `CBmove`. A square is its column and row.
#[derive(Debug, Default, PartialEq)]
#[repr(C)]
pub struct MoveDescription {
    jumps: c_int,
    new_piece: c_int,
    old_piece: c_int,
    from: [c_int; 2],
    to: [c_int; 2],
    /// The start, and then each square that the piece lands on.
    path: [[c_int; 2]; MOST_JUMPS + 1],
    victims: [[c_int; 2]; MOST_JUMPS + 1],
    victims_pieces: [c_int; MOST_JUMPS + 1],
}

/// Each jump of a move along a `path`: where the piece lands, and its victim.
fn jumps(position: &Position, path: &[Square], played: Move) -> Vec<[Square; 2]> {
    let board = position.board();
    let jump = |&[from, to]: &[Square; 2]| {
        let [(from_row, from_column), (to_row, to_column)] = [from, to].map(|square| square.coordinates(board));
        let is_between = |victim: &Square| {
            let (row, column) = victim.coordinates(board);
            let [before, after] = [row.abs_diff(from_row), row.abs_diff(to_row)];
            [before, after] == [column.abs_diff(from_column), column.abs_diff(to_column)]
                && before + after == from_row.abs_diff(to_row)
        };
        Some([to, position.victims(played).find(is_between)?])
    };
    path.array_windows().filter_map(jump).take(MOST_JUMPS).collect()
}

impl MoveDescription {
    /// The description of a legal move.
    pub fn new(position: &Position, played: Move) -> Self {
        let at = |square| <[usize; 2]>::from(place(position.variant(), square)).map(|number| number as c_int);
        let path = position.paths().into_iter().find(|(_, legal)| *legal == played).unwrap_or_default().0;
        let mut own = Self {
            new_piece: piece(&position.after(played), played.to()),
            old_piece: piece(position, played.from()),
            from: at(played.from()),
            to: at(played.to()),
            ..Self::default()
        };
        own.path[..2].copy_from_slice(&[own.from, own.to]);
        for (number, [landing, victim]) in jumps(position, &path, played).into_iter().enumerate() {
            own.jumps += 1;
            own.path[number + 1] = at(landing);
            own.victims[number] = at(victim);
            own.victims_pieces[number] = piece(position, victim);
        }
        own
    }
}

/// The reply to `get movelist FEN`, if that is a position.
pub fn write_move_list(variant: Variant, fen: &str) -> Option<String> {
    let position =
        if fen == PROBE { Position::without_pieces(variant) } else { Position::from_fen(variant, fen).ok()? };
    let number = |square: Square| square.number(variant.board);
    let mut paths = position.paths();
    // Of several ways to make one capture, CheckerBoard gets the first.
    let mut seen = std::collections::HashSet::new();
    paths.retain(|&(_, played)| seen.insert(played));
    let entry = |&(ref path, played): &(Vec<Square>, Move)| {
        let jumps = jumps(&position, path, played);
        let [old, new] = [piece(&position, played.from()), piece(&position.after(played), played.to())];
        let jump = |&[landing, victim]: &[Square; 2]| {
            format!(",{},{},{}", number(landing), number(victim), piece(&position, victim))
        };
        format!(
            "{},{old},{new},{},{}{}",
            jumps.len(),
            number(played.from()),
            number(played.to()),
            String::from_iter(jumps.iter().map(jump))
        )
    };
    let entries = Vec::from_iter(paths.iter().take(MOST_MOVES).map(entry)).join(";");
    Some(match paths.len() {
        0 => "movelist 0".into(),
        count @ ..=MOST_MOVES => format!("movelist {count},{entries};"),
        // Without the last semicolon, CheckerBoard offers a person these moves, and takes the engine's from its description.
        _ => format!("movelist {MOST_MOVES},{entries}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_are_those_of_checkerboards_reference() {
        let list = |fen| write_move_list(Variant::italian(), fen).unwrap();
        assert_eq!(list(PROBE), "movelist 0");
        assert_eq!(list("B:W31:B3"), "movelist 2,0,6,6,3,6;0,6,6,3,7;");
        assert_eq!(list("B:W11,13,19,21:B6,9"), "movelist 2,2,6,6,6,22,15,11,5,22,19,5;2,6,6,9,25,18,13,5,25,21,5;");
        let crowded = write_move_list(Variant::russian(), "W:WKa1,Kd2,Kg1,Kf4,a3:Bb8").unwrap();
        assert!(crowded.starts_with("movelist 28,") && crowded.matches(';').count() == 27, "{crowded}");
    }

    #[test]
    fn a_man_that_is_crowned_in_passing_flies_on() {
        let position = Position::from_fen(Variant::russian(), "W:Wb6:Bc7,Kg5").unwrap();
        let described = MoveDescription::new(&position, position.legal_moves()[0]);
        assert_eq!([described.jumps, described.old_piece, described.new_piece], [2, 5, 9]);
        assert_eq!([&described.path[..3], &described.victims[..2]], [&[[6, 2], [4, 0], [0, 4]][..], &[[5, 1], [1, 3]]]);
        assert_eq!(described.victims_pieces[..2], [6, 10]);
        assert_eq!(size_of::<MoveDescription>(), 67 * size_of::<c_int>());
    }
}
