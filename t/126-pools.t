#!/bin/sh
# The pieces that a program marks with ipp_pool_alloc() and ipp_pool_free().
# tags: parallel
. "$(dirname "$0")/record.sh"

M=1048576
export M

# arena FATE COUNTER: the bytes of the pieces, and of the block that they are cut from.
arena() {
	ipp -mp -o out.gz "$S/pools" arena "$1" && echo "$(sum out.gz "$2" ';cut$') $(sum out.gz "$2" ';reserve$')"
}

check 'a leak is blamed on who took the pieces, and the grower keeps only what is not handed out' '
	ipp -mp -o out.gz "$S/pools" leaks 995 && same "995 99500" "$(row out.gz MEM_LIVE leaker)" &&
	same "100 500" "$(row out.gz MEM_LIVE innocent)" && same 100000 "$(sum out.gz MEM_LIVE)" &&
	same 100000 "$(sum out.gz MEM_PEAK)" && same 99500 "$(sum out.gz MEM_PEAK ";leaker;get$")" &&
	ipp-analyse --leaks out.gz | grep -m 1 -wE "leaker|innocent" | grep leaker
'
check 'MEM_TOTAL, MEM_TEMP and the histogram have each piece, and of a chunk what was never handed out' '
	ipp -mp -o out.gz "$S/pools" leaks 995 && same "199000 500" "$(sum out.gz MEM_TOTAL ";get$") $(sum out.gz MEM_TOTAL ";grow$")" &&
	same "995 99500" "$(row out.gz MEM_TEMP innocent)" &&
	same 199500 "$(query out.gz MEM_TOTAL "SELECT sum(bytes) FROM ipp_heap_sizes")"
'
check 'without -mp, without ipp and with -mo delta, the marks do nothing' '
	"$S/pools" leaks 10 && ipp -o out.gz "$S/pools" leaks 10 && ipp -mo delta -o out.gz "$S/pools" leaks 10 &&
	same 0 "$(sum out.gz MEM_TOTAL leaker)"
'
check 'pieces far into a large block are found in it, and have their part of its peak' '
	same "$((48 * M)) $((16 * M))" "$(arena kept MEM_LIVE)" && same "$((48 * M)) $((16 * M))" "$(arena freed MEM_PEAK)"
'
check 'they end with their block, or when their address is handed out again' '
	same "0 0" "$(arena freed MEM_LIVE)" && same "$((16 * M)) $((48 * M))" "$(arena reused MEM_LIVE)"
'
check 'pieces that overlap leave their block nothing, and draw a warning' '
	same "$((96 * M)) 0" "$(arena overlaps MEM_LIVE)" && ipp-analyse out.gz 2>&1 | grep "added up to more than their block"
'
check 'they are found in huge blocks, and not in one that has been freed' '
	ipp -mp -o out.gz "$S/pools" far-apart && same "10010 1001000, 1 $((1024 * M - 1000000))" "$(row out.gz MEM_LIVE cut), $(row out.gz MEM_LIVE reserve)"
'
check 'the bytes of pieces that are too close together to be recorded stay with their block' '
	ipp -mp -o out.gz "$S/pools" tiny && same $M "$(sum out.gz MEM_LIVE)" && between 1 1e5 "$(query out.gz MEM_LIVE "SELECT sum(count) FROM ipp_losses")"
'
check 'realloc ends the pieces of its own block only' '
	ipp -mp -o out.gz "$S/pools" beside-realloc && same "5000 500000" "$(row out.gz MEM_LIVE cut)"
'
check 'an operator new in a library may mark its pieces, the first of which has the address of its chunk' '
	echo "#include <ipp.h>
		#include <cstdlib>
		static char *next;
		void *operator new(size_t size) { next = next ?: (char *)malloc(99999); ipp_pool_alloc(next, size); return (next += size) - size; }
		void operator delete(void *piece, size_t) noexcept { ipp_pool_free(piece); }" >marking.cc &&
	echo "extern \"C\" void *leaker() { return new long; } int main() { long *first = new long; leaker(), leaker(); delete first; }" >taker.cc &&
	g++ -I"$TOP/lib" -shared -fPIC -o libmarking.so marking.cc && g++ -o taker taker.cc ./libmarking.so && ipp -mp -o out.gz ./taker &&
	same "2 16, 3 99999" "$(row out.gz MEM_LIVE leaker), $(row out.gz MEM_LIVE main)"
'
check 'ipp_reset forgets them with their block' 'same "100 0" "$(arena reset MEM_TOTAL)"'
check 'pieces of other memory add to the heap, and unknown or null ones are ignored' '
	ipp -mp -o out.gz "$S/pools" elsewhere &&
	same "20 2000, 19 1900, 1 $((8 * M))" "$(row out.gz MEM_TOTAL cut), $(row out.gz MEM_LIVE cut), $(row out.gz MEM_LIVE reserve)" &&
	ipp-analyse --leaks out.gz 2>&1 | grep "lie in no recorded block"
'
check 'random pieces of random blocks, from four threads, have the sums that the program finds' '
	for seed in 1 2 3; do
		ipp -pp -mp -o out.gz "$S/pools" random $seed >printed &&
		same "$(cat printed)" "$(row out.gz MEM_LIVE cut) $(row out.gz MEM_LIVE reserve)" &&
		same 0 "$(query out.gz MEM_LIVE "SELECT count(*) FROM ipp_losses")" || exit
	done
'
check '--sample-heap estimates them without bias, and says what it cannot see' '
	ipp --sample-heap 4K -o out.gz "$S/pools" leaks 200000 && set -- $(row out.gz MEM_LIVE leaker) &&
	between 184000 216000 "$1" && between 1.84e7 2.16e7 "$2" && between 0 2e5 "$(sum out.gz MEM_LIVE innocent)" &&
	ipp-analyse out.gz 2>&1 | grep "only if the pool takes its memory from the heap"
'
check 'the marks compile cleanly and leave no frame, also without optimisation and from Fortran' '
	echo "#include <ipp.h>
		#include <stdlib.h>
		int main(void) { char *block = (char *)malloc(50); ipp_pool_alloc(block, 20); ipp_pool_alloc(block + 20, 7);
			ipp_pool_free(block + 20); return 0; }" >marks.c &&
	for compiler in "cc -std=c89" "g++ -O2 -xc++" "clang++ -xc++"; do
		$compiler -Wall -Wextra -pedantic -Werror -I"$TOP/lib" -o marks marks.c && ipp -mp -o out.gz ./marks &&
		same "2 50" "$(row out.gz MEM_LIVE main)" && same 0 "$(sum out.gz MEM_TOTAL ipp_)" || exit
	done && cc -Wall -Wextra -Werror -DIPP_DISABLE -I"$TOP/lib" -o marks marks.c &&
	echo "use ipp; use iso_c_binding; real(c_double), target, save :: x(10), y
		call ipp_pool_alloc(c_loc(x), c_sizeof(x)); call ipp_pool_alloc(c_loc(y), c_sizeof(y)); call ipp_pool_free(c_loc(y))
		end" >marks.f90 && gfortran -w -o marks "$TOP/lib/stub/ipp.f90" marks.f90 "$BUILD/lib/libipp-stub.a" &&
	ipp -mp -o out.gz ./marks && same "1 80" "$(row out.gz MEM_LIVE MAIN__)"
'
finish
