#!/bin/sh
# demo.sh BUILD - profiles the C++ compiler, prints a summary and, on a terminal, serves the profile.
set -eu
source=$(dirname "$0")/../t/bench/templates.cc
PATH=$1/bin:$PATH
out=$1/demo

run() {
	echo "\$ $*" >&2
	"$@" 2>&1
}

rm -rf "$out" && mkdir -p "$out"
run ipp -pp -mp -t cc1plus -o "$out/compiler.gz" g++ -O2 -c "$source" -o /dev/null
run ipp-analyse --summary "$out/compiler.gz"
# The summary has shown the notes, so the messages of this step matter only if it fails.
echo "\$ ipp-analyse --db $out/compiler.db $out/compiler.gz" >&2
ipp-analyse --db "$out/compiler.db" "$out/compiler.gz" 2>"$out/messages.txt" || { cat "$out/messages.txt" >&2 && exit 1; }
if [ -t 1 ]; then
	run ipp-navigator "$out/compiler.db"
else
	echo "To browse it: $1/bin/ipp-navigator $out/compiler.db"
fi
