#!/usr/bin/env bash
# Runs the tests. They start their own Postgres, PgBouncer and Chromium, so this installs those if the machine has none.
# Some compare with Python libraries, for which it makes an environment under target/.
# Any arguments go to each test binary, such as part of a test's name. They leave out the Python package's tests.
set -euo pipefail
cd "$(dirname "$0")/.."

has_postgres() { command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }
has_pgbouncer() { command -v pgbouncer >/dev/null || [ -x /usr/sbin/pgbouncer ]; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
apt_install() { as_root apt-get update -qq && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"; }
pip_install() { target/python/bin/pip install --quiet --disable-pip-version-check "$@"; }

if ! has_postgres || ! has_pgbouncer || ! command -v pgrep >/dev/null; then
    echo "Installing Postgres and PgBouncer for the tests" >&2
    if command -v apt-get >/dev/null; then
        apt_install pgbouncer postgresql procps
    elif command -v dnf >/dev/null; then
        as_root dnf install -y pgbouncer postgresql-server procps-ng
    elif command -v brew >/dev/null; then
        brew install pgbouncer postgresql@17
        PATH=$(brew --prefix postgresql@17)/bin:$PATH
    else
        echo "Install Postgres and PgBouncer, and put initdb and pgbouncer on the PATH." >&2
        exit 1
    fi
fi

if ! target/python/bin/python -c 'import draughts, maturin, numpy, playwright, safetensors' 2>/dev/null; then
    if ! python3 -c 'import ensurepip' 2>/dev/null && command -v apt-get >/dev/null; then
        apt_install python3-venv
    fi
    python3 -m venv target/python
    pip_install --upgrade pip maturin numpy playwright pydraughts==0.6.7 safetensors
fi
# Its module has the same name as that of pydraughts.
[ -d target/py-draughts/draughts ] || pip_install --target target/py-draughts py-draughts==1.10.1
# lidraughts-bot pins this version.
[ -d target/bots-pydraughts/draughts ] || pip_install --target target/bots-pydraughts pydraughts==0.5.7

if ! command -v chromium >/dev/null && ! command -v chromium-browser >/dev/null; then
    echo "Installing Chromium for the tests" >&2
    if grep -qsx ID=debian /etc/os-release; then
        apt_install chromium
    else
        target/python/bin/playwright install --with-deps --only-shell chromium
    fi
fi

# One build serves all the tests: the one that users run, but with overflow checks.
export CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS=true
all=(--locked --release --workspace --exclude=blondie-python)
cargo test "${all[@]}" --no-run

# The tests of the binary often wait for a process or a timeout, and the others fill that time.
# Each line picks targets and not packages, since another set of packages would have other features, and be built again.
{
    nice -n 19 cargo test "${all[@]}" --no-fail-fast --lib --test '[!e]*' -- "$@" &&
        nice -n 19 cargo test "${all[@]}" --doc -- "$@"
} >target/libraries.log 2>&1 &
side=$!
{ [ $# -gt 0 ] || scripts/test-python.sh; } >target/python.log 2>&1 &
package=$!
cargo test "${all[@]}" --test e2e -- "$@" || failed=$?
wait $package || failed=$?
wait $side || failed=$?
cat target/libraries.log target/python.log
exit "${failed:-0}"
