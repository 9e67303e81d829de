#!/usr/bin/env bash
# Checks under qemu that 64-bit Arm, with NEON and without, gives the bits and digests that x86-64 does.
# Needs Debian's qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross, and rustup's Arm target or micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

target=aarch64-unknown-linux-gnu
if [ ! -d "$(rustc --print sysroot)/lib/rustlib/$target" ]; then
    toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/blondie/rust-arm
    # The compiler and its libraries have to be of one release. Its other dependency is a C compiler, which is here.
    [ -x "$toolchain/bin/rustc" ] || micromamba create --yes --quiet --no-deps --prefix "$toolchain" -c conda-forge \
        rust=1.94 "rust-std-$target=1.94" rust-std-x86_64-unknown-linux-gnu=1.94
    export RUSTC=$toolchain/bin/rustc CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
fi
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"

# conda-forge's compiler may be a release behind, which these crates do not mind.
cargo test --locked --release --ignore-rust-version --target $target --target-dir target/arm \
    --package blondie-engine --package blondie-methods --test suite \
    -- --nocapture every_kernel_gives_the_bits nothing_overflows the_same_bits_everywhere
