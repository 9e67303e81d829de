#!/usr/bin/env bash
# The quick check: the format, clippy, and the libraries' tests that need no long run.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo fmt --all --check
cargo clippy --locked --workspace --all-targets -- --deny warnings
cargo test --locked --quiet --lib --package=blondie-{draughts,endgame,engine,input,methods,policy}
