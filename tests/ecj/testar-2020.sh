#!/bin/sh
# Behaves as the 2020 TESTAR does towards ECJ: it reads only the counter from its command line, takes
# the strategy from a fixed file, and does not create its metrics folder. Longer trees score more.
for argument; do
  case $argument in -Dcounter=*) counter=${argument#*=} ;; esac
done
echo "$counter $(cat strategy.txt) $*" >>calls.log
states=$(tr -cd : <strategy.txt | wc -c)
printf 'Sequence,Actions,UniqueStates,Severity\r\n1,1,%s,0.0\n' "$states" >"output/metrics/ecj_sequence_$counter.csv"
printf 'ActionsExecuted, UniqueStates\r\n1,1\n' >"output/metrics/actions_sequence_$counter.csv"
