//! The fast network and search against the plain ones, and the kernels against each other.

use blondie_draughts::{Ballots, Color, Ending, Position, ReplayError, Variant};
use blondie_engine::{
    Architecture, Contestant, Engine, Genome, GenomeError, Inputs, Kernel, MoveValue, Pairing, Perturbation, Player,
    Random, SearchSettings, plain,
};

use crate::support::{engine, english, lead, player, random_genome, ties};

const SPATIAL: &[u32] = &[3, 4, 5, 6, 7, 8];

/// The two published shapes, then odd ones that take the kernels' general path.
fn architectures() -> Vec<Architecture> {
    let shapes: [(&[u32], &[u32]); 7] = [
        (&[], &[40, 10]),
        (SPATIAL, &[40, 10]),
        (&[], &[1]),
        (&[], &[16, 15]),
        (&[2, 8], &[7, 33, 49, 3]),
        (&[8], &[96]),
        (&[], &[256, 256]),
    ];
    shapes.map(|(subsquares, hidden)| Architecture::new(Variant::english(), subsquares, hidden).unwrap()).into()
}

/// [`architectures`], and then the same layers on separate inputs for each kind of piece.
fn all_architectures() -> Vec<Architecture> {
    let on_pieces = architectures().into_iter().map(|layers| layers.with_inputs(Inputs::Pieces));
    architectures().into_iter().chain(on_pieces).collect()
}

/// Consecutive positions of random games, to their very ends.
fn positions(count: usize, seed: u64) -> Vec<Position> {
    let mut random = Random::new(seed, 0, "positions", 0);
    let start = Position::start(Variant::english());
    let next = |position: &Position| {
        let legal = position.legal_moves();
        Some(if legal.is_empty() { start } else { position.after(legal[random.below(legal.len())]) })
    };
    std::iter::successors(Some(start), next).take(count).collect()
}

fn network(genome: &Genome, depth: u32, captures: bool) -> Contestant {
    Contestant::network(genome.clone(), SearchSettings::new(depth, captures).unwrap())
}

fn assert_search_is_minimax(genome: &Genome, settings: SearchSettings, positions: &[Position]) {
    let mut judge = engine();
    let mut engine = engine();
    let contestant = Contestant::network(genome.clone(), settings);
    for position in positions {
        let expected = plain::minimax(position, settings, |leaf| judge.value(genome, leaf, position.turn()));
        let chosen = engine.choose(&contestant, position, &mut ties(0));
        assert_eq!(chosen, expected, "{position} with {settings:?}");
    }
}

#[test]
fn the_search_picks_the_move_of_plain_minimax() {
    let architectures = all_architectures();
    for (depth, count) in [(1, 500), (2, 500), (3, 500), (4, 1500), (5, 200), (6, 70)] {
        for (seed, captures, spread) in [(0, false, 0.2), (1, false, 4.0), (2, true, 0.2), (3, true, 4.0)] {
            let genome = random_genome(&architectures[[0, 1, 10][(seed + depth as usize) % 3]], spread, seed as u64);
            let positions = positions(count, u64::from(depth) * 4 + seed as u64);
            assert_search_is_minimax(&genome, SearchSettings::new(depth, captures).unwrap(), &positions);
        }
    }
}

#[test]
fn ties_go_to_the_first_move() {
    let architecture = &architectures()[0];
    let mut weights = vec![0.0; architecture.weight_count()];
    for piece_difference in [0.0, 1.0] {
        *weights.last_mut().unwrap() = piece_difference;
        let genome = Genome::new(architecture, 2.0, &weights).unwrap();
        assert_search_is_minimax(&genome, SearchSettings::new(4, false).unwrap(), &positions(1000, 9));
    }
}

#[test]
fn the_search_copes_with_more_moves_than_a_batch_and_long_jumps() {
    let fens = [
        "W:WK21,K22,K23,K24,K29,K30,K31,K32:BK1,K2,K3,K4,K9,K10,K11,K12",
        "B:WK6,K7,K8,K14,K15,K16,K22,K23,K24:BK1,K2,K29,K32",
        "W:WK9-12,K17-20,K25-28:BK1-4",
    ];
    let positions = [Color::Black, Color::White].map(|turn| fens.map(|fen| english(fen).with_turn(turn))).concat();
    assert!(positions.iter().any(|position| position.legal_moves().len() > 17));
    for depth in 1..=4 {
        let genome = random_genome(&architectures()[1], 1.0, depth.into());
        assert_search_is_minimax(&genome, SearchSettings::new(depth, depth % 2 == 0).unwrap(), &positions);
    }
}

