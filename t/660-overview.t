#!/bin/sh
# tags: parallel sanitized
# --overview on jobs whose figures are known, and what --imbalance shares with it.
. "$(dirname "$0")/dumps.sh"

# job FOLDER RANKS FAULT [SEED]
job() {
	rm -rf "$1" && python3 "$T/unit/overview-job.py" "$@"
}

# figures ARGUMENT...: each efficiency and finding as KIND=PERCENT, on one line.
figures() {
	ipp-analyse --overview --csv "$@" 2>/dev/null | awk -F , '$1 == "efficiency" || $1 == "finding" { printf "%s%s=%.0f", gap, $2, $5; gap = " " }'
}

# figure KIND ARGUMENT...
figure() {
	figure_kind=$1
	shift
	figures "$@" | tr ' ' '\n' | sed -n "s/^$figure_kind=//p"
}

# 70 ranks are kept only as a sum.
for ranks in 8 70; do
	check "$ranks ranks: a healthy job has no finding, whatever MPI's idle threads and the ranks' scripts do" '
		for fault in none wrapped; do
			job job $ranks $fault && same "load-balance=100 balance-over-time=100 communication=88 parallel=88" "$(figures job)" &&
			has_line "Computing 88% ######################" --overview job && has_line "Other waiting 0%" --overview job &&
			grep "^No findings" has.out || exit
		done &&
		job job $ranks none && squeezed --imbalance job >table && grep "^0 1.25s 0 1.25s 1.25s 0 0 0.0% \[in MPI\]$" table &&
		grep "^0 8.75s .* \[computing\]$" table && grep "^0 10.0s .* \[idle threads\]$" table && exits 1 grep "epoll_wait\|moves" table
	'
	check "$ranks ranks: an imbalance names its rank and its function, and the waiting that it causes is no finding" '
		job job $ranks uneven && saving=$((50 - (50 + ranks / 2) / ranks)) &&
		same "load-balance=$((100 - saving)) balance-over-time=$((100 - saving)) communication=100 parallel=$((100 - saving)) rank-imbalance=$saving" "$(figures job)" &&
		squeezed --overview job | grep "rank 3, works for 10.0s.* refine takes from 0 to 5.00s"
	'
	check "$ranks ranks: an imbalance that moves is found, and its command shows it" '
		job job $ranks moving && same "load-balance=100 balance-over-time=64 communication=63 parallel=62 moving-imbalance=35" "$(figures job)" &&
		squeezed --overview job >screen && grep "rank 0 is the slowest from 0s to 5.04s, and rank 1 from 5.04s to 10s" screen &&
		eval "$(sed -n "s/^\$ //p" screen)" | grep "^ *1.89s .* forces$" &&
		squeezed --imbalance job | grep "^The totals hide an imbalance that moves: .* 3\.[45][0-9]s of 10.0s, and not 30.0ms" &&
		same 38 "$(figure rank-imbalance --to 5s job)" && ipp-analyse --merge -o moving.gz job &&
		eval "$(squeezed --overview moving.gz | sed -n "s/^\$ //p")" | grep " forces$"
	'
	check "$ranks ranks: OpenMP's waits are no matter of the ranks, and no computing" '
		job job $ranks hybrid &&
		same "load-balance=100 balance-over-time=100 communication=88 parallel=88 openmp=71 openmp-imbalance=25" "$(figures job)" &&
		has_line "2.50s 3.75s 6.25s 8.75s 2.50s 0 2 ? forces" --imbalance job && grep "^0 12.5s .* \[computing\]$" has.out &&
		exits 1 grep "OpenMP barrier" has.out
	'
	check "$ranks ranks: idle time counts once in the totals by host" '
		same "node0,120" "$(ipp-analyse --csv --by host job 2>/dev/null | grep "^node0," | cut -d , -f 1,2)"
	'
	check "$ranks ranks: a merged dump gives the same, and so does its table of ranks" '
		ipp-analyse --merge -o merged.gz job && same "$(figures job)" "$(figures merged.gz)" &&
		same "$(squeezed --imbalance job)" "$(squeezed --imbalance merged.gz)" && rm -f job.db && ipp-analyse --db job.db merged.gz &&
		selects "3000|125|1625" job.db "SELECT cumulative, mpi_cumulative, idle_cumulative FROM ipp_rank_values WHERE function_id = 1 AND mpi_rank = 5"
	'
done
check 'sampling alone makes no finding, and hides none, with few ranks or many' '
	for seed in 1 2 3; do
		for ranks in 2 40; do
			job job $ranks none $seed && between 94 100 "$(figure balance-over-time job)" && squeezed --overview job | grep "^No findings" &&
			job job $ranks moving $seed && between 60 67 "$(figure balance-over-time job)" &&
			job job $ranks chatty $seed && same mpi "$(figures job | sed "s/.*parallel=[0-9]* //; s/=[0-9]*//g")" || exit
		done
	done
'
check 'the command of a finding shows its stacks' '
	job "an odd'\''job" 2 chatty && squeezed --overview "an odd'\''job" >screen && grep "MPI_Allreduce, called by main" screen &&
	eval "$(sed -n "s/^\$ //p" screen)" | grep -A 2 "10.0" | grep MPI_Allreduce
'
check 'memory by rank and by host' '
	job job 8 none && squeezed --overview job | tr "\n" " " |
	grep "Peak memory: 8.00MiB in rank 7, and 4.50MiB in the average rank; up to 26.0MiB on node1, and 18.0MiB on the average host" &&
	has_line "10.0MiB 8.75s 4 node0" --overview --by host job && has_line "3.00MiB 8.75s 2 node0" --overview --by rank job &&
	same "host,ranks,processes,memory_bytes,useful_seconds node1,4,4,27262976,8.75" \
		"$(ipp-analyse --overview --by host --csv --limit 1 job 2>/dev/null | tr -d "\r" | xargs)"
'
check 'it fits one screen' 'job job 70 hybrid && COLUMNS=80 ipp-analyse --overview job >screen && between 20 40 "$(wc -l <screen)"'
check 'an input without times, threads or any time at all gets what can be said' '
	lines "main;work 100" >plain.folded && squeezed --overview plain.folded | grep "^No findings are possible" &&
	dump "$CPU" "main;work 100" >bare && has_line "Computing 100% #########################" --overview bare &&
	for sample in "$T"/formats/v1/*.gz; do case $sample in *.db.gz) ;; *) ipp-analyse --overview "$sample" >/dev/null || exit ;; esac; done
'
check 'options that it would ignore are refused' '
	refused 2 "takes no filter" --overview --focus main job && refused 2 "--by host or --by rank" --overview --by thread job &&
	refused 2 "--baseline does not apply" --overview -b job job && refused 2 "--report does not apply" --overview -r WALL_TICKS job &&
	refused 1 "no MPI ranks" --overview --by rank bare
'
check "a library of the program's own is not MPI, whatever its name begins with" '
	for rank in 0 1; do
		dump "!process=run=1,pid=$((rank + 1)),mpi-rank=$rank" "$CPU" "main;pack@/opt/none/libmpi_utils.so $((10 * rank + 1))" \
			"main;fit@/opt/none/mca_fit.so 1" "main;wait@/opt/none/openmpi/mca_pml_ob1.so 2" "main;send@/opt/none/libmpi_mpifh.so.40 4" >"own.r$rank"
	done && squeezed --imbalance own.r0 own.r1 >table && grep " pack$" table && grep " fit$" table && grep "^0 30.0ms .*\[in MPI\]$" table
'
finish
