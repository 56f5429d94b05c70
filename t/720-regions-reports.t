#!/bin/sh
# ipp-analyse --regions and --groups.
# tags: sanitized
. "$(dirname "$0")/regions.sh"
. "$T/mpi.sh"

# one_table TITLE: err has one report of --regions-report, and it has this title.
one_table() {
	cat err && same 1 "$(grep -c ": Regions" err)" && grep -q "^ipp: $1: Regions" err
}

# as_rank RANK ARGUMENT...: records one of four ranks, and adds its messages to err. No claim may be left behind.
as_rank() {
	as_rank_number=$1
	shift
	must env PMI_RANK="$as_rank_number" PMI_SIZE=4 ipp -q --regions-report -o run.gz "$@" 2>>err &&
	for as_rank_dump in run.r"$as_rank_number"*.gz; do
		test ! -e "/tmp/.ipp-$(zcat "$as_rank_dump" 2>/dev/null | sed -n 's/.*[=,]run=\([0-9a-f]*\).*/\1/p' | head -n 1)-4294967296" || return
	done
}

# imported SQL ARGUMENT...: the answer to a query on the table t of --csv, with a blank between rows.
imported() {
	imported_query=$1
	shift
	ipp-analyse --csv "$@" >table.csv && sqlite3 :memory: ".import --csv table.csv t" "$imported_query" 2>&1 | paste -s -d ' '
}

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
	mpi_run openmpi 4 ipp -q --regions-report -o run.gz ./program >real 2>err && one_table "program\[[0-9]*\], MPI rank 0" &&
	ipp-analyse --groups --sort self run.r?.gz >report && cat report && sed -n "/across 4 MPI ranks/,\$p" report >spread &&
	least=$(sed -n "s/^1 //p" real) most=$(sed -n "s/^2 //p" real) &&
	same "1 2" "$(cell 2 assembly <spread) $(cell 5 assembly <spread)" &&
	near "$least" "$(cell 1 assembly <spread)" && near "$most" "$(cell 4 assembly <spread)" &&
	near "($most - $least)" "$(cell 6 assembly <spread)" &&
	same "2 1" "$(cell 2 mpi <spread) $(cell 5 mpi <spread)" && same "0 0" "$(cell 1 io <spread) $(cell 5 io <spread)" &&
	same "4|1|2" "$(imported "SELECT ranks, self_min_rank, self_max_rank FROM t WHERE group_name = '\''assembly'\''" --groups run.r?.gz)" &&
	near "$most" "$(imported "SELECT 1000 * total_max_seconds FROM t WHERE group_name = '\''assembly'\''" --groups run.r?.gz)" &&
	same "1|0|" "$(imported "SELECT hits_baseline, hits, self_max_seconds FROM t WHERE self_max_baseline_rank = 0 AND hits = 0" --groups -b run.r0.gz run.r1.gz)"
'
check '--csv has the tree, the lists and the changes' '
	fresh && regions "$S/regions" nest &&
	same "$(echo "$NEST" | tr "|" " ")" "$(imported "WITH RECURSIVE p(id, path, hits) AS (SELECT id, region, hits FROM t WHERE depth = 0 UNION ALL
		SELECT t.id, path || char(59) || region, t.hits FROM t JOIN p ON parent_id = p.id) SELECT path || char(32) || hits FROM p ORDER BY 1" --regions run.gz)" &&
	same region,id,parent_id,depth,hits,self_seconds,self_percent,self_is_rough,total_seconds,total_percent,total_is_rough "$(head -n 1 table.csv | tr -d "\r")" &&
	same "$(sum run.gz REGION_TIME)" "$(imported "SELECT CAST(round(1e9 * total_seconds) AS INT) FROM t" --regions --limit 1 run.gz)" &&
	same "leaf|20" "$(imported "SELECT region, hits FROM t" --regions --sort hits --limit 1 run.gz)" &&
	mv run.gz old.gz && regions true &&
	same "leaf|0|20|-20|1" "$(imported "SELECT region, hits, hits_baseline, hits_change, 0 + total_change_seconds = -total_baseline_seconds FROM t" \
		--regions --sort hits --limit 1 -b old.gz run.gz)"
'
check '--regions-report prints for the first profiled rank, with a command that sums all' '
	fresh && for rank in 3 0 1; do as_rank $rank "$S/regions" nest || exit; done && one_table "regions\[[0-9]*\], MPI rank 0" &&
	eval "$(sed -n "s/^These are the figures of rank 0 alone. For the sum of all ranks: //p" err)" >report && same 3 "$(cell 1 nest <report)" &&
	fresh && for rank in 0 2 3; do as_rank $rank --ranks 2-3 "$S/regions" nest || exit; done && one_table "regions\[[0-9]*\], MPI rank 2" &&
	fresh && as_rank 0 true && as_rank 1 "$S/regions" nest && one_table "true\[[0-9]*\], MPI rank 0" && grep "none was entered" err &&
	grep -F "ipp-analyse --regions run.r*.gz" err
'
check 'and once, among scripts, children and forks' '
	fresh && as_rank 0 sh -c "$S/regions nest; $S/regions labels; true" && one_table "regions\[[0-9]*\], MPI rank 0" && grep -w leaf err &&
	fresh && as_rank 0 -t regions sh -c "$S/regions nest; true" && one_table "regions\[[0-9]*\], MPI rank 0" &&
	fresh && printf "%s\n" "#include <lib/ipp.h>" "#include <stdlib.h>" "#include <unistd.h>" \
		"int main(int argc, char **argv) { IPP_FUNC() if (!fork()) { IPP_BEGIN(child) IPP_END() return 0; } return system(argv[1]); }" >parent.c &&
	gcc -I"$TOP" -o parent parent.c && as_rank 0 ./parent "$S/regions nest" && one_table "parent\[[0-9]*\], MPI rank 0"
'
check 'and once for several programs under a launcher that is itself profiled' '
	fresh && ipp -q --regions-report -o run.gz $(mpi_launcher mpich 1) "$S/regions" nest : -n 2 "$S/regions" labels 2>err &&
	one_table "regions\[[0-9]*\], MPI rank 0" && grep -w leaf err
'
finish
