//! What describes a move scorer or a policy network, beside the widths of its layers.

/// What a move scorer's hidden nodes do with their sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// The sum, or 0 if that is negative.
    Relu,
    /// The logistic function.
    Sigmoid,
}

impl Activation {
    /// Every activation. A genome stores its activation's place here.
    pub(crate) const ALL: [Self; 2] = [Self::Relu, Self::Sigmoid];

    /// `relu` or `sigmoid`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Relu => "relu",
            Self::Sigmoid => "sigmoid",
        }
    }

    /// The inverse of [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|activation| activation.name() == name)
    }
}

/// The sizes of a policy network. Its board is 8 rows of 4 squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PolicyShape {
    /// Inception layers.
    pub inceptions: u32,
    /// Each inception layer has kernels from 1×1 up to this size.
    pub kernels: u32,
    /// Filters of each kernel.
    pub filters: u32,
    /// Highway layers, as wide as the flattened inception layers.
    pub highways: u32,
}

/// One cell of one kernel of an inception layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tap {
    /// The first channel that the cell adds to.
    pub channel: usize,
    /// The squares that the cell adds to, from 0, each with the square that it reads there. Off the board it reads zero.
    pub links: Vec<(usize, usize)>,
}

impl PolicyShape {
    /// The squares of the network's board.
    pub const SQUARES: usize = 32;
    /// The network's outputs: four directions from each square.
    pub const HOPS: usize = 4 * Self::SQUARES;

    /// The inputs of an afterstate policy: 28 planes of the board, and the hop.
    pub const AFTERSTATE_INPUTS: usize = 28 * Self::SQUARES + Self::HOPS;

    /// The channels that an inception layer gives.
    pub fn channels(self) -> usize {
        (self.kernels * self.filters) as usize
    }

    /// The width of a highway layer.
    pub fn width(self) -> usize {
        self.channels() * Self::SQUARES
    }

    /// An inception layer is one matrix, with `filters` outputs for each of these. First comes the cell of each kernel
    /// that reads its own square, and has the bias. The other cells follow by kernel, row and column.
    pub fn taps(self) -> Vec<Tap> {
        let offsets = |size: i32| -(size - 1) / 2..=size / 2;
        let mut cells: Vec<(i32, i32, i32)> = (1..=self.kernels as i32)
            .flat_map(|size| offsets(size).flat_map(move |down| offsets(size).map(move |right| (size, down, right))))
            .collect();
        cells.sort_by_key(|&(_, down, right)| (down, right) != (0, 0));
        let tap = |(size, down, right): (i32, i32, i32)| {
            let is_on_board =
                |square: &i32| (0..8).contains(&(square / 4 + down)) && (0..4).contains(&(square % 4 + right));
            let links =
                (0..32).filter(is_on_board).map(|square| (square as usize, (square + 4 * down + right) as usize));
            Tap { channel: (size as usize - 1) * self.filters as usize, links: links.collect() }
        };
        cells.into_iter().map(tap).collect()
    }
}
