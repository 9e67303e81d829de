//! The addresses and the clocks that a program can have if it is called over DXP.

use std::time::Duration;

use blondie_engine::Clock;

/// The port that the protocol names.
pub const DXP_PORT: u16 = 27531;

/// The shortest of the clocks that programs commonly play with.
pub(crate) const USUAL_CLOCK: Clock =
    Clock { moves: Some(75), time: Duration::from_secs(60), increment: Duration::ZERO };

/// Whether a request for a game can have this clock.
pub(crate) fn can_carry(Clock { moves, time, increment }: Clock) -> bool {
    let is_in_minutes = time.as_millis().is_multiple_of(60_000) && time.as_secs() / 60 <= 999;
    is_in_minutes && increment.is_zero() && moves.is_none_or(|moves| moves <= 999)
}

/// `HOST:PORT` for an address that may lack either, unless its port is no number.
pub(crate) fn with_port(address: &str) -> Option<String> {
    match address.rsplit_once(':').filter(|_| !address.ends_with(']')) {
        Some((host, port)) => port.parse::<u16>().ok().filter(|_| !host.is_empty()).map(|_| address.into()),
        None if address.parse::<u16>().is_ok() => Some(format!("127.0.0.1:{address}")),
        None => Some(format!("{address}:{DXP_PORT}")),
    }
}
