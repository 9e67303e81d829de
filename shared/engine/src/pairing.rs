//! Everything that decides one game.

use blondie_draughts::{DrawRules, Game, GameRecord, Opening, ReplayError, VariantName, with_variant};

use crate::{Genome, Perturbation, Player, PlayerError};

/// A player, with its genome if it is a network.
#[derive(Clone, Debug)]
pub struct Contestant {
    player: Player,
    genome: Option<Genome>,
    recipe: Option<(Genome, Perturbation)>,
}

impl PartialEq for Contestant {
    fn eq(&self, other: &Self) -> bool {
        self.player == other.player && self.genome == other.genome
    }
}

impl Eq for Contestant {}

impl Contestant {
    /// A network must come with a genome, and any other player without.
    pub fn new(player: Player, genome: Option<Genome>) -> Result<Self, PlayerError> {
        if matches!(player, Player::Network(_)) != genome.is_some() {
            return Err(PlayerError::Genome);
        }
        Ok(Self { player, genome, recipe: None })
    }

    /// A genome that searches with these settings.
    pub fn network(genome: Genome, search: crate::SearchSettings) -> Self {
        Self { player: Player::Network(search), genome: Some(genome), recipe: None }
    }

    /// A network with noise added to its genome. Any other player stays as it is.
    #[must_use]
    pub fn perturbed(self, perturbation: Perturbation) -> Self {
        let genome = self.genome.as_ref().map(|base| perturbation.apply(base));
        Self { player: self.player, genome, recipe: self.genome.map(|base| (base, perturbation)) }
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

    /// Deterministic players would go round a repetition until the move limit, so their game stops at the first.
    pub(crate) fn draw_rules(&self) -> DrawRules {
        DrawRules::new(self.move_limit, self.is_deterministic())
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
