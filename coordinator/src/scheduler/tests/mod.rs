//! The scheduler is tested call by call, and over long simulations.

mod calls;
mod sharing;
mod simulation;
