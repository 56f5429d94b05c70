#!/bin/sh
# Users have no root, and perf events, /proc and locked memory all depend on that. So root runs the tests of
# sampling again as the user "nobody", from a copy of the build.
. "$(dirname "$0")/lib.sh"

if [ "$(id -u)" -ne 0 ] || ! setpriv --reuid 65534 true 2>/dev/null; then
	skip 'as an unprivileged user' 'the tests already run as one, or cannot change to one'
	finish
	exit
fi
copy=$(mktemp -d) || exit
trap 'rm -rf "$copy"' EXIT
mkdir -p "$copy/t" "$copy/build/t" && cp "$T"/*.sh "$T"/8[012]0-*.t "$copy/t" && cp -R "$BUILD/bin" "$BUILD/lib" "$copy/build" &&
	(cd "$BUILD/t" && cp cpu event-ring inside no-perf waits waits-O0 waits-O2 "$copy/build/t") && chown -hR 65534:65534 "$copy" || exit

as_nobody() {
	env HOME="$copy" IPP_BUILD="$copy/build" setpriv --reuid 65534 --regid 65534 --clear-groups "$copy/t/$1" >"$1.tap"
}
check 'the wall clock' 'as_nobody 800-wall.t'
check_full 'user and kernel time' 'as_nobody 810-kernel.t'
check 'perf events' 'as_nobody 820-events.t'

# What those files have skipped is skipped here too, so that the summary names it.
sed -n 's/^ok [0-9]* - \(.* # SKIP \)/\1/p' ./*.tap >skipped
while read -r line; do skip "${line% # SKIP *}" "${line#* # SKIP }"; done <skipped
finish
