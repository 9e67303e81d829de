//! The DamExchange Protocol of Frank Mesander, version 1, over TCP. The initiator asks for games, and the follower accepts them.

mod client;
mod connection;
mod message;
mod server;

pub(crate) use client::DxpEngine;
pub use server::DxpServer;

/// What Blondie calls itself.
const NAME: &str = concat!("Blondie ", env!("CARGO_PKG_VERSION"));
