#!/bin/sh
# The navigator's timeline, and ranges of time on its other pages.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

# job FOLDER RANKS: see timed_job.py.
job() {
	test -d "$1" || python3 "$T/navigator/timed_job.py" "$1" "$2"
}

# phases: records phases.c once, as phases.gz.
phases() {
	test -f phases.gz || ipp -q -pr -mp -o phases.gz "$BUILD/t/navigator/phases" 100
}

# legend PAGE SECTION: the lines of the legend under one picture.
legend() {
	must answers 200 "$1" && sed -n "/<section id=\"$2\"/,/<\\/section>/p" body | sed -n '/^<li>/s/<[^>]*>//gp'
}

# self_of PAGE FUNCTION: its value in a list, without commas.
self_of() {
	rows "$1" | awk -F '|' -v name="$2" '$NF == name { gsub(",", "", $3); found = $3 } END { print found + 0 }'
}

check 'ranks are coloured by state, or by function at the depth where their stacks part' '
	job eight 8 && serve eight &&
	same "$(lines "81.2% running" "18.8% in MPI")" "$(legend timeline lanes)" &&
	grep -F "<title>MPI rank 7: in MPI</title>" body &&
	same "$(lines "80.0% step" "20.0% read_input")" "$(legend "timeline?colour=function" lanes)" &&
	same "100.0% main" "$(legend "timeline?depth=1" lanes)" &&
	same "$(lines "61.2% forces" "20.0% read_input" "18.8% MPI_Allreduce")" "$(legend timeline shares)" &&
	same "100.0% running" "$(legend "timeline?mpi_rank=5&colour=state&since=6s" lanes)" &&
	says timeline "200.0 MiB resident size"
'
check 'a band begins and ends at its times, and is as high as its share' '
	job eight 8 && serve eight && answers 200 "timeline?mpi_rank=5&colour=state" &&
	grep -F "class=\"user\" d=\"M0 0h0v-79h25v20h50v-20h50v79\"" body
'
check 'a thousand ranks fit a small page, whose labels lead to single ranks' '
	job thousand 1000 && serve thousand && says timeline "A row is the mean of 32 ranks" &&
	grep -F "the most is in MPI rank 5 (9.00 s), and the least in MPI rank 0 (8.00 s)" words &&
	between 1 100000 "$(wc -c <body)" && grep -F "href=\"timeline?rows=0-31\"" body &&
	same "100.0% running" "$(legend "timeline?rows=5-5&since=6.1s&colour=state" lanes)" &&
	same "$(lines "75.0% running" "25.0% in MPI")" "$(legend "timeline?mpi_rank=6&since=6.1s&colour=state" lanes)" &&
	says "timeline?by=threads" "kept only as a sum are left out" &&
	for page in "self?mpi_rank=5&" "imbalance?" "ranks?" "function?name=forces&"; do
		says "${page}since=6s" "only for the whole run" && exits 1 grep -F "Balance would save" words || return
	done
'
check 'a range has the figures of ipp-analyse, and ranges add up' '
	phases && serve phases.gz &&
	for counter in WALL_TICKS MEM_TOTAL MEM_LIVE; do
		ipp-analyse -r $counter --from 0.05 --to 80% --db part.db phases.gz &&
		sqlite3 -separator " " part.db "SELECT name, self_count * max(1000 * tick_period, 1) FROM summary, mainrows
			JOIN symbols s ON s.id = symbol_id WHERE self_count != 0" | sed "s/\.0$//" | sort >expected &&
		rows "self?counter=$counter&since=0.05&until=80%25" |
			awk -F "|" "{ gsub(/[,.]/, \"\", \$3); if (\$3 + 0) print \$NF, \$3 + 0 }" | sort | diff expected - &&
		test -s expected || return
	done &&
	live="self?counter=MEM_LIVE" && late=$(self_of "$live&since=50%25" fill_cache) && test "$late" -lt 0 &&
	same $((8 << 20)) $(($(self_of "$live&until=50%25" fill_cache) + late)) &&
	says "$live&since=50%25" "which is negative where more was released" &&
	says "flame?counter=MEM_LIVE&since=50%25" fill_cache && says "tree?counter=MEM_LIVE&since=50%25" fill_cache
