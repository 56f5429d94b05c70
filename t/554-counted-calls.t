#!/bin/sh
# Where calls were counted, the call graph has those and not the numbers of samples.
# tags: background sanitized
. "$(dirname "$0")/dumps.sh"

CALLS='!counter=name=CALLS,unit=count,period=1,combine=sum,method=exact'

# counted LEAF_CALLS: a dump as from -pp -pg, in which `a` calls `leaf` so often.
counted() {
	dump "$CPU" "$CALLS" "main;a;leaf 30 0" "main;b;leaf 10 0" "main;b;write 5 0" "main;a 0 2" "main;b 0 1" "a;leaf 0 $1" \
		"b;leaf 0 1000" "leaf;leaf 0 77" "a;tiny 0 1234567890"
}

# edges ARGUMENT...: the callees of --json, as CALLER>CALLEE=CALLS.
edges() {
	ipp-analyse --json "$@" | python3 -c 'import json, sys
data = json.load(sys.stdin)
name = {row[0]: data["symbols"][row[1]] for row in data["mainrows"]}
print(*sorted("%s>%s=%d" % (name[e[0]], name[e[1]], e[3]) for e in data["callees"] if e[3] and name[e[0]][0] != "<"))'
}

counted 6000 >run && counted 5000 >old || exit 1
ALL='a>leaf=6000 a>tiny=1234567890 b>leaf=1000 main>a=2 main>b=1'

check 'an edge has its calls beside all calls of the callee, even if it has no sample' '
	squeezed -c run | tr -d "\047" | sed "s/ \[[0-9]*\]$//; s/^\[[0-9]*\] //" >out && cat out &&
	grep -Fx "66.7 ......... 0.15 / 0.15 6000 / 7000 a" out && grep -Fx "88.9 0.20 0.20 / 0.00 7000 leaf" out &&
	grep -Fx "22.2 ......... 0.05 / 0.20 1000 / 7000 leaf" out && grep -Fx "11.1 ......... 0.03 / 0.03 0 / 0 write" out &&
	grep -Fx "0.0 ......... 0.00 / 0.00 1234567890 / 1234567890 tiny" out && grep -Fx "88.89 0.20 7000 leaf" out &&
	ipp-analyse run >plain && ! grep tiny plain
'
check 'JSON, the database and --callgrind have the same calls, and so has a report on the counts themselves' '
	same "$ALL" "$(edges run)" && same "$ALL" "$(edges -r CALLS run)" && ipp-analyse --db run.db run &&
	selects "$(lines 1 2 1000 6000 1234567890)" run.db "SELECT from_parent_calls FROM children WHERE from_parent_calls ORDER BY 1" &&
	selects 45 run.db "SELECT total_freq FROM summary" &&
	same "1 2 77 1000 6000 1234567890" "$(ipp-analyse --callgrind run | sed -n "s/^calls=\([0-9]*\).*/\1/p" | sort -nu | xargs)"
'
check 'with a baseline they are changes' 'same "a>leaf=1000" "$(edges -b old run)"'
check 'samples stay under --igprof and, with a note, under a filter that the counts cannot follow' '
	same "a>leaf=30 b>leaf=10 b>write=5 main>a=30 main>b=15" "$(edges --igprof run)" &&
	same "a>leaf=30 main>a=30" "$(edges --focus "^a$" run 2>err)" && grep "calls are numbers of samples" err &&
	dump "$HEAP" "$CALLS" "main;a 3,24 3,8 3,24 0" "main;a 0 0 0 9" >heap && same "main>a=3" "$(edges heap)"
'
check "the edges of a real program are gprof's, from ipp -pg and from gmon.out" '
	lines "void leaf(void) {}" "void a(void) { for (int i = 0; i < 300; i++) leaf(); }" "void b(void) { leaf(); a(); }" \
		"int main(void) { a(); a(); b(); }" >app.c && gcc -pg -o app app.c && ./app &&
	gprof -b -q app | awk "/^---/ { count = 0 } split(\$3, n, \"/\") == 2 { from[++count] = \$4; calls[count] = n[1] }
		/^\[/ { for (i = 1; i <= count; i++) print from[i] \">\" \$(NF - 1) \"=\" calls[i] }" | sort | xargs >theirs &&
	same "a>leaf=900 b>a=1 b>leaf=1 main>a=2 main>b=1" "$(cat theirs)" && same "$(cat theirs)" "$(edges --binary app gmon.out)" &&
	ipp -q -pp -pg -o out.gz ./app && same "$(cat theirs)" "$(edges out.gz | sed "s/[^ ]*>main=1 //")"
'
check 'the call graph says that it leaves out the calls of a function to itself' '
	echo "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } int main(void) { return !fib(30); }" >fib.c && gcc -pg -o fib fib.c &&
	ipp -q -pp -pg --frequency 1000 -o out.gz ./fib &&
	ipp-analyse --text -c -r PERF_TICKS out.gz 2>&1 | grep "calls to itself, of which fib has most, 2692536;"
'
finish
