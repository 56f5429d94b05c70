#!/bin/sh
# perf events: how many are found, and where; and what is refused.
. "$(dirname "$0")/sampling.sh"

# agrees EVENT COUNTER SCENE [LAUNCHER...]: records into out.gz, whose total must be within 5% of perf stat's.
agrees() {
	event=$1 counter=$2 scene=$3
	shift 3
	"$@" ipp -e "$event" -o out.gz "$S/waits" "$scene" &&
		near 5 "$(perf stat -x , -e "${event%:[0-9]*}" "$S/waits" "$scene" 2>&1 >/dev/null | cut -d , -f 1)" "$(sum out.gz "$counter")"
}

finds_pages() {
	near 2 10000 "$(sum out.gz PAGE_FAULTS "^_start;.*;pages;ten_thousand;touches$")" &&
		near 2 30000 "$(sum out.gz PAGE_FAULTS "^clone3?;start_thread;touches$")"
}
check_with page-faults '10,000 fresh pages are charged to the function that touches them' '
	agrees page-faults PAGE_FAULTS pages && finds_pages
'
check_with page-faults 'the same by way of copied stacks, as on kernels before 6.11' '
	agrees page-faults:307 PAGE_FAULTS pages setarch --uname-2.6 &&
	near 10 10000 "$(sum out.gz PAGE_FAULTS "^_start;.*;pages;ten_thousand;touches$")"
'
if events_are_copied; then
	skip 'a period of 1 is exact' 'this kernel has only copied stacks'
else
	check_with page-faults 'a period of 1 is exact' '
		ipp -e page-faults:1 -o out.gz "$S/waits" pages &&
		between 10000 10002 "$(in_state user out.gz PAGE_FAULTS ";ten_thousand;touches$")"
	'
	check_with page-faults:k 'faults in a system call are charged to it, however many they are' '
		ipp -e page-faults:1 -o out.gz "$S/waits" in_one_call &&
		near 1 5000 "$(in_state kernel out.gz PAGE_FAULTS ";in_one_call;[_a-zA-Z]*read$")"
	'
fi
check_with page-faults 'a thread that cannot get a ring is not passed over in silence' '
	if [ "$(id -u)" -eq 0 ]; then without_rights="setpriv --bounding-set -ipc_lock"; fi &&
	prlimit --memlock=0 $without_rights setarch --uname-2.6 ipp -e faults,minor-faults,major-faults -o out.gz "$S/waits" idle 1 2>err &&
	{ [ "$(getconf _NPROCESSORS_ONLN)" -gt 64 ] || grep "events of some threads are missing.*ulimit -l" err; }
'
if prlimit --memlock=8388608 true 2>/dev/null; then
	check_with page-faults 'the first threads leave locked memory for the others, also as the root of a container' '
		if [ "$(id -u)" -eq 0 ]; then without_rights="setpriv --bounding-set -ipc_lock"; fi &&
		prlimit --memlock=8388608 $without_rights ipp -e faults -o out.gz "$S/waits" forty 2>err && exits 1 grep missing err
	'
else
	skip 'the first threads leave locked memory for the others' 'ulimit -l cannot be 8 MiB'
fi
check_with page-faults 'threads that end before their first sample add up' '
	agrees page-faults PAGE_FAULTS brief && near 5 12000 "$(sum out.gz PAGE_FAULTS ";touches;\[unsampled\]")"
'
check_with context-switches 'context switches are charged to the call that waits' '
	agrees context-switches CONTEXT_SWITCHES switches && near 3 1000 "$(sum out.gz CONTEXT_SWITCHES "^_start;.*;naps;.*nanosleep$")"
'
check_with task-clock 'the task clock is in nanoseconds' '
	ipp -e task-clock -o out.gz "$S/waits" fine && between 270e6 600e6 "$(sum out.gz TASK_CLOCK ";fine;")"
'
check_with task-clock 'in user mode, it does not charge time in the kernel to the next function' '
	ipp -e task-clock:u -o out.gz "$S/waits" kernel_first && between 150e6 280e6 "$(sum out.gz TASK_CLOCK ";computes")" &&
	between 250e6 1e9 "$(sum out.gz TASK_CLOCK "\[unsampled\]")"
'
check 'rings are read and shared counters scaled as perf_event_open(2) lays down' '"$S/event-ring"'
check_with instructions 'instructions agree with perf stat' 'agrees instructions INSTRUCTIONS counted'
check_with branches 'branches agree with perf stat, also when they share the PMU' '
	agrees branches BRANCHES counted && alone=$(sum out.gz BRANCHES) &&
	ipp -e "$(ipp --list-events | awk "/^$/ { exit } NR > 1 && NR < 14 && \$2 ~ /^[0-9]+$/ { printf \"%s%s\", comma, \$1; comma = \",\" }")" \
		-o out.gz "$S/waits" counted && near 10 "$alone" "$(sum out.gz BRANCHES)"
'
check_with page-faults 'events combine with each other and with the other modes, in any spelling' '
	ipp -pp -pr -mp -e "Faults:u:53, MINOR_FAULTS" --event=task-clock -o out.gz "$S/waits" pages && finds_pages &&
	grep "page-faults was sampled in user mode only" notes && near 2 10000 "$(sum out.gz MINOR_FAULTS ";ten_thousand;")" &&
	for counter in PERF_TICKS WALL_TICKS TASK_CLOCK MEM_TOTAL; do between 1 1e12 "$(sum out.gz $counter)" || exit; done
