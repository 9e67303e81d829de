//! `blondie policy`.

mod eval;
mod reinforce;
mod train;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use blondie_draughts::VariantName;
use blondie_draughts::pdn::{Cause, PdnError, Reader};
use blondie_engine::{Genome, WeightFile};
use blondie_input::save::Output;
use blondie_input::text;
use blondie_methods::Setting;
use blondie_policy::{Archive, Settings};
use tokio_util::sync::CancellationToken;

use crate::error::{Interrupted, Usage};
use crate::{logging, output, signals};

#[derive(clap::Subcommand)]
pub enum Command {
    Train(train::Arguments),
    Eval(eval::Arguments),
    Reinforce(reinforce::Arguments),
}

pub async fn execute(command: Command, log_format: logging::Format) -> Result<()> {
    match command {
        Command::Train(arguments) => until_a_signal(move |stop| train::execute(&arguments, stop, log_format)).await,
        Command::Eval(arguments) => eval::execute(&arguments),
        Command::Reinforce(arguments) => {
            until_a_signal(move |stop| reinforce::execute(&arguments, stop, log_format)).await
        }
    }
}

/// Does some work on another thread. A signal asks it to stop, and it gets to save what it has.
async fn until_a_signal(work: impl FnOnce(&CancellationToken) -> Result<()> + Send + 'static) -> Result<()> {
    let signal = signals::first()?;
    let stop = CancellationToken::new();
    let mut working = tokio::task::spawn_blocking({
        let stop = stop.clone();
        move || work(&stop)
    });
    tokio::select! {
        done = &mut working => done?,
        signal = signal => {
            stop.cancel();
            working.await?.and(Err(Interrupted { signal }.into()))
        }
    }
}

/// The flags that training and reinforcement share.
#[derive(clap::Args)]
struct SharedArguments {
    /// The file to write the network to
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    /// Go on for this long, with the rate falling over that time
    #[arg(long, value_name = "M", value_parser = minutes)]
    minutes: Option<f64>,

    /// The settings to start from: default, author, or a TOML file
    #[arg(long, value_name = "NAME|FILE.toml", default_value = "default")]
    preset: String,

    /// Change a setting, such as network.filters=8. May be repeated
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
    json: bool,
}

fn minutes(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|minutes| (0.001..=1e6).contains(minutes)).ok_or("give a number from 0.001 to a million")
}

impl SharedArguments {
    /// The file of settings, if one is named.
    fn file(&self) -> Option<PathBuf> {
        self.preset.contains(['.', '/', '\\']).then(|| self.preset.clone().into())
    }

    /// Sets up the threads, and gives the settings. `length` is the key that `--minutes` lifts, unless it is set too. Of
    /// the sections of keys, only those that are `used` count.
    fn begin(&self, length: &str, used: &[&str]) -> Result<Settings> {
        let mut changes = match self.file() {
            Some(file) => blondie_runs::read_settings(&file)?,
            None => vec![Setting::new("preset", &self.preset)],
        };
        for text in &self.settings {
            changes.push(text.parse()?);
        }
        changes.extend(self.seed.map(|seed| Setting::new("seed", seed)));
        let preset = changes.extract_if(.., |change| change.key() == "preset").last();
        let mut settings = preset.map_or_else(|| Ok(Settings::default()), |preset| Settings::preset(&preset.text()))?;
        for change in self.minutes.map(|_| Setting::new(length, 1_000_000_000)).iter().chain(&changes) {
            settings.set(change.key(), &change.text())?;
        }
        settings.architecture()?;
        for change in &changes {
            if change.key().split_once('.').is_some_and(|(section, _)| !used.contains(&section)) {
                tracing::warn!("`{}` is ignored, since this command has no use for it", change.key());
            }
        }
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or_else(blondie_runs::cores, |threads| threads as usize))
            .build_global()?;
        Ok(settings)
    }

    /// How far the work is, from 0 to 1.
    fn progress(&self, by_count: f64, seconds: f64) -> f64 {
        by_count.max(self.minutes.map_or(0.0, |minutes| seconds / (60.0 * minutes)))
    }
}

fn save(output: &Output, genome: Genome, origin: &serde_json::Value) -> Result<()> {
    let model = WeightFile::new(genome, WeightFile::champion().search, origin.to_string());
    Ok(output.write(|file| model.write(file)).map(drop)?)
}

/// A file's games of English checkers. The others are left out, with a word about them.
fn archive(path: &Path) -> Result<Archive> {
    let mut archive = Archive::default();
    let mut left_out = 0;
    let mut first = None;
    for (number, game) in (1..).zip(Reader::new(text::open(path)?)) {
        let cause = match game {
            Ok(game) if game.variant == VariantName::English => {
                archive.add(game.start(), &game.moves);
                let most = Archive::MAX_EXAMPLES;
                ensure!(
                    archive.training.len() <= most,
                    Usage(format!("{} is over the limit of {most} moves", path.display()))
                );
                continue;
            }
            Ok(game) => format!("it is {} draughts", game.variant),
            Err(error @ PdnError { cause: Cause::Input(_), .. }) => bail!("{}: {error}", path.display()),
            Err(error) => error.to_string(),
        };
        left_out += 1;
        first.get_or_insert(format!("game {number}: {cause}"));
    }
    first
        .into_iter()
        .for_each(|first| output::note(format_args!("Left out {left_out} of the games. The first is {first}")));
    ensure!(archive.games != [0, 0], "{} has no game of English checkers with moves in it", path.display());
    Ok(archive)
}
