#!/bin/sh
# The formats, on dumps whose answers are known.
# tags: background sanitized
. "$(dirname "$0")/dumps.sh"

dump "$CPU" 'main 10' 'main;_ZN3Geo4loadEi 60' 'main;solve;_ZN3Geo4loadEi 10' 'main;solve 120' >cpu
dump "$HEAP" 'main;a 2,300 2,200,0 1,100,300' 'main;b 1,50 1,50,0 0,0,50' 'main;b;a 4,40 4,10,0 4,40' >heap
ROWS='SELECT m.id, s.name, self_count, cumulative_count, kids, self_calls, total_calls, total_paths, pct
	FROM mainrows m JOIN symbols s ON s.id = m.symbol_id ORDER BY m.id'

check '--folded prints each stack with its own value, without the root' '
	folds_to "$(lines "main 10" "main;Geo::load(int) 60" "main;solve 120" "main;solve;Geo::load(int) 10")" cpu
'
check '--text is the default, and shows time in seconds' '
	ipp-analyse cpu >report 2>err && ipp-analyse --text -d -v cpu | cmp - report && [ ! -s err ] &&
	grep -Fx "   65.0       0.65  solve [3]" report &&
	grep -Fx "  35.00       0.35  Geo::load(int) [4]" report &&
	grep -Fx "[3]        65.0       0.65       0.60 / 0.05       solve" report &&
	grep -Fx "            5.0  .........       0.05 / 0.35         Geo::load(int) [4]" report
'
check '-c, -p and -l add their columns' '
	ipp-analyse -c -p -l cpu | grep -Fx "   35.0       0.35        70         2  Geo::load(int) [4]  /opt/none/app"
'
check '--sqlite fills the rows and both tables of edges' '
	ipp-analyse --sqlite heap | sqlite3 -bail heap.db &&
	selects "MEM_TOTAL|390|7|0.0" heap.db "SELECT * FROM summary" &&
	selects "$(lines "1|<spontaneous>|0|390|390|0|7|1|100.0" "2|main|0|390|390|0|7|1|100.0" \
		"3|a|340|340|0|6|6|2|87.18" "4|b|50|90|40|1|5|1|23.08")" heap.db "$ROWS" &&
	selects "$(lines "3|300|2" "4|90|5")" heap.db \
		"SELECT self_id, from_parent_count, from_parent_calls FROM children WHERE parent_id = 2" &&
	selects "$(lines "4|40" "2|300")" heap.db "SELECT self_id, to_child_count FROM parents WHERE child_id = 3"
'
check '--db writes the database that --sqlite describes' '
	ipp-analyse --db direct.db heap && sqlite3 direct.db .dump >direct && sqlite3 heap.db .dump | cmp - direct &&
	selects "$(lines 1 ok)" direct.db "PRAGMA user_version; PRAGMA integrity_check; PRAGMA foreign_key_check"
'
check 'callers and callees are found through an index' '
	for column in "children WHERE parent_id" "children WHERE self_id" "parents WHERE child_id" "parents WHERE self_id"
	do
		sqlite3 heap.db "EXPLAIN QUERY PLAN SELECT * FROM $column = 2" | grep "USING INDEX" || exit
	done
'
check 'the database holds every counter, and a subtree is a range of nodes' '
	selects "$(lines "MEM_TOTAL|90" "MEM_MAX|60" "MEM_LIVE|40")" heap.db "
		SELECT c.name, sum(value) FROM ipp_functions f JOIN ipp_frames r ON r.function_id = f.id
		JOIN ipp_nodes n ON n.frame_id = r.id JOIN ipp_values v ON v.node_id BETWEEN n.id AND n.last_id
		JOIN ipp_counters c ON c.id = v.counter_id WHERE f.name = char(98) GROUP BY c.id"
