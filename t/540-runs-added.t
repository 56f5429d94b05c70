#!/bin/sh
# Which dumps are added together, and what a report says of the dumps beside its inputs.
# tags: sanitized
. "$(dirname "$0")/runs.sh"

build_steps || exit 1
KILLED=,snapshot=1,end=snapshot

check "a killed job's snapshot is not added to the earlier run's dump, however the dumps are named" '
	ipp -q -mp -o p/p.gz ./steps hold 100000000 &&
	exits 137 ipp -q -mp --no-checkpoint --dump-every 0.05 -o p/p.gz ./steps hold 10000000 await p/p.s0002.gz raise 9 && ls p/* >list &&
	for inputs in p p/*.gz\ ./p/p.gz @list; do
		ipp-analyse --folded -r MEM_LIVE --focus hold $inputs >got 2>err && same 10000000 "$(sed "s/.* //" got)" &&
		grep "p/p.gz .*left out: from an earlier job with the same -o" err || exit
	done &&
	ipp-analyse --merge -o merged.gz "p/*.gz" && has_line "Leaked: 10'\''000'\''000 bytes in 1 block" --leaks merged.gz
'
check 'the navigator shows the same, and says what is left out' '
	ipp-navigator --export pages p && grep -rq "left out: from an earlier job" pages && grep -rq "9\.5 MiB" pages &&
	exits 1 grep -rqE "(95\.4|104\.9) MiB" pages
'
check "a report on the earlier run's dump alone says that a later run did not replace it" '
	ipp-analyse --flat p/p.gz | grep "^Note: p/p.gz is left from an earlier run: .* has written p/p.s000[2-9].gz" &&
	ipp-analyse --flat p/p.s0002.gz >report && exits 1 grep "earlier" report
'
check "an earlier run's children and later snapshots are left out, and the new run's children are not" '
	mkdir a && process old 1 ,pid=11 "old_child 1" >a/out.p11 && process old 1 ,snapshot=7,end=snapshot "late 2" >a/out.s0007 &&
	process new 5 ,pid=20 "parent 4" >a/out && process new 7 ,pid=21 "child 8" >a/out.p21 &&
	folds_to "$(lines "child 8" "parent 4")" a 2>err && grep "a/out.p11 and 1 more are left out" err && same 1 "$(wc -l <err)"
'
check 'runs under other names are added, with a note' '
	for names in "ipp.app.p10 ipp.app.p11" "run.s1 run.s2" "run.s0001 run.s0002" "out out.gz" "x/out y/out"; do
		set -- $names && rm -rf b && mkdir -p b/x b/y && process one 1 "" "f 1" >"b/$1" && process two 5 ,pid=11 "f 2" >"b/$2" &&
		lines "b/$1" "b/$2" >list && folds_to "f 3" @list 2>err && grep "hold 2 runs of app; the runs are added together, such as b/$1 and b/$2" err || exit
	done &&
	process two 5 ,program=post "f 2" >b/post && lines b/x/out b/post >list && folds_to "f 3" @list 2>err &&
	folds_to "f 3" b/?/out 2>>err && same "" "$(cat err)" &&
	process two 5 "$KILLED" "f 2" >b/y/out && folds_to "f 3" b/?/out 2>err && grep "hold 2 runs of app" err
'
check 'ranks that a crashed job has not replaced are left out' '
	mkdir c && job c/run 1 3 100 && process new 9 ,mpi-rank=1,mpi-size=3,end=SIGSEGV "main 7" >c/run.r1 &&
	folds_to "main 7" c 2>err && grep "c/run.r0 and 1 more are left out" err && grep "no dump of ranks 0,2" err
'
check 'so are those that ran beside a stale rank, however soon the job was run again' '
	mkdir d && job d/run 1 3 100 && process new 3 ",mpi-rank=1,mpi-size=3$KILLED" "main 7" >d/run.r1.s0001 && folds_to "main 7" d
'
check 'but tasks that merely ran one after another are added' '
	mkdir e && job e/run 1 2 100 && process new 9 ,mpi-rank=1,mpi-size=2 "main 7" >e/run.r1 && folds_to "main 107" e
'
check 'a job replaces a serial run, and higher ranks are found in names with %r' '
	mkdir f && process serial 1 "" "main 1000" >f/run && job f/run 5 2 1 && folds_to "main 2" f &&
	mkdir g && job g/old 1 3 100 && job g/new 5 2 1 && mv g/old.r2 g/n2-2.out && mv g/new.r0 g/n2-0.out && mv g/new.r1 g/n2-1.out &&
	folds_to "main 2" g/n2-*
'
check "a report on a wrapper names the dump that has the work, under any kind of name" '
	mkdir w && cd w && for output in "-o p.gz" "" "-o x.%p.gz" "-o %n.dump"; do
		rm -f ./* && ipp -q $output ../steps spin 10 child spin 150 && first=$(for file in *; do
			ipp-analyse --summary "$file" | sed -n "s/.*with [5-9][0-9]% of its CPU.*/$file/p"; done) && [ -f "$first" ] &&
		for file in *; do
			[ "$file" = "$first" ] || ipp-analyse --summary "$first" | grep "^Note: The run has 1 more process, .*: $file (steps)" || exit
		done && ipp-analyse --summary ./* >../report && exits 1 grep "more process" ../report || exit
	done
'
check "the note counts processes and not snapshots, and leaves other runs and other ranks alone" '
	mkdir h && process one 1 "" "f 1" >h/out && process one 2 ,pid=11,user-ns=6000000000,program=cc "f 1" >h/out.p11 &&
	process one 2 ",pid=11,duration-ns=5,program=cc$KILLED" "f 1" >h/out.p11.s0001 && process one 2 ,pid=12 "f 1" >h/out.p12 &&
	process zero 0 ,pid=9 "f 1" >h/out.p9 && ipp-analyse --folded h/out 2>err &&
	same "ipp-analyse: warning: The run has 2 more processes, with 88% of its CPU time: most of all h/out.p11 (cc). Name their dumps too, to see the whole run." "$(cat err)" &&
	ipp-analyse --folded --igprof h/out 2>err && same "" "$(cat err)" &&
	for r in 0 1; do process one 1 ,pid=2$r,mpi-rank=$r,mpi-size=2 "f 1" >h/job.r$r || exit; done && process one 1 ,user-ns=0 "f 1" >h/job &&
	ipp-analyse --flat h/job | grep "2 more processes, with 100%" && ipp-analyse --flat h/job.r0 >report && exits 1 grep "more process" report
'
check 'a quoted wildcard is expanded, unless a file has that name or it takes in the output' '
	mkdir i && echo "f 1" >i/a && echo "f 2" >i/b && folds_to "f 3" "i/?" && refused 1 "i/z\*: cannot open" "i/z*" &&
	refused 1 "i/b: is the output" --flat -o i/b "i/?" && echo "f 4" >"i/?" && folds_to "f 4" "i/?"
'
finish
