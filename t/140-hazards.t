#!/bin/sh
# Legitimate programs that are hard on profilers run as they do alone, and leave a profile.
. "$(dirname "$0")/record.sh"

hazards() {
	"$T/hazards/run.sh" -b "$SCRATCH/programs" -p -c ipp-analyse ipp "$@" -o profile.gz
}

check 'under -pp' 'hazards -pp'
check 'under -mp' 'hazards -mp'
check 'under -pp -mp --frequency 1000' 'hazards -pp -mp --frequency 1000'
check_full 'under the other modes' 'hazards -pp --sample-heap 4K --mmap -pk'
check 'mixed across 16 threads' '
	timeout -k 5 120 ipp -pp -mp --mmap --frequency 1000 -o /dev/null "$S/soak" 5 >out; grep rounds out
'
finish
