#!/bin/sh
# The navigator's views of a call tree: paths, trees, splits, the heap, source, ranks and comparisons.
# tags: parallel sanitized threads
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

layered >layers && sourced || exit 1

# names PAGE [CLASS]: the last column, on one line.
names() {
	rows "$@" | sed 's/.*|//' | xargs
}

# branches PAGE: a tree's lines as COST NAME, joined by commas.
branches() {
	must answers 200 "$1" && sed -n 's/.*<\/meter><\/span><span>\([^<]*\)<.*<a[^>]*>\([^<]*\)<\/a>.*/\1 \2/p' body | paste -sd,
}

check 'dumps, a folder and a list are analysed at the start, and leave no file' '
	mkdir tmp job && export TMPDIR="$PWD/tmp" && cp short.gz long.gz job && ls job/* >list &&
	for inputs in "short.gz long.gz" job/ @list; do
		serve $inputs && same "" "$(ls -A tmp)" && rows self | grep -x ".*|10,000|11|fill" || exit
	done &&
	exits 1 ipp-navigator -p 0 layers -b list && same "" "$(ls -A tmp)" &&
	TMPDIR=absent exits 1 ipp-navigator -p 0 layers 2>err && grep "absent: .*TMPDIR" err
'
is_filled() {
	[ -n "$(find "$1" -type f)" ]
}
check 'nor does a navigator that is killed while it analyses' '
	mkdir killed && mkfifo stalled && export TMPDIR="$PWD/killed" && background ipp-navigator -p 0 @stalled &&
	wait_for is_filled killed && kill -KILL "$pid" && wait_for rmdir killed
'
check 'the hot path ends where the cost splits, or is spent' '
	serve layers && same "main run loop solve" "$(names path steps)" &&
	says path "The cost splits in solve: none of its 2 callees has more than half" &&
	same "|40.91|0.225 s|50%|0.225 s|dot" "$(rows path forks | sed -n 2p)" &&
	same "$(lines "1|36.36|0.200 s||0.050 s|norm" "2|27.27|0.150 s|75%|0.150 s|dot")" "$(rows "path?name=norm" steps)" &&
	says "path?name=norm" "The cost is spent in dot."
'
check 'upwards it keeps to the stacks that it came by' '
	dump "$CPU" "main;a;shared;leaf 6" "main;b;shared;other 20" "main;c;leaf 1" >crossed && serve crossed &&
	same "leaf shared a main" "$(names "path?name=leaf&direction=up" steps)" && grep -F "cost starts in" body &&
	same "other shared b main" "$(names "path?direction=up" steps)"
'
check 'recursion that sheds its cost ends the path' '
	stack=f && set -- && for i in $(seq 40); do set -- "$@" "$stack $((1 << (40 - i) / 2))"; stack="$stack;f"; done &&
	dump "$CPU" "$@" >deep && serve deep && says path "thinned out" && between 5 9 "$(rows path steps | wc -l)"
'
check "igprof's tables give hot paths, call graphs and libraries, and say what they lack" '
	database six && serve six && same "main solve(Grid&)" "$(rows path steps | sed "s/.*|//" | paste -sd" ")" &&
	same "grow solve(Grid&) main <spontaneous>" "$(rows "path?rank=5&direction=up" steps | sed "s/.*|//" | paste -sd" ")" &&
	answers 404 flame && grep "no call tree" body && same "cumulative function graph libraries path self" "$(crawl "$url" 5)"
'
check 'the tree, top-down and bottom-up, of all and of one function' '
	serve layers &&
	same "0.550 s all,0.550 s main,0.500 s run,0.450 s loop,0.450 s solve,0.225 s dot,0.200 s norm,0.150 s dot,0.050 s log,0.050 s setup" \
		"$(branches tree)" &&
	same "0.200 s norm,0.150 s dot" "$(branches "tree?name=norm")" &&
	branches "tree?direction=up" | grep "^0.550 s all,0.375 s dot,0.225 s solve,0.225 s loop,0.225 s run,0.225 s main,0.150 s norm," &&
	answers 404 "tree?path=999" && answers 404 "tree?path=2..x" && answers 404 "tree?from=9" && answers 400 "tree?direction=left"
'
check 'a piece split off a function is neither recursion nor a call' '
	dump "$CPU" "main;f 1" "main;f;f.part.0 2" "main;f;f.part.0;g 4" "main;r;r 1" >pieces && serve pieces &&
	same "0.040 s all,0.040 s main,0.035 s f,0.020 s g,0.005 s r,0.005 s r" "$(branches tree)" &&
	dump "$CPU" "!counter=name=CALLS" "main;f 1 3" "main;f;f.part.0 1 3" "main;f._omp_fn.0 1 9" >counted &&
	serve counted && same "3|f" "$(rows "self?counter=CALLS" | head -n 1 | cut -d"|" -f3,5)"
'
check 'a region has its own hits, without those of the regions inside it' '
	dump "!counter=name=REGION_TIME,unit=nanoseconds" "step 3,3000" "step;fit 45,9000" "fit 2,1000" >hits && serve hits &&
	for scope in "" thread=-; do
		same "50|<spontaneous> 3|step 47|fit" "$(rows "cumulative?$scope" | cut -d"|" -f4,5 | xargs)" &&
		same "3|3|step" "$(rows "function?rank=1&$scope" children | head -n 1 | cut -d"|" -f5,6,9)" || exit
	done
'
check 'the call graph has the neighbours, and says so if Graphviz is missing' '
	serve layers && answers 200 "graph?name=solve" &&
	same "dot loop main norm run solve" "$(sed -n "s/^<a class.*<title>\([a-z]*\)<.*/\1/p" body | sort | xargs)" &&
	same 6 "$(grep -c "^<path marker-end" body)" &&
	launch env PATH=/nowhere "$TOOLS/ipp-navigator" -p 0 layers && says "graph?name=solve" "needs Graphviz"
