/* posix_hooks.c - the hooks on the functions that work on descriptors, and on those that open streams. A
 * thread may be cancelled inside most of them, so the hooks keep nothing to clean up. */
#include "lib/base/sys.h"
#include "lib/loader/exports.h"
#include "lib/modes/io/descriptors.h"
#include "lib/modes/io/io.h"
#include "lib/modes/io/paths.h"
#include "lib/modes/io/streams.h"
#include "lib/modes/io/unseen.h"

#include <dirent.h>

// clang-format off
/* The first argument is the descriptor. */
#define ON_ONE_FILE(X) \
	X(read, IO_READ) X(__read_chk, IO_READ) X(pread, IO_READ) X(pread64, IO_READ) X(__pread_chk, IO_READ) \
	X(__pread64_chk, IO_READ) X(readv, IO_READ) X(preadv, IO_READ) X(preadv64, IO_READ) X(preadv2, IO_READ) \
	X(preadv64v2, IO_READ) \
	X(write, IO_WRITTEN) X(pwrite, IO_WRITTEN) X(pwrite64, IO_WRITTEN) X(writev, IO_WRITTEN) \
	X(pwritev, IO_WRITTEN) X(pwritev64, IO_WRITTEN) X(pwritev2, IO_WRITTEN) X(pwritev64v2, IO_WRITTEN) \
	X(fsync, IO_SYNCS) X(fdatasync, IO_SYNCS) X(sync_file_range, IO_SYNCS) X(syncfs, IO_SYNCS) \
	X(lseek, IO_TIME) X(lseek64, IO_TIME) X(ftruncate, IO_TIME) X(ftruncate64, IO_TIME) \
	X(fallocate, IO_TIME) X(fallocate64, IO_TIME) X(posix_fallocate, IO_TIME) X(posix_fallocate64, IO_TIME)

/* Which arguments are the source and the target. */
#define COPIES(X) X(sendfile, 1, 0) X(sendfile64, 1, 0) X(copy_file_range, 0, 2) X(splice, 0, 2)

#define OPENS(X) \
	X(open, BY_NAME) X(open64, BY_NAME) X(__open_2, BY_NAME) X(__open64_2, BY_NAME) \
	X(openat, IN_FOLDER) X(openat64, IN_FOLDER) X(__openat_2, IN_FOLDER) X(__openat64_2, IN_FOLDER) \
	X(openat2, NAMELESS) X(creat, BY_NAME) X(creat64, BY_NAME) \
	X(mkstemp, NAMELESS) X(mkstemp64, NAMELESS) X(mkostemp, NAMELESS) X(mkostemp64, NAMELESS) \
	X(mkstemps, NAMELESS) X(mkstemps64, NAMELESS) X(mkostemps, NAMELESS) X(mkostemps64, NAMELESS) \
	X(fopen, STREAM_BY_NAME) X(fopen64, STREAM_BY_NAME) X(tmpfile, STREAM) X(tmpfile64, STREAM)

/* These are not recorded, but end descriptors: the first and the last of them. */
#define FORGETS(X) \
	X(dup2, b, b) X(dup3, b, b) X(close_range, a, (int)b < 0 ? INT_MAX : b) X(closefrom, (int)a < 0 ? 0 : a, INT_MAX) \
	X(closedir, fd_of_folder(a), fd_of_folder(a)) X(mq_close, a, a) X(login_tty, 0, INT_MAX)
// clang-format on

enum opening { BY_NAME, IN_FOLDER, NAMELESS, STREAM_BY_NAME, STREAM };

INLINE void begin(struct traffic_call *call, struct position caller, struct traffic_name *frame,
		  uint32_t file)
{
	call->recorder = NULL;
	if (likely(file))
		traffic_begin(call, &io_profiler, caller, frame, file);
}

static NOINLINE long on_file(io_function *next, const long *args, struct traffic_name *frame,
			     enum io_counter counter, uint32_t file, struct position caller)
{
	struct traffic_call call;

	begin(&call, caller, frame, file);

	const long result = io_forward(next, args);

	if (!traffic_end(&call))
		return result;
	if (counter == IO_SYNCS)
		traffic_add(&call, IO_SYNCS, 1, 1);
	else if (counter != IO_TIME && result >= 0)
		traffic_add_request(&call, counter, (uint64_t)result);
	traffic_leave(&call);
	return result;
}

