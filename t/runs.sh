# shellcheck shell=sh
# runs.sh - for the tests of which runs are added or compared. Source it in place of dumps.sh.
. "$(dirname "$0")/dumps.sh"

# process RUN SECOND FIELDS LINE...: prints the dump of a process of that run, which started at that second, used the
# CPU for one second and exited. FIELDS, such as ,end=SIGTERM, override that. COUNTERS replaces the counter of CPU time.
process() {
	process_fact="!process=run=$1,host=h,pid=10,ppid=1,start-ns=${2}000000000,duration-ns=1000000000,user-ns=1000000000"
	process_fact="$process_fact,system-ns=0,max-rss=1000000,program=app,command=app,end=exit$3"
	shift 3
	dump "$process_fact" "${COUNTERS:-$CPU}" "$@"
}

# job STEM SECOND SIZE TICKS: writes the dumps of an MPI job, each of whose ranks has that cost.
job() {
	for job_rank in $(seq 0 $(($3 - 1))); do
		process "$1-$2-$job_rank" "$2" ",pid=$((10 + job_rank)),mpi-rank=$job_rank,mpi-size=$3" "main $4" >"$1.r$job_rank" || return
	done
}

# build_steps: builds ./steps, the subject of these tests.
build_steps() {
	gcc -O1 -g -o steps "$T/subjects/runs-steps.c"
}
