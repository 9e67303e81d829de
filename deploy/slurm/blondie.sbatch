#!/usr/bin/env bash
#SBATCH --job-name=blondie
#SBATCH --time=04:00:00
#SBATCH --cpus-per-task=1
#SBATCH --open-mode=append
#
# Runs `blondie evolve` with these arguments, on an array of workers. Submit it from a folder that all nodes share:
#
#     WORKERS=64 sbatch blondie.sbatch self-play --name big
#
# The same line resumes a run that has hit its time limit. docs/clusters.md has the variables.
set -euo pipefail
blondie=${BLONDIE:-blondie}

if [ -n "${BLONDIE_MEETING:-}" ]; then
    [ -s "$BLONDIE_MEETING/url" ] || exit 0
    exec "$blondie" worker --coordinator "$(cat "$BLONDIE_MEETING/url")" --token-file "$BLONDIE_MEETING/token" \
        --threads "${SLURM_CPUS_PER_TASK:-1}" --exit-when-idle "${IDLE_SECONDS:-120}"
fi

# Only its owner can read this folder, which tells the workers where to go and what to show there.
meeting=$(mktemp -d "$PWD/blondie-$SLURM_JOB_ID.XXXXXX")
array=
trap '[ -z "$array" ] || scancel "$array"; rm -r "$meeting"' EXIT
head -c 24 /dev/urandom | base64 >"$meeting/token"

"$blondie" evolve "$@" --workers 0 --listen "${LISTEN_HOST:-0.0.0.0}:0" --token-file "$meeting/token" \
    2> >(trap '' TERM; tee "$meeting/log" >&2) &
coordinator=$!
trap 'kill $coordinator 2>/dev/null || true; wait $coordinator || true; exit 143' TERM

port=
while [ -z "$port" ] && kill -0 $coordinator 2>/dev/null; do
    sleep 0.2
    port=$(sed -n 's|.*listening on http://.*:\([0-9]*\).*|\1|p' "$meeting/log" 2>/dev/null || true)
done
if [ -n "$port" ]; then
    echo "http://${LISTEN_HOST:-$(hostname)}:$port" >"$meeting/url"
    # The workers go where this job went, for as long. Their own options come last, and so win.
    read -r partition limit account < <(squeue --noheader --job "$SLURM_JOB_ID" --format '%P %l %a')
    options=(--partition "$partition" --time "$limit")
    [ "$account" = "(null)" ] || options+=(--account "$account")
    read -ra own <<<"${WORKER_OPTIONS:-}"
    array=$(BLONDIE_MEETING=$meeting sbatch --parsable --export=ALL --job-name=blondie-worker --array="1-${WORKERS:-16}" \
        --output="blondie-$SLURM_JOB_ID-workers.out" "${options[@]}" "${own[@]}" "$0")
    array=${array%%;*}
    echo "The workers are job $array. The token for the pages is in $meeting/token." >&2
fi
wait $coordinator
