#!/bin/sh
# Figures and words on the navigator's pages that could mislead: the heap, paths, recursion, ranks, labels and searches.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

PEAK="!counter=name=MEM_TOTAL,unit=bytes
!counter=name=MEM_PEAK,unit=bytes"

# section PAGE ID: the rows of one section.
section() {
	must answers 200 "$1" && sed -n "/<section id=.$2\"/,/<\/section>/p" body | must python3 "$T/navigator/table.py"
}

# rank NUMBER SIZE: the fact that makes a dump that of an MPI rank.
rank() {
	echo "!process=run=1,host=h,pid=$(($1 + 1)),start-ns=1,mpi-rank=$1,mpi-size=$2"
}

# hints PAGE: what tells the names on a page apart, in their order.
hints() {
	must answers 200 "$1" && grep -o 'data-hint="[^"]*' body | cut -d'"' -f2 | paste -sd'|'
}

check 'the timeline draws one large allocation as a step' '
	dump "!process=run=1,host=h,pid=1,start-ns=1" "$PEAK" "!heap-point=time-ns=1000000000,heap=0,rss=1024" "!heap-point=time-ns=3000000000,heap=4096" \
		"!heap-point=time-ns=4000000000,heap=1024,rss=2048" "!heap-peak=time-ns=1000000001,heap=4096" "main 1,4096 1,4096" >step &&
	serve step && answers 200 heap && grep -F "class=\"curve\" d=\"M84 218V218.0H385.5V20.0H988.5V168.5H1290.0\"" body &&
	grep -F "class=\"mean\" d=\"M84.0 168.5H385.5H988.5V119.0H1290.0\"" body
'
check 'so it draws that of a real program, which then rests' '
	lines "#include <stdlib.h>" "#include <unistd.h>" "void *volatile kept;" \
		"int main(void) { usleep(30000); kept = malloc(128 << 20); usleep(30000); free(kept); usleep(30000); }" >rests.c &&
	gcc -o rests rests.c && ipp -q -mp -o rests.gz ./rests && serve rests.gz && answers 200 heap &&
	grep -E "class=.curve. d=.M84 218(V218.0H[0-9.]*)+(V20.0H[0-9.]*)+(V218.0H[0-9.]*)+\"" body
'
check 'it blames a point without the resident size on threads only if the process had several' '
	for threads in 1 2; do
		dump "!process=run=1,host=h,pid=1,start-ns=1,threads=$threads" "$PEAK" "!heap-point=time-ns=1,heap=4096" \
			"!heap-point=time-ns=9,heap=4096,rss=8192" "!heap-peak=time-ns=1,heap=4096" "main 1,4096 1,4096" >gap$threads &&
		serve gap$threads && says heap "the dashed one the resident memory" &&
		same $((threads - 1)) "$(grep -c "measured only at its new highs" words)" || exit
	done
'
check 'a row of the heap is mostly for a function on its own stacks, and the only leak is all of the leaks' '
	g++ -O0 -o reader "$T/navigator/reader.cc" && ipp -q -mp -o reader.gz ./reader && serve reader.gz && section heap peak >held &&
	grep "|300|.*_M_construct.*|load_names()|100%$" held && grep "::allocate(.*|load_labels()|92%$" held &&
	same "100.00|1,000 B|1|leak()|main|100%" "$(section heap leaks)"
'
check 'it looks past the streams, the C library and the function itself' '
	dump "$PEAK" "main;parse;_ZNSi7getlineEPclc;_ZNSs7reserveEm 1,30 1,30" "main;_ZNSs7reserveEm 1,10 1,10" \
		"main;copy;fopen@/opt/none/libc.so.6;buffer@/opt/none/libc.so.6 1,10 1,10" \
		"main;walk;qsort@/opt/none/libc.so.6;walk 1,5 1,5" >streams && serve streams &&
	same "parse|75% copy|100% main|100%" "$(section heap peak | cut -d"|" -f5- | xargs)"
