//! Matches and tournaments: on this machine's cores, or by a coordinator's workers. The games are the same.

pub mod champions;
mod cluster;
pub mod endings;
mod game_log;
mod lineup;
mod local;
mod openings;
pub mod players;
mod referee;
mod request;
mod sheet;

use blondie_draughts::VariantName;
use blondie_engine::{Genome, Kind, Player};
use blondie_methods::{Config, ConfigError, Entrant, Setting};
use blondie_store::Location;

use blondie_runs::RunError;
use blondie_runs::refuse;

pub use cluster::{store, wait};
pub use game_log::GameLog;
pub use lineup::{Lineup, Participant};
pub use local::{Conduct, Observer, Results, play};
pub(crate) use referee::Referee;
pub use request::{MatchRequest, Prepared};
pub use sheet::Sheet;

/// The player whose rating is zero in a tournament.
const ANCHOR: &str = "material,depth=4";

/// Whether a match has tournament rules for the sake of this player: one that plays with those rules in mind.
fn expects_tournament_rules(entrant: &Entrant, variant: VariantName) -> bool {
    let is_from_self_play = |genome: &Genome| genome.architecture().kind() == Kind::Incremental;
    match entrant.contestant.player() {
        Player::External(_) => variant == VariantName::English,
        player => {
            player.search().is_some_and(|search| search.is_tournament())
                || entrant.contestant.genomes().any(is_from_self_play)
        }
    }
}

/// The configuration of a match. Unless the `settings` name its rules, it has the classic ones, or tournament rules for
/// given openings and for a player that expects them. A function expects nothing, so it plays by its opponent's.
fn configure(settings: &[Setting], lineup: &Lineup, has_given_openings: bool) -> Result<Config, ConfigError> {
    let mut named_players = lineup.entrants.iter().zip(&lineup.functions).filter(|(_, function)| function.is_none());
    let is_tournament = match settings.iter().rfind(|setting| setting.key() == "game.rules") {
        Some(rules) => rules.text().trim().eq_ignore_ascii_case("tournament"),
        None => {
            has_given_openings || named_players.any(|(entrant, _)| expects_tournament_rules(entrant, lineup.variant))
        }
    };
    let mut defaults = vec![Setting::new("variant", lineup.variant)];
    if is_tournament {
        defaults.extend([Setting::new("game.rules", "tournament"), Setting::new("game.move_limit", 1000)]);
    }
    if has_given_openings {
        defaults.push(Setting::new("match.openings", "listed"));
    }
    Config::for_match(&[&defaults, settings].concat())
}

/// [`players::entrants`] for a tournament: the anchor of its ratings joins in, and comes last.
pub async fn tournament_entrants(
    names: &[&str],
    given: Option<VariantName>,
    location: &Location,
) -> Result<Lineup, RunError> {
    let (variant, mut entrants) = players::entrants(&[&[ANCHOR], names].concat(), given, location).await?;
    let anchor = entrants.remove(0);
    for (place, entrant) in entrants.iter().enumerate() {
        // Its games would be counted twice.
        if let Some(twin) = entrants[..place].iter().find(|earlier| earlier.contestant == entrant.contestant) {
            refuse!("{} and {} are the same player", twin.label, entrant.label);
        }
    }
    entrants.retain(|entrant| entrant.contestant != anchor.contestant);
    entrants.push(anchor);
    Ok(Lineup::new(variant, entrants))
}