'
check 'the ranks are compared within the range' '
	job eight 8 && serve eight && says "ranks?since=6s" "Max4.00 s on MPI rank 5" &&
	says "function?name=forces&since=2s&until=6s" "Balance would save0.00 s" &&
	for measure in self cumulative mpi; do
		rows "imbalance?measure=$measure" >whole && test -s whole &&
		rows "imbalance?measure=$measure&since=0" | diff whole - || return
	done &&
	same "0.88 s" "$(rows "imbalance?since=6s" | sed -n "s/^[~ ]*\([^|]*\)|.*|forces$/\1/p")"
'
check 'every link keeps the range, and one leads back to the whole run' '
	job eight 8 && serve eight &&
	for page in cumulative self "function?name=step" path tree flame libraries ranks imbalance timeline; do
		case $page in *"?"*) page="$page&" ;; *) page="$page?" ;; esac
		says "${page}since=2.01&until=1m" "Only from 2s to 10s of a run of 10s" &&
		grep -o "<a [^>]*href=\"[^>]*>" body | grep -v "since=2.01&amp;until=1m" | cut -d \" -f 2 >others &&
		same "$(lines home filter)" "$(cat others)" || return
	done
'
check 'what has no times is not shown for a range' '
	phases && serve phases.gz &&
	for counter in MEM_PEAK MEM_MAX; do
		says "self?counter=$counter&since=0.1" "$counter has no times" && exits 1 grep -E "fill_cache|MiB" words || return
	done &&
	says "heap?counter=MEM_TOTAL&since=50%25" "known only for the whole run" &&
	same "growth temporaries temporaries-by-count" "$(sed -n "s/.*<section id=\"\([^\"]*\)\".*/\1/p" body | xargs)" &&
	says "timeline?counter=MEM_PEAK&since=0.1" "so the rows show WALL_TICKS"
'
check 'threads show their states, and the heap its holders' '
	phases && serve phases.gz && answers 200 timeline && grep "<title>thread 2 phases: waiting" body &&
	legend timeline memory | grep -x "32.0 MiB fill_cache" && grep -F "<b>32.0 MiB</b> <span>the whole heap" body &&
	says "timeline?counter=MEM_TOTAL" "of MEM_TOTAL a second" &&
	legend "timeline?thread=2:phases&depth=1" lanes | grep "% doze" &&
	says heap "Peak resident size" && grep -E "live heap(2[89]|3[0-2])\.[0-9] MiB" words
'
check 'a forked Python has a row and a heap that ends with it, and minor processes share a row' '
	lines "import os, time" "def spin():" "	end = time.process_time() + 0.15" "	while time.process_time() < end: pass" \
		"def child(): kept = bytearray(40 << 20); spin(); os._exit(0)" "if os.fork() == 0: child()" "os.wait(); spin()" >fork.py &&
	mkdir forks && ipp -q -pp -mp -o forks/out.gz sh -c "for i in 1 2 3 4; do env true; done; $(python3 -c "import sys; print(sys.executable)") -S fork.py" &&
	serve forks && legend "timeline?depth=99" lanes | grep "% .*spin" &&
	legend timeline memory | grep "^40.0 MiB .*child" &&
	legend "timeline?since=90%25" memory | grep "^0 B .*child" &&
	says "timeline?counter=MEM_TOTAL" "The last row is the sum" && grep -F "by=threads\"><title>" body &&
	answers 200 "timeline?counter=MEM_TOTAL&by=threads" && exits 1 grep -F "The last row" body
'
check 'a wrong range or parameter gets a plain word' '
	job eight 8 && serve eight &&
	while read -r status query words; do
		answers "$status" "$query" && grep -F "$words" body || return
	done <<-EOF &&
		400 self?since=soon is not a time such as
		400 self?until=101%25 is more than the whole run
		404 self?since=11 is outside the run, which took 10s
		404 flame?since=5&until=4 is reversed
		404 tree?since=5.04&until=5.05 is empty
		400 timeline?by=hosts not by “hosts”
		400 timeline?colour=red not “red”
		400 timeline?depth=0 not “0”
		404 timeline?rows=3-8 There are no rows “3-8”
	EOF
	says "self?since=2+s" "Only from 2s"
