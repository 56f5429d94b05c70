#!/bin/sh
# The library on 64-bit Arm, under emulation. The analyser is this machine's.
. "$(dirname "$0")/record.sh"
unset MAKEFLAGS MAKELEVEL

ROOT=$BUILD/foreign/aarch64
LIBRARIES=$ROOT/usr/lib/aarch64-linux-gnu
A=$SCRATCH/arm
library=$A/lib/libipp.so

# arm OPTIONS PROGRAM...: records into out.gz. The emulator can fail to heed SIGTERM.
arm() {
	arm_options=$1
	shift
	rm -f out.gz && timeout -s KILL 100 qemu-aarch64 -cpu max,pauth-impdef=on -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$LIBRARIES" \
		-E LD_PRELOAD="$library" -E IPP_OPTIONS="$arm_options -q -o out.gz" "$@"
}

arm_cc() {
	aarch64-linux-gnu-gcc -O2 -g -D_GNU_SOURCE -pthread -fno-builtin -I"$TOP" -I"$TOP/lib" "$@"
}

# agrees STACKS OPTIONS PROGRAM: at least that many stacks are compared with plain libunwind's, and none differs.
# Symbols are bound at the start, since plain libunwind goes astray in the loader's resolver.
agrees() {
	least=$1 options=$2 library=$A/t/compare/libipp.so
	shift 2
	must arm "$options" -E LD_BIND_NOW=1 "$@" 2>compared >/dev/null
	cat compared && grep -q "^compared: .* 0 wrong$" compared && between "$least" 1e9 "$(awk '/^compared/ { print $2 }' compared)"
}

# stacks: those of out.gz, by the names in the subject alone.
stacks() {
	ipp-analyse --folded -r MEM_TOTAL --hide '^@' out.gz 2>/dev/null | sort
}

check_full 'it builds without a warning' '
	"$T/foreign.sh" aarch64 "$ROOT" && make -s -j2 -C "$TOP" B="$A" CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
		CFLAGS="-O2 -g -Werror" CPPFLAGS="-isystem $ROOT/usr/include -isystem $ROOT/usr/include/aarch64-linux-gnu" \
		LDFLAGS="-B$LIBRARIES -Wl,-rpath-link,$LIBRARIES" recorder \
		"$A/t/compare/libipp.so" "$A/t/frames" "$A/t/heap" "$A/t/new" "$A/t/cpu" "$A/t/churn" "$A/t/throws" "$A/t/descriptors"
'
check_full 'allocations under every kind of frame agree with plain libunwind' '
	agrees 20000 -mp "$A/t/frames" && same 0 "$(sum out.gz MEM_TOTAL broken)"
'
check_full 'and so do samples, in leaf functions too' 'agrees 100 -pp "$A/t/cpu" split'
check_full 'with the tables of the program hidden, its code gives the same stacks' '
	export IPP_TEST_HIDE=program && agrees 20000 -mp "$A/t/frames" && between 0 5 "$(share out.gz MEM_TOTAL broken)" &&
	agrees 100 -pp "$A/t/cpu" split && between 0 1 "$(share out.gz PERF_TICKS broken)" && grep "were guessed" "$SCRATCH/notes"
'
check_full 'frames whose size depends on the length of SVE vectors need no guess' '
	echo "#include <arm_sve.h>
		#include <stdlib.h>
		__attribute__((noipa)) void *leaf(svint8_t *vector) { return (char *)malloc(777) + 1; }
		__attribute__((noipa)) int spills(void) { svint8_t vector = svdup_s8(1); return !leaf(&vector); }
		int main(void) { return 2 * spills(); }" >sve.c && arm_cc -march=armv8-a+sve -fomit-frame-pointer -o sve sve.c &&
	aarch64-linux-gnu-readelf -wf sve | grep "bregx: 46" && arm -mp ./sve &&
	same 777 "$(sum out.gz MEM_TOTAL "^_start;.*;main;spills;leaf$")" && exits 1 grep guessed "$SCRATCH/notes"
