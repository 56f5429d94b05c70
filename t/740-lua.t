#!/bin/sh
# The Lua module, in each version's own interpreter.
. "$(dirname "$0")/record.sh"
. "$T/navigator/lib.sh"

# play SCENE: runs it with and without the profiler, which must not change what it prints.
play() {
	"$lua" "$T/lua/regions.lua" "$1" >bare 2>&1 &&
		ipp --regions -o run.gz "$lua" "$T/lua/regions.lua" "$1" >out 2>err && cmp bare out
}

# hits: each chain of regions with its hits, on one line.
hits() {
	ipp-analyse --folded -r REGION_HITS run.gz 2>notes | sort | tr '\n' ,
}

# warnings COUNT [PATTERN]: the run gave so many, and the dump keeps the one that matches.
warnings() {
	cat err && same "$1" "$(grep -c Lua: err)" && { [ "$1" = 0 ] || { grep -q "$2" err && grep -q "$2" notes; }; }
}

# line_hits: "LINE HITS" for the script's lines, from the dump.
line_hits() {
	query run.gz SCRIPT_TIME "SELECT line, sum(count) FROM ipp_values
		JOIN ipp_counters ON ipp_counters.id = counter_id JOIN ipp_nodes ON ipp_nodes.id = node_id
		JOIN ipp_frames ON ipp_frames.id = frame_id
		WHERE name = 'SCRIPT_TIME' AND kind = 'script' AND source_id GROUP BY line"
}

