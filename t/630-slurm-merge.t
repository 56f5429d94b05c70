#!/bin/sh
# The manual's recipe for large jobs, as it is printed there, under a real Slurm.
. "$(dirname "$0")/dumps.sh"

if [ -n "${IPP_TEST_FULL:-}" ] && ! unshare --net true 2>/dev/null; then
	skip 'under a real Slurm' 'it needs root'
	finish
	exit
fi

check_full 'srun distributes a merge by node, with the result of one pass' '
	build_work work && lines "#!/bin/sh" "./work 0" >app && chmod +x app && echo "#!/bin/sh -e" >batch &&
	sed -n "/^. srun ipp -o/,/^.Ed/{/^.Ed/d; s/^\$ //; s/\\\\e$/\\\\/; p;}" "$TOP/man/ipp-analyse.1" >>batch &&
	{ timeout -k 5 120 "$T/slurm.sh" sbatch --wait -n 4 -o log batch || { tail log slurm/*.log && false; }; } &&
	ipp-analyse --merge -o once.gz prof/*/ && cmp once.gz job.gz && ipp-analyse --imbalance job.gz | grep "over 4 ranks"
'
finish
