//! Worker processes that belong to this command.
//!
//! Each holds the read end of a pipe and stops when it closes, so none outlives this process, however that ends.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use blondie_coordinator::LocalWorkers;
use blondie_input::shell::own_command;
use blondie_proto::Backoff;
use tokio::process::Command;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

/// How long a worker gets to say goodbye before it is killed.
const GRACE: Duration = Duration::from_millis(300);

/// The processes start with the first call of `work_for`.
#[derive(Default)]
pub struct WorkerProcesses {
    pub count: usize,
    token: Option<String>,
    dismissal: CancellationToken,
    keepers: JoinSet<()>,
}

impl WorkerProcesses {
    pub fn new(count: usize, token: Option<String>) -> Self {
        Self { count, token, ..Self::default() }
    }

    fn command(&self, url: &str) -> io::Result<Command> {
        let mut command = Command::from(own_command()?);
        command.args(["worker", "--coordinator", url, "--threads", "1", "--until-input-closes"]);
        command.args(["--log-format", if crate::logging::is_json() { "json" } else { "text" }]);
        for inherited in ["DATABASE_URL", "BLONDIE_TOKEN_FILE", "BLONDIE_TLS_CA", "BLONDIE_WORKER_NAME"] {
            command.env_remove(inherited);
        }
        command.env("BLONDIE_TOKEN", self.token.as_deref().unwrap_or_default()).env("RUST_LOG", "error");
        // Ctrl-C goes to the terminal's whole process group. Only this process should get it, and stop them in order.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(blondie_engines::NEW_PROCESS_GROUP);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).kill_on_drop(true);
        Ok(command)
    }
}

impl LocalWorkers for WorkerProcesses {
    fn work_for(&mut self, url: &str) {
        std::mem::take(&mut self.dismissal).cancel();
        for _ in 0..self.count {
            let keeping = keep(self.command(url), self.dismissal.clone());
            let complain = |error| tracing::error!("cannot start a local worker: {error}");
            self.keepers.spawn(async move { keeping.await.unwrap_or_else(complain) });
        }
    }

    async fn stop(&mut self) {
        self.dismissal.cancel();
        while self.keepers.join_next().await.is_some() {}
    }
}

/// Keeps one worker running until it is dismissed, or gives up by itself.
async fn keep(command: io::Result<Command>, dismissal: CancellationToken) -> io::Result<()> {
    let mut command = command?;
    let mut backoff = Backoff::default();
    while !dismissal.is_cancelled() {
        let mut child = command.spawn()?;
        let leash = child.stdin.take();
        match dismissal.run_until_cancelled(child.wait()).await {
            // It has said why, and another would fare no better.
            Some(Ok(status)) if matches!(status.code(), Some(1 | 2)) => break,
            Some(_) => drop(dismissal.run_until_cancelled(tokio::time::sleep(backoff.next_wait())).await),
            None => {
                drop(leash);
                if tokio::time::timeout(GRACE, child.wait()).await.is_err() {
                    let _ = child.kill().await;
                }
            }
        }
    }
    Ok(())
}
