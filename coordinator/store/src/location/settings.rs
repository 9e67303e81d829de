//! The servers and options of a Postgres database, and the URLs that stand for them.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::password_file;

#[derive(Clone)]
pub(crate) struct Settings {
    pub servers: Vec<Server>,
    pub connect_timeout: Duration,
    /// The user's `.postgresql` folder.
    pub certificates: PathBuf,
    pub password_file: PathBuf,
    /// Each option that has a value, with the name that it was given under.
    pub options: BTreeMap<&'static str, (String, String)>,
    /// The options of the string that are shown after the `?`, so that what is shown is as strict as what was given.
    pub shown: Vec<(&'static str, String)>,
}

#[derive(Clone)]
pub(crate) struct Server {
    /// A name, an address, or the folder of a socket.
    pub host: String,
    /// Where to connect, if not to the host.
    pub address: Option<IpAddr>,
    pub port: u16,
}

impl Server {
    pub fn is_socket(&self) -> bool {
        self.host.starts_with('/')
    }
}

impl Settings {
    pub fn option(&self, keyword: &str) -> Option<&str> {
        self.options.get(keyword).map(|(_, value)| &**value)
    }

    /// The password that was given, or else the one in the password file.
    fn password_for(&self, server: &Server) -> Option<String> {
        // In that file, a socket in its usual folder also goes by the name `localhost`.
        let host = &*server.host;
        let hosts: &[&str] = if SOCKET_FOLDERS.contains(&host) { &[host, "localhost"] } else { &[host] };
        let login = [&server.port.to_string(), self.option("dbname")?, self.option("user")?];
        self.option("password").map(String::from).or_else(|| password_file::password(&self.password_file, hosts, login))
    }

    /// A URL for sqlx, which knows only one server at a time. It adds `options` to those of `PGOPTIONS` itself.
    pub fn url_for(&self, server: &Server) -> String {
        let mut pairs = vec![("host", server.host.clone()), ("port", server.port.to_string())];
        pairs.extend(server.address.map(|address| ("hostaddr", address.to_string())));
        pairs.extend(self.shown.iter().rfind(|(keyword, _)| *keyword == "options").cloned());
        // With an empty password, sqlx does not look for one itself.
        pairs.push(("password", self.password_for(server).unwrap_or_default()));
        let login = ["user", "dbname", "application_name"].into_iter();
        pairs.extend(login.filter_map(|keyword| Some((keyword, self.option(keyword)?.into()))));
        format!("postgres://{}", query(&pairs))
    }
}

/// Where builds of Postgres keep their socket.
pub(crate) const SOCKET_FOLDERS: [&str; 3] = ["/var/run/postgresql", "/private/tmp", "/tmp"];

/// What a part of a URL may hold as it is.
const PLAIN: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const PLAIN_IN_QUERY: &AsciiSet = &PLAIN.remove(b'/').remove(b',').remove(b':');

fn query(pairs: &[(&str, String)]) -> String {
    let marks = std::iter::once('?').chain(std::iter::repeat('&'));
    let encoded = pairs.iter().map(|(name, value)| (name, utf8_percent_encode(value, PLAIN_IN_QUERY)));
    marks.zip(encoded).map(|(mark, (name, value))| format!("{mark}{name}={value}")).collect()
}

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
        let [user, database] =
            ["user", "dbname"].map(|keyword| utf8_percent_encode(self.option(keyword).unwrap_or_default(), PLAIN));
        write!(f, "postgres://{user}@{}/{database}{}", servers.join(","), query(&self.shown))
    }
}
