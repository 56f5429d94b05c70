/* malloc_hooks.c - the hooks in front of the C allocator. Each passes its request on unchanged. */
#include "lib/loader/exports.h"
#include "lib/modes/heap/heap.h"
#include "lib/process/next.h"

#include <malloc.h>
#include <stdlib.h>

/* The body of a hook that allocates. It is a macro because ARCH_CALLER() must see the hook's own caller. */
#define ALLOCATE(size, function, ...)                                                        \
	__auto_type next = NEXT(function);                                                   \
	if (!heap_wants(size))                                                               \
		return likely(!usable_size_is_wanted) ? next(__VA_ARGS__)                    \
						      : heap_given(next(__VA_ARGS__), next); \
	uint32_t serial = heap_thread.serial;                                                \
	void *block = heap_given(next(__VA_ARGS__), next);                                   \
	return heap_allocated(block, size, serial, ARCH_CALLER())

static void *hook_malloc(size_t size)
{
	if (unlikely(heap_thread.failed_size) && size == heap_thread.failed_size) {
		heap_thread.failed_size = heap_thread.new_size = 0;
		return NULL;
	}
	ALLOCATE(size, malloc, size);
}
HOOK(heap, malloc);

static void *hook_calloc(size_t count, size_t size)
{
	ALLOCATE(count * size, calloc, count, size); /* if that overflows, the call fails */
}
HOOK(heap, calloc);

static void *hook_aligned_alloc(size_t alignment, size_t size)
{
	ALLOCATE(size, aligned_alloc, alignment, size);
}
HOOK(heap, aligned_alloc);

static void *hook_memalign(size_t alignment, size_t size)
{
	ALLOCATE(size, memalign, alignment, size);
}
HOOK(heap, memalign);

static void *hook_valloc(size_t size)
{
	ALLOCATE(size, valloc, size);
}
HOOK(heap, valloc);

static void *hook_pvalloc(size_t size)
{
	ALLOCATE(size, pvalloc, size);
}
HOOK(heap, pvalloc);

static int hook_posix_memalign(void **result, size_t alignment, size_t size)
{
	bool is_wanted = heap_wants(size);
	uint32_t serial = heap_thread.serial;
	int error = NEXT(posix_memalign)(result, alignment, size);
	void *block = error ? NULL : heap_given(*result, NEXT(posix_memalign));

	if (is_wanted)
		heap_allocated(block, size, serial, ARCH_CALLER());
	return error;
}
HOOK(heap, posix_memalign);

static void hook_free(void *block)
{
	heap_free(block);
}
HOOK(heap, free);

/* A reallocation counts as a release and a whole new allocation, as in igprof. */
static void *reallocate(void *old, size_t size, struct position caller)
{
	struct pending_realloc pending = old ? heap_realloc_begin(old) : (struct pending_realloc){ 0 };
	uint32_t serial = heap_thread.serial;
	void *block = heap_given(NEXT(realloc)(old, size), NEXT(realloc));

	if (pending.block.record)
		heap_realloc_end(old, pending, block || !size);
	return heap_wants(size) ? heap_allocated(block, size, serial, caller) : block;
}

static void *hook_realloc(void *old, size_t size)
{
	return reallocate(old, size, ARCH_CALLER());
}
HOOK(heap, realloc);

/* glibc's reallocarray() calls whichever realloc() comes first, and so passes our hook on that. Another
 * allocator's may not, so this hook calls realloc() itself, unless the executable has its own allocator. */
static void *hook_reallocarray(void *old, size_t count, size_t size)
{
	size_t bytes;

	if (own_allocator_has_malloc || __builtin_mul_overflow(count, size, &bytes))
		return NEXT(reallocarray)(old, count, size);
	return reallocate(old, bytes, ARCH_CALLER());
}
HOOK(heap, reallocarray);

HOOK_ALIAS(heap, __libc_malloc, malloc);
HOOK_ALIAS(heap, __libc_calloc, calloc);
HOOK_ALIAS(heap, __libc_realloc, realloc);
HOOK_ALIAS(heap, __libc_free, free);
HOOK_ALIAS(heap, __libc_memalign, memalign);
HOOK_ALIAS(heap, __libc_valloc, valloc);
HOOK_ALIAS(heap, __libc_pvalloc, pvalloc);
