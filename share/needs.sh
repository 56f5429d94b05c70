#!/bin/sh
# needs.sh PART COMPILER... - fails, naming packages, if a library that PART requires cannot be compiled and linked against.
set -eu
part=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# part, header (or another place for it), linker flag, Debian's package, Fedora's
needs='
lib stdio.h stdio.h -lc libc6-dev glibc-devel
lib libunwind.h libunwind.h -lunwind libunwind-dev libunwind-devel
lib zlib.h zlib.h -lz zlib1g-dev zlib-devel
analyse bfd.h bfd.h -l:libbfd.a binutils-dev binutils-devel
analyse libiberty/demangle.h demangle.h -l:libiberty.a libiberty-dev binutils-devel
analyse elfutils/libdw.h elfutils/libdw.h -ldw libdw-dev elfutils-devel
analyse sqlite3.h sqlite3.h -lsqlite3 libsqlite3-dev sqlite-devel
analyse pcre2.h pcre2.h -lpcre2-8 libpcre2-dev pcre2-devel
navigator microhttpd.h microhttpd.h -lmicrohttpd libmicrohttpd-dev libmicrohttpd-devel'

if ! command -v "$1" >/dev/null; then
	echo "There is no compiler '$1'. Install gcc, or run: make setup" >&2
	exit 1
fi

status=0
while read -r owner header other flag debian fedora; do
	[ "$owner" = "$part" ] || continue
	cat >"$work/probe.c" <<-END
		#define PACKAGE "ipp"
		#define PCRE2_CODE_UNIT_WIDTH 8
		#define HAVE_DECL_BASENAME 1
		#if __has_include(<$header>)
		#include <$header>
		#else
		#include <$other>
		#endif
		int main(void) { return 0; }
	END
	"$@" -w -o "$work/probe" "$work/probe.c" "$flag" 2>"$work/log" && continue
	echo "A required library is missing: install $debian (Debian, Ubuntu) or $fedora (Fedora, Enterprise Linux)." >&2
	sed -n "s|$work/||g; /error\|cannot/{s/^/  /p;q;}" "$work/log" >&2
	status=1
done <<END
$needs
END
exit "$status"
