//! Everything that decides one game.

use blondie_draughts::{DrawRules, Game, GameRecord, Opening, ReplayError, VariantName, with_variant};

use crate::{Genome, Kind, Perturbation, Player, PlayerError, Sampling};

/// A player, with its genome if it is a network.
#[derive(Clone, Debug)]
pub struct Contestant {
    player: Player,
    genome: Option<Genome>,
    /// The evaluator of a tree search, whose `genome` is its policy.
    evaluator: Option<Genome>,
    recipe: Option<(Genome, Perturbation)>,
}

impl PartialEq for Contestant {
    fn eq(&self, other: &Self) -> bool {
        self.player == other.player && self.genomes().eq(other.genomes())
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
        let fits = match (player, &kinds[..]) {
            (Player::Network(_), [kind]) => kind.searches(),
            (Player::Mcts(_), [Kind::Policy(_), kind]) => {
                kind.searches() && genomes[1].architecture().variant() == VariantName::English
            }
            (Player::Scorer, [Kind::Scorer { .. }]) | (Player::Policy(_), [Kind::Policy(_)]) => true,
            (Player::Random | Player::Heuristic | Player::Material(_) | Player::Outside(_), []) => true,
            _ => false,
        };
        let [genome, evaluator] = [0, 1].map(|place| genomes.get(place).cloned());
        if fits { Ok(Self { player, genome, evaluator, recipe: None }) } else { Err(PlayerError::Genome) }
    }

    /// A genome that searches with these settings, if it is of a kind that searches. A policy plays greedily.
    pub fn network(genome: Genome, search: crate::SearchSettings) -> Self {
        let player = match genome.architecture().kind() {
            Kind::Layered | Kind::Linear => Player::Network(search),
            Kind::Scorer { .. } => Player::Scorer,
            Kind::Policy(_) => Player::Policy(Sampling::default()),
        };
        Self { player, genome: Some(genome), evaluator: None, recipe: None }
    }

    /// A network with noise added to its genome. Any other player stays as it is.
    #[must_use]
    pub fn perturbed(self, perturbation: Perturbation) -> Self {
        let genome = self.genome.as_ref().map(|base| perturbation.apply(base));
        Self { genome, recipe: self.genome.map(|base| (base, perturbation)), ..self }
    }

    /// The genome that it was made from, and the noise that was added to that, if any.
    pub fn recipe(&self) -> Option<(&Genome, Option<Perturbation>)> {
        let perturbed = self.recipe.as_ref().map(|(base, perturbation)| (base, Some(*perturbation)));
        perturbed.or(self.genome.as_ref().map(|genome| (genome, None)))
    }

    /// How it chooses moves.
    pub fn player(&self) -> Player {
        self.player
    }

    /// Its genome, if it is a network.
    pub fn genome(&self) -> Option<&Genome> {
        self.genome.as_ref()
    }

    /// All its genomes, as [`Self::with_genomes`] takes them.
    pub fn genomes(&self) -> impl Iterator<Item = &Genome> {
        self.genome.iter().chain(&self.evaluator)
    }

    /// The genomes that a worker needs to make it: [`Self::genomes`], but before any noise.
    pub fn sources(&self) -> impl Iterator<Item = &Genome> {
        self.recipe().map(|(base, _)| base).into_iter().chain(&self.evaluator)
    }

    /// The board that it plays on, unless it plays on any.
    pub fn variant(&self) -> Option<VariantName> {
        self.genome.as_ref().map(|genome| genome.architecture().variant())
    }

    /// The same contestant with some options of its player changed: see [`Player::with_options`].
    pub fn with_options(self, options: &str) -> Result<Self, PlayerError> {
        Ok(Self { player: self.player.with_options(options)?, ..self })
    }
}

/// A game to be played. Equal pairings give equal games.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pairing {
    /// The board and its rules.
    pub variant: VariantName,
    /// The game is drawn after this many moves by each player.
    pub move_limit: u32,
    /// Who moves first.
    pub first: Contestant,
    /// Who moves second.
    pub second: Contestant,
    /// Seeds the players that break ties at random. Zero if neither does.
    pub seed: u64,
    /// The moves that are played for both sides first.
    pub opening: Opening,
}

impl Pairing {
    /// A game from the start position.
    pub fn new(variant: VariantName, move_limit: u32, first: Contestant, second: Contestant, seed: u64) -> Self {
        let pairing = Self { variant, move_limit, first, second, seed, opening: Opening::default() };
        if pairing.is_deterministic() { Self { seed: 0, ..pairing } } else { pairing }
    }

    /// The same game after an opening, which must be one of its board.
    #[must_use]
    pub fn with_opening(self, opening: Opening) -> Self {
        Self { opening, ..self }
    }

    /// Whether the game is the same with any seed.
    pub fn is_deterministic(&self) -> bool {
        self.first.player.is_deterministic() && self.second.player.is_deterministic()
    }

    /// Players without memory or chance would go round a repetition until the move limit, so their game stops at the
    /// first.
    pub fn draw_rules(&self) -> DrawRules {
        DrawRules::new(self.move_limit, self.first.player.is_memoryless() && self.second.player.is_memoryless())
    }

    /// Checks that `moves` are a whole legal game under this pairing's rules, and gives its record.
    pub fn replay(&self, moves: &[u8]) -> Result<GameRecord, ReplayError> {
        let record = with_variant!(self.variant, V => Game::<V>::new(self.draw_rules()).replay(moves))?;
        match self.opening.indices().iter().zip(moves).position(|(set, played)| set != played) {
            Some(ply) => Err(ReplayError::IllegalMove(ply as u32 + 1)),
            None => Ok(record),
        }
    }
}
