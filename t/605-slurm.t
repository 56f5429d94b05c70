#!/bin/sh
# Recording under a real Slurm.
. "$(dirname "$0")/record.sh"
. "$T/mpi.sh"

if [ -n "${IPP_TEST_FULL:-}" ] && ! unshare --net true 2>/dev/null; then
	skip 'under a real Slurm' 'it needs root'
	finish
	exit
fi

# in_slurm SCRIPT
in_slurm() {
	timeout -k 5 60 "$T/slurm.sh" sh -ec "$1" || { tail slurm/*.log && false; }
}

check_full 'srun gives ranks; the batch script and a step of one task have none; mpirun inside a step wins' '
	fresh && mpi_cc mpich -o job "$T/subjects/mpi-job.c" && mkdir out && cat >batch <<-END &&
		#!/bin/sh -e
		ipp -o out/script.gz true
		srun -n 1 ipp -o out/one.gz true
		srun -n 3 ipp -o out/plain.gz true
		UCX_TLS=self,sm srun -n 3 --mpi=pmi2 ipp -mp --ranks 1-2 -o out/pmi2.gz ./job
		srun -n 1 $(mpi_launcher mpich 2) ipp -o out/inner.gz ./job
	END
	in_slurm "sbatch --wait -n 3 -o log batch" && grep -c "^sum 3" log && cd out &&
	same "inner.r0.gz inner.r1.gz one.gz plain.r0.gz plain.r1.gz plain.r2.gz pmi2.r1.gz pmi2.r2.gz script.gz" "$(files)" &&
	same 3000 "$(sum pmi2.r2.gz MEM_LIVE leak_by_rank)" && zcat plain.r2.gz | grep -c mpi-rank=2,mpi-size=3
'
check_full 'scancel leaves a dump of every rank' '
	fresh && mkdir out && in_slurm "
		srun -n 3 ipp --dump-every 0.2 -o out/run.gz sleep 100 &
		until [ \$(ls out | grep -c s0001) = 3 ]; do sleep 0.1; done
		scancel --signal TERM \$(squeue -h -o %i)
		wait \$! || :" &&
	same 3 "$(zcat out/run.r?.gz | grep -c end=SIGTERM)"
'
finish
