#!/bin/sh
# When --fail-above gives no verdict, and how it judges several runs.
# tags: sanitized
. "$(dirname "$0")/runs.sh"

build_steps && process first 1 "" "main 1000" >old || exit 1

# repeats FOLDER BYTES...: one run for each size, by an exact counter.
repeats() {
	repeats_folder=$1 repeats_count=0
	mkdir "$1" && shift && for repeats_bytes; do
		repeats_count=$((repeats_count + 1))
		COUNTERS=$HEAP process "$repeats_folder$repeats_count" $((2 * repeats_count)) "" \
			"main;grow 1,$repeats_bytes 1,$repeats_bytes 0" "main;same 1,7 1,7 0" >"$repeats_folder/run$repeats_count" || return
	done
}

check 'a job that a signal ended early gets no verdict, on either side' '
	ipp -q -o whole.gz ./steps spin 100 && exits 143 ipp -q -o dead.gz ./steps spin 30 raise 15 spin 300 &&
	refused 1 "no verdict: in the new run, steps (pid [0-9]*) was ended by SIGTERM" -b whole.gz --fail-above 5 dead.gz &&
	refused 1 "in the baseline, .* SIGTERM" -b dead.gz --fail-above 5 whole.gz &&
	ipp-analyse --merge -o merged.gz dead.gz && refused 1 SIGTERM -b whole.gz --fail-above 5 merged.gz &&
	ipp-analyse -b whole.gz --fail-above 5 --allow-unfinished dead.gz && ipp-analyse -b whole.gz dead.gz &&
	refused 2 "needs --fail-above" -b whole.gz --allow-unfinished dead.gz
'
check 'nor does one that left a snapshot, aborted, or is only partly readable' '
	process new 5 ,snapshot=3,end=snapshot "main 10" >new && refused 1 "left only a snapshot" -b old --fail-above 5 new &&
	job good 1 3 100 && job bad 5 3 10 && sed -i s/end=exit/end=SIGTERM/ bad.r0 bad.r2 && sed -i s/end=exit/end=MPI_Abort/ bad.r1 &&
	refused 1 "app (rank 1) was ended by MPI_Abort" -b "good.r*" --fail-above 5 bad.r* &&
	process new 5 "" "main 10" "more 5000" | head -n -2 >cut && refused 1 "only part of the new run was salvaged" --salvage -b old --fail-above 5 cut
'
check 'nor the dump of an earlier run, which a killed job has not replaced' '
	process before 3 "" "main 1000" >stale && ipp-analyse -b old --fail-above 5 stale &&
	process killed 9 ,snapshot=1,end=snapshot "main 10" >stale.s0001 &&
	refused 1 "left from an earlier run.* stale.s0001" -b old --fail-above 5 stale
'
check 'two snapshots of one process can be judged' '
	process one 1 ,snapshot=1,end=snapshot "main 1000" >s.s0001 && process one 1 ,snapshot=2,end=snapshot "main 2000" >s.s0002 &&
	exits 3 ipp-analyse -b s.s0001 --fail-above 5 s.s0002
'
check "a child's death counts, unless it is a helper that is stopped in both runs" '
	family() { mkdir -p $1 && process $1 1 "" "main 1000" >$1/out && process $1 1 ",pid=11,program=helper,user-ns=5,$2" "help 1" >$1/out.p11; } &&
	family calm end=exit && family piped end=SIGPIPE && family stopped end=SIGTERM && family again end=SIGTERM && family crashed end=SIGSEGV &&
	ipp-analyse -b calm --fail-above 5 piped && ipp-analyse -b stopped --fail-above 5 again &&
	refused 1 "helper (pid 11) was ended by SIGTERM" -b calm --fail-above 5 stopped && refused 1 SIGSEGV -b calm --fail-above 5 crashed &&
	family stopped end=SIGTERM,user-ns=9000000000 && family again end=SIGTERM,user-ns=9000000000 && refused 1 SIGTERM -b stopped --fail-above 5 again
'
check 'so does that of the worker, however early, and a program that leaves no dump after an exec' '
	script() { mkdir $1 && process $1 1 ,program=sh,user-ns=9000 "wait 1" >$1/out && process $1 2 ",pid=11,$2" "main 1000" >$1/out.p11; } &&
	script sound end=exit && script early user-ns=5,exit-status=2 && script killed end=exit &&
	process killed 3 ,pid=12,program=sh,user-ns=5,end=exec "fork 1" >killed/out.p12 &&
	refused 1 "app (pid 11) exited with status 2" -b sound --fail-above 5 early &&
	refused 1 "sh (pid 12) called exec, and the program that followed left no dump" -b sound --fail-above 5 killed &&
	ipp-analyse -b sound --fail-above 5 --allow-unfinished killed && ipp-analyse -b killed --fail-above 5 killed
