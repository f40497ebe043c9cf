#!/usr/bin/env bash
# The experiment of section 5.1 of Stoyanov's thesis: the three best evolved strategies, the best of
# 1,000 random strategies, and random, on 1,000 runs of 100 actions and 30 runs of 500.
#
#   scripts/thesis-experiment.sh OUT [flags that name the application, --seed, --jobs]
#
# FITNESS, POPULATION and RUNS replace the thesis's choices, and EVOLVE names the binary. Run it again
# with the same OUT to go on after an interruption.
set -euo pipefail

out=${1:?usage: thesis-experiment.sh OUT [application flags]}
shift
evolve=${EVOLVE:-evolve}
population=${POPULATION:-100}
shared=(--fitness "${FITNESS:-curve-steepness}" "$@")

# Does the work whose run directory is $1, or goes on with it.
stage() {
    local dir=$out/$1
    shift
    if [[ -f $dir/config.ron ]]; then
        "$evolve" resume "$dir"
    else
        "$evolve" "$@" "${shared[@]}" --out "$dir"
    fi
}

stage evolved --preset thesis --population "$population"
# As many strategies as the ten generations held.
stage best-random --preset thesis --search random --population $((population * 10)) --generations 1

places=(first second third)
winners=()
ranking=$("$evolve" inspect "$out/evolved" --top 3 --format testar)
while read -r strategy; do
    file=$out/${places[${#winners[@]}]}
    echo "$strategy" >"$file"
    winners+=("$file")
done <<<"$ranking"

stage comparison compare "${winners[@]}" "$out/best-random" --actions 100,500 --runs "${RUNS:-1000,30}"
