#!/bin/sh
# Marked regions are counted exactly, however they end.
. "$(dirname "$0")/regions.sh"

warnings() {
	grep -c '^ipp: warning' err
}

check 'regions nest, and end at IPP_END() or with their scope' '
	fresh && regions "$S/regions" nest && same "$NEST" "$(hits)" && same 0 "$(warnings)"
'
check 'without ipp, and without --regions, the marks do nothing' '
	fresh && for scene in nest jumps unmatched names; do
		"$S/regions" $scene >out 2>err && ipp -q -o run.gz "$S/regions" $scene >>out 2>>err && test ! -s err || exit
	done && exits 1 ipp-analyse --regions run.gz 2>err && grep -F "ipp --regions" err
'
check 'recursion is exact, also beyond the depth that the tree keeps' '
	fresh && same 6765 "$(regions "$S/regions" recurse)" && ipp-analyse --regions run.gz >tree &&
	same "21891 10000 1" "$(cell 1 fib <tree) $(cell 1 descend <tree) $(cell 1 leaf <tree)" &&
	same "$(cell 2 fib <tree)" "$(cell 4 fib <tree)" && grep "^Note: .*2000 deep" tree &&
	ipp-analyse --regions --split-recursion --root fib run.gz >tree &&
	same "1 2 4 8" "$(cell 1 fib <tree | head -n 4 | xargs)" && same 20 "$(cell 1 fib <tree | wc -l)"
'
check 'threads are exact beside dumps and queries, and pthread_exit() ends their regions' '
	fresh && regions "$S/regions" threads && same "threads 1|worker 320|worker;leaf 1600000" "$(hits)" &&
	same 0 "$(warnings)" && ipp-analyse --folded --by thread -r REGION_HITS run.gz >folded &&
	same 320 "$(grep -c "worker;leaf 5000\$" folded)"
'
check 'longjmp() ends the regions that it leaves, inlined or not' '
	fresh && for flags in -O0 "-O2 -D_FORTIFY_SOURCE=2"; do
		cc $flags -D_GNU_SOURCE -I"$TOP" -pthread -o subject "$T/subjects/regions.c" -ldl && regions ./subject jumps &&
		same "jumps 1|jumps;attempt 100|jumps;attempt;inlined 50|jumps;attempt;jumper 50|jumps;attempt;jumper;inlined 50|jumps;leaf 100" "$(hits)" || exit
	done
'
check 'so it does through a buffer that has been saved and copied back' '
	fresh && regions "$S/regions" rejumps &&
	same "leaf 10|pass_on 10|pass_on;jumper 10|pass_on;jumper;inlined 10|pass_on;leaf 10" "$(hits)"
'
check 'so does a jump out of a signal handler that has interrupted the profiler' '
	fresh && regions "$S/regions" timeouts && ipp-analyse --regions run.gz >tree && exits 1 grep Note: tree &&
	same "timeouts 1|timeouts;after 1|timeouts;attempt 300|timeouts;attempt;leaf" "$(hits | sed "s/ [0-9]*\$//")"
'
check 'a region in a signal handler is recorded, or else counted as lost' '
	fresh && regions "$S/regions" handlers >out && read -r leaves alarms <out && same "$leaves" "$(sum run.gz REGION_HITS "leaf\$")" &&
	lost=$(query run.gz REGION_HITS "SELECT ifnull(sum(count), 0) FROM ipp_losses") &&
	same "$alarms" $(($(sum run.gz REGION_HITS "handler\$") + lost))
'
check 'the child of a fork has only its own hits, and without any leaves no dump' '
	fresh && regions "$S/regions" forks && same "err run.gz run.pPID.gz" "$(files)" && same 0 "$(warnings)" &&
	same "forks 1|forks;leaf 1|forks;step 2" "$(hits)" && same "forks;leaf 1|forks;step;leaf 7" "$(hits run.p*.gz)"
'
check 'with -pk it goes on from those of its parent' '
	fresh && regions -pk "$S/regions" forks && for dump in run.p*.gz; do hits "$dump"; done | sort >children &&
	same "forks 1|forks;leaf 1|forks;step 1
forks 1|forks;leaf 2|forks;step 2|forks;step;leaf 7" "$(cat children)"
'
check 'a plugin can be unloaded, and the next one at its address has its own names' '
	fresh && for name in aaa bbb; do
		echo "#include <ipp.h>
		template <int> inline void $name() { IPP_FUNC() IPP_BEGIN(in_$name) }
		extern \"C\" void run() { $name<1>(); }" >plugin.cc &&
		c++ -O1 -shared -fPIC -I"$TOP/lib" -o $name.so plugin.cc || exit
	done && regions "$S/regions" plugins ./aaa.so ./bbb.so ./aaa.so &&
	same "plugins 1|plugins;aaa 2|plugins;aaa;in_aaa 2|plugins;bbb 1|plugins;bbb;in_bbb 1" "$(hits)"
'
check 'unmatched IPP_END()s give one warning, and do not end the regions of their callers' '
	fresh && same alive "$(regions "$S/regions" unmatched)" && same 1 "$(warnings)" && grep -F "IPP_END() in stray" err &&
	same "leaf 1|outer 1|outer;leaf 5" "$(hits)" && ipp-analyse --regions run.gz | grep "^Note: .*IPP_END"
'
check 'a missing ipp_region_end() is said, at the end of a thread or of the program' '
	fresh && for where in thread exit; do
		regions "$S/regions" unended $where && same 1 "$(warnings)" && grep "region .$where. was never ended" err &&
		ipp-analyse --regions run.gz | grep "^Note: .*never ended" || exit
	done && exits 143 ipp --regions -o run.gz "$S/regions" unended signal 2>err && same 0 "$(warnings)"
