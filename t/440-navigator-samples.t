#!/bin/sh
# igprof's own dumps and databases load and browse. They are not part of the project, so they may be absent.
# tags: parallel sanitized
. "$(dirname "$0")/lib.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

SAMPLES=${IPP_IGPROF_SAMPLES:-$TOP/../shared/igprof-samples}

# browses DATABASE: both lists have every function, and each function's page has all its callers and callees.
browses() {
	functions=$(sqlite3 "$1" 'SELECT count(*) FROM mainrows') && between 2 1000 "$functions" && serve "$1" &&
		curl --silent --fail --fail-early --noproxy '*' \
			"${url}cumulative" "${url}self" "${url}function?rank=[1-$functions]" >pages &&
		python3 "$T/navigator/table.py" <pages | sed 's/.*|//' | sort >shown &&
		sqlite3 "$1" 'SELECT s.name FROM symbols s, mainrows m, (
				SELECT id FROM mainrows, (VALUES (1), (2), (3))
				UNION ALL SELECT parent_id FROM children WHERE self_id IN (SELECT id FROM mainrows)
				UNION ALL SELECT child_id FROM parents WHERE self_id IN (SELECT id FROM mainrows)
			) wanted WHERE m.id = wanted.id AND s.id = m.symbol_id' | sort | diff - shown
}

if [ ! -d "$SAMPLES" ]; then
	skip "igprof's samples" "there are no samples in $SAMPLES"
	finish
	exit
fi

for sample in "$SAMPLES"/*.sql; do
	name=$(basename "$sample")
	check "igprof's database $name" '
		sqlite3 -bail -cmd ".dbconfig dqs_dml on" "$name.db" <"$sample" && browses "$name.db"
	'
done
for sample in "$SAMPLES"/*.pp "$SAMPLES"/*.mp "$SAMPLES"/*.fd; do
	name=$(basename "$sample")
	check "igprof's dump $name" '
		ipp-analyse --sqlite -d -g "$sample" >script && sqlite3 -bail "$name.db" <script && browses "$name.db"
	'
done
finish
