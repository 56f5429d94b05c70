#!/bin/sh
# Input as people have it, damaged input, limits, and what a failure leaves behind.
# tags: background sanitized
. "$(dirname "$0")/dumps.sh"

dump "$CPU" 'main 10' 'main;solve 171' >good
GOOD=$(lines 'main 10' 'main;solve 171')
HEAD='P=(ID=1 N=(app) T=0.005000)'
MAIN='C1 FN0=(F0=(/opt/none/app)+100 N=(main))+4'
seq 20000 | sed 's/.*/main;f& 1/' >stacks
dump "$CPU" "$(head -n 4000 stacks)" >long
gzip <long >long.gz

# bad PATTERN LINE...: an igprof dump with these lines after the header and main is refused.
bad() {
	bad_pattern=$1
	shift
	lines "$HEAD" "$MAIN V0=(PERF_TICKS):(1,1,1)" "$@" >bad.pp && refused 1 "bad.pp: line 3: .*$bad_pattern" bad.pp
}

check 'gzip and bzip2 are recognised by content, from a file or standard input' '
	gzip <good >a.txt && bzip2 <good >b.gz && folds_to "$GOOD" a.txt && folds_to "$GOOD" b.gz &&
	folds_to "$GOOD" - <a.txt && bzip2 <good | folds_to "$GOOD"
'
check 'compressed members, and whole dumps, may follow one another' '
	for pack in gzip bzip2; do
		{ head -c 99 good | $pack && tail -c +100 good | $pack && head -c 512 /dev/zero; } | folds_to "$GOOD" - || exit
	done && cat a.txt a.txt | folds_to "$(lines "main 20" "main;solve 342")" - &&
	{ cat a.txt && echo more; } | folds_to "$GOOD" - 2>err && grep "follows the compressed data" err
'
check 'the header of a member may lie across the end of a buffer' '
	for cut in 5 13 17 21; do
		head -c 99 good | gzip >split && truncate -s $((65536 - cut)) split &&
		printf "\37\213\10\30\0\0\0\0\0\3a name\0a comment\0" >>split && tail -c +100 good | gzip | tail -c +11 >>split &&
		folds_to "$GOOD" split || exit
	done
'
check 'line ends, blanks, a byte order mark and the case of digits do not matter' '
	sed "s/\$/\r/" good | folds_to "$GOOD" && tr "\n" "\r" <good | folds_to "$GOOD" &&
	head -c -1 good | folds_to "$GOOD" && sed "s/\$/ \t\n/" good | folds_to "$GOOD" &&
	{ printf "\357\273\277" && cat good; } | folds_to "$GOOD" && sed s/ab,ab,ab/AB,AB,AB/ good | folds_to "$GOOD"
'
check 'any file name will do' '
	for name in "a b;\$(touch x).gz" "-r" "file:x?mode=memory" "$(printf "new\nline\377")"; do
		cp a.txt "./$name" && folds_to "$GOOD" -- "$name" && rm -- "$name" &&
		ipp-analyse --db "$name" good && selects 181 "./$name" "SELECT total_count FROM summary" || exit
	done
'
check "igprof's decimal form is read, with parentheses in paths, and percent signs as they are" '
	lines "P=(ID=1x N=(a (b)) T=0,010000)" "C1 FN0=(F0=(/lib.so (deleted))+16 N=(@?0x10))+0" \
		"C2 FN5=(F1=()+0 N=(@?(nil)))+0" "C3 FN6=(F0+20 N=(a%41))+1 V0=(PERF_TICKS):(10,10,10)" >old &&
	folds_to "@{lib.so (deleted)+0x10};@?(nil);a%41 10" old && ipp-analyse old | grep -F " 0.10  a%41"
'
check 'a line may hold any number of leak records' '
	{ echo "$HEAD" && printf %s "$MAIN V0=(MEM_LIVE):(1,7,7)" && yes ";LK=(0x7f0012345678,64)" | head -n 500000 | tr -d "\n" &&
		echo " V1=(MEM_TOTAL):(1,9,9)"; } >leaky && folds_to "main 9" -r MEM_TOTAL leaky
