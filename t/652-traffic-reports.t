#!/bin/sh
# --messages and --files, the new counters in --flat and --summary, and the stored samples of traffic.
# tags: background sanitized
. "$(dirname "$0")/traffic.sh"
unset COLUMNS

io_dump >io && mpi_job job 4

# shows ARGUMENT... <LINES: the squeezed report, without separators of thousands, has each of those lines.
shows() {
	squeezed "$@" | tr -d "'\r" >shown || return
	while read -r shows_line; do
		grep -aFxq -e "$shows_line" shown || { echo "no line: $shows_line" && cat shown && return 1; }
	done
}

check '--messages has the calls by name and by caller, the sizes and the heaviest pairs' '
	lines "MPI: 32.0ms in 64 calls, with 97.8KiB in send buffers, summed over 4 ranks" \
		"20.0ms 62.5% 20 160B 8B MPI_Allreduce" "4.00ms 12.5% 4 - - MPI_Barrier" "8.00ms 25.0% 40 97.7KiB 2.44KiB MPI_Sendrecv halo" \
		"20 33.3% 160B 0.2% 8B to under 16B" "39.1KiB 40.0% 10 3.91KiB 3 0" "(collective calls are in no pair)" | shows --messages job &&
	lines "(1 of 3 rows)" "(1 of 4 rows)" | shows --messages --limit 1 job
'
check '--files has the files, their callers and the sizes' '
	lines "I/O: 100ms in 1020 calls, with 4.00KiB read and 7.89KiB written" "94.0ms 94.0% - - - 7.83KiB 1002 8B - 5 /data/run.log" \
		"4.00ms 4.0% 4.00KiB 4 1.00KiB - - - 1 - /data/in.h5" "70.0ms 70.0% 5 - fsync log /data/run.log" \
		"- - - - 1010 100.0% 7.89KiB 100.0% 8B to under 16B" | shows --files io
'
check 'the caller is the nearest function outside the runtimes and MPI' '
	dump "$IO" "main;save;flush@/lib/libgfortran.so.5;=write;>/a 3" "main;start;MPI_Init@/lib/libmpi.so.40;scan@/lib/libhwloc.so.15;=read;>/b 1" \
		"main;mpi_setup;=read;>/b 4" >inner &&
	lines "3ns 37.5% 3 - write save /a" "1ns 12.5% 1 - read in MPI_Init start /b" "4ns 50.0% 4 - read mpi_setup /b" | shows --files inner
'
check 'many bars are joined, and a long path keeps its end, so that the report fits a screen' '
	dump "$IO" $(for bit in $(seq 0 29); do echo "!sizes=counter=IO_READ,min=$((1 << bit)),max=$(((2 << bit) - 1)),count=1,bytes=$((1 << bit))"; done) \
		"$(for n in $(seq 50); do echo "main;=read;>/scratch/$(printf %0200d 0)/out.$n $n"; done)" >many &&
	lines "3 10.0% 7B 0.0% 1B to under 8B" "(10 of 50 rows)" | shows --files many && grep " /scratch/0*\.\.\.0*/out.50$" shown &&
	between 30 40 "$(wc -l <squeezed.out)" && between 100 120 "$(wc -L <squeezed.out)" && ipp-analyse --flat --by path many | grep "\.\.\.0*/out.50$"
'
check 'it keeps its end in a flame graph too, and is not taken for a template' '
	dump "$IO" "main;=read;>/scratch/$(printf %0200d 0)/a<b>(c)::d.h5 1" >long && for keys in path thread,path; do
		ipp-analyse --flame --by $keys long | grep "data-label=\"[^\"]*\.\.\.0*/a&#60;b&#62;(c)::d.h5\"" || exit
	done
'
check 'the prompt has these reports and the overview, whatever its counter' '
	for report in "messages job" "files io" "overview job"; do
		set -- $report && ipp-analyse --$1 $2 >wanted && lines counter $1 | ipp-analyse --interactive $2 | tail -n "$(wc -l <wanted)" | cmp - wanted || exit
	done && lines "counter IO_READ" files | ipp-analyse --interactive io | grep "^I/O: 100ms" &&
	lines "focus halo" overview | refused 1 "takes no filter" --interactive job && lines files | refused 1 "neither --baseline" --interactive -b io io
