//! A coordinator's port: the protocols of workers and of outside runs, health, reflection, metrics and the web pages.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use blondie_engine::Kernel;
use blondie_proto::wire::coordinator_server::{CoordinatorServer, SERVICE_NAME};
use blondie_proto::{KEEPALIVE, MAX_MESSAGE_BYTES, PING_TIMEOUT, Token, heartbeat_service};
use blondie_store::{LeaderIdentity, Location, StoreError};
use futures_util::future::BoxFuture;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use crate::connections::{Capacity, let_http_1_be_silent};
use crate::metrics::Metrics;
use crate::outside_runs;
use crate::service::{CurrentScheduler, Service};
use crate::term::{Leadership, Notifications};

/// How long a stopping coordinator tries to make its last commit. What that holds could also be played again.
const LAST_COMMIT: Duration = Duration::from_millis(1200);

/// A certificate chain and its private key, in PEM.
#[derive(Clone)]
pub struct TlsIdentity {
    /// The chain, leaf first.
    pub certificate: Vec<u8>,
    /// The key.
    pub key: Vec<u8>,
}

/// Makes the routes of the web pages from the database, the token, the pages' URL if that is known for sure, and the kernel.
type Pages = fn(Location, Option<Token>, Option<String>, Kernel) -> axum::Router;

/// How a coordinator serves.
#[derive(Clone)]
pub struct Options {
    /// The database.
    pub database: Location,
    /// The address for workers and metrics. Port 0 takes any free one.
    pub listen: SocketAddr,
    /// The token that workers and the web pages must show.
    pub token: Option<Token>,
    /// Lets the coordinator listen beyond loopback without a token.
    pub allow_no_token: bool,
    /// Where users find the web pages, if a container or a proxy changes that from `listen`.
    pub page_url: Option<String>,
    /// Serves TLS with this identity.
    pub tls: Option<TlsIdentity>,
    /// The share of games that are played twice, from 0 to 1.
    pub audit_share: f64,
    /// The kernel for the games that the coordinator settles itself.
    pub kernel: Kernel,
    /// For a coordinator inside a command that waits for one run. It leaves alone the runs of such commands that have
    /// stopped, and with TLS it also opens a plain port on loopback for its local workers.
    pub embedded: bool,
    pages: Pages,
}

impl Options {
    /// The default of [`Self::audit_share`].
    pub const AUDIT_SHARE: f64 = 0.01;

    /// A coordinator without a token or TLS.
    pub fn new(database: Location, listen: SocketAddr, pages: Pages) -> Self {
        let audit_share = Self::AUDIT_SHARE;
        let kernel = Kernel::best();
        Self {
            database,
            listen,
            token: None,
            allow_no_token: false,
            page_url: None,
            tls: None,
            audit_share,
            kernel,
            embedded: false,
            pages,
        }
    }
}

/// Why a coordinator cannot serve.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum ServeError {
    /// The address reaches beyond this machine, and nothing guards it.
    #[error("{0} can be reached from other hosts")]
    Unguarded(SocketAddr),
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, std::io::Error),
    #[error("cannot use the TLS certificate and key: {0}")]
    Tls(String),
    /// The database is not usable, and waiting would not help.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A coordinator that has its port, and has not yet touched its database.
pub struct Coordinator {
    pub(crate) options: Options,
    pub(crate) notifications: Arc<Notifications>,
    ports: Vec<(Server, TcpListener)>,
    capacity: Capacity,
    address: SocketAddr,
    local_url: Option<String>,
}

async fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr), ServeError> {
    let bound = TcpListener::bind(address).await.and_then(|listener| Ok((listener.local_addr()?, listener)));
    bound.map(|(address, listener)| (listener, address)).map_err(|error| ServeError::Listen(address, error))
}

