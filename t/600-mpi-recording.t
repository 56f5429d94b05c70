#!/bin/sh
# Recording MPI jobs: where the rank comes from, the names of dumps, and how a job ends.
. "$(dirname "$0")/record.sh"
. "$T/mpi.sh"

# fact DUMP FIELD: of the process.
fact() {
	zcat -f "$1" | sed -n "s/.*ipp:process=.*,$2=\([^,)]*\).*/\1/p"
}

# named VARIABLE=VALUE...: the name, rank and size of a dump made in that environment.
named() (
	fresh && env "$@" ipp -q -o run.gz true && echo "$(files) $(fact ./* mpi-rank)/$(fact ./* mpi-size)"
)

check 'the rank comes from the variables of each launcher' '
	same "run.r2.gz 2/4" "$(named OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=4)" &&
	same "run.r3.gz 3/4" "$(named PMI_RANK=3 PMI_SIZE=4)" &&
	same "run.r5.gz 5/" "$(named PMIX_RANK=5)" &&
	same "run.r5.gz 5/8" "$(named PMIX_RANK=5 PMIX_NAMESPACE=slurm.pmix.1.0 SLURM_STEP_NUM_TASKS=8)" &&
	same "run.r1.gz 1/2" "$(named SLURM_PROCID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2)"
'
check "MPI wins over Slurm, which counts only inside a step; one rank is no job" '
	step="SLURM_PROCID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2" &&
	same "run.r6.gz 6/8" "$(named $step PMI_RANK=6 PMI_SIZE=8)" &&
	same "run.gz /" "$(named $step OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1)" &&
	same "run.gz /" "$(named SLURM_PROCID=0 SLURM_NTASKS=4)" &&
	same "run.gz /" "$(named SLURM_PROCID=0 SLURM_NTASKS=4 SLURM_STEP_ID=4294967290)" &&
	same "run.gz /" "$(named PMI_RANK=x PMI_SIZE=4)"
'
check 'so does the rank under Flux, jsrun and aprun, and variables that srun --pty has left do not hide it' '
	stale="PMI_RANK=0 PMI_SIZE=1 PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.1.0 SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1" &&
	same "run.gz /" "$(named $stale)" && same "run.r2.gz 2/4" "$(named $stale FLUX_TASK_RANK=2 FLUX_JOB_SIZE=4)" &&
	same "run.r3.gz 3/4" "$(named $stale PMIX_RANK=3 SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4)" &&
	same "run.r3.gz 3/4" "$(named $stale SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4)" &&
	same "run.r1.gz 1/2" "$(named JSM_NAMESPACE_RANK=1 JSM_NAMESPACE_SIZE=2)" && same "run.r7.gz 7/" "$(named $stale ALPS_APP_PE=7)"
'
check 'ranks of an unknown launcher do not replace each other'"'"'s dumps, and say so' '
	fresh && ipp -q -o run.gz true && mkfifo ../go &&
	{ exec ipp -q -mp -o run.gz /usr/bin/python3 -c "open(\"../go\").read()" 2>../err & } &&
	exec 3>../go && ipp -q -mp -o run.gz "$S/ending" return && exec 3>&- && wait $! &&
	same "run.gz run.pPID.gz ending python3" "$(files) $(fact run.gz program) $(fact run.p*.gz program)" &&
	grep "run.gz: another run has just written its profile there" ../err &&
	fresh && { exec ipp -q -mp -o run.gz sh -c "read -r line <../go; exec true" 2>../err & } &&
	exec 3>../go && ipp -q -mp -o run.gz "$S/ending" return && exec 3>&- && wait $! && same ending "$(fact run.gz program)"
'
check '-o fills in its fields and makes folders; other percent signs stay' '
	fresh && PMI_RANK=3 PMI_SIZE=4 ipp -o "a/%h/%n-%r.100%.%%r.gz" true &&
	test -f "a/$(uname -n)/true-3.100%.%r.gz" && rm -r a &&
	pid=$(ipp -mp -o "%p/x.gz" sh -c "echo \$\$; exec true") && same "$pid $pid/x.gz $pid/x.s0001.gz" "$(files)" &&
	touch plain && exits 1 ipp -o plain/x.gz true 2>err && grep "plain/x.gz.*Not a directory" err
'
check 'with -t and fields in -o, the closing line leads to the dumps of all ranks' '
	for output in run%r.gz %r/run.gz %n.%p.gz; do
		fresh && ipp -mp -t true -o $output sh -c "for r in 0 1; do PMI_RANK=\$r PMI_SIZE=2 /bin/true; done; exit" 2>../err &&
		eval "$(sed "s/.*next: //; s/--overview//; s/--imbalance//; s/ | less//" ../err) --imbalance" | grep "over 2 ranks" || exit
	done
'
check 'children and snapshots of a rank carry its number' '
	fresh && PMI_RANK=3 PMI_SIZE=4 ipp -o run.gz sh -c "/bin/true; :" && same "run.r3.gz run.r3.pPID.gz" "$(files)" &&
	fresh && PMI_RANK=3 PMI_SIZE=4 ipp --dump-every 0.2 sleep 1 && test -f ipp.sleep.r3.p*.s0001.gz
