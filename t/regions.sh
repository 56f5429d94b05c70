# shellcheck shell=sh
# regions.sh - for the tests of marked regions. Source it in place of lib.sh.
. "$(dirname "$0")/record.sh"

# regions OPTION... PROGRAM ARGUMENT...: records into run.gz, with the messages in err.
regions() {
	rm -f run.gz && must timeout 60 ipp --regions -o run.gz "$@" 2>err
}

# hits [DUMP]: every path and its hits, sorted, on one line.
hits() {
	ipp-analyse --folded -r REGION_HITS "${1:-run.gz}" 2>/dev/null | sort | paste -s -d '|'
}

# cell COLUMN NAME <REPORT: that column of the rows for NAME, with a time in milliseconds.
cell() {
	awk -v column="$1" -v name="$2" '{ sub(/  \(too small.*/, "") } $NF == name && $1 ~ /^[0-9]/ {
		text = $column
		sub(/^~/, "", text)
		print text * (text ~ /ns$/ ? 1e-6 : text ~ /us$/ ? 1e-3 : text ~ /[0-9]s$/ ? 1e3 : 1) }' OFMT=%.9g
}

# near EXPECTED ACTUAL: two times in milliseconds agree to the three digits that reports show, give or take 8 ms for a
# pre-emption.
near() {
	between "$(awk "BEGIN { print $1 * 0.99 - 8 }")" "$(awk "BEGIN { print $1 * 1.01 + 8 }")" "$2"
}

# shellcheck disable=SC2034 # for the tests
NEST='nest 1|nest;first 10|nest;first;leaf 10|nest;leaf 5|nest;second 10|nest;second;leaf 5'
