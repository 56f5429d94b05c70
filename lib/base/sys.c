/* sys.c - the system calls of sys.h that need more than a line. */
#include "lib/base/sys.h"

#include "lib/base/text.h"

#include <errno.h>
#include <poll.h>

int sys_stat(const char *path, struct stat *info)
{
	*info = (struct stat){ 0 };
	return (int)(path ? SYS(newfstatat, AT_FDCWD, path, info, 0) : SYS(fstat, 2, info));
}

long sys_readlink(const char *path, char *target, size_t size)
{
	long length = SYS(readlinkat, AT_FDCWD, path, target, size);

	if (length == (long)size)
		length = -ENAMETOOLONG;
	target[length < 0 ? 0 : length] = '\0';
	return length;
}

long sys_read_file(const char *path, char *text, size_t size)
{
	int fd = sys_open(path, O_RDONLY | O_NONBLOCK);
	long length = fd;

	if (fd >= 0) {
		length = SYS(read, fd, text, size - 1);
		SYS(close, fd);
	}
	text[length < 0 ? 0 : length] = '\0';
	return length;
}

bool sys_await_room(int fd, uint64_t timeout_ns)
{
	struct pollfd wanted = { .fd = fd, .events = POLLOUT };
	struct timespec timeout = sys_timespec(timeout_ns);

	return SYS(ppoll, &wanted, 1, &timeout) != 0;
}

uint64_t sys_pending_signals(void)
{
	uint64_t pending = 0;

	SYS(rt_sigpending, &pending, sizeof(pending));
	return pending;
}

bool sys_discard_signal(uint64_t set)
{
	return SYS(rt_sigtimedwait, &set, NULL, &(struct timespec){ 0 }, sizeof(set)) > 0;
}

int sys_write_all(int fd, const void *data, size_t size)
{
	return sys_write_unless(fd, data, size, NULL, UINT64_MAX);
}

int sys_write_unless(int fd, const void *data, size_t size, bool (*gives_up)(uint64_t idle_ns),
		     uint64_t poll_ns)
{
	uint64_t pending = sys_pending_signals();

	for (size_t done = 0; done < size;) {
		long written = SYS(write, fd, (const char *)data + done, size - done);

		if (written >= 0) {
			done += (size_t)written;
		} else if (written == -EAGAIN) {
			for (uint64_t idle_ns = poll_ns; !sys_await_room(fd, poll_ns); idle_ns += poll_ns)
				if (gives_up && gives_up(idle_ns))
					return -ETIMEDOUT;
		} else if (written != -EINTR) {
			/* Take back the signal that the write has raised, unless the host had one pending. */
			if (written == -EPIPE || written == -EFBIG)
				sys_discard_signal(SIGNAL_BIT(written == -EPIPE ? SIGPIPE : SIGXFSZ) &
						   ~pending);
			return (int)written;
		}
	}
	return 0;
}

uint64_t sys_ns(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

uint64_t sys_timeval_ns(struct timeval time)
{
	return sys_ns((struct timespec){ time.tv_sec, time.tv_usec * 1000 });
}

struct timespec sys_timespec(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };
}

uint64_t sys_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	SYS(clock_gettime, clock, &now);
	return sys_ns(now);
}

void sys_sleep_ns(uint64_t ns)
{
	struct timespec time = sys_timespec(ns);

	SYS(clock_nanosleep, CLOCK_MONOTONIC, 0, &time, NULL);
}

unsigned sys_thread_count(void)
{
	struct stat tasks;

	return sys_stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 2 ? (unsigned)tasks.st_nlink - 2
									      : 0;
}

void sys_await_thread_exit(int tid)
{
	/* The timer's slack makes each sleep last some 50 us. */
	enum { SPINS = 50, SLEEPS = 20000, SLEEP_NS = 1000 };

	for (unsigned i = 0; i < SPINS + SLEEPS && SYS(tgkill, sys_pid(), tid, 0) == 0; i++)
		if (i >= SPINS)
			sys_sleep_ns(SLEEP_NS);
}

/* rt_sigprocmask reads the new set before it checks `how`. With an invalid `how` it changes nothing, and
 * fails with EINVAL if the set is readable and with EFAULT if not. */
bool sys_readable(uintptr_t address)
{
	return address && SYS(rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == -EINVAL;
}

bool sys_writable(uintptr_t address)
{
	return address && SYS(rt_sigprocmask, SIG_BLOCK, NULL, address, sizeof(uint64_t)) == 0;
}

const char *sys_error_text(int negative_error)
{
	static const struct {
		int number;
		const char *text;
	} errors[] = {
		{ EACCES, "Permission denied" },
		{ EAGAIN, "Resource temporarily unavailable" },
		{ EDQUOT, "Disk quota exceeded" },
		{ EFBIG, "File too large" },
		{ EIO, "Input/output error" },
		{ EISDIR, "Is a directory" },
		{ ELOOP, "Too many levels of symbolic links" },
		{ EMFILE, "Too many open files" },
		{ ENAMETOOLONG, "File name too long" },
		{ ENFILE, "Too many open files in system" },
		{ ENOENT, "No such file or directory" },
		{ ENOMEM, "Cannot allocate memory" },
		{ ENOSYS, "Function not implemented" },
		{ ENOSPC, "No space left on device" },
		{ ENOTDIR, "Not a directory" },
		{ ENXIO, "Nothing is reading from it" },
		{ EPERM, "Operation not permitted" },
		{ EPIPE, "Broken pipe" },
		{ EROFS, "Read-only file system" },
		{ ESTALE, "Stale file handle" },
		{ ECHILD, "The command failed" },
		{ ETIMEDOUT, "Its reader has stalled" },
	};

	for (size_t i = 0; i < COUNT(errors); i++)
		if (errors[i].number == -negative_error)
			return errors[i].text;

	static char other[32];
	struct text text = TEXT_IN(other);

	text_format(&text, "Error number %d", -negative_error);
	return other;
}

struct rusage sys_children_usage(void)
{
	struct rusage usage = { 0 };

	SYS(getrusage, RUSAGE_CHILDREN, &usage);
	return usage;
}
