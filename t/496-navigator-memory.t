#!/bin/sh
# A lack of memory is an error, which the navigator survives. Sanitizers cannot run under these limits.
# tags: parallel
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

PAGES='flame?direction=up heap timeline overview self?since=25%25 matches?search=e self?thread=1:worker0'

# room MEGABYTES [PID]: limits the address space of the navigator, or of that process, to so much more than it has now.
room() {
	prlimit --pid "${2:-$pid}" --as=$((($(sed -n 's/^VmSize:\(.*\)kB/\1/p' "/proc/${2:-$pid}/status") + 1024 * $1) * 1024)):
}

# fetch NAME: keeps the pages as NAME0, NAME1 and so on, and lists their statuses in NAME.
fetch() {
	fetch_name=$1 fetch_count=0
	set --
	for page in self $PAGES 3; do
		set -- "$@" -o "$fetch_name$fetch_count" "$url$page"
		fetch_count=$((fetch_count + 1))
	done
	must curl --silent --noproxy '*' --max-time 60 -w '%{http_code}\n' "$@" >"$fetch_name"
}

# Each page is as it is without a limit, or says that memory ran out. The first and the last need no call tree, and always fit.
is_right_or_refused() {
	fetch got && count=0 && cmp good0 got0 && cmp "good$((fetch_count - 1))" "got$((fetch_count - 1))" || return
	while read -r status; do
		if [ "$status" = 200 ]; then
			cmp "good$count" "got$count"
		else
			same 500 "$status" && grep -q "ran out of memory" "got$count" && echo "$count" >>refusals
		fi || return
		count=$((count + 1))
	done <got
}

# survives NODES MEGABYTES...
survives() {
	rm -rf job db refusals && python3 "$T/navigator/large_dump.py" job ranks=1 nodes="$1" && ipp-analyse --db db job &&
		serve db && fetch good && same 200 "$(sort -u good)" && shift || return
	for megabytes in "$@"; do
		# The navigator opens a changed file anew, and so has no call tree when the limit comes.
		prlimit --pid "$pid" --as=unlimited: && touch db && answers 200 self && room "$megabytes" && is_right_or_refused || return
	done
	test -s refusals && prlimit --pid "$pid" --as=unlimited: && rm refusals && is_right_or_refused && ! test -e refusals
}

check 'a page that does not fit says so, the lists go on, and all is right afterwards' '
	survives 20000 14 51
'
check_full 'that holds at many more limits' '
	survives 300000 $(seq 14 12 130)
'
check 'a profile that does not fit at all is refused by name' '
	python3 "$T/navigator/large_dump.py" wide ranks=1 fan=3000 && ipp-analyse --db wide.db wide && serve wide.db &&
	room 14 && touch wide.db && answers 500 self && grep "wide.db: .*out of memory" body &&
	room 100 && answers 200 self
'

# Where the C library has a debug file, most of the memory goes to libelf and libdw, which do not report its lack as such.
check 'at any limit, the analyser gives the whole report or says that memory ran out' '
	sourced && ipp-analyse --flat --by line long.gz >whole 2>/dev/null && megabytes=8 || exit
	until prlimit --as=$((megabytes << 20)) ipp-analyse --flat --by line long.gz >report 2>err; do
		grep -E "out of memory|Cannot allocate memory|error while loading" err && megabytes=$((megabytes + 4)) || exit
	done
	cmp whole report
'

# writes TICKS: replaces the checkpoint of a job that goes on.
writes() {
	dump "!process=run=1,host=h,pid=1,start-ns=1000000000,duration-ns=${1}000000000,end=checkpoint" "$CPU" "main;work $1" |
		gzip >.new && mv .new out.part.gz
}

# follows: serves that job. Sets $follower to the process that starts each analysis, the navigator's second child.
follows() {
	rm -rf tmp hold && mkdir tmp && writes 10 &&
		launch env TMPDIR="$PWD/tmp" LD_PRELOAD="$BUILD/t/navigator/hold_query.so" HELD_SQL=INSERT ipp-navigator -p 0 out.gz &&
		follower=$(cut -d ' ' -f 2 "/proc/$pid/task/$pid/children")
}

tells() {
	says "$@" >/dev/null
}

check 'when the analysis of a running job is killed, the pages say so and keep their data, and no file is left' '
	follows && touch hold && writes 20 && wait_for test -s held && test -f tmp/*/.ipp* &&
	kill -KILL $(cat "/proc/$follower/task/$follower/children") &&
	wait_for tells news "the analysis was killed, which usually means that memory ran out" &&
	same 0.db "$(ls -A tmp/*)" && says self Samples10
'
check_full 'when it runs out of memory they say so too, and it is tried again' '
	follows && room 4 "$follower" &&
	python3 "$T/navigator/large_dump.py" larger ranks=1 nodes=100000 && gzip -1 larger/out.r0 && mv larger/out.r0.gz out.part.gz &&
	wait_for tells news "out of memory" && says self Samples10 && same 0.db "$(ls -A tmp/*)" &&
	writes 20 && prlimit --pid "$follower" --as=unlimited: && wait_for tells self Samples20
'
finish