'
check_full 'stacks lead out of the resolver of lazy bindings, whose tables are wrong' '
	arm -pp -E LD_BIND_NOT=1 "$A/t/cpu" clocks && same 0 "$(sum out.gz PERF_TICKS broken)" &&
	between 10 1000 "$(sum out.gz PERF_TICKS "^_start;.*;main;clocks;[^;]*(ld-linux|_dl_runtime_resolve)")"
'
check_full 'and out of _init and _fini, which have none' '
	echo "int unused;" | arm_cc -shared -fPIC -Wl,-z,now -o plugin.so -xc - && echo "#include <dlfcn.h>
		#include <time.h>
		int main(void) { while (clock() < 3 * CLOCKS_PER_SEC) dlclose(dlopen(\"./plugin.so\", RTLD_NOW)); }" | arm_cc -o loads -xc - &&
	arm -pp -E LD_BIND_NOW=1 ./loads && same 0 "$(sum out.gz PERF_TICKS broken)" &&
	between 10 1000 "$(sum out.gz PERF_TICKS "^_start;.*;main;dl(open|close);.*;(@.plugin.so|_init|_fini)")"
'
check_full 'signed return addresses give the same stacks as plain ones' '
	arm_cc -o plain "$T/subjects/frames.c" && arm -mp ./plain && stacks >expected && between 500 1e9 "$(wc -l <expected)" &&
	for kind in pac-ret pac-ret+leaf+b-key; do
		arm_cc -mbranch-protection=$kind -o signed "$T/subjects/frames.c" && aarch64-linux-gnu-objdump -d signed | grep -c "paci[ab]sp" &&
		arm -mp ./signed && stacks | cmp - expected || exit
	done
'
check_full 'the heap is exact, in C and C++' '
	arm -mp "$A/t/heap" forms && for form in malloc calloc realloc aligned_alloc posix_memalign; do
		same "2 512 1 320" "$(row out.gz MEM_TOTAL by_$form) $(row out.gz MEM_LIVE by_$form)" || exit
	done &&
	arm -mp "$A/t/new" && same "12 1200 8 800" "$(row out.gz MEM_TOTAL takes_and_frees) $(row out.gz MEM_LIVE takes_and_keeps)" &&
	arm -mp "$A/t/heap" shared && same "500 2000000" "$(row out.gz MEM_LIVE at_peak)"
'
check_full 'CPU time adds up and is split 70/20/10, of what the emulator lets samples catch' '
	used=$(arm -pp "$A/t/cpu" split) && between 90 110 "$(query out.gz PERF_TICKS "SELECT total_count * tick_period * 100000 / $used FROM summary")" &&
	ipp-analyse --merge --focus "^main$" -o main.gz out.gz &&
	between 65 75 "$(share main.gz PERF_TICKS "^_start;.*;main;.*seventy")" && between 16 24 "$(share main.gz PERF_TICKS twenty)"
'
check_full 'stacks lead through signal frames, on an alternate stack too' '
	arm -pp "$A/t/cpu" signals && same 0 "$(sum out.gz PERF_TICKS broken)" &&
	between 20 1000 "$(sum out.gz PERF_TICKS "^_start;.*;signals;.*raise;.*on_signal;in_handler")"
'
check_full 'throws, descriptors, regions and the three kinds of calls are counted' '
	same 842 "$(must arm --throws "$A/t/throws")" && same 847 "$(sum out.gz THROWS)" &&
	arm -fd "$A/t/descriptors" three && same 3 "$(sum out.gz FD_LIVE leak_three)" &&
	echo "#include <ipp.h>
		#include <math.h>
		#include <setjmp.h>
		static jmp_buf back;
		__attribute__((noinline)) double step(double x) { IPP_FUNC(); if (x < 0) longjmp(back, 1); return pow(x, 2); }
		int main(void) { volatile double sum = 0; if (!setjmp(back)) step(-1); for (int i = 0; i < 100; i++) sum += step(i); return sum != 328350; }" >calls.c &&
	arm_cc -pg -finstrument-functions -finstrument-functions-exclude-file-list=ipp.h -o calls calls.c -lm &&
	arm "-pg -finst --regions --count pow" ./calls &&
	same "101 100" "$(sum out.gz CALLS "main;step$") $(sum out.gz LIB_CALLS "step;pow$")" && ipp-analyse --regions out.gz | grep -E "\b101\b.* step"
'
finish
