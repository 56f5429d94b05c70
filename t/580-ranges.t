#!/bin/sh
# --from and --to give the profile of a part of a run, and the times survive merging and the database.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"

TIMED="$CPU,timed=1
!counter=name=MEM_LIVE,unit=bytes,timed=1
!counter=name=MEM_PEAK,unit=bytes"

# two_phases RUN START [FACT...]: a run of 4.8 s; START is in units of 1.28 s. setup takes memory, which it gives back during loop.
two_phases() {
	run_id=$1 run_start=$(($2 * 1280000000))
	shift 2
	dump "!process=run=$run_id,pid=$run_id,program=app,end=exit,start-ns=$run_start,duration-ns=4800000000" \
		"!time-axis=start-ns=$run_start,width-ns=160000000,bins=30" "$TIMED" \
		"main;setup 10 1,100,900 9,900" "main;loop 30 3,300,300" "!times=0 0:9:900;20 10:10;20:10;29 25" "$@"
}
two_phases 1 1000 >run && two_phases 2 5001 >later || exit 1

for property in ranges merging database; do
	check "random jobs: $property" "python3 \"\$T/unit/analyse-times.py\" $property"
done
check_full 'the same for many more' 'mkdir more && cd more && for property in ranges merging database; do
	python3 "$T/unit/analyse-times.py" $property 45 || exit; done'
check 'a time may have any unit, and the report says which range was used' '
	for time in 1.55 1.6S 1650ms .026m 0.00044H 33%; do folds_to "main;setup 10" --to $time run || exit; done &&
	has_line "PERF_TICKS: 100ms in all" --flat --from 1.55 --to 3.4 run &&
	grep -Fx "Note: This is only the time from 1.6s to 3.4s of a run of 4.8s." squeezed.out &&
	folds_to "main;loop 30" --from 1 --to 2h run
'
check 'a range that is wrong, or a counter without times, is refused' '
	refused 2 "not a time" --from 1,5 run && refused 2 "not a time" --to -1 run && refused 2 "more than the whole" --to 101% run &&
	refused 2 reversed --from 2 --to 1 run && refused 2 empty --to 0 run && refused 2 twice --to 1 --to 2 run &&
	refused 1 "run: .*reversed" --from 3 --to 10% run && refused 1 "run: .*outside the run, which took 4.8s" --from 5 run &&
	refused 1 "run: .*empty.*160ms" --from 1.59 --to 1.61 run && refused 2 "whole run" --value peak --to 1 run &&
	refused 1 "mem_peak is known only for the whole run" -r mem_peak --to 1 run
'
check 'an input without a time axis is named, and a database of it has no times' '
	lines "main 1" >folded && for other in "$T/formats/v1/run.gz" folded; do
		refused 1 "$other has no time axis" --from 1 run "$other" && refused 1 "$other has no time axis" --timeline "$other" || exit
	done &&
	ipp-analyse --merge -o mixed run folded && refused 1 "mixed has no time axis" --to 1 mixed &&
	ipp-analyse --db mixed.db run folded && selects "0|0" mixed.db "SELECT count(*), (SELECT count(*) FROM ipp_times) FROM ipp_axis"
'
check 'separate runs, and a baseline, each count from their own start' '
	folds_to "main;setup 20" --to 1 run later && folds_to "" --from 1 -b later run &&
	ipp-analyse --merge -o both run later && folds_to "main;loop 60" --from 25% both
'
check 'every report copes with a stack that has shrunk, and none shows a figure of the whole run' '
	folds_to "$(lines "main;loop 300" "main;setup -800")" -r MEM_LIVE --from 1 run &&
	has_line "MEM_LIVE: -500B in all; stacks gained 300B and gave back 800B" --flat -r MEM_LIVE --from 1 run &&
	has_line "## Entry 1 (-800 bytes)" --top 1 -r MEM_LIVE --from 1 run &&
	has_line "No longer leaked: 800 bytes in 8 blocks" --leaks --from 1 run &&
	has_line "Duration 3.84s of 4.80s" --summary --from 1 run && exits 1 grep MEM_PEAK squeezed.out &&
	for format in --text --tree --flame "--graph dot" --callgrind --json --timeline --sqlite "--trace json"; do
		ipp-analyse $format -r MEM_LIVE --from 1 run >report && grep -q setup report && grep -q "only the time from" report &&
		exits 1 grep -Ew "nan|inf|MEM_PEAK|Baseline" report || exit
	done &&
	ipp-analyse --db part.db -r MEM_LIVE --from 1 run && selects "-500|6|29" part.db "SELECT total_count, first_bin, last_bin FROM summary, ipp_axis" &&
	refused 1 "no total to compare" -r MEM_LIVE --from 1 -b later --fail-above 5 run
'
check 'the error of the times is given where a range has an edge, and survives a merge' '
	two_phases 1 1000 "!time-error=counter=MEM_LIVE,stack=512,estimated=100" >vague && ipp-analyse --merge -o merged vague &&
	ipp-analyse --flat -r MEM_LIVE --from 1 merged | grep "about 512B of each stack.*100B .* is an estimate" &&
	for options in "--from 1" "-r MEM_LIVE" "-r MEM_LIVE --from 0"; do
		ipp-analyse --flat $options vague >report && exits 1 grep "not timed" report || exit
	done
