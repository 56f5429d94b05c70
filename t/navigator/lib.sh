# shellcheck shell=sh
# Helpers for the navigator's tests; source t/lib.sh first. Requests go only to servers started here.

# database FILE [SQL]: the small heap profile of profile.sql, then changed by SQL.
database() {
	{ cat "$T/navigator/profile.sql" && echo "${2:-}"; } | sqlite3 -bail "$1"
}

# SQL that adds worker_6 to worker_2505. Each is called by `parse` and calls `grow`.
WORKERS="
	WITH RECURSIVE n(i) AS (SELECT 6 UNION ALL SELECT i + 1 FROM n WHERE i < 2505)
	INSERT INTO symbols SELECT 100 + i, 'worker_' || i, 11 FROM n;
	INSERT INTO mainrows SELECT id - 100, id, id - 100, 3000 - id, 0, 1, 1, 1, 1, 0.01 FROM symbols WHERE id > 105;
	INSERT INTO children SELECT id, 4, cumulative_count, 1, 1, 0.01 FROM mainrows WHERE id > 5;
	INSERT INTO parents SELECT id, 5, cumulative_count, 1, 1, 0.01 FROM mainrows WHERE id > 5;"

# background COMMAND...: starts COMMAND, which is ended with the check at the latest. Sets $pid.
background() {
	"$@" &
	pid=$!
	started="${started:-} $pid"
	trap end_started EXIT
}

# Ends what `background` has started. The check fails if one of those has crashed, at its end or before.
end_started() {
	for pid in $started; do
		kill "$pid" 2>/dev/null
		wait "$pid"
		end_status=$?
		# 127 means that the check has waited for it, and 137 and 143 are SIGKILL and SIGTERM.
		case $end_status in 0 | 127 | 137 | 143) ;; *) fault "status $end_status from a background process" ;; esac
	done
}

# launch COMMAND...: starts a navigator and waits until it is up. Sets $pid, $url, $port and $greeting (a file).
launch() {
	greeting=$(mktemp "$SCRATCH/greeting.XXXXXX") &&
		background "$@" >"$greeting" &&
		wait_for grep -q 'Stops on' "$greeting" &&
		url=$(sed -n '1s/.* //p' "$greeting") &&
		port=$(echo "$url" | sed 's|.*:\([0-9]*\)/.*|\1|')
}

# serve ARGUMENT...: launches ipp-navigator on a free port.
serve() {
	launch ipp-navigator -p 0 "$@"
}

# forward: stands in for `ssh -L`, by putting another port in front of $port. Changes $url to match.
forward() {
	rm -f forwarded && background python3 "$T/navigator/forward.py" "$port" >forwarded &&
		wait_for test -s forwarded &&
		url=http://localhost:$(cat forwarded)/${url#http://*/}
}

# request CURL_ARGUMENT...: prints the status, and leaves the files `body` and `headers`.
request() {
	must curl --silent --globoff --noproxy '*' --max-time 60 --path-as-is -o body -D headers -w '%{http_code}' "$@"
}

# answers STATUS PAGE [CURL_ARGUMENT...]
answers() {
	answers_status=$1 answers_page=$2
	shift 2
	same "$answers_status" "$(request "$@" "$url$answers_page")"
}

# rows PAGE [CLASS]: prints the page's table as a script would read it; see table.py.
rows() {
	must answers 200 "$1" && must python3 "$T/navigator/table.py" ${2:+"$2"} <body
}

# browse STEP...: drives a browser, starting at $url; see browser.py.
browse() {
	must timeout 120 python3 "$T/navigator/browser.py" open "$url" "$@"
}

# lines LINE...
lines() {
	printf '%s\n' "$@"
}

# says PAGE TEXT: the page has this text, whatever markup lies within it.
says() {
	answers 200 "$1" && sed 's/<[^>]*>//g' body >words && { grep -qF -e "$2" words || { tail -n 30 words && false; }; }
}

# crawl URL MOST: see crawl.py.
crawl() {
	must timeout 200 python3 "$T/navigator/crawl.py" "$@"
}

# The two dumps below need t/dumps.sh. In this one, `run` has 100 ticks, which split in `solve`.
layered() {
	dump "$CPU" 'main;setup 10' 'main;run;loop;solve 5' 'main;run;loop;solve;dot@/opt/none/libblas.so 45' \
		'main;run;loop;solve;norm;dot@/opt/none/libblas.so 30' 'main;run;loop;solve;norm 10' 'main;run;log 10'
}

# sourced: builds ./work and records it twice, as short.gz and long.gz. Line 9 allocates 1000 bytes a turn.
sourced() {
	lines '#include <stdlib.h>' 'void *volatile kept;' '' 'static void fill(int turns)' '{' \
		'	kept = malloc(500); /* <b id=planted> */' '	for (int i = 0; i < turns; i++) {' '		free(kept);' \
		'		kept = malloc(1000);' '	}' '}' 'int main(int argc, char **argv) { fill(atoi(argv[argc - 1])); }' >work.c &&
		gcc -O0 -g -o work work.c && ipp -q -mp -o short.gz ./work 2 && ipp -q -mp -o long.gz ./work 7
}
