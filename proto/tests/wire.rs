//! The bytes of each message, as each release sent them.

#![allow(clippy::unwrap_used)]

use std::collections::HashMap;
use std::time::Duration;

use blondie_draughts::{DrawRules, Opening, Position, Variant};
use blondie_engine::{Contestant, Engine, Genome, Kernel, Pairing};
use blondie_proto::wire::{self, from_worker, to_worker};
use prost::Message;

/// The messages that went one way.
fn messages<T: Message + Default>(lines: &str, direction: &str) -> Vec<T> {
    let read = |hex: &str| {
        let bytes: Vec<u8> =
            (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
        let message = T::decode(&bytes[..]).unwrap();
        assert_eq!(message.encode_to_vec(), bytes, "no field is lost");
        message
    };
    lines.lines().filter_map(|line| line.strip_prefix(direction)).map(read).collect()
}

#[test]
fn a_releases_messages_mean_the_same_and_are_sent_as_the_same_bytes() {
    let releases = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../cli/tests/releases")).unwrap();
    for release in releases {
        let release = release.unwrap().path();
        let lines = std::fs::read_to_string(release.join("wire.txt")).unwrap();
        let to: Vec<_> =
            messages::<wire::ToWorker>(&lines, "to ").into_iter().filter_map(|sent| sent.message).collect();
        let from: Vec<_> =
            messages::<wire::FromWorker>(&lines, "from ").into_iter().filter_map(|sent| sent.message).collect();
        let [to_worker::Message::Batch(batch), to_worker::Message::Genomes(genomes), cancel, of_training @ ..] =
            &to[..]
        else {
            panic!("{to:?}")
        };
        let [from_worker::Message::Results(results), others @ ..] = &from[..] else { panic!("{from:?}") };

        let genome = Genome::from_bytes(genomes.genomes[0].to_vec()).unwrap();
        let pairings = batch.to_pairings(&HashMap::from([(genome.hash(), genome.clone())])).unwrap();
        assert_eq!(wire::Batch::from_pairings(3, &pairings, true), *batch);
        let records: Vec<_> = pairings.iter().map(|pairing| Engine::new(Kernel::best()).play(pairing)).collect();
        assert_eq!(results.to_records(&pairings).unwrap(), records);
        assert_eq!(wire::Results::from_records(3, records, Duration::from_millis(4)), *results);

        assert_eq!(*cancel, to_worker::Message::Cancel(wire::Cancel { batch: 3 }));
        let hello = wire::Hello {
            name: "one".into(),
            engine_version: 1,
            kernel: "avx2".into(),
            threads: 2,
            abilities: if release.ends_with("b68c996") { Vec::new() } else { vec!["board:english".into()] },
        };
        let expected = [
            from_worker::Message::Hello(hello),
            from_worker::Message::GenomeRequest(wire::GenomeRequest { batch: 3, hashes: vec![genome.hash().0.into()] }),
            from_worker::Message::Started(wire::Started { batch: 3 }),
            from_worker::Message::Panic(wire::Panic { batch: 3, reason: "why".into(), cause: 0 }),
            from_worker::Message::Goodbye(wire::Goodbye {}),
            from_worker::Message::Abandoned(wire::Abandoned { batch: 3 }),
            from_worker::Message::Spent(wire::Spent { batch: 3, microseconds: 3500 }),
        ];
        let (of_games, trained) = others.split_at(expected.len());
        assert_eq!(of_games, expected);
        if !["b68c996", "e0bdf31"].iter().any(|early| release.ends_with(early)) {
            let chunk = |data: &'static [u8]| wire::Chunk { batch: 4, data: data.into() };
            let piece = wire::Piece { batch: 4, start_bytes: 2, announce: true };
            assert_eq!(of_training, [to_worker::Message::Chunk(chunk(&[1, 2, 3])), to_worker::Message::Piece(piece)]);
            let done = wire::Trained { batch: 4, microseconds: 900, ..Default::default() };
            assert_eq!(trained, [from_worker::Message::Chunk(chunk(&[4, 5])), from_worker::Message::Trained(done)]);
        }
    }
}

#[test]
fn a_position_rules_and_scores_cross_the_wire() {
    let player = Contestant::built_in("material,depth=2", Variant::english()).unwrap();
    let opening =
        Opening::from_position(Position::from_fen(Variant::english(), "W:W21,22,K30:B1,2,K9").unwrap(), &[1]).unwrap();
    let pairing = Pairing::new(Variant::english(), 100, player.clone(), player, 4);
    let mut pairings = [pairing.with_opening(opening).with_draw_rules(DrawRules::tournament(70))];
    pairings[0].scored = true;
    assert_eq!(wire::Batch::from_pairings(1, &pairings, false).to_pairings(&HashMap::new()).unwrap(), pairings);
    let records = vec![Engine::new(Kernel::best()).play(&pairings[0])];
    let mut results = wire::Results::from_records(1, records.clone(), Duration::ZERO);
    assert_eq!(results.to_records(&pairings).unwrap(), records);
    results.games[0].scores.clear();
    assert!(results.to_records(&pairings).unwrap_err().to_string().contains("scores"));
}
