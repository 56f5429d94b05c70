#!/bin/sh
# The marks under each compiler and language.
# tags: parallel
. "$(dirname "$0")/regions.sh"

STRICT='-pedantic -Wall -Wextra -Wshadow -Wconversion -Wundef -Werror'
PLAIN='main 1|main;text 1|main;text;work 2|main;text;work;one 2|main;text;work;one;two 2'
SCOPES='caught 5|early 1|fem::Grid<>::Grid 10|fem::Grid<>::solve 10|fem::Grid<>::solve;after 5|fem::Grid<>::solve;step 10'
SCOPES="$SCOPES|fem::Grid<>::~Grid 10|fem::Mesh::operator< 1|fem::Mesh::solve 1|fem::twice 1|late 1"

for compiler in gcc clang; do
	check "C with $compiler: strict, old and new, PIE or not, with nothing to link" '
		fresh && for flags in "-std=c89 -O0 -fno-pie -no-pie" "-std=c11 -O2 -fpie -pie" "-std=c99 -Os -finstrument-functions"; do
			$compiler $STRICT -Wmissing-prototypes $flags -I"$TOP" -o plain "$T/subjects/regions-plain.c" &&
			exits 3 ./plain && regions ./plain && same "$PLAIN" "$(hits)" && exits 1 grep warning err || exit
		done
	'
done
for compiler in g++ clang++; do
	check "C++ with $compiler: exceptions, qualified names and the PROFILE_ spellings" '
		fresh && for flags in "-std=c++98 -O0 -fno-pie -no-pie" "-std=c++17 -O2 -Wold-style-cast -Wzero-as-null-pointer-constant"; do
			$compiler $STRICT $flags -I"$TOP" -o scopes "$T/subjects/regions-scopes.cc" && same 0 "$(./scopes)" &&
			same 11 "$(regions ./scopes)" && same "$SCOPES" "$(hits | sed -E "s/<(T|int)>/<>/g")" && exits 1 grep warning err || exit
		done
	'
done
for compiler in g++ clang++; do
	check "with $compiler each lambda has a name of its own, also inside an operator()" '
		fresh && $compiler $STRICT -std=c++14 -I"$TOP" -o lambdas "$T/subjects/regions-lambdas.cc" && regions ./lambdas &&
		hits | sed "s/<main::<lambda> >//" >found && line() { grep -n "// $1\$" "$T/subjects/regions-lambdas.cc" | cut -d : -f 1; } &&
		same "Kernel::operator() 1|Kernel::operator();Kernel::operator()::lambda:$(line inner) 1|\
Kernel::operator();main::lambda:$(line passed) 1|main::lambda:$(line first) 1|main::lambda:$(line generic) 2" "$(cat found)"
	'
done
check 'in C, where gcc allows it, a jump past a mark neither crashes nor ends another region' '
	fresh && for level in 0 1 2 s; do
		gcc -w -O$level -I"$TOP" -o skips "$T/subjects/regions-skips.c" && ./skips && regions ./skips &&
		same "main 1|main;after 4|main;odd 2|main;work 2" "$(hits)" || exit
	done
'
check 'a mark that is the body of an if takes no other statement with IPP_DISABLE' '
	fresh && echo "#include <ipp.h>
	int main(int argc, char **) { if (argc > 1) IPP_BEGIN(rare) return 3; }" >if.cc &&
	for flag in -DIPP_DISABLE -UIPP_DISABLE; do g++ $flag -I"$TOP/lib" -o if if.cc && exits 3 ./if || exit; done
'
check 'IPP_DISABLE leaves nothing in the program' '
	fresh && gcc $STRICT -O1 -DIPP_DISABLE -I"$TOP" -c "$T/subjects/regions-plain.c" &&
	g++ $STRICT -O1 -DIPP_DISABLE -I"$TOP" -c "$T/subjects/regions-scopes.cc" &&
	nm ./*.o >symbols && grep main symbols && exits 1 grep -E "ipp_|confstr" symbols
'
check 'OpenMP, link-time optimisation and several files' '
	fresh && echo "#include <ipp.h>
	void cell(void) { IPP_BEGIN(cell) IPP_END() }" >cell.c && echo "#include <ipp.h>
	void cell(void);
	int main(void) {
	#pragma omp parallel for default(none) num_threads(3)
		for (int i = 0; i < 999; i++) { IPP_BEGIN(row) cell(); IPP_END() cell(); }
	}" >main.c && gcc $STRICT -O2 -flto -fopenmp -I"$TOP/lib" -o program main.c cell.c && regions ./program &&
	same "cell 999|row 999|row;cell 999" "$(hits)" && exits 1 grep warning err
'
check 'Fortran, with the module and without, against either stub library' '
	fresh && gfortran -std=f2008 -Wall -Wextra -Werror -c "$TOP/lib/stub/ipp.f90" &&
	for stub in "$BUILD/lib/libipp-stub.a" "-L$BUILD/lib -Wl,-rpath,$BUILD/lib -lipp-stub"; do
		gfortran -O2 -o program "$T/subjects/regions.f90" ipp.o $stub && same "F F 0" "$(./program)" &&
		regions ./program >out && exits 1 grep warning err && same "T T 3" "$(head -n 1 out)" && same 100 "$(grep -c "^ *3 .* level" out)" &&
		same "300 300" "$(cell 1 old <out) $(cell 1 older <out)" && test -s run.s0001.gz &&
		hits | grep -F "|steps;level 7;old;older 3|" >/dev/null && ipp-analyse --groups run.gz >groups &&
		same "300 300 300" "$(cell 1 amg <groups) $(cell 1 io <groups) $(cell 1 f77 <groups)" || exit
	done
'
check 'another language loads the stub library' '
	fresh && regions python3 -c "import ctypes
ipp = ctypes.CDLL(\"$BUILD/lib/libipp-stub.so\")
for _ in range(3): ipp.ipp_region_begin(b\"snake\", None); ipp.ipp_region_end()" && same "snake 3" "$(hits)"
'
finish
