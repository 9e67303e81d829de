//! The networks that come with Blondie. The `.toml` file beside each has its recipe.

use std::io::Read;
use std::sync::OnceLock;

use blondie_draughts::Variant;
use flate2::bufread::DeflateDecoder;

use super::WeightFile;
use crate::spec::{Edition, PlayerError};

/// A file of the folder `champions`, which the build compresses and which is read once.
macro_rules! built_in {
    ($name:literal) => {
        || {
            static FILE: OnceLock<WeightFile> = OnceLock::new();
            FILE.get_or_init(|| read(include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".safetensors")))).clone()
        }
    };
}

type File = fn() -> WeightFile;

/// The networks of one variant.
struct Networks {
    variant: &'static str,
    champion: Option<File>,
    /// Each network of self-play with the edition that brought it, the oldest first.
    masters: &'static [(Edition, File)],
}

/// The networks of a variant, by the names of their files.
macro_rules! networks {
    ($variant:literal, $champion:expr, $($edition:ident: $master:literal),+) => {
        Networks { variant: $variant, champion: $champion, masters: &[$((Edition::$edition, built_in!($master))),+] }
    };
}

const ENGLISH_CHAMPION: File = built_in!("english");
const POLICIES: [File; 2] = [built_in!("policy-1"), built_in!("policy")];

const NETWORKS: [Networks; 9] = [
    networks!("english", Some(ENGLISH_CHAMPION), First: "master-1", Second: "master"),
    networks!("international", Some(built_in!("international")), First: "master-1-10x10", Second: "master-2-10x10", Third: "master-10x10"),
    networks!("russian", Some(built_in!("russian")), Second: "master-2-russian", Third: "master-russian"),
    networks!("brazilian", Some(built_in!("brazilian")), Second: "master-brazilian"),
    networks!("italian", Some(built_in!("italian")), Second: "master-italian"),
    networks!("frisian", Some(built_in!("frisian")), Second: "master-2-frisian", Third: "master-frisian"),
    networks!("antidraughts", None, Third: "master-antidraughts"),
    networks!("breakthrough", None, Third: "master-breakthrough"),
    networks!("frysk", None, Third: "master-frysk"),
];

fn networks(variant: Variant) -> Option<&'static Networks> {
    let name = Variant::shipped_names().nth(variant.code()?.into())?;
    NETWORKS.iter().find(|own| own.variant == name)
}

fn read(compressed: &[u8]) -> WeightFile {
    let mut bytes = Vec::new();
    DeflateDecoder::new(compressed).read_to_end(&mut bytes).expect("the build has compressed it");
    WeightFile::from_bytes(&bytes).expect("a test reads the built-in files")
}

impl WeightFile {
    /// The built-in player of English checkers.
    pub fn champion() -> Self {
        ENGLISH_CHAMPION()
    }

    /// The built-in evolved network of a variant.
    pub fn champion_of(variant: Variant) -> Result<Self, PlayerError> {
        networks(variant)
            .and_then(|own| own.champion)
            .map(|file| file())
            .ok_or(PlayerError::NotBuiltIn("champion", variant))
    }

    /// The latest built-in network of self-play for a variant.
    pub fn master_of(variant: Variant) -> Result<Self, PlayerError> {
        Self::master(variant, None)
    }

    /// One edition of self-play's network, or else the latest. A variant that is younger than an edition has its own first one for it.
    pub fn master(variant: Variant, edition: Option<Edition>) -> Result<Self, PlayerError> {
        let masters = networks(variant).ok_or(PlayerError::NotBuiltIn("master", variant))?.masters;
        let edition = edition.unwrap_or(Edition::LATEST);
        let (_, file) = masters.iter().rfind(|(since, _)| *since <= edition).unwrap_or(&masters[0]);
        Ok(file())
    }

    /// Whether a variant has a built-in `champion`.
    pub fn has_champion(variant: Variant) -> bool {
        networks(variant).is_some_and(|own| own.champion.is_some())
    }

    /// Whether a variant has a built-in `master`.
    pub fn has_master(variant: Variant) -> bool {
        networks(variant).is_some()
    }

    /// The built-in policy network of an edition, or else the latest. Each has learnt from the Open Checker Archive.
    pub fn policy(edition: Option<Edition>) -> Self {
        POLICIES[usize::from(edition.is_none_or(|edition| edition >= Edition::OF_SECOND_POLICY))]()
    }
}
