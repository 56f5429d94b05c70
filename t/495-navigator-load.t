#!/bin/sh
# Slow pages hold up no quick ones.
# tags: parallel threads
. "$(dirname "$0")/lib.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

python3 "$T/navigator/large_dump.py" job nodes=50 && ipp-analyse --db db job 2>/dev/null || exit 1

# serve_holding SQL: while the file `hold` exists, the statements that contain this text wait; see hold_query.c.
serve_holding() {
	rm -f held slow* && launch env LD_PRELOAD="$BUILD/t/navigator/hold_query.so" HELD_SQL="$1" ipp-navigator -p 0 db
}

# ask_aside PAGES: asks at once for all the pages of this pattern of curl's, which go to slow1, slow2 and so on.
ask_aside() {
	background curl --silent --fail --noproxy '*' --parallel --parallel-immediate -o 'slow#1' "$url$1"
}

has_bytes() {
	[ -f "$2" ] && [ "$(wc -c <"$2")" -ge "$1" ]
}

# stay_quick COUNT PAGE...: once so many requests are held up, these pages are answered, and the others only afterwards.
stay_quick() {
	wait_for has_bytes "$1" held && shift || return
	for page in "$@"; do answers 200 "$page" --max-time 30 || return; done
	exits 1 test -e slow1 && rm hold && wait "$pid"
}

LISTS='self cumulative?search=level 3 navigator.css news'

check 'the lists are served while any number of pages wait for the first sum of the tree' '
	touch hold && serve_holding "FROM ipp_nodes" && ask_aside "flame?n=[1-12]" && stay_quick 1 $LISTS &&
	answers 200 flame && cmp body slow1 && cmp body slow12
'
check 'so are the pages of a tree that is ready, while other slices are built side by side' '
	serve_holding "GROUP BY node_id" && answers 200 tree && answers 200 "self?mpi_rank=1" && touch hold &&
	ask_aside "self?since=0.0[1-6]" && stay_quick 4 $LISTS tree flame source "self?mpi_rank=1" ranks
'
check 'and while Graphviz is at work' '
	mkdir bin && lines "#!/bin/sh" "printf x >>held; while [ -e hold ]; do sleep 0.01; done" >bin/dot && chmod +x bin/dot &&
	PATH=$PWD/bin:$PATH serve_holding none && answers 200 tree && touch hold &&
	ask_aside "graph?rank=[1-6]" && stay_quick 4 $LISTS tree
'
finish
