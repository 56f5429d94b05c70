#!/bin/sh
# Analysing many ranks: imbalance, choosing inputs, and merging.
# tags: background sanitized threads
. "$(dirname "$0")/dumps.sh"

# rank RANK SIZE STACK...: prints one rank's dump. FIELDS adds to its process.
rank() {
	rank_process="!process=run=$1,host=h,pid=$((100 + $1)),start-ns=1,mpi-rank=$1,mpi-size=$2${FIELDS:-}"
	shift 2
	dump "$rank_process" "$CPU" '!labels=thread=1,tid=7' "$@"
}

# four FOLDER: a job whose ranks work 1:2:3:4 and then wait for each other.
four() {
	mkdir "$1" && for r in 0 1 2 3; do
		rank $r 4 "main;work $((200 * (r + 1)))" 'main;even 100' \
			"main;PMPI_Barrier@/opt/none/libmpi.so.40;poll@/opt/none/libc.so.6 $((200 * (3 - r)))" >"$1/run.r$r" || return
	done
}

job() {
	python3 "$T/subjects/ranks-job.py" "$@"
}

TABLE='SELECT c.name, mpi_rank, f.name, self * period, cumulative * period, mpi_self * period, mpi_cumulative * period
	FROM ipp_rank_values JOIN ipp_counters c ON c.id = counter_id JOIN ipp_functions f ON f.id = function_id ORDER BY 1, 2, 3'

four job && job 1 70 big >big.expected && ipp-analyse --merge -o big.gz big 2>/dev/null || exit 1

check '--imbalance gives the spread, with MPI apart from computing' '
	squeezed --imbalance job | sed 1d >report && same "$(lines "" \
		"saving min rank mean max rank max-min of max in all" \
		"0 4.50s 0 4.50s 4.50s 0 0 0.0% [total]" \
		"1.50s 1.50s 0 3.00s 4.50s 3 3.00s 66.7% [computing]" \
		"1.50s 0 3 1.50s 3.00s 0 3.00s 100.0% [in MPI]" "" \
		"saving min rank mean max rank max-min of max computing, self" \
		"1.50s 1.00s 0 2.50s 4.00s 3 3.00s 75.0% work" \
		"0 500ms 0 500ms 500ms 0 0 0.0% even" "" \
		"saving min rank mean max rank max-min of max MPI calls, cumulative" \
		"1.50s 0 3 1.50s 3.00s 0 3.00s 100.0% PMPI_Barrier")" "$(cat report)" &&
	has_line "1.50s 1.50s 0 3.00s 4.50s 3 3.00s 66.7% main" --imbalance --sort total job &&
	has_line "and 1 more; --limit shows them" --imbalance --limit 1 job &&
	refused 2 "does not apply" --imbalance --sort hits job
'
check 'the order is by what balance would save, and noise is marked' '
	for r in 0 1 2 3; do
		rank $r 4 "idler $((r ? 1000 : 0))" "straggler $((r == 2 ? 500 : 0))" "jitter $((100 + r))" >s$r || exit
	done &&
	squeezed --imbalance s0 s1 s2 s3 >report && grep -A3 "max self" report | awk "NR > 1 { print \$1, \$NF }" >order &&
	same "$(lines "1.88s straggler" "1.25s idler" "7.50ms~ jitter")" "$(cat order)" && grep "^~ Sampling" report
'
check 'a program linked statically to MPI is told from it by name' '
	rank 0 2 "main;mpi_setup_ 4" "main;MPI_Send;copy 6" >a && rank 1 2 >b &&
	has_line "15.0ms 0 1 15.0ms 30.0ms 0 30.0ms 100.0% [in MPI]" --imbalance a b
