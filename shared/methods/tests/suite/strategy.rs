//! The preset `strong` follows its recipe, repeats, and reaches its strength.

use blondie_engine::{Contestant, Engine, Genome, Kernel, WeightFile};
use blondie_methods::{Config, Entrant, Evolution, Generation, Match};

fn config(settings: &[&str]) -> Config {
    crate::support::config("strong", settings)
}

/// Every generation of a method that has one round in each, played on two threads.
fn generations(evolution: &mut Evolution) -> impl Iterator<Item = Generation> {
    let mut engines = [(); 2].map(|()| Engine::new(Kernel::best()));
    std::iter::repeat_with(move || {
        let round = evolution.plan();
        let records =
            Engine::play_all(&mut engines, &round.games.iter().map(|game| &game.pairing).collect::<Vec<_>>(), || {});
        evolution.learn(&round, &records).unwrap()
    })
}

/// A network's score at depth 4 over the three-move ballots.
fn score(genome: Genome, opponent: &str) -> f64 {
    let network = Contestant::network(genome, config(&[]).search().unwrap());
    let entrants = [network, Contestant::new(opponent.parse().unwrap(), None).unwrap()];
    let entrants = entrants.map(|contestant| Entrant { label: "".into(), contestant });
    let config = Config::for_match(&[]).unwrap();
    let mut contest = Match::new(config.match_settings().unwrap(), entrants.into(), Vec::new()).unwrap();
    crate::support::play_block(&mut contest);
    let pairs = contest.report().unwrap().matchups[0].pairs;
    assert_eq!(pairs.games(), 312);
    pairs.estimate().score
}

#[test]
fn the_mean_moves_towards_the_twins_that_did_better() {
    let settings = config(&["update.rate=1", "update.final_rate=1", "update.decay=0", "mutation.step=0.25"]);
    let generation = generations(&mut Evolution::new(&settings)).next().unwrap();
    let [founder, mean] = &generation.unranked[..] else { panic!("two means") };
    assert_eq!((generation.games, generation.standings.len(), Some(mean)), (150, 150, generation.champion.as_ref()));
    assert!(founder.genome.is_mirrored() && mean.genome.is_mirrored() && mean.genome != founder.genome);

    let mut expected: Vec<f64> = founder.genome.weights().map(f64::from).collect();
    for standing in &generation.standings {
        assert_eq!(standing.individual.parent, Some(founder.id));
        let weights = standing.individual.genome.weights().zip(founder.genome.weights());
        for (sum, (twin, old)) in expected.iter_mut().zip(weights) {
            *sum += standing.fitness * f64::from(twin - old) / 0.25 / 150.0;
        }
    }
    assert!(mean.genome.weights().zip(expected).all(|(weight, expected)| (f64::from(weight) - expected).abs() < 0.001));
}

#[test]
fn selection_has_only_games_between_its_own_networks() {
    for opponents in ["twin", "round-robin", "past-champions"] {
        let settings = config(&[&format!("fitness.opponents={opponents}"), "population.pairs=3", "fitness.games=5"]);
        let mut evolution = Evolution::new(&settings);
        generations(&mut evolution).nth(29);
        let games = evolution.plan().games;
        let meetings: std::collections::BTreeSet<_> =
            games.iter().map(|game| game.individuals.map(|id| id.unwrap().0)).collect();
        let mut sides = games.iter().flat_map(|game| [&game.pairing.first, &game.pairing.second]);
        assert!(games.len() == 30 && sides.all(|side| side.player().is_deterministic()));
        // The mean of generation g is individual 1 + 7g, and the twins of generation 31 are 212 to 217.
        let is_with_champion = |[a, b]: &[u64; 2]| [1, 176].contains(a.min(b)) && *a.max(b) > 211;
        match opponents {
            "twin" => assert!(meetings.iter().all(|[a, b]| a ^ 1 == *b)),
            "round-robin" => assert_eq!(meetings.len(), 6 * 5),
            _ => assert!(meetings.iter().all(is_with_champion)),
        }
    }
}

/// Stored runs are rebuilt with this arithmetic, so this digest may change only with the engine version.
#[test]
fn the_noise_gives_the_same_bits_everywhere() {
    let digest = generations(&mut Evolution::new(&config(&[]))).nth(4).unwrap().digest.to_string();
    assert_eq!(&digest[..16], "6f20d7e504448926");
}

#[test]
fn a_checkpoint_continues_the_same_history() {
    let settings = config(&[
        "population.pairs=4",
        "update.momentum=0.5",
        "fitness.opponents=past-champions",
        "search.early_generations=32",
    ]);
    let mut evolution = Evolution::new(&settings);
    generations(&mut evolution).nth(29);
    let mut restored = Evolution::restore(&settings, &evolution.checkpoint()).unwrap();
    assert!(generations(&mut restored).take(5).eq(generations(&mut evolution).take(5)));
}

#[test]
fn strong_reaches_its_scores_in_126_000_games() {
    let settings = config(&[]);
    let mut evolution = Evolution::new(&settings);
    let mut games = 0;
    let all = generations(&mut evolution).take(settings.stop().generations as usize);
    let genome = all.inspect(|generation| games += generation.games).last().unwrap().champion.unwrap().genome;
    assert_eq!(games, 126_000);
    assert!(score(genome.clone(), "material,depth=4") >= 0.72 && score(genome, "material,depth=6") >= 0.60);
}

#[test]
fn the_built_in_champion_beats_material_at_twice_its_depth() {
    assert!(score(WeightFile::champion().genome, "material,depth=8") >= 0.58);
}
