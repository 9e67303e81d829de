//! `blondie ui`.

use std::net::SocketAddr;

use anyhow::Result;
use blondie_coordinator::{Coordinator, ServeError};
use blondie_store::{Database, Location, StoreError};

use crate::{output, serving, signals};

/// Look at a database's runs in the browser, and play against their champions
///
/// The command plays no run's games and changes no run, so it can be used beside `evolve` or a coordinator.
#[derive(clap::Args)]
#[group(id = "ui")]
#[command(mut_arg("audit_share", |flag| flag.hide(true)))]
#[command(after_help = "Examples:
  blondie ui
  blondie ui --database old.db --listen 8080")]
pub struct Arguments {
    /// The address to serve on [default: 127.0.0.1:7420, or any free port if that is taken]
    #[arg(long, value_name = "ADDR", value_parser = serving::address)]
    listen: Option<SocketAddr>,

    #[command(flatten)]
    serving: serving::Arguments,
}

pub async fn execute(arguments: Arguments, location: Location, is_named: bool) -> Result<()> {
    let stop = signals::stop_token()?;
    match Database::open(&location).await {
        Ok(_) => {}
        Err(StoreError::Missing(_)) if !is_named => {
            output::note(format_args!(
                "There is no {location} here yet, so there are no runs. The built-in players are ready."
            ));
        }
        Err(error) => return Err(error.into()),
    }
    let options = |port: u16| {
        arguments.serving.options(location.clone(), arguments.listen.unwrap_or(([127, 0, 0, 1], port).into()))
    };
    let server = match Coordinator::bind(options(7420)?).await {
        Err(ServeError::Listen(..)) if arguments.listen.is_none() => Coordinator::bind(options(0)?).await?,
        bound => bound?,
    };
    output::line(server.page_url())?;
    output::note("Open that address in a browser. Ctrl-C stops.");
    server.serve_pages(stop).await;
    Ok(())
}
