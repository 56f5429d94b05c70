/* fd_hooks.c - the hooks on every function of libc that makes or closes a descriptor.
 *
 * None of these functions has more than six arguments, and all arguments are integers or pointers. So one
 * shape of hook serves them all, the variadic ones too. A thread may be cancelled inside most of them, so the
 * hooks keep nothing to clean up. */
#include "lib/base/sys.h"
#include "lib/modes/resources/fd.h"

#include "lib/loader/exports.h"
#include "lib/process/next.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What a function does with descriptors. */
enum effect {
	NOTHING,
	RETURNS,
	RETURNS_STREAM,
	RETURNS_DIR,
	REOPENS,       /* freopen(): its third argument is the stream */
	DUPLICATES,    /* dup2(): its second argument is the new number */
	FCNTL,         /* makes one for F_DUPFD and F_DUPFD_CLOEXEC */
	MAKES_OR_SETS, /* signalfd(): makes one if its first argument is -1 */
	FILLS_FIRST,   /* pipe(): that argument is an array of two */
	FILLS_FOURTH,
	FILLS_FIRST_AND_SECOND,
	FILLS_IN_PARENT,
	RECEIVES,
	RECEIVES_MANY,
	CLOSES,
	CLOSES_STREAM,
	CLOSES_DIR,
	CLOSES_RANGE,
	CLOSES_FROM,
	CLOSES_IF_DONE,
};

// clang-format off
#define HOOKS(X) \
	X(open, RETURNS) X(open64, RETURNS) X(__open_2, RETURNS) X(__open64_2, RETURNS) \
	X(openat, RETURNS) X(openat64, RETURNS) X(__openat_2, RETURNS) X(__openat64_2, RETURNS) \
	X(openat2, RETURNS) X(creat, RETURNS) X(creat64, RETURNS) X(open_by_handle_at, RETURNS) \
	X(mkstemp, RETURNS) X(mkstemp64, RETURNS) X(mkostemp, RETURNS) X(mkostemp64, RETURNS) \
	X(mkstemps, RETURNS) X(mkstemps64, RETURNS) X(mkostemps, RETURNS) X(mkostemps64, RETURNS) \
	X(shm_open, RETURNS) X(mq_open, RETURNS) X(__mq_open_2, RETURNS) X(memfd_create, RETURNS) \
	X(posix_openpt, RETURNS) X(getpt, RETURNS) X(openpty, FILLS_FIRST_AND_SECOND) X(forkpty, FILLS_IN_PARENT) \
	X(fopen, RETURNS_STREAM) X(fopen64, RETURNS_STREAM) X(tmpfile, RETURNS_STREAM) X(tmpfile64, RETURNS_STREAM) \
	X(setmntent, RETURNS_STREAM) X(freopen, REOPENS) X(freopen64, REOPENS) X(opendir, RETURNS_DIR) \
	X(dup, RETURNS) X(dup2, DUPLICATES) X(dup3, DUPLICATES) X(fcntl, FCNTL) X(fcntl64, FCNTL) \
	X(pipe, FILLS_FIRST) X(pipe2, FILLS_FIRST) X(socket, RETURNS) X(socketpair, FILLS_FOURTH) \
	X(accept, RETURNS) X(accept4, RETURNS) X(recvmsg, RECEIVES) X(recvmmsg, RECEIVES_MANY) \
	X(eventfd, RETURNS) X(timerfd_create, RETURNS) X(signalfd, MAKES_OR_SETS) \
	X(epoll_create, RETURNS) X(epoll_create1, RETURNS) X(inotify_init, RETURNS) X(inotify_init1, RETURNS) \
	X(fanotify_init, RETURNS) X(pidfd_open, RETURNS) X(pidfd_getfd, RETURNS) \
	X(fsopen, RETURNS) X(fsmount, RETURNS) X(fspick, RETURNS) X(open_tree, RETURNS) \
	X(close, CLOSES) X(mq_close, CLOSES) X(close_range, CLOSES_RANGE) X(closefrom, CLOSES_FROM) \
	X(fclose, CLOSES_STREAM) X(pclose, CLOSES_STREAM) X(endmntent, CLOSES_STREAM) X(closedir, CLOSES_DIR) \
	X(login_tty, CLOSES_IF_DONE)
// clang-format on

