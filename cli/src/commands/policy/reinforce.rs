//! `blondie policy reinforce`.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use blondie_engine::Kernel;
use blondie_input::save::Output;
use blondie_policy::Reinforcement;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::SharedArguments;
use crate::logging;
use crate::output::status::Status;
use crate::output::{self, line};

const SAVE_EVERY: Duration = Duration::from_secs(30);

/// Improve a policy by policy gradient, on games against its earlier selves
///
/// It saves the network as it goes. To go on after a stop, give that file as the model, and another to write.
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

pub fn execute(arguments: &Arguments, stop: &CancellationToken, log_format: logging::Format) -> Result<()> {
    let shared = &arguments.shared;
    let start = blondie_runs::weights::policy(&arguments.model)?;
    let files = blondie_runs::weights::files(&arguments.model).into_iter().chain([arguments.model.clone().into()]);
    let model = Output::named(&shared.output, &Vec::from_iter(files.chain(shared.file())))?;
    let settings = shared.begin("reinforce.rounds", &["reinforce"])?;
    let mut learner =
        Reinforcement::new(&settings, &start.genome, Kernel::from_env()?).context("it is not a policy network")?;
    let mut origin = serde_json::from_str(&start.origin).ok().filter(Value::is_object).unwrap_or(json!({}));
    let mut save = |learner: &Reinforcement| {
        origin["reinforced"] =
            json!({ "from": start.genome.hash().to_string(), "rounds": learner.rounds(), "settings": settings });
        super::save(&model, learner.genome(), &origin)
    };
    let began = Instant::now();
    let mut saved = Instant::now();
    let mut status = Status::new(log_format);
    let mut score = 0.0;
    while let progress @ ..1.0 = shared.progress(learner.progress(), began.elapsed().as_secs_f64())
        && !stop.is_cancelled()
    {
        score += (learner.round(progress) - score) / learner.rounds().min(20) as f64;
        status.show(
            progress,
            format!("round {}, scoring {score:.2} with drawn moves against its earlier selves' best", learner.rounds()),
        );
        if saved.elapsed() >= SAVE_EVERY {
            save(&learner)?;
            saved = Instant::now();
        }
    }
    status.clear();
    save(&learner)?;
    let rounds = learner.rounds();
    let seconds = began.elapsed().as_secs_f64();
    let path = shared.output.display().to_string();
    if shared.json {
        return Ok(output::json(&json!({ "rounds": rounds, "seconds": seconds, "model": path }))?);
    }
    let start = if arguments.model == "policy" || arguments.model.contains(':') {
        arguments.model.clone()
    } else {
        format!("policy:{}", arguments.model)
    };
    line(format_args!("  rounds  {rounds} in {}\n  model   {path}", output::duration(seconds)))?;
    Ok(line(format_args!(
        "\nTry next:\n  {}",
        output::hint::program(&["match", &format!("policy:{path}"), &start]).join(" ")
    ))?)
}
