//! `blondie variants`.

use anyhow::Result;
use blondie_draughts::Variant;
use blondie_engine::WeightFile;
use blondie_store::Cell;
use serde_json::{Value, json};

use crate::output::rows::{Format, Rows};
use crate::output::{self, line};

/// List the variants, or print one's rules as a file to start from
///
/// A file of rules goes wherever a variant's name does. It needs only a `name`, and the keys that differ from its `base`.
#[derive(clap::Args)]
#[command(after_help = r#"A file of rules:
  name = "mine"
  base = "russian"

  [game]
  goal = "give-away"

Examples:
  blondie variants
  blondie variants russian > mine.toml
  blondie evolve self-play --name mine --set variant=mine.toml"#)]
pub struct Arguments {
    /// The variant to print, with every key
    #[arg(value_name = "NAME|FILE.toml", value_parser = Variant::open)]
    variant: Option<Variant>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn facts(variant: Variant) -> Value {
    json!({
        "name": variant.to_string(),
        "title": variant.title(),
        "game_type": variant.conventions().game_type,
        "has_master": WeightFile::has_master(variant),
        "rules": variant.values(),
    })
}

pub fn execute(Arguments { variant, json }: Arguments) -> Result<()> {
    match (variant, json) {
        (Some(variant), true) => output::json(&facts(variant)),
        (Some(variant), false) => line(variant.to_toml().trim_end()),
        (None, true) => output::json(&Variant::shipped().into_iter().map(facts).collect()),
        (None, false) => list(),
    }
}

fn list() -> Result<()> {
    let mut rows = Rows::new(Format::Table);
    rows.push(["name", "board", "opens", "master", "game"].map(|name| Cell::Text(name.into())).into())?;
    for variant in Variant::shipped() {
        let board = format!("{0}x{0}", variant.board.side);
        let master = if WeightFile::has_master(variant) { "built in" } else { "to be trained" };
        let cells = [variant.to_string(), board, variant.first.to_string(), master.into(), variant.title().into()];
        rows.push(cells.map(Cell::Text).into())?;
    }
    Ok(rows.finish()?)
}
