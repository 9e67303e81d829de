//! Connection strings and TLS, held against psql on the same server.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::support::free_port;
use crate::support::postgres::{PASSWORD, program};
use crate::support::site::{Exit, Site, finish};

/// What becomes of a connection. Blondie's refusal must have these words.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Encrypted,
    Plain,
    Refused(&'static str),
}
use Fate::{Encrypted, Plain, Refused};

const IS_ENCRYPTED: &str =
    "SELECT CASE WHEN ssl THEN 'encrypted' ELSE 'plain' END FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

/// A server with Blondie's tables. The site's folder is the user's home.
fn served() -> Site {
    let site = Site::postgres();
    site.run("run start linear").succeeds();
    // A superuser's queries step down to a role that cannot see its own session.
    site.tamper("GRANT pg_read_all_stats TO pg_read_all_data");
    site
}

fn in_home(site: &Site, command: &mut Command, variables: &[(&str, &str)]) -> Exit {
    let home = site.folder.path();
    finish(command.env_clear().current_dir(home).env("HOME", home).envs(variables.iter().copied()), b"")
}

#[track_caller]
fn assert_own(site: &Site, text: &str, variables: &[(&str, &str)], fate: Fate) -> Exit {
    let own = in_home(site, site.command("sql --format csv").args([IS_ENCRYPTED, "--database", text]), variables);
    let is_so = match fate {
        Encrypted => own.out.ends_with("encrypted\n"),
        Plain => own.out.ends_with("plain\n"),
        Refused(cause) => own.code != Some(0) && own.err.contains(cause),
    };
    assert!(is_so && !own.err.contains(PASSWORD), "{text} {variables:?} should be {fate:?}: {own:#?}");
    own
}

#[track_caller]
fn assert_as_psql(site: &Site, text: &str, variables: &[(&str, &str)], fate: Fate) -> Exit {
    let psql = in_home(site, program("psql").args(["-XAtw", "-d", text, "-c", IS_ENCRYPTED]), variables);
    let expected = match fate {
        Encrypted => "encrypted\n",
        Plain => "plain\n",
        Refused(_) => "",
    };
    assert_eq!(psql.out, expected, "psql with {text} {variables:?}: {}", psql.err);
    assert_own(site, text, variables, fate)
}

fn write_private(site: &Site, name: &str, content: &str) {
    site.write(name, content);
    std::fs::set_permissions(site.path(name), PermissionsExt::from_mode(0o600)).unwrap();
}

fn named(common: &str, alternatives: &[&str]) -> CertificateParams {
    let mut params = CertificateParams::new(alternatives.iter().map(|&name| name.into()).collect::<Vec<_>>()).unwrap();
    params.distinguished_name.push(DnType::CommonName, common);
    params
}

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = named(name, &[]);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// A certificate and its key.
fn issue(issuer: &CertifiedIssuer<KeyPair>, params: &CertificateParams) -> [String; 2] {
    let key = KeyPair::generate().unwrap();
    [params.signed_by(&key, issuer).unwrap().pem(), key.serialize_pem()]
}

fn serve_with(site: &mut Site, [certificate, key]: &[String; 2]) {
    let files = [("server.crt", &**certificate), ("server.key", key), ("postgresql.auto.conf", "ssl = on")];
    site.postgres.as_mut().unwrap().restart_with(&files);
}

/// Whatever the host is called, the connection goes to loopback.
fn url(site: &Site, host: &str, options: &str) -> String {
    format!("postgres://blondie:{PASSWORD}@{host}:{}/postgres?hostaddr=127.0.0.1&{options}", site.server().port)
}

#[test]
fn every_form_of_connection_string_reaches_the_server() {
    let site = served();
    let port = site.server().port;
    let closed = free_port();
    let folder = site.server().folder().to_str().unwrap();
    let login = format!("blondie:{PASSWORD}");
    for text in [
        format!("postgresql://{login}@127.0.0.1:{closed},127.0.0.1:{port}/postgres?target_session_attrs=read-write"),
        format!("postgresql://{login}@/postgres?host={folder}&port={port}&sslmode=require"),
        format!("postgresql://{login}@{}:{port}/postgres", folder.replace('/', "%2F")),
        format!("postgresql://?host=127.0.0.1&port={port}&user=blondie&password={PASSWORD}&dbname=postgres"),
        format!("host=127.0.0.1 port = {port} user=blondie password='{PASSWORD}' dbname=postgres connect_timeout=5"),
        url(&site, "elsewhere.test", "options=-c%20jit%3Doff"),
    ] {
        assert_as_psql(&site, &text, &[], Plain);
    }
    assert_as_psql(
        &site,
        &url(&site, "localhost", "target_session_attrs=standby"),
        &[],
        Refused("target_session_attrs"),
    );
    assert_as_psql(&site, &url(&site, "localhost", "sslmod=require"), &[], Refused("sslmod"));
    for option in ["keepalives_idle", "tcp_user_timeout", "passfile"] {
        assert_own(&site, &url(&site, "localhost", &format!("{option}=30")), &[], Refused(option));
    }

    let port = port.to_string();
    let variables = [("PGHOST", "127.0.0.1"), ("PGPORT", &port), ("PGUSER", "blondie"), ("PGDATABASE", "postgres")];
    assert_as_psql(&site, "postgresql://", &variables, Refused("wants a password"));
    write_private(&site, ".pgpass", &format!("# mine\r\n*:1:*:*:other\r\n127.0.0.1:{port}:*:blondie:{PASSWORD}\r\n"));
    assert_as_psql(&site, "postgresql://", &variables, Plain);
    assert_as_psql(&site, "dbname=postgres", &variables, Plain);
    std::fs::set_permissions(site.path(".pgpass"), PermissionsExt::from_mode(0o644)).unwrap();
    assert_as_psql(&site, "postgresql://", &variables, Refused("chmod 600"));
}

