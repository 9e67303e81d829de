//! Splits libpq's two kinds of connection string into options: a URL, and `keyword=value` pairs.

use percent_encoding::percent_decode_str;

use crate::StoreError;

/// The keywords of libpq that a variable can stand in for.
const WITH_VARIABLE: &str = "host hostaddr port dbname user password require_auth channel_binding connect_timeout options \
    application_name gssencmode sslmode requiressl sslnegotiation sslcompression sslcert sslkey sslcertmode sslrootcert sslcrl \
    sslcrldir sslsni requirepeer ssl_min_protocol_version ssl_max_protocol_version min_protocol_version max_protocol_version \
    krbsrvname gsslib gssdelegation service target_session_attrs load_balance_hosts";

/// The other keywords. `PGPASSFILE` is read apart from its keyword, and `PGCLIENTENCODING` is for terminals.
const WITHOUT_VARIABLE: &str = "passfile client_encoding fallback_application_name keepalives keepalives_idle keepalives_interval \
    keepalives_count tcp_user_timeout replication sslkeylogfile sslpassword scram_client_key scram_server_key oauth_issuer \
    oauth_client_id oauth_client_secret";

type Pairs = Vec<(String, String)>;

pub(super) fn keywords() -> impl Iterator<Item = &'static str> {
    WITH_VARIABLE.split(' ').chain(WITHOUT_VARIABLE.split(' '))
}

fn is_keyword(name: &str) -> bool {
    keywords().any(|keyword| keyword.eq_ignore_ascii_case(name))
}

pub(super) fn variable_for(keyword: &str) -> Option<String> {
    let name = match keyword {
        "dbname" => "DATABASE".into(),
        "application_name" => "APPNAME".into(),
        "connect_timeout" => keyword.to_ascii_uppercase(),
        _ => keyword.replace('_', "").to_ascii_uppercase(),
    };
    WITH_VARIABLE.split(' ').any(|known| known == keyword).then(|| format!("PG{name}"))
}

/// Says what is wrong with an option. It never repeats a value, which may be a password in the wrong place.
pub(super) fn refuse(name: &str, problem: &str) -> StoreError {
    StoreError::PostgresOption(format!("{name} {problem}"))
}

fn after_scheme(text: &str) -> Option<&str> {
    let (scheme, rest) = text.split_once("://")?;
    ["postgres", "postgresql"].iter().any(|known| scheme.eq_ignore_ascii_case(known)).then_some(rest)
}

/// Whether a text is a Postgres URL, or has a word that sets an option of libpq.
pub(super) fn is_meant_for_postgres(text: &str) -> bool {
    let sets_option = |(index, _)| text[..index].split_whitespace().next_back().is_some_and(is_keyword);
    after_scheme(text).is_some() || text.match_indices('=').any(sets_option)
}

/// Each option by its keyword, in order.
pub(super) fn options(text: &str) -> Result<Vec<(&'static str, String)>, StoreError> {
    let mut options: Vec<(&str, String)> = Vec::new();
    for (name, value) in after_scheme(text).map_or_else(|| of_keywords(text), of_url)? {
        let is_a_word = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        let runs_on = value.contains("://") || value.to_ascii_lowercase().contains("password=");
        match keywords().find(|keyword| keyword.eq_ignore_ascii_case(&name)) {
            Some(keyword) if runs_on && !keyword.ends_with("password") => {
                return Err(refuse(keyword, "runs on into a URL or a password; a separator is missing"));
            }
            Some(keyword) => options.push((keyword, value)),
            None if options.last().is_some_and(|(keyword, _)| keyword.ends_with("password")) => {
                return Err(refuse("what follows the password", "is no option; is the password quoted or encoded?"));
            }
            None if is_a_word => return Err(refuse(&format!("{name:?}"), "is not an option that libpq knows")),
            None => return Err(refuse("an option", "has a name that libpq does not know")),
        }
    }
    Ok(options)
}

fn broken_url() -> StoreError {
    StoreError::Location("; this URL does not parse (percent-encode any @ : / ? # % & in its password)")
}

fn decode(text: &str) -> Result<String, StoreError> {
    let decoded = percent_decode_str(text).decode_utf8().map_err(|_| broken_url())?;
    if decoded.contains('\0') { Err(broken_url()) } else { Ok(decoded.into()) }
}

