#!/bin/sh
# A process keeps a recent dump on disk, which is whole whenever the process is killed.
. "$(dirname "$0")/timed.sh"

# age DUMP: how many milliseconds into its process it was written.
age() {
	echo $(($(field "$1" process duration-ns) / 1000000))
}

# The hidden file of a checkpoint that was being written does not count.
visible() {
	files | sed 's/^\.ipp-[^ ]* *//'
}

# kills COUNT: kills a run at random moments, while it writes one checkpoint after another over an earlier run's files.
kills() {
	awk -v n="$1" 'BEGIN { srand(20); while (n--) printf "%.4f\n", 0.012 + rand() * 0.03 }' >moments && found=0 &&
		while read -r moment; do
			set -- early late && { [ $((found % 2)) -eq 0 ] || set -- late early; }
			before=$(cksum out.part.gz 2>&1)
			(fast 20000 -mp never-ends "$1") &
			sleep "$moment" && kill -s KILL $! && exits 137 wait $! || return
			[ "$before" != "$(cksum out.part.gz 2>&1)" ] || continue
			found=$((found + 1))
			between 1 1e12 "$(sum out.gz MEM_TOTAL ";$1;")" && same 0 "$(sum_folded ";$2;|;hoard")" || return
		done <moments && between $(($(wc -l <moments) / 4)) 1e9 "$found"
}

check 'SIGKILL leaves one that is at most two seconds old, in modes that sample and in those that do not' '
	fresh && for mode in -pp -mp --regions; do
		mkdir "./$mode" && { (cd "./$mode" && exec ipp -q $mode -o out.gz "$S/timed" is-killed 2100) & }
	done && wait && for mode in -pp -mp --regions; do
		same "out.part.gz checkpoint" "$(ls "./$mode") $(field "./$mode/out.part.gz" process end)" &&
		between $((1000 * $(date +%s) - 2100 - 1000 * 2)) 1e18 "$(stat -c %Y000 "./$mode/out.part.gz")" || exit
	done && same 1048576 "$(sum ./-mp/out.gz MEM_LIVE ";hoard")" && between 100 420 "$(sum ./-pp/out.gz PERF_TICKS ";is_killed")"
'
check 'later ones come after each tenth of the run' '
	fresh && { (fast 200 -pp is-killed 500) || :; } && between 85000 1e9 "$(age out.part.gz)"
'
check 'a program that hardly computes writes them as it allocates, and one that waits does under -pr' '
	fresh && { (fast 20 -mp drips 300) || :; } && between 3500 7000 "$(age out.part.gz)" &&
	fresh && { (fast 20 -pr drips 300) || :; } && between 3500 7000 "$(age out.part.gz)"
'
check 'a program of short threads writes them without sampling' '
	fresh && { (fast 100 --regions short-threads) || :; } && between 6000 1e9 "$(age out.part.gz)" &&
	fresh && { (fast 100 --regions idle-threads) || :; } && between 6000 1e9 "$(age out.part.gz)"
'
if /usr/bin/python3 -c 'import ctypes, sys; sys.exit(ctypes.CDLL(None).syscall(436, 999, 999, 0))'; then
	check 'writing one does not keep open a file that the program closes' '
		fresh && { (fast 100 -pp relocks) & } && exits 137 wait $! && between 2000 1e9 "$(age out.part.gz)"
	'
else
	skip 'writing one does not keep open a file that the program closes' 'this kernel has no close_range'
fi
check 'threads that the program has stopped inside a hook do not hold it up at each one' '
	fresh && between 0 1 "$(fast 30 -mp stops-threads)"
'
check 'a raw exit_group leaves one, and so does a child under its own name' '
	fresh && (fast 100 -pp leaves-quietly 100) && same out.part.gz "$(files)" &&
	fresh && (fast 100 -pp child-is-killed 100) && same "out.gz out.pPID.part.gz" "$(visible)"
'
check 'an exit, an exec and a fatal signal remove it' '
	fresh && (fast 100 -pp computes 100) && same out.gz "$(files)" &&
	fresh && (fast 100 -pp execs 100) && same "out.gz out.pPID.gz" "$(files)" &&
	fresh && { (fast 100 -pp hangs) & } && wait_for test -e ready && wait_for test -e out.part.gz &&
	kill $! && exits 143 wait $! && same "out.gz ready" "$(files)"
'
check 'there is none with --no-checkpoint, --igprof or /dev/null, and the first two leave -mp without timers' '
	for options in --no-checkpoint --igprof "-o /dev/null"; do
		fresh && { (fast 100 "-pp $options" is-killed 100) || :; } && same "" "$(files)" || exit
	done && for options in --no-checkpoint --igprof; do
		strace -f -o calls -e timer_create ipp -q -mp $options -o out.gz true && exits 1 grep timer_create calls || exit
	done
'
check 'a plain name and a command get a compressed file' '
	fresh && { (fast 100 "-o plain" is-killed 100) || :; } && gzip -t plain.part.gz &&
	fresh && { (fast 100 "-o \"|cat >piped\"" is-killed 100) || :; } && same ipp.timed.pPID.part.gz "$(visible)"
