#!/bin/sh
# Other tools read ipp's exports, and ipp reads their profiles, with the same totals.
# tags: parallel sanitized
. "$(dirname "$0")/exchange.sh"

dump '!process=pid=7,program=app,mpi-rank=2' "$CPU" "$HEAP" '!warning=Take care.' '!labels=thread=1,thread-name=app' \
	'main;solve;_Z3dotIdEvv 200 0 0 0' 'main;solve;step;solve 50 0 0 0' 'main;read;malloc 30 3,900 3,500 1,100' >all
build_work work -no-pie || exit

# pprof_row NAME ARGUMENT...: flat and cum, as go's pprof gives them.
pprof_row() {
	pprof_name=$1
	shift
	go tool pprof -top -nodefraction=0 "$@" | awk -v name="$pprof_name" '$6 == name || $7 == name { print $1, $4 }'
}

# annotated NAME ARGUMENT...: the first event, as callgrind_annotate gives it.
annotated() {
	annotated_name=$1
	shift
	callgrind_annotate --threshold=100 --auto=no "$@" 2>annotate.err | awk -v name="$annotated_name" 'index($0, name) { gsub(",", ""); print $1; exit }' &&
		[ ! -s annotate.err ]
}

check 'callgrind_annotate gives the own and cumulative costs, with recursion counted once' '
	ipp-analyse --callgrind -o out all && same 1400000000 "$(annotated "PROGRAM TOTALS" out)" && same 250000000 "$(annotated :solve out)" &&
	same 1000000000 "$(annotated ":void dot<double>()" out)" && same 1250000000 "$(annotated :solve --inclusive=yes out)" &&
	same 1400000000 "$(annotated :main --inclusive=yes out)" && refused 1 "maxima" --callgrind -r MEM_MAX all &&
	ipp-analyse --callgrind -b all all >out && same 250000000 "$(annotated :solve --show=Baseline out)"
'
check 'and the lines of a real run' '
	ipp -q -mp -pp -o work.gz ./work 200 && ipp-analyse --callgrind -r MEM_TOTAL work.gz >out && same 4050 "$(annotated "PROGRAM TOTALS" out)" &&
	callgrind_annotate out | grep "4,000 .*the allocation"
'
check 'difffolded input is refused, but a name may end in a number' '
	lines "main;a 10 12" "main;b 3 0" >two && refused 1 "two: .*two counts" two && refused 1 "two counts" --salvage two &&
	lines "main;step 1 12" "main;b 3" >one && folds_to "$(lines "main;b 3" "main;step 1 12")" one
'
check 'a merged dump remembers that an input was imported' '
	lines "main;a 10" >foreign && ipp-analyse --merge -o merged foreign && ipp-analyse --merge merged | cmp - merged &&
	same "$(ipp-analyse --summary foreign)" "$(ipp-analyse --summary merged)"
'
check '--pprof has the build ids' '
	exports_id "$(build_id work)" work.gz
'
check_full "go's pprof gives the same costs, for every counter" '
	ipp-analyse --pprof -o out.pb.gz all && same "250ms 1250ms" "$(pprof_row solve -unit=ms out.pb.gz)" &&
	same "1000ms 1000ms" "$(pprof_row "dot<double>()" -unit=ms out.pb.gz)" && same "900B 900B" "$(pprof_row read -alloc_space out.pb.gz)" &&
	same "1 1" "$(pprof_row read -inuse_objects out.pb.gz)" && go tool pprof -tags out.pb.gz | grep "app#1" &&
	ipp-analyse --pprof -o real.pb.gz work.gz && ticks=$(own solve -r PERF_TICKS work.gz) &&
	go tool pprof -raw real.pb.gz | grep "/work $(build_id work)" &&
	pprof_row solve -sample_index=samples real.pb.gz | grep "^$ticks " && same "0 4050B" "$(pprof_row main -alloc_space -unit=B real.pb.gz)" &&
	ipp-analyse --pprof --ignore dot all >less.pb.gz && ipp-analyse --pprof -b all less.pb.gz >change.pb.gz &&
	same "0 -1000ms" "$(pprof_row solve -unit=ms change.pb.gz)"
'
check_full "what go's pprof writes is read with its totals" '
	go tool pprof -proto -output again.pb.gz out.pb.gz && folds_to "$(ipp-analyse --folded all)" again.pb.gz &&
	go tool pprof -proto -alloc_space -output heap.pb.gz "$SEEDS/gperftools/heap" && same 9000 "$(own ".*" -r MEM_TOTAL heap.pb.gz)"
