//! Matches and tournaments: on this machine's cores, or by a coordinator's workers. The games are the same.

mod cluster;
mod game_log;
mod lineup;
mod local;
mod openings;
mod referee;
mod request;
mod sheet;

use blondie_draughts::VariantName;
use blondie_engine::{Abilities, Player};
use blondie_evolution::{Config, ConfigError, Entrant, Setting};
use blondie_store::Location;

use crate::error::refuse;
use crate::{RunError, players};

pub use cluster::{check_for_workers, store, wait};
pub use game_log::GameLog;
pub use lineup::{Lineup, Participant};
pub use local::{Conduct, Observer, Results, play};
use openings::Listed;
pub(crate) use referee::Referee;
pub use request::{MatchRequest, Prepared};
pub use sheet::Sheet;

/// The player whose rating is zero in a tournament.
const ANCHOR: &str = "material,depth=4";

/// Whether the first release could have had this player in a match.
fn is_classic(entrant: &Entrant, variant: VariantName) -> bool {
    match entrant.contestant.player() {
        Player::Outside(_) => variant == VariantName::International,
        _ => Abilities::BASIC.cover(entrant.contestant.needs()),
    }
}

/// The configuration of a match. Unless the `settings` name its rules, one that the first release could play keeps the
/// classic rules, and so its games. Any other has tournament rules, which end a game without a low limit of moves.
fn configure(
    settings: &[Setting],
    variant: VariantName,
    entrants: &[Entrant],
    listed: &Listed,
) -> Result<Config, ConfigError> {
    let was_possible = listed.openings.is_empty() && entrants.iter().all(|entrant| is_classic(entrant, variant));
    let named = settings.iter().rfind(|setting| setting.key() == "game.rules");
    let mut defaults = vec![Setting::new("variant", variant)];
    if named.map_or(!was_possible, |rules| rules.text().trim().eq_ignore_ascii_case("tournament")) {
        defaults.extend([Setting::new("game.rules", "tournament"), Setting::new("game.move_limit", 1000)]);
    }
    if !listed.openings.is_empty() {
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
