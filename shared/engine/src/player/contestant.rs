//! A player with its genomes.

use std::sync::Arc;

use blondie_draughts::Variant;

use crate::network::{Genome, Kind, Perturbation, WeightFile};
use crate::spec::{Player, PlayerError, PlayerSource, PlayerSpec, Sampling, SearchSettings};

/// The positions that `master` searches for a move.
const MASTERS_NODES: u32 = 100_000;

/// A player, with its genome if it is a network. Cloning shares the data, since a round has one in each of many games.
#[derive(Clone, Debug)]
pub struct Contestant(Arc<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    player: Player,
    genome: Option<Genome>,
    /// The evaluator of a tree search, whose `genome` is its policy.
    evaluator: Option<Genome>,
    noise: Option<(Genome, Perturbation)>,
}

impl PartialEq for Contestant {
    fn eq(&self, other: &Self) -> bool {
        self.0.player == other.0.player && self.genomes().eq(other.genomes())
    }
}

impl Eq for Contestant {}

impl Contestant {
    /// A network must come with a genome, and any other player without.
    pub fn new(player: Player, genome: Option<Genome>) -> Result<Self, PlayerError> {
        Self::with_genomes(player, genome.as_slice())
    }

    /// A player with the genomes that its kind needs. For a tree search those are a policy and then an evaluator.
    pub fn with_genomes(player: Player, genomes: &[Genome]) -> Result<Self, PlayerError> {
        let kinds: Vec<Kind> = genomes.iter().map(|genome| genome.architecture().kind()).collect();
        let fits = match player {
            Player::Network(_) => matches!(kinds[..], [kind] if kind.searches()),
            Player::Mcts(_) => {
                matches!(kinds[..], [policy, kind] if policy.is_policy() && kind.searches())
                    && genomes[1].architecture().variant() == Variant::english()
            }
            Player::Scorer => matches!(kinds[..], [Kind::Scorer { .. }]),
            Player::Policy(_) => matches!(kinds[..], [kind] if kind.is_policy()),
            Player::Random | Player::Heuristic | Player::Material(_) | Player::External(_) => kinds.is_empty(),
        };
        let [genome, evaluator] = [0, 1].map(|place| genomes.get(place).cloned());
        if fits {
            Ok(Self(Arc::new(Parts { player, genome, evaluator, noise: None })))
        } else {
            Err(PlayerError::Genome)
        }
    }

    /// A player that needs no file, by its name and options: a fixed opponent, `champion`, `master`, `policy` or
    /// `mcts`. The last two play English checkers on any `variant`.
    pub fn built_in(name: &str, variant: Variant) -> Result<Self, PlayerError> {
        Self::built_in_as(&PlayerSpec::parse(name)?, variant)
    }

    /// [`Self::built_in`] for a name that has been read.
    pub fn built_in_as(spec: &PlayerSpec, variant: Variant) -> Result<Self, PlayerError> {
        match spec.source {
            PlayerSource::Champion => WeightFile::champion_of(variant)?.contestant().with_options(&spec.options),
            PlayerSource::Master(edition) => {
                WeightFile::master(variant, edition)?.contestant().with_options(&spec.options)
            }
            PlayerSource::Policy(None) => {
                WeightFile::policy(spec.policy_edition).contestant().with_options(&spec.options)
            }
            PlayerSource::Mcts { .. } => Self::with_genomes(
                spec.player()?,
                &[WeightFile::policy(spec.policy_edition).genome, WeightFile::champion().genome],
            ),
            _ => Self::new(spec.player()?, None),
        }
    }

    /// A genome that searches with these settings, if it is of a kind that searches. A policy plays greedily.
    pub fn network(genome: Genome, search: SearchSettings) -> Self {
        let player = match genome.architecture().kind() {
            Kind::Layered | Kind::Linear | Kind::NTuple | Kind::Incremental | Kind::Model { .. } => {
                Player::Network(search)
            }
            Kind::Scorer { .. } => Player::Scorer,
            Kind::Policy(_) | Kind::Afterstate => Player::Policy(Sampling::default()),
        };
        Self(Arc::new(Parts { player, genome: Some(genome), evaluator: None, noise: None }))
    }

