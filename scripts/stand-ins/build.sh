#!/usr/bin/env bash
# Builds stand-ins for the Rust and Postgres base images, for a machine that can pull none. Needs root and mmdebstrap.
# They hold Debian's packages, this machine's Rust toolchain, and the project's crates, already compiled.
set -euo pipefail
cd "$(dirname "$0")/../.."

fingerprint=$({ rustc --version; cat Cargo.lock scripts/stand-ins/*; } | sha256sum | cut -c1-16)
if [ "$(docker image inspect --format '{{.Config.Labels.fingerprint}}' blondie-stand-in-postgres 2>/dev/null)" = "$fingerprint" ] &&
    docker image inspect blondie-stand-in-rust >/dev/null 2>&1; then
    exit 0
fi

work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"
root=$work/root
# shellcheck disable=SC2016 # mmdebstrap's hook expands $1 itself
mmdebstrap --quiet --variant=essential --include=gcc,libc6-dev,postgresql \
    --setup-hook='mkdir -p "$1/etc/postgresql-common" && echo "create_main_cluster = false" >"$1/etc/postgresql-common/createcluster.conf"' \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' bookworm "$root"

install -m 755 scripts/stand-ins/postgres-entrypoint.sh "$root/usr/local/bin/"
chroot "$root" install -d -o postgres -g postgres -m 700 /var/lib/postgresql/data /run/postgresql
path=/usr/local/bin:/usr/lib/postgresql/15/bin:/usr/bin:/bin
files=$(tar -C "$root" --exclude=./usr/lib/gcc --exclude='libLLVM*' -c . | docker import -)
docker build --quiet --tag blondie-stand-in-postgres - <<END
FROM $files
ENV PATH=$path PGDATA=/var/lib/postgresql/data
STOPSIGNAL SIGINT
ENTRYPOINT ["postgres-entrypoint.sh"]
LABEL fingerprint=$fingerprint
END

sysroot=$(rustc --print sysroot)
cp -a "$sysroot/bin/cargo" "$sysroot/bin/rustc" "$root/usr/local/bin/"
cp -a "$sysroot/lib" "$root/usr/local/"

# Cargo takes a dependency as built if its source is at the same path. It builds the binary again, and any of
# Blondie's own crates whose files have changed or are not where the Dockerfile should have put them.
cargo build --release --locked --quiet --package blondie-cli
profile=CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS=${CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS:-false}
home=${CARGO_HOME:-$HOME/.cargo}
mkdir -p "$root$home" "$root/source"
cp -a "$home/registry" "$root$home/"
tar --exclude='deps/blondie-*' --exclude='deps/e2e-*' -c target/release/{.fingerprint,build,deps} | tar -C "$root/source" -x
tar -C "$root" --exclude=./usr/lib/postgresql --exclude='./usr/lib/*/libLLVM*' -c . |
    docker import --change "ENV PATH=$path CARGO_HOME=$home CARGO_NET_OFFLINE=true $profile" - blondie-stand-in-rust
