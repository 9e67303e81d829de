//! The shape of a network.

use blondie_draughts::{Square, Variant};

use super::{Activation, PolicyShape, Tuple};

/// The layers of a network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Architecture {
    pub(super) kind: Kind,
    pub(super) variant: Variant,
    pub(super) inputs: Inputs,
    pub(super) subsquares: Vec<u32>,
    pub(super) hidden: Vec<u32>,
    pub(super) tuples: Vec<Tuple>,
    /// Whether a user has turned off the piece difference of a kind that has one.
    pub(super) lacks_piece_difference: bool,
    /// The name of a [`Kind::Model`]. Any other kind has none.
    pub(super) model: Option<Box<str>>,
}

/// What a network does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Judges the leaves of a search. The squares feed an optional spatial layer, then dense hidden layers, then one
    /// output, which the piece difference also feeds.
    Layered,
    /// Judges the leaves of a search. The squares and the piece difference feed the output, which has no bias.
    Linear,
    /// Judges the leaves of a search. Each [`Tuple`] adds a weight for the board as the player sees it, and takes one off for
    /// the board as the opponent sees it. The piece difference also feeds the output.
    NTuple,
    /// Scores each legal move, without a search. The move and the boards of the player's latest turns feed dense
    /// hidden layers, and then one linear output.
    Scorer {
        /// How many boards.
        history: u32,
        /// The activation of the hidden layers.
        activation: Activation,
    },
    /// Gives each hop of English checkers its chance of being played, by inception and highway layers over the board.
    Policy(PolicyShape),
    /// Gives each legal hop of English checkers its chance of being played, from the board that it leaves. See [`crate::Afterstates`].
    Afterstate,
    /// Judges the leaves of a search, for the side to move. The pieces feed a wide layer of integers that follows the
    /// moves by differences, then a narrow one, and then one output, which the counts of the pieces also feed.
    Incremental,
    /// Judges the leaves of a search, for the side to move, by a [`crate::Model`] of the user's own.
    Model {
        /// How many weights the model takes.
        size: u32,
    },
}

impl Kind {
    /// Whether the network judges the leaves of a search.
    pub fn searches(self) -> bool {
        self.takes_piece_difference() || matches!(self, Self::Incremental | Self::Model { .. })
    }

    /// Whether the network gives hops their chances.
    pub fn is_policy(self) -> bool {
        matches!(self, Self::Policy(_) | Self::Afterstate)
    }

    /// Whether the piece difference feeds the output, unless that is turned off.
    pub fn takes_piece_difference(self) -> bool {
        matches!(self, Self::Layered | Self::Linear | Self::NTuple)
    }
}

/// How the first layer reads a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    /// As one number: 1 for an own man, K for an own king, and the negatives for the opponent's.
    Signed,
    /// As four that are 1 or 0: for an own man, an own king, the opponent's man and the opponent's king.
    Pieces,
}

impl Inputs {
    /// `signed` or `pieces`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Signed => "signed",
            Self::Pieces => "pieces",
        }
    }

    /// The inverse of [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Signed, Self::Pieces].into_iter().find(|inputs| inputs.name() == name)
    }

    /// How many inputs a square is.
    pub fn per_square(self) -> usize {
        match self {
            Self::Signed => 1,
            Self::Pieces => 4,
        }
    }
}

/// Why some layers are not an [`Architecture`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum ArchitectureError {
    #[error("a network has 1 to {} hidden layers of 1 to {} nodes", Architecture::MAX_HIDDEN, Architecture::MAX_WIDTH)]
    Hidden,
    #[error("the sizes of subsquares must ascend, from 2 to at most {0}")]
    Subsquares(u32),
    #[error(
        "a move-scoring network reads 1 to 16 boards, and has 1 to 8 hidden layers of 1 to 2048 nodes and at most 2 million weights"
    )]
    Scorer,
    #[error(
        "a policy network has 1 to 16 inception layers with 1 to 4 kernels of 1 to 64 filters, up to 8 highway layers, and at most 100 million weights"
    )]
    Policy,
    #[error(
        "an afterstate policy has a first layer of a multiple of 32 nodes up to 4096, and then 1 to 4 layers of a multiple of 8 up to 256"
    )]
    Afterstate,
    #[error("a self-play network has two hidden layers: a multiple of 64 nodes up to 1024, and then 16")]
    Incremental,
    #[error(
        "a model has at most {} weights, and a name of 1 to 64 bytes with no control character",
        Architecture::MAX_MODEL_SIZE
    )]
    Model,
    #[error(
        "tuples are written as straight:LENGTH, snakes:COUNTxLENGTH, or lists of squares such as [[1, 5], [2, 6, 9]]"
    )]
    TupleText,
    #[error(
        "an n-tuple network has 1 to 256 tuples of 1 to 8 squares that fit on its board, and at most 2 million weights; a tuple of N squares has 5^N"
    )]
    Tuples,
    #[error("the tuple {0:?} must have different squares, from 1 to {1}")]
    TupleSquares(Vec<u32>, u32),
}

