#!/bin/sh
# What counts as one function, what is left out, and comparing runs.
# tags: background sanitized
. "$(dirname "$0")/dumps.sh"

text() { printf "'%s'" "$1"; }
ROW='SELECT self_count, cumulative_count, total_paths FROM mainrows JOIN symbols s ON s.id = symbol_id WHERE name ='
dump "$CPU" 'main;even 1' 'main;even;odd 2' 'main;even;odd;even 4' 'main;even;odd;even;odd 8' 'main;walk;walk;walk 16' >recursive
dump "$CPU" 'main;_ZN1A1fEv@/l/liba.so 1' 'main;_ZN1A1fEv@/l/liba.so;_ZN1A1gEv@/l/liba.so 2' \
	'main;_ZN1A1gEv@/l/liba.so;log@/l/libb.so 4' 'main;log@/l/libb.so 8' >libs
dump "$CPU" 'main;kept 10' 'main;grew 10' 'main;shrank 90' 'main;gone 5' >old
dump "$CPU" 'main;kept 10' 'main;grew 30' 'main;shrank 1' 'main;fresh 9' >new

check 'every allocator folds into its caller' '
	for name in malloc calloc realloc reallocarray memalign posix_memalign aligned_alloc valloc pvalloc \
		_Znwm _Znam _Znwj _Znaj _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t _ZnwmSt11align_val_t \
		_ZnamSt11align_val_t _ZnwmSt11align_val_tRKSt9nothrow_t _ZnamSt11align_val_tRKSt9nothrow_t
	do
		dump "$HEAP" "main 1,1" "main;$name 1,2" "main;$name;malloc 1,4" >heap && folds_to "main 7" heap || exit
	done
'
check 'what an allocator calls is kept, and placement new is no allocator' '
	dump "$HEAP" "main;_Znwm;handler;malloc 1,5" "main;_ZnwmPv 1,3" >heap &&
	folds_to "$(lines "main;handler 5" "main;operator new(unsigned long, void*) 3")" heap
'
check 'allocators stay with -nf, and in a profile of time' '
	dump "$HEAP" "main;malloc 1,5" >heap && folds_to "main;malloc 5" -r MEM_TOTAL -nf heap &&
	dump "$CPU" "main;malloc 5" >cpu && folds_to "main;malloc 5" cpu
'
check "igprof's own frames and buffers are left out" '
	dump "$HEAP" "main;hook@/l/libigprof.so 1,999" "main;hook@/l/libigprof.so;f 1,5" >heap &&
	folds_to "main;f 5" heap && folds_to "$(lines "main;hook 999" "main;hook;f 5")" -nf heap
'
check 'a recursive function is one row, and each stack counts once' '
	ipp-analyse --db db recursive && selects "5|15|2" db "$ROW $(text even)" && selects "10|14|2" db "$ROW $(text odd)" &&
	selects "16|16|3" db "$ROW $(text walk)" && selects "14|0" db "SELECT from_parent_count,
		(SELECT count(*) FROM children WHERE self_id = parent_id) FROM children WHERE parent_id = 4 AND self_id = 5"
'
check '--split-recursion gives each level a row' '
	ipp-analyse --split-recursion --db db recursive && selects "1|15|1" db "$ROW $(text even)" &&
	selects "4|12|1" db "$ROW $(text even) || char(39) || 2" && selects "16|16|1" db "$ROW $(text walk) || char(39) || 3"
'
check 'equal names in different objects stay apart, unless --igprof is given' '
	dump "$CPU" "main;init@/l/liba.so 1" "main;init@/l/libb.so 2" >twins &&
	ipp-analyse --db db twins && selects "$(lines "2|2|1" "1|1|1")" db "$ROW $(text init)" &&
	ipp-analyse --igprof --db db twins && selects "3|3|1" db "$ROW $(text init)"
'
check 'clones count as their function, unless --igprof is given' '
	dump "$CPU" "main;_Z1fv 1" "main;_Z1fv.cold 2" "main;_Z1fv;_Z1fv.part.0 4" "main;_Z1fv.isra.0.constprop.12 8" \
		"main;g.part.1;g.part.1 16" "main;g._omp_fn.0 32" "main;g.partial 64" >clones &&
	folds_to "$(lines "main;f() 15" "main;g 32" "main;g;g 16" "main;g.partial 64")" clones &&
	ipp-analyse --igprof -d --folded clones | grep -Fx "main;f() [clone .cold] 2"
'
check '-ml makes each library one function' '
	folds_to "$(lines "/opt/none/app;/l/liba.so 3" "/opt/none/app;/l/liba.so;/l/libb.so 4" "/opt/none/app;/l/libb.so 8")" \
		-ml libs
'
check 'under --igprof, -ml counts each outermost function as a path' '
	dump "$CPU" "start 1" "worker 2" >roots && ipp-analyse -ml --db db roots && selects "3|3|1" db "$ROW $(text /opt/none/app)" &&
	ipp-analyse --igprof -ml --db db roots && selects "3|3|2" db "$ROW $(text /opt/none/app)"
