#!/bin/sh
# Runs the analyser's other tests on its build with ASan and UBSan, and the fuzzers for a moment.
. "$(dirname "$0")/lib.sh"

# A finding must pass neither for the failure that a test expects, nor unseen in a pipeline.
ASAN_OPTIONS=exitcode=99:log_path=$SCRATCH/finding
UBSAN_OPTIONS=$ASAN_OPTIONS:print_stacktrace=1
export ASAN_OPTIONS UBSAN_OPTIONS

clean() {
	rm -f finding.*
	"$@"
	clean_status=$?
	for finding in finding.*; do
		[ ! -f "$finding" ] || { cat "$finding" && return 1; }
	done
	return "$clean_status"
}

check 'the sanitized analyser is built' 'nm "$BUILD/sanitized/bin/ipp-analyse" | grep -q __asan_report'
for test in "$T"/2[0-8]*.t "$T"/3*.t "$T"/5[0-2]*.t "$T"/610*.t; do
	check "$(basename "$test") passes" 'clean env IPP_BUILD="$BUILD/sanitized" "$test"'
done
for target in "$T"/fuzz/*.c; do
	name=$(basename "$target" .c)
	check "the $name reader survives mutated input" '
		mkdir "$name" && "$BUILD/sanitized/fuzz-$name" -seed=1 -runs=5000 -max_len=8192 "$name" "$T/fuzz/$name"
	'
done
finish
