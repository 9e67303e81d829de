#!/usr/bin/env bash
# Runs deploy/slurm/blondie.sbatch on a Slurm of its own, in a temporary folder and on loopback. It cancels workers, ends
# the job at its time limit, submits it again, and compares the digest with that of an undisturbed run. It also submits two
# jobs for one database. Needs root, target/release/blondie, and Debian's slurmctld, slurmd, slurm-client, munge and postgresql.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/checks.sh
source scripts/checks.sh

work=$(mktemp -d)
daemons=()
stop() {
    scancel --me --quiet || true
    timeout 20 sh -c 'while squeue --noheader | grep -q .; do sleep 0.2; done' || true
    stop_postgres
    kill "${daemons[@]}"
    wait
    rm -rf "$work"
}
trap stop EXIT
chmod 755 "$work"
mkdir "$work"/{state,spool,"my runs"}
export SLURM_CONF=$work/slurm.conf
read -r controller node < <(free_ports 2)
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$controller
SlurmdPort=$node
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/controller.pid
SlurmdPidFile=$work/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=node Default=YES State=UP
END
(umask 077 && head -c 128 /dev/urandom >"$work/key")
munged --foreground --force --socket="$work/munge" --key-file="$work/key" --pid-file="$work/munge.pid" \
    --seed-file="$work/seed" &>"$work/munge.log" &
daemons+=($!)
wait_until "munge is up" test -S "$work/munge"
slurmctld -D &>"$work/controller.log" &
daemons+=($!)
slurmd -D -N node &>"$work/node.log" &
daemons+=($!)

export BLONDIE=$PWD/target/release/blondie WORKERS=3 LISTEN_HOST=127.0.0.1 DATABASE_URL="$work/my runs/blondie.db"
# submit GENERATIONS [FLAG...]
# shellcheck disable=SC2086 # the flags are several words
submit() { sbatch --parsable --chdir "$work/my runs" deploy/slurm/blondie.sbatch blondie-1999 $RECIPE_FLAGS --generations "$@"; }
ask() { "$BLONDIE" sql --format csv "$1" | tr -d '\r' | tail -n 1; }
generations() { ask "SELECT generations FROM run_summary WHERE run = '${1:-blondie-1999}'"; }
has_passed() { [ "$(generations "${2:-}")" -gt "$1" ]; }
jobs_are() {
    local count
    count=$(squeue --noheader --array "${@:2}" | wc -l) && [ "$count" = "$1" ]
}
has_state() { [[ $(scontrol show job "$1") == *"JobState=$2 "* ]]; }
has_said() { grep -qF "$2" "$work/my runs/slurm-$1.out"; }

say "A coordinator and three workers, two of which are cancelled"
wait_until "Slurm is up" sh -c 'sinfo --noheader | grep -q idle'
job=$(submit 100000)
wait_until "all have started" jobs_are 4 --states RUNNING
wait_until "the run moves" has_passed 2
[ "$(stat -c %a "$work/my runs/blondie-$job".*/)" = 700 ] || fail "others can read the token"
mapfile -t workers < <(squeue --noheader --array --name blondie-worker --format %i)
scancel "${workers[0]}"
scancel --batch --signal KILL "${workers[1]}"
wait_until "the run moves on one worker" has_passed "$(($(generations) + 2))"

say "Other jobs for the same SQLite file"
for other in "$(DATABASE_URL='' submit 1 --name other)" "$(submit 1 --database 'sqlite://./blondie.db?mode=rw')"; do
    wait_until "job $other has failed" has_state "$other" FAILED
    has_said "$other" "job $job is using $DATABASE_URL" || fail "job $other does not say why it has failed"
done
other=$(WORKERS=1 submit 1 --database=other.db)
wait_until "a job with its own file is done" has_state "$other" COMPLETED

say "The time limit"
# A limit has whole minutes, so the job's end is moved. Slurm looks at limits every 30 seconds, and the run waits for that.
scancel --batch --signal STOP "${workers[2]}"
scontrol update JobId="$job" EndTime=now+2
wait_until "the job has hit its limit" has_state "$job" TIMEOUT
wait_until "its workers are gone" jobs_are 0

say "Submitted again, over the reservation that a killed job leaves"
ln -s "$job" "$DATABASE_URL.slurm-job"
last=$(($(generations) + 5))
job=$(submit $last)
wait_until "the run is done" has_passed $((last - 1))
wait_until "all allocations are given back" jobs_are 0
has_state "$job" COMPLETED || fail "the job has failed"

say "A job that finds its own reservation, as one does that is requeued after a kill"
# The job is held in place of a real requeue, since a node may refuse a job that comes back within a second.
job=$(sbatch --parsable --hold --chdir "$work/my runs" deploy/slurm/blondie.sbatch --name blondie-1999)
ln -s "$job" "$DATABASE_URL.slurm-job"
scontrol release "$job"
wait_until "the job is done" has_state "$job" COMPLETED
[ "$(ask "SELECT digest FROM generation_history WHERE generation = $last")" = "$(undisturbed_digest $last)" ] ||
    fail "the history differs"
! compgen -G "$work/my runs/*.slurm-job" >/dev/null || fail "a reservation is left"

say "Workers that cannot start"
job=$(BLONDIE_TLS_CA=missing.pem WORKERS=1 submit 1 --name hopeless)
wait_until "the job has failed" has_state "$job" FAILED
has_said "$job" "have ended without a game" || fail "the job does not say why it has failed"

say "Two jobs on one Postgres database, of which the first ends first"
start_postgres
export DATABASE_URL="host=127.0.0.1 port=$PGPORT user=blondie dbname=blondie" WORKERS=1 IDLE_SECONDS=3
first=$(submit 100000 --name first)
wait_until "the first run moves" has_passed 0 first
second=$(submit 100000 --name second)
wait_until "the first job's worker plays the second run" has_passed 0 second
jobs_are 1 --name blondie-worker || fail "a job that stands by holds workers"
scancel "$first"
wait_until "the first job is over" has_state "$first" CANCELLED
wait_until "the second run goes on" has_passed "$(($(generations second) + 2))" second
scancel --name blondie-worker
wait_until "it goes on with another array" has_passed "$(($(generations second) + 10))" second
scancel "$second"
wait_until "all allocations are given back" jobs_are 0
! compgen -G "$work/my runs/blondie-*/" >/dev/null || fail "a token is left"
say "Slurm gives the undisturbed digest after $last generations"
