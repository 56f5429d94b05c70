#!/bin/sh
# OpenMP: workers stand under the stack that gave them work, and waiting has a name.
. "$(dirname "$0")/sampling.sh"

export OMP_WAIT_POLICY=passive
unset OMP_NUM_THREADS

# compile COMPILER OUTPUT [FLAG...]
compile() {
	compiler=$1 output=$2
	shift 2
	$compiler -O2 -g -D_GNU_SOURCE -fopenmp -fno-builtin -I"$TOP" -o "$output" "$T/subjects/openmp.c" "$@"
}

# taken PATTERN: the bytes that take() has allocated right under this stack of the main thread's.
taken() {
	sum out.gz MEM_TOTAL "^_start;.*;main;$1;take$"
}

heap_is_right() {
	same 450000 "$(taken "heap;cheap;kernel")" && same 45000000 "$(taken "heap;dear;kernel")" &&
		same 50500 "$(taken "heap;loops")" && same 321 "$(taken "heap;sections")" && same 202100 "$(taken "heap;tasks")" &&
		same 60000 "$(taken "heap;nested;dear;kernel")" && same 14 "$(taken "heap(;recursion)+")" &&
		same 36 "$(taken "heap;bare_nest")" && same 0 "$(sum out.gz MEM_TOTAL "^clone.*take$")"
}

# waited PATTERN: in ticks, of which each wait of the scene has 30.
waited() {
	sum out.gz WALL_TICKS "$1"
}

waits_are_right() {
	between 50 75 "$(waited ";waits;at_end;\[OpenMP barrier\]")" && between 24 38 "$(waited ";at_barrier;\[OpenMP barrier\]")" &&
		between 24 38 "$(waited ";at_taskwait;\[OpenMP barrier\]")" && between 24 38 "$(waited ";at_critical;\[OpenMP critical\]")" &&
		between 24 38 "$(waited ";at_lock;\[OpenMP critical\]")" && between 24 40 "$(waited "^clone3?;start_thread;\[OpenMP idle\]")" &&
		between 24 38 "$(waited ";waits;at_taskwait;nap;")" && same 0 "$(waited "OpenMP.*;nap")"
}

for runtime in gcc clang; do
	check "$runtime: loops, sections, tasks and nested regions allocate under their opener" '
		compile $runtime $runtime && ipp -q -mp -o out.gz ./$runtime heap && heap_is_right
	'
	check "$runtime: the results of reductions, teams and bodies with many arguments are unchanged" '
		same "1975313612 42" "$(./$runtime results)" && same "1975313612 42" "$(ipp -q -mp -o out.gz ./$runtime results)"
	'
	check "$runtime: each kind of waiting has its name, and a task at a barrier is work" '
		ipp -q -pr -o out.gz ./$runtime waits && waits_are_right
	'
	check_full "$runtime: so has spinning" '
		OMP_WAIT_POLICY=active ipp -q -pr -o out.gz ./$runtime waits && waits_are_right &&
		between 0 3 "$(share out.gz WALL_TICKS "lib(g)?omp")"
	'
done
check "two callers share a kernel's CPU time as they have caused it" '
	ipp -q -o out.gz ./gcc callers && between 62 82 "$(sum out.gz PERF_TICKS ";main;callers;heavy;busy_kernel;work")" &&
	between 16 32 "$(sum out.gz PERF_TICKS ";main;callers;light;busy_kernel;work")" &&
	same 2 "$(ipp-analyse --folded --by thread out.gz | grep ";heavy;busy_kernel;work" | cut -d ";" -f 1 | sort -u | wc -l)"
'
check "gcc's calls of LLVM's runtime, without the PLT" '
	compile gcc mixed.o -c -fno-plt && clang -fopenmp -o mixed mixed.o && ldd mixed | grep libomp &&
	ipp -q -mp -o out.gz ./mixed heap && heap_is_right
'
check 'Fortran' '
	gfortran -O1 -fno-inline -fopenmp -o fortran "$T/subjects/openmp.f90" && ipp -q -mp -o out.gz ./fortran &&
	same 300 "$(sum out.gz MEM_TOTAL "^_start.*cheap;[^;]*kernel;[^;]*take$")" &&
	same 30000 "$(sum out.gz MEM_TOTAL "^_start.*dear;[^;]*kernel;[^;]*take$")"
'
check 'the two calls by which gcc before 4.9 opens a region' '
	echo "#include <stdlib.h>
		void GOMP_parallel_start(void (*)(void *), void *, unsigned), GOMP_parallel_end(void);
		void take(size_t size) { free(malloc(size)); }
		void body(void *size) { take(*(size_t *)size); }
		void kernel(size_t size) { GOMP_parallel_start(body, &size, 3); body(&size); GOMP_parallel_end(); }
		int main(void) { for (int i = 0; i < 100; i++) kernel(10); take(7); }" >old.c &&
	gcc -fopenmp -fno-builtin -o old old.c && ipp -q -mp -o out.gz ./old &&
	same 3000 "$(taken "kernel;body")" && same 7 "$(sum out.gz MEM_TOTAL ";main;take$")"
'
check "workers take the opener's marked region, and their own lie inside it" '
	ipp -q -mp --regions -o out.gz ./gcc marked && ipp-analyse --folded --by region -r MEM_TOTAL out.gz >folded &&
	same "region [none] 30000000
