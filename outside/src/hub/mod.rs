//! The Hub protocol, version 2, which Fabien Letouzey's Scan brought to international draughts.

mod client;
mod message;
mod server;

pub use client::{HubEngine, Program, ProgramError};
pub use server::HubServer;
