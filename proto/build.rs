//! Generates the gRPC code, with no need for `protoc`.

use std::path::PathBuf;

use prost::Message;

/// The fields that were added after the first release, each after its message. A program of that release builds the
/// messages field by field, so the module `v1` is generated without these.
const ADDED: [(&str, &str); 5] =
    [("Hello", "abilities"), ("Pairing", "start"), ("Pairing", "rules"), ("Pairing", "scored"), ("Game", "scores")];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=blondie");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let mut descriptors = protox::compile(["blondie/v1/coordinator.proto", "blondie/v1/outside_runs.proto"], ["."])?;
    std::fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure().compile_fds(descriptors.clone())?;

    descriptors.file.truncate(1);
    for message in descriptors.file.iter_mut().flat_map(|file| &mut file.message_type) {
        let name = message.name().to_owned();
        message.field.retain(|field| !ADDED.contains(&(&name, field.name())));
    }
    std::fs::create_dir_all(out.join("released"))?;
    tonic_prost_build::configure().out_dir(out.join("released")).compile_fds(descriptors)?;
    Ok(())
}
