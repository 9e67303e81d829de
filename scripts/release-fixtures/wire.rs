//! Prints each gRPC message of a release in hex, after its direction. `make.py` builds this against that release.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use blondie_draughts::{DrawRules, English, Opening, Position, VariantName};
use blondie_engine::{Architecture, Contestant, Genome, Kernel, Pairing, Perturbation, SearchSettings, Engine};
use blondie_proto::wire::{self, from_worker, to_worker};
use blondie_worker::Play;

fn print(direction: &str, bytes: &[u8]) {
    println!("{direction} {}", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>());
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let weights: Vec<f32> = (0..33).map(|index| index as f32 / 64.0).collect();
    let genome = Genome::new(&Architecture::linear(VariantName::English), 1.5, &weights)?;
    let network = Contestant::network(genome.clone(), SearchSettings::new(2, true)?);
    let noisy = network.clone().perturbed(Perturbation { seed: 7, step: -0.25, mirrored: true });
    let fixed = |name: &str| Contestant::new(name.parse()?, None);
    let opening = Opening::new(VariantName::English, &[1, 2])?;
    let start = Opening::from_position("W:W21,22,K30:B1,2,K9".parse::<Position<English>>()?, &[1])?;
    let mut scored = Pairing::new(VariantName::English, 20, network.clone(), fixed("material,nodes=50")?, 4)
        .with_opening(start)
        .with_rules(DrawRules::with_limits(20, 1, 15).adjourning(true));
    scored.scored = true;
    let pairings = [
        scored,
        Pairing::new(VariantName::English, 100, network.clone(), noisy, 0).with_opening(opening),
        Pairing::new(VariantName::English, 30, fixed("heuristic")?, network, 5),
        Pairing::new(VariantName::International, 1000, fixed("random")?, fixed("material,depth=1")?, 9),
    ];
    let records = Engine::new(Kernel::best()).play_batch(&pairings, &AtomicBool::new(false)).ok_or("abandoned")?;

    // Each envelope is nothing but one of these.
    for message in [
        to_worker::Message::Batch(wire::Batch::from_pairings(3, &pairings, true)),
        to_worker::Message::Genomes(wire::Genomes { genomes: vec![genome.as_bytes().to_vec().into()] }),
        to_worker::Message::Cancel(wire::Cancel { batch: 3 }),
        to_worker::Message::Chunk(wire::Chunk { batch: 4, data: vec![1, 2, 3].into() }),
        to_worker::Message::Piece(wire::Piece { batch: 4, start_bytes: 2, announce: true }),
    ] {
        let mut bytes = Vec::new();
        message.encode(&mut bytes);
        print("to", &bytes);
    }
    let hello = wire::Hello { name: "one".into(), engine_version: 1, kernel: "avx2".into(), threads: 2, abilities: vec!["board:english".into()] };
    for message in [
        from_worker::Message::Results(wire::Results::from_records(3, records, Duration::from_millis(4))),
        from_worker::Message::Hello(hello),
        from_worker::Message::GenomeRequest(wire::GenomeRequest { batch: 3, hashes: vec![genome.hash().0.into()] }),
        from_worker::Message::Started(wire::Started { batch: 3 }),
        from_worker::Message::Panic(wire::Panic { batch: 3, reason: "why".into() }),
        from_worker::Message::Goodbye(wire::Goodbye {}),
        from_worker::Message::Abandoned(wire::Abandoned { batch: 3 }),
        from_worker::Message::Spent(wire::Spent { batch: 3, microseconds: 3500 }),
        from_worker::Message::Chunk(wire::Chunk { batch: 4, data: vec![4, 5].into() }),
        from_worker::Message::Trained(wire::Trained { batch: 4, microseconds: 900 }),
    ] {
        let mut bytes = Vec::new();
        message.encode(&mut bytes);
        print("from", &bytes);
    }
    Ok(())
}
