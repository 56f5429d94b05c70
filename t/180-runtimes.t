#!/bin/sh
# Real runtimes behave as they do alone, and get a right profile.
. "$(dirname "$0")/record.sh"

# unchanged COMMAND...: gives the same output and status under both modes, and leaves out.gz.
unchanged() {
	rm -f out.gz
	"$@" >native 2>/dev/null
	exits $? timeout -k 5 300 ipp -pp -mp --frequency 1000 -o out.gz "$@" >profiled 2>errors && diff native profiled && test -s out.gz
}

extension() {
	# shellcheck disable=SC2046 # a list of words
	g++ -O2 -shared -fPIC "$@" $(/usr/bin/python3-config --includes) -o extension.so "$T/runtimes/extension.cc" &&
		unchanged /usr/bin/python3 -c 'import extension; print(sum(extension.fill() for _ in range(50)))' && same 50 "$(cat profiled)"
}

check 'Python with a C++ extension that brings libstdc++ in' '
	extension && same 5000000 "$(sum out.gz MEM_TOTAL ";<module>;(.*;)?fill_vector$")"
'
check 'an extension keeps the operator new that it has brought' '
	extension -DOWN_NEW && same 5000800 "$(sum out.gz MEM_TOTAL ";fill_vector$")"
'
check 'Ctrl-C still raises KeyboardInterrupt, and an uncaught one still ends Python by SIGINT' '
	interrupted() { env --default-signal=INT "$@" /usr/bin/python3 -c "import os, time
try: os.kill(os.getpid(), 2); time.sleep(20)
except KeyboardInterrupt: print(\"caught\", flush=True); raise"; } &&
	exits 130 interrupted ipp -pp -mp -o out.gz >out && same caught "$(cat out)" &&
	same SIGINT "$(query out.gz PERF_TICKS "SELECT ending FROM ipp_processes")"
'
check 'a host keeps its own zlib and libunwind, and ipp does not use them' '
	fresh && echo "int whose(void) { return 42; }" >own.c &&
	for name in libz.so.1 libunwind.so.8 liblzma.so.5; do cc -shared -fPIC -Wl,-soname,$name -o $name own.c || exit; done &&
	echo "#include <dlfcn.h>
		#include <stdlib.h>
		int whose(void);
		int main(void) { return !malloc(9) || !dlsym(dlopen(\"libunwind.so.8\", RTLD_NOW), \"whose\") ? 1 : whose(); }" >host.c &&
	cc -o host host.c ./libz.so.1 && exits 42 env LD_LIBRARY_PATH="$PWD" ipp -mp -o out.gz ./host && gzip -t out.gz &&
	same 9 "$(sum out.gz MEM_TOTAL "^_start;.*;main$")"
'
check 'Fortran with OpenMP' '
	gfortran -O1 -fno-inline -fopenmp -o loops "$T/runtimes/loops.f90" && export OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive &&
	unchanged ./loops && same 800000 "$(sum out.gz MEM_TOTAL make_field)" &&
	same 3 "$(query out.gz PERF_TICKS "SELECT count(DISTINCT thread) FROM ipp_labels")" && between 0 1 "$(share out.gz PERF_TICKS broken)"
'
check 'Fortran that overflows its stack' 'unchanged ./loops overflow && same 800000 "$(sum out.gz MEM_LIVE make_field)"'
check 'a program built with -pg gets its own ticks and none of ours, and we keep ours' '
	fresh && echo "#include <stdlib.h>
		#include <sys/time.h>
		__attribute__((constructor)) void stop(void) { if (getenv(\"STOP\")) setitimer(ITIMER_PROF, &(struct itimerval){ 0 }, 0); }" >stop.c &&
	cc -O2 -pg -pthread -I"$TOP" -o timed "$T/subjects/cpu.c" stop.c &&
	ipp -o out.gz ./timed split && gprof -b -p timed | grep -m 1 "^ *[0-9]" | grep seventy &&
	between 67 73 "$(share out.gz PERF_TICKS seventy)" &&
	STOP=1 ipp -o out.gz ./timed deep 0 && gprof -b -p timed | grep "no time accumulated"
'
check 'make -j and all its children' '
	fresh && for name in a b c d; do echo "int $name(void) { return 1; }" >$name.c; done &&
	env -u MAKEFLAGS ipp -pp -mp -o out.gz make -j3 a.o b.o c.o d.o && nm a.o b.o c.o d.o &&
	ipp-analyse --db all.db out*.gz && same "as 4 cc1 4" \
		"$(sqlite3 -separator " " all.db "SELECT program, count(*) FROM ipp_processes WHERE program IN (\"as\", \"cc1\") GROUP BY 1" | xargs)"
'
check_full 'Rust, whose own handler still reports a stack overflow' '
	rustc -O -o threads "$T/runtimes/threads.rs" && unchanged ./threads && same 210000 "$(sum out.gz MEM_TOTAL make_block)" &&
	unchanged ./threads overflow && grep "has overflowed its stack" errors
'
check_full 'Node, with its own SIGPROF profiler running too' '
	script="let a = []; for (let i = 0; i < 3e6; i++) a[i % 9999] = { i, s: String(i) };
		new (require(\"worker_threads\").Worker)(\"console.log(7)\", { eval: true }); console.log(a.length)" &&
	unchanged node -e "$script" && unchanged node --cpu-prof -e "$script" && between 50 1e9 "$(sum out.gz PERF_TICKS)"
'
check_full 'Java' 'javac -d . "$T/runtimes/Work.java" && unchanged java -cp . Work && same "ok ok" "$(xargs <profiled)"'
check_full 'Go with cgo' '
	GOCACHE=$PWD/cache go build -o goroutines "$T/runtimes/goroutines.go" && unchanged ./goroutines && same 4 "$(grep -c true profiled)"
'
check_full 'Go without cgo, which has a loader but no libc, is left alone' '
	printf "package main\nfunc main() { b := make([]byte, 1<<26); for i := range b { b[i] = 1 } }\n" >pure.go &&
	CGO_ENABLED=0 GOCACHE=$PWD/cache go build -buildmode=pie pure.go &&
	LD_PRELOAD=$BUILD/lib/libipp.so IPP_OPTIONS="-e page-faults:u --frequency 10000" ./pure 2>err &&
	grep "pure does not use libc" err
'
finish