'
check 'lists mark drops, sort, and keep to a library' '
	serve layers && answers 200 cumulative && same 5 "$(grep -c "^<tr class=\"drop\"" body)" &&
	same "<spontaneous> dot log loop main norm run setup solve" "$(names "self?sort=name")" && answers 400 "self?sort=x" &&
	same dot "$(names "self?library=libblas.so")" &&
	same "$(lines "68.18|0.375 s|68.18|0.375 s|1|libblas.so|dot" "31.82|0.175 s|100.00|0.550 s|7|app")" \
		"$(rows libraries | sed "2s/|[a-z]*$//")"
'
LONG=$(printf 'Vector<Track>::%.0s' $(seq 140))size
check 'a link by name works in the next run, for long names and namesakes too' '
	dump "$CPU" "main;$LONG 1" "main;twin@/opt/none/a.so 2" "main;twin@/opt/none/b.so 3" >first &&
	dump "$CPU" "main;$LONG 30" "main;twin@/new/a.so 20" "main;twin@/new/b.so 10" >second && serve first && answers 200 self &&
	sed -n "s/.*class=\"function\" href=\"\([^\"]*\)\".*/\1/p" body | head -n 3 | sed "s/&amp;/\&/g" >links &&
	between 10 200 "$(wc -L <links)" && serve second &&
	same "0.050 0.100 0.150" "$(while read -r link; do rows "$link" mainrow | cut -d"|" -f3; done <links | xargs)" &&
	answers 404 "function?name=absent"
'
check 'threads, regions and states split the profile or a function, and each has its own' '
	dump "$CPU" "!labels=thread=1,tid=5,thread-name=app,state=user,region=step" "main;a 4" \
		"!labels=thread=1,tid=5,thread-name=app,state=waiting,region=step/io" "main;b 2" \
		"!labels=thread=2,tid=6,thread-name=pool,state=user,region=steps" "work;a 14" >labelled && serve labelled &&
	same "$(lines "70.00|0.070 s|thread 2 pool" "30.00|0.030 s|thread 1 app")" "$(rows threads)" &&
	same "$(lines "70.00|0.070 s|steps" "30.00|0.030 s|step" "10.00|0.010 s|step/io")" "$(rows regions)" &&
	same "100.00|0.090 s|user" "$(rows "states?name=a")" &&
	same "<spontaneous> main a b" "$(names "cumulative?region=step")" && grep -F "function?name=a&amp;region=step" body &&
	same "<spontaneous> main a" "$(names "cumulative?thread=1:app&state=user")" &&
	answers 404 "self?thread=1" && answers 404 "self?counter=NONE"
'
check 'the heap page has the peak, its holders, leaks, temporaries and sizes' '
	serve long.gz && says heap "Peak1,000 B after" && grep -F "class=\"area\"" body &&
	grep -F "1,000 B held when the heap was largest" words && grep -F "1,000 B not freed at the end" words &&
	grep -F "6.3 KiB freed before" words && rows heap | grep -x "100.00|1,000 B|1|fill|main|100%" && rows heap | grep "^513 – 1,024|7|6.8 KiB$"
