#!/bin/sh
# The library records when each amount came about, in bounded memory.
. "$(dirname "$0")/timed.sh"

# by_phase COUNTER PATTERN: the three phases of the scene "resources".
by_phase() {
	echo "$(within "" 0.2 "$@") $(within 0.2 0.5 "$@") $(within 0.5 "" "$@")"
}

check 'rare allocations, mappings and descriptors have their exact times, across sleeps' '
	fresh && ipp -q -mp --mmap -fd -o out.gz "$S/timed" resources && exits 1 zgrep -q time-error out.gz &&
	same "10000 20000 40000" "$(by_phase MEM_TOTAL use_resources)" && same "5242880 0 -5242880" "$(by_phase MEM_LIVE ";resources;take")" &&
	same "40960 81920 163840" "$(by_phase MMAP_LIVE use_resources)" && same "10 20 40" "$(by_phase FD_LIVE use_resources)"
'
check 'a slow leak among millions of blocks is in its own half, and the error is stated' '
	ipp -q -mp -o out.gz "$S/timed" churns && leaked=$(sum out.gz MEM_LIVE ";drip") && between 100 5000 "$leaked" &&
	same "0 $leaked" "$(within "" 0.5 MEM_LIVE ";drip") $(within 0.5 "" MEM_LIVE ";drip")" &&
	same 524288 "$(field out.gz time-error=counter=MEM_LIVE stack)"
'
check 'more stacks than it can hold are thinned: ranges still add up, are nearly right, and say so' '
	middle=$(ipp -q -fd --no-checkpoint -o out.gz "$S/timed" diverse)ms &&
	first=$(within "" $middle FD_USED ";early;") && stray=$(sum_folded ";late;") && second=$(within $middle "" FD_USED ";late;") &&
	same "200000 100000" "$((first + $(sum_folded ";early;"))) $((second + stray))" &&
	between 199900 200000 "$first" && between 99900 100000 "$second" && between 1 15 "$(field out.gz time-error=counter=FD_USED stack)"
'
# What is given the time of a neighbour across the edge of a subtree varies as a waiting time does, around the stated error.
check 'the heap of so many stacks is nearly right too, and none is put before it first allocated' '
	middle=$(ipp -q -mp -o out.gz "$S/timed" diverse heap)ms && error=$(field out.gz time-error=counter=MEM_TOTAL stack) &&
	between $((20000000 - 12 * error)) 20e6 "$(within "" $middle MEM_TOTAL ";early;")" && between 0 200000 "$(sum_folded ";late;")"
'
check 'a stack that grows in a burst is within the stated error, though no scan sees it' '
	middle=$(ipp -q -mp -o out.gz "$S/timed" holds-briefly)ms && same 524288 "$(field out.gz time-error=counter=MEM_LIVE stack)" &&
	between $((8000000 - 524288)) 8000000 "$(within "" $middle MEM_LIVE ";fills")"
'
check 'sampled time of two threads over 48 hours has at most 1024 bins, and its halves' '
	fresh && (fast 86400 "-pp -pr --frequency 1000 --no-checkpoint" shifts 2) && between 512 1024 "$(field out.gz time-axis bins)" &&
	for counter in PERF_TICKS WALL_TICKS; do
		same $(sum out.gz $counter) $(($(within "" 24h $counter) + $(within 24h "" $counter))) &&
		between 100 1e9 "$(within 1h 22h $counter ";early;")" && same 0 "$(sum_folded ";late;")" &&
		between 100 1e9 "$(within 28h 47h $counter ";late;")" && same 0 "$(sum_folded ";early;")" || exit
	done
'
check_full 'it takes under 8 MB, also over days in which every bin has new stacks' '
	fresh && (fast 100000 "-fd --no-checkpoint" diverse) && with=$(field out.gz process max-rss) && between 64 1024 "$(field out.gz time-axis bins)" &&
	(fast 100000 "-fd --igprof -z" diverse) && between 5e6 8e6 $((with - $(field out.gz process max-rss)))
'
check 'a forked child has an axis of its own, except under -pk' '
	fresh && ipp -q -o out.gz sh -c "sleep 0.3; (i=0; while [ \$i -lt 50000 ]; do i=\$((i + 1)); done; :); :" &&
	child=$(zgrep -l "program=sh" out.p*.gz) && between 0.29e9 1e10 $(($(field $child time-axis start-ns) - $(field out.gz time-axis start-ns))) &&
	fresh && ipp -q -pk -o out.gz sh -c "(i=0; while [ \$i -lt 50000 ]; do i=\$((i + 1)); done; :); :" && exits 1 zgrep -qE "ipp:time|timed=" out.p*.gz &&
	between 1 1e9 "$(sum out.p*.gz PERF_TICKS)"
'
finish
