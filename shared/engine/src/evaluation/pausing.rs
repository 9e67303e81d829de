//! The judge of a search in a lane.
//!
//! Alpha-beta asks for one or two leaves at a time, and a call of a user's model costs as much as a hundred boards. So when a leaf
//! is unknown, all the leaves of the subtree around it go into the call. They change no move, since the search still asks only for
//! the values that it needs.

use blondie_draughts::{Color, Family, Move, Position, Variant, with_family};

use super::lanes::{Lane, SharedLeaves};
use super::leaves::{Key, Leaves, Ticket};
use super::{Batch, Judge, Score};
use crate::kernel::BATCH;
use crate::network::{Genome, ONE};
use crate::spec::SearchSettings;

/// A lane adds ever larger subtrees to a call, until it has added so many boards.
const WANTED_BOARDS: usize = 160;

/// A subtree has at most so many plies, beside its captures, and is left after so many positions.
const MOST_PLIES: usize = 5;
const MOST_POSITIONS: usize = 20_000;

pub(crate) struct Pausing<'a> {
    lane: &'a Lane<'a>,
    leaves: SharedLeaves,
    settings: SearchSettings,
    /// The line that is being searched, from its root.
    line: Vec<Position>,
}

/// A walk through a subtree, which asks for every leaf.
struct Gathering<'a> {
    leaves: &'a mut Leaves,
    captures: bool,
    moves: Vec<Move>,
    positions_left: usize,
    /// The hashes of recent inner positions, since moves in another order lead to the same ones. A mistake only costs a call.
    visited: [u32; 1024],
}

impl Gathering<'_> {
    /// Asks for the leaves so many `plies` below a position, or with none for those behind its captures.
    #[inline(never)]
    fn visit<F: Family>(&mut self, position: &Position<F>, plies: usize) {
        let hash = Key::of(position).hash().wrapping_add(plies as u64);
        let mark = (hash >> 32) as u32;
        if std::mem::replace(&mut self.visited[hash as usize % 1024], mark) == mark {
            return;
        }
        let first = self.moves.len();
        if plies > 0 {
            position.append_legal_moves(&mut self.moves)
        } else {
            position.append_captures(&mut self.moves)
        }
        self.positions_left = self.positions_left.saturating_sub(self.moves.len() - first);
        for index in first..self.moves.len() {
            let child = position.after(self.moves[index]);
            let goes_on = plies > 1 || self.captures && child.can_capture();
            if plies <= 1 && !(goes_on && child.must_capture()) && child.can_move() {
                self.leaves.ask(&child);
            }
            if goes_on && self.positions_left > 0 {
                self.visit(&child, plies.saturating_sub(1));
            }
        }
        self.moves.truncate(first);
    }
}

impl<'a> Pausing<'a> {
    pub fn new(lane: &'a Lane<'a>, genome: Genome, settings: SearchSettings) -> Self {
        Self { lane, leaves: lane.leaves_of(genome), settings, line: Vec::new() }
    }

    /// Asks for the leaves of ever larger subtrees around the position at `ply`, until the next call has `enough` boards.
    fn gather(&self, ply: usize, enough: usize) {
        let leaves = &mut *self.leaves.borrow_mut();
        let depth = self.settings.depth() as usize;
        let captures = self.settings.captures();
        let moves = Vec::with_capacity(128);
        let mut gathering = Gathering { leaves, captures, moves, positions_left: MOST_POSITIONS, visited: [0; _] };
        for top in (depth.saturating_sub(MOST_PLIES)..=ply.min(depth - 1)).rev() {
            if gathering.leaves.boards_waiting() < enough {
                let position = &self.line[top];
                with_family!(position.variant(), F => gathering.visit(&position.in_family::<F>(), depth - top));
            }
        }
    }
}

impl Judge for Pausing<'_> {
    const CACHED: bool = true;
    const IS_SLOW: bool = true;

    fn start(&mut self, position: &Position) {
        self.line = vec![*position];
    }

    fn descend<F: Family>(&mut self, ply: usize, position: &Position<F>, played: Move) {
        let variant: Variant = self.line[0].variant();
        self.line.truncate(ply + 1);
        self.line.push(position.after(played).with_rules(variant));
    }

    #[inline(never)]
    fn judge<F: Family>(&mut self, ply: usize, position: &Position<F>, batch: Batch<'_>, scores: &mut [Score]) {
        let Batch { moves, reply } = batch;
        let mut leaves = self.leaves.borrow_mut();
        let before = leaves.boards_waiting();
        let mut asked = [(Ticket::default(), None); BATCH];
        let asked = &mut asked[..moves.len()];
        for (child, own) in moves.iter().map(|&played| position.after(played)).zip(&mut *asked) {
            let ticket = leaves.ask(&reply.map_or(child, |reply| child.after(reply)));
            *own = (ticket, leaves.value(ticket));
        }
        let wants_subtrees = leaves.wants_subtrees();
        let is_for_white = leaves.is_for_searcher || (position.turn() == Color::White) == reply.is_some();
        drop(leaves);
        if asked.iter().any(|(_, value)| value.is_none()) {
            if wants_subtrees {
                self.gather(ply, before + WANTED_BOARDS);
            }
            let added = self.leaves.borrow().boards_waiting() - before;
            self.lane.pause(&self.leaves, added);
        }
        for (score, &mut (ticket, value)) in scores.iter_mut().zip(asked) {
            let value = value.or_else(|| self.leaves.borrow().value(ticket)).expect("the lane has waited for it");
            *score = (value.clamp(-Lane::MAX_VALUE, Lane::MAX_VALUE) * if is_for_white { ONE } else { -ONE }) as Score;
        }
    }
}
