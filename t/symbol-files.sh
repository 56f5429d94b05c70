# shellcheck shell=sh
# symbol-files.sh - for the tests of where names and lines come from. Source it in place of lib.sh.
. "$(dirname "$0")/dumps.sh"

# build_app COMPILER FLAG...: builds ./app in a new folder, and profiles it into run.gz.
build_app() {
	cd "$(mktemp -d "$SCRATCH/app.XXXXXX")" && "$@" -O2 -o app "$T/subjects/symbol-files.c" && ipp -q -mp -o run.gz ./app
}

# copy_app FOLDER: goes to a new folder, where ./app is a copy of the one in FOLDER, and profiles it into run.gz.
copy_app() {
	cd "$(mktemp -d "$SCRATCH/app.XXXXXX")" && cp "$SCRATCH/$1/app" . && ipp -q -mp -o run.gz ./app
}

build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# stacks ARGUMENT...: the stacks of the subject's allocations, from main on if that has a name. Notes go to ./err.
stacks() {
	ipp-analyse --folded "$@" run.gz 2>err | sed -n 's/.*;main;/main;/; / \(70[12]\|1403\)$/p' | sort -k 2
}

has_names() {
	same "main;hidden 1403" "$(stacks "$@")" && same "" "$(cat err)"
}

has_inlines() {
	same "$(lines "main;hidden;outer;inner 701" "main;hidden;outer 702")" "$(stacks --inlines "$@")" && same "" "$(cat err)"
}

# lacks_names NOTE ARGUMENT...: the files give no names, so none is left once run.gz stores none.
lacks_names() {
	lacks_note=$1
	shift
	forget_names run.gz && stacks "$@" | grep '@{app+0x[0-9a-f]*} 1403$' && cat err && grep -q -e "$lacks_note" err
}
