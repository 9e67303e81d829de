//! The values that each key may take on its own. Rules that involve several keys belong to the method.

use blondie_draughts::Opening;
use blondie_engine::{Genome, Player, SearchSettings};
use serde_json::Value;

use super::{Config, ConfigError};

enum Domain {
    Whole(u64, u64),
    Number(f64, f64),
    Flag,
    Word(&'static [&'static str]),
    /// A list of small whole numbers.
    Sizes,
    /// A list of values for cross-validation to choose from.
    Choices,
    Opponent,
    Preset,
    /// One line, in its own letter case.
    Text,
}

fn domain(key: &str) -> Option<Domain> {
    use Domain::*;
    Some(match key {
        "preset" => Preset,
        "variant" => Word(&["english", "international"]),
        "seed" => Whole(0, u64::MAX),
        "stop.generations" => Whole(1, 100_000_000),
        "stop.games" => Whole(0, 1_000_000_000_000),
        "stop.minutes" => Number(0.0, 1e7),
        "stop.plateau" => Whole(0, 10_000),
        "stop.plateau_gain" => Number(0.0, 1000.0),
        "game.move_limit" => Whole(1, 1000),
        "start.from" => Text,
        "search.early_generations" => Whole(0, 100_000_000),
        "search.depth" | "search.early_depth" => Whole(1, SearchSettings::MAX_DEPTH.into()),
        "search.captures" | "fitness.pay_both" | "network.mirrored" | "openings.paired" | "match.rate"
        | "match.sprt" => Flag,
        "network.inputs" => Word(&["signed", "pieces"]),
        "network.subsquares" | "network.hidden" => Sizes,
        "population.parents" | "population.pairs" => Whole(1, 100_000),
        "population.children" => Whole(1, 1000),
        "weights.initial"
        | "weights.limit"
        | "weights.piece_difference"
        | "mutation.step"
        | "mutation.step_min"
        | "mutation.step_max" => Number(0.0, Genome::MAX_WEIGHT.into()),
        "mutation.tau_scale" => Number(0.0, 10.0),
        "king.initial" | "king.min" | "king.max" | "king.step" => Number(0.0, Genome::MAX_KING_VALUE.into()),
        "king.mutation" => Word(&["lognormal", "step"]),
        "fitness.games" => Whole(1, 10_000),
        "fitness.win" | "fitness.draw" | "fitness.loss" => Number(-1000.0, 1000.0),
        "fitness.opponents" => Word(&["twin", "round-robin", "past-champions"]),
        "update.rate" | "update.final_rate" => Number(0.0, 100.0),
        "update.generations" => Whole(1, 100_000_000),
        "update.momentum" | "update.decay" => Number(0.0, 1.0),
        "openings.plies" => Whole(0, Opening::MAX_PLIES as u64),
        "curve.opponent" | "rating.opponent" | "fitness.opponent" => Opponent,
        "curve.games" | "rating.games" => Whole(0, 10_000),
        "rating.every" => Whole(0, 1_000_000),
        "rating.openings" | "match.openings" => Word(&["start", "two-move", "three-move", "random"]),
        "match.games" => Whole(0, 1_000_000),
        "match.elo0" | "match.elo1" => Number(-1000.0, 1000.0),
        "match.alpha" | "match.beta" => Number(1e-6, 0.49),
        "curve.every" => Whole(1, 1_000_000),
        "fitness.measure" => Word(&["mean", "elo"]),
        "elo.rounds" => Whole(1, 1000),
        "elo.drift" => Number(1.0, 1000.0),
        "surrogate.tail" => Whole(2, 5000),
        "surrogate.mutants" => Whole(2, 1_000_000),
        "surrogate.max_jump" => Number(0.001, 100.0),
        "surrogate.reach" | "surrogate.epsilon" | "surrogate.adapt" => Number(0.0, 10.0),
        "surrogate.c" | "surrogate.gamma" => Choices,
        "surrogate.folds" => Whole(2, 20),
        "surrogate.validate_every" => Whole(1, 1_000_000),
        "surrogate.target" => Number(-1.0, 1.0),
        "network.history" => Whole(1, 16),
        "network.activation" => Word(&["relu", "sigmoid"]),
        "population.size" => Whole(4, 10_000),
        "population.hall" => Whole(2, 1000),
        "population.survivors" | "crossover.chance" | "mutation.chance" => Number(0.0, 1.0),
        "swiss.extra_rounds" => Whole(0, 100),
        "worth.base" | "worth.man" | "worth.king" | "worth.ply" => Number(-1e6, 1e6),
        _ => return None,
    })
}

