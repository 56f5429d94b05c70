#!/bin/sh
# ipp --trace, and ipp-analyse --trace.
# tags: sanitized
. "$(dirname "$0")/record.sh"
. "$T/mpi.sh"

# tracks counts|spans INPUT...: what the JSON holds. The analyser's warnings go to `notes`.
tracks() {
	tracks_kind=$1
	shift
	ipp-analyse --trace json -o "$SCRATCH/out.json" "$@" 2>notes || { cat notes >&2 && return 1; }
	must python3 "$T/unit/trace-tracks.py" "$tracks_kind" "$SCRATCH/out.json"
}

# total PATTERN: the sum of the counts on standard input whose line matches.
total() {
	awk -F '|' -v pattern="$1" '$0 ~ pattern { sum += $NF } END { print sum + 0 }'
}

# missing: how many hits the notes say were dropped.
missing() {
	sed -n 's/.* and \([0-9]*\) hits of regions are missing.*/\1/p' notes
}

# refuses TEXT ARGUMENT...
refuses() {
	refuses_text=$1
	shift
	exits 1 ipp-analyse --trace "$@" 2>err && { grep -F -e "$refuses_text" err || { cat err && false; }; }
}

check 'every hit is logged, on the track of its thread, in a file beside the dump' '
	ipp --trace -o run.gz "$S/traced" plain && same "run.gz run.trace" "$(files)" &&
	same "traced|thread 1: traced|plain|1
traced|thread 1: traced|plain/nap|1
traced|thread 1: traced|plain/step|3
traced|thread 2: helper|worker|1
traced|thread 2: helper|worker/step|1000
traced|thread 3: helper|worker|1
traced|thread 3: helper|worker/step|1000" "$(tracks counts run.gz)" && same "" "$(cat notes)" &&
	grep -qF "\"name\":\"step\",\"cat\":\"io,amg\"" out.json
'
check 'times agree with the dump, and threads share one axis' '
	tracks spans run.gz >spans && nap=$(awk -F "|" "/nap/ { print \$5 - \$4 }" spans) &&
	between 49990000 5000000000 "$nap" &&
	between $((nap - nap / 1000)) $((nap + nap / 1000)) "$(sum run.gz REGION_TIME nap)" &&
	between "$(grep nap spans | cut -d "|" -f 5)" "$(grep "|plain|" spans | cut -d "|" -f 5)" \
		"$(grep "2: helper|worker|" spans | cut -d "|" -f 4)"
'
check 'otf2-print accepts the archive, which has the same spans, groups and places' '
	ipp-analyse --trace otf2 -o run.otf2 run.gz && ipp-analyse --trace OTF2 -o folder run.gz &&
	python3 "$T/unit/trace-tracks.py" spans run.otf2 | cmp - spans &&
	python3 "$T/unit/trace-tracks.py" spans folder/traces.otf2 | cmp - spans &&
	otf2-print -G run.otf2 | grep "^REGION.*\"step\".*\"io amg\".*traced.c.*Begin: [1-9]"
'
check 'the chunks of definitions, one of which is cleared for each thread, are as small as libotf2 allows' '
	otf2-print -I run.otf2 | grep "^Chunk size definitions *262144$"
'
check 'a dump, its trace, a folder, a list, a pipe and packed copies all give the same' '
	fresh && mkdir "a b" packed && cp ../run.gz ../run.trace "a b" && cp ../run.gz packed &&
	gzip -c ../run.trace >packed/run.trace.gz && printf "a b/run.gz\r\n\r\na b/run.trace\r\n" >list &&
	ipp-analyse --trace json ../run.gz >wanted &&
	for input in ../run.trace "a b" @list packed packed/run.gz; do
		ipp-analyse --trace json "$input" 2>&1 | cmp - wanted || exit
	done &&
	gzip -c ../run.trace | ipp-analyse --trace json | cmp - wanted && ipp-analyse --regions "a b" | grep -q nap
'
check 'a full trace keeps to its size, says exactly what it lacks, and still ends the outer regions' '
	fresh && ipp --trace-size 64K -o run.gz "$S/traced" busy 50000 2>err && grep "trace is full" err &&
	between 50000 65536 "$(wc -c <run.trace)" && tracks counts run.gz >counts && grep "trace full" counts &&
	same 250005 $(($(grep -v "trace full" counts | total .) + $(missing))) &&
	same 250005 "$(sum run.gz REGION_HITS)" && exits 1 grep "still open" notes &&
	ipp-analyse --trace otf2 -o run.otf2 run.gz && otf2-print -I run.otf2 | grep "hits of regions are missing" &&
	python3 "$T/unit/trace-tracks.py" counts run.otf2 | cmp - counts
