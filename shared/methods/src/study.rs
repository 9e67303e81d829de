//! A study: settings × seeds, as its file describes them.
//!
//! A study's arms are compared with each other, within each group.

use blondie_draughts::Variant;
use blondie_engine::SearchSettings;
use blondie_input::Key;
use serde_json::{Value, json};

use crate::config::{Config, Setting, flatten_json};
use crate::curve::Subject;
use crate::error::ConfigError;
use crate::registry::{self, OPTIMISER};

const MAX_RUNS: usize = 10_000;

/// The runs of a study.
#[derive(Clone, Debug)]
pub struct Study {
    /// The level to reach, as a share of the way from the first score to the final one.
    pub level: f64,
    /// At least one.
    pub groups: Vec<Group>,
    /// The games that each run's last champion plays against itself, which show what its game is like. Zero is none.
    pub self_match_games: u32,
    /// The positions that a champion searches for a move in those games. Without a number, it has its run's search.
    pub self_match_nodes: Option<u32>,
}

/// Arms that share a level.
#[derive(Clone, Debug)]
pub struct Group {
    /// Empty in a study that has no other group.
    pub name: String,
    /// The first is the one that the others are compared with.
    pub arms: Vec<Arm>,
}

/// One choice of settings.
#[derive(Clone, Debug)]
pub struct Arm {
    /// As given, or else made from its settings.
    pub name: String,
    /// A run for each seed.
    pub runs: Vec<Config>,
    /// The arm's settings that have no effect, as [`Config::warnings`] gives them.
    pub warnings: Vec<String>,
}

/// Some settings with a name.
#[derive(Clone, Default)]
struct Case {
    name: String,
    settings: Vec<Setting>,
}

impl Case {
    fn of(mut settings: Vec<Setting>) -> Self {
        let given = settings.extract_if(.., |setting| setting.key == "name").last().map(|name| name.text());
        let word = |setting: &Setting| match &*setting.key {
            "preset" => setting.text(),
            "variant" => setting.text().parse().map_or(setting.text(), |variant: Variant| format!("variant={variant}")),
            key => format!("{key}={}", setting.text()),
        };
        Self { name: given.unwrap_or_else(|| settings.iter().map(word).collect::<Vec<_>>().join(" ")), settings }
    }

    fn and(&self, other: &Self) -> Self {
        let name = format!("{} {}", self.name, other.name).trim().into();
        Self { name, settings: [&self.settings[..], &other.settings].concat() }
    }
}

/// The tables of `[[arm]]` or `[[group]]`.
fn cases(Setting { key, value }: Setting) -> Result<Vec<Case>, ConfigError> {
    let tables = value.as_array().filter(|tables| !tables.is_empty() && tables.iter().all(Value::is_object));
    let case = |table: &Value| {
        let settings = flatten_json("", table.clone());
        Setting::check_unique(&settings).map(|()| Case::of(settings))
    };
    let unfit = || ConfigError::value(&key, format!("must be written as tables that each start with [[{key}]]"));
    tables.ok_or_else(unfit)?.iter().map(case).collect()
}

fn list(value: Value) -> Vec<Value> {
    if let Value::Array(values) = value { values } else { vec![value] }
}

fn count(setting: &Setting, least: u32, most: u32) -> Result<u32, ConfigError> {
    let checked = Key(json!({ "type": "integer", "minimum": least, "maximum": most })).check(&setting.value);
    let checked = checked.map_err(|expected| ConfigError::value(&setting.key, format!("must be {expected}")))?;
    Ok(checked.as_u64().unwrap_or_default() as u32)
}

fn check_size(runs: usize) -> Result<(), ConfigError> {
    match runs {
        0 => Err(ConfigError::Syntax("the study has no runs: `seeds` or a list of its grid is empty".into())),
        1..=MAX_RUNS => Ok(()),
        _ => Err(ConfigError::Syntax(format!("the study is over the limit of {MAX_RUNS} runs"))),
    }
}

fn check_names<'a>(key: &str, names: impl Iterator<Item = &'a String>) -> Result<(), ConfigError> {
    let mut seen = std::collections::HashSet::new();
    let twice = names.into_iter().find(|name| !seen.insert(*name));
    twice.map_or(Ok(()), |name| {
        Err(ConfigError::value(key, format!("has {name:?} twice; give each a `name` of its own")))
    })
}

