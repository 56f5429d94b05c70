# shellcheck shell=sh
# mpi.sh - for tests under real MPI launchers. Source it after lib.sh or record.sh.
# MPI is openmpi or mpich, as in Debian's command names, or the folder of one from conda-forge.

OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_ALLOW_RUN_AS_ROOT OMPI_ALLOW_RUN_AS_ROOT_CONFIRM

# mpi_cc MPI ARGUMENT...
mpi_cc() {
	mpi_cc_kind=$1
	shift
	case $mpi_cc_kind in
	/*) cc -O2 -g -I"$TOP/lib" -I"$mpi_cc_kind/include" -L"$mpi_cc_kind/lib" -Wl,-rpath,"$mpi_cc_kind/lib" "$@" -lmpi ;;
	*) "mpicc.$mpi_cc_kind" -O2 -g -I"$TOP/lib" "$@" ;;
	esac
}

# mpi_launcher MPI RANKS: the words of a command that starts so many ranks on this host, over shared memory.
mpi_launcher() {
	case $1 in
	openmpi) echo "mpirun.openmpi -n $2 --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1" ;;
	mpich) echo "mpirun.mpich -n $2 -hosts 127.0.0.1 -localhost 127.0.0.1 -launcher fork -genv UCX_TLS self,sm" ;;
	/*)
		printf '%s ' "$1/bin/mpiexec" -n "$2"
		if [ -e "$1/bin/ompi_info" ]; then
			echo --oversubscribe --bind-to none --mca pml ob1 --mca btl self,sm --mca mpi_yield_when_idle 1
		else
			echo -hosts 127.0.0.1 -localhost 127.0.0.1 -launcher fork -genv UCX_TLS self,sm
		fi
		;;
	esac
}

# mpi_run MPI RANKS COMMAND...: conda-forge's launchers listen on every interface, so they get a network with only loopback.
mpi_run() {
	mpi_run_words=$(mpi_launcher "$1" "$2") mpi_run_kind=$1
	shift 2
	# shellcheck disable=SC2086 # a list of words
	case $mpi_run_kind in
	/*) timeout -k 5 120 unshare -rn sh -c 'ip link set lo up && exec "$@"' sh $mpi_run_words "$@" ;;
	*) timeout -k 5 120 $mpi_run_words "$@" ;;
	esac
}

# mpi_can_fetch: whether conda-forge's MPIs can be installed and run, or are not needed.
mpi_can_fetch() {
	[ -z "${IPP_TEST_FULL:-}" ] || { command -v micromamba >/dev/null && unshare -rn true 2>/dev/null; }
}
