//! Moves, and the list of the legal ones.

use crate::rules::Priority;
use crate::{Board, Color, Family, Position, Square, SquareSet, generator};

/// One ply. A multiple jump is one move, and paths that share start, end and victims are the same move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(
    // Six bits each for start and end, then the victims. Those are never on the first or the last square, so 52 bits hold them.
    u64,
);

impl Move {
    /// [`Self::route`] is below this.
    pub const ROUTES: usize = 1 << 12;

    #[inline]
    pub(crate) fn new(from: Square, to: Square, captured: u64) -> Self {
        Self(u64::from(from.0) << 58 | u64::from(to.0) << 52 | captured >> 1)
    }

    /// Where the piece starts.
    #[inline]
    pub fn from(self) -> Square {
        Square((self.0 >> 58) as u8)
    }

    /// Where the piece stops.
    #[inline]
    pub fn to(self) -> Square {
        Square((self.0 >> 52) as u8 & 63)
    }

    /// The pieces that the move takes.
    #[inline]
    pub fn captured(self) -> SquareSet {
        SquareSet((self.0 & ((1 << 52) - 1)) << 1)
    }

    /// A number that is unique to the start and end, for indexing tables.
    #[inline]
    pub fn route(self) -> usize {
        (self.0 >> 52) as usize
    }

    /// The move's index in a list, or the list's length if the move is not there.
    #[inline]
    pub fn index_in(self, moves: &[Self]) -> usize {
        moves.iter().take_while(|&&other| other != self).count()
    }

    /// The step that takes this one back.
    #[inline]
    #[must_use]
    pub fn reversed(self) -> Self {
        Self::new(self.to(), self.from(), 0)
    }

    /// This move in [`Position::turned`].
    #[inline]
    #[must_use]
    pub fn turned(self, board: &Board) -> Self {
        Self::new(self.from().turned(board), self.to().turned(board), self.captured().turned(board).0)
    }

    /// This move in [`Position::seen_by`], and the other way round.
    #[inline]
    #[must_use]
    pub fn seen_by(self, side: Color, board: &Board) -> Self {
        if side == Color::White { self } else { self.turned(board) }
    }
}

/// How to count captures that share start, end and victims but take different paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    /// As one move.
    Merged,
    /// As one move a path.
    AllPaths,
}

impl<F: Family> Position<F> {
    /// Whether the side to move has a capture, which it then has to play.
    #[inline]
    pub fn must_capture(&self) -> bool {
        F::can_capture(self)
    }

    /// Whether the other side would have a capture if it were to move.
    #[inline(always)]
    pub fn is_threatened(&self) -> bool {
        self.with_turn(!self.turn).must_capture()
    }

    /// Whether the side to move has a legal move. If not, it has lost.
    #[inline]
    pub fn can_move(&self) -> bool {
        !self.neighbouring_targets().is_empty() || self.must_capture()
    }

    /// The squares that the side to move could step to if no capture were pending, going no further than one square.
    #[inline(always)]
    pub fn neighbouring_targets(&self) -> SquareSet {
        SquareSet(generator::neighbouring_targets(self, u64::MAX))
    }

    /// Whether a man could step onto its crowning row if no capture were pending.
    #[inline(always)]
    pub fn can_step_to_crown(&self) -> bool {
        generator::neighbouring_targets(self, !self.kings) & self.board().crowning_row(self.turn) != 0
    }

    /// Visits the moves that would be legal if no capture were pending, in the fixed order.
    #[inline(always)]
    pub fn for_each_step(&self, visit: impl FnMut(Move)) {
        generator::steps(self, visit);
    }

    /// Whether a move from any position is legal here and captures nothing.
    #[inline(always)]
    pub fn allows_quiet(&self, candidate: Move) -> bool {
        candidate.captured().is_empty() & generator::allows_step(self, candidate) & !self.must_capture()
    }

