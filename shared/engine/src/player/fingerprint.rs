//! Tells one model of a user's from another, by the values that each gives for fixed weights and boards.
//!
//! A function's name or code would not do: its values also depend on closures, globals and files. The values are kept whole, and
//! not as a hash, since their last bits differ between machines. Fingerprints are stored, so the probes never change.

use blondie_draughts::{DrawRules, Game, Variant};

use crate::network::{Architecture, Genome};
use crate::random::Random;

/// The boards come from so many random games, evenly from the first ply to the last.
const GAMES: usize = 8;
const BOARDS_A_GAME: usize = 12;
const BOARDS: usize = GAMES * BOARDS_A_GAME;

/// Each probe's least and greatest size of a weight, and whether a weight may be negative. A model may take only positive
/// weights, saturate on large ones, or differ from another only on those.
const RANGES: [(f64, f64, bool); 4] = [(0.0, 0.1, true), (0.0, 1.0, true), (0.0, 1.0, false), (1.0, 8.0, true)];

/// The weights and the boards on which a model is tried.
pub struct Probes {
    genomes: Vec<Genome>,
    boards: Vec<i8>,
}

fn boards(variant: Variant) -> Vec<i8> {
    let mut random = Random::new(0, 0, "probe boards", 0);
    let mut cells = Vec::new();
    for _ in 0..GAMES {
        let mut game = Game::new(variant, DrawRules::new(100, false));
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
        let genome = |(least, greatest, is_signed): (f64, f64, bool)| {
            let weight = |_| {
                let size = (least + (greatest - least) * random.uniform()) as f32;
                if is_signed && random.below(2) == 0 { -size } else { size }
            };
            let weights = Vec::from_iter((0..architecture.weight_count()).map(weight));
            Genome::new(architecture, 0.0, &weights).expect("the weights are within range")
        };
        Self { genomes: RANGES.map(genome).into(), boards: boards(architecture.variant()) }
    }

    /// The architecture that the probes are for.
    pub fn architecture(&self) -> &Architecture {
        self.genomes[0].architecture()
    }

    /// Tries a model. `judge` fills in the values of some boards.
    pub fn try_on<E>(&self, mut judge: impl FnMut(&Genome, &[i8], &mut [f32]) -> Result<(), E>) -> Trial<E> {
        let probe = |genome| {
            let mut tries = [[0.0; BOARDS]; 2];
            match tries.iter_mut().try_for_each(|values| judge(genome, &self.boards, values)) {
                Ok(()) => (Answer { values: tries[0], noise: largest_difference(&tries[0], &tries[1]) }, None),
                Err(error) => (Answer { values: [0.0; BOARDS], noise: f32::INFINITY }, Some(error)),
            }
        };
        let (answers, errors) = self.genomes.iter().map(probe).unzip();
        Trial { fingerprint: Fingerprint(answers), errors }
    }
}

/// What a model has made of the [`Probes`].
pub struct Trial<E> {
    /// The model's fingerprint.
    pub fingerprint: Fingerprint,
    /// The model's error on each probe, if it had one.
    errors: Vec<Option<E>>,
}

impl<E> Trial<E> {
    /// The model's first error on a probe that the model of the `known` fingerprint could answer.
    pub fn new_error(self, known: &Fingerprint) -> Option<E> {
        self.errors.into_iter().zip(&known.0).find_map(|(error, known)| error.filter(|_| !known.has_failed()))
    }
}

/// A model's values for one probe.
#[derive(Clone, Debug, PartialEq)]
struct Answer {
    values: [f32; BOARDS],
    /// The most by which a value differed in a second try. It is infinite if the model failed.
    noise: f32,
}

fn largest_difference(one: &[f32; BOARDS], other: &[f32; BOARDS]) -> f32 {
    one.iter().zip(other).map(|(one, other)| (one - other).abs()).fold(0.0, f32::max)
}

impl Answer {
    fn has_failed(&self) -> bool {
        self.noise.is_infinite()
    }

    fn is_matched_by(&self, found: &Self, tolerance: f32) -> bool {
        // The noise of a third try is rarely over twice the largest of two earlier ones.
        let noise = if self.noise > 0.0 { 2.0 * (self.noise + found.noise) } else { 0.0 };
        let limit = tolerance * largest_difference(&self.values, &[0.0; BOARDS]) + noise;
        self.has_failed() || !found.has_failed() && largest_difference(&self.values, &found.values) <= limit
    }
}

/// A model's answer to each of the [`Probes`].
#[derive(Clone, Debug, PartialEq)]
pub struct Fingerprint(Vec<Answer>);

impl Fingerprint {
    /// How far a value may be off when a program runs again, as a share of its probe's largest. It allows for another order of sums.
    pub const ONE_PROGRAM: f32 = 2e-5;

