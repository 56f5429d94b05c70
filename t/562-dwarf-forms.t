#!/bin/sh
# DWARF that is compressed with zstd, split into .dwo and .dwp files, or shared by dwz.
# tags: background
. "$(dirname "$0")/symbol-files.sh"

# The subject is linked after this unit, so that none of its parts is at the start of a section.
echo 'static inline int twice(int n) { return n < 9 ? 2 * n : n / 3; }
	int first(int n) { for (int i = 0; i < n; i++) n -= twice(n ^ i); return n; }' >first.c

# lacks_inlines NOTE ARGUMENT...: functions are named, and a note says why those inlined into them are not.
lacks_inlines() {
	lacks_note=$1
	shift
	same "main;hidden 1403" "$(stacks --inlines "$@")" && cat err && grep -q -e "$lacks_note" err && exits 1 grep -e "with -g[,.]" err
}

# overwrite FILE SECTION OFFSET BYTES
overwrite() {
	overwrite_start=$(readelf -SW "$1" 2>/dev/null | sed -n "s/.* $2  *PROGBITS  *[0-9a-f]* \([0-9a-f]*\) .*/\1/p") &&
		printf %b "$4" | dd of="$1" bs=1 seek=$((0x$overwrite_start + $3)) conv=notrunc status=none
}

# build_package TOOL COMPILER FLAG...: as build_app, and app.dwp replaces the .dwo files.
build_package() {
	package_tool=$1
	shift
	build_app "$@" -gsplit-dwarf "$SCRATCH/first.c" && "$package_tool" -o app.dwp ./*first.dwo ./*symbol-files.dwo &&
		mkdir units && mv ./*.dwo units
}

check 'DWARF that is compressed with zstd is read, in a binary and in a debug file' '
	build_app gcc -g -Wl,--compress-debug-sections=zstd && readelf -t app | grep ZSTD && has_inlines && ln -s "$PWD" ../zstd &&
	cp app whole && objcopy --only-keep-debug --compress-debug-sections=zstd app app.debug && strip app && has_inlines
'
check_full 'if it is damaged or compressed in an unknown way, the note says so' '
	cd zstd && rm app.debug && cp whole app && overwrite app .debug_info 24 junk && lacks_inlines "the DWARF in it is damaged" &&
	cp whole app && overwrite app .debug_info 13 "\001" && lacks_inlines "the DWARF in it is damaged" &&
	cp whole app && overwrite app .debug_info 0 "\011" && lacks_inlines "elfutils is too old" &&
	ipp-analyse --source --db out.db run.gz 2>err && grep "too old" err && exits 1 grep "with -g" err
'
check "inlined functions come from a .dwp file: GNU's, for DWARF 4" '
	build_package dwp gcc -gdwarf-4 -fno-reorder-functions && has_inlines && ln -s "$PWD" ../package
'
check "and that of DWARF 5" '
	build_package llvm-dwp clang -gdwarf-5 && has_inlines
'
check '.dwp and .dwo files are found under --symbol-path, the latter even if compressed with zstd' '
	cd package && mkdir store && mv app.dwp store && has_inlines --symbol-path store &&
	lacks_inlines "built with -gsplit-dwarf and there is neither .*symbol-files.dwo nor a .dwp file" &&
	objcopy --compress-debug-sections=zstd units/*symbol-files.dwo && readelf -t units/*symbol-files.dwo | grep ZSTD &&
	has_inlines --symbol-path units
'
check 'a .dwp file that lacks the unit or is damaged is named' '
	cd package && dwp -o app.dwp units/*first.dwo && lacks_inlines "app.dwp is damaged or of another build" &&
	for offset in 0 4 12; do
		cp store/app.dwp . && overwrite app.dwp .debug_cu_index $offset "\377\377\377\177" && lacks_inlines "app.dwp is damaged" || exit
	done && echo text >app.dwp && lacks_inlines "app.dwp is not an ELF file"
'
check 'so is one without units, as an old dwp makes of DWARF 5' '
	cd package && objcopy -R .debug_info.dwo store/app.dwp app.dwp && lacks_inlines "app.dwp holds no units; .* llvm-dwp"
'
check 'the file that dwz shares is found by its link and by build id' '
	build_app gcc -g && cp app twin && dwz -m common -M common app twin && has_inlines &&
	mkdir store && mv common store/renamed && has_inlines --symbol-path store &&
	stacks --inlines && grep "the DWARF that it shares in common is missing" err
'
check_full 'a build without liblzma and libzstd says what it lacks' '
	libraries=$(MAKEFLAGS= make -s --no-print-directory -C "$TOP" --eval "libraries: ; @echo \$(ANALYSE_LIBS)" libraries) && mkdir lean &&
	cc -D_GNU_SOURCE -Wall -Wextra -Werror -I"$TOP" -o lean/ipp-analyse "$TOP/analyse/symbols/mini_debug.c" \
		"$TOP/analyse/symbols/dwarf_image.c" "$BUILD/obj/analyse/main.o" "$BUILD/libanalyse.a" $libraries &&
	PATH=$PWD/lean:$PATH && cd zstd && cp whole app && { has_inlines || lacks_inlines "needs elfutils 0.189 or .* libzstd"; } &&
	objcopy -S --add-section .gnu_debugdata=run.gz app && lacks_names "in .gnu_debugdata, which needs .* liblzma"
'
finish