'
check 'it states the bound on the peak, has the totals of the heap, and says what a filter does not narrow' '
	dump "$CPU" "!counter=name=MEM_TOTAL,unit=bytes" "!counter=name=MEM_PEAK,unit=bytes,error=65536" \
		"!labels=thread=1,thread-name=app" "main;a 1 2,900 1,500" >bounded && serve bounded &&
	says self "Processor time0.005 s" && grep -F "href=\"heap?counter=MEM_TOTAL\"" body &&
	says heap "500 B held when the heap was largest, to within 64.0 KiB." && exits 1 grep "whole processes" words &&
	says "self?counter=MEM_PEAK" "Right to within64.0 KiB" &&
	says "heap?thread=1:app" "of whole processes" && grep -F "Only thread 1 app" words
'
check 'source comes with its costs, and only from the database' '
	ipp-analyse --db bare.db long.gz && ipp-analyse --source --db full.db long.gz && serve bare.db &&
	same "$(lines "6.67|500 B|500 B|6|" "93.33|6.8 KiB|6.8 KiB|9|")" "$(rows "source?name=fill" | sed 1d)" && grep -F "no source text" body &&
	mv work.c gone.c && serve full.db && rows "source?name=fill" >shown && mv gone.c work.c &&
	grep -Fx "93.33|6.8 KiB|6.8 KiB|9|		kept = malloc(1000);" shown && grep -Fx "|8|		free(kept);" shown &&
	same "93.33|6.8 KiB|work.c:9|kept = malloc(1000);|fill" "$(rows source | head -n 1)" &&
	rows "source?name=main" | grep "^100.00|7.3 KiB||12|int main"
'
check 'the list of lines says how much of the cost has none' '
	ipp-analyse --db lined.db long.gz && serve lined.db && says source "largest self cost" && exits 1 grep "no known line" words &&
	sqlite3 lined.db "UPDATE ipp_frames SET line = NULL WHERE line = 9" && says source "93% of the cost has no known line"
'
check 'every page shows the change from a baseline' '
	serve long.gz -b short.gz &&
	for page in cumulative self "function?name=fill" path tree flame "graph?name=fill" libraries threads source heap; do
		answers 200 "$page" && sed "1,/<\/aside>/d" body | grep -qF "+4.9 KiB" || { echo "not on $page" && exit 1; }
	done &&
	rows "source?name=fill" | grep -F "|+4.9 KiB (+250%)|6.8 KiB|9|"
'
check 'a comparison goes by the change, and marks what is new, gone or noise, with or without trees' '
	dump "$CPU" "main;steady 10000" "main;old 300" "main;slower 100" >before &&
	dump "${CPU%%period*}period=1000000,method=sampled" "main;steady 50100" "main;young 500" "main;slower 4500" >after &&
	ipp-analyse --db before.db before && ipp-analyse --db after.db after &&
	for trees in with without; do
		serve after.db -b before.db &&
		same "$(lines "4.500|+4.000 s (+800%)|slower" "0.000|-1.500 s (gone)|old" "0.500|+0.500 s (new)|young" \
			"50.100|~ +0.100 s (+0.2%)|steady")" "$(rows self | head -n 4 | cut -d"|" -f3-)" &&
		same "main slower" "$(names path steps)" && rows "function?name=main" children | grep -F "|-1.500 s (gone)|" &&
		sqlite3 before.db "DROP TABLE IF EXISTS ipp_values" || { echo "$trees trees" && exit 1; }
	done &&
	says flame "not compared with the baseline: it has no call tree" &&
	exits 1 ipp-navigator -p 0 after.db -b long.gz 2>err && grep "long.gz: cannot be the baseline: .*PERF_TICKS" err
'
check 'code without a name is compared within one build only' '
	for build in aa bb; do dump "!object=build-id=$build /opt/none/app" "$CPU" "main;?@/opt/none/app+64 100" >"$build" || exit; done &&
	serve aa -b aa && same 0 "$(rows self | cut -d"|" -f4 | sort -u)" &&
	serve aa -b bb && same "+0.500 s (new) -0.500 s (gone)" "$(rows self | head -n 2 | cut -d"|" -f4 | sort | xargs)"
'
check 'ratios of events, by function' '
	dump "!counter=name=CYCLES,method=sampled" "!counter=name=INSTRUCTIONS,method=sampled" \
		"main;fast 100,1000 100,3000" "main;stalled 200,2000 50,500" "main;rare 1,10 1,10" >events && serve events &&
	same "$(lines "66.45|0.25|stalled" "33.22|3.00|fast" "0.33|-|rare")" "$(rows ratios | head -n 3)" &&
	says "function?name=main" "IPC1.17, self -"
'

