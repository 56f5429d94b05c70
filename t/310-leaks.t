#!/bin/sh
# --leaks and --suppressions, on a real program.
# tags: background sanitized
. "$(dirname "$0")/dumps.sh"

# culprits ARGUMENT...: the subject's by_* function of each leak, in order.
culprits() {
	ipp-analyse --leaks "$@" >report && sed -n 's/^#[0-9]* \(by_[a-z]*\)().*/\1/p' report | xargs
}

no_leaks() {
	ipp-analyse --leaks "$1" >report && cat report && same "Leaked: 0 bytes in 0 blocks" "$(head -n 1 report)"
}

check "the runtimes' own blocks are no leaks" '
	g++ -g -pthread -o leaks "$T/subjects/names-leaks.cc" -ldl && ipp -q -mp -o clean.gz ./leaks &&
	no_leaks clean.gz &&
	grep "^Kept by the runtimes: .*-nf lists them" report && ipp-analyse --leaks -nf clean.gz | grep _IO_file_doallocate
'
check "nor are they when the C library has no debug file" '
	libc=$(ldd leaks | sed -n "s/.*libc.so.6 => \(.*\) (.*/\1/p") && mkdir bare &&
	objcopy -R .gnu_debuglink -R .note.gnu.build-id "$libc" bare/libc.so.6 &&
	LD_LIBRARY_PATH=$PWD/bare ipp -q -mp -o bare.gz ./leaks && ipp-analyse --leaks -nf bare.gz | grep "@{libc.so.6+" &&
	no_leaks bare.gz && ipp-analyse --merge -o merged.gz bare.gz && no_leaks merged.gz
'
check 'nor with libstdc++ linked in' '
	g++ -pthread -static-libstdc++ -o whole "$T/subjects/names-leaks.cc" -ldl && ipp -q -mp -o whole.gz ./whole &&
	no_leaks whole.gz
'
check "Fortran's runtime leaks nothing, and a module's array is found" '
	gfortran -o simulate "$T/subjects/names-module.f90" && ipp -q -mp -o simulate.gz ./simulate &&
	ipp-analyse --leaks simulate.gz >report && cat report && grep -x "Leaked: 4.000 bytes in 1 block" report &&
	grep "^#0 mesh_tools::refine_grid in " report
'
check 'what the program got through them is a leak, the largest first, with its line' '
	LEAK_EARLY=1 ipp -q -mp -o leaky.gz ./leaks leak &&
	same "by_malloc by_string by_fopen by_constructor by_string by_strdup" "$(culprits leaky.gz)" &&
	grep -Fx "## Leak 1 (30'"'"'000 bytes in 3 blocks)" report && grep -Fx "## Leak 6 (12 bytes in 1 block)" report &&
	grep -x "#0 by_malloc() at .*names-leaks.cc:$(grep -n "line of by_malloc" "$T/subjects/names-leaks.cc" | cut -d: -f1)" report
'
check 'suppressions match part of a function, with anchors and stars' '
	lines "# known" "" "leak:by_str*g" "leak:^by_malloc()\$" "leak:^fopen_" "leak:by_strdup\$" "leak:by_[cf]" >known &&
	same "by_fopen by_constructor by_strdup" "$(culprits --suppressions known leaky.gz)" && grep "^Suppressed: 35.033 bytes in 5" report
'
check 'they match source files and libraries, and files add up' '
	lines leak:names-leaks.cc >by-file && same "" "$(culprits --suppressions by-file leaky.gz)" &&
	dump "$HEAP" "by_a()@/l/libvendor.so 1,1 1,1 1,8" "_Z4by_bv 1,1 1,1 1,4" "_Z4by_cv 1,1 1,1 1,2" | sed "s/by_a()/_Z4by_av/" >libs &&
	lines leak:libvendor.so >first && lines leak:by_b >second && same by_c "$(culprits --suppressions first --suppressions second libs)"
'
check 'a suppression file may be saved any way, but must make sense' '
	printf "\357\273\277 LEAK: by_a \r\n\r\nLeak :by_b" >saved && same by_c "$(culprits --suppressions saved libs)" &&
	lines "# a" "race:by_a" >wrong && refused 1 "wrong: line 2: expected leak:PATTERN" --leaks --suppressions wrong libs &&
	lines leak: >wrong && refused 1 "wrong: line 1" --leaks --suppressions wrong libs &&
	refused 1 "nowhere: cannot open" --leaks --suppressions nowhere libs && refused 2 "only to --leaks" --suppressions saved libs
'
check 'a dump from before the end says that its leaks may be in use' '
	dump "!process=pid=1,start-ns=1,end=SIGTERM" "$HEAP" "f 1,1 1,1 1,8" | ipp-analyse --leaks - | grep "^Note: .*still in use"
'
check '--leaks needs a counter of what is held' '
	dump "$CPU" "main 1" >cpu && refused 1 "no counter MEM_LIVE" --leaks cpu && refused 1 "not MEM_TOTAL" --leaks -r MEM_TOTAL libs
'
finish
