/* finds-names SCENE [NAME...] - prints what a program finds when it looks for functions. */
#include "t/subjects/subject.h"

#include <dlfcn.h>
#include <sys/mman.h>

extern void MPI_Abort(void) __attribute__((weak));
extern void new_pidfd_spawn(void) __asm__("pidfd_spawn") __attribute__((weak));
extern void new_free_sized(void) __asm__("free_sized") __attribute__((weak));
extern void operator_new(void) __asm__("_Znwm") __attribute__((weak));

static char **names;

static void compare(const char *name, const void *address)
{
	void *libc = dlopen("libc.so.6", RTLD_NOW);

	CHECK(libc);
	printf("%s is %s\n", name, address == dlsym(libc, name) ? "that of libc" : "another");
}

static void in_libc(void)
{
	for (; *names; names++)
		compare(*names, dlsym(RTLD_DEFAULT, *names));
}

/* The functions are also called, so that the program has slots for them that could be redirected. */
static void addresses(void)
{
	static void *volatile in_data = (void *)mremap;

	CHECK(munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1) == 0);
	compare("munmap", (void *)munmap);
	compare("mremap", in_data);
}

static void exists(void)
{
	for (; *names; names++)
		printf("%s %s\n", *names, dlsym(RTLD_DEFAULT, *names) ? "exists" : "is missing");
}

static void weak(void)
{
	printf("%d %d %d %d\n", !MPI_Abort, !new_pidfd_spawn, !new_free_sized, !operator_new);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "in-libc", in_libc },
		{ "addresses", addresses },
		{ "exists", exists },
		{ "weak", weak },
	};

	names = argv + 2;
	return play_scene(scenes, COUNT(scenes), argc, argv);
}
