//! Moves, and the list of the legal ones.

use crate::rules::{Goal, Priority};
use crate::{Board, Color, Family, Position, Square, SquareSet, generator};

/// One ply. A multiple jump is one move, and paths that share start, end, victims and the piece that they leave are the same move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(
    // Six bits each for start and end, then 52 for the victims, who are never on the first or the last square. The board
    // says which of its unused bits hold a 53rd square, and the flag of a crowning.
    u64,
);

impl Move {
    /// [`Self::route`] is below this.
    pub const ROUTES: usize = 1 << 12;

    #[inline]
    pub(crate) fn new(from: Square, to: Square, captured: u64) -> Self {
        Self(u64::from(from.0) << 58 | u64::from(to.0) << 52 | captured >> 1)
    }

    /// A capture on any board, whose man may be crowned in passing.
    #[inline(always)]
    pub(crate) fn capture(board: &Board, [from, to]: [Square; 2], victims: u64, is_crowned: bool) -> Self {
        let overflow = if victims >> 53 != 0 { board.overflow } else { 0 };
        let flag = if is_crowned { board.crowning_flag } else { 0 };
        Self::new(from, to, victims & board.victims | overflow | flag)
    }

    /// The victims and the flags, at their bits of the board. The compiler sees that a quiet move has none.
    #[inline(always)]
    fn marks(self) -> u64 {
        self.0 << 12 >> 11
    }

    #[inline(always)]
    pub(crate) fn has_flag(self, flag: u64) -> bool {
        self.marks() & flag != 0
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

    /// Whether the move takes any piece.
    #[inline]
    pub fn is_capture(self) -> bool {
        self.marks() != 0
    }

    /// The pieces that the move takes on its board.
    #[inline(always)]
    pub fn victims(self, board: &Board) -> SquareSet {
        SquareSet(self.marks() & board.victims | u64::from(self.has_flag(board.overflow)) << 53)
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
        let ends = [self.from().turned(board), self.to().turned(board)];
        Self::capture(board, ends, self.victims(board).turned(board).0, self.has_flag(board.crowning_flag))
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
    /// Whether the side to move has a capture.
    #[inline]
    pub fn can_capture(&self) -> bool {
        F::can_capture(self)
    }

    /// Whether the side to move has a capture, and no other legal move.
    #[inline(always)]
    pub fn must_capture(&self) -> bool {
        (self.movement().captures.compulsory || !self.can_step()) && self.can_capture()
    }

    /// Whether the other side would have a capture if it were to move.
    #[inline(always)]
    pub fn is_threatened(&self) -> bool {
        self.with_turn(!self.turn).can_capture()
    }

    /// Whether the first king wins, and there is one. No move is legal then.
    #[inline(always)]
    pub fn is_won_by_crowning(&self) -> bool {
        self.movement().goal == Goal::FirstKing && self.kings != 0
    }

    /// Whether the side to move has a legal move. If not, the game is over.
    #[inline]
    pub fn can_move(&self) -> bool {
        self.can_step() || self.can_capture()
    }

    /// Whether the side to move would have a legal move if no capture were pending.
    #[inline(always)]
    pub fn can_step(&self) -> bool {
        !self.neighbouring_targets().is_empty() && !self.is_won_by_crowning()
    }

    /// Who has won, given that the side to move has no legal move.
    #[inline]
    pub fn winner(&self) -> Color {
        let has_the_only_kings = self.is_won_by_crowning() && self.waiter & self.kings == 0;
        if self.movement().goal == Goal::GiveAway || has_the_only_kings { self.turn } else { !self.turn }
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
        let is_barred = self.movement().captures.compulsory && self.can_capture() || self.is_won_by_crowning();
        !candidate.is_capture() & generator::allows_step(self, candidate) & !is_barred
    }

    /// The legal moves in the fixed order, which stored games and the search's tie-break both depend on: captures by
    /// start, end and victims; then other moves by direction, then by start, then by distance.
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
        if self.is_won_by_crowning() {
            return;
        }
        let can_capture = generator::can_capture(self);
        if can_capture {
            self.append_captures(moves);
        }
        if !can_capture || !self.movement().captures.compulsory {
            generator::steps(self, |step| moves.push(step));
        }
    }

    /// Appends the legal captures, of which there must be one.
    pub fn append_captures(&self, moves: &mut Vec<Move>) {
        if let Some(capture) = generator::sole_capture(self) {
            return moves.push(capture);
        }
        let first = moves.len();
        self.list_captures(moves, |moves, capture, _| {
            if moves.len() == first {
                moves.push(capture);
            } else if let Err(place) = moves[first..].binary_search(&capture) {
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
        let kings = || u64::from((self.victims(capture) & self.kings()).size());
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

    /// A bit for each victim that is a king, from bit 31 down.
    #[inline(always)]
    fn kings_met(&self, capture: Move, landings: &[Square]) -> u64 {
        let mut left = self.victims(capture).0;
        if left & self.kings == 0 {
            return 0;
        }
        let mut from = capture.from();
        let mut kings_met = 0;
        for &to in landings {
            let victim = match self.movement().kings.fly {
                true => from.between(self.board(), to).unwrap_or_default() & left,
                false => Square((from.0 + to.0) / 2).bit(),
            };
            kings_met = kings_met << 1 | u64::from(self.kings & victim != 0);
            (from, left) = (to, left & !victim);
        }
        kings_met << (32 - landings.len())
    }
}

impl Position {
    /// The legal moves as people write them, such as `11-15`, `9x18x27` and `c3:e5`, by ascending squares.
    pub fn written_moves(&self, counting: Counting) -> Vec<String> {
        let mut seen = std::collections::BTreeSet::new();
        let paths = self.paths().into_iter().filter(|(_, legal)| seen.insert(*legal) || counting == Counting::AllPaths);
        paths.map(|(path, legal)| self.write_path(&path, legal.is_capture())).collect()
    }

    /// One legal move as [`Self::written_moves`] writes it.
    pub fn written(&self, played: Move) -> String {
        let path = self.paths().into_iter().find(|(_, legal)| *legal == played).map(|(path, _)| path);
        self.write_path(&path.unwrap_or_else(|| vec![played.from(), played.to()]), played.is_capture())
    }

    /// Some moves that are played one after another from here, each as [`Self::written`].
    pub fn written_line(self, line: &[Move]) -> Vec<String> {
        self.along(line).zip(line).map(|(position, &played)| position.written(played)).collect()
    }

    /// Each path of each legal move, from its start through every square that it lands on, by ascending squares. A
    /// king that flies straight on lands right behind its victim.
    pub fn paths(&self) -> Vec<(Vec<Square>, Move)> {
        let mut paths: Vec<(Vec<Square>, Move)> = Vec::new();
        if self.can_capture() {
            self.list_captures(&mut paths, |paths, capture, landings| {
                paths.push(([&[capture.from()], landings].concat(), capture))
            });
        }
        if self.can_step() && !self.must_capture() {
            generator::steps(self, |step| paths.push((vec![step.from(), step.to()], step)));
        }
        paths.sort();
        paths
    }

    /// Some squares as a move in the variant's notation.
    pub fn write_path(&self, path: &[Square], captures: bool) -> String {
        let sign = if captures { self.variant().conventions().capture_sign } else { '-' };
        path.iter().map(|square| square.name(self.variant())).collect::<Vec<_>>().join(&sign.to_string())
    }
}
