//! The presets' files.

pub(crate) const BLONDIE_1999: &str = include_str!("../presets/blondie-1999.toml");
pub(crate) const STRONG: &str = include_str!("../presets/strong.toml");
pub(crate) const LINEAR: &str = include_str!("../presets/linear.toml");
pub(crate) const LINEAR_SVM: &str = include_str!("../presets/linear-svm.toml");
pub(crate) const GENETIC: &str = include_str!("../presets/genetic-10x10.toml");
const SELF_PLAY: &str = include_str!("../presets/self-play.toml");
/// A match is configured like a run, but is no preset that one could evolve.
pub(crate) const MATCH: &str = include_str!("../presets/match.toml");

/// Each preset's name, and the files that define it, later ones overriding earlier.
pub(crate) const PRESETS: [(&str, &[&str]); 9] = [
    ("blondie-1999", &[BLONDIE_1999]),
    ("blondie-2001", &[BLONDIE_1999, include_str!("../presets/blondie-2001.toml")]),
    ("strong", &[STRONG]),
    ("linear", &[LINEAR]),
    ("linear-svm", &[LINEAR, LINEAR_SVM]),
    ("genetic-10x10", &[GENETIC]),
    ("strong-10x10", &[STRONG, include_str!("../presets/strong-10x10.toml")]),
    ("self-play", &[SELF_PLAY]),
    ("self-play-10x10", &[SELF_PLAY, include_str!("../presets/self-play-10x10.toml")]),
];
