//! The tables of one variant, up to some number of pieces.

use std::sync::Arc;

use blondie_draughts::{Color, Move, Position, Variant, with_family};

use crate::file::Slice;
use crate::index::{Material, locate};
use crate::{TablesError, Value};

/// The value of every position of one variant that has up to so many pieces, and of no other.
#[derive(Clone)]
pub struct Tables {
    variant: Variant,
    pieces: u32,
    /// By [`Material::id`].
    slices: Vec<Option<Arc<Slice>>>,
}

/// The value of a position that needs no table, since one side has no piece or has won by crowning.
pub(crate) fn without_table(position: &Position) -> Option<Value> {
    let is_bare = [Color::Black, Color::White].into_iter().any(|side| position.pieces(side).is_empty());
    let at_the_end = |last: &Position| if last.winner() == last.turn() { Value::Win(0) } else { Value::Loss(0) };
    (is_bare || position.is_won_by_crowning()).then(|| match position.can_move() {
        true => at_the_end(&position.with_turn(!position.turn())).before(),
        false => at_the_end(position),
    })
}

impl Tables {
    /// Tables that have none of their slices yet.
    pub(crate) fn empty(variant: Variant, pieces: u32) -> Result<Self, TablesError> {
        if !(2..=variant.most_table_pieces()).contains(&pieces) {
            return Err(TablesError::Pieces(variant, pieces));
        }
        Ok(Self { variant, pieces, slices: vec![None; Material::IDS] })
    }

    /// Solves the tables now, and keeps them nowhere else.
    pub fn in_memory(variant: Variant, pieces: u32) -> Result<Self, TablesError> {
        let mut tables = Self::empty(variant, pieces)?;
        tables.complete(&|_, values| Ok(Arc::new(Slice::InMemory(values))), &|_| {})?;
        Ok(tables)
    }

    /// The game that the tables are for.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The most pieces that a position in the tables has.
    pub fn pieces(&self) -> u32 {
        self.pieces
    }

    pub(crate) fn materials(&self) -> impl Iterator<Item = Material> + use<> {
        (2..=self.pieces).flat_map(Material::all)
    }

    pub(crate) fn slice(&self, material: Material) -> Option<&Arc<Slice>> {
        self.slices[material.id()].as_ref()
    }

    pub(crate) fn has(&self, material: Material) -> bool {
        self.slice(material).is_some()
    }

    pub(crate) fn insert(&mut self, material: Material, slice: Arc<Slice>) {
        self.slices[material.id()] = Some(slice);
    }

    /// The byte of a position that a move has led to. There is no slice for a side whose last piece was taken.
    #[inline(always)]
    pub(crate) fn byte(&self, material: Material, place: usize) -> u8 {
        match material.0 {
            [0, _, 0, _] => Value::last_byte(self.variant.goal),
            _ => {
                self.slices[material.id()].as_ref().expect("the slices that a move leads to come first").values()[place]
            }
        }
    }

    /// A position's value, if it has few enough pieces.
    #[inline]
    pub fn probe(&self, position: &Position) -> Option<Value> {
        (position.piece_count() <= self.pieces && position.variant() == self.variant).then(|| self.look_up(position))
    }

    fn look_up(&self, position: &Position) -> Value {
        without_table(position).unwrap_or_else(|| {
            let (material, place) = with_family!(self.variant, F => locate(&position.in_family::<F>()));
            Value::from_byte(self.byte(material, place), self.variant.goal)
        })
    }

    /// The legal moves with their values, best first, if the tables have the position. Equal ones are in the fixed order.
    pub fn moves(&self, position: &Position) -> Option<Vec<(Move, Value)>> {
        self.probe(position)?;
        self.ranked(position, &position.legal_moves())
    }

    /// Some legal moves with their values, best first, if the tables have all those values. Equal moves keep their order.
    pub fn ranked(&self, position: &Position, moves: &[Move]) -> Option<Vec<(Move, Value)>> {
        let valued = |&played| Some((played, self.probe(&position.after(played))?.before()));
        let mut moves: Vec<_> = moves.iter().map(valued).collect::<Option<_>>()?;
        moves.sort_by_key(|(_, value)| -value.merit());
        Some(moves)
    }

    /// The best moves for both sides to the end of the game. A drawn position has none.
    pub fn line(&self, mut position: Position) -> Vec<Move> {
        let mut line = Vec::new();
        while let Some(&(played, Value::Win(_) | Value::Loss(_))) = self.moves(&position).unwrap_or_default().first() {
            line.push(played);
            position = position.after(played);
        }
        line
    }

    /// The tables' positions with a piece on each side and Black to move, drawn alike and without end. `below` draws a number under
    /// its argument.
    pub fn positions(&self, mut below: impl FnMut(usize) -> usize) -> impl Iterator<Item = Position> {
        let mut starts = Vec::new();
        let mut places = 0;
        for material in self.materials() {
            starts.push((places, material));
            places += material.places(self.variant);
        }
        std::iter::repeat_with(move || below(places)).filter_map(move |place| {
            let (start, material) = starts[starts.partition_point(|&(start, _)| start <= place) - 1];
            material.position(self.variant, place - start)
        })
    }
}
