#!/bin/sh
# The facts `sizes` and `mpi-peers`, from the dump to the database.
# tags: background sanitized
. "$(dirname "$0")/traffic.sh"

mpi_job job 4 && ipp-analyse --merge -o merged job

# pairs ARGUMENT...: the pairs of ranks in the database that those arguments give.
pairs() {
	ipp-analyse --db out.db "$@" && sqlite3 -separator : -newline ' ' out.db 'SELECT * FROM ipp_rank_pairs'
}

# sender RANK FACT...: a dump of that rank with these facts.
sender() {
	sender_rank=$1
	shift
	dump "!process=pid=1${sender_rank:+,mpi-rank=$sender_rank}" "$MPI" "$@" 'main;=MPI_Send 1 1'
}

check 'sizes and pairs reach the database, also through a merged dump' '
	for input in job merged; do
		same "0:1:1:10:10000 1:2:1:10:20000 2:3:1:10:30000 3:0:1:10:40000 " "$(pairs $input)" &&
		selects "8|60|100160" out.db "SELECT count(*), sum(count), sum(bytes) FROM ipp_sizes WHERE counter = \"MPI_BYTES\"" || exit
	done
'
check '--ranks keeps what those ranks have sent' '
	for input in job merged; do
		same "1:2:1:10:20000 " "$(pairs --ranks 1 $input)" && selects 20040 out.db "SELECT sum(bytes) FROM ipp_sizes" || exit
	done
'
check 'facts of one process add up, and the largest block holds for all' '
	sender 0 "!mpi-peers=block=1,sent=1:1:5 6:1:7" "!mpi-peers=block=1,sent=1:2:5" >r0 && same "0:1:1:3:10 0:6:1:1:7 " "$(pairs r0)" &&
	sender 5 "!mpi-peers=block=4,sent=0:1:100" >r5 && same "0:0:4:3:10 0:4:4:1:7 4:0:4:1:100 " "$(pairs r0 r5)"
'
check 'a block that --ranks would split is left out, with a note' '
	ipp-analyse --merge -o blocks r0 r5 && same "0:0:4:3:10 0:4:4:1:7 " "$(pairs --ranks 0-3,5 blocks)" &&
	sqlite3 out.db "SELECT text FROM ipp_notes" | grep "only a part of the block"
'
check 'a filter leaves them out, with a note, unless it only hides frames' '
	same "" "$(pairs --focus halo job)" && selects 0 out.db "SELECT count(*) FROM ipp_sizes" &&
	sqlite3 out.db "SELECT text FROM ipp_notes" | grep "cannot follow a filter or a range" &&
	same "$(pairs job)" "$(pairs --hide halo job)"
'
check 'a process without a rank can only have sent to itself' '
	sender "" "!mpi-peers=block=1,sent=0:1:5 3:1:7" >alone && same "0:0:1:1:5 " "$(pairs alone)" &&
	sqlite3 out.db "SELECT text FROM ipp_notes" | grep "whose rank is unknown"
'
check 'damaged facts are refused by name' '
	for fact in mpi-peers=block=3 mpi-peers=block=0 mpi-peers=block=2,from=1 mpi-peers=block=2,sent=1:1:1 mpi-peers=sent=1:1 \
		mpi-peers=sent=1:-1:1 mpi-peers=sent=2147483648:1:1 "mpi-peers=sent=1:1:9223372036854775807 2:1:1" \
		sizes=counter=IO_READ,min=2,max=1,count=1,bytes=1 sizes=min=1,max=1,count=1,bytes=1 path-groups=13; do
		sender 0 "!$fact" >bad && refused 1 "bad: line 6" --summary bad || exit
	done
'
check_full 'too many pairs are joined into blocks, in the same way after any merges' 'python3 "$T/unit/traffic-properties.py" pairs'
finish
