#!/bin/sh
# The manual's examples, run as they are written.
# tags: parallel
. "$(dirname "$0")/record.sh"
. "$T/mpi.sh"

# These stand-ins come first on PATH: a navigator that stops by itself, a less that does not page, an ssh that does
# nothing, and an mpirun that starts more ranks than there are cores.
mkdir shims
printf '#!/bin/sh\ncase "$*" in *--export*) ;; *) set -- -p 0 -t 1 "$@" ;; esac\nexec "%s" "$@"\n' "$BUILD/bin/ipp-navigator" >shims/ipp-navigator
printf '#!/bin/sh\nexec cat\n' >shims/less
printf '#!/bin/sh\n' >shims/ssh
printf '#!/bin/sh\nexec %s "$@"\n' "$(mpi_launcher openmpi 2 | sed 's/ -n 2//')" >shims/mpirun
chmod +x shims/*

# examples PAGE SECTION: its commands.
examples() {
	sed -n "/^\.Sh $2/,/^\.Sh /{s/^\.Dl //; s/\\\\&//g; s/^\\\$ //p; t; /^ipp[ -]/p;}" "$TOP/man/$1"
}

# run_all LEAST: the commands on standard input, of which there are at least so many. What they print is in ./printed.
run_all() {
	cat >commands && between "$1" 99 "$(wc -l <commands)" &&
		HOME=$PWD PATH=$SCRATCH/shims:$PATH timeout -k 5 300 bash -ex -o pipefail commands >printed </dev/null
}

with_app() {
	fresh && cp "$SCRATCH/app" . && : >input.dat && printf '#!/bin/sh\n./app\n' >run-all.sh && chmod +x run-all.sh
}

check 'every option in the --help of each program is in its page' '
	for program in ipp ipp-analyse ipp-navigator; do
		mandoc -T ascii "$TOP/man/$program.1" | sed "s/.$(printf "\b")//g" >page &&
		$program --help | sed -n "s/^ \+\(-[^ ,]*\)\(, \(-[^ ]*\)\)\?.*/\1 \3/p" | xargs -n 1 printf "%s\n" >options &&
		between 10 200 "$(wc -l <options)" && while read -r option; do
			grep -qE -- "^ +(.*, )?$option([ ,]|$)" page || { echo "$program.1 lacks $option" && exit 1; }
		done <options || exit
	done
'
check 'the commands of the README' '
	c++ -O2 -g -o app "$T/subjects/example.cc" && with_app &&
	sed -n "/^Use$/,/^Install$/s/^    \([im].*[^ ]\)   .*/\1/p" "$TOP/README" | run_all 5 && grep "Solver::step" printed && grep "over 4 ranks" printed &&
	grep "Load balance" printed
'
check 'those of ipp(1)' 'with_app && examples ipp.1 EXAMPLES | run_all 3 && ls cpu.gz heap.gz job.gz'
lacks=
if ! perf record -q -g -e cpu-clock -o probe.data true >/dev/null 2>&1; then
	lacks='^perf '
	skip 'those of ipp-analyse(1) that use perf' 'perf record is not allowed here'
fi
check 'those of ipp-analyse(1)' '
	with_app && ipp -pp --dump-on-growth 8M -o run.gz ./app && cp run.gz old.gz && cp run.gz new.gz &&
	for rank in 0 17; do PMI_RANK=$rank PMI_SIZE=18 must ipp -o run.gz ./app || exit; done &&
	{ [ -n "$lacks" ] || perf record -q -g -e cpu-clock ./app; } &&
	examples ipp-analyse.1 EXAMPLES | grep -v "${lacks:-^$}" | run_all 9 && grep "value = value / 3" printed
'
check 'those of ipp-navigator(1)' '
	with_app && mkdir public_html && ipp -o before.gz ./app && ipp -o after.gz ./app &&
	mkdir out && for rank in 0 1; do PMI_RANK=$rank PMI_SIZE=2 must ipp -o out/job.gz ./app || exit; done &&
	examples ipp-navigator.1 EXAMPLES | run_all 4 && ls public_html/change/index.html
'
check 'the queries of ipp-db(5)' '
	with_app && ipp -o run.gz ./app && ipp-analyse --db run.db run.gz &&
	sed -n "/^SELECT /,/;$/p" "$TOP/man/ipp-db.5" | sqlite3 -bail run.db >rows && grep "^Solver::step" rows && grep "example.cc|" rows
'
check_full 'the walk-through of ipp(7) finds what it says' '
	fresh && cp "$TOP/share/droplet.lmp" "$TOP/share/tracks.py" . && examples ipp.7 WALK-THROUGH | COLUMNS=200 run_all 20 &&
	ipp-analyse --flat --limit 3 py.gz | grep Track.residual && grep -E "[0-9]m?s +15: .*total \+= " printed &&
	ipp-analyse --flat --limit 1 -r MEM_PEAK objects.gz | grep Track.__init__ &&
	ipp-analyse --flat --limit 1 run.gz | grep PairLJCut::compute &&
	ipp-analyse --flat --limit 1 -r MEM_PEAK --hide Memory:: run.gz | grep "MyPage<int>::allocate" &&
	ipp-analyse --imbalance --limit 1 job | grep -E " 1 .* 0 .*PairLJCut::compute"
'
finish
