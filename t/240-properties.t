#!/bin/sh
# What must hold for any profile, checked on seeded random ones.
# tags: background sanitized
. "$(dirname "$0")/lib.sh"

check 'rows and edges are the sums of their stacks; self values make the total, and no row exceeds it' '
	python3 "$T/unit/analyse-properties.py" sums
'
check 'merging is associative and order-free' 'python3 "$T/unit/analyse-properties.py" merging'
check 'writing and reading back changes nothing' 'python3 "$T/unit/analyse-properties.py" round-trip'
finish
