#!/bin/sh
# On random jobs, every page's shares add up, and a function has one cost on all pages; see navigator/properties.py.
# tags: parallel
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

# The dumps have no binaries, so each function is given one line of source here.
LINES="INSERT INTO ipp_sources VALUES (1, '/opt/none/app.c'); UPDATE ipp_frames SET source_id = 1, line = 1;"

# random_job SEED: writes SEED.db.
random_job() {
	mkdir -p "job$1" && for rank in 0 1 2; do
		dump "$(must python3 "$T/navigator/random_job.py" "$1" "$rank")" |
			sed 's/\[overhead]/[ipp overhead]/' >"job$1/r$rank" || return
	done
	rm -f "$1.db" && ipp-analyse --db "$1.db" "job$1" && sqlite3 "$1.db" "$LINES"
}

# holds SEED ARGUMENT...: the properties hold, and were checked on every type of page that the source defines.
holds() {
	seed=$1
	shift
	serve "$seed.db" "$@" && must python3 "$T/navigator/properties.py" "$seed" "$url" >checked &&
		same "$(sed -n 's/^.ROW(\([a-z]*\)_page).*/\1/p' "$TOP/navigator/pages/pages.c" | sort | xargs)" "$(cat checked)"
}

check 'the pages of random jobs have the costs of their stacks' '
	for seed in 1 2; do random_job $seed && holds $seed || exit; done
'
check 'a baseline changes none of those' '
	holds 1 -b 2.db
'
check_full 'the same holds for many more jobs' '
	for seed in $(seq 3 40); do random_job $seed && holds $seed && holds $seed -b 1.db || exit; done
'
finish
