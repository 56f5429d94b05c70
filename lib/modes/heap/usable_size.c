/* usable_size.c - the sizes that -mo records. malloc_usable_size() reads the words in front of a block, so it
 * may be asked only about blocks of its own allocator. An operator new may hand out pieces of a pool, and a
 * library may replace malloc() and leave glibc's malloc_usable_size() in place. */
#include "lib/loader/objects.h"
#include "lib/modes/heap/heap.h"
#include "lib/process/log.h"
#include "lib/process/next.h"
#include "lib/process/process.h"

#include <malloc.h>

HOT_DATA bool usable_size_is_wanted;

static struct address_range allocator;
static THREAD_LOCAL const void *last_of_allocator;
static THREAD_LOCAL bool is_asking;

void usable_size_start(void)
{
	usable_size_is_wanted = process.options.heap_size != HEAP_SIZE_REQUESTED;
	allocator = objects_range((uintptr_t)NEXT(malloc_usable_size));
}

/* An operator new that returns what malloc() has just given it leaves the note in place. */
void usable_size_note(const void *block, const void *giver)
{
	if (range_holds(&allocator, (uintptr_t)giver))
		last_of_allocator = block;
}

size_t usable_size_of(const void *block, size_t requested)
{
	static _Atomic bool has_warned;
	size_t usable = requested;

	if (block != last_of_allocator && !load_relaxed(&has_warned)) {
		has_warned = true;
		log_warning("-mo counts no rounding for some blocks, since their allocator has no "
			    "malloc_usable_size");
	} else if (block == last_of_allocator && !is_asking) { /* tcmalloc allocates at the first question */
		is_asking = true;
		usable = NEXT(malloc_usable_size)((void *)block);
		usable = usable > requested ? usable : requested;
		is_asking = false;
	}
	last_of_allocator = NULL;
	return process.options.heap_size == HEAP_SIZE_USABLE ? usable : usable - requested;
}