'
check 'beside a baseline, it has the holder that is unchanged and the small one that is new, and the rest add up' '
	many=$(seq 11 22 | sed "s/.*/main;f& 1,& 1,&/") && dump "$PEAK" "main;a;b;c;big 1,800 1,800" "$many" >before &&
	dump "$PEAK" "main;a;b;c;big 1,800 1,800" "$many" "main;young 1,2 1,2" >after && serve after -b before && section heap peak >held &&
	same "80.00|800 B|0|1|big|c|100%" "$(head -n 1 held)" &&
	same "$(lines "0.20|2 B|+2 B (new)|1|young|main|100%" "3.60|36 B|0|3|3 more||")" "$(tail -n 2 held)"
'
check 'the holders of the peak are those of the rank whose peak is drawn, or are said to be a sum' '
	for size in 2 65; do
		mkdir "job$size" && for r in $(seq 0 $((size - 1))); do
			bytes=$((r == 1 ? 300 : 10)) && dump "$(rank $r $size)" "$PEAK" "!heap-point=time-ns=9,heap=$bytes" \
				"!heap-peak=time-ns=5,heap=$bytes" "!labels=thread=1" "main;f$((r == 1)) 1,$bytes 1,$bytes" >"job$size/r$r" || exit
		done
	done &&
	serve job2 && same "100.00|300 B|1|f1|main|100%" "$(section heap peak)" &&
	says heap "300 B held when the heap was largest. That is in MPI rank 1 alone." &&
	same "$(lines "96.77|300 B|1|f1|main|100%" "3.23|10 B|1|f0|main|100%")" "$(section heap peaks)" &&
	serve job65 && says heap "940 B held when each heap was largest. That is the sum over 65 processes, each at its own time." &&
	exits 1 grep "the heap was largest" words
'
check 'temporaries come by bytes and by count' '
	dump "!counter=name=MEM_TOTAL,unit=bytes" "!counter=name=MEM_TEMP,unit=bytes" "main;large 1,900 1,900" "main;often 99,100 99,100" >temp &&
	serve temp && same "90.00|900 B|1|large|main|100%" "$(section heap temporaries | head -n 1)" &&
	same "99.00|99|100 B|often|main|100%" "$(section heap temporaries-by-count | head -n 1)"
'
check 'the matches of a flame graph include narrow frames and its top, and keep to its path' '
	dump "$CPU" "main;a;wide 90000" "main;b;thin 5600" "$(seq 440 | sed "s/.*/main;a;f&;thin;thinner 10/")" >narrow && serve narrow &&
	says "matches?search=thin" "are in 10.00% of" && same "10.00|50.000 s|thin 4.40|22.000 s|thinner" "$(rows "matches?search=thin" | paste -sd" ")" &&
	says "matches?search=thin&path=2.3" "are in 4.66% of" && says "matches?search=b&name=b" "are in 100.00% of" &&
	says "matches?search=b&name=thin&direction=up" "are in 56.00% of"
'
check 'a counter counts only its own paths, except under --igprof' '
	dump "$CPU" "!counter=name=MEM_TOTAL,unit=bytes" "main;a;leaf 2" "main;b;leaf 0 1,8" "main;c;a;leaf 0 1,8" >two && serve two &&
	same "1|1|leaf" "$(rows "function?name=leaf" mainrow | cut -d"|" -f5-)" &&
	same "1|1|a" "$(rows "function?name=leaf" parents | cut -d"|" -f5-)" &&
	same "1|1|leaf" "$(rows "function?name=a" children | cut -d"|" -f5-)" &&
	has_line "100.0 0.01 1 leaf [4]" --text --paths two && has_line "100.0 0.01 3 leaf [4]" --igprof --paths two
'
check 'the hot path says that the cost is spent in a function only if most of it is' '
	dump "$CPU" "main;x 18" "$(seq 41 | sed "s/.*/main;x;f& 2/")" >spread && serve spread &&
	says path "The cost splits in x: none of its 41 callees has more than half. The path ends with 0.500 s (100.0%), of which 0.090 s (18.0%) is in"
'
check 'the page of a recursive function says why its callers add up to more than its cost' '
	dump "$CPU" "main;walk;visit;walk;leaf 10" >recursive && serve recursive &&
	for page in function graph; do
		says "$page?name=walk" "Its callers add up to 0.100 s, and its self cost and callees to 0.100 s, although its cumulative cost is 0.050 s." || exit
	done && answers 200 "function?name=leaf" && exits 1 grep "is recursive" body
