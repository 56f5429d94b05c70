#!/bin/sh
# perf script's optional fields and records, gmon.out from other linkers, and folded stacks that could mislead.
# tags: parallel sanitized
. "$(dirname "$0")/exchange.sh"
RECORDS=$SEEDS/perf/records

check "perf script's source lines, flags and records are read, and so are threads with odd names" '
	wanted=$(lines "thread #queue 1[101];main;solve(int, char) app.c:12;square square.h:3 1" "thread [102];refine mesh.c:7 2") &&
	folds_to "$wanted" --by thread,function,line --inlines "$RECORDS" &&
	sed "s/\$/\r/" "$RECORDS" | folds_to "$wanted" --by thread,function,line --inlines &&
	folds_to "clear_user 17" -r PAGE_FAULTS "$RECORDS" && exports_id 0123abcd "$RECORDS"
'
check 'a thread whose name begins with # may have every sample' '
	lines "#queue 41 1.000001: 5000 cpu-clock: 401130 hot+0x10 (/opt/none/app)" >one && cat one one | folds_to "hot 2"
'
check 'a frame without its object is refused unless its source line says that it was inlined' '
	head -n 4 "$RECORDS" >bad && refused 1 "bad: line 4: .*neither a sample nor a frame" bad &&
	sed 5d "$RECORDS" >bad && refused 1 "bad: line 5: this line or the one before" bad &&
	sed "7a stray text" "$RECORDS" >bad && refused 1 "bad: line 8: neither" bad
'
# samples CYCLES INSTRUCTIONS: twenty samples of each event, with these periods.
samples() {
	for _ in $(seq 20); do
		lines "app 7 1.0: $1 cycles:u: 401130 hot (/opt/none/app)" "app 7 1.0: $2 instructions:u: 401130 hot (/opt/none/app)"
	done
}
check 'samples without periods make no ratio, even after a merge or an export' '
	samples 1000 3000 >with && samples "" "" >without && squeezed --flat with | grep " 3.00 hot" &&
	ipp-analyse --merge -o merged without && ipp-analyse --pprof -o out.pb.gz without &&
	for input in without merged out.pb.gz; do
		squeezed --flat $input >out && ! grep IPC out && grep "no periods" squeezed.out && folds_to "hot 20" -r CYCLES_SAMPLES $input || exit
	done && same "$(own hot -r CYCLES with)" "$(own hot -r CYCLES with without)"
'
check "an event's name chooses its samples, which are not compared with its counts" '
	folds_to "hot 20" -r instructions without && folds_to "hot 20" -r CYCLES merged &&
	ipp-analyse --flat -r CYCLES -b without without >out && grep CYCLES_SAMPLES out &&
	refused 1 "CYCLES_SAMPLES measures something else" -r CYCLES -b without with &&
	refused 1 "no counter CYCLES_SAMPLES" -r CYCLES -b with without
'
# reads_as_plain OPTION...: with these options, perf script gives the stacks in the file "plain".
reads_as_plain() {
	perf script -i perf.data "$@" >printed && folds_to "$(cat plain)" --inlines printed
}
# agrees_with_perf OPTION... When perf prints its task events, it may take them out of order and lose the names of
# functions, so only the total is compared then.
agrees_with_perf() {
	perf record -q -N -e cpu-clock:u -c 4000000 -o perf.data "$@" ./threads && perf script -i perf.data >printed &&
		ipp-analyse --folded --inlines printed >plain && between 10 1000 "$(own work printed)" &&
		same "$(perf report -i perf.data --stats | awk '$1 == "SAMPLE" { print $3; exit }')" "$(own ".*" printed)" &&
		perf script -i perf.data -F +misc --show-mmap-events --show-task-events --show-round-events >records &&
		same "$(own ".*" printed)" "$(own ".*" records)" && reads_as_plain --header -F +misc,+pid && reads_as_plain -F +srcline &&
		line=$(grep -n "the loop" "$T/subjects/foreign-threads.c" | cut -d : -f 1) &&
		between 5 1000 "$(own "(work|spin) foreign-threads.c:$line" --inlines --by function,line printed)"
}
if perf record -q -N -e cpu-clock:u -o perf.data true >/dev/null 2>&1; then
	check "a real run of perf has perf report's totals with any of those options" '
		gcc -O0 -g -pthread -o threads "$T/subjects/foreign-threads.c" && agrees_with_perf && agrees_with_perf -g
	'
else
	skip "a real run of perf has perf report's totals with any of those options" 'perf record is not allowed here'
fi
check "the gmon.out of a program that gold linked has gprof's calls" '
	build_work other -pg && build_work golden -pg -fuse-ld=gold && ./golden 0 &&
	same 4 "$(gprof -b -p golden | awk "\$NF == \"solve\" { print \$4 }")" && same 4 "$(own solve -r CALLS --binary golden gmon.out)" &&
	between 1 1000000000 "$(own prepare --binary golden gmon.out)" && exports_id "$(build_id golden)" --binary golden gmon.out &&
	refused 1 "other is not the program" --binary other gmon.out
'
check 'difffolded input is refused also if it has a stack without frames, or is salvaged' '
	refused 1 "two counts" "$SEEDS/folded/two-counts" &&
	lines "main;a 10 12" "main;b 3 0" "main;c" >cut && refused 1 "two counts" --salvage cut &&
	lines "main;a 10 12" "main;b 3 0" "main;c 1" >cut && same 13 "$(own ".*" cut 2>err)" && grep "Most stacks in cut end in two numbers" err &&
	lines "main;step 1 12" "main;b 3" "404 1" >fine && same 16 "$(own ".*" fine 2>err)" && ! grep "two numbers" err
'
check 'folded stacks that were skipped as comments are noted' '
	lines "# run; take 2" "main;a 1" >fine && folds_to "main;a 1" fine 2>err && ! grep comments err &&
	lines "#queue;main;a 5" >>fine && folds_to "main;a 1" fine 2>err && grep "skipped as comments (1 in all)" err
'
finish
