#!/bin/sh
# The host's libraries may use the names of our hooks for things of their own.
. "$(dirname "$0")/record.sh"

cat >variables.c <<'END'
int accept = 7, mcount[4];
const int dup = 30;
int *last = &mcount[3];
int step(void) { return ++accept + ++mcount[3] + ++*last; }
END
echo 'extern int accept; int plugin(void) { return ++accept; }' >plugin.c
cat >user.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
extern int accept, step(void);
extern const int dup;
int main(void)
{
	printf("%d ", accept + dup);
	printf("%d ", step());
	printf("%d\n", ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "plugin"))());
}
END

check 'variables called accept and mcount are the same as without ipp, also copied into the program or used by a plugin' '
	cc -shared -fPIC -fno-builtin -Wl,-z,relro,-z,now -o libvariables.so variables.c && cc -shared -fPIC -o plugin.so plugin.c &&
	for flags in "-fPIC -pie" "-fno-pie -no-pie"; do
		cc $flags -o user user.c ./libvariables.so -ldl &&
		for prefix in env "ipp -o out.gz" "ipp -fd -mp -pg -o out.gz" "env LD_PRELOAD=$BUILD/lib/libipp.so"; do
			same "37 11 9" "$($prefix ./user)" || exit
		done || exit
	done
'
finish
