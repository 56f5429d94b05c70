/* mmap.c - the profiler behind --mmap: the address space that the host maps with mmap(), mremap(), brk() and
 * sbrk(). glibc's internal calls pass no hook. Those of the library that defines malloc() are left out, since
 * -mp shows that memory.
 *
 * These names must never be exported. Open MPI, UCX and libfabric overwrite the code that dlsym() finds under
 * them, to hear of the memory that free() returns. They would patch the hooks in place of libc's functions,
 * hear nothing, and go on using stale registrations of the network card. So the callers are redirected
 * instead. */
#include "lib/modes/resources/mmap.h"

#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/lifecycle/checkpoints.h"
#include "lib/loader/objects.h"
#include "lib/loader/redirect.h"
#include "lib/modes/resources/pieces.h"
#include "lib/process/next.h"
#include "lib/record/axis.h"
#include "lib/record/hook.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif

enum { MMAP_TOTAL, MMAP_MAX, MMAP_LIVE, COUNTERS };

struct mmap_record {
	uint64_t count, bytes, largest, pieces, live, highest;
};

/* The ranges that one call has unmapped and mapped. The change is recorded after the call, when another
 * thread may already have mapped the freed addresses again. So only pieces older than `stamp` are removed. */
struct change {
	uintptr_t gone_start, gone_end, new_start, new_end;
	uint64_t stamp;
};

static struct counter counters[COUNTERS] = {
	[MMAP_TOTAL] = { .name = "MMAP_TOTAL", .unit = "bytes", .period = 1, .timing = TIMING_SUM },
	[MMAP_MAX] = { .name = "MMAP_MAX", .unit = "bytes", .period = 1, .is_max = true },
	[MMAP_LIVE] = { .name = "MMAP_LIVE", .unit = "bytes", .period = 1, .timing = TIMING_LEVEL },
};
static struct pool records;
static uintptr_t page_size;
static struct address_range allocator;
static _Atomic uint64_t next_stamp;

/* The kernel's calls are so slow that one lock is enough. */
static struct lock lock;
static struct pieces pieces;

static bool insert(struct piece piece)
{
	if (!pieces_add(&pieces, piece))
		return false;

	struct mmap_record *record = profiler_record(&mmap_profiler, piece.record);

	record->pieces++;
	record->live += piece.end - piece.start;
	record->highest = record->live > record->highest ? record->live : record->highest;
	return true;
}

static void remove_range(uintptr_t start, uintptr_t end, uint64_t stamp)
{
	for (uintptr_t below = end; start < below;) {
		const struct piece piece = pieces_below(&pieces, below);

		if (piece.end <= start)
			break;
		below = piece.start;
		if (piece.stamp >= stamp)
			continue;

		struct mmap_record *record = profiler_record(&mmap_profiler, piece.record);

		pieces_remove(&pieces, piece.start);
		record->pieces--;
		record->live -= piece.end - piece.start;
		if (piece.end > end)
			insert((struct piece){ end, piece.end, piece.stamp, piece.record });
		if (piece.start < start &&
		    !insert((struct piece){ piece.start, start, piece.stamp, piece.record }))
			profiler_lose(&mmap_profiler, LOSS_NO_MEMORY, 1);
		axis_note(&mmap_profiler, piece.record, axis_age_ns());
	}
}

static void add(uint32_t id, uintptr_t start, uintptr_t end)
{
	if (!id || !insert((struct piece){ start, end, next_stamp++, id })) {
		profiler_lose(&mmap_profiler, LOSS_NO_MEMORY, 1);
		return;
	}
	struct mmap_record *record = profiler_record(&mmap_profiler, id);

	record->count++;
	record->bytes += end - start;
	record->largest = end - start > record->largest ? end - start : record->largest;
	axis_note(&mmap_profiler, id, axis_age_ns());
}

static void note(struct change change, struct position caller)
{
	struct recorder *recorder = hook_enter(&mmap_profiler, EVENT_RELEASE);

	if (!recorder)
		return;

	bool is_new = change.new_start < change.new_end && !recorder_is_paused() &&
		      !range_holds(&allocator, caller.pc);
	struct path *path = is_new ? recorder_walk(recorder, caller) : NULL;

	if (lock_take(&lock)) {
		remove_range(change.gone_start, change.gone_end, change.stamp);
		remove_range(change.new_start, change.new_end, UINT64_MAX);
		if (is_new)
			add(recorder_record(recorder, path), change.new_start, change.new_end);
		lock_release(&lock);
	} else {
		profiler_lose(&mmap_profiler, LOSS_INTERRUPTED, 1);
	}
	hook_leave(recorder);
	if (checkpoints_are_due(axis_age_ns()))
		checkpoints_poll();
}

static uintptr_t end_of(const void *start, size_t size)
{
	return round_up((uintptr_t)start + size, page_size);
}

