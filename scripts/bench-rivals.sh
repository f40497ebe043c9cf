#!/usr/bin/env bash
# One row of the table of rivals in docs/benchmarks.md: the winner of the default search against the
# classic strategies, QV-learning, the sequence GA (on as many runs as the search took) and random.
#
#   scripts/bench-rivals.sh OUT [flags that name the application, --seed, --jobs]
#
# RUNS is the number of fresh runs for each (100), SEARCH holds further flags for the search, and
# EVOLVE names the binary. On a model, THESIS=1 adds the winner of the thesis's own search, which
# would take many hours on a real application.
set -euo pipefail

out=${1:?usage: bench-rivals.sh OUT [application flags]}
shift
evolve=${EVOLVE:-evolve}
classic=(unexecuted unexecuted-click)
read -ra search <<<"${SEARCH:-}"

"$evolve" "$@" "${search[@]}" --out "$out/ours"
if [[ -n ${THESIS:-} ]]; then
    "$evolve" --preset thesis "$@" --out "$out/thesis"
    classic+=("$out/thesis")
fi
"$evolve" compare "$out/ours" "${classic[@]}" qv-learning:penalised sequence-ga "$@" \
    --runs "${RUNS:-100}" --out "$out/comparison"
