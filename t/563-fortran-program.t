#!/bin/sh
# Fortran's main program goes by the name in its PROGRAM statement as well as by MAIN__.
# tags: background
. "$(dirname "$0")/dumps.sh"

# profile STATEMENT FLAG...: no file's path has the program's name, since patterns match paths too.
profile() {
	lines "$1" "real, allocatable, volatile :: cells(:)" "allocate(cells(1000))" "end" >a.f90 && shift &&
		gfortran -o a a.f90 "$@" && ipp -q -mp -o run.gz ./a
}

# cells ARGUMENT...: the stack of the array.
cells() {
	ipp-analyse --folded "$@" 2>err | sed -n 's/.*;main\(.*\) 4000$/main\1/p'
}

check 'both names select it, and it is shown as MAIN__' '
	profile "program Weather" -g && same "main;MAIN__" "$(cells --focus "^weather$" run.gz)" && exits 1 grep MAIN__ err &&
	same "main;MAIN__" "$(cells --focus "^MAIN__$" run.gz)" && same main "$(cells --hide weather run.gz)" &&
	ipp-analyse --list "^weather$" run.gz | grep "allocate(cells"
'
check 'a report for the terminal gives the name, also from a merged dump without the binary' '
	ipp-analyse --flat run.gz | grep -x "Note: MAIN__ is the Fortran program weather." &&
	ipp-analyse --merge -o merged.gz run.gz && rm a && ipp-analyse --flat merged.gz | grep "program weather"
'
check 'and so do the notes of a database' '
	ipp-analyse --db run.db merged.gz && sqlite3 run.db "SELECT text FROM ipp_notes" | grep -x "MAIN__ is the Fortran program weather."
'
check 'the report gives it after link-time optimisation' '
	profile "program weather" -g -flto && ipp-analyse --flat run.gz | grep "program weather"
'
check 'a program without a name has no note' '
	profile "" -g && ipp-analyse --flat run.gz >out && grep MAIN__ out && exits 1 grep "Fortran program" out
'
finish
