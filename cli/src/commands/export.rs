//! `blondie export`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use blondie_coordinator::Location;
use blondie_draughts::VariantName;
use blondie_evolution::IndividualId;

use crate::exit::Usage;
use crate::{output, player};

/// Write a network as a safetensors file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  blondie export strong
  blondie export run:blondie-2001@120,depth=6 -o early.safetensors
  blondie export blondie-2001 --individual 4711")]
pub struct Arguments {
    /// A run's name for its latest champion, NAME@GENERATION, or any player that is a network
    #[arg(value_name = "RUN|PLAYER")]
    source: String,

    /// Export this generation's champion
    #[arg(long, value_name = "G")]
    generation: Option<u32>,

    /// Export the individual with this number in `individual_history`
    #[arg(long, value_name = "N", conflicts_with = "generation")]
    individual: Option<u64>,

    /// The board of the built-in `champion`
    #[arg(long, default_value_t = VariantName::English)]
    variant: VariantName,

    /// The file to write [default: one in this folder, named after the source]
    #[arg(short, long, value_name = "FILE.safetensors")]
    output: Option<PathBuf>,
}

pub async fn execute(arguments: Arguments, location: Location) -> Result<()> {
    let Arguments { source, generation, individual, variant, output } = arguments;
    let is_safetensors =
        |path: &Path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("safetensors"));
    if let Some(path) = output.as_deref().filter(|path| !is_safetensors(path)) {
        bail!(Usage(format!("{} must end in .safetensors", path.display())));
    }
    let (source, lower) = (source.trim(), source.trim().to_ascii_lowercase());
    let run = match lower.split([':', ',']).next() {
        Some("run") if lower.starts_with("run:") => Some(&source[4..]),
        Some("file" | "champion" | "material" | "heuristic" | "random") => None,
        _ => Some(source),
    };
    let (file, stem) = match (run, generation, individual) {
        (Some(run), _, Some(id)) => {
            (player::stored(run, Some(IndividualId(id)), &location).await?, format!("{run}-individual-{id}"))
        }
        (Some(run), Some(number), _) => {
            (player::stored(&format!("{run}@{number}"), None, &location).await?, format!("{run}-{number}"))
        }
        (Some(run), None, None) => (player::network(&format!("run:{run}"), &location).await?, run.replace('@', "-")),
        (None, None, None) => (player::network(source, &location).await?, source.into()),
        (None, ..) => bail!(Usage("--generation and --individual need a run".into())),
    };
    let own = file.genome.architecture().variant();
    ensure!(run.is_some() || own == variant, Usage(format!("{source} plays {own} draughts")));
    let path = output.unwrap_or_else(|| output::file_name(&stem, ".safetensors"));
    std::fs::write(&path, file.to_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(output::line(path.display())?)
}
