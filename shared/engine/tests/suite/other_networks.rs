//! Linear agents, 10x10, the move scorer, the policy and its tree search, against plain versions and across kernels.

use std::sync::atomic::AtomicBool;

use blondie_draughts::{Color, Move, Position, Square, Variant};
use blondie_engine::{
    Activation, Architecture, Contestant, Decision, Engine, Genome, Inputs, Kernel, MoveValue, Pairing, Player,
    PolicyShape, Random, SearchSettings, WeightFile, plain,
};

use crate::support::{engine, english, lead, player, random_game, ties};

/// The pinned bits below depend on these very weights.
fn random_genome(architecture: &Architecture, spread: f32, seed: u64) -> Genome {
    let mut random = Random::new(seed, 0, "genome", 0);
    let weights: Vec<f32> =
        (0..architecture.weight_count()).map(|_| (2.0 * random.uniform() as f32 - 1.0) * spread).collect();
    Genome::new(architecture, 1.7, &weights).unwrap()
}

fn assert_searches_are_minimax(variant: Variant, depths: &[(u32, u64)], king: f64) {
    let mut judge = engine();
    let mut engine = engine();
    let linear = Architecture::linear(variant);
    let layered = Architecture::new(variant, &[], &[8]).unwrap().with_inputs(Inputs::Pieces);
    let architectures = [linear.clone(), linear.clone(), linear.with_inputs(Inputs::Pieces), layered];
    for (depth, seed) in depths.iter().flat_map(|&(depth, games)| (0..games).map(move |seed| (depth, seed))) {
        let settings = SearchSettings::new(depth, seed % 3 == 2).unwrap();
        let genome = random_genome(&architectures[seed as usize % 4], 0.3, seed);
        let network = Contestant::network(genome.clone(), settings);
        let material = Contestant::new(Player::Material(settings), None).unwrap();
        let exact = plain::Network::new(&genome);
        for position in random_game(variant, 100 * u64::from(depth) + seed) {
            let side = position.turn();
            assert!((judge.value(&genome, &position, side) - exact.value(&position, side)).abs() < 1e-3);
            let expected = plain::minimax(&position, settings, |leaf| judge.value(&genome, leaf, side));
            assert_eq!(engine.choose(&network, &position, &mut ties(0)), expected, "{position} with {settings:?}");

            // The analysis is the general search, with exact scores.
            let scored = judge.analyse(&material, &position).unwrap().moves;
            let by_count = plain::minimax(&position, settings, |leaf| lead(leaf, side, king));
            assert_eq!(scored.first().map(|best| best.0), by_count);
            for chosen in (0..3).filter_map(|seed| engine.choose(&material, &position, &mut ties(seed))) {
                assert!(scored.contains(&(chosen, scored[0].1)), "{position} with {settings:?}");
            }
        }
    }
}

#[test]
fn sums_over_the_pieces_pick_the_move_of_plain_minimax() {
    assert_searches_are_minimax(Variant::english(), &[(1, 12), (2, 12), (3, 12), (4, 24), (5, 4)], 1.5);
}

#[test]
fn every_search_picks_the_move_of_plain_minimax_on_10x10() {
    assert_searches_are_minimax(Variant::international(), &[(1, 8), (2, 8), (3, 8), (4, 4)], 3.0);
}

/// A move's score in `f64`, from the inputs as the source has them.
fn plain_score(genome: &Genome, activation: Activation, line: &[Position], ends: [Square; 2]) -> f64 {
    let player = line[line.len() - 1].turn();
    let board = Variant::international().board;
    let seen = |number| Square::from_number(board, if player == Color::White { number } else { 51 - number }).unwrap();
    let mut values: Vec<f64> =
        (1..=50).map(|number| f64::from(seen(number) == ends[1]) - f64::from(seen(number) == ends[0])).collect();
    for turn in 0..3 {
        let position = line.len().checked_sub(1 + 2 * turn).map(|ply| line[ply]);
        values.extend((1..=50).map(|number| match position.and_then(|position| position.letter(seen(number))) {
            None => 0.0,
            Some(letter) => {
                let size = if letter.is_uppercase() { f64::from(genome.king_value()) } else { 1.0 };
                if letter.eq_ignore_ascii_case(&'w') == (player == Color::White) { size } else { -size }
            }
        }));
    }
    let weights: Vec<f64> = genome.weights().map(f64::from).collect();
    for (layer, matrix) in genome.architecture().matrices().iter().enumerate() {
        let activate =
            |sum: f64| if activation == Activation::Relu { sum.max(0.0) } else { 1.0 / (1.0 + (-sum).exp()) };
        values.iter_mut().filter(|_| layer > 0).for_each(|value| *value = activate(*value));
        let rows = weights[matrix.weight_range()].chunks(matrix.outputs);
        let sum = |(output, bias): (usize, &f64)| {
            bias + rows.clone().zip(&values).map(|(row, value)| row[output] * value).sum::<f64>()
        };
        values = weights[matrix.bias_range()].iter().enumerate().map(sum).collect();
    }
    values[0]
}