#define DEFINE_ON_ONE_FILE(name, counter)                                                                \
	IO_FUNCTION(name, on_file(next, args, &frame, counter, descriptors_site((int)a), ARCH_CALLER())) \
	HOOK_WITH(io, name, hook_##name);
ON_ONE_FILE(DEFINE_ON_ONE_FILE)

IO_FUNCTION(sync, on_file(next, args, &frame, IO_SYNCS, paths_of_other("[all files]"), ARCH_CALLER()))
HOOK_WITH(io, sync, hook_sync);
IO_FUNCTION(msync, on_file(next, args, &frame, IO_SYNCS, paths_of_other("[mapped file]"), ARCH_CALLER()))
HOOK_WITH(io, msync, hook_msync);

/* The time goes to the target. */
static NOINLINE long copy(io_function *next, const long *args, struct traffic_name *frame, int from, int to,
			  struct position caller)
{
	const uint32_t source = descriptors_site(from);
	struct traffic_call call;

	begin(&call, caller, frame, source ? descriptors_site(to) : 0);

	const long result = io_forward(next, args);

	if (!traffic_end(&call))
		return result;
	if (result >= 0)
		traffic_add_request(&call, IO_WRITTEN, (uint64_t)result);
	if (result >= 0 && traffic_move(&call, source))
		traffic_add_request(&call, IO_READ, (uint64_t)result);
	traffic_leave(&call);
	return result;
}

#define DEFINE_COPY(name, from, to)                                                                \
	IO_FUNCTION(name, copy(next, args, &frame, (int)args[from], (int)args[to], ARCH_CALLER())) \
	HOOK_WITH(io, name, hook_##name);
COPIES(DEFINE_COPY)

/* With O_TMPFILE the name is that of the file's folder. */
INLINE const char *name_of(const long *args, enum opening opening)
{
	const long *named = args + (opening == IN_FOLDER);

	if (opening == NAMELESS || opening == STREAM ||
	    (opening != STREAM_BY_NAME && (named[1] & O_TMPFILE) == O_TMPFILE))
		return NULL;
	return (const char *)named[0];
}

static NOINLINE long open_file(io_function *next, const long *args, struct traffic_name *frame,
			       enum opening opening, struct position caller)
{
	struct traffic_call call;

	descriptors_begin_open(&call, caller, frame, -1);

	const long result = io_forward(next, args);

	descriptors_end_open(&call, opening >= STREAM_BY_NAME ? streams_fd((FILE *)result) : (int)result,
			     opening == IN_FOLDER ? (int)args[0] : AT_FDCWD, name_of(args, opening));
	return result;
}

#define DEFINE_OPEN(name, opening)                                               \
	IO_FUNCTION(name, open_file(next, args, &frame, opening, ARCH_CALLER())) \
	HOOK_WITH(io, name, hook_##name);
OPENS(DEFINE_OPEN)

static NOINLINE long forget(io_function *next, const long *args, int first, int last)
{
	streams_lose_descriptor(first == last ? first : -1);
	descriptors_forget(first, last);

	const long result = io_forward(next, args);

	if (first == last)
		descriptors_note_closed(first);
	else
		descriptors_forget(first, last);
	return result;
}

static int fd_of_folder(long folder)
{
	return folder ? dirfd((DIR *)folder) : -1;
}

#define DEFINE_FORGET(name, first, last)                                 \
	IO_FUNCTION(name, forget(next, args, (int)(first), (int)(last))) \
	HOOK_WITH(io, name, hook_##name);
FORGETS(DEFINE_FORGET)

/* A descriptor that no recorded call has used is passed over: some programs close every possible number. */
static NOINLINE long close_file(io_function *next, const long *args, struct traffic_name *frame,
				struct position caller)
{
	const int fd = (int)args[0];
	struct traffic_call call;

	begin(&call, caller, frame, descriptors_known_site(fd));

	const long result = forget(next, args, fd, fd);

	if (traffic_end(&call))
		traffic_leave(&call);
	return result;
}

IO_FUNCTION(close, close_file(next, args, &frame, ARCH_CALLER()))
HOOK_WITH(io, close, hook_close);

/* libuv and others close through syscall(). */
static long closing_syscall(long number, long a, long b, long c)
{
	const long args[IO_ARGUMENTS] = { number, a, b, c };
	const int first = (int)(number == SYS_close || number == SYS_close_range ? a : b);

	return forget(EXPORTS_BEHIND("syscall"), args, first,
		      number != SYS_close_range ? first
		      : (int)b < 0              ? INT_MAX
						: (int)b);
}

static USED void *before_syscall(struct forwarded_call *call)
{
	switch (call->arguments[0]) {
#ifdef SYS_dup2
	case SYS_dup2:
#endif
	case SYS_dup3:
	case SYS_close:
	case SYS_close_range:
		return (void *)closing_syscall;
	case SYS_io_submit:
		unseen_warn("libaio");
		break;
	case SYS_io_uring_setup:
		unseen_warn("io_uring");
		break;
	default:
		break;
	}
	return EXPORTS_BEHIND("syscall");
}
ARCH_FORWARDER(io_hook_syscall, before_syscall);
HOOK_WITH(io, syscall, io_hook_syscall);

HOOK_ALIAS(io, __read, read);
HOOK_ALIAS(io, __write, write);
HOOK_ALIAS(io, __pread64, pread64);
HOOK_ALIAS(io, __pwrite64, pwrite64);
HOOK_ALIAS(io, __lseek, lseek);
HOOK_ALIAS(io, __open, open);
HOOK_ALIAS(io, __open64, open64);
HOOK_ALIAS(io, __close, close);
HOOK_ALIAS(io, __dup2, dup2);
HOOK_ALIAS(io, _IO_fopen, fopen);
