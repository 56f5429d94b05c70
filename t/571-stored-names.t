#!/bin/sh
# A dump names its functions without its binaries, and a binary without a build id is recognised by its content.
# tags: background
. "$(dirname "$0")/dumps.sh"

# The table of the large program has 40,000 symbols, which is more than a short process may read.
seq 40000 | sed 's/.*/filler&:/' >filler.s && echo '.section .note.GNU-stack,"",%progbits' >>filler.s &&
	cp "$T/subjects/stored-names.c" a.c && cp a.c b.c && gcc -g -I"$TOP" -c a.c && gcc -g -fPIC -DSECOND -c b.c &&
	gcc -o app a.o b.o -ldl && gcc -o large a.o b.o filler.s -ldl && gcc -Wl,--build-id=none -o plain a.o b.o -ldl &&
	gcc -shared -o libsecond.so b.o || exit 1

# gone PROGRAM ARGUMENT...: profiles a copy of the program, called run, into out.gz, and removes the copy.
gone() {
	cp "$1" run && shift && ipp -q -mp -o out.gz ./run "$@" && rm -f run
}

# gone_soon PROGRAM: like gone, but a run that a busy machine has held up for 100 ms is repeated.
gone_soon() {
	for _ in $(seq 500); do
		gone "$1" && [ "$(zcat out.gz | sed -n 's/.*duration-ns=\([0-9]*\).*/\1/p')" -lt 100000000 ] && return
	done
	return 1
}

# owner SIZE ARGUMENT...: the function that allocated SIZE bytes, or ? if it has no name. The notes go to err.
owner() {
	owner_size=$1
	shift
	ipp-analyse --folded "$@" 2>err | sed -n "s/.*;//; s/^@{[^}]*}/?/; s/ $owner_size\$//p"
}

# as_rank RANK PROGRAM OPTION...: profiles the program as that rank of 10,000.
as_rank() (
	export OMPI_COMM_WORLD_RANK="$1" OMPI_COMM_WORLD_SIZE=10000
	as_rank_program=$2
	shift 2
	ipp -q -mp -o "rank$OMPI_COMM_WORLD_RANK-%%.gz" "$@" "$as_rank_program" && mv "rank$OMPI_COMM_WORLD_RANK-"*.gz "rank$OMPI_COMM_WORLD_RANK"
)

# patch_at FILE OFFSET BYTES: the bytes are spelled as for printf's %b.
patch_at() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# header_of FILE SECTION: the offset of the section's header.
header_of() {
	echo $(($(readelf -h "$1" | sed -n 's/.*Start of section headers: *\([0-9]*\).*/\1/p') +
		64 * $(readelf -SW "$1" | sed -n "s/.*\[ *\([0-9]*\)\] $2 .*/\1/p")))
}

check 'without the binary, the stacks have the names that they have with it' '
	cp app run && ipp -q -mp -o out.gz ./run second && ipp-analyse --folded out.gz >with && grep ";main;hidden 1001" with &&
	grep ";second;twin \[b.c\] 1003" with && rm run && folds_to "$(cat with)" out.gz 2>err && grep "run is missing.*for it\.$" err &&
	cp large run && folds_to "$(cat with)" out.gz 2>err && grep "has changed" err && strip -o run app && folds_to "$(cat with)" out.gz
'
check 'a static function keeps its source file even if its namesake never ran' '
	gone app && same "twin [a.c]" "$(owner 1002 out.gz)"
'
check 'a run can be compared with one of a build that is gone' '
	gone app && mv out.gz before.gz && cp plain run && ipp -q -mp -o out.gz ./run second &&
	same "twin [b.c]" "$(squeezed --flat -D -b before.gz out.gz | sed -n "s/^+1.003B .* new //p")" && ! grep -e hidden -e "a\.c" squeezed.out
'
check 'a merge keeps the names, and a binary that turns up later still adds the lines' '
	gone app && ipp-analyse --merge -o merged out.gz && same hidden "$(owner 1001 merged)" &&
	mkdir found && cp app found/run && ipp-analyse --list hidden --symbol-path found merged | grep -F "malloc(1001)"
'
check 'an executable that is removed during the run is still read' '
	gone app remove run && same hidden "$(owner 1001 out.gz)"
'
check 'a forked child stores its own names' '
	mkdir family && cp app run && ipp -q -mp -o family/out.gz ./run snapshot fork && rm run family/out.gz &&
	same in_child "$(for file in family/*; do owner 1004 "$file"; done)"
'
check 'a library that is replaced, cut or removed during the run gives no name, and a note says why' '
	cp libsecond.so libchanging.so && gcc -o user a.o -L. -lchanging -Wl,-rpath,"$PWD" -ldl &&
	sed s/twin/twit/g libsecond.so >renamed.so && patch_at renamed.so $((0x$(readelf -SW renamed.so |
		sed -n "s/.*build-id *NOTE *[0-9a-f]* \([0-9a-f]*\).*/\1/p") + 16)) XXXX && mkfifo pipe &&
	for change in "move renamed.so" cut remove "move pipe"; do
		cp -p libsecond.so libchanging.so && touch -r libsecond.so renamed.so && gone user second $change libchanging.so &&
		rm -f libchanging.so && same "?" "$(owner 1003 out.gz)" && grep "libchanging.so is missing.* could no longer read" err &&
		same hidden "$(owner 1001 out.gz)" || exit
	done
