#!/bin/sh
# ipp-analyse --csv: the columns of each report, which are a released interface, and their figures.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"

# table ARGUMENT...: the CSV with plain line ends. The notes are left in `notes`.
table() {
	ipp-analyse --csv "$@" >table.csv 2>notes && tr -d '\r' <table.csv
}

# picks COLUMNS ARGUMENT...: those columns as SQLite imports them, with a blank between rows. It must not complain.
picks() {
	picks_columns=$1
	shift
	table "$@" >/dev/null && sqlite3 :memory: ".import --csv table.csv t" "SELECT $picks_columns FROM t" 2>&1 | paste -s -d ' '
}

# rank RANK SIZE LINE...
rank() {
	rank_process="!process=run=$1,host=h,pid=$((100 + $1)),start-ns=1,mpi-rank=$1,mpi-size=$2"
	shift 2
	dump "$rank_process" "$@"
}

dump "$CPU" "!warning=mind%20this" "main;a 6000" "main;b 1000" "main;b;a 1000" >new
dump "$CPU" "main;a 7000" "main;b 1001" "main;gone 999" >old
dump "$HEAP" "!labels=thread=1" "main;a 2,4096 2,2048 2,4096" "main;b;a 1,10 1,10 1,10" "!labels=thread=2" "main;c 3,30 3,10 1,7" >heap
for number in 0 1; do
	rank $number 2 "$CPU" "main;work $((1000 + 2000 * number))" "main;MPI_Barrier@/lib/libmpi.so $((2000 - 2000 * number))" >r$number
done

check 'alone it is --flat, with CRLF, in seconds, and with the notes on standard error' '
	same "$(lines function,self_seconds,self_percent,total_seconds,total_percent,object_path a,35,87.5,35,87.5,/opt/none/app \
		b,5,12.5,10,25,/opt/none/app main,0,0,40,100,/opt/none/app)" "$(table new)" && same 4 "$(grep -c "$(printf "\r")\$" table.csv)" &&
	grep -i "^ipp-analyse: warning: .*mind" notes && ipp-analyse --flat --csv new 2>&1 | grep -i "^ipp-analyse: warning: .*mind" &&
	same "main b" "$(picks function --sort total --ignore gone --hide "^a" --limit 2 new)"
'
check 'a comparison has both sides, the change and whether that is noise' '
	same "gone|0|4.995|-4.995|-12.4875|0 b|5|5.005|-0.005|-0.0125|1 main|0|0|0|0|0" "$(picks "function, self_seconds,
		self_baseline_seconds, self_change_seconds, self_change_percent, self_is_noise" -b old new)" &&
	same "-100" "$(picks self_change_percent -D -b old --limit 1 new)" && same "" "$(picks self_change_percent -D -b new --limit 1 old)"
'
check 'each key of --by is a column' '
	same "#1|a|4106|3 #2|c|30|3" "$(picks "thread, function, self_bytes, events" --by thread,function -c --limit 2 heap)"
'
check 'names stay text and figures equal those of --flat, for Python and for SQLite' '
	python3 "$T/unit/analyse-csv.py" 1
'
check 'a report that is no table refuses' '
	for format in --text --summary --tree --json --flame --folded --interactive; do
		refused 2 "$format is no table; --csv applies to.* --flat" --csv $format new || exit
	done
'
check '--top and --leaks have a row for each stack, and --leaks --by one for each sum' '
	same "$(lines function,self_seconds,self_percent,stack "a,30,75,\"a <- main\"" "b,5,12.5,\"b <- main\"")" "$(table --top 2 new)" &&
	same "a|app" "$(picks "function, object" --top 1 --by function,object new)" &&
	same "#1|4096" "$(picks "thread, self_bytes" --top 1 --by thread heap)" &&
	same "$(lines function,source_path,line_number,leaked_bytes,blocks,stack \
		"a,,,4096,2,\"a in /opt/none/app <- main in /opt/none/app\"")" "$(table --leaks --limit 1 heap)" &&
	same "$(lines thread,function,leaked_bytes,blocks "#1,a,4106,3" "#2,c,7,1")" "$(table --leaks --by thread,function heap)" &&
	same function,source_path,line_number,leaked_bytes,blocks,stack "$(table --leaks -b heap heap)"
