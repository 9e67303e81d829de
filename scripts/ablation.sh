#!/usr/bin/env bash
# Runs studies/ablation.toml, has each champion play two matches, and prints the table in studies/README.md.
# It judges on random openings, so that the ballots stay unseen. The runs go into ablation.db, and it resumes from there.
set -euo pipefail
root=$(dirname "$0")/..
blondie=${BLONDIE:-$root/target/release/blondie}
export DATABASE_URL=${DATABASE_URL:-ablation.db}

score() {
    "$blondie" match "$1" "$2" --openings random --games 600 --seed 100 | awk '$1 == "score" { print $2 }'
}

"$blondie" study "${1:-$root/studies/ablation.toml}" --name ablation >/dev/null
"$blondie" sql "SELECT arm FROM study_summary WHERE study = 'ablation' ORDER BY place" --format csv | tail -n +2 |
    while read -r arm; do
        material=() base=()
        for seed in 11 12 13; do
            material+=("$(score "run:ablation/$arm/$seed" material,depth=6)")
            base+=("$(score "run:ablation/$arm/$seed" "run:ablation/As it is/$seed")")
        done
        echo "${material[*]} ${base[*]}" | awk -v arm="$arm" '{
            printf "| %s | %.3f (%.2f, %.2f, %.2f) | %.3f |\n", arm, ($1+$2+$3)/3, $1, $2, $3, ($4+$5+$6)/3
        }'
    done
