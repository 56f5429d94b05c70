#!/bin/sh
# The reports for a terminal: --flat, --summary, --list and --interactive, with keys and filters.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"
unset COLUMNS NO_COLOR

dump '!process=pid=7,program=app,command=app -n 3,duration-ns=2500000000,threads=2,mpi-rank=3' "$CPU" \
	'!loss=counter=PERF_TICKS,count=4,cause=no memory' \
	'!labels=thread=1,tid=7,thread-name=app' 'main;solve;dot@/opt/none/libblas.so 200' 'main;solve;solve 50' 'main;read 30' \
	'!labels=thread=2,tid=18,thread-name=worker' 'run;dot@/opt/none/libblas.so 100' '[broken_stack];read 20' | sed 's/broken_/broken /' >cpu
LONG=_ZNSt6vectorISt4pairIiSsESaIS1_EE17_M_realloc_insertIJS1_EEEvN9__gnu_cxx17__normal_iteratorIPS1_S3_EEDpOT_
dump "$CPU" "main;$LONG 3" 'main;_ZN4Grid3getIiEET_v 2' 'main;_ZN4Grid3getIdEET_v 4' 'main;_ZlsI1AEvT_ 1' 'main;_Z1fSt6vectorIiSaIiEE 5' >templates

on_terminal() {
	python3 "$T/unit/analyse-terminal.py" "$@"
}

check '--flat has the columns of pprof, and counts recursion once' '
	same "$(lines "PERF_TICKS: 2.00s in all" "flat flat% sum% cum cum% function" "1.50s 75.00% 75.00% 1.50s 75.00% dot" \
		"250ms 12.50% 87.50% 1.25s 62.50% solve" "250ms 12.50% 100.00% 250ms 12.50% read" "(3 of 6 rows)")" "$(squeezed --flat --limit 3 cpu)" &&
	same "dot main solve" "$(squeezed --flat --sort total --limit 3 cpu | sed -n "3,5s/.* //p" | xargs)"
'
check 'bytes have binary units, and a maximum is not added up' '
	dump "$HEAP" "main;a 2,3145728 2,2097152 0,0" "main;b 1,512 1,512 1,512" >heap &&
	has_line "3.00MiB 99.98% 99.98% 3.00MiB 99.98% 2 a" --flat -c heap && has_line "0 0.00% 100.00% 2.00MiB 100.00% main" --flat -r MEM_MAX heap
'
check 'counted calls add the columns of gprof' '
	dump "$CPU" "!counter=name=CALLS" "main;a 20 4" "main;a;b 60 1000" >calls &&
	has_line "100ms 25.00% 100.00% 400ms 100.00% 4 25.0ms 100ms a" --flat calls && has_line "300ms 75.00% 75.00% 300ms 75.00% 1'"'"'000 300us 300us b" --flat calls
'
check '--by gives a column per key, and labels become the outermost frames of a tree' '
	has_line "1.50s 75.00% 75.00% 1.50s 75.00% app libblas.so dot" --flat --by process,object,function cpu &&
	has_line "500ms 25.00% 75.00% 500ms 25.00% worker#2 dot" --flat --by thread,function cpu &&
	has_line "600ms 30.00% 100.00% 600ms 30.00% 3 worker#2" --flat --by RANK --by thread cpu &&
	has_line "500ms 25.00% 100.00% 2.00s 100.00% app" --flat --by object cpu &&
	folds_to "$(lines "thread app#1;app 80" "thread app#1;app;libblas.so 200")" --by thread,object --thread app cpu
'
check 'processes of one program are told apart by pid' '
	for pid in 1 2; do dump "!process=pid=$pid,program=app" "$CPU" "main $pid" >p$pid; done &&
	folds_to "$(lines "process app[1];main 1" "process app[2];main 2")" --by process p1 p2
