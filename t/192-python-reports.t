#!/bin/sh
# Python's frames in reports and pages. t/190 checks that they are recorded.
# tags: parallel sanitized
. "$(dirname "$0")/exchange.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

# python_dump LINE...: as `dump`, where a frame NAME@FILE.py+LINE is one of Python's. Those all have the
# offset 0, so each gets a spelling of its own for that.
python_dump() {
	lines "$@" | awk '
	/^!/ { print; next }
	{
		depth = split($1, frames, ";")
		$1 = ""
		for (i = 1; i <= depth; i++) {
			if (!(frames[i] in known)) {
				known[frames[i]] = frames[i]
				if (split(frames[i], part, /[@+]/) == 3 && part[2] ~ /\.py$/) {
					printf "!frame=index=%d,kind=python,file=%s,line=%d,resolved=1\n", count, part[2], part[3]
					known[frames[i]] = part[1] "@+" (zeros = zeros "0")
				}
				count++
			}
			$1 = $1 (i > 1 ? ";" : "") known[frames[i]]
		}
		stacks = stacks $0 "\n"
	}
	END { printf "%s", stacks }' >dump.lines && dump "$(cat dump.lines)"
}

lines 'class Job:' '    def run(self):' '        total = sum(x for x in self.parts)' '        solve(total)' 'Job().run()' >job.py &&
	touch -d 2020-01-01 job.py || exit 1

IN=@/opt/none/python3.12
EVAL=_PyEval_EvalFrameDefault$IN
MODULE="_start$IN;run_mod$IN;$EVAL;<module>@$PWD/job.py+5"

# job TICKS [FACT...]: the dump of a job that has so many ticks in PyNumber_Add.
job() {
	job_ticks=$1
	shift
	python_dump "$@" "$CPU" '!labels=thread=1,tid=7' "_start$IN;Py_Initialize$IN 5" \
		"$MODULE;Job.run@$PWD/job.py+3;builtin_sum$IN;PyNumber_Add$IN $job_ticks" \
		"$MODULE;Job.run@$PWD/job.py+3;builtin_sum$IN;$EVAL;Job.run.<locals>.<genexpr>@$PWD/job.py+3 20" \
		"$MODULE;Job.run@$PWD/job.py+4;cfunction_call$IN;dgesv@/opt/none/liblapack.so 30" \
		"$MODULE;Job.run@$PWD/job.py+4;gc_collect$IN;[collector];visit$IN 35"
}

# packages FOLDER TICKS: a dump of two packages whose files have one base name.
packages() {
	python_dump "$CPU" "$EVAL;<module>@$1/one/__init__.py+1 $2" "$EVAL;<module>@$1/two/__init__.py+1 10" \
		"$EVAL;load@$1/site-packages/a/io.py+1 $2" "$EVAL;load@$1/site-packages/b/io.py+1 10"
}

job 10 >run && job 50 >slower && packages /opt/none 30 >imports || exit 1
HIDDEN=$(lines '_start;<module>;Job.run 10' '_start;<module>;Job.run;Job.run.<locals>.<genexpr> 20' \
	'_start;<module>;Job.run;[collector] 35' '_start;<module>;Job.run;dgesv 30' '_start;Py_Initialize 5')
WHOLE='_start;run_mod;_PyEval_EvalFrameDefault;<module>;Job.run;builtin_sum;PyNumber_Add 10'

check "the interpreter is hidden in the stacks that have Python's frames, and a note says so" '
	folds_to "$HIDDEN" run 2>notes && same 1 "$(grep -c -e "--native shows" notes)"
'
check '--native and --igprof keep it, without that note' '
	for option in --native --igprof; do
		ipp-analyse --folded $option run 2>notes | grep -Fx "$WHOLE" && exits 1 grep -e --native notes || exit
	done
'
check 'a pattern keeps the functions of the interpreter that it names' '
	folds_to "_start;<module>;Job.run;PyNumber_Add 10" --focus PyNumber_ run && same 0 "$(own Job.run --ignore PyNumber_ run)" &&
	has_line "== builtin_sum" --list builtin_ run && ipp-analyse --folded --focus "python3\.12" run | grep -Fx "$WHOLE"
'
check "but one that finds a function of Python's is meant for that" '
	folds_to "$(echo "$HIDDEN" | grep Job)" --focus run run && same 4 "$(ipp-analyse --folded --focus "Job|run_mod" run | grep -c run_mod)"
