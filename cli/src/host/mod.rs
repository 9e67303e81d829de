//! A coordinator and local workers inside a command, for as long as that command's runs take.

mod local_workers;

use std::net::SocketAddr;

use anyhow::Result;
use blondie_coordinator::{Coordinator, HostError, Watch};
use blondie_store::Location;

use crate::error::Interrupted;
use crate::output::status::Status;
use crate::serving;
use local_workers::WorkerProcesses;

#[derive(clap::Args)]
#[group(id = "host")]
pub struct Arguments {
    /// Local worker processes; 0 waits for outside workers [default: one for each core]
    #[arg(long, value_name = "W", value_parser = clap::value_parser!(u32).range(0..=1024))]
    workers: Option<u32>,

    /// The address for outside workers and the web page [default: 127.0.0.1:7424 with --workers 0, or else any free port on loopback]
    #[arg(long, value_name = "ADDR", value_parser = serving::address)]
    listen: Option<SocketAddr>,

    #[command(flatten)]
    serving: serving::Arguments,
}

pub struct Host {
    coordinator: Coordinator,
    workers: WorkerProcesses,
    location: Location,
}

impl Host {
    /// Takes the port, and starts nothing yet.
    pub async fn bind(arguments: &Arguments, location: &Location) -> Result<Self> {
        let count = arguments.workers.map_or_else(blondie_runs::cores, |count| count as usize);
        let listen = arguments.listen.unwrap_or(([127, 0, 0, 1], if count == 0 { 7424 } else { 0 }).into());
        let mut options = arguments.serving.options(location.clone(), listen)?;
        options.embedded = true;
        let workers = WorkerProcesses::new(count, arguments.serving.token.secret()?);
        Ok(Self { coordinator: Coordinator::bind(options).await?, workers, location: location.clone() })
    }

    /// Says what is being done, where, and where to watch it.
    pub fn announce(&self, status: &Status, what: &str) {
        let workers = self.workers.count;
        let url = self.coordinator.url();
        status.say(&format!("{what} in {}; local workers: {workers}; listening on {url}", self.location));
        status.say(&format!("Watch it at {}", self.coordinator.page_url()));
    }

    /// Serves until the watch is over, or fails with [`Interrupted`] when the signal comes. No local worker outlives it.
    pub async fn serve(mut self, watch: &mut impl Watch, signal: impl Future<Output = i32>) -> Result<()> {
        match self.coordinator.serve_while(watch, &mut self.workers, signal).await {
            Ok(None) => Ok(()),
            Ok(Some(signal)) => Err(Interrupted { signal }.into()),
            Err(HostError::Serve(error)) => Err(error.into()),
            Err(HostError::Run(error)) => Err(error.into()),
        }
    }
}
