//! `blondie policy train`.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Result, ensure};
use blondie_input::save::{Output, beside};
use blondie_input::text;
use blondie_policy::{Archive, Checkpoint, Point, Schedule, Training, evaluate};
use serde_json::json;

use super::eval;
use super::flags::SharedArguments;
use crate::error::Usage;
use crate::output::chart::{Panel, Series};
use crate::output::picture;
use crate::output::status::Status;
use crate::output::{self, line};

/// Train a network to predict the moves of some games
///
/// Training drops duplicate games, holds out a tenth of the rest, and ends with its accuracy on those. The network also
/// learns from `master`'s scores of the moves in positions near those of the other games. Training keeps its state in
/// MODEL.checkpoint, and the same command resumes from there.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie policy train OCA_2.0.pdn -o mine.safetensors --minutes 5
  blondie policy train OCA_2.0.pdn -o large.safetensors --preset author")]
pub struct Arguments {
    /// The games
    #[arg(value_name = "FILE.pdn")]
    file: PathBuf,

    #[command(flatten)]
    shared: SharedArguments,

    /// Start afresh, whatever the checkpoint holds
    #[arg(long)]
    restart: bool,

    /// Where to draw the loss and the accuracy [default: MODEL-training.svg]
    #[arg(long, value_name = "FILE.svg|png")]
    plot: Option<PathBuf>,

    /// Words to keep in the file about where the games are from
    #[arg(long, value_name = "TEXT")]
    credit: Option<String>,
}

pub fn execute(arguments: &Arguments, stop: &AtomicBool) -> Result<()> {
    let began = Instant::now();
    let shared = &arguments.shared;
    let checkpoint = beside(&shared.output, ".checkpoint");
    let unusable =
        |error| Usage(format!("cannot resume from {}: {error}. --restart starts afresh", checkpoint.display()));
    let earlier = File::open(&checkpoint).ok().filter(|_| !arguments.restart);
    let earlier = earlier.map(|file| Checkpoint::open(BufReader::new(file))).transpose().map_err(unusable)?;
    let sections = ["network", "train", "teacher", "data"];
    let settings = shared.begin("train.steps", &sections, earlier.as_ref().map(Checkpoint::settings))?;
    let mut taken = Vec::from_iter([arguments.file.clone()].into_iter().chain(shared.file()));
    let model = Output::named(&shared.output, &taken)?;
    let state = Output::named(&checkpoint, &taken)?;
    taken.push(shared.output.clone());
    let plot =
        picture::output(arguments.plot.as_deref(), beside(&shared.output.with_extension(""), "-training.svg"), &taken)?;
    let archive = Archive::read(&mut text::open(&arguments.file)?, &arguments.file, settings.data, &output::note)?;
    let [games, held_out] = archive.games;
    ensure!(games > 0, "every game of {} is one that is held out; give more", arguments.file.display());
    let mut training = Training::new(&settings, &archive)?;
    let mut status = Status::new();
    let purpose = if settings.data.validation { "kept for validation" } else { "held out" };
    status.say(&format!(
        "Training {} weights on {games} games; {held_out} are {purpose}, and {} duplicates dropped",
        settings.architecture()?.weight_count(),
        archive.duplicates
    ));
    if let Some(earlier) = earlier {
        training = training.resume(earlier).map_err(unusable)?;
        status.say(&format!("Resuming after step {}, from {}", training.steps(), checkpoint.display()));
    } else if shared.minutes.is_some() {
        training.set_time_aside(began);
    }
    let save = |training: &Training<'_>| {
        state.write(|file| training.save(file))?;
        model.write(|file| training.weight_file(arguments.credit.as_deref()).write(file)).map(drop)
    };
    let is_stopped = || stop.load(Ordering::Relaxed);
    let show = |training: &Training<'_>, progress| status.show(progress, report(training, progress));
    training.run(Schedule::new(shared.minutes, &is_stopped), save, show)?;
    status.clear();
    save(&training)?;
    if stop.load(Ordering::Relaxed) {
        status.say(&format!(
            "Stopped after step {}, and {} has the network so far. The same command resumes the training{}.",
            training.steps(),
            shared.output.display(),
            if arguments.restart { ", without --restart" } else { "" }
        ));
        return Ok(());
    }

    let plot = draw(&plot, &training.curve)?;
    let steps = training.steps();
    let seconds = training.seconds;
    let genome = training.genome();
    drop(training);
    let evaluation = evaluate(&genome, &archive.held_out, Some(&archive.training)).filter(|_| held_out > 0);
    if shared.json {
        let mut facts = evaluation.map_or(json!({}), |evaluation| eval::facts(&evaluation, held_out));
        (facts["steps"], facts["seconds"], facts["training_games"]) = (steps.into(), seconds.into(), games.into());
        facts["duplicates"] = archive.duplicates.into();
        return output::json(&facts);
    }
    line(format_args!("  steps  {steps} in {}, {:.1} a second", output::duration(seconds), steps as f64 / seconds))?;
    line(format_args!("  model  {}\n  plot   {}\n", shared.output.display(), plot.display()))?;
    line(format_args!("On the {held_out} games that were {purpose}:\n"))?;
    evaluation.as_ref().map_or(Ok(()), eval::print)
}

fn report(training: &Training<'_>, progress: f64) -> String {
    let figures = training.curve.last().map(|point| point.held_out.unwrap_or(point.training));
    let figures = figures.map_or(String::new(), |[loss, top]| format!(", loss {loss:.3}, top-1 {:.1}%", 100.0 * top));
    let left = output::duration(training.seconds * (1.0 - progress).max(0.0) / progress);
    let steps = training.steps();
    format!("step {steps}, {:.1} a second{figures}, {left} left", steps as f64 / training.seconds)
}

fn draw(output: &Output, curve: &[Point]) -> Result<PathBuf> {
    let panel = |(part, title, unit): (usize, &str, &'static str)| {
        let series = |label: &str, figures: fn(&Point) -> Option<[f64; 2]>| {
            let points: Vec<_> =
                curve.iter().filter_map(|point| Some((point.step as f64, figures(point)?[part]))).collect();
            (!points.is_empty()).then(|| Series { label: label.into(), points, band: Vec::new() })
        };
        let series = [series("training", |point| Some(point.training)), series("held out", |point| point.held_out)];
        let series = series.into_iter().flatten().enumerate().collect();
        Panel { title: title.into(), axis: "step", unit, series, level: None }
    };
    let parts = [(0, "Loss", "cross-entropy"), (1, "Top-1 accuracy among the legal hops", "share of hops")];
    picture::save(output, &parts.map(panel)[..])
}