    /// How far a worker's value may be off. It allows for the shorter numbers of a GPU.
    pub const ANOTHER_MACHINE: f32 = 2e-3;

    /// Whether the model that gave `found` is the one that gave this fingerprint.
    pub fn is_matched_by(&self, found: &Self, tolerance: f32) -> bool {
        self.0.iter().zip(&found.0).all(|(known, found)| known.is_matched_by(found, tolerance))
    }

    /// Each probe's noise and then its values, little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        let numbers = self.0.iter().flat_map(|answer| std::iter::once(answer.noise).chain(answer.values));
        numbers.flat_map(f32::to_le_bytes).collect()
    }

    /// Reads [`Self::to_bytes`], if the length is right.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let numbers = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        let answer = |&[noise, values @ ..]: &[f32; 1 + BOARDS]| Answer { values, noise };
        (bytes.len() == 4 * (1 + BOARDS) * RANGES.len())
            .then(|| Self(numbers.as_chunks().0.iter().map(answer).collect()))
    }
}

#[cfg(test)]
mod tests {
    use blondie_draughts::Variant;

    use super::*;

    fn probes(variant: Variant) -> Probes {
        Probes::new(&Architecture::of_model(variant, "model", 1).unwrap())
    }

    /// The fingerprint of a model that counts pieces, with this worth for a king, and adds some noise.
    fn noisy(probes: &Probes, king: f32, mut noise: impl FnMut() -> f32) -> Fingerprint {
        let trial = probes.try_on(|genome, boards, values| {
            let worth = |&cell: &i8| f32::from(cell.signum()) * if cell.abs() == 2 { king } else { 1.0 };
            for (value, board) in values.iter_mut().zip(boards.chunks(boards.len() / BOARDS)) {
                *value = genome.weights().sum::<f32>() * board.iter().map(worth).sum::<f32>() + noise();
            }
            Ok::<_, ()>(())
        });
        trial.fingerprint
    }

    fn counting(probes: &Probes, king: f32) -> Fingerprint {
        noisy(probes, king, || 0.0)
    }

    #[test]
    fn a_small_change_of_the_kings_worth_shows_in_every_variant_and_rounding_does_not() {
        for variant in Variant::shipped().into_iter().filter(|own| own.goal != blondie_draughts::rules::Goal::FirstKing)
        {
            let probes = probes(variant);
            let known = counting(&probes, 1.5);
            assert!(known.is_matched_by(&counting(&probes, 1.500001), Fingerprint::ONE_PROGRAM));
            assert!(!known.is_matched_by(&counting(&probes, 1.501), Fingerprint::ONE_PROGRAM), "{variant}");
            assert!(!known.is_matched_by(&counting(&probes, 1.6), Fingerprint::ANOTHER_MACHINE), "{variant}");
        }
    }

    #[test]
    fn a_probe_that_failed_proves_nothing_but_a_new_failure_does() {
        let probes = probes(Variant::english());
        let sound = counting(&probes, 1.5);
        let failing = || probes.try_on(|_, _, _| Err("why"));
        assert!(failing().fingerprint.is_matched_by(&sound, Fingerprint::ONE_PROGRAM));
        assert!(!sound.is_matched_by(&failing().fingerprint, Fingerprint::ONE_PROGRAM));
        assert_eq!([&sound, &failing().fingerprint].map(|known| failing().new_error(known)), [Some("why"), None]);
    }

    #[test]
    fn a_noisy_model_is_always_itself_and_a_change_beyond_its_noise_shows() {
        let probes = probes(Variant::english());
        let mut random = Random::new(1, 0, "noise", 0);
        let mut draw = || {
            let mut normal = [0.0];
            random.fill_normal(&mut normal);
            0.05 * normal[0]
        };
        let known = Fingerprint::from_bytes(&noisy(&probes, 1.5, &mut draw).to_bytes()).unwrap();
        let matches = |found: Fingerprint| known.is_matched_by(&found, Fingerprint::ONE_PROGRAM);
        assert!((0..500).all(|_| matches(noisy(&probes, 1.5, &mut draw))));
        assert!(!matches(noisy(&probes, 3.0, &mut draw)));
        assert!(!counting(&probes, 1.5).is_matched_by(&known, Fingerprint::ONE_PROGRAM));
    }

    #[test]
    fn the_probes_never_change() {
        let mut hasher = blake3::Hasher::new();
        Variant::shipped()[..6]
            .iter()
            .for_each(|&variant| _ = hasher.update(&counting(&probes(variant), 1.5).to_bytes()));
        assert_eq!(&hasher.finalize().to_hex()[..16], "1073eca3875e6e11");
    }
}
