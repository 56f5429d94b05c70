#!/bin/sh
# The layer check of `make lint`, on trees with planted faults.
# tags: background
. "$(dirname "$0")/lib.sh"

# small_tree: makes a sound tree of two parts in a new folder, and moves there.
small_tree() {
	cd "$(mktemp -d "$SCRATCH/tree.XXXXXX")" && mkdir -p one/low/deep one/high two &&
		touch one/low/deep/deep.h one/low/low.h one/high/high.h two/two.h &&
		printf '#include <stdio.h>\n#include "low.h"\n' >one/low/low.c &&
		printf '#include "one/low/deep/deep.h"\n#include "one/high/high.h"\n#include <sys/stat.h>\n' >two/main.c
}

layers() {
	"$T/lint/layers.sh" 'one two' one/low/deep one/low one/high two "$@"
}

# refuses LINE MESSAGE: with LINE as the third of one/low/low.c, the check fails with that message alone.
refuses() {
	small_tree && echo "$1" >>one/low/low.c && exits 1 layers 2>err && same "one/low/low.c:3: includes $2" "$(cat err)"
}

check 'includes that point down, or stay in their folder, pass' 'small_tree && layers'
check 'an upward include is named by file and line, also across parts and in angle brackets' '
	refuses "#include \"one/high/high.h\"" "one/high/high.h, but one/high comes after one/low in LAYERS" &&
	refuses " # include<one/high/high.h> /* why */" "one/high/high.h, but one/high comes after one/low in LAYERS" &&
	refuses "#include \"two/two.h\"" "two/two.h, but two comes after one/low in LAYERS" &&
	refuses "#include \"t/subject.h\"" "t/subject.h, but t is not in LAYERS"
'
check 'no other spelling gets past it' '
	for path in ../high/high.h ./one/high/high.h one/low/../high/high.h one//high/high.h /src/one/high/high.h deep/deep.h; do
		refuses "#include \"$path\"" "$path; spell the path from the top of the tree" || exit
	done &&
	refuses "#include HIGH" "HIGH, which is not a plain name in quotes or angle brackets"
'
check 'LAYERS must list each folder with C files once, and no other' '
	small_tree && mkdir two/new && touch two/new/new.h && exits 1 layers 2>err &&
	grep "^two/new/new.h:1: two/new is not in LAYERS" err && layers two/new &&
	exits 1 layers two/new two/new 2>err && grep "^two/new: is in LAYERS twice" err &&
	exits 1 layers two/new two/gone 2>err && grep "^two/gone: is in LAYERS, but holds no C file" err
'
finish
