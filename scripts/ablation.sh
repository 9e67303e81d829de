#!/usr/bin/env bash
# Evolves `strong` with one thing changed at a time, on three seeds, and prints the table in docs/results.md.
# It judges on random openings, so that the ballots stay unseen. The runs go into ablation.db, and it resumes from there.
set -euo pipefail
blondie=${BLONDIE:-$(dirname "$0")/../target/release/blondie}
export DATABASE_URL=${DATABASE_URL:-ablation.db}

score() {
    "$blondie" match "$1" "$2" --openings random --games 600 --seed 100 | awk '$1 == "score" { print $2 }'
}

# row TITLE KEY=VALUE...
row() {
    local title=$1 flags=() material=() base=() seed
    shift
    for setting in rating.every=0 "$@"; do flags+=(--set "$setting"); done
    for seed in 11 12 13; do
        "$blondie" evolve strong --name "$title $seed" --seed $seed "${flags[@]}" >/dev/null
        material+=("$(score "run:$title $seed" material,depth=6)")
        base+=("$(score "run:$title $seed" "run:As it is $seed")")
    done
    echo "${material[*]} ${base[*]}" | awk -v title="$title" '{
        printf "| %s | %.3f (%.2f, %.2f, %.2f) | %.3f |\n", title, ($1+$2+$3)/3, $1, $2, $3, ($4+$5+$6)/3
    }'
}

row "As it is"
row "The inputs of the papers" network.inputs=signed
row "No mirroring" network.mirrored=false
row "The 1999 network" network.inputs=signed network.mirrored=false network.hidden=40,10
row "Wider" network.hidden=32
row "Two layers" network.hidden=40,10
row "From the start position" openings.plies=0
row "Shorter openings" openings.plies=4
row "Longer openings" openings.plies=16
row "One opening for both colours" openings.paired=true
row "Against past champions" fitness.opponents=past-champions
row "Round robins of six" fitness.opponents=round-robin population.pairs=3 fitness.games=5 update.rate=0.06 \
    update.final_rate=0.004 {stop.generations,update.generations,search.early_generations}=4200
row "Momentum" update.momentum=0.9
row "No decay" update.decay=0
row "Games at depth 1" search.early_depth=1
row "Depth 4 throughout" search.early_generations=0
