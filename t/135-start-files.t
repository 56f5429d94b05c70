#!/bin/sh
# The code that the start files put into every object has no unwind tables, yet stacks go on through it.
. "$(dirname "$0")/record.sh"

for flags in '-fPIE -pie' '-fno-pie -no-pie' '-fcf-protection -Wl,-z,now'; do
	title="every instruction of _init, _fini and crtbegin.o has a whole stack ($flags)"
	[ "$(uname -m)" = x86_64 ] || { skip "$title" 'the subject single-steps, as only x86-64 can' && continue; }
	check "$title" '
		cc -O2 -fno-omit-frame-pointer $flags -o stepper "$T/subjects/start-files.c" && steps=$(ipp -mp -o out.gz ./stepper) &&
		between 40 2000 "$steps" && same "$steps 0" \
			"$(sum out.gz MEM_TOTAL "^_start;.*;main;step_through;.*on_step$") $(sum out.gz MEM_TOTAL broken)"
	'
done
finish
