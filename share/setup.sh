#!/bin/sh
# setup.sh PACKAGE... - installs the Debian packages that are missing, or says which they are.
set -eu

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
	echo "setup: no apt here. Make sure that your system's forms of these Debian packages are installed:"
	echo "  $*"
	exit 0
fi

missing=
for package; do
	dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
		missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" -ne 0 ]; then
	echo "setup: these packages are needed, and installing them takes root:"
	echo "  sudo apt-get install$missing"
	exit 0
fi

export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
# shellcheck disable=SC2086 # a list of words
apt-get install -y -qq --no-install-recommends $missing
