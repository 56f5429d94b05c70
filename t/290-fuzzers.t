#!/bin/sh
# Runs each fuzzer for a moment. `make fuzz` runs them for long.
# tags: background
. "$(dirname "$0")/lib.sh"

# survives NAME RUNS. In so short a run, printing the functions that a fuzzer reaches and weighing its inputs by
# entropy would cost more than they give.
survives() {
	mkdir "$1" && "$BUILD/sanitized/fuzz-$1" -seed=1 -runs="$2" -max_len=8192 -print_funcs=0 -entropic=0 "$1" "$T/fuzz/$1"
}

for program in analyser:ipp-analyse navigator:ipp-navigator; do
	check "the sanitized ${program%:*} is built" '
		nm "$BUILD/sanitized/bin/${program#*:}" >symbols && grep -q __asan_report symbols && grep -q __ubsan_handle symbols
	'
done
for target in "$T"/fuzz/*.c; do
	name=$(basename "$target" .c)
	[ "$name" = request ] || check "the $name reader survives mutated input" 'survives "$name" 5000'
done
check 'the navigator survives mutated requests' 'survives request 5000'
check_full 'also on a database with a time axis' 'rm -r request && FUZZ_TIMED=1 survives request 5000'
finish
