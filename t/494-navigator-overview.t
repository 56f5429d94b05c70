#!/bin/sh
# The navigator's page `overview`.
# tags: background sanitized
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

# in_terminal ARGUMENT...: the parts, the efficiencies and the kinds of findings, as the page has them.
in_terminal() {
	ipp-analyse --overview --csv "$@" 2>/dev/null | tr -d '"' | awk -F , '$1 == "finding" { print $2 } $1 == "time" || $1 == "efficiency" { printf "%s|%.0f%%\n", $3, $5 }'
}

# on_page ADDRESS
on_page() {
	rows "$1" parts | cut -d '|' -f 1,2 && rows "$1" efficiencies | cut -d '|' -f 1,2 && sed -n 's/^<li data-kind="\([a-z-]*\)".*/\1/p' body
}

# Each link of a finding leads to a page.
links_work() {
	sed -n 's/^<li data-kind//p' body | grep -o 'href="[^#"][^"]*' | sed 's/^href="//; s/&amp;/\&/g' >links && [ -s links ] || return
	while read -r link; do answers 200 "$link" || return; done <links
}

for job in "8 uneven" "70 moving" "70 hybrid"; do
	check "$job: the page has the figures and findings of --overview, also for a range" '
		rm -rf job job.db && python3 "$T/unit/overview-job.py" job $job && ipp-analyse --db job.db job && serve job.db &&
		same "$(in_terminal --from 1s --to 7s job)" "$(on_page "overview?since=1s&until=7s")" &&
		same "$(in_terminal job)" "$(on_page overview)" && { [ "$job" = "70 hybrid" ] || links_work; }
	'
done
check 'it is the first tab, and has the constructs and the memory' '
	serve job.db && answers 200 cumulative && grep "<nav aria-label=\"Views of the profile\"><a href=\"overview\"" body &&
	same "2.500 s|3.750 s|6.250 s|8.750 s|2.500 s|0 ns|2||forces" "$(rows overview constructs)" &&
	same "70.0 MiB|rank 69 on node17" "$(rows overview memory | head -n 1)" && says "overview?mpi_rank=3" "about the whole job" &&
	grep -F "70.0 MiB in rank 69" words && exits 1 grep -E "[0-9](ms|MiB)" words
'
check 'a real OpenMP construct has its source line, and a path stays text' '
	gcc -O2 -g -D_GNU_SOURCE -fopenmp -I"$TOP" -o faults "$T/subjects/faults.c" && ipp -q -o team.gz ./faults uneven_team 0.3 &&
	serve team.gz && rows overview constructs | grep "|2|20|uneven_team at faults.c:$(grep -n "the uneven construct" "$T/subjects/faults.c" | cut -d : -f 1)$" &&
	dump "!process=run=1,pid=1,duration-ns=1000000000" "$IO" "!labels=thread=1" "main;=write;>/<script>x 5,900000000" >io && serve io &&
	answers 200 overview && grep -F "most of all on /&lt;script&gt;x" body && links_work
'
check 'the databases of earlier versions have it too' '
	for sample in "$T"/formats/*/*.db.gz; do zcat "$sample" >old.db && serve old.db && says overview "Look at these first" || exit; done
'
finish
