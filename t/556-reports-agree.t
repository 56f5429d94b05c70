#!/bin/sh
# On seeded random jobs, every report gives a function the same cost, and shares that fit its stated total.
# tags: background
. "$(dirname "$0")/lib.sh"

check 'all reports agree with the sums of the stacks, also with filters, merging and a baseline' '
	python3 "$T/unit/reports-agree.py" $(seq 0 7)
'
check_full 'and so they do on many more jobs, under the sanitizers' '
	PATH=$BUILD/sanitized/bin:$PATH python3 "$T/unit/reports-agree.py" $(seq 8 107)
'
finish
