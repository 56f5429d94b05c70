#!/bin/sh
# When the library cannot get memory the host goes on, and what was lost is counted and shown.
# tags: parallel
. "$(dirname "$0")/record.sh"

# starved FROM TO: runs the subject with those of the library's requests failing.
starved() {
	rm -f failed out.gz &&
		same ok "$(must timeout 20 env FAIL_FROM="$1" FAIL_TO="$2" LD_PRELOAD="$BUILD/t/faults/libipp.so" \
			IPP_OPTIONS='-pp -mp --mmap -q -o out.gz' "$S/thirsty")"
}

# Each of the subject's 6000 allocations is in the tree or counted as lost, unless a warning covers them all.
accounted() {
	ipp-analyse -r MEM_TOTAL --json out.gz >rows.json 2>notes &&
		recorded=$(sqlite3 :memory: "SELECT ifnull(sum(json_extract(r.value, '\$[7]')), 0)
			FROM (SELECT CAST(readfile('rows.json') AS TEXT) AS report), json_each(report, '\$.mainrows') AS r,
				json_each(report, '\$.symbols') AS s
			WHERE s.key = json_extract(r.value, '\$[1]') AND s.value = 'take'") || return
	lost=$(awk '/ of MEM_TOTAL (was|were) lost/ { lost += $3 } END { print lost + 0 }' notes)
	warned=$(grep -c 'could not get memory' notes)
	[ "$recorded" -eq 6000 ] || { [ "$warned" -gt 0 ] && { [ "$recorded" -eq 0 ] || between 6000 1e9 $((recorded + lost)); }; }
}

check 'each request fails in turn' '
	request=0 && while request=$((request + 1)) && echo "request $request" && { starved $request $request || exit; } && [ -e failed ]; do
		accounted || exit
	done && between 50 1000 $request
'
check 'all requests fail, from every seventh on' '
	request=-6 && while request=$((request + 7)) && echo "request $request" && { starved $request 999999999 || exit; } && [ -e failed ]; do
		accounted || exit
	done
'
check 'every report shows the count' '
	starved 45 999999999 && lost=$(query out.gz MEM_TOTAL "SELECT count FROM ipp_losses WHERE counter = \"MEM_TOTAL\"") &&
	between 1 1e9 "$lost" && for format in --text --folded --sqlite --json --tree --leaks; do
		ipp-analyse -r MEM_LIVE $format out.gz 2>&1 | tr -d ",\047" | grep "$lost .*could not get memory" || exit
	done
'
check 'without its private half, the library still counts, and says what is missing' '
	cp "$BUILD/lib/libipp.so" . && LD_PRELOAD=$PWD/libipp.so IPP_OPTIONS="-pp -mp -o out.gz" "$S/ending" return 2>err &&
	grep "warning: stacks are cut to one frame" err && same 1000 "$(sum out.gz MEM_TOTAL "^\[broken stack\];before_end$")"
'
finish
