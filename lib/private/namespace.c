/* namespace.c - the private namespace's entry point, and the libc calls that are replaced inside it.
 * This object is first in the namespace, so libunwind binds to these; the host never sees them. */
#include "lib/private/private.h"

#include <pthread.h>
#include <unistd.h>

EXPORT const struct private_api ipp_private = {
	.version = IPP_VERSION,
	.start = derive_start,
	.find_rule = derive_rule,
	.gzip_begin = gzip_begin,
	.gzip_write = gzip_write,
};

/* Our callers have blocked signals and let one thread in at a time. libunwind would do both again, at four
 * system calls a rule, and its mutex could stay locked for ever in the child of a fork. */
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

/* libunwind 1.6 opens a pipe for good, to probe memory in local unwinding, which we do not use. */
EXPORT int pipe2(int fds[2], int flags)
{
	(void)fds, (void)flags;
	return -1;
}
