#!/usr/bin/env bash
# Runs deploy/slurm/blondie.sbatch on a Slurm of its own, in a temporary folder and on loopback. It cancels workers, ends
# the job at its time limit, submits it again, and compares the digest with that of an undisturbed run.
# Needs root, target/release/blondie, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/checks.sh
source scripts/checks.sh

work=$(mktemp -d)
daemons=()
stop() {
    scancel --me --quiet || true
    timeout 20 sh -c 'while squeue --noheader | grep -q .; do sleep 0.2; done' || true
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
# shellcheck disable=SC2086 # the flags are several words
submit() { sbatch --parsable --chdir "$work/my runs" deploy/slurm/blondie.sbatch blondie-1999 $RECIPE_FLAGS --generations "$1"; }
ask() { "$BLONDIE" sql --format csv "$1" | tr -d '\r' | tail -n 1; }
generations() { ask "SELECT generations FROM run_summary"; }
has_passed() { [ "$(generations)" -gt "$1" ]; }
jobs_are() { [ "$(squeue --noheader --array "${@:2}" | wc -l)" = "$1" ]; }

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

say "The time limit"
# A limit has whole minutes, so the job's end is moved. Slurm looks at limits every 30 seconds, and the run waits for that.
scancel "${workers[2]}"
scontrol update JobId="$job" EndTime=now+2
wait_until "the job is over" jobs_are 0
scontrol show job "$job" | grep -q JobState=TIMEOUT || fail "the job has not hit its limit"

say "Submitted again"
last=$(($(generations) + 5))
job=$(submit $last)
wait_until "the run is done" has_passed $((last - 1))
wait_until "all allocations are given back" jobs_are 0
scontrol show job "$job" | grep -q JobState=COMPLETED || fail "the job has failed"
[ "$(ask "SELECT digest FROM generation_history WHERE generation = $last")" = "$(undisturbed_digest $last)" ] ||
    fail "the history differs"
! compgen -G "$work/my runs/blondie-*/" >/dev/null || fail "a token is left"
say "Slurm gives the undisturbed digest after $last generations"
