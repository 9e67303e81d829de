//! Prints the results of a match or a tournament.

use std::time::Duration;

use anyhow::Result;
use blondie_draughts::VariantName;
use blondie_evolution::{Config, Matchup, Report};
use blondie_ratings::{Estimate, MAX_ELO, Pairs, SprtVerdict, elo};
use blondie_store::Cell;
use serde_json::{Value, json};

use super::playing::Ending;
use crate::output::rows::{Format, Rows};
use crate::output::{self, line};

/// All that is known of a match that has ended.
pub struct Sheet<'a> {
    pub report: &'a Report,
    pub ending: &'a Ending,
    pub config: &'a Config,
}

impl Sheet<'_> {
    fn setting(&self, key: &str) -> Value {
        let text = self.config.entries().find(|(known, _)| *known == key).map(|(_, value)| value);
        text.and_then(|text| text.parse().ok()).unwrap_or_default()
    }

    fn rules_in_words(&self) -> String {
        let (rules, limit) = (self.setting("game.rules"), self.setting("game.move_limit"));
        match self.config.variant() {
            VariantName::International => format!("the FMJD's draws, and one after {limit} moves"),
            _ if rules == "classic" => format!("classic: a draw after {limit} moves"),
            _ => format!("tournament: a draw at a third repetition, after 40 moves of kings, or after {limit} moves"),
        }
    }

    /// What the JSON of a match and that of a tournament both end with.
    fn complete(&self, mut facts: Value) -> Value {
        facts["run"] = self.ending.run.clone().into();
        facts["rules"] = self.setting("game.rules");
        facts["move_limit"] = self.setting("game.move_limit");
        facts["interrupted"] = self.ending.signal.is_some().into();
        facts
    }

    fn forfeits(&self, [a, b]: [usize; 2]) -> [u32; 2] {
        [[a, b], [b, a]].map(|places| self.ending.results.conduct.get(&places).map_or(0, |conduct| conduct.forfeits))
    }

    /// Each player's seconds, over its moves with a choice.
    fn cpu_per_move(&self, [a, b]: [usize; 2]) -> Option<[f64; 2]> {
        let [a, b] = [[a, b], [b, a]].map(|places| self.ending.results.conduct.get(&places));
        Some([a?, b?].map(|conduct| conduct.cpu_time.as_secs_f64() / conduct.choices.max(1) as f64))
    }
}

fn facts(sheet @ Sheet { report, .. }: &Sheet<'_>, Matchup { players, pairs, .. }: &Matchup) -> Value {
    let Estimate { score, low, high } = pairs.estimate();
    json!({
        "player": *report.labels[players[0]],
        "opponent": *report.labels[players[1]],
        "games": pairs.games(),
        "wins": pairs.wins,
        "draws": pairs.draws,
        "losses": pairs.losses,
        "pairs": pairs.by_points,
        "score": score,
        "score_low": low,
        "score_high": high,
        "elo": elo(score),
        "elo_low": elo(low),
        "elo_high": elo(high),
        "forfeits": sheet.forfeits(*players),
        "cpu_per_move": sheet.cpu_per_move(*players),
    })
}

fn written_elo(score: f64) -> String {
    match elo(score) {
        MAX_ELO => format!("over +{MAX_ELO}"),
        least if least == -MAX_ELO => format!("under -{MAX_ELO}"),
        elo => format!("{:+}", elo.round() + 0.0),
    }
}

