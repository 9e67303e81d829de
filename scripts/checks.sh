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
    local folder generations=$1
    shift
    # shellcheck disable=SC2086 # the flags are several words
    [ $# -gt 0 ] || set -- blondie-1999 $RECIPE_FLAGS
    folder=$(mktemp -d)
    target/release/blondie evolve "$@" --generations "$generations" --database "$folder/runs.db" \
        --plot "$folder/curve.svg" | awk '$1 == "digest" { print $2 }'
    rm -r "$folder"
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