'
check "the table of ranks has its headline's measure, and a saving within the noise is marked" '
	mkdir job && for r in 0 1; do
		dump "$(rank $r 2)" "$CPU" "!labels=thread=1" "main;even $((100 + 4 * r))" "main;work $((100 + 200 * r))" \
			"main;PMPI_Wait@/opt/none/libmpi.so.40 $((300 - 290 * r))" >job/r$r || exit
	done && serve job && says ranks "Max2.020 s on MPI rank 1Balance would save0.510 s" &&
	same "$(lines "45.30|2.070 s|2.020 s|0.050 s|MPI rank 1" "54.70|2.500 s|1.000 s|1.500 s|MPI rank 0")" "$(rows ranks)" &&
	for page in "ranks?name=even" "function?name=even&mpi_rank=0"; do says "$page" "would save~ 0.010 s, which may be sampling noise" || exit; done
'

PAD=$(printf 'Padding,%.0s' $(seq 20))
LISTED="Track, Hit|Track, Seed|Vertex|b.so" # in the analyser's lists, the first twin has no hint
check 'functions whose names are shortened to the same text are told apart, on pages and in reports' '
	set -- "main;fit<${PAD}Track,Hit>(int) 9" "main;fit<${PAD}Track,Seed>(int) 8" "main;fit<${PAD}Vertex,Hit>(int) 7" \
		"main;twin@/opt/none/a.so 6" "main;twin@/opt/none/b.so 5" "main;single<${PAD}int>(int) 4" &&
	dump "$CPU" "$@" >alike && dump "$(rank 0 1)" "$CPU" "!labels=thread=1" "$@" "!labels=thread=2" "main 1" >threaded && serve alike &&
	wanted="Track, Hit|Track, Seed|Vertex|a.so|b.so" &&
	for page in self tree "function?name=main"; do same "$wanted" "$(hints "$page")" || exit; done &&
	same "$LISTED" "$(ipp-analyse --flat alike | sed -n "s/.* \[\(.*\)]$/\1/p" | paste -sd"|")" &&
	answers 200 "graph?name=main" && grep -F ">fit&lt;...&gt;(int) [Track, Seed]<" body && grep -F ">twin [b.so]<" body &&
	ipp-analyse --graph dot alike | grep -F "fit<...>(int) [Vertex]"
'
check 'so they are in flame graphs, and in the other lists of the analyser' '
	wanted="Track, Hit|Track, Seed|Vertex|a.so|b.so" && serve alike && same "$wanted" "$(hints flame)" && grep -F " [Vertex]</text>" body &&
	ipp-analyse --flame alike >flame.svg && same "$wanted" "$(grep -o "data-hint=.[^\"]*" flame.svg | cut -c12- | LC_ALL=C sort | paste -sd"|")" &&
	lines "peek ^main" | ipp-analyse --interactive threaded >callees && lines "peek fit|twin" | ipp-analyse --interactive threaded >headings &&
	ipp-analyse --imbalance --by thread threaded >spreads && for list in callees headings spreads; do
		same "$LISTED" "$(sed -n "s/.*[)n] \[\(.*\)]$/\1/p" $list | paste -sd"|")" || exit
	done &&
	dump "$CPU" "main;twin@/opt/none/a.so 400" >old && dump "$CPU" "main;twin@/opt/none/a.so;twin@/opt/none/b.so 900" "main;twin@/opt/none/a.so 800" >new &&
	exits 3 ipp-analyse --summary --fail-above 5 -b old new >summary 2>verdict && grep -F "twin [b.so] +4.50s; twin [a.so] +2.00s" verdict &&
	same "twin|twin [b.so]" "$(tail -n 2 summary | sed "s/.*  //" | paste -sd"|")"
'
check 'however many are alike, and however narrow the screen, no two rows have one label' '
	dump "$CPU" "$(seq 300 | awk -v pad="$PAD" "{ printf \"main;n%d::f<%sé%d,A%d,B%d,C%d,D%d>(int) 1\n\", \$1 % 2, pad, \$1 % 3, \$1 % 5, \$1 % 2, \$1 % 7, \$1 }")" >crowd &&
	for columns in 20 70 120; do
		COLUMNS=$columns ipp-analyse --flat crowd >table && same 300 "$(grep " 0.33% " table | sed "s/.*%  //" | sort -u | wc -l)" &&
		iconv -f UTF-8 -t UTF-8 table >/dev/null && between 1 $((columns < 70 ? 70 : columns)) "$(wc -L <table)" || exit
	done
