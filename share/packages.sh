# shellcheck shell=sh
# packages.sh - what Fedora and Enterprise Linux call the build's Debian packages. For needs.sh and setup.sh.

# rpm_name PACKAGE: fails for a package that only the tests need.
rpm_name() {
	case $1 in
	gcc) echo gcc ;;
	g++) echo gcc-c++ ;;
	libc6-dev) echo glibc-devel ;;
	zlib1g-dev) echo zlib-devel ;;
	binutils-dev | libiberty-dev) echo binutils-devel ;;
	libdw-dev) echo elfutils-devel ;;
	libsqlite3-dev) echo sqlite-devel ;;
	libpcre2-dev) echo pcre2-devel ;;
	libbz2-dev) echo bzip2-devel ;;
	libisal-dev) echo isa-l-devel ;;
	liblzma-dev) echo xz-devel ;;
	libotf2-trace-dev) echo otf2-devel ;;
	liblua5.*-dev) echo lua-devel ;;
	libunwind-dev | libzstd-dev | libedit-dev | libmicrohttpd-dev) echo "${1}el" ;;
	*) return 1 ;;
	esac
}

rpm_repositories() {
	echo "Enterprise Linux needs the repositories EPEL and CRB for some packages; release 8 calls the latter PowerTools."
}
