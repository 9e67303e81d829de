//! Which search a player uses, and how far it goes.

use std::fmt;
use std::time::Duration;

use super::clock::Clock;
use super::error::{MAX_DEPTH, PlayerError};
use super::option::PlayerOption;
use super::technique::LeftOut;

/// The tournament search's last iteration, unless a player names an earlier one.
const MAX_ITERATIONS: u8 = 64;

/// The pieces of the largest endgame tables, in any variant.
const MAX_TABLES: u8 = 6;

/// How far a player searches. With a limit of nodes or time it uses the tournament search, and else the exact one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SearchSettings {
    depth: u8,
    captures: bool,
    /// Zero is no limit, here and in the next.
    nodes: u32,
    move_micros: u32,
    clock: Option<Clock>,
    /// Zero leaves the size to the limit.
    hash_megabytes: u16,
    threads: u8,
    /// The pieces of the endgame tables, or zero.
    tables: u8,
    /// Unless it is named, the search is not selective.
    selective: Option<bool>,
    pub(crate) left_out: LeftOut,
}

/// A whole number from 1, which may be written as `2e5` or `200_000`.
fn count(value: &str, key: &'static str, most: u32) -> Result<u32, PlayerError> {
    let number = value.replace('_', "").parse::<f64>().ok();
    let number = number.filter(|number| (1.0..=most.into()).contains(number) && number.fract() == 0.0);
    number.map(|number| number as u32).ok_or(PlayerError::Range(key, 1, most))
}

fn is_limit(key: &str) -> bool {
    matches!(key, "nodes" | "move-time" | "movetime" | "clock")
}

impl SearchSettings {
    /// The deepest exact search, in plies.
    pub const MAX_DEPTH: u32 = MAX_DEPTH;
    /// The highest limit of nodes.
    pub const MAX_NODES: u32 = 4_000_000_000;
    /// The longest time for a move.
    pub const MAX_MOVE_TIME: Duration = Duration::from_secs(3600);

    /// Searches `depth` plies and, with `captures`, goes on while a capture is pending.
    pub fn new(depth: u32, captures: bool) -> Result<Self, PlayerError> {
        if !(1..=Self::MAX_DEPTH).contains(&depth) {
            return Err(PlayerError::Depth);
        }
        Ok(Self::unlimited(depth as u8, captures))
    }

    fn unlimited(depth: u8, captures: bool) -> Self {
        let left_out = LeftOut::default();
        Self {
            depth,
            captures,
            nodes: 0,
            move_micros: 0,
            clock: None,
            hash_megabytes: 0,
            threads: 1,
            tables: 0,
            selective: None,
            left_out,
        }
    }

    /// These settings if they are the tournament search's, and else that search with no limit yet.
    fn as_tournament(self) -> Self {
        if self.is_tournament() { self } else { Self::unlimited(MAX_ITERATIONS, true) }
    }

    /// The tournament search, with this limit of nodes beside any that it has.
    #[must_use]
    pub fn within_nodes(self, nodes: u32) -> Self {
        let nodes = nodes.clamp(1, self.nodes().unwrap_or(Self::MAX_NODES));
        Self { nodes, ..self.as_tournament() }
    }

    /// The tournament search, with this time for a move beside any limit that it has.
    #[must_use]
    pub fn within_time(self, time: Duration) -> Self {
        let micros = time.min(self.move_time().unwrap_or(Self::MAX_MOVE_TIME)).as_micros().max(1);
        Self { move_micros: micros as u32, ..self.as_tournament() }
    }

    /// This search, no deeper than this.
    #[must_use]
    pub fn within_depth(self, depth: u32) -> Self {
        Self { depth: depth.clamp(1, self.depth()) as u8, ..self }
    }

    /// The tournament search with a hash table of this size, unless it names one.
    #[must_use]
    pub fn or_hash(self, megabytes: u16) -> Self {
        if self.hash_megabytes == 0 && self.is_tournament() { Self { hash_megabytes: megabytes, ..self } } else { self }
    }