'
check "an MPI call has one row, whatever it calls, and a routine of the program has none" '
	fortran="mpi_send_f08_@/opt/none/libmpi_usempif08.so;MPI_SEND@/opt/none/libmpi_mpifh.so;MPI_Send@/opt/none/libmpi.so.40" &&
	mkdir calls && for r in $(seq 0 64); do rank $r 65 "main;mpi_exchange_;$fortran $((r + 1))" >calls/r$r || exit; done &&
	ipp-analyse --merge -o calls.gz calls &&
	for inputs in calls calls.gz "--ranks 1-2 calls" "--ranks 1-2 calls.gz"; do
		same mpi_send_f08_ "$(squeezed --imbalance $inputs | sed "1,/MPI calls/d; /^$/,\$d; s/.* //")" || exit
	done &&
	ipp-analyse --db db calls.gz && selects mpi_send_f08_ db "
		SELECT name FROM ipp_imbalance JOIN ipp_functions ON id = function_id WHERE measure = \"mpi\" AND id > 1"
'
check "the threads of the MPI library are neither computing nor members" '
	start="clone3@/opt/none/libc.so.6;start_thread@/opt/none/libc.so.6" && for r in 0 1; do
		FIELDS=,threads=3 rank $r 2 "main;work 200" "main;MPI_Init@/opt/none/libmpi.so.40 1" \
			"!labels=thread=2" "$start;async@/opt/none/libucs.so.0;poll@/opt/none/libc.so.6 100" \
			"!labels=thread=3" "$start;work 400" "$start;work;MPI_Test@/opt/none/libmpi.so.40 1" >helped$r || exit
	done &&
	has_line "0 3.00s 0 3.00s 3.00s 0 0 0.0% [computing]" --imbalance helped? && grep "summed over threads" has.out &&
	ipp-analyse --imbalance --focus work helped? | grep "summed over threads" &&
	squeezed --imbalance --thread 1 helped? >report && exits 1 grep "summed over threads" report &&
	for filter in "" "--focus work"; do
		has_line "500ms 1.00s 0/1 1.50s 2.00s 0/3 1.00s 50.0% work" --imbalance --by thread $filter helped? &&
		grep "Left out: 2 threads" has.out || exit
	done &&
	dump "$CPU" "!labels=thread=1" "main 2" "!labels=thread=2" "$start;async@/opt/none/libucs.so.0 1" >no-mpi &&
	squeezed --imbalance no-mpi >report && grep "over 2 threads" report && exits 1 grep MPI report
'
check "the children of a rank have names of their own, and a process without a rank is said to be left out" '
	FIELDS=,pid=9 rank 3 4 "work 1" >child && dump "!process=pid=8" "$CPU" "launch 5000" >launcher &&
	has_line "2.00s 5.00ms 3:9 2.00s 4.00s 3:103 4.00s 99.9% work" --imbalance --by process job child &&
	has_line "2.00s 5.00ms 3:9/1 2.00s 4.00s 3:103/1 4.00s 99.9% work" --imbalance --by thread job child &&
	has_line "Left out: 1 process without a rank." --imbalance job launcher
'
check '--imbalance works over threads, and a filter keeps those that it empties' '
	dump "!process=pid=5" "$CPU" "!labels=thread=1,thread-name=app" "main;f 600" "main;serial 400" \
		"!labels=thread=2,thread-name=app,state=user" "start;f._omp_fn.0 100" \
		"!labels=thread=2,thread-name=app,state=kernel" "start;f._omp_fn.0 100" \
		"!labels=thread=3,thread-name=helper" "start;nap 1" >threads &&
	has_line "1.67s 0 3 1.33s 3.00s 1 3.00s 100.0% f" --imbalance threads &&
	has_line "1.00s 1.00s 2 2.00s 3.00s 1 2.00s 66.7% f" --imbalance --thread app threads &&
	has_line "1.33s 0 2 667ms 2.00s 1 2.00s 100.0% serial" --imbalance --focus serial threads &&
	has_line "1.50s 1.00s 0/1 2.50s 4.00s 3/1 3.00s 75.0% work" --imbalance --by thread job &&
	refused 1 "tell no ranks apart" --imbalance --by rank threads
