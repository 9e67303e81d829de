//! What a connection string means. Each option of libpq does what it does there, or is refused by name.

use std::fmt;
use std::net::IpAddr;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use socket2::TcpKeepalive;
use tokio_postgres::config::ChannelBinding;

use super::options::{Options, refuse};
use super::{syntax, tls};
use crate::{Database, StoreError};

const DEFAULT_PORT: u16 = 5432;

/// Where builds of Postgres keep their socket.
const SOCKET_FOLDERS: [&str; 3] = ["/var/run/postgresql", "/private/tmp", "/tmp"];

/// The values that ask for nothing beyond what Blondie does anyway.
const HARMLESS: [(&str, &[&str]); 9] = [
    ("client_encoding", &["UTF8", "UTF-8", "auto"]),
    ("gssencmode", &["disable", "prefer"]),
    ("gssdelegation", &["0"]),
    ("load_balance_hosts", &["disable"]),
    ("max_protocol_version", &["3.0", "3.2", "latest"]),
    ("min_protocol_version", &["3.0"]),
    ("replication", &["0", "false", "off", "no"]),
    ("sslcompression", &["0"]),
    ("sslnegotiation", &["postgres"]),
];

#[derive(Clone)]
pub(crate) struct Settings {
    pub(super) servers: Vec<Server>,
    pub(super) wanted: Wanted,
    pub(super) user: String,
    pub(super) database: String,
    pub(super) password: Option<String>,
    pub(super) password_file: PathBuf,
    pub(super) channel_binding: ChannelBinding,
    pub(super) tls: tls::Settings,
    pub(super) application_name: String,
    pub(super) server_options: Option<String>,
    pub(super) connect_timeout: Duration,
    pub(super) keepalive: Option<TcpKeepalive>,
    pub(super) tcp_user_timeout: Option<Duration>,
    /// The options of the string that are shown after the `?`, so that what is shown is as strict as what was given.
    shown: Vec<(String, String)>,
}

#[derive(Clone)]
pub(super) struct Server {
    /// A name, an address, or the folder of a socket.
    pub host: String,
    /// Where to connect, if not to the host.
    pub address: Option<IpAddr>,
    pub port: u16,
}

/// Which of several servers will do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Any,
    ReadOnly(bool),
    Standby(bool),
}

impl Server {
    pub fn socket(&self) -> Option<PathBuf> {
        (self.host.starts_with('/') && self.address.is_none()).then(|| socket_in(&self.host, self.port))
    }

    /// Whether a line of the password file means this server by `host`.
    pub fn is_called(&self, host: &str) -> bool {
        host == self.host || host == "localhost" && SOCKET_FOLDERS.contains(&&*self.host)
    }
}

fn socket_in(folder: &str, port: u16) -> PathBuf {
    Path::new(folder).join(format!(".s.PGSQL.{port}"))
}

fn servers(options: &mut Options) -> Result<Vec<Server>, StoreError> {
    let hosts = options.list::<String>("host", "a name")?;
    let addresses = options.list::<IpAddr>("hostaddr", "an IP address")?;
    let ports = options.list::<NonZeroU16>("port", "a number from 1 to 65535")?;
    let count = hosts.len().max(addresses.len()).max(1);
    if !hosts.is_empty() && !addresses.is_empty() && hosts.len() != addresses.len() {
        return Err(refuse("hostaddr", "must have one address for each host"));
    }
    if ports.len() > 1 && ports.len() != count {
        return Err(refuse("port", "must be one number, or one for each host"));
    }
    if hosts.iter().flatten().any(|host| host.starts_with('@')) {
        return Err(refuse("host", "names a socket in the abstract namespace, which is not supported"));
    }
    let server = |index: usize| {
        let port = ports.get(index).or(ports.first()).copied().flatten().map_or(DEFAULT_PORT, u16::from);
        let address = addresses.get(index).copied().flatten();
        let named = hosts.get(index).cloned().flatten().or(address.map(|address| address.to_string()));
        let local = || SOCKET_FOLDERS.into_iter().find(|folder| socket_in(folder, port).exists());
        Server { host: named.unwrap_or_else(|| local().unwrap_or("localhost").into()), address, port }
    };
    Ok((0..count).map(server).collect())
}

/// A positive number, since libpq takes any other for the system's default.
fn positive(options: &mut Options, keyword: &str) -> Result<Option<u32>, StoreError> {
    Ok(options.number::<i32>(keyword)?.filter(|&number| number > 0).map(i32::unsigned_abs))
}

