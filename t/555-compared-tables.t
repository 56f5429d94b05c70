#!/bin/sh
# --imbalance, --regions and --groups with a baseline.
# tags: background sanitized
. "$(dirname "$0")/runs.sh"

# ranks STEM SECOND NAME TICKS...: a job with a rank for each number, which `work` costs. NAME costs 1s in rank 0.
ranks() {
	ranks_stem=$1 ranks_second=$2 ranks_name=$3 ranks_at=0
	shift 3
	for ranks_ticks; do
		process "$ranks_stem$ranks_at" "$ranks_second" ",pid=1$ranks_at,mpi-rank=$ranks_at,mpi-size=$#" "main;work $ranks_ticks" \
			"main;even $((100 + 4 * ranks_second * ranks_at))" "main;$ranks_name $((ranks_at ? 0 : 200))" >"$ranks_stem.r$ranks_at" || return
		ranks_at=$((ranks_at + 1))
	done
}

# regions RANK STACK...: a dump of the regions step, solve, io and plot. A stack has its time, hits and overhead.
regions() {
	regions_rank=$1
	shift
	dump "!process=run=$regions_rank,host=h,pid=1,start-ns=1,end=exit,mpi-rank=$regions_rank" \
		"!counter=name=REGION_TIME,unit=nanoseconds,period=1000000" "!counter=name=REGION_HITS,unit=count,period=1" \
		"!counter=name=REGION_OVERHEAD,unit=nanoseconds,period=1000000" \
		"!frame=index=0,kind=region" step@+0 "!frame=index=1,kind=region,groups=math" solve@+0 \
		"!frame=index=2,kind=region,groups=files" io@+0 "!frame=index=3,kind=region,groups=files" plot@+0 \
		"$@"
}

# table ARGUMENT...: the lines of the report that hold figures.
table() {
	squeezed "$@" | grep "^[0-9]"
}

mkdir old new && ranks old/run 1 before 200 1000 && ranks new/run 2 after 580 620 || exit 1

check '--imbalance gives the change of each saving, the largest first' '
	same "$(lines "380ms -1.13s 4.02s +10.0ms 4.40s -1.12s 0 [total]" "100ms -1.90s 3.00s 0 3.10s -1.90s 1 work" \
		"500ms +500ms 500ms +500ms 1.00s +1.00s 0 (new) after" "0 -500ms 0 -500ms 0 -1.00s - (gone) before" \
		"20.0ms +10.0ms~ 520ms +10.0ms 540ms +20.0ms 1 even")" "$(table --imbalance -b old new)" &&
	has_line "100ms -95.0% 3.00s 0 3.10s -38.0% 1 work" --imbalance -D -b old new &&
	has_line "and 3 more; --limit shows them" --imbalance --limit 1 -b old new
'
check 'the jobs may differ in size, be merged or be repeated' '
	mkdir wide && ranks wide/run 3 after 300 300 300 300 && ipp-analyse --merge -o old.gz old &&
	ipp-analyse --imbalance -b old.gz wide | grep "^PERF_TICKS over 4 ranks, and over 2 in the baseline" &&
	has_line "0 -2.00s 1.50s -1.50s 1.50s -3.50s 0 work" --imbalance -b old.gz wide &&
	mkdir again && ranks again/run 9 before 200 1000 &&
	has_line "100ms -1.90s 3.00s 0 3.10s -1.90s 1 work" --imbalance -b old -b again new &&
	has_line "100ms -1.90s 3.00s 0 3.10s -1.90s 1:11 work" --imbalance --by process -b old -b again new
'
check 'a baseline without ranks is refused, and the gate works' '
	process 1 1 "" "main 5" >serial && refused 1 "the baseline tells no ranks apart" --imbalance -b serial new &&
	mkdir slow && ranks slow/run 4 after 900 900 && exits 3 ipp-analyse --imbalance -b old --fail-above 10 slow
'
check '--regions matches rows by their path, and gives each change' '
	regions 0 "step@+0 100 10 0" "step@+0;solve@+0 500 20 0" "step@+0;io@+0 50 5 0" "io@+0 7 1 0" >a0 &&
	regions 0 "step@+0 100 10 0" "step@+0;solve@+0 480 40 0" "step@+0;plot@+0 300 1 0" "io@+0 9 1 20" >b0 &&
	has_line "Regions: 889ms in all, 657ms in the baseline, +232ms" --regions -b a0 b0 &&
	same "$(lines "10 0 100ms 0 880ms +230ms step" "1 +1 300ms +300ms 300ms +300ms plot (new)" "0 -5 0 -50.0ms 0 -50.0ms io (gone)" \
		"40 +20 480ms -20.0ms 480ms -20.0ms solve" "1 0 9.00ms +2.00ms~ 9.00ms +2.00ms~ io")" "$(table --regions -b a0 b0)" &&
	ipp-analyse --regions -b a0 b0 | grep "ms    plot"
'
check 'its options apply to both runs' '
	same "$(lines "40 +100.0% 480ms -4.0% 480ms -4.0% solve" "3 rows are left out.")" "$(table --regions --sort hits --limit 1 -D -b a0 b0)" &&
	same "step plot io solve out." "$(table --regions --min-percent 5 -b a0 b0 | sed "s/ (.*//; s/.* //" | xargs)" &&
	same "0 -1 0 -300ms 0 -300ms plot (gone)" "$(table --regions --root plot -b b0 a0)" &&
	refused 1 "no region is called none" --regions --root none -b a0 b0 && refused 1 "serial.*REGION_TIME" --regions -b serial b0 &&
	exits 3 ipp-analyse --regions -b a0 --fail-above 10 b0
'
check '--groups has the changes, and the spread over the ranks of each run' '
	regions 1 "solve@+0 100 1 0" >a1 && regions 1 "solve@+0 400 1 0" >b1 && squeezed --groups --sort self -b "a?" b0 b1 >out && cat out &&
	grep -Fx "41 +20 880ms +280ms 880ms +280ms math" out &&
	sed -n "/ranks in the new run/,/baseline/p" out | grep -Fx "400ms 1 440ms 480ms 0 80.0ms math" &&
	sed -n "/ranks in the baseline/,\$p" out | grep -Fx "100ms 1 300ms 500ms 0 400ms math"
'
finish
