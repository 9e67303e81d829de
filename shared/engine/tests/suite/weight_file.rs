//! Weight files: what is written is read back, and what is damaged is refused with the cause.

use blondie_draughts::Variant;
use blondie_engine::{Architecture, Inputs, Random, SearchSettings, WeightFile};

use crate::support::random_genome;

const SPATIAL: &[u8] = include_bytes!("../data/blondie-2001.safetensors");

fn refusal(bytes: &[u8]) -> String {
    WeightFile::from_bytes(bytes).unwrap_err().to_string()
}

/// The spatial file with a part of its header replaced.
fn edited(old: &str, new: &str) -> Vec<u8> {
    let (length, rest) = SPATIAL.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    assert!(str::from_utf8(header).unwrap().contains(old));
    let header = str::from_utf8(header).unwrap().replacen(old, new, 1);
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

#[test]
fn every_shape_round_trips_to_the_same_bytes() {
    for inputs in [Inputs::Signed, Inputs::Pieces] {
        for (subsquares, hidden) in [(&[][..], &[1][..]), (&[2, 5], &[7, 3]), (&[2, 3, 4, 5, 6, 7, 8], &[256; 4])] {
            let architecture = Architecture::new(Variant::english(), subsquares, hidden).unwrap().with_inputs(inputs);
            let genome = random_genome(&architecture, 8.0, hidden.len() as u64);
            let file = WeightFile::new(genome, SearchSettings::new(7, true).unwrap(), "\"🦀\"\n\\".into());
            let bytes = file.to_bytes();
            assert!(bytes == file.to_bytes() && bytes.len() <= WeightFile::MAX_BYTES / 4);
            assert_eq!(WeightFile::from_bytes(&bytes).unwrap(), file);
        }
    }
}

#[test]
fn stored_files_open_with_the_genome_that_they_name_and_are_written_back_unchanged() {
    for bytes in [
        SPATIAL,
        include_bytes!("../../champions/english.safetensors"),
        include_bytes!("../../champions/international.safetensors"),
        include_bytes!("../../champions/master.safetensors"),
        include_bytes!("../../champions/master-10x10.safetensors"),
        include_bytes!("../../champions/policy.safetensors"),
    ] {
        let file = WeightFile::from_bytes(bytes).unwrap();
        let hash = file.genome.hash();
        assert!(file.to_bytes() == bytes);
        assert!(String::from_utf8_lossy(bytes).contains(&format!(r#""genome":"{hash}""#)));
    }
    assert_eq!(WeightFile::champion().search, SearchSettings::new(4, true).unwrap());
}

#[test]
fn damage_is_refused_with_the_cause() {
    for length in (0..SPATIAL.len()).step_by(97) {
        assert!(refusal(&SPATIAL[..length]).contains("truncated"));
    }
    for (old, new, cause) in [
        ("blondie-network", "pt", "not a Blondie network"),
        (r#""format_version":"1""#, r#""format_version":"2""#, "newer release"),
        (r#""depth":"4""#, r#""depth":"99""#, "`depth` is out of range"),
        (r#""depth""#, r#""deep""#, "`depth` is missing"),
        ("[40, 10]", "[40, 11]", "`layers.2.weight` has the shape [10, 40], and its layers need [11, 40]"),
        ("[40, 10]", "[4000000000]", "hidden layers of 1 to 256"),
        (r#""king_value":""#, r#""king_value":"nan","was":""#, "king value is NaN"),
        ("layers.1.bias", "layers.9.bias", "`layers.1.bias` is missing"),
        ("F32", "I32", "is I32; save it as F32 or F64"),
    ] {
        assert!(refusal(&edited(old, new)).contains(cause), "{}", refusal(&edited(old, new)));
    }
    for value in [f32::NAN, f32::INFINITY, 8.5] {
        let bytes = [&SPATIAL[..SPATIAL.len() - 4], &value.to_le_bytes()].concat();
        assert!(refusal(&bytes).contains(&format!("`piece_difference` holds {value}")));
    }
    let as_python_writes = WeightFile::from_bytes(&edited(r#""captures":"false""#, r#""captures":"True""#)).unwrap();
    assert!(as_python_writes.search.captures());
}

#[test]
fn no_change_to_the_header_panics() {
    let mut random = Random::new(2, 0, "test", 0);
    let mut refused = 0;
    for _ in 0..2000 {
        let mut bytes = SPATIAL.to_vec();
        bytes[random.below(2000)] = b"0189-\"[],\xff"[random.below(10)];
        refused += usize::from(WeightFile::from_bytes(&bytes).is_err());
    }
    assert!(refused > 500);
}
