use super::*;

fn read(text: &str, environment: &[(&str, &str)]) -> Result<Settings, String> {
    let given = [environment, &[("PGUSER", "me"), ("PGHOST", "near"), ("HOME", "/nowhere")]].concat();
    let variable = |name: &str| given.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string());
    Settings::read(text, variable).map_err(|error| error.to_string())
}

#[test]
fn the_forms_that_psql_takes_name_the_same_servers() {
    for (text, shown) in [
        ("postgresql://", "me@near:5432/me"),
        ("POSTGRES://db:6432", "me@db:6432/me"),
        ("postgresql:///runs", "me@near:5432/runs"),
        ("postgresql://ann@/runs?host=/run/pg&port=5", "ann@%2Frun%2Fpg:5/runs"),
        ("postgresql://%2Frun%2Fpg/runs", "me@%2Frun%2Fpg:5432/runs"),
        ("postgresql://:6432/runs", "me@near:6432/runs"),
        ("postgresql://[::1]/runs", "me@[::1]:5432/runs"),
        (
            "postgresql://a:1,[::1]:2,c/runs?target_session_attrs=any",
            "me@a:1,[::1]:2,c:5432/runs?target_session_attrs=any",
        ),
        ("postgresql://db?user=ann@lab&dbname=my%20runs", "ann%40lab@db:5432/my%20runs"),
        ("postgresql://db/runs?options=-c%20a%3Db", "me@db:5432/runs?options=-c%20a%3Db"),
        ("postgresql://db/runs?options=-c+a=b&options[c]=d", "me@db:5432/runs?options=-c%20a%3Db%20-c%20c%3Dd"),
        ("postgresql://db/runs?ssl=true", "me@db:5432/runs?sslmode=require"),
        (
            "postgresql://db/runs?ssl-mode=verify-ca&ssl-ca=/a+b.pem",
            "me@db:5432/runs?sslmode=verify-ca&sslrootcert=/a%2Bb.pem",
        ),
        ("host=a,b port=7 dbname=runs", "me@a:7,b:7/runs"),
        (" dbname = 'it\\'s mine'\tuser=a\\ b ", "a%20b@near:5432/it%27s%20mine"),
        ("host=db hostaddr=10.0.0.1", "me@db:5432/me?hostaddr=10.0.0.1"),
    ] {
        assert!(syntax::is_meant_for_postgres(text), "{text}");
        let url = format!("postgres://{shown}");
        assert_eq!(read(text, &[]).unwrap().to_string(), url);
        assert_eq!(read(&url, &[]).unwrap().to_string(), url);
    }
}

#[test]
fn a_password_arrives_as_it_was_meant() {
    for (text, password) in [
        ("postgres://ann:a%40b%2Fc@db/runs", "a@b/c"),
        ("postgres://ann:a@b@db/runs", "a@b"),
        ("postgres://ann:a#b?c:d@db/runs?sslmode=disable", "a#b?c:d"),
        ("postgres://db/runs?password=a+b", "a+b"),
        ("password='a b\\\\'", "a b\\"),
        ("postgres://ann:@db/runs", "from the environment"),
    ] {
        let settings = read(text, &[("PGPASSWORD", "from the environment")]).unwrap();
        assert_eq!(settings.option("password"), Some(password), "{text}");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for option in [
        "sslmode=verify",
        "sslmode=",
        "channel_binding=yes",
        "sslcrl=revoked.pem",
        "sslpassword=x",
        "sslcertmode=require",
        "sslnegotiation=direct",
        "ssl_max_protocol_version=TLSv1.1",
        "ssl_min_protocol_version=TLSv1.3",
        "keepalives_idle=30",
        "passfile=mine",
        "gssencmode=require",
        "require_auth=scram-sha-256",
        "requirepeer=postgres",
        "service=lab",
        "target_session_attrs=prefer-standby",
        "load_balance_hosts=random",
        "port=0",
        "port=1,2",
        "hostaddr=db",
        "connect_timeout=soon",
        "sslmod=require",
    ] {
        let name = option.split('=').next().unwrap();
        for text in [format!("postgres://db/runs?{option}"), format!("host=db {option}")] {
            assert!(read(&text, &[]).err().unwrap().contains(name), "{text}");
        }
    }
    for variable in
        ["PGSSLMODE", "PGCHANNELBINDING", "PGSSLCRL", "PGGSSENCMODE", "PGSERVICE", "PGPORT", "PGREQUIREAUTH"]
    {
        assert!(read("postgres://db/runs", &[(variable, "odd")]).err().unwrap().contains(variable));
    }
    assert!(read("postgres://db/runs?sslmode=require", &[("PGSSLMODE", "odd")]).is_ok());
    assert!(read("postgres://db/runs?sslrootcert=system&sslmode=require", &[]).err().unwrap().contains("verify-full"));
}