#[test]
fn material_picks_a_best_move_and_varies_among_them() {
    let settings = SearchSettings::new(4, true).unwrap();
    let material = Contestant::new(Player::Material(settings), None).unwrap();
    let mut engine = engine();
    let mut varied = 0;
    for position in positions(150, 5) {
        let side = position.turn();
        let first_best = plain::minimax(&position, settings, |leaf| lead(leaf, side, 1.5));
        let picks: std::collections::BTreeSet<_> =
            (0..200).map(|seed| engine.choose(&material, &position, &mut ties(seed))).collect();
        let legal = position.legal_moves();
        let earliest = legal.into_iter().find(|&candidate| picks.contains(&Some(candidate)));
        assert_eq!(earliest, first_best, "{position}");
        varied += usize::from(picks.len() > 1);
    }
    assert!(varied > 30);
}

fn assert_accurate(genome: &Genome, positions: &[Position], kernel: Kernel) {
    let plain = plain::Network::new(genome);
    let mut engine = Engine::new(kernel);
    for position in positions {
        let fast = engine.value(genome, position, position.turn());
        let exact = plain.value(position, position.turn());
        assert!((fast - exact).abs() < 0.01, "{kernel}: {fast} for {exact} in {position}");
    }
}

#[test]
fn the_network_is_within_a_hundredth_of_the_plain_one() {
    for (index, architecture) in all_architectures().iter().enumerate() {
        for spread in if index < 2 { &[0.2, 1.0, 8.0][..] } else { &[0.2] } {
            assert_accurate(&random_genome(architecture, *spread, 1), &positions(500, 2), Kernel::best());
        }
    }
}

#[test]
fn nothing_overflows_at_the_bounds() {
    let positions = ["W:WK1-32:B", "B:WK1-32:B", "B:WK1-30:BK32", "W:WK1-30:BK32", "W:WK1-16:BK25-32"].map(english);
    for architecture in all_architectures() {
        for weight in [Genome::MAX_WEIGHT, -Genome::MAX_WEIGHT] {
            let genome =
                Genome::new(&architecture, Genome::MAX_KING_VALUE, &vec![weight; architecture.weight_count()]).unwrap();
            for kernel in Kernel::available() {
                assert_accurate(&genome, &positions, kernel);
            }
            assert_search_is_minimax(&genome, SearchSettings::new(2, true).unwrap(), &positions);
        }
    }
}

/// A hash of many values and games. It is the same on every kernel and platform.
fn fingerprint(kernel: Kernel, inputs: Inputs) -> String {
    let mut engine = Engine::new(kernel);
    let mut hasher = blake3::Hasher::new();
    let fixed = |name| player(name, Variant::english());
    for architecture in architectures().into_iter().map(|layers| layers.with_inputs(inputs)) {
        let genomes = [random_genome(&architecture, 0.2, 1), random_genome(&architecture, 3.0, 2)];
        for (genome, position) in genomes.iter().cycle().zip(positions(200, 3)) {
            hasher.update(&engine.value(genome, &position, Color::Black).to_le_bytes());
        }
        let depth = if architecture.weight_count() < 6000 { 4 } else { 2 };
        for opponent in [network(&genomes[1], 2, true), fixed("heuristic"), fixed("material"), fixed("random")] {
            let pairing = Pairing::new(Variant::english(), 40, network(&genomes[0], depth, false), opponent, 5);
            hasher.update(&engine.play(&pairing).moves);
        }
    }
    hasher.finalize().to_hex()[..16].into()
}

/// A change that moves the fingerprint needs a new `ENGINE_VERSION`.
#[test]
fn every_kernel_gives_the_bits_of_this_engine_version() {
    let kernels = Kernel::available();
    assert!(!cfg!(target_arch = "aarch64") || kernels.iter().any(|kernel| kernel.name() == "neon"));
    for kernel in kernels {
        println!("checking the {kernel} kernel");
        let [signed, pieces] = [Inputs::Signed, Inputs::Pieces].map(|inputs| fingerprint(kernel, inputs));
        assert_eq!(
            (blondie_engine::ENGINE_VERSION, &*signed, &*pieces),
            (1, "f12cddf25b125141", "944d6f236da824ab"),
            "{kernel}"
        );
    }
}

#[test]
fn a_game_does_not_depend_on_what_the_engine_played_before() {
    let genomes = [0, 1, 2].map(|seed| random_genome(&architectures()[seed % 2], 0.5, seed as u64));
    let mut used = engine();
    let mut random = Random::new(4, 0, "", 0);
    let mut endings = Vec::new();
    for _ in 0..200 {
        let mut draw = || network(&genomes[random.below(3)], 3 + random.below(2) as u32, random.below(2) == 0);
        let pairing = Pairing::new(Variant::english(), 100, draw(), draw(), 0);
        let record = used.play(&pairing);
        assert_eq!(record, engine().play(&pairing));
        endings.push(record.ending);
    }
    assert!(endings.contains(&Ending::Repetition));
}

