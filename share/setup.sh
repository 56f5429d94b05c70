#!/bin/sh
# setup.sh PACKAGE... - installs the Debian packages that are missing, or says which they are.
# With dnf it only prints the command, since that may need repositories which the site has chosen not to enable.
set -eu
. "$(dirname "$0")/packages.sh"

advise_dnf() {
	missing='' others=''
	for package; do
		if ! name=$(rpm_name "$package"); then
			others="$others $package"
		elif ! rpm -q --whatprovides "$name" >/dev/null; then
			case "$missing " in *" $name "*) ;; *) missing="$missing $name" ;; esac
		fi
	done
	if [ -n "$missing" ]; then
		echo "setup: these packages are not installed; README says which are optional:"
		echo "  sudo dnf install$missing"
		rpm_repositories
	fi
	if [ -n "$others" ]; then
		echo "setup: the tests also need your system's forms of these Debian packages:"
		echo " $others"
	fi
}

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
	if command -v dnf >/dev/null; then
		advise_dnf "$@"
		exit 0
	fi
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
