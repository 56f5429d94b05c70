/* fd_hooks.c - the hooks on every function of libc that makes or closes a descriptor.
 *
 * None of these functions has more than six arguments, and all arguments are integers or pointers. So one
 * shape of hook serves them all, the variadic ones too. A thread may be cancelled inside most of them, so the
 * hooks keep nothing to clean up. */
#include "lib/modes/resources/fd.h"

#include "lib/base/text.h"
#include "lib/loader/dynamic.h"
#include "lib/process/log.h"
#include "lib/process/next.h"

#include <dirent.h>
#include <dlfcn.h>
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
};

// clang-format off
#define HOOKS(X) \
	X(open, RETURNS) X(open64, RETURNS) X(__open_2, RETURNS) X(__open64_2, RETURNS) \
	X(openat, RETURNS) X(openat64, RETURNS) X(__openat_2, RETURNS) X(__openat64_2, RETURNS) \
	X(creat, RETURNS) X(creat64, RETURNS) X(open_by_handle_at, RETURNS) \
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
	X(fclose, CLOSES_STREAM) X(pclose, CLOSES_STREAM) X(endmntent, CLOSES_STREAM) X(closedir, CLOSES_DIR)
// clang-format on

enum { ARGUMENTS = 6, CLOSE_RANGE_KEEPS_OPEN = 4 /* CLOSE_RANGE_CLOEXEC */ };

/* syscall() takes the system call's number before the six arguments. */
typedef long function(long, long, long, long, long, long);
typedef long system_call(long, long, long, long, long, long, long);

#define HOOK_ID(name, effect) HOOK_##name,
enum hook { HOOKS(HOOK_ID) HOOK_syscall, HOOK_COUNT };

#define HOOK_NAME(name, effect) #name,
static const char *const names[HOOK_COUNT] = { HOOKS(HOOK_NAME) "syscall" };

static bool is_watched[HOOK_COUNT];

static void note_forwarding(const struct import *import, void *may_forward)
{
	*(bool *)may_forward |= !strcmp(import->name, "dlsym") || !strcmp(import->name, "dlvsym") ||
				!strcmp(import->name, "syscall");
}

static bool is_of_glibc(const char *name)
{
	return text_starts_with(name, "libc.so") || text_starts_with(name, "libpthread.so") ||
	       text_starts_with(name, "librt.so") || text_starts_with(name, "libutil.so");
}

struct clash_search {
	uintptr_t definitions[HOOK_COUNT];
	struct text found;
};

/* A library may export an unrelated function under one of these names, such as the accept() of a Monte Carlo
 * code, with arguments and a result of any kind. A wrapper of glibc's function, as in an I/O tracer, needs a
 * way to reach it. So a definition outside glibc is watched only if its library imports dlsym(), dlvsym() or
 * syscall(). */
static int find_name_clashes(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct clash_search *search = argument;
	struct image image = image_of(info);
	const char *name = text_base_name(info->dlpi_name);

	(void)size;
	for (enum hook hook = 0; !is_of_glibc(name) && hook < HOOK_COUNT; hook++) {
		bool may_forward = false;

		if (!image_segment(&image, PT_LOAD, 0, search->definitions[hook]) ||
		    !search->definitions[hook])
			continue;
		dynamic_visit_imports(&image, true, note_forwarding, &may_forward);
		is_watched[hook] = may_forward;
		if (!may_forward)
			text_format(&search->found, "%s%s from %s", search->found.length ? ", " : "",
				    names[hook], name);
	}
	return 0;
}

bool fd_hooks_watch(void)
{
	char clashes[256];
	struct clash_search search = { .found = TEXT_IN(clashes) };

	for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
		search.definitions[hook] = (uintptr_t)next_look_up(RTLD_NEXT, names[hook]);
	memset(is_watched, true, sizeof(is_watched));
	dl_iterate_phdr(find_name_clashes, &search);
	if (search.found.length)
		log_warning(
			"-fd passes over what has the name of a function of libc but seems to be another: %s",
			clashes);
	return true;
}

/* Stands in for a function that has no next definition. An older glibc lacks some of them, and keeps others
 * in libraries that may not be loaded. Such a hook is withdrawn, but a weak reference may have found it
 * already. */
static long missing(void)
{
	errno = ENOSYS;
	return -1;
}

RARE static void *find_late(const char *name)
{
	return next_look_up(RTLD_NEXT, name) ?: (void *)missing;
}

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

#define DEFINE_HOOK(name, effect)                                          \
	EXPORT function hook_##name __asm__(#name);                        \
	long hook_##name(long a, long b, long c, long d, long e, long f)   \
	{                                                                  \
		function *next = NEXT_OPTIONAL(#name) ?: find_late(#name); \
		if (likely(!is_watched[HOOK_##name]))                      \
			return next(a, b, c, d, e, f);                     \
		const long args[ARGUMENTS] = { a, b, c, d, e, f };         \
		return watch(next, 0, effect, args, ARCH_CALLER());        \
	}

HOOKS(DEFINE_HOOK)

/* System calls from 424 on have the same number on every CPU. They are spelled out, as older headers lack
 * them. */
static enum effect effect_of(long number)
{
	enum {
		IO_URING_SETUP = 425,
		PIDFD_OPEN = 434,
		CLOSE_RANGE = 436,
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
		{ IO_URING_SETUP, RETURNS },
		{ PIDFD_OPEN, RETURNS },
		{ PIDFD_GETFD, RETURNS },
		{ SYS_close, CLOSES },
		{ CLOSE_RANGE, CLOSES_RANGE },
	};

	for (size_t i = 0; i < COUNT(calls); i++)
		if (calls[i].number == number)
			return calls[i].effect;
	return NOTHING;
}

EXPORT system_call hook_syscall __asm__("syscall");
long hook_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	if (unlikely(is_watched[HOOK_syscall]) && effect_of(number) != NOTHING) {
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
