#!/bin/sh
# The analyser reads the checkpoint of a job that did not end, and never mixes it with another dump of that name.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"

NOW=$(date +%s)

# write FILE END AGE DURATION FUNCTION [FIELDS]: a dump of a process that started AGE seconds ago, which is also its run.
write() {
	dump "!process=run=$3,host=h,pid=$3,program=app,end=$2,start-ns=$((NOW - $3))000000000,duration-ns=${4}000000000${6:+,$6}" \
		"$CPU" "$5 $4" | gzip >"$1.new" && mv "$1.new" "$1"
}

check 'a name stands for its checkpoint, and every report says how old that is' '
	write a.part.gz checkpoint 630 30 work && echo a.gz >list && for word in a.gz a a.part.gz @list "a*.gz" "[a].gz"; do
		folds_to "work 30" "$word" || exit
	done &&
	for format in --text --summary --flame --json --folded --callgrind "--igprof --text"; do
		ipp-analyse $format a.gz 2>&1 | grep "did not end: app was killed or is still running.* 30s into the run, written 1[0-9] minutes ago" || exit
	done &&
	ipp-analyse --db a.db a.gz && sqlite3 a.db "SELECT text FROM ipp_notes" | grep "did not end.*written by 2.* UTC" &&
	ipp-analyse --merge -o merged a.gz && ipp-analyse --flat merged | grep "did not end"
'
check 'the dump of an earlier run, or one that the program has outlived, gives way' '
	mkdir b && write b/run.gz exit 900 10 old && write b/run.part.gz checkpoint 100 30 new &&
	for words in b/run.gz b "b/run.gz b/run.part.gz" "b/run.gz ./b/run.part.gz"; do folds_to "new 30" $words || exit; done &&
	ipp-analyse --flat b/run.gz | grep "b/run.gz is older than the checkpoint" &&
	write b/run.gz exit 100 10 provisional && folds_to "new 30" b/run.gz && folds_to "new 30" b
'
check 'a stale checkpoint gives way to a later dump' '
	mkdir c && write c/run.part.gz checkpoint 900 10 old && write c/run.gz exit 100 30 new &&
	folds_to "new 30" c/run.gz && folds_to "new 30" c && ipp-analyse --flat c/run.part.gz | grep "left from an earlier run" &&
	write c/run.part.gz checkpoint 100 10 new && for word in c c/run.gz c/run.part.gz; do
		ipp-analyse --flat $word >report && grep "150ms in all" report && exits 1 grep Note report || exit
	done
'
check 'of snapshots and a checkpoint, the latest is used' '
	mkdir d && write d/run.s0001.gz snapshot 100 10 first snapshot=1 && write d/run.part.gz checkpoint 100 20 second &&
	folds_to "second 20" d && write d/run.s0002.gz snapshot 100 30 third snapshot=2 && folds_to "third 30" d
'
check 'ranks and children may each have either kind, and temporary files are no inputs' '
	mkdir e && write e/run.r0.gz exit 100 10 zero mpi-rank=0,mpi-size=2 && write e/run.r1.gz exit 900 10 old mpi-rank=1,mpi-size=2 &&
	write e/run.r1.part.gz checkpoint 101 20 one mpi-rank=1,mpi-size=2 && cp e/run.r0.gz e/.ipp-1.tmp &&
	for word in e "e/run.r*.gz" "e/run.r?.gz"; do folds_to "$(lines "one 20" "zero 10")" "$word" || exit; done &&
	folds_to "$(lines "one 20" "zero 10")" e/run.r*.gz e/.ipp-1.tmp && ipp-analyse --flat e | grep "did not end: rank 1 was" &&
	refused 1 "ipp-1.tmp is left out" e/.ipp-1.tmp &&
	mkdir f && write f/run.gz exit 100 1 shell && write f/run.p7.part.gz checkpoint 100 20 child pid=7,ppid=100,user-ns=5 &&
	ipp-analyse --flat f/run.gz | grep "1 more process.*f/run.p7.part.gz"
'
check 'the gate gives no verdict on a checkpoint' '
	write old.gz exit 900 30 work && refused 1 "did not end: it left only a checkpoint" --flat -b old.gz --fail-above 5 a.gz &&
	ipp-analyse --flat -b old.gz --fail-above 5 --allow-unfinished a.gz
'
# The analyser chooses its files, and then waits at the pipe. What the test does meanwhile is what a running job may do.
check 'a checkpoint that is replaced or removed after it was chosen is read once, as it is then' '
	mkfifo pipe && for change in "write g.part.gz checkpoint 100 20 work" "write g.gz exit 100 20 work && rm g.part.gz"; do
		write g.part.gz checkpoint 100 10 work && { { eval "$change" && echo "other 1"; } >pipe & } &&
		folds_to "work 20" -r PERF_TICKS pipe g.gz && wait $! || exit
	done
'
check_full 'a job that ends and starts anew all the time is never read wrongly' '
	mkdir h && write h/run.part.gz checkpoint 5000 1 "run5000" || exit
	{ for age in $(seq 4990 -10 2000); do
		write h/.part checkpoint "$age" 2 "run$age" && mv h/.part h/run.part.gz &&
			write h/.final exit "$age" 3 "run$age" && mv h/.final h/run.gz && rm h/run.part.gz || break
	done; touch ended; } &
	until [ -e ended ]; do
		for word in h h/run.gz "h/run*.gz"; do
			ipp-analyse --folded "$word" >report 2>err && same 1 "$(grep -c "^run[0-9]* [123]$" report)" && same 1 "$(wc -l <report)" || exit
		done
	done
'
finish
