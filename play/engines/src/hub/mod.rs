//! The Hub protocol, version 2, which Fabien Letouzey's Scan brought to international draughts. On 8x8 it is the same,
//! with 32 squares.

mod client;
mod message;
mod relay;
mod resources;
mod server;

pub(crate) use client::HubEngine;
pub(crate) use message::{Message, complaint, introduction, read_game, write_move};
pub use relay::HubRelay;
pub use server::HubServer;
