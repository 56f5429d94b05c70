#!/bin/sh
# User and kernel time, and frequencies above the scheduler's tick.
. "$(dirname "$0")/sampling.sh"

check 'kernel time is charged to the stack that caused it, and can be shown apart' '
	ipp -o modes.gz "$S/waits" modes && near 8 80 "$(in_state user modes.gz PERF_TICKS ";modes;computes")" &&
	between 90 126 "$(in_state kernel modes.gz PERF_TICKS "^_start;.*;modes;reads_zeros;[_a-zA-Z]*read")" &&
	between 0 6 "$(in_state user modes.gz PERF_TICKS ";reads_zeros")" &&
	between 0 4 "$(in_state kernel modes.gz PERF_TICKS ";computes$")"
'
if has_event task-clock:k && exits 1 grep -q '^0* ' /proc/kallsyms && grep -q '^Seccomp:.0' /proc/self/status; then
	check 'the functions of the kernel are named, and marked' '
		between 20 126 "$(sum modes.gz PERF_TICKS ";reads_zeros;.*;\[k\] vfs_read;\[k\] read_(iter_)?zero")" &&
		same 0 "$(in_state user modes.gz PERF_TICKS "\[k\]")" && same 0 "$(sum modes.gz PERF_TICKS "computes.*vfs_read")"
	'
	check 'also in a thread that needs them while another reads their names' '
		ipp -o out.gz "$S/waits" readers && between 20 126 "$(sum out.gz PERF_TICKS ";reader;.*;\[k\] vfs_read")" &&
		between 20 126 "$(sum out.gz PERF_TICKS ";other_reader;.*;\[k\] vfs_read")"
	'
else
	skip 'the functions of the kernel are named, and marked' 'its stacks or addresses are not shown to this user'
fi
check '-pu counts user time only' '
	ipp -pu -o out.gz "$S/waits" modes && between 72 92 "$(sum out.gz PERF_TICKS)" &&
	between 0 6 "$(sum out.gz PERF_TICKS reads_zeros)"
'
check 'modes that alternate between ticks are not mixed up' '
	ipp --frequency 100 -o out.gz "$S/waits" mixed && between 15 100 "$(in_state user out.gz PERF_TICKS ";computes_briefly$")" &&
	between 0 3 "$(in_state kernel out.gz PERF_TICKS ";computes_briefly$")" &&
	between 10 100 "$(in_state kernel out.gz PERF_TICKS ";reads_briefly;")" &&
	between 0 3 "$(in_state user out.gz PERF_TICKS ";reads_briefly;")"
'

# The program spends 0.3 s in 1024 stacks, of which timers could find 300 at most.
check_with task-clock 'above the scheduler tick, samples come at the frequency that was asked for' '
	ipp --frequency 5000 -o out.gz "$S/waits" fine 2>err && exits 1 grep warning err &&
	between 600 1024 "$(ipp-analyse --folded out.gz | grep -c ";briefly ")"
'
check_with task-clock 'and kernel time keeps its share' '
	ipp --frequency 5000 -o out.gz "$S/waits" modes && near 8 2000 "$(in_state user out.gz PERF_TICKS ";computes")" &&
	between 2200 3150 "$(in_state kernel out.gz PERF_TICKS ";reads_zeros")" && ipp --frequency 10000 -o out.gz "$S/waits" restless
'
check 'where the task clock is refused, that is said, and the time still adds up' '
	"$S/no-perf" ipp --frequency 5000 -o out.gz "$S/waits" fine 2>err && grep "warning: --frequency 5000 .*seccomp filter" err &&
	between 1450 1700 "$(sum out.gz PERF_TICKS)" && grep "once per scheduler tick" notes
'
check_with task-clock 'the highest frequency leaves the program time to run, however deep its stack' '
	timeout 20 ipp --frequency 100000 -o out.gz "$S/cpu" deep 20000 2>err && grep "one sample counts for 10" err
'
finish
