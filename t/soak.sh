#!/bin/sh
# soak.sh SECONDS - mixes the hazards across 16 threads, under every mode at once.
seconds=$1
shift
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC3045 # every sh on Linux has ulimit -d
ulimit -d 4000000
timeout -k 5 $((seconds + 120)) ipp -pp -mp --mmap --frequency 1000 -o /dev/null "$BUILD/t/soak" "$seconds" &&
	ipp-analyse snapshot.gz >/dev/null
