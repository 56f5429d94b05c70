#!/bin/sh
# Installing, packing and completion in bash.
# tags: background
. "$(dirname "$0")/record.sh"
unset MAKEFLAGS MAKELEVEL LD_LIBRARY_PATH

# here GOAL...: with this tree and its build.
here() {
	make -s -C "$TOP" B="$(realpath --relative-to="$TOP" "$BUILD")" "$@"
}

# main_job ROOT: records, analyses and makes pages with the programs under ROOT, and with no others.
main_job() (
	PATH=/usr/bin:/bin && rm -rf out.gz out.db site &&
		"$1/bin/ipp" -pp -mp -o out.gz sh -c "'$S/ending' return; exec '$S/ending' return" 2>said && exits 1 grep -v "^ipp: wrote" said &&
		must "$1/bin/ipp-analyse" -r MEM_TOTAL --folded out.gz | grep "^_start;.*;main;before_end 1000$" &&
		"$1/bin/ipp-analyse" -r MEM_TOTAL --db out.db out.gz && "$1/bin/ipp-navigator" --export site out.db && grep -rq before_end site
)

# completes WORD...: what bash offers for the last word.
completes() {
	bash -c '. "$0" && COMP_WORDS=("$@") && COMP_CWORD=$(($# - 1)) && _ipp && printf "%s\n" "${COMPREPLY[@]}"' \
		"$TOP/share/completion.sh" "$@" | sort | xargs
}

check 'an installed tree works after being moved, under any name, and through a link' '
	fresh && here install DESTDIR="$PWD/my stage" PREFIX=/opt/x && mv "my stage/opt/x" moved && main_job "$PWD/moved" &&
	same "" "$(find moved -type l)" && ls moved/include/ipp.h moved/share/man/man1/ipp.1 &&
	mv moved "a b:\$LIB" && main_job "$PWD/a b:\$LIB" &&
	link=$("a b:\$LIB/bin/ipp" -q -o /dev/null printenv LD_PRELOAD) &&
	ln -s "a b:\$LIB/bin/ipp" ipp && ./ipp -mp -o linked.gz "$S/ending" return && rm "${link%%/ipp/libipp-core.so*}" &&
	same 1000 "$(sum linked.gz MEM_TOTAL before_end)"
'
check 'pkg-config finds the header and the stub in a moved tree' '
	fresh && here install PREFIX="$PWD/first" && mv first second &&
	printf "#include <ipp.h>\nint main(void) { IPP_FUNC(); return 0; }\n" >marked.c &&
	cc -o marked marked.c $(PKG_CONFIG_PATH=second/lib/pkgconfig pkg-config --cflags --libs ipp) &&
	must second/bin/ipp --regions-report -o out.gz ./marked 2>&1 | grep main
'
check 'uninstall removes all that was installed, and nothing else' '
	fresh && here install-igprof-names PREFIX="$PWD/x" && rm x/bin/igprof && touch x/bin/igprof x/lib/other.so &&
	here uninstall PREFIX="$PWD/x" && same "x/bin/igprof x/lib/other.so" "$(find x ! -type d -o -name "ipp*" | sort | xargs)"
'
check 'a tilde that the shell has left in PREFIX is the home folder' '
	fresh && HOME=$PWD here install "PREFIX=~/my  ipp" && ls "my  ipp/bin/ipp" && test ! -e "$TOP/~" &&
	HOME=$PWD here uninstall "PREFIX=~/my  ipp" && same "" "$(find . -name "ipp*")"
'
TARBALL=$BUILD/$(ipp --version | tr " " -)
check 'the binary tarball takes nothing but glibc from the system' '
	fresh && here bindist && tar -xzf "$TARBALL-$(uname -m).tar.gz" && mv ipp-* tree && main_job "$PWD/tree" &&
	ldd tree/bin/* tree/lib/libipp.so tree/lib/ipp/libipp-*.so >needed && grep "tree/.*libsqlite3" needed &&
	same "" "$(grep "=>" needed | grep -v "/tree/" | grep -vE "lib(c|m|dl|rt|pthread)\.so")" &&
	ls tree/share/doc/ipp/licences >licences && grep -i sqlite licences && grep -i unwind licences
'
check 'a missing library stops the build with the names of its packages' '
	fresh && mkdir include && echo "#error not installed" >include/microhttpd.h &&
	exits 2 make -s -C "$TOP" B="$PWD/b" CPPFLAGS="-I$PWD/include" "$PWD/b/obj/navigator/main.o" 2>err &&
	grep "libmicrohttpd-dev .*libmicrohttpd-devel" err && same "" "$(find b -name "*.o")"
'
check 'bash completes options, their choices and the program' '
	same "--dump-every --dump-on-growth --dump-signal" "$(completes ipp -mp --dump)" &&
	same "dot png svg" "$(completes ipp-analyse --graph "")" && same "-mr" "$(completes ipp-analyse run.gz -mr)" &&
	same --export "$(completes ipp-navigator --ex)" && same "" "$(completes ipp -o x ls --dump)" &&
	completes ipp -o x sqlite | grep -w sqlite3
'
check 'bash completes states, and each key in the list of --by' '
	same "kernel user waiting" "$(completes ipp-analyse --state "")" && same "rank region" "$(completes ipp-analyse --leaks --by r)" &&
	same "thread,file thread,function" "$(completes ipp-analyse --by thread,f)" && same 11 "$(completes ipp-analyse --by = | wc -w)"
'
check 'completion goes on after a value that bash has split at = or :' '
	same "dot png svg" "$(completes ipp-analyse --graph =)" && same svg "$(completes ipp-analyse --graph = s)" &&
	same --dump-every "$(completes ipp --frequency = 100 --dump-e)" &&
	same --dump-every "$(completes ipp -e cycles : 1000 --dump-e)" && same "" "$(completes ipp -e cycles : --dump-e)"
'
check_full 'the source tarball builds in parallel with clang and no warning, and passes tests' '
	fresh && here dist && tar -xzf "$TARBALL.tar.gz" && cd ipp-* &&
	make -s -j8 CC=clang CFLAGS="-O2 -g -Werror" >../log 2>&1 && same "" "$(cat ../log)" &&
	make -s CC=clang build/t/ending build/t/heap build/t/new build/t/cpu build/t/frames build/t/descriptors build/t/throws &&
	env -u IPP_BUILD -u IPP_TEST_FULL prove t/100-* t/150-* t/200-* t/850-* t/860-*
'
finish