enum function { MMAP, MMAP64, MUNMAP, MREMAP, SBRK, SBRK_ALIAS, BRK, FUNCTIONS };

static struct redirect functions[FUNCTIONS];

#define ORIGINAL(function, name) ((__typeof__(name) *)functions[function].next)

void (*mmap_observer)(size_t size, int protection, int flags, int fd);

#define DEFINE_MMAP_HOOK(name, function)                                                                   \
	static void *hook_##name(void *hint, size_t size, int protection, int flags, int fd, off_t offset) \
	{                                                                                                  \
		if (mmap_observer)                                                                         \
			mmap_observer(size, protection, flags, fd);                                        \
		return note_mapping(ORIGINAL(function, mmap)(hint, size, protection, flags, fd, offset),   \
				    size, ARCH_CALLER());                                                  \
	}

static void *note_mapping(void *start, size_t size, struct position caller)
{
	if (start != MAP_FAILED)
		note((struct change){ .new_start = (uintptr_t)start, .new_end = end_of(start, size) },
		     caller);
	return start;
}

DEFINE_MMAP_HOOK(mmap, MMAP)
DEFINE_MMAP_HOOK(mmap64, MMAP64)

static int hook_munmap(void *start, size_t size)
{
	uint64_t stamp = next_stamp;
	int rc = ORIGINAL(MUNMAP, munmap)(start, size);

	if (rc == 0)
		note((struct change){ (uintptr_t)start, end_of(start, size), .stamp = stamp }, ARCH_CALLER());
	return rc;
}

/* The last argument is optional, and is then only passed on. */
static void *hook_mremap(void *old, size_t old_size, size_t size, int flags, void *wanted)
{
	uint64_t stamp = next_stamp;
	void *start = ORIGINAL(MREMAP, mremap)(old, old_size, size, flags, wanted);

	if (start != MAP_FAILED)
		note((struct change){ (uintptr_t)old, end_of(old, flags & MREMAP_DONTUNMAP ? 0 : old_size),
				      (uintptr_t)start, end_of(start, size), stamp },
		     ARCH_CALLER());
	return start;
}

/* Of the two ranges, one runs backwards and so is empty: the break either rose or fell. */
static void note_break(uintptr_t before, uintptr_t after, struct position caller)
{
	if (after != before)
		note((struct change){ after, before, before, after, UINT64_MAX }, caller);
}

static void *move_break(enum function function, intptr_t increment, struct position caller)
{
	void *before = ORIGINAL(function, sbrk)(increment);

	if (before != (void *)-1)
		note_break((uintptr_t)before, (uintptr_t)before + (uintptr_t)increment, caller);
	return before;
}

static void *hook_sbrk(intptr_t increment)
{
	return move_break(SBRK, increment, ARCH_CALLER());
}

static void *hook_sbrk_alias(intptr_t increment)
{
	return move_break(SBRK_ALIAS, increment, ARCH_CALLER());
}

static int hook_brk(void *wanted)
{
	uintptr_t before = (uintptr_t)SYS(brk, 0);
	int rc = ORIGINAL(BRK, brk)(wanted);

	if (rc == 0)
		note_break(before, (uintptr_t)SYS(brk, 0), ARCH_CALLER());
	return rc;
}

static struct redirect functions[FUNCTIONS] = {
	[MMAP] = { "mmap", .hook = (void *)hook_mmap },
	[MMAP64] = { "mmap64", .hook = (void *)hook_mmap64 },
	[MUNMAP] = { "munmap", .hook = (void *)hook_munmap },
	[MREMAP] = { "mremap", .hook = (void *)hook_mremap },
	[SBRK] = { "sbrk", .hook = (void *)hook_sbrk },
	[SBRK_ALIAS] = { "__sbrk", .hook = (void *)hook_sbrk_alias },
	[BRK] = { "brk", .hook = (void *)hook_brk },
};
static struct redirect_set redirects = { functions, FUNCTIONS, "--mmap", .is_of_libc = true };

static bool start(void)
{
	page_size = getauxval(AT_PAGESZ);
	allocator = objects_range((uintptr_t)NEXT(malloc));
	redirect_add(&redirects);
	return true;
}

static void review(void)
{
	redirect_review(&redirects);
}

static void reset(bool in_fork)
{
	(void)in_fork;
	pieces_forget(&pieces);
}

static void read_record(const void *memory, struct value *values)
{
	const struct mmap_record *record = memory;

	values[MMAP_TOTAL] = (struct value){ record->count, record->bytes, record->bytes };
	values[MMAP_MAX] = (struct value){ record->count, record->largest, 0 };
	values[MMAP_LIVE] = (struct value){ record->pieces, record->live, record->highest };
}

struct profiler mmap_profiler = {
	.counters = counters,
	.counter_count = COUNTERS,
	.records = &records,
	.record_bytes = sizeof(struct mmap_record),
	.uses_clock = true,
	.start = start,
	.review = review,
	.reset = reset,
	.read = read_record,
};
