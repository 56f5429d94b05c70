#!/bin/sh
# Files of every released version of the formats still open, whole. What they hold follows from formats/subject.cc.
# tags: parallel sanitized
. "$(dirname "$0")/record.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

# totals_of FILE: what formats/totals has for that file of $version.
totals_of() {
	sed -n "s|^$name/$1 ||p" "$T/formats/totals" | grep .
}

# dump_totals FILE: the number of events and the value of each of its counters, as reports give them.
dump_totals() {
	for counter in $(query "$1" MEM_TOTAL 'SELECT name FROM ipp_counters ORDER BY name'); do
		query "$1" "$counter" 'SELECT counter, total_freq, total_count FROM summary' || return
	done
}

# shown_totals FILE: the value of each counter of a database, as the navigator shows it in the row of the root.
shown_totals() {
	zcat "$1" >shown.db && serve shown.db && for counter in $(sqlite3 shown.db 'SELECT name FROM ipp_counters ORDER BY name'); do
		echo "$counter $(rows "function?rank=1&counter=$counter" mainrow | cut -d '|' -f 4)"
	done
}

check 'the files of the released versions are unchanged' 'unchanged_since_release "$T/formats"'
for version in "$T"/formats/v*; do
	name=${version##*/}
	check "$name: a dump" '
		same "3000 3 3 3 3" "$(echo $(for counter in MEM_LIVE FD_LIVE THROWS LIB_CALLS; do sum "$version/run.gz" $counter "(^|;)work(;throw.int.|;usleep)?$"; done) \
			"$(sum "$version/run.gz" REGION_HITS "^main;work$")")" &&
		between 5 1000 "$(sum "$version/run.gz" WALL_TICKS "work;usleep")" && between 1 1000 "$(sum "$version/run.gz" PERF_TICKS ";work$")" &&
		ipp-analyse --groups "$version/run.gz" | grep -w solver &&
		same "node 1 1" "$(query "$version/run.gz" MEM_PEAK "SELECT host, (SELECT count(*) FROM ipp_heap_peaks),
			(SELECT count(*) > 0 FROM ipp_labels WHERE state = \"waiting\" AND region = \"main/work\") FROM ipp_processes")"
	'
	check "$name: a merged dump of 65 ranks" '
		same $((3000 * 65 * 66 / 2)) "$(sum "$version/job.gz" MEM_TOTAL ";work$")" &&
		same "3000 0 195000 64" "$(query "$version/job.gz" MEM_TOTAL "SELECT min, min_mpi_rank, max, max_mpi_rank FROM ipp_imbalance
			JOIN ipp_functions f ON f.id = function_id JOIN ipp_counters c ON c.id = counter_id
			WHERE f.name = \"work\" AND c.name = \"MEM_TOTAL\" AND measure = \"self\"")"
	'
	check "$name: every counter of the dumps and databases has its whole total" '
		for file in run.gz job.gz; do
			totals_of $file >wanted && dump_totals "$version/$file" | diff wanted - || exit
		done &&
		for file in run.db.gz job.db.gz; do
			totals_of $file >wanted && shown_totals "$version/$file" >shown && diff wanted shown || exit
		done
	'
	check "$name: a trace" '
		ipp-analyse --trace json "$version/run.trace" >trace.json && same 3 "$(grep -c "\"ph\": *\"B\".*\"name\": *\"work\"" trace.json)" &&
		totals_of run.trace >wanted && python3 "$T/unit/trace-tracks.py" spans trace.json | diff wanted -
	'
	check "$name: databases, with source and with ranks" '
		fresh && zcat "$version/run.db.gz" >run.db && zcat "$version/job.db.gz" >job.db &&
		ipp-navigator --export run run.db && grep -rq "std::malloc(1000" run && grep -rq FD_LIVE run &&
		ipp-navigator --export job job.db && grep -rqi "MPI rank" job && grep -rq ">work<" job
	'
done
timed=$T/formats/time-axis
check 'time-axis: a dump, a checkpoint and a merged range' '
	same "3145728 -3145728 -3145728" "$(echo $(for words in "--to 0.1 $timed/run.gz" "--from 0.1 $timed/killed.gz" "$timed/range.gz"; do
		ipp-analyse --folded -r MEM_LIVE $words | sed -n "s/.*;load //p"; done))" &&
	ipp-analyse --timeline "$timed/run.gz" >report && grep "cum *load$" report && grep "cum *unload$" report &&
	ipp-analyse --summary "$timed/killed.gz" >report && grep "did not end" report && grep "3.0MiB .* live heap" report &&
	ipp-analyse --stacks "$timed/run.gz" | grep -w raise
'
check 'time-axis: a merged dump of 65 ranks, and a database' '
	ipp-analyse --stacks "$timed/job.gz" | grep "thread 1 of ranks 0-64" &&
	same "65 1" "$(query "$timed/job.gz" PERF_TICKS "SELECT count(DISTINCT mpi_rank), sum(value) = (SELECT sum(value) FROM ipp_times) FROM ipp_rank_times")" &&
	zcat "$timed/run.db.gz" >timed.db && ipp-navigator --export timed timed.db && grep -rq ">unload<" timed &&
	ipp-analyse --db again.db "$timed/run.gz" && for table in "* FROM ipp_axis" "* FROM ipp_resident_parts" "counter_id, bin, sum(value) FROM ipp_times GROUP BY 1, 2"; do
		same "$(sqlite3 timed.db "SELECT $table")" "$(sqlite3 again.db "SELECT $table")" || exit
	done
'
check 'openmp: the constructs of a dump, of a merged dump of 65 ranks, and of a database' '
	team=$T/formats/openmp && same "80 5200" "$(sum "$team/run.gz" OPENMP_ENTRIES) $(sum "$team/job.gz" OPENMP_ENTRIES)" &&
	ipp-analyse --imbalance --csv "$team/run.gz" | grep "^openmp,uneven_team.*,0.3925,0.11,0.5025,0.895," &&
	ipp-analyse --imbalance --csv "$team/job.gz" | grep "^openmp,.uneven_team at faults.c:151.,0.093," &&
	zcat "$team/run.db.gz" >team.db && serve team.db && rows overview constructs | grep "^392.5 ms|.*|2|20|uneven_team at faults.c:151$"
'
check 'a version that is newer than the reader is refused by name' '
	zcat "$T/formats/v1/run.gz" | sed s/ipp:format=1/ipp:format=99/ >future && exits 1 ipp-analyse future 2>err && grep "future.*version 99" err &&
	zcat "$T/formats/v1/run.db.gz" >future.db && sqlite3 future.db "PRAGMA user_version = 99" &&
	exits 1 ipp-navigator --export site future.db 2>err && grep "future.db.*version 99" err
'
finish
