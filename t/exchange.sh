# shellcheck shell=sh
# exchange.sh - for the tests of other tools' formats. Source it in place of dumps.sh.
. "$(dirname "$0")/dumps.sh"
# shellcheck disable=SC2034 # the tests use it
SEEDS=$T/fuzz

# own NAME ARGUMENT...: the sum of the stacks that end in the function; a NAME of .* is any.
own() {
	own_name=$1
	shift
	ipp-analyse --folded "$@" | awk -v name="(^|;)$own_name [0-9]+\$" '$0 ~ name { sum += $NF } END { print sum + 0 }'
}

# exports_id ID ARGUMENT...: the output of --pprof holds this build id.
exports_id() {
	exports_wanted=$1
	shift
	ipp-analyse --pprof -o exported.pb.gz "$@" && [ -n "$exports_wanted" ] && zcat exported.pb.gz | grep -a -q "$exports_wanted"
}

# build_id FILE
build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}
