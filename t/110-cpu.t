#!/bin/sh
# CPU time: how much is found, and where.
. "$(dirname "$0")/record.sh"

# agrees SCENE [OPTION...]: records into SCENE.gz, whose time must be within 5% of what getrusage() said.
agrees() {
	scene=$1
	shift
	used=$(ipp "$@" -o "$scene.gz" "$S/cpu" "$scene") &&
		between 95 105 "$(query "$scene.gz" PERF_TICKS "SELECT sum(value) * tick_period * 100000 / $used
			FROM summary JOIN ipp_counters c ON c.name = counter JOIN ipp_values ON counter_id = c.id")"
}

check 'a 70/20/10 split is found within 3 points, under main' '
	agrees split && between 67 73 "$(share split.gz PERF_TICKS "^_start;.*;main;.*seventy")" &&
	between 17 23 "$(share split.gz PERF_TICKS twenty)" && between 7 13 "$(share split.gz PERF_TICKS ";ten")"
'
check 'eight threads that end at different times add up' 'agrees staggered'
check '1,000 threads of 3 ms add up, under their start routine' '
	agrees brief && between 90 100 "$(share brief.gz PERF_TICKS ";for_milliseconds")" &&
	between 400 2100 "$(query brief.gz PERF_TICKS "SELECT count(*) - 1 FROM ipp_labels")"
'
check 'threads that run for a second leave under 2% unsampled, and keep their names' '
	agrees lasting && between 0 2 "$(share lasting.gz PERF_TICKS "\[unsampled\]")" &&
	same "2 solver 3 writer" "$(query lasting.gz PERF_TICKS "SELECT DISTINCT thread, thread_name FROM ipp_labels WHERE thread > 1 ORDER BY 1" | xargs)"
'
check 'time adds up far above the scheduler tick, and well below it' '
	agrees staggered --frequency 3000 && between 0 5 "$(share staggered.gz PERF_TICKS "\[unsampled\]")" &&
	agrees split --frequency=50 && same 0.02 "$(query split.gz PERF_TICKS "SELECT tick_period FROM summary")"
'
check 'a thread that blocks every signal is sampled' '
	agrees blocked && between 0 5 "$(share blocked.gz PERF_TICKS "\[unsampled\]")"
'
check 'stacks lead through signal frames, on an alternate stack too' '
	agrees signals && between 90 100 "$(share signals.gz PERF_TICKS "^_start;.*;signals;.*raise;.*on_signal;in_handler")"
'
check 'stacks lead out of the vDSO' '
	agrees clocks && between 90 100 "$(share clocks.gz PERF_TICKS "^_start;.*;clocks")" &&
	between 1 100 "$(query clocks.gz PERF_TICKS "SELECT count(*) FROM files WHERE name = \"[vdso]\"")"
'
check 'a sample inside a heap hook is kept, as overhead of the caller' '
	agrees allocating -pp -mp && between 10 95 "$(share allocating.gz PERF_TICKS "allocating;\[ipp overhead\]$")" &&
	same 0 "$(query allocating.gz PERF_TICKS "SELECT count(*) FROM files WHERE name LIKE \"%libipp%\"")"
'
check 'a stack 20,000 deep keeps both ends and marks the gap; one 2,000 deep is whole' '
	ipp -o deep.gz "$S/cpu" deep 20000 &&
	between 85 100 "$(share deep.gz PERF_TICKS "^_start;.*;deep;descend;.*;\[stack gap\];descend;.*;ten")" &&
	ipp -o deep.gz "$S/cpu" deep 1999 && ipp-analyse --folded deep.gz >stacks &&
	same 2000 "$(grep -m 1 ";ten " stacks | tr ";" "\n" | grep -c "^descend$")"
'

reaches_entry() {
	ipp -o real.gz "$@" >/dev/null && between 50 100000 "$(sum real.gz PERF_TICKS)" &&
		between 99 100 "$(share real.gz PERF_TICKS '^(_start|_dl_start_user|@\{[^;]*\+0x[0-9a-f]*\};__libc_start_main)')"
}
check 'python3 unwinds to its entry point' 'reaches_entry /usr/bin/python3 "$T/bench/objects.py"'
check 'the sqlite3 shell unwinds to its entry point' '
	reaches_entry sqlite3 :memory: "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 600000)
		SELECT count(DISTINCT hex(i * 7919 % 1000003)) FROM n"
'
check 'cc1plus unwinds to its entry point' '
	g++ -E "$T/bench/templates.cc" >t.ii && reaches_entry "$(g++ -print-prog-name=cc1plus)" -quiet -fpreprocessed t.ii -o /dev/null
'
finish
