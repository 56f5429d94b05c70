#!/bin/sh
# needs.sh PART COMPILER... - fails, naming packages, if a library that PART requires cannot be compiled and linked against.
set -eu
. "$(dirname "$0")/packages.sh"
part=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# part, header, a name that ipp uses and old releases may lack, linker flag, Debian's package, the oldest supported release
needs='
lib stdio.h fopen -lc libc6-dev 2.28
lib libunwind.h UNW_ENOINFO -lunwind libunwind-dev 1.2
lib zlib.h deflate -lz zlib1g-dev 1.2
analyse bfd.h bfd_arch_aarch64 -l:libbfd.a binutils-dev 2.30
analyse analyse/base/libiberty.h rust_demangle -l:libiberty.a libiberty-dev 2.30
analyse zlib.h inflate -lz zlib1g-dev 1.2
analyse elfutils/libdw.h dwarf_get_units -ldw libdw-dev 0.176
analyse sqlite3.h sqlite3_str_new -lsqlite3 libsqlite3-dev 3.26
analyse pcre2.h PCRE2_ENDANCHORED -lpcre2-8 libpcre2-dev 10.31
navigator microhttpd.h MHD_USE_POLL_INTERNAL_THREAD -lmicrohttpd libmicrohttpd-dev 0.9.59'

if ! command -v "$1" >/dev/null; then
	echo "There is no compiler '$1'. Install gcc, or run: make setup" >&2
	exit 1
fi

# links HEADER NAME FLAG COMPILER...: builds a program that uses NAME, and leaves the messages in $work/log.
links() {
	cat >"$work/probe.c" <<-END
		#define PACKAGE "ipp"
		#define PCRE2_CODE_UNIT_WIDTH 8
		#include <$1>
		volatile long used;
		int main(void) { used = (long)$2; return 0; }
	END
	flag=$3
	shift 3
	"$@" -w -I"$(dirname "$0")/.." -o "$work/probe" "$work/probe.c" "$flag" 2>"$work/log"
}

# missing PACKAGE [RELEASE]
missing() {
	echo "A required library is missing${2:+, or older than $2}:" \
		"install $1 (Debian, Ubuntu) or $(rpm_name "$1") (Fedora, Enterprise Linux)." >&2
	sed -n "s|$work/||g; /error\|cannot\|undefined/{s/^/  /p;q;}" "$work/log" >&2
	status=1
}

status=0
while read -r owner header name flag package release; do
	[ "$owner" != "$part" ] || links "$header" "$name" "$flag" "$@" || missing "$package" "$release"
done <<END
$needs
END

# libbfd.a may call libzstd, which binutils-devel does not bring along. This link lacks libbfd's other needs and so
# always fails; what counts is whether libzstd is among the names that it misses.
if [ "$part" = analyse ] && ! links bfd.h bfd_openr -l:libbfd.a "$@" && grep -q ZSTD_ "$work/log"; then
	links zstd.h ZSTD_decompress -lzstd "$@" || missing libzstd-dev
fi

[ "$status" -eq 0 ] || ! command -v dnf >/dev/null || rpm_repositories >&2
exit "$status"
