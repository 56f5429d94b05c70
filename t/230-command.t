#!/bin/sh
# The command line, its manual, and progress.
# tags: background sanitized
. "$(dirname "$0")/dumps.sh"

dump "$CPU" 'main;_Z1fv;_Z1fv 2' >cpu

check '--version and --help answer on standard output' '
	ipp-analyse --version | grep -x "ipp-analyse [0-9.]*" && ipp-analyse --help | grep "^usage: "
'
check 'every table and column of the database is in the manual' '
	ipp-analyse --db db cpu &&
	sqlite3 db "SELECT t.name FROM sqlite_master t WHERE type = char(116, 97, 98, 108, 101)
		UNION SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c" >names &&
	between 80 200 "$(wc -l <names)" &&
	while read -r name; do grep -qw "$name" "$TOP/man/ipp-db.5" || same "$name" missing || exit; done <names
'
check 'wrong usage has status 2, and names the option' '
	refused 2 "no input" && refused 2 "unknown option --fold" --fold cpu && refused 2 "unknown option -dg" -dg cpu &&
	refused 2 "-r needs an argument" cpu -r && refused 2 "--top: .x. is not" --top x cpu && refused 2 "above 0" --top 0 cpu &&
	refused 2 "--json and --folded" --json --folded cpu && refused 2 "takes no argument" --inlines=1 cpu &&
	refused 2 "only once" -r A -r B cpu && refused 2 "--merge keeps" --merge -ml cpu && refused 2 "peak nor normal" --value x cpu
'
check "igprof's options that need block addresses are refused by name" '
	for option in --show-pages --show-page-ranges --dump-allocations --show-locality-metrics; do
		refused 2 "$option is not supported" "$option" cpu || exit
	done
'
check 'options may follow inputs, and take their argument after an equals sign' '
	ipp-analyse cpu --folded --output=out && same "main;f();f() 2" "$(cat out)"
'
check '-v logs the steps, and otherwise a pipe gets nothing' '
	ipp-analyse -v cpu 2>err >out && grep "reading cpu" err && ipp-analyse cpu 2>err | cmp - out && [ ! -s err ]
'
check 'a terminal shows progress once the work has lasted' '
	python3 -c "if True:
		import os, pty, select, subprocess
		screen, terminal = pty.openpty()
		run = subprocess.Popen([\"ipp-analyse\", \"--folded\", \"-\"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal)
		run.stdin.write(open(\"cpu\", \"rb\").read())
		for turn in range(600):
			run.stdin.write(b\"\n\" * 70000)
			if select.select([screen], [], [], 0.05)[0]:
				break
		else:
			raise SystemExit(\"no progress\")
		assert run.communicate()[0] == b\"main;f();f() 2\n\"
		assert b\"reading standard input\" in os.read(screen, 999)"
'
check 'named igprof-analyse, it behaves as --igprof' '
	ln -s "$TOOLS/ipp-analyse" igprof-analyse && same "main;_Z1fv;_Z1fv'"'"'2 2" "$(must ./igprof-analyse --folded cpu)" &&
	./igprof-analyse --sqlite -d -g -v cpu >sql && exits 1 grep "[\"'"'"']" sql && sqlite3 -bail db <sql &&
	selects "children files mainrows parents summary symbols" db \
		"SELECT group_concat(name, char(32)) FROM (SELECT DISTINCT tbl_name name FROM sqlite_master ORDER BY 1)" &&
	selects "<spontaneous>" db "SELECT name FROM symbols s, mainrows m WHERE m.symbol_id = s.id LIMIT 1"
'
check 'a forgotten output name costs neither a dump nor a program' '
	cp cpu r0 && cp cpu r1 && refused 1 "r0: is a recorded dump" --merge -o r0 r1 && cmp cpu r0 &&
	ipp-analyse --merge -o all r0 && ipp-analyse --merge -o all r1 && cp /bin/true app && refused 1 "app: is a program" -o app cpu &&
	refused 2 "not igprof.s --order" --igprof -o ascending cpu
'
check 'options that change nothing, or change what numbers mean, are noted' '
	ipp-analyse -mr "s/f\(\)/g/" cpu | grep "^Note: A rule .* mangled" && ipp-analyse -ma "main>g/h" cpu | grep "^Note: A rule" &&
	ipp-analyse -mr s/1f/1g/ -ma "main>g/h" cpu >out && exits 1 grep Note out &&
	dump "$HEAP" "main 1,8 1,8,0 1,8" >heap && ipp-analyse -r MEM_MAX --value peak heap | grep "^Note: MEM_MAX records no peaks" &&
	dump "$CPU" "main;_Z1fv;_Z1fv 3" >more && ipp-analyse -D -b cpu more >out && grep "^Note: Each percentage" out && exits 1 grep " new " out
'
check 'a merged dump still says that its tick is not a sample, and bounds only the counter shown' '
	dump "!process=pid=1" "$CPU" "main 1" >slow && dump "!process=pid=2" "${CPU%%5000000*}3000000,method=sampled" "main 1" >fast &&
	ipp-analyse --merge slow fast | ipp-analyse | grep "one tick here is 1000000 nanoseconds" &&
	dump "$CPU" "!counter=name=MEM_PEAK,unit=bytes,error=9" "main 1 1" >bound && ipp-analyse --db bound.db bound 2>err && [ ! -s err ] &&
	ipp-analyse -r MEM_PEAK bound | grep "within 9 bytes"
'
finish
