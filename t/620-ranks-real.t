#!/bin/sh
# Analysing jobs of real MPI libraries and OpenMP runtimes.
. "$(dirname "$0")/dumps.sh"
. "$T/mpi.sh"

# self_ms DATABASE RANK FUNCTION
self_ms() {
	sqlite3 "$1" "SELECT self * period / 1000000 FROM ipp_rank_values JOIN ipp_counters c ON c.id = counter_id
		JOIN ipp_functions f ON f.id = function_id WHERE mpi_rank = $2 AND f.name = '$3'"
}

# pair_percent DATABASE: of LAMMPS's main loop.
pair_percent() {
	sqlite3 "$1" "SELECT 100.0 * sum(cumulative * (f.name LIKE '%PairLJCut::compute(%')) /
		sum(cumulative * (f.name LIKE '%Verlet::run(%')) FROM ipp_rank_values JOIN ipp_counters c ON c.id = counter_id
		JOIN ipp_functions f ON f.id = function_id WHERE c.name = 'PERF_TICKS'"
}

# first_under TITLE: of a squeezed --imbalance, the first row of that list.
first_under() {
	sed -n "/ of max $1/{n;p;}"
}

# opens ARGUMENT...: how often the analyser opens the program.
opens() {
	strace -f -o opened -e trace=openat ipp-analyse "$@" >/dev/null && grep -c '/uneven"' opened
}

# spinning MPI RANKS COMMAND...: on a busy machine, ranks that yield while they wait would spend no CPU time in MPI.
spinning() {
	spinning_words=$(mpi_launcher "$1" "$2" | sed "s/yield_when_idle 1/yield_when_idle 0/")
	shift 2
	# shellcheck disable=SC2086 # a list of words
	timeout -k 5 300 $spinning_words "$@"
}

# reduces MPI RANKS: the manual's recipe, and the same with three processes for nodes.
reduces() {
	if [ "$1" = openmpi ]; then per_node="--map-by ppr:1:node"; else per_node="-ppn 1"; fi
	# shellcheck disable=SC2086 # a list of words
	rm -rf prof && mpi_run "$1" "$2" ipp -q -mp -o "prof/%h/run.gz" ./work 0 >/dev/null &&
		ipp-analyse --merge -o once prof/* &&
		mpi_run "$1" 1 $per_node sh -c 'ipp-analyse --merge --jobs 8 -o prof/$(hostname).gz prof/$(hostname)' &&
		ipp-analyse --merge prof/*.gz | cmp - once && rm prof/*.gz &&
		mpi_run "$1" 3 sh -c 'node=${PMI_RANK:-$OMPI_COMM_WORLD_RANK}
			ls prof/*/* | awk -v node=$node "NR % 3 == node" | ipp-analyse --merge -o prof/$node.gz @-' &&
		ipp-analyse --merge -o twice prof/*.gz && cmp once twice && ipp-analyse --imbalance twice | grep "over $2 ranks"
}

build_work work || exit 1
for mpi in openmpi mpich; do
	check "$mpi: a planted 1:2:3:4 imbalance is recovered within 10%" '
		mpi_cc $mpi -D_GNU_SOURCE -I"$TOP" -o uneven "$T/subjects/ranks-uneven.c" &&
		spinning $mpi 4 ipp -q -o $mpi/run.gz ./uneven && ipp-analyse --db db $mpi &&
		for rank in 0 1 2 3; do
			between $((225 * (rank + 1))) $((275 * (rank + 1))) "$(self_ms db $rank uneven)" || exit
		done &&
		squeezed --imbalance $mpi >report && cat report && exits 1 grep "^Note: .*\(no dump\|more than one\|earlier job\)" squeezed.out &&
		set -- $(first_under computing <report) && same "0 3 uneven" "$3 $6 $9" && between 337 413 "${1%ms}" &&
		between 67.5 82.5 "${8%\%}" && sed -n "/MPI calls/,\$p" report | grep "MPI_Barrier$" &&
		[ "$(grep -c "MPI_Barrier" report)" = 1 ]
	'
	check "$mpi: each binary is read once, whatever the number of ranks" '
		once=$(opens --merge $mpi/run.r0.gz) && same "$once" "$(opens --merge $mpi)" &&
		same "$once" "$(opens --merge --jobs 4 $mpi)"
	'
	check "$mpi: a job behind a wrapper script, run twice, is counted once by the advice of its closing line" '
		for size in 3 2; do
			mpi_run $mpi $size ipp -mp -o again/$mpi.gz sh -c "./work 0; exit" >/dev/null 2>advice || exit
		done &&
		eval "$(sed "s/.*next: //; s/ | less//" advice) --limit 100" >report && grep "over 2 ranks" report &&
		grep " 3.91KiB  *0  *3.91KiB  *3.91KiB .* solve$" report
	'
	check "$mpi: the launcher distributes a merge by node, with the result of one pass" 'reduces $mpi 4'
	check_full "$mpi: and so it does with more ranks than keep their trees" 'reduces $mpi 66 && grep -q summed-ranks=0-65 once'
done
# LAMMPS's own table shows wall time, which on a busy machine is in proportion to CPU time only if waiting ranks spin
# and do not yield. Both ranks share one core, so they advance alike and spin little: a step lasts many time slices.
check_full "LAMMPS on 2 ranks has its pair forces on top, within 5 points of its own table" '
	core=$(sed -n "s/^Cpus_allowed_list:.\([0-9]*\).*/\1/p" /proc/self/status) &&
	spinning openmpi 2 env OMP_NUM_THREADS=1 taskset -c "$core" \
		ipp -q -o lammps/run.gz lmp -log none -in "$T/subjects/ranks-pairs.lmp" >table &&
	squeezed --flat --limit 1 lammps | grep "PairLJCut::compute" && ipp-analyse --db db lammps &&
	theirs=$(awk "/^Pair +\|/ { print \$NF }" table) && ours=$(pair_percent db) &&
	echo "Pair: $theirs% in LAMMPS, $ours% in ipp" && between -5 5 "$(awk "BEGIN { print $ours - $theirs }")"
'
for compiler in "gcc -O2" "g++ -x c++ -O2" "clang -O2" "clang -O0" "clang -O2 -fno-pie -no-pie"; do
	check "$compiler: outlined OpenMP regions belong to their function" '
		$compiler -g -fopenmp -D_GNU_SOURCE -I"$TOP" -o openmp "$T/subjects/ranks-openmp.c" && ipp -q -mp -o omp.gz ./openmp &&
		for options in "" --inlines; do
			ipp-analyse --folded --by thread $options omp.gz >stacks && grep " [12]000003$" stacks | sed "s/.*;//; s/(.*)//" | sort >leaves &&
			same "$(lines "prepare 2000003" "prepare 2000003" "solve 1000003" "solve 1000003")" "$(cat leaves)" &&
			exits 1 grep "omp_outlined\|_omp_fn" stacks || exit
		done
	'
done
check "--imbalance compares OpenMP's threads" '
	gcc -O2 -fopenmp -D_GNU_SOURCE -I"$TOP" -o openmp "$T/subjects/ranks-openmp.c" &&
	OMP_WAIT_POLICY=passive ipp -q -o omp.gz ./openmp 0.3 && set -- $(squeezed --imbalance omp.gz | first_under self) &&
	same "1 2 solve" "$3 $6 $9" && between 270 330 "${2%ms}" && between 540 660 "${5%ms}"
'
finish
