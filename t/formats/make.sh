#!/bin/sh
# make.sh FOLDER [time-axis|mpi-trace|traffic|openmp] - writes a sample of each format, with the programs on PATH.
# With time-axis, the samples are of times, checkpoints and threads' stacks. With mpi-trace, they are traces with MPI's messages.
# With traffic, they are of the bytes of MPI and of files, and with openmp of a team. It needs root, to hide the host's name.
# This is for a new version of a format. The folders of released versions never change: later releases must read them.
# Add the new files to SHA256SUMS, and what they hold to totals.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
out=$(realpath -m "$1")
work=/tmp/ipp-sample
mkdir "$work"
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$(dirname "$(command -v ipp)")/../lib" . && mkdir bin && cp "$(command -v ipp)" bin/

if [ "${2:-}" = mpi-trace ]; then
	mpicc.mpich -w -I"$here/../../lib" -o calls "$here/../subjects/mpi-calls.c"
	unshare --uts --net sh -ec '
		hostname node && ip link set lo up
		mpirun.mpich -n 4 -hosts 127.0.0.1 -localhost 127.0.0.1 -launcher fork bin/ipp -q --mpi --trace -o run.gz ./calls points communicators'
	mkdir -p "$out" && mv run.r?.trace "$out"
	exit
fi

if [ "${2:-}" = time-axis ]; then
	cp "$here/phases.c" . && cc -g -o phases phases.c
	unshare --uts sh -c '
		hostname node
		bin/ipp -q -pp -mp -o run.gz ./phases
		timeout -s KILL 3 bin/ipp -q -pp -mp -o killed.gz ./phases forever
		for rank in $(seq 0 64); do PMI_RANK=$rank PMI_SIZE=65 bin/ipp -q -o job/run.gz ./phases & done
		wait'
	ipp-analyse --merge -o job.gz job
	ipp-analyse --merge --from 30% -o range.gz run.gz
	ipp-analyse --db run.db run.gz
	gzip -n9 run.db
	mkdir -p "$out" && mv run.gz killed.part.gz job.gz range.gz run.db.gz "$out"
	exit
fi

if [ "${2:-}" = openmp ]; then
	mkdir t && cp -r "$here/../subjects" "$here/../hazards" t/
	cc -O1 -g -fopenmp -D_GNU_SOURCE -I. -o faults t/subjects/faults.c
	unshare --uts sh -ec '
		hostname node
		for rank in $(seq 0 64); do PMI_RANK=$rank PMI_SIZE=65 bin/ipp -q -o job/run.gz ./faults uneven_team 0.1 & done
		wait
		bin/ipp -q -pp -pr -o run.gz ./faults uneven_team'
	ipp-analyse --merge -o job.gz job
	ipp-analyse --db run.db run.gz
	gzip -n9 run.db
	mkdir -p "$out" && mv run.gz job.gz run.db.gz "$out"
	exit
fi

if [ "${2:-}" = traffic ]; then
	cp "$here/../subjects/mpi-traffic.c" "$here/../../lib/ipp.h" . && mpicc.mpich -g -I. -o traffic mpi-traffic.c
	unshare --uts sh -ec '
		hostname node
		mpirun.mpich -n 4 -hosts 127.0.0.1 -localhost 127.0.0.1 -launcher fork -genv UCX_TLS self,sm \
			bin/ipp -q -pd --mpi --io -o job/run.gz ./traffic'
	ipp-analyse --merge -o job.gz job
	ipp-analyse --db job.db job
	gzip -n9 job.db
	mkdir -p "$out" && mv job/run.r1.gz job.gz job.db.gz "$out"
	cd "$out" && sha256sum ./*.gz | sed 's|\./||' >SHA256SUMS
	exit
fi

cp "$here/subject.cc" "$here/../../lib/ipp.h" .
c++ -O1 -g -rdynamic -I. -o subject subject.cc
unshare --uts sh -ec '
	hostname node
	bin/ipp -q -pp -pr -mp -fd --throws --trace --count usleep -o run.gz ./subject
	for rank in $(seq 0 64); do PMI_RANK=$rank PMI_SIZE=65 bin/ipp -q -mp -o job/run.gz ./subject; done'
ipp-analyse --merge -o job.gz job
ipp-analyse --source -r MEM_TOTAL --db run.db run.gz
ipp-analyse --db job.db job/run.r[01].gz
gzip -n9 run.db job.db
mkdir -p "$out" && mv run.gz run.trace job.gz run.db.gz job.db.gz "$out"
