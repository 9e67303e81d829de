//! Generates the gRPC code, with no need for `protoc`.

use std::path::PathBuf;

use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=blondie");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let files = ["coordinator", "heartbeat", "outside_runs"].map(|name| format!("blondie/v1/{name}.proto"));
    let descriptors = protox::compile(files, ["."])?;
    std::fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure()
        .bytes(".blondie.v1.Chunk.data")
        .bytes(".blondie.v1.Genomes.genomes")
        .codec_path("crate::codec::Codec")
        .compile_fds(descriptors)?;
    Ok(())
}
