/* heap.h - the heap profiler, as the hooks on malloc() and operator new see it. Any thread may call, and
 * errno is kept.
 *
 * A hook asks heap_wants() before it allocates and calls heap_allocated() afterwards. It calls heap_release()
 * before it frees. */
#ifndef LIB_MODES_HEAP_HEAP_H
#define LIB_MODES_HEAP_HEAP_H

#include "lib/modes/heap/blocks.h"
#include "lib/modes/heap/total.h"
#include "lib/process/next.h"
#include "lib/record/recorder.h"

#include <stdlib.h>

enum heap_mode { HEAP_EXACT, HEAP_SAMPLED };
enum { HEAP_SIZE_CLASSES = 49 };

struct amount {
	uint64_t count, bytes;
};

struct heap_recorder {
	struct recorder recorder;
	struct heap_batch batch;
	const void *_Atomic last_block; /* a block that is freed while it is the latest counts as MEM_TEMP */
	struct amount sizes[HEAP_SIZE_CLASSES]; /* the histogram of sizes, by powers of two */
};

struct heap_thread {
	struct heap_recorder *recorder; /* null when the thread has none of its own */
	uint32_t serial;                /* rises with each recorded allocation */
	/* 1 + the size given to an operator new that has yet to call malloc(); otherwise 0 */
	size_t new_size;
	size_t failed_size;  /* of an operator new whose call of malloc() has been made for it, and has failed
			      */
	const void *deleted; /* the block that an operator delete has counted, and is passing on to free() */
	uint64_t distance, random; /* the bytes to the next sample point, and the generator's state */
};

extern HIDDEN enum heap_mode heap_mode;
extern HIDDEN THREAD_LOCAL struct heap_thread heap_thread;

/* -mo asks the allocator for the sizes of blocks; see usable_size.c. */
extern HIDDEN bool usable_size_is_wanted;

void usable_size_start(void);
void usable_size_note(const void *block, const void *giver);

/* The size to record for the block that was noted last. */
size_t usable_size_of(const void *block, size_t requested);

/* The slow path of heap_wants() with --sample-heap: whether these bytes reach the next sample point. */
bool heap_passes_sample_point(size_t size);

/* Whether an allocation of `size` is the one that a running operator new makes for its own request, and so
 * must not be counted again. That one has the same size, apart from rounding or a header. Any other size is a
 * pool's next chunk, or comes from a new_handler or a throw. */
INLINE bool heap_is_for_new(size_t size)
{
	size_t extra = size - (heap_thread.new_size - 1), alignment = size & -size;

	return heap_thread.new_size && (extra <= 4096 || extra < alignment);
}

/* Whether an allocation is to be recorded. Call it once for each, since it advances the sampling. */
INLINE bool heap_wants(size_t size)
{
	if (heap_thread.new_size) {
		bool is_counted_outside = heap_is_for_new(size);

		heap_thread.new_size = 0;
		if (is_counted_outside)
			return false;
	}
	if (heap_mode == HEAP_EXACT)
		return true;
	if (likely(heap_thread.recorder))
		store_relaxed(&heap_thread.recorder->last_block, NULL);
	if (unlikely(heap_thread.distance <= size + !size))
		return heap_passes_sample_point(size);
	heap_thread.distance -= size + !size;
	return false;
}

/* Returns `block`, so that a hook can end with a jump to this function. */
void *heap_record_allocation(void *block, size_t size, uintptr_t pc, uintptr_t sp, uintptr_t fp);

/* A hook passes each block through this as it gets it from the function `giver`, whether or not it is to be
 * recorded. */
INLINE void *heap_given(void *block, const void *giver)
{
	if (unlikely(usable_size_is_wanted))
		usable_size_note(block, giver);
	return block;
}

/* Records a new block, which may be null, and returns it. `serial` is heap_thread.serial from before the
 * allocation. It shows whether the allocator has called another hook, which has recorded this block
 * already. */
INLINE void *heap_allocated(void *block, size_t size, uint32_t serial, struct position caller)
{
	if (unlikely(!block || (serial != heap_thread.serial && heap_thread.recorder &&
				load_relaxed(&heap_thread.recorder->last_block) == block)))
		return block;
	return heap_record_allocation(block, size, caller.pc, caller.sp, caller.fp);
}

/* Who has the journal, or 0; see journal.h. */
extern HIDDEN _Atomic uintptr_t journal_claim;

/* False if the block has surely not been recorded. The journal comes first, as it empties into the table. */
INLINE bool heap_may_know(const void *block)
{
	return load_acquire(&journal_claim) ? block != NULL : blocks_candidate((uintptr_t)block) != NULL;
}

void heap_record_release(const void *block);

/* Call this before the block is freed, since another thread may get the same address at once. */
INLINE void heap_release(const void *block)
{
	if (heap_may_know(block))
		heap_record_release(block);
}

/* Does that, and then calls the next free(). */
void heap_record_and_free(void *block);

INLINE void heap_free(void *block)
{
	if (block != heap_thread.deleted && heap_may_know(block))
		heap_record_and_free(block);
	else
		NEXT(free)(block);
}

/* realloc() may or may not free its block. heap_realloc_begin() takes the block out of the table before the
 * call. heap_realloc_end() then counts its release or puts it back, unless there was a reset in between. */
struct pending_realloc {
	struct block block;
	uint32_t resets;
};

struct pending_realloc heap_realloc_begin(const void *block);
void heap_realloc_end(const void *block, struct pending_realloc pending, bool freed);

/* own_allocator.c warns of an allocator inside the executable, whose symbols come before the hooks. This is
 * true if the executable defines malloc(). */
extern HIDDEN bool own_allocator_has_malloc;

void own_allocator_start(void);

/* It comes after usable_size_start(). */
void new_hooks_start(void);

/* Starts to follow the calls of an allocator's own interface. It comes after own_allocator_start(). */
void allocator_entries_start(void);

/* For the heap profiler's review(). The caller holds the dump lock. Signal-safe. */
void own_allocator_review(void);
void allocator_entries_review(void);

#endif