/// Reads `[user[:password]@][host[:port],…][/dbname][?keyword=value&…]`.
fn of_url(url: &str) -> Result<Pairs, StoreError> {
    let is_known = |parameter: &str| parameter.split_once('=').is_some_and(|(name, _)| is_keyword(name));
    // A `?` before an `@` is in the password, unless a slash comes first or a keyword follows.
    let begins_query = |&index: &usize| {
        let before = &url[..index];
        let after = &url[index + 1..];
        before.contains('/') || !after.contains('@') || is_known(after)
    };
    let mark = url.match_indices('?').map(|(index, _)| index).find(begins_query);
    let (address, query) = mark.map_or((url, ""), |index| (&url[..index], &url[index + 1..]));
    let (authority, database) = address.split_once('/').unwrap_or((address, ""));
    // A slash in a password would leave the rest of it in the name of the database, or of a parameter.
    if authority.contains(':') && (database.contains('@') || query.contains('@') && !query.split('&').all(is_known)) {
        return Err(broken_url());
    }
    let (login, servers) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let servers = servers.split(',').map(host_and_port).collect::<Result<Vec<_>, _>>()?;
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.into_iter().unzip();
    let hosts = hosts.join(",");
    let ports = ports.join(",");
    let mut pairs = Vec::new();
    let parts = [("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", database)];
    for (keyword, value) in parts.into_iter().filter(|(_, value)| !value.is_empty()) {
        pairs.push((keyword.into(), decode(value)?));
    }
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let (name, value) = parameter.split_once('=').ok_or_else(broken_url)?;
        add_parameter(&mut pairs, &decode(name)?, value)?;
    }
    Ok(pairs)
}

fn host_and_port(server: &str) -> Result<(&str, &str), StoreError> {
    let Some(bracketed) = server.strip_prefix('[') else { return Ok(server.split_once(':').unwrap_or((server, ""))) };
    match bracketed.split_once(']') {
        Some((host, "")) => Ok((host, "")),
        Some((host, rest)) if rest.starts_with(':') => Ok((host, &rest[1..])),
        _ => Err(refuse("host", "must be written as [ADDRESS] or [ADDRESS]:PORT for IPv6")),
    }
}

/// Besides the keywords, a URL takes JDBC's `ssl=true`, and the spellings of sqlx.
fn add_parameter(pairs: &mut Pairs, name: &str, value: &str) -> Result<(), StoreError> {
    let setting = name.strip_prefix("options[").and_then(|rest| rest.strip_suffix(']'));
    let (keyword, value) = match name {
        "ssl" if value == "true" => ("sslmode", "require".into()),
        "ssl-mode" => ("sslmode", decode(value)?),
        "ssl-root-cert" | "ssl-ca" => ("sslrootcert", decode(value)?),
        "ssl-cert" => ("sslcert", decode(value)?),
        "ssl-key" => ("sslkey", decode(value)?),
        "statement-cache-capacity" => return Ok(()),
        _ if name == "options" || setting.is_some() => {
            let value = decode(&value.replace('+', " "))?;
            let added = setting.map_or(value.clone(), |key| format!("-c {key}={}", value.replace(' ', "\\ ")));
            let earlier = pairs.iter().position(|(keyword, _)| keyword == "options").map(|index| pairs.remove(index).1);
            ("options", earlier.map_or(added.clone(), |earlier| format!("{earlier} {added}")))
        }
        _ => (name, decode(value)?),
    };
    pairs.push((keyword.into(), value));
    Ok(())
}

/// Reads `keyword = value …`. A value may stand in single quotes, and a backslash keeps the next character.
fn of_keywords(text: &str) -> Result<Pairs, StoreError> {
    let broken = || StoreError::Location("; these keyword=value pairs do not parse (quote a value as 'a b')");
    let mut pairs = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (name, after) = rest.split_once('=').ok_or_else(broken)?;
        let after = after.trim_start();
        let is_quoted = after.starts_with('\'');
        let mut characters = after[usize::from(is_quoted)..].chars();
        let mut value = String::new();
        loop {
            match characters.next() {
                Some('\\') => value.extend(characters.next()),
                Some('\'') if is_quoted => break,
                Some(character) if is_quoted || !character.is_whitespace() => value.push(character),
                None if is_quoted => return Err(broken()),
                _ => break,
            }
        }
        pairs.push((name.trim_end().into(), value));
        rest = characters.as_str().trim_start();
    }
    Ok(pairs)
}
