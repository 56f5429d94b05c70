#!/bin/sh
# foreign.sh aarch64|old|old-libraries|new|jits|pythons|python-peers|pythia|petsc-MPI FOLDER - fills FOLDER with what a build for another system needs, unless that is done.
#   aarch64: Debian's libraries for that CPU, unpacked and not installed
#   old:     glibc 2.28 and gcc 8, as in Enterprise Linux 8, and libunwind 1.8, from conda-forge
#   old-libraries: the releases on conda-forge that are nearest to those of Enterprise Linux 8
#   new:     Open MPI 5, UCX and Python 3.12, from conda-forge
#   jits:    ROOT and numba, from conda-forge
#   pythons: each release of CPython that ipp knows, the free-threaded ones and one that it does not know, from conda-forge
#   python-peers: memray and py-spy, with NumPy and mpi4py for Python 3.11, from conda-forge
#   pythia:  Pythia 8, from conda-forge
#   petsc-openmpi, petsc-mpich: PETSc with that MPI from conda-forge, and its example ex2.c from Debian
set -eu
root=$2
[ ! -e "$root/complete" ] || exit 0
rm -rf "$root"

case $1 in
aarch64)
	mkdir -p "$root/apt/lists/partial" "$root/apt/cache"
	cd "$root/apt"
	: >status
	set -- -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists="$PWD/lists" \
		-o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD/cache" -o APT::Sandbox::User="$(id -un)"
	apt-get "$@" update || : # it fails if any of apt's sources lacks arm64, which does no harm
	apt-get "$@" download libunwind8 libunwind-dev zlib1g zlib1g-dev liblzma5
	for package in ./*.deb; do dpkg-deb -x "$package" ..; done
	cd ..
	rm -rf apt
	cp -P lib/aarch64-linux-gnu/* usr/lib/aarch64-linux-gnu/
	ln -sf libz.so.1 usr/lib/aarch64-linux-gnu/libz.so
	;;
old) micromamba create -q -y -p "$root" -c conda-forge sysroot_linux-64=2.28 gxx_impl_linux-64=8 libunwind=1.8 zlib ;;
old-libraries)
	micromamba create -q -y -p "$root" -c conda-forge sqlite=3.26 pcre2=10.31 zstd=1.4.4 elfutils=0.176 \
		libmicrohttpd=0.9.75 libedit=3.1.20170329 bzip2
	micromamba create -q -y -p "$root/libunwind" -c conda-forge --no-deps libunwind=1.3.1
	# Of the packages of that age, only gdb's has libbfd.a.
	micromamba create -q -y -p "$root/binutils" -c conda-forge --no-deps gdb=8.2 binutils_impl_linux-64=2.31
	;;
new) micromamba create -q -y -p "$root" -c conda-forge 'openmpi>=5' ucx python=3.12 ;;
jits) micromamba create -q -y -p "$root" -c conda-forge root_base numba ;;
pythons)
	for release in 3.7 3.8 3.9 3.10 3.11 3.12 3.13 3.14; do
		micromamba create -q -y -p "$root/$release" -c conda-forge "python=$release" greenlet
	done
	for release in 3.13 3.14; do micromamba create -q -y -p "$root/${release}t" -c conda-forge "python-freethreading=$release"; done
	;;
python-peers) micromamba create -q -y -p "$root" -c conda-forge python=3.11 memray py-spy numpy mpi4py mpich ;;
pythia) micromamba create -q -y -p "$root" -c conda-forge pythia8 ;;
petsc-openmpi | petsc-mpich)
	micromamba create -q -y -p "$root" -c conda-forge 'petsc=3.26=real*' "${1#petsc-}"
	cd "$root"
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$(apt-cache search -n '^libpetsc[0-9.]*-dev-examples$' | cut -d ' ' -f 1)"
	dpkg-deb --fsys-tarfile libpetsc*.deb | tar -xO --wildcards '*/ksp/ksp/tutorials/ex2.c' >ex2.c
	rm libpetsc*.deb
	;;
*) exit 2 ;;
esac
touch "$root/complete"