'
check '--focus, --ignore, --hide and --thread have their meanings in pprof' '
	folds_to "$(lines "main;solve;dot 200" "main;solve;solve 50")" --focus ^solve cpu 2>err && grep "62.5% of PERF_TICKS is left" err &&
	folds_to "main;solve;solve 50" --focus ^solve --ignore dot cpu && folds_to "$(lines "main 50" "main;dot 200")" --focus ^solve --hide solve cpu &&
	folds_to "dot 100" --thread 2 --hide "run|read|broken" cpu && folds_to "run;dot 100" --thread 18 --focus libblas cpu 2>err &&
	grep "matches the path /opt/none/libblas.so" err && folds_to "" --thread 8 cpu 2>err && grep "matches nothing" err
'
check 'they apply to databases and merged dumps too' '
	ipp-analyse --merge --focus ^solve --hide dot cpu >part && folds_to "$(lines "main;solve 200" "main;solve;solve 50")" part &&
	ipp-analyse --db db --ignore dot cpu && selects 100 db "SELECT total_count FROM summary" && selects 100 db "SELECT sum(count) FROM ipp_values"
'
check '--fold-templates joins instances and nothing else' '
	folds_to "$(lines "main;Grid::get<> 6" "main;f(std::vector<int, std::allocator<int> >) 5" "main;operator<< <> 1" \
		"main;std::vector<>::_M_realloc_insert<> 3")" --fold-templates templates &&
	folds_to "main;int Grid::get<int>() 2" --focus "int Grid::get<int>()" templates
'
check 'names are shortened to fit, unless --full-names is given' '
	for width in 64 80 100 140; do
		between 0 $width "$(COLUMNS=$width ipp-analyse --flat templates | wc -L)" &&
		COLUMNS=$width ipp-analyse --flat templates | grep _M_realloc_insert || exit
	done &&
	COLUMNS=90 ipp-analyse --flat templates | grep -F " std::vector<...>::_M_realloc_insert<...>(...)" &&
	COLUMNS=64 ipp-analyse --flat --full-names templates | grep -F "__gnu_cxx::__normal_iterator<std::pair<int, std::string>*"
'
check 'there is colour only on a terminal, and not with NO_COLOR' '
	export TERM=xterm && escape=$(printf "\033") && on_terminal ipp-analyse --flat cpu | grep "$escape" &&
	NO_COLOR=1 on_terminal ipp-analyse --flat cpu >out && ipp-analyse --flat cpu >>out &&
	dump "$CPU" "a%1b[2Jb 1" | ipp-analyse --summary >>out && grep -F "a\\x1b[2Jb" out && exits 1 grep "$escape" out &&
	on_terminal ipp-analyse --pprof cpu | grep "not for a terminal"
'
check '--summary has the run, its losses and its hottest path, and warns of too few samples' '
	squeezed --summary cpu >out && between 15 30 "$(wc -l <out)" && exits 1 grep Warning out &&
	same "$(lines "Command app -n 3" "Duration 2.50s" "Threads 2" "PERF_TICKS 2.00s in 400 samples" \
		"Losses 4 events lost; 5.0% in broken stacks, 0.0% in truncated ones")" "$(head -n 5 out)" &&
	same "$(lines "1.40s 70.00% main" "1.25s 62.50% solve" "1.00s 50.00% dot")" "$(tail -n 3 out)" &&
	ipp-analyse --summary templates | grep "^Warning: too few samples to trust: 15\."
'
check '--list puts costs beside the source, and --by line and file agree' '
	sed "s/\$/\r/" "$T/subjects/reports-work.c" >"a b.c" && gcc -g -o work "a b.c" && ipp -q -mp -o work.gz ./work 0 &&
	line=$(grep -n "the allocation" "a b.c" | cut -d: -f1) && call=$(grep -n "the call" "a b.c" | cut -d: -f1) &&
	has_line "3.91KiB 3.91KiB $line: kept = malloc(1000); /* the allocation */" --list ^solve work.gz &&
	has_line ". . $((line + 1)): }" --list ^solve work.gz && squeezed --list "^main\$" work.gz | grep "^\. 3.91KiB $call: solve(" &&
	has_line "3.91KiB 98.77% 98.77% 3.91KiB 98.77% a b.c:$line" --flat --by line work.gz &&
	has_line "3.96KiB 100.00% 100.00% 3.96KiB 100.00% $PWD/a b.c" --flat --by file --full-names work.gz