'
check 'both have a form for --csv' '
	lines "call,function,object_path,sent_bytes,sends,calls,time_seconds,time_percent" "MPI_Sendrecv,halo,/opt/none/app,100000,40,40,0.008,25" |
		shows --messages --csv job &&
	lines "path,read_bytes,reads,written_bytes,writes,opens,syncs,calls,time_seconds,time_percent" "/data/in.h5,4096,4,0,0,1,0,5,0.004,4" |
		shows --files --csv io &&
	python3 -c "import csv; rows = list(csv.reader(open(\"squeezed.out\", newline=\"\"))); assert [len(row) for row in rows] == [10] * 5"
'
check 'a filter applies to the calls, and says that the sizes and pairs cannot follow it' '
	lines "8.00ms 100.0% 40 97.7KiB 2.44KiB MPI_Sendrecv" | shows --messages --focus halo job &&
	grep "^Note: .*cannot follow a filter" squeezed.out && exits 1 grep "to under\|from rank" shown &&
	lines "MPI: 8.00ms in 16 calls, with 19.6KiB in send buffers" "19.5KiB 100.0% 10 1.95KiB 1 2" | shows --messages --ranks 1 job
'
check 'they show the warnings of their own mode, and refuse what they cannot heed' '
	dump "$CPU" "$MPI" "$IO" "!warning=MPI_BYTES lacks some." "!warning=IO_READ lacks some." "main;=MPI_Send 1 1 1" >warned &&
	ipp-analyse --messages warned >report && grep "MPI_BYTES lacks" report && exits 1 grep "IO_READ" report &&
	refused 1 "no counter MPI_TIME, which ipp --mpi records" --messages io && refused 1 "which ipp --io records" --files job &&
	for option in "--by rank" "-r IO_READ" "-b io" "--sort self"; do refused 2 "does not apply to --files" --files $option io || exit; done
'
check '--flat and --summary give calls and bytes beside the time' '
	lines "flat flat% sum% cum cum% calls sent function" "0 0.00% 100.00% 8.00ms 25.00% 40 97.7KiB halo" | shows --flat job &&
	lines "flat flat% sum% cum cum% calls time read function" | shows --flat -r IO_WRITTEN io &&
	lines "function,self_seconds,self_percent,total_seconds,total_percent,calls,sent_bytes,object_path" | shows --csv job &&
	lines "IO_TIME 100ms in 1020 calls" "IO_READ 4.00KiB in 4 requests" "IO_OPENS 1 open" "IO_SYNCS 5 syncs" | shows --summary io
'
check 'the stored samples are unchanged, and hold what subjects/mpi-traffic.c does' '
	stored=$T/formats/traffic && (cd "$stored" && sha256sum --quiet --strict -c SHA256SUMS) &&
	ipp-analyse --messages --csv "$stored/run.r1.gz" | grep "^MPI_Sendrecv,exchange,.*,6000,3,3," &&
	ipp-analyse --files --csv "$stored/run.r1.gz" | grep "^/tmp/ipp-sample/out.1,1000,1,1000,10,1,1," &&
	zcat "$stored/job.db.gz" >stored.db && ipp-analyse --db again.db "$stored/job.gz" && for db in stored.db again.db; do
		selects "$(lines "0|1|1|3|3000" "1|2|1|3|6000" "2|3|1|3|9000" "3|0|1|3|12000")" $db "SELECT * FROM ipp_rank_pairs" &&
		selects "12|30000" $db "SELECT sum(count), sum(bytes) FROM ipp_sizes WHERE counter = \"MPI_BYTES\"" &&
		selects 4 $db "SELECT count(DISTINCT path) FROM ipp_labels WHERE path LIKE \"%/out._\"" || exit
	done &&
	ipp-navigator --export site stored.db && grep -F "From rank 3 to rank 0: 12,000 bytes" site/traffic.html && grep -F /out.3 site/files.html
'
finish
