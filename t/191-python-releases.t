#!/bin/sh
# What t/190 checks, for every release of Python, and a soak of each at 10 kHz.
. "$(dirname "$0")/python.sh"

PYTHONS=$BUILD/foreign/pythons

if [ -n "${IPP_TEST_FULL:-}" ] && ! command -v micromamba >/dev/null; then
	skip 'the releases of Python' 'they need micromamba'
	finish
	exit
fi

for release in ${RELEASES:-3.8 3.9 3.10 3.11 3.12 3.13 3.14 3.13t 3.14t}; do
	PYTHON=$PYTHONS/$release/bin/python
	check_full "Python $release" '
		"$T/foreign.sh" pythons "$PYTHONS" && for step in stacks_are_those_of_tracebacks lines_are_right_in_a_long_module \
			reused_code_has_its_own_name time_is_shared_as_it_was_spent blocked_threads_have_their_frames \
			other_modes_and_children_have_them deep_stacks_keep_their_ends small_objects_are_counted \
			arenas_are_counted_or_said_to_be_missing calls_through_a_host_are_in_order a_lost_state_does_no_harm \
			"survives_soak ${SOAK_SECONDS:-2} -pp" "survives_soak ${SOAK_SECONDS:-2} -pr" "survives_soak ${SOAK_SECONDS:-2} --python-heap"; do
			echo "$step" && fresh && $step >log || exit
		done
	'
done
check_full 'a release before 3.8 keeps its native stack, and the report says so' '
	PYTHON=$PYTHONS/3.7/bin/python && plays -mp objects && between 3e6 1e7 "$(sum out.gz MEM_PEAK _PyEval_EvalFrameDefault)" &&
	grep "lack the functions of Python 3.7" "$SCRATCH/notes"
'
check_full 'from 3.12 on, a second start of the interpreter drops the wrappers of its allocators, and the report says so' '
	PYTHON=$PYTHONS/3.12/bin/python && hosts -mp restarts && same 222222 "$(sum out.gz MEM_TOTAL "$THROUGH_HOST")" &&
	grep "started anew" "$SCRATCH/notes"
'
check_full 'under PYTHONMALLOC=mimalloc the large objects count, and the small ones with --python-heap' '
	PYTHON=$PYTHONS/3.13/bin/python && export PYTHONMALLOC=mimalloc && arenas_are_counted_or_said_to_be_missing &&
	small_objects_are_counted
'
check_full 'without their source, the methods of 3.10 keep their plain names, with a note' '
	cp "$T/python/shapes.py" moved.py && ipp -q -mp -o out.gz "$PYTHONS/3.10/bin/python" moved.py >/dev/null &&
	ipp-analyse --merge -o merged.gz out.gz && rm moved.py && between 1e6 9e6 "$(sum out.gz MEM_TOTAL ";main;run;probe")" &&
	grep "from the source, but .*moved.py is missing" "$SCRATCH/notes" && between 1e6 2e6 "$(sum merged.gz MEM_TOTAL ";main;Vertex.run;probe")"
'
check_full 'a program that has the interpreter built in keeps its own functions' '
	PYTHON=/usr/bin/python3 && build_host -rdynamic -no-pie -Wl,--whole-archive "$(ask "config(\"LIBPL\") + \"/\" + config(\"LIBRARY\")")" \
		-Wl,--no-whole-archive $(ask "config(\"MODLIBS\").replace(\"Modules/\", \"-L\")") -lm && ipp -q -mp -o out.gz ./embeds "" once &&
	same 111111 "$(sum out.gz MEM_TOTAL "main;host_runs_python;.*outer;.*host_calls_back;.*inner;.*host_allocates$")" &&
	same 0 "$(sum out.gz MEM_TOTAL "_PyEval.*host_allocates$")"
'
check_full 'code under ever new names stops at a limit, which the report states' '
	PYTHON=/usr/bin/python3 && plays -mp reuses 17000 && between 1e8 1e12 "$(sum out.gz MEM_TOTAL ";reuses;.other Python code.")" &&
	grep "over 16384 lines that are in no file" "$SCRATCH/notes"
'
finish
