//! The shape of the network that self-play trains.

use blondie_draughts::{Variant, VariantName, with_variant};

use super::{Architecture, ArchitectureError, Inputs, Kind};

/// The sizes that every [`Kind::Incremental`] network shares, and the steps to which play rounds its weights.
/// `docs/weights.md` has its arithmetic.
pub struct Incremental;

impl Incremental {
    /// The first layer's width is a multiple of this.
    pub const WIDTH_STEP: usize = 64;
    /// The widest first layer.
    pub const MAX_WIDTH: usize = 1024;
    /// The nodes of the second layer.
    pub const SECOND: usize = 16;
    /// The second layer and the output come in this many sets, for ever more pieces on the board.
    pub const SETS: usize = 4;
    /// Steps in a weight of 1, in the first layer and the output.
    pub const FINE_STEPS: f32 = 1024.0;
    /// Steps in a weight of 1 in the second layer, which has at most 127 of them.
    pub const COARSE_STEPS: f32 = 64.0;
    /// The greatest activation in the first layer, and in the second.
    pub const CEILINGS: [f32; 2] = [127.0 / 128.0, 16.0];

    /// The set for a board with so many pieces.
    #[inline(always)]
    pub fn set<V: Variant>(pieces: u32) -> usize {
        let bounds = if V::SIDE == 8 { [6, 10, 16] } else { [10, 18, 28] };
        bounds.into_iter().filter(|&bound| pieces > bound).count()
    }
}

impl Architecture {
    /// A [`Kind::Incremental`] network, with the widths of its two hidden layers.
    pub fn incremental(variant: VariantName, hidden: &[u32]) -> Result<Self, ArchitectureError> {
        let is_width = |width: usize| {
            (1..=Incremental::MAX_WIDTH).contains(&width) && width.is_multiple_of(Incremental::WIDTH_STEP)
        };
        match *hidden {
            [first, second] if is_width(first as usize) && second as usize == Incremental::SECOND => Ok(Self {
                kind: Kind::Incremental,
                inputs: Inputs::Pieces,
                hidden: hidden.into(),
                ..Self::linear(variant)
            }),
            _ => Err(ArchitectureError::Incremental),
        }
    }

    /// The name, inputs and outputs of each of its matrices. An output reads its second layer, and then how many pieces
    /// there are of each kind.
    pub(super) fn incremental_layers(&self) -> Vec<(String, usize, usize)> {
        let (squares, width) = (with_variant!(self.variant, V => V::SQUARES as usize), self.hidden[0] as usize);
        let of_set = |set| {
            [
                (format!("second.{set}"), width, Incremental::SECOND),
                (format!("output.{set}"), Incremental::SECOND + 4, 1),
            ]
        };
        [("first".into(), 4 * squares, width)].into_iter().chain((0..Incremental::SETS).flat_map(of_set)).collect()
    }
}