'
check 'names made at run time are copied, and any text will do' '
	fresh && regions "$S/regions" names && ipp-analyse --regions --sort hits run.gz >list &&
	same 1000 "$(grep -c "^ *3 .* level [0-9]" list)" && same 3000 "$(cell 1 leaf <list)" &&
	same 2 "$(cell 1 "(unnamed)" <list)" && grep -F "a(b)=(c)+1 %41??[31m" list && grep -E " x{1023}( |\$)" list &&
	same 1 "$(warnings)" && ipp-analyse --groups run.gz >groups && same "3 3" "$(cell 1 coarse <groups) $(cell 1 io <groups)"
'
check 'times are those of the clock, also in regions that are open at exit' '
	fresh && regions "$S/regions" times >real && read -r outer inner <real && ipp-analyse --regions run.gz >tree &&
	near "$outer" "$(cell 2 outer <tree)" && near "$inner" "$(cell 2 inner <tree)" &&
	near "($outer + $inner)" "$(cell 4 outer <tree)" && exits 1 grep "~" tree
'
# If the kernel pre-empts the subject, the region really does take longer, so the best of a few runs counts.
check 'most of the time of an empty region is taken off, and it is flagged' '
	fresh && for try in 1 2 3 4 5 6 7 8; do
		regions "$S/regions" empty && ipp-analyse --regions run.gz >tree && grep "leaf  (too small to measure)" tree &&
			[ "$(sum run.gz REGION_TIME)" -lt $(($(sum run.gz REGION_OVERHEAD) / 2)) ] && exit
	done; false
'
check 'the work of a short region does not spill into the one around it' '
	fresh && for try in 1 2 3 4 5 6 7 8; do
		regions "$S/regions" kernels && between 92 100 "$(share run.gz REGION_TIME "kernel\$")" && exit
	done; false
'
check 'a reset and a pause leave out hits and time, but regions still match' '
	fresh && regions "$S/regions" pauses && same "outer;leaf 2|outer;unseen;leaf 1" "$(hits)" && same 0 "$(warnings)" &&
	between 1 200e6 "$(sum run.gz REGION_TIME)"
'
check 'the program can ask for the profiler and for a region' '
	fresh && same "present 1|leaf 1 20 1|fib 1 177 1|lea 0 0 1|cut 1 \"Regions\"" \
		"$(regions "$S/regions" queries leaf fib lea | tr "\047" \" | paste -s -d "|")" &&
	same "present 1|leaf 0 0 1|cut 0 \"\"" "$(ipp -q -o run.gz "$S/regions" queries leaf | tr "\047" \" | paste -s -d "|")" &&
	same "present 0|leaf 0 0 1|cut 0 \"\"" "$("$S/regions" queries leaf | tr "\047" \" | paste -s -d "|")"
'
# Takes the times out of a report, and sorts it. Each report refines the library's estimate of the clock's rate, which
# may change the last digit of a time and so the order of the rows.
outline() {
	sed -E 's/~?[0-9.]+([num]?s|%)|~0| 0 //g; s/  \(too small.*//; /^A time with/d; s/ +/ /g' | sort
}
check 'it reads the reports that ipp-analyse prints' '
	fresh && kind=0 && for options in --regions "--regions --sort self" "--regions --sort total" "--regions --sort hits" --groups; do
		regions "$S/regions" reports $kind nest >own && grep -E " (leaf|amg)" own && exits 1 grep fib own &&
		same "$(ipp-analyse $options --root nest run.gz | outline)" "$(outline <own)" && kind=$((kind + 1)) || exit
	done
'
check '--regions-report prints the tree at exit, even with -q' '
	fresh && ipp -q --regions-report -o run.gz "$S/regions" nest >out 2>err && test ! -s out &&
	same "$(ipp-analyse --regions run.gz)" "$(sed "1s/^ipp: regions\[[0-9]*\]: //" err)" &&
	ipp -q --regions-report -o run.gz "$S/regions" names 2>&1 | grep -c " level " >count && same 1000 "$(cat count)"
'
check 'allocations and samples are split by region' '
	fresh && regions -pp -mp "$S/regions" labels && ipp-analyse --folded --by region -r MEM_TOTAL run.gz >folded &&
	same "1020 300" "$(for path in setup setup/grid; do
		grep -E "^\[?(region )?$path\]?;.*labels" folded | awk "{ n += \$NF } END { print n }"; done | xargs)" &&
	ipp-analyse --folded --by region -r PERF_TICKS run.gz >folded &&
	between 62 88 "$(awk "{ all += \$NF } /setup\\/grid/ { n += \$NF } END { print 100 * n / all }" folded)" &&
	ipp-analyse --regions run.gz >tree && same 1 "$(cell 1 grid <tree)"
'
check 'without memory the program goes on, and each hit is counted or said to be lost' '
	fresh && request=0 && while request=$((request + 1)) && rm -f failed run.gz &&
		{ FAIL_FROM=$request FAIL_TO=$request LD_PRELOAD=$BUILD/t/faults/libipp.so IPP_OPTIONS="--regions -q -o run.gz" \
			"$S/regions" nest || exit; } && [ -e failed ]; do
		[ "$NEST" = "$(hits)" ] || ipp-analyse --regions run.gz | grep "^Note: .*memory" || exit
	done && between 10 500 $request
'
finish
