#!/bin/sh
# Stacks and names of code that is generated at run time, by a small JIT compiler of ours and by real ones.
# tags: parallel
. "$(dirname "$0")/record.sh"

if [ "$(uname -m)" != x86_64 ]; then
	skip 'generated code' 'the subject generates code for x86-64'
	finish
	exit
fi

JITS=$BUILD/foreign/jits

build_jit() {
	cc -O2 -fno-builtin -D_GNU_SOURCE -I"$TOP" "$T/subjects/jit.c" "$@" -ldl
}

# plays PROGRAM SCENE WAYS: records it, and removes the files that have its names.
plays() {
	ipp -q -pp -mp -o out.gz "$@" >maps && xargs rm -f jit-*.dump <maps
}

# called_by [DUMP]: the bytes of each function that has called back, under the whole stack.
called_by() {
	ipp-analyse --folded -r MEM_TOTAL "${1:-out.gz}" 2>notes | sed -n 's/^_start;.*;main;.*run_generated;\([^;]*\);callback \(.*\)/\2 \1/p' |
		sed 's/@.*/?/' | sort -n | paste -sd '|'
}

ALL='1500 first|3000 second|4500 third()|6000 fourth (odd, 100%)'
export ALL
build_jit -rdynamic -o jit -shared-libgcc && build_jit -o hiding -shared-libgcc || exit 1

for ways in rm rd g rg; do
	check "code that takes the place of other code has its own rule and name, with no guess ($ways)" '
		plays ./jit reuse $ways && same "$ALL" "$(called_by)" && exits 1 grep -E "guessed|broken" notes
	'
done
check 'the images of a compiler that registers its tables are found without a dynamic symbol' '
	exits 1 sh -c "nm -D hiding | grep __jit_debug" && plays ./hiding reuse rg && same "$ALL" "$(called_by)"
'
check 'where only a file tells of new code, the same code under two names gets neither' '
	for ways in m d; do plays ./jit reuse $ways && same "1500 first|3000 second|10500 ?" "$(called_by)" && grep guessed notes || exit; done
'
check 'code that gets no name, or gets it late, does not have that of the code before it' '
	plays ./jit silent m && same "1500 first|3000 ?" "$(called_by)" && plays ./jit silent ml && between 0 1500 "$(sum out.gz MEM_TOTAL ";first;callback$")"
'
check 'nor has a child the names that its parent gives after the fork' '
	made=$PWD && fresh && plays "$made/jit" forks m && same "1500 0" "$(sum out.p*.gz MEM_TOTAL "callback$") $(sum out.p*.gz MEM_TOTAL parents)"
'
check 'a child with files of its own keeps the names from before the fork' '
	made=$PWD && for ways in m d; do
		fresh && plays "$made/jit" inherits $ways && for file in out.p*.gz; do called_by "$file"; done >found &&
		same "1500 f1|3000 f2|4500 f3" "$(grep . found)" || exit
	done
'
check 'each of a hundred functions at one address has its callers and its name, also if dlsym() has found __register_frame' '
	for ways in m d ym; do plays ./jit hundred $ways && same "$(seq 100 | sed "s/.*/& f&/" | paste -sd "|")" "$(called_by)" || exit; done &&
	plays ./jit hundred - && same "5050 ?" "$(called_by)"
'
check 'new code is noticed if it differs only far from the call, and a patch there makes none' '
	plays ./jit far-ends m && same "2 f1|4 f2|6 f3|8 f4|10 f5" "$(called_by)"
'
check 'the code that a rule was read from may be unmapped, also while the program blocks all signals' '
	for ways in m ms; do plays ./jit shrinks $ways && same "1 f1|2 f2" "$(called_by)" || exit; done
'
check 'freed code that never ran leaves its name to no other' '
	plays ./jit last-runs rm && same "300 f300" "$(called_by)" &&
	for ways in rmq rmb rmbf; do plays ./jit last-runs $ways && same "300 ?" "$(called_by)" || exit; done
'
check 'a map that is flushed only at the exit names code whose tables were taken back' '
	plays ./jit once rmb && same "1500 f1" "$(called_by)"
