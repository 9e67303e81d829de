#!/usr/bin/env bash
# Runs the main job outside the checkout: unpacked from a release archive, and installed from the latest commit. It also
# makes the source distribution, and installs the Python package and its command from that alone.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/checks.sh
source scripts/checks.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -xzf "$(scripts/release.sh)" -C "$work"
# To save minutes, it shares the built dependencies and leaves the largest crates unoptimised.
unoptimised=(--config=profile.release.package.blondie-{analysis,cli,coordinator,endgame,engine,engines,matches,methods,players,policy,proto,python,runs,store,training,web,worker}.opt-level=0)
mkdir -p "$work/target/release"
# Cargo's own lock keeps another build from changing the folder meanwhile.
flock target/release/.cargo-lock cp -a target/release/{.fingerprint,build,deps} "$work/target/release/"
cargo install --quiet --locked --git "file://$PWD" --root "$work/installed" --target-dir "$work/target" "${unoptimised[@]}"

python3 -m venv "$work/python"
"$work/python/bin/pip" install --quiet --disable-pip-version-check maturin
"$work/python/bin/maturin" sdist --manifest-path python/Cargo.toml --out "$work" 2>/dev/null
CARGO_TARGET_DIR=$work/target MATURIN_PEP517_ARGS="${unoptimised[*]}" "$work/python/bin/pip" install --quiet \
    --disable-pip-version-check --no-compile "$work"/blondie-*.tar.gz
(cd "$work" && env -i python/bin/python -c 'import blondie; assert blondie.match("material", "random", 2)["wins"] == 2')

expected=$(undisturbed_digest 3)
for binary in "$work"/blondie-*/blondie "$work"/{installed,python}/bin/blondie; do
    folder=$(mktemp -d "$work/empty.XXXXXX")
    # shellcheck disable=SC2086 # the flags are several words
    (cd "$folder" && env -i "$binary" evolve blondie-1999 $RECIPE_FLAGS --generations 3) | grep "$expected" ||
        fail "$binary gives another history"
    [ -s "$folder/blondie-1999-curve.svg" ] || fail "$binary drew no plot"
done
