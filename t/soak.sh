#!/bin/sh
# soak.sh SECONDS - mixes the hazards across 16 threads, under every mode at once.
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC3045 # every sh on Linux has ulimit -d
ulimit -d 4000000
timeout -k 5 $(($1 + 120)) ipp -pp -mp --mmap --frequency 1000 -o /dev/null "$BUILD/t/soak" "$1" &&
	ipp-analyse snapshot.gz >/dev/null
