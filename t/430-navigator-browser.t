#!/bin/sh
# The navigator's pages in Chromium.
# tags: parallel sanitized
. "$(dirname "$0")/lib.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

# rename RANK NAME: prints SQL.
rename() {
	printf "UPDATE symbols SET name = '%s' WHERE id = 100 + %d;" "$(printf %s "$2" | sed "s/'/''/g")" "$1"
}

colour() {
	echo "getComputedStyle(document.querySelector('tbody.$1')).backgroundColor"
}

FITS='document.documentElement.scrollWidth <= document.documentElement.clientWidth'

check 'search, click and page, through a forwarded port and with a token' '
	database many "$WORKERS" && serve many --token && forward &&
	browse click "[name=search]" type "solve(" follow "form button" text "td.name a" \
		follow "td.name a" print "$(colour parents)" print "$(colour mainrow)" print "$(colour children)" \
		follow ".children a" text h1 print "document.querySelectorAll(\".parents tr\").length" \
		text ".parents td:first-child" click "#all-callers" text ".parents tr:first-child td.name" \
		follow "header [href=self]" follow ".paging [href$=\"=2\"]" text "tr:first-child td.name" >seen &&
	lines "solve(Grid&)" "rgb(156, 192, 137)" "rgb(253, 232, 215)" "rgb(216, 243, 201)" grow 1000 \
		13 12 11 10 9 8 7 6 4 3 worker_1003 worker_1508 | diff - seen
'

TYPE=$(printf 'std::pair<Track, Hit>, %.0s' $(seq 80))int
PLAIN=$(printf 'é%.0s' $(seq 1000))
check 'long names are folded, and unfold to the whole' '
	lines "(anonymous namespace)::Fit<$TYPE>::run(int) const" "Log& operator<< <$TYPE>(Log&, Box<$TYPE>)" \
		"Ptr<Map<int, (1>2), $TYPE> >::operator->()" "x$PLAIN" "short<int>(Grid<double>&)" >names &&
	database long "$(rank=0; while read -r name; do rename $((rank += 1)) "$name"; done <names)" && serve long &&
	browse text "td.name a" print "$FITS" click "#full-names" text "td.name a" print "$FITS" >seen &&
	{
		printf "(anonymous namespace)::Fit<%.46s>::run(int) const\n" "$TYPE" &&
		printf "Log& operator<< <%.35s>(Log&, Box<%.25s)\n" "$TYPE" "$TYPE" &&
		printf "Ptr<Map<int, (1>2), %.55s>::operator->()\n" "$TYPE" &&
		printf "%.199s\n" "x$PLAIN" && lines "short<int>(Grid<double>&)" True && cat names && echo True
	} | diff - seen
'

MARKUP="\"'></a></td></title><b id=planted>&amp;%s"
QUOTED=$(printf %s "$MARKUP" | sed "s/'/''/g")
EVERYWHERE="UPDATE symbols SET name = '$QUOTED'; UPDATE files SET name = '/' || replace('$QUOTED', '/', '');
	UPDATE summary SET counter = '$QUOTED'; CREATE TABLE ipp_notes AS SELECT 1 id, '$QUOTED' text;"
PLANTED='document.querySelectorAll("#planted").length'
check 'markup in a profile or a search stays text' '
	database markup "$EVERYWHERE" && serve markup &&
	browse text ".counters a, .note, tr:first-child td.name" print "$PLANTED" \
		click "[name=search]" type "$MARKUP" follow "form button" follow "header [href^=self]" \
		print "document.forms[0].search.value" text "tr:first-child mark" print "$PLANTED" \
		follow "td.name a" text h1 print document.title print "$PLANTED" >seen &&
	tr -d "\n" <seen >joined &&
	same "$MARKUP$MARKUP${MARKUP}0$MARKUP${MARKUP}0$MARKUP$MARKUP – Callers and callees – markup0" "$(cat joined)" &&
	answers 404 "%3Cb%20id=planted%3E%01" && grep -F "&lt;b id=planted&gt;&#xFFFD;" body
'
finish
