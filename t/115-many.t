#!/bin/sh
# Figures that are made of many small parts: short processes, thousands of threads, signals, and counters that come and go.
. "$(dirname "$0")/sampling.sh"

check '300 children of 2 ms add up, also if they exec, and most of them leave no file' '
	for way in exit exec; do
		fresh && used=$(ipp -q -o p/out.gz "$S/many" forks $way) && between $((used * 6 / 10)) $((used * 11 / 10)) $((5 * $(sum p PERF_TICKS))) &&
		between 115 1000 "$(sum p PERF_TICKS)" || exit
	done &&
	fresh && ipp -q -o p/out.gz "$S/many" forks && between 1 100 "$(find p -type f | wc -l)" &&
	ipp-analyse p 2>&1 | grep "PERF_TICKS includes, under \[unsampled\], the forked children"
'
check 'so do those that outlive their parents; with -pk none counts the time of its parent again' '
	fresh && ipp -q -o p/out.gz "$S/many" forks orphans | cat && between 100 1000 "$(ipp-analyse --folded p/out.p*.gz | awk "{ sum += \$NF } END { print sum }")" &&
	fresh && ipp -q -pk -o out.gz perl -MPOSIX -e "1 until clock() > 1e5; fork ? wait : _exit 0 for 1 .. 20" && between 18 60 "$(sum out.gz PERF_TICKS)"
'
check 'so do their waits' '
	fresh && ipp -q -pr -o p/out.gz "$S/many" forks nap && between 60 400 "$(sum p/out.gz WALL_TICKS "^\[unsampled\]")"
'
check_with page-faults 'and their events' '
	fresh && ipp -q -e page-faults -o p/out.gz "$S/many" forks touch && between 15000 80000 "$(sum p PAGE_FAULTS "^\[unsampled\]")"
'
check 'runs that are shorter than half a period are not all rounded down' '
	fresh && for run in $(seq 100); do ipp -q --frequency 100 -o "$run.gz" "$S/ending" return || exit; done &&
	between 1 60 "$(for dump in ./*.gz; do zcat "$dump"; done | grep -c unsampled)"
'
check 'a sample that arrives together with other signals is not charged to their handler' '
	for on_own_stack in 0 1; do
		ipp -o out.gz "$S/many" signalled $on_own_stack && between 36 45 "$(sum out.gz PERF_TICKS ";main;.*signalled;")" &&
		same 0 "$(sum out.gz PERF_TICKS "empty_handler|overhead")" || exit
	done
'
check 'reports say when much of the time is in samples that came late' '
	ipp -mp -pp -o out.gz "$S/many" late && ipp-analyse -r PERF_TICKS out.gz 2>&1 | grep "came over 0.1 s late" &&
	ipp-analyse -r MEM_TOTAL out.gz >report 2>&1 && exits 1 grep "s late" report
'
if echo "cpu 1" >stat && unshare -rm mount --bind stat /proc/stat 2>/dev/null; then
	check 'and when a hypervisor has taken much of the wall time' '
		with_steal() {
			echo "cpu  100 0 0 500 0 0 0 7 0 0" >stat && unshare -rm sh -c "mount --bind stat /proc/stat && exec \"\$@\"" sh \
				ipp -pr -o out.gz perl -e "1 until (times)[0] > 0.1; open F, q(>stat); print F q(cpu  1100 0 0 900 0 0 0 $1 0 0)" &&
			ipp-analyse out.gz >report 2>&1
		} && with_steal 9007 && grep "a hypervisor took" report && with_steal 57 && exits 1 grep hypervisor report
	'
else
	skip 'reports say when a hypervisor has taken much of the wall time' 'no namespaces here'
fi
check '4,096 threads are told apart, and reports say that later ones are added up by name' '
	ipp -mp -o out.gz "$S/many" threads 4095 && ipp-analyse --folded --thread "^w4095$" out.gz 2>notes | grep ";worker 1000$" &&
	same 4096 "$(query out.gz MEM_TOTAL "SELECT count(DISTINCT tid) FROM ipp_labels")" && exits 1 grep "added up by name" notes &&
	ipp -mp -o out.gz "$S/many" threads 4300 && same 4300000 "$(sum out.gz MEM_TOTAL ";worker$")" &&
	ipp-analyse --folded --thread "^w0$" out.gz 2>notes | grep ";worker 101000$" && grep "after the first 4096 are added up by name" notes &&
	ipp-analyse --imbalance --by thread -r MEM_TOTAL out.gz >report && grep "Left out: the threads that could not be told apart" report &&
	grep -E "4,?096 threads" report && exits 1 grep w0 report
'

if [ "$(nproc)" -ge 2 ] && taskset -c 0,1 true && has_event page-faults &&
	echo '#include <linux/seccomp.h>' | cc -E -dM - | grep -q SECCOMP_ADDFD_FLAG_SEND; then
	check 'an event that has a counter for only a part of the run is scaled for that part, and not for the rest' '
		cc -O2 -pthread -I"$TOP" -o other-kernel "$T/subjects/other-kernel.c" &&
		must ./other-kernel one-cpu ipp -e page-faults:u -o out.gz "$S/many" moves && near 10 90000 "$(sum out.gz PAGE_FAULTS)" &&
		near 2 30000 "$(sum out.gz PAGE_FAULTS ";first")" && near 2 30000 "$(sum out.gz PAGE_FAULTS ";second")" &&
		near 20 30000 "$(sum out.gz PAGE_FAULTS unsampled)" && ipp-analyse out.gz 2>&1 | grep "had to share the PMU, and [23].% of its total is estimated"
	'
	if unshare -m mount -t tmpfs none /sys/bus/event_source/devices 2>/dev/null; then
		check 'on a CPU with two kinds of cores, reports say that one kind is missing' '
			mkdir -p pmus/cpu_core pmus/cpu_atom pmus/software && touch pmus/cpu_core/cpus pmus/cpu_atom/cpus &&
			must unshare -m sh -c "mount --bind pmus /sys/bus/event_source/devices &&
				exec ./other-kernel one-cpu ipp -e page-faults:u -o out.gz \"$S/many\" moves" &&
			ipp-analyse out.gz 2>&1 | grep "was counted on only one kind of this CPU.s cores"
		'
	else
		skip 'on a CPU with two kinds of cores' 'needs root'
	fi
else
	skip 'an event that has a counter for only a part of the run' 'needs two CPUs, perf events and Linux 5.14'
fi
finish
