#!/usr/bin/env bash
# Builds the command and the DLL for Windows, and runs them under Wine beside the Linux build.
# Needs target/release/blondie, micromamba, and Debian's gcc-mingw-w64-x86-64, wine and wine64. Any arguments go to cargo.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/checks.sh
source scripts/checks.sh

target=x86_64-pc-windows-gnu
(
    use_cross_compiler
    # conda-forge has no standard library for this target, so it is built too.
    RUSTC_BOOTSTRAP=1 cargo build -Zbuild-std --locked --release --target $target --target-dir target/windows \
        --package blondie-cli --package blondie-checkerboard "$@"
)

work=$(mktemp -d)
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
trap 'kill $(jobs -p) 2>/dev/null || true; wineserver --kill || true; wineserver --wait; rm -rf "$work"' EXIT
wineboot --init 2>/dev/null
wineserver --wait
wineserver --persistent
folder="$WINEPREFIX/drive_c/My Games"
mkdir "$folder"
cp target/windows/$target/release/{blondie.exe,blondie_checkerboard.dll} "$folder"
x86_64-w64-mingw32-gcc -shared -o "$folder/bcryptprimitives.dll" cli/tests/peers/process_prng.c
x86_64-w64-mingw32-gcc -shared -o "$folder/first move.dll" cli/tests/peers/first_move.c
x86_64-w64-mingw32-gcc -Wall -Wextra -Werror -o "$folder/host.exe" cli/tests/peers/checkerboard_host.c

linux=$PWD/target/release/blondie
program='C:\My Games\blondie.exe'
windows() { (cd "$folder" && exec wine "$program" "$@"); }
digest() { tr -d '\r' | awk '$1 == "digest" { print $2 }'; }
read -ra short <<<"blondie-1999 $RECIPE_FLAGS"

say "The same digests as on Linux"
for recipe in "${short[*]}" blondie-2001 "strong --set variant=frisian" "self-play --set rating.games=2" linear-svm; do
    read -ra words <<<"$recipe"
    windows evolve "${words[@]}" --generations 3 --database 'C:\My Games\all.db' >"$work/summary" 2>&1
    [ "$(digest <"$work/summary")" = "$(undisturbed_digest 3 "${words[@]}")" ] || fail "$recipe differs"
done
grep -F -- '--database "C:\My Games\all.db"' "$work/summary" || fail "the suggested commands have another path"

say "A Linux coordinator with a Windows worker"
port=$(free_ports 1)
windows worker --coordinator "127.0.0.1:$port" --exit-when-idle 5 2>/dev/null &
[ "$("$linux" evolve "${short[@]}" --generations 5 --workers 0 --listen "$port" --database "$work/a.db" --plot "$work/a.svg" |
    digest)" = "$(undisturbed_digest 5)" ] || fail "the history differs"
wait $!

say "Resuming after a kill"
# Those of this Wine prefix alone.
processes() { grep -lsxzF "WINEPREFIX=$WINEPREFIX" /proc/[0-9]*/environ | cut -d/ -f3 | xargs -r ps -o pid=,args= -p | grep -F "$1" || true; }
has_some() { [ -n "$(processes "$1")" ]; }
# A list without Wine's own server is a failure of the listing.
has_no() { has_some wineserver && ! has_some "$1"; }
kill_the() { kill -KILL "$(processes "$1" | awk '{ print $1; exit }')"; }
generations() { windows sql --format csv "SELECT generations FROM run_summary" | tr -d '\r' | tail -n 1; }
has_begun() { [ "$(generations)" -gt 2 ]; }
windows evolve "${short[@]}" --generations 100000 &>/dev/null &
wait_until "the run has begun" has_begun
kill_the "blondie.exe evolve"
wait_until "its workers are gone" has_no "blondie.exe worker"
last=$(($(generations) + 3))
[ "$(windows evolve "${short[@]}" --generations $last | digest)" = "$(undisturbed_digest $last)" ] || fail "the history differs"

say "Taking a run from Windows to Linux"
windows run export blondie-1999 -o 'C:\My Games\my run.blondie'
"$linux" run import "$folder/my run.blondie" --database "$work/b.db"
"$linux" run verify blondie-1999 --database "$work/b.db"

say "Files that are replaced"
games=(match "material,depth=2" random --games 40 --threads 2 --pdn)
"$linux" "${games[@]}" "$work/games.pdn" >/dev/null
moves() { "$linux" pdn check "$1"; }
moves "$work/games.pdn" >"$work/moves"
for file in "a new file" "an earlier file"; do
    windows "${games[@]}" 'C:\My Games\games.pdn' >/dev/null || fail "the match cannot write $file"
    moves "$folder/games.pdn" | cmp - "$work/moves" || fail "the games in $file differ from those on Linux"
done
windows annotate games.pdn -o games.pdn --player material,depth=1 >/dev/null || fail "games cannot be annotated in place"

say "The DLL under a host program"
[ "$(cd "$folder" && wine host.exe blondie_checkerboard.dll | wc -l)" = 20 ] || fail "the DLL has not played"

say "Engines with backslashes and spaces in their paths"
for engine in "hub:$program hub material" "hub:\"$program\" hub material" 'cb:C:\My Games\first move.dll' \
    'cb:blondie_checkerboard.dll,dir=C:\My Games'; do
    windows match "$engine,move-time=0.002" random --games 2 --json |
        python3 -c 'import json, sys; match = json.load(sys.stdin); assert (match["games"], match["forfeits"]) == (2, [0, 0])' ||
        fail "$engine has not played"
done

say "An engine dies with its match"
# This engine never answers, and does not notice that its input has closed.
echo 'int main(void) { extern void Sleep(unsigned); Sleep(600000); }' | x86_64-w64-mingw32-gcc -x c -o "$folder/deaf.exe" -
windows match 'hub:.\deaf.exe --engine,timeout=600' random --games 2 --threads 1 &>/dev/null &
wait_until "the engine runs" has_some 'deaf.exe" --engine'
kill_the "blondie.exe match"
wait_until "the engine is gone" has_no deaf.exe
say "All is well under Wine"
