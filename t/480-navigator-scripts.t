#!/bin/sh
# Hot paths, flame graphs, trees, source, comparisons, keys and exports in Chromium.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

layered >layers && sourced || exit 1

frame() {
	echo ".frame[data-label='$1'] rect"
}

tab() {
	echo ".tabs [aria-keyshortcuts='$1']"
}

FRAMES='[...document.querySelectorAll(".frame:not([display=none])")].map(frame => frame.dataset.label + ":" +
	Math.round(parseFloat(frame.children[1].getAttribute("width")))).join(" ")'
PAPER='getComputedStyle(document.body).backgroundColor'

check 'search, the hot path, a branch of it, and the same by keys and without scripts' '
	serve layers && forward &&
	browse key / type run jump Enter key j jump Enter text h1 jump h text ".steps .name" \
		follow ".forks a:not(.function)" text ".steps .name" follow ".mainrow .function" jump u text ".verdict" \
		scripts off open "$url" follow "header [href=path]" text ".steps .mainrow .name" \
		follow "header [href=flame]" follow "$(frame norm)" text h1 >seen &&
	lines run run loop solve norm dot "The cost starts in main. The path ends with 0.225 s (40.9%)." solve norm | diff - seen
'
check 'the flame graph zooms, searches, inverts, keeps its state in the address and leads to functions' '
	serve layers &&
	browse follow "header [href=flame]" click "$(frame norm)" print "$FRAMES" key / type DOT text ".search" print location.hash \
		reload now print "$FRAMES" \
		key Escape key Escape key ArrowDown key ArrowDown key ArrowRight print "$FRAMES" key Escape \
		click "$(frame solve)" follow "#flame-detail" print "$FRAMES" jump i print "$FRAMES.slice(0, 23)" \
		twice "$(frame log)" text h1 >seen &&
	zoomed="all:100 main:100 run:100 loop:100 solve:100 norm:100 dot:75" &&
	lines "$zoomed" "\"DOT\" is in 75.00% of the width. Escape clears the search." "#zoom=6&search=DOT" "$zoomed" \
		"all:100 main:100 setup:100" "solve:100 dot:50 norm:44 dot:33" "all:100 dot:68 solve:41" log | diff - seen
'
check 'its search leads to the matches that are too narrow to draw' '
	dump "$CPU" "main;wide 100000" "main;narrow 1" >thin && serve thin &&
	same "narrow" "$(browse follow "header [href=flame]" key / type NARROW follow "#flame-list" text "td.name")"
'
LEAVES='document.querySelectorAll(".tree .function").length'
check 'a tree grows in place, with each cost beside its name, and the theme is kept' '
	seq 700 | sed "s/.*/main;f&;leaf &/" >stacks && dump "$CPU" "$(cat stacks)" >wide && serve wide &&
	browse open "${url}tree" print "$LEAVES" click ".tree > details > details > .more a" until "$LEAVES > 500" \
		print "document.querySelector(\".tree > details > details > .more\")?.textContent.includes(\"more\")" print location.search \
		print "[...document.querySelectorAll(\"summary\")].filter(line => line.checkVisibility())
			.every(line => line.offsetTop === line.firstChild.offsetTop)" \
		key j key j key j key ArrowRight key j print document.activeElement.textContent \
		print "$PAPER" theme dark until "$PAPER !== \"rgb(255, 255, 255)\"" key d jump s print "$PAPER" key "?" text "dialog h2" >seen &&
	lines 500 True "" True leaf "rgb(255, 255, 255)" "rgb(255, 255, 255)" Keys | diff - seen
'
check 'a comparison leads to the line that grew, served and from files' '
	ipp-navigator --export site long.gz -b short.gz && serve long.gz -b short.gz &&
	for url in "$url" "file://$PWD/site/index.html"; do
		browse click "[name=search]" type fil follow "form button" text ".list .change, .list td.name" follow "tr:not([hidden]) .function" \
			follow "$(tab h)" follow ".verdict a:last-child" text ".hottest .change, .hottest .number" \
			follow "header [href^=flame]" click "$(frame fill)" print "document.querySelector(\".frame:last-child text\").textContent" \
			jump o text h1 >seen &&
		lines "+4.9 KiB (+200%)" fill "+4.9 KiB (+250%)" 9 ▲fill fill | diff - seen || exit
	done
'

# Every text of a job's database, with source and a heap, ends in markup.
MARKUP="\"'></a></text></title></svg></td><b id=planted onclick=x>&amp;%s\\N"
hostile() {
	markup="'$(printf %s "$MARKUP" | sed "s/'/''/g")'"
	for rank in 0 1; do
		OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_SIZE=2 ipp -q -mp -o job/run.gz ./work $((rank + 2)) || return
	done
	ipp-analyse --source --db "$1" job && sqlite3 -bail "$1" "
		UPDATE symbols SET name = name || $markup; UPDATE ipp_functions SET name = name || $markup;
		UPDATE files SET name = name || replace($markup, '/', ''); UPDATE ipp_functions SET file = file || replace($markup, '/', '');
		UPDATE ipp_sources SET path = path || $markup; UPDATE ipp_source_lines SET text = $markup;
		UPDATE ipp_processes SET host = $markup, program = $markup, command = $markup;
		UPDATE ipp_labels SET thread_name = $markup || id, region = $markup, state = $markup;
		UPDATE ipp_counters SET name = $markup WHERE name = 'MEM_MAX'; INSERT INTO ipp_notes VALUES (99, $markup);
		UPDATE ipp_counters SET name = 'CYCLES' WHERE name = 'MEM_TEMP'; UPDATE ipp_counters SET name = 'INSTRUCTIONS' WHERE name = 'MEM_PEAK';"
}
AS_TEXT='!document.querySelector("#planted") && document.querySelector("main").textContent.split("<b id=planted").length > 4'
check 'hostile names are text on every page, served and exported' '
	hostile "<b id=planted>" && serve "<b id=planted>" -b "<b id=planted>" && ipp-navigator --export evil "<b id=planted>" &&
	same "cumulative flame function graph heap imbalance libraries matches overview path processes ranks ratios regions self source states threads timeline tree" \
		"$(crawl "$url" 2)" &&
	same "cumulative flame function heap imbalance libraries overview path processes ranks ratios regions self source states threads timeline tree" \
		"$(crawl "file://$PWD/evil/index.html" 1000)" &&
	browse open "${url}graph?rank=2" print "$AS_TEXT" open "${url}tree" print "$AS_TEXT" open "${url}source?rank=6" print "$AS_TEXT" \
		open "file://$PWD/evil/flame.html" click ".frame:last-child rect" key / type "$MARKUP" print "$AS_TEXT" \
		print "document.querySelector(\".status\").textContent.includes(document.querySelector(\"#flame-search\").value)" \
		open "file://$PWD/evil/index.html" key / type "$MARKUP" print "$AS_TEXT" >seen &&
	same "True True True True True True" "$(xargs <seen)"
'
finish
