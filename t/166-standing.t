#!/bin/sh
# Snapshots and the dumps at fatal signals say where every thread stood, and dumps say what the resident size is made of.
. "$(dirname "$0")/timed.sh"

# stand DUMP: the threads of the scene "hangs" are all there, once each.
stand() {
	same "2 1 1 5" "$(in_state waiting "$1" THREAD_STACKS ";wants_lock;") $(sum_folded ";sleeps;") $(sum "$1" THREAD_STACKS ";runs$") $(sum_folded .)"
}

# hang OPTIONS: starts that scene.
hang() {
	# shellcheck disable=SC2086 # a list of words
	fresh && { exec ipp -q $1 -o out.gz "$S/timed" hangs & } && job=$! && trap 'kill -s KILL $job 2>/dev/null' EXIT && wait_for test -e ready
}

# part FIELD: in megabytes, at the peak.
part() {
	echo $(($(field out.gz resident=moment=peak "$1") >> 20))
}

check 'SIGTERM finds them, in any mode' '
	for options in -pp "-mp --no-checkpoint" "-pr -fd"; do
		hang "$options" && kill $job && exits 143 wait $job && stand out.gz && same 1 "$(sum_folded ";hangs;.*pause")" || exit
	done
'
check 'so does a crash, with the thread that has crashed' '
	fresh && exits 139 ipp -q -o out.gz "$S/timed" hangs crashing && stand out.gz && same 1 "$(sum_folded ";hangs;crashes$")"
'
check 'each snapshot finds them anew, and wakes none' '
	for options in -pp "-mp --no-checkpoint" "--frequency 1"; do
		hang "$options --dump-signal USR1" && for n in 1 2; do
			kill -s USR1 $job && wait_for test -e out.s000$n.gz && stand out.s000$n.gz && same 1 "$(sum_folded ";hangs;.*pause")" || exit
		done && kill $job && exits 143 wait $job || exit
	done
'
check 'with the frames of Python' '
	fresh && exits 143 ipp -q -o out.gz /usr/bin/python3 -c "import os, threading, time
def naps(): time.sleep(9)
def ends(): time.sleep(0.2); os.kill(os.getpid(), 15)
threading.Thread(target=naps).start(); ends()" && same "1 1" "$(sum out.gz THREAD_STACKS ";Thread.run;naps") $(sum_folded ";<module>;ends")"
'
check 'an exit and --igprof have none' '
	ipp -q -o out.gz true && exits 1 zgrep -q THREAD_STACKS out.gz &&
	exits 139 ipp -q --igprof -z -o out.gz "$S/timed" hangs crashing && exits 1 zgrep -qE "THREAD_STACKS|ipp:(time|resident)" out.gz
'
check 'the resident size is split into heap, free memory, files and the rest, also in the arena of a thread' '
	for where in "" thread; do
		fresh && ipp -q -mp -o out.gz "$S/timed" has-all-kinds $where && between 210 225 "$(part size)" &&
		between 49 52 "$(part heap)" && between 38 43 "$(part free)" && between 50 56 "$(part files)" && between 0 6 "$(part ipp)" || exit
	done
'
check 'the parts are those of a peak that lasts, also with threads' '
	fresh && ipp -q -mp -o out.gz "$S/timed" levels-off && between 45 47 "$(part heap)"
'
check 'without -mp the heap is one part, and with another allocator its free memory is not claimed' '
	fresh && ipp -q -o out.gz "$S/timed" has-all-kinds && between 58 63 "$(part allocator)" &&
	LD_PRELOAD=$(library libjemalloc.so.2) ipp -q -mp -o out.gz "$S/timed" has-all-kinds && between 49 52 "$(part heap)" &&
	same "" "$(field out.gz resident=moment=peak free)"
'
check 'the peak is that of the program, and not of a large parent' '
	must /usr/bin/python3 -c "import os, sys; block = b\"x\" * (200 << 20); os.execvp(sys.argv[1], sys.argv[1:])" ipp -q -o out.gz true &&
	between 0 10 "$(part peak)"
'
check '--dump-on-growth answers to memory outside the heap, and only once to the heap' '
	fresh && ipp -q --dump-on-growth 20M -o out.gz "$S/timed" maps-slowly &&
	same "out.gz out.s0001.gz out.s0002.gz out.s0003.gz" "$(files)" && same 1 "$(sum out.s0002.gz THREAD_STACKS ";maps_slowly")" &&
	fresh && exits 137 ipp -q --no-checkpoint --dump-on-growth 20M -o out.gz "$S/timed" outgrows 100 && same out.s0001.gz "$(files)"
'
finish