#[test]
fn an_analysis_has_the_move_that_is_played_and_a_line_that_gives_its_score() {
    let genome = random_genome(&all_architectures()[10], 0.5, 1);
    let mut engine = engine();
    let mut forced = 0;
    let plain = plain::Network::new(&genome);
    for (index, position) in positions(1200, 7).into_iter().enumerate() {
        let contestant = network(&genome, 1 + index as u32 % 5, index % 2 == 0);
        let side = position.turn();
        let analysis = engine.analyse(&contestant, &position).unwrap();
        assert_eq!(analysis.lines.first().map(|line| line[0]), engine.choose(&contestant, &position, &mut ties(0)));
        assert_eq!(analysis.moves.len(), position.legal_moves().len());
        for (&(first, worth), line) in analysis.moves.iter().zip(&analysis.lines) {
            assert_eq!(line[0], first);
            let leaf = line.iter().fold(position, |at, &played| {
                assert!(at.legal_moves().contains(&played));
                at.after(played)
            });
            if let MoveValue::Value(value) = worth {
                assert!((value - plain.value(&leaf, side)).abs() < 0.001, "{position}");
            } else {
                let plies = line.len() as u32;
                assert_eq!(worth, if leaf.turn() == side { MoveValue::Loss(plies) } else { MoveValue::Win(plies) });
                assert!(!leaf.can_move());
                forced += 1;
            }
        }
        // At depth 1 every move's worth is simply that of the position after it.
        for (played, worth) in engine.analyse(&network(&genome, 1, false), &position).unwrap().moves {
            let next = position.after(played);
            let expected = MoveValue::Value(engine.value(&genome, &next, side));
            assert_eq!(worth, if next.can_move() { expected } else { MoveValue::Win(1) });
        }
    }
    assert!(forced > 20);
}

#[test]
fn a_mirrored_network_gives_one_player_what_it_takes_from_the_other() {
    for (inputs, hidden) in [(Inputs::Signed, &[40, 10][..]), (Inputs::Pieces, &[8]), (Inputs::Pieces, &[6, 4, 2])] {
        let architecture = Architecture::new(Variant::english(), &[], hidden).unwrap().with_inputs(inputs);
        let blank = Genome::new(&architecture, 1.5, &vec![0.0; architecture.weight_count()]).unwrap();
        let [tied, free] = [true, false].map(|mirrored| Perturbation { seed: 3, step: 0.5, mirrored }.apply(&blank));
        assert!(tied.is_mirrored() && !free.is_mirrored() && tied.weights().last() == Some(0.0));
        let network = plain::Network::new(&tied);
        let values =
            positions(200, 1).into_iter().map(|at| [Color::Black, Color::White].map(|side| network.value(&at, side)));
        let values: Vec<_> = values.collect();
        assert!(values.iter().all(|[black, white]| (black + white).abs() < 1e-9));
        assert!(values.iter().any(|[black, _]| black.abs() > 0.05));
    }
}

#[test]
fn a_game_starts_with_its_opening_and_no_other_replays() {
    let genome = random_genome(&architectures()[0], 0.2, 1);
    let ballots = Ballots::ThreeMove.openings();
    let pairing = Pairing::new(Variant::english(), 100, network(&genome, 2, false), network(&genome, 1, false), 0);
    let [one, other] = [0, 1].map(|ballot| pairing.clone().with_opening(ballots[ballot].clone()));
    let record = engine().play(&one);
    assert!(record.moves.starts_with(ballots[0].indices()));
    assert_eq!(other.replay(&record.moves), Err(ReplayError::IllegalMove(3)));
    assert_eq!(one.replay(&record.moves), Ok(record));
}

#[test]
fn the_network_is_accurate_on_the_champions_of_840_generations() {
    for bytes in
        [&include_bytes!("../data/blondie-1999.safetensors")[..], include_bytes!("../data/blondie-2001.safetensors")]
    {
        let file = blondie_engine::WeightFile::from_bytes(bytes).unwrap();
        assert!(file.origin.contains(r#""generation":840"#));
        assert_accurate(&file.genome, &positions(5000, 1), Kernel::best());
    }
}

#[test]
fn damaged_genomes_are_refused_with_the_cause() {
    let architecture = &architectures()[0];
    let genome = random_genome(architecture, 8.0, 1);
    let bytes = genome.as_bytes();
    assert_eq!(Genome::from_bytes(bytes.into()).as_ref(), Ok(&genome));
    assert_eq!(Genome::new(architecture, genome.king_value(), &Vec::from_iter(genome.weights())).unwrap(), genome);
    assert!((0..bytes.len()).all(|length| Genome::from_bytes(bytes[..length].into()).is_err()));
    assert_eq!(Genome::from_bytes(bytes[..100].into()), Err(GenomeError::Length { expected: 3484, found: 88 }));
    assert_eq!(Genome::from_bytes([&[99], &bytes[1..]].concat()), Err(GenomeError::Format));
    assert!(matches!(Genome::new(architecture, 2.0, &[f32::NAN; 1742]), Err(GenomeError::Weight(0, _))));
    assert!(matches!(Genome::new(architecture, f32::NAN, &[0.0; 1742]), Err(GenomeError::KingValue(_))));
}
