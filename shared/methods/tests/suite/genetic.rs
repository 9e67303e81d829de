//! The genetic algorithm.

use std::collections::{HashMap, HashSet};

use blondie_draughts::{Position, Square, Variant};
use blondie_methods::{Config, Evolution, IndividualId};

use crate::support::{digest, generations, play};

fn config(settings: &[&str]) -> Config {
    crate::support::config("genetic-10x10", settings)
}

#[test]
fn an_epoch_is_seven_swiss_rounds_scored_as_the_author_does() {
    let mut evolution = Evolution::new(&config(&[]));
    let mut scores = HashMap::<IndividualId, f64>::new();
    let mut met = HashSet::new();
    let mut rounds = 0;
    let generation = loop {
        let round = evolution.plan();
        let records = play(&round);
        let mut sorted: Vec<f64> = scores.values().copied().collect();
        sorted.sort_by(f64::total_cmp);
        for [out, back] in round.games.as_chunks().0 {
            let [upper, lower] = out.individuals.map(Option::unwrap);
            assert!(back.individuals == [Some(lower), Some(upper)] && met.insert([upper.min(lower), upper.max(lower)]));
            assert!(rounds == 0 || scores[&upper] >= sorted[16] && scores[&lower] <= sorted[15]);
        }
        for (game, record) in round.games.iter().zip(&records) {
            let start = Position::start(Variant::international());
            let end = start.decode(&record.moves).unwrap().into_iter().fold(start, |at, played| at.after(played));
            let pieces: f64 = Square::all(Variant::international().board)
                .filter_map(|square| end.letter(square))
                .map(|letter| if letter.is_uppercase() { 7.0 } else { 3.0 })
                .sum();
            let worth = f64::from(record.outcome.sign()) * (250.0 + pieces - f64::from(record.plies)).max(1.0);
            for (id, worth) in game.individuals.into_iter().zip([worth, -worth]) {
                *scores.entry(id.unwrap()).or_default() += worth;
            }
        }
        rounds += 1;
        if let Some(generation) = evolution.learn(&round, &records) {
            break generation;
        }
    };
    assert_eq!((rounds, generation.champion.unwrap().genome.weights().len()), (7, 291_969));
    for (rank, standing) in generation.standings.iter().enumerate() {
        assert_eq!((standing.fitness, standing.survived), (scores[&standing.individual.id], rank < 8));
    }
}

#[test]
fn children_mix_two_survivors_and_mutate() {
    let both: Vec<_> = generations(&mut Evolution::new(&config(&["network.hidden=64"]))).take(2).collect();
    let weights = |id: Option<IndividualId>| {
        let parent = both[0].standings.iter().find(|standing| Some(standing.individual.id) == id && standing.survived);
        parent.unwrap().individual.genome.weights()
    };
    let mut counts = [0.0; 3];
    let mut first_parents = HashMap::<_, u32>::new();
    for child in both[1].standings.iter().map(|standing| &standing.individual).filter(|child| child.born == 2) {
        assert_ne!(child.parent, child.second_parent);
        *first_parents.entry(child.parent).or_default() += 1;
        let inherited = weights(child.parent).zip(weights(child.second_parent));
        for (own, (first, second)) in child.genome.weights().zip(inherited) {
            assert!((own - first).abs().min((own - second).abs()) <= 0.25);
            counts[if own == first { 0 } else { 1 + usize::from(own != second) }] +=
                1.0 / (24.0 * child.genome.weights().len() as f64);
        }
    }
    assert_eq!(first_parents.into_values().collect::<Vec<_>>(), [3; 8]);
    let mut shares = counts.iter().zip([0.5625, 0.1875, 0.25]);
    assert!(shares.all(|(found, expected)| (found - expected).abs() < 0.005), "{counts:?}");
}

#[test]
fn the_hall_keeps_the_longest_lived_and_gives_the_same_bits_everywhere() {
    let config = config(&["network.hidden=8", "population.size=12", "population.hall=4"]);
    let mut evolution = Evolution::new(&config);
    let mut survived = HashMap::<_, u32>::new();
    for standing in generations(&mut evolution).take(12).flat_map(|generation| generation.standings) {
        *survived.entry(standing.individual.id).or_default() += u32::from(standing.survived);
    }
    let mut lives: Vec<_> =
        survived.into_iter().map(|(id, count)| (count, id)).filter(|(count, _)| *count > 1).collect();
    lives.sort();
    let mut restored = Evolution::restore(&config, &evolution.checkpoint()).unwrap();
    let round = evolution.closing_round().unwrap();
    assert!(round.games.len() == 4 * 3 && lives.len() > 4 && restored.closing_round().unwrap() == round);
    let standings = evolution.close(&play(&round));
    let finalists: HashSet<_> = standings.iter().map(|standing| standing.individual.id).collect();
    assert_eq!(finalists, lives.iter().rev().take(4).map(|(_, id)| *id).collect());
    assert!(standings.is_sorted_by(|a, b| a.fitness >= b.fitness) && standings[0].fitness > 0.0);

    let next = generations(&mut evolution).next().unwrap();
    assert_eq!(generations(&mut restored).next().unwrap(), next);
    assert_eq!(digest(&next), "e677a476d9e57ce2");
}
