#!/bin/sh
# uninstall.sh STAGE ROOT - removes from ROOT the files that a fresh installation has put into STAGE.
set -eu
stage=$1 root=$2

find "$stage" -depth -mindepth 1 -printf '%y %P\n' | while read -r type name; do
	case $type:$name in
	l:bin/*) # a real igprof may have one of these names
		[ "$(readlink "$root/$name")" != "$(readlink "$stage/$name")" ] || rm "$root/$name"
		;;
	d:*/ipp | d:*/ipp/*) [ ! -d "$root/$name" ] || rmdir --ignore-fail-on-non-empty "$root/$name" ;;
	d:*) ;;
	*) rm -f "$root/$name" ;;
	esac
done