'
check 'it holds processes, labels, the timeline and the sizes' '
	dump "!process=run=ab,host=n1,pid=7,start-ns=5,program=app,mpi-rank=3,colour=red" "$CPU" "!later=1" \
		"!labels=thread=1,thread-name=a%2cb" "main 3" "!labels=thread=2,state=kernel" "main 4" \
		"!heap-point=time-ns=9,heap=100,rss=4096" "!heap-peak=time-ns=8,heap=100" \
		"!heap-sizes=min=16,max=31,count=2,bytes=40" >full && ipp-analyse --db full.db full &&
	selects "$(lines "3|n1|1|a,b||3" "3|n1|2||kernel|4")" full.db "
		SELECT mpi_rank, host, thread, thread_name, state, value FROM ipp_values
		JOIN ipp_labels l ON l.id = labels_id JOIN ipp_processes p ON p.id = process_id ORDER BY thread" &&
	selects "$(lines "1|9|100|4096" "1|8|100" "1|16|31|2|40" "1|PERF_TICKS|nanoseconds|5000000|sum|sampled||")" full.db \
		"SELECT * FROM ipp_heap_points; SELECT * FROM ipp_heap_peaks; SELECT * FROM ipp_heap_sizes;
		SELECT * FROM ipp_counters"
'
check '--json has the same rows and edges' '
	ipp-analyse --json heap | python3 -c "if True:
		import json, sys
		report = json.load(sys.stdin)
		assert report[\"summary\"] == dict(counter=\"MEM_TOTAL\", total_counts=390, total_freq=7, tick_period=0)
		assert report[\"mainrows\"][3] == [4, 3, 1, 50, 90, 40, 1, 5, 1, 1, 23.08]
		assert report[\"symbols\"][3] == \"b\" and report[\"files\"][1] == \"/opt/none/app\"
		assert [3, 4, 40, 4, 1, 10.26] in report[\"callers\"] and [4, 3, 40, 4, 1, 10.26] in report[\"callees\"]"
'
check '--top lists whole stacks, and stops when there are no more' '
	same "$(lines "## Entry 1 (300 bytes)" "#0 a" "#1 main" "#2 <spontaneous>")" "$(ipp-analyse --top 1 heap)" &&
	same 3 "$(ipp-analyse --top 99 heap | grep -c "^## ")" && ipp-analyse --top 1 cpu | grep -F "(0.60 seconds)"
'
check '--tree puts the larger child first, and leaves out the smallest' '
	dump "$CPU" "main;small 2000" "main;large;leaf 7995" "main;tiny;leaf 5" >sizes &&
	same "$(lines "<spontaneous>" " |main" "   |large" "   | |->(79.95) leaf" "   |->(20.00) small")" \
		"$(ipp-analyse --tree sizes)"
'
check '-r chooses the counter in any case, and --value peak its peaks' '
	folds_to "$(lines "main;a 100" "main;b;a 40")" -r mem_live heap &&
	folds_to "$(lines "main;a 300" "main;b 50" "main;b;a 40")" -r MEM_LIVE --value peak heap 2>err &&
	grep "upper bound" err
'
check 'a maximum stays a maximum, across stacks and across inputs' '
	ipp-analyse --db max.db -r MEM_MAX heap heap &&
	selects "$(lines "1|<spontaneous>|0|200|200|0|14|1|100.0" "2|main|0|200|200|0|14|1|100.0" \
		"3|a|200|200|0|12|12|2|100.0" "4|b|50|50|10|2|10|1|25.0")" max.db "$ROWS"
'
check 'a counter that was not recorded is an error that lists those that were' '
	refused 1 "heap: no counter PERF_TICKS.*MEM_TOTAL, MEM_MAX, MEM_LIVE" -r PERF_TICKS heap &&
	refused 1 "MEM_PEAK.*--value peak" -r MEM_LIVE_PEAK heap
'
check 'a counter that is all zero gives an empty report' '
	dump "$CPU" >idle && folds_to "" idle &&
	for format in --text --json --tree --top=3 --merge --db=idle.db; do ipp-analyse $format idle || exit; done &&
	selects "$(lines "PERF_TICKS|0|0|0.005" 0)" idle.db "SELECT * FROM summary; SELECT count(*) FROM mainrows"
'
check 'losses, estimates and warnings reach every format' '
	dump "!counter=name=MEM_PEAK,unit=bytes,period=1,combine=sum,method=sampled,interval=524288,error=65536" \
		"!loss=counter=MEM_TOTAL,count=17,cause=no memory" "!warning=The allocator is built in." \
		"main 1,90" "[broken_stack];f 1,10" | sed "s/broken_stack/broken stack/" >lossy &&
	says_all() { for phrase in "17 events.*no memory" "allocator is built in" "estimate.*524288" "within 65536 bytes" \
		"10.0% .*unknown callers"; do grep -q "$phrase" "$1" || return; done; } &&
	for format in --text --json --tree --top=1 --sqlite; do
		ipp-analyse $format lossy >out 2>err && says_all out && says_all err || exit
	done &&
	ipp-analyse --folded lossy 2>err && says_all err && ipp-analyse --igprof lossy 2>err && says_all err &&
	ipp-analyse --merge lossy | ipp-analyse --db lossy.db - && sqlite3 lossy.db "SELECT text FROM ipp_notes" >out &&
	says_all out && same 1 "$(ipp-analyse lossy 2>&1 | grep -c "17 events")"
'
check 'the peaks of several processes are said not to be one moment' '
	for pid in 1 2; do
		dump "!process=pid=$pid,start-ns=1" "!counter=name=MEM_PEAK,unit=bytes" "!heap-peak=time-ns=$pid,heap=5" "main 1,5" >peak$pid
	done && folds_to "main 5" peak1 2>err && [ ! -s err ] && folds_to "main 10" peak1 peak2 2>err && grep "peaks of 2 processes" err
'
check 'people see a count of events, not of periods' '
	dump "!counter=name=FAULTS,unit=count,period=1000,combine=sum,method=sampled" "main 7" >faults && folds_to "main 7" faults &&
	ipp-analyse faults >out && grep -x "  100.0     7.000  main .2." out && grep "^Note: FAULTS is an estimate" out
'
check 'inputs with different periods add up as time' '
	dump "$(echo "$CPU" | sed s/5000000/2000000/)" "main 500" >fast &&
	ipp-analyse cpu fast | grep -Fx "  100.0       2.00  main [2]" && ipp-analyse --db mixed.db fast cpu &&
	selects "2000|0.001" mixed.db "SELECT total_count, tick_period FROM summary"
'
check 'a warning about one counter is only in the reports that show that counter' '
	dump "$CPU" "!counter=name=LIB_CALLS,unit=count" "!counter=name=CALL_TIME,unit=nanoseconds" \
		"!counter=name=REGION_TIME,unit=nanoseconds" "!counter=name=REGION_HITS" \
		"!counter=name=REGION_OVERHEAD,unit=nanoseconds" "!warning=LIB_CALLS is short" "!warning=CALL_TIME is rough" \
		"!warning=CALL_TIMES are all" "main;work 4 2 3 0" >warned &&
	warned() { ipp-analyse "$@" warned 2>&1 >/dev/null | sed -n "s/.*warning: .* \(is\|are\) \(short\|rough\|all\)$/\2/p" | sort | xargs; } &&
	same all "$(warned --text)" && same all "$(warned --regions)" && same "all rough" "$(warned -r call_time)" &&
	same "all short" "$(warned --flat)" && same "all all" "$(warned --flat -b warned)" &&
	same "all rough short" "$(warned --summary)" && same "all rough short" "$(warned --sqlite)" &&
	ipp-analyse --merge warned >merged && same 3 "$(grep -c ipp:warning= merged)"
'
finish