for version in 5.1 5.2 5.3 5.4; do
	lua=lua$version
	LUA_CPATH="$BUILD/lib/lua/$version/?.so"
	export LUA_CPATH

	check "$lua: regions nest, recurse and have groups, and ipp.call() ends at an error" '
		fresh && play balanced && same "outer 1,outer;called 2,outer;called;failing 1,outer;called;step 1,\
outer;descend 1,outer;descend;descend 1,outer;descend;descend;descend 1,outer;helped 1,outer;helped;step 1,\
outer;step 100,outer;thrown 1," "$(hits)" && warnings 0 && ipp-analyse --groups run.gz | grep -w amg
	'
	check "$lua: regions that errors leave open are ended, with one warning" '
		fresh && play errors && same "outer 1,outer;after 1,outer;failing 4,outer;sibling 1,outside 1," "$(hits)" &&
		warnings 1 "failing. was left open"
	'
	check "$lua: an unmatched leave and a forgotten one are each said, and do no harm" '
		fresh && play unmatched && same "outer 1,outer;called 1,outer;called;inner 1," "$(hits)" &&
		warnings 2 "no region to end" && warnings 2 "other. is not open" &&
		play forgotten && hits && warnings 1 "forgotten. was left open"
	'
	check "$lua: each coroutine keeps its own regions, and a yield that is not seen is said" '
		fresh && play yields && wanted="scheduler 1,scheduler;a 1,scheduler;a;step 3,scheduler;abandoned 1,\
scheduler;abandoned;step 1,scheduler;b 1,scheduler;b;step 3,scheduler;between 4," &&
		same "$wanted" "$(hits)" && warnings 0 &&
		play yields_unseen && same "$wanted" "$(hits)" && warnings 1 "yielded without"
	'
	check "$lua: a region does not run while its coroutine is suspended" '
		fresh && play suspended && between 50000000 399000000 "$(sum run.gz REGION_TIME task)"
	'
	check "$lua: finalizers may have regions" '
		fresh && export MALLOC_PERTURB_=165 && play finalizers && same 10000 "$(sum run.gz REGION_HITS)" &&
		same 5000 "$(sum run.gz REGION_HITS "task$")" && warnings 0
	'
	# MALLOC_PERTURB_ does not overwrite the freed blocks in glibc's thread cache, so that cache is turned off.
	# The collector of Lua 5.2 cannot be made to run as often as this scene needs.
	[ $version = 5.2 ] || check "$lua: so they may while the module makes the state of a coroutine" '
		fresh && MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 \
			ipp --regions -o run.gz "$lua" "$T/lua/regions.lua" eager_finalizers >runs 2>err &&
		between 50 100 "$(cat runs)" && same "finalizer $(cat runs),task 101," "$(hits)" && warnings 0
	'
	[ $version = 5.1 ] || check "$lua: ipp.call() can be yielded across" '
		fresh && play yields_in_call && same "between 3,called 2,called;failing 1," "$(hits)" && warnings 0
	'
	[ $version != 5.4 ] || check "$lua: a scope ends with its block, or at an error" '
		fresh && play scopes && same "outside 1,scope 2,scope;failing 1,scope;inner 1," "$(hits)" && warnings 0
	'
	check "$lua: random calls, errors and coroutines nest as a model says" '
		fresh && for seed in 1 2 3; do
			ipp -q --regions -o run.gz "$lua" "$T/lua/random.lua" $seed | sort >wanted &&
			between 1000 100000 "$(wc -l <wanted)" && hits | tr , "\n" | cut -d " " -f 1 | sort | diff wanted - || exit
		done
	'
	check "$lua: a script can ask and steer, and without --regions gets empty answers" '
		fresh && "$lua" "$T/lua/regions.lua" queries >out && same out "$(files)" &&
		same "false nil nil nil nil not running under ipp --regions true" "$(xargs <out)" &&
		same "true nil nil nil" "$(ipp -q -o run.gz "$lua" "$T/lua/regions.lua" queries | head -n 1 | xargs)" &&
		ipp -q --regions -o run.gz "$lua" "$T/lua/regions.lua" queries >out &&
		same "true 1 true nil" "$(head -n 1 out | xargs)" && same 301 "$(grep -c " step [0-9]*$" out)" && grep -w io out &&
		same 301 "$(sum asked.gz REGION_HITS)" && same "later 1," "$(hits)" && exits 1 zgrep -q SCRIPT_TIME run.gz
	'
	check "$lua: each line has its exact hits, while that is switched on" '
		mkdir "lines-$version" && cd "lines-$version" && cp "$T/lua/lines.lua" . && "$lua" lines.lua >bare &&
		ipp --regions -o run.gz "$lua" lines.lua >out 2>err && cmp bare out && warnings 0 && line_hits >hits &&
		awk "NR == FNR { hits[\$1] = \$2; next } / -- [0-9]+\$/ && hits[FNR] + 0 != \$NF { print hits[FNR], \$0; bad = 1 }
			END { exit bad }" hits lines.lua
	'
	check "$lua: lines have their callers, through errors, coroutines and tail calls, and are listed" '
		cd "lines-$version" && ipp-analyse --folded -r SCRIPT_TIME run.gz |
			sed "s/ ([^)]*:\([0-9]*\))/@\1/g; s/[a-z]*@/@/g; s/.*main chunk (lines.lua)/main/; s/ [0-9]*$//" >stacks &&
		for stack in "@8;os.execute [C]" "pcall [C];@22;@4" "pcall [C];@22;error [C]" "coroutine.resume [C];@27;@4" \
			"wrapped [C];@27;@4" "main chunk (text);@4" "@12" "@4"; do
			grep -Fx "main;$stack" stacks || { cut -c -100 stacks | head -n 30 && exit 1; }
		done &&
		same 1 "$(grep -c "stack gap.*@17;@4$" stacks)" && exits 1 grep -e "error .C.;" -e "@4;" -e "@12;@12;" stacks &&
		between 200000000 9000000000 "$(sum run.gz SCRIPT_TIME execute)" &&
		same 2 "$(ipp-analyse -r SCRIPT_TIME --list "^main" run.gz | grep -c "^ *[.] *[.] *[0-9]*: slow() -- 0$")" &&
		(cd / && ipp-analyse -r SCRIPT_TIME --list "^slow" "$OLDPWD/run.gz") | grep " 9: *os.execute(\"sleep 0.2\")"
	'
	check "$lua: a debug hook of the script is left alone" '
		fresh && ipp --regions -o run.gz "$lua" -e "local ipp, hook = require \"ipp\", function() end; debug.sethook(hook, \"l\")
			assert(not ipp.lines(true) and ipp.lines(false) and debug.gethook() == hook); debug.sethook()
			assert(ipp.lines(true)); debug.sethook(hook, \"l\"); os.execute(\"sleep 0.3\")" 2>err &&
		between 1 299000000 "$(sum run.gz SCRIPT_TIME)" && cp "$SCRATCH/notes" . && warnings 2 "took over"
	'
	check "$lua: in a host with two states, C and Lua regions nest, and the host has no time in the lines" '
		fresh && ipp --trace -o run.gz "$S/lua-host-$version" "$T/lua/hosted.lua" >out 2>err && same "" "$(cat out)" &&
		same "run 2,run;script 2,run;script;solve 2,run;script;solve;callback 2," "$(hits)" && warnings 0 &&
		between 1 299000000 "$(sum run.gz SCRIPT_TIME)" && same 2 "$(line_hits | sed -n "s/^17 //p")" &&
		same 2 "$(ipp-analyse --trace json run.gz | grep -c "\"B\".*callback")"
	'
	check "$lua: a state may move to another thread, which is said if a region was running" '
		fresh && host() { ipp --regions -o run.gz "$S/lua-host-$version" "$T/lua/hosted.lua" "$@" 2>err; } &&
		host begins goes_on && same "task 1,task;step 1," "$(hits)" && warnings 0 &&
		host begins_unseen goes_on && same 2 "$(sum run.gz REGION_HITS)" && hits && warnings 1 "task. was open when its state moved"
	'
	check "$lua: an unmatched IPP_END() in the host does not end a region of the script" '
		fresh && ipp --regions -o run.gz "$S/lua-host-$version" "$T/lua/hosted.lua" strays 2>err &&
		same "script 1,script;inside 1," "$(hits)" && grep "IPP_END() in stray" err
	'
done

check 'a script that is timed from outside is what --list and the navigator show, unasked' '
	fresh && printf "local x = 1\r\nos.execute(\"sleep 0.05\") -- <b>\r\n" >"a b.lua" &&
	ipp -q --regions -o run.gz lua5.4 -e "require(\"ipp\").lines(true)" "a b.lua" &&
	ipp-analyse --list "a b.lua" run.gz | grep "[0-9]m*s  *2: os.execute" &&
	serve run.gz && rows source >table && cat table && grep "a b.lua:2.*os.execute(\"sleep 0.05\") -- <b>" table
'
check_full 'the installed module is where Lua looks under that prefix' '
	fresh && make -s -C "$TOP" install-lua DESTDIR="$PWD" PREFIX=/usr/local && unset LUA_CPATH &&
	for version in 5.1 5.2 5.3 5.4; do
		"lua$version" -e "package.cpath = package.cpath:gsub(\"/usr/local\", \"./usr/local\"); require \"ipp\"" || exit
	done
'
finish
