//! From what a user asks of a match to its configuration and its games.

use std::path::PathBuf;

use blondie_draughts::Opening;
use blondie_methods::{Config, Match, Setting};

use super::openings::{Listed, from_fen, read_openings};
use super::{Lineup, configure};
use blondie_runs::RunError;
use blondie_runs::refuse;

const NAMED_OPENINGS: [&str; 4] = ["start", "two-move", "three-move", "random"];

/// The terms of a match or a tournament.
#[derive(Clone, Debug, Default)]
pub struct MatchRequest {
    /// For every two players.
    pub games: Option<u32>,
    /// A kind of openings, or the path of a file of them.
    pub openings: Option<String>,
    /// The position that every game starts from.
    pub fen: Option<String>,
    /// Any of the keys of a match.
    pub settings: Vec<Setting>,
}

/// A match before its first game.
pub struct Prepared {
    /// Its configuration.
    pub config: Config,
    /// Its games.
    pub contest: Match,
    /// The openings that the user has given, if any.
    pub openings: Vec<Opening>,
    /// What the user should know of its openings and settings.
    pub notes: Vec<String>,
}

impl MatchRequest {
    fn named_openings(&self) -> Option<&str> {
        self.openings.as_deref().filter(|given| NAMED_OPENINGS.iter().any(|name| name.eq_ignore_ascii_case(given)))
    }

    /// The file that its openings come from, if they do.
    pub fn file(&self) -> Option<PathBuf> {
        self.openings.as_ref().filter(|_| self.named_openings().is_none()).map(PathBuf::from)
    }

    fn listed_openings(&self, config: &Config) -> Result<Listed, RunError> {
        Ok(match (&self.fen, self.file()) {
            (Some(_), _) if self.openings.is_some() => refuse!("give --fen or --openings, and not both"),
            (Some(fen), _) => from_fen(fen, config.variant())?,
            (_, Some(path)) if path == *"-" || std::fs::exists(&path)? => {
                read_openings(&path, config.match_settings()?)?
            }
            (_, Some(other)) => {
                refuse!("--openings takes {} or a file, and there is no file {other:?}", NAMED_OPENINGS.join(", "))
            }
            (None, None) => Listed::default(),
        })
    }

    /// The match between these players.
    pub fn prepare(&self, lineup: &Lineup) -> Result<Prepared, RunError> {
        let mut settings = self.settings.clone();
        settings.extend(self.named_openings().map(|kind| Setting::new("match.openings", kind)));
        settings.push(Setting::new("match.games", self.games.unwrap_or(0)));
        let config = configure(&settings, lineup, self.fen.is_some() || self.file().is_some())?;
        let listed = self.listed_openings(&config)?;
        let notes = [config.warnings(&self.settings), listed.notes()].concat();
        let contest = Match::new(config.match_settings()?, lineup.entrants.clone(), listed.openings.clone())?;
        Ok(Prepared { config, contest, openings: listed.openings, notes })
    }
}