'
check 'it shows line numbers alone when the source has changed or is missing' '
	line=$(grep -n "the allocation" "a b.c" | cut -d: -f1) && touch -d tomorrow "a b.c" &&
	has_line "3.91KiB 3.91KiB $line" --list solve work.gz && grep "a b.c has changed" has.out && rm "a b.c" &&
	has_line "3.91KiB 3.91KiB $line" --list solve work.gz && grep "a b.c is missing" has.out &&
	has_line "250ms 1.25s ? (no line is known)" --list solve cpu && refused 1 "no function .* matches .nothing." --list nothing cpu
'
check '--hide can take out one inlined function' '
	g++ -O2 -g -o scopes "$T/subjects/names-scopes.cc" && ipp -q -mp -o scopes.gz ./scopes &&
	ipp-analyse --folded --inlines --focus Muon --hide "^tracks" scopes.gz | grep ";main;(anonymous namespace)::Muon::fit 1000\$" &&
	ipp-analyse --folded --inlines --focus Muon --hide Muon scopes.gz | grep ";main;tracks() 1000\$"
'
check 'options that are wrong, or that the format would ignore, are refused' '
	refused 2 "is none of function, line" --flat --by function,colour cpu && refused 2 "--focus: .*parenthesis" --focus "(" cpu &&
	refused 2 "--by does not apply to --sqlite" --sqlite --by thread cpu && refused 2 "--limit does not apply" --limit 3 cpu &&
	refused 2 "none of dot, svg, png" --graph gif cpu && refused 2 "none of self, total" --flat --sort x cpu &&
	refused 2 "name the dumps" --interactive - <cpu
'
check '--interactive takes commands from a pipe' '
	lines "top 2 -cum" "" "# comment" "FOCUS ^solve" "tree > a tree" focus "peek ^dot" quit nonsense | sed "s/\$/\r/" | squeezed --interactive cpu >out &&
	same "$(squeezed --flat --limit 2 --sort total cpu)" "$(head -n 5 out)" && ipp-analyse --tree --focus ^solve cpu | cmp - "a tree" &&
	same "$(lines "1.00s 50.00% from solve" "500ms 25.00% from run")" "$(tail -n 2 out)" &&
	lines "counter mem_live" counter top "list b" svg "png >g.png" flame help | squeezed --interactive heap >out &&
	grep -x "\* MEM_LIVE" out && grep -x "MEM_LIVE: 512B in all" out && grep -x "== b" out && grep "^peek " out &&
	grep -q "class=\"graph\"" profile001.svg && grep -q "class=\"flame\"" profile002.svg && head -c 4 g.png | grep PNG
'
check 'there a wrong command ends the run, and a C++ name is not a redirection' '
	lines "" "counter x" top | refused 1 "line 2: counter: .*no counter x" --interactive cpu && lines plot | refused 1 "unknown command" --interactive cpu &&
	lines "top > cpu" | refused 1 "is a dump" --interactive cpu && lines "top >> log" | refused 1 "cannot append" --interactive cpu &&
	lines "peek f(std::vector<int, std::allocator<int> >)" | squeezed --interactive templates | grep "from main"
'
check 'on a terminal it survives mistakes, completes names and has a history' '
	TERM=dumb on_terminal --type "plot\n" --type "pee\tsol\t\n" --type "\020\n" --type "quit\n" ipp-analyse --interactive cpu >out &&
	grep "unknown command" out && same 2 "$(grep -c "== solve" out)"
'
finish
