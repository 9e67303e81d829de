//! The results of a match or a tournament, as JSON.

use blondie_methods::{Config, Matchup, Report};
use blondie_ratings::{Estimate, Pairs, elo};
use serde_json::{Value, json};

use super::Results;

/// All that is known of a match that has ended.
pub struct Sheet<'a> {
    /// The report in the `results`.
    pub report: &'a Report,
    /// What the match has shown.
    pub results: &'a Results,
    /// The match's configuration.
    pub config: &'a Config,
    /// The name that the match is stored under.
    pub run: Option<&'a str>,
}

impl Sheet<'_> {
    /// What `match --json` prints.
    pub fn of_match(&self) -> Value {
        let report = self.report;
        let matchup = &self.report.matchups[0];
        let pairs = &matchup.pairs;
        let mut facts = facts(self, matchup);
        facts["sprt"] = report.sprt.map_or(Value::Null, |test| {
            let verdict = test.verdict(pairs).map(|verdict| format!("{verdict:?}"));
            let [lower, upper] = test.bounds();
            json!({
                "elo0": test.elo0, "elo1": test.elo1, "alpha": test.alpha, "beta": test.beta,
                "llr": test.log_likelihood_ratio(pairs), "lower": lower, "upper": upper, "accepted": verdict,
            })
        });
        self.complete(facts)
    }

    /// What `tournament --json` prints.
    pub fn of_tournament(&self) -> Value {
        let matches: Vec<Value> = self.report.matchups.iter().map(|matchup| facts(self, matchup)).collect();
        self.complete(json!({ "ratings": self.standings(), "matches": matches }))
    }

    /// The players of a tournament, best first.
    pub fn standings(&self) -> Vec<Value> {
        let report = self.report;
        let mut places: Vec<usize> = (0..report.labels.len()).collect();
        places.sort_by(|&a, &b| report.ratings[b].elo.total_cmp(&report.ratings[a].elo));
        let standing = |place: usize| {
            let own = |matchup: &Matchup| match matchup.players {
                [first, _] if first == place => Some(matchup.pairs),
                [_, second] => (second == place).then(|| matchup.pairs.reversed()),
            };
            let total = |count: fn(Pairs) -> u32| report.matchups.iter().filter_map(own).map(count).sum::<u32>();
            let wins = total(|pairs| pairs.wins);
            let draws = total(|pairs| pairs.draws);
            let losses = total(|pairs| pairs.losses);
            let rating = report.ratings[place];
            let score = f64::from(2 * wins + draws) / f64::from(2 * (wins + draws + losses));
            json!({
                "player": *report.labels[place], "elo": rating.elo, "elo_low": rating.low, "elo_high": rating.high,
                "wins": wins, "draws": draws, "losses": losses, "score": score,
            })
        };
        places.into_iter().map(standing).collect()
    }

    /// Why the match had fewer games than were asked for, if it ran out of openings. Random openings would give more.
    pub fn shortfall(&self) -> Option<String> {
        let short = self.report.matchups.iter().find(|matchup| matchup.exhausted)?;
        let [a, b] = short.players.map(|place| &self.report.labels[place]);
        let games = short.pairs.games();
        Some(format!("{a} and {b} are deterministic, so these openings give only {games} different games."))
    }

    /// What the JSON of a match and that of a tournament both end with.
    fn complete(&self, mut facts: Value) -> Value {
        facts["run"] = self.run.into();
        facts["rules"] = self.config.value("game.rules").cloned().into();
        facts["move_limit"] = self.config.value("game.move_limit").cloned().into();
        facts["interrupted"] = self.results.is_partial.into();
        facts
    }

    /// The games that each of two players has forfeited.
    pub fn forfeits(&self, [a, b]: [usize; 2]) -> [u32; 2] {
        [[a, b], [b, a]].map(|places| self.results.conduct.get(&places).map_or(0, |conduct| conduct.forfeits))
    }

    /// Each player's seconds, over its moves with a choice.
    pub fn cpu_per_move(&self, [a, b]: [usize; 2]) -> Option<[f64; 2]> {
        let [a, b] = [[a, b], [b, a]].map(|places| self.results.conduct.get(&places));
        Some([a?, b?].map(|conduct| conduct.cpu_time.as_secs_f64() / conduct.choices.max(1) as f64))
    }
}

fn facts(sheet @ Sheet { report, .. }: &Sheet<'_>, matchup @ Matchup { players, pairs, .. }: &Matchup) -> Value {
    let Estimate { score, low, high } = pairs.estimate();
    let mut facts = json!({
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
    });
    matchup.character().columns().for_each(|(name, figure)| facts[name] = figure.into());
    facts
}
