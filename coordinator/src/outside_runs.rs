//! The gRPC service through which programs give runs their candidates. It works through the database alone, so a
//! coordinator that stands by serves it too.

use std::sync::Arc;
use std::time::{Duration, Instant};

use blondie_methods::Setting;
use blondie_proto::wire::outside_runs_server::{self, OutsideRunsServer};
use blondie_proto::{MAX_INPUT_BYTES, Token, wire};
use blondie_runs::{Advice, Explain, RunError, outside};
use blondie_store::{Database, Location, Run, RunState, StoreError, lock};
use tokio::sync::{Mutex, watch};
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::{Request, Response, Status};

use crate::service::{CurrentScheduler, admit};
use crate::term::Notifications;

/// How long a call waits for a generation before it says how far that is.
const PATIENCE: Duration = Duration::from_millis(400);
/// How often a waiting call looks, in case another coordinator leads.
const LOOK_EVERY: Duration = Duration::from_millis(50);
/// The most settings that a run is opened with.
const MOST_SETTINGS: usize = 10_000;

pub(crate) struct OutsideRuns {
    location: Location,
    /// One connection serves all calls, so that no number of them can use up the database's.
    database: Mutex<Option<Database>>,
    current: watch::Receiver<CurrentScheduler>,
    notifications: Arc<Notifications>,
}

/// The service, which checks the token before it reads a message.
pub(crate) fn service(
    location: Location,
    token: Option<Token>,
    current: watch::Receiver<CurrentScheduler>,
    notifications: Arc<Notifications>,
) -> InterceptedService<OutsideRunsServer<OutsideRuns>, impl Interceptor + Clone> {
    let server = OutsideRunsServer::new(OutsideRuns { location, database: Mutex::default(), current, notifications });
    let check = move |request: Request<()>| admit(token.as_ref(), request.metadata()).map(|()| request);
    // The rest is for the run's name.
    InterceptedService::new(server.max_decoding_message_size(MAX_INPUT_BYTES + 1024), check)
}

fn status(error: RunError) -> Status {
    let advice = match error.explain().1 {
        [Advice::ListRuns] => "; `blondie run list` shows the runs",
        [Advice::RenameOrFork] => ". Start a new run with another name, or branch off with `blondie run fork`",
        _ => "",
    };
    let text = format!("{error}{advice}");
    match error {
        RunError::Store(cause) if cause.is_passing() && !matches!(cause, StoreError::Row(_)) => {
            Status::unavailable(text)
        }
        RunError::Store(StoreError::Name | StoreError::NoSuchRun(_)) => Status::invalid_argument(text),
        RunError::Store(_) | RunError::Ended(_) => Status::failed_precondition(text),
        _ => Status::invalid_argument(text),
    }
}

/// Evaluates a future with the connection. One that has failed, or whose caller has left in the middle, is not used again.
macro_rules! with_database {
    ($service:expr, $database:ident => $work:expr) => {{
        let mut kept = $service.database.lock().await;
        let done = async {
            let mut database = match kept.take() {
                Some(database) => database,
                None => Database::create(&$service.location).await?.with_deadlines(),
            };
            let $database = &mut database;
            let result: Result<_, RunError> = $work.await;
            *kept = result.is_ok().then_some(database);
            result
        };
        done.await.map_err(status)
    }};
}

/// Why a run's games are not being played, or nothing.
async fn waiting(database: &mut Database, run: &Run) -> Result<String, StoreError> {
    let leader = database.leader().await?;
    let paused = (run.state() == RunState::Paused).then_some("the run is paused");
    Ok(paused.or(run.waiting(leader.as_ref())).unwrap_or_default().into())
}

#[tonic::async_trait]
impl outside_runs_server::OutsideRuns for OutsideRuns {
    async fn open(&self, request: Request<wire::OpenRun>) -> Result<Response<wire::OpenedRun>, Status> {
        let wire::OpenRun { run, settings } = request.into_inner();
        let most = Setting::MAX_TOML_BYTES;
        if settings.len() > MOST_SETTINGS || settings.iter().map(String::len).sum::<usize>() > most {
            let limits = format!("a run has at most {MOST_SETTINGS} settings, of {most} bytes");
            return Err(Status::invalid_argument(limits));
        }
        let opened = with_database!(self, database => async {
            let settings = settings.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
            let (run, warnings) = outside::open(database, &run.parse()?, settings).await?;
            Ok(wire::OpenedRun { config: run.config()?.to_json(), generations: database.latest_input(&run).await?, warnings })
        })?;
        self.notifications.changed.notify_one();
        Ok(opened.into())
    }

    async fn give(&self, request: Request<wire::GivenInput>) -> Result<Response<wire::TakenInput>, Status> {
        let wire::GivenInput { run, generation, input } = request.into_inner();
        let run = with_database!(self, database => async {
            let run = database.run_called(&run.parse()?).await?;
            outside::give(database, &run, generation, &input).await.map(|()| run)
        })?;
        self.current.borrow().iter().for_each(|scheduler| lock(scheduler).announce_input(run.name().as_str()));
        self.notifications.changed.notify_one();
        Ok(wire::TakenInput {}.into())
    }

    async fn wait(&self, request: Request<wire::AwaitedGeneration>) -> Result<Response<wire::GenerationState>, Status> {
        let wire::AwaitedGeneration { run, generation } = request.into_inner();
        let began = Instant::now();
        loop {
            let committed = self.notifications.committed.notified();
            let state = with_database!(self, database => async {
                let run = database.run_called(&run.parse()?).await?;
                let mut state = wire::GenerationState::default();
                match outside::results(database, &run, generation).await? {
                    Some(results) => {
                        state.payoffs = results.payoffs;
                        state.games = results.games.into_flattened();
                        state.figures = results.figures.into_flattened();
                        state.first_individual = results.first_individual.0;
                    }
                    None if began.elapsed() < PATIENCE => return Ok(None),
                    None => {
                        state.stored_games = database.stored_games(&run).await? - run.games();
                        state.waiting = waiting(database, &run).await?;
                    }
                }
                Ok(Some(state))
            })?;
            if let Some(state) = state {
                return Ok(state.into());
            }
            let _ = tokio::time::timeout(LOOK_EVERY, committed).await;
        }
    }

    async fn close(&self, request: Request<wire::CloseRun>) -> Result<Response<wire::ClosedRun>, Status> {
        let closed = with_database!(self, database => async {
            let run = database.run_called(&request.get_ref().run.parse()?).await?;
            Ok(wire::ClosedRun { is_playing: outside::close(database, &run).await?, waiting: waiting(database, &run).await? })
        })?;
        self.notifications.changed.notify_one();
        Ok(closed.into())
    }

    async fn find(&self, request: Request<wire::WantedNetwork>) -> Result<Response<wire::FoundNetwork>, Status> {
        let (file, options) = outside::network(&request.get_ref().player, &self.location).await.map_err(status)?;
        Ok(wire::FoundNetwork { weight_file: file.to_bytes(), options }.into())
    }
}
