#!/bin/sh
# Open MPI 5 and UCX, which overwrite libc's mapping calls, and Python 3.12. The newest come from conda-forge.
. "$(dirname "$0")/sampling.sh"
. "$T/mpi.sh"

NEW=$BUILD/foreign/new

new_cc() {
	cc -O2 -g -fno-builtin -D_GNU_SOURCE -pthread -I"$TOP" -I"$NEW/include" -L"$NEW/lib" -Wl,-rpath,"$NEW/lib" "$@"
}

# new_mpirun RANKS COMMAND...: in a network that has only loopback, since this launcher listens on every interface.
new_mpirun() {
	timeout -k 5 120 unshare -rn sh -c 'ip link set lo up && exec "$@"' sh "$NEW/bin/mpirun" --oversubscribe --bind-to none \
		--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any --mca btl self -x UCX_TLS=self,sm -n "$@"
}

# in_every_mode HEARERS LAUNCHER PROGRAM: each release reaches all of the hearers, as it does without ipp.
in_every_mode() (
	heard="free: $1 realloc: $1 munmap: $1 madvise: $1" launcher=$2 program=$3
	set -f
	# shellcheck disable=SC2086 # lists of words
	same "$heard" "$(must $launcher "$program" | xargs)" &&
		for modes in -pp -pu -pr -mp '--sample-heap 4K' '-mo include' --mmap -fd --throws --trace -pg -finst '--dump-every 10ms' \
			'--dump-signal USR2' '--count *' '--count-got --count m*' '-pp -pr -mp --mmap -fd --throws --regions --count m*' \
			$(! has_event page-faults || echo --event=page-faults); do
			echo "$modes" && same "$heard" "$(must $launcher ipp -q $modes -o run.gz "$program" | xargs)" &&
				same "$heard" "$(must $launcher env LD_PRELOAD="$BUILD/lib/libipp.so" IPP_OPTIONS="-q $modes -o run.gz" "$program" | xargs)" ||
				return
		done
)

check 'the UCX of this system hears of the memory that free returns, in every mode' '
	cc -O2 -fno-builtin -D_GNU_SOURCE -pthread -I"$TOP" -o ucx "$T/subjects/hears-free.c" -l:libucm.so.0 -l:libucs.so.0 &&
	in_every_mode ucx "timeout 60" ./ucx
'
check 'also where it redirects the calls instead of patching libc, and then --mmap says what it lacks' '
	ipp --mmap -o out.gz ./ucx && ipp-analyse out.gz >report 2>&1 && exits 1 grep "has redirected them" report &&
	export UCX_MEM_MMAP_HOOK_MODE=reloc && in_every_mode ucx "timeout 60" ./ucx &&
	ipp --mmap -o out.gz ./ucx && ipp-analyse out.gz 2>&1 | grep "lacks calls of mmap, munmap.* has redirected them"
'

if [ -n "${IPP_TEST_FULL:-}" ] && { ! command -v micromamba >/dev/null || ! unshare -rn true 2>/dev/null; }; then
	skip 'Open MPI 5, UCX and Python 3.12' 'it needs micromamba and network namespaces'
	finish
	exit
fi

check_full 'so does the newest UCX' '
	"$T/foreign.sh" new "$NEW" && new_cc -o ucx "$T/subjects/hears-free.c" -lucm -lucs && in_every_mode ucx "timeout 60" ./ucx
'
check_full 'so does Open MPI 5' '
	new_cc -DWITH_MPI -o mpi "$T/subjects/hears-free.c" -lmpi -lopen-pal -lucm -lucs && in_every_mode "ucx mpi" "new_mpirun 1" ./mpi
'
check_full '--mmap goes on after MPI_Init, and -mp too' '
	must new_mpirun 1 ipp --mmap -mp -o out.gz ./mpi &&
	same "2 134217728, 1 67108864" "$(row out.gz MMAP_TOTAL mapper), $(row out.gz MMAP_LIVE mapper)" &&
	same 150994944 "$(sum out.gz MEM_TOTAL ";main$")"
'
check_full 'after MPI_Abort, every rank writes its dump in the time that Open MPI 5 allows' '
	new_cc -o job "$T/subjects/mpi-job.c" -lmpi && fresh && exits 7 new_mpirun 4 ipp -mp -o run.gz ../job abort &&
	same "run.r0.gz run.r1.gz run.r2.gz run.r3.gz" "$(files)" &&
	same "SIGTERM MPI_Abort SIGTERM SIGTERM" "$(zcat run.r*.gz | sed -n "s/.*ipp:process=.*,end=\([^,)]*\).*/\1/p" | xargs)"
'
check_full 'Python 3.12 warns at fork of its own threads, and not of helper threads' '
	forks="import os; pid = os.fork(); pid or os._exit(0); os.wait(); pid = os.fork(); pid or os._exit(0); os.wait()" &&
	for modes in -pr "--dump-every 1h" "-pr -fd --dump-signal USR2"; do
		fresh && same "" "$(ipp -q $modes "$NEW/bin/python" -W always -c "$forks" 2>&1)" &&
		ipp -q $modes "$NEW/bin/python" -W always -c "import threading, time; threading.Thread(target=time.sleep, args=[9], daemon=True).start(); $forks" 2>&1 |
			grep "is multi-threaded" || exit
	done
'
finish
