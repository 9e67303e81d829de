//! Checks that each value follows from those of its moves, and counts the values.

use blondie_draughts::{Board, Color, Family, Move, Position, Variant, with_family};
use rayon::prelude::*;

use crate::file::{Slice, damaged};
use crate::index::{Group, Material, locate};
use crate::tables::without_table;
use crate::{Tables, TablesError, Value};

/// The positions with one number of pieces, for one side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Positions in which one side has no piece. Published totals have them, and the tables need none of them.
    pub one_sided: u64,
    /// Positions with pieces on both sides that the side to move wins.
    pub won: u64,
    /// Positions that are drawn.
    pub drawn: u64,
    /// Positions with pieces on both sides that the side to move loses.
    pub lost: u64,
    /// The plies of the longest win or loss.
    pub longest: u32,
}

impl Counts {
    /// All positions.
    pub fn positions(&self) -> u64 {
        self.one_sided + self.won + self.drawn + self.lost
    }

    fn plus(self, other: Self) -> Self {
        Self {
            one_sided: self.one_sided + other.one_sided,
            won: self.won + other.won,
            drawn: self.drawn + other.drawn,
            lost: self.lost + other.lost,
            longest: self.longest.max(other.longest),
        }
    }
}

impl Tables {
    /// The places in all the slices.
    pub fn places(&self) -> u64 {
        self.materials().map(|material| material.places(self.variant()) as u64).sum()
    }

    /// Checks every position on all cores, and gives the counts from two pieces up. `advance` is told of each so many
    /// [`Self::places`] that are done.
    ///
    /// A value has to be the best of its moves' values, with one ply more. Only the true values can be so everywhere.
    pub fn verify(&self, advance: &(dyn Fn(u64) + Sync)) -> Result<Vec<Counts>, TablesError> {
        let of_pieces = |pieces: u32| {
            let first = Counts { one_sided: one_sided(self.variant().board, pieces), ..Counts::default() };
            Material::all(pieces).into_iter().try_fold(first, |counts, material| {
                let own = self.verify_slice(material)?;
                advance(material.places(self.variant()) as u64);
                Ok(counts.plus(own))
            })
        };
        (2..=self.pieces()).map(of_pieces).collect()
    }

    /// The value that a position's moves give it. `moves` is scratch space.
    #[inline(always)]
    fn best_by_moves<F: Family>(&self, position: &Position<F>, moves: &mut Vec<Move>) -> Value {
        moves.clear();
        position.append_legal_moves(moves);
        let places = moves.iter().map(|&played| locate(&position.after(played)));
        let goal = position.movement().goal;
        let values = places.map(|(material, place)| Value::from_byte(self.byte(material, place), goal).before());
        values.max_by_key(|value| value.merit()).unwrap_or(Value::from_byte(Value::last_byte(goal), goal))
    }

    fn verify_slice(&self, material: Material) -> Result<Counts, TablesError> {
        let [men, other_men, kings, other_kings] = &Group::all(self.variant(), material);
        let verify_row = |moves: &mut Vec<_>, row: usize| {
            let both = row / kings.len();
            let men = [men.sets[0][both / other_men.len()], other_men.sets[1][both % other_men.len()]];
            let mut counts = Counts::default();
            for (place, others) in (row * other_kings.len()..).zip(0..other_kings.len()) {
                let numbers = [row % kings.len(), others];
                let Some(position) =
                    Group::position::<Variant>(self.variant(), men, [kings, other_kings], numbers, Color::Black)
                else {
                    continue;
                };
                let best = with_family!(self.variant(), F => self.best_by_moves(&position.in_family::<F>(), moves));
                let stored = Value::from_byte(self.byte(material, place), self.variant().goal);
                if stored != best {
                    return Err(format!("{position} has the value `{stored}`, and its moves give `{best}`"));
                }
                // The slices have a loss wherever the first king is on the board, since no move leads to the other case.
                let best = if position.is_won_by_crowning() { without_table(&position).unwrap_or(best) } else { best };
                *[&mut counts.lost, &mut counts.drawn, &mut counts.won][(best.sign() + 1) as usize] += 1;
                counts.longest = counts.longest.max(best.plies().unwrap_or(0));
            }
            Ok(counts)
        };
        let rows = (0..men.len() * other_men.len() * kings.len()).into_par_iter();
        rows.map_init(Vec::new, verify_row).try_reduce(Counts::default, |a, b| Ok(a.plus(b))).map_err(|cause| {
            let path = match self.slice(material).map(|slice| &**slice) {
                Some(Slice::Mapped(_, path)) => path.clone(),
                Some(Slice::InMemory(_)) | None => material.to_string().into(),
            };
            damaged(&path, self.variant(), material, cause)
        })
    }
}

/// The men take their squares, and the kings some of the rest.
fn one_sided(board: &Board, pieces: u32) -> u64 {
    let choose = |n: u32, k: u32| (0..k).fold(1, |ways, taken| ways * u64::from(n - taken) / u64::from(taken + 1));
    2 * (0..=pieces)
        .map(|men| choose(board.squares - board.side / 2, men) * choose(board.squares - men, pieces - men))
        .sum::<u64>()
}
