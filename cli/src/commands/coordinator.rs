//! `blondie coordinator`.

use std::net::SocketAddr;

use anyhow::Result;
use blondie_coordinator::Coordinator;
use blondie_proto::Backoff;
use blondie_runs::RunRequest;
use blondie_store::Location;

use crate::{run_arguments, serving, signals};

/// Serve every run in the database to workers, until stopped
///
/// Given a preset or a file, it first makes sure that this run exists.
#[derive(clap::Args)]
#[group(id = "coordinator")]
#[command(after_help = "Examples:
  blondie coordinator --listen 127.0.0.1:7424
  BLONDIE_TOKEN=… blondie coordinator blondie-2001 --listen 0.0.0.0:7424 --database postgres://host/blondie")]
pub struct Arguments {
    #[command(flatten)]
    run: run_arguments::Arguments,

    /// The address for workers, the web page, health checks and /metrics
    #[arg(long, env = "BLONDIE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7424", value_parser = serving::address)]
    listen: SocketAddr,

    /// The web page's address as users reach it, where a container or a proxy changes it
    #[arg(long, env = "BLONDIE_PAGE_URL", value_name = "URL", help_heading = "Cluster options")]
    page_url: Option<String>,

    #[command(flatten)]
    serving: serving::Arguments,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let stop = signals::stop_token()?;
    let request = (!arguments.run.is_empty()?).then(|| arguments.run.request()).transpose()?;
    let mut options = arguments.serving.options(location.clone(), arguments.listen)?;
    options.page_url = arguments.page_url;
    let coordinator = Coordinator::bind(options).await?;
    tracing::info!(url = coordinator.url(), "listening");
    tracing::info!("the web page is at {}", coordinator.page_url());
    if let Some(request) = request {
        stop.run_until_cancelled(ensure_run(&request, &location)).await.transpose()?;
    }
    coordinator.serve(stop).await?;
    tracing::info!("stopped");
    Ok(())
}

/// Waits for a database that is still starting.
async fn ensure_run(request: &RunRequest, location: &Location) -> Result<()> {
    let mut backoff = Backoff::default();
    let mut complaint = String::new();
    loop {
        let applied = async { request.apply(&mut request.open(location).await?.with_deadlines(), false).await };
        match applied.await {
            Err(error) if error.is_passing() => {
                if complaint != error.to_string() {
                    complaint = error.to_string();
                    tracing::error!("{complaint}; trying again");
                }
            }
            other => {
                crate::logging::warn(request.warnings(&other?)?);
                return Ok(());
            }
        }
        tokio::time::sleep(backoff.next_wait()).await;
    }
}