# job FOLDER RANKS: in `work`, rank R has R + 1 ticks, and waits in MPI for the last.
job() {
	mkdir "$1" && for rank in $(seq 0 $(($2 - 1))); do
		dump "!process=run=1,host=h,pid=$((rank + 1)),start-ns=1,mpi-rank=$rank,mpi-size=$2" "$CPU" "!labels=thread=1,state=user" \
			"main;work $((rank + 1))" "main;even 2" "main;PMPI_Wait@/opt/none/libmpi.so.40 $(($2 - rank))" >"$1/r$rank" || return
	done
}
check 'the imbalance list, the chart across ranks, and one rank alone' '
	job four 4 && serve four &&
	rows imbalance | head -n 1 | grep -x "~ 0.00[78] s|0.005 s|0|0.01[23] s|0.020 s|3|0.015 s|75%|work" &&
	same PMPI_Wait "$(names "imbalance?measure=mpi")" && says "function?name=work" "Max0.020 s on MPI rank 3" &&
	same 4 "$(grep -c "<title>MPI rank [0-3]:" body)" && same "0.015 s work" "$(branches "tree?name=work&mpi_rank=2")" &&
	answers 404 "self?mpi_rank=4"
'
check 'a saving is marked as noise where the analyser marks it, and one rank has no imbalance' '
	mkdir noisy && for rank in 0 1; do
		dump "!process=run=1,host=h,pid=$((rank + 1)),start-ns=1,mpi-rank=$rank,mpi-size=2" "$CPU" "!labels=thread=1" \
			"main;work $((100 + 200 * rank))" "main;even $((100 + 4 * rank))" >"noisy/r$rank" || exit
	done &&
	same even "$(ipp-analyse --imbalance noisy | sed -n "s/^ *[0-9.]*ms~.* //p")" && serve noisy &&
	same "0.500 s|work,~ 0.010 s|even" "$(rows imbalance | cut -d"|" -f1,9 | paste -sd,)" &&
	same " pid 2 on h, MPI rank 1" "$(rows processes | head -n 1 | cut -d, -f2-)" &&
	says "self?process=2" "pid 2 on h, MPI rank 1" && grep "href=.imbalance" body &&
	serve noisy/r1 && answers 200 self && exits 1 grep "href=.imbalance" body
'
check 'of 300 ranks the chart shows ranges, and a rank is a flat list' '
	job large 300 && serve large && says "function?name=work" "A bar stands for 3 ranks" &&
	grep -F "<title>MPI ranks 297 to 299: from 1.490 s to 1.500 s on rank 299<" body && same 300 "$(rows ranks | wc -l)" &&
	same "0.980|PMPI_Wait 0.525|work" "$(rows "self?mpi_rank=104" | head -n 2 | cut -d"|" -f3- | paste -sd" ")" &&
	answers 404 "self?mpi_rank=104&state=user" && grep "original dump" body &&
	answers 404 "flame?mpi_rank=104" && grep "original dump" body && crawl "$url" 2
'

# costs PAGE: rank and paths aside, the cells of each function's own row and of its callers and callees.
costs() {
	for name in main a b c d malloc poll; do
		if answers 200 "function?name=$name&$1" 2>/dev/null; then
			python3 "$T/navigator/table.py" <body | awk -F '|' -v f="$name" '$3 + $4 { print f, $2, $3, $4, $NF }'
		fi
	done | sort
}
check "any counter or rank of a random job has the figures of the analyser's own report" '
	python3 "$T/subjects/ranks-job.py" 7 5 random >/dev/null && serve random && whole=$url &&
	for choice in "MEM_TOTAL 0-4" "MEM_MAX 0-4" "PERF_TICKS 3"; do
		set -- $choice && url=$whole && costs "counter=$1&mpi_rank=${2#0-4}" >summed && between 10 200 "$(wc -l <summed)" &&
		ipp-analyse -r "$1" --ranks "$2" --db one.db random && serve one.db && costs "" | diff - summed || exit
	done
'
check 'a damaged tree fails its pages only' '
	ipp-analyse --db sound.db layers && cp sound.db damaged.db && serve damaged.db &&
	for damage in "ipp_nodes SET parent_id = id" "ipp_nodes SET frame_id = 999" "ipp_frames SET function_id = -1" \
			"ipp_values SET labels_id = 9" "ipp_values SET node_id = node_id + 999" "ipp_values SET value = 9e18"; do
		cp sound.db next.db && sqlite3 next.db "UPDATE $damage" && mv next.db damaged.db &&
		answers 500 flame && grep "damaged.db: is damaged" body && answers 200 self || exit
	done
'
check 'pages are compressed for whoever accepts it' '
	serve layers && answers 200 flame && mv body plain && answers 200 flame -H "Accept-Encoding: br, gzip" &&
	grep "^Content-Encoding: gzip" headers && gunzip <body | cmp - plain &&
	answers 200 flame -H "Accept-Encoding: gzip;q=0" && cmp body plain
'
finish
