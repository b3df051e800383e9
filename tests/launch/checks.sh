#!/usr/bin/env bash
# Sourced by the scripts beside it, whose arguments are HOME CLASSES GROUP. It moves to a scratch folder with the classes.
# shellcheck disable=SC2034 # Those scripts use the variables.
set -uo pipefail

here=$(realpath "$(dirname "$0")")
home=$1 classes=$2 group=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" && cp "$classes"/*.class . || exit 1
unset JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS CLASSPATH
export LC_ALL=C.UTF-8
ulimit -c 0
passed=0 failed=0

readonly not_created='err:*Could not create the Java Virtual Machine'
readonly not_initialized='out:Error occurred during initialization of VM'
readonly no_main_class='err:*Could not find or load main class'

run() {
  description=$*
  timeout -s KILL 120 "$@" >out 2>err </dev/null
  status=$?
}
tool() { run "$home/bin/$1" "${@:2}"; }
java() { tool java "$@"; }

# Usage: expect STATUS [[!]out:PATTERN | [!]err:PATTERN | silent:STREAM]...
# A glob pattern must match the start of the stream, or with ! must not.
expect() {
  local problems=() check stream matched
  [[ $status == "$1" ]] || problems+=("status $1, but got $status")
  for check in "${@:2}"; do
    stream=${check%%:*}
    if [[ $stream == silent ]]; then
      [[ ! -s ${check#*:} ]] || problems+=("$check")
      continue
    fi
    # shellcheck disable=SC2053 # The pattern is meant as a glob.
    [[ $(<"${stream#!}") == ${check#*:}* ]] && matched='' || matched='!'
    [[ $stream == "$matched${stream#!}" ]] || problems+=("$check")
  done
  report "${problems[@]}"
}

# Usage: expect_lines FILE REGEX...
# Whole lines of the file must match the expressions, in this order. Other lines may lie between.
expect_lines() {
  local wanted=("${@:2}") line
  while ((${#wanted[@]} > 0)) && IFS= read -r line; do
    [[ ! $line =~ ^${wanted[0]}$ ]] || wanted=("${wanted[@]:1}")
  done <"$1"
  report "${wanted[@]:0:1}"
}

# Usage: expect_line_count FILE COUNT
expect_line_count() { if (($(wc -l <"$1") == $2)); then report; else report "$2 lines in $1"; fi; }

# Usage: report [PROBLEM]...
report() {
  if (($# == 0)); then
    ((++passed))
  else
    ((++failed))
    echo "FAILED: $description"
    printf '  wanted %s\n' "$@"
    head -n 40 out err
  fi
}

# Waits for out to hold the text, while the process lives.
await_output() {
  until grep -q "$1" out || ! kill -0 "$child" 2>/dev/null; do sleep 0.02; done
}

# Usage: start_deadlock DESCRIPTION [OPTION]...
start_deadlock() {
  description=$1
  : >out
  # A shell ignores SIGINT and SIGQUIT in what it starts in the background.
  env --default-signal "$home/bin/java" "${@:2}" Deadlocks >out 2>err &
  child=$!
  await_output ready
}

end_with() {
  kill "-$1" "$child"
  wait "$child"
  status=$?
}

check_group() {
  "check_$group"
  echo "$passed passed, $failed failed"
  ((passed > 0 && failed == 0))
}