'
check '--imbalance is one table' '
	same "$(lines part,function,saving_seconds,min_seconds,mean_seconds,max_seconds,min_member,max_member,member_kind,members,saving_is_noise,object_path \
		"summary,[total],0,15,15,15,0,0,rank,2,0," "summary,[computing],5,5,10,15,0,1,rank,2,0," "summary,\"[in MPI]\",5,0,5,10,1,0,rank,2,0," \
		self,work,5,5,10,15,0,1,rank,2,0,/opt/none/app mpi,MPI_Barrier,5,0,5,10,1,0,rank,2,0,/lib/libmpi.so)" "$(table --imbalance r0 r1)" &&
	same "5|0|5" "$(picks "saving_seconds, saving_baseline_seconds, saving_change_seconds" --imbalance -b r0 r0 r1 | cut -d " " -f 2)" &&
	rank 1 2 "$CPU" "$(seq -f "main;f%g 1" 30)" >many &&
	same 31 "$(picks "sum(part = '\''self'\'')" --imbalance r0 many)"
'
check '--imbalance refuses the keys that it would ignore' '
	refused 2 "host or path does not apply" --imbalance --csv --by host r0 r1 && refused 2 "host or path" --imbalance --by path r0 r1
'
check 'some of the ranks of a large job have the columns of --flat' '
	mkdir job && for number in $(seq 0 69); do rank $number 70 "$CPU" "main;work $((number + 1))" >job/run.r$number.gz; done &&
	ipp-analyse --merge -o job.gz job && same "$(table --ranks 3 job/run.r3.gz)" "$(table --ranks 3 job.gz)" && grep "^work,0.02,100," table.csv
'
check '--list has the lines that cost something' '
	lines "#include <stdlib.h>" "int main(void) {" "	return" "	-!malloc(77); }" >one.c && gcc -g -fno-builtin -o one one.c &&
	ipp -q -mp -o out.gz ./one && same "$(lines function,source_path,line_number,self_bytes,self_percent,total_bytes,total_percent,code,object_path \
		"main,$PWD/one.c,4,77,100,77,100,\"'\''-!malloc(77); }\",$PWD/one")" "$(table --list "^main\$" out.gz)"
'
check '--timeline has a row for each stretch' '
	python3 "$T/unit/analyse-times.py" scene three >three &&
	same "0|0.2|1.0|setup 0.2|7.0|1.0|loop 7|10.0|1.0|output" "$(picks "from_seconds, round(to_seconds, 3), round(cores, 1), mark" --timeline three)" &&
	same from_seconds,to_seconds,total_seconds,cores,heap_bytes,resident_bytes,mark,mark_percent,top1,top1_percent,top2,top2_percent,top3,top3_percent \
		"$(table --timeline three | head -n 1)" && same 6.8 "$(picks total_seconds --timeline three | cut -d " " -f 2)"
'
check '--stacks has a row for each group of threads' '
	python3 "$T/unit/analyse-times.py" job hung 70 &&
	same "load_table|1|thread 1 of rank 17|0|1" "$(picks "function, threads, who, is_spread, stack LIKE '\''load_table%<- main%'\''" --stacks --limit 1 hung)"
'
check '--summary shows the steps of a very deep path at which cost leaves it, and counts the others' '
	lines "$(seq -s ";" -f f%g 90000) 1000" "$(seq -s ";" -f f%g 3) 50" "$(seq -s ";" -f f%g 7) 20" >deep &&
	same "$(lines "(2 more) > f3" "(3 more) > f7" "(89985 more) > f89993" && seq -f f%g 89994 90000)" \
		"$(ipp-analyse --summary deep | sed "1,/^Hottest path/d; s/.*%  //")"
'
check '--tree starts its indentation anew in a very deep stack, and only there' '
	echo "$(seq -s ";" -f f%g 20000) 1" >deep && ipp-analyse --tree deep >tree && between 1000000 2000000 "$(wc -c <tree)" &&
	grep -qx " \{1998\} |f1000" tree && grep -Fx "[1001]  |f1001" tree && grep -Fx "[1002]    |f1002" tree && same 20000 "$(grep -c "f[0-9]*\$" tree)"
'
check 'a very deep leak refers to an earlier one for the callers that they share' '
	deep=$(seq -s ";" -f f%g 1001) && dump "$HEAP" "$deep;a 1 1 9" "$deep;b 1 1 8" "f1;f2;c 1 1 7" >deep && ipp-analyse --leaks --by function deep >report &&
	same "$(lines "#0 b" "#1 f1001" "(its callers are those of #1 in leak 1)" "#0 c" "#1 f2" "#2 f1")" "$(sed "1,/^## Leak 2/d; /^##/d; /^\$/d" report)" &&
	grep -Fx "#1001 f1" report && ipp-analyse --leaks --csv deep | sed -n 3p |
		grep "b in /opt/none/app <- f1001 in /opt/none/app <- (its callers are those of #1 in leak 1)"
'
finish