enum { ARGUMENTS = 6, CLOSE_RANGE_KEEPS_OPEN = 4 /* CLOSE_RANGE_CLOEXEC */ };

typedef long function(long, long, long, long, long, long);

/* The descriptor of a FILE or a DIR, or -1 for a null pointer. */
static int fd_of(enum effect effect, long handle)
{
	int saved_errno = errno;
	int fd = !handle                                         ? -1
		 : effect == RETURNS_DIR || effect == CLOSES_DIR ? dirfd((DIR *)handle)
								 : fileno((FILE *)handle);

	errno = saved_errno;
	return fd;
}

static void before(enum effect effect, const long *args)
{
	int fd = (int)args[0];

	switch (effect) {
	case CLOSES_STREAM:
	case CLOSES_DIR:
	case REOPENS:
		fd = fd_of(effect, args[effect == REOPENS ? 2 : 0]);
		fd_closing(fd, fd);
		break;
	case CLOSES:
		fd_closing(fd, fd);
		break;
	case CLOSES_FROM:
		fd_closing(fd < 0 ? 0 : fd, INT_MAX);
		break;
	case CLOSES_RANGE:
		if (!(args[2] & CLOSE_RANGE_KEEPS_OPEN))
			fd_closing(fd, (int)args[1] < 0 ? INT_MAX : (int)args[1]);
		break;
	default:
		break;
	}
}

struct call {
	struct position caller;
	unsigned mark;
};

static void note(int fd, const struct call *call)
{
	if (!fd_is_known_since(call->mark, fd))
		fd_opened(fd, call->caller);
}

static void note_pair(const int *first, const int *second, const struct call *call)
{
	note(*first, call);
	note(*second, call);
}

static void note_message(struct msghdr *message, const struct call *call)
{
	for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
		if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS)
			continue;
		for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= part->cmsg_len; at += sizeof(int)) {
			int fd;

			memcpy(&fd, CMSG_DATA(part) + at, sizeof(fd));
			note(fd, call);
		}
	}
}

static bool makes_one(enum effect effect, const long *args)
{
	return effect == RETURNS || (effect == DUPLICATES && (int)args[0] != (int)args[1]) ||
	       (effect == FCNTL && ((int)args[1] == F_DUPFD || (int)args[1] == F_DUPFD_CLOEXEC)) ||
	       (effect == MAKES_OR_SETS && (int)args[0] == -1);
}

/* `result` is cast to int where the function returns one, since the upper half of the register is then
 * undefined. recvmsg() returns a whole long. */
static void after(enum effect effect, const long *args, long result, const struct call *call)
{
	if (effect == RETURNS_STREAM || effect == RETURNS_DIR || effect == REOPENS)
		note(fd_of(effect, result), call);
	else if (makes_one(effect, args))
		note((int)result, call);
	else if ((effect == FILLS_FIRST || effect == FILLS_FOURTH) && (int)result == 0)
		note_pair((int *)args[effect == FILLS_FIRST ? 0 : 3],
			  (int *)args[effect == FILLS_FIRST ? 0 : 3] + 1, call);
	else if (effect == FILLS_FIRST_AND_SECOND && (int)result == 0)
		note_pair((int *)args[0], (int *)args[1], call);
	else if (effect == FILLS_IN_PARENT && (int)result > 0)
		note(*(int *)args[0], call);
	else if (effect == CLOSES_IF_DONE && (int)result == 0)
		fd_closing((int)args[0], (int)args[0]);
	else if (effect == RECEIVES && result >= 0)
		note_message((struct msghdr *)args[1], call);
	for (int i = 0; effect == RECEIVES_MANY && i < (int)result; i++)
		note_message(&((struct mmsghdr *)args[1])[i].msg_hdr, call);
}

/* Calls `next`, or if that is null, syscall() with `number`. */
static NOINLINE long watch(function *next, long number, enum effect effect, const long *args,
			   struct position caller)
{
	struct call call = { caller, fd_mark() };

	before(effect, args);

	long result = next ? next(args[0], args[1], args[2], args[3], args[4], args[5])
			   : NEXT(syscall)(number, args[0], args[1], args[2], args[3], args[4], args[5]);

	after(effect, args, result, &call);
	return result;
}

