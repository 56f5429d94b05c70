# shellcheck shell=sh
# mpi.sh - for tests under real MPI launchers. Source it after lib.sh or record.sh.
# MPI is openmpi or mpich, as in Debian's command names.

OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_ALLOW_RUN_AS_ROOT OMPI_ALLOW_RUN_AS_ROOT_CONFIRM

# mpi_cc MPI ARGUMENT...
mpi_cc() {
	mpi_cc_kind=$1
	shift
	"mpicc.$mpi_cc_kind" -O2 -g -I"$TOP/lib" "$@"
}

# mpi_launcher MPI RANKS: the words of a command that starts so many ranks on this host, over shared memory.
mpi_launcher() {
	case $1 in
	openmpi) echo "mpirun.openmpi -n $2 --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1" ;;
	mpich) echo "mpirun.mpich -n $2 -hosts 127.0.0.1 -localhost 127.0.0.1 -launcher fork -genv UCX_TLS self,sm" ;;
	esac
}

# mpi_run MPI RANKS COMMAND...
mpi_run() {
	mpi_run_words=$(mpi_launcher "$1" "$2")
	shift 2
	# shellcheck disable=SC2086 # a list of words
	timeout -k 5 120 $mpi_run_words "$@"
}
