//! `blondie tables build`.

use std::time::Instant;

use anyhow::{Result, ensure};
use blondie_draughts::Variant;
use blondie_endgame::{Library, Plan};
use blondie_engine::free_memory;
use cpu_time::ProcessTime;
use indicatif::DecimalBytes;
use serde_json::json;

use crate::output::status::{Status, Tally};
use crate::output::{self, duration, line};

/// Solve every ending with up to so many pieces, on all cores
///
/// The command first says what that takes, and refuses what will not fit. After a stop, the same command goes on from the last finished
/// slice. Nothing is downloaded.
#[derive(clap::Args)]
#[group(id = "build")]
#[command(after_help = "Examples:\n  blondie tables build 5\n  blondie tables build 4 --variant international")]
pub struct Arguments {
    /// From 2 to 4, or to 6 in English checkers
    pieces: u32,

    /// The board and its rules
    #[arg(long, default_value = "english", value_parser = Variant::open)]
    variant: Variant,

    /// Only say what it would take
    #[arg(long)]
    dry_run: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn check_room(plan: &Plan<'_>, library: &Library) -> Result<()> {
    let folder = library.folder().display();
    let disk = DecimalBytes(fs4::available_space(library.folder())?);
    let memory = DecimalBytes(free_memory());
    ensure!(plan.disk_bytes() <= disk.0, "{folder} has only {disk} free; BLONDIE_TABLES names another folder");
    ensure!(plan.memory_bytes() <= memory.0, "this machine has only {memory} of memory free");
    Ok(())
}

pub fn execute(&Arguments { pieces, variant, dry_run, json }: &Arguments) -> Result<()> {
    let library = Library::standard();
    let status = Status::new();
    let folder = library.folder().display();
    let plan = library.plan(variant, pieces, || status.say(&format!("Waiting for another build in {folder}")))?;
    plan.damaged.iter().for_each(|error| tracing::warn!("{error}"));
    let (slices, all) = plan.slice_counts();
    let disk = plan.disk_bytes();
    let memory = plan.memory_bytes();
    let expected = if slices > 0 { plan.time()?.as_secs_f64() } else { 0.0 };
    if slices > 0 {
        let disk = DecimalBytes(disk);
        let memory = DecimalBytes(memory);
        let time = duration(expected);
        status.say(&format!(
            "{slices} of {all} slices are to be solved, in {folder}. That needs {disk} of disk, up to {memory} of memory, and about {time}."
        ));
        check_room(&plan, library)?;
    }
    status.clear();
    let mut facts = json!({
        "variant": variant.to_string(), "pieces": pieces, "folder": folder.to_string(), "slices": all, "lacking": slices,
        "disk_bytes": disk, "memory_bytes": memory, "expected_seconds": expected,
    });
    if dry_run {
        return if json { output::json(&facts) } else { Ok(()) };
    }
    let began = Instant::now();
    let cpu = ProcessTime::now();
    let tally = Tally::new(plan.places());
    plan.build(&|places| tally.add(places))?;
    drop(tally);
    let seconds = began.elapsed().as_secs_f64();
    let cpu = cpu.elapsed().as_secs_f64();
    if json {
        (facts["seconds"], facts["cpu_seconds"]) = (seconds.into(), cpu.into());
        return output::json(&facts);
    }
    let cost =
        if slices > 0 { format!(", after {} and {} of CPU", duration(seconds), duration(cpu)) } else { String::new() };
    line(format_args!(
        "The tables of up to {pieces} pieces are in {folder}{cost}. A player takes them with tables={pieces}."
    ))
}
