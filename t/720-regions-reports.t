#!/bin/sh
# ipp-analyse --regions and --groups.
# tags: sanitized
. "$(dirname "$0")/regions.sh"
. "$T/mpi.sh"

check 'trees, lists, groups and spreads equal a model on random dumps, merged or not' '
	fresh && python3 "$T/unit/regions-model.py"
'
check '--limit and --min-percent say what they leave out' '
	fresh && regions "$S/regions" names && ipp-analyse --regions --sort hits --limit 1 run.gz >list &&
	same 3000 "$(cell 1 leaf <list)" && grep -x "1003 rows are left out." list &&
	regions "$S/regions" times && ipp-analyse --regions --min-percent 99 run.gz | grep -x "1 row is left out."
'
check 'an unknown root, and what makes no sense, are refused' '
	fresh && regions "$S/regions" nest && exits 1 ipp-analyse --regions --root nes run.gz 2>err && grep "called nes;" err &&
	exits 1 ipp-analyse --groups --sort hits run.gz 2>err && grep "self or total" err &&
	exits 2 ipp-analyse --regions --by thread run.gz 2>err && grep -e "--by does not apply" err
'
check 'a program without regions, or without groups, is said to have none' '
	fresh && regions true && ipp-analyse --regions run.gz | grep "none was entered" &&
	regions "$S/regions" labels && ipp-analyse --groups run.gz | grep "No region is in a group"
'
check 'the other reports and the database take regions as they are' '
	fresh && regions "$S/regions" nest && same "20 20" "$(row run.gz REGION_HITS leaf)" &&
	same "small amg" "$(query run.gz REGION_TIME "SELECT DISTINCT group_names FROM ipp_frames WHERE group_names LIKE \"small%\"")" &&
	regions "$S/regions" times && # leaf is empty, so it may have no time at all
	for format in --text --flat --summary --flame --json "--list inner"; do
		(cd "$TOP" && ipp-analyse $format "$OLDPWD/run.gz") >report && grep -w inner report >/dev/null || exit
	done
'
check 'four ranks show the planted imbalance' '
	fresh && mpi_cc openmpi -I"$TOP" -o program "$T/subjects/regions-mpi.c" &&
	mpi_run openmpi 4 ipp -q --regions-report -o run.gz ./program >real 2>err && same 4 "$(grep -c "MPI rank [0-3]: Regions" err)" &&
	ipp-analyse --groups --sort self run.r?.gz >report && cat report && sed -n "/across 4 MPI ranks/,\$p" report >spread &&
	least=$(sed -n "s/^1 //p" real) most=$(sed -n "s/^2 //p" real) &&
	same "1 2" "$(cell 2 assembly <spread) $(cell 5 assembly <spread)" &&
	near "$least" "$(cell 1 assembly <spread)" && near "$most" "$(cell 4 assembly <spread)" &&
	near "($most - $least)" "$(cell 6 assembly <spread)" &&
	same "2 1" "$(cell 2 mpi <spread) $(cell 5 mpi <spread)" && same "0 0" "$(cell 1 io <spread) $(cell 5 io <spread)"
'
finish
