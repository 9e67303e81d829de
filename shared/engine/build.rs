//! Compresses the built-in networks, which would otherwise be a fifth of the program.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::PathBuf;

use flate2::Compression;
use flate2::bufread::DeflateEncoder;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=champions");
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo names no folder"))?);
    for entry in std::fs::read_dir("champions")? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "safetensors") {
            let mut compressed = DeflateEncoder::new(BufReader::new(File::open(entry.path())?), Compression::default());
            io::copy(&mut compressed, &mut File::create(folder.join(entry.file_name()))?)?;
        }
    }
    Ok(())
}
