//! Who judges, hints and reviews for a user who names nobody.

use blondie_draughts::Variant;
use blondie_engine::{Contestant, Kind, Player, SearchSettings, WeightFile};
use blondie_store::{Database, Run};

use crate::{NetworkError, Which, player_of, stored_network};

/// A player that stands where `master` is wanted.
#[derive(Clone)]
pub struct Judge {
    /// The player's name, such as `master` or `run:mine`.
    pub name: String,
    /// The player, which searches.
    pub contestant: Contestant,
}

impl Judge {
    /// The variant's `master`, or else `material` with the same search.
    pub fn built_in(variant: Variant) -> Self {
        if let Ok(master) = WeightFile::master_of(variant) {
            return Self { name: "master".into(), contestant: master.contestant() };
        }
        let material = SearchSettings::new(1, true).and_then(|search| Contestant::new(Player::Material(search), None));
        Self { name: "material".into(), contestant: material.expect("it needs no genome").searching_as_master() }
    }

    /// The judge's name within a sentence.
    pub fn in_words(&self) -> &str {
        if self.name == "master" { "the built-in master" } else { &self.name }
    }

    /// An opponent as the judge of its own game, if it is a trained network of a variant that has no `master`.
    pub fn of_opponent(name: &str, opponent: &Contestant) -> Option<Self> {
        let stands_in = !WeightFile::has_master(opponent.variant()?) && opponent.is_master();
        stands_in.then(|| Self { name: name.into(), contestant: opponent.clone().searching_as_master() })
    }

    /// The latest network of the self-play run that has played the most games under these rules, if there is such a run.
    pub async fn trained(database: &mut Database, variant: Variant) -> Result<Option<Self>, NetworkError> {
        let is_trained = |run: &Run| {
            run.method().starts_with("self-play")
                && run.generations() > 0
                && run.config().is_ok_and(|config| {
                    config.variant() == variant
                        && config.architecture().is_some_and(|own| own.kind() == Kind::Incremental)
                })
        };
        let Some(run) = database.runs().await?.into_iter().filter(is_trained).max_by_key(Run::games) else {
            return Ok(None);
        };
        let network = stored_network(database, &run, Which::Latest).await?;
        Ok(Self::of_opponent(&player_of(run.name().as_str()), &network.contestant()))
    }
}
