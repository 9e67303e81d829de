//! What a connection string means. Each option of libpq is honoured, or is refused by name.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use super::syntax::{self, refuse, variable_for};
use crate::StoreError;
use crate::location::{SOCKET_FOLDERS, Server, Settings};
use crate::patience::PATIENCE;

/// The options that may have any value.
const FREE: &str = "host hostaddr port dbname user password connect_timeout options application_name \
                    fallback_application_name sslcert sslkey sslrootcert";

/// The options that may have only some values. Any other option is refused.
const LIMITED: [(&str, &str); 18] = [
    ("sslmode", "disable allow prefer require verify-ca verify-full"),
    ("channel_binding", "disable prefer require"),
    ("requiressl", "0 1"),
    ("target_session_attrs", "any read-write read-only primary standby"),
    // These values ask for nothing beyond what sqlx does anyway.
    ("client_encoding", "utf8 utf-8 auto"),
    ("gssencmode", "disable prefer"),
    ("gssdelegation", "0"),
    ("keepalives", "0"),
    ("load_balance_hosts", "disable"),
    ("max_protocol_version", "3.0 3.2 latest"),
    ("min_protocol_version", "3.0"),
    ("replication", "0 false off no"),
    ("sslcertmode", "allow"),
    ("sslcompression", "0"),
    ("sslnegotiation", "postgres"),
    ("sslsni", "1"),
    ("ssl_min_protocol_version", "tlsv1 tlsv1.1 tlsv1.2"),
    ("ssl_max_protocol_version", "tlsv1.3"),
];

impl Settings {
    /// A later option replaces an earlier one, and the environment supplies those that are not given at all.
    pub(super) fn read(text: &str, environment: impl Fn(&str) -> Option<String>) -> Result<Self, StoreError> {
        let mut given = syntax::options(text)?;
        let from_variable =
            |keyword| variable_for(keyword).and_then(|name| Some((keyword, (name.clone(), environment(&name)?))));
        let mut options: BTreeMap<_, _> = syntax::keywords().filter_map(from_variable).collect();
        options.extend(given.iter().map(|(keyword, value)| (*keyword, (keyword.to_string(), value.clone()))));
        // An empty mode would otherwise mean the default, which is weaker than what a script forgot to fill in.
        options.retain(|&keyword, (_, value)| !value.is_empty() || matches!(keyword, "sslmode" | "channel_binding"));
        let is_free = |keyword: &str| FREE.split(' ').any(|free| free == keyword);
        for (keyword, (name, value)) in options.iter_mut().filter(|(keyword, _)| !is_free(keyword)) {
            value.make_ascii_lowercase();
            let (_, allowed) =
                LIMITED.iter().find(|(known, _)| known == keyword).ok_or_else(|| refuse(name, "is not supported"))?;
            if !allowed.split(' ').any(|choice| choice == value) {
                return Err(refuse(name, &format!("is supported only as {}", allowed.replace(' ', ", "))));
            }
        }
        given.retain(|(keyword, _)| !["host", "port", "user", "password", "dbname"].contains(keyword));
        let home = environment("HOME").map(PathBuf::from).or_else(std::env::home_dir).unwrap_or_default();
        let certificates = home.join(".postgresql");
        let usual = match environment("APPDATA") {
            Some(folder) if cfg!(windows) => PathBuf::from(folder).join("postgresql/pgpass.conf"),
            _ => home.join(".pgpass"),
        };
        let password_file = environment("PGPASSFILE").filter(|path| !path.is_empty()).map_or(usual, PathBuf::from);
        let connect_timeout = PATIENCE;
        Self { servers: Vec::new(), connect_timeout, certificates, password_file, options, shown: given }.completed()
    }

    /// Works out what follows from the options.
    fn completed(mut self) -> Result<Self, StoreError> {
        self.servers = self.listed_servers()?;
        match self.list::<i32>("connect_timeout", "a whole number")?[..] {
            [Some(..=0)] => self.connect_timeout = Duration::MAX,
            [Some(seconds)] => self.connect_timeout = Duration::from_secs(seconds.unsigned_abs().into()),
            _ => {}
        }
        let user = self.option("user").map(String::from).or_else(|| whoami::username().ok());
        let user = user.ok_or_else(|| refuse("user", "must be given, since this process's user has no name"))?;
        let application = self.option("fallback_application_name").unwrap_or("blondie").to_owned();
        let is_system = self.option("sslrootcert") == Some("system");
        let requires_tls = self.option("requiressl") == Some("1");
        let mode = match (is_system, requires_tls) {
            (true, _) => "verify-full",
            (false, true) => "require",
            (false, false) => "prefer",
        };
        let defaults = [("user", &*user), ("dbname", &user), ("application_name", &application), ("sslmode", mode)];
        for (keyword, default) in defaults {
            self.options.entry(keyword).or_insert((keyword.into(), default.into()));
        }
        match self.option("sslmode") {
            mode if is_system && mode != Some("verify-full") => {
                Err(refuse("sslrootcert=system", "needs sslmode=verify-full"))
            }
            Some("disable" | "allow" | "prefer") if requires_tls => Err(refuse("requiressl", "contradicts sslmode")),
            _ => Ok(self),
        }
    }

    /// The items between an option's commas, each of which may be empty. Any other must be `what`.
    fn list<T: FromStr>(&self, keyword: &str, what: &str) -> Result<Vec<Option<T>>, StoreError> {
        let Some((name, value)) = self.options.get(keyword) else { return Ok(Vec::new()) };
        let read = |item: &str| (!item.is_empty()).then(|| item.parse()).transpose();
        value.split(',').map(|item| read(item.trim()).map_err(|_| refuse(name, &format!("must be {what}")))).collect()
    }

    fn listed_servers(&self) -> Result<Vec<Server>, StoreError> {
        let hosts = self.list::<String>("host", "a name")?;
        let addresses = self.list::<IpAddr>("hostaddr", "an IP address")?;
        let ports = self.list::<NonZeroU16>("port", "a number from 1 to 65535")?;
        let count = hosts.len().max(addresses.len()).max(1);
        if !hosts.is_empty() && !addresses.is_empty() && hosts.len() != addresses.len() {
            return Err(refuse("hostaddr", "must have one address for each host"));
        } else if ports.len() > 1 && ports.len() != count {
            return Err(refuse("port", "must be one number, or one for each host"));
        } else if hosts.iter().flatten().any(|host| host.starts_with('@')) {
            return Err(refuse("host", "names a socket in the abstract namespace, which is not supported"));
        }
        let server = |index: usize| {
            let port = ports.get(index).or(ports.first()).copied().flatten().map_or(5432, u16::from);
            let address = addresses.get(index).copied().flatten();
            let named = hosts.get(index).cloned().flatten().filter(|host| address.is_none() || !host.starts_with('/'));
            let has_socket = |folder: &&str| std::path::Path::new(&format!("{folder}/.s.PGSQL.{port}")).exists();
            let local = || SOCKET_FOLDERS.into_iter().find(has_socket).unwrap_or("localhost").into();
            Server { host: named.or(address.map(|address| address.to_string())).unwrap_or_else(local), address, port }
        };
        Ok((0..count).map(server).collect())
    }
}

#[cfg(test)]
mod tests;
