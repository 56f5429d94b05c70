# shellcheck shell=sh
# timed.sh - for the tests of the time axis and of checkpoints. Source it in place of record.sh.
. "$(dirname "$0")/sampling.sh"

# field DUMP FACT FIELD: that field of the first fact that matches the extended expression.
field() {
	zcat "$1" | grep -m 1 -E "N=\(ipp:$2" | sed -n "s/.*[=,]$3=\([^,)]*\).*/\1/p"
}

# fast SPEED OPTIONS SCENE...: becomes the subject, under a library whose clock runs so many times as fast.
fast() {
	CLOCK_SPEED=$1 IPP_OPTIONS="-q -o out.gz $2" LD_PRELOAD=$BUILD/t/fast-clock/libipp.so
	shift 2
	exec env CLOCK_SPEED="$CLOCK_SPEED" IPP_OPTIONS="$IPP_OPTIONS" LD_PRELOAD="$LD_PRELOAD" "$S/timed" "$@"
}

# within FROM TO COUNTER [PATTERN]: like sum, for that range of out.gz. Either end may be "".
within() {
	ipp-analyse --folded ${1:+--from "$1"} ${2:+--to "$2"} -r "$3" out.gz >"$SCRATCH/folded" 2>"$SCRATCH/notes" ||
		{ cat "$SCRATCH/notes" >&2 && return 1; }
	sum_pattern=${4:-.} awk '{ value = $NF; sub(/ [-+]?[0-9]+$/, "") } $0 ~ ENVIRON["sum_pattern"] { total += value }
		END { printf "%.0f\n", total }' "$SCRATCH/folded"
}