'
check 'a subshell that a script has run before its exec does not hide that it is a wrapper' '
	mkdir sub && for run in a b; do
		process $run 5 ,user-ns=9 "main 1" >sub/$run && process $run 2 ,pid=11,ppid=10,user-ns=9 "dirname 1" >sub/$run.p11 &&
		process $run 6 ,pid=12,ppid=10 "work 1000" >sub/$run.p12 || exit
	done && refused 1 "only a wrapper.* sub/b.p12" -b sub/a --fail-above 5 sub/b
'
check 'a wrapper gets no verdict, and its whole run does' '
	ipp -q -o fast/p.gz ./steps child spin 50 && ipp -q -o slow/p.gz ./steps child spin 400 &&
	refused 1 "the new run is only a wrapper: .* slow/p.p[0-9]*.gz" -b fast/p.gz --fail-above 5 slow/p.gz &&
	refused 1 "the baseline is only a wrapper" -b fast/p.gz --fail-above 5 slow && exits 3 ipp-analyse -b fast --fail-above 5 slow
'
check "a wrapper is known without its child's dump too, but a renamed and faster program is none" '
	process new 5 ,program=sh,user-ns=1000 "wait 1" >new && refused 1 "only a wrapper: sh (pid 10) mostly waited.* no dump of app" -b old --fail-above 5 new &&
	process new 5 ,end=exec "main 1" >new && refused 1 "only a wrapper: app (pid 10) called exec" -b old --fail-above 5 new &&
	process new 5 ,program=app2,user-ns=1000,duration-ns=1100 "main 1" >new && ipp-analyse -b old --fail-above 5 new
'
check "for memory, a wrapper's child need not have used more CPU time" '
	mkdir m && for run in a b; do
		COUNTERS=$HEAP process $run 1 "" "main 1,5 0 0" >m/$run && COUNTERS=$HEAP process $run 2 ,pid=11,user-ns=9,max-rss=900000000 "f 1,9 0 0" >m/$run.p11 || exit
	done && refused 1 "only a wrapper.* m/b.p11" -b m/a --fail-above 5 m/b
'
check 'the sides must have the same ranks' '
	job before 1 4 1000 && job after 5 4 1000 && job half 9 2 1000 &&
	refused 1 "the baseline has rank 0, but the new run has ranks 0-3. before.r1 is among the inputs.* in quotes" --fail-above 5 -b before.r* after.r* &&
	ipp-analyse --flat -b before.r* after.r* | grep "^Note: The two sides do not match: the baseline has rank 0" &&
	ipp-analyse --fail-above 5 -b "before.r*" after.r* && ipp-analyse --fail-above 5 -b "before.r*" --ranks 1 after.r* &&
	refused 1 "has ranks 0-3, but the new run has ranks 0-2$" --fail-above 5 -b "before.r*" after.r[0-2] &&
	refused 1 "job of 4 ranks, but the new run from one of 2" --fail-above 5 -b "before.r*" --ranks 0-1 half.r* &&
	refused 1 "has no MPI ranks, but" --fail-above 5 -b old half.r* && job single 9 1 1000 && ipp-analyse --fail-above 5 -b old single.r0
