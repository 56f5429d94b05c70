#!/bin/sh
# Files come from the servers in DEBUGINFOD_URLS. The server here is a folder on a port of the loopback interface.
# tags: background
. "$(dirname "$0")/symbol-files.sh"

mkdir full bare served && gcc -O2 -g -o full/app "$T/subjects/symbol-files.c" && strip -o bare/app full/app &&
	objcopy --only-keep-debug full/app bare/debug
ID=$(build_id full/app)

/usr/bin/python3 -u -m http.server --bind 127.0.0.1 --directory served 0 >address 2>>requests &
server=$!
trap '[ -z "$server" ] || kill "$server"' EXIT
wait_for grep -q port address || exit
URL=http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\).*/\1/p' address)

# serve [KIND FILE]...: the server has only these files of the scratch folder, and the client's cache is empty.
serve() {
	rm -rf "$SCRATCH/served/buildid" cache && mkdir -p "$SCRATCH/served/buildid/$ID" && : >"$SCRATCH/requests" || return
	while [ $# -gt 0 ]; do
		cp "$SCRATCH/$2" "$SCRATCH/served/buildid/$ID/$1" && shift 2 || return
	done
	export DEBUGINFOD_URLS="$URL" DEBUGINFOD_CACHE_PATH="$PWD/cache" no_proxy=127.0.0.1
}

requests() {
	grep -c "GET /buildid/$ID/" "$SCRATCH/requests"
}

check 'a stripped binary gets its names and lines from the server, which is asked once' '
	copy_app bare && serve debuginfo bare/debug && has_names && has_inlines && same 1 "$(requests)" && ln -s "$PWD/cache" ../filled
'
check 'so does a dump that was merged without the server' '
	copy_app bare && ipp-analyse --merge -o merged.gz run.gz && mv merged.gz run.gz && serve debuginfo bare/debug && has_inlines
'
check 'a binary that is gone is fetched, or else its debug file' '
	copy_app full && rm app && serve executable full/app && has_inlines && serve debuginfo bare/debug && has_inlines
'
check 'the server is not asked for what is at hand or is not needed' '
	copy_app full && serve && has_inlines && strip -g app && has_names && same 0 "$(requests)" &&
	stacks --inlines && same 1 "$(requests)"
'
check 'a file of another build is refused' '
	copy_app bare && gcc -O1 -g -o ../other "$T/subjects/symbol-files.c" && serve debuginfo other &&
	lacks_names "debuginfo, which has the build id $(build_id ../other) instead of $ID"
'
check 'without a usable libdebuginfod, a note names its package' '
	copy_app bare && serve debuginfo bare/debug && echo "int old;" | gcc -xc -shared -o libdebuginfod.so.1 - &&
	export LD_LIBRARY_PATH="$PWD" && lacks_names "libdebuginfod.so.1 is missing or too old; install libdebuginfod1"
'
kill "$server" && wait "$server" 2>/dev/null
server=
check 'a server that is down gives one note' '
	copy_app bare && serve && lacks_names "DEBUGINFOD_URLS failed (Connection refused)" && same 1 "$(grep -c DEBUGINFOD_URLS err)"
'
check 'after such a failure, the cache is still used for the next binary' '
	copy_app bare && serve && cp -RL ../filled cache && start=$((0x$(nm ../full/app | sed -n "s/ t hidden$//p"))) &&
	dump "!object=vaddr=0,build-id=0123 /opt/none/first" "!object=vaddr=0,build-id=$ID $PWD/app" "$CPU" \
		"?@/opt/none/first+16;?@$PWD/app+$((start + 1)) 1" | ipp-analyse --folded 2>err | grep ";hidden 1$" && grep refused err
'
finish
