//! The scheduler is tested call by call, and over long simulations.

mod calls;
mod simulation;
