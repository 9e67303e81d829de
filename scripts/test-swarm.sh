#!/usr/bin/env bash
# Deploys the stack on a one-node swarm that is bound to loopback, compares its history with an undisturbed one, and
# leaves the swarm again. With --stand-ins it builds the base images here. Needs target/release/blondie.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/checks.sh
source scripts/checks.sh

[ "$(docker info --format '{{.Swarm.LocalNodeState}}')" = inactive ] || fail "this engine is in a swarm already"
[ "${1:-}" != --stand-ins ] || use_stand_ins
export BLONDIE_IMAGE=blondie-swarm-test POSTGRES_PASSWORD=swarm-test BLONDIE_WORKERS=4
export BLONDIE_PRESET=blondie-1999 BLONDIE_FLAGS="$RECIPE_FLAGS --generations 100"
docker build --quiet ${BUILD_IMAGE:+--build-arg "BUILD_IMAGE=$BUILD_IMAGE"} --tag $BLONDIE_IMAGE .

query() { docker exec "$(docker ps -q --filter name=blondie-test_postgres)" psql -XAt -U blondie -c "$1"; }
is_done() { [ "$(query 'SELECT state FROM run_summary')" = 'done' ]; }
clean_up() {
    [ "$1" = 0 ] || docker stack ps --no-trunc blondie-test
    docker stack rm blondie-test
    docker swarm leave --force
    wait_until "the volume is free" docker volume rm --force blondie-test_history
}

docker swarm init --listen-addr 127.0.0.1:2377 --advertise-addr 127.0.0.1 --data-path-addr 127.0.0.1 >/dev/null
trap 'clean_up $?' EXIT
docker node update --label-add blondie.history=true "$(docker node ls -q)"
echo swarm-test | docker secret create blondie_token -
docker stack deploy --detach --resolve-image never --compose-file deploy/swarm-stack.yml blondie-test
wait_until "the run is done" is_done
[ "$(query 'SHOW is_superuser')" = off ] || fail "the database's user is a superuser"
[ "$(query 'SELECT digest FROM generation_history WHERE generation = 100')" = "$(undisturbed_digest 100)" ] ||
    fail "the digest is not that of an undisturbed run"
echo "100 generations on $(query 'SELECT COUNT(*) FROM worker_activity') workers match an undisturbed run"
