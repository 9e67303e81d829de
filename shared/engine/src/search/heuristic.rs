//! The fixed opponent `heuristic`, which judges only the board after its own move.

use std::cmp::Reverse;

use blondie_draughts::{Color, Family, Move, Position, Square, with_family};

/// The index of the first best move. In order of importance: take the most pieces, leave the fewest open to a jump,
/// crown, and advance a man. Give-away turns the first three round, and a crowning that wins comes first. `replies` is
/// scratch space.
pub(crate) fn choose(position: &Position, moves: &[Move], replies: &mut Vec<Move>) -> usize {
    with_family!(position.variant(), F => first_best(&position.in_family::<F>(), moves, replies))
}

fn first_best<F: Family>(position: &Position<F>, moves: &[Move], replies: &mut Vec<Move>) -> usize {
    let side = position.turn();
    let sign = position.movement().goal.sign();
    let mut merit = |candidate: Move| {
        let next = position.after(candidate);
        replies.clear();
        if next.can_capture() {
            next.append_captures(replies);
        }
        // The opponent picks its best capture.
        let worth = |capture: Move| sign * position.victims(capture).size() as i32;
        let exposed = replies.iter().copied().map(worth).max().unwrap_or(0);
        let is_man = !position.kings().contains(candidate.from());
        let crowns = is_man && next.kings().contains(candidate.to());
        let row = |square: Square| square.coordinates(position.board()).0 as i32;
        let down = row(candidate.to()) - row(candidate.from());
        let advance = if side == Color::Black { down } else { -down };
        let advance = if is_man { advance } else { 0 };
        (next.is_won_by_crowning(), worth(candidate), Reverse(exposed), sign * i32::from(crowns), advance)
    };
    (0..moves.len()).min_by_key(|&index| Reverse(merit(moves[index]))).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use blondie_draughts::Variant;

    use super::*;

    fn pick(fen: &str) -> (u32, u32) {
        let position = Position::from_fen(Variant::english(), fen).unwrap();
        let moves = position.legal_moves();
        let chosen = moves[choose(&position, &moves, &mut Vec::new())];
        (chosen.from().number(position.board()), chosen.to().number(position.board()))
    }

    #[test]
    fn it_follows_its_four_rules() {
        assert_eq!(pick("B:W6,16,24:B1,12"), (12, 28), "the largest jump");
        assert_eq!(pick("B:W17:B10"), (10, 15), "not next to an opponent");
        assert_eq!(pick("B:W12:B1,28"), (28, 32), "crowning");
        assert_eq!(pick("B:W32:B4,K14"), (4, 8), "a man before a king");
    }
}
