#!/bin/sh
# ipp --count counts the calls of library functions in a program as it is.
. "$(dirname "$0")/calls.sh"

# unchanged PROGRAM ARGUMENT...: with every function counted, it prints what it prints alone.
unchanged() {
	"$@" >alone && ipp --count "*" -o out.gz "$@" >counted && cmp alone counted
}

for binding in lazy now; do
	check "$binding binding: calls are counted by caller, in all threads and libraries" '
		build $binding -march=native -Wl,-z,relro,-z,$binding && build_plugins $binding -Wl,-z,relro,-z,$binding &&
		ipp --count "library_[lw]*" -o out.gz $binding/calls threads 2>err && exits 1 grep warning err &&
		same "library_work;library_leaf 16000,worker;library_work 16" "$(stacks LIB_CALLS .)"
	'
	check "$binding binding: arguments of all kinds arrive" '
		unchanged $binding/calls arguments && same "$ARGUMENTS" "$(cat counted)" && same 6 "$(sum out.gz LIB_CALLS ";library_")"
	'
	check "$binding binding: old versions, IFUNCs and aliases keep their meaning and their name" '
		unchanged $binding/calls bound && same 555 "$(cat counted)" &&
		same "bound;library_alias 5,bound;library_chosen 5,bound;library_versioned 5" "$(stacks LIB_CALLS library_)"
	'
	check "$binding binding: setjmp and vfork return twice" '
		unchanged $binding/calls twice && same 70 "$(cat counted)" &&
		same "returns_twice;_setjmp 10,returns_twice;vfork 10" "$(stacks LIB_CALLS "setjmp|vfork")"
	'
	check "$binding binding: plugins count from their constructors on, each time they are loaded" '
		ipp --count library_leaf -o out.gz $binding/calls plugins 1 2>err && exits 1 grep warning err &&
		same "first;library_leaf 30,second;library_leaf 30" "$(stacks LIB_CALLS "^(first|second)")" &&
		same 6 "$(sum out.gz LIB_CALLS "^plugin_begin;")"
	'
done
check 'the calls that ipp makes itself are not counted' '
	echo "int main(void) { return 0; }" >empty.c && cc -o empty empty.c &&
	ipp -pp -mp --count "*" -o out.gz ./empty && same "" "$(stacks LIB_CALLS .)"
'
check 'samples that land in the hooks have whole stacks' '
	cc -O2 -DLIBRARY -shared -fPIC -o libsteps.so "$T/bench/calls.c" && cc -O2 -o steps "$T/bench/calls.c" ./libsteps.so &&
	ipp -pp --frequency 1000 --count "step*" -o out.gz ./steps 32000000 && same 32000000 "$(sum out.gz LIB_CALLS)" &&
	between 10 100 "$(share out.gz PERF_TICKS ";main;.ipp overhead.$")" && same 0 "$(sum out.gz PERF_TICKS broken)"
'
check 'read-only tables are read-only again' '
	protections() { "$@" cat /proc/self/maps | awk "/\/(cat|libc.so.6)\$/ { print \$2, \$3, \$6 }" | sort -u; } &&
	same "$(protections env)" "$(protections ipp --count "*" --count-got -o out.gz)"
'
check 'a plugin may import what nobody defines, as long as it does not call it' '
	build_plugins lazy -DLAZY -Wl,-z,lazy,-z,noseparate-code && unchanged lazy/calls plugins 1 && same 66 "$(sum out.gz LIB_CALLS leaf)"
'
check 'a plugin without start files is found by the first dlsym, with a warning' '
	build_plugins lazy -nostartfiles && ipp --count library_leaf -o out.gz lazy/calls plugins 1 2>err &&
	same 60 "$(sum out.gz LIB_CALLS)" && grep "may lack the first calls from first.so, second.so" err
