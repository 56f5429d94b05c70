# shellcheck shell=sh
# lib.sh - sourced by every test. It moves to a fresh scratch folder, puts the built programs on PATH
# and prints TAP. The folder, build/scratch/NAME, is kept when a check fails.

T=$(cd "$(dirname "$0")" && pwd)
TOP=$(dirname "$T")
BUILD=${IPP_BUILD:-$TOP/build}
SCRATCH=$BUILD/scratch/$(basename "$0" .t)
PATH=$BUILD/bin:$PATH
LC_ALL=C
export PATH LC_ALL
unset IPP_OPTIONS
checks=0 failures=0

rm -rf "$SCRATCH" && mkdir -p "$SCRATCH" && cd "$SCRATCH" || exit 1

# check TITLE BODY: runs BODY in a subshell. What it prints is shown only if it fails.
check() {
	checks=$((checks + 1))
	if (eval "$2") >"$SCRATCH.log" 2>&1 </dev/null; then
		echo "ok $checks - $1"
	else
		failures=$((failures + 1))
		echo "not ok $checks - $1"
		{ echo "failed: $1" && tail -n 40 "$SCRATCH.log"; } | sed 's/^/# /' >&2
	fi
}

# skip TITLE REASON
skip() {
	checks=$((checks + 1))
	echo "ok $checks - $1 # SKIP $2"
}

# check_full TITLE BODY: a check that needs a heavy peer or much time.
check_full() {
	if [ -n "${IPP_TEST_FULL:-}" ]; then check "$@"; else skip "$1" 'runs under make check-full'; fi
}

finish() {
	echo "1..$checks"
	[ "$failures" -eq 0 ] && cd / && rm -rf "$SCRATCH" "$SCRATCH.log"
}

# exits STATUS COMMAND...: unlike `!`, this fails on a crash.
exits() {
	exits_wanted=$1
	shift
	"$@"
	same "$exits_wanted" $?
}

# same EXPECTED ACTUAL
same() {
	[ "$1" = "$2" ] || { printf 'expected: %s\n     got: %s\n' "$1" "$2" >&2 && false; }
}

# between LOW HIGH NUMBER
between() {
	awk -v low="$1" -v high="$2" -v n="$3" 'BEGIN { exit !(n ~ /[0-9]/ && n + 0 >= low && n + 0 <= high) }' ||
		{ echo "expected $1 to $2, got '$3'" >&2 && false; }
}

# wait_for COMMAND...: repeats COMMAND until it succeeds, for at most 30 seconds.
wait_for() {
	wait_tries=0
	until "$@"; do
		wait_tries=$((wait_tries + 1))
		[ "$wait_tries" -lt 600 ] || { echo "gave up waiting for: $*" >&2 && return 1; }
		sleep 0.05
	done
}
