//! Prints the results of a match or a tournament.

use std::time::Duration;

use anyhow::Result;
use blondie_draughts::Variant;
use blondie_matches::Sheet;
use blondie_methods::Config;
use blondie_ratings::{Estimate, MAX_ELO, Pairs, SprtDecision, elo};
use blondie_store::Cell;

use crate::output::rows::{Format, Rows};
use crate::output::{self, line};

fn rules_in_words(config: &Config) -> String {
    let [rules, limit] = ["game.rules", "game.move_limit"].map(|key| config.value(key).cloned().unwrap_or_default());
    let variant = config.variant();
    let of_match = match rules == "classic" {
        _ if variant.draws.are_fixed() => {
            return format!("{} draws, and one after {limit} moves", variant.conventions().draws_owner);
        }
        true => format!("classic: a draw after {limit} moves"),
        false => format!("tournament: a draw at a third repetition, after 40 moves of kings, or after {limit} moves"),
    };
    let is_english =
        |(key, value): (&String, &_)| !key.starts_with("draws.") || Variant::english().values()[key] == *value;
    if variant.values().iter().all(is_english) {
        of_match
    } else {
        of_match + "; the variant's keys `draws.*` replace or add to those"
    }
}

fn written_elo(score: f64) -> String {
    match elo(score) {
        MAX_ELO => format!("over +{MAX_ELO}"),
        least if least == -MAX_ELO => format!("under -{MAX_ELO}"),
        elo => format!("{:+}", elo.round() + 0.0),
    }
}

pub fn of_match(sheet @ Sheet { report, .. }: &Sheet<'_>, json: bool) -> Result<()> {
    let matchup = &report.matchups[0];
    let [a, b] = [0, 1].map(|place| &report.labels[place]);
    let pairs = &matchup.pairs;
    if json {
        return output::json(&sheet.of_match());
    }
    let Pairs { wins, draws, losses, .. } = pairs;
    let Estimate { score, low, high } = pairs.estimate();
    line(format_args!("{a} against {b}\n"))?;
    line(format_args!("  games  {}: {wins} won, {draws} drawn, {losses} lost", pairs.games()))?;
    line(format_args!("  score  {score:.3}  (95%: {low:.3} to {high:.3})"))?;
    line(format_args!("  Elo    {}  (95%: {} to {})", written_elo(score), written_elo(low), written_elo(high)))?;
    if let Some(test) = report.sprt {
        let verdict = match test.verdict(pairs) {
            Some(SprtDecision::H1) => format!("accepted H1, {:+} Elo, over {:+}", test.elo1, test.elo0),
            Some(SprtDecision::H0) => format!("accepted H0, {:+} Elo, over {:+}", test.elo0, test.elo1),
            None => "undecided when the games ran out".into(),
        };
        let ratio = test.log_likelihood_ratio(pairs);
        let [lower, upper] = test.bounds();
        line(format_args!("  SPRT   {verdict}  (LLR {ratio:.2}, bounds {lower:.2} and {upper:.2})"))?;
    }
    let [first_mover, draw_rate, plies] = matchup.character().in_words("95%: ");
    line(format_args!("  first  {first_mover} is the score of {}, who moves first", sheet.config.variant().first))?;
    line(format_args!("  draws  {draw_rate} of the games"))?;
    line(format_args!("  plies  {plies} a game"))?;
    let [a, b] = sheet.forfeits(matchup.players);
    if a + b > 0 {
        line(format_args!("  forfeits  {a} and {b}"))?;
    }
    if let Some([a, b]) = sheet.cpu_per_move(matchup.players).map(|both| both.map(Duration::from_secs_f64)) {
        line(format_args!("  CPU    {a:.2?} and {b:.2?} a move"))?;
    }
    line(format_args!("  rules  {}", rules_in_words(sheet.config)))
}

pub fn of_tournament(sheet: &Sheet<'_>, json: bool) -> Result<()> {
    if json {
        return output::json(&sheet.of_tournament());
    }
    let mut rows = Rows::new(Format::Table);
    let columns = ["player", "elo", "elo_low", "elo_high", "wins", "draws", "losses", "score"];
    rows.push(columns.map(|name| Cell::Text(name.into())).into())?;
    for standing in sheet.standings() {
        let cell = |name: &str| match standing[name].as_f64() {
            Some(score) if name == "score" => Cell::Text(format!("{score:.3}")),
            Some(number) => Cell::Integer(number.round() as i64),
            None => Cell::Text(standing[name].as_str().unwrap_or_default().into()),
        };
        rows.push(columns.map(cell).into())?;
    }
    rows.finish()?;
    line(format_args!("\nRules: {}", rules_in_words(sheet.config)))
}