'
check 'a profile without a time axis says so' '
	database igprof.db && layered >old && for profile in igprof.db old; do
		serve $profile && answers 200 self && exits 1 grep Timeline body &&
		for page in timeline "self?since=1"; do
			answers 404 "$page" && grep -F "has no time axis" body || return
		done
	done
'
check 'a baseline gets the same range, or is not compared' '
	job eight 8 && job four 4 && serve -b four eight && says "self?until=2s" "+8.00 s (+100%)" &&
	grep -F "In the baseline, the range is from 0s to 2s" words && says timeline "so it is not drawn" &&
	layered >old && serve -b old eight && says "self?until=2s" "not compared with the baseline: it has no times"
'
check 'a database of a range holds growth, and takes no range outside its own' '
	phases && ipp-analyse --from 50% --db late.db phases.gz && serve late.db &&
	test "$(self_of "self?counter=MEM_LIVE" fill_cache)" -lt 0 && says timeline "since this database begins" &&
	answers 404 "self?until=20%25" && grep -F "outside the time that this database holds" body
'
check 'damaged times are refused' '
	job eight 8 && ipp-analyse --db sound.db eight &&
	for damage in "bin = bin + 125" "node_id = node_id + 999" "labels_id = labels_id + 999"; do
		cp sound.db damaged.db && sqlite3 damaged.db "UPDATE ipp_times SET $damage" && serve damaged.db &&
		answers 500 timeline && grep -F "is damaged" body || return
	done &&
	sqlite3 sound.db "UPDATE ipp_axis SET width_ns = 0" && exits 1 ipp-navigator -p 0 sound.db 2>err && grep -F "is damaged" err
'
check 'an export has the timeline in both colours, and no form' '
	job eight 8 && ipp-navigator --export pages eight && test -s pages/timeline.js &&
	grep -F "MPI rank 7: in MPI" pages/timeline.html && exits 1 grep "id=\"range\"" pages/timeline.html &&
	grep -F "MPI rank 7: read_input" "pages/$(sed -n "s/.*href=\"\([^\"]*\)\">By function.*/\1/p" pages/timeline.html)"
'
MARKUP='</title></svg><b id=planted>'
check 'a drag chooses a range, the form does so without JavaScript, and markup stays text' '
	job eight 8 && ipp-analyse --db markup.db eight &&
	sqlite3 markup.db "UPDATE ipp_functions SET name = '\''$MARKUP'\'' WHERE name = '\''forces'\'';
		UPDATE ipp_labels SET thread_name = '\''$MARKUP'\'' WHERE thread" && serve markup.db &&
	browse open "${url}timeline?by=threads&depth=3" print "document.querySelectorAll(\"#planted\").length" \
		drag "0.6 0.2 #shares svg" text "#whole-run, #shares li:first-child a" follow "header [href^=self]" \
		text "#whole-run, tbody tr:first-child td:nth-child(3)" \
		scripts off open "${url}timeline?mpi_rank=5" click "[name=since]" type 6s follow "#range button" \
		text "#whole-run, #shares li b" follow "#whole-run" print location.search >seen &&
	lines 0 "Only from 2s to 6s of a run of 10s" "$MARKUP" "Only from 2s to 6s of a run of 10s" 24.00 \
		"Only from 6s to 10s of a run of 10s" 100.0% 0.0% 0.0% "?mpi_rank=5" | diff - seen
'
check_full 'no link from a range is broken, however many ranges are asked for' '
	phases && serve phases.gz && crawl "${url}timeline?since=0.05&until=80%25" 600 && job eight 8 && serve eight &&
	ranges() { curl --silent --fail --noproxy "*" "${url}self?since=0.[$1]&until=[2-9].[0-9]" >/dev/null; } &&
	resident() { awk "/^VmRSS/ { print \$2 }" "/proc/$pid/status"; } &&
	ranges 0-1 && before=$(resident) && ranges 2-9 &&
	{ [ -n "${ASAN_OPTIONS:-}${TSAN_OPTIONS:-}" ] || between 0 $((before + 1024)) "$(resident)"; }
'
finish