'
check 'profile.proto comes back with every counter, its labels, lines and notes' '
	ipp-analyse --pprof -o out.pb.gz all && gzip -t out.pb.gz &&
	for counter in PERF_TICKS MEM_TOTAL MEM_MAX MEM_LIVE; do
		folds_to "$(ipp-analyse --folded -r $counter --by rank,thread all)" -r $counter --by rank,thread out.pb.gz || exit
	done && ipp-analyse out.pb.gz | grep "^Note: Take care" && ipp-analyse --pprof -r MEM_TOTAL work.gz >real.pb.gz &&
	folds_to "$(ipp-analyse --folded -r MEM_TOTAL --by function,line work.gz)" --by function,line real.pb.gz
'
check 'folded stacks are read as people save them' '
	wanted=$(sort "$SEEDS/folded/stacks") && folds_to "$wanted" "$SEEDS/folded/stacks" &&
	{ printf "\357\273\277# by hand\r\n\r\n" && sed "s/ \([0-9]*\)\$/\t\1 \r/; G" "$SEEDS/folded/stacks"; } | gzip | folds_to "$wanted" &&
	{ yes frame | head -n 20000 | tr "\n" ";" && printf "leaf 3"; } >deep && same 3 "$(own leaf deep)"
'
check "perf script's fields, inlined frames, events and losses are read" '
	folds_to "$(lines "thread cc1[200];parse 2" "thread worker 1[101];[unknown];do_exit 1" "thread worker 1[101];main;solve(int, char);square 1")" \
		--by thread --inlines "$SEEDS/perf/script" 2>err && grep "4 events of perf were lost" err &&
	sed "s/\$/\r/" "$SEEDS/perf/script" | folds_to "parse 17" -r page_faults
'
# agrees_with_perf OPTION...
agrees_with_perf() {
	perf record -q -N -e cpu-clock:u -c 2000000 -o perf.data "$@" ./work 200 && perf script -i perf.data >perf.txt &&
		perf report -i perf.data --stdio -q -n --no-children -g none --sort comm,dso,sym >perf.report &&
		same "$(awk '$NF == "solve" { print $1, $2, $3, $4, $6 }' perf.report)" \
			"$(squeezed --flat -c --by process,object,function perf.txt | awk '$NF == "solve" { print $2, $6, $7, $8, $9 }')" &&
		between 20 10000 "$(own solve perf.txt)" && same "$(awk '{ sum += $2 } END { print sum }' perf.report)" "$(own ".*" perf.txt)"
}
if perf record -q -N -e cpu-clock:u -o perf.data true >/dev/null 2>&1; then
	check "a real run of perf has perf report's totals" 'agrees_with_perf && agrees_with_perf -g && ipp-analyse --folded perf.txt | grep "main;solve "'
else
	skip "a real run of perf has perf report's totals" 'perf record is not allowed here'
fi
check "real profiles of gperftools have its pprof's totals" '
	LD_PRELOAD=libprofiler.so.0 CPUPROFILE=cpu.prof ./work 300 && google-pprof --text work cpu.prof >theirs &&
	same "$(awk "\$1 == \"Total:\" { print \$2 }" theirs)" "$(own ".*" cpu.prof)" && between 5 1000 "$(own solve cpu.prof)" &&
	same "$(awk "\$6 == \"solve\" || \$6 == \"spend\" || \$6 == \"prepare\" { sum += \$1 } END { print sum }" theirs)" "$(own "main;(solve|prepare)" cpu.prof)" &&
	LD_PRELOAD=libtcmalloc.so.4 HEAPPROFILE=h ./work 0 && google-pprof --text --show_bytes --alloc_space work h.0001.heap >theirs &&
	same "$(awk "\$1 == \"Total:\" { print \$2 }" theirs)" "$(own ".*" -r MEM_TOTAL h.0001.heap)" &&
	same 4000 "$(own "main;solve" h.0001.heap)" && same 50 "$(own "main;prepare" -r MEM_TOTAL h.0001.heap)" && same 0 "$(own prepare h.0001.heap)"
'
check 'a sampled heap is scaled up, and a rebuilt program gives no names' '
	sed "s,heapprofile,heap_v2/5000," "$SEEDS/gperftools/heap" >sampled && same 7909 "$(own "@.app.0x1010." sampled 2>err)" && grep "is an estimate" err &&
	touch -d yesterday h.0001.heap && same 0 "$(own solve h.0001.heap 2>err)" && grep "work has changed" err
