/* heap.h - the heap profiler, as its hooks see it. Any thread may call; errno is kept. */
#ifndef LIB_MODES_HEAP_HEAP_H
#define LIB_MODES_HEAP_HEAP_H

#include "lib/modes/heap/blocks.h"
#include "lib/modes/heap/total.h"
#include "lib/record/recorder.h"

enum heap_mode { HEAP_OFF, HEAP_EXACT, HEAP_SAMPLED };
enum { HEAP_SIZE_CLASSES = 49 };

struct amount {
	uint64_t count, bytes;
};

struct heap_recorder {
	struct recorder recorder;
	struct heap_batch batch;
	const void *_Atomic last_block; /* the latest allocation, for MEM_TEMP */
	struct amount sizes[HEAP_SIZE_CLASSES];
};

struct heap_thread {
	struct heap_recorder *recorder; /* null when the thread has none of its own */
	uint32_t serial;                /* of the latest recorded allocation */
	size_t new_size; /* 1 + the request of an operator new whose own allocation is yet to come */
	const void *deleted;
	uint64_t distance, random; /* to the next sample point */
};

extern HIDDEN enum heap_mode heap_mode;
extern HIDDEN THREAD_LOCAL struct heap_thread heap_thread;

bool heap_passes_sample_point(size_t size);

/* An operator new asks for the same, give or take rounding or a header. Anything else is a pool's next chunk,
 * or comes from a new_handler or a throw. */
INLINE bool heap_is_for_new(size_t size)
{
	size_t extra = size - (heap_thread.new_size - 1), alignment = size & -size;

	return heap_thread.new_size && (extra <= 4096 || extra < alignment);
}

/* Before an allocation: whether it is to be recorded. */
INLINE bool heap_wants(size_t size)
{
	if (heap_mode == HEAP_OFF)
		return false;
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

/* Returns `block`. */
void *heap_record_allocation(void *block, size_t size, uintptr_t pc, uintptr_t sp, uintptr_t fp);

/* After an allocation. `serial` is from before it: an allocator may have come through another hook. */
INLINE void *heap_allocated(void *block, size_t size, uint32_t serial, struct position caller)
{
	if (unlikely(!block || (serial != heap_thread.serial && heap_thread.recorder &&
				load_relaxed(&heap_thread.recorder->last_block) == block)))
		return block;
	return heap_record_allocation(block, size, caller.pc, caller.sp, caller.fp);
}

void heap_release_from(struct lock *bucket, const void *block);

/* Before a block is freed, as another thread may get its address at once. */
INLINE void heap_release(const void *block)
{
	struct lock *bucket = heap_mode == HEAP_OFF ? NULL : blocks_candidate((uintptr_t)block);

	if (bucket)
		heap_release_from(bucket, block);
}

/* For realloc(), which may or may not free: takes the block out of the table, and later decides. */
struct pending_realloc {
	struct block block;
	uint32_t resets;
};

struct pending_realloc heap_realloc_begin(const void *block);
void heap_realloc_end(const void *block, struct pending_realloc pending, bool freed);

/* The heap profiler's prepare_hooks(), in malloc_hooks.c. */
void heap_malloc_prepare(bool is_wanted);

/* The executable has a malloc of its own. */
extern HIDDEN bool own_allocator_has_malloc;

void own_allocator_start(void);

/* For the thread that has the turn to dump. Signal-safe. */
void own_allocator_review(void);

#endif
