//! How a worker or a program reaches a coordinator.

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tonic::Status;
use tonic::transport::{self, Certificate, ClientTlsConfig, Uri};
use tower::ServiceExt;
use tower::util::MapResponse;

use crate::{Channel, KEEPALIVE, PING_TIMEOUT, WatchedStream};

/// A coordinator's address, and why it or the certificate for it is not usable.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the coordinator {0:?}: {1}")]
pub struct AddressError(pub String, pub String);

/// A coordinator's address, with all that it takes to connect to it.
#[derive(Clone, Debug)]
pub struct Endpoint(transport::Endpoint);

impl Endpoint {
    /// The address.
    pub fn uri(&self) -> &Uri {
        self.0.uri()
    }

    /// Connects now.
    pub async fn connect(&self) -> Result<Channel, transport::Error> {
        self.0.connect_with_connector(connector()).await.map(Channel)
    }

    /// A channel that connects whenever a call finds it without a connection.
    pub fn connect_lazy(&self) -> Channel {
        Channel(self.0.connect_with_connector_lazy(connector()))
    }
}

type Watch = fn(TokioIo<TcpStream>) -> TokioIo<WatchedStream>;

fn connector() -> MapResponse<HttpConnector, Watch> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(KEEPALIVE));
    let watch: Watch = |stream| TokioIo::new(WatchedStream::new(stream.into_inner(), None));
    tcp.map_response(watch)
}

/// The way to the coordinator at `url`. `HOST:PORT` means `http://HOST:PORT`. For `https://` it trusts the certificate
/// `authority`, in PEM, or else the public ones.
pub fn endpoint(url: &str, authority: Option<&[u8]>) -> Result<Endpoint, AddressError> {
    let url = url.trim();
    if let Some((_, host)) = url.rsplit_once('@') {
        return Err(AddressError(host.into(), "an address takes no user or password; use a token".into()));
    }
    let unusable = |cause: String| AddressError(url.into(), cause);
    let full = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
    let endpoint = transport::Endpoint::from_shared(full)
        .ok()
        .filter(|endpoint| matches!(endpoint.uri().scheme_str(), Some("http" | "https")))
        .ok_or_else(|| unusable("write http://HOST:PORT or https://HOST:PORT".into()))?
        .http2_keep_alive_interval(KEEPALIVE)
        .keep_alive_timeout(PING_TIMEOUT)
        .keep_alive_while_idle(true);
    let tls = match (endpoint.uri().scheme_str() == Some("https"), authority) {
        (false, None) => return Ok(Endpoint(endpoint)),
        (false, Some(_)) => return Err(unusable("a certificate authority was given, so write https://".into())),
        (true, None) => ClientTlsConfig::new().with_webpki_roots(),
        (true, Some(pem)) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
    };
    endpoint.tls_config(tls).map(Endpoint).map_err(|error| unusable(unreachable(&error).message().into()))
}

/// A transport error as a status that names its root cause.
pub fn unreachable(error: &(dyn std::error::Error + 'static)) -> Status {
    let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    Status::unavailable(root.to_string())
}
