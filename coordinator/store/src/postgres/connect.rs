//! Finds the first server that will do, and logs in.

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{ConnectOptions, Executor, PgConnection, Row};

use crate::error::{describe, postgres_code};
use crate::location::{Backend, Server, Settings};
use crate::{Location, StoreError};

/// Why a server gave no connection.
enum Failure {
    /// Another server, or a later attempt, may do.
    Unreached(String),
    /// The user, the password, the database or a file of the settings is wrong.
    Refused(String),
}

pub(super) async fn to_any_server(settings: &Settings) -> Result<PgConnection, StoreError> {
    let location = || Location(Backend::Postgres(settings.clone().into()));
    let mut causes = Vec::new();
    for server in &settings.servers {
        let named = |cause| if settings.servers.len() > 1 { format!("{server}: {cause}") } else { cause };
        match tokio::time::timeout(settings.connect_timeout, to_server(settings, server)).await {
            Ok(Ok(session)) => return Ok(session),
            Ok(Err(Failure::Refused(cause))) => return Err(StoreError::Refused(location(), named(cause))),
            Ok(Err(Failure::Unreached(cause))) => causes.push(named(cause)),
            Err(_) => causes.push(named("it does not answer".into())),
        }
    }
    Err(StoreError::Open(location(), causes.join("; ")))
}

fn is_about_tls(error: &sqlx::Error) -> bool {
    matches!(error, sqlx::Error::Tls(_))
        || matches!(error, sqlx::Error::Io(cause) if cause.kind() == std::io::ErrorKind::InvalidData)
}

/// The cause of a failure to connect. rustls reads no certificate of X.509 version 1, even where it is to check none,
/// and sqlx takes no other verifier.
fn in_words(error: &sqlx::Error) -> String {
    let cause = describe(error);
    if !cause.contains("UnsupportedCertVersion") {
        return cause;
    }
    // The client's certificate is read before the handshake, and the server's during it.
    let whose =
        if matches!(error, sqlx::Error::Tls(_)) { "the certificate in sslcert" } else { "the server's certificate" };
    format!(
        "{whose} is of X.509 version 1, and Blondie reads only version 3; sign it again with an extension, \
         as `openssl x509 -req -extfile FILE` does with `subjectAltName=DNS:NAME` in FILE"
    )
}

async fn to_server(settings: &Settings, server: &Server) -> Result<PgConnection, Failure> {
    let options: PgConnectOptions =
        settings.url_for(server).parse().map_err(|error| Failure::Refused(describe(&error)))?;
    // With no cache, statements are unnamed, and a pooler's session keeps none.
    let options = options.statement_cache_capacity(0).extra_float_digits(None).disable_statement_logging();
    let options = settings.secure(options, server.is_socket()).map_err(Failure::Refused)?;
    let mut opened = options.connect().await;
    if let Err(error) = &opened
        && matches!(options.get_ssl_mode(), PgSslMode::Prefer)
        && (is_about_tls(error) || postgres_code(error) == "28000")
        && let Ok(plain) = options.ssl_mode(PgSslMode::Disable).connect().await
    {
        tracing::warn!("the connection to {server} is not encrypted: {}", in_words(error));
        opened = Ok(plain);
    }
    let mut session = opened.map_err(|error| classify(&error, settings))?;
    let sql = match settings.option("target_session_attrs") {
        Some("read-write") => "SELECT current_setting('transaction_read_only') = 'off'",
        Some("read-only") => "SELECT current_setting('transaction_read_only') = 'on'",
        Some("primary") => "SELECT NOT pg_is_in_recovery()",
        Some("standby") => "SELECT pg_is_in_recovery()",
        _ => return Ok(session),
    };
    match session.fetch_one(sql).await.and_then(|row| row.try_get(0)) {
        Ok(true) => Ok(session),
        Ok(false) => Err(Failure::Unreached("it is not what target_session_attrs asks for".into())),
        Err(error) => Err(Failure::Unreached(describe(&error))),
    }
}

/// PgBouncer gives all of its own errors one code.
fn classify(error: &sqlx::Error, settings: &Settings) -> Failure {
    let cause = in_words(error);
    let says = |signs: &[&str]| signs.iter().any(|sign| cause.contains(sign));
    let refusals = ["SSL required", "authentication failed", "no such", "unsupported startup"];
    match postgres_code(error) {
        "28P01" if settings.option("password").is_none() => Failure::Refused(format!(
            "{cause} (it wants a password: in the string, PGPASSWORD, or ~/.pgpass with chmod 600)"
        )),
        "28000" | "28P01" | "3D000" => Failure::Refused(cause),
        "08P01" if says(&refusals) => Failure::Refused(cause),
        _ if is_about_tls(error) => {
            let asked = match settings.option("channel_binding") {
                Some("require") => "channel_binding=require, which Blondie takes for sslmode=verify-full".into(),
                _ => format!("sslmode={}", settings.option("sslmode").unwrap_or("prefer")),
            };
            let advice = if says(&["UnknownIssuer"]) { " (sslrootcert names the authority to trust)" } else { "" };
            Failure::Unreached(format!("{asked}: {cause}{advice}"))
        }
        _ => Failure::Unreached(cause),
    }
}
