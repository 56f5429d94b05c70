#!/bin/sh
# --overview names the fault that has been planted in a real job, and nothing in a healthy one.
. "$(dirname "$0")/record.sh"
. "$T/mpi.sh"

# Two threads are busy at a time, and nothing else may keep them from the cores.
FLAGS="-O2 -g -D_GNU_SOURCE -fopenmp -fno-builtin -I$TOP $T/subjects/faults.c"

# finds KIND [PATTERN]: the first finding in the folder `job` is of this kind, or there is none, and its text matches.
# What other programs take from the machine is no fault of the job's, but is a miss that `attempt` may excuse.
finds() {
	ipp-analyse --overview job && ipp-analyse --overview --csv job >table 2>/dev/null || return
	grep '^finding,' table | grep -v '^finding,cpu-queue,' | head -n 1 >first
	between 1 1 "$(if [ "$1" = none ]; then [ ! -s first ]; else grep -q -E "^finding,$1,.*${2:-}" first; fi && echo 1)"
}

# runs SCENE OPTION...
runs() {
	scene=$1
	shift
	rm -rf job && ipp -q "$@" -o job/out.gz ./faults "$scene"
}

# ranks_run MPI SCENE OPTION...
ranks_run() {
	mpi=$1 scene=$2
	shift 2
	rm -rf job && mpi_run "$mpi" 2 ipp -q "$@" -o job/out.gz "./$mpi" "$scene" 2
}

check 'an uneven OpenMP construct, by its source line, even if its threads sleep' '
	gcc $FLAGS -o faults && OMP_WAIT_POLICY=passive runs uneven_team &&
	line=$(grep -n "the uneven construct" "$T/subjects/faults.c" | cut -d : -f 1) && finds openmp-imbalance "uneven_team at faults.c:$line:" &&
	set -- $(ipp-analyse --imbalance --csv job 2>/dev/null | grep -m 1 "^openmp," | cut -d , -f 3-6,10 | tr , " ") &&
	between 0.33 0.45 "$1" && between 0.08 0.16 "$2" && between 0.84 0.96 "$4" && same 2 "$5"
'
check "a Python program has the same balance with the interpreter's frames and without" '
	rm -rf job && for rank in 0 1; do
		PMI_RANK=$rank PMI_SIZE=2 ipp -q -o job/out.gz /usr/bin/python3 -c "import time
while time.process_time() < 0.2 + 0.3 * $rank: sum(range(1000))" || exit
	done && ipp-analyse --flat job | grep -F "<module>" && ipp-analyse --overview --csv job | grep ^efficiency, >bare &&
	grep balance-over-time bare && ipp-analyse --overview --csv --native job | grep ^efficiency, | diff - bare
'
check 'a healthy pool of threads' 'runs healthy_pool -pr && finds none'
for mode in -pp -pr; do
	check_full "$mode: healthy programs" 'for scene in healthy healthy_team healthy_pool healthy_with_log; do runs $scene $mode && finds none || exit; done'
	check_full "$mode: serial code, and a critical section" '
		runs serial_part $mode && finds openmp-serial "in solve" && runs driven_serial_part $mode && finds openmp-serial "in solve" &&
		OMP_WAIT_POLICY=active runs critical $mode && finds openmp-critical "in critical"
	'
	check_full "$mode: threads that take turns, and uneven ones after a little OpenMP" '
		runs moving_threads $mode && finds moving-imbalance "thread [23] is the slowest" &&
		runs uneven_after_team $mode && finds thread-imbalance "thread 4.* refine" && OMP_WAIT_POLICY=passive runs moving_team $mode &&
		finds "$(if [ $mode = -pp ]; then echo moving-imbalance; else echo openmp-imbalance; fi)"
	'
	check_full "$mode: uneven threads, small writes, temporaries and page faults" '
		runs uneven_threads $mode && finds thread-imbalance "thread 3.* refine" && runs small_writes $mode && finds io "pwrite.*called by write_log" &&
		runs temporaries $mode && finds allocator "in temporaries" && runs fresh_pages $mode && finds kernel fresh_pages
	'
done
check_full 'sleeping and a contended lock, which CPU time can only hint at' '
	runs sleepy -pr && finds waiting "usleep, called by poll_server" && runs sleepy && finds not-running "ipp -pr" &&
	runs locked -pr && finds lock "pthread_mutex_lock.*, called by update_table"
'
check_full 'two threads on one core' '
	rm -rf job && OMP_WAIT_POLICY=passive taskset -c "$(taskset -c -p $$ | sed "s/.*[ ,-]//")" ipp -q -pr -o job/out.gz ./faults healthy_team &&
	ipp-analyse --overview --csv job 2>/dev/null | grep -m 1 "^finding," | grep "^finding,cpu-queue,"
'
check_full '--io names the file and the size of the requests' 'runs small_writes -pp --io && finds io "tiny.log.* with 8B on average; fewer"'
for mpi in openmpi mpich; do
	for mode in -pp "-pr --mpi"; do
		check_full "$mpi $mode: healthy, uneven, moving and chatty jobs, and one with a single writer" '
			mpi_cc $mpi -DWITH_MPI $FLAGS -o $mpi && ranks_run $mpi healthy $mode && finds none &&
			ranks_run $mpi uneven $mode && finds rank-imbalance "rank 1.* refine" && ranks_run $mpi moving $mode && finds moving-imbalance &&
			ranks_run $mpi chatty $mode && finds mpi "MPI_Sendrecv, called by halo" && ranks_run $mpi one_writer $mode && finds io write_log
		'
	done
done
check_full 'a rank that sleeps, and one that starts late, are not blamed on MPI' '
	ranks_run mpich one_sleeper -pp && finds not-running "Rank 1 does not run" && rm -rf job &&
	mpi_run mpich 2 sh -c "sleep \$((2 * PMI_RANK)) && exec ipp -q -o job/out.gz ./mpich healthy" && finds late-start "rank 1 starts [12]\." &&
	eval "$(ipp-analyse --overview job | sed -n "s/^ *\$ //p" | head -n 1)"
'
finish
