#!/bin/sh
# Record, analyse, browse.
# tags: sanitized
. "$(dirname "$0")/lib.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

# profile MODE: records the tracker and serves the result.
profile() {
	ipp "$1" -t tracker -o "run$1.gz" "$BUILD/t/navigator/tracker" &&
		ipp-analyse --sqlite "run$1.gz" | sqlite3 -bail "db$1" && serve "db$1"
}

check 'a search and two clicks lead to the function that allocates, with its exact bytes and calls' '
	profile -mp && forward &&
	browse click "[name=search]" type reco::fit follow "form button" follow "td.name a" text ".parents td.name" \
		follow ".children a" text h1 text ".parents td.name" text ".mainrow td:nth-child(n+3):nth-child(-n+6)" >seen &&
	lines main "reco::gather()" "void reco::fit<double>()" 300,000 300,000 300 300 | diff - seen
'
check 'the self list starts with the function that takes the time, in seconds' '
	profile -pp &&
	browse follow "header [href=self]" follow "td.name a" text h1 text ".parents td.name" \
		text ".mainrow td:nth-child(4)" >seen &&
	same "$(lines "reco::minimise(long)" "void reco::fit<double>()")" "$(head -n 2 seen)" &&
	between 0.25 0.40 "$(tail -n 1 seen)"
'
finish
