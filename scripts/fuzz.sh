#!/usr/bin/env bash
# Fuzzes the readers of PDN, FEN, rules and DXP with libFuzzer, for so many seconds (60). It needs a C++ compiler, and no nightly Rust.
set -euo pipefail
cd "$(dirname "$0")/.."

host=$(rustc --print host-tuple)
export RUSTFLAGS="--cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table
    -Cllvm-args=-sanitizer-coverage-trace-compares"
mkdir -p target/fuzz/corpus
cargo run --locked --release --manifest-path shared/draughts/fuzz/Cargo.toml --example parsers \
    --target "$host" --target-dir target/fuzz -- \
    -max_total_time="${1:-60}" -max_len=2048 -timeout=5 -artifact_prefix=target/fuzz/ target/fuzz/corpus shared/draughts/fuzz/seeds
