//! The transposition table: what searches have found out about positions, shared by a player's threads.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use blondie_draughts::{Color, Family, Position};

use super::score::Score;
use crate::kernel::{SharedLine, SharedLines, prefetch};
use crate::spec::SearchSettings;

/// Stamps have 12 bits, and a game has at most 1,000 moves.
const LAST_STAMP: u64 = 4095;
const LAST_STAMP_FOR_A_NEW_GAME: u64 = 3000;

/// A position's key, which is as good as unique.
#[inline(always)]
pub(super) fn key<F: Family>(position: &Position<F>) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let [mover, waiter] = [position.turn(), !position.turn()].map(|side| position.pieces(side).bits());
    let above_the_squares = position.board().unused_from().max(54);
    let streaks = (16 * position.streak_number(Color::Black) + position.streak_number(Color::White)) as u64;
    let kings =
        position.kings().bits() ^ streaks << above_the_squares | u64::from(position.turn() == Color::White) << 62;
    fold(fold(mover ^ 0x9e37_79b9_7f4a_7c15, waiter ^ 0xd1b5_4a32_d192_ed03), kings ^ 0xa076_1d64_78bd_642f)
}

/// What is known of one position.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// With wins counted from this position.
    pub score: Score,
    /// Whether the true score is at least that, and whether it is at most that. With neither, there is no score.
    pub at_least: bool,
    pub at_most: bool,
    pub depth: i32,
    pub evaluation: Option<Score>,
    /// The route of the best move, or 0.
    pub route: usize,
}

impl Entry {
    #[inline(always)]
    fn pack(self, stamp: u64) -> u64 {
        u64::from(self.score as u16)
            | u64::from(self.evaluation.map_or(i16::MIN, |evaluation| evaluation as i16) as u16) << 16
            | (self.route as u64) << 32
            | u64::from(self.at_least) << 44
            | u64::from(self.at_most) << 45
            | (self.depth.min(63) as u64) << 46
            | stamp << 52
    }

    #[inline(always)]
    fn unpack(data: u64) -> Self {
        Self {
            score: (data as i16).into(),
            evaluation: Some((data >> 16) as i16).filter(|&evaluation| evaluation != i16::MIN).map(Score::from),
            route: (data >> 32) as usize & 0xfff,
            at_least: data >> 44 & 1 == 1,
            at_most: data >> 45 & 1 == 1,
            depth: (data >> 46) as i32 & 63,
        }
    }
}

/// Each search has a stamp of its own. Entries with one from before the game count as empty, so a game starts with
/// a fresh table without the cost of clearing it.
#[derive(Default)]
pub(super) struct Table {
    /// A bucket has four slots. Each holds its key xor its data, so a slot that two threads wrote at once matches no key.
    buckets: SharedLines,
    /// For each bucket, the last byte of each slot's key. Most positions are new, and their bucket is in no cache. These bytes
    /// take a sixteenth of the room, and say that a position is new without the wait for its bucket.
    tags: Vec<AtomicU32>,
    first_stamp: u64,
    stamp: u64,
}

/// The size that a player names, or else room for a few moves' nodes: a smaller table is a faster one.
fn buckets_for(settings: SearchSettings) -> usize {
    let by_time = settings.move_time().map(|time| 2 * time.as_micros() as usize);
    let by_limit = settings.nodes().map(|nodes| nodes as usize).or(by_time).unwrap_or(1 << 18);
    let named = settings.hash_megabytes().map(|megabytes| ((megabytes as usize) << 20) / size_of::<SharedLine>());
    named.unwrap_or(by_limit.clamp(1 << 8, 1 << 20).next_power_of_two())
}

impl Table {
    /// Gives the table the size for these settings. A table that changes its size is empty afterwards.
    pub fn fit(&mut self, settings: SearchSettings) {
        if self.buckets.len() != buckets_for(settings) {
            // The old table's memory is free before the new one takes its own.
            *self = Self::default();
            let tags = std::iter::repeat_with(AtomicU32::default).take(buckets_for(settings)).collect();
            *self = Self { buckets: SharedLines::new(buckets_for(settings)), tags, first_stamp: 1, stamp: 1 };
        }
    }

    pub fn forget(&mut self) {
        if self.stamp > LAST_STAMP_FOR_A_NEW_GAME {
            self.buckets.clear();
            self.stamp = 0;
        }
        self.stamp += 1;
        self.first_stamp = self.stamp;
    }

    pub fn next_search(&mut self) {
        if self.stamp == LAST_STAMP {
            self.forget();
        }
        self.stamp += 1;
    }

    #[inline(always)]
    fn index(&self, key: u64) -> usize {
        ((u128::from(key) * self.buckets.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        prefetch(&self.tags[self.index(key)]);
        prefetch(&self.buckets[self.index(key)]);
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Entry> {
        let index = self.index(key);
        let differences = self.tags[index].load(Relaxed) ^ u32::from_ne_bytes([key as u8; 4]);
        let has_a_zero_byte = differences.wrapping_sub(0x0101_0101) & !differences & 0x8080_8080 != 0;
        if !has_a_zero_byte {
            return None;
        }
        self.buckets[index].0.iter().find_map(|[check, data]| {
            let data = data.load(Relaxed);
            (check.load(Relaxed) ^ data == key && data >> 52 >= self.first_stamp).then(|| Entry::unpack(data))
        })
    }

    /// Replaces the position's own entry, or else an empty one, or else the oldest and shallowest.
    #[inline(always)]
    pub fn put(&self, key: u64, entry: Entry) {
        let index = self.index(key);
        let bucket = &self.buckets[index].0;
        let ranked = (0..).zip(bucket).map(|(place, [check, data])| {
            let data = data.load(Relaxed);
            let worth = 2 + 4 * (data >> 52) + (data >> 46 & 63);
            let worth = if check.load(Relaxed) ^ data == key { 0 } else { worth };
            (if data >> 52 < self.first_stamp { 1 } else { worth }) << 2 | place
        });
        let mut lowest = u64::MAX;
        // The compiler would not inline a `fold` here.
        for rank in ranked {
            lowest = lowest.min(rank);
        }
        let place = lowest as usize & 3;
        let tags = self.tags[index].load(Relaxed) & !(0xff << (8 * place));
        self.tags[index].store(tags | u32::from(key as u8) << (8 * place), Relaxed);
        let [check, slot] = &bucket[place];
        let data = entry.pack(self.stamp);
        check.store(key ^ data, Relaxed);
        slot.store(data, Relaxed);
    }
}
