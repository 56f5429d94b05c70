#!/bin/sh
# Who may see a profile, and what a request or a database can cost.
# tags: parallel sanitized threads
. "$(dirname "$0")/lib.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

database db || exit 1

as_stranger() {
	setpriv --reuid 4242 --regid 4242 --clear-groups "$@"
}

# stranger_gets STATUS: the page goes to `body`.
stranger_gets() {
	as_stranger curl -q --silent --globoff --noproxy '*' --max-time 60 -w '\n%{http_code}' "$url" >body &&
		same "$1" "$(tail -n 1 body)"
}

# check_if CONDITION REASON TITLE BODY
check_if() {
	if eval "$1" >/dev/null 2>&1; then check "$3" "$4"; else skip "$3" "$2"; fi
}

check 'localhost is a good Host on any port, and others are refused' '
	serve db &&
	for host in localhost LocalHost:9000 127.0.0.1:1 "[::1]" "[::1]:8080"; do
		answers 200 self -H "Host: $host" || exit
	done &&
	for host in site.invalid "site.invalid:$port" localhost.site.invalid 127.0.0.1.site.invalid localhost:x; do
		answers 403 self -H "Host: $host" && grep -e --token body || exit
	done
'
check 'it works through a forwarded port with another number' '
	serve db && forward && answers 200 3 && answers 200 navigator.css
'
check_if 'as_stranger true' 'needs root' 'another user is refused' '
	serve db && stranger_gets 403 && grep "another user" body && answers 200 self
'
check_if 'as_stranger true && grep -q "^0*1 " /proc/net/if_inet6' 'needs root and IPv6' 'over IPv6 too' '
	serve db --bind ::1 && same "http://[::1]:$port/" "$url" && stranger_gets 403 && answers 200 self
'
check_if 'as_stranger true' 'needs root' 'another user cannot use up the connections' '
	serve db && background setpriv --reuid 4242 env PATH=/usr/bin:/bin \
		python3 -c "$(cat "$T/navigator/hold.py")" "$port" 300 >held &&
	wait_for test -s held && answers 200 self --max-time 30 && kill "$pid" && wait_for stranger_gets 403
'
check_if 'as_stranger true' 'needs root' 'another user with the token is admitted' '
	serve db --token && stranger_gets 200
'
check 'with --token, every page needs it, and any Host will do' '
	serve db --token && first=${url#http://*/} && serve db --token && token=${url#http://*/} &&
	echo "$token" | grep -Ex "[0-9a-f]{32}/" && grep -F "http://localhost:$port/$token" "$greeting" &&
	answers 200 "" && answers 200 3 -H "Host: site.invalid" && url=${url%"$token"} &&
	for page in "" self navigator.css "$first" "${token#?}" "${token%?/}x/" "self?$token"; do
		answers 403 "$page" && grep token body || exit
	done
'
# The wildcard address is bound in a network namespace that has no way out.
check_if 'unshare -rn true' 'needs namespaces' 'listening beyond loopback brings a token' '
	launch unshare -rn ipp-navigator db --bind 0.0.0.0 &&
	echo "$url" | grep -E "/[0-9a-f]{32}/$" && grep "other machines can connect" "$greeting"
'
check_if 'unshare -U true' 'needs namespaces' 'so does a system that cannot tell users apart' '
	launch unshare -U ipp-navigator db -p 0 && grep "cannot tell" "$greeting" && answers 200 self &&
	url=http://127.0.0.1:$port/ && answers 403 self
'
check 'every response has the security policy' '
	serve db && for page in self absent icon.svg; do
		request "$url$page" && grep "^Content-Security-Policy: default-src .none.;" headers &&
		exits 1 grep unsafe headers && grep "^X-Content-Type-Options: nosniff" headers &&
		grep "^Referrer-Policy: no-referrer" headers || exit
	done
'
check 'no request reaches a file' '
	serve db && for page in db ../db ..%2fdb "$SCRATCH/db"; do answers 404 "$page" || exit; done
'
check 'only GET and HEAD are served, without a body and within a size' '
	serve db && answers 200 self --head && answers 405 self -d x && answers 413 self -X GET -d x &&
	answers 413 self -X GET -d x -H "Transfer-Encoding: chunked" && long=$(printf "%040000d" 0) &&
	answers 414 "self?search=$long" && answers 431 self -H "Long: $long" && answers 200 self
'
check 'the database is left as it was' '
	mkdir kept && cp db kept && serve kept/db && answers 200 "self?search=a" && answers 200 3 &&
	cmp db kept/db && same db "$(ls kept)"
'
ENDLESS="DROP TABLE children; CREATE VIEW children AS
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
	SELECT i self_id, -i parent_id, 0 from_parent_count, 0 from_parent_calls, 0 from_parent_paths, 0 pct FROM n"
check 'a query that never ends is given up, whether or not it gives rows' '
	database endless "$ENDLESS;" && exits 1 timeout 60 ipp-navigator -p 0 endless 2>err && grep "endless: gave up" err &&
	cp db barren && serve barren && sqlite3 barren "$ENDLESS WHERE i < 0" &&
	answers 500 3 && grep "barren: gave up" body && cp db barren && answers 200 self
'
GIANTS="UPDATE symbols SET name = printf('%.*c', 3000000, '&');"
check 'a page that would be enormous is given up' '
	database giants "$GIANTS" && serve giants && answers 500 cumulative && grep "too large" body
'
check '50 clients at once all get their page' '
	serve db && answers 200 3 &&
	curl --silent --fail --noproxy "*" --parallel --parallel-immediate -o "copy#1" "${url}3?n=[1-200]" &&
	for n in $(seq 200); do cmp body "copy$n" || exit; done
'
finish