'
check 'calls through the GOT are named in a warning, and need --count-got' '
	build got -fno-plt && ipp --count library_work -o out.gz got/calls threads 2>err && same 0 "$(sum out.gz LIB_CALLS)" &&
	grep "needs --count-got to see calls of library_work from calls" err && ipp-analyse out.gz | grep "needs --count-got" &&
	ipp --count "library_*" --count-got -o out.gz got/calls threads 2>err && exits 1 grep warning err &&
	same "library_work;library_leaf 16000,worker;library_work 16" "$(stacks LIB_CALLS .)"
'
check 'the warning names the calls of the program before those of the start files' '
	ipp --count "*" -o out.gz got/calls tree 2>err && grep "needs --count-got to see calls of " err && exits 1 grep " __[a-z_]* from" err
'
check 'past 65,535 functions there is a warning, and the program still reaches them all' '
	seq 66000 | sed "s/.*/f&/" >names &&
	{ echo "int reached; void f(void) { reached++; }" && sed "s/.*/__asm__(\".globl &; .type &, %function; .set &, f\");/" names; } >many.c &&
	{ sed "s/.*/void &(void);/" names && echo "extern int reached; int main(void) {" && sed "s/$/();/" names &&
		echo "return reached != 66000; }"; } >all.c &&
	cc -shared -fPIC -o libmany.so many.c && clang -Wl,-z,lazy -o many all.c ./libmany.so &&
	ipp --count "f[0-9]*" -o out.gz ./many 2>err && same 1 "$(grep -c "misses calls from many .* room for 65535 functions" err)" &&
	same 65535 "$(sum out.gz LIB_CALLS)"
'
check 'addresses of functions stay equal, and no call counts twice, with PIE or without' '
	compile -march=native -fno-pie -no-pie -o now/fixed "$T/subjects/calls.c" -Lnow -lcalls -Wl,-rpath,"$PWD/now" &&
	for program in now/calls now/fixed; do
		unchanged $program pointers && same 1 "$(ipp --count library_pointed --count-got -o out.gz $program pointers)" &&
		same "library_call_pointed;library_pointed 1,pointers;library_pointed 2" "$(stacks LIB_CALLS .)" || exit
	done
'
check 'pointers to C++ member functions and virtual calls work under --count-got, and count' '
	echo "struct S { int a(), b(), c(); virtual int v(); };" >s.h &&
	echo "int S::a() { return 1; } int S::b() { return 2; } int S::c() { return 4; } int S::v() { return 8; }" >s.cc &&
	echo "int main() { S s, *volatile p = &s; int (S::*volatile m[])() = { &S::a, &S::b, &S::c };
		return (s.*m[0])() + (s.*m[1])() + (s.*m[2])() + p->v(); }" >members.cc &&
	c++ -include s.h -shared -fPIC -o libs.so s.cc && c++ -include s.h -fPIC -o members members.cc ./libs.so &&
	exits 15 ipp --count "S::*" --count-got -o out.gz ./members &&
	same "main;S::a() 1,main;S::b() 1,main;S::c() 1,main;S::v() 1" "$(stacks LIB_CALLS .)"
'
check 'Python with OpenSSL, which both compare pointers to functions, runs under --count-got' '
	same 42 "$(must timeout -k 1 60 ipp --count "*" --count-got -o out.gz /usr/bin/python3 -c "import ssl, sqlite3