pub fn of_match(sheet @ Sheet { report, .. }: &Sheet<'_>, json: bool) -> Result<()> {
    let (matchup, [a, b]) = (&report.matchups[0], [0, 1].map(|place| &report.labels[place]));
    let pairs = &matchup.pairs;
    if json {
        let mut facts = facts(sheet, matchup);
        facts["sprt"] = report.sprt.map_or(Value::Null, |test| {
            let (verdict, [lower, upper]) = (test.verdict(pairs).map(|verdict| format!("{verdict:?}")), test.bounds());
            json!({
                "elo0": test.elo0, "elo1": test.elo1, "alpha": test.alpha, "beta": test.beta,
                "llr": test.log_likelihood_ratio(pairs), "lower": lower, "upper": upper, "accepted": verdict,
            })
        });
        return Ok(output::json(&sheet.complete(facts))?);
    }
    let (Pairs { wins, draws, losses, .. }, Estimate { score, low, high }) = (pairs, pairs.estimate());
    line(format_args!("{a} against {b}\n"))?;
    line(format_args!("  games  {}: {wins} won, {draws} drawn, {losses} lost", pairs.games()))?;
    line(format_args!("  score  {score:.3}  (95%: {low:.3} to {high:.3})"))?;
    line(format_args!("  Elo    {}  (95%: {} to {})", written_elo(score), written_elo(low), written_elo(high)))?;
    if let Some(test) = report.sprt {
        let verdict = match test.verdict(pairs) {
            Some(SprtVerdict::H1) => format!("accepted H1, {:+} Elo, over {:+}", test.elo1, test.elo0),
            Some(SprtVerdict::H0) => format!("accepted H0, {:+} Elo, over {:+}", test.elo0, test.elo1),
            None => "undecided when the games ran out".into(),
        };
        let (ratio, [lower, upper]) = (test.log_likelihood_ratio(pairs), test.bounds());
        line(format_args!("  SPRT   {verdict}  (LLR {ratio:.2}, bounds {lower:.2} and {upper:.2})"))?;
    }
    let [a, b] = sheet.forfeits(matchup.players);
    if a + b > 0 {
        line(format_args!("  forfeits  {a} and {b}"))?;
    }
    if let Some([a, b]) = sheet.cpu_per_move(matchup.players).map(|both| both.map(Duration::from_secs_f64)) {
        line(format_args!("  CPU    {a:.2?} and {b:.2?} a move"))?;
    }
    Ok(line(format_args!("  rules  {}", sheet.rules_in_words()))?)
}

pub fn of_tournament(sheet @ Sheet { report, .. }: &Sheet<'_>, json: bool) -> Result<()> {
    let mut places: Vec<usize> = (0..report.labels.len()).collect();
    places.sort_by(|&a, &b| report.ratings[b].elo.total_cmp(&report.ratings[a].elo));
    let standing = |place: usize| {
        let own = |matchup: &Matchup| match matchup.players {
            [first, _] if first == place => Some(matchup.pairs),
            [_, second] => (second == place).then(|| matchup.pairs.reversed()),
        };
        let total = |count: fn(Pairs) -> u32| report.matchups.iter().filter_map(own).map(count).sum::<u32>();
        let (wins, draws, losses) =
            (total(|pairs| pairs.wins), total(|pairs| pairs.draws), total(|pairs| pairs.losses));
        let (rating, score) =
            (report.ratings[place], f64::from(2 * wins + draws) / f64::from(2 * (wins + draws + losses)));
        json!({
            "player": *report.labels[place], "elo": rating.elo, "elo_low": rating.low, "elo_high": rating.high,
            "wins": wins, "draws": draws, "losses": losses, "score": score,
        })
    };
    let standings: Vec<Value> = places.into_iter().map(standing).collect();
    if json {
        let matches: Vec<Value> = report.matchups.iter().map(|matchup| facts(sheet, matchup)).collect();
        return Ok(output::json(&sheet.complete(json!({ "ratings": standings, "matches": matches })))?);
    }
    let mut rows = Rows::new(Format::Table);
    let columns = ["player", "elo", "elo_low", "elo_high", "wins", "draws", "losses", "score"];
    rows.push(columns.map(|name| Cell::Text(name.into())).into())?;
    for standing in standings {
        let cell = |name: &str| match standing[name].as_f64() {
            Some(score) if name == "score" => Cell::Text(format!("{score:.3}")),
            Some(number) => Cell::Integer(number.round() as i64),
            None => Cell::Text(standing[name].as_str().unwrap_or_default().into()),
        };
        rows.push(columns.map(cell).into())?;
    }
    rows.finish()?;
    Ok(line(format_args!("\nRules: {}", sheet.rules_in_words()))?)
}
