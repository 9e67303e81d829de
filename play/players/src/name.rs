//! The name of one player, and the contestant that it stands for.

use std::path::PathBuf;
use std::str::FromStr;

use blondie_draughts::Variant;
use blondie_engine::{Contestant, Edition, Player, PlayerError, PlayerSource, PlayerSpec, WeightFile};
use blondie_engines::Program;
use blondie_runs::weights;
use blondie_store::Location;

use crate::LineupError;

/// A player's name that has been read. Reading it opens no file and starts no program.
#[derive(Clone)]
pub struct PlayerName {
    /// The parts of the name.
    pub spec: PlayerSpec,
    pub(crate) program: Option<Program>,
}

impl FromStr for PlayerName {
    type Err = LineupError;

    fn from_str(text: &str) -> Result<Self, LineupError> {
        let spec = PlayerSpec::parse(text)?;
        Ok(Self { program: Program::named(&spec)?, spec })
    }
}

impl PlayerName {
    /// The files that the player may come from: weights, tables, a program, or any word of its command.
    pub fn files(&self) -> Vec<PathBuf> {
        self.program.iter().flat_map(Program::files).chain(weights::files(&self.spec)).collect()
    }

    /// See [`PlayerSpec::with_edition`]. `None` if the name leaves no edition open.
    pub fn in_edition(&self, edition: Edition) -> Option<Self> {
        Some(Self { spec: self.spec.with_edition(edition), ..self.clone() }).filter(|name| name.spec != self.spec)
    }

    /// The name of the network that [`Self::with_network`] takes. For `mcts` that is the evaluator.
    pub fn network(&self) -> &PlayerSpec {
        if let PlayerSource::Mcts { value: Some(value), .. } = &self.spec.source { value } else { &self.spec }
    }

    /// The player, given its network and the options that are still to be applied to that.
    pub fn with_network(&self, network: WeightFile, options: &str) -> Result<Contestant, LineupError> {
        let contestant = match &self.spec.source {
            PlayerSource::Mcts { file, .. } => self.tree_search(file.as_deref(), Some(network))?,
            _ => network.contestant().with_options(options).map_err(self.wrong())?,
        };
        contestant.without_model().map_err(self.wrong())
    }

    /// [`Self::with_network`] for a network of a user's model, in a program that has the model.
    pub fn judged_by_model(&self, network: &WeightFile, options: &str) -> Result<Contestant, LineupError> {
        let contestant = network.contestant().with_options(options).map_err(self.wrong())?;
        let is_exact = contestant.player().search().is_some_and(|search| !search.is_tournament());
        if is_exact { Ok(contestant) } else { Err(LineupError::ModelSearch(self.spec.text.clone())) }
    }

    /// Finds the player. `variant` is the board of `champion` and `master`.
    pub async fn contestant(&self, variant: Variant, location: &Location) -> Result<Contestant, LineupError> {
        let player = match (&self.spec.source, &self.program) {
            (_, Some(program)) => Player::External(program.id()),
            (PlayerSource::Fixed(_), _) => self.spec.player().map_err(self.wrong())?,
            (PlayerSource::Mcts { file, value: None }, _) => {
                return self.tree_search(file.as_deref(), None)?.without_model().map_err(self.wrong());
            }
            (PlayerSource::Mcts { value: Some(value), .. }, _) => {
                return self.with_network(weights::network(value, Variant::english(), location).await?, "");
            }
            _ => {
                let (network, options) = weights::weights(&self.spec, variant, location).await?;
                return self.with_network(network, options);
            }
        };
        Contestant::new(player, None).map_err(self.wrong())
    }

    /// The `file` has either network of the search, and an `evaluator` takes precedence over it.
    fn tree_search(&self, file: Option<&str>, evaluator: Option<WeightFile>) -> Result<Contestant, LineupError> {
        let mut genomes = [WeightFile::policy(self.spec.policy_edition).genome, WeightFile::champion().genome];
        if let Some(file) = file.map(weights::read).transpose()? {
            let place = usize::from(file.genome.architecture().kind().searches());
            genomes[place] = file.genome;
        }
        if let Some(evaluator) = evaluator {
            genomes[1] = evaluator.genome;
        }
        let player = Player::Mcts(Default::default()).with_options(&self.spec.options).map_err(self.wrong())?;
        Contestant::with_genomes(player, &genomes)
            .map_err(|_| LineupError::TreeSearch { player: self.spec.text.clone() })
    }

    /// Puts the name before an error.
    pub(crate) fn wrong(&self) -> impl Fn(PlayerError) -> LineupError {
        |error| LineupError::Player(self.spec.text.clone(), error)
    }
}
