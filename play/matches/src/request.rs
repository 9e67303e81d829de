//! From what a user asks of a match to its configuration and its games.

use std::path::PathBuf;

use blondie_draughts::{Opening, Variant};
use blondie_engine::{Genome, Kind, Player};
use blondie_methods::{Config, ConfigError, Entrant, Match, Setting};
use blondie_players::Lineup;
use blondie_runs::{Advice, Refusal};

use crate::MatchError;
use crate::openings::{Listed, from_fen, read_openings};

/// The kinds of openings that need no file.
pub const NAMED_OPENINGS: [&str; 4] = ["start", "two-move", "three-move", "random"];

/// The terms of a match or a tournament.
#[derive(Clone, Debug, Default)]
pub struct MatchRequest {
    /// The games for every two players.
    pub games: Option<u32>,
    /// A kind of openings, or the path of a file of them.
    pub openings: Option<String>,
    /// The position that every game starts from, in place of `openings`.
    pub fen: Option<String>,
    /// Any of the keys of a match.
    pub settings: Vec<Setting>,
}

/// A match before its first game.
pub struct Prepared {
    /// The match's configuration.
    pub config: Config,
    /// The match's games.
    pub contest: Match,
    /// The openings that the user has given, if any.
    pub openings: Vec<Opening>,
    /// What the user should know of the openings and settings.
    pub notes: Vec<String>,
}

impl MatchRequest {
    fn named_openings(&self) -> Option<&str> {
        self.openings.as_deref().filter(|given| NAMED_OPENINGS.iter().any(|name| name.eq_ignore_ascii_case(given)))
    }

    /// The file that the openings come from, if they do.
    pub fn file(&self) -> Option<PathBuf> {
        self.openings.as_ref().filter(|_| self.named_openings().is_none()).map(PathBuf::from)
    }

    fn listed_openings(&self, config: &Config) -> Result<Listed, MatchError> {
        Ok(match (&self.fen, self.file()) {
            (Some(fen), _) => from_fen(fen, config.variant())?,
            (_, Some(path)) if path == *"-" || std::fs::exists(&path)? => {
                read_openings(&path, config.match_settings()?)?
            }
            (_, Some(other)) => {
                return Err(Refusal::new(format!("there is no file {other:?}")).with(Advice::CheckOpenings).into());
            }
            (None, None) => Listed::default(),
        })
    }

    /// The match between these players.
    pub fn prepare(&self, lineup: &Lineup) -> Result<Prepared, MatchError> {
        let mut settings = self.settings.clone();
        settings.extend(self.named_openings().map(|kind| Setting::new("match.openings", kind)));
        settings.push(Setting::new("match.games", self.games.unwrap_or(0)));
        let config = configure(&settings, lineup, self.fen.is_some() || self.file().is_some())?;
        let listed = self.listed_openings(&config)?;
        let notes = [config.warnings(&self.settings), listed.notes()].concat();
        let contest = Match::new(config.match_settings()?, lineup.entrants().to_vec(), listed.openings.clone())?;
        Ok(Prepared { config, contest, openings: listed.openings, notes })
    }
}

/// Whether a match has tournament rules for the sake of this player: one that plays with those rules in mind.
fn expects_tournament_rules(entrant: &Entrant, variant: Variant) -> bool {
    let is_from_self_play = |genome: &Genome| genome.architecture().kind() == Kind::Incremental;
    match entrant.contestant.player() {
        Player::External(_) => !variant.draws.are_fixed(),
        player => {
            player.search().is_some_and(|search| search.is_tournament())
                || entrant.contestant.genomes().any(is_from_self_play)
        }
    }
}

/// The configuration of a match. Unless the `settings` name its rules, it has the classic ones, or tournament rules for
/// given openings and for a player that expects them. A function expects nothing, so it plays by its opponent's.
fn configure(settings: &[Setting], lineup: &Lineup, has_given_openings: bool) -> Result<Config, ConfigError> {
    let mut named_players = lineup.entrants().iter().enumerate().filter(|(place, _)| lineup.function(*place).is_none());
    let is_tournament = match settings.iter().rfind(|setting| setting.key() == "game.rules") {
        Some(rules) => rules.text().trim().eq_ignore_ascii_case("tournament"),
        None => {
            has_given_openings || named_players.any(|(_, entrant)| expects_tournament_rules(entrant, lineup.variant))
        }
    };
    let mut defaults = vec![Setting::variant(lineup.variant)];
    if is_tournament {
        defaults.extend([Setting::new("game.rules", "tournament"), Setting::new("game.move_limit", 1000)]);
    }
    if has_given_openings {
        defaults.push(Setting::new("match.openings", "listed"));
    }
    Config::for_match(&[&defaults, settings].concat())
}
