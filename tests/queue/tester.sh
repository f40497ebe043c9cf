#!/bin/sh
# A spawned tester that waits instead of computing: tester.sh METRICS_DIR COUNTER SEED
# The environment says which worker it belongs to, and how it misbehaves.
echo "$3" >> "started-$NAME"
[ -z "$BROKEN" ] || exit 1
[ -z "$EVOLVE_QUEUE_PASSWORD" ] || echo "$EVOLVE_QUEUE_PASSWORD"
if [ -n "$HOLD_AT" ] && [ "$(wc -l < "started-$NAME")" -eq "$HOLD_AT" ]; then
    until [ -e "release-$NAME" ]; do sleep 0.1; done
fi
[ -z "$TAKES" ] || sleep "$TAKES"
echo "$3" >> finished
printf 'ActionsExecuted,UniqueStates\n1,1\n' > "$1/actions_sequence_$2.csv"
printf 'Actions,UniqueStates,Severity\n1,%s,0\n' $(($3 % 9 + 1)) > "$1/ecj_sequence_$2.csv"
