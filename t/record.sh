# shellcheck shell=sh
# record.sh - for the recorder's tests: reads figures out of dumps. Source it in place of lib.sh.
. "$(dirname "$0")/lib.sh"

S=$BUILD/t
# shellcheck disable=SC3045 # every sh on Linux has ulimit -c
ulimit -c 0

# A check runs in a folder of its own, so that it can count the files that a run leaves.
fresh() {
	cd "$(mktemp -d "$SCRATCH/check.XXXXXX")" || return
}

# sum DUMP COUNTER [PATTERN]: the total of the stacks, written outer;inner, that match the extended expression.
sum() {
	ipp-analyse --folded -r "$2" "$1" >"$SCRATCH/folded" 2>"$SCRATCH/notes" || { cat "$SCRATCH/notes" >&2 && return 1; }
	sum_pattern=${3:-.} awk '
		{ value = $NF; sub(/ [0-9]+$/, "") }
		$0 ~ ENVIRON["sum_pattern"] { total += value }
		END { printf "%.0f\n", total }' "$SCRATCH/folded"
}

# share DUMP COUNTER PATTERN: the same as a percentage of the whole.
share() {
	awk -v part="$(sum "$@")" -v whole="$(sum "$1" "$2")" 'BEGIN { if (whole > 0) print 100 * part / whole }'
}

# query DUMP COUNTER SQL
query() {
	rm -f "$SCRATCH/query.db" && ipp-analyse -r "$2" --db "$SCRATCH/query.db" "$1" 2>"$SCRATCH/notes" &&
		sqlite3 -separator ' ' "$SCRATCH/query.db" "$3"
}

# row DUMP COUNTER FUNCTION: its cumulative calls and value; "0 0" if it has no row.
row() {
	query "$1" "$2" "SELECT ifnull(sum(total_calls), 0), ifnull(sum(cumulative_count), 0)
		FROM mainrows JOIN symbols ON symbols.id = symbol_id WHERE name = '$3'"
}

# files: the names in this folder on one line, with each pid written as PID.
files() {
	find . -mindepth 1 | sed 's|^\./||; s/\.p[0-9][0-9]*/.pPID/' | sort | xargs
}

# library NAME: the path of a system library.
library() {
	cc -print-file-name="$1"
}

# unchanged_since_release FOLDER: its subfolders hold the files that its SHA256SUMS lists, as they were, and no others.
# A subfolder may have a SHA256SUMS of its own instead.
unchanged_since_release() (
	cd "$1" && sha256sum --quiet --strict -c SHA256SUMS &&
		same "$(cut -c 67- SHA256SUMS | sort)" "$(find ./*/ -exec test -f {}/SHA256SUMS \; -prune -o -type f -print | cut -c 3- | sort)"
)