#define DEFINE_HOOK(name, effect)                                                \
	static long hook_##name(long a, long b, long c, long d, long e, long f)  \
	{                                                                        \
		const long args[ARGUMENTS] = { a, b, c, d, e, f };               \
		return watch(NEXT_NAMED(#name), 0, effect, args, ARCH_CALLER()); \
	}                                                                        \
	HOOK_WITH(descriptors, name, hook_##name);

HOOKS(DEFINE_HOOK)

HOOK_ALIAS(descriptors, __open, open);
HOOK_ALIAS(descriptors, __open64, open64);
HOOK_ALIAS(descriptors, __close, close);
HOOK_ALIAS(descriptors, __dup2, dup2);
HOOK_ALIAS(descriptors, __fcntl, fcntl);
HOOK_ALIAS(descriptors, __pipe, pipe);
HOOK_ALIAS(descriptors, _IO_fopen, fopen);
HOOK_ALIAS(descriptors, _IO_fclose, fclose);
HOOK_ALIAS(descriptors, __setmntent, setmntent);
HOOK_ALIAS(descriptors, __endmntent, endmntent);

/* System calls from 424 on have the same number on every CPU. They are spelled out, as older headers lack
 * them. */
static enum effect effect_of(long number)
{
	enum {
		OPEN_TREE = 428,
		FSOPEN = 430,
		FSMOUNT = 432,
		FSPICK = 433,
		PIDFD_OPEN = 434,
		OPENAT2 = 437,
		PIDFD_GETFD = 438,
		MEMFD_SECRET = 447
	};
	static const struct {
		long number;
		enum effect effect;
	} calls[] = {
#ifdef SYS_open
		{ SYS_open, RETURNS },
		{ SYS_creat, RETURNS },
		{ SYS_eventfd, RETURNS },
		{ SYS_epoll_create, RETURNS },
		{ SYS_inotify_init, RETURNS },
		{ SYS_signalfd, MAKES_OR_SETS },
		{ SYS_pipe, FILLS_FIRST },
		{ SYS_dup2, DUPLICATES },
#endif
		{ SYS_openat, RETURNS },
		{ OPENAT2, RETURNS },
		{ SYS_dup, RETURNS },
		{ SYS_dup3, DUPLICATES },
		{ SYS_fcntl, FCNTL },
		{ SYS_pipe2, FILLS_FIRST },
		{ SYS_socket, RETURNS },
		{ SYS_socketpair, FILLS_FOURTH },
		{ SYS_accept, RETURNS },
		{ SYS_accept4, RETURNS },
		{ SYS_eventfd2, RETURNS },
		{ SYS_timerfd_create, RETURNS },
		{ SYS_signalfd4, MAKES_OR_SETS },
		{ SYS_epoll_create1, RETURNS },
		{ SYS_inotify_init1, RETURNS },
		{ SYS_memfd_create, RETURNS },
		{ MEMFD_SECRET, RETURNS },
		{ SYS_userfaultfd, RETURNS },
		{ SYS_perf_event_open, RETURNS },
		{ SYS_io_uring_setup, RETURNS },
		{ PIDFD_OPEN, RETURNS },
		{ PIDFD_GETFD, RETURNS },
		{ SYS_open_by_handle_at, RETURNS },
		{ SYS_mq_open, RETURNS },
		{ SYS_fanotify_init, RETURNS },
		{ OPEN_TREE, RETURNS },
		{ FSOPEN, RETURNS },
		{ FSMOUNT, RETURNS },
		{ FSPICK, RETURNS },
		{ SYS_close, CLOSES },
		{ SYS_close_range, CLOSES_RANGE },
	};

	for (size_t i = 0; i < COUNT(calls); i++)
		if (calls[i].number == number)
			return calls[i].effect;
	return NOTHING;
}

static long hook_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	if (effect_of(number) != NOTHING) {
		const long args[ARGUMENTS] = { a, b, c, d, e, f };

		return watch(NULL, number, effect_of(number), args, ARCH_CALLER());
	}

	long result = NEXT(syscall)(number, a, b, c, d, e, f);

	/* This prevents a tail call, which would store `f` back on the caller's stack. If the caller passed
	 * fewer arguments, that word is one of its variables, such as a futex, and the store could undo
	 * another thread's change to it. */
	__asm__ volatile("");
	return result;
}
HOOK_WITH(descriptors, syscall, hook_syscall);