'
check 'a rerun that is killed early is not taken for the earlier run, and a short one removes its checkpoint' '
	fresh && ipp -q -o out.gz "$S/timed" shifts 0 && exits 137 ipp -q -o out.gz "$S/timed" is-killed 500 &&
	between 20 110 "$(sum out.gz PERF_TICKS ";is_killed")" && ipp -q -o out.gz true && same out.gz "$(files)"
'
check 'nor is one that is killed at once' '
	fresh && ipp -q -mp -o out.gz "$S/timed" has-all-kinds && exits 137 ipp -q -mp -o out.gz sh -c "kill -s KILL \$\$" &&
	between 0 1500 "$(age out.part.gz)" && ipp-analyse --summary out.gz >report 2>&1 &&
	grep "did not end" report && grep "rerun is empty" report && exits 1 grep has-all-kinds report
'
check 'a snapshot takes the place of the empty checkpoint' '
	fresh && ipp -q -o out.gz true && { exec ipp -q --dump-every 0.05 -o out.gz sleep 60 & } &&
	job=$! && trap "kill -s KILL $job 2>/dev/null" EXIT && wait_for test -e out.s0002.gz && kill -s KILL $job && exits 137 wait $job &&
	ipp-analyse --summary out.gz >report 2>&1 && exits 1 grep "rerun is empty" report && grep -E "out.gz is (left from an earlier run|older than)" report
'
check 'kills at random moments leave no damaged or mixed profile' '
	fresh && ipp -q -mp -o out.gz "$S/timed" has-all-kinds && kills 40
'
check_full 'nor do a thousand' 'fresh && ipp -q -mp -o out.gz "$S/timed" has-all-kinds && kills 1000'
check 'the hidden file of another writer with the same pid is left alone, and costs no dump' '
	fresh && ipp -q -o out.gz sh -c "/bin/true; run=\$(zcat out.p*.gz | sed -n \"s/.*ipp:process=run=\([^,]*\).*/\1/p\" | head -n 1)
		echo other >.ipp-\$run-\$\$.tmp" && same "exit other" "$(field out.gz process end) $(cat .ipp-*.tmp)"
'
check 'a limit on the size of files keeps the last one that fitted, says so once and does no harm' '
	fresh && { (ulimit -f 16 && fast 1000 "-mp" never-ends early) 2>err & } &&
	wait_for sh -c "[ \$(cut -d \" \" -f 14 /proc/$!/stat) -gt 30 ]" && kill -s KILL $! && exits 137 wait $! &&
	{ [ ! -e out.part.gz ] || sum out.part.gz MEM_TOTAL; }
'
if unshare -Urm true 2>/dev/null; then
	check 'a full disk keeps the last one that fitted, with one warning' '
		fresh && mkdir disk && unshare -Urm sh -ec "mount -t tmpfs -o size=64k none disk && cd disk
			env CLOCK_SPEED=100 IPP_OPTIONS=\"-mp -o out.gz\" LD_PRELOAD=$BUILD/t/fast-clock/libipp.so $S/timed never-ends late >&2 & sleep 0.01
			kill \$!; wait || :; rm -f out.*
			env CLOCK_SPEED=100 IPP_OPTIONS=\"-o out.gz\" LD_PRELOAD=$BUILD/t/fast-clock/libipp.so $S/timed computes 600 2>../err &
			until [ -e out.part.gz ]; do sleep 0.01; done; cat /dev/zero >filler || :; wait \$!; cp -R . ../left" 2>/dev/null &&
		same "filler out.part.gz" "$(cd left && files)" && between 1 60 "$(sum left/out.gz PERF_TICKS)" &&
		same 1 "$(grep -c "checkpoint cannot be written.*[Nn]o space" err)"
	'
else
	skip 'a full disk keeps the last one that fitted, with one warning' 'no namespaces here'
fi
check 'a job that grows into a limit has one from its last tenth, however little time has passed' '
	for limit in "env SLURM_MEM_PER_NODE=120" "env SLURM_MEM_PER_CPU=60 SLURM_CPUS_ON_NODE=4 SLURM_STEP_TASKS_PER_NODE=2(x3)" \
		"prlimit --rss=$((120 << 20))"; do
		fresh && exits 137 $limit ipp -q -mp -o out.gz "$S/timed" outgrows 120 &&
		between $((108 << 20)) $((121 << 20)) "$(field out.part.gz resident=moment=last size)" &&
		same $((1 << 30)) "$(sum out.gz MEM_LIVE ";outgrows;take")" || exit
	done
'
check 'the ranks of a large job take turns' '
	for rank in 20 100 9000; do
		fresh && { (export PMI_RANK=$rank PMI_SIZE=10000 && fast 100 -pp is-killed 120) || :; } &&
		if [ $rank = 9000 ]; then same "" "$(files)"; else between $((50 * rank)) $((50 * rank + 4000)) "$(age out.r$rank.part.gz)"; fi || exit
	done
'
check 'a profile that is slow to write gets few' '
	fresh && strace -f -o calls -e renameat -e signal=none --seccomp-bpf ipp -q -mp -o out.gz "$S/timed" diverse heap &&
	between 0 0 "$(grep -c part.gz calls)"
'
finish
