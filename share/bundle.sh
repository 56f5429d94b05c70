#!/bin/sh
# bundle.sh ROOT - copies every library but glibc that the installed programs need into their tree, with its licence.
set -eu
umask 022
root=$1
tools=$root/lib/ipp/tools
licences=$root/share/doc/ipp/licences

# These two copy the licences of the files that standard input lists, one on each line, if their package manager knows them.
licences_from_dpkg() {
	xargs -d '\n' realpath | sed 's|.*/|*/|' | xargs -d '\n' dpkg-query -S 2>/dev/null | cut -d : -f 1 | sort -u |
		while read -r package; do
			[ ! -f "/usr/share/doc/$package/copyright" ] || cp "/usr/share/doc/$package/copyright" "$licences/$package"
		done
}

licences_from_rpm() {
	while read -r path; do
		package=$(rpm -qf --qf '%{NAME}' "$path" 2>/dev/null) || continue
		rpm -qL "$package" | while read -r file; do [ ! -f "$file" ] || cat "$file"; done >"$licences/$package"
	done
}

needed=$(ldd "$root"/bin/*)
if echo "$needed" | grep 'not found' >&2; then
	exit 1
fi
mkdir -p "$tools" "$licences"
bundled=$(echo "$needed" | sed -n 's/^[[:space:]]*\([^ ]*\) => \(.*\) (0x.*/\1 \2/p' | sort -u |
	grep -vE '^lib(c|m|dl|pthread|rt|resolv|util)\.so\.')
echo "$bundled" | while read -r name path; do install -m 644 "$path" "$tools/$name"; done
paths=$(echo "$bundled" | cut -d ' ' -f 2- && for name in libunwind.so.8 libbfd.a libiberty.a; do ${CC:-cc} -print-file-name="$name"; done)
echo "$paths" | licences_from_dpkg
echo "$paths" | licences_from_rpm
