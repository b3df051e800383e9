#!/usr/bin/env bash
# Sat4j proves that nine pigeons do not fit in eight holes.
# packages: sat4j
{
  echo 'p cnf 72 297'
  for pigeon in {0..8}; do
    echo "$(seq -s ' ' $((pigeon * 8 + 1)) $((pigeon * 8 + 8))) 0"
    for ((other = 0; other < pigeon; other++)); do
      for hole in {1..8}; do echo "-$((pigeon * 8 + hole)) -$((other * 8 + hole)) 0"; done
    done
  done
} >pigeons.cnf
java -jar /usr/share/java/org.ow2.sat4j.core.jar pigeons.cnf >proof || echo "status $?"
grep -E '^s |^c conflicts' proof
