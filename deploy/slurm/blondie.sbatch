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

# The job fails when so many arrays in a row have ended without playing a game.
MOST_FRUITLESS_ARRAYS=3

fail() {
    echo "error: $*" >&2
    exit 1
}

# Where Slurm does not answer, the job counts as still there.
has_ended() {
    local listed
    listed=$(squeue --noheader --jobs "$1" 2>&1) || true
    [[ -z $listed || $listed == *"Invalid job id"* ]]
}

# Prints the SQLite file that `blondie evolve` opens with these arguments, or nothing for Postgres.
sqlite_file() {
    local database=${DATABASE_URL:-} previous='' word
    for word; do
        [ "$previous" != --database ] || database=$word
        [[ $word != --database=* ]] || database=${word#*=}
        previous=$word
    done
    read -r database <<<"$database"
    case ${database,,} in
    sqlite://*) database=${database:9} ;;
    sqlite:*) database=${database:7} ;;
    *://* | *:*@*) return 0 ;;
    *) [[ -f $database || ! " ${database,,}" =~ \ (host|hostaddr|port|dbname|user|password|service)\ *= ]] || return 0 ;;
    esac
    [ -e "$database" ] || database=${database%%\?*=*}
    realpath --canonicalize-missing -- "${database:-blondie.db}"
}

# SQLite's locks do not reach across nodes, so a job reserves its file with a link whose target is the job's number.
# Making a link is atomic on a network file system too. A requeued job has the same number, and finds its own link.
reserve() {
    local file=$1 link=$1.slurm-job holder
    until ln -sT "$SLURM_JOB_ID" "$link" 2>/dev/null; do
        if ! holder=$(readlink "$link"); then
            ln -sT "$SLURM_JOB_ID" "$link" || fail "cannot reserve $file"
            break
        fi
        [ "$holder" != "$SLURM_JOB_ID" ] || break
        has_ended "$holder" || fail "job $holder is using $file, and two jobs would corrupt it." \
            "Give this job its own file with --database FILE, or submit it with --dependency=afterany:$holder."
        # A killed job leaves its link. Of the jobs that find it, only the one that reserves the link itself may remove it.
        reserve "$link"
        [ "$(readlink "$link")" != "$holder" ] || rm "$link"
        rm "$link.slurm-job"
    done
}

# Reads the coordinator's figures into $metrics, which is empty if it does not answer.
read_metrics() {
    local host=${LISTEN_HOST:-127.0.0.1}
    metrics=$({
        exec 3<>"/dev/tcp/${host//[][]/}/$port" &&
            printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3 &&
            timeout 5 cat <&3
    } 2>/dev/null) || true
}

metric() { awk -v name="blondie_$1" '$1 == name { print $2 }' <<<"$metrics"; }

# The workers go where this job went, for as long. Their own options come last, and so win.
submit_workers() {
    local partition limit account options own
    read -r partition limit account < <(squeue --noheader --job "$SLURM_JOB_ID" --format '%P %l %a')
    options=(--partition "$partition" --time "$limit")
    [ "$account" = "(null)" ] || options+=(--account "$account")
    read -ra own <<<"${WORKER_OPTIONS:-}"
    array=$(BLONDIE_MEETING=$meeting sbatch --parsable --export=ALL --job-name=blondie-worker --array="1-${WORKERS:-16}" \
        --output="blondie-$SLURM_JOB_ID-workers.out" "${options[@]}" "${own[@]}" "$0")
    array=${array%%;*}
    echo "The workers are job $array." >&2
}

# Submits an array whenever the coordinator leads its database and has none. While another coordinator leads, that one's
# workers play this job's run.
keep_workers() {
    local fruitless=0 games='' ask_at=0 pause=1
    while kill -0 "$coordinator" 2>/dev/null; do
        read_metrics
        if [ "$(metric leader) $(metric workers)" != "1 0" ]; then
            ask_at=0
            pause=1
        elif [ $SECONDS -lt $ask_at ]; then
            :
        elif [ -z "$array" ] || has_ended "$array"; then
            if [ "$(metric games_total)" = "$games" ]; then fruitless=$((fruitless + 1)); else fruitless=0; fi
            [ $fruitless -lt $MOST_FRUITLESS_ARRAYS ] ||
                fail "$fruitless arrays of workers have ended without a game; see blondie-$SLURM_JOB_ID-workers.out"
            games=$(metric games_total)
            submit_workers
            pause=1
        else
            # An array may wait in the queue for hours, so Slurm is asked less and less often.
            pause=$((pause < 30 ? 2 * pause : 60))
            ask_at=$((SECONDS + pause))
        fi
        sleep 1
    done
}

# The reservation goes last, when the coordinator has closed the file.
clean_up() {
    trap '' TERM
    if [ -n "$coordinator" ] && kill "$coordinator" 2>/dev/null; then wait "$coordinator" || true; fi
    [ -z "$array" ] || scancel "$array" || true
    [ -z "$meeting" ] || rm -r "$meeting"
    [ -z "$file" ] || [ "$(readlink "$file.slurm-job")" != "$SLURM_JOB_ID" ] || rm "$file.slurm-job"
}

coordinator='' array='' meeting='' port=''
file=$(sqlite_file "$@")
trap clean_up EXIT
trap 'exit 143' TERM
[ -z "$file" ] || reserve "$file"

# Only its owner can read this folder, which tells the workers where to go and what to show there.
meeting=$(mktemp -d "$PWD/blondie-$SLURM_JOB_ID.XXXXXX")
head -c 24 /dev/urandom | base64 >"$meeting/token"

"$blondie" evolve "$@" --workers 0 --listen "${LISTEN_HOST:-0.0.0.0}:0" --token-file "$meeting/token" \
    2> >(trap '' TERM; tee "$meeting/log" >&2) &
coordinator=$!

while [ -z "$port" ] && kill -0 $coordinator 2>/dev/null; do
    sleep 0.2
    port=$(sed -n 's|.*listening on http://.*:\([0-9]*\).*|\1|p' "$meeting/log" 2>/dev/null || true)
done
if [ -n "$port" ]; then
    echo "http://${LISTEN_HOST:-$(hostname)}:$port" >"$meeting/url"
    echo "The token for the pages is in $meeting/token." >&2
    keep_workers
fi
wait $coordinator
