# shellcheck shell=sh
# lib.sh - sourced by every test. It moves to a fresh scratch folder, puts the built programs on PATH
# and prints TAP. The folder, build/scratch/NAME, is kept when a check fails.
#
# A file of tests runs alone. With the argument "sanitized" or "thread-sanitized" it takes the analyser and the
# navigator from that folder of the build. t/run explains the line "# tags:".

T=$(cd "$(dirname "$0")" && pwd)
TOP=$(dirname "$T")
BUILD=${IPP_BUILD:-$TOP/build}
TOOLS=$BUILD${1:+/$1}/bin
SCRATCH=$BUILD/scratch/$(basename "$0" .t)${1:+.$1}
PATH=$TOOLS:$BUILD/bin:$BUILD/t/bin:$PATH
LC_ALL=C
export PATH LC_ALL
unset IPP_OPTIONS DEBUGINFOD_URLS
checks=0 failures=0

# Any file in this folder fails the check that is running, even if a pipeline or $(...) has hidden the status.
FAULTS=$SCRATCH.faults

[ -d "$TOOLS" ] || { echo "Bail out! $TOOLS is not built" && exit 1; }
rm -rf "$SCRATCH" "$FAULTS" && mkdir -p "$SCRATCH" "$FAULTS" && cd "$SCRATCH" || exit 1

# A sanitizer's finding must not pass for the failure that a check expects, so it gets a status of its own.
if [ -n "${1:-}" ]; then
	ASAN_OPTIONS=exitcode=99:log_path=$FAULTS/finding
	UBSAN_OPTIONS=$ASAN_OPTIONS:print_stacktrace=1
	TSAN_OPTIONS=$ASAN_OPTIONS
	export ASAN_OPTIONS UBSAN_OPTIONS TSAN_OPTIONS
fi

# fault MESSAGE: fails the check that is running, from any subshell.
fault() {
	echo "$1" >>"$FAULTS/messages"
}

# must COMMAND...: runs COMMAND, and fails the check unless it succeeds or SIGPIPE ends it.
must() {
	"$@"
	must_status=$?
	[ "$must_status" -eq 0 ] || [ "$must_status" -eq 141 ] || fault "status $must_status from: $*"
	return "$must_status"
}

# must_record ARGUMENT...: runs ipp, and also fails the check if the file after -o is left from an earlier run,
# since the check would go on to read that one.
must_record() {
	: >"$SCRATCH.started"
	must ipp "$@" || return
	while [ $# -gt 1 ] && [ "$1" != -o ]; do shift; done
	# shellcheck disable=SC3013 # every sh on Linux has -nt
	if [ -f "${2:-}" ] && [ "$SCRATCH.started" -nt "$2" ]; then fault "ipp did not replace $2"; fi
}

# sh has no pipefail, and $(...) in an argument loses its status. These aliases make up for both. They do not apply
# after another word, so `exits 1 ipp ...` expects a failure, and `exec ipp ... &` leaves the real pid in $!
# and no shell that holds its descriptors.
alias ipp=must_record ipp-analyse='must ipp-analyse' ipp-navigator='must ipp-navigator' sqlite3='must sqlite3'

# Prints the faults and forgets them. Fails if there were any.
had_no_faults() {
	set -- "$FAULTS"/*
	[ ! -e "$1" ] || { head -q -n 35 "$@" && rm "$@" && false; }
}

# Sets $all_ticks and $stolen_ticks: the time of all CPUs so far, and the part of it that a hypervisor has taken.
read_steal() {
	read -r _ user_ticks nice_ticks system_ticks idle_ticks io_ticks irq_ticks soft_ticks stolen_ticks _ </proc/stat
	all_ticks=$((user_ticks + nice_ticks + system_ticks + idle_ticks + io_ticks + irq_ticks + soft_ticks + stolen_ticks))
}

# attempt BODY: sets $check_status. Fails only if the attempt does not count, because a figure missed the bounds of
# `between` while a hypervisor took over 2% of the machine. A program's sleeps and ticks are then not what it asked for.
attempt() {
	rm -f out.gz "$SCRATCH.missed"
	read_steal && all_before=$all_ticks stolen_before=$stolen_ticks
	(eval "$1") >>"$SCRATCH.log" 2>&1 </dev/null
	check_status=$?
	read_steal
	[ "$check_status" -eq 0 ] || [ ! -e "$SCRATCH.missed" ] || [ $((50 * (stolen_ticks - stolen_before))) -le $((all_ticks - all_before)) ]
}

# check TITLE BODY: runs BODY in a subshell, with five attempts at most. What it prints is shown only if it fails.
# Most checks record into out.gz, so that file is removed first: none may pass on the dump of an earlier one.
check() {
	checks=$((checks + 1))
	: >"$SCRATCH.log"
	for _ in 1 2 3 4 5; do
		attempt "$2" && break
		echo "# disturbed by the hypervisor: $1: $(cat "$SCRATCH.missed")" >&2
	done
	if had_no_faults >>"$SCRATCH.log" && [ "$check_status" -eq 0 ]; then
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
	had_no_faults >&2 && [ "$failures" -eq 0 ] && cd / && rm -rf "$SCRATCH" "$SCRATCH.log" "$SCRATCH.missed" "$SCRATCH.started" "$FAULTS"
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
		{ echo "expected $1 to $2, got '$3'" | tee "$SCRATCH.missed" >&2 && false; }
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
