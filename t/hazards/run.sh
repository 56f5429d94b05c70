#!/bin/sh
# run.sh FOLDER [COMMAND...] - runs every hazard program under COMMAND, or alone.
#
# A hazard is a small, legitimate program that is hard on preloaded samplers and malloc hooks. It checks itself,
# prints "ok" and exits 0, or with the status that a line "// status: N" in its source gives. It passes if it does so in
# a fresh folder and within the time limit and, under a COMMAND, leaves files called profile* that ipp-analyse accepts.
# FOLDER holds the programs, which `make hazards` builds.
set -u

# This tells a hang from a slow run, and measures no speed. Under perf events thread_churn needs over 5 s of CPU time,
# and several times as long on a busy machine.
LIMIT_SECONDS=60

# launch [COMMAND...]: runs ./$name in the new folder $tmp/cwd; sets $status and fills $tmp/stdout and $tmp/stderr.
launch() {
	rm -rf "$tmp/cwd" && mkdir "$tmp/cwd" && ln -s "$programs/$name" "$tmp/cwd/$name" || exit 2
	(cd "$tmp/cwd" && exec timeout -k 1 $LIMIT_SECONDS "$@" "./$name") </dev/null >"$tmp/stdout" 2>"$tmp/stderr" &
	group=$!
	wait "$group" 2>/dev/null
	status=$?
	sweep
}

# Ends whatever the hazard left behind in the process group that timeout leads.
sweep() {
	[ -z "$group" ] || kill -s KILL -- "-$group" 2>/dev/null
	group=
}

# passes COMMAND...: succeeds, or sets $why.
passes() {
	expected=$(sed -n 's|^// status: ||p' "$source")
	launch "$@"
	why=hang && [ "$status" -ne 124 ] && [ "$status" -ne 137 ] || return
	why="status $status, expected ${expected:=0}" && [ "$status" -eq "$expected" ] || return
	why='no "ok" on stdout' && grep -aqFx ok "$tmp/stdout" || return
	[ $# -gt 0 ] || return 0
	for profile in "$tmp"/cwd/profile*; do
		why="no profile" && [ -s "$profile" ] || return
		why="ipp-analyse refuses its profile" && timeout 60 ipp-analyse "$profile" >/dev/null 2>>"$tmp/stderr" || return
	done
}

if [ $# -lt 1 ] || ! programs=$(realpath -e "$1"); then
	echo "usage: run.sh FOLDER [COMMAND...]" >&2
	exit 2
fi
shift
case ${1:-} in /*) ;; */*) command=$PWD/$1 && shift && set -- "$command" "$@" ;; esac

group=
tmp=$(mktemp -d) || exit 2
trap 'sweep; rm -rf "$tmp"' EXIT
trap 'exit 130' HUP INT TERM
# shellcheck disable=SC3045 # every sh on Linux has ulimit -c
ulimit -c 0

passed=0 total=0
for source in "$(dirname "$0")"/*.c "$(dirname "$0")"/*.cc; do
	name=${source##*/} && name=${name%.*}
	total=$((total + 1))
	if passes "$@"; then
		passed=$((passed + 1))
	else
		echo "$name: $why"
		tail -q -n 3 "$tmp/stdout" "$tmp/stderr" | sed 's/^/    /'
		[ $# -eq 0 ] || passes || echo "    It fails without $1 too."
	fi
done
echo "$passed of $total pass"
[ "$passed" -eq "$total" ]
