//! Rows in few bits, for the messages of shards. Each group of 16 lanes shares one scale, and one of Adam's mean squares.
//!
//! Changes in four bits are as in Streaming DiLoCo (Douillard and others, 2025), and shared squares as in Adam-mini (Zhang and others, 2024).

use crate::network::{BLOCK, Row, from_short, to_short};
use crate::{Malformed, take};

const GROUP: usize = 16;
const GROUPS: usize = BLOCK / GROUP;

/// A number for each group of a row.
pub(crate) const GROUPED_BYTES: usize = 2 * GROUPS;
/// Four bits for each lane of a row.
pub(crate) const STEPS_BYTES: usize = BLOCK / 2;

/// A change is so many steps of its group's scale at most, either way.
const MOST_STEPS: f32 = 7.0;

impl Row {
    fn by_group(&self, summary: impl Fn(&[f32; GROUP]) -> f32) -> [[u8; 2]; GROUPS] {
        std::array::from_fn(|group| to_short(summary(&self.0.as_chunks().0[group])))
    }

    /// Writes the mean of each group.
    pub fn write_means(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(self.by_group(|group| group.iter().sum::<f32>() / GROUP as f32).as_flattened());
    }

    /// Reads a number for each group, which all its lanes get.
    pub fn read_grouped(bytes: &mut &[u8]) -> Result<Self, Malformed> {
        let numbers = take::<GROUPED_BYTES>(bytes)?;
        let mut row = Self::ZERO;
        for (group, &number) in row.0.as_chunks_mut::<GROUP>().0.iter_mut().zip(numbers.as_chunks().0) {
            group.fill(from_short(number));
        }
        Ok(row)
    }

    /// Writes the scale of each group, and then each number as steps of that scale. A byte has two lanes, half a row apart.
    pub fn write_coarse(&self, bytes: &mut Vec<u8>) {
        let scales =
            self.by_group(|group| group.iter().fold(0.0, |most: f32, number| most.max(number.abs())) / MOST_STEPS);
        // The cast rounds down, and 0 / 0 casts to 0, which a scale of 0 makes harmless.
        let four_bits = |lane: usize| ((self.0[lane] / from_short(scales[lane / GROUP]) + 8.5) as u8).clamp(1, 15);
        bytes.extend_from_slice(scales.as_flattened());
        bytes.extend((0..STEPS_BYTES).map(|lane| four_bits(lane) | four_bits(lane + STEPS_BYTES) << 4));
    }

    pub fn read_coarse(bytes: &mut &[u8]) -> Result<Self, Malformed> {
        let mut row = Self::read_grouped(bytes)?;
        let (low, high) = row.0.split_at_mut(STEPS_BYTES);
        for ((low, high), byte) in low.iter_mut().zip(high).zip(take::<STEPS_BYTES>(bytes)?) {
            *low *= f32::from(byte & 15) - 8.0;
            *high *= f32::from(byte >> 4) - 8.0;
        }
        Ok(row)
    }
}

#[cfg(test)]
mod tests {
    use blondie_engine::Random;

    use super::*;

    #[test]
    fn a_coarse_number_is_off_by_at_most_half_a_step_of_its_own_group() {
        let mut row = Row::ZERO;
        Random::new(1, 0, "test", 0).fill_normal(&mut row.0[GROUP..]);
        row.0[GROUP..2 * GROUP].iter_mut().for_each(|number| *number *= 1e-6);
        let mut bytes = Vec::new();
        row.write_coarse(&mut bytes);
        assert_eq!(bytes.len(), GROUPED_BYTES + STEPS_BYTES);
        let read = Row::read_coarse(&mut &bytes[..]).unwrap();
        for (exact, coarse) in row.0.chunks(GROUP).zip(read.0.chunks(GROUP)) {
            let step = exact.iter().fold(0.0, |most: f32, number| most.max(number.abs())) / MOST_STEPS;
            assert!(exact.iter().zip(coarse).all(|(exact, coarse)| (exact - coarse).abs() <= 0.51 * step));
        }
    }
}
