#!/bin/sh
# Stacks through code whose unwind tables are missing, or lie in unusual places.
# tags: parallel
. "$(dirname "$0")/record.sh"

if [ "$(uname -m)" != x86_64 ]; then
	skip 'code without tables' 'the subjects single-step, as only x86-64 can'
	finish
	exit
fi

NO_TABLES='-fno-asynchronous-unwind-tables -fno-unwind-tables'

# stacks COMPILER FLAG...: the stack of every instruction of the subject. Leaves the notes in a file.
stacks() {
	compiler=$1
	shift
	$compiler -Wl,-z,now "$@" -w -fno-builtin -D_GNU_SOURCE -I"$TOP" -o stepped "$T/subjects/stepped.c" && steps=$(ipp -q -mp -o out.gz ./stepped) &&
		between 600 1e5 "$steps" >&2 && ipp-analyse --folded --focus on_step --hide '^@' -r MEM_TOTAL out.gz 2>notes | sort
}

for way in 'gcc -O0' 'gcc -O2' 'gcc -Os -fno-omit-frame-pointer' 'clang -O2'; do
	check "without tables, each instruction has the stack that it has with them, and reports say that it is a guess ($way)" '
		stacks $way >expected && exits 1 grep -E "guessed|broken" notes && grep ";never_returns;chooses;aligns;grows;leaf;" expected &&
		stacks $way $NO_TABLES >found && diff expected found && grep "were guessed" notes
	'
done
check 'tables without an index, or only in .debug_frame, need no guess' '
	stacks gcc -O2 >expected && for flags in -Wl,--no-eh-frame-hdr "-g $NO_TABLES" "-gdwarf-5 -gdwarf64 -fno-dwarf2-cfi-asm -no-pie $NO_TABLES"; do
		stacks gcc -O2 $flags >found && diff expected found && exits 1 grep -E "guessed|broken" notes || exit
	done
'
check 'nor do the PLTs of lld and mold, also on the way to the resolver' '
	for flags in -fuse-ld=lld "-fuse-ld=lld -fcf-protection -Wl,-z,force-ibt" -fuse-ld=mold; do
		stacks gcc -O2 $flags -Wl,-z,lazy >found 2>/dev/null && grep -q ";chooses;.*_dl_" found && exits 1 grep -E "guessed|broken" notes &&
		exits 1 grep -v ";main;" found || exit
	done
'
check 'the stubs of lld and mold have names and callers, also for an IFUNC and with retpolines' '
	echo "int tiny(int x) { return x; }" | cc -shared -fPIC -o libtiny.so -xc - &&
	echo "#define _GNU_SOURCE
		#include <signal.h>
		#include <stdlib.h>
		int tiny(int); void *volatile kept; void on_step(int sig) { kept = malloc(1); }
		__attribute__((target_clones(\"avx2\", \"default\"))) int cloned(int x) { return x + 1; }
		int main(void) {
			signal(SIGTRAP, on_step); tiny(0);
			__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | 256); tiny(cloned(0));
			__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~256); }" >stubs.c &&
	for flags in lld mold lld,-z,retpolineplt lld,-z,retpolineplt,-z,now; do
		cc -w -fuse-ld=${flags%%,*} -Wl,-O1${flags#*ld} -o stubs stubs.c ./libtiny.so && ipp -q -mp -o out.gz ./stubs &&
		ipp-analyse --folded --focus on_step -r MEM_TOTAL out.gz >found 2>notes && exits 1 grep -E "guessed|broken" notes &&
		exits 1 grep -v ";main;" found && grep ";main;tiny@plt;" found && grep ";main;cloned@plt;" found || exit
	done && grep ";main;retpoline@plt;" found
'
check 'tables that say where vector registers are saved need no guess' '
	echo "void *malloc(unsigned long); __attribute__((noipa)) void *leaf(void) { return (char *)malloc(777) + 1; }
		__attribute__((noipa, ms_abi)) int saves(void) { return !leaf(); } int main(void) { return saves() + 0 * !leaf; }" >vector.c &&
	cc -O2 -fno-optimize-sibling-calls -o vector vector.c && readelf -wf vector | grep -m 1 xmm && ipp -mp -o out.gz ./vector &&
	same 777 "$(sum out.gz MEM_TOTAL ";main;saves;leaf$")" && exits 1 grep guessed "$SCRATCH/notes"
'
check 'a function that moves to another stack begins it, and one without a frame has its caller' '
	cc -O2 -fno-builtin -o switching "$T/subjects/switching.c" && ipp -mp -o out.gz ./switching &&
	same "100 200 400" "$(for stack in "^_start;.*;main;forwards;takes" "^comes_back;takes" "^stays_away;takes_and_ends"; do
		sum out.gz MEM_TOTAL "$stack"
	done | xargs)" && grep "were guessed" "$SCRATCH/notes"
'
check 'the lengths of all instructions of libc and libm are those that objdump finds' '
	cc -O2 -I"$TOP" -o lengths "$T/unit/instruction-lengths.c" "$TOP/lib/unwind/instruction_x86_64.c" &&
	objdump -d --insn-width=15 -j .text "$(library libc.so.6)" "$(library libm.so.6)" | cut -s -f 2 | grep -v "^9b " | ./lengths >count &&
	between 2e5 1e7 "$(cat count)"
'

# guesses LEAST OPTIONS PROGRAM...: with all tables but glibc's hidden, at most 1 of 1,000 stacks is wrong and 1 of 10 broken.
guesses() {
	least=$1 options=$2
	shift 2
	must env IPP_TEST_HIDE=all LD_PRELOAD="$BUILD/t/compare/libipp.so" IPP_OPTIONS="$options -q -o out.gz" "$@" >/dev/null 2>compared
	# shellcheck disable=SC2046 # the figures
	set -- $(grep ^compared: compared)
	echo "$@" && between "$least" 1e9 "$2" && between 0 $(($2 / 1000)) "$8" && between 0 $(($2 / 10)) "$6" &&
		ipp-analyse out.gz 2>&1 | grep "were guessed"
}

check 'the guesses for the allocations of sqlite3 agree with its hidden tables' '
	guesses 5000 -mp sqlite3 :memory: "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 3000) SELECT max(upper(i)) FROM n"
'
check_full 'and so do those for samples of cc1plus' '
	printf "#include <regex>\nint f(std::string v) { return std::regex_match(v, std::regex(v)); }\n" | g++ -E -xc++ - >t.ii &&
	guesses 500 "--frequency 4000" "$(g++ -print-prog-name=cc1plus)" -quiet -O2 -fpreprocessed t.ii -o /dev/null
'
check_full 'the assembly of libjpeg keeps its callers' '
	{ printf "P6 4000 4000 255\n" && head -c 48000000 /dev/urandom; } >noise.ppm &&
	ipp --frequency 1000 -o out.gz cjpeg -outfile noise.jpg noise.ppm && between 0 1 "$(share out.gz PERF_TICKS broken)" &&
	between 80 100 "$(share out.gz PERF_TICKS ";jpeg_write_scanlines;|read")" && grep "were guessed" "$SCRATCH/notes"
'
finish