impl Coordinator {
    /// Checks the options, raises the process's limit on open files, and takes the port.
    pub async fn bind(options: Options) -> Result<Self, ServeError> {
        if !options.listen.ip().to_canonical().is_loopback() && options.token.is_none() && !options.allow_no_token {
            return Err(ServeError::Unguarded(options.listen));
        }
        let capacity = Capacity::raised();
        let plain = Server::builder()
            .accept_http1(true)
            .http2_keepalive_interval(Some(KEEPALIVE))
            .http2_keepalive_timeout(Some(PING_TIMEOUT));
        let (listener, address) = listen(options.listen).await?;
        let mut ports = Vec::new();
        let mut local = None;
        if let Some(TlsIdentity { certificate, key }) = &options.tls {
            let tls = ServerTlsConfig::new().identity(Identity::from_pem(certificate, key)).timeout(KEEPALIVE);
            let cause = |error: tonic::transport::Error| {
                std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string)
            };
            ports.push((plain.clone().tls_config(tls).map_err(|error| ServeError::Tls(cause(error)))?, listener));
            if options.embedded {
                let (listener, address) = listen((Ipv4Addr::LOCALHOST, 0).into()).await?;
                ports.push((plain, listener));
                local = Some(address);
            }
        } else {
            ports.push((plain, listener));
            local = Some(match address {
                SocketAddr::V4(any) if any.ip().is_unspecified() => (Ipv4Addr::LOCALHOST, any.port()).into(),
                SocketAddr::V6(any) if any.ip().is_unspecified() => (Ipv6Addr::LOCALHOST, any.port()).into(),
                exact => exact,
            });
        }
        let local_url = local.map(|address| format!("http://{address}"));
        Ok(Self { options, notifications: Arc::default(), ports, capacity, address, local_url })
    }

    /// The URL that the coordinator listens on, with the port that it got.
    pub fn url(&self) -> String {
        format!("{}://{}", if self.options.tls.is_some() { "https" } else { "http" }, self.address)
    }

    /// Where a browser finds the coordinator's pages.
    pub fn page_url(&self) -> String {
        self.options.page_url.clone().unwrap_or_else(|| self.local_url.clone().unwrap_or_else(|| self.url()) + "/")
    }

    fn pages(&self) -> axum::Router {
        let Options { database, token, kernel, listen, page_url, tls, pages, .. } = &self.options;
        let knows_its_name = tls.is_none() && (page_url.is_some() || listen.ip().to_canonical().is_loopback());
        pages(database.clone(), token.clone(), knows_its_name.then(|| self.page_url()), *kernel)
    }

    /// Serves nothing but the web pages, until `stop` is cancelled. It only reads the database.
    pub async fn serve_pages(self, stop: CancellationToken) {
        let routes = self.pages().fallback(async || axum::http::StatusCode::NOT_FOUND);
        let _tasks = spawn_servers(self.ports, &self.capacity, routes);
        stop.cancelled().await;
    }

    /// Serves the database's runs, or stands by for the coordinator that does, until `stop` is cancelled. It waits out
    /// any failure of the database.
    pub fn serve(self, stop: CancellationToken) -> BoxFuture<'static, Result<(), ServeError>> {
        // A boxed future is compiled here, and not again in each crate that awaits it.
        Box::pin(self.lead_and_serve(stop))
    }

    async fn lead_and_serve(self, stop: CancellationToken) -> Result<(), ServeError> {
        let pages = self.pages();
        let Options { database: location, token, audit_share, kernel, embedded, .. } = self.options;
        let metrics = Metrics::default();
        let (current, watcher) = watch::channel(None);
        let (reporter, health) = tonic_health::server::health_reporter();
        let notifications = self.notifications;
        let outside_runs =
            outside_runs::service(location.clone(), token.clone(), watcher.clone(), Arc::clone(&notifications));
        let service = Service { current: watcher.clone(), token, metrics: metrics.clone() };
        let routes = Routes::new(CoordinatorServer::new(service).max_decoding_message_size(MAX_MESSAGE_BYTES))
            .add_service(outside_runs)
            .add_service(heartbeat_service())
            .add_service(health);
        let routes = with_metrics(with_reflection(routes), metrics.clone()).merge(pages);

        let mut tasks = spawn_servers(self.ports, &self.capacity, routes);
        tasks.spawn(report_health(reporter, watcher));
        let identity = LeaderIdentity::new(self.local_url, embedded);
        let leadership =
            Leadership { notifications, location, identity, audit_share, kernel, metrics, current, stop: stop.clone() };
        tokio::select! {
            led = leadership.run() => Ok(led?),
            () = async { stop.cancelled().await; tokio::time::sleep(LAST_COMMIT).await } => Ok(()),
        }
    }
}

/// Dropping the set ends its tasks.
fn spawn_servers(ports: Vec<(Server, TcpListener)>, capacity: &Capacity, routes: axum::Router) -> JoinSet<()> {
    let routes = Routes::from(routes.layer(axum::middleware::map_request(let_http_1_be_silent)));
    let mut tasks = JoinSet::new();
    for (mut server, listener) in ports {
        let serving = server.add_routes(routes.clone()).serve_with_incoming(capacity.incoming(listener));
        tasks.spawn(async { serving.await.unwrap_or_else(|error| tracing::error!("the server has stopped: {error}")) });
    }
    tasks
}

fn with_reflection(routes: Routes) -> Routes {
    let builder = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(blondie_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let built = "the descriptors were made by the build";
    routes.add_service(builder().build_v1().expect(built)).add_service(builder().build_v1alpha().expect(built))
}

fn with_metrics(routes: Routes, metrics: Metrics) -> axum::Router {
    let kind = [(axum::http::header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    let page = axum::routing::get(move || async move { (kind, metrics.render()) });
    routes.into_axum_router().route("/metrics", page)
}

/// The server as a whole is always healthy, and the worker service only while this coordinator leads.
async fn report_health(reporter: HealthReporter, mut current: watch::Receiver<CurrentScheduler>) {
    loop {
        let leading = current.borrow_and_update().is_some();
        let status = if leading { ServingStatus::Serving } else { ServingStatus::NotServing };
        reporter.set_service_status(SERVICE_NAME, status).await;
        if current.changed().await.is_err() {
            return;
        }
    }
}
