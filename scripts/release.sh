#!/usr/bin/env bash
# Builds dist/blondie-VERSION-TARGET.tar.gz for this machine, with its checksum, and prints its path.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --release --locked --package blondie-cli
binary=${CARGO_TARGET_DIR:-target}/release/blondie
name=blondie-$("$binary" --version | cut -d' ' -f2)-$(rustc --print host-tuple)
rm -rf "dist/$name"
mkdir -p "dist/$name"
cp -R "$binary" README.md LICENSE docs "dist/$name/"
cd dist
tar -czf "$name.tar.gz" "$name"
rm -r "$name"
if command -v sha256sum >/dev/null; then sha256sum "$name.tar.gz"; else shasum -a 256 "$name.tar.gz"; fi >"$name.tar.gz.sha256"
echo "dist/$name.tar.gz"
