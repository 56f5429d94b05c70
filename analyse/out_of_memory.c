/* out_of_memory.c - ends the program with one message if an allocation fails while lack_of_memory_is_fatal.
 * It is linked into the two programs, and not into libanalyse.a or the builds with sanitizers.
 *
 * xmalloc() covers the analyser's own blocks, but the libraries fail quietly. libbfd and libdw then give no
 * names or no lines, glob() no files, and qsort() another order of equals, so a report would be wrong. Hence
 * malloc() itself is wrapped. */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "analyse/base/array.h"
#include "analyse/base/error.h"
#include "analyse/base/progress.h"

/* The demangler needs most, up to 4 MiB. */
enum { STACK_BYTES = 5 << 20 };

static void end_program(void)
{
	static atomic_flag is_ending = ATOMIC_FLAG_INIT;
	static _Thread_local bool is_ending_here;

	if (is_ending_here) /* a handler of atexit() has asked, and must do without */
		return;
	is_ending_here = true;
	while (atomic_flag_test_and_set(&is_ending))
		pause();
	progress_end();
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	__fpurge(stdout);
	exit(EXIT_FAILED);
}

/* A library asks for more than the machine has if a damaged file claims such a size, and reports that. */
static void *checked(void *block, double size)
{
	if (!block && lack_of_memory_is_fatal && size > 0 &&
	    size < (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE))
		end_program();
	return block;
}

static struct {
	typeof(malloc) *malloc;
	typeof(calloc) *calloc;
	typeof(realloc) *realloc;
} next;

/* The first call comes before there is a second thread. An old glibc's dlsym() calls calloc(), and copes if
 * that fails. */
static bool find_next(void)
{
	static bool has_started;

	if (!has_started) {
		has_started = true;
		next.malloc = dlsym(RTLD_NEXT, "malloc");
		next.calloc = dlsym(RTLD_NEXT, "calloc");
		next.realloc = dlsym(RTLD_NEXT, "realloc");
	}
	return next.realloc;
}

void *malloc(size_t size)
{
	return find_next() ? checked(next.malloc(size), (double)size) : NULL;
}

void *calloc(size_t count, size_t size)
{
	return find_next() ? checked(next.calloc(count, size), (double)count * (double)size) : NULL;
}

void *realloc(void *old, size_t size)
{
	return find_next() ? checked(next.realloc(old, size), (double)size) : NULL;
}

/* Under a limit on the address space, a stack that cannot grow gets SIGSEGV. So it is grown at the start. */
__attribute__((constructor)) static void reserve_stack(void)
{
	struct rlimit space, stack;

	if (getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur == RLIM_INFINITY ||
	    getrlimit(RLIMIT_STACK, &stack) != 0)
		return;
	/* The arguments and the environment may fill a quarter of the stack. */
	const size_t size = stack.rlim_cur / 8 * 5 < STACK_BYTES ? stack.rlim_cur / 8 * 5 : STACK_BYTES;
	const size_t with_margin = size + (size_t)sysconf(_SC_PAGESIZE);
	void *room = mmap(NULL, with_margin, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (room == MAP_FAILED)
		end_program();
	munmap(room, with_margin);
	*(volatile char *)alloca(size) = 0;
}
