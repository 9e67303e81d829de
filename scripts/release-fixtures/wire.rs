//! Prints each gRPC message of a release in hex, after its direction. `make.py` builds this against that release.

use std::sync::atomic::{AtomicBool};
use std::time::{Duration};

use blondie_draughts::{Opening, VariantName};
use blondie_engine::{Architecture, Contestant, Genome, Kernel, Pairing, Perturbation, SearchSettings, Table};
use blondie_proto::v1::{self, from_worker, to_worker};
use blondie_worker::{Play};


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
    let pairings = [
        Pairing::new(VariantName::English, 100, network.clone(), noisy, 0).with_opening(opening),
        Pairing::new(VariantName::English, 30, fixed("heuristic")?, network, 5),
        Pairing::new(VariantName::International, 1000, fixed("random")?, fixed("material,depth=1")?, 9),
    ];
    let records = Table::new(Kernel::best()).play_batch(&pairings, &AtomicBool::new(false)).ok_or("abandoned")?;

    // Each envelope is nothing but one of these.
    for message in [
        to_worker::Message::Batch(v1::Batch::from_pairings(3, &pairings, true)),
        to_worker::Message::Genomes(v1::Genomes { genomes: vec![genome.as_bytes().into()] }),
        to_worker::Message::Cancel(v1::Cancel { batch: 3 }),
    ] {
        let mut bytes = Vec::new();
        message.encode(&mut bytes);
        print("to", &bytes);
    }
    let hello = v1::Hello { name: "one".into(), engine_version: 1, kernel: "avx2".into(), threads: 2 };
    for message in [
        from_worker::Message::Results(v1::Results::from_records(3, records, Duration::from_millis(4))),
        from_worker::Message::Hello(hello),
        from_worker::Message::GenomeRequest(v1::GenomeRequest { batch: 3, hashes: vec![genome.hash().0.into()] }),
        from_worker::Message::Started(v1::Started { batch: 3 }),
        from_worker::Message::Panic(v1::Panic { batch: 3, reason: "why".into() }),
        from_worker::Message::Goodbye(v1::Goodbye {}),
        from_worker::Message::Abandoned(v1::Abandoned { batch: 3 }),
        from_worker::Message::Spent(v1::Spent { batch: 3, microseconds: 3500 }),
    ] {
        let mut bytes = Vec::new();
        message.encode(&mut bytes);
        print("from", &bytes);
    }
    Ok(())
}
