#!/usr/bin/env bash
# Checks that the command and the library for CheckerBoard compile for Windows and macOS without a warning. It links
# nothing, and leaves out the dependencies' C code, which needs those systems' headers. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/checks.sh
source scripts/checks.sh
use_cross_compiler

for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do
    env "CC_${target//-/_}=true" "AR_${target//-/_}=$PWD/scripts/stand-ins/archiver.sh" \
        cargo check --locked --quiet --target $target --target-dir target/systems --package blondie-cli --package blondie-checkerboard \
        --message-format short 2>&1 | { ! grep .; } || fail "it does not compile cleanly for $target"
done
