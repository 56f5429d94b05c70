#!/bin/sh
# The label `path`, and --by path and --by host.
# tags: background sanitized
. "$(dirname "$0")/traffic.sh"

io_dump >io && mpi_job small 6 && mpi_job large 66 && ipp-analyse --merge -o large.gz large

check 'a path is a label of the call above it, and no frame' '
	folds_to "main;load;read 4096" -r IO_READ io && folds_to "path /data/in.h5;main;load;read 4096" -r IO_READ --by path io &&
	has_line "94.0ms 94.00% 94.00% 94.0ms 94.00% 1'"'"'007 - 7.83KiB /data/run.log" --flat --by path io &&
	ipp-analyse --db io.db io && selects 0 io.db "SELECT count(*) FROM ipp_functions WHERE name LIKE \"/%\"" &&
	selects 8016 io.db "SELECT sum(value) FROM ipp_values JOIN ipp_labels l ON l.id = labels_id
		WHERE path = \"/data/run.log\" AND counter_id = 3"
'
check 'filters keep the paths, and a merged dump has them in its labels' '
	folds_to "path /data/run.log;main;step;log;write 8000" -r IO_WRITTEN --by path --focus step io &&
	ipp-analyse --merge -o merged io && grep -F "labels=thread=1,tid=7,path=/data/in.h5)" merged &&
	same "$(ipp-analyse --folded --by path io)" "$(ipp-analyse --folded --by path merged)"
'
check 'a path stays text' '
	ipp-analyse --merge -o merged io && ipp-analyse --folded --by path -r IO_WRITTEN merged >folded && same 4 "$(wc -l <folded)" &&
	grep -aF ":,)\\x1b[31m\\x0a" folded &&
	for report in --flat --summary --flame; do
		ipp-analyse $report --by path -r IO_WRITTEN io >report && grep -aq 31m report &&
		exits 1 grep -aF "$(printf "\033")" report || exit
	done &&
	exits 1 grep -F "<b id" report && ipp-analyse --files io | grep -F ";,)\\x1b[31m\\x0a\\xff.dat"
'
check 'a path that has no call above it, or frames below it, is refused' '
	dump "$IO" ">/a 1" >bare && refused 1 "bare.*a path with a value must stand below a frame" bare &&
	dump "$IO" "main;>/a;f 1" >inner && refused 1 "inner.*has no parent" inner
'
check 'costs are told apart by host' '
	has_line "32.0ms 66.67% 66.67% 32.0ms 66.67% 64 97.8KiB node0" --flat --by host small &&
	ipp-analyse --folded --by host -r MPI_BYTES small | grep -Fx "host node1;main;halo;MPI_Sendrecv 110000"
'
check 'a job whose trees are summed still has its totals by host' '
	for input in large large.gz; do
		ipp-analyse --csv --by host -r MPI_BYTES $input >hosts && grep "^node16,1310080," hosts && same 18 "$(wc -l <hosts)" &&
		ipp-analyse --csv --by host --ranks 3-4 -r MPI_BYTES $input | grep "^node0,40040," || exit
	done &&
	ipp-analyse --folded --by host -r MPI_BYTES large | grep -Fx "host node16;main;halo;MPI_Sendrecv 1310000" &&
	refused 1 "needs the separate stacks" --flat -c --by host large.gz &&
	refused 1 "needs the separate stacks of ranks 0-65" --folded --by host large.gz &&
	refused 1 "needs the separate stacks" --flat --by host --focus halo large.gz
'
check 'a report by path says when the paths are grouped' '
	dump "$IO" "!path-groups=1" "main;=read;>/run/out.12.h5 1" "main;=read;>/run/out.13.h5 1" >grouped &&
	has_line "2ns 100.00% 100.00% 2ns 100.00% 2 - - /run/out.*.h5" --flat --by path grouped && grep "^Note: .*files, so they are grouped" squeezed.out &&
	ipp-analyse --files grouped | grep "so they are grouped" && ipp-analyse --flat grouped >report && exits 1 grep grouped report
'
check 'any order and grouping of merges gives the same paths, sizes and pairs' 'python3 "$T/unit/traffic-properties.py" small'
check_full 'too many paths are grouped, in the same way after any merges' 'python3 "$T/unit/traffic-properties.py" paths'
finish