'
check 'damaged times are refused by file and cause, and only where they are needed' '
	while read -r old new cause; do
		sed "s/$old/$new/" run >bad && refused 1 "bad: line [0-9]*: .*$cause" --to 1 bad && folds_to "$(lines "main;loop 30" "main;setup 10")" bad || exit
	done <<-END
		width-ns=160000000 width-ns=30000000 power of two
		bins=30 bins=2000 1 to 1024 bins
		time-axis other before any time axis
		20:10;29 20:10;30 bins below 30
		20:10;29 5:10;29 rising order
		20:10;29 20:21;29 do not add up
		20:10;29 20:x;29 not of the form
		29.25 29 times of 1 amount are missing
		times=0 times=0*9 more times than amounts
	END
'
check 'what is salvaged keeps adding up, with times that are said to be estimates' '
	sed "/ipp:times/,\$d" run >cut && ipp-analyse --salvage --folded --to 50% cut >first 2>err && grep "time of 200ms .* estimate" err &&
	ipp-analyse --salvage --folded --from 50% cut >second && same "$(lines "main;loop 30" "main;setup 10")" "$(sort first second)"
'
check 'the flat profiles of summed ranks are used for a range only where they are right' '
	python3 "$T/unit/analyse-times.py" job job 66 && ipp-analyse --merge -o job.gz job &&
	has_line "PERF_TICKS: 66.0s in all" --flat --from 1 job.gz &&
	ipp-analyse --stacks --ranks 17 job.gz >report 2>&1 && grep load_table report && exits 1 grep "flat profiles" report &&
	refused 1 "flat profile of the whole run" --imbalance --from 1 job.gz && refused 1 "original dumps" --flat --ranks 3 --from 1 job.gz &&
	ipp-analyse --imbalance --from 1 job >report && grep " 17 .*load_table" report && exits 1 grep compute report
'
check 'the summed ranks of several runs are reported without their times' '
	mkdir again && for dump in job/*; do sed "s/run=/run=f/; s/,pid=/,pid=10/" "$dump" >"again/${dump#*/}" || exit; done &&
	ipp-analyse --merge -o again.gz again && refused 1 "cannot be lined up" --to 1 job.gz again.gz &&
	ipp-analyse --imbalance job.gz again.gz | grep " 17 .*load_table" && ipp-analyse --overview job.gz again.gz | grep "^ *MPI  *49%" &&
	ipp-analyse --db both.db job.gz again.gz && selects "0|0" both.db "SELECT count(*), (SELECT count(*) FROM ipp_axis) FROM ipp_rank_times"
'
check 'ranges that count from different starts are refused or pointed out' '
	refused 2 "partial takes no range" --merge --partial --to 1 job/run.r0 &&
	ipp-analyse --merge --to 1 -o early0 job/run.r0 && ipp-analyse --merge --to 1 -o early1 job/run.r1 &&
	ipp-analyse --flat early0 >report && exits 1 grep "inputs were cut" report &&
	ipp-analyse --merge -o early early0 early1 && ipp-analyse --flat early | grep "Several inputs were cut" &&
	ipp-analyse --flat --jobs 2 early0 early1 | grep "Several inputs were cut" &&
	ipp-analyse --flat early0 job/run.r1 | grep "the others count whole" &&
	ipp-analyse --flat --to 0.5 early0 job/run.r1 >report && exits 1 grep "inputs were cut" report
'
check 'times that belong neither to a process nor to summed ranks are refused' '
	dump "!merged=" "$TIMED" "!time-axis=start-ns=1280000000,width-ns=160000000,bins=30" "main 10" "!times=0" \
		"!process=run=1,pid=1,mpi-rank=0,start-ns=1280000000,duration-ns=4800000000" \
		"!time-axis=start-ns=1280000000,width-ns=160000000,bins=30" >ownerless &&
	for options in "--merge -o remerged" "--to 1" "--timeline --ranks 0"; do
		refused 1 "ownerless: line [0-9]*: a time axis comes before its process or its summed ranks" $options ownerless || exit
	done
'
check 'the times of a real run follow its stacks when frames are hidden' '
	ipp -q -o out.gz python3 -S -c "sum(i for i in range(1000000))" && for options in "" "--inlines --hide ^Py" --native; do
		ipp-analyse --db out.db $options out.gz && sqlite3 out.db "SELECT node_id, labels_id, value FROM ipp_values" >wanted && [ -s wanted ] &&
		sqlite3 out.db "SELECT node_id, labels_id, sum(value) FROM ipp_times GROUP BY 1, 2" | diff wanted - || exit
	done
'
check 'a recorded trace is cut at the ends of the range' '
	ipp-analyse --trace json --from 40% --to 60% "$T/formats/v1/run.trace" >cut.json && python3 -c "
import json
events = [e for e in json.load(open(\"cut.json\"))[\"traceEvents\"] if e[\"ph\"] in \"BE\"]
first, last = events[0], events[-1]
assert (first[\"name\"], last[\"name\"]) == (\"main\", \"main\") and abs(last[\"ts\"] / first[\"ts\"] - 1.5) < 0.01
assert 2 * sum(e[\"ph\"] == \"B\" for e in events) == len(events)"
'
finish