'
check 'a dump gives up on files that are too long, and says so' '
	for ways in m d; do
		timeout -s KILL 60 ipp -q -mp -o out.gz ./jit endless $ways >maps
		ending=$? && xargs rm -f jit-*.dump <maps && same "143 1500 ?" "$ending $(called_by)" && grep "could not be read in the time" notes || exit
	done
'
check 'a walk through unchanged code makes no system call' '
	for ways in m g; do
		strace -o calls -e trace=rt_sigprocmask ipp -q -mp -o out.gz ./jit once $ways >maps && xargs rm -f <maps &&
		same "1500 f1" "$(called_by)" && between 1 1000 "$(wc -l <calls)" || exit
	done
'
check_full 'the time for a new function does not grow with the number of tables, entries or images' '
	for ways in rg tg g; do
		plays ./jit crowd $ways && between 0 2e9 "$(zcat out.gz | sed -n "s/.*cpu-ns=\([0-9]*\).*/\1/p")" &&
		same "15000 f1|30000 f2" "$(called_by)" && exits 1 grep guessed notes || exit
	done
'
check 'samples of a very deep stack of generated code do not starve the program' '
	must timeout -s KILL 60 ipp --frequency 4000 -o out.gz ./jit deep - && between 50 100 "$(share out.gz PERF_TICKS "broken.*;descend$")"
'
check 'a counter beside the code does not make new code of it for ever' '
	plays ./jit counts-beside m && same 70000 "$(sum out.gz MEM_TOTAL "^_start;.*;callback$")" && between 1 500 "$(zcat out.gz | wc -l)"
'
check 'tables are seen in an executable that exports nothing' '
	echo "{ local: *; };" >nothing && build_jit -no-pie -fno-pie -shared-libgcc -Wl,--version-script=nothing -o plain && plays ./plain reuse rm &&
	same "$ALL" "$(called_by)" && exits 1 grep guessed notes