'
check 'a marker is no unknown library, and the overhead is stated apart' '
	dump "$CPU" "main;a 6" "main;a;[overhead] 30" "[broken];b 2" "main;[kernel] 2" | sed "s/\[overhead]/[ipp overhead]/" >marked &&
	serve marked && says libraries "leaves out the 150ms that ipp itself took" && rows libraries >listed && exits 1 grep -e overhead -e unknown listed &&
	same "main a" "$(rows path steps | sed "s/.*|//" | xargs)" && ipp-analyse -nf --db all.db marked && serve all.db &&
	same "[ipp overhead]" "$(rows "self?library=%5Bipp+overhead%5D" | sed "s/.*|//")" && exits 1 grep "leaves out" body &&
	says libraries "This page leaves out the 0.150 s that ipp itself took."
'
check 'a function without cost in a counter or a thread has a page that says so and leads back' '
	long=$(printf "Vector::%.0s" $(seq 20))size && dump "$CPU" "!counter=name=MEM_TOTAL,unit=bytes" "!labels=thread=1,thread-name=app" \
		"main;$long 2" "!labels=thread=2,thread-name=app" "main;b;malloc 0 1,8" >costless && serve costless && answers 200 self &&
	key=$(grep -o "name=Vector[^\"]*" body | head -n 1) &&
	for page in function path tree flame graph source threads; do
		says "$page?$key&counter=MEM_TOTAL" "This function has no MEM_TOTAL." && grep -F "href=\"$page?$key\"" body && grep -F "$long" words || exit
	done &&
	says "function?$key&thread=2:app" "no PERF_TICKS in this part of the run" &&
	says "function?name=malloc&counter=MEM_TOTAL" "counts for the function that calls it" && answers 404 "function?name=absent"
'
check 'a namesake in another library does not stand in for it, unless its own library is unknown' '
	dump "$CPU" "!counter=name=MEM_TOTAL,unit=bytes" "main;twin@/opt/none/a.so 2" "main;twin@/opt/none/b.so 1 1,8" >twins && serve twins &&
	says "function?name=twin&in=a.so&counter=MEM_TOTAL" "This function has no MEM_TOTAL." &&
	says "function?name=twin&in=renamed.so&counter=MEM_TOTAL" "Cumulative8 B"
'
check 'a link to a line has its anchor, served and exported' '
	sourced && serve long.gz && answers 200 source && grep -F "href=\"source?name=fill#line-9\"" body &&
	answers 200 "source?name=fill" && grep -F "id=\"line-9\"" body &&
	ipp-navigator --export site long.gz && grep "href=.source-[0-9a-f]*.html#line-9" site/source.html
'
check 'pages say when the baseline sums another number of runs' '
	mkdir thrice && for run in 1 2 3 4; do dump "!process=run=$run,host=h,pid=1,start-ns=$run" "$PEAK" "main 1,100 1,100" >thrice/$run || exit; done &&
	mv thrice/4 once && serve -b thrice once && answers 200 "" && grep "different numbers of runs: 3 in the baseline, and 1 here" body
'
check 'a page has the notes of its own counters, and each sentence once' '
	dump "!process=run=1,host=h,pid=1,start-ns=1" "$CPU" "!counter=name=MEM_TOTAL,unit=bytes,method=sampled,interval=9" \
		"!counter=name=MEM_LIVE,unit=bytes,method=sampled,interval=9" "!warning=PERF_TICKS is doubtful" "main 5 1,100 1,100" >mixed &&
	serve mixed && answers 200 "?counter=PERF_TICKS" && grep "is doubtful" body && exits 1 grep "heap was sampled" body &&
	answers 200 "?counter=MEM_LIVE" && same "MEM_LIVE is an estimate" "$(grep -o "MEM_[A-Z]* is an estimate" body)" && exits 1 grep "is doubtful" body
'
finish