    /// The settings with some options, in lower case. Limits among them replace those that were there, and a depth
    /// without a limit beside it means the exact search.
    pub(crate) fn with_options(self, options: &str) -> Result<Self, PlayerError> {
        let names = |wanted: fn(&str) -> bool| PlayerOption::all(options).any(|option| wanted(&option.key));
        let mut search = match (names(is_limit), names(|key| key == "depth")) {
            (true, _) => Self { nodes: 0, move_micros: 0, clock: None, ..self.as_tournament() },
            (false, true) => Self::unlimited(self.depth, self.captures),
            (false, false) => self,
        };
        let is_tournament = names(is_limit) || search.is_tournament();
        for PlayerOption { text, key, value } in PlayerOption::all(options) {
            match (&*key, value) {
                ("depth", _) if is_tournament => search.depth = count(value, "depth", MAX_ITERATIONS.into())? as u8,
                ("depth", _) => search = Self::new(value.parse().map_err(|_| PlayerError::Depth)?, search.captures)?,
                ("captures", "true" | "on" | "yes" | "1") => search.captures = true,
                ("captures", "false" | "off" | "no" | "0") if is_tournament => return Err(PlayerError::Captures),
                ("captures", "false" | "off" | "no" | "0") => search.captures = false,
                ("nodes", _) => search.nodes = count(value, "nodes", Self::MAX_NODES)?,
                ("move-time" | "movetime", _) => match value.parse::<f64>() {
                    Ok(seconds @ 1e-5..=3600.0) => search.move_micros = (seconds * 1e6).round() as u32,
                    _ => return Err(PlayerError::MoveTime),
                },
                ("clock", _) => search.clock = Some(value.parse()?),
                ("hash" | "threads" | "tables" | "without" | "selective", _) if !is_tournament => {
                    return Err(PlayerError::Unlimited(key));
                }
                ("hash", _) => search.hash_megabytes = count(value, "hash", 16_384)? as u16,
                ("threads", _) => search.threads = count(value, "threads", 128)? as u8,
                ("tables", _) => {
                    let pieces = value.parse().ok().filter(|pieces| matches!(pieces, 0 | 2..=MAX_TABLES));
                    search.tables = pieces.ok_or(PlayerError::Range("tables", 2, MAX_TABLES.into()))?;
                }
                ("selective", "true" | "on" | "yes" | "1") => search.selective = Some(true),
                ("selective", "false" | "off" | "no" | "0") => search.selective = Some(false),
                ("without", _) => search.left_out = search.left_out.and(value)?,
                _ => return Err(PlayerError::Option(text.into())),
            }
        }
        Ok(search)
    }

    /// The search of a player that was named with these `options`, for a caller that sets a limit with each move. The
    /// limit that came with its weights is lifted, and one in its name stays.
    #[must_use]
    pub fn open_ended(self, options: &str) -> Self {
        if !self.is_tournament() || PlayerOption::all(options).any(|option| is_limit(&option.key)) {
            return self;
        }
        Self { nodes: 0, move_micros: Self::MAX_MOVE_TIME.as_micros() as u32, clock: None, ..self }
    }

    /// Plies searched, or the tournament search's last iteration. A multiple jump is one ply.
    pub fn depth(self) -> u32 {
        self.depth.into()
    }

    /// Whether the search goes past its depth while a capture is pending.
    pub fn captures(self) -> bool {
        self.captures
    }

    /// Whether this is the tournament search.
    pub fn is_tournament(self) -> bool {
        self.nodes > 0 || self.is_timed()
    }

    /// Whether time limits the search.
    pub(super) fn is_timed(self) -> bool {
        self.move_micros > 0 || self.clock.is_some()
    }

    /// The most positions that the search visits for a move.
    pub fn nodes(self) -> Option<u32> {
        (self.nodes > 0).then_some(self.nodes)
    }

