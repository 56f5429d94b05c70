#!/bin/sh
# Comparing two runs, and the gate.
# tags: sanitized
. "$(dirname "$0")/dumps.sh"

dump "$CPU" 'main;solve 1000' 'main;read 400' 'main;legacy 100' >old
dump "$CPU" 'main;solve 1300' 'main;read 410' 'main;fresh 90' | sed s,/opt/none/,/opt/rebuilt/, >new

check '--flat shows signed changes, new and vanished functions, and noise' '
	same "$(lines "PERF_TICKS: 9.00s in all, 7.50s in the baseline, +1.50s" "flat flat% sum% cum cum% change function" \
		"+1.50s +16.67% +16.67% +1.50s +16.67% - solve" "-500ms -5.56% +11.11% -500ms -5.56% gone legacy" \
		"+450ms +5.00% +16.11% +450ms +5.00% new fresh" "+50.0ms~ +0.56% +16.67% +50.0ms~ +0.56% - read" \
		"0 0.00% +16.67% +1.50s +16.67% - main" "(~ marks a change that is within sampling noise)")" "$(squeezed --flat -b old new)" &&
	has_line "+1.50s +30.00% +30.00% +1.50s +30.00% - solve" --flat -D -b old new
'
check 'so do the other reports' '
	has_line "+1.50s +16.67% solve" --summary -b old new && has_line "flat -500ms (-5.56%, gone), cum -500ms (-5.56%, gone)" --list legacy -b old new &&
	has_line "+1.50s +16.67% +16.67% +1.50s +16.67% - app" --flat --by object -b old new &&
	lines "peek read" | has_line "+50.0ms~ +0.56% from main" --interactive -b old new
'
check 'noise goes by samples, whatever their periods, and exact counters have none' '
	dump "${CPU%%5000000*}1000000,method=sampled" "main;read 2150" >fine && squeezed --flat -b old fine | grep "^+150ms~ .* read" &&
	dump "$HEAP" "main 1,1000 0 0" >small && dump "$HEAP" "main 1,1001 0 0" >large && squeezed --flat -b small large | grep "^+1B .* main" &&
	exits 3 ipp-analyse --flat -b small large --fail-above 0 && ipp-analyse --flat -b small large --fail-above 0.1
'
check 'the gate exits 3, names those responsible, and still writes the report' '
	exits 3 ipp-analyse --flat -o report -b old new --fail-above 10% 2>err && grep solve report &&
	same "ipp-analyse: PERF_TICKS grew from 7.50s to 9.00s, by 20.0%, which is above 10%. Most of all: solve +1.50s; fresh +450ms" "$(cat err)" &&
	ipp-analyse -b old new --fail-above 20 && ipp-analyse -b new old --fail-above 0
'
check 'there is no verdict if --focus matches on one side only' '
	refused 1 "focus .fresh. matches only in the new run" -b old new --fail-above 5 --focus fresh &&
	refused 1 "focus .legacy. matches only in the baseline" -b old new --fail-above 5 --focus legacy &&
	ipp-analyse -b old new --focus fresh && ipp-analyse -b old new --fail-above 20 --ignore fresh
'
check '--tree shows changes with their signs, even where they cancel' '
	dump "$CPU" "main;step;a 500" "main;step;b 100" "main;c 300" >first &&
	dump "$CPU" "main;step;a 100" "main;step;b 500" "main;c 310" >second &&
	same "$(lines "->(+1.10~) <spontaneous>" "|->(+1.10~) main" "|->(+1.10~) c" "|step" "|->(-43.96) a" "|->(+43.96) b")" \
		"$(squeezed --tree -b first second | sed 1d)"
'
check '--top lists falls as well as growth, by size' '
	same "$(lines "(+1.50 seconds)" "(-0.50 seconds)" "(+0.45 seconds)" "(+0.05 seconds, within noise)")" \
		"$(ipp-analyse --top 9 -b old new | sed -n "s/^## Entry . //p")"
'
check 'it judges what --focus leaves, and says when noise hides the answer' '
	exits 3 ipp-analyse -b old new --fail-above 25 --focus solve && ipp-analyse -b old new --fail-above 1 --focus read | grep "^Note: There are too few samples" &&
	refused 1 "nothing to compare" -b old new --fail-above 5 --focus mistyped
'
check 'it needs a baseline and a number' '
	refused 2 "needs --baseline" --fail-above 5 new && for bad in -1 nan 5,5 ""; do refused 2 "not a percentage" -b old --fail-above "$bad" new || exit; done
'
check 'it trips on a planted 20% in a rebuilt program, and is quiet on repeated runs' '
	mkdir before after && build_work before/work && build_work after/work -O1 -no-pie &&
	ipp -q -pp -o base.gz before/work 1800 && ipp -q -pp -o slow.gz after/work 2200 &&
	exits 3 ipp-analyse --summary -b base.gz slow.gz --fail-above 10 2>err && grep "Most of all: solve +" err &&
	for run in 1 2 3; do ipp -q -pp -o again$run.gz before/work 1800 && ipp-analyse --summary -b base.gz again$run.gz --fail-above 2 || exit; done
'
check 'comparing the lines of two builds says that they may have moved' '
	ipp-analyse --list solve -b base.gz slow.gz | grep "^Note: .*builds of work. Lines are matched by number" &&
	ipp-analyse --flat --by line -b base.gz slow.gz | grep "^Note: .*Lines are matched by number" &&
	ipp-analyse --list solve -b base.gz again1.gz >out && ipp-analyse --flat --by file -b base.gz slow.gz >>out && exits 1 grep "Lines are matched" out
'
finish
