//! `blondie policy reinforce`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};
use blondie_engine::{Kernel, PlayerSpec};
use blondie_input::save::Output;
use blondie_policy::{Reinforcement, Schedule};
use blondie_runs::weights;
use serde_json::json;

use super::flags::SharedArguments;
use crate::output::status::Status;
use crate::output::{self, line};

/// Improve a policy by policy gradient, on games against its earlier selves
///
/// The network is saved on the way. To go on after a stop, give that file as the model, and another to write.
#[derive(clap::Args)]
#[command(after_help = "Example:
  blondie policy reinforce -o better.safetensors --minutes 5
  blondie match policy:better.safetensors policy")]
pub struct Arguments {
    /// The network to start from: a file, or `policy` for the built-in one
    #[arg(default_value = "policy")]
    model: String,

    #[command(flatten)]
    shared: SharedArguments,
}

pub fn execute(arguments: &Arguments, stop: &AtomicBool) -> Result<()> {
    let shared = &arguments.shared;
    let start = weights::policy(&arguments.model)?;
    let files =
        weights::files(&PlayerSpec::parse(&arguments.model)?).into_iter().chain([arguments.model.clone().into()]);
    let model = Output::named(&shared.output, &Vec::from_iter(files.chain(shared.file())))?;
    let settings = shared.begin("reinforce.rounds", &["reinforce"], None)?;
    let mut learner =
        Reinforcement::new(&settings, &start.genome, Kernel::from_env()?).context("it is not a policy network")?;
    let save = |learner: &Reinforcement| model.write(|file| learner.weight_file(&start).write(file)).map(drop);
    let began = Instant::now();
    let mut status = Status::new();
    let show = |round, progress, score| {
        let line = format!("round {round}, scoring {score:.2} with drawn moves against its earlier selves' best");
        status.show(progress, line);
    };
    learner.run(Schedule::new(shared.minutes, &|| stop.load(Ordering::Relaxed)), save, show)?;
    status.clear();
    save(&learner)?;
    let rounds = learner.rounds;
    let seconds = began.elapsed().as_secs_f64();
    let path = shared.output.display().to_string();
    if shared.json {
        return output::json(&json!({ "rounds": rounds, "seconds": seconds, "model": path }));
    }
    let is_player = arguments.model == "policy" || arguments.model.contains(':');
    let start = if is_player { arguments.model.clone() } else { format!("policy:{}", arguments.model) };
    line(format_args!("  rounds  {rounds} in {}\n  model   {path}", output::duration(seconds)))?;
    let command = output::hint::program(&["match", &format!("policy:{path}"), &start]).join(" ");
    line(format_args!("\nTry next:\n  {command}"))
}