region inner 30
region output 300000
region output/inner 30
region solve 3000
region solve/inner 30" "$(sed -n "s/;.*;marked_kernel;take / /p" folded | sort)" &&
	same 30 "$(sum out.gz REGION_HITS "^solve;inner$")" && same 10 "$(sum out.gz REGION_HITS "^solve$")" &&
	same 30 "$(sum out.gz REGION_HITS "^inner$")"
'
check "-finst counts the workers' calls under the opener's" '
	compile gcc instrumented -finstrument-functions && ipp -q -finst -o out.gz ./instrumented heap &&
	same 4500 "$(sum out.gz CALL_COUNT "^main;play_scene;heap;dear;kernel;take$")" &&
	same 1500 "$(sum out.gz CALL_COUNT "^main;play_scene;heap;dear;kernel$")" &&
	same 6 "$(sum out.gz CALL_COUNT "^main;play_scene;heap;nested;dear;kernel;take$")" && same 0 "$(sum out.gz CALL_COUNT "^(kernel|take)")"
'
check_with page-faults 'events stand under the opener, also where the kernel has copied the stack' '
	for kernel in env "setarch --uname-2.6"; do
		$kernel ipp -q -e page-faults:307 -o out.gz ./gcc sleepers &&
		near 15 8000 "$(sum out.gz PAGE_FAULTS "^_start;.*;main;sleepers;touch$")" || exit
	done
'
check 'a longjmp() out of a region leaves no trace, and a worker may fork' '
	ipp -q -mp -o out.gz ./gcc jumps && same 5 "$(taken jumps)" &&
	fresh && ipp -q -mp -o out.gz ../gcc forks && same 5000000 "$(sum out.p*.gz MEM_TOTAL "^_start;.*;main;forks;take$")"
'
# Each plugin has a copy of the runtime, as Python's packages have. A call of the wrong one would make a team whose
# threads all have the number 0.
check 'plugins keep their own runtimes, whether they are bound at once or lazily' '
	fresh && echo "#include <omp.h>
		#include <stdlib.h>
		void take(size_t size) { free(malloc(size)); }
		int NAME(void) { int sum = 0;
			_Pragma(\"omp parallel num_threads(3) reduction(+:sum)\") { _Pragma(\"omp barrier\") take(100); sum += omp_get_thread_num(); }
			return sum; }" >plugin.c &&
	gcc -shared -fPIC -fopenmp -fno-builtin -DNAME=first -o first.so plugin.c &&
	clang -shared -fPIC -fopenmp -fno-builtin -DNAME=third -o third.so plugin.c &&
	gcc -shared -fPIC -fopenmp -fno-builtin -DNAME=second -Wl,-rpath,"$PWD" -o second.so plugin.c &&
	perl -pe "s/libgomp\.so\.1/libgomp-a1.s/g" <"$(library libgomp.so.1)" >libgomp-a1.s && perl -i -pe "s/libgomp\.so\.1/libgomp-a1.s/g" second.so &&
	for flag in RTLD_NOW RTLD_LAZY; do
		echo "#include <dlfcn.h>
			#include <stdio.h>
			int solve(char *file, char *name) { return ((int (*)(void))dlsym(dlopen(file, $flag), name))(); }
			int main(void) { int a = solve(\"./first.so\", \"first\"), b = solve(\"./second.so\", \"second\"), c = solve(\"./third.so\", \"third\");
				printf(\"%d %d %d %d\", a, b, c, solve(\"./first.so\", \"first\")); }" >host.c && cc -o host host.c &&
		same "3 3 3 3" "$(ipp -q -mp -o out.gz ./host)" && same 600 "$(taken "solve;first")" && same 300 "$(taken "solve;second")" &&
		same 300 "$(taken "solve;third")" || exit
	done &&
	printf "%s\n" "import ctypes" "def solve(name): return getattr(ctypes.CDLL(\"./\" + name + \".so\"), name)()" \
		"print(*map(solve, [\"first\", \"second\", \"third\", \"first\"]))" >host.py &&
	same "3 3 3 3" "$(ipp -q -mp -o out.gz python3 host.py)" && same 300 "$(sum out.gz MEM_TOTAL "^_start.*<module>.*;solve.*;second;take$")"
'
check 'a runtime that is linked statically cannot be followed, and reports say so' '
	gcc -O2 -D_GNU_SOURCE -fno-builtin -I"$TOP" -fopenmp -c -o static.o "$T/subjects/openmp.c" &&
	gcc -o static static.o "$(library libgomp.a)" -pthread -ldl && ipp -q -mp -o out.gz ./static heap &&
	ipp-analyse --flat out.gz | grep "^Note: OpenMP.s workers stand apart" &&
	ipp -q -mp -o out.gz ./clang heap && ipp-analyse --flat out.gz >report && exits 1 grep "stand apart" report
'
check '--no-openmp and --igprof leave the workers apart' '
	ipp -q -mp --no-openmp -o out.gz ./gcc heap && same 15000000 "$(sum out.gz MEM_TOTAL ";main;heap;dear;kernel;GOMP_parallel;kernel;take$")" &&
	ipp -q -mp --igprof -z -o out.gz ./gcc heap && same 15000000 "$(sum out.gz MEM_TOTAL ";main;heap;dear;.*take$")"
'
finish