/// The value in its one stored spelling, if the key may take it.
pub(super) fn check(key: &str, value: &Value) -> Result<Value, ConfigError> {
    let domain = domain(key).ok_or_else(|| ConfigError::UnknownKey { key: key.into(), nearest: None })?;
    let text = match value {
        Value::String(text) => text.trim().to_ascii_lowercase(),
        other => other.to_string(),
    };
    let (checked, expected) = match domain {
        Domain::Whole(low, high) => (
            whole(&text).filter(|number| (low..=high).contains(number)).map(Value::from),
            format!("a whole number from {low} to {high}"),
        ),
        Domain::Number(low, high) => (
            // Adding zero turns −0 into 0.
            text.parse::<f64>().ok().filter(|number| (low..=high).contains(number)).map(|number| (number + 0.0).into()),
            format!("a number from {low} to {high}"),
        ),
        Domain::Flag => (flag(&text).map(Value::from), "true or false".into()),
        Domain::Word(words) => {
            (words.iter().find(|word| **word == text.replace('_', "-")).map(|&word| word.into()), words.join(" or "))
        }
        Domain::Text => {
            let fits = |text: &&str| text.len() <= 4096 && !text.contains(char::is_control);
            (value.as_str().map(str::trim).filter(fits).map(Value::from), "a player, on one line".into())
        }
        Domain::Sizes => (sizes(&text), "a list of whole numbers, such as [40, 10]".into()),
        Domain::Choices => {
            (choices(&text), "a list of 1 to 20 numbers above 0 and up to 1000, such as [0.1, 1]".into())
        }
        Domain::Preset => return Ok(Config::preset(&text)?.preset_name().into()),
        Domain::Opponent => {
            return match text.parse() {
                Ok(player @ (Player::Random | Player::Heuristic | Player::Material(_))) => {
                    Ok(player.to_string().into())
                }
                Ok(_) => Err(ConfigError::value(key, "must be random, heuristic or material")),
                Err(error) => Err(ConfigError::value(key, format!("is not a fixed opponent: {error}"))),
            };
        }
    };
    let shown: String = value.to_string().chars().take(60).collect();
    checked.ok_or_else(|| ConfigError::value(key, format!("must be {expected}, not {shown}")))
}

/// Also takes `4.0` and `1e6`, where they are exact.
fn whole(text: &str) -> Option<u64> {
    let exact = |number: &f64| number.fract() == 0.0 && (0.0..9e15).contains(number);
    text.parse().ok().or_else(|| text.parse().ok().filter(exact).map(|number: f64| number as u64))
}

fn flag(text: &str) -> Option<bool> {
    match text {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.trim_matches(['[', ']']).split(',').map(str::trim).filter(|entry| !entry.is_empty())
}

fn sizes(text: &str) -> Option<Value> {
    entries(text).map(|entry| whole(entry).filter(|&size| size <= u32::MAX.into()).map(Value::from)).collect()
}

fn choices(text: &str) -> Option<Value> {
    let choice = |entry: &str| entry.parse().ok().filter(|&number: &f64| number > 0.0 && number <= 1000.0);
    entries(text).map(choice).collect::<Option<Vec<_>>>().filter(|list| (1..=20).contains(&list.len())).map(Value::from)
}