'
check 'the same holds for suppressions' '
	python_dump "$HEAP" "$MODULE;Job.run@$PWD/job.py+3 1,100 1,100 1,100" "$MODULE;PyUnicode_New$IN 1,20 1,20 1,20" >leaky &&
	for case in PyUnicode_:100 run:20 python3:0 none_such:120; do
		echo "leak:${case%:*}" >suppressed && ipp-analyse --leaks --suppressions suppressed leaky | grep "^Leaked: ${case#*:} bytes" || exit
	done
'
check '--list and --by line have the lines of the script' '
	has_line "50.0ms 150ms 3: total = sum(x for x in self.parts)" --list "run$" run && has_line ". 325ms 4: solve(total)" --list "run$" run &&
	squeezed --flat --by line run | grep "^150ms .* job.py:3$"
'
check '--by object has one row for a script, and one for a library of which only some functions have names' '
	squeezed --flat --by object run | grep "^150ms .* 475ms 95.00% job.py$" &&
	dump "$CPU" "!object=build-id=abcd /opt/none/libz.so" "deflate@/opt/none/libz.so 1" "?@/opt/none/libz.so 2" >stripped &&
	has_line "15.0ms 100.00% 100.00% 15.0ms 100.00% libz.so" --flat --by object stripped
'
check 'files of one base name are told apart by their folders' '
	same "$(lines "<module> [one/__init__.py]" "<module> [two/__init__.py]" "load" "load [b/io.py]")" \
		"$(squeezed --flat imports | sed -n "s/.*% //; /^<module>/p; /^load/p" | sort)" &&
	squeezed --flat --by line imports | grep "^150ms .* one/__init__.py:1$" && grep -F "io.py:1 [b/io.py]" squeezed.out &&
	serve imports && rows libraries | grep "|two/__init__.py|" && same 1 "$(rows "self?library=one/__init__.py" | wc -l)" &&
	says "function?name=%3Cmodule%3E&in=two/__init__.py" /opt/none/two/__init__.py
'
check "Python's names are neither mangled nor templates nor clones" '
	python_dump "$CPU" "_Z1fv@/a.py+1;__m_MOD_f@/a.py+2;Tensor.clone@/a.py+3;malloc@/a.py+4;f.<locals>.<lambda>@/a.py+5 1" >odd &&
	for option in -d --fold-templates; do folds_to "_Z1fv;__m_MOD_f;Tensor.clone;malloc;f.<locals>.<lambda> 1" $option odd || exit; done &&
	COLUMNS=62 squeezed --flat run | grep -F " Job.run...<genexpr>"
'
check 'the exports have the same functions and costs' '
	ipp-analyse --pprof -o run.pb.gz run && folds_to "$HIDDEN" run.pb.gz && squeezed --flat --by line run.pb.gz | grep " job.py:4$" &&
	ipp-analyse --callgrind -o callgrind run && callgrind_annotate --threshold=100 callgrind >annotated &&
	grep "^ *50,000,000 .*job.py:Job.run " annotated && grep "150,000,000 .*total = sum" annotated &&
	ipp-analyse --json run >run.json && grep -F "\"Job.run.<locals>.<genexpr>\"" run.json && exits 1 grep _PyEval run.json callgrind &&
	ipp-analyse --json --native run | grep _PyEval
'
check 'a database has the interpreter only with --native' '
	ipp-analyse --db run.db run && ipp-analyse --native --db native.db run &&
	COUNT="SELECT count(*) FROM ipp_nodes JOIN ipp_frames f ON f.id = frame_id JOIN ipp_functions u ON u.id = function_id WHERE name" &&
	selects 0 run.db "$COUNT = \"run_mod\"" && selects 1 native.db "$COUNT = \"run_mod\"" &&
	selects 2 run.db "$COUNT = \"Job.run\" AND kind = \"python\" AND file = \"$PWD/job.py\""
'
check 'a merged dump keeps every frame' '
	ipp-analyse --merge -o merged run && folds_to "$HIDDEN" merged && ipp-analyse --folded --native merged | grep -Fx "$WHOLE" &&
	ipp-analyse --merge merged | cmp - merged && refused 2 "does not apply" --merge --native run
