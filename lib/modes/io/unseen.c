/* unseen.c - notices mapped files, asynchronous I/O and system calls that pass no hook. */
#include "lib/modes/io/unseen.h"

#include "lib/base/private_fds.h"
#include "lib/base/sys.h"
#include "lib/loader/exports.h"
#include "lib/loader/redirect.h"
#include "lib/modes/io/descriptors.h"
#include "lib/modes/io/io.h"
#include "lib/modes/io/paths.h"
#include "lib/modes/resources/mmap.h"
#include "lib/modes/time/kernel_names.h"
#include "lib/options/values.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

#include <string.h>
#include <sys/mman.h>

/* The loader and the library read a little themselves, the latter in /proc all the time. */
enum {
	LEAST_MAPPED_BYTES = 1 << 20,
	SLACK_BYTES = 4 << 20,
	SLACK_BYTES_PER_SECOND = 32 << 10,
	SLACK_PART = 20
};

/* The totals are by direction: read, and written. The kernel's include the children that have been waited
 * for. */
struct totals {
	uint64_t kernel[2], seen[2];
	long faults_of_children;
};

static struct {
	_Atomic enum { STOPPED, BEGINNING, RUNNING } state;
	struct totals began;
	int64_t missed[2];
} period;

void unseen_warn(const char *way)
{
	static const char *_Atomic last;

	if (load_relaxed(&last) != way && !recorder_is_paused()) {
		last = way;
		log_warning("--io lacks what the program reads and writes through %s", way);
	}
}

static void read_totals(void *argument)
{
	static const char *const keys[] = { "rchar: ", "wchar: " };
	struct totals *totals = argument;
	const struct rusage children = sys_children_usage();
	char text[256] = "";

	*totals = (struct totals){ .seen = { kernel_names_bytes_read } };
	totals->faults_of_children =
		sys_read_file("/proc/self/io", text, sizeof(text)) > 0 ? children.ru_minflt : -1;
	for (unsigned i = 0; i < COUNT(keys); i++) {
		const char *field = strstr(text, keys[i]);

		if (field && (field += strlen(keys[i])))
			values_take_digits(&field, 10, &totals->kernel[i]);
		FOR_EACH_THREAD(thread) {
			const struct traffic_recorder *recorder =
				(void *)threads_recorder(thread, &io_profiler);

			for (unsigned bar = 0; bar < SIZES_BARS; bar++)
				totals->seen[i] += recorder->sizes[i].bars[bar].bytes;
		}
	}
}

void unseen_begin_period(void)
{
	__typeof__(+period.state) stopped = STOPPED;

	if (!load_relaxed(&recorder_flags) && load_relaxed(&period.state) == STOPPED &&
	    atomic_compare_exchange_strong(&period.state, &stopped, BEGINNING)) {
		static _Alignas(16) char stack[16 << 10];
		const uint64_t mask = sys_block_signals();

		private_fds_run_empty(read_totals, &period.began, stack + sizeof(stack));
		period.state = recorder_flags ? STOPPED : RUNNING; /* a dump may have begun meanwhile */
		sys_restore_signals(mask);
	}
}

/* --trace writes a file of its own all the time. */
static void compare(const struct totals *began, const struct totals *now)
{
	const uint64_t slack = SLACK_BYTES + process_age_ns() / NS_PER_SECOND * SLACK_BYTES_PER_SECOND *
						     (process.options.wall ? threads_running() : 1);

	if (now->faults_of_children != began->faults_of_children || began->faults_of_children < 0)
		return;
	for (unsigned i = 0; i < (process.options.trace ? 1 : 2); i++) {
		period.missed[i] +=
			(int64_t)(now->kernel[i] - began->kernel[i] - (now->seen[i] - began->seen[i]));
		if (at_least_zero(period.missed[i]) > slack + now->seen[i] / SLACK_PART)
			log_warning("%s lacks megabytes that the kernel has counted: the program also %s "
				    "in ways that --io cannot see, such as system calls of its own",
				    io_profiler.counters[IO_READ + i].name, i ? "writes" : "reads");
	}
}

void unseen_end_period(bool compares)
{
	struct totals now;

	if (period.state != RUNNING)
		return;
	if (compares) {
		read_totals(&now);
		compare(&period.began, &now);
	}
	period.state = STOPPED;
}

/* A child's totals start from zero. With -pk its requests do not. */
void unseen_after_fork(void)
{
	period =
		(__typeof__(period)){ .state = process.options.keep_on_fork || recorder_is_paused() ? STOPPED
												    : RUNNING,
				      .began.seen = { kernel_names_bytes_read } };
}

/* MPI and others share memory through files, which is no I/O. */
static void note_mapping(size_t size, int protection, int flags, int fd)
{
	static const char *const shared_memory[] = { "/dev/", "/ompi.", "/pmix", "/prte" };
	static _Atomic bool has_warned;

	if (has_warned || size < LEAST_MAPPED_BYTES || (flags & MAP_ANONYMOUS) || (protection & PROT_EXEC))
		return;

	const char *path = paths_name(descriptors_site(fd));

	for (size_t i = 0; path && i < COUNT(shared_memory); i++)
		path = strstr(path, shared_memory[i]) ? NULL : path;
	if (path && !recorder_is_paused() && !atomic_exchange(&has_warned, true))
		log_warning("--io lacks what the program reads and writes through mapped files, the first of "
			    "which is %s",
			    path);
}

#define DEFINE_REDIRECT(name, items, index, work)                    \
	static USED void *before_##name(struct forwarded_call *call) \
	{                                                            \
		const uintptr_t *args = call->arguments;             \
		work;                                                \
		return (items)[index].next;                          \
	}                                                            \
	ARCH_FORWARDER(io_hook_##name, before_##name)

static struct redirect maps[2], rings[2];

DEFINE_REDIRECT(mmap, maps, 0, note_mapping(args[1], (int)args[2], (int)args[3], (int)args[4]));
DEFINE_REDIRECT(mmap64, maps, 1, note_mapping(args[1], (int)args[2], (int)args[3], (int)args[4]));
DEFINE_REDIRECT(submit, rings, 0, ((void)args, unseen_warn("io_uring")));
DEFINE_REDIRECT(submit_and_wait, rings, 1, ((void)args, unseen_warn("io_uring")));

/* liburing makes its system calls itself. */
void unseen_start(void)
{
	static struct redirect_set map_set = { maps, COUNT(maps), .is_of_libc = true },
				   ring_set = { rings, COUNT(rings), .is_seldom_called = true };

	maps[0] = (struct redirect){ "mmap", .hook = (void *)io_hook_mmap };
	maps[1] = (struct redirect){ "mmap64", .hook = (void *)io_hook_mmap64 };
	rings[0] = (struct redirect){ "io_uring_submit", .hook = (void *)io_hook_submit };
	rings[1] = (struct redirect){ "io_uring_submit_and_wait", .hook = (void *)io_hook_submit_and_wait };
	redirect_add(&ring_set);
	if (process.options.mmap)
		mmap_observer = note_mapping;
	else
		redirect_add(&map_set);
}

/* glibc's threads for these call its own functions. */
// clang-format off
#define HOOKS(X) X(aio_read) X(aio_read64) X(aio_write) X(aio_write64) X(lio_listio) X(lio_listio64)
// clang-format on

#define DEFINE_HOOK(name)                                                       \
	IO_FUNCTION(name, (unseen_warn("POSIX's aio"), io_forward(next, args))) \
	HOOK_WITH(io, name, hook_##name);
HOOKS(DEFINE_HOOK)
