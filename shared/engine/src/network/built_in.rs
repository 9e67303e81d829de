//! The networks that come with Blondie. The `.toml` file beside each has its recipe.

use std::sync::OnceLock;

use blondie_draughts::Variant;

use super::WeightFile;
use crate::spec::{Edition, PlayerError};

/// A file of the folder `champions`, which is read once.
macro_rules! built_in {
    ($name:literal) => {
        || {
            static FILE: OnceLock<WeightFile> = OnceLock::new();
            FILE.get_or_init(|| read(include_bytes!(concat!("../../champions/", $name, ".safetensors")))).clone()
        }
    };
}

/// The networks of one variant.
struct Networks {
    champion: fn() -> WeightFile,
    /// The editions of self-play's network, the oldest first.
    masters: &'static [fn() -> WeightFile],
}

/// By [`Variant::code`]. The later variants have none.
const NETWORKS: [Networks; 6] = [
    Networks { champion: built_in!("english"), masters: &[built_in!("master-1"), built_in!("master")] },
    Networks {
        champion: built_in!("international"),
        masters: &[built_in!("master-1-10x10"), built_in!("master-10x10")],
    },
    Networks { champion: built_in!("russian"), masters: &[built_in!("master-russian")] },
    Networks { champion: built_in!("brazilian"), masters: &[built_in!("master-brazilian")] },
    Networks { champion: built_in!("italian"), masters: &[built_in!("master-italian")] },
    Networks { champion: built_in!("frisian"), masters: &[built_in!("master-frisian")] },
];

const POLICY: fn() -> WeightFile = built_in!("policy");

fn networks(variant: Variant) -> Option<&'static Networks> {
    NETWORKS.get(usize::from(variant.code()?))
}

fn read(bytes: &[u8]) -> WeightFile {
    WeightFile::from_bytes(bytes).expect("a test reads the built-in files")
}

impl WeightFile {
    /// The built-in player of English checkers. `docs/results.md` has the command that evolves it.
    pub fn champion() -> Self {
        (NETWORKS[0].champion)()
    }

    /// The built-in evolved network of a variant.
    pub fn champion_of(variant: Variant) -> Result<Self, PlayerError> {
        networks(variant).map(|own| (own.champion)()).ok_or(PlayerError::NotBuiltIn("champion", variant))
    }

    /// The latest built-in network of self-play for a variant. `docs/self-play.md` has the commands that train it.
    pub fn master_of(variant: Variant) -> Result<Self, PlayerError> {
        Self::master(variant, None)
    }

    /// One edition of self-play's network, or else the latest. A variant that is younger than an edition has its own first one for it.
    pub fn master(variant: Variant, edition: Option<Edition>) -> Result<Self, PlayerError> {
        let masters = networks(variant).ok_or(PlayerError::NotBuiltIn("master", variant))?.masters;
        Ok(match edition.unwrap_or(Edition::LATEST) {
            Edition::First => masters[0](),
            Edition::Second => masters[masters.len() - 1](),
        })
    }

    /// Whether a variant has a `champion` and a `master`.
    pub fn are_built_in(variant: Variant) -> bool {
        networks(variant).is_some()
    }

    /// The built-in policy network, trained on the Open Checker Archive.
    pub fn policy() -> Self {
        POLICY()
    }
}