'
check 'a file that is only touched during the run is still read, if its build id vouches for it' '
	cp libsecond.so libchanging.so && gone user second touch run touch libchanging.so && rm libchanging.so &&
	same "hidden twin" "$(owner 1001 out.gz) $(owner 1003 out.gz)" && gone plain touch run && same "?" "$(owner 1001 out.gz)" &&
	cp libsecond.so libchanging.so && sed s/twin/twit/g libsecond.so >rebuilt.so && patch_at rebuilt.so $((0x$(readelf -SW rebuilt.so |
		sed -n "s/.*build-id *NOTE *[0-9a-f]* \([0-9a-f]*\).*/\1/p") + 16)) XXXX &&
	gone user snapshot second move rebuilt.so libchanging.so && rm libchanging.so && same "?" "$(owner 1003 out.gz)"
'
check 'what a snapshot has read is kept for the final dump' '
	cp libsecond.so libchanging.so && gone user second snapshot remove libchanging.so && same twin "$(owner 1003 out.gz)"
'
check 'a damaged table harms neither the program nor the dump' '
	symbols=$(header_of app .symtab) && names=$(header_of app .strtab) &&
	table=$((0x$(readelf -SW app | sed -n "s/.*SYMTAB *[0-9a-f]* \([0-9a-f]*\).*/\1/p"))) &&
	for offset in 44 58 60 $((symbols + 26)) $((symbols + 28)) $((symbols + 34)) $((symbols + 36)) $((symbols + 40)) $((symbols + 56)) \
		$((names + 4)) $((names + 28)) $((names + 36)); do
		cp app damaged && patch_at damaged "$offset" "\377\377" && gone damaged && same "?" "$(owner 1001 out.gz)" || exit
	done &&
	entry=$((table + 24 * $(readelf -sW app | sed -n "s/^ *\([0-9]*\):.* hidden$/\1/p"))) &&
	for offset in 2 14 22; do
		cp app damaged && patch_at damaged $((entry + offset)) "\377\377" && gone damaged && same "?" "$(owner 1001 out.gz)" &&
		same "twin [a.c]" "$(owner 1002 out.gz)" || exit
	done
'
check 'a short process does not read a large table, and a longer one does' '
	gone_soon large && same "?" "$(owner 1001 out.gz)" && grep "would have slowed the process" err &&
	ipp-analyse --merge -o merged out.gz && same "?" "$(owner 1001 merged)" && grep "would have slowed the process" err &&
	mv out.gz short.gz && gone large spin 150 && same hidden "$(owner 1001 out.gz)" && same hidden "$(owner 2002 short.gz out.gz)"
'
check 'so does one that mostly waits' 'gone large sleep 150 && same hidden "$(owner 1001 out.gz)"'
check 'few ranks read, and their names serve the others, however the dumps are merged' '
	cp app run && for rank in 15 16 625 9999; do as_rank $rank ./run || exit; done && as_rank 701 ./run --ranks 700-701 && rm run &&
	for rank in 15 625 701; do same hidden "$(owner 1001 rank$rank)" || exit; done &&
	same "?" "$(owner 2002 rank16 rank9999)" && grep "only a few ranks" err && same hidden "$(owner 2002 --jobs 2 rank16 rank15)" &&
	ipp-analyse --merge -o reader rank15 && ipp-analyse --merge -o others rank16 rank9999 && same hidden "$(owner 3003 others reader)" &&
	ipp-analyse --merge -o in-steps others reader && ipp-analyse --merge -o at-once rank9999 rank16 rank15 && cmp in-steps at-once
'
check 'without a build id, a plain copy is accepted and a file that differs in one byte is refused' '
	gone plain && mkdir home && cp plain home/run && touch -d yesterday home/run &&
	ipp-analyse --list hidden --symbol-path home out.gz | grep -F "malloc(1001)" &&
	ipp-analyse --merge -o merged out.gz && ipp-analyse --list hidden --symbol-path home merged | grep -F "malloc(1001)" &&
	cp -p plain run && ipp -q -mp -o out.gz ./run && sed -i s/hidden/hiddem/ run && touch -r plain run &&
	same hidden "$(owner 1001 out.gz)" && grep "has changed" err
'
check 'the checksum of one rank serves the others' '
	cp plain run && as_rank 0 ./run && as_rank 17 ./run && touch -d yesterday run && same hidden "$(owner 2002 rank17 rank0)" &&
	! grep "has changed" err && same "?" "$(owner 1001 rank17)" && grep "has changed" err
'
check 'two builds with one path, size and time lend each other no names' '
	sed s/hidden/hiddem/ plain >other && chmod +x other && touch -r plain other &&
	for build in plain other; do cp -p $build run && ipp -q -mp -o $build.gz ./run || exit; done && same "?" "$(owner 2002 plain.gz other.gz)"
'
check 'a large file is judged by its head, middle and tail, and by the stored functions' '
	{ cat plain && head -c 1000000 /dev/zero; } >padded && chmod +x padded && cp -p padded run && ipp -q -mp -o out.gz ./run &&
	size=$(wc -c <padded) && same hidden "$(owner 1001 out.gz)" && same "" "$(cat err)" &&
	for offset in 60000 $((size / 2)) $((size - 1)); do
		cp padded run && patch_at run "$offset" x && same hidden "$(owner 1001 out.gz)" && grep "has changed" err || exit
	done &&
	cp padded run && zcat out.gz | sed s/name=hidden/name=moved/ >moved && same moved "$(owner 1001 moved)" && grep "has changed" err
'
check 'a large file with another time is used, with a note that it may be another build' '
	cp -p padded run && ipp -q -mp -o out.gz ./run && for time in tomorrow yesterday; do
		touch -d $time run && ipp-analyse --list hidden out.gz >listing 2>&1 && grep -F "malloc(1001)" listing && grep "only in parts" listing || exit
	done
'
check 'the checksum is the one that the manual defines' '
	for file in plain padded; do
		gone $file && same "$(python3 "$T/subjects/file-checksum.py" $file)" "$(zcat out.gz | sed -n "s/.*checksum=\([0-9a-f]*\).*/\1/p")" || exit
	done
'
finish
