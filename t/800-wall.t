#!/bin/sh
# The wall clock: where threads wait, with waiting apart from computing. A tick is 5 ms.
. "$(dirname "$0")/sampling.sh"

check 'a second of sleep and one of computing are told apart, and the thread that joins waits for both' '
	took=$(ipp -pr -pp -o halves.gz "$S/waits" halves) &&
	near 5 200 "$(in_state waiting halves.gz WALL_TICKS "^clone3?;.*;sleeper;sleeps;.*nanosleep$")" &&
	near 5 200 "$(in_state user halves.gz WALL_TICKS ";sleeper;computes")" &&
	near 3 $((took / 5)) "$(sum halves.gz WALL_TICKS ";sleeper")" &&
	near 3 $((took / 5)) "$(in_state waiting halves.gz WALL_TICKS "^_start;.*;halves;.*join")" &&
	near 5 200 "$(sum halves.gz PERF_TICKS)" && same 0 "$(in_state waiting halves.gz PERF_TICKS)"
'
check 'waits that are shorter than a tick add up' '
	idle=$(ipp -pr -o out.gz "$S/waits" alternating) &&
	near 8 $((idle / 5)) "$(in_state waiting out.gz WALL_TICKS)" && between 85 1e9 "$(sum out.gz WALL_TICKS ";naps;")"
'
check 'time in the queue for a CPU is not charged to the next sleep' '
	ipp -pr -o out.gz "$S/waits" crowded && between 37 48 "$(sum out.gz WALL_TICKS ";crowded;sleeps;")" &&
	between 70 1e9 "$(in_state waiting out.gz WALL_TICKS ";computes;.*\[waiting for a CPU\]$")"
'
check 'and after sched_yield it is charged to that' '
	ipp -pr -o out.gz "$S/waits" yielding && all=$(in_state waiting out.gz WALL_TICKS "^_start") &&
	between $((all * 3 / 4)) "$all" "$(sum out.gz WALL_TICKS ";yielding;yields;[_a-zA-Z]*sched_yield;\[waiting for a CPU\]$")" &&
	between 60 1e9 "$all"
'

finds_callers() {
	ipp -pr -o out.gz "$S/$1" frames &&
		between 34 50 "$(sum out.gz WALL_TICKS "^_start;.*;frames;(jumper;)?with_buffer;[_a-zA-Z]*poll")" &&
		for function in with_alloca with_alignment by_pointer; do
			between 16 26 "$(sum out.gz WALL_TICKS "^_start;.*;frames;$function;[_a-zA-Z]*poll")" || return
		done
}
check 'stacks are right without frame pointers' 'finds_callers waits'
check 'and with them, although the kernel does not tell their value' 'finds_callers waits-O2 && finds_callers waits-O0'

check 'a forked child is watched too' '
	fresh && ipp -pr -o out.gz "$S/waits" forking && between 36 50 "$(sum out.p*.gz WALL_TICKS ";forking;sleeps;")"
'
if [ "$(uname -m)" = x86_64 ]; then
	check 'a wait inside clone(), which has no unwind tables there, has its callers' '
		ipp -pr -o out.gz "$S/waits" spawning && between 40 1e9 "$(sum out.gz WALL_TICKS "^_start;.*;spawning;posix_spawn")"
	'
else
	skip 'a wait inside clone(), which has no unwind tables there, has its callers' 'this is not x86-64'
fi
check '200 idle threads are all seen' '
	ipp -pr -o out.gz "$S/waits" idle 100 && near 10 24000 "$(sum out.gz WALL_TICKS ";idler;sleeps;")"
'
check 'no call is cut short, nor a sleep when the job is stopped and continued' '
	ipp -pr --frequency 2000 -o out.gz "$S/waits" restless && ipp -pr -o out.gz "$S/waits" stopped
'
check 'the watcher holds none of the descriptors, and does without them' '
	same "$("$S/waits" closing)" "$(ipp -pr -o out.gz "$S/waits" closing)" &&
	between 36 50 "$(sum out.gz WALL_TICKS ";closing;sleeps;")" &&
	mkfifo pipe && { exec ipp -pr -o /dev/null sh -c "exec >&-; read -r line <pipe" | { cat && echo >pipe; }; }
'
if unshare true 2>/dev/null; then
	check 'it steps aside for a call that demands a single thread, and comes back' '
		ipp -pr -o out.gz "$S/waits" alone && between 36 1e9 "$(sum out.gz WALL_TICKS ";alone;sleeps;")"
	'
	check 'so does the thread that writes snapshots' '
		fresh && ipp --dump-every 0.05 -o out.gz "$S/waits" alone && test -s out.s0001.gz
	'
else
	skip 'so does the thread that writes snapshots' 'a filter refuses unshare'
	skip 'it steps aside for a call that demands a single thread' 'a filter refuses unshare'
fi
check 'nothing is recorded while recording is off' '
	ipp -pr -pd -o out.gz sleep 0.2 && same 0 "$(sum out.gz WALL_TICKS)"
'
check 'as igprof, the counter has the name that igprof gives it' '
	ipp --igprof -pr -o out sleep 0.2 && between 36 60 "$(sum out PERF_TICKS nanosleep)"
'
finish
