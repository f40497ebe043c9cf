#!/bin/sh
# Reads a process group's id, waits for the end of input, then kills that group and every process
# whose environment has the variable named by $1.
read -r group
read -r _
[ -z "$group" ] || kill -s KILL -- "-$group"
# Repeated, because a process may fork between being listed and being killed.
for _ in 1 2 3 4 5 6 7 8 9 10; do
  marked=$(grep -lsF "$1=" /proc/[0-9]*/environ)
  [ -n "$marked" ] || break
  for file in $marked; do
    pid=${file#/proc/}
    kill -s KILL "${pid%/environ}"
  done
  sleep 0.02
done
