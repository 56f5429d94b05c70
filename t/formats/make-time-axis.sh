#!/bin/sh
# make-time-axis.sh FOLDER - as make.sh, for the samples that have times, resident sizes and threads' stacks: a dump, a
# checkpoint, a merged dump of 65 ranks, a merged dump of a range, and a database.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
out=$(realpath -m "$1")
work=/tmp/ipp-sample
mkdir "$work"
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$here/phases.c" . && cc -g -o phases phases.c
cp -r "$(dirname "$(command -v ipp)")/../lib" . && mkdir bin && cp "$(command -v ipp)" bin/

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