'
check_with page-faults 'a child counts for itself, and events go on after a failed exec' '
	fresh && ipp -e page-faults -o out.gz "$S/waits" forking && near 3 20000 "$(sum out.gz PAGE_FAULTS)" &&
	near 3 10000 "$(sum out.p*.gz PAGE_FAULTS)" && near 3 10000 "$(sum out.p*.gz PAGE_FAULTS ";in_child;")"
'
check_with page-faults 'the program sees no descriptor, and may close them all' '
	same "$("$S/waits" closing)" "$(ipp -e page-faults -o out.gz "$S/waits" closing)" &&
	near 2 10000 "$(sum out.gz PAGE_FAULTS ";ten_thousand;")"
'
check_with page-faults 'the next program inherits nothing' '
	ipp -e "$(busy_events)" -o /dev/null env -i /bin/sh -c "cat /proc/\$\$/maps; ls -l /proc/\$\$/fd; grep Pnd /proc/\$\$/status" >out &&
	exits 1 grep perf_event out && same 2 "$(grep -c "Pnd:.0*$" out)"
'
check_with page-faults 'the program keeps its own SIGTRAP, and is sampled while it blocks that' '
	ipp -e page-faults -o out.gz "$S/waits" own_traps && near 2 10000 "$(sum out.gz PAGE_FAULTS ";ten_thousand;")"
'
check_with page-faults 'no call is cut short, nor a sleep when the job is stopped and continued' '
	ipp -e "$(busy_events)" -o out.gz "$S/waits" restless &&
	setarch --uname-2.6 ipp -e "$(busy_events)" -o out.gz "$S/waits" restless &&
	ipp -e "$(busy_events)" -o out.gz "$S/waits" stopped
'
check_with page-faults 'an event inside a system call harms no wait that the kernel resumes, nor the next program' '
	for scene in stopped completion raw_exec; do
		ipp -e page-faults:1,task-clock:100000 -o /dev/null "$S/inside" $scene || exit
	done && for _ in 1 2 3 4 5 6; do ipp -q -e task-clock:u:100000 -o /dev/null "$S/inside" stopped || exit; done
'
# A timer's tick inside the kernel still cuts the sleep short in one run of a hundred. If samples at the instruction
# that resumes the sleep did so too, half of the runs would fail.
check_with task-clock 'a sample that lands just as a stopped sleep is resumed does not end it' '
	ended=0 && for _ in $(seq 20); do
		env ipp -q --frequency 10000 -o /dev/null "$S/inside" stopped >out || { grep nanosleep out && ended=$((ended + 1)); } || exit
	done && between 0 5 $ended
'
check_with task-clock 'a last sample does not land on a signal stack that the thread has freed' '
	ipp -e task-clock:100000 --frequency 10000 -o out.gz "$S/waits" freed_stacks
'
check_with page-faults 'nothing is recorded while recording is off' '
	ipp -e page-faults -pd -o out.gz "$S/waits" pages && same 0 "$(sum out.gz PAGE_FAULTS)"
'

# refused STATUS MESSAGE COMMAND...: the command fails with that status and message, and does not start the program.
refused() {
	status=$1 message=$2
	shift 2
	exits "$status" "$@" touch started 2>err && grep -F -- "$message" err && [ ! -e started ]
}
check 'wrong events are wrong usage' '
	refused 2 "no event '\''cylces'\''; see --list-events" ipp -e cylces && refused 2 "no event" ipp -e faults, &&
	refused 2 "no event" ipp -e r12345678901234567 && refused 2 "a period from 1 to" ipp -e faults:0 &&
	refused 2 "a period from 100000 to" ipp -e cycles:10 && refused 2 "is not u, k or a period" ipp -e faults:18446744073709551617 &&
	refused 2 "page-faults is given twice" ipp -e faults -e page-faults && refused 2 "could only count zero" ipp -e cs:u &&
	refused 2 "more than 16" ipp -e "$(seq -f r%g -s , 17)"
'
check 'a filter like that of a container is named' '
	refused 1 "-e page-faults: a seccomp filter" "$S/no-perf" ipp -e page-faults &&
	"$S/no-perf" ipp --list-events | grep "Not available, because a seccomp filter"
'
if has_event page-faults && [ -z "$(find /sys/bus/event_source/devices -name 'cpu*' -o -name 'armv*')" ]; then
	check 'a missing PMU is named' 'refused 1 "-e cycles: there is no PMU" ipp -e cycles && refused 1 "-e r1c2: there is no PMU" ipp -e r01C2'
else
	skip 'a missing PMU is named' 'there is one, or there are no perf events'
fi
if has_event page-faults && ! has_event context-switches; then
	check 'an event that could only count zero is refused' '
		refused 1 "perf_event_paranoid is 2, and it needs 1 or less" ipp -e cs && grep "could only count zero" err
	'
else
	skip 'an event that could only count zero is refused' 'this user may count in the kernel, or nowhere'
fi
check 'the list has the events that work, and no others' '
	ipp --list-events >list && for event in page-faults context-switches task-clock cycles; do
		if has_event $event; then grep "^$event " list; else grep "^  $event$" list; fi || exit
	done
'
finish