'
check '--by and the filters know regions and states' '
	dump "$CPU" "!labels=thread=1,state=user" "a 1" "!labels=thread=1,state=kernel,region=step/io" "b 2" \
		"!labels=thread=1,state=user,region=step" "c 4" >labelled &&
	folds_to "$(lines "region [none];a 1" "region step;c 4" "region step/io;b 2")" --by region labelled &&
	folds_to "$(lines "state kernel;b 2" "state user;a 1" "state user;c 4")" --by state labelled &&
	folds_to "$(lines "b 2" "c 4")" --region ^step labelled && folds_to "c 4" --region step --state User labelled &&
	refused 2 "none of user, kernel, waiting" --state idle labelled
'
check 'the default counter suits the report' '
	dump "!counter=name=REGION_TIME" "!counter=name=SCRIPT_TIME" "f 0 7" >lua && folds_to "f 14" --jobs 2 lua lua &&
	dump "!counter=name=REGION_TIME" "!counter=name=SCRIPT_TIME" "r 3 0" "f 0 7" >marked && folds_to "r 3" marked &&
	ipp-analyse --list "^f" marked | grep SCRIPT_TIME &&
	dump "$CPU" "!counter=name=MMAP_LIVE,unit=bytes" "!counter=name=FD_LIVE" "open 1 4096 2" >held &&
	has_line "Leaked: 2 descriptors" --leaks held && refused 1 "job: no counter MEM_LIVE" --leaks job &&
	printf "ipp-trace\n\1" >run.trace && refused 1 "run.trace: is a trace" run.trace
