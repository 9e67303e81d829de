//! Which keys a fork may change.

use super::parts::names;
use super::{Config, keys};
use crate::registry::{self, CHOICES, EXTRAS};

impl Config {
    /// A key in which `fork` differs from this configuration although it cannot, since the state that it goes on from was
    /// made for this one's networks, optimiser and fitness scheme.
    pub fn obstacle_to(&self, fork: &Self) -> Option<&str> {
        let part = |config: &Self, choice: &str| registry::chosen(choice, &config.values).map(|part| part.names);
        let adds_state = |key: &str| {
            !self.values.contains_key(key)
                && EXTRAS.iter().any(|extra| extra.has_state && names(extra.keys).any(|name| name == key))
        };
        let shapes_the_state = |key: &&str| match *key {
            "preset" | "variant" | "start.from" => true,
            key if CHOICES.contains(&key) => part(self, key) != part(fork, key),
            key => key.starts_with("network.") || keys::shapes_state(key) || adds_state(key),
        };
        // A change of part is the cause of the keys that come and go with it.
        let obstacles = self.differences(fork).into_iter().map(|(key, ..)| key).filter(shapes_the_state);
        obstacles.min_by_key(|key| !["preset", "variant"].contains(key) && !CHOICES.contains(key))
    }
}