impl Study {
    /// The study that a `file` describes. `changes` apply to every run, after all that the file says.
    pub fn new(file: Vec<Setting>, changes: &[Setting]) -> Result<Self, ConfigError> {
        let mut common = Vec::new();
        let mut axes = Vec::new();
        let mut groups = vec![Case::default()];
        let mut seeds = (1..=5).map(Value::from).collect::<Vec<_>>();
        let mut level = 0.7;
        let mut self_match_games = 0;
        let mut self_match_nodes = None;
        for setting in file.into_iter().chain(changes.iter().filter(|change| is_own(change)).cloned()) {
            match (&*setting.key, setting.key.strip_prefix("grid.")) {
                ("seeds", _) => {
                    seeds = match setting.text().parse::<usize>() {
                        Ok(count) => check_size(count).map(|()| (1..=count).map(Value::from).collect())?,
                        Err(_) => list(setting.value),
                    }
                }
                ("level", _) => {
                    let share = setting.text().parse().ok().filter(|share| (0.0..=1.0).contains(share));
                    level = share
                        .ok_or_else(|| ConfigError::value("level", "must be a number from 0 to 1, such as 0.7"))?;
                }
                ("self_match.games", _) => self_match_games = count(&setting, 0, 100_000)?,
                ("self_match.nodes", _) => self_match_nodes = Some(count(&setting, 1, SearchSettings::MAX_NODES)?),
                ("group" | "groups", _) => groups = cases(setting)?,
                ("arm" | "arms", _) => axes.insert(0, cases(setting)?),
                (_, Some(key)) => {
                    let case = |value| Case::of(vec![Setting { key: key.into(), value }]);
                    axes.push(list(setting.value.clone()).into_iter().map(case).collect());
                }
                _ => common.push(setting),
            }
        }
        check_size(axes.iter().map(Vec::len).fold(groups.len().saturating_mul(seeds.len()), usize::saturating_mul))?;
        let cross = |arms: Vec<Case>, axis: &Vec<Case>| {
            arms.iter().flat_map(|arm| axis.iter().map(|case| arm.and(case))).collect()
        };
        let arms: Vec<Case> = axes.iter().fold(vec![Case::default()], cross);
        check_names("group", groups.iter().map(|group| &group.name))?;
        check_names("arm", arms.iter().map(|arm| &arm.name))?;

        let changes: Vec<Setting> = changes.iter().filter(|change| !is_own(change)).cloned().collect();
        let varied = || arms.iter().chain(&groups).flat_map(|case| &case.settings);
        let is_varied = |change: &&Setting| varied().any(|setting| setting.key == change.key);
        let overridden = changes.iter().filter(is_varied).map(|change| {
            format!("the file's values of `{}` are ignored, since --set gives all arms the same", change.key)
        });
        let overridden: Vec<String> = overridden.collect();
        let group = |group: &Case| {
            let settings = |arm: &Case| [&common[..], &group.settings, &arm.settings, &changes].concat();
            let measuring = measuring(&Vec::from_iter(arms.iter().map(settings)))?;
            let arm = |arm: &Case| {
                let settings = settings(arm);
                let runs = seeded(&[&measuring[..], &settings].concat(), &seeds)?;
                let name = if arm.name.is_empty() { runs[0].preset_name().into() } else { arm.name.clone() };
                Ok(Arm { name, warnings: [runs[0].warnings(&settings), overridden.clone()].concat(), runs })
            };
            let arms: Vec<Arm> = arms.iter().map(arm).collect::<Result<_, ConfigError>>()?;
            check_curves(&arms).map(|()| Group { name: group.name.clone(), arms })
        };
        let groups = groups.iter().map(group).collect::<Result<_, _>>()?;
        Ok(Self { level, groups, self_match_games, self_match_nodes })
    }
}

/// Whether a setting is the study's, and not its runs'.
fn is_own(setting: &Setting) -> bool {
    matches!(&*setting.key, "seeds" | "level" | "self_match.games" | "self_match.nodes")
}

/// The settings under which some arms are measured alike, which the arms' own settings override. The parents of different
/// optimisers are not alike: `strategy` has only its mean. So such arms are measured by their champions, unless they set `curve.*`.
fn measuring(arms: &[Vec<Setting>]) -> Result<Vec<Setting>, ConfigError> {
    let configs = arms.iter().map(|settings| Config::from_settings(settings)).collect::<Result<Vec<_>, _>>()?;
    let optimiser = |config: &Config| {
        let kind = config.value(OPTIMISER)?.as_str()?;
        registry::parts(OPTIMISER).iter().position(|part| part.names.contains(&kind))
    };
    let is_mixed = configs.iter().any(|config| optimiser(config) != optimiser(&configs[0]));
    let has_parents = configs.iter().any(|config| config.main_curve() == Some(Subject::Parents));
    let is_set = arms.iter().flatten().any(|setting| setting.key.starts_with("curve."));
    // That curve has as many games as the papers' curve of the parents, and a point in every generation.
    let by_champions =
        [Setting::new("curve.games", 0), Setting::new("rating.every", 1), Setting::new("rating.games", 30)];
    Ok(if is_mixed && has_parents && !is_set { by_champions.into() } else { Vec::new() })
}

fn seeded(settings: &[Setting], seeds: &[Value]) -> Result<Vec<Config>, ConfigError> {
    if settings.iter().any(|setting| setting.key == "seed") {
        return Err(ConfigError::value("seed", "is set by the study; write `seeds = [1, 2, 3]`, above any table"));
    }
    let config = Config::from_settings(settings)?;
    let runs = seeds.iter().map(|seed| config.with(&[Setting { key: "seed".into(), value: seed.clone() }]));
    let runs: Vec<Config> = runs.collect::<Result<_, _>>()?;
    check_names("seeds", runs.iter().map(|run| run.seed().to_string()).collect::<Vec<_>>().iter()).map(|()| runs)
}

/// A level means something only if all the arms are measured alike.
fn check_curves(arms: &[Arm]) -> Result<(), ConfigError> {
    let terms = |arm: &Arm| {
        let none =
            || ConfigError::Syntax(format!("the arm {:?} has no curve; set `curve.games` or `rating.every`", arm.name));
        arm.runs[0].main_curve_terms().ok_or_else(none)
    };
    let first = terms(&arms[0])?;
    for arm in arms {
        if terms(arm)? != first {
            return Err(ConfigError::Syntax(format!(
                "the arms {:?} and {:?} are not measured alike; give them one board, and the same `curve.*` or `rating.*` opponent, or put them in different groups",
                arms[0].name, arm.name
            )));
        }
    }
    Ok(())
}