impl Architecture {
    /// The most weights of a user's model. They fit in one message between a coordinator and a worker.
    pub const MAX_MODEL_SIZE: u32 = 2_000_000;

    const MAX_HIDDEN: usize = 4;
    const MAX_WIDTH: u32 = 256;

    /// A spatial node for each N×N subsquare with N in `subsquares` (no spatial layer if there is none), then dense
    /// layers of the widths in `hidden`.
    pub fn new(variant: Variant, subsquares: &[u32], hidden: &[u32]) -> Result<Self, ArchitectureError> {
        let side = variant.board.side;
        if !subsquares.is_sorted_by(|a, b| a < b) || subsquares.iter().any(|size| !(2..=side).contains(size)) {
            return Err(ArchitectureError::Subsquares(side));
        }
        let widths_fit = hidden.iter().all(|width| (1..=Self::MAX_WIDTH).contains(width));
        if !(1..=Self::MAX_HIDDEN).contains(&hidden.len()) || !widths_fit {
            return Err(ArchitectureError::Hidden);
        }
        Ok(Self { kind: Kind::Layered, subsquares: subsquares.into(), hidden: hidden.into(), ..Self::linear(variant) })
    }

    /// A weight for each input, and one for the piece difference.
    pub fn linear(variant: Variant) -> Self {
        Self {
            kind: Kind::Linear,
            variant,
            inputs: Inputs::Signed,
            subsquares: Vec::new(),
            hidden: Vec::new(),
            tuples: Vec::new(),
            lacks_piece_difference: false,
            model: None,
        }
    }

    /// A model of the user's own, which is known only by its `name`.
    pub fn of_model(variant: Variant, name: &str, size: u32) -> Result<Self, ArchitectureError> {
        if size > Self::MAX_MODEL_SIZE || !(1..=64).contains(&name.len()) || name.contains(char::is_control) {
            return Err(ArchitectureError::Model);
        }
        Ok(Self { kind: Kind::Model { size }, model: Some(name.into()), ..Self::linear(variant) })
    }

    /// The model's name, if the network is a model of the user's own.
    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    /// [`Self::linear`] without any layers, and else [`Self::new`].
    pub fn evaluator(variant: Variant, subsquares: &[u32], hidden: &[u32]) -> Result<Self, ArchitectureError> {
        match (subsquares, hidden) {
            ([], []) => Ok(Self::linear(variant)),
            _ => Self::new(variant, subsquares, hidden),
        }
    }

    /// What the network does.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// These layers on other inputs than [`Inputs::Signed`].
    #[must_use]
    pub fn with_inputs(self, inputs: Inputs) -> Self {
        Self { inputs, ..self }
    }

    /// This network with or without the piece difference, if its kind takes that.
    #[must_use]
    pub fn with_piece_difference(self, is_wanted: bool) -> Self {
        Self { lacks_piece_difference: !is_wanted && self.kind.takes_piece_difference(), ..self }
    }

    /// Whether the piece difference feeds the output. Its weight is then a genome's last.
    pub fn has_piece_difference(&self) -> bool {
        self.kind.takes_piece_difference() && !self.lacks_piece_difference
    }

    /// Whether the network is of a kind that takes the piece difference, and has none.
    pub fn lacks_piece_difference(&self) -> bool {
        self.lacks_piece_difference
    }

