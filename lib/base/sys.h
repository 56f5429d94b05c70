/* sys.h - system calls made directly. They leave errno alone, are not cancellation points and pass through
 * nobody's wrappers, so all are signal-safe. A failure returns minus the error number. */
#ifndef LIB_BASE_SYS_H
#define LIB_BASE_SYS_H

#include "lib/base/arch.h"
#include "lib/base/base.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

/* These have one number on every CPU, and older headers lack them. */
#ifndef SYS_io_uring_setup
#define SYS_io_uring_setup 425
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

#define SYS_PADDED(number, a, b, c, d, e, f, ...) \
	arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYS(name, ...) SYS_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0)

enum { SYS_PAGE = 4096 }; /* no CPU that Linux runs on has smaller pages */

/* Signal sets are the kernel's: bit n - 1 stands for signal n. */
#define SIGNAL_BIT(sig) (UINT64_C(1) << ((sig)-1))

/* When an instruction causes one of these signals while it is blocked or ignored, the kernel ends the
 * process. */
#define FAULT_SIGNALS (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGILL))

static inline uint64_t sys_signal_mask(int how, uint64_t set)
{
	uint64_t old = 0;

	SYS(rt_sigprocmask, how, &set, &old, sizeof(set));
	return old;
}

/* Blocks all signals, including the one that glibc cancels threads with. Returns the mask for
 * sys_restore_signals(). */
static inline uint64_t sys_block_signals(void)
{
	return sys_signal_mask(SIG_SETMASK, UINT64_MAX);
}

static inline void sys_restore_signals(uint64_t mask)
{
	SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

uint64_t sys_pending_signals(void);

/* Takes one pending signal of `set` without running its handler. Returns false if none was pending. */
bool sys_discard_signal(uint64_t set);

static inline pid_t sys_pid(void)
{
	return (pid_t)SYS(getpid);
}

static inline pid_t sys_tid(void)
{
	return (pid_t)SYS(gettid);
}

static inline int sys_open(const char *path, int flags)
{
	return (int)SYS(openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, 0666);
}

static inline int sys_unlink(const char *path)
{
	return (int)SYS(unlinkat, AT_FDCWD, path, 0);
}

/* Follows symbolic links. A null path means descriptor 2. *info is zero after a failure. */
int sys_stat(const char *path, struct stat *info);

/* Stores the terminated target of a symbolic link, and returns its length. A target that does not fit is an
 * error. */
long sys_readlink(const char *path, char *target, size_t size);

/* Reads the start of a file into `text`, terminates it and returns its length. */
long sys_read_file(const char *path, char *text, size_t size);

/* Waits until a write would not block. Returns false if the time runs out. */
bool sys_await_room(int fd, uint64_t timeout_ns);

/* Returns 0 once all is written. Raises no SIGPIPE or SIGXFSZ, if the caller has blocked them. */
int sys_write_all(int fd, const void *data, size_t size);

/* The same, but while a non-blocking descriptor has no room it asks `gives_up` every `poll_ns`, and returns
 * -ETIMEDOUT if that says so. */
int sys_write_unless(int fd, const void *data, size_t size, bool (*gives_up)(uint64_t idle_ns),
		     uint64_t poll_ns);

uint64_t sys_ns(struct timespec time);
uint64_t sys_timeval_ns(struct timeval time);
struct timespec sys_timespec(uint64_t ns);

/* Returns 0 for a clock that does not exist, such as that of a thread that has ended. */
uint64_t sys_clock_ns(clockid_t clock);

void sys_sleep_ns(uint64_t ns);

/* glibc's clone(), under a name that no sanitizer intercepts. Unlike the rest of this file it sets errno. */
int sys_clone(int (*run)(void *), void *stack_top, int flags, void *argument, ...) __asm__("__clone");

/* How many threads the kernel counts in this process, or 0 if /proc does not say. It needs no descriptor. */
unsigned sys_thread_count(void);

/* What the children that have been waited for have used. Its ru_minflt rises with each. */
struct rusage sys_children_usage(void);

/* Waits for up to a second until the kernel no longer counts the thread `tid`, which is ending. That is a
 * moment after pthread_join(), or a clone() with CLONE_VFORK, has returned. A `tid` below 1 returns at once.
 */
void sys_await_thread_exit(int tid);

/* Whether the word at `address` can be read, or written. sys_writable() overwrites that word. */
bool sys_readable(uintptr_t address);
bool sys_writable(uintptr_t address);

/* Takes the place of strerror(), which may allocate and translate. */
const char *sys_error_text(int negative_error);

#endif