'
check 'any bytes in a name or a path stay text in every format' '
	name="a%27%29%3b%20DROP%20TABLE%20files%3b--%22%5c%0a.quit%0d%1b%c3%a9%ff%25s" &&
	dump "$CPU" "main;$name@/$name 5" >odd &&
	folds_to "$(printf "main;a\047): DROP TABLE files:--\"\\\\\\\\x0a.quit\\\\x0d\\\\x1b\303\251\377%%s 5")" odd &&
	same "$(ipp-analyse -l good | wc -l)" "$(ipp-analyse -l odd | wc -l | awk "{ print \$1 + 1 }")" &&
	ipp-analyse --merge odd >odd.merged && ipp-analyse --json odd.merged >odd.json &&
	ipp-analyse --db 1.db odd && ipp-analyse --sqlite odd | sqlite3 -bail 2.db &&
	ipp-analyse --sqlite --igprof odd | tr "\047\"" "_\047" | sqlite3 -bail 3.db && python3 -c "if True:
		import json, sqlite3
		name = \"a\x27); DROP TABLE files;--\x22\x5c\n.quit\r\x1b\xe9\x5cxff%s\"
		report = json.load(open(\"odd.json\", encoding=\"utf-8\"))
		assert report[\"symbols\"][2] == name and report[\"files\"][2] == \"/\" + name
		for db in \"1.db\", \"2.db\", \"3.db\":
			rows = sqlite3.connect(db).execute(\"SELECT s.name, f.name FROM symbols s JOIN files f ON f.id = filename_id\")
			assert (name, \"/\" + name) in list(rows), db"
'
check 'a name of 200,000 bytes survives SQL without quotes' '
	lines "$HEAD" "C1 FN0=(F0=(/a)+1 N=($(head -c 200000 /dev/zero | tr "\0" x)))+0 V0=(PERF_TICKS):(1,1,1)" >wide &&
	ipp-analyse --igprof --sqlite wide | sqlite3 -bail wide.db && selects 200000 wide.db "SELECT max(length(name)) FROM symbols"
'
check 'a foreign, empty or missing file is refused by name' '
	echo hello >foreign && refused 1 "foreign: line 1: not a dump" good foreign && : >empty && refused 1 "empty: .*empty" empty &&
	refused 1 "nowhere: cannot open" nowhere && mkdir bare && refused 1 "is a folder" bare && refused 1 "sh: line 1: not a.* dump" /bin/sh &&
	printf "\3757zXZ\0" >packed && refused 1 "xz.*unpack" packed && iconv -t UTF-16 good >utf && refused 1 UTF-16 utf
'
check 'each kind of damage is named, with its line' '
	bad "at column 7" "C2 FN0-4" && bad "depth 3 has no parent" "C3 FN0+4" && bad "depth 0" "C0 FN0+4" &&
	bad "FN id is used before" "C2 FN1+4" && bad "F id is used before" "C2 FN1=(F1+1 N=(f))+0" &&
	bad "V id is used before" "C2 FN0+4 V1:(1,1,1)" && bad "FN id is defined twice" "$MAIN" &&
	bad "far out of sequence" "C2 FN999999999=(F0+1 N=(f))+0" && bad "64 bits" "C2 FN0+99999999999999999999" &&
	bad "too large" "C2 FN0+4 V0:(1,9999999999999999,1)" && bad "too large" "C2 FN0+4 V0:(9000000000000000000,1,1)" &&
	bad "end of the line" "C2 FN0+4 V0:(1,1,1)x"
'
check 'a period that is too long for the header of a dump survives a merge' '
	dump "!counter=name=PERF_TICKS,unit=nanoseconds,period=2000000000000000" "main 3" >ages &&
	ipp-analyse --merge -o ages.gz ages && ipp-analyse --db ages.db ages.gz &&
	selects "3|2000000000000000" ages.db "SELECT value, period FROM ipp_values, ipp_counters"
'
check 'compressed data that is corrupt in its last bytes is refused' '
	printf "\37\213\10\0\0\0\37b77bced2af1\0207\4node\336\311\1\325\267\356\323\377\231~\1" >spoilt &&
	refused 1 "spoilt: .*the gzip data" spoilt
'
check 'a dump that is cut anywhere is refused' '
	for size in $(seq 1 13 $(($(wc -c <good) - 2))); do
		head -c "$size" good >part && refused 1 "part: line [0-9]" part || exit
	done && head -n -1 good >part && refused 1 "truncated" part &&
	head -c -4 a.txt >part && refused 1 "part: line .*truncated.*gzip" part &&
	head -c -4 b.gz >part && refused 1 "part: line .*truncated.*bzip2" part
'
check 'a wrong checksum is refused' '
	{ head -c -8 a.txt && printf 1234 && tail -c 4 a.txt; } >flipped && refused 1 "flipped: .*corrupt" flipped
'
check '--salvage reports the readable part, and says so' '
	head -c $(($(wc -c <long.gz) / 2)) long.gz >half.gz && ipp-analyse --salvage --folded half.gz >out 2>err &&
	between 1500 2500 "$(wc -l <out)" && grep "part of half.gz was salvaged.*truncated" err &&
	ipp-analyse --salvage --merge half.gz | ipp-analyse | grep "^Note: .*salvaged" &&
	refused 1 "not a dump" --salvage foreign
'
check 'a newer format is refused, even by --salvage' '
	sed s/format=1/format=2/ good >newer && refused 1 "version 2 needs a newer" --salvage newer
'
check 'a stack of 100,000 frames is read, and a deeper one refused' '
	{ lines "$HEAD" "$MAIN" && seq 2 99999 | sed "s/.*/C& FN0+4/" && echo "C100000 FN0+4 V0=(PERF_TICKS):(3,3,3)"; } >deep &&
	ipp-analyse --merge deep | ipp-analyse --top 1 | grep -Fx "#100000 <spontaneous>" &&
	ipp-analyse --igprof deep | grep -F "main'"'"'100000 [100001]" &&
	echo "C100001 FN0+4" >>deep && refused 1 "deeper than 100000" deep
'
check 'an endless line, and a compression bomb, are refused' '
	{ echo "$HEAD" && yes | tr -d "\n"; } | refused 1 "line 2: .*longer than 4 MiB" - &&
	refused 1 "longer than" /dev/zero &&
	yes ";LK=(0x1,1)" | tr -d "\n" | head -c 11000000 | gzip >member && printf "%s\n%s" "$HEAD" "$MAIN V0=(MEM_LIVE):(1,1,1)" | gzip >bomb &&
	for i in $(seq 100); do cat member; done >>bomb && refused 1 "bomb: .*expands more than 200 times" bomb
'
check 'more than 256 counters are refused' '
	{ lines "$HEAD" "$MAIN" && seq 0 256 | sed "s/.*/C1 FN0+4 V&=(C&):(1,1,1)/"; } >many && refused 1 "line 259: more than 256" many
'
check 'a symbol that would demangle without end stays as it is' '
	symbol=$(python3 -c "print(\"_Z1f1AIiiE\" + \"\".join(\"S_IS%s_S%s_E\" % (c, c) for c in \"0123456789ABCDEFGHIJKLMNOPQRSTUVWXY\"))") &&
	nested=_Z1f$(head -c 16000 /dev/zero | tr "\0" P)i && dump "$CPU" "SYMBOL 1" >template &&
	for name in "$symbol" "$nested"; do sed "s/SYMBOL/$name/" template | folds_to "$name 1" || exit; done
'
check 'neither a very long symbol nor one with very many templates overflows the stack' '
	dump "$CPU" "SYMBOL 1" >template && echo "s/SYMBOL/_Z1f$(head -c 900000 /dev/zero | tr "\0" P)i/" >script &&
	sed -f script template | ipp-analyse --folded >out && same 900008 "$(wc -c <out)" &&
	wide=$(python3 -c "print(\"_Z1fIiEv1AIiiE\" + \"\".join(\"S0_IS%s_S%s_E\" % (c, c) for c in \"123456789AB\") + \"RT_\" * 300)") &&
	sed "s/SYMBOL/$wide/" template | ipp-analyse --folded >out && grep -cE "^($wide|void f<int>\(A<int, int>, .*, int&\)) 1$" out
'
check 'names with the same hash_bytes() are told apart' '
	dump "$CPU" "collidesWYZWZWZZ 1" "azpiwqvuRCosuRCD 2" "collidesWYZWZWZZ;azpiwqvuRCosuRCD 4" | folds_to "$(lines "azpiwqvuRCosuRCD 2" "collidesWYZWZWZZ 1" "collidesWYZWZWZZ;azpiwqvuRCosuRCD 4")"
'
check 'a failed run leaves the output as it was, and no other file' '
	mkdir failing && echo precious >failing/out &&
	for format in "--text -o" "--merge -o" "--sqlite -o" --db; do
		# shellcheck disable=SC2086
		refused 1 truncated $format failing/out good half.gz &&
		(ulimit -f 8 && refused 1 "failing/out: cannot write" $format failing/out long) || exit
	done && same "out precious" "$(ls -A failing) $(cat failing/out)"
'
check 'so does a run that is terminated' '
	mkfifo slow && { exec ipp-analyse -o failing/out slow & } && exec 3>slow && kill $! && exits 143 wait $! &&
	same "out precious" "$(ls -A failing) $(cat failing/out)"
'
check 'SQL that is cut short leaves no table' '
	ipp-analyse --sqlite good | head -n -1 | sqlite3 short.db && selects 0 short.db "SELECT count(*) FROM sqlite_master"
'
check 'an output that cannot be written is an error' '
	refused 1 "nowhere/out: cannot write" -o nowhere/out good && refused 1 "/dev/full: cannot write" -o /dev/full good &&
	exits 1 ipp-analyse good >/dev/full && refused 1 "regular file" --db /dev/null good
'
check 'an output keeps its link and its mode' '
	chmod 640 failing/out && ln -s failing/out link && ipp-analyse --folded -o link good && [ -L link ] &&
	same "640 $GOOD" "$(stat -c %a failing/out) $(cat failing/out)"
'
check 'a report does not replace a dump, but a merged dump may' '
	cp a.txt sum.gz && refused 1 "sum.gz: is a dump" --db sum.gz good && ipp-analyse --merge -o sum.gz sum.gz good &&
	gzip -t sum.gz && folds_to "$(lines "main 20" "main;solve 342")" sum.gz
'
finish
