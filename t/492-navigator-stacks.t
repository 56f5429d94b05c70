#!/bin/sh
# The navigator's page on where threads stood.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

STACKS='!counter=name=THREAD_STACKS,unit=count,period=1,combine=sum,method=exact'
MPI=/opt/none/libmpi.so.40

# hung FOLDER RANKS: rank 2 is in a function with markup in its name, and all others spin inside a barrier.
hung() {
	mkdir "$1" && for rank in $(seq 0 $(($2 - 1))); do
		stack="main;MPI_Barrier@$MPI;poll$((rank % 2))@$MPI"
		[ "$rank" = 2 ] && stack="main;<b/id=planted>"
		dump "!process=run=1,host=h,pid=$((rank + 1)),start-ns=1,mpi-rank=$rank,mpi-size=$2,end=SIGTERM" "$CPU" "$STACKS" \
			"!labels=thread=1" "main;work 5 0" "$stack 0 1" >"$1/$rank" || return
	done
}

# groups PAGE: the headings and the frames.
groups() {
	must answers 200 "$1" && sed -n '/^<section class="stack\|^<li>/s/<[^>]*>//gp' body
}

check 'the rank outside the barrier comes first, and is marked, even where ranks are summed' '
	hung job 70 && serve job &&
	lines "1 thread: thread 1 of rank 2" "&lt;b/id=planted&gt; in app" "main in app" \
		"69 threads: thread 1 of ranks 0-1,3-69" "MPI_Barrier in libmpi.so.40" "main in app" >expected &&
	groups stacks | diff expected - && same 1 "$(grep -c "stack odd" body)" &&
	same "1 thread: thread 1 of rank 7" "$(groups "stacks?mpi_rank=7" | sed -n 1p)"
'
check 'the counter has no pages of its own, and an export has the stacks' '
	hung few 4 && serve few && answers 200 self && grep -F ">Stacks</a>" body && exits 1 grep THREAD_STACKS body &&
	ipp-navigator --export pages few && grep -F "thread 1 of rank 2" pages/stacks.html && exits 1 grep -r THREAD_STACKS pages
'
check 'a program that got SIGTERM shows each thread at its line' '
	background env ipp -q -pp -o out.gz "$BUILD/t/navigator/phases" 1 never &&
	wait_for grep -q "^Threads:.2" /proc/$pid/status && sleep 0.1 && kill $pid && exits 143 wait $pid && serve out.gz &&
	groups stacks >seen && grep -x "doze at phases.c:$(grep -n "pause()" "$T/navigator/phases.c" | cut -d : -f 1)" seen &&
	grep "^solve at phases.c:" seen && says "stacks?since=50%25" "whatever the range"
'
check 'a profile without them says how to get them' '
	layered >plain && serve plain && answers 404 stacks && grep -F "A snapshot does" body && exits 1 grep -F ">Stacks<" body
'
finish
