#!/bin/sh
# No report and no page grows much faster than its input, in any dimension.
# tags: parallel
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

REPORTS='--flat --summary --tree --leaks --leaks,--csv --list,main --overview --timeline --stacks --imbalance --csv --flame
	--graph,dot --top,10 --messages --files --trace,json --flat,--by,thread --flat,--by,rank --flat,--by,region --flat,--by,path
	--flat,--by,object --summary,-b,job'
PAGES='overview cumulative self?sort=name libraries 3 path path?direction=up tree tree?direction=up flame flame?direction=up
	timeline timeline?colour=function stacks matches?search=e source ranks processes threads regions imbalance traffic files heap
	heap?since=25%25 imbalance?measure=cumulative&since=25%25'

# large DIMENSION=SIZE...: writes `job` and its database `db`.
large() {
	rm -rf job db && must python3 "$T/navigator/large_dump.py" job "$@" && ipp-analyse --db db job 2>/dev/null
}

# A report needs under two seconds of CPU time at these sizes, and one that is quadratic needs minutes, or gigabytes of output.
bounded() {
	prlimit --cpu=20 --fsize=200000000 --as=4000000000 "$@"
}

reports_are_bounded() {
	for report in $REPORTS; do
		# shellcheck disable=SC2046 # each report is a list of words
		echo "$report" && bounded ipp-analyse $(echo "$report" | tr , ' ') job >report 2>err && test -s report || return
	done
	lines top "peek main" summary | bounded ipp-analyse --interactive job >report 2>err && grep -q main report
}

# All the pages together have the limit of one report.
pages_are_bounded() {
	launch prlimit --cpu=20 --as=4000000000 ipp-navigator -p 0 db || return
	for page in $PAGES; do echo "$page" && answers 200 "$page" || return; done
	kill "$pid"
}

check_full 'every report and page copes with a job that is large in one dimension' '
	for size in nodes=100000 depth=90000 recursion=90000 fan=100000 callers=50000 namesakes=50000 files=50000 name=15000 \
		threads=20000 regions=20000 nesting=3000 paths=20000 bins=1024 "ranks=10000 hosts=1000"; do
		echo "$size" && large $size && reports_are_bounded && pages_are_bounded || exit
	done
'
check 'the overview page can demangle a deeply nested symbol' '
	large ranks=1 name=15000 && serve db && says overview "Look at these first"
'
check '--list reads a file once, however many of its functions it shows' '
	{ echo "#include <stdlib.h>" && seq -f "void *take%g(void) { return malloc(8); }" 20 &&
		echo "int main(void) { $(seq -s " " -f "take%g();" 20) }"; } >many.c && gcc -O0 -g -o many many.c &&
	ipp -q -mp -o many.gz ./many && strace -f -o calls -e trace=open,openat "$TOOLS/ipp-analyse" --list take many.gz >report &&
	same 20 "$(grep -c "^ *8B .*return malloc" report)" && same 1 "$(grep -c "many.c\"" calls)"
'
finish