    /// How the first layer reads a square.
    pub fn inputs(&self) -> Inputs {
        self.inputs
    }

    /// The variant that the network plays.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The sizes of the subsquares that have a spatial node.
    pub fn subsquares(&self) -> &[u32] {
        &self.subsquares
    }

    /// The widths of the dense hidden layers.
    pub fn hidden(&self) -> &[u32] {
        &self.hidden
    }

    /// The squares that feed each node of the first layer. Spatial nodes come by size, then row, then column.
    pub(crate) fn receptive_fields(&self) -> Vec<Vec<Square>> {
        let board = self.variant.board;
        if self.subsquares.is_empty() {
            return vec![Square::all(board).collect(); self.widths()[0]];
        }
        let covered = |window: (u32, u32, u32)| {
            let (size, top, left) = window;
            Square::all(board).filter(move |square| {
                let (row, column) = square.coordinates(board);
                (top..top + size).contains(&row) && (left..left + size).contains(&column)
            })
        };
        self.windows(board.side).map(|window| covered(window).collect()).collect()
    }

    /// Each subsquare as its size, top row and left column.
    fn windows(&self, side: u32) -> impl Iterator<Item = (u32, u32, u32)> {
        self.subsquares.iter().flat_map(move |&size| {
            (0..=side - size).flat_map(move |top| (0..=side - size).map(move |left| (size, top, left)))
        })
    }

    /// How many numbers describe a board.
    pub(crate) fn input_count(&self) -> usize {
        self.inputs.per_square() * self.variant.board.squares as usize
    }

    /// The number of nodes in each layer, the output included.
    pub fn widths(&self) -> Vec<usize> {
        let spatial = self.windows(self.variant.board.side).count();
        let hidden = self.hidden.iter().map(|&width| width as usize);
        (spatial > 0).then_some(spatial).into_iter().chain(hidden).chain([1]).collect()
    }

    /// The number of weights, biases included.
    pub fn weight_count(&self) -> usize {
        let of_difference = usize::from(self.has_piece_difference());
        match self.kind {
            Kind::Layered => self.layered_weights() + of_difference,
            Kind::Linear => self.input_count() + of_difference,
            Kind::NTuple => self.table_weights() + of_difference,
            Kind::Scorer { .. } | Kind::Policy(_) | Kind::Afterstate | Kind::Incremental | Kind::Model { .. } => {
                self.matrices().last().map_or(0, |last| last.bias_range().end)
            }
        }
    }

    /// For each node its inputs and a bias.
    fn layered_weights(&self) -> usize {
        let side = self.variant.board.side;
        let widths = self.widths();
        // Half of a subsquare is playable, and the odd square left over is if the corner is.
        let playable = |(size, top, left): (u32, u32, u32)| (size * size + (top + left) % 2) as usize / 2;
        let links = match self.subsquares[..] {
            [] => widths[0] * (side * side / 2) as usize,
            _ => self.windows(side).map(playable).sum(),
        };
        links * self.inputs.per_square()
            + widths[0]
            + widths.windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_networks_have_their_published_sizes() {
        let dense = Architecture::new(Variant::english(), &[], &[40, 10]).unwrap();
        assert_eq!((dense.widths(), dense.weight_count()), (vec![40, 10, 1], 1742));
        let spatial = Architecture::new(Variant::english(), &[3, 4, 5, 6, 7, 8], &[40, 10]).unwrap();
        assert_eq!((spatial.widths(), spatial.weight_count()), (vec![91, 40, 10, 1], 5047));
        assert_eq!(dense.with_piece_difference(false).weight_count(), 1741);
        assert_eq!(Architecture::linear(Variant::english()).weight_count(), 33);
        assert_eq!(spatial.receptive_fields().iter().map(|field| field.len() + 1).sum::<usize>(), 945);
    }

    #[test]
    fn the_count_follows_the_fields_for_every_size() {
        for size in 2..=8 {
            let architecture = Architecture::new(Variant::english(), &[size], &[1]).unwrap();
            let fields = architecture.receptive_fields();
            let first: usize = fields.iter().map(|field| field.len() + 1).sum();
            assert_eq!(architecture.weight_count(), first + (fields.len() + 1) + 2 + 1);
        }
    }
}
