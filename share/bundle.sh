#!/bin/sh
# bundle.sh ROOT - copies every library but glibc that the installed programs need into their tree, with its licence.
set -eu
umask 022
root=$1
tools=$root/lib/ipp/tools
licences=$root/share/doc/ipp/licences

# licence_of FILE: copies what the package manager knows.
licence_of() {
	if package=$(dpkg-query -S "*/$(basename "$(realpath "$1")")" 2>/dev/null); then
		package=${package%%:*}
		[ ! -f "/usr/share/doc/$package/copyright" ] || cp "/usr/share/doc/$package/copyright" "$licences/$package"
	elif package=$(rpm -qf --qf '%{NAME}' "$1" 2>/dev/null); then
		rpm -qL "$package" | while read -r file; do [ ! -f "$file" ] || cat "$file"; done >"$licences/$package"
	fi
}

needed=$(ldd "$root"/bin/*)
if echo "$needed" | grep 'not found' >&2; then
	exit 1
fi
mkdir -p "$tools" "$licences"
echo "$needed" | sed -n 's/^[[:space:]]*\([^ ]*\) => \(.*\) (0x.*/\1 \2/p' | sort -u | while read -r name path; do
	case $name in
	libc.so.* | libm.so.* | libdl.so.* | libpthread.so.* | librt.so.* | libresolv.so.* | libutil.so.*) ;;
	*) install -m 644 "$path" "$tools/$name" && licence_of "$path" ;;
	esac
done
for name in libunwind.so.8 libbfd.a libiberty.a; do
	licence_of "$(${CC:-cc} -print-file-name="$name")"
done
