#!/bin/sh
# The heap is as exact in a busy thread, whose hooks put off their work, as in any other.
# tags: parallel
. "$(dirname "$0")/record.sh"

# charged COUNTER...: a line for each of the subject's takers, with what those counters have for it.
charged() {
	for counter in "$@"; do
		is_max=$([ "$counter" != MEM_MAX ] || echo 1)
		ipp-analyse --folded -r "$counter" out.gz 2>notes | awk -v is_max="$is_max" '
			match($0, /;taker[0-3] /) { i = substr($0, RSTART + 6, 1); sum[i] = !is_max ? sum[i] + $NF : $NF > sum[i] ? $NF : sum[i] }
			END { for (i = 0; i < 4; i++) printf "%.0f\n", sum[i] }' >"$counter.column"
		set -- "$@" "$counter.column" && shift
	done && paste -d " " "$@"
}

check 'totals, live blocks, temporaries and the peak agree with a model, in random runs' '
	for seed in 1 2; do
		ipp -q -mp -o out.gz "$S/busy-heap" alone $seed >model &&
		same "$(cat model)" "$(charged MEM_TOTAL MEM_LIVE MEM_MAX MEM_TEMP MEM_PEAK)" || exit
	done
'
check 'they do when threads take turns, and when one frees what a busy one has just taken' '
	for scene in passes-on interrupted; do
		ipp -q -pp -mp -o out.gz "$S/busy-heap" $scene >model &&
		same "$(cut -d " " -f 1-3 model)" "$(charged MEM_TOTAL MEM_LIVE MEM_MAX)" && exits 1 grep -i lost notes || exit
	done
'
check '500 threads that are busy at once take less than 128 kB each' '
	ipp -q -mp -o out.gz "$S/busy-heap" crowded && same 10000000 "$(sum out.gz MEM_TOTAL ";taker0$")" &&
	between 1 64e6 "$(zcat out.gz | sed -n "s/.*ipp:process=.*max-rss=\([0-9]*\).*/\1/p")"
'
check 'a reset, a snapshot, a fork and a crash each come after the last allocation before them' '
	fresh && exits 134 ipp -q -mp -o out.gz "$S/busy-heap" steered && same "0 110 0 10000" "$(charged MEM_LIVE | xargs)" &&
	same "10 1000" "$(sum snapshot.gz MEM_LIVE taker) $(sum out.p*.gz MEM_LIVE taker)"
'
check 'a large block that is freed before a sleep leaves the timeline at once' '
	ipp -q -mp -o out.gz "$S/busy-heap" frees-and-sleeps && between 1.9e8 1e12 "$(query out.gz MEM_LIVE "SELECT sum(ns * (heap < 1 << 20))
		FROM (SELECT heap, time_ns - lag(time_ns, 1, 0) OVER (ORDER BY time_ns) AS ns FROM ipp_heap_points)")"
'
check 'a peak that is reached before a sleep has its time there' '
	ipp -q -mp -o out.gz "$S/busy-heap" grows-and-sleeps && between 1.9e8 1e12 "$(query out.gz MEM_LIVE "SELECT max(time_ns) -
		(SELECT time_ns FROM ipp_heap_peaks WHERE heap >= 960000) FROM ipp_heap_points")"
'
check 'blocks that are freed past the hooks end when their addresses come back' '
	ipp -q -mp -o out.gz "$S/busy-heap" frees-unseen && same "500000 500 4968 0" "$(charged MEM_TOTAL MEM_LIVE | head -n 2 | xargs)" &&
	same 500 "$(ipp-analyse -r MEM_LIVE --value peak --folded out.gz | sed -n "s/.*;taker0 //p")"
'
check_full 'a thread that is stopped inside a hook holds the others up once at most' '
	timeout 10 ipp -q -mp -o out.gz "$S/busy-heap" stops-the-holder && same 1000 "$(sum out.gz MEM_LIVE taker0)"
'
check 'a failed operator new asks the allocator as often as it does alone, and calls its handler' '
	echo "#include <stdio.h>
		void *__libc_malloc(size_t);
		void *malloc(size_t size) { static int calls; return size == 777 && ++calls % 3 ? (fputc(33, stderr), NULL) : __libc_malloc(size); }" |
		cc -fno-builtin -shared -fPIC -o failing.so -xc - &&
	echo "#include <cstdio>
		#include <new>
		extern \"C\" void *take() { return new char[777]; }
		int main(int argc, char **) {
			try { return !operator new(-argc); } catch (const std::bad_alloc &) { if (!new (std::nothrow) int) return 1; }
			try { take(); } catch (const std::bad_alloc &) { std::fputs(\"thrown\", stderr); }
			std::set_new_handler([] { std::fputs(\"handled\", stderr); });
			return !take();
		}" | g++ -o failing -xc++ - -x none -Wl,--no-as-needed ./failing.so &&
	same "!thrown!handled !thrown!handled" "$(./failing 2>&1) $(ipp -q -mp -o out.gz ./failing 2>&1)" &&
	same "1 777" "$(row out.gz MEM_LIVE take)"
'
finish