'
check 'ranks outside --ranks run without the library, and a bad list is refused' '
	fresh && for rank in 0 1 2 7 8 15 16; do
		PMI_RANK=$rank PMI_SIZE=32 ipp -q --ranks "0, 2,8-15" -o run.gz sh -c "echo \${LD_PRELOAD:+$rank}" || exit
	done >../chosen &&
	same "0 2 8 15" "$(xargs <../chosen)" && same "run.r0.gz run.r15.gz run.r2.gz run.r8.gz" "$(files)" &&
	for list in 3-1 x 1,,2 1- -1 99999999999; do exits 2 ipp --ranks $list true || exit; done &&
	PMI_RANK=0 PMI_SIZE=2 ipp --ranks 4 true 2>&1 | grep "names none of the job.s 2 ranks"
'
check 'a program that is no rank does not find MPI_Abort' '
	same False "$(ipp -q -o /dev/null python3 -c "import ctypes; print(hasattr(ctypes.CDLL(None), \"MPI_Abort\"))")"
'
check 'a rank creates one file, and neither lists nor polls the folder' '
	fresh && PMI_RANK=1 PMI_SIZE=2 strace -f -o ../calls -e trace=%file,getdents64 ipp -pp -mp -o run.gz sleep 1 &&
	same 1 "$(grep -c O_CREAT ../calls)" && same 0 "$(grep -c getdents ../calls)" && between 1 15 "$(grep -c "$PWD" ../calls)"
'

for mpi in openmpi mpich; do
	job=$SCRATCH/job-$mpi
	export job
	check "$mpi: each rank writes its own dump, and one speaks" '
		mpi_cc $mpi -o "$job" "$T/subjects/mpi-job.c" &&
		fresh && same "sum 3" "$(must mpi_run $mpi 3 ipp -pp -mp -o out/run.gz "$job" 2>../err)" &&
		same "out out/run.r0.gz out/run.r1.gz out/run.r2.gz" "$(files)" &&
		for rank in 0 1 2; do
			same "$rank/3 $((1000 * (rank + 1)))" "$(fact out/run.r$rank.gz mpi-rank)/$(fact out/run.r$rank.gz mpi-size) $(sum out/run.r$rank.gz MEM_LIVE leak_by_rank)" || exit
		done &&
		same 1 "$(grep -c ^ipp: ../err)" && grep -F "out/run.r*.gz" ../err
	'
	check "$mpi: -t in front of the launcher, twice in one run and with --ranks" '
		fresh && launch="$(mpi_launcher $mpi 3) $job" &&
		timeout 120 ipp -mp -t job- --ranks 1-2 -o run.gz sh -c "$launch && $launch; exit" 2>../err &&
		same "run.r1.gz run.r1.pPID.gz run.r2.gz run.r2.pPID.gz" "$(files)" &&
		same 3000 "$(sum run.r2.gz MEM_LIVE leak_by_rank)" &&
		run=$(zcat run.r1.gz | sed -n "s/.*ipp:process=run=\([^,]*\).*/\1/p") && same "" "$(find /tmp -maxdepth 1 -name ".ipp-$run*")"
	'
	check "$mpi: a profiled launcher does not take the name of rank 0" '
		fresh && timeout 120 ipp -mp -o run.%r.gz $(mpi_launcher $mpi 2) "$job" &&
		same "1000 2000" "$(sum run.0.gz MEM_LIVE leak_by_rank) $(sum run.1.gz MEM_LIVE leak_by_rank)"
	'
	check "$mpi: the rank that calls MPI_Abort leaves its dump, in C and in Fortran" '
		fresh && exits 7 mpi_run $mpi 2 ipp -mp -o c.gz "$job" abort &&
		same "MPI_Abort 2000" "$(fact c.r1.gz end) $(sum c.r1.gz MEM_LIVE leak_by_rank)" &&
		mpifort.$mpi -o fortran "$T/subjects/mpi-abort.f90" && exits 7 mpi_run $mpi 2 ipp -o f.gz ./fortran &&
		same MPI_Abort "$(fact f.r1.gz end)"
	'
	check "$mpi: every rank that gets SIGTERM leaves its dump" '
		fresh && : >pids && { mpi_run $mpi 3 ipp -mp -o run.gz "$job" wait >pids & } &&
		all_wait() { [ "$(wc -l <pids)" -ge 3 ]; } && wait_for all_wait && kill $(cat pids) && ! wait $! &&
		same "SIGTERM SIGTERM SIGTERM" "$(for dump in run.r*.gz; do fact $dump end; done | xargs)"
	'
done
check 'openmpi: after MPI_Abort the launcher ends the other ranks, and they leave dumps too' '
	fresh && exits 7 mpi_run openmpi 4 ipp -mp -o run.gz "$SCRATCH/job-openmpi" abort &&
	same "run.r0.gz run.r1.gz run.r2.gz run.r3.gz" "$(files)" && same SIGTERM "$(fact run.r3.gz end)"
'
finish
