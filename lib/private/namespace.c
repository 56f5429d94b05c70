/* namespace.c - the entry point of libipp-private.so, and the libc functions that are replaced in its link
 * namespace. This object is the first in that namespace, so libunwind binds to these definitions. The host
 * never sees them. */
#include "lib/private/private.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

EXPORT const struct private_api ipp_private = {
	.version = IPP_VERSION,
	.start = derive_start,
	.errno_address = __errno_location,
	.find_rule = derive_rule,
	.gzip_begin = gzip_begin,
	.gzip_write = gzip_write,
};

/* The callers of private_api have blocked signals and let one thread in at a time. libunwind would do both
 * again, at four system calls for each rule, and its mutex could stay locked for ever in the child of a
 * fork. */
EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	(void)how, (void)set, (void)old;
	return 0;
}

EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	(void)mutex;
	return 0;
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	(void)mutex;
	return 0;
}

/* libunwind 1.6 opens a pipe and never closes it. It needs that only to probe memory in local unwinding,
 * which ipp does not use. */
EXPORT int pipe2(int fds[2], int flags)
{
	(void)fds, (void)flags;
	return -1;
}

/* libunwind allocates one block, at the start, and keeps it. This namespace's libc would map a megabyte for
 * that. */
EXPORT void *calloc(size_t count, size_t size)
{
	size_t bytes = 0;
	void *block = __builtin_mul_overflow(count, size, &bytes)
			      ? MAP_FAILED
			      : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return block == MAP_FAILED ? NULL : block;
}

EXPORT void *malloc(size_t size)
{
	return calloc(1, size);
}

EXPORT void free(void *block)
{
	(void)block;
}