'
check "a real gmon.out has gprof's calls and times" '
	build_work counted -pg && ./counted 400 && gprof -b -p counted >theirs && cat theirs &&
	for name in solve prepare; do
		same "$(awk -v name=$name "\$NF == name { print \$4 }" theirs)" "$(own $name -r CALLS --binary counted gmon.out)" &&
		share=$(squeezed --flat --binary counted gmon.out | awk -v name=$name "\$NF == name { print \$2 + 0 }") &&
		between -2 2 "$(awk -v name=$name -v ours="$share" "\$NF == name { print \$1 - ours }" theirs)" || exit
	done &&
	total=$(ipp-analyse --json --binary counted gmon.out | python3 -c "import json, sys; s = json.load(sys.stdin)[\"summary\"]; print(s[\"total_counts\"] * s[\"tick_period\"])") &&
	between -0.011 0.011 "$(awk -v ours="$total" "\$1 ~ /^[0-9.]+\$/ { last = \$2 } END { print last - ours }" theirs)" &&
	refused 1 "with --binary" gmon.out && refused 1 "work is not the program" --binary work gmon.out
'
check 'time is shared among callers by their calls, also through a cycle' '
	gcc -nostdlib -static -Wl,-Ttext=0x10000,--build-id=none,-z,noexecstack -o tiny "$SEEDS/gmon-program.s" &&
	has_line "400ms 57.14% 57.14% 400ms 57.14% 40 10.0ms 10.0ms kernel" --flat --binary tiny "$SEEDS/gmon/cycle" &&
	lines "peek kernel" | squeezed --interactive --binary tiny "$SEEDS/gmon/cycle" >out &&
	same "$(lines "300ms 42.86% from step" "100ms 14.29% from solve")" "$(tail -n 2 out)" &&
	has_line "0 0.00% 0.00% 700ms 100.00% - - - _start" --flat --sort total --binary tiny "$SEEDS/gmon/cycle"
'
check 'an import claims no more than it knows' '
	lines "a;b 1.00" >one && has_line "SAMPLES 1 in 1 sample" --summary one && lines "a 1.01" | refused 1 "not a whole number" &&
	squeezed --summary one | grep "^Losses unknown" && squeezed --summary "$SEEDS/perf/script" >out &&
	grep "^Losses at least 4 events lost" out && grep -x "Duration unknown" out &&
	ipp-analyse --list solve "$SEEDS/perf/script" | grep "perf script prints them with -F +srcline" &&
	cp tiny older && touch -r "$SEEDS/gmon/cycle" older &&
	ipp-analyse --list kernel --binary older "$SEEDS/gmon/cycle" | grep "none are read from .*gmon.out"
'
check "adding up gperftools' heap profiles, which may overlap, is noted" '
	heap=$SEEDS/gperftools/heap && same 18000 "$(own ".*" -r MEM_TOTAL "$heap" "$heap" 2>err)" && same 1 "$(grep -c "are added up" err)" &&
	same 0 "$(ipp-analyse --flat -b "$heap" "$heap" "$SEEDS/gperftools/cpu" | grep -c "are added up")"
'
check 'damage is refused with the file, the place and the cause, or salvaged' '
	lines "a;b 1" "a;c" >bad && refused 1 "bad: line 2: .*its count (read as folded" bad && folds_to "a;b 1" --salvage bad &&
	lines "a -1" >bad && refused 1 "not a whole number" bad && lines "a 9223372036854775807" >bad && refused 1 "too large" bad &&
	head -c 130 "$SEEDS/perf/script" >bad && refused 1 "bad: line 4: truncated" bad &&
	head -c 100 "$SEEDS/gperftools/cpu" >bad && refused 1 "bad: byte 96: truncated" bad && same 5 "$(own ".*" --salvage bad)" &&
	head -n 3 "$SEEDS/gperftools/heap" >bad && refused 1 "bad: line 3: truncated" bad &&
	zcat out.pb.gz | head -c 300 >bad && refused 1 "bad: byte [0-9]*: truncated" bad &&
	ipp-analyse --pprof -b all all >bad && refused 1 "is negative" bad &&
	head -c 100 "$SEEDS/gmon/cycle" >bad && refused 1 "bad: byte [0-9]*: truncated" --binary tiny bad
'
check 'input beyond the limits is refused' '
	{ yes f | head -n 100001 | tr "\n" ";" && echo "g 1"; } >bad && refused 1 "deeper than 100000" bad &&
	{ head -n 2 "$SEEDS/perf/script" && yes "10 f (x)" | head -n 100001; } >bad && refused 1 "deeper than 100000" bad &&
	{ head -n 1 "$SEEDS/gperftools/heap" && printf "1: 1 [1: 1] @" && yes " 0x1" | head -n 100001 | tr -d "\n"; } >bad && refused 1 "deeper than 100000" bad &&
	{ zcat out.pb.gz && head -c 50000000 /dev/zero; } | gzip >bad && refused 1 "expands more than" bad
'
finish
