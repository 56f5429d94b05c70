#!/bin/sh
# The additions that ipp-internals(7) shows, made as it says in a copy of the source.
# tags: background
. "$(dirname "$0")/record.sh"

GUIDE=$TOP/man/ipp-internals.7
FILES='lib/modes/resources/syncs.c analyse/report/terminal/total.c navigator/pages/hello.c'

# block_after PATH: the first literal block after the line that names that file.
block_after() {
	sed -n "\\|^\.Pa $1 |,/^\.Ed/p" "$GUIDE" | sed '1,/^\.Bd/d; $d; s/\\e/\\/g'
}

# add_row FILE MACRO ROW: makes ROW the second of that macro's rows, since the first may be a default.
add_row() {
	row=$3 awk -v macro="^#define $2[(]" '{ print } is_next { print ENVIRON["row"] } { is_next = $0 ~ macro }' "$TOP/$1" >"tree/$1"
}

check 'the examples compile without a warning' '
	mkdir tree && (cd "$TOP" && cp -Rp Makefile lib analyse navigator share man t "$SCRATCH/tree") &&
	add_row lib/options/modes.h MODES "$(block_after lib/options/modes.h)" &&
	add_row analyse/formats.h FORMATS "$(sed -n "s/^\.Li \(ROW(.*_format)\)/\1/p" "$GUIDE") \\" &&
	add_row navigator/pages/pages.c PAGE_TYPES "$(sed -n "s/^\.Li \(ROW(.*_page)\)/\1/p" "$GUIDE") \\" &&
	for file in $FILES; do
		block_after "$file" >"tree/$file" && grep -q "^}" "tree/$file" &&
		cc -std=gnu11 -D_GNU_SOURCE -Itree -Wall -Wextra -Wconversion -Werror -fsyntax-only "tree/$file" || exit
	done
'
check_full 'built into ipp, they record, report and serve' '
	MAKEFLAGS= make -s -j2 -C tree CFLAGS=-O1 && PATH=$SCRATCH/tree/build/bin:$PATH &&
	printf "#include <unistd.h>\nint main(void) { for (int i = 0; i < 7; i++) fsync(-1); }\n" | cc -o syncer -xc - &&
	ipp --syncs -o out.gz ./syncer && same 7 "$(sum out.gz SYNCS ";main$")" && same 7 "$(ipp-analyse --total out.gz)" &&
	ipp-navigator --export site out.gz && grep -rq "<p>SYNCS: 7</p>" site
'
finish
