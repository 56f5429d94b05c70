#!/bin/sh
# --leaks with --limit, --by, a baseline and the gate.
# tags: sanitized
. "$(dirname "$0")/dumps.sh"

LIVE='!counter=name=MEM_LIVE,unit=bytes'
BUFFER='main;puts@/opt/none/libc.so.6;_IO_file_doallocate@/opt/none/libc.so.6'

dump "$LIVE" '!labels=thread=1,thread-name=app' 'main;load 2,300' 'main;step;load 1,50' "$BUFFER 1,900" \
	'!labels=thread=2,thread-name=io' 'run;fetch@/opt/none/libnet.so 4,400' 'run;load 1,7' >held

# sums ARGUMENT...: the lines of --leaks that add up stacks.
sums() {
	squeezed --leaks "$@" | grep '^[0-9]'
}

check '--limit shortens the list and not the total' '
	same "$(lines "Leaked: 757 bytes in 8 blocks" "Kept by the runtimes: 900 bytes in 1 block (-nf lists them)" "" \
		"## Leak 1 (400 bytes in 4 blocks)" "#0 fetch in /opt/none/libnet.so" "#1 run in /opt/none/app" "" \
		"and 3 more stacks; --limit shows them")" "$(squeezed --leaks --limit 1 held)" &&
	squeezed --leaks --limit 4 held >report && exits 1 grep more report
'
check "--by adds the leaks up, and the runtimes' blocks stay apart" '
	same "$(lines "407 bytes in 5 blocks: thread io#2" "350 bytes in 3 blocks: thread app#1")" "$(sums --by thread held)" &&
	same "$(lines "400 bytes in 4 blocks: fetch" "357 bytes in 4 blocks: load")" "$(sums --by function held)" &&
	same "$(lines "400 bytes in 4 blocks: libnet.so" "357 bytes in 4 blocks: app")" "$(sums --by object held)" &&
	has_line "## Leak 2 (357 bytes in 4 blocks)" --leaks --by object held &&
	has_line "7 bytes in 1 block: thread io#2, load" --leaks --by thread,function held &&
	has_line "and 1 more sum; --limit shows them" --leaks --by thread --limit 1 held &&
	same "900 bytes in 1 block: libc.so.6" "$(sums --by object -nf --limit 1 held)"
'
check 'suppressions see functions whatever --by names, and never a thread' '
	lines leak:step "leak:io#" >known && same "$(lines "400 bytes in 4 blocks: libnet.so" "307 bytes in 3 blocks: app")" "$(sums --by object --suppressions known held)" &&
	has_line "Suppressed: 50 bytes in 1 block" --leaks --by thread --suppressions known held
'
check '--by function joins the lines of a real program, and --by line parts them' '
	lines "#include <stdlib.h>" "int main(void) {" "void *volatile p = malloc(100);" "p = malloc(20);" "return !p; }" >two.c &&
	gcc -g -o two two.c && ipp -q -mp -o two.gz ./two && same "120 bytes in 2 blocks: main" "$(sums --by function two.gz)" &&
	has_line "## Leak 1 (120 bytes in 2 blocks)" --leaks --by function two.gz &&
	same "$(lines "100 bytes in 1 block: two.c:3" "20 bytes in 1 block: two.c:4")" "$(sums --by line two.gz)"
'
check 'a leak that has moved to another line is explained' '
	ipp-analyse --merge -o before.gz two.gz && sed -i "1G; 1G" two.c && gcc -g -o two two.c && ipp -q -mp -o two.gz ./two &&
	has_line "No longer leaked: 120 bytes in 2 blocks" --leaks -b before.gz two.gz && grep "Lines are matched by number" squeezed.out &&
	has_line "Leaked: 0 bytes in 0 blocks" --leaks --by function -b before.gz two.gz && ipp-analyse --leaks -b before.gz --fail-above 0 two.gz
'
check 'the gate judges only what --leaks lists' '
	dump "$LIVE" "main;load 1,10" "$BUFFER 1,900" >old && dump "$LIVE" "main;load 2,20" "$BUFFER 1,900" >new &&
	exits 3 ipp-analyse --leaks -b old --fail-above 50 new 2>err && grep "the leaked part of MEM_LIVE grew from 10B to 20B" err &&
	ipp-analyse --leaks -nf -b old --fail-above 50 new && echo leak:load >known &&
	ipp-analyse --leaks --suppressions known -b old --fail-above 0 new && refused 1 "nothing to compare" --leaks --focus mistyped -b old --fail-above 0 new
'
finish
