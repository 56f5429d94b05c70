#!/bin/sh
# A note is shown once, and only where it bears on the rows that are shown.
# tags: background
. "$(dirname "$0")/dumps.sh"

# The linker folds aN with bN. The last pair allocates a tenth of the total, and each of the others almost nothing.
{
	lines "#include <stdlib.h>" "void *volatile p;" "void large(void) { p = malloc(90000); }" &&
		for n in 1 2 3 4 10000; do lines "void a$n(void) { p = malloc($n); }" "void b$n(void) { p = malloc($n); }"; done &&
		lines "int main(int n) { large(); a1(); a2(); a3(); a4(); a10000(); if (n > 5) b1(), b2(), b3(), b4(), b10000(); }"
} >icf.c && gcc -g -ffunction-sections -fuse-ld=gold -Wl,--icf=all -o icf icf.c && ipp -q -mp -o icf.gz ./icf || exit 1
dump "$CPU" "$HEAP" "!warning=Mind the gap." "!loss=counter=MEM_TOTAL,count=7,cause=full" "main;work 4 1,8 1,8 1,8" >warned

# twins ARGUMENT...: the numbers of the pairs that have a note.
twins() {
	ipp-analyse "$@" 2>&1 >/dev/null | sed -n 's/.*: [ab]\([0-9]*\) has the same code as [ab]\1,.*/\1/p' | sort -n | xargs
}

check 'a function that shares its code has a note only where it has a row' '
	same "" "$(twins --flat --limit 1 icf.gz)" && same 10000 "$(twins --flat --limit 2 icf.gz)" &&
	same "4 10000" "$(twins --flat --limit 3 icf.gz)" && same "" "$(twins --summary --limit 1 icf.gz)" &&
	same "" "$(twins --top 1 icf.gz)" && same 10000 "$(twins --top 2 icf.gz)" && same "1 2 3 4 10000" "$(twins --leaks icf.gz)" &&
	same "" "$(twins --list large icf.gz)" && same 2 "$(twins --list "^.2$" icf.gz)" &&
	same "" "$(twins --imbalance --limit 1 icf.gz)" && same 10000 "$(twins --imbalance --limit 2 icf.gz)" &&
	same "" "$(twins --focus ^large icf.gz)" && same "" "$(twins --flat --by object icf.gz)"
'
check 'a report on everything has the notes of the large functions, however many small ones lie before them' '
	for format in --text --tree --json --folded --flame "--graph dot" --callgrind --sqlite; do
		same 10000 "$(twins $format icf.gz)" || exit
	done
'
check 'a merged dump keeps what each function shares, without the binary' '
	cp icf moved && ipp -q -mp -o out.gz ./moved && ipp-analyse --merge -o merged out.gz 2>err && same "" "$(cat err)" && rm moved &&
	same 10000 "$(twins merged)" && same 1 "$(twins --list "^.1$" merged)" && same 10000 "$(twins --jobs 2 merged icf.gz)"
'
check 'a database has the notes of the functions that are large in any counter' '
	ipp -q -pp -mp -o out.gz ./icf && ipp-analyse -r PERF_TICKS --db both.db out.gz &&
	selects 1 both.db "SELECT count(*) FROM ipp_notes WHERE text LIKE \"_10000 has the same code%\""
'
check 'a listing has no note on the code of other binaries' '
	dump "$CPU" "main;work 4" "main;?@/opt/none/libbare.so+16 6" >bare && ipp-analyse --flat bare | grep "^Note: .*libbare.so without a name" &&
	ipp-analyse --list work bare >out && grep "^Note: .*/app without source lines" out && ! grep libbare out
'
check 'nor has --imbalance on the code inside MPI calls' '
	dump "$CPU" "!labels=thread=1" "main;?@/opt/none/libbare.so+16 4" "main;MPI_Wait@/opt/none/libmpi.so.40;?@/opt/none/libpoll.so+16 6" >waits &&
	ipp-analyse --flat waits | grep "^Note: .*libpoll" && ipp-analyse --imbalance waits >out 2>&1 && grep "^Note: .*libbare" out && ! grep libpoll out
'
check 'a loss of allocations is no note in a report on time' '
	ipp-analyse --flat warned >out 2>&1 && ! grep lost out && ipp-analyse -r MEM_LIVE warned | grep "7 events of MEM_TOTAL were lost" &&
	ipp-analyse --summary warned | grep "7 events of MEM_TOTAL were lost"
'
check 'under 2>&1 every format has a note once, and standard error alone has it too' '
	for format in --text --flat --summary --tree "--top 1" "--list work" --leaks --json --folded --flame "--graph dot" \
		--callgrind --sqlite --merge "--flat -o /dev/stdout" "--flat -o -" "--igprof --flame" "--igprof --json"; do
		echo "$format" && ipp-analyse $format warned 2>err >out && same 1 "$(grep -c "Mind the gap" err)" &&
		{ [ "$format" = --merge ] || same 1 "$(ipp-analyse $format warned 2>&1 | grep -c "Mind the gap")"; } || exit
	done &&
	ipp-analyse --json warned 2>&1 | python3 -m json.tool >/dev/null
'
check 'a terminal that may see the report through a pipe gets a hint in place of a copy' '
	script -qec "ipp-analyse --flat warned | cat" /dev/null >out && cat out && same 1 "$(grep -c "Mind the gap" out)" &&
	grep "warning: see the note at the head of the report" out &&
	script -qec "ipp-analyse --sqlite warned | cat >/dev/null" /dev/null | grep "warning: Mind the gap"
'
check 'the demo shows each note once and whole' '
	mkdir -p stand/bin && ln -s "$TOOLS/ipp-analyse" stand/bin &&
	dump "$CPU" "!warning=$(seq -s " " 60) is all." "main 4" >long &&
	lines "#!/bin/sh" "cp \"$PWD/long\" \"$PWD/stand/demo/compiler.gz\"" >stand/bin/ipp && chmod +x stand/bin/ipp &&
	{ "$TOP/share/demo.sh" "$PWD/stand" | cat; } >out 2>&1 && cat out && same 1 "$(grep -c " 1 2 3 " out)" && grep " 60 is all.$" out
'
finish
