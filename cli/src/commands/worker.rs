//! `blondie worker`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use blondie_engine::{Engine, Kernel};
use blondie_input::text;
use blondie_proto::MAX_THREADS;
use blondie_worker::Options;

use crate::serving::TokenArguments;
use crate::signals;

/// Play games for a coordinator, until stopped
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie worker --coordinator http://127.0.0.1:7424
  BLONDIE_TOKEN=… blondie worker --coordinator https://one:7424,https://two:7424 --threads 8")]
pub struct Arguments {
    /// The coordinator's URL. Give several, and the worker finds the one that leads
    #[arg(long, env = "BLONDIE_COORDINATOR", value_delimiter = ',', default_value = "http://127.0.0.1:7424")]
    #[arg(value_name = "URL")]
    coordinator: Vec<String>,

    /// How many games to play at once
    #[arg(long, env = "BLONDIE_THREADS", value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_THREADS)))]
    threads: u32,

    /// The worker's name in SQL [default: HOST-PID]
    #[arg(long, env = "BLONDIE_WORKER_NAME")]
    name: Option<String>,

    /// Exit with 0 after this long with nothing to do, also if the coordinator is gone
    #[arg(long, env = "BLONDIE_EXIT_WHEN_IDLE", value_name = "SECONDS", value_parser = idle_limit)]
    exit_when_idle: Option<Duration>,

    #[command(flatten)]
    token: TokenArguments,

    /// Trust this certificate authority, in PEM, and not the public ones
    #[arg(long, env = "BLONDIE_TLS_CA", value_name = "FILE", help_heading = "Cluster options")]
    tls_ca: Option<PathBuf>,

    /// Stop when standard input closes, which it does however the parent process ends
    #[arg(long, hide = true)]
    until_input_closes: bool,
}

fn idle_limit(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.001..=1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.001 to 10000000")
}

pub async fn execute(arguments: Arguments) -> Result<()> {
    let stop = signals::stop_token()?;
    let kernel = Kernel::from_env()?;
    let default_name = || format!("{}-{}", gethostname::gethostname().to_string_lossy(), std::process::id());
    let mut options = Options::new(arguments.coordinator, arguments.name.unwrap_or_else(default_name));
    options.idle_limit = arguments.exit_when_idle;
    options.token = arguments.token.token()?;
    options.authority = arguments.tls_ca.map(|path| text::read_file(&path)).transpose()?.map(String::into_bytes);
    if arguments.until_input_closes {
        let guard = stop.clone().drop_guard();
        std::thread::spawn(move || {
            let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
            drop(guard);
        });
    }
    Ok(blondie_worker::work(options, (0..arguments.threads).map(|_| Engine::new(kernel)).collect(), stop).await?)
}
