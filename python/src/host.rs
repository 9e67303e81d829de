//! A coordinator and workers inside the interpreter's process.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use blondie_coordinator::{Coordinator, HostError, LocalWorkers, Options};
use blondie_engine::Kernel;
use blondie_proto::Token;
use blondie_store::Location;
use blondie_worker::WithModels;
use pyo3::prelude::*;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::call::{block_on, call};
use crate::failure::Failure;
use crate::model::Judge;

/// The token that the user has given, or else that of the environment, as the command line takes it.
pub fn token(given: Option<String>) -> Result<Option<Token>, Failure> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let secret = match (given, variable("BLONDIE_TOKEN_FILE")) {
        (None, Some(path)) => Some(blondie_input::text::read_file(path.as_ref())?),
        (given, _) => given.or_else(|| variable("BLONDIE_TOKEN")),
    };
    Ok(secret.map(|secret| secret.parse()).transpose()?)
}

/// The certificate authority that the user has given, or else that of the environment.
pub fn authority(given: Option<PathBuf>) -> Result<Option<Vec<u8>>, Failure> {
    let path = given.or_else(|| std::env::var_os("BLONDIE_TLS_CA").filter(|path| !path.is_empty()).map(PathBuf::from));
    Ok(path.map(|path| blondie_input::text::read_file(&path)).transpose()?.map(String::into_bytes))
}

fn worker_name() -> String {
    format!("{}-{}", gethostname::gethostname().to_string_lossy(), std::process::id())
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct WorkerTerms {
    coordinators: Vec<String>,
    models: Vec<(String, Py<PyAny>)>,
    threads: usize,
    name: Option<String>,
    token: Option<String>,
    tls_ca: Option<PathBuf>,
}

/// Works for a coordinator elsewhere, until Ctrl-C.
#[pyfunction]
pub fn work(progress: &Bound<'_, PyAny>, terms: WorkerTerms) -> PyResult<()> {
    call(progress, move |caller| {
        let mut options = blondie_worker::Options::new(terms.coordinators, terms.name.unwrap_or_else(worker_name));
        options.token = token(terms.token)?;
        options.authority = authority(terms.tls_ca)?;
        let judge = |(name, function)| Arc::new(Judge::new(name, function, None)) as _;
        let models = Vec::from_iter(terms.models.into_iter().map(judge));
        let kernel = Kernel::from_env()?;
        let engines = (0..terms.threads).map(|_| WithModels::new(kernel, models.clone())).collect();
        let working = blondie_worker::work(options, engines, caller.stopping.child_token());
        block_on(async { Ok(working.await?) })
    })
}

/// Workers of one thread each.
pub struct WorkerThreads {
    count: usize,
    model: Option<Arc<Judge>>,
    token: Option<Token>,
    kernel: Kernel,
    dismissal: CancellationToken,
    working: JoinSet<()>,
}

/// Takes a free port on loopback, and starts nothing yet.
pub async fn bind(
    location: Location,
    workers: Option<usize>,
    model: Option<Arc<Judge>>,
    token: Option<Token>,
) -> Result<(Coordinator, WorkerThreads), Failure> {
    let mut options = Options::new(location, (Ipv4Addr::LOCALHOST, 0).into(), blondie_web::router);
    options.embedded = true;
    options.kernel = Kernel::from_env()?;
    options.token.clone_from(&token);
    let workers = WorkerThreads {
        // One thread searches while a model judges for another. More would only wait for their turn.
        count: workers.unwrap_or_else(|| blondie_runs::cores().min(if model.is_some() { 2 } else { usize::MAX })),
        model,
        token,
        kernel: options.kernel,
        dismissal: CancellationToken::new(),
        working: JoinSet::new(),
    };
    Ok((Coordinator::bind(options).await.map_err(HostError::Serve)?, workers))
}

impl LocalWorkers for WorkerThreads {
    fn work_for(&mut self, url: &str) {
        std::mem::take(&mut self.dismissal).cancel();
        for number in 1..=self.count {
            let name = format!("{}-{number}", worker_name());
            let mut options = blondie_worker::Options::new(vec![url.into()], name);
            options.token.clone_from(&self.token);
            let models = self.model.iter().map(|model| Arc::clone(model) as _).collect();
            let engines = vec![WithModels::new(self.kernel, models)];
            let working = blondie_worker::work(options, engines, self.dismissal.child_token());
            self.working.spawn(async { working.await.unwrap_or_else(|error| tracing::error!("{error}")) });
        }
    }

    async fn stop(&mut self) {
        self.dismissal.cancel();
        while self.working.join_next().await.is_some() {}
    }
}