'
check 'a lazy plugin keeps the unwinder that the loader gives it, and keeps that loaded' '
	echo "int puts(const char *); void __register_frame(void *table) { puts(\"own\"); }" | cc -shared -fPIC -o libown.so -xc - &&
	echo "void __register_frame(void *); void call(void) { static int end; __register_frame(&end); }" >user.c &&
	cc -shared -fPIC -nostdlib -Wl,-z,lazy -o loose.so "$(library crti.o)" user.c "$(library crtn.o)" &&
	cc -shared -fPIC -Wl,-z,lazy -o deep.so user.c ./libown.so && echo "#include <dlfcn.h>
		int main(int argc, char **argv) {
			void *provider = argc > 1 ? 0 : dlopen(\"./libown.so\", RTLD_NOW | RTLD_GLOBAL);
			void (*call)(void) = dlsym(provider ? dlopen(\"./loose.so\", RTLD_LAZY) : dlopen(\"./deep.so\", RTLD_LAZY | RTLD_DEEPBIND), \"call\");
			call(); if (provider) dlclose(provider); call(); }" >loader.c &&
	cc -D_GNU_SOURCE -o bare loader.c -ldl && cc -D_GNU_SOURCE -o with-libgcc loader.c -ldl -Wl,--no-as-needed -lgcc_s &&
	same "own own, own own" "$(must ipp -q -o out.gz ./bare | xargs), $(must ipp -q -o out.gz ./with-libgcc deep | xargs)"
'
check 'code without a name is one function' 'plays ./jit reuse r && same "15000 ?" "$(called_by)"'
check 'a plugin may bring the unwinder with it' '
	build_jit -shared -fPIC -Dmain=begin -o plugin.so && echo "#include <dlfcn.h>
		int main(int argc, char **argv) { return ((int (*)(int, char **))dlsym(dlopen(\"./plugin.so\", RTLD_LAZY), \"begin\"))(argc, argv); }" |
		cc -o host -xc - -ldl && exits 1 sh -c "ldd host | grep libgcc" && plays ./host reuse rm && same "$ALL" "$(called_by)" &&
	exits 1 grep guessed notes
'
check 'the entry of a fiber ends a whole stack' '
	for ways in rm m; do plays ./jit fiber $ways && same 1500 "$(sum out.gz MEM_TOTAL "^in_fiber;.*;first;callback$")" || exit; done
'
check 'tables that were never taken back give way to new ones' '
	echo "void __register_frame(void *table) {} void __deregister_frame(void *table) {}" | cc -shared -fPIC -o libdeaf.so -xc - &&
	build_jit -rdynamic -o deaf ./libdeaf.so && plays ./deaf reuse rkg && same "$ALL" "$(called_by)"
'
check 'damaged tables, images, lists and files do no harm, and lose no event' '
	plays ./deaf hostile md && same 3000 "$(sum out.gz MEM_TOTAL ";callback$")" &&
	between 1 2000 "$(sum out.gz MEM_TOTAL "^.broken stack.;.*callback$")"
'

# is_whole DUMP PATTERN: under 1% of its time is in broken stacks, and over a fifth in those that match.
is_whole() {
	between 0 1 "$(share "$1" PERF_TICKS broken)" && between 20 100 "$(share "$1" PERF_TICKS "$2")"
}

check_full 'a Go library has the C that called it, and its collector and scheduler have whole stacks' '
	GO111MODULE=off GOCACHE=$SCRATCH/go go build -buildmode=c-shared -o libwork.so "$T/runtimes/library.go" &&
	echo "double Work(int), Spread(int); int main(void) { return Work(100000000) == Spread(400); }" >caller.c && cc -o caller caller.c ./libwork.so &&
	ipp --frequency 1000 -o out.gz ./caller && is_whole out.gz "^_start;.*;main;Work;.*;main.Work" &&
	between 0.3 50 "$(share out.gz PERF_TICKS "runtime.systemstack[^;]*;.*runtime.gcDrain")"
'
check_full 'node names its functions in a perf map or a jitdump file' '
	for option in --perf-basic-prof --perf-prof; do
		fresh && pid=$(ipp -o out.gz node $option -e "function hot(n) { let s = 0; for (let i = 0; i < n; i++) s += i % 7; return s; }
			for (let i = 0; i < 600; i++) hot(1e6); console.log(process.pid)") && rm -f "/tmp/perf-$pid.map" ./jit-*.dump &&
		between 50 100 "$(share out.gz PERF_TICKS "^_start;.*node::Start.*hot")" || exit
	done
'
if [ -n "${IPP_TEST_FULL:-}" ] && ! command -v micromamba >/dev/null; then
	skip 'numba and ROOT' 'they need micromamba'
	finish
	exit
fi
check_full 'a function of numba is named under its callers' '
	"$T/foreign.sh" jits "$JITS" && ipp -o out.gz "$JITS/bin/python" -c "import math, numba
@numba.njit
def hot(n):
    return sum([math.sin(i) for i in range(n)])
for _ in range(100): hot(1000000)" && is_whole out.gz "^_start;.*Dispatcher_call.*__main__::hot"
'
check_full 'a macro of ROOT has whole stacks, and names if cling gives any' '
	export PATH="$PATH:$JITS/bin" CONDA_BUILD_SYSROOT="$JITS/x86_64-conda-linux-gnu/sysroot" &&
	echo "double hot(double x) { double s = 0; for (int i = 0; i < 2000; i++) s += sin(x + i); return s; }
		void macro() { for (int i = 0; i < 30000; i++) hot(i); }" >macro.C &&
	CLING_DEBUG=1 ipp -o out.gz root.exe -b -q -l macro.C && is_whole out.gz "^_start;.*TRint::Run.*;macro\(\);hot\(double\)" &&
	echo "void frame() { *ROOT::RDataFrame(2e7).Define(\"x\", \"gRandom->Gaus()\").Filter(\"sin(x) * exp(x) > 0.1\").Count(); }" >frame.C &&
	ipp -o out.gz root.exe -b -q -l frame.C && is_whole out.gz "^_start;.*TRint::Run.*;ROOT::Detail::RDF::RLoopManager::Run\(.*dynamically-generated"
'
finish
