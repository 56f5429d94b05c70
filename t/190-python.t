#!/bin/sh
# Python's functions in the native stack, with the system's interpreter. 191 has the other releases.
. "$(dirname "$0")/python.sh"

check 'names and lines are those of tracebacks, at every kind of place' stacks_are_those_of_tracebacks
check 'also in a long module, whose relative name is made absolute' lines_are_right_in_a_long_module
check 'code that takes the place of other code has its own name' reused_code_has_its_own_name
check 'time goes to the functions that spent it, and to the collector' time_is_shared_as_it_was_spent
check 'blocked threads have their frames, and the wait for the GIL is named' blocked_threads_have_their_frames
check 'so have descriptors, mappings and forked children' 'fresh && other_modes_and_children_have_them'
check 'a very deep stack keeps its two ends' deep_stacks_keep_their_ends
check '--python-heap counts small objects, and large ones once' small_objects_are_counted
check 'also after the interpreter has set its allocators anew' '
	export PYTHONMALLOC=pymalloc && small_objects_are_counted && export PYTHONMALLOC=malloc && small_objects_are_counted
'
check 'and by sampling' '
	plays "--python-heap --sample-heap 16K" objects && between 9e6 13.5e6 "$(sum out.gz MEM_PEAK ";pairs$")" &&
	between 2.9e6 3.1e6 "$(sum out.gz MEM_PEAK ";large$")"
'
check 'without it their arenas count, and a note names the option' arenas_are_counted_or_said_to_be_missing
check 'also if Python has been told to ignore PYTHONMALLOC' '
	for allocator in malloc mimalloc; do
		PYTHONMALLOC=$allocator must ipp -q -mp -o out.gz "$PYTHON" -EB "$T/python/scenes.py" objects &&
		between 11e6 15e6 "$(sum out.gz MEM_PEAK ";pairs$")" && grep "as whole arenas" "$SCRATCH/notes" &&
		between 3000000 3000200 "$(sum out.gz MEM_PEAK ";large$")" || exit
	done
'
check 'calls from a C++ host into Python and back are in order' calls_through_a_host_are_in_order
check 'the host may unload Python, and load it again' '
	same unloaded "$(hosts "-pp -mp --frequency 4000" reloads)" && same 333333 "$(sum out.gz MEM_TOTAL "$THROUGH_HOST")"
'
check 'a state that points nowhere does no harm, even with the faults blocked' a_lost_state_does_no_harm
check 'nor do threads, generators, short-lived code, forks, subinterpreters and finalisation' 'fresh && survives_soak 0.5 "-pr --python-heap"'
check 'neither memory nor the dump grows with the length of a run' '
	short=$(plays -mp repeats 1000) && lines=$(zgrep -vc heap-point out.gz) && long=$(plays -mp repeats 15000) &&
	between -1000 1000 $((long - short)) && between -50 50 $(($(zgrep -vc heap-point out.gz) - lines))
'
check '--no-python and --igprof leave the interpreter alone' '
	for option in --no-python --igprof; do
		plays "-mp -z $option" objects && exits 1 zgrep -q kind=python out.gz && between 0 1e7 "$(sum out.gz MEM_PEAK)" &&
		between 3e6 1e7 "$(sum out.gz MEM_PEAK _PyEval_EvalFrameDefault)" && exits 2 ipp --python-heap $option true || exit
	done
'
check 'a release that is not known, or is not what it says, keeps its native stack with a warning' '
	for version in "3.99.0:knows the releases" "2.7.18:knows the releases" "3.11.1:not those of that release" "3.13.1:not those of that release"; do
		echo "void *malloc(unsigned long); void *PyCode_Type[99], *_PyRuntime[99]; const char *Py_GetVersion(void) { return \"${version%:*} (x)\"; }
			void _PyEval_EvalFrameDefault(void) { malloc(77); } int main(void) { _PyEval_EvalFrameDefault(); }" | cc -w -rdynamic -o false -xc - &&
		ipp -q -mp -o out.gz ./false 2>/dev/null && same 77 "$(sum out.gz MEM_TOTAL "main;_PyEval_EvalFrameDefault$")" &&
		grep "lack the functions of Python ${version%:*},.*${version#*:}" "$SCRATCH/notes" && grep "lacks Python.s objects" "$SCRATCH/notes" || exit
	done
'
finish
