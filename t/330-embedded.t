#!/bin/sh
# Frames that a dump names itself, such as regions and lines of scripts, and the source text in a database.
# tags: background sanitized
. "$(dirname "$0")/dumps.sh"

# named KIND,FIELDS...: a dump with one stack of 10 ticks for each frame, all called [f].
named() {
	echo 'P=(HEX ID=2a N=(app) T=0.005000)'
	echo 'C1 FN0=(F0=()+0 N=(ipp:format=1))+0'
	echo "C1 FN1=(F0+0 N=(ipp:${CPU#!}))+0 V0=(PERF_TICKS):(0,0,0)"
	index=0
	for fields; do
		printf 'C1 FN%x=(F0+0 N=(ipp:frame=index=%d,kind=%s))+0\n' $((2 + 2 * index)) "$index" "$fields"
		printf 'C1 FN%x=(F0+0 N=(f))+0 V0:(a,a,a)\n' $((3 + 2 * index))
		index=$((index + 1))
	done
	printf 'C1 FN%x=(F0+0 N=(ipp:end=))+0\n' $((2 + 2 * index))
}

FRAMES='SELECT kind, path, line, group_names, sum(value) FROM ipp_values JOIN ipp_nodes n ON n.id = node_id
	JOIN ipp_frames f ON f.id = frame_id LEFT JOIN ipp_sources s ON s.id = source_id GROUP BY f.id ORDER BY 1, 2, 3'

check 'named frames are told apart by kind, file and line, and merge across dumps' '
	named kernel "region,file=a.c,line=3,groups=io solver" script,file=a.lua,line=1 script,file=a.lua,line=2 >a &&
	named script,file=b.lua,line=1 script,file=a.lua,line=2 "region,file=a.c,line=3,groups=io solver" >b &&
	ipp-analyse --merge -o ab a b && ipp-analyse --merge -o ba b a && cmp ab ba && ipp-analyse --db db ab &&
	selects "$(lines "kernel||||10" "region|a.c|3|io solver|20" "script|a.lua|1||10" "script|a.lua|2||20" \
		"script|b.lua|1||10")" db "$FRAMES" &&
	selects "$(lines 10 10 20 30)" db "SELECT self_count FROM mainrows WHERE self_count ORDER BY 1"
'
check '--source stores every line, by either way to a database' '
	printf "one\r\n\n\tit\047s three" >s.lua && named "script,file=$PWD/s.lua,line=3" >s && touch -d "+1 minute" s &&
	ipp-analyse --db db --source s 2>err && [ ! -s err ] && ipp-analyse --sqlite --source s | sqlite3 piped &&
	for db in db piped; do
		selects "$(printf "1|one\n2|\n3|\tit\047s three")" $db "SELECT line, text FROM ipp_source_lines
			JOIN ipp_sources ON id = source_id WHERE path = \"$PWD/s.lua\"" || exit
	done &&
	ipp-analyse --db db s && selects 0 db "SELECT count(*) FROM ipp_source_lines"
'
check '--source names the files that are missing, changed or short' '
	echo x >new.lua && echo x >short.lua && touch -d "+1 hour" new.lua &&
	named script,file=new.lua,line=1 script,file=short.lua,line=2 script,file=1,line=1 script,file=2,line=1 \
		script,file=3,line=1 script,file=4,line=1 >s && touch -d "+1 minute" s &&
	ipp-analyse --db db --source s 2>err && grep "new.lua: it has changed" err && grep "short.lua: it is shorter" err &&
	grep "1, 2, 3 and 1 more: each is missing" err && selects 0 db "SELECT count(*) FROM ipp_source_lines" &&
	selects 3 db "SELECT count(*) FROM ipp_notes"
'
check '--source is bounded, and prefers the costlier file' '
	for file in cold hot; do head -c 40000000 /dev/zero | tr "\0" x >$file || exit; done &&
	named script,file=cold,line=1 script,file=hot,line=1 script,file=hot,line=1 >s && touch -d "+1 minute" s &&
	ipp-analyse --db db --source s 2>err && grep "cold: it would take the text past 64 MiB" err &&
	selects hot db "SELECT path FROM ipp_source_lines JOIN ipp_sources ON id = source_id"
'
check '--source finds the text of a compiled program' '
	build_work work && ipp -q -mp -o work.gz ./work >/dev/null && ipp-analyse --db db --source work.gz &&
	selects "$(cat "$T/subjects/reports-work.c")" db "SELECT text FROM ipp_source_lines
		JOIN ipp_sources ON id = source_id WHERE path LIKE \"%/reports-work.c\" ORDER BY line"
'
finish
