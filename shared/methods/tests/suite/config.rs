//! Settings as people write them.

use blondie_methods::{Config, ConfigError, Setting};
use serde_json::{Value, json};

fn from_toml(text: &str) -> Result<Config, ConfigError> {
    Config::from_settings(&Setting::from_toml(text)?)
}

fn error_of(setting: &str) -> String {
    setting.parse().and_then(|setting| Config::from_settings(&[setting])).unwrap_err().to_string()
}

#[test]
fn spellings_of_one_file_agree() {
    let clean = "preset = \"blondie-1999\"\nseed = 18446744073709551615\n[search]\ndepth = 6\ncaptures = true\n[fitness]\nloss = -1.0\n";
    let expected = from_toml(clean).unwrap();
    assert_eq!(expected.seed(), u64::MAX);
    let changed: Vec<_> =
        expected.differences(&Config::preset("blondie-1999").unwrap()).into_iter().map(|(key, ..)| key).collect();
    assert_eq!(changed, ["seed", "search.depth", "search.captures", "fitness.loss"]);
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        format!("```toml\n{clean}```\n"),
        format!("# My experiment\n\n{}", clean.replace('\n', "  \n\n")),
        clean.replace("preset", "Preset").replace("blondie", "Blondie").replace("search", "SEARCH"),
        clean.replace("\"blondie-1999\"", "“blondie-1999”").replace("-1.0", "−1").replace(" = ", "\u{a0}= "),
        clean.replace("blondie-1999\"", "blondie–1999” # Ann’s").replace("-1.0", "‘−1’"),
        clean.replace("= 6", "= \"6\"").replace("true", "\"Yes\""),
        clean.replace("= 6", "= 6.0").replace("true", "True").replace("\"blondie-1999\"", "blondie-1999"),
    ] {
        assert_eq!(from_toml(&text).unwrap().to_json(), expected.to_json(), "{text:?}");
    }
}

#[test]
fn text_inside_a_string_stays_as_it_was_typed() {
    for name in ["file:a–b.safetensors", "file:Ann’s −1\u{a0}net.safetensors", "run:the ‘best’ one"] {
        for typed in [format!("\"{name}\""), format!("'{name}'"), format!("“{name}”"), format!("‘{name}’"), name.into()]
        {
            let in_a_file = from_toml(&format!("[start]\r\nfrom = {typed}  # it’s mine\r\n")).unwrap();
            let in_a_flag = Config::from_settings(&[format!("start.from={typed}").parse().unwrap()]).unwrap();
            assert_eq!([in_a_file.starts_from(), in_a_flag.starts_from()], [Some(name); 2], "{typed}");
        }
    }
}

#[test]
fn errors_name_the_key_or_the_line() {
    assert_eq!(error_of("serch.depth=3"), "unknown key `serch.depth`; did you mean `search.depth`?");
    assert_eq!(error_of("generations=3"), "unknown key `generations`; did you mean `stop.generations`?");
    assert_eq!(error_of("update.rate=1"), "`update.rate` is a key of the preset strong, not of blondie-2001");
    assert_eq!(error_of("search.depth=0"), "`search.depth` must be a whole number from 1 to 20, not 0");
    assert_eq!(error_of("mutation.step=nan"), "`mutation.step` must be a number from 0 to 8, not \"nan\"");
    let kinds = "plus or comma or strategy or cma or genetic or outside";
    assert_eq!(error_of("optimiser.kind=best"), format!("`optimiser.kind` must be {kinds}, not \"best\""));
    assert_eq!(error_of("search.captures=2"), "`search.captures` must be true or false, not 2");
    assert_eq!(
        error_of("network.hidden=a"),
        "`network.hidden` must be a list of whole numbers, such as [40, 10], not \"a\""
    );
    assert_eq!(error_of("king.initial=4"), "`king.initial` is 4, which is above `king.max`, 3");
    for setting in [
        "population.parents=1000000000",
        "population.parents=99999",
        "seed=-1",
        "seed=18446744073709551616",
        "network.hidden=[]",
        "network.subsquares=9",
        "curve.opponent=network",
        "mutation.step=0,1",
        "rating.games=3",
    ] {
        let key = setting.split('=').next().unwrap();
        assert!(error_of(setting).starts_with(&format!("`{key}` ")), "{}", error_of(setting));
    }
    let no_curve = from_toml("stop.plateau = 5\ncurve.games = 0").unwrap_err();
    assert_eq!(no_curve.to_string(), "`stop.plateau` needs a curve, and `curve.games` and `rating.every` are 0");
    let error = |text: &str| from_toml(text).unwrap_err().to_string();
    assert!(error("My experiment\nseed = 1").starts_with("line 1, \"My experiment\": "));
    assert_eq!(error("seed = 1\nSeed = 2"), "`seed` is set twice");
    assert!(error(&format!("seed = {}", "[".repeat(100_000))).starts_with("line 1"));
    assert!(error(&format!("{}b = 1", "a.".repeat(100_000))).starts_with("line 1"));
}

/// Values of a key's own type that are not the one it has. Some will break its range, or a rule between keys.
fn other_values(value: Value) -> Vec<Value> {
    let words = "blondie-1999 blondie-2001 linear linear-svm strong strong-10x10 english international tournament signed pieces \
                 sigmoid step lognormal elo start random heuristic swiss plus genetic classic positions";
    let mut others = match &value {
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(number) if number.is_f64() => [0.03125, 1.25, 2.5, 0.75].map(Value::from).into(),
        Value::Number(number) => [number.as_u64().unwrap() + 2, 2, 1].map(Value::from).into(),
        Value::Array(list) if list.first().is_some_and(Value::is_f64) => vec![json!([0.5])],
        Value::Array(_) => vec![json!([4]), json!([64, 16])],
        _ => words.split_whitespace().map(Value::from).collect(),
    };
    others.retain(|other| *other != value);
    others
}

#[test]
fn every_preset_round_trips_and_every_key_can_be_set() {
    for name in Config::preset_names() {
        let mut preset = Config::preset(name).unwrap();
        if name.starts_with("strong") {
            // Mirrored weights rule out a spatial layer.
            preset = preset.with(&[Setting::new("network.mirrored", false)]).unwrap();
        } else if name.starts_with("linear") {
            // A spatial layer needs a dense one after it.
            preset = preset.with(&[Setting::new("network.hidden", "[8]")]).unwrap();
        }
        for (key, value) in preset.entries().filter(|(key, _)| *key != "preset") {
            let set = |other: Value| Some((preset.with(&[format!("{key}={other}").parse().unwrap()]).ok()?, other));
            let (changed, other) =
                other_values(serde_json::from_str(&value).unwrap()).into_iter().find_map(set).expect(key);
            let differences = preset.differences(&changed);
            assert!(differences.contains(&(key, value, other.to_string())), "{name}, {key}: {differences:?}");
            // Another optimiser or fitness scheme has other keys, and a run's end follows its schedule.
            let changes_others = ["optimiser.kind", "fitness.opponents", "learn.generations"].contains(&key);
            assert!(differences.len() == 1 || changes_others, "{differences:?}");
            assert_eq!(Config::from_json(&changed.to_json()).unwrap().to_json(), changed.to_json());
        }
    }
}
