#!/bin/sh
# What the navigator's pages say.
# tags: parallel sanitized threads
. "$(dirname "$0")/lib.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

database db && database many "$WORKERS" || exit 1
TICKS="UPDATE summary SET counter = 'PERF_TICKS', tick_period = 0.005;"
COUNTERS="CREATE TABLE ipp_counters (id, name, unit, period, combine, method, interval, error);"

# ranks PAGE [CLASS]: the first rank, the last, and the number of rows.
ranks() {
	rows "$@" | awk -F '|' 'NR == 1 { first = $1 } { last = $1 } END { print first, last, NR }'
}

check 'the cumulative list' '
	serve db && same "Rank|Total %|Cumulative|Calls|Symbol name" "$(rows cumulative thead)" &&
	same "$(lines "1|100.00|2,000,000|1,200|<spontaneous>" "2|100.00|2,000,000|1,200|main" \
		"3|70.00|1,400,000|50|solve(Grid&)" "4|30.00|600,000|1,150|parse" "5|27.50|550,000|190|grow")" \
		"$(rows cumulative)" &&
	grep -F "<dt>Bytes requested</dt><dd>1.9 MiB" body && grep -F "data-unit=\"bytes\"" body &&
	grep -F "data-file=\"libgrow.so\"" body
'
check 'the self list' '
	serve db && same "Rank|Total %|Self|Calls|Symbol name" "$(rows self thead)" &&
	same "$(lines "3|50.00|1,000,000|10|solve(Grid&)" "5|27.50|550,000|190|grow" "4|22.50|450,000|1,000|parse" \
		"1|0.00|0|0|<spontaneous>" "2|0.00|0|0|main")" "$(rows self)"
'
check 'a function lies between its caller and its callee, with self and cumulative values' '
	serve db &&
	same "$(lines "Rank|% total|Counts|Calls|Paths|Symbol name" \
		"to / from this|Total|to / from this|Total|Including child / parent|Total")" "$(rows 3 thead)" &&
	same "2|70.00|1,400,000|2,000,000|50|1,200|1|1|main" "$(rows 3 parents)" &&
	same "[3]|70.00|1,000,000|1,400,000|10|50|1|1|solve(Grid&)" "$(rows 3 mainrow)" &&
	same "5|20.00|400,000|550,000|40|190|1|2|grow" "$(rows 3 children)" && grep -F /opt/app/bin/app body
'
check 'the dearest caller and callee are next to the function' '
	serve db && same "4 3 2" "$(ranks 5 parents)" && same "3 4 2" "$(ranks 2 children)"
'
check "igprof's addresses work, and only the last element of the path counts" '
	serve db && answers 200 cumulative && mv body list &&
	for page in "" 0 1 a/b/ a/b/cumulative; do answers 200 "$page" && cmp list body || exit; done &&
	same "$(rows 3)" "$(rows x/y/3)"
'
check 'rank 1 has a page too' '
	serve db && answers 200 2 && grep -F "href=\"function?rank=1\"" body &&
	same "[1]|100.00|0|2,000,000|0|1,200|1|1|<spontaneous>" "$(rows "function?rank=1" mainrow)"
'
check 'every link is relative and leads somewhere' '
	serve many &&
	for page in "self?search=worker_250" 2 absent; do request "$url$page" >/dev/null && cat body || exit; done |
		grep -Eo "(href|action|src)=\"[^\"]*" | cut -d\" -f2 | sort -u >links &&
	exits 1 grep "^[^?]*[/:]" links && grep -x 2505 links &&
	sed "s/&amp;/\\&/g" links | while read -r link; do answers 200 "$link" || exit; done
'
check 'a page that does not exist says so' '
	serve db && answers 404 6 && grep "No function has rank 6" body && answers 404 absent &&
	answers 404 99999999999999999999 && answers 404 -1 && answers 400 "function?rank=x" && answers 400 function &&
	answers 404 "self?page=2" && answers 404 "self?page=0" && answers 404 "3?page=x"
'
check 'lists come in pages of 1000' '
	serve many && same "1 1000 1000" "$(ranks cumulative)" && grep "href=\"cumulative?page=2\"[^>]*>Next" body &&
	same "2001 2505 505" "$(ranks "cumulative?page=3")" && grep -F "Page 3 of 3" body &&
	exits 1 grep -F "page=4" body && same "1508 509 1000" "$(ranks "self?page=2")"