'
check 'a wildcard after -b is noticed without MPI too' '
	repeats u 1000 1000 && repeats v 1000 1000 && refused 1 "u/run2 is among the inputs, but seems meant for the baseline" --fail-above 5 -b u/* v/* &&
	refused 1 "u/run2 is among the inputs" --fail-above 5 v/* -b u/* && ipp-analyse --merge -o u.gz u && cp v/run1 u-new &&
	ipp-analyse --fail-above 5 -b u.gz u-new v/run2 &&
	ipp-analyse --fail-above 5 -b u/run1 -- u/run2 v/* && ipp-analyse --fail-above 5 -b u/run1 v/* &&
	refused 1 "hold dumps of the baseline.s own run" -b calm/out --fail-above 5 calm/out.p11 piped
'
check '--focus must leave samples on both sides, and not only stacks of another counter' '
	COUNTERS="$(lines "$CPU" "$HEAP")" && process a 1 "" "main;solve 500 1,8 0 0" >a && process b 5 "" "main;solve 0 1,8 0 0" "main;other 900" >b &&
	refused 1 "focus .solve. leaves samples only in the baseline" -b a --fail-above 5 --focus solve b &&
	refused 2 "takes no bounds" -b a --fail-above 5 -Mc 3 b
'
check 'of several runs the means are compared, and the report is scaled to match' '
	repeats five 993 1003 983 1013 973 && repeats three 1193 1203 1183 && repeats one 1193 &&
	exits 3 ipp-analyse --folded -b five --fail-above 10 three >report 2>err && same "main;grow 600" "$(cat report)" &&
	grep "MEM_TOTAL grew from 1.000B (the mean of 5 runs, from 980B to 1.020B) to 1.17KiB (the mean of 3 runs, from 1.16KiB to 1.18KiB), by 20.0%.* grow +200B$" err &&
	grep "The baseline holds 5 runs and the inputs 3 runs, so the baseline.s sums are scaled to 3 runs" err &&
	exits 3 ipp-analyse -b five/run1 -b five/run2 -b five/run3 --fail-above 10 one && folds_to "main;grow 200" -b five one &&
	ipp-analyse -b five --fail-above 21 three | grep "^Note: --fail-above compares 1.000B (the mean of 5" &&
	ipp-analyse -b one --fail-above 0 three && folds_to "" -b one three && folds_to "main;grow 180" -r MEM_MAX -b five one &&
	ipp-analyse --merge -o five.gz five && exits 3 ipp-analyse -b five.gz --fail-above 10 three 2>err && grep "from 980B to" err
'
# The pooled deviation is 200, so the margin is 2.776 * 200 * sqrt(2 / 3) = 453.
check 'a growth within the spread of the runs passes, with a note' '
	repeats wide 793 993 1193 && repeats within 1243 1443 1643 && repeats beyond 1253 1453 1653 &&
	ipp-analyse -b wide --fail-above 5 within | grep "^Note: The runs vary too much for --fail-above 5: a growth of up to 453B" &&
	exits 3 ipp-analyse -b wide --fail-above 5 beyond
'
check 'runs of one command that differ greatly are parts of the work, and their sum is judged' '
	repeats tests 100 1000 5000 && repeats doubled 200 2000 10000 && exits 3 ipp-analyse -b tests --fail-above 10 doubled
'
check 'more runs lessen the noise of sampling' '
	mkdir few more && for run in 1 2 3 4 5 6 7 8; do
		process few$run $run "" "main 100" >few/$run && process more$run $run "" "main 120" >more/$run || exit
	done &&
	ipp-analyse -b few/1 --fail-above 5 more/1 | grep "too few samples" && exits 3 ipp-analyse -b few --fail-above 5 more &&
	has_line "+100ms~ +16.67% +16.67% +100ms~ +16.67% - main" --flat -b few more/1 &&
	has_line "+800ms~ +16.67% +16.67% +800ms~ +16.67% - main" --flat -b few/1 more
'
check 'repeated MPI jobs are told apart, and each must be whole' '
	mkdir jobs && job jobs/a 1 2 1000 && job jobs/b 3 2 1010 && job jobs/c 5 2 990 && job late 9 2 1200 &&
	exits 3 ipp-analyse -b jobs --fail-above 10 late.r* 2>err && grep "from 10.0s (the mean of 3 runs, from 9.90s to 10.1s) to 12.0s" err &&
	rm jobs/b.r1 && refused 1 "one run of the baseline has ranks 0-1, but another has rank 0" -b jobs --fail-above 10 late.r*
'
check 'runs of different commands are parts of the work, and are added' '
	mkdir suite next && for part in 1:100 2:9000; do
		process s$part 1 ",command=app ${part%:*}" "main ${part#*:}" >suite/$part && process n$part 1 ",command=app ${part%:*}" "main $((${part#*:} * 2))" >next/$part || exit
	done &&
	exits 3 ipp-analyse -b suite --fail-above 10 next 2>err && grep "from 45.5s to 91.0s" err &&
	refused 1 "holds 2 runs and the inputs 1 run, which are no repeats" -b suite --fail-above 10 next/1:100 &&
	echo "f 5" >folded && refused 1 "adds up 2 profiles and the new run 1" -b folded -b folded --fail-above 10 folded
'
check 'no baseline is replaced by the report' 'refused 1 "folded: is an input" -b old -b folded -o folded old'
finish