fn keepalive(options: &mut Options) -> Result<Option<TcpKeepalive>, StoreError> {
    let mut keepalive = TcpKeepalive::new();
    if let Some(seconds) = positive(options, "keepalives_idle")? {
        keepalive = keepalive.with_time(Duration::from_secs(seconds.into()));
    }
    if let Some(seconds) = positive(options, "keepalives_interval")? {
        keepalive = keepalive.with_interval(Duration::from_secs(seconds.into()));
    }
    if let Some(count) = positive(options, "keepalives_count")? {
        keepalive = keepalive.with_retries(count);
    }
    Ok((options.number::<i32>("keepalives")? != Some(0)).then_some(keepalive))
}

impl Settings {
    pub(crate) fn read(text: &str, environment: impl Fn(&str) -> Option<String>) -> Result<Self, StoreError> {
        let mut given = syntax::options(text)?;
        let mut options = Options::new(&given, &environment)?;
        let home = environment("HOME").map(PathBuf::from).or_else(std::env::home_dir).unwrap_or_default();
        for (keyword, values) in HARMLESS {
            options.choice(keyword, &values.iter().map(|&value| (value, ())).collect::<Vec<_>>())?;
        }
        let user = options.text("user").or_else(|| whoami::username().ok());
        let user = user.ok_or_else(|| refuse("user", "must be given, since this process's user has no name"))?;
        let wanted = [
            ("any", Wanted::Any),
            ("read-write", Wanted::ReadOnly(false)),
            ("read-only", Wanted::ReadOnly(true)),
            ("primary", Wanted::Standby(false)),
            ("standby", Wanted::Standby(true)),
        ];
        let bindings = [
            ("disable", ChannelBinding::Disable),
            ("prefer", ChannelBinding::Prefer),
            ("require", ChannelBinding::Require),
        ];
        let names = [options.text("application_name"), options.text("fallback_application_name")];
        let in_address = ["host", "port", "user", "password", "dbname"];
        given.retain(|(name, _)| !in_address.iter().any(|keyword| keyword.eq_ignore_ascii_case(name)));
        let settings = Self {
            servers: servers(&mut options)?,
            wanted: options.choice("target_session_attrs", &wanted)?.unwrap_or(Wanted::Any),
            database: options.text("dbname").unwrap_or_else(|| user.clone()),
            user,
            password: options.text("password"),
            password_file: options.text("passfile").map_or_else(|| home.join(".pgpass"), PathBuf::from),
            channel_binding: options.choice("channel_binding", &bindings)?.unwrap_or(ChannelBinding::Prefer),
            tls: tls::Settings::read(&mut options, &home.join(".postgresql"))?,
            application_name: names.into_iter().flatten().next().unwrap_or_else(|| "blondie".into()),
            server_options: options.text("options"),
            connect_timeout: match options.number::<i32>("connect_timeout")? {
                None => Database::PATIENCE,
                Some(..=0) => Duration::MAX,
                Some(seconds) => Duration::from_secs(seconds.unsigned_abs().into()),
            },
            keepalive: keepalive(&mut options)?,
            tcp_user_timeout: positive(&mut options, "tcp_user_timeout")?
                .map(|time| Duration::from_millis(time.into())),
            shown: given,
        };
        options.finish()?;
        Ok(settings)
    }
}

/// What a part of a URL may hold as it is.
const PLAIN: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const PLAIN_IN_QUERY: &AsciiSet = &PLAIN.remove(b'/').remove(b',').remove(b':');

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host.parse() {
            Ok(IpAddr::V6(address)) => write!(f, "[{address}]:{}", self.port),
            _ => write!(f, "{}:{}", utf8_percent_encode(&self.host, PLAIN), self.port),
        }
    }
}

/// A URL for the same database, without the password.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let servers: Vec<String> = self.servers.iter().map(Server::to_string).collect();
        let [user, database] = [&self.user, &self.database].map(|name| utf8_percent_encode(name, PLAIN));
        write!(f, "postgres://{user}@{}/{database}", servers.join(","))?;
        for (index, (name, value)) in self.shown.iter().enumerate() {
            write!(f, "{}{name}={}", if index == 0 { '?' } else { '&' }, utf8_percent_encode(value, PLAIN_IN_QUERY))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
