#!/bin/sh
# The navigator follows a job that has not ended.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

# writes FILE RANK ENDING TICKS: a dump of a job of two ranks appears in one step, as the library's do.
# The job started 100 s ago, and the dump is of its first TICKS seconds.
START=$(($(date +%s) - 100))000000000
writes() {
	dump "!process=run=1,host=h,pid=$(($2 + 1)),start-ns=$START,duration-ns=${4}000000000,mpi-rank=$2,mpi-size=2,end=$3" \
		"$CPU" "main;work $4" | gzip >.new && mv .new "$1"
}

# shows SAMPLES
shows() {
	answers 200 self && grep -qF "<dt>Samples</dt><dd>$1</dd>" body
}

# quietly COMMAND...
quietly() {
	"$@" >/dev/null
}

has_no_files() {
	[ -z "$(ls -A "$1")" ]
}

check 'newer checkpoints, a new rank and the final dumps are picked up, and a failure keeps the data' '
	mkdir job tmp && writes job/out.r0.part.gz 0 checkpoint 10 && TMPDIR=$PWD/tmp serve job &&
	grep -F "follow its checkpoints" "$greeting" && shows 10 && says self "The job did not end" &&
	between 90 119 "$(sed -n "s/.*written \([0-9]*\)s ago.*/\1/p" words)" &&
	writes job/out.r0.part.gz 0 checkpoint 20 && writes job/out.r1.part.gz 1 checkpoint 5 && wait_for shows 25 &&
	zcat job/out.r1.part.gz | sed "s/^C2 /C9 /" | gzip >.new && mv .new job/out.r1.part.gz &&
	wait_for quietly says news "Newer data could not be read" && grep -F out.r1.part.gz words && shows 25 &&
	writes job/out.r0.gz 0 exit 30 && writes job/out.r1.gz 1 exit 40 && rm job/*.part.gz && wait_for shows 70 &&
	exits 1 grep -F "did not end" body && has_no_files tmp && same "" "$(cat /proc/$pid/task/$pid/children)"
'
check 'a snapshot that is newer than the checkpoint does not end the following' '
	mkdir snapped && writes snapped/out.r0.part.gz 0 checkpoint 10 && writes snapped/out.r0.s0001.gz 0 snapshot 20 &&
	writes snapped/out.r1.gz 1 exit 5 && serve snapped && shows 25 && says self "The job has not ended" &&
	writes snapped/out.r0.part.gz 0 checkpoint 30 && wait_for shows 35
'
check 'SIGKILL leaves no file and no process' '
	mkdir killed && writes out.part.gz 0 checkpoint 10 && TMPDIR=$PWD/killed serve out.gz && shows 10 &&
	children=$(cat /proc/$pid/task/$pid/children) && test -n "$children" && exits 1 has_no_files killed &&
	kill -KILL $pid && wait_for has_no_files killed &&
	for child in $children; do
		wait_for sh -c "! grep -qs \"^State:.[^Z]\" /proc/$child/status" || return
	done
'
check 'asking for news does not put off the timeout' '
	writes idle.part.gz 0 checkpoint 10 && serve -t 1 idle.part.gz &&
	wait_for sh -c "! curl --silent --noproxy \"*\" ${url}news" && wait $pid && grep -F "Stopped after 1 s" "$greeting"
'
check 'a real job is followed to its end' '
	background ipp -q -pp -mp -o real.gz "$BUILD/t/navigator/phases" 10 stop && job=$pid &&
	wait_for test -f real.part.gz && serve real.gz && says timeline "The job did not end" &&
	grep -F fill_cache words && touch stop && wait $job &&
	wait_for quietly says news "The job has ended" && says "self?counter=MEM_LIVE" "Bytes not freed8.0 MiB"
'
check_full 'an open page offers newer data, and keeps its place' '
	writes open.part.gz 0 checkpoint 10 && serve open.gz &&
	{ { wait_for grep -qs opened seen && writes open.part.gz 0 checkpoint 20; } & } &&
	PYTHONUNBUFFERED=1 browse open "${url}tree" click "summary .line, summary.line" print "\"opened\"" \
		until "document.getElementById(\"newer\")" text "#newer, .summary .facts div:first-child dd" jump r \
		text "#newer, .summary .facts div:first-child dd" print "document.querySelector(\".tree details\").open" >seen &&
	lines opened "0.050 s" "Show newer data" "0.100 s" False | diff - seen
'
finish
