//! Solves slices, in an order in which each needs only those before it.
//!
//! A capture leads to fewer pieces and a crowning to fewer men. Any other move of a man takes the men one row further.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use blondie_draughts::{Board, SquareSet, with_family};
use rayon::prelude::*;

use crate::block::{Block, Known, LONGEST};
use crate::file::Slice;
use crate::index::{Group, Material};
use crate::{Tables, TablesError};

/// The materials with so many pieces, in waves. Those of one wave have as many men, and do not need each other. Of two that
/// differ only in the side to move, a wave has the first.
pub(crate) fn waves(pieces: u32) -> Vec<Vec<Material>> {
    let mut all = Material::all(pieces);
    all.retain(|&material| material <= material.swapped());
    all.chunk_by(|a, b| a.men() == b.men()).map(Vec::from).collect()
}

/// A material for both sides to move, which is once if it is the same for both.
pub(crate) fn both_sides(material: Material) -> Vec<Material> {
    if material == material.swapped() { vec![material] } else { vec![material, material.swapped()] }
}

/// Takes a solved slice, and gives it back as it is kept.
pub(crate) type Keep<'a> = &'a (dyn Fn(Material, Vec<u8>) -> Result<Arc<Slice>, TablesError> + Sync);

impl Tables {
    /// Whether a material's slice is missing for either side to move.
    pub(crate) fn lacks(&self, material: Material) -> bool {
        !self.has(material) || !self.has(material.swapped())
    }

    /// Solves the missing slices, on all cores. `advance` is told of each so many places that are done.
    pub(crate) fn complete(&mut self, keep: Keep<'_>, advance: &(dyn Fn(u64) + Sync)) -> Result<(), TablesError> {
        for wave in (2..=self.pieces()).flat_map(waves) {
            let lacked = wave.into_par_iter().filter(|&material| self.lacks(material));
            let solve = |material: Material| -> Result<Vec<_>, TablesError> {
                let solved = both_sides(material).into_iter().zip(solve(self, material, advance)?);
                solved.map(|(own, values)| Ok((own, keep(own, values)?))).collect()
            };
            let solved: Vec<_> = lacked.map(solve).collect::<Result<_, _>>()?;
            solved.into_iter().flatten().for_each(|(material, slice)| self.insert(material, slice));
        }
        Ok(())
    }
}

fn zeros(places: usize) -> Result<Vec<AtomicU8>, TablesError> {
    let mut values = Vec::new();
    values.try_reserve_exact(places).map_err(|_| TablesError::Memory(places))?;
    values.resize_with(places, AtomicU8::default);
    Ok(values)
}

/// The sets of a group of men, by how many rows they have gone in all.
fn by_rows(board: &Board, men: &Group) -> Vec<Vec<usize>> {
    let rows = |set: SquareSet| set.map(|man| man.coordinates(board).0 as usize).sum::<usize>();
    let mut sets = vec![Vec::new(); 1 + men.sets[0].iter().map(|&set| rows(set)).fold(0, usize::max)];
    men.sets[0].iter().enumerate().for_each(|(number, &set)| sets[rows(set)].push(number));
    sets
}

/// The values of a material's slices, as [`both_sides`] lists them.
fn solve(tables: &Tables, material: Material, advance: &(dyn Fn(u64) + Sync)) -> Result<Vec<Vec<u8>>, TablesError> {
    let variant = tables.variant();
    let [black_men, white_men, black_kings, white_kings] = &Group::all(variant, material);
    let sides = both_sides(material);
    let slices = sides.iter().map(|own| zeros(own.places(variant))).collect::<Result<Vec<_>, _>>()?;
    let known = Known { tables, material, by_side: [&slices[0], &slices[slices.len() - 1]] };
    let cells = black_kings.len() * white_kings.len();
    let solve_block = |block: &mut Block, (black, white): (usize, usize)| {
        let men = [black_men.sets[0][black], white_men.sets[1][white]];
        if (men[0] & men[1]).is_empty() {
            with_family!(variant, F => block.solve::<F>(men, [black_kings, white_kings], &known));
            for (side, start) in
                [black * white_men.len() + white, white * black_men.len() + black].into_iter().enumerate()
            {
                let places = known.by_side[side][start * cells..].iter();
                places.zip(block.values(side)).for_each(|(place, value)| place.store(value, Ordering::Relaxed));
            }
        }
    };
    let blacks = by_rows(variant.board, black_men);
    let whites = by_rows(variant.board, white_men);
    for rows in (0..blacks.len() + whites.len() - 1).rev() {
        let mut blocks = Vec::new();
        for (own, others) in
            blacks.iter().enumerate().filter_map(|(gone, own)| Some((own, whites.get(rows.checked_sub(gone)?)?)))
        {
            blocks.extend(own.iter().flat_map(|&black| others.iter().map(move |&white| (black, white))));
        }
        let places = blocks.len() * cells * sides.len();
        // With the same material on both sides, a block is also its mirror image.
        blocks.retain(|(black, white)| sides.len() == 2 || black <= white);
        blocks.into_par_iter().for_each_init(Block::default, solve_block);
        advance(places as u64);
    }
    let slices: Vec<Vec<u8>> =
        slices.into_iter().map(|own| own.into_iter().map(AtomicU8::into_inner).collect()).collect();
    let is_too_long = slices.iter().any(|values| values.iter().copied().fold(0, u8::max) > LONGEST);
    if is_too_long { Err(TablesError::TooLong(variant, material.pieces())) } else { Ok(slices) }
}
