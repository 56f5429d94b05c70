#!/bin/sh
# What ipp writes keeps to the rules of igprof's reader, and its tools answer to igprof's names.
# tags: background sanitized
. "$(dirname "$0")/dumps.sh"

obeys() {
	zcat -f "$1" | python3 "$T/unit/analyse-grammar.py"
}

check 'dumps of a real program do, from an awkward path too' '
	cp /usr/bin/python3 "py (1),%41" && for modes in -pp -mp "-pp -mp"; do
		# shellcheck disable=SC2086
		PYTHONHOME=/usr ipp -q $modes -o run.gz "./py (1),%41" -c "import json; sum(range(3000000))" && obeys run.gz || exit
	done
'
check 'merged dumps do, even of two builds at one path' '
	dump "$CPU" "!object=build-id=01 /l/liba.so" "f%29@/l/liba.so 1" >a && sed s/build-id=01/build-id=02/ a >b &&
	ipp-analyse --merge -o all.gz run.gz a b "$T/fuzz/dump/igprof" && obeys all.gz
'
check 'so do those with a table of summed ranks' '
	python3 "$T/subjects/ranks-job.py" 1 65 job >/dev/null && ipp-analyse --merge -o job.gz job && obeys job.gz
'
check 'the rules catch what igprof cannot read' '
	obeys a && for damage in "3s/\$/ /" "s/%29/)/" "\$s/C1/C3/" "\$s/F0+/F9=()+/" "\$s/(F0+/(F2=()+/" "2G"; do
		sed "$damage" a >damaged && exits 1 obeys damaged || exit
	done
'
check "make install-igprof-names links igprof's names" '
	MAKEFLAGS= make -s -C "$TOP" install-igprof-names DESTDIR="$PWD/root" PREFIX=/usr &&
	same "ipp ipp-analyse ipp-navigator" "$(cd root/usr/bin && readlink igprof igprof-analyse igprof-navigator | xargs)" &&
	dump "$CPU" "_Z1fv 1" | root/usr/bin/igprof-analyse --folded | grep -x "_Z1fv 1"
'
finish
