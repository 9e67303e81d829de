#!/usr/bin/env bash
# Runs the real Dockerfile and Compose file with 16 workers, disturbs them, and compares the history with an
# undisturbed one. With --stand-ins it builds the base images here and pulls none. Needs target/release/blondie.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/checks.sh
source scripts/checks.sh

[ "${1:-}" != --stand-ins ] || use_stand_ins
export COMPOSE_PROJECT_NAME=blondie-test POSTGRES_PORT=14432 BLONDIE_PORT=14424 POSTGRES_PASSWORD=compose-test
export BLONDIE_PRESET=blondie-1999 BLONDIE_FLAGS="$RECIPE_FLAGS --generations 100000" BLONDIE_TOKEN=compose-test

compose() {
    if docker compose version >/dev/null 2>&1; then docker compose "$@"; else docker-compose "$@"; fi
}
query() { PGPASSWORD=$POSTGRES_PASSWORD psql -XAt -h 127.0.0.1 -p $POSTGRES_PORT -U blondie -c "$1"; }
blondie() { compose exec -T coordinator blondie "$@"; }
generations() { query "SELECT generations FROM run_summary WHERE run = '${1:-blondie-1999}'"; }
has_reached() { [ "$(generations)" -ge "$1" ]; }
has_workers() { curl -sf "http://127.0.0.1:$BLONDIE_PORT/metrics" | grep -qx "blondie_workers $1"; }
is_done() { [ "$(query 'SELECT DISTINCT state FROM run_summary')" = 'done' ]; }
has_learnt() { [ "$(generations self-play)" -gt "$1" ]; }
digest() { query "SELECT digest FROM generation_history WHERE run = '$1' AND generation = $2"; }
SMALL=(--set play.games=16 --set search.nodes=30 --set rating.games=0)
goes_on_with() {
    wait_until "$1 workers are connected" has_workers "$1"
    wait_until "Postgres answers" generations
    wait_until "the run goes on" has_reached $(($(generations) + 5))
}
clean_up() {
    [ "$1" = 0 ] || compose logs --tail 15 postgres coordinator
    compose down --volumes --timeout 1 >/dev/null 2>&1
}
trap 'clean_up $?' EXIT

say "up, with 16 workers"
compose build
compose up --detach --scale worker=16 2>/dev/null
goes_on_with 16
mapfile -t workers < <(compose ps -q worker)
coordinator=$(compose ps -q coordinator)
for container in "$coordinator" "${workers[0]}" "$(compose ps -q postgres)"; do
    users=$(docker top "$container" -o pid,uid | awk 'NR > 1 { print $2 }')
    [ -n "$users" ] || fail "a container has no process"
    ! grep -x 0 <<<"$users" || fail "a process runs as root"
    ports=$(docker port "$container")
    [ -z "$ports" ] || ! grep -v -- '-> 127.0.0.1:' <<<"$ports" || fail "a port is published beyond loopback"
done
[ "$(query 'SHOW is_superuser')" = off ] || fail "the database's user is a superuser"
page=http://127.0.0.1:$BLONDIE_PORT/
[[ $(docker logs "$coordinator" 2>&1) == *"$page"* ]] || fail "the coordinator does not print $page"
[[ $(curl -sf --oauth2-bearer $BLONDIE_TOKEN "${page}api/runs") == *'"running"'* ]] || fail "the page shows no run"
bytes=$(docker image inspect --format '{{.Size}}' "$(docker inspect --format '{{.Image}}' "$coordinator")")
echo "the image has $((bytes / 1000000)) MB"
[ "$bytes" -lt 30000000 ] || fail "the image is over 30 MB"

say "workers killed during self-play too, and one stopped as process 1"
blondie run start self-play "${SMALL[@]}" --generations 100000
wait_until "self-play goes on" has_learnt 1
docker kill "${workers[@]:0:5}" >/dev/null
docker stop --time 2 "${workers[5]}" >/dev/null
[ "$(docker inspect --format '{{.State.ExitCode}}' "${workers[5]}")" = 0 ] || fail "the worker did not stop on SIGTERM"
goes_on_with 10

say "scaled to 4 and back"
for count in 4 16; do
    compose up --detach --no-recreate --scale worker=$count 2>/dev/null
    goes_on_with $count
done

wait_until "self-play goes on" has_learnt "$(generations self-play)"
blondie run pause self-play
blondie run extend self-play --generations $(($(generations self-play) + 2))

say "a worker cut off the network"
mapfile -t workers < <(compose ps -q worker)
docker network disconnect "${COMPOSE_PROJECT_NAME}_default" "${workers[0]}"
goes_on_with 15
docker network connect "${COMPOSE_PROJECT_NAME}_default" "${workers[0]}"
goes_on_with 16

say "the coordinator and Postgres restarted"
docker stop --time 2 "$coordinator" >/dev/null
[ "$(docker inspect --format '{{.State.ExitCode}}' "$coordinator")" = 0 ] || fail "the coordinator did not stop on SIGTERM"
docker start "$coordinator" >/dev/null
goes_on_with 16
compose restart postgres 2>/dev/null
goes_on_with 16

say "down and up"
before=$(generations)
compose down 2>/dev/null
compose up --detach --scale worker=16 2>/dev/null
wait_until "Postgres answers" generations
has_reached "$before" || fail "history was lost"
goes_on_with 16

say "the history"
blondie run pause blondie-1999
blondie run extend blondie-1999 --generations $(($(generations) + 20))
wait_until "the run is done" is_done
last=$(generations)
[ "$(query "SELECT COUNT(*) FROM game_history WHERE run = 'blondie-1999'")" = $((180 * last)) ] || fail "games are missing or repeated"
[ "$(digest blondie-1999 "$last")" = "$(undisturbed_digest "$last")" ] ||
    fail "the digest is not that of an undisturbed run"
learnt=$(generations self-play)
[ "$(digest self-play "$learnt")" = "$(undisturbed_digest "$learnt" self-play "${SMALL[@]}")" ] ||
    fail "the digest of self-play is not that of an undisturbed run"
echo "$last generations of evolution and $learnt of self-play match undisturbed runs"
