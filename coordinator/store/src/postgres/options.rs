//! The options of libpq: their names, and their values from a connection string and the environment.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::StoreError;

/// Each keyword of libpq, with the variable that stands in for it.
const KEYWORDS: [(&str, &str); 50] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("require_auth", "PGREQUIREAUTH"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    // The variable is for terminals. Blondie reads and writes UTF-8 alone.
    ("client_encoding", ""),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("fallback_application_name", ""),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("keepalives_count", ""),
    ("tcp_user_timeout", ""),
    ("replication", ""),
    ("gssencmode", "PGGSSENCMODE"),
    ("sslmode", "PGSSLMODE"),
    ("requiressl", "PGREQUIRESSL"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslcompression", "PGSSLCOMPRESSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslkeylogfile", ""),
    ("sslpassword", ""),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslsni", "PGSSLSNI"),
    ("requirepeer", "PGREQUIREPEER"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
    ("min_protocol_version", "PGMINPROTOCOLVERSION"),
    ("max_protocol_version", "PGMAXPROTOCOLVERSION"),
    ("krbsrvname", "PGKRBSRVNAME"),
    ("gsslib", "PGGSSLIB"),
    ("gssdelegation", "PGGSSDELEGATION"),
    ("scram_client_key", ""),
    ("scram_server_key", ""),
    ("service", "PGSERVICE"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("oauth_issuer", ""),
    ("oauth_client_id", ""),
    ("oauth_client_secret", ""),
];

pub(super) fn is_keyword(name: &str) -> bool {
    KEYWORDS.iter().any(|(keyword, _)| keyword.eq_ignore_ascii_case(name))
}

/// Says what is wrong with an option. It never repeats a value, which may be a password in the wrong place.
pub(super) fn refuse(name: &str, problem: &str) -> StoreError {
    StoreError::PostgresOption(format!("{name} {problem}"))
}

/// The options that have a value and are not used yet, each with the name that it was given under.
pub(super) struct Options(BTreeMap<&'static str, (&'static str, String)>);

impl Options {
    /// A later option replaces an earlier one, and the environment supplies those that are not given at all.
    pub fn new(given: &[(String, String)], environment: &impl Fn(&str) -> Option<String>) -> Result<Self, StoreError> {
        let mut options = BTreeMap::new();
        for (keyword, variable) in KEYWORDS.into_iter().filter(|(_, variable)| !variable.is_empty()) {
            options.extend(environment(variable).map(|value| (keyword, (variable, value))));
        }
        let mut follows_password = false;
        for (name, value) in given {
            let Some(&(keyword, _)) = KEYWORDS.iter().find(|(keyword, _)| keyword.eq_ignore_ascii_case(name)) else {
                let is_a_word = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
                return Err(match (follows_password, is_a_word) {
                    (true, _) => {
                        refuse("what follows the password", "is no option; is the password quoted or encoded?")
                    }
                    (_, true) => refuse(&format!("{name:?}"), "is not an option that libpq knows"),
                    (_, false) => refuse("an option", "has a name that libpq does not know"),
                });
            };
            follows_password = keyword.ends_with("password");
            if !follows_password && (value.contains("://") || value.to_ascii_lowercase().contains("password=")) {
                return Err(refuse(keyword, "runs on into a URL or a password; a separator is missing"));
            }
            options.insert(keyword, (keyword, value.clone()));
        }
        // An empty mode would otherwise mean the default, which is weaker than what a script forgot to fill in.
        options.retain(|&keyword, (_, value)| !value.is_empty() || matches!(keyword, "sslmode" | "channel_binding"));
        Ok(Self(options))
    }

    pub fn text(&mut self, keyword: &str) -> Option<String> {
        self.0.remove(keyword).map(|(_, value)| value)
    }

    pub fn number<T: FromStr>(&mut self, keyword: &str) -> Result<Option<T>, StoreError> {
        let read =
            |(name, value): (_, String)| value.trim().parse().map_err(|_| refuse(name, "must be a whole number"));
        self.0.remove(keyword).map(read).transpose()
    }

    /// The items between commas, each of which may be empty. Any other must be `what`.
    pub fn list<T: FromStr>(&mut self, keyword: &str, what: &str) -> Result<Vec<Option<T>>, StoreError> {
        let Some((name, value)) = self.0.remove(keyword) else { return Ok(Vec::new()) };
        let read = |item: &str| (!item.is_empty()).then(|| item.parse()).transpose();
        value.split(',').map(|item| read(item.trim()).map_err(|_| refuse(name, &format!("must be {what}")))).collect()
    }

    /// The meaning of the value, which must be one of `choices`.
    pub fn choice<T: Copy>(&mut self, keyword: &str, choices: &[(&str, T)]) -> Result<Option<T>, StoreError> {
        let Some((name, value)) = self.0.remove(keyword) else { return Ok(None) };
        let found = choices.iter().find(|(spelling, _)| spelling.eq_ignore_ascii_case(&value));
        let spellings: Vec<&str> = choices.iter().map(|&(spelling, _)| spelling).collect();
        let problem = || refuse(name, &format!("is supported only as {}", spellings.join(", ")));
        found.map(|&(_, meaning)| Some(meaning)).ok_or_else(problem)
    }

    /// Refuses any option that nothing has used.
    pub fn finish(self) -> Result<(), StoreError> {
        self.0.into_values().next().map_or(Ok(()), |(name, _)| Err(refuse(name, "is not supported")))
    }
}
