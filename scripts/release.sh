#!/usr/bin/env bash
# Builds dist/blondie-VERSION-TARGET.tar.gz for this machine, with its checksum, and prints its path. On Windows it is a
# .zip. It holds the command, the library for CheckerBoard and the manual.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --release --locked --package blondie-cli --package blondie-checkerboard
built=${CARGO_TARGET_DIR:-target}/release
target=$(rustc --print host-tuple)
name=blondie-$("$built/blondie" --version | cut -d' ' -f2)-$target
case $target in
*windows*) files=(blondie.exe blondie_checkerboard.dll) archive=$name.zip pack=(7z a -bso0 -bsp0) ;;
*darwin*) files=(blondie libblondie_checkerboard.dylib) archive=$name.tar.gz pack=(tar -czf) ;;
*) files=(blondie libblondie_checkerboard.so) archive=$name.tar.gz pack=(tar -czf) ;;
esac
rm -rf "dist/$name" "dist/$archive"
mkdir -p "dist/$name"
cp -R "${files[@]/#/$built/}" README.md CHANGELOG.md LICENSE CITATION.cff deploy docs "dist/$name/"
cd dist
"${pack[@]}" "$archive" "$name"
rm -r "$name"
if command -v sha256sum >/dev/null; then sha256sum "$archive"; else shasum -a 256 "$archive"; fi >"$archive.sha256"
echo "dist/$archive"
