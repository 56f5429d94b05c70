#!/bin/sh
# Binaries and debug files are found by build id, and a file that is refused is named with the reason.
# tags: background
. "$(dirname "$0")/symbol-files.sh"

# The folder "full" has a build with DWARF, "bare" has it stripped beside its debug file, and "other" is another build.
mkdir full bare other && gcc -O2 -g -o full/app "$T/subjects/symbol-files.c" && gcc -O1 -g -o other/app "$T/subjects/symbol-files.c" &&
	strip -o bare/app full/app && objcopy --only-keep-debug full/app bare/debug
ID=$(build_id full/app)
TREE=.build-id/$(echo "$ID" | sed 's,..,&/,')

# place FILE PATH: the folder "store" holds this file of the scratch folder at PATH, and nothing else.
place() {
	rm -rf store && mkdir -p "$(dirname "store/$2")" && cp "$SCRATCH/$1" "store/$2"
}

# with_section FILE: ./app is the stripped build with this file as its .gnu_debugdata.
with_section() {
	objcopy --add-section .gnu_debugdata="$1" "$SCRATCH/bare/app" app
}

check 'a binary that is gone is found under any name, and in the layouts of distributions, perf and debuginfod' '
	copy_app full && rm app && for path in renamed "$TREE" "$TREE/elf" "$ID/executable"; do
		place full/app "$path" && mkfifo store/pipe && echo text >store/text && has_inlines --symbol-path store || exit
	done
'
check 'so is a debug file' '
	copy_app bare && for path in renamed "$TREE/debug" "$ID/debuginfo"; do
		place bare/debug "$path" && has_inlines --symbol-path store || exit
	done
'
check 'among the files of one build, the one with DWARF is chosen' '
	copy_app bare && rm app && place bare/debug c && cp ../bare/app store/a && strip -g -o store/b ../full/app &&
	has_inlines --symbol-path store && rm store/c && has_names --symbol-path store
'
check 'a stripped copy does not hide the original' '
	copy_app full && place bare/app app && has_inlines --symbol-path store &&
	strip -g app && ipp -q -mp -o run.gz ./app && forget_names run.gz && has_names --symbol-path store
'
check 'a function that both the binary and its debug file have is not its own namesake' '
	copy_app full && strip -g app && objcopy --wildcard -N "*.c" app && ipp -q -mp -o run.gz ./app && place bare/debug app.debug &&
	has_names --symbol-path store && mv run.gz stripped.gz && cp ../full/app . && ipp -q -mp -o run.gz ./app && rm app &&
	same "main;hidden 2806" "$(ipp-analyse --folded run.gz stripped.gz | sed -n "s/.*;main;/main;/; / 2806$/p")"
'
check 'a refused binary is named with the reason' '
	copy_app full && rm app && place other/app app &&
	lacks_names "/app cannot take its names from store/app, which has the build id $(build_id store/app) instead of $ID\.$" --symbol-path store &&
	mkdir more && echo text >more/app &&
	lacks_names "instead of $ID; nor more/app, which is not an ELF file\.$" --symbol-path store --symbol-path more &&
	objcopy -R .note.gnu.build-id store/app && lacks_names "store/app, which lacks the build id $ID" --symbol-path store
'
check 'nothing is said of it if another file fits' '
	copy_app full && place other/app app && has_inlines --symbol-path store
'
check 'a refused debug file is named with the reason' '
	copy_app bare && place other/app app.debug && lacks_names "store/app.debug, which has the build id" --symbol-path store &&
	place bare/app app.debug && lacks_names "store/app.debug, which has no symbols" --symbol-path store
'
check 'without a build id, the reason is the checksum or the size' '
	build_app gcc -g -Wl,--build-id=none && objcopy --only-keep-debug app app.dbg && objcopy -S --add-gnu-debuglink=app.dbg app &&
	ipp -q -mp -o run.gz ./app && has_inlines && echo >>app.dbg && lacks_names "$PWD/app.dbg, which lacks the checksum" &&
	rm app app.dbg && place other/app app && stacks --symbol-path store && grep "store/app, which differs in size" err
'
check '.gnu_debugdata names local functions, and a debug file still gives the lines' '
	copy_app bare && strip -g -o mini ../bare/debug && xz mini && with_section mini.xz && has_names &&
	place bare/debug app.debug && has_inlines --symbol-path store
'
check 'a damaged .gnu_debugdata is reported' '
	copy_app bare && xz -0 <../bare/debug | head -c 300 >cut.xz && echo text | xz -0 >text.xz && for file in cut.xz text.xz run.gz; do
		with_section $file && lacks_names "/app has a damaged .gnu_debugdata" || exit
	done
'
finish
