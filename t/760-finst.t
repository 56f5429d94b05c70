#!/bin/sh
# ipp -finst counts and times the calls of a program built with -finstrument-functions.
. "$(dirname "$0")/calls.sh"

# below SCENE: its stacks in out.gz, from the scene's function on.
below() {
	stacks CALL_COUNT ";$1;" | sed "s/main;play_scene;$1;//g"
}

# repeated COUNT TEXT
repeated() {
	yes "$2" | head -n "$1" | tr -d '\n'
}

# throws PREFIX: PREFIX is what may stand between main and the function that its handler calls.
throws() {
	compile -finstrument-functions -o throw "$T/subjects/calls-throw.cc" && same 400 "$(ipp -finst -o out.gz ./throw)" &&
		same 100 "$(sum out.gz CALL_COUNT '^main;physics::attempt\(\)$')" &&
		same 100 "$(sum out.gz CALL_COUNT "^main;physics::attempt..$(repeated 3 ';physics::fail.int.')\$")" &&
		same 300 "$(sum out.gz CALL_COUNT '~Guard\(\)$')" && same 100 "$(sum out.gz CALL_COUNT "^main;$1physics::recover..\$")"
}

check 'every stack has its exact count, with recursion' '
	build finst -finstrument-functions && ipp -finst -o out.gz finst/calls tree 2>err && exits 1 grep warning err &&
	same 3000 "$(sum out.gz CALL_COUNT "^main;play_scene;tree;branch;leaf$")" && same 1 "$(sum out.gz CALL_COUNT ";tree;leaf$")" &&
	same 1973 "$(sum out.gz CALL_COUNT "fibonacci$")" && same 4 "$(sum out.gz CALL_COUNT ";tree$(repeated 3 ";fibonacci")$")" &&
	same 1 "$(sum out.gz CALL_COUNT ";tree$(repeated 10 ";ping;pong")$")" &&
	same "3001 1 1972" "$(column calls leaf) $(column calls fibonacci) $(column recursive fibonacci)"
'
check 'time is elapsed time, and is the default counter' '
	before=$(date +%s%N) && ipp -finst -o out.gz finst/calls timed && elapsed=$(($(date +%s%N) - before)) &&
	ipp-analyse --flat out.gz | grep "^CALL_TIME: " && same 10 "$(column calls slow)" &&
	between 199e6 $((elapsed - 100000000)) "$(sum out.gz CALL_TIME ";timed;slow")" &&
	between 100e6 $((elapsed - 199000000)) "$(sum out.gz CALL_TIME ";timed;sleeper$")"
'
check 'calls that are open at exit() have their time' '
	ipp -finst -o out.gz finst/calls unfinished && between 100e6 10e9 "$(sum out.gz CALL_TIME ";unfinished$")"
'
check 'threads, their destructors and shared libraries count' '
	ipp -finst -o out.gz finst/calls threads &&
	same "at_thread_end;branch;leaf 80,worker;branch;leaf 1600000,worker;library_work;library_leaf 16000" "$(stacks CALL_COUNT leaf)"
'
check 'longjmp ends the functions that it leaves, inlined ones too' '
	ipp -finst -o out.gz finst/calls jumps && same 100 "$(sum out.gz CALL_COUNT ";jumps;inlined$(repeated 4 ";dive")$")" &&
	same "main;play_scene;jumps;leaf 100" "$(stacks CALL_COUNT leaf)"
'
check 'so does an exception' 'compiler=c++ throws ""'
if command -v clang++ >/dev/null; then
	check 'clang calls no hook on the way, and then all but those inlined in the catcher end' 'compiler=clang++ throws "(physics::attempt..;)?"'
else
	skip 'clang calls no hook on the way, and then all but those inlined in the catcher end' 'no clang++'
fi
check 'a stack of 20,000 calls keeps its counts and comes back' '
	ipp -finst -o out.gz finst/calls deep 20000 && same "1 20000" "$(column calls dive) $(column recursive dive)" &&
	same 1 "$(sum out.gz CALL_COUNT "stack gap.;dive;leaf$")" && same 1 "$(sum out.gz CALL_COUNT ";deep;leaf$")"
'
check 'coroutines have exact counts, and leave the stack of the thread right' '
	ipp -finst -o out.gz finst/calls coroutines && same 200 "$(sum out.gz CALL_COUNT "branch;leaf$")" &&
	same 100 "$(sum out.gz CALL_COUNT "^main;play_scene;coroutines;leaf$")" && same 200 "$(sum out.gz CALL_COUNT "pass$")"
'
check 'signal handlers that interrupt a hook count too' '
	handled=$(ipp -finst -o out.gz finst/calls signals) && same "$handled" "$(sum out.gz CALL_COUNT ";on_alarm$")" &&
	same $((1000000 + handled)) "$(sum out.gz CALL_COUNT ";library_leaf$")"
'
check 'and may jump out of it' '
	same 1000 "$(ipp -finst -o out.gz finst/calls escapes)" && same 1000 "$(sum out.gz CALL_COUNT ";on_timeout$")" &&
	same "main;play_scene;escapes;leaf 1" "$(stacks CALL_COUNT ";leaf")"
'
check 'plugins that take turns at one address stay apart, also under --count-got' '
	build_plugins finst -finstrument-functions && ipp -finst --count "library*" --count-got -o out.gz finst/calls plugins 2 &&
	same 30 "$(sum out.gz CALL_COUNT ";plugin_run;first;library_leaf$")" &&
	same 30 "$(sum out.gz CALL_COUNT ";plugin_run;second;library_leaf$")" && same 66 "$(column calls library_leaf)"
'
check 'a forked child has its own counts, under the calls that were open' '
	fresh && ipp -finst -o out.gz ../finst/calls forks && same 3010 "$(sum out.gz CALL_COUNT leaf)" &&
	same 200 "$(sum out.p*.gz CALL_COUNT "^main;play_scene;forks;library_work;library_leaf$")" &&
	same 201 "$(sum out.p*.gz CALL_COUNT)"
'
check 'reset, stop and start apply, and regions divide the counts' '
	ipp -finst -o out.gz finst/calls steered && same "library_work 2,library_work;library_leaf 4020" "$(below steered)" &&
	ipp -finst --regions -o out.gz finst/calls regions &&
	stacks CALL_COUNT leaf --by region | grep "inside;main;play_scene;regions;library_work;library_leaf 30\(,\|$\)"
'
check 'a library with hooks of its own keeps getting its calls, in the mode or not' '
	echo "#include <stdio.h>
		static int in, out;
		void __cyg_profile_func_enter(void *f, void *site) { in++; }
		void __cyg_profile_func_exit(void *f, void *site) { out++; }
		__attribute__((destructor)) static void tell(void) { printf(\"%d %d\", in, out); }" >own.c &&
	cc -shared -fPIC -o libown.so own.c && echo "void f(void) {} int main(void) { f(); f(); }" >user.c &&
	cc -finstrument-functions -o user user.c "$PWD/libown.so" &&
	same "3 3" "$(ipp -o out.gz ./user)" && same "3 3" "$(ipp -finst -o out.gz ./user)" && same "main 1,main;f 2" "$(stacks CALL_COUNT .)"
'
check 'a program that was built without the option gets a warning' '
	ipp -finst -o out.gz "$S/ending" return 2>&1 | grep "warning: -finst found no calls in ending"
'
finish
