#!/bin/sh
# The navigator's static export and its CGI mode.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

layered >layers && ipp-analyse --db layers.db layers && sourced || exit 1

check 'an export has every view of every counter, and no link that leads nowhere' '
	ipp-navigator --export new/site long.gz -b short.gz >said && grep "open new/site/index.html" said && grep "hold source code" said &&
	same "cumulative flame function heap libraries overview path self source timeline tree" "$(crawl "file://$PWD/new/site/index.html" 1000)" &&
	grep -qF "kept = malloc(1000);" new/site/source-*.html && grep -F "+4.9 KiB" new/site/index.html
'
check 'it keeps to its limit, and says what it left out' '
	ipp-navigator --export small --limit 3 layers.db >said && grep "Left out: 6 of 9 functions" said &&
	same 3 "$(ls small/function-* | wc -l)" && grep "top 3 functions" small/self.html &&
	grep -F "<a class=\"function\">dot</a>" small/self.html && crawl "file://$PWD/small/index.html" 1000
'
check 'a second export replaces the pages of the first, and nothing else' '
	ipp-navigator --export again long.gz && echo mine >again/notes.html && ipp-navigator --export again --limit 3 layers.db &&
	rm again/notes.html && diff -r small again
'
check 'a folder with other files is refused, and so is one that cannot be written' '
	mkdir mine && echo mine >mine/index.html && exits 1 ipp-navigator --export mine layers.db 2>err &&
	grep "mine: is neither empty" err && same mine "$(cat mine/*)" &&
	exits 1 ipp-navigator --export layers/site layers.db 2>err && grep "layers/site: " err
'
check "igprof's databases can be exported" '
	database six && ipp-navigator --export old six && same "cumulative function libraries path self" "$(crawl "file://$PWD/old/index.html" 100)"
'

# cgi STATUS PATH [QUERY]: leaves the files `headers` and `body`.
cgi() {
	SCRIPT_NAME=/cgi-bin/igprof-navigator PATH_INFO=$2 QUERY_STRING=${3:-} ipp-navigator >response &&
		sed '/^\r$/q' response | tr -d '\r' >headers && sed '1,/^\r$/d' response >body && grep "^Status: $1 " headers &&
		grep -x "Content-Length: $(wc -c <body)" headers
}
RUN=a___b___c___d___e___PERF_TICKS___100
mkdir -p data/x86/v1 data/own && cp layers.db "data/x86/v1/$RUN.sql3" && cp layers.db 'data/<i id=planted> #1.sql3' || exit 1

check "CGI serves the pages at igprof's addresses" '
	cgi 200 "/x86/v1/$RUN/self" && grep "^Content-Security-Policy" headers &&
	same "6|68.18|0.375|dot" "$(python3 "$T/navigator/table.py" <body | head -n 1)" &&
	cgi 200 "/x86/v1/$RUN/3" && grep "<h1 class=\"name\">run<" body && cgi 200 "/x86/v1/$RUN/navigator.css" &&
	cgi 200 "/x86/v1/$RUN/" "x&search=%3Cspont+x+&page=" && grep -F "contain “&lt;spont x”" body && cgi 200 "/x86/v1/$RUN/flame" &&
	cgi 404 "/x86/v1/$RUN/absent" && cgi 404 /x86/absent/self && REQUEST_METHOD=POST cgi 405 /
'
check 'a profile or a folder gets its final slash, for the sake of relative links' '
	cgi 302 "/x86/v1/$RUN" search=a && grep -Fx "Location: ./$RUN/cumulative?search=a" headers &&
	cgi 302 /x86 && grep -Fx "Location: ./x86/index.html" headers && cgi 302 "" && grep -Fx "Location: ./igprof-navigator/index.html" headers
'
check 'a folder shows its index.html, or lists its profiles' '
	echo "<p>Ours" >data/own/index.html && cgi 200 /own/ && cmp body data/own/index.html && cgi 200 / &&
	same "$(lines "Open|<i id=planted> #1" "Open|x86|v1|a|b|c|d|e|PERF_TICKS|100")" "$(python3 "$T/navigator/table.py" <body)" &&
	grep -F "href=\"./%3Ci%20id%3Dplanted%3E%20%231/cumulative\"" body && cgi 200 /x86/index.html && grep -F "href=\"./v1/$RUN/cumulative\"" body &&
	cgi 200 /x86/navigator.css && grep "^Content-Type: text/css" headers
'
check 'no path or link leads out of the data' '
	mkdir data-private && cp layers.db data-private/p.sql3 && echo secret >data-private/index.html &&
	ln -s ../data-private data/out && ln -s ../data-private/p.sql3 data/p.sql3 && ln -s "x86/v1/$RUN.sql3" data/latest.sql3 &&
	for path in /../data-private/p/self /x86/../../data-private/ /out/p/self /out/ /p/self /p -private/p/self "/x86/v1/$RUN.sql3"; do
		cgi 404 "$path" || exit
	done &&
	cgi 200 /latest/self && cgi 200 / && exits 1 grep -e ">out<" -e ">p<" body
'
check 'a query that the web server passes as arguments is not taken for options' '
	GATEWAY_INTERFACE=CGI/1.1 SCRIPT_NAME=/n PATH_INFO=/ ipp-navigator --export leaked layers.db | grep "^Status: 200" && [ ! -e leaked ]
'
finish
