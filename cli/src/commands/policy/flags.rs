//! The flags of `policy train` and `policy reinforce`.

use std::path::PathBuf;

use anyhow::Result;
use blondie_methods::Setting;
use blondie_policy::Settings;

/// The flags that training and reinforcement share.
#[derive(clap::Args)]
pub struct SharedArguments {
    /// The file to write the network to
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,

    /// Go on for this long, with the rate falling over that time
    #[arg(long, value_name = "M", value_parser = minutes)]
    pub minutes: Option<f64>,

    /// The settings to start from: default, inception, author, or a TOML file
    #[arg(long, value_name = "NAME|FILE.toml", default_value = "default")]
    preset: String,

    /// Change a setting, such as teacher.share=0. May be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,

    /// The seed of every random draw [default: 1]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// Threads to work on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,

    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

fn minutes(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|minutes| (0.001..=1e6).contains(minutes)).ok_or("give a number from 0.001 to a million")
}

impl SharedArguments {
    /// The file of settings, if one is named.
    pub fn file(&self) -> Option<PathBuf> {
        self.preset.contains(['.', '/', '\\']).then(|| self.preset.clone().into())
    }

    /// Sets up the threads, and gives the settings. `length` is the key that `--minutes` lifts, unless it is set too. Of
    /// the sections of keys, only those that are `used` count. `earlier` has the settings of a training that is to go on.
    pub fn begin(&self, length: &str, used: &[&str], earlier: Option<&Settings>) -> Result<Settings> {
        let mut changes = match self.file() {
            Some(file) => blondie_runs::read_settings(&file)?,
            None => vec![Setting::new("preset", &self.preset)],
        };
        for text in &self.settings {
            changes.push(text.parse()?);
        }
        changes.extend(self.seed.map(|seed| Setting::new("seed", seed)));
        let preset = changes.extract_if(.., |change| change.key() == "preset").last();
        let unlimited = self.minutes.map(|_| Setting::new(length, 1_000_000_000));
        let typed = Vec::from_iter(unlimited.iter().chain(&changes).map(|change| (change.key(), change.text())));
        let settings = Settings::new(&preset.map_or("default".into(), |preset| preset.text()), &typed, earlier)?;
        for change in &changes {
            if change.key().split_once('.').is_some_and(|(section, _)| !used.contains(&section)) {
                tracing::warn!("`{}` is ignored, since this command has no use for it", change.key());
            }
        }
        let threads = self.threads.map_or_else(blondie_runs::cores, |threads| threads as usize);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
        Ok(settings)
    }
}
