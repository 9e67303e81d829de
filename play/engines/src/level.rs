//! The limits that another program gives a search, as Hub's `level` lines have them.

use std::time::Duration;

use blondie_engine::{Clock, Contestant, SearchSettings};

/// The hash table of a search whose time changes from move to move, and whose table should not.
pub const HASH_MEGABYTES: u16 = 16;

/// What the `level` lines before a search have said.
#[derive(Clone, Copy, Default)]
pub struct Level {
    depth: Option<u32>,
    nodes: Option<u32>,
    move_time: Option<Duration>,
    pub clock: Option<Clock>,
    /// Whether the game has a clock, even if this search does not go by it.
    is_on_a_clock: bool,
    infinite: bool,
    /// Whether a search has used this level, so that the next `level` line starts a new one.
    is_used: bool,
}

impl Level {
    /// The level of a game that has this clock, or else no limit.
    pub fn on_clock(clock: Option<Clock>) -> Self {
        Self { clock, is_on_a_clock: clock.is_some(), ..Self::default() }
    }

    /// The time for an average move.
    pub fn usual_time(self) -> Option<Duration> {
        self.move_time.into_iter().chain(self.clock.map(Clock::share)).min()
    }

    /// The time after which a contestant's search has to be stopped. Only the tournament search knows when to take more than usual.
    pub fn most_time(self, contestant: &Contestant) -> Option<Duration> {
        let search =
            contestant.player().search().filter(|search| search.is_tournament() && self.usual_time().is_some());
        search.and_then(SearchSettings::move_time).or(self.usual_time())
    }

    /// This level with the clock's share as a fixed time for the move.
    pub fn without_clock(self) -> Self {
        Self { move_time: self.usual_time(), clock: None, ..self }
    }

    /// Takes a `level` line, whose values `get` gives by their keys. A limit that is no number is an error, and changes nothing.
    pub fn take<'a>(&mut self, get: impl Fn(&str) -> Option<&'a str>) -> Result<(), String> {
        let number = |key| get(key)?.parse::<f64>().ok().filter(|number| number.is_finite());
        let limits = ["depth", "nodes", "move-time", "time", "inc", "moves"];
        if let Some(key) = limits.into_iter().find(|key| get(key).is_some() && number(key).is_none()) {
            return Err(format!("the level's {key} is no number"));
        }
        if self.is_used {
            *self = Self::default();
        }
        let duration = |seconds: f64| Duration::from_secs_f64(seconds.clamp(0.0, 1e6));
        let seconds = |key| number(key).map(duration);
        // The protocol adds the increment before the move, so a clock that is below the increment has a negative time.
        let clock = number("time").map(|time| {
            let increment = seconds("inc").unwrap_or_default();
            let moves = number("moves").map(|moves| moves as u32).filter(|&moves| moves > 0);
            Clock { moves, time: duration(time + increment.as_secs_f64()), increment }
        });
        self.clock = clock.or(self.clock);
        self.is_on_a_clock = self.clock.is_some();
        self.move_time = self.move_time.into_iter().chain(seconds("move-time")).min();
        self.depth = number("depth").map(|depth| depth as u32).or(self.depth);
        self.nodes = number("nodes").map(|nodes| nodes as u32).or(self.nodes);
        self.infinite |= get("infinite").is_some();
        Ok(())
    }

    /// The level for a search that starts now.
    pub fn for_search(&mut self) -> Self {
        self.is_used = true;
        *self
    }

    /// This level without its time, for a search that is stopped from outside.
    pub fn untimed(self) -> Self {
        Self { move_time: None, clock: None, infinite: self.infinite || self.usual_time().is_some(), ..self }
    }

    /// A player's search within this level. One that was named with a depth alone `is_exact`, and stays so. Any other
    /// uses the tournament search once it has a limit of nodes or time.
    pub fn apply(self, own: SearchSettings, options: &str, is_exact: bool) -> SearchSettings {
        let time = self.move_time.into_iter().chain(self.clock.map(Clock::limit)).min();
        let is_set = time.is_some() || self.nodes.is_some() || self.depth.is_some() || self.infinite;
        let own = if is_set { own.open_ended(options) } else { own };
        let endless = self.infinite.then_some(SearchSettings::MAX_MOVE_TIME);
        let mut search = own;
        if !is_exact {
            search = self.nodes.map_or(search, |nodes| search.within_nodes(nodes));
            search = time.or(endless).map_or(search, |time| search.within_time(time));
        }
        match self.depth {
            Some(depth) if is_exact || search.is_tournament() => search = search.within_depth(depth),
            Some(depth) => {
                search = SearchSettings::new(depth.clamp(1, SearchSettings::MAX_DEPTH), own.captures()).unwrap_or(own);
            }
            None => {}
        }
        if self.is_on_a_clock && search.nodes().is_none() { search.or_hash(HASH_MEGABYTES) } else { search }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_takes_at_most_half_of_a_clock_that_is_below_the_increment() {
        for (time, seconds) in [("-13", 1), ("-20", 0)] {
            let mut level = Level::default();
            level
                .take(|key| {
                    [("time", time), ("inc", "15")].into_iter().find_map(|(own, value)| (own == key).then_some(value))
                })
                .unwrap();
            assert_eq!(level.clock.map(Clock::limit), Some(Duration::from_secs(seconds)), "{time}");
        }
        assert!(Level::default().take(|key| (key == "move-time").then_some("0,5")).is_err());
    }
}
