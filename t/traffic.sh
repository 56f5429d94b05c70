# shellcheck shell=sh
# traffic.sh - dumps of MPI's and of files' traffic whose answers are known. Source it in place of dumps.sh.
. "$(dirname "$0")/dumps.sh"

# A path that must stay text in a terminal, a page, a query, a spreadsheet and a folded stack.
ODD_PATH="/tmp/<b%20id=planted>'\"%3b%2c%29%1b[31m%0a%ff.dat"

# io_dump: prints a serial run. Its counters are time, bytes read, bytes written, opens and syncs.
io_dump() {
	dump '!process=run=1,host=node0,pid=7,program=app,threads=1' "$IO" '!labels=thread=1,tid=7' \
		'!sizes=counter=IO_READ,min=1024,max=2047,count=4,bytes=4096' \
		'!sizes=counter=IO_WRITTEN,min=8,max=15,count=1010,bytes=8080' \
		'main;load;=open;>/data/in.h5 1,1000000 0 0 1' 'main;load;=read;>/data/in.h5 4,3000000 4,4096' \
		'main;step;log;=write;>/data/run.log 1000,20000000 0 1000,8000' \
		'main;step;log;=fsync;>/data/run.log 5,70000000 0 0 0 5' \
		'main;finish;=write;>/data/run.log 2,4000000 0 2,16' \
		'main;finish;=write;>[pipe] 7,1500000 0 7,56' "main;finish;=write;>$ODD_PATH 1,500000 0 1,8"
}

# mpi_job FOLDER RANKS: a ring on hosts of four ranks. Rank r sends 10 messages of 1000 * (r + 1) bytes to the next.
mpi_job() {
	mkdir -p "$1" && for rank in $(seq 0 $(($2 - 1))); do
		bytes=$((10000 * (rank + 1)))
		dump "!process=run=1,host=node$((rank / 4)),pid=$((100 + rank)),program=app,mpi-rank=$rank,mpi-size=$2" "$MPI" \
			'!sizes=counter=MPI_BYTES,min=8,max=15,count=5,bytes=40' \
			"!sizes=counter=MPI_BYTES,min=512,max=1048575,count=10,bytes=$bytes" \
			"!mpi-peers=block=1,sent=$(((rank + 1) % $2)):10:$bytes" '!labels=thread=1' \
			"main;halo;=MPI_Sendrecv 10,2000000 10,$bytes" 'main;dot;=MPI_Allreduce 5,5000000 5,40' \
			'main;=MPI_Barrier 1,1000000' >"$1/out.r$rank" || return
	done
}