print(*sqlite3.connect(\":memory:\").execute(\"select 42\").fetchone())")" && between 1 10 "$(sum out.gz LIB_CALLS ";sqlite3_step$")"
'
check 'signal handlers that interrupt the hook count too' '
	handled=$(ipp --count library_leaf -o out.gz now/calls signals) &&
	same "on_alarm;library_leaf $handled,signals;library_leaf 1000000" "$(stacks LIB_CALLS .)"
'
check 'fork, reset, stop and start apply' '
	fresh && ipp --count library_leaf -o out.gz ../lazy/calls forks &&
	same "3010 200" "$(sum out.gz LIB_CALLS) $(sum out.p*.gz LIB_CALLS)" &&
	ipp --count library_leaf -o out.gz ../lazy/calls steered && same 4020 "$(sum out.gz LIB_CALLS)"
'
check 'C++ functions go by their qualified or mangled names, and exceptions pass through' '
	compiler=c++ compile -o throw "$T/subjects/calls-throw.cc" && unchanged ./throw &&
	for pattern in std::locale::locale "*::locale" "_ZNSt6localeC*"; do
		ipp --count "$pattern" -o out.gz ./throw && same 100 "$(sum out.gz LIB_CALLS "^physics::fail.*;std::locale::locale")" || exit
	done
'
check 'patterns match as those of the shell do, and C++ names are those of c++filt' '
	"$S/count-names" globs &&
	nm -D --defined-only "$(library libstdc++.so.6)" | sed -n "s/^[0-9a-f]* [TW] \(_Z[^TG][^@]*\).*/\1/p" >symbols &&
	"$S/count-names" <symbols >ours && c++filt -p -i <symbols >theirs &&
	sed -E "s/operator(<<|>>|<=|>=|->|<|>)/@\1@/; :a; s/ ?<[^<>@]*>//; ta; s/@(.*)@/operator\1/; s/\[abi:[a-z0-9]*\]//g" theirs |
		paste ours - | sed "s/basic_//g" | awk -F "\t" "
		\$1 == \"-\" { unknown++ } \$1 != \"-\" && \$1 != \$2 { print; wrong++ }
		END { print NR, unknown; exit wrong || NR < 3000 || unknown > NR / 100 }"
'
check 'a pattern that matches nothing is named, and reports say what cannot be seen' '
	ipp --count library_leaf --count "no such*" -o out.gz now/calls tree 2>&1 | grep "warning: --count: no function .* matches .no such\*.$" &&
	ipp-analyse --flat out.gz | grep "LIB_CALLS lacks calls that pass no PLT"
'
# Both libc and the vDSO have a clock_gettime(), and only one of those two rows may show the calls.
check 'with -pp, --flat divides the time of a function by its calls' '
	ipp -pp --frequency 1000 --count library_work --count clock_gettime -o out.gz now/calls timed &&
	same "$(sum out.gz LIB_CALLS clock_gettime)" "$(column calls clock_gettime | grep -vx -e -)" &&
	build all -pg -finstrument-functions && ipp -pp -mp -pg -finst --count "library_*" --count-got -o out.gz all/calls threads &&
	same "16000 16000 16000" "$(for counter in CALLS CALL_COUNT LIB_CALLS; do sum out.gz $counter ";library_leaf$"; done | xargs)" &&
	same 16000 "$(column calls library_leaf)"
'
# reallocarray() ends by jumping to realloc(), which thus seems to be called by the program.
check 'the counts of a real program are those of ltrace' '
	seq 300 | sed "s/$/ apples/" >input && ltrace -c -o traced sort --parallel=1 -k2,2 -k1n input >alone &&
	awk "NF == 5 && \$4 + 0 { print \$5, \$4 }" traced | sort >theirs && between 10 100 "$(wc -l <theirs)" &&
	ipp --count "*" -o out.gz sort --parallel=1 -k2,2 -k1n input >counted && cmp alone counted &&
	ipp-analyse --db all.db out.gz && sqlite3 -separator " " all.db "
		SELECT callee.name, sum(from_parent_count) FROM children
		JOIN mainrows a ON a.id = parent_id JOIN symbols caller ON caller.id = a.symbol_id JOIN files ON files.id = caller.filename_id
		JOIN mainrows b ON b.id = self_id JOIN symbols callee ON callee.id = b.symbol_id
		WHERE files.name LIKE \"%/sort\" GROUP BY 1" | sort >ours &&
	grep -v "^realloc " theirs >expected && grep -v "^realloc " ours | diff expected -
'
check_full 'the hazards pass with every function counted' '
	"$T/hazards/run.sh" "$S/hazards" ipp -pp -pg -finst --count "*" -o profile.gz
'
finish
