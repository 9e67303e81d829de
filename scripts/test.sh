#!/usr/bin/env bash
# Runs the tests. They start their own Postgres servers, so this installs Postgres if the machine has none.
# One reads a weight file in Python, for which it makes an environment under target/.
# Any arguments go to each test binary, such as part of a test's name.
set -euo pipefail
cd "$(dirname "$0")/.."

has_postgres() { command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

if ! has_postgres || ! command -v pgrep >/dev/null; then
    echo "Installing Postgres for the tests" >&2
    if command -v apt-get >/dev/null; then
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql procps
    elif command -v dnf >/dev/null; then
        as_root dnf install -y postgresql-server procps-ng
    elif command -v brew >/dev/null; then
        brew install postgresql@17
        PATH=$(brew --prefix postgresql@17)/bin:$PATH
    else
        echo "Install Postgres, and put its initdb on the PATH." >&2
        exit 1
    fi
fi

if ! target/python/bin/python -c 'import numpy, safetensors' 2>/dev/null; then
    if ! python3 -c 'import ensurepip' 2>/dev/null && command -v apt-get >/dev/null; then
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq python3-venv
    fi
    python3 -m venv target/python
    target/python/bin/pip install --quiet --disable-pip-version-check numpy safetensors
fi

# The arithmetic is tested with overflow checks, and everything else as the release build that users run.
cargo test --locked --package blondie-draughts --package blondie-engine --package blondie-evolution -- "$@"
cargo test --locked --release --workspace \
    --exclude blondie-draughts --exclude blondie-engine --exclude blondie-evolution -- "$@"
