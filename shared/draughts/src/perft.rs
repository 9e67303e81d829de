//! Counts the leaves of the game tree, to check move generation against published figures.

use crate::{Counting, Family, Move, Position, generator};

impl Position {
    /// The number of lines of play that are exactly `depth` plies long.
    ///
    /// ```
    /// use blondie_draughts::{Counting, Position, Variant};
    ///
    /// assert_eq!(Position::start(Variant::english()).perft(3, Counting::Merged), 302);
    /// ```
    pub fn perft(&self, depth: u32, counting: Counting) -> u64 {
        if depth == 0 {
            return 1;
        }
        with_family!(self.variant(), F => leaves(&self.in_family::<F>(), depth, counting, &mut Vec::new()))
    }
}

fn leaves<F: Family>(position: &Position<F>, depth: u32, counting: Counting, stack: &mut Vec<Move>) -> u64 {
    let first = stack.len();
    if counting == Counting::AllPaths && position.can_capture() {
        position.list_captures(stack, |stack, capture, _| stack.push(capture));
        if !position.must_capture() {
            position.for_each_step(|step| stack.push(step));
        }
    } else {
        position.append_legal_moves(stack);
    }
    let count = if depth == 1 {
        (stack.len() - first) as u64
    } else {
        let listed = first..stack.len();
        let below = |index: usize| match position.after(stack[index]) {
            child if depth == 2 && !child.can_capture() && !child.is_won_by_crowning() => {
                generator::count_steps(&child).into()
            }
            child => leaves(&child, depth - 1, counting, stack),
        };
        listed.map(below).sum()
    };
    stack.truncate(first);
    count
}
