#!/usr/bin/env bash
# Installs the wheel in dist/ into a fresh environment, and checks there that the command gives the known digest. So it shows
# on each system of a release that one seed gives one history.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python -m venv "$work/fresh"
scripts=$work/fresh/bin
[ -d "$scripts" ] || scripts=$work/fresh/Scripts
"$scripts/python" -m pip install --quiet --disable-pip-version-check dist/blondie-*.whl
cd "$work"
"$scripts/blondie" evolve blondie-1999 --generations 3 >summary
grep 9bc209ff5ce63dedff83534f81a5f435451075c4e7991cfd9b6feda57d719b98 summary
"$scripts/python" -c 'import blondie; assert blondie.match("material", "random", 2)["wins"] == 2'
