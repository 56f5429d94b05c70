#!/bin/sh
# The navigator's pages `traffic` and `files`.
# tags: background sanitized
. "$(dirname "$0")/traffic.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

io_dump >io && ipp-analyse --db io.db io && mpi_job job 4 && ipp-analyse --db job.db job

# SQL that makes the job one of 10,000 ranks, each of which sends a message of as many bytes as its number to the next.
RING='DELETE FROM ipp_rank_pairs; UPDATE ipp_processes SET mpi_size = 10000;
	WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 9999)
	INSERT INTO ipp_rank_pairs SELECT i, (i + 1) % 10000, 1, 1, i FROM n'

# changed SQL: serves a copy of job.db that the SQL has changed.
changed() {
	cp job.db changed.db && sqlite3 changed.db "$1" && serve changed.db
}

check 'the matrix has a cell with exact figures for each pair, above the heaviest pairs and the sizes' '
	serve job.db && same "3|0|40,000|10|3.9 KiB" "$(rows traffic pairs | head -n 1)" && same 4 "$(grep -c "class=\"cell\"" body)" &&
	grep -F "fill-opacity=\"1.00\"><title>From rank 3 to rank 0: 40,000 bytes in 10 messages<" body &&
	rows traffic | grep -Fx "8 – 15|20|160 B" && says traffic "Collective calls are in the sizes, but in no pair" &&
	answers 200 "traffic?by=messages" && same 4 "$(grep -c "class=\"cell\".*fill-opacity=\"1.00\"" body)" &&
	same "$(lines "1|2|20,000" "0|1|10,000")" "$(rows "traffic?mpi_rank=1" pairs | cut -d "|" -f 1-3)" &&
	says "traffic?thread=1:" "cannot follow this filter"
'
check 'the cells of 10,000 ranks are sums, and lead down to single ranks' '
	changed "$RING" && says traffic "From ranks 0-255 to ranks 0-255: 32,385 bytes in 255 messages" &&
	grep -F "From ranks 9984-9999 to ranks 0-255: 9,999 bytes in 1 message" words && grep -F "traffic?zoom=256-256-256" body &&
	answers 200 "traffic?zoom=256-256-256" && grep -F "zoom=288-288-32" body &&
	says "traffic?zoom=288-288-32" "From rank 300 to rank 301: 300 bytes in 1 message" && exits 1 grep -F "zoom=256" body &&
	says "traffic?zoom=0-4096-64" "0 B in 0 point-to-point"
'
check 'wrong parameters and damaged pairs are refused' '
	serve job.db && for query in by=x zoom=in zoom=0-0-0 zoom=1-0-2 zoom=0-0-3 zoom=0-0 zoom=4294967296-0-1; do
		answers 400 "traffic?$query" || exit
	done &&
	for change in "block = 3" "to_rank = -1" "bytes = 9223372036854775807" "to_rank = 4294967296"; do
		changed "UPDATE ipp_rank_pairs SET $change" && answers 500 traffic && grep changed.db body || exit
	done
'
check 'files are listed by time with their counters and their caller, and lead to their stacks' '
	serve io.db && rows files files >listed && grep -Fx "94.00|94.0 ms||||7.8 KiB|1,002|8 B||5|/data/run.log|log" listed &&
	grep -F "tree?file=%2Fdata%2Fin.h5" body && same /data/in.h5 "$(rows "files?sort=read" files | head -n 1 | cut -d "|" -f 11)" &&
	says "tree?file=/data/in.h5" "Only file /data/in.h5" && grep ">load<" body && exits 1 grep ">finish<" body &&
	same "4.0 ms 1.5 ms 500.0 µs " "$(rows "files?name=finish" files | awk -F "|" "NF > 2 { printf \"%s \", \$2 }")" && rows files | grep -Fx "8 – 15|1,010|7.9 KiB" &&
	answers 400 "files?sort=x" && answers 404 "tree?file=/data"
'
check 'a path stays text, and its link works' '
	serve io.db && answers 200 files && grep -F "/tmp/&lt;b id=planted&gt;&#39;&quot;;" body && exits 1 grep -F "<b id" body &&
	says "$(grep -o "tree?file=%2Ftmp[^\"]*" body)" finish && exits 1 grep -F "<b id" body
'
check 'the tabs are there only with the data, and older databases have none' '
	serve io.db && answers 200 "" && grep ">Files<" body && exits 1 grep ">Traffic<" body && answers 404 traffic &&
	serve job.db && answers 200 "" && grep ">Traffic<" body && exits 1 grep ">Files<" body && answers 404 files &&
	zcat "$T/formats/v1/job.db.gz" >old.db &&
	serve old.db && answers 404 traffic && answers 404 files
'
check 'a page has the notes on its mode under any counter, and only paths have the note on their groups' '
	dump "$CPU" "$IO" "!warning=IO_READ lacks some." "!path-groups=1" "main 9" "main;=read;>/in.1 0 1 1" >warned &&
	ipp-analyse --db warned.db warned && serve warned.db && says files "IO_READ lacks some" && grep "so they are grouped" words &&
	says cumulative main && exits 1 grep "lacks some\|are grouped" words && grep -F "files?counter=IO_TIME" body
'
check 'an export has both pages, and the stacks of the files' '
	ipp-navigator --export site io.db && target=$(sed -n "s|.*href=\"\([^\"]*\)\">/data/in.h5<.*|\1|p" site/files.html) &&
	grep -F "Only file /data/in.h5" "site/$target" &&
	ipp-navigator --export ranks job.db && target=$(sed -n "s|.*href=\"\([^\"]*\)\">Messages<.*|\1|p" ranks/traffic.html) &&
	grep -F "Messages from each MPI rank" "ranks/$target"
'
check 'CGI has both pages' '
	mkdir -p data && cp io.db data/io.sql3 && cp job.db data/job.sql3 &&
	SCRIPT_NAME=/cgi PATH_INFO=/io/files REQUEST_METHOD=GET ipp-navigator | grep -aF /data/run.log &&
	SCRIPT_NAME=/cgi PATH_INFO=/job/traffic REQUEST_METHOD=GET ipp-navigator | grep -F "From rank 3 to rank 0"
'
check_full 'in a browser, a click on a cell zooms in' '
	changed "$RING" && browse open "${url}traffic" follow ".matrix a" print location.search >seen && grep "zoom=0-0-256" seen
'
check_full 'both pages survive mutated requests' '
	ipp-analyse --db fuzzed.db job io && mkdir corpus && cp "$T"/fuzz/request/traffic* "$T"/fuzz/request/file* corpus &&
	FUZZ_DATABASE=fuzzed.db "$BUILD/sanitized/fuzz-request" -seed=1 -runs=3000 -print_funcs=0 corpus
'
finish
