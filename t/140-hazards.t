#!/bin/sh
# Legitimate programs that are hard on profilers run as they do alone, and leave a profile.
. "$(dirname "$0")/sampling.sh"

hazards() {
	"$T/hazards/run.sh" "$S/hazards" ipp "$@" -o profile.gz
}

check_full 'alone, which shows that they ask no more than the system gives' '"$T/hazards/run.sh" "$S/hazards"'
check 'under -pp' 'hazards -pp'
check 'under -mp' 'hazards -mp'
check_full 'under -pp -mp --frequency 1000' 'hazards -pp -mp --frequency 1000'

# Most hazards end before a checkpoint would be due.
with_checkpoints() {
	"$T/hazards/run.sh" "$S/hazards" env CLOCK_SPEED=1000 LD_PRELOAD="$BUILD/t/fast-clock/libipp.so" IPP_OPTIONS="$1 -o profile.gz"
}
check_full 'with checkpoints from the samples' 'with_checkpoints -pp'
check_full 'and from the hooks' 'with_checkpoints "-mp -fd --io"'

with_watcher() {
	export HAZARD_HELPER_THREAD=1 && hazards "$@"
}
check 'under all modes together, at 1000 Hz' '
	if has_event page-faults; then events="-e page-faults"; fi &&
	with_watcher -pp -pr $events -mp --mmap -fd --throws --io --frequency 1000
'
check_full 'under -pr' 'with_watcher -pr'
check_full 'under --io' 'hazards --io'
check_full 'under -pu -fd' 'hazards -pu -fd'
if has_event page-faults; then
	check_full 'under -e page-faults' 'with_watcher -e page-faults'
	if events_are_copied; then
		skip 'under -e page-faults:u, which needs no thread' 'this kernel has only copied stacks'
	else
		check_full 'under -e page-faults:u, which needs no thread' 'hazards -e page-faults:u'
	fi
	check_full 'under every event that works here, at short periods' 'with_watcher -e "$(busy_events)"'
else
	skip 'under perf events' "$(why_not page-faults)"
fi
check_full 'under the other modes' 'hazards -pp --sample-heap 4K --mmap -pk'
check 'mixed across 16 threads' '
	timeout -k 5 120 ipp -pp -mp --mmap --frequency 1000 -o /dev/null "$S/soak" 5 >out && grep rounds out
'
check_full 'and for so long that the resident size must level off' '
	timeout -k 5 160 ipp -pp -mp --mmap --frequency 1000 -o /dev/null "$S/soak" 40 >out && grep rounds out
'
finish
