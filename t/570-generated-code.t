#!/bin/sh
# Generated code is one row per function, and reports give the share of stacks in which a caller was guessed.
# tags: background
. "$(dirname "$0")/dumps.sh"

# As the library does, this defines the guessed frames before the first tree.
dump "$CPU" "!frame=index=0,guessed=1" bare "!frame=index=1,guessed=1" other "main;work 4" "main;bare 2" \
	"main;bare;other;leaf 1" "[broken_stack];bare 2" "[broken_stack];bare;other 1" | sed 's/broken_stack/broken stack/' >guesses

# generated NAME OFFSET SYMOFF TICKS...: a dump in which main calls generated code. The numbers are hexadecimal.
generated() {
	dump "$CPU" "main 1" | sed '$d'
	for id in 10 11 12 13; do
		[ $# -eq 0 ] || { echo "C2 FN$id=(F0+$2 N=($1))+$3 V0:($4,$4,$4)" && shift 4; }
	done
	echo "C1 FN20=(F0+0 N=(ipp:end=))+0"
}

# advises TEXT PATH...: the note on a dump with these objects ends in this text.
advises() {
	advises_text=$1
	shift
	for path; do set -- "$@" "main;run@$path 1" && shift; done
	dump "$CPU" "main;?@+4100;sin 9" "$@" >runtime && ipp-analyse --flat runtime >out 2>&1 &&
		same "$advises_text" "$(sed -n 's/^Note: .* generated code without a name\. //p' out)"
}

check 'a stack counts as guessed once, and only if the guess found a caller' '
	has_line "Losses 0 events lost; 30.0% in broken stacks, 0.0% in truncated ones, 40.0% in guessed ones" --summary guesses &&
	ipp-analyse --flat guesses | grep "^Note: 40.0% of PERF_TICKS .* callers were guessed"
'
check 'the share survives a merge and a database' '
	ipp-analyse --merge -o merged guesses && ipp-analyse --flat merged | grep "^Note: 40.0% .* guessed" &&
	ipp-analyse --db run.db merged && selects 1 run.db "SELECT count(*) FROM ipp_notes WHERE text LIKE \"40.0%guessed.\"" &&
	selects "$(lines bare other)" run.db "SELECT name FROM ipp_frames JOIN ipp_functions f ON f.id = function_id WHERE is_guessed ORDER BY 1"
'
check 'a frame that one process had to guess and another did not is one row, with the right share' '
	dump "$CPU" "!frame=index=0,guessed=1" "bare@/opt/none/app+64" "main@/opt/none/app+32;bare@/opt/none/app+64 1" >one &&
	dump "$CPU" "main@/opt/none/app+32;bare@/opt/none/app+64 3" >two && folds_to "main;bare 4" one two &&
	ipp-analyse --merge -o a one two && ipp-analyse --merge -o b two one && cmp a b && ipp-analyse --flat a | grep "^Note: 25.0% .* guessed"
'
check 'the definition of a guessed frame is no path, but such a frame can be outermost' '
	dump "$CPU" "main;bare 1" >plain && dump "$CPU" "!frame=index=0,guessed=1" bare "main;bare 1" >defined &&
	same "$(squeezed --text --paths plain)" "$(squeezed --text --paths defined)" &&
	dump "$CPU" "!frame=index=0,guessed=1" "bare;leaf 1" >outermost && folds_to "bare;leaf 1" outermost &&
	ipp-analyse --summary outermost >out && ! grep guessed out
'
check 'named generated code is one row per name, in all processes' '
	generated _Z6filteri 1004 4 1 _Z6filteri 1008 8 2 "py::f" 2000 0 4 >one && generated _Z6filteri 7004 4 8 "py::f" 1004 2 10 >two &&
	folds_to "$(lines "main 2" "main;filter(int) 11" "main;py::f 20")" one two && ipp-analyse --flat one two >out && ! grep "generated code" out
'
check 'unnamed generated code is one row per start, if it has one' '
	generated "@?0x1004" 1004 4 1 "@?0x1000" 1000 0 2 "@?0x1020" 1020 20 4 "@?0x2008" 2008 0 8 >one && generated "@?0x1020" 1020 10 10 >two &&
	rows=$(lines "main 2" "main;@?0x1000{<dynamically-generated>} 7" "main;@?0x1010{<dynamically-generated>} 16" "main;@?0x2008{<dynamically-generated>} 8") &&
	folds_to "$rows" one two && ipp-analyse --merge -o a one two && ipp-analyse --merge -o b two one && cmp a b && folds_to "$rows" a
'
check 'a note says how to get names from the runtime' '
	any="Names come from a perf map, a jitdump file or GDB'\''s JIT interface, if the runtime offers one." &&
	advises "$any" /opt/none/python3.11 /opt/none/nodes /opt/none/python3.12 &&
	advises "For ROOT'\''s cling, set CLING_PROFILE=1; with it, some releases cannot compile the strings of an RDataFrame, and some abort on a macro that catches an exception." \
		/opt/none/python3.12 /opt/none/libllvmlite.so /opt/none/libCling.so.6.32 &&
	advises "For Julia, set ENABLE_GDBLISTENER=1." /opt/none/libjulia-internal.so.1 && advises "For node, add --perf-basic-prof." /opt/none/node &&
	advises "For Java 17 and later, add -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit." /opt/none/libjvm.so &&
	dump "$CPU" "main;?@+4100 1" "main 99" >little && ipp-analyse --flat little >out && ! grep "generated code" out
'
finish
