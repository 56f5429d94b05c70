#!/bin/sh
# In a browser: what the navigator's pages keep through a search, a reload, Back and Escape, and how they fit a narrow window.
# tags: parallel
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

frame() {
	echo ".frame[data-label='$1'] rect"
}

LONG=$(printf 'Padding,%.0s' $(seq 20))
SAID='document.querySelector(".search").textContent'
ZOOMED='document.querySelector("#flame-open").search'
ANSWERED='!document.querySelector(".search").textContent.includes("at least")'
check 'a flame graph counts the frames that it does not draw, and keeps its zoom' '
	dump "$CPU" "main;a;wide 90000" "main;b;thin 5600" "$(seq 440 | sed "s/.*/main;a;f&;thin 10/")" >narrow && serve narrow &&
	ipp-navigator --limit 1 --export site narrow &&
	dump "$CPU" "main;a;wide 90000" "main;b;f<$LONG$LONG${LONG}thin> 5600" "$(seq 440 | sed "s/.*/main;a;f&;thin;g;thin 10/")" >deep &&
	ipp-analyse --flame -o alone.svg deep &&
	browse open "${url}flame" key / type "thin " until "$ANSWERED" text .search click "$(frame a)" until "$ANSWERED" text .search \
		key Escape print "$ZOOMED" key "?" key Escape print "$ZOOMED" key Escape print "$ZOOMED" back step print "$ZOOMED" \
		twice "$(frame wide)" text h1 back page print "$ZOOMED" open "${url}flame?name=b" key / type b text .search \
		open "file://$PWD/site/flame.html" key / type thin text .search \
		open "file://$PWD/alone.svg#search=thin" print "$SAID" click "$(frame a)" print "$SAID" >seen && sed "s/ Escape clears.*//" seen >said &&
	lines "\"thin\" is in 10.00% of the width, 5.60% in frames that are drawn." "\"thin\" is in 4.66% of the width, 0.00% in frames that are drawn." \
		"?name=a" "?name=a" "" "?name=a" wide "?name=a" "\"b\" is in 100.00% of the width." \
		"\"thin\" is in at least 5.60% of the width; only what is drawn was searched." \
		"\"thin\" is in 10.00% of the width, 5.60% in frames that are drawn." \
		"\"thin\" is in 4.66% of the width, 0.00% in frames that are drawn." | diff - said
'

# The browser tells of a closed dialog only later, so it is still in the page at the next key.
closing_and() {
	echo "document.querySelector('dialog[open]').close(), document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '$1', bubbles: true}))"
}

check 'a key counts right after the list of keys has closed' '
	dump "$CPU" "main;a;wide 9" "main;b 1" >small && serve small &&
	browse open "${url}flame" click "$(frame a)" key "?" print "$(closing_and "?"), document.querySelectorAll(\"dialog[open]\").length" \
		print "$ZOOMED" print "$(closing_and Escape), $ZOOMED" >seen && lines 1 "?name=a" "" | diff - seen
'
check 'a flame graph of its own leaves out an index that would be too large, and is then marked as partial' '
	seq 1000 | awk "BEGIN { print \"main;wide 10000\" } { printf \"main;f%09000d 1\\n\", \$1 }" >huge.folded &&
	ipp-analyse --flame -o huge.svg huge.folded && grep -q "^<svg.*data-partial" huge.svg && between 1000 100000 "$(wc -c <huge.svg)"
'

LAST='.tree > details > details > details:last-of-type'
LAST_LEAF="document.querySelector('$LAST .line:not(summary):not(.more)')?.checkVisibility()"
FULL='document.querySelector("#full-names").checked'
check 'open branches and full names outlast a reload and Back, and a search keeps the library and the order' '
	dump "$CPU" "$(seq 600 | sed "s/.*/main;f&;leaf<$LONG> &/")" "main;f1x@/opt/none/a.so 700" "main;f1y@/opt/none/a.so 900" >wide && serve wide &&
	browse open "${url}tree" click "#full-names" click ".tree > details > details > .more a" until "document.querySelectorAll(\"details\").length > 400" \
		click "$LAST .costs + a + small" until "$LAST_LEAF && history.state.tree.open.length == 3" text "$LAST summary a" \
		reload now until "$LAST_LEAF" text "$LAST summary a" print "$FULL" \
		follow "$LAST summary a" text h1 print "$FULL" back page until "$LAST_LEAF" text "$LAST summary a" \
		open "${url}self?library=a.so&sort=name" key / type "F1 " jump Enter text "td.name a" >seen &&
	name=$(head -n 1 seen) && echo "$name" | grep -x "f[0-9]*" && lines "$name" "$name" True "$name" True "$name" f1x f1y | diff - seen
'

# The names, the source lines and the page itself must lie within the window, and nothing may be cut off.
HIDDEN='[...document.querySelectorAll("html, .function, td.name, td.code")].filter(e => e.checkVisibility() && (e.scrollWidth > e.clientWidth + 1 && e.clientWidth ||
	e.getBoundingClientRect().right > innerWidth || e.matches(".code") && e.clientWidth < 250)).map(e => location.pathname + " " + e.tagName).join()'
check_full 'a link to a line leads to that line, and at 640 pixels all names and source lines are on the screen' '
	sourced && sed -i "s/fill/fill_the_heap_with_blocks_that_are_all_of_one_size/" work.c && gcc -O0 -g -o work work.c &&
	ipp -q -mp -o short.gz ./work 2000 && ipp -q -mp -o long.gz ./work 70000 && serve long.gz -b short.gz &&
	set -- && for page in cumulative "function?rank=5" path tree libraries heap source "source?name=main"; do
		set -- "$@" open "$url$page" print "$HIDDEN"
	done &&
	browse open "${url}source" follow "td.left a" text ":target .number" width 640 "$@" >seen && same 9 "$(xargs <seen)"
'
finish
