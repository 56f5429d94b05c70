#!/bin/sh
# ipp --mpi: each way to reach MPI counts a call once, and what is no known MPI is left alone.
. "$(dirname "$0")/record.sh"
. "$T/mpi.sh"

NEW=$BUILD/foreign/new PEERS=$BUILD/foreign/python-peers

# leaves INPUT COUNTER: the last two frames of each stack, and for MPI_BYTES the total.
leaves() {
	ipp-analyse --folded -r "$2" "$1" | sed "s/.*;\(.*;\)/\1/; s/^[^;]*\(calls\|MAIN__\);/main;/; s/exchange_*;/exchange;/" |
		if [ "$2" = MPI_TIME ]; then cut -d " " -f 1; else cat; fi | sort | xargs
}

# fortran_is_right MPI STYLE COMPILER...
fortran_is_right() {
	fortran_mpi=$1 style=$2
	shift 2
	rm -rf job && "$@" -g -w -fallow-argument-mismatch -DSTYLE="$style" -o fortran "$T/subjects/mpi-calls.F90" &&
		must mpi_run "$fortran_mpi" 2 ipp -q --mpi -o job/p.gz ./fortran &&
		same "exchange;MPI_Allgather 96 exchange;MPI_Isend 4800" "$(leaves job MPI_BYTES)" &&
		same "exchange;MPI_Allgather exchange;MPI_Barrier exchange;MPI_Irecv exchange;MPI_Isend exchange;MPI_Waitall main;MPI_Finalize main;MPI_Init" \
			"$(leaves job MPI_TIME)" && same 34 "$(query job MPI_TIME "SELECT total_freq FROM summary")"
}

# says TEXT PROGRAM...: the program succeeds, and both the run and its report have that warning.
says() {
	says_text=$1
	shift
	ipp --mpi -o out.gz "$@" 2>err && grep -F -e "$says_text" err && ipp-analyse out.gz 2>&1 | grep -F -e "$says_text"
}

check 'mpif.h under Open MPI, whose bindings call the PMPI names' 'fortran_is_right openmpi 77 mpifort.openmpi'
check 'mpi_f08 under MPICH' 'fortran_is_right mpich 8 mpifort.mpich'
check_full 'the other Fortran interfaces' '
	fortran_is_right openmpi 90 mpifort.openmpi && fortran_is_right openmpi 8 mpifort.openmpi &&
	fortran_is_right mpich 77 mpifort.mpich && fortran_is_right mpich 90 mpifort.mpich
'

# beside_tool COMMAND...: the tool sees its three calls in each rank, and ipp none of the tool's own.
beside_tool() {
	rm -rf job && same "the tool saw 6 calls" "$(mpi_run mpich 2 "$@" points callbacks | sort -u)" &&
		same "on_delete;MPI_Allreduce 88 points;MPI_Bsend 56 points;MPI_Isend 40 points;MPI_Sendrecv 80 points;MPI_Sendrecv_replace 24 points;MPI_Ssend 72" \
			"$(leaves job MPI_BYTES)" && same 4 "$(row job MPI_TIME MPI_Wait | cut -d " " -f 1)"
}

check 'beside a PMPI tool, linked or preloaded' '
	mpi_cc mpich -shared -fPIC -o libtool.so "$T/subjects/mpi-tool.c" && mpi_cc mpich -w -O0 -c -o calls.o "$T/subjects/mpi-calls.c" &&
	mpi_cc mpich -pthread -o linked calls.o "$PWD/libtool.so" && beside_tool ipp -q --mpi -o job/p.gz ./linked &&
	mpi_cc mpich -pthread -Wl,-z,now -o calls calls.o && beside_tool env LD_PRELOAD="$PWD/libtool.so" ipp -q --mpi -o job/p.gz ./calls
'
check 'an MPI that comes with a plugin, and an error handler that throws' '
	cat >plugin.cc <<-EOF &&
		#include <mpi.h>
		static void on_error(MPI_Comm *, int *code, ...) { throw *code; }
		extern "C" int run() {
			MPI_Errhandler handler;
			int sum = 0;
			MPI_Init(0, 0);
			MPI_Comm_create_errhandler(on_error, &handler);
			MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
			try { MPI_Send(&sum, 1, MPI_INT, 99, 0, MPI_COMM_WORLD); } catch (int) { sum = 1; }
			MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
			return MPI_Finalize() || sum != 1;
		}
	EOF
	mpicxx.openmpi -DOMPI_SKIP_MPICXX -shared -fPIC -o plugin.so plugin.cc &&
	printf "#include <dlfcn.h>\nint main(int n, char **v) { return dlsym(0, \"MPI_Send\") || ((int (*)())dlsym(dlopen(v[1], RTLD_LAZY), \"run\"))(); }" >host.c &&
	cc -o host host.c -ldl && must mpi_run openmpi 1 ipp -q --mpi -o out.gz ./host ./plugin.so &&
	same "run;MPI_Allreduce 4" "$(leaves out.gz MPI_BYTES)" && same 4 "$(query out.gz MPI_TIME "SELECT total_freq FROM summary")"
'
check 'no MPI, a stub and an unknown MPI each get a plain word' '
	echo "int MPI_Send(long a, long b, long c) { return a + b + c; }" >stub.c && cc -shared -fPIC -o libstub.so stub.c &&
	echo "int PMPI_Init(void) { return 0; }" >other.c && cc -shared -fPIC -Wl,-soname,libmpi.so.7 -o libmpi.so.7 stub.c other.c &&
	echo "int MPI_Send(); int main(void) { return MPI_Send(1L, 2L, 3L, 0L, 0L, 0L) - 6; }" >user.c &&
	says "is not linked with a shared MPI library" true && cc -o user user.c "$PWD/libstub.so" && says "a stub cannot be seen" ./user &&
	cc -o user user.c libmpi.so.7 -Wl,-rpath,"$PWD" && says "leaves libmpi.so.7 alone" ./user
'
check 'the handles of a stub never reach a real MPI behind it' '
	echo "int MPI_Send(); int main(void) { return MPI_Send(1L, 2L, -3L, 0L, 0L, 0L); }" >user.c &&
	mpi_cc mpich -Wl,--no-as-needed -o user user.c "$PWD/libstub.so" && says "saw no call of MPI in user" ./user
'
if mpi_can_fetch; then
	check_full 'mpi4py' '
		"$T/foreign.sh" python-peers "$PEERS" && rm -rf job &&
		must mpi_run "$PEERS" 2 ipp -q --mpi -o job/p.gz "$PEERS/bin/python" "$T/subjects/mpi-calls.py" &&
		same "10000 240" "$(sum job MPI_BYTES ";halo.*;MPI_Sendrecv(_c)?$") $(sum job MPI_BYTES ";norm.*;MPI_Allreduce(_c)?$")" &&
		exits 1 grep -i mpi "$SCRATCH/notes" && zcat job/p.r0.gz | grep "mpi-peers=block=1,sent=1:5:5000)"
	'
	check_full 'mpif.h under Open MPI 5 and a newer MPICH' '
		"$T/foreign.sh" new "$NEW" &&
		fortran_is_right "$NEW" 77 gfortran -I"$NEW/include" -Wl,--no-as-needed,-rpath,"$NEW/lib" "$NEW/lib/libmpi_mpifh.so" &&
		fortran_is_right "$PEERS" 77 gfortran -I"$PEERS/include" -Wl,--no-as-needed,-rpath,"$PEERS/lib" "$PEERS/lib/libmpifort.so"
	'
else
	skip 'mpi4py, Open MPI 5 and a newer MPICH' 'it needs micromamba and network namespaces'
fi
finish
