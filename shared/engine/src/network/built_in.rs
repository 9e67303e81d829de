//! The networks that come with Blondie. The `.toml` file beside each has its recipe.

use std::sync::OnceLock;

use blondie_draughts::VariantName;

use super::WeightFile;
use crate::spec::Edition;

/// A file of the folder `champions`, which is read once.
macro_rules! built_in {
    ($name:literal) => {{
        static FILE: OnceLock<WeightFile> = OnceLock::new();
        FILE.get_or_init(|| read(include_bytes!(concat!("../../champions/", $name, ".safetensors")))).clone()
    }};
}

fn read(bytes: &[u8]) -> WeightFile {
    WeightFile::from_bytes(bytes).expect("a test reads the built-in files")
}

impl WeightFile {
    /// The built-in player of English checkers. `docs/results.md` has the command that evolves it.
    pub fn champion() -> Self {
        Self::champion_of(VariantName::English)
    }

    /// The built-in evolved network of a variant.
    pub fn champion_of(variant: VariantName) -> Self {
        match variant {
            VariantName::English => built_in!("english"),
            VariantName::International => built_in!("international"),
            VariantName::Russian => built_in!("russian"),
            VariantName::Brazilian => built_in!("brazilian"),
            VariantName::Italian => built_in!("italian"),
            VariantName::Frisian => built_in!("frisian"),
        }
    }

    /// The latest built-in network of self-play for a variant. `docs/self-play.md` has the commands that train it.
    pub fn master_of(variant: VariantName) -> Self {
        Self::master(variant, None)
    }

    /// One edition of that network, or else the latest. A variant that is younger than an edition has its own first one for it.
    pub fn master(variant: VariantName, edition: Option<Edition>) -> Self {
        match (variant, edition.unwrap_or(Edition::LATEST)) {
            (VariantName::English, Edition::First) => built_in!("master-1"),
            (VariantName::English, Edition::Second) => built_in!("master"),
            (VariantName::International, Edition::First) => built_in!("master-1-10x10"),
            (VariantName::International, Edition::Second) => built_in!("master-10x10"),
            (VariantName::Russian, _) => built_in!("master-russian"),
            (VariantName::Brazilian, _) => built_in!("master-brazilian"),
            (VariantName::Italian, _) => built_in!("master-italian"),
            (VariantName::Frisian, _) => built_in!("master-frisian"),
        }
    }

    /// The built-in policy network, trained on the Open Checker Archive.
    pub fn policy() -> Self {
        built_in!("policy")
    }
}
