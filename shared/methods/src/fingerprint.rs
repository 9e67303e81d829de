//! Tells one model of a user's from another, by the values that each gives for fixed weights and boards.
//!
//! A function's name or code would not do: its values also depend on closures, globals and files. The values are kept whole, and
//! not as a hash, since their last bits differ between machines. Fingerprints are stored, so the probes never change.

use blondie_draughts::{DrawRules, Game, Variant, with_variant};
use blondie_engine::{Architecture, Genome, Random};

/// The boards come from so many random games, evenly from the first ply to the last.
const GAMES: usize = 8;
const BOARDS_A_GAME: usize = 12;
const BOARDS: usize = GAMES * BOARDS_A_GAME;

/// Each probe has its weights in one of these ranges. A model may take only positive ones, or saturate on large ones.
const RANGES: [(f64, f64); 3] = [(-0.1, 0.1), (-1.0, 1.0), (0.0, 1.0)];

/// The weights and the boards on which a model is tried.
pub struct Probes {
    genomes: Vec<Genome>,
    boards: Vec<i8>,
}

fn boards<V: Variant>() -> Vec<i8> {
    let mut random = Random::new(0, 0, "probe boards", 0);
    let mut cells = Vec::new();
    for _ in 0..GAMES {
        let mut game = Game::<V>::new(DrawRules::new(100, false));
        while game.ending().is_none() {
            game.play(random.below(game.legal().len()));
        }
        let before_the_end = game.line().len() - 2;
        (1..=BOARDS_A_GAME)
            .for_each(|step| game.line()[before_the_end * step / BOARDS_A_GAME].append_cells(&mut cells));
    }
    cells
}

impl Probes {
    /// The probes for models of this size and variant.
    pub fn new(architecture: &Architecture) -> Self {
        let mut random = Random::new(0, 0, "probe weights", 0);
        let genome = |(low, high): (f64, f64)| {
            let weight = |_| (low + (high - low) * random.uniform()) as f32;
            let weights = Vec::from_iter((0..architecture.weight_count()).map(weight));
            Genome::new(architecture, 0.0, &weights).expect("the weights are within range")
        };
        Self { genomes: RANGES.map(genome).into(), boards: with_variant!(architecture.variant(), V => boards::<V>()) }
    }

    /// The architecture that the probes are for.
    pub fn architecture(&self) -> &Architecture {
        self.genomes[0].architecture()
    }

    /// Tries a model. `judge` fills in the values of some boards, and says whether it could.
    pub fn take(&self, mut judge: impl FnMut(&Genome, &[i8], &mut [f32]) -> bool) -> Fingerprint {
        let probe = |genome| {
            let mut tries = [[0.0; BOARDS]; 2];
            if !tries.iter_mut().all(|values| judge(genome, &self.boards, values)) {
                return [f32::INFINITY; BOARDS];
            }
            if agree(&tries[0], &tries[1], Fingerprint::ONE_PROGRAM / 10.0) { tries[0] } else { [f32::NAN; BOARDS] }
        };
        Fingerprint(self.genomes.iter().flat_map(probe).collect())
    }
}

/// A model's values for the [`Probes`]. They are infinite for a probe on which the model failed, and NaN for one on which it gave
/// other values the second time.
#[derive(Clone, Debug, PartialEq)]
pub struct Fingerprint(Vec<f32>);

fn agree(known: &[f32], found: &[f32], tolerance: f32) -> bool {
    let limit = tolerance * known.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let is_near = |(known, found): (&f32, &f32)| !known.is_finite() || found.is_nan() || (known - found).abs() <= limit;
    known.iter().zip(found).all(is_near)
}

impl Fingerprint {
    /// How far a value may be off when a program runs again, as a share of its probe's largest. It allows for another order of sums.
    pub const ONE_PROGRAM: f32 = 2e-5;

    /// How far a worker's value may be off. It allows for the shorter numbers of a GPU.
    pub const ANOTHER_MACHINE: f32 = 2e-3;

    /// Whether the model that gave `found` is the one that gave this fingerprint.
    pub fn is_matched_by(&self, found: &Self, tolerance: f32) -> bool {
        self.0.chunks(BOARDS).zip(found.0.chunks(BOARDS)).all(|(known, found)| agree(known, found, tolerance))
    }

    /// The values, little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    /// Reads [`Self::to_bytes`], if the length is right.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let values = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
        (bytes.len() == 4 * BOARDS * RANGES.len()).then(|| Self(values.collect()))
    }
}

/// The model that a run's games need.
#[derive(Clone, Debug, Default)]
pub struct RunModel {
    /// The run's name.
    pub run: String,
    /// A run that was not started from Python has none, and takes any model of the right name.
    pub fingerprint: Option<Fingerprint>,
}

#[cfg(test)]
mod tests {
    use blondie_draughts::VariantName;

    use super::*;

    fn probes(variant: VariantName) -> Probes {
        Probes::new(&Architecture::of_model(variant, "model", 1).unwrap())
    }

    /// The fingerprint of a model that counts pieces, with this worth for a king.
    fn counting(probes: &Probes, king: f32) -> Fingerprint {
        probes.take(|genome, boards, values| {
            let worth = |&cell: &i8| f32::from(cell.signum()) * if cell.abs() == 2 { king } else { 1.0 };
            for (value, board) in values.iter_mut().zip(boards.chunks(boards.len() / BOARDS)) {
                *value = genome.weights().sum::<f32>() * board.iter().map(worth).sum::<f32>();
            }
            true
        })
    }

    #[test]
    fn a_small_change_of_the_kings_worth_shows_in_every_variant_and_rounding_does_not() {
        for variant in VariantName::ALL {
            let probes = probes(variant);
            let known = counting(&probes, 1.5);
            assert!(known.is_matched_by(&counting(&probes, 1.500001), Fingerprint::ONE_PROGRAM));
            assert!(!known.is_matched_by(&counting(&probes, 1.501), Fingerprint::ONE_PROGRAM), "{variant}");
            assert!(!known.is_matched_by(&counting(&probes, 1.6), Fingerprint::ANOTHER_MACHINE), "{variant}");
        }
    }

    #[test]
    fn a_probe_that_failed_or_did_not_repeat_proves_nothing_but_a_new_failure_does() {
        let probes = probes(VariantName::English);
        let sound = counting(&probes, 1.5);
        let failing = probes.take(|_, _, _| false);
        let mut calls = 0.0;
        let noisy = probes.take(|_, _, values| {
            calls += 1.0;
            values.fill(calls);
            true
        });
        let matches = |known: &Fingerprint, found| known.is_matched_by(found, Fingerprint::ONE_PROGRAM);
        assert!(matches(&failing, &sound) && matches(&noisy, &sound) && matches(&noisy, &noisy));
        assert!(!matches(&sound, &failing));
    }

    #[test]
    fn the_probes_never_change() {
        let mut hasher = blake3::Hasher::new();
        VariantName::ALL.iter().for_each(|&variant| _ = hasher.update(&counting(&probes(variant), 1.5).to_bytes()));
        assert_eq!(&hasher.finalize().to_hex()[..16], "792b6e08f2917a44");
    }
}
