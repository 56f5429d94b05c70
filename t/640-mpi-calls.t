#!/bin/sh
# ipp --mpi: the bytes, peers and messages of each kind of call. subjects/mpi-calls.c has the scenes.
. "$(dirname "$0")/record.sh"
. "$T/mpi.sh"

# by_call INPUT COUNTER SCENE: each call that the scene has made itself, without MPI_, and its total.
by_call() {
	ipp-analyse --folded -r "$2" "$1" 2>/dev/null | sed -n "s/.*;$3;MPI_\([A-Za-z_]* \)/\1/p" | xargs
}

# fact DUMP KEY: the values of those facts.
fact() {
	zcat "$1" | sed -n "s/.*ipp:$2=\([^)]*\).*/\1/p"
}

# messages INPUT: SENDER RECEIVER TAG BYTES for each message, if both exports have the same.
messages() {
	rm -rf out.json archive && ipp-analyse --trace json -o out.json "$1" && ipp-analyse --trace otf2 -o archive "$1" &&
		must python3 "$T/unit/trace-messages.py" out.json >sent && python3 "$T/unit/trace-messages.py" archive/traces.otf2 | diff sent - >&2 &&
		cat sent
}

# run_scenes MPI OPTION...: records all the scenes for four ranks in the folder `job`.
run_scenes() {
	scenes_mpi=$1
	shift
	rm -rf job && must mpi_run "$scenes_mpi" 4 ipp -q --mpi "$@" -o job/p.gz ./calls points persistent collectives neighbors communicators \
		windows files callbacks fourth
}

# The totals of all four ranks.
bytes_are_right() {
	same "Bsend 112 Isend 80 Sendrecv 160 Sendrecv_replace 48 Ssend 144" "$(by_call job MPI_BYTES points)" &&
		same "Start 480 Startall 1440" "$(by_call job MPI_BYTES persistent)" &&
		same "Allgather 64 Allgatherv 40 Alltoall 192 Alltoallv 160 Alltoallw 60 Bcast 20 Exscan 48 Gather 48 Gatherv 40 Iallreduce 32 \
Reduce 96 Reduce_scatter 160 Reduce_scatter_block 128 Scatter 32 Scatterv 40" "$(by_call job MPI_BYTES collectives)" &&
		same "Neighbor_allgather 32 Neighbor_alltoall 120 Neighbor_alltoallv 24 Neighbor_alltoallw 32" "$(by_call job MPI_BYTES neighbors)" &&
		same "Bcast 12 Reduce 40 Scatter 56 Sendrecv 2800" "$(by_call job MPI_BYTES communicators)" &&
		same "Accumulate 64 Fetch_and_op 16 Get_accumulate 32 Put 160" "$(by_call job MPI_BYTES windows)" &&
		same "" "$(by_call job MPI_BYTES files)$(by_call job MPI_BYTES callbacks)" && same 176 "$(sum job MPI_BYTES "on_delete;MPI_Allreduce$")"
}

calls_are_right() {
	same "MPI_Bcast 12 MPI_File_open 4 MPI_Finalize 4 MPI_Init_thread 4 MPI_Send 12 MPI_Win_fence 8" "$(query job MPI_TIME "SELECT name, total_calls FROM mainrows
		JOIN symbols ON symbols.id = symbol_id WHERE name IN ('MPI_Bcast', 'MPI_File_open', 'MPI_Finalize', 'MPI_Init_thread', 'MPI_Send', 'MPI_Win_fence')
		AND self_calls > 0 ORDER BY name" | xargs)" && grep "left by longjmp" "$SCRATCH/notes" &&
		same "File_close File_open File_write_at_all" "$(by_call job MPI_TIME files | tr -d 0-9 | xargs)" && same 0 "$(sum job MPI_TIME "MPI_File.*;MPI_")"
}

# peers_are_right SENT: SENT is what rank 1 has sent to rank 2, which depends on the scene `fourth`.
peers_are_right() {
	same "0:7:580 2:$1 3:1:200" "$(fact job/p.r1.gz mpi-peers | sed "s/^block=1,sent=//" | tr " " "\n" | sort | xargs)" &&
		same "$(sum job/p.r1.gz MPI_BYTES)" $(($(fact job/p.r1.gz sizes | sed "s/.*bytes=//" | paste -sd +))) &&
		fact job/p.r1.gz sizes | grep -x "counter=MPI_BYTES,min=256,max=511,count=1,bytes=400"
}

messages_are_right() {
	same "0 0 100, 0 0 400, 0 2 12, 2 1 40, 2 3 0, 2 3 20, 2 4 28, 2 5 36, 2 7 40, 2 7 40, 2 7 40, 2 7 40, 2 7 80, 2 7 80, 2 7 80, 2 7 80, 3 0 200" \
		"$(messages job | sed -n "/^1 2 8 24$/d; s/^1 //p" | paste -sd , | sed "s/,/, /g")" &&
		same 4 "$(otf2-print archive/traces.otf2 | grep -c ^MPI_REQUEST_CANCELLED)" && python3 "$T/unit/trace-tracks.py" counts out.json >hits &&
		grep "^rank 3: .*|MPI_Comm_free/MPI_Allreduce|1$" hits && python3 "$T/unit/trace-tracks.py" counts archive/traces.otf2 | diff hits -
}