    /// The time for a move.
    pub fn move_time(self) -> Option<Duration> {
        (self.move_micros > 0).then(|| Duration::from_micros(self.move_micros.into()))
    }

    /// The time for a game.
    pub fn clock(self) -> Option<Clock> {
        self.clock
    }

    /// The size of the hash table, if the player names one.
    pub fn hash_megabytes(self) -> Option<u32> {
        (self.hash_megabytes > 0).then_some(self.hash_megabytes.into())
    }

    /// The most pieces in the endgame tables, if the search has any.
    pub fn tables(self) -> Option<u32> {
        (self.tables > 0).then_some(self.tables.into())
    }

    /// Whether this is the selective kind of the tournament search.
    pub(crate) fn is_selective(self) -> bool {
        self.selective == Some(true)
    }

    /// Whether the player's name has the option `selective`, with either value.
    pub(crate) fn names_selective(self) -> bool {
        self.selective.is_some()
    }

    /// The selective kind of these settings of the tournament search.
    #[must_use]
    pub fn selectively(self) -> Self {
        Self { selective: Some(true), ..self }
    }

    /// How many threads search.
    pub fn threads(self) -> u32 {
        self.threads.into()
    }
}

/// The options that give these settings.
impl fmt::Display for SearchSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_tournament() {
            return write!(f, "depth={},captures={}", self.depth, self.captures);
        }
        let options = [
            self.nodes().map(|nodes| format!("nodes={nodes}")),
            self.move_time().map(|time| format!("move-time={}", time.as_secs_f64())),
            self.clock.map(|clock| format!("clock={clock}")),
            (self.depth < MAX_ITERATIONS).then(|| format!("depth={}", self.depth)),
            self.hash_megabytes().map(|megabytes| format!("hash={megabytes}")),
            (self.threads > 1).then(|| format!("threads={}", self.threads)),
            self.tables().map(|pieces| format!("tables={pieces}")),
            self.selective.map(|is_on| format!("selective={is_on}")),
        ];
        let left_out = self.left_out.names().map(|name| format!("without={name}"));
        f.write_str(&options.into_iter().flatten().chain(left_out).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(lists: &[&str]) -> Result<SearchSettings, PlayerError> {
        lists.iter().try_fold(SearchSettings::new(4, false)?, |search, options| search.with_options(options))
    }

    #[test]
    fn a_limit_means_the_tournament_search_and_a_depth_alone_the_exact_one() {
        for (lists, written) in [
            (&["nodes=2e3"][..], "nodes=2000"),
            (&["depth=30,hash=8,nodes=1_000"], "nodes=1000,depth=30,hash=8"),
            (&["nodes=5,threads=2", "move-time=0.00025"], "move-time=0.00025,threads=2"),
            (&["nodes=5,tables=4", "nodes=9"], "nodes=9,tables=4"),
            (&["nodes=5,tables=4", "depth=6"], "depth=6,captures=true"),
            (&["nodes=5,selective", "move-time=1"], "move-time=1,selective=true"),
            (&["nodes=5,selective", "depth=3"], "depth=3,captures=true"),
            (&["clock=60", "without=futility+table"], "clock=60+0,without=table,without=futility"),
        ] {
            assert_eq!(with(lists).unwrap().to_string(), written);
            assert_eq!(with(&[written]), with(lists));
        }
    }

    #[test]
    fn options_that_would_be_ignored_or_are_out_of_range_are_refused() {
        for (options, cause) in [
            ("threads=2", "needs a limit"),
            ("depth=8,hash=16", "needs a limit"),
            ("depth=8,tables=4", "needs a limit"),
            ("nodes=9,tables=7", "from 2 to 6"),
            ("nodes=0", "from 1 to"),
            ("nodes=10,captures=false", "always plays"),
            ("move-time=nan", "in seconds"),
            ("clock=1+-1", "BASE+INCREMENT"),
            ("nodes=10,without=magic", "probcut"),
        ] {
            assert!(with(&[options]).unwrap_err().to_string().contains(cause), "{options}");
        }
    }
}