'
check '-mr renames by symbol or by path, and merges equal results' '
	folds_to "$(lines "app;liba.so 3" "app;liba.so;libb.so 4" "app;libb.so 8")" -ml -mr "s|.*/(.*)|\1|" libs &&
	folds_to "$(lines "main;\$1 A 3" "main;\$1 A;B 4" "main;B 8")" -mr "s/^_ZN1(.).*/\$1 \1/;s,^.*libb.so,B," libs
'
check '-ma renames below an ancestor only' '
	folds_to "$(lines "main;A::f() 1" "main;A::f();NEW 2" "main;A::g();log 4" "main;log 8")" -ma "1fEv>1gEv/NEW" libs &&
	ipp-analyse --folded -ma "main>_ZN1A/NEW" libs >out &&
	same "$(lines "main;NEW 1" "main;NEW;NEW:A::g() 2" "main;NEW;NEW:log 4" "main;log 8")" "$(cat out)"
'
check 'a malformed rule is wrong usage' '
	refused 2 "not of the form" -mr s/a/b libs && refused 2 "parenthesis" -mr "s/(/b/" libs &&
	refused 2 "no group for" -mr "s/a/\2/" libs && refused 2 "not of the form" -ma "a>b" libs
'
check 'the minimum and maximum filters test each line of the dump' '
	dump "$HEAP" "a 1,100" "b 10,50" "b 1,7" "c 4,400" >heap &&
	folds_to "$(lines "a 100" "b 50" "c 400")" -mc 50 heap && folds_to "b 57" -Mc 99 heap &&
	folds_to "$(lines "b 50" "c 400")" -mf 2 heap && folds_to "$(lines "a 100" "b 7")" -Mf 1 heap &&
	folds_to "b 50" -Ma 6 heap && folds_to "$(lines "a 100" "c 400")" --min-average-value 8 heap
'
check '-b subtracts, even more than the whole new total' '
	folds_to "$(lines "main;fresh 9" "main;gone -5" "main;grew 20" "main;shrank -89")" -b old new &&
	ipp-analyse -b old new >out 2>err && [ ! -s err ] && grep "^Note: .*baseline, old" out &&
	 grep -Fx " -178.0      -0.45  shrank [1]" out && grep -F "0.10  grew [4]" out
'
check '-D gives percentages of the baseline' '
	ipp-analyse -D -b old new >out && grep -Fx "  200.0       0.10  grew [4]" out &&
	grep -Fx "    new       0.05  fresh [5]" out && grep -Fx " -100.0      -0.03  gone [6]" out &&
	ipp-analyse -D -b old new --db db && selects -101.0 db "SELECT pct FROM mainrows WHERE id = 5" &&
	refused 2 "needs --baseline" -D new
'
check 'a function whose changes cancel still has the row that its edges point at' '
	dump "$CPU" "main;a 1" "main;b 3" >before && dump "$CPU" "main;a 3" "main;b 1" >after &&
	ipp-analyse -b before after --db db && selects "0|0|1" db "$ROW $(text main)" && selects "" db "PRAGMA foreign_key_check"
'
check 'maxima are compared as maxima' '
	dump "$HEAP" "main;a 1,1 1,100,0" "main;b 1,1 1,80,0" >before && dump "$HEAP" "main;a 1,1 1,60,0" "main;b 1,1 1,150,0" >after &&
	ipp-analyse -r MEM_MAX -D -b before after --db db &&
	selects "50|50.0" db "SELECT cumulative_count, pct FROM mainrows JOIN symbols s ON s.id = symbol_id WHERE name = $(text main)"
'
check 'a baseline that was built elsewhere is matched by name' '
	sed s,/opt/none/app,/opt/other/app-1, old >moved &&
	folds_to "$(lines "main;fresh 9" "main;gone -5" "main;grew 20" "main;shrank -89")" -b moved new
'

PROCESS='!process=run=ab,host=n1,pid=7,start-ns=5'
dump "$PROCESS,snapshot=1" "$CPU" 'main 1' >s1
dump "$PROCESS,snapshot=2" "$CPU" 'main 3' >s2
dump "$PROCESS" "$CPU" 'main 4' >last
dump "${PROCESS}0" "$CPU" 'main 10' >other

check 'of the snapshots of one process only the latest counts, and the report says so' '
	folds_to "main 3" s2 s1 2>err && grep "only its latest is used: s2, and not s1" err &&
	folds_to "main 14" s1 last other s2 2>err && grep "last, and not s1; 2 inputs" err && folds_to "main 2" -b s1 s2
'
check 'snapshots that cannot be set aside are refused' '
	cat s1 s2 | refused 1 "another snapshot of process 7" --salvage - &&
	ipp-analyse --merge s1 other >both && refused 1 "s2: .*both holds another snapshot" both s2
'
check 'the same dump given twice counts twice, with a warning' '
	folds_to "main 8" last last 2>err && grep "more than once" err
'
finish
