/* waits.c - the hooks on the calls that wait under a signal mask of their own, such as sigsuspend(). */
#include "lib/process/next.h"
#include "lib/signals/masks.h"
#include "lib/signals/signals.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

/* A signal has interrupted the wait if sp is this near to the hook's frame. libc's frames take less than
 * this, and the frame of any signal takes more. */
enum { NEAR_BYTES = 768 };

static THREAD_LOCAL struct wait {
	uintptr_t frame;
	uint64_t mask;
} current;

bool waits_interrupted(const ucontext_t *context, uint64_t *mask)
{
	if (current.frame - *arch_context_slot(context, ARCH_SP) >= NEAR_BYTES)
		return false;
	*mask = current.mask;
	current.frame = 0; /* the handler may leave by longjmp() */
	return true;
}

/* The body of each hook: notes the wait's mask for waits_interrupted() and makes the call. The signal of
 * --dump-signal stays blocked, so that it does not cut the wait short. */
#define WAIT_UNDER(set, call)                                                                     \
	sigset_t wider;                                                                           \
	if (set) {                                                                                \
		current = (struct wait){ (uintptr_t)__builtin_frame_address(0), masks_get(set) }; \
		current.mask |= signals_reserved();                                               \
		masks_put(&wider, current.mask);                                                  \
		(set) = &wider;                                                                   \
	}                                                                                         \
	int rc = (call);                                                                          \
	current.frame = 0;                                                                        \
	return rc

EXPORT int sigsuspend(const sigset_t *mask)
{
	const sigset_t *volatile given = mask; /* glibc declares it nonnull, which would remove the test */

	WAIT_UNDER(given, NEXT(sigsuspend)(given));
}

EXPORT int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
	WAIT_UNDER(mask, NEXT(ppoll)(fds, count, timeout, mask));
}

EXPORT int pselect(int count, fd_set *reading, fd_set *writing, fd_set *failing,
		   const struct timespec *timeout, const sigset_t *mask)
{
	WAIT_UNDER(mask, NEXT(pselect)(count, reading, writing, failing, timeout, mask));
}

EXPORT int epoll_pwait(int fd, struct epoll_event *events, int count, int timeout, const sigset_t *mask)
{
	WAIT_UNDER(mask, NEXT(epoll_pwait)(fd, events, count, timeout, mask));
}
