//! Optimisers and fitness schemes in other pairs than the presets', and what every method can do.

use std::collections::{HashMap, HashSet};

use blondie_draughts::{GameRecord, Outcome, Variant};
use blondie_engine::{Architecture, Contestant, Engine, Genome, Kernel};
use blondie_methods::{Config, Entrant, Evolution, InputError, Match, Setting};

use crate::support::{config, generations, play_block};

#[test]
fn the_1999_optimiser_runs_under_swiss_pairing() {
    let crossed = config("blondie-1999", &["fitness.opponents=swiss", "search.depth=2", "worth.man=0", "worth.king=0"]);
    let keys: HashMap<&str, String> = crossed.entries().collect();
    assert!(keys["swiss.extra_rounds"] == "2" && !keys.contains_key("fitness.pay_both"));

    let mut evolution = Evolution::new(&crossed);
    let mut engine = Engine::new(Kernel::best());
    let mut scores = HashMap::new();
    let mut met = HashSet::new();
    let generation = evolution.play_generation(|game| {
        let record = engine.play(&game.pairing);
        let points = f64::from(record.outcome.sign()) * (250.0 - f64::from(record.plies));
        *scores.entry(game.individuals[0]).or_insert(0.0) += points;
        *scores.entry(game.individuals[1]).or_insert(0.0) -= points;
        assert!(met.insert(game.individuals), "nobody meets twice with one colour");
        record
    });
    // Seven rounds of at most 15 pairs.
    assert!((190..=210).contains(&generation.games), "{}", generation.games);

    // The individuals are those of the preset, and their fitness is the tournament's.
    let plain = generations(&mut Evolution::new(&config("blondie-1999", &["search.depth=1"]))).next().unwrap();
    for (place, standing) in generation.standings.iter().enumerate() {
        assert!(plain.standings.iter().any(|other| other.individual == standing.individual));
        assert_eq!((standing.fitness, standing.survived), (scores[&Some(standing.individual.id)], place < 15));
    }
}

#[test]
fn an_outside_optimiser_waits_for_each_generations_candidates() {
    let mut evolution =
        Evolution::new(&config("linear", &["optimiser.kind=outside", "population.size=4", "search.depth=2"]));
    let candidate = |piece: f32| {
        Genome::new(&Architecture::linear(Variant::english()), 1.5, &[&[0.0; 32][..], &[piece]].concat()).unwrap()
    };
    let candidates = [-1.0, -0.5, 1.0, -2.0].map(candidate);
    let mut refusal = |given: &[Genome]| evolution.give(&input_of(given)).unwrap_err().to_string();
    assert_eq!(refusal(&candidates[..3]), "there are 3 candidates, and `population.size` is 4");
    let foreign = [candidate(1.0), blondie_engine::WeightFile::champion().genome];
    assert_eq!(refusal(&foreign), "candidate 2 does not fit the keys `network.*`");
    for _ in 0..2 {
        assert!(evolution.waits_for_input());
        evolution.give(&input_of(&candidates)).unwrap();
        assert_eq!(evolution.give(&input_of(&candidates)), Err(InputError::Unwanted));
        let generation = generations(&mut evolution).next().unwrap();
        assert_eq!(generation.champion.unwrap().genome, candidates[2], "only it likes to have pieces");
    }
    assert_eq!(Evolution::new(&config("linear", &[])).give(&[]), Err(InputError::Unwanted));
}

#[test]
fn a_round_that_is_planned_ahead_is_the_one_that_comes() {
    let contest = |settings: &[Setting]| {
        let entrant = |name: &str| Entrant {
            label: name.into(),
            contestant: Contestant::built_in(name, Variant::english()).unwrap(),
        };
        let settings = [settings, &[Setting::new("match.games", 50_000), Setting::new("game.move_limit", 2)]].concat();
        let config = Config::for_match(&settings).unwrap();
        Match::new(config.match_settings().unwrap(), vec![entrant("random"), entrant("heuristic")], Vec::new()).unwrap()
    };
    let mut open = contest(&[]);
    for (generation, games) in [(2, 20_000), (3, 10_000)] {
        let ahead = open.plan_ahead(generation).unwrap();
        assert!(ahead.games.len() == games && open.plan_ahead(generation + 1).is_none());
        play_block(&mut open);
        assert!(open.plan() == ahead);
    }
    assert!(open.plan_ahead(4).is_none() && contest(&[Setting::new("match.sprt", true)]).plan_ahead(2).is_none());
    assert!(Evolution::new(&config("strong", &[])).plan_ahead(2).is_none());
}

#[test]
fn a_digest_covers_rules_and_scores_where_a_game_has_them() {
    let digest = |setting: &str, change: fn(&mut GameRecord)| {
        let mut engine = Engine::new(Kernel::best());
        let mut games = Vec::new();
        // Within four moves no rule can end a game, so all these runs play the same moves.
        let settings = config("blondie-1999", &["search.depth=1", "game.move_limit=4", setting]);
        let generation = Evolution::new(&settings).play_generation(|game| {
            let mut record = engine.play(&game.pairing);
            assert_eq!(record.outcome, Outcome::Draw);
            games.push(record.moves.clone());
            change(&mut record);
            record
        });
        (games, generation.digest.to_string())
    };
    let runs = [
        digest("seed=1", |_| {}),
        digest("game.rules=tournament", |_| {}),
        digest("game.scores=true", |_| {}),
        digest("game.scores=true", |record| record.scores[0] += 1),
    ];
    assert!(runs.iter().all(|(games, _)| *games == runs[0].0));
    assert_eq!(runs.iter().map(|(_, digest)| digest).collect::<HashSet<_>>().len(), 4);
}

fn input_of(candidates: &[blondie_engine::Genome]) -> Vec<u8> {
    blondie_methods::Input { candidates: candidates.into(), ..Default::default() }.to_bytes()
}