'
check '--ranks selects from dumps, from a merged dump and from a pipe' '
	ipp-analyse --merge -o job.gz job &&
	for input in job job.gz -; do
		cat job/* | folds_to "$(lines "main;PMPI_Barrier;poll 600" "main;even 200" "main;work 1000")" --ranks "3, 0" $input || exit
	done &&
	ipp-analyse --merge --ranks 1-2 job.gz >a && ipp-analyse --merge job/run.r1 job/run.r2 >b && cmp a b &&
	ipp-analyse --flat --ranks 3-5 job | grep "no dump of ranks 4-5" &&
	refused 1 "job: no dump of MPI rank 9" --ranks 9 job && dump "$CPU" "a 1" >plain &&
	refused 1 "no dump of MPI rank 0" --ranks 0 plain &&
	for list in "" 1, 3-1 -1 1-x 1.5 99999999999; do refused 2 "not a list of ranks" --ranks "$list" job || exit; done
'
check 'missing ranks are named, and a later merge forgets the warning' '
	ipp-analyse --merge -o part job/run.r1 2>err && grep "no dump of ranks 0,2-3; the job had 4 ranks" err &&
	ipp-analyse --flat part job/run.r0 job/run.r2 job/run.r3 >report && exits 1 grep Note report
'
check 'dumps left from another job are pointed out' '
	FIELDS=,duration-ns=1000 rank 0 2 "a 1" >old && FIELDS=,start-ns=9000000000,duration-ns=5 rank 1 3 "a 1" >new &&
	ipp-analyse --flat old new >report && grep "different sizes, from 2 to 3" report &&
	grep "Rank 1 started after the last dump of rank 0" report &&
	FIELDS=,run=other rank 0 4 "a 1" >again && ipp-analyse --flat job again | grep "more than one run of rank 0;.* job/run.r0 and again"
'
check 'a job that is run again leaves out what the earlier one left under the same -o' '
	old=,run=old,start-ns=1,duration-ns=10 new=,start-ns=100,duration-ns=10 && mkdir rerun apart unnamed &&
	FIELDS=$old,pid=7 rank 0 3 "child 1" >rerun/run.r0.p7 && FIELDS=$old,snapshot=9 rank 0 3 "late 1" >rerun/run.r0.s0009 &&
	FIELDS=$old rank 1 3 "unreplaced 1" >rerun/run.r1 && FIELDS=$old rank 2 3 "higher 1" >rerun/run.r2 &&
	FIELDS=$new rank 0 2 "a 1" >rerun/run.r0 && FIELDS=$new,pid=8,start-ns=200 rank 0 2 "b 1" >rerun/run.r0.p8 &&
	FIELDS=$new,snapshot=1 rank 1 2 "c 1" >rerun/run.r1.s0001 && gzip rerun/* &&
	folds_to "$(lines "a 1" "b 1" "c 1")" rerun/run.r*.gz 2>err && grep "run.r0.p7.gz and 3 more are left out" err &&
	grep "Of rank 1 there is a snapshot but no last dump" err && same 2 "$(wc -l <err)" &&
	folds_to "c 1" --ranks 1 rerun 2>err && grep "run.r1.gz is left out" err &&
	cp rerun/run.r0.p7.gz apart && folds_to "$(lines "a 1" "child 1")" apart rerun/run.r0.gz &&
	cp rerun/run.r0.p?.gz unnamed && folds_to "$(lines "b 1" "child 1")" unnamed &&
	FIELDS=$old,duration-ns=150 rank 0 2 "beside 1" >rerun/run.r0.s0001 &&
	folds_to "$(lines "a 1" "beside 1")" rerun/run.r0.s0001 rerun/run.r0.gz
'
check 'snapshots are never added, in a folder, through merged dumps or between jobs' '
	four snaps && FIELDS=,snapshot=1 rank 2 4 "main;work 50" >snaps/run.r2.s0001 &&
	ipp-analyse --folded snaps >got 2>err && ipp-analyse --folded job | cmp - got && grep "only its latest" err &&
	exits 1 grep "no last dump" err &&
	ipp-analyse --merge -o early snaps/run.r2.s0001 &&
	for jobs in 1 3; do refused 1 "another snapshot" --jobs $jobs early job || exit; done &&
	ipp-analyse --flat job job | grep -c "more than once" | grep -x 1
'
check 'a folder gives its dumps, and says what else it passed over' '
	four mixed && echo text >mixed/log && cp job/run.r0 mixed/.ipp-1.tmp && : >mixed/run.r4.gz && mkdir mixed/old &&
	ipp-analyse --merge -o mixed/all.gz mixed && ipp-analyse --folded mixed/ >got 2>err &&
	ipp-analyse --folded job | cmp - got && grep "mixed/all.gz is left out" err && grep "mixed/run.r4.gz is left out" err &&
	grep "mixed/old is left out" err && refused 1 "folder without dumps" mixed/old &&
	mkdir nodes && ipp-analyse --merge -o nodes/a job/run.r0 job/run.r1 && ipp-analyse --merge -o nodes/b job/run.r2 job/run.r3 &&
	ipp-analyse --merge -o nodes/all nodes && ipp-analyse --merge -o nodes/all nodes && ipp-analyse --folded nodes/all | cmp - got
'
check 'a list is read as people save it' '
	ipp-analyse --folded job >want && cp job/run.r3 "odd # name" &&
	printf "\357\273\277job/run.r0\r\n\r\n# the rest\r\n  job/run.r1 \r\n\"job/run.r2\"\r\nodd # name" >list &&
	ipp-analyse --folded @list | cmp - want && echo job | ipp-analyse --folded @- | cmp - want &&
	cp job.gz @list && ipp-analyse --folded @list | cmp - want && rm @list &&
	lines job gone >bad && refused 1 "bad: line 2: gone: No such file" @bad &&
	: >empty && refused 1 "empty: lists no input" @empty && refused 1 "none: cannot open the list" @none &&
	refused 1 "list: is an input" --flat -o list @list
'
check 'the per-rank table is right with trees and without' '
	job 2 64 small >small.expected && ipp-analyse --db db small && selects "$(cat small.expected)" db "$TABLE" &&
	selects "64|64" db "SELECT count(*), sum(has_tree) FROM ipp_ranks" &&
	for input in big big.gz; do
		ipp-analyse --db db $input && selects "$(cat big.expected)" db "$TABLE" &&
		selects "70|0" db "SELECT count(*), sum(has_tree) FROM ipp_ranks" &&
		selects 0 db "SELECT count(process_id) FROM ipp_labels" || exit
	done &&
	ipp-analyse --db db --ranks 0-65 big && selects "66|66" db "SELECT count(*), sum(has_tree) FROM ipp_ranks" &&
	ipp-analyse --sqlite -b small big | sqlite3 piped && selects "$(cat big.expected)" piped "$TABLE"
'
check 'the database has the imbalance' '
	ipp-analyse --db db job && selects "$(lines "cumulative|<spontaneous>|300|0|600.0|900|3" "mpi|<spontaneous>|0|3|300.0|600|0" \
		"mpi|PMPI_Barrier|0|3|300.0|600|0" "self|work|200|0|500.0|800|3")" db "
		SELECT measure, name, min, min_mpi_rank, mean, max, max_mpi_rank FROM ipp_imbalance JOIN ipp_functions ON id = function_id
		WHERE min < max AND (measure <> \"cumulative\" OR id = 1) ORDER BY 1, 2"
'
check 'summed ranks give the same reports as their dumps' '
	for options in --folded "--folded --by thread" --imbalance "--imbalance --sort total -r MEM_TOTAL" \
		"--imbalance -r MEM_MAX" "--imbalance --ranks 3,9-20"; do
		squeezed $options big >want && squeezed $options big.gz | cmp - want || exit
	done &&
	squeezed --imbalance big.gz >got && squeezed --imbalance --ignore nothing big | cmp - got &&
	squeezed --flat --ranks 5-9 -r MEM_TOTAL big | awk "/%/ && /^[0-9]/ { print \$1, \$(NF - 2), \$NF }" | sort >want &&
	squeezed --flat --ranks 5-9 -r MEM_TOTAL big.gz | awk "/%/ && /^[0-9]/ { print \$1, \$(NF - 2), \$NF }" | sort | cmp - want &&
	[ -s want ]
'
check 'a request that needs the trees of summed ranks says to use the original dumps' '
	for options in "--tree --ranks 3" "--flat --by rank" "--imbalance --by thread" "--imbalance --focus a" \
		"--imbalance --inlines" "--merge --ranks 3" "--merge --hide a" "--sqlite --ranks 3" "--flat --ranks 3 --by line" \
		"--imbalance -mc 3"; do
		refused 1 "use the original dumps" $options big.gz && ipp-analyse $options big >/dev/null || exit
	done &&
	ipp-analyse --tree --ranks 0-69 big.gz >/dev/null && ipp-analyse --db db --focus a big.gz 2>err && grep "original dumps" err
'
check 'merging in any groups, on any number of cores, equals one pass' '
	for case in 3:9 4:64 5:65 6:150; do
		rm -rf all parts && job "${case%:*}" "${case#*:}" all >/dev/null && ipp-analyse --merge -o once all &&
		ls all/* | awk -v seed="${case%:*}" "BEGIN { srand(seed) } { print rand(), \$0 }" | sort | cut -d" " -f2 >shuffled &&
		for size in 7 80; do
			rm -rf parts && mkdir parts && split -l $size shuffled parts/list. &&
			for list in parts/list.*; do ipp-analyse --merge -o "$list.gz" "@$list" || exit; done &&
			ipp-analyse --merge parts | cmp - once && ipp-analyse --merge --jobs 3 parts | cmp - once || exit
		done &&
		ipp-analyse --merge once | cmp - once && ipp-analyse --merge --jobs 5 @shuffled | cmp - once &&
		for format in --text --sqlite --imbalance; do
			ipp-analyse $format all >one && ipp-analyse $format --jobs 4 all | cmp - one || exit
		done || exit
	done
'
check '--partial sums a few ranks of a large job, but not those of a small one, and the result is that of one pass' '
	mkdir halves && ls big/* >list && grep "r[0-9]*[02468]\b" list >even && grep -vFxf even list >odd &&
	for half in even odd; do ipp-analyse --merge --partial -o halves/$half.gz @$half 2>err && exits 1 grep "no dump" err || exit; done &&
	zcat halves/odd.gz | grep -F "summed-ranks=1%2c3%2c" && ipp-analyse --merge -o halves.gz halves && cmp halves.gz big.gz &&
	ipp-analyse --merge --partial job/run.r1 >part && ipp-analyse --merge job/run.r1 | cmp - part &&
	refused 2 "partial does not apply" --flat --partial job
'
check 'a merge still knows that a counter is in only some of its dumps, in any grouping' '
	mkdir some && rank 0 3 "$HEAP" "main 1 1,8" >some/r0 && rank 1 3 "$HEAP" "main 1 1,8" >some/r1 && rank 2 3 "main 1" >some/r2 &&
	echo "main 1" >some/folded && ipp-analyse --merge -o uneven some/r? some/folded &&
	ipp-analyse --flat -r MEM_TOTAL uneven | grep -Fx "Note: MEM_TOTAL is in only 2 of the 4 dumps." &&
	ipp-analyse --merge -o first some/r0 some/r1 && ipp-analyse --merge -o second some/r2 some/folded &&
	ipp-analyse --merge first second | cmp - uneven && ipp-analyse --merge uneven | cmp - uneven &&
	ipp-analyse --flat -r MEM_TOTAL first >report 2>&1 && exits 1 grep "in only" report &&
	ipp-analyse --merge -o ranks.gz some/r? && ipp-analyse --flat -r MEM_TOTAL --ranks 1-2 ranks.gz | grep "in only 2 of the 3 dumps" &&
	ipp-analyse --merge --ranks 1 first >part && ipp-analyse --merge --ranks 1 some/r0 some/r1 | cmp - part &&
	sed s/ipp:dumps=4/ipp:dumps=x/ uneven >bad && refused 1 "bad: line 4: .x. is not a number of dumps" bad &&
	sed s/ipp:dumps=4/ipp:dumps=4294967297/ uneven >bad && refused 1 "bad: .*more than 1000000000 dumps" bad
'
check 'a report on some of the summed ranks says what it lacks' '
	ipp-analyse --flat --ranks 3 --limit 2 big >whole && ipp-analyse --flat --ranks 3 --limit 2 big.gz >report &&
	grep "only flat profiles of these ranks" report && exits 1 grep "flat profiles" whole && same "$(grep "^(2 of" whole)" "$(tail -n 1 report)"
'
check '--jobs reports the first damaged input' '
	head -n 5 job/run.r1 >cut1 && cp cut1 cut2 && refused 1 "cut1: line 5: truncated" --jobs 4 job/run.r0 job/run.r2 cut1 cut2
'
check 'a damaged table is refused' '
	zcat big.gz >text &&
	for edit in "s/costs=root:/costs=99999:/" "s/costs=root:0:/costs=root:99999999:/" "s/costs=root:/costs=root/" \
		"s/rank-costs=mpi-rank=3,/rank-costs=mpi-rank=99,/" "s/summed-ranks=0-69/summed-ranks=x/" \
		"/rank-costs=mpi-rank=3,/{p;s/=.*/+0/;}"; do
		sed "$edit" text >damaged && refused 1 "damaged: line" --imbalance damaged || exit
	done
'
check 'values that outgrow memory wait under TMPDIR, and leave nothing there' '
	rank 0 1 "a 1" | awk "/N=\(a\)/ { print; for (i = 0; i < 400000; i++) print \"C1 \" substr(\$2, 1, 3) \"+0 V0:(1,1,1)\"; next } 1" >long &&
	mkdir tmp && TMPDIR=tmp ipp-analyse --merge long | folds_to "a 400001" - && rmdir tmp &&
	export TMPDIR=tmp && refused 1 "in tmp: No such file or directory; TMPDIR" --merge long
'
finish
