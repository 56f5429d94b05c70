#!/bin/sh
# demo.sh BUILD - profiles the C++ compiler, prints the head of the report and, on a terminal, serves it.
set -eu
source=$(dirname "$0")/../t/bench/templates.cc
PATH=$1/bin:$PATH
out=$1/demo

run() {
	echo "\$ $*" >&2
	"$@"
}

rm -rf "$out" && mkdir -p "$out"
run ipp -pp -mp -t cc1plus -o "$out/compiler.gz" g++ -O2 -c "$source" -o /dev/null
run ipp-analyse "$out/compiler.gz" >"$out/report.txt"
head -n 25 "$out/report.txt" | cut -c 1-120
run ipp-analyse --db "$out/compiler.db" "$out/compiler.gz"
if [ -t 1 ]; then
	run ipp-navigator "$out/compiler.db"
else
	echo "To browse it: $1/bin/ipp-navigator $out/compiler.db"
fi
