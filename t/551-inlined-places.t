#!/bin/sh
# --list and the navigator's source page say where in inlined code the cost of a line is.
# tags: sanitized
. "$(dirname "$0")/dumps.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"

mkdir -p include/c++ &&
	lines "#include <stdlib.h>" "extern void *volatile kept;" \
		"static inline __attribute__((always_inline)) void reserve(int n) { kept = malloc(n); }" >include/c++/library.h &&
	lines "#include \"include/c++/library.h\"" "static inline __attribute__((always_inline)) void inner(int n) {" \
		"	reserve(700 * n);" "	reserve(200);" "	reserve(9);" "}" \
		"static inline __attribute__((always_inline)) void outer(int n) {" "	inner(n);" "}" >own.h &&
	lines "#include \"own.h\"" "void *volatile kept;" "int main(int n) {" "	outer(n);" "	reserve(50);" "	kept = malloc(5);" "}" >main.c &&
	gcc -O1 -g -o app main.c && ipp -q -mp -o one.gz ./app && ipp -q -mp -o two.gz ./app x || exit 1

# listed ARGUMENT...: the lines of main that have a cost, and their places.
listed() {
	squeezed --list ^main "$@" | grep -E '^(\^|[+0-9])'
}

check 'a place is the innermost line outside system headers, or else the innermost' '
	same "$(lines "909B 909B 4: outer(n);" "^ inlined: flat 700B, cum 700B at own.h:3 in inner" \
		"^ inlined: flat 200B, cum 200B at own.h:4 in inner" "^ inlined: 1 more place" \
		"50B 50B 5: reserve(50);" "^ inlined: flat 50B, cum 50B at library.h:3 in reserve" \
		"5B 5B 6: kept = malloc(5);")" "$(listed one.gz)"
'
check 'a merged dump, a renamed function and a comparison have places too, and --inlines needs none' '
	ipp-analyse --merge -o merged one.gz && same "$(listed one.gz)" "$(listed merged)" &&
	same "$(listed one.gz)" "$(listed -mr s/^main/main2/ one.gz)" &&
	listed -b one.gz two.gz | grep -Fx "^ inlined: flat +700B, cum +700B at own.h:3 in inner" &&
	squeezed --list ^main --inlines one.gz >out && grep -Fx ". 909B 4: outer(n);" out && ! grep "inlined:" out
'
check 'the source page and the list of lines give the same places' '
	ipp-analyse --source --db one.db one.gz && serve one.db && for page in "source?name=main" source; do
		same 200 "$(request "$url$page")" &&
		same "$(lines "700 B at own.h:3 in inner" "200 B at own.h:4 in inner" "1 more place" "50 B at library.h:3 in reserve")" \
			"$(grep -o "inlined: [^<]*" body | cut -d " " -f 2-)" && ! grep "no known line" body || exit
	done &&
	serve two.gz -b one.gz && same 200 "$(request "${url}source?name=main")" && grep -F "1.4 KiB (was 700 B) at own.h:3" body
'
finish