'
check 'the bound holds in deep recursion and with many names' '
	fresh && ipp -q --trace-size 128K -o deep.gz "$S/traced" deep 1000 && between 1 131072 "$(wc -c <deep.trace)" &&
	same 1000 "$(tracks counts deep.gz | total "(odd|even)[|]")" && exits 1 grep "still open" notes &&
	ipp -q --trace-size 64K -o names.gz "$S/traced" names 3000 && between 1 65536 "$(wc -c <names.trace)" &&
	same 3000 $(($(tracks counts names.gz | total name) + $(missing)))
'
check 'hundreds of short threads each have a track' '
	fresh && ipp -q --trace-size 256K -o run.gz "$S/traced" many &&
	same 400 "$(tracks counts run.gz | grep -c ": helper|worker/step|2$")"
'
check 'a forked child has a trace of its own, which begins inside its parent'"'"'s regions' '
	for keep in "" -pk; do
		fresh && ipp -q --trace $keep -o run.gz "$S/traced" forks &&
		same "run.gz run.pPID.gz run.pPID.trace run.trace" "$(files)" &&
		same "forks|1 forks/nap|1 forks/step|3 forks|1 forks/step|5" "$(tracks counts . | cut -d "|" -f 3- | xargs)" &&
		grep "open at a reset or a fork" notes && tracks spans . >spans &&
		between "$(grep nap spans | cut -d "|" -f 5)" "$(head -n 1 spans | cut -d "|" -f 5)" \
			"$(tail -n 1 spans | cut -d "|" -f 4)" || exit
	done
'
check 'both programs of an exec are kept, and one that fails leaves nothing more' '
	fresh && ipp -q --trace -o run.gz "$S/traced" execs &&
	same "traced|execs|1 traced|execs/step|3 second|after|1" "$(tracks counts ./*.gz | cut -d "|" -f 1,3- | xargs)" &&
	fresh && ipp -q --trace -o run.gz "$S/traced" execs /nowhere && same "run.gz run.trace" "$(files)" &&
	same 4 "$(tracks counts . | total step)"
'
check 'a fatal signal leaves the trace, with the open regions marked' '
	for signal in 11 15; do
		fresh && exits $((128 + signal)) ipp -q --trace -o run.gz "$S/traced" dies $signal &&
		same 3 "$(tracks counts run.gz | total dies/step)" && grep "still open" notes &&
		grep "\"unfinished\":true" ../out.json || exit
	done
'
check 'the trace of a snapshot makes way for the next, and outlasts SIGKILL' '
	fresh && exits 137 ipp -q --trace -o run.gz "$S/traced" snapshots 1 &&
	same "run.s0001.gz run.s0002.gz run.s0003.gz run.s0003.trace" "$(files)" &&
	same 3 "$(tracks counts ./*.gz | total step)" && refuses "no run.s0001.trace beside it" json run.s0001.gz &&
	fresh && ipp -q --trace -o run.gz "$S/traced" snapshots 0 && same run.trace "$(echo *.trace)"
'
check 'a reset empties the trace and spares the earlier one; a pause logs nothing' '
	fresh && ipp -q --trace -o run.gz "$S/traced" resets &&
	same 3 "$(tracks counts run.s0001.gz | total resets/step)" && same 5 "$(tracks counts . | total resets/step)" &&
	grep "only the latest is used: ./run.trace" notes
'
check 'traces that are written while other threads run are sound' '
	fresh && ipp -q --trace-size 64K -o run.gz "$S/traced" races && same 10 "$(find . -name "*.trace" | wc -l)" &&
	for trace in *.trace; do tracks counts "$trace" >counts && grep -q step counts || exit; done
'
check 'when the dump goes to a command the trace has a default name, and with /dev/null there is none' '
	fresh && ipp --trace -o "|cat >piped" "$S/traced" named x 2>err && grep "wrote the trace to" err &&
	ipp -q --trace -o /dev/null "$S/traced" named x && same "err ipp.traced.pPID.trace piped" "$(files)"
'
check 'the closing line names the trace, and the report for regions if there are any' '
	fresh && same "ipp: wrote run.gz with run.trace; next: ipp-analyse --regions run.gz | less" \
		"$(ipp --trace -o run.gz "$S/traced" named x 2>&1 | grep next:)" &&
	same "ipp: wrote run.gz; next: ipp-analyse run.gz | less" "$(ipp --regions -o run.gz true 2>&1)"
'
check 'a trace that cannot be written is reported, and costs neither the dump nor the status' '
	fresh && mkdir run.trace && ipp --trace -o run.gz "$S/traced" named x 2>err &&
	grep "run.trace: cannot write the trace" err && exits 1 grep "with run.trace" err && same 1 "$(sum run.gz REGION_HITS)"
'
check 'a region that is named like a fact of the dump is a region' '
	fresh && ipp -q --trace -o run.gz "$S/traced" named ipp:solve && ipp-analyse --regions run.gz | grep " ipp:solve$"
