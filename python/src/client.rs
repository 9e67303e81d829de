//! The way to a coordinator: one that the user has named, or one that is started here.

use std::sync::Arc;
use std::time::{Duration, Instant};

use blondie_coordinator::{Watch, Watched};
use blondie_proto::wire::outside_runs_client::OutsideRunsClient;
use blondie_proto::{Backoff, Channel, MAX_INPUT_BYTES, Token, endpoint, unreachable};
use blondie_runs::RunError;
use blondie_store::{Database, Leader, Location, StoreError};
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Request, Response, Status};

use crate::call::{self, Caller};
use crate::failure::Failure;
use crate::host;
use crate::model::Judge;

pub type Stub = OutsideRunsClient<Channel>;

/// Where a run's games are played.
#[derive(Clone)]
pub enum Place {
    /// By so many workers here, who have this model.
    Local(Location, Option<usize>, Option<Arc<Judge>>),
    /// By the workers of one of these coordinators, whose certificates this authority has signed.
    Remote(Vec<String>, Option<Vec<u8>>),
}

impl Place {
    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Remote(..))
    }
}

/// A coordinator that was started here. It serves until it is told to stop.
struct Hosting {
    stop: CancellationToken,
    thread: std::thread::JoinHandle<()>,
}

struct Endless;

impl Watch for Endless {
    async fn look(&mut self, _: &mut Database, _: Option<&Leader>, _: bool) -> Result<Watched, RunError> {
        Ok(Watched::Going)
    }

    fn cut_off(&mut self) {}

    async fn leave(&mut self, _: &mut Database) -> Result<(), StoreError> {
        Ok(())
    }
}

pub struct Client {
    runtime: Runtime,
    /// The coordinators with their URLs. The one that has answered last is in front.
    stubs: Vec<(String, Stub)>,
    token: Option<Token>,
    hosting: Option<Hosting>,
}

impl Client {
    pub fn start(place: &Place, token: Option<Token>) -> Result<Self, Failure> {
        let runtime = call::runtime()?;
        let (urls, authority, hosting) = match place.clone() {
            Place::Remote(urls, authority) => (urls, authority, None),
            Place::Local(location, workers, model) => {
                let (coordinator, mut workers) = runtime.block_on(async {
                    Database::create(&location).await?;
                    host::bind(location, workers, model, token.clone()).await
                })?;
                let url = coordinator.url();
                let stop = CancellationToken::new();
                let handle = runtime.handle().clone();
                let stopping = stop.clone().cancelled_owned();
                // Whatever ends it for good also fails the calls, which use the same database.
                let serve =
                    move || drop(handle.block_on(coordinator.serve_while(&mut Endless, &mut workers, stopping)));
                (vec![url], None, Some(Hosting { stop, thread: std::thread::spawn(serve) }))
            }
        };
        let mut client = Self { runtime, stubs: Vec::new(), token, hosting };
        let entered = client.runtime.enter();
        for url in urls {
            let stub = Stub::new(endpoint(&url, authority.as_deref())?.connect_lazy());
            client.stubs.push((url, stub.max_decoding_message_size(MAX_INPUT_BYTES)));
        }
        drop(entered);
        Ok(client)
    }

    pub fn url(&self) -> &str {
        &self.stubs[0].0
    }

    /// Whether the coordinator that was started here has ended by itself.
    pub fn has_stopped(&self) -> bool {
        self.hosting.as_ref().is_some_and(|hosting| hosting.thread.is_finished())
    }

    /// Makes a call, again and again until a coordinator answers or the `patience` is over.
    pub fn call<In: Clone, Out>(
        &mut self,
        (caller, patience): (&Caller, Duration),
        message: &In,
        method: impl AsyncFn(&mut Stub, Request<In>) -> Result<Response<Out>, Status>,
    ) -> Result<Out, Failure> {
        let began = Instant::now();
        let mut backoff = Backoff::default();
        self.runtime.block_on(caller.until_stopped(async {
            loop {
                let mut request = Request::new(message.clone());
                self.token.iter().for_each(|token| token.sign(request.metadata_mut()));
                let (url, stub) = &mut self.stubs[0];
                let cause = match method(stub, request).await {
                    Ok(answer) => return Ok(answer.into_inner()),
                    Err(status) => passing_cause(&status)?,
                };
                if self.hosting.as_ref().is_some_and(|hosting| hosting.thread.is_finished()) {
                    let problem = format!("the coordinator has stopped, and its database is unusable: {cause}");
                    return Err(Failure::Runtime(problem));
                } else if began.elapsed() > patience {
                    return Err(Failure::Connection(format!("cannot reach the coordinator at {url}: {cause}")));
                }
                caller.show(0.0, format!("waiting for {url}: {cause}"));
                self.stubs.rotate_left(1);
                tokio::time::sleep(backoff.next_wait()).await;
            }
        }))
    }
}

/// Why a call has failed, if another try may help.
fn passing_cause(status: &Status) -> Result<String, Failure> {
    let text = status.message().to_owned();
    match status.code() {
        Code::InvalidArgument | Code::OutOfRange => Err(Failure::Value(text)),
        Code::FailedPrecondition => Err(Failure::Runtime(text)),
        Code::Unauthenticated | Code::PermissionDenied => Err(Failure::Permission(text)),
        Code::Unimplemented => Err(Failure::Runtime("the coordinator is of an earlier release; upgrade it".into())),
        _ => Ok(std::error::Error::source(status).map_or(text, |cause| unreachable(cause).message().into())),
    }
}

impl Drop for Client {
    /// Waits for the last commit of a coordinator that was started here.
    fn drop(&mut self) {
        if let Some(Hosting { stop, thread }) = self.hosting.take() {
            stop.cancel();
            let _ = thread.join();
        }
    }
}
