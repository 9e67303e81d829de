//! `blondie policy`.

mod eval;
mod flags;
mod reinforce;
mod train;

use std::sync::atomic::AtomicBool;

use anyhow::Result;

use crate::error::Interrupted;
use crate::signals;

#[derive(clap::Subcommand)]
pub enum Command {
    Train(train::Arguments),
    Eval(eval::Arguments),
    Reinforce(reinforce::Arguments),
}

pub async fn execute(command: Command) -> Result<()> {
    match command {
        Command::Train(arguments) => until_a_signal(move |stop| train::execute(&arguments, stop)).await,
        Command::Eval(arguments) => eval::execute(&arguments),
        Command::Reinforce(arguments) => until_a_signal(move |stop| reinforce::execute(&arguments, stop)).await,
    }
}

/// Does some work on another thread. A signal asks it to stop, and it gets to save what it has.
async fn until_a_signal(work: impl FnOnce(&AtomicBool) -> Result<()> + Send + 'static) -> Result<()> {
    let (done, signal) = signals::stopped_by(signals::first()?, work).await?;
    done.and(signal.map_or(Ok(()), |signal| Err(Interrupted { signal }.into())))
}
