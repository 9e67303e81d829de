//! Finds the first server that will do, and logs in with or without TLS as `sslmode` says.

use std::error::Error as _;
use std::io;

use socket2::SockRef;
use tokio::net::TcpStream;
use tokio_postgres::config::{ChannelBinding, SslMode};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Config, Error, NoTls};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::link::{Link, Socket, Watched};
use super::settings::{Server, Settings, Wanted};
use super::tls::Mode;
use super::{describe, password};
use crate::{Location, StoreError};

/// Why an attempt gave no connection.
struct Failure {
    stage: Stage,
    cause: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The server cannot be reached, or is not ready, or is not the one that is wanted.
    Reaching,
    Handshake,
    /// The server takes no such connection from here, which may be for its encryption or the lack of it.
    Admission,
    /// The user, the password, the database or a file of the settings is wrong.
    Login,
}

impl Stage {
    fn failed(self, cause: impl ToString) -> Failure {
        Failure { stage: self, cause: cause.to_string() }
    }
}

pub(super) async fn to_any_server(location: &Location, settings: &Settings) -> Result<Link, StoreError> {
    let mut causes = Vec::new();
    for server in &settings.servers {
        let attempt = tokio::time::timeout(settings.connect_timeout, to_server(settings, server)).await;
        let Failure { stage, cause } = match attempt {
            Ok(Ok(link)) => return Ok(link),
            Ok(Err(failure)) => failure,
            Err(_) => Stage::Reaching.failed("it does not answer"),
        };
        causes.push(if settings.servers.len() > 1 { format!("{server}: {cause}") } else { cause });
        if matches!(stage, Stage::Admission | Stage::Login) {
            return Err(StoreError::Refused(location.clone(), causes.join("; ")));
        }
    }
    Err(StoreError::Open(location.clone(), causes.join("; ")))
}

async fn to_server(settings: &Settings, server: &Server) -> Result<Link, Failure> {
    let (first, second) = match settings.tls.mode {
        // As in libpq, a socket needs no TLS.
        _ if server.socket().is_some() => (SslMode::Disable, None),
        Mode::Disable => (SslMode::Disable, None),
        Mode::Allow => (SslMode::Disable, Some(SslMode::Require)),
        Mode::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
        Mode::Require | Mode::VerifyCa | Mode::VerifyFull => (SslMode::Require, None),
    };
    let link = match (log_in(settings, server, first).await, second) {
        (Err(earlier), Some(second)) if matches!(earlier.stage, Stage::Handshake | Stage::Admission) => {
            let link = log_in(settings, server, second).await.map_err(|later| match later.cause == earlier.cause {
                true => later,
                false => later.stage.failed(format!("{}; then {}", earlier.cause, later.cause)),
            })?;
            if second == SslMode::Disable {
                tracing::warn!("the connection to {server} is not encrypted: {}", earlier.cause);
            }
            link
        }
        (result, _) => result?,
    };
    check_session(&link, settings.wanted).await?;
    Ok(link)
}

async fn log_in(settings: &Settings, server: &Server, encryption: SslMode) -> Result<Link, Failure> {
    let mut config = Config::new();
    config.user(&settings.user).dbname(&settings.database).application_name(&settings.application_name);
    config.ssl_mode(encryption).channel_binding(settings.channel_binding);
    if let Some(options) = &settings.server_options {
        config.options(options);
    }
    if let Some(password) = password::find(settings, server) {
        config.password(password);
    }
    let socket = async { dial(settings, server).await.map_err(|error| Stage::Reaching.failed(error)) };
    let opened = if encryption == SslMode::Disable {
        Link::open(socket.await?, &config, NoTls).await
    } else {
        let mut tls = MakeRustlsConnect::new(settings.tls.client().map_err(|cause| Stage::Login.failed(cause))?);
        let tls = MakeTlsConnect::<Watched>::make_tls_connect(&mut tls, &server.host);
        Link::open(socket.await?, &config, tls.map_err(|error| Stage::Login.failed(error))?).await
    };
    opened.map_err(|error| classify(&error, settings))
}

async fn dial(settings: &Settings, server: &Server) -> io::Result<Box<dyn Socket>> {
    #[cfg(unix)]
    if let Some(path) = server.socket() {
        return Ok(Box::new(tokio::net::UnixStream::connect(path).await?));
    }
    let stream = match server.address {
        Some(address) => TcpStream::connect((address, server.port)).await?,
        None => TcpStream::connect((&*server.host, server.port)).await?,
    };
    stream.set_nodelay(true)?;
    if let Some(keepalive) = &settings.keepalive {
        SockRef::from(&stream).set_tcp_keepalive(keepalive)?;
    }
    #[cfg(target_os = "linux")]
    if settings.tcp_user_timeout.is_some() {
        SockRef::from(&stream).set_tcp_user_timeout(settings.tcp_user_timeout)?;
    }
    Ok(Box::new(stream))
}

/// The driver tells its own errors apart only by their text, and PgBouncer gives all of its own one code.
fn classify(error: &Error, settings: &Settings) -> Failure {
    let cause = describe(error);
    let says = |signs: &[&str]| signs.iter().any(|sign| cause.contains(sign));
    let is_tls = |cause: &io::Error| cause.get_ref().is_some_and(|inner| inner.is::<rustls::Error>());
    match error.code().map(|state| state.code()) {
        Some("28000") => Stage::Admission.failed(cause),
        Some("08P01") if says(&["SSL required"]) => Stage::Admission.failed(cause),
        Some("28P01" | "3D000") => Stage::Login.failed(cause),
        Some("08P01") if says(&["authentication failed", "no such", "unsupported startup"]) => {
            Stage::Login.failed(cause)
        }
        None if says(&["password missing"]) => Stage::Login.failed("the server wants a password, and none is given"),
        None if says(&["channel binding"]) && settings.channel_binding == ChannelBinding::Require => {
            Stage::Admission.failed(format!("channel_binding=require: {cause}"))
        }
        None if error.to_string().contains("TLS")
            || error.source().and_then(|cause| cause.downcast_ref()).is_some_and(is_tls) =>
        {
            let advice = if says(&["UnknownIssuer"]) { " (sslrootcert names the authority to trust)" } else { "" };
            Stage::Handshake.failed(format!("sslmode={}: {cause}{advice}", settings.tls.mode.name()))
        }
        _ => Stage::Reaching.failed(cause),
    }
}

async fn check_session(link: &Link, wanted: Wanted) -> Result<(), Failure> {
    let (sql, expected) = match wanted {
        Wanted::Any => return Ok(()),
        Wanted::ReadOnly(expected) => ("SELECT current_setting('transaction_read_only') = 'on'", expected),
        Wanted::Standby(expected) => ("SELECT pg_is_in_recovery()", expected),
    };
    match link.client.query_typed_one(sql, &[]).await.and_then(|row| row.try_get::<_, bool>(0)) {
        Ok(found) if found == expected => Ok(()),
        Ok(_) => Err(Stage::Reaching.failed("it is not what target_session_attrs asks for")),
        Err(error) => Err(Stage::Reaching.failed(link.explain(&error))),
    }
}