#[test]
fn the_password_file_knows_a_socket_by_its_folder() {
    let site = served();
    let (folder, port) = (site.server().folder().display(), site.server().port);
    let text = format!("host={folder} port={port} dbname=postgres user=blondie");
    write_private(&site, ".pgpass", &format!("localhost:*:*:*:other\n{folder}:{port}:postgres:blondie:{PASSWORD}\n"));
    assert_as_psql(&site, &text, &[], Plain);
    write_private(&site, "mine", &format!("/elsewhere:*:*:*:{PASSWORD}\n"));
    assert_as_psql(&site, &text, &[("PGPASSFILE", "mine")], Refused("wants a password"));
    write_private(&site, "mine", &format!("{folder}:*:*:*:{}:more\n", PASSWORD.replace('-', "\\-")));
    assert_as_psql(&site, &text, &[("PGPASSFILE", "mine")], Plain);
}

#[test]
fn a_certificate_of_version_1_is_refused_with_advice_that_works() {
    let mut site = served();
    let openssl = |site: &Site, words: &str| {
        finish(Command::new("openssl").args(words.split(' ')).current_dir(site.folder.path()), b"")
    };
    let request = "req -new -nodes -newkey rsa:2048 -keyout old.key -subj /CN=db.test";
    // From 3.2 on, OpenSSL has to be asked for that version.
    if openssl(&site, &format!("{request} -x509v1 -config /dev/null -out old.crt")).code != Some(0) {
        openssl(&site, &format!("{request} -out old.csr")).succeeds();
        openssl(&site, "x509 -req -in old.csr -signkey old.key -out old.crt").succeeds();
    }
    let old = [site.read("old.crt"), site.read("old.key")];
    serve_with(&mut site, &old);
    let advice = "the server's certificate is of X.509 version 1";
    assert_own(&site, &url(&site, "db.test", "sslmode=require"), &[], Refused(advice));
    assert!(assert_own(&site, &url(&site, "db.test", "sslmode=prefer"), &[], Plain).err.contains(advice));

    site.write("names", "subjectAltName=DNS:db.test");
    openssl(&site, "req -new -key old.key -subj /CN=db.test -out new.csr").succeeds();
    let new = openssl(&site, "x509 -req -in new.csr -signkey old.key -extfile names").succeeds();
    serve_with(&mut site, &[new, old[1].clone()]);
    assert_as_psql(&site, &url(&site, "db.test", "sslmode=require"), &[], Encrypted);
    let as_client = url(&site, "db.test", "sslmode=require&sslcert=old.crt&sslkey=old.key");
    assert_own(&site, &as_client, &[], Refused("the certificate in sslcert is of X.509 version 1"));
}

#[test]
fn a_server_without_tls_is_refused_by_whatever_asks_for_it() {
    let site = served();
    site.write("ours.pem", authority("ours").pem());
    for (options, fate) in [
        ("sslmode=prefer", Plain),
        ("sslmode=require", Refused("sslmode=require")),
        ("ssl=true", Refused("sslmode=require")),
        ("requiressl=1", Refused("sslmode=require")),
        ("sslmode=verify-full&sslrootcert=ours.pem", Refused("sslmode=verify-full")),
        ("channel_binding=require", Refused("channel_binding")),
        ("gssencmode=require", Refused("gssencmode")),
    ] {
        assert_as_psql(&site, &url(&site, "db.test", options), &[], fate);
    }
    for (variable, value, cause) in [
        ("PGSSLMODE", "require", "sslmode=require"),
        ("PGSSLMODE", "required", "PGSSLMODE"),
        ("PGCHANNELBINDING", "require", "channel_binding"),
    ] {
        assert_as_psql(&site, &site.server().url(), &[(variable, value)], Refused(cause));
    }
}

