//! An architecture as the bytes that a genome begins with.
//!
//! The first byte is the format: 1, plus the place of the inputs in [`INPUTS`], plus twice the family. Then come the variant and
//! two lists of sizes, of which the second has the hidden layers. A list is its length in one byte, and each size in two. A user's model
//! ends with its name, and an n-tuple network with each tuple's squares, each after its length in one byte.

use blondie_draughts::Variant;

use super::genome::take;
use super::{Activation, Architecture, GenomeError, Inputs, Kind, PolicyShape, Tuples};

const INPUTS: [Inputs; 2] = [Inputs::Signed, Inputs::Pieces];

/// The families. A layered or a linear network is an evaluator.
const EVALUATOR: u8 = 0;
const SCORER: u8 = 1;
const POLICY: u8 = 2;
const INCREMENTAL: u8 = 3;
const MODEL: u8 = 4;
const EVALUATOR_WITHOUT_DIFFERENCE: u8 = 5;
const N_TUPLE: u8 = 6;
const AFTERSTATE: u8 = 7;

fn place<T: PartialEq>(list: &[T], wanted: T) -> u8 {
    list.iter().take_while(|listed| **listed != wanted).count() as u8
}

fn take_sizes(rest: &mut &[u8]) -> Result<Vec<u32>, GenomeError> {
    let [count] = take(rest)?;
    (0..count).map(|_| Ok(u16::from_le_bytes(take(rest)?).into())).collect()
}

fn take_counted<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], GenomeError> {
    let [length] = take(rest)?;
    rest.split_off(..length.into()).ok_or(GenomeError::Truncated)
}

impl Architecture {
    /// Appends the header.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        let (family, sizes) = match self.kind {
            Kind::Layered | Kind::Linear if self.has_piece_difference() => (EVALUATOR, self.subsquares.clone()),
            Kind::Layered | Kind::Linear => (EVALUATOR_WITHOUT_DIFFERENCE, self.subsquares.clone()),
            Kind::NTuple => (N_TUPLE, vec![self.tuples.len() as u32, self.has_piece_difference().into()]),
            Kind::Scorer { history, activation } => (SCORER, vec![history, place(&Activation::ALL, activation).into()]),
            Kind::Policy(PolicyShape { inceptions, kernels, filters, highways }) => {
                (POLICY, vec![inceptions, kernels, filters, highways])
            }
            Kind::Afterstate => (AFTERSTATE, Vec::new()),
            Kind::Incremental => (INCREMENTAL, Vec::new()),
            Kind::Model { size } => (MODEL, vec![size & 0xffff, size >> 16]),
        };
        bytes.push(1 + place(&INPUTS, self.inputs) + 2 * family);
        self.variant.write(bytes);
        for sizes in [&sizes, &self.hidden] {
            bytes.push(sizes.len() as u8);
            bytes.extend(sizes.iter().flat_map(|&size| (size as u16).to_le_bytes()));
        }
        for part in self.model().map(str::as_bytes).into_iter().chain(self.tuples.iter().map(|tuple| tuple.squares())) {
            bytes.push(part.len() as u8);
            bytes.extend(part);
        }
    }

    /// Takes what [`Self::write`] has written off the front of some bytes.
    pub fn take(rest: &mut &[u8]) -> Result<Self, GenomeError> {
        let [format @ (1..=3 | 5..=6 | 8..=9 | 11..=13 | 16)] = take(rest)? else {
            return Err(GenomeError::Format);
        };
        let variant = Variant::take(rest).ok_or(GenomeError::Format)?;
        let sizes = take_sizes(rest)?;
        let hidden = take_sizes(rest)?;
        let architecture = match ((format - 1) / 2, &sizes[..]) {
            (family @ (EVALUATOR | EVALUATOR_WITHOUT_DIFFERENCE), subsquares) => {
                Self::evaluator(variant, subsquares, &hidden)?.with_piece_difference(family == EVALUATOR)
            }
            (N_TUPLE, &[count, has_difference @ 0..=1]) if hidden.is_empty() => {
                let list = |_| take_counted(rest).map(|squares| squares.iter().map(|&square| square.into()).collect());
                let tuples = Tuples::Listed((0..count).map(list).collect::<Result<_, _>>()?);
                Self::n_tuple(variant, &tuples)?.with_piece_difference(has_difference == 1)
            }
            (SCORER, &[history, activation @ 0..=1]) => {
                Self::scorer(variant, history, &hidden, Activation::ALL[activation as usize])?
            }
            (POLICY, &[inceptions, kernels, filters, highways])
                if variant == Variant::english() && hidden.is_empty() =>
            {
                Self::policy(PolicyShape { inceptions, kernels, filters, highways })?
            }
            (AFTERSTATE, []) if variant == Variant::english() => Self::afterstate(&hidden)?,
            (INCREMENTAL, []) => Self::incremental(variant, &hidden)?,
            (MODEL, &[low, high]) if hidden.is_empty() => {
                let name = str::from_utf8(take_counted(rest)?).or(Err(GenomeError::Format))?;
                Self::of_model(variant, name, high << 16 | low)?
            }
            _ => return Err(GenomeError::Format),
        };
        Ok(architecture.with_inputs(INPUTS[usize::from(format - 1) % 2]))
    }
}
