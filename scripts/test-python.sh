#!/usr/bin/env bash
# Builds the Python package as a wheel, installs that into a fresh environment outside the checkout, and tests it there.
# The command that the tests run is the wheel's own. Needs the tools that scripts/test.sh installs. Any arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
target/python/bin/maturin build --quiet --release --manifest-path python/Cargo.toml --out "$work"
cd "$work"
python3 -m venv --without-pip fresh
"$root/target/python/bin/pip" --python fresh/bin/python install --quiet --disable-pip-version-check --no-compile \
    "$(echo blondie-*-abi3-*.whl)[examples,pettingzoo]" mypy pandas-stubs pytest safetensors
fresh/bin/python -m mypy.stubtest blondie._native
fresh/bin/mypy --strict --ignore-missing-imports --package blondie --package blondie_command
fresh/bin/mypy --strict --ignore-missing-imports "$root"/python/{benches,examples}
BLONDIE=$PWD/fresh/bin/blondie fresh/bin/python -B -m pytest --quiet "$root/python/tests" "$@"
