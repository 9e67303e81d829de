//! An incremental network as the judge of a search: turns moves into changes of the first layer, as both sides see it.

use blondie_draughts::{Board, Color, Family, Move, Position, Square};

use super::layered::{row, travel};
use crate::evaluation::{Batch, Judge, OwnJudge, Score};
use crate::kernel::{BLANK_ROW, Census, Change, IntegerLayers, Kernel, RowChange};
use crate::network::{Genome, Incremental, ONE};

/// White's view of the board, and Black's.
const VIEWS: [usize; 2] = [0, 1];

/// A genome, ready to evaluate.
#[derive(Clone)]
pub(crate) struct IncrementalJudge {
    layers: IntegerLayers,
    /// For each view, what each of White's rows is there.
    rows: Box<[[u8; 256]; 2]>,
    /// The pieces of each kind at each ply, as White sees them, a byte each.
    counts: [u32; 128],
    board: &'static Board,
    root_turn: Color,
}

/// What the piece in a row adds to a word of counts.
#[inline(always)]
fn one_of(row: u8) -> u32 {
    1 << (8 * (row & 3))
}

impl IncrementalJudge {
    pub fn new(kernel: Kernel, genome: &Genome) -> Self {
        let board = genome.architecture().variant().board;
        let mut rows = Box::new([[BLANK_ROW; 256]; 2]);
        for (square, piece) in Square::all(board).flat_map(|square| (0..4).map(move |piece| (square, piece))) {
            let row = 4 * square.index() as u8 + piece;
            rows[0][usize::from(row)] = row;
            rows[1][usize::from(row)] = 4 * square.turned(board).index() as u8 + (piece ^ Change::OPPONENT);
        }
        Self { layers: IntegerLayers::new(kernel, genome), rows, counts: [0; 128], board, root_turn: Color::White }
    }

    #[inline(always)]
    fn seen(&self, view: usize, RowChange { added, removed }: RowChange) -> RowChange {
        let seen = |row: u8| self.rows[view][usize::from(row)];
        RowChange { added: seen(added), removed: [seen(removed[0]), seen(removed[1])] }
    }

    /// The score for White of the position at `ply` after a change, with these `counts` and side to move.
    #[inline(always)]
    fn score(&mut self, board: &Board, ply: usize, change: RowChange, counts: u32, turn: Color) -> Score {
        let view = usize::from(turn == Color::Black);
        let [a, b, c, d] = counts.rotate_left(16 * view as u32).to_le_bytes().map(i32::from);
        let census = Census { set: Incremental::set(board, (a + b + c + d) as u32), counts: [a, b, c, d] };
        let changes = [self.seen(view, change), self.seen(1 - view, change)];
        (1 - 2 * view as Score) * self.layers.evaluate(view, ply, changes, census)
    }

    /// A move's change, which has only its first victim, and the counts after that.
    #[inline(always)]
    fn first_change<F: Family>(&self, ply: usize, position: &Position<F>, played: Move) -> (RowChange, u32) {
        let [arrival, departure] = travel(position, played);
        let counts = self.counts[ply] + one_of(arrival) - one_of(departure);
        let victim = position.victims(played).next().map(|square| row(position, !position.turn(), square));
        let change = RowChange { added: arrival, removed: [departure, victim.unwrap_or(BLANK_ROW)] };
        (change, counts - victim.map_or(0, one_of))
    }
}

const NO_CHANGE: RowChange = RowChange { added: BLANK_ROW, removed: [BLANK_ROW; 2] };

impl OwnJudge for IncrementalJudge {
    fn root_score(&mut self) -> Score {
        self.score(self.board, 0, NO_CHANGE, self.counts[0], self.root_turn)
    }
}

impl Judge for IncrementalJudge {
    const CACHED: bool = false;
    const TRAINED_UNIT: Option<Score> = Some(ONE as Score);

    fn start(&mut self, position: &Position) {
        let of_side = |owner| position.pieces(owner).map(move |square| row(position, owner, square));
        let rows = || of_side(Color::White).chain(of_side(Color::Black));
        for view in VIEWS {
            self.layers.start(view, rows().map(|row| self.rows[view][usize::from(row)]));
        }
        self.counts[0] = rows().map(one_of).sum();
        self.root_turn = position.turn();
    }

    #[inline(always)]
    fn descend<F: Family>(&mut self, ply: usize, position: &Position<F>, played: Move) {
        let (change, mut counts) = self.first_change(ply, position, played);
        for view in VIEWS {
            self.layers.update(view, [ply, ply + 1], self.seen(view, change));
        }
        for victim in position.victims(played).skip(1).map(|square| row(position, !position.turn(), square)) {
            counts -= one_of(victim);
            for view in VIEWS {
                self.layers.update(
                    view,
                    [ply + 1; 2],
                    self.seen(view, RowChange { removed: [victim, BLANK_ROW], ..NO_CHANGE }),
                );
            }
        }
        self.counts[ply + 1] = counts;
    }

    #[inline(always)]
    fn judge<F: Family>(&mut self, ply: usize, position: &Position<F>, batch: Batch<'_>, scores: &mut [Score]) {
        let Batch { moves, reply } = batch;
        for (&played, score) in moves.iter().zip(scores) {
            let victims = position.victims(played).bits();
            *score = if reply.is_none() && victims & victims.wrapping_sub(1) == 0 {
                let (change, counts) = self.first_change(ply, position, played);
                self.score(position.board(), ply, change, counts, !position.turn())
            } else {
                self.judge_in_two_steps(ply, position, played, reply)
            };
        }
    }
}

impl IncrementalJudge {
    #[inline(never)]
    fn judge_in_two_steps<F: Family>(
        &mut self,
        ply: usize,
        position: &Position<F>,
        played: Move,
        reply: Option<Move>,
    ) -> Score {
        self.descend(ply, position, played);
        let next = position.after(played);
        let (change, counts) =
            reply.map_or((NO_CHANGE, self.counts[ply + 1]), |reply| self.first_change(ply + 1, &next, reply));
        self.score(
            position.board(),
            ply + 1,
            change,
            counts,
            if reply.is_some() { position.turn() } else { next.turn() },
        )
    }
}
