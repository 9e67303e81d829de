//! Opponents for people, from the weakest to the strongest.

/// Each level's name, and the player that it stands for. `docs/players.md` has the matches that show their order.
const LEVELS: [(&str, &str); 7] = [
    ("beginner", "random"),
    ("learner", "heuristic"),
    ("casual", "champion,depth=1"),
    ("club", "champion,depth=4"),
    ("strong", "master,nodes=1000"),
    ("expert", "master,nodes=10000"),
    ("master", "master"),
];

/// The player of the level with this name, or with this number from 1.
pub(super) fn player(level: &str) -> Option<&'static str> {
    let is_it =
        |(number, (name, _)): &(u32, (&str, &str))| name.eq_ignore_ascii_case(level) || level.parse() == Ok(*number);
    (1..).zip(LEVELS).find(is_it).map(|(_, (_, player))| player)
}

pub(super) fn names() -> String {
    LEVELS.map(|(name, _)| name).join(", ")
}
