# shellcheck shell=bash
# What the scripts that test a deployment share. Source it from the top of the checkout.

say() { printf '\n== %s\n' "$*"; }

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# wait_until WHAT COMMAND...: retries for up to three minutes.
wait_until() {
    local what=$1 deadline=$((SECONDS + 180))
    shift
    until "$@" >/dev/null 2>&1; do
        [ $SECONDS -lt $deadline ] || fail "gave up waiting until $what"
        sleep 0.5
    done
}

# A short run of blondie-1999.
export RECIPE_FLAGS="--seed 3 --set search.depth=3"

# undisturbed_digest GENERATIONS [PRESET FLAG...]: that of a run on this machine with nothing in its way, or of the short one.
undisturbed_digest() {
    local folder digest generations=$1
    shift
    # shellcheck disable=SC2086 # the flags are several words
    [ $# -gt 0 ] || set -- blondie-1999 $RECIPE_FLAGS
    folder=$(mktemp -d)
    digest=$(target/release/blondie evolve "$@" --generations "$generations" --database "$folder/runs.db" \
        --plot "$folder/curve.svg" | awk '$1 == "digest" { print $2 }')
    rm -r "$folder"
    # An empty digest would equal that of another failed run, and grep would find it in any text.
    echo "${digest:-the undisturbed run has failed}"
}

use_stand_ins() {
    scripts/stand-ins/build.sh
    export BUILD_IMAGE=blondie-stand-in-rust POSTGRES_IMAGE=blondie-stand-in-postgres
}

# free_ports COUNT: so many ports that nothing listens on, on one line.
free_ports() {
    python3 -c 'import socket, sys
print(*[each.getsockname()[1] for each in [socket.create_server(("127.0.0.1", 0)) for _ in range(int(sys.argv[1]))]])' "$1"
}

# Starts a server on loopback that is set up as the Postgres image does it, with the superuser and the database `blondie`.
# It sets the PG* variables for that user. Needs root and Debian's postgresql.
start_postgres() {
    local programs=(/usr/lib/postgresql/*/bin)
    postgres_programs=${programs[-1]}
    postgres_folder=$(mktemp -d)
    chown postgres "$postgres_folder"
    export PGHOST=127.0.0.1 PGUSER=blondie PGPASSWORD="it's a test" PGPORT
    PGPORT=$(free_ports 1)
    echo "$PGPASSWORD" >"$postgres_folder/password"
    as_postgres initdb --no-sync --username=blondie --pwfile=password --auth-local=trust --auth-host=scram-sha-256 data
    as_postgres pg_ctl start --pgdata data --log log --options "-h 127.0.0.1 -k $postgres_folder -F"
    createdb blondie
}

as_postgres() { (cd "$postgres_folder" && runuser -u postgres -- "$postgres_programs/$1" "${@:2}" >/dev/null); }

stop_postgres() {
    [ -n "${postgres_folder:-}" ] || return 0
    as_postgres pg_ctl stop --pgdata data --mode immediate || true
    rm -r "$postgres_folder"
}

# conda_tools FOLDER PACKAGE...: installs programs from conda-forge there, once, and puts them on the PATH.
conda_tools() {
    [ -d "$1/conda-meta" ] || micromamba create --yes --quiet --prefix "$1" -c conda-forge "${@:2}"
    PATH=$1/bin:$PATH
}

# A compiler from conda-forge, which has the standard library for other systems. Its parts have to be of one release.
use_cross_compiler() {
    local toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/blondie/rust-cross
    [ -x "$toolchain/bin/rustc" ] || micromamba create --yes --quiet --no-deps --prefix "$toolchain" -c conda-forge \
        rust{,-src,-std-{x86_64-unknown-linux-gnu,x86_64-pc-windows-msvc,aarch64-apple-darwin}}=1.96
    export RUSTC=$toolchain/bin/rustc CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
}
