//! From what a user asks of a match to its configuration and its games.

use blondie_draughts::VariantName;
use blondie_evolution::{Config, Evolution, Setting};

use super::openings::{Listed, from_fen, read_openings};
use super::{Lineup, configure};
use crate::RunError;
use crate::error::refuse;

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
#[non_exhaustive]
pub struct Prepared {
    /// Its configuration.
    pub config: Config,
    /// Its games.
    pub contest: Evolution,
    /// What the user should know of its openings.
    pub note: Option<String>,
}

impl MatchRequest {
    fn named_openings(&self) -> Option<&str> {
        self.openings.as_deref().filter(|given| NAMED_OPENINGS.iter().any(|name| name.eq_ignore_ascii_case(given)))
    }

    fn listed_openings(&self, variant: VariantName) -> Result<Listed, RunError> {
        Ok(match (&self.fen, self.openings.as_deref()) {
            (Some(_), Some(_)) => refuse!("give --fen or --openings, and not both"),
            (Some(fen), None) => from_fen(fen, variant)?,
            (_, Some(_)) if self.named_openings().is_some() => Listed::default(),
            (_, Some(path)) if path == "-" || std::fs::exists(path)? => read_openings(path.as_ref(), variant)?,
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
        let listed = self.listed_openings(lineup.variant)?;
        let config = configure(&settings, lineup.variant, &lineup.entrants, &listed)?;
        let note = (listed.repeats > 0).then(|| {
            format!("Left out {} of the openings, which lead to the position of an earlier one.", listed.repeats)
        });
        let contest = Evolution::contest_from(&config, lineup.entrants.clone(), listed.openings)?;
        Ok(Prepared { config, contest, note })
    }
}
