//! A move as a policy network sees it: one hop after another, each a choice among 32 squares × 4 directions.

use blondie_draughts::{Move, Position, Square, Variant};

use crate::network::{Inputs, PolicyShape};

/// A number for each hop.
pub(super) type Logits = [f32; PolicyShape::HOPS];

/// The pieces from the mover's side of an 8x8 board, as a bit for each square: own men, own kings, the opponent's men
/// and the opponent's kings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PolicyBoard(pub [u32; 4]);

impl PolicyBoard {
    /// A position of English checkers as its side to move sees it.
    pub fn of(position: &Position) -> Self {
        let mut pieces = [0; 4];
        for (side, owner) in [position.turn(), !position.turn()].into_iter().enumerate() {
            for square in position.pieces(owner) {
                let number = square.seen_by(position.turn(), position.board()).number(position.board());
                pieces[2 * side + usize::from(position.kings().contains(square))] |= 1 << (number - 1);
            }
        }
        Self(pieces)
    }

    /// The position with White to move, if the sets make one.
    pub fn position(self) -> Option<Position> {
        let mut cells = [0; PolicyShape::SQUARES];
        self.inputs(Inputs::Pieces).for_each(|(piece, square, _)| cells[square] = [1, 2, -1, -2][piece]);
        Position::from_cells(Variant::english(), &cells)
    }

    /// Each input that is not zero, as its channel, its square from 0, and its value. A signed king is 3.
    pub fn inputs(self, inputs: Inputs) -> impl Iterator<Item = (usize, usize, f32)> {
        (0..4).flat_map(move |piece| {
            let (channel, value) =
                if inputs == Inputs::Pieces { (piece, 1.0) } else { (0, [1.0, 3.0, -1.0, -3.0][piece]) };
            let rest = |bits: &u32| Some(bits & bits.wrapping_sub(1));
            let sets = std::iter::successors(Some(self.0[piece]), rest).take_while(|&bits| bits != 0);
            sets.map(move |bits| (channel, bits.trailing_zeros() as usize, value))
        })
    }
}

/// A hop that was played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    /// The board before the hop.
    pub board: PolicyBoard,
    /// A bit for each hop that was legal.
    pub legal: u128,
    /// Four times the hop's square from 0, plus its direction: up-left, up-right, down-left or down-right.
    pub hop: u8,
}

impl Decision {
    /// The hops of a legal move of English checkers.
    pub fn of(position: &Position, played: Move) -> Vec<Self> {
        let paths = position.paths();
        let mut decisions = Vec::new();
        let mut partial = PartialMove::new(position, &paths);
        while partial.played().is_none() {
            let board = partial.board();
            let branches = partial.branches();
            let legal = branches.iter().fold(0, |legal, (hop, _)| legal | 1 << hop);
            let Some((hop, branch)) = branches.into_iter().find(|(_, branch)| branch.leads_to(played)) else { break };
            decisions.push(Self { board, legal, hop });
            partial = branch;
        }
        decisions
    }

    /// The first hop of each of the `legal` moves of a position of English checkers.
    pub fn first_hops(position: &Position, legal: &[Move]) -> Vec<Self> {
        let paths = position.paths();
        let start = PartialMove::new(position, &paths);
        let branches = start.branches();
        let (board, hops) = (start.board(), branches.iter().fold(0, |legal, (hop, _)| legal | 1 << hop));
        let first = |&played: &Move| branches.iter().find(|(_, branch)| branch.leads_to(played));
        legal.iter().filter_map(first).map(|&(hop, _)| Self { board, legal: hops, hop }).collect()
    }
}

/// A point on the way through a move, with the paths that are still open from there.
pub(super) struct PartialMove<'a> {
    position: Position,
    /// Sorted, so that those that go on alike are next to each other. At least one.
    paths: &'a [(Vec<Square>, Move)],
    hops: usize,
}

impl<'a> PartialMove<'a> {
    pub fn new(position: &Position, paths: &'a [(Vec<Square>, Move)]) -> Self {
        Self { position: *position, paths, hops: 0 }
    }

    pub fn board(&self) -> PolicyBoard {
        PolicyBoard::of(&self.position)
    }

    fn leads_to(&self, played: Move) -> bool {
        self.paths.iter().any(|(_, its)| *its == played)
    }

    /// The move, once its last hop is made.
    pub fn played(&self) -> Option<Move> {
        self.paths.first().filter(|(path, _)| path.len() == self.hops + 1).map(|(_, played)| *played)
    }

    /// Each legal hop, and where it leads.
    pub fn branches(&self) -> Vec<(u8, Self)> {
        let board = self.position.board();
        let leg = |path: &[Square]| [path[self.hops], path[self.hops + 1]];
        let branch = |paths: &'a [(Vec<Square>, Move)]| {
            let [from, to] = leg(&paths[0].0);
            let [start, end] = [from, to].map(|square| square.seen_by(self.position.turn(), board));
            let (row, column) = start.coordinates(board);
            let (next_row, next_column) = end.coordinates(board);
            let hop = 4 * (start.number(board) - 1) + 2 * u32::from(next_row > row) + u32::from(next_column > column);
            let goes_on = paths[0].0.len() > self.hops + 2;
            let position = if goes_on { self.position.after_hop(from, to) } else { self.position };
            (hop as u8, Self { position, paths, hops: self.hops + 1 })
        };
        self.paths.chunk_by(|(one, _), (next, _)| leg(one) == leg(next)).map(branch).collect()
    }
}
