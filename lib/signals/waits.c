/* waits.c - the hooks on the calls that wait under a signal mask of their own, such as sigsuspend(). */
#include "lib/loader/exports.h"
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
 * --dump-signal stays blocked, or the kernel would discard it. */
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

int hook_sigsuspend(const sigset_t *mask)
{
	const sigset_t *volatile given = mask; /* glibc declares it nonnull, which would remove the test */

	WAIT_UNDER(given, NEXT(sigsuspend)(given));
}
HOOK(core, sigsuspend);
HOOK_ALIAS(core, __sigsuspend, sigsuspend);

static int hook_ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
	WAIT_UNDER(mask, NEXT(ppoll)(fds, count, timeout, mask));
}
HOOK(core, ppoll);

/* What ppoll() becomes with _FORTIFY_SOURCE. */
static int hook_ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
			  const sigset_t *mask, size_t bytes)
{
	__typeof__(hook_ppoll_chk) *next = NEXT_NAMED("__ppoll_chk");

	WAIT_UNDER(mask, next(fds, count, timeout, mask, bytes));
}
HOOK_WITH(core, __ppoll_chk, hook_ppoll_chk);

static int hook_pselect(int count, fd_set *reading, fd_set *writing, fd_set *failing,
			const struct timespec *timeout, const sigset_t *mask)
{
	WAIT_UNDER(mask, NEXT(pselect)(count, reading, writing, failing, timeout, mask));
}
HOOK(core, pselect);

static int hook_epoll_pwait(int fd, struct epoll_event *events, int count, int timeout, const sigset_t *mask)
{
	WAIT_UNDER(mask, NEXT(epoll_pwait)(fd, events, count, timeout, mask));
}
HOOK(core, epoll_pwait);

static int hook_epoll_pwait2(int fd, struct epoll_event *events, int count, const struct timespec *timeout,
			     const sigset_t *mask)
{
	__typeof__(hook_epoll_pwait2) *next = NEXT_NAMED("epoll_pwait2");

	WAIT_UNDER(mask, next(fd, events, count, timeout, mask));
}
HOOK_WITH(core, epoll_pwait2, hook_epoll_pwait2);
