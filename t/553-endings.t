#!/bin/sh
# Reports say how each process ended.
# tags: sanitized
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

# shellcheck disable=SC3045 # every sh on Linux has ulimit -c
ulimit -c 0
lines "#include <stdlib.h>" "#include <unistd.h>" "void *volatile p;" \
	"int main(int n, char **v) { p = malloc(9); if (n == 2) abort(); if (n == 3) execv(v[1], v + 2);" \
	"if (n == 4) _exit(259); return n == 5; }" >app.c &&
	gcc -o app app.c || exit 1

# process NAME FIELDS: writes the dump of one process.
process() {
	dump "!process=run=1,host=h,start-ns=1,$2" "$HEAP" "main 1,8 1,8 1,8" >"$1"
}

# endings DUMP...: those lines of the summary.
endings() {
	squeezed --summary "$@" | sed -n '/^Threads/q; /^Ending /,$p' | sed 's/^Ending //'
}

check 'an exit, an abort and an exec are told apart' '
	ipp -q -mp -o zero.gz ./app && same "app exited normally" "$(endings zero.gz)" &&
	exits 134 ipp -q -mp -o abort.gz ./app x && same "app was ended by SIGABRT" "$(endings abort.gz)" &&
	mkdir exec && ipp -q -mp -o exec/run.gz ./app /bin/true true &&
	same "$(lines "app[PID] called exec to become another program" "true[PID] exited normally")" "$(endings exec | sed "s/[0-9][0-9]*/PID/")"
'
check 'a snapshot is said to be one, and a dump that does not tell has no line' '
	process snapshot pid=7,program=app,end=snapshot,snapshot=2 && same "app was still running at snapshot 2" "$(endings snapshot)" &&
	process silent pid=8,program=app && same "" "$(endings silent)" &&
	same "$(lines "app[7] was still running at snapshot 2" "app[8] left no record of an ending")" "$(endings silent snapshot)"
'
check 'ranks are named by number, unless they have children, and normal exits are counted' '
	for rank in 0 1 2 3 4 5; do
		case $rank in 0 | 1) end="exit" ;; 3) end=MPI_Abort ;; *) end=SIGTERM ;; esac
		process "r$rank" "pid=1$rank,program=app,mpi-rank=$rank,mpi-size=6,end=$end"
	done &&
	same "$(lines "rank 3 was ended by MPI_Abort" "ranks 2,4-5 were ended by SIGTERM" "2 processes exited normally")" "$(endings r?)" &&
	same "all 2 processes exited normally" "$(endings r0 r1)" && process child pid=99,ppid=10,program=sh,mpi-rank=0,mpi-size=6,end=SIGTERM &&
	endings child r? | grep -Fx "sh[99] of rank 0, app[12] of rank 2, app[14] of rank 4 and 1 more were ended by SIGTERM"
'
check 'other reports have a note on an abort, and --leaks on any ending but an exit' '
	process crashed pid=7,program=app,end=SIGSEGV && process replaced pid=7,program=app,end=exec && process whole pid=7,program=app,end=exit &&
	ipp-analyse --flat crashed | grep -Fx "Note: app was ended by SIGSEGV, so only the work up to then is here." &&
	ipp-analyse --flat -b crashed whole | grep "^Note: In the baseline: app was ended by SIGSEGV" &&
	same 1 "$(ipp-analyse --summary crashed 2>&1 | grep -c SIGSEGV)" && same 1 "$(ipp-analyse --leaks crashed 2>&1 | grep -c SIGSEGV)" &&
	ipp-analyse --leaks replaced | grep "^Note: app called exec .*, so blocks that were still in use count as leaks" &&
	{ ipp-analyse --flat replaced && ipp-analyse --leaks whole && ipp-analyse --igprof crashed; } >out 2>&1 && ! grep "app \(was\|called\|exited\)" out
'
check 'a snapshot has a note, unless it is compared with another dump of its run' '
	process first pid=7,program=app,end=snapshot,snapshot=1 && process second pid=7,program=app,end=snapshot,snapshot=2 &&
	ipp-analyse --flat first | grep -Fx "Note: app was still running at snapshot 1, so only the work up to then is here." &&
	ipp-analyse --flat -b first second >out && ! grep "still running" out &&
	process other run=2,pid=9,program=app,end=exit && ipp-analyse --flat -b first other | grep "^Note: In the baseline: app was still"
'
check 'a database and a merged dump keep each ending' '
	ipp-analyse --merge -o merged exec abort.gz && ipp-analyse --db all.db merged &&
	selects "$(lines "app|SIGABRT" "app|exec" "true|exit")" all.db "SELECT program, ending FROM ipp_processes ORDER BY 1, 2" &&
	selects 1 all.db "SELECT count(*) FROM ipp_notes WHERE text LIKE \"app[%] was ended by SIGABRT, so only%\""
'
check 'an exit status other than 0 is told, in the summary and the database' '
	exits 3 ipp -q -mp -o three.gz ./app x x x && same "app exited with status 3" "$(endings three.gz)" &&
	exits 1 ipp -q -mp -o one.gz ./app x x x x && ipp-analyse --merge -o both one.gz three.gz zero.gz && ipp-analyse --db both.db both &&
	selects "$(lines "exit|" "exit|1" "exit|3")" both.db "SELECT ending, exit_status FROM ipp_processes ORDER BY 2" &&
	ipp-analyse --leaks one.gz >out && ! grep Note out
'
check 'a job that gave up with such a status gets no verdict, unless the baseline did the same' '
	refused 1 "in the new run, app (pid [0-9]*) exited with status 1" -b zero.gz --fail-above 5 one.gz &&
	refused 1 "in the baseline, .* status 3" -b three.gz --fail-above 5 zero.gz &&
	ipp-analyse --flat -b zero.gz --fail-above 5 --allow-unfinished one.gz | grep -Fx "Note: app exited with status 1, so work may be missing." &&
	exits 1 ipp -q -mp -o again.gz ./app x x x x && ipp-analyse -b one.gz --fail-above 5 again.gz >out
'
check "a child's status counts only if it did most of the work" '
	mkdir family && process family/parent pid=7,program=sh,user-ns=50,end=exit && process alone run=2,pid=7,program=sh,user-ns=50,end=exit &&
	process family/child pid=8,ppid=7,start-ns=2,program=grep,user-ns=5,end=exit,exit-status=1 &&
	ipp-analyse --flat -b alone --fail-above 200 family >out && ! grep status out &&
	process family/child pid=8,ppid=7,start-ns=2,program=app,user-ns=500,end=exit,exit-status=1 &&
	refused 1 "app (pid 8) exited with status 1" -b alone --fail-above 200 family
'
check "the navigator's list of leaks names the ending" '
	serve abort.gz && same 200 "$(request "${url}heap")" && grep -F "count too, since app was ended by SIGABRT." body
'
finish
