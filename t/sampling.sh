# shellcheck shell=sh
# sampling.sh - for the tests of the wall clock, kernel time and perf events. Source it in place of record.sh.
. "$(dirname "$0")/record.sh"

# in_state STATE DUMP COUNTER [PATTERN]: like sum, for the samples in that state alone.
in_state() {
	ipp-analyse --folded --state "$1" -r "$3" "$2" >"$SCRATCH/folded" 2>"$SCRATCH/notes" ||
		{ cat "$SCRATCH/notes" >&2 && return 1; }
	sum_folded "${4:-.}"
}

sum_folded() {
	sum_pattern=$1 awk '
		{ value = $NF; sub(/ [0-9]+$/, "") }
		$0 ~ ENVIRON["sum_pattern"] { total += value }
		END { printf "%.0f\n", total }' "$SCRATCH/folded"
}

# near PERCENT EXPECTED ACTUAL
near() {
	between $(($2 * (100 - $1) / 100)) $(($2 * (100 + $1) / 100)) "$3"
}

# has_event EVENT: whether perf events work here. It asks perf, so that a fault of ours cannot skip a test.
has_event() {
	[ -e "$SCRATCH/event.$1" ] || perf stat -x , -e "$1" sleep 0.01 >"$SCRATCH/event.$1" 2>&1
	grep -q '^[0-9.]*[1-9][0-9.]*,' "$SCRATCH/event.$1"
}

why_not() {
	env ipp -e "$1" -o /dev/null true 2>&1 | sed 1q
}

# check_with EVENT TITLE BODY
check_with() {
	if has_event "$1"; then check "$2" "$3"; else skip "$2" "$(why_not "$1")"; fi
}

# Whether the kernel is older than 6.11, where ipp has it copy the stack at each perf event and send no signal.
events_are_copied() {
	uname -r | awk -F . '{ exit !($1 < 6 || ($1 == 6 && $2 < 11)) }'
}

busy_events() {
	for event in task-clock:200000 context-switches cycles:1000000 branch-misses:10000; do
		if has_event "${event%:*}"; then printf '%s,' "$event"; fi
	done
	echo page-faults:7
}