'
check 'so do callers and callees' '
	serve many && same "5 1004 1000" "$(ranks 4 children)" && same "2005 2505 501" "$(ranks "4?page=3" children)" &&
	same "1003 3 1000" "$(ranks 5 parents)" && same "2003 1004 1000" "$(ranks "function?rank=5&page=2" parents)" &&
	grep "href=\"function?name=grow&amp;page=3\"[^>]*>Next" body
'
check 'search ignores case, and lasts across pages and lists' '
	serve many && same "3 3 1" "$(ranks "cumulative?search=gRID%26")" && grep -F "self?search=gRID%26" body &&
	same "2505 250 7" "$(ranks "self?search=worker_250")" && grep -F "7 names contain" body &&
	same "1006 2005 1000" "$(ranks "cumulative?search=worker&page=2")" &&
	grep -F "href=\"cumulative?search=worker&amp;page=3\"" body
'
check 'search has no wildcards and no SQL' '
	serve db && for text in %25 _ .%2A "%27+OR+1--"; do
		answers 200 "cumulative?search=$text" && grep -F "0 names contain" body || exit
	done
'
check 'ticks are shown as seconds, without calls' '
	database ticks "$TICKS UPDATE mainrows SET self_count = 1 WHERE id = 3;" && serve ticks &&
	same "Rank|Total %|Cumulative|Symbol name" "$(rows cumulative thead)" && grep -F "data-unit=\"seconds\"" body &&
	same "[3]|70.00|0.005|7,000.000|1|1|solve(Grid&)" "$(rows 3 mainrow)"
'
DECLARED="$COUNTERS UPDATE summary SET counter = 'WAIT';
	INSERT INTO ipp_counters VALUES (1, 'MEM_TOTAL', 'bytes', 1, 'sum', 'exact', NULL, NULL),
		(2, 'WAIT', 'nanoseconds', 1000, 'sum', 'exact', NULL, NULL);"
PAGES="UPDATE ipp_counters SET unit = 'bytes', period = 4096, combine = 'max', method = 'sampled' WHERE id = 2"
check 'a declared counter has its own unit, and a changed database shows at once' '
	database declared "$DECLARED" && serve declared &&
	same "[3]|70.00|1.000000|1.400000|10|50|1|1|solve(Grid&)" "$(rows 3 mainrow)" && sqlite3 declared "$PAGES" &&
	same "[3]|70.00|4,096,000,000|5,734,400,000|10|50|1|1|solve(Grid&)" "$(rows 3 mainrow)" &&
	grep -F "<dt>Largest</dt><dd>7.6 GiB" body && grep -F "estimated from samples" body
'
NOTES="CREATE TABLE ipp_notes (id, text); INSERT INTO ipp_notes VALUES (2, 'Second.'), (1, '3 stacks were lost.');"
check 'the notes are on top of every page' '
	database noted "$NOTES" && serve noted && for page in cumulative self 3; do
		answers 200 "$page" &&
		same "$(lines "3 stacks were lost." Second. "<h1")" "$(grep -Eo "3 stacks were lost.|Second.|<h1" body)" || exit
	done
'
check 'a comparison shows signs and new costs, and sorts by magnitude' '
	database diff "UPDATE mainrows SET self_count = -700000, cumulative_count = -700000, pct = -35 WHERE id = 4;
		UPDATE mainrows SET pct = -101 WHERE id = 5;" && serve diff &&
	same "4|-35.00|-700,000|1,000|parse" "$(rows self | sed -n 2p)" &&
	same "5|new|550,000|190|grow" "$(rows cumulative | sed -n 5p)" && grep "This is a comparison" body
'
check 'a plain profile is not called a comparison, and gaps between ranks are not counted as functions' '
	database gaps "UPDATE mainrows SET id = 5000 WHERE id = 5;" && serve gaps && answers 200 cumulative &&
	exits 1 grep "a comparison" body && grep "Functions</dt><dd>5<" body && answers 404 "cumulative?page=2"
'
check 'the largest values stay exact' '
	database huge "UPDATE mainrows SET cumulative_count = 9223372036854775807 WHERE id = 1;" && serve huge &&
	rows cumulative | grep -F "|9,223,372,036,854,775,807|"
'
check 'an empty profile says so' '
	database none "DELETE FROM mainrows; UPDATE summary SET total_count = 0;" && serve none &&
	answers 200 self && grep "Nothing was recorded" body
'
check 'a database that breaks while on show gives an error page, until it is replaced' '
	cp db broken && serve broken && sqlite3 broken "DROP TABLE children" &&
	answers 500 3 && grep "broken: .*children" body && cp db new && mv new broken && answers 200 3
'
finish
