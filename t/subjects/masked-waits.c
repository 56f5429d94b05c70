/* masked-waits - waits in the call that its argument names, with a mask that unblocks every signal. Another
 * thread sends SIGUSR2, which is for `ipp --dump-signal`, and then SIGUSR1. Only the second may end the wait.
 */
#include "t/subjects/subject.h"

#include <dlfcn.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

static volatile sig_atomic_t is_woken;
static pthread_t waiter;
static sigset_t none;

static void wake(int signal)
{
	is_woken = signal == SIGUSR1;
}

/* The pauses give the waiter time to enter its call. If they are too short, the wait only has less to
 * withstand. */
static void *send_signals(void *unused)
{
	for (int i = 0; i < 3; i++) {
		usleep(20000);
		CHECK(kill(getpid(), SIGUSR2) == 0);
	}
	usleep(20000);
	CHECK(pthread_kill(waiter, SIGUSR1) == 0);
	return unused;
}

static void in_sigsuspend(void)
{
	CHECK(sigsuspend(&none) < 0 && errno == EINTR);
}

static void in_pselect(void)
{
	CHECK(pselect(0, NULL, NULL, NULL, NULL, &none) < 0 && errno == EINTR);
}

static void in_epoll_pwait(void)
{
	struct epoll_event event;

	CHECK(epoll_pwait(epoll_create1(0), &event, 1, -1, &none) < 0 && errno == EINTR);
}

static void in_ppoll(void)
{
	struct pollfd nothing[] = { { .fd = -1 } };
	volatile nfds_t count =
		COUNT(nothing); /* with a constant, _FORTIFY_SOURCE would still call ppoll() */

	CHECK(ppoll(nothing, count, NULL, &none) < 0 && errno == EINTR);
}

static void in_epoll_pwait2(void)
{
	int (*call)(int, struct epoll_event *, int, const struct timespec *, const sigset_t *) =
		dlsym(RTLD_DEFAULT, "epoll_pwait2");
	struct epoll_event event;

	if (call && call(epoll_create1(0), &event, 1, NULL, &none) < 0 && errno != ENOSYS)
		CHECK(errno == EINTR);
	else
		in_epoll_pwait(); /* libc or the kernel is too old */
}

static void in_sigpause(void)
{
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
	CHECK(sigpause(SIGUSR1) < 0 && errno == EINTR);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "sigsuspend", in_sigsuspend },
		{ "pselect", in_pselect },
		{ "epoll_pwait", in_epoll_pwait },
		{ "epoll_pwait2", in_epoll_pwait2 },
		{ "ppoll", in_ppoll },
		{ "sigpause", in_sigpause },
	};
	sigset_t waking;

	CHECK(sigemptyset(&none) == 0 && sigemptyset(&waking) == 0 && sigaddset(&waking, SIGUSR1) == 0);
	CHECK(sigprocmask(SIG_BLOCK, &waking, NULL) == 0 && signal(SIGUSR1, wake) != SIG_ERR);
	waiter = pthread_self();

	pthread_t sender = start(send_signals, NULL);

	play_scene(scenes, COUNT(scenes), argc, argv);
	CHECK(is_woken);
	join(sender);
	return 0;
}
