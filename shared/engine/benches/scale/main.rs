//! Fits the curve of the expected score to games of `master` against itself, and checks it on other games.
//!
//! `cargo bench --bench scale -- [VARIANT] [GAMES] [CHECKED] [FOLDER]`
//!
//! The fit takes so many `GAMES`, and gives a line for the table behind `ScoreCurve::of`. The check takes `CHECKED` further games between
//! stronger players. The games' searches are kept in the `FOLDER`, and only those that it lacks are played.

mod fit;
mod games;

use std::error::Error;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use blondie_draughts::{Position, Variant};
use blondie_engine::{Engine, Kernel, ScoreCurve, WeightFile};

use fit::Sample;
use games::JUDGE_NODES;

/// The nodes for a move in the games of the fit, and in those of the check.
const FITTED_NODES: u32 = 5000;
const CHECKED_NODES: u32 = 10_000;

/// The games of the check have numbers from here on, and so other first positions.
const FIRST_CHECKED: u64 = 1_000_000;

/// A search with its nodes.
type Search = (u32, Sample);

/// The searches of the games with these numbers.
fn searches(variant: Variant, folder: &Path, numbers: Range<u64>, nodes: u32) -> Result<Vec<Search>, Box<dyn Error>> {
    let engine = &mut Engine::new(Kernel::best());
    let scale = engine.score_scale(&WeightFile::master_of(variant)?.contestant(), variant);
    let path = folder.join(format!("{variant}-{nodes}.tsv"));
    let mut file = OpenOptions::new().create(true).append(true).open(&path)?;
    let latest = fs::read_to_string(&path)?.lines().last().and_then(|row| row.split('\t').next()?.parse::<u64>().ok());
    for number in latest.map_or(numbers.start, |latest| latest + 1)..numbers.end {
        file.write_all(games::play(variant, engine, number, nodes).as_bytes())?;
    }
    let mut searches = Vec::new();
    for row in fs::read_to_string(&path)?.lines() {
        let [game, nodes, value, score, fen] = row.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("{} has the broken row {row:?}", path.display()).into());
        };
        let lead = scale.lead(value.parse()?);
        let sample =
            Sample { game: game.parse()?, position: Position::from_fen(variant, fen)?, lead, score: score.parse()? };
        if numbers.contains(&sample.game) {
            searches.push((nodes.parse()?, sample));
        }
    }
    Ok(searches)
}

fn fit_and_check(variant: Variant, games: u64, checked: u64, folder: &Path) -> Result<(), Box<dyn Error>> {
    let samples: Vec<_> = searches(variant, folder, 0..games, FITTED_NODES)?.into_iter().map(|(_, own)| own).collect();
    let curve @ ScoreCurve { margin, width, worth, held_by_a_lone_king } = fit::fit(variant, &samples);
    println!("({margin:.2?}, {width:.2?}, {worth:.2?}, {held_by_a_lone_king}), // {variant}");
    let others = searches(variant, folder, FIRST_CHECKED..FIRST_CHECKED + checked, CHECKED_NODES)?;
    for (nodes, title) in
        [(CHECKED_NODES, "Every position, by its player"), (JUDGE_NODES, "First positions, by the judge")]
    {
        println!("{title}:");
        let samples: Vec<_> = others.iter().filter(|(own, _)| *own == nodes).map(|(_, sample)| *sample).collect();
        fit::check(&curve, &samples);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let variant = arguments.first().map_or(Ok(Variant::english()), |name| name.parse())?;
    let games = arguments.get(1).map_or(Ok(3000), |games| games.parse())?;
    let checked = arguments.get(2).map_or(Ok(1500), |games| games.parse())?;
    let folder = arguments.get(3).map_or_else(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("scale"), PathBuf::from);
    fs::create_dir_all(&folder)?;
    fit_and_check(variant, games, checked, &folder)
}
