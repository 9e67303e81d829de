//! A coordinator and workers inside the interpreter's process.

use std::net::Ipv4Addr;

use blondie_coordinator::{Coordinator, LocalWorkers, Options};
use blondie_engine::{Engine, Kernel};
use blondie_proto::Token;
use blondie_store::Location;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::failure::Failure;

/// The token that the user has given, or else that of the environment, as the command line takes it.
pub fn token(given: Option<String>) -> Result<Option<Token>, Failure> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let secret = match (given, variable("BLONDIE_TOKEN_FILE")) {
        (None, Some(path)) => Some(blondie_input::text::read_file(path.as_ref())?),
        (given, _) => given.or_else(|| variable("BLONDIE_TOKEN")),
    };
    Ok(secret.map(|secret| secret.parse()).transpose()?)
}

/// Workers of one thread each.
pub struct WorkerThreads {
    count: usize,
    token: Option<Token>,
    kernel: Kernel,
    dismissal: CancellationToken,
    working: JoinSet<()>,
}

/// Takes a free port on loopback, and starts nothing yet.
pub async fn bind(
    location: Location,
    workers: Option<usize>,
    token: Option<Token>,
) -> Result<(Coordinator, WorkerThreads), Failure> {
    let mut options = Options::new(location, (Ipv4Addr::LOCALHOST, 0).into());
    options.embedded = true;
    options.kernel = Kernel::from_env()?;
    options.token.clone_from(&token);
    let workers = WorkerThreads {
        count: workers.unwrap_or_else(blondie_runs::cores),
        token,
        kernel: options.kernel,
        dismissal: CancellationToken::new(),
        working: JoinSet::new(),
    };
    Ok((Coordinator::bind(options).await?, workers))
}

impl LocalWorkers for WorkerThreads {
    fn work_for(&mut self, url: &str) {
        std::mem::take(&mut self.dismissal).cancel();
        let host = gethostname::gethostname();
        for number in 1..=self.count {
            let name = format!("{}-{}-{number}", host.to_string_lossy(), std::process::id());
            let mut options = blondie_worker::Options::new(vec![url.into()], name);
            options.token.clone_from(&self.token);
            let working = blondie_worker::work(options, vec![Engine::new(self.kernel)], self.dismissal.clone());
            self.working.spawn(async { working.await.unwrap_or_else(|error| tracing::error!("{error}")) });
        }
    }

    async fn stop(&mut self) {
        self.dismissal.cancel();
        while self.working.join_next().await.is_some() {}
    }
}