    /// The legal moves in the fixed order, which stored games and the search's tie-break both depend on: captures by
    /// start, end and victims; other moves by direction, then by start, then by distance.
    pub fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::with_capacity(16);
        self.append_legal_moves(&mut moves);
        moves
    }

    /// Appends [`Self::legal_moves`] to a list that the caller reuses.
    #[inline]
    pub fn append_legal_moves(&self, moves: &mut Vec<Move>) {
        F::append_legal_moves(self, moves);
    }

    #[inline(always)]
    pub(crate) fn generate(&self, moves: &mut Vec<Move>) {
        if generator::can_capture(self) {
            self.append_captures(moves);
        } else {
            generator::steps(self, |step| moves.push(step));
        }
    }

    fn append_captures(&self, moves: &mut Vec<Move>) {
        if let Some(capture) = generator::sole_capture(self) {
            return moves.push(capture);
        }
        let first = moves.len();
        self.list_captures(moves, |moves, capture, _| {
            if let Err(place) = moves[first..].binary_search(&capture) {
                moves.insert(first + place, capture);
            }
        });
    }

    /// Has `add` put each path of each capture on the end of a list, and leaves only the legal ones there.
    #[inline(always)]
    pub(crate) fn list_captures<T>(&self, list: &mut Vec<T>, mut add: impl FnMut(&mut Vec<T>, Move, &[Square])) {
        let first = list.len();
        let mut highest = 0;
        generator::captures(self, |capture, landings| {
            let rank = self.rank(capture, landings);
            if rank > highest {
                list.truncate(first);
                highest = rank;
            }
            if rank == highest {
                add(list, capture, landings);
            }
        });
    }

    /// Only the captures of the highest rank are legal. `landings` are the squares that the capture lands on.
    #[inline(always)]
    fn rank(&self, capture: Move, landings: &[Square]) -> u64 {
        let victims = landings.len() as u64;
        let kings = || u64::from((capture.captured() & self.kings()).size());
        let mut rank = 0;
        for priority in self.movement().captures.priority {
            rank = match priority {
                Priority::Most => rank << 6 | victims,
                Priority::ByKing => rank << 1 | u64::from(self.kings().contains(capture.from())),
                Priority::MostKings => rank << 6 | kings(),
                Priority::KingsFirst => rank << 32 | self.kings_met(capture, landings),
                Priority::Value => rank << 14 | (100 * victims + 99 * kings()),
            };
        }
        rank
    }

    /// A bit for each victim that is a king, from bit 31 down. Each victim is next to the square that the jump starts from.
    #[inline(always)]
    fn kings_met(&self, capture: Move, landings: &[Square]) -> u64 {
        let mut from = capture.from();
        let mut kings_met = 0;
        for &to in landings {
            kings_met = kings_met << 1 | u64::from(self.kings().contains(Square((from.0 + to.0) / 2)));
            from = to;
        }
        kings_met << (32 - landings.len())
    }
}

impl Position {
    /// The legal moves as people write them, such as `11-15`, `9x18x27` and `c3:e5`, by ascending squares.
    pub fn written_moves(&self, counting: Counting) -> Vec<String> {
        let mut seen = std::collections::BTreeSet::new();
        let paths = self.paths().into_iter().filter(|(_, legal)| seen.insert(*legal) || counting == Counting::AllPaths);
        paths.map(|(path, legal)| self.write_path(&path, !legal.captured().is_empty())).collect()
    }

    /// One legal move as [`Self::written_moves`] writes it.
    pub fn written(&self, played: Move) -> String {
        let path = self.paths().into_iter().find(|(_, legal)| *legal == played).map(|(path, _)| path);
        self.write_path(&path.unwrap_or_else(|| vec![played.from(), played.to()]), !played.captured().is_empty())
    }

    /// Some moves that are played one after another from here, each as [`Self::written`].
    pub fn written_line(self, line: &[Move]) -> Vec<String> {
        self.along(line).zip(line).map(|(position, &played)| position.written(played)).collect()
    }

    /// Each path of each legal move, from its start through every square that it lands on, by ascending squares. A
    /// king that flies straight on lands right behind its victim.
    pub fn paths(&self) -> Vec<(Vec<Square>, Move)> {
        let mut paths: Vec<(Vec<Square>, Move)> = Vec::new();
        self.list_captures(&mut paths, |paths, capture, landings| {
            paths.push(([&[capture.from()], landings].concat(), capture))
        });
        if paths.is_empty() {
            generator::steps(self, |step| paths.push((vec![step.from(), step.to()], step)));
        }
        paths.sort();
        paths
    }

    /// Some squares as a move in the variant's notation.
    pub fn write_path(&self, path: &[Square], captures: bool) -> String {
        let sign = if captures { self.variant().notation.capture_sign } else { '-' };
        path.iter().map(|square| square.name(self.variant())).collect::<Vec<_>>().join(&sign.to_string())
    }
}