    /// A network with noise added to its genome. Any other player stays as it is.
    #[must_use]
    pub fn perturbed(self, perturbation: Perturbation) -> Self {
        let genome = self.0.genome.as_ref().map(|base| perturbation.apply(base));
        let noise = self.0.genome.clone().map(|base| (base, perturbation));
        Self(Arc::new(Parts { genome, noise, ..Arc::unwrap_or_clone(self.0) }))
    }

    /// The genome that the contestant was made from, and the noise that was added to that, if any.
    pub fn base_and_noise(&self) -> Option<(&Genome, Option<Perturbation>)> {
        let perturbed = self.0.noise.as_ref().map(|(base, perturbation)| (base, Some(*perturbation)));
        perturbed.or(self.0.genome.as_ref().map(|genome| (genome, None)))
    }

    /// How the contestant chooses moves.
    pub fn player(&self) -> Player {
        self.0.player
    }

    /// The genome, if the contestant is a network.
    pub fn genome(&self) -> Option<&Genome> {
        self.0.genome.as_ref()
    }

    /// All the contestant's genomes, as [`Self::with_genomes`] takes them.
    pub fn genomes(&self) -> impl Iterator<Item = &Genome> {
        self.0.genome.iter().chain(&self.0.evaluator)
    }

    /// The genomes that a worker needs to make the contestant: [`Self::genomes`], but before any noise.
    pub fn sources(&self) -> impl Iterator<Item = &Genome> {
        self.base_and_noise().map(|(base, _)| base).into_iter().chain(&self.0.evaluator)
    }

    /// The name of the user's model that judges for the contestant, if one does. Such a contestant plays only in a [`crate::Lane`].
    pub fn model(&self) -> Option<&str> {
        self.genomes().find_map(|genome| genome.architecture().model())
    }

    /// Refuses a player that the engine cannot play for by itself.
    pub fn without_model(self) -> Result<Self, PlayerError> {
        if let Some(name) = self.model() { Err(PlayerError::Model(name.into())) } else { Ok(self) }
    }

    /// The variant that the contestant plays, unless it plays any.
    pub fn variant(&self) -> Option<Variant> {
        self.0.genome.as_ref().map(|genome| genome.architecture().variant())
    }

    /// This contestant with some options of its player changed: see [`Player::with_options`].
    pub fn with_options(self, options: &str) -> Result<Self, PlayerError> {
        Ok(self.playing_as(self.0.player.with_options(options)?))
    }

    /// Whether the contestant is its variant's `master`, with any search. Where none is built in, any network of self-play is.
    pub fn is_master(&self) -> bool {
        self.genome().is_some_and(|own| match WeightFile::master_of(own.architecture().variant()) {
            Ok(master) => *own == master.genome,
            Err(_) => own.architecture().kind() == Kind::Incremental,
        })
    }

    /// This contestant with the search that `master` has without options, if it is one that searches.
    #[must_use]
    pub fn searching_as_master(self) -> Self {
        let search = SearchSettings::new(1, true).map(|exact| exact.within_nodes(MASTERS_NODES).selectively());
        search.map_or(self.clone(), |search| self.with_search(search))
    }

    /// This contestant with another search, if it is one that searches by minimax.
    #[must_use]
    pub fn with_search(self, search: SearchSettings) -> Self {
        self.playing_as(self.0.player.with_search(search))
    }

    fn playing_as(&self, player: Player) -> Self {
        Self(Arc::new(Parts { player, ..Parts::clone(&self.0) }))
    }
}

impl WeightFile {
    /// The network as a player.
    pub fn contestant(&self) -> Contestant {
        Contestant::network(self.genome.clone(), self.search)
    }
}