'
check "the ranks' flat profiles in a large job are without the interpreter, and --native asks for the dumps" '
	mkdir ranks && job 10 "!process=run=1,pid=PID,mpi-rank=RANK,mpi-size=65" >model &&
	for rank in $(seq 0 63); do sed "s/PID/1$rank/; s/RANK/$rank/" model >ranks/r$rank || exit; done &&
	job 50 "!process=run=1,pid=99,mpi-rank=64,mpi-size=65" >ranks/r64 && ipp-analyse --merge -o ranks.gz ranks && zgrep -q summed-ranks ranks.gz &&
	for input in ranks ranks.gz; do
		squeezed --imbalance $input | grep " 50.0ms 0 .* 250ms 64 .* Job.run$" && same 690 "$(own PyNumber_Add --native $input)" &&
		squeezed --flat --ranks 64 $input | grep "^250ms .* Job.run$" || exit
	done &&
	squeezed --imbalance --native ranks | grep " 250ms 64 .* PyNumber_Add$" && refused 1 "original dumps" --imbalance --native ranks.gz
'
check 'a baseline is hidden alike, and its scripts may lie elsewhere' '
	squeezed --flat --limit 1 -b run slower 2>notes | grep "^+200ms.* Job.run$" && same 1 "$(grep -c -e --native notes)" && packages /opt/elsewhere 70 >moved &&
	same "$(lines "+200ms <module>" "+200ms load")" "$(squeezed --flat -b imports moved | awk "/^[-+]/ { print \$1, \$7 }" | sort)"
'
check "pictures show Python's functions in violet, and no others" '
	ipp-analyse --graph dot run >graph && grep -A1 "label=\"Job.run" graph | grep "fontcolor=\"#4a0d66" &&
	same "" "$(grep dgesv graph | grep "#4a0d66")" && ipp-analyse --flame run >flame.svg &&
	grep "Job.run" flame.svg | grep -E "#[de][0-9a-f]{3}[ef][0-9a-f]\"" && grep dgesv flame.svg | grep -E "#f[0-9a-f]{3}[4-7][0-9a-f]\""
'
check 'so do pages, which also have the source' '
	serve run && same "" "$(rows cumulative | grep _PyEval)" && same 3 "$(grep -c data-python body)" &&
	grep -F ">Job.run.&lt;locals&gt;.&lt;genexpr&gt;</a>" body && says flame "Python is violet" && same 3 "$(grep -o "hsl(295," body | wc -l)" &&
	answers 200 "graph?name=dgesv" && grep "class=\"caller python\"" body && grep "class=\"own\"" body &&
	rows "source?name=Job.run" | grep "0.325 s|.*4|.*solve(total)"
'
check 'the navigator takes --native for dumps, and says why not for a database' '
	serve --native run && rows self | grep PyNumber_Add && exits 1 ipp-navigator -p 0 -t 1 --native run.db 2>said && grep "needs dumps" said
'
check "a note on the heap's counters is not shown with those of time" '
	dump "$CPU" "$HEAP" "!warning=MEM_* lacks something." "main 1 1 1 1" >noted &&
	ipp-analyse --flat -r MEM_LIVE noted | grep "lacks something" && same "" "$(ipp-analyse --flat noted 2>&1 | grep "lacks something")" &&
	serve noted && says "self?counter=MEM_LIVE" "lacks something" && answers 200 self && exits 1 grep "lacks something" body
'
check 'before 3.11, the source gives each line the qualified name that later releases have' '
	lines "def one(): return [x for x in y]" "def two(a=lambda: 0," "        b={1: 2}): return lambda: 0  # def no():" "class A: f = lambda s: 0" \
		"@wraps(lambda: 0)" "async def three(" "):  # comment" "# class No:" "	def four(): \\" "		return (x for x in y)" >forms.py &&
	library=$(/usr/bin/python3 -c "import os; print(os.path.dirname(os.__file__))") &&
	/usr/bin/python3 "$T/python/qualnames.py" "$PWD/forms.py" "$library/argparse.py" "$library/functools.py" "$library/asyncio/tasks.py" >plain &&
	ipp-analyse --folded plain >named && between 200 2000 "$(wc -l <named)" && same "" "$(awk -F "[; ]" "\$1 != \"[\" \$2 \"]\"" named)"
'
check 'a narrow frame of a flame graph keeps the end of a nested name' '
	python_dump "$CPU" "<module>@/a.py+1;Job.run.<locals>.<genexpr>@/a.py+2 12" "other 88" >narrow && serve narrow && url=${url}flame &&
	browse print "document.querySelector(\"svg.flame\").textContent" | grep -F "Job.run…<genexpr>"
'
finish
