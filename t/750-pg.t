#!/bin/sh
# ipp -pg counts the calls of a program built with -pg.
. "$(dirname "$0")/calls.sh"

TREE='branch;leaf 3000,fibonacci;fibonacci 1972,ping;pong 10,pong;ping 9,tree;branch 100,tree;fibonacci 1,tree;leaf 1,tree;ping 1'

check 'every arc is exact, and no gmon.out is written' '
	build pg -pg -march=native && ipp -pg -o out.gz pg/calls tree 2>err &&
	same "$TREE" "$(stacks CALLS "^(tree|branch|fib|p.ng)")" && ! test -e gmon.out && exits 1 grep warning err
'
check 'the table and the arcs are those of gprof' '
	pg/calls tree && gprof -b -p pg/calls >theirs && gprof -b -q pg/calls >graph && rm gmon.out &&
	ipp -pp -pg -o out.gz pg/calls tree &&
	for name in leaf branch fibonacci ping pong tree; do
		same "$(awk -v name=$name "\$NF == name { print \$4 }" theirs)" "$(column calls $name)" || exit
	done &&
	grep " 1+$(column recursive fibonacci)  *fibonacci " graph && grep " 3000/3001  *branch " graph
'
check 'with -pp, time is divided by calls and has whole stacks' '
	ipp -pp -pg -o out.gz pg/calls timed && same 10 "$(column calls slow)" &&
	between 18 23 "$(column total/call slow | sed -n "s/ms$//p")" && between 90 100 "$(share out.gz PERF_TICKS "main;.*timed;slow")"
'
check 'threads, their destructors and shared libraries count' '
	ipp -pg -o out.gz pg/calls threads &&
	same "at_thread_end;branch 16,branch;leaf 1600080,library_work;library_leaf 16000" "$(stacks CALLS "leaf|end;")" &&
	same 16 "$(stacks CALLS "branch;leaf 100005$" --by thread | tr , "\n" | wc -l)"
'
check 'longjmp and exceptions change nothing' '
	ipp -pg -o out.gz pg/calls jumps && same "dive;dive 300,jumps;dive 100,jumps;leaf 100" "$(stacks CALLS "^(dive|jumps)")" &&
	compiler=c++ compile -pg -fno-optimize-sibling-calls -o throw "$T/subjects/calls-throw.cc" &&
	same 400 "$(ipp -pg -o out.gz ./throw)" && same 300 "$(sum out.gz CALLS ";physics::fail")" &&
	same 100 "$(sum out.gz CALLS "^main;physics::recover")"
'
check 'signal handlers that interrupt the hook count too' '
	handled=$(ipp -pg -o out.gz pg/calls signals) &&
	same "on_alarm;library_leaf $handled,signals;library_leaf 1000000" "$(stacks CALLS leaf)"
'
check 'arguments of all kinds arrive' 'same "$ARGUMENTS" "$(ipp -pg -o out.gz pg/calls arguments)"'
echo 'int main(void) { return 0; }' >probe.c
if cc -pg -mfentry -o probe probe.c 2>/dev/null; then
	check 'so they do with -mfentry, which counts the same' '
		build fentry -pg -mfentry -march=native && same "$ARGUMENTS" "$(ipp -pg -o out.gz fentry/calls arguments)" &&
		ipp -pg -o out.gz fentry/calls tree && same "$TREE" "$(stacks CALLS "^(tree|branch|fib|p.ng)")"
	'
else
	skip 'so they do with -mfentry, which counts the same' 'the compiler has no -mfentry'
fi
check 'plugins that take turns at one address stay apart' '
	build_plugins pg -pg && ipp -pg -o out.gz pg/calls plugins 2 &&
	same "first;library_leaf 30,second;library_leaf 30" "$(stacks CALLS "^(first|second)")" &&
	same 6 "$(sum out.gz CALLS "^plugin_begin;")"
'
check '--count finds the plugins of such a program too, though it keeps their announcement from ipp' '
	ipp -pg --count library_leaf -o out.gz pg/calls plugins 2 && same 60 "$(sum out.gz LIB_CALLS "^(first|second);")"
'
check 'a forked child has its own counts' '
	fresh && ipp -pg -o out.gz ../pg/calls forks &&
	same 3010 "$(sum out.gz CALLS leaf)" && same 200 "$(sum out.p*.gz CALLS leaf)"
'
check 'reset, stop and start apply, and regions divide the counts' '
	ipp -pg -o out.gz pg/calls steered && same 4020 "$(sum out.gz CALLS leaf)" &&
	ipp -pg --regions -o out.gz pg/calls regions && stacks CALLS leaf --by region | grep "inside;library_work;library_leaf 30\(,\|$\)"
'
check 'moncontrol() switches counting as it does for gprof' '
	echo "void moncontrol(int); void f(void) {} int main(void) { f(); moncontrol(0); f(); moncontrol(1); f(); }" >switch.c &&
	cc -pg -o switch switch.c && ipp -pg -o out.gz ./switch && same "main;f 2" "$(stacks CALLS ";f ")"
'
check 'without the mode, or with the library alone, gmon.out has its calls' '
	fresh && for prefix in "ipp -o out.gz" "ipp -pg -t other" "env LD_PRELOAD=$BUILD/lib/libipp.so"; do
		$prefix ../pg/calls tree && gprof -b -p ../pg/calls | grep " 3001 .* leaf$" && rm gmon.out || exit
	done
'
check 'a program that was built without -pg gets a warning' '
	ipp -pg -o out.gz "$S/ending" return 2>&1 | grep "warning: -pg found no calls in ending" &&
	ipp -pg -o "out.%p.gz" "$S/ending" return 2>&1 | grep "warning: -pg found no calls in ending"
'
finish