#[test]
fn certificates_and_host_names_are_checked_as_psql_checks_them() {
    let mut site = served();
    let ours = authority("ours");
    site.write("ours.pem", ours.pem());
    site.write("theirs.pem", authority("theirs").pem());
    serve_with(&mut site, &issue(&ours, &named("common.test", &["db.test"])));
    for (host, options, fate) in [
        ("db.test", "sslmode=disable", Plain),
        ("db.test", "sslmode=prefer", Encrypted),
        ("db.test", "sslmode=require&channel_binding=require&sslrootcert=ours.pem", Encrypted),
        ("db.test", "sslmode=disable&channel_binding=require", Refused("channel_binding")),
        ("db.test", "sslmode=require&sslrootcert=theirs.pem", Refused("UnknownIssuer")),
        ("db.test", "sslmode=verify-ca&sslrootcert=theirs.pem", Refused("UnknownIssuer")),
        ("db.test", "sslmode=verify-full&sslrootcert=theirs.pem", Refused("UnknownIssuer")),
        ("db.test", "sslmode=verify-ca", Refused("needs sslrootcert")),
        ("db.test", "sslmode=verify-full", Refused("sslrootcert names")),
        ("db.test", "sslmode=verify-full&sslrootcert=missing.pem", Refused("missing.pem")),
        ("db.test", "sslmode=verify-full&sslrootcert=ours.pem", Encrypted),
        ("other.test", "sslmode=verify-ca&sslrootcert=ours.pem", Encrypted),
        ("other.test", "sslmode=verify-full&sslrootcert=ours.pem", Refused("not valid for name")),
        ("common.test", "sslmode=verify-full&sslrootcert=ours.pem", Refused("not valid for name")),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=ours.pem", Refused("not valid for name")),
    ] {
        assert_as_psql(&site, &url(&site, host, options), &[], fate);
    }
    let plain = site.server().url();
    for (options, roots, fate) in [
        ("sslmode=allow", "", Encrypted),
        ("sslmode=require&ssl_max_protocol_version=TLSv1.2", "", Refused("ssl_max_protocol_version")),
        ("sslmode=require&sslrootcert=missing.pem", "", Refused("missing.pem")),
        ("sslrootcert=system", "ours.pem", Encrypted),
        ("sslrootcert=system", "theirs.pem", Refused("UnknownIssuer")),
        // What hosted services print, whose certificates come from a public authority.
        ("sslmode=require&channel_binding=require", "ours.pem", Encrypted),
        ("sslmode=require&channel_binding=require", "theirs.pem", Refused("UnknownIssuer")),
        // The system's authorities are not trusted beside the one that is named.
        ("sslmode=verify-full&sslrootcert=theirs.pem", "ours.pem", Refused("UnknownIssuer")),
    ] {
        assert_own(&site, &url(&site, "db.test", options), &[("SSL_CERT_FILE", roots)], fate);
    }

    let verified = |site: &Site, host| url(site, host, "sslmode=verify-full&sslrootcert=ours.pem");
    let mut expired = named("db.test", &["db.test"]);
    expired.not_after = rcgen::date_time_ymd(2020, 1, 1);
    serve_with(&mut site, &issue(&ours, &expired));
    assert_as_psql(&site, &verified(&site, "db.test"), &[], Refused("expired"));

    // A certificate that is its own authority is not a server's.
    let own = authority("db.test");
    serve_with(&mut site, &[own.pem(), own.key().serialize_pem()]);
    assert_as_psql(&site, &verified(&site, "db.test"), &[], Refused("invalid peer certificate"));
    site.write("ours.pem", own.pem());
    assert_own(&site, &verified(&site, "db.test"), &[], Refused("CaUsedAsEndEntity"));

    std::fs::create_dir(site.path(".postgresql")).unwrap();
    site.write(".postgresql/root.crt", site.read("theirs.pem"));
    assert_as_psql(&site, &plain, &[("PGSSLMODE", "require")], Refused("invalid peer certificate"));
}

#[test]
fn a_client_proves_itself_by_a_certificate_where_the_server_wants_that() {
    let mut site = served();
    let ours = authority("ours");
    site.tamper("CREATE USER ann IN ROLE blondie_reader");
    let [certificate, key] = issue(&ours, &named("ann", &[]));
    site.write("ann.pem", certificate);
    write_private(&site, "ann.key", &key);
    serve_with(&mut site, &issue(&ours, &named("db.test", &["db.test"])));
    site.postgres.as_mut().unwrap().restart_with(&[
        ("ours.pem", &ours.pem()),
        ("postgresql.auto.conf", "ssl = on\nssl_ca_file = 'ours.pem'"),
        ("pg_hba.conf", "hostssl all ann 127.0.0.1/32 cert\nhostssl all blondie 127.0.0.1/32 scram-sha-256"),
    ]);
    for (options, fate) in [
        ("sslmode=allow", Encrypted),
        ("sslmode=disable", Refused("pg_hba.conf")),
        ("user=ann&sslcert=ann.pem&sslkey=ann.key", Encrypted),
        ("user=ann&sslmode=require", Refused("client certificate")),
        ("user=ann&sslcert=ann.pem&sslkey=ann.key&channel_binding=require", Refused("channel_binding")),
    ] {
        assert_as_psql(&site, &url(&site, "db.test", options), &[], fate);
    }
}