# all_is_right MPI
all_is_right() {
	mpi_cc "$1" -w -pthread -o calls "$T/subjects/mpi-calls.c" && run_scenes "$1" --trace && bytes_are_right && calls_are_right && messages_are_right &&
		if [ -z "$(by_call job MPI_TIME fourth)" ]; then peers_are_right 13:604; else
			same "Alltoallv_c 128 Bcast_c 21474836480 Isendrecv 96 Start 48 Startall 320" "$(by_call job MPI_BYTES fourth)" &&
				peers_are_right 15:708 && grep -x "1 2 8 24" sent
		fi
}

check 'the table of functions agrees with the prototypes of mpi.h' '
	cc -E -P -D_GNU_SOURCE -I"$TOP" "$TOP/lib/modes/mpi/functions.c" >rows && echo "#include <mpi.h>" | mpicc.mpich -E -P - >header &&
	same MPI_Buffer_flush "$(python3 "$T/unit/mpi-signatures.py" rows header)"
'
check 'peers are exact until there are too many, and handles are found again' '
	cc -O1 -D_GNU_SOURCE -I"$TOP" -o tables "$T/unit/mpi-tables.c" && ./tables
'
check 'MPICH: bytes, calls, peers and messages, with the calls of MPI 4' 'all_is_right mpich && grep -x "1 2 8 24" sent && mv calls calls-mpich'
check 'a communicator that is used while it is freed leaves nothing behind' '
	must mpi_run mpich 2 ipp -q --mpi -o two/p.gz ./calls-mpich farewell &&
	same "0:1:0 1:1:4" "$(fact two/p.r0.gz mpi-peers | sed "s/.*sent=//" | tr " " "\n" | sort | xargs)"
'
check 'Open MPI: bytes, calls, peers and messages' 'all_is_right openmpi'
check 'some of the ranks, or a part of the time, still make an archive' '
	ipp-analyse --trace otf2 --ranks 1 --from 50% -o part job && otf2-print -Werror -A part/traces.otf2 | grep "^REGION.*MPI_Wait.*Paradigm: MPI"
'
check 'a message that is polled for outlives its communicator, and a launcher inside ipp draws no warning' '
	must timeout -k 5 120 ipp --mpi --trace -o around/p.gz $(mpi_launcher mpich 2) ./calls-mpich polled 2>err && exits 1 grep warning err &&
	same "0 1 5 12 1 0 5 12" "$(messages around | xargs)"
'
check 'threads that call at once each have their own bytes and messages' '
	must mpi_run openmpi 1 ipp -q --mpi --trace -o out.gz ./calls threads && same "2000 20000" "$(row out.gz MPI_BYTES MPI_Start)" &&
	same "500 0 0 1 4 500 0 0 2 8 500 0 0 3 12 500 0 0 4 16" "$(messages out.gz | uniq -c | xargs)" &&
	same 20000 $(($(fact out.gz mpi-peers | sed "s/.*://" | paste -sd +)))
'
check 'a pause, a reset and a fork; a loop of polls is counted, but does not fill the trace' '
	must mpi_run openmpi 1 ipp -q --mpi --trace-size 64K -o out.gz ./calls controlled polls && same "1 16" "$(row out.gz MPI_BYTES controlled)" &&
	same "block=1,sent=0:1:16" "$(fact out.gz mpi-peers)" && same "" "$(fact child.gz mpi-peers)$(fact child.gz sizes)" &&
	same 100000 "$(row out.gz MPI_TIME polls | cut -d " " -f 1)" && same "0 0 0 16" "$(messages out.gz 2>notes)" &&
	grep "before a reset are missing" notes && exits 1 grep "full" notes
'
check_full 'a rank that is killed inside a call has that call, and the samples in it' '
	! mpi_run openmpi 1 ipp -q --mpi -pp -o out.gz ./calls stuck && row out.gz MPI_TIME stuck >row && read -r calls ns <row &&
	same 1 "$calls" && between 900000000 3000000000 "$ns" && between 80 100 "$(share out.gz PERF_TICKS "stuck;P?MPI_Recv")" &&
	between 0 2 "$(share out.gz PERF_TICKS "ipp overhead")"
'
check_full 'MPI is not asked about a datatype that another thread has freed during the call' '
	must mpi_run openmpi 1 ipp -q --mpi -o out.gz ./calls threads freeing && same 20000 "$(sum out.gz MPI_BYTES)" &&
	grep "freed while they ran" "$SCRATCH/notes"
'
check_full 'a full trace still exports' '
	must mpi_run openmpi 1 ipp -q --mpi --trace-size 64K -o out.gz ./calls threads && between 1 65536 "$(wc -c <out.trace)" &&
	ipp-analyse --trace otf2 -o full out.gz 2>notes && grep "was full" notes && otf2-print -Werror full/traces.otf2 | grep -q ^MPI_ISEND
'
check_full 'without a trace, and beside the other modes' '
	run_scenes openmpi && bytes_are_right && calls_are_right && peers_are_right 13:604 &&
	run_scenes openmpi -pp -pr -mp --mmap -fd --io --throws --dump-every 1h && bytes_are_right && calls_are_right
'
if mpi_can_fetch; then
	check_full 'Open MPI 5' '"$T/foreign.sh" new "$BUILD/foreign/new" && all_is_right "$BUILD/foreign/new"'
	check_full 'a newer MPICH' '"$T/foreign.sh" python-peers "$BUILD/foreign/python-peers" && all_is_right "$BUILD/foreign/python-peers"'
else
	skip 'Open MPI 5 and a newer MPICH' 'it needs micromamba and network namespaces'
fi
finish