'
check 'odd names stay text' '
	fresh && ipp -q --trace -o run.gz "$S/traced" named "$(printf "a\"\\\\\tb\377é")" &&
	same "$(printf "a\"\\\\\tb\\\\xffé")" "$(PYTHONIOENCODING=utf-8 tracks counts run.gz | cut -d "|" -f 3)" &&
	ipp-analyse --trace otf2 -o run.otf2 run.gz && otf2-print run.otf2 | grep -F "x09b\\xffé"
'
check 'ranks are tracks in their order, on one axis, and a missing one is said' '
	fresh && mpi_run mpich 4 ipp -q --trace -o run.gz "$S/traced" plain &&
	same "rank 0: traced,rank 1: traced,rank 2: traced,rank 3: traced," \
		"$(tracks counts . | grep nap | cut -d "|" -f 1 | tr "\n" ,)" && same "" "$(cat notes)" &&
	ipp-analyse --trace otf2 -o job.otf2 run.r*.gz && tracks spans . >spans &&
	python3 "$T/unit/trace-tracks.py" spans job.otf2 | cmp - spans &&
	tracks counts run.r1.gz >counts && grep "no trace of MPI ranks 0,2-3" notes &&
	tracks counts --ranks 1 . | cmp - counts && refuses "no input is of MPI rank 9" json --ranks 9 .
'
check 'a trace that is left from an earlier run is pointed out' '
	fresh && ipp -q --trace -o old.gz "$S/traced" named x && sleep 1.1 &&
	ipp -q --trace -o new.gz "$S/traced" named x && tracks counts . && grep "old.trace ended .* another run" notes
'
check 'what is not a sound trace is refused by name' '
	fresh && head -c 3000 ../run.trace >cut.trace && refuses "cut.trace: the trace is cut short" json cut.trace &&
	tracks counts --salvage cut.trace | grep nap && grep "cut short" notes &&
	cat ../run.trace ../run.trace >two.trace && refuses "two.trace: something follows" json two.trace &&
	{ printf "ipp-trace\n\3" && tail -c +12 ../run.trace; } >new.trace && refuses "version 3" json new.trace &&
	: >empty && refuses "empty: is neither" json empty && refuses "nothing: cannot open" json nothing &&
	mkdir void && refuses "void: holds no" json void && refuses "/dev/zero: is not a trace" json /dev/zero &&
	ipp -q --trace -o true.gz true && refuses "no region was logged" json true.gz &&
	ipp -q --regions -o true.gz true && refuses "true.trace: is left from another run" json true.gz &&
	refuses "--focus" json --focus x ../run.gz
'
check 'no export replaces a recording or an archive, or leaves a part of itself' '
	fresh && cp ../run.gz ../run.trace . && head -c 3000 run.trace >cut &&
	refuses "run.trace: is a recorded trace" json -o run.trace run.gz && refuses "is a dump" json -o run.gz run.trace &&
	refuses "-o NAME.otf2" otf2 run.gz && refuses "../run.otf2: exists" otf2 -o ../run.otf2 run.gz &&
	refuses "cannot write" json -o /dev/full run.gz && refuses "no/a.otf2: cannot write" otf2 -o no/a.otf2 run.gz &&
	for output in a.otf2 a; do
		refuses "cut short" otf2 -o $output cut && refuses "cut short" json -o $output cut &&
		(ulimit -f 4 && refuses "$output: cannot write" otf2 -o $output run.gz) || exit
	done &&
	same "cut err run.gz run.trace" "$(files)" && cmp run.trace ../run.trace
'
check 'without libotf2 only that form is refused' '
	fresh && printf "%s\n" "#include \"analyse/trace/otf2.c\"" "int main(void) { struct error e;" \
		"return otf2_writer.open(0, 0, 0, &e) || puts(e.message) < 0; }" >bare.c &&
	cc -D_GNU_SOURCE -I"$TOP" -o bare bare.c "$TOP/analyse/base/error.c" && ./bare | grep "without libotf2"
'
check 'random traces, written from the manual, are exported exactly; damage to them is always seen' '
	fresh && python3 "$T/unit/trace-properties.py"
'
check 'stored traces of version 2 still have their messages, in both exports' '
	fresh && ipp-analyse --trace json -o run.json "$T/formats/mpi-trace" && ipp-analyse --trace otf2 -o run.otf2 "$T/formats/mpi-trace" &&
	python3 "$T/unit/trace-messages.py" run.json >sent && python3 "$T/unit/trace-messages.py" run.otf2 | diff sent - &&
	same "36 3344" "$(awk "{ bytes += \$4 } END { print NR, bytes }" sent)" && grep -x "1 0 0 400" sent
'
finish
