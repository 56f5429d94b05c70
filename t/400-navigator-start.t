#!/bin/sh
# The navigator's command line, start and end.
# It is not parallel, since another run of it would take and free the default port.
# tags: sanitized threads
. "$(dirname "$0")/lib.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

database db || exit 1

# refused FILE TEXT: the navigator does not start, and names the file and the cause.
refused() {
	exits 1 timeout 60 ipp-navigator -p 0 "$1" >out 2>err &&
		grep -F "ipp-navigator: $1: " err && grep -F "$2" err && same '' "$(cat out)"
}

misused() {
	misused_text=$1
	shift
	exits 2 timeout 60 ipp-navigator "$@" 2>err && grep -F -e "$misused_text" err
}

check '--version gives the name and the version' '
	ipp-navigator --version | grep -Ex "ipp-navigator [0-9]+\.[0-9]+\.[0-9]+"
'
check '--help and the manual have the same options' '
	ipp-navigator --help | sed -n "s/^  ... --\([a-z]*\).*/\1/p" | sort >help && grep -x port help &&
	sed -n "s/^\.It .*Fl -\([a-z]*\).*/\1/p" "$TOP/man/ipp-navigator.1" | sort | diff help -
'
check 'output that cannot be written is an error' '
	exits 1 ipp-navigator --help >/dev/full && exits 1 timeout 60 ipp-navigator -p 0 db >/dev/full
'
check 'wrong usage is explained' '
	misused "no database" && misused "--limit needs --export" db --limit 5 &&
	misused "--limit needs a number" db --export x --limit 0 && misused "serves nothing" db --export x -p 1 &&
	misused "-b needs" db -b && misused "unknown option" --por 1 db &&
	misused "-p needs a port" db -p && misused 65536 db -p 65536 && misused 80x db --port=80x &&
	misused "-t needs" db -t -1 && misused "--bind needs" db --bind nowhere && misused "unknown" db --token=x
'
check 'it prints its address and the ssh line' '
	serve db && same "http://127.0.0.1:$port/" "$url" && answers 200 "" &&
	grep -F "ssh -L $port:127.0.0.1:$port $(id -un)@$(uname -n)" "$greeting" &&
	grep -F "http://localhost:$port/" "$greeting"
'
check 'the default port gives way to a later one' '
	launch ipp-navigator db && first=$port && between 8080 9080 "$first" &&
	launch ipp-navigator db && between $((first + 1)) 9081 "$port" && answers 200 self
'
check 'a busy -p port is an error' '
	serve db && exits 1 timeout 60 ipp-navigator db -p "$port" 2>err && grep "127.0.0.1:$port: .*in use" err
'
check 'a restart gets the same port at once' '
	serve db && answers 200 self -H "Connection: close" && kill "$pid" && wait "$pid" &&
	wanted=$port && launch ipp-navigator db --port="$wanted" && same "$wanted" "$port" && answers 200 self
'
for signal in INT TERM; do
	check "SIG$signal ends it with status 0, even with a connection open" '
		serve db && server=$pid && background python3 "$T/navigator/hold.py" "$port" 1 >"held.$signal" &&
		wait_for test -s "held.$signal" && kill -"$signal" "$server" && wait "$server"
	'
done
check '-t ends it when idle' '
	timeout 60 ipp-navigator db -p 0 -t 1 >out && grep "Stopped after 1 s" out
'
check 'only the name igprof-navigator brings a timeout of its own' '
	serve db && grep -Fx "Only you can connect. Stops on Ctrl-C." "$greeting" &&
	ln -s "$TOOLS/ipp-navigator" igprof-navigator &&
	launch ./igprof-navigator db -p 0 && grep "after 900 s" "$greeting" &&
	launch ./igprof-navigator --timeout 60 db -p 0 && grep "after 60 s" "$greeting"
'
check 'odd file names work' '
	for name in "-p" ":memory:" "file:a?mode=rw" "50% <é> \"x\" #1"; do
		cp db "./$name" && serve -- "$name" && answers 200 3 || exit
	done &&
	grep -F "50% &lt;é&gt; &quot;x&quot; #1" body
'
check 'what is neither a database nor a dump is refused with advice' '
	refused absent "No such file" && mkdir folder && refused folder "without dumps" &&
	mkfifo pipe && refused pipe "not a regular file" && : >empty && refused empty "is empty" &&
	echo hello >text && refused text "not a" && printf "\037\213\010" >cut.gz && refused cut.gz "" &&
	exits 1 timeout 60 ipp-navigator -p 0 db db 2>err && grep "db: .*one database" err &&
	sqlite3 db .dump >script && refused script "is SQL text"
'
check 'a database of a later version is refused' '
	database future "PRAGMA user_version = 2;" && refused future "version 2 needs a newer"
'
check 'an incomplete database is refused' '
	sqlite3 other "CREATE TABLE recipes (name)" && refused other "no table '"'summary'"'" &&
	database a "DROP TABLE parents;" && refused a "no table '"'parents'"'" &&
	database b "ALTER TABLE mainrows RENAME COLUMN pct TO other;" && refused b "no column '"'pct'"'" &&
	database c "DELETE FROM summary;" && refused c "has 0 rows" &&
	database d "DELETE FROM symbols WHERE id > 103;" && refused d "lacks 2 of the functions" &&
	head -c $(($(wc -c <db) - 4096)) db >cut && refused cut malformed
'
finish
