//! The flags that say how a coordinator serves, and the token that it shares with its workers.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::Result;
use blondie_coordinator::{Options, TlsIdentity};
use blondie_engine::Kernel;
use blondie_input::text;
use blondie_proto::Token;
use blondie_store::Location;

#[derive(clap::Args)]
pub struct TokenArguments {
    /// The token that workers and browsers show to the coordinator. Prefer the variable or a file: `ps` shows flags
    #[arg(long, env = "BLONDIE_TOKEN", hide_env_values = true, help_heading = "Cluster options")]
    token: Option<String>,

    /// A file that holds the token. It takes precedence
    #[arg(long, env = "BLONDIE_TOKEN_FILE", value_name = "FILE", help_heading = "Cluster options")]
    token_file: Option<PathBuf>,
}

impl TokenArguments {
    /// The token as typed. An empty variable, which Compose passes for an unset one, is no token.
    pub fn secret(&self) -> Result<Option<String>> {
        match &self.token_file {
            Some(path) => Ok(Some(text::read_file(path)?)),
            None => Ok(self.token.clone().filter(|token| !token.is_empty())),
        }
    }

    pub fn token(&self) -> Result<Option<Token>> {
        Ok(self.secret()?.as_deref().map(str::parse).transpose()?)
    }
}

#[derive(clap::Args)]
#[group(id = "serving")]
pub struct Arguments {
    #[command(flatten)]
    pub token: TokenArguments,

    /// Listen beyond loopback without a token, so that anyone who can reach the port can play games and see the runs
    #[arg(long, help_heading = "Cluster options")]
    allow_no_token: bool,

    /// Serve TLS with this certificate chain, in PEM
    #[arg(long, env = "BLONDIE_TLS_CERT", value_name = "FILE", requires = "tls_key", help_heading = "Cluster options")]
    tls_cert: Option<PathBuf>,

    /// The certificate's private key, in PEM
    #[arg(long, env = "BLONDIE_TLS_KEY", value_name = "FILE", requires = "tls_cert", help_heading = "Cluster options")]
    tls_key: Option<PathBuf>,

    /// The share of games that are played twice, to catch a faulty worker
    #[arg(long, env = "BLONDIE_AUDIT_SHARE", value_name = "0..1", default_value_t = Options::AUDIT_SHARE, value_parser = share, help_heading = "Cluster options")]
    audit_share: f64,
}

impl Arguments {
    pub fn options(&self, database: Location, listen: SocketAddr) -> Result<Options> {
        let mut options = Options::new(database, listen, blondie_web::router);
        options.token = self.token.token()?;
        options.allow_no_token = self.allow_no_token;
        options.audit_share = self.audit_share;
        options.kernel = Kernel::from_env()?;
        if let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) {
            let certificate = text::read_file(certificate)?.into();
            options.tls = Some(TlsIdentity { certificate, key: text::read_file(key)?.into() });
        }
        Ok(options)
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a number from 0 to 1")
}

/// Reads `HOST:PORT`. A port alone is on loopback.
pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim().trim_start_matches("http://").trim_end_matches('/');
    let full = match text.trim_start_matches(':').parse::<u16>() {
        Ok(port) => format!("127.0.0.1:{port}"),
        Err(_) => text.into(),
    };
    let found = full.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("write HOST:PORT, such as 127.0.0.1:7424")
}