#[test]
fn the_scorer_picks_the_move_that_the_plain_network_scores_highest() {
    for (seed, activation) in [(1, Activation::Relu), (2, Activation::Sigmoid)] {
        let architecture = Architecture::scorer(Variant::international(), 3, &[70, 33, 5], activation).unwrap();
        let genome = random_genome(&architecture, 1.0, seed);
        let scorer = Contestant::new(Player::Scorer, Some(genome.clone())).unwrap();
        let line = random_game(Variant::international(), seed);
        let mut engines: Vec<Engine> = Kernel::available().into_iter().map(Engine::new).collect();
        for so_far in (1..line.len()).map(|length| &line[..length]) {
            let score = |played: Move| plain_score(&genome, activation, so_far, [played.from(), played.to()]);
            let best = so_far[so_far.len() - 1].legal_moves().into_iter().map(score).fold(f64::MIN, f64::max);
            for engine in &mut engines {
                let choice = engine.think(&scorer, so_far, &mut ties(0), &AtomicBool::new(false), |_| {});
                assert!(best - score(choice.unwrap().played) < 1e-3);
            }
        }
    }
}

#[test]
fn networks_without_a_search_give_the_same_bits_everywhere() {
    let scorer =
        random_genome(&Architecture::scorer(Variant::english(), 2, &[100, 17], Activation::Relu).unwrap(), 1.0, 1);
    let shape = PolicyShape { inceptions: 2, kernels: 4, filters: 1, highways: 2 };
    let policy = random_genome(&Architecture::policy(shape).unwrap(), 0.2, 2);
    let evaluator = random_genome(&Architecture::linear(Variant::english()), 0.5, 3);
    let named = |name: &str, genomes: &[Genome]| Contestant::with_genomes(name.parse().unwrap(), genomes).unwrap();
    let genomes = [scorer, policy, evaluator];
    let players = [
        named("scorer", &genomes[..1]),
        named("policy,epsilon=0.1,temperature=0.7", &genomes[1..2]),
        named("mcts,simulations=8", &genomes[1..]),
    ];
    let line = random_game(Variant::english(), 1);
    for kernel in Kernel::available() {
        let mut engine = Engine::new(kernel);
        let mut hasher = blake3::Hasher::new();
        for (index, player) in players.iter().enumerate() {
            for analysis in line.iter().step_by(4).filter_map(|position| engine.analyse(player, position)) {
                let written = analysis.moves.iter().map(|(played, value)| {
                    let ends = (played.from().index() as u64) << 58 | (played.to().index() as u64) << 52;
                    format!("(Move({}), {value:?})", ends | played.victims(Variant::english().board).bits())
                });
                hasher.update(format!("[{}]", written.collect::<Vec<_>>().join(", ")).as_bytes());
            }
            let pairing = Pairing::new(Variant::english(), 30, player.clone(), players[(index + 1) % 3].clone(), 5);
            hasher.update(&engine.play(&pairing).moves);
        }
        assert_eq!(&hasher.finalize().to_hex()[..16], "2835b40660145df8", "{kernel}");
    }
    for genome in genomes {
        let file = WeightFile::new(genome.clone(), SearchSettings::new(1, false).unwrap(), "here".into());
        assert_eq!(WeightFile::from_bytes(&file.to_bytes()).unwrap(), file);
        assert_eq!(Genome::from_bytes(genome.as_bytes().into()).unwrap().architecture(), genome.architecture());
    }
}

#[test]
fn a_multiple_jump_is_chosen_hop_by_hop() {
    let position = english("B:W14,22,23,16:B9,12");
    let hops = |written| {
        let decisions = Decision::of(&position, position.read_move(written).unwrap());
        Vec::from_iter(decisions.iter().map(|decision| (decision.hop, decision.legal.count_ones())))
    };
    // Black sees square 9 as 24, 18 as 15 and 12 as 21.
    assert_eq!(hops("9x25"), [(4 * 23, 2), (4 * 14 + 1, 2)]);
    assert_eq!(hops("12x26"), [(4 * 20 + 1, 2), (4 * 13 + 1, 1)]);

    let mut engine = engine();
    let policy = player("policy,sample", Variant::english());
    let moves = engine.analyse(&policy, &position).unwrap().moves;
    assert_eq!(moves.len(), 3);
    for (played, worth) in moves {
        let (MoveValue::Value(chance), mut random) = (worth, ties(1)) else { panic!() };
        let drawn = (0..4000).filter(|_| engine.choose(&policy, &position, &mut random) == Some(played)).count();
        assert!((drawn as f64 / 4000.0 - chance).abs() < 0.03, "{drawn} for {chance}");
    }
}

#[test]
fn thinking_deepens_to_the_players_move_or_stops_with_one() {
    let mut engine = engine();
    let champion = player("champion,depth=5", Variant::international());
    let start = [Position::start(Variant::international())];
    for (stop, depths) in [(false, 5), (true, 1)] {
        let mut reports = 0;
        let choice = engine.think(&champion, &start, &mut ties(0), &AtomicBool::new(stop), |_| reports += 1).unwrap();
        let as_deep = champion.clone().with_options(&format!("depth={depths}")).unwrap();
        assert_eq!((reports, Some(choice.played)), (depths, engine.choose(&as_deep, &start[0], &mut ties(0))));
    }
}
