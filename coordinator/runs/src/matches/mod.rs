//! Matches and tournaments: on this machine's cores, or by a coordinator's workers. The games are the same.

mod cluster;
mod local;

use blondie_draughts::VariantName;
use blondie_evolution::Entrant;
use blondie_store::Location;

use crate::error::refuse;
use crate::{RunError, players};

pub use cluster::{store, wait};
pub use local::{Observer, play};

/// The player whose rating is zero in a tournament.
const ANCHOR: &str = "material,depth=4";

/// [`players::entrants`] for a tournament: the anchor of its ratings joins in, and comes last.
pub async fn tournament_entrants(
    names: &[&str],
    given: Option<VariantName>,
    location: &Location,
) -> Result<(VariantName, Vec<Entrant>), RunError> {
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
    Ok((variant, entrants))
}
