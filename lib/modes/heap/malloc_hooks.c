/* malloc_hooks.c - the hooks in front of the C allocator. Each passes its request on unchanged. */
#include "lib/loader/objects.h"
#include "lib/modes/heap/heap.h"
#include "lib/process/next.h"

#include <malloc.h>
#include <stdlib.h>

/* The body of a hook that allocates. It is a macro because ARCH_CALLER() must see the hook's own caller. */
#define ALLOCATE(size, function, ...)         \
	__auto_type next = NEXT(function);    \
	if (unlikely(!next))                  \
		return NULL;                  \
	if (!heap_wants(size))                \
		return next(__VA_ARGS__);     \
	uint32_t serial = heap_thread.serial; \
	void *block = next(__VA_ARGS__);      \
	return heap_allocated(block, size, serial, ARCH_CALLER())

static NOINLINE void *record_malloc(size_t size)
{
	ALLOCATE(size, malloc, size);
}

static NOINLINE void *record_calloc(size_t count, size_t size)
{
	ALLOCATE(count * size, calloc, count, size); /* if that overflows, the call fails */
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	ALLOCATE(size, aligned_alloc, alignment, size);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
	ALLOCATE(size, memalign, alignment, size);
}

EXPORT void *valloc(size_t size)
{
	ALLOCATE(size, valloc, size);
}

EXPORT void *pvalloc(size_t size)
{
	ALLOCATE(size, pvalloc, size);
}

EXPORT int posix_memalign(void **result, size_t alignment, size_t size)
{
	if (!heap_wants(size))
		return NEXT(posix_memalign)(result, alignment, size);

	uint32_t serial = heap_thread.serial;
	int error = NEXT(posix_memalign)(result, alignment, size);

	if (!error)
		heap_allocated(*result, size, serial, ARCH_CALLER());
	return error;
}

static NOINLINE void record_free(void *block)
{
	__auto_type next = NEXT(free);

	if (block != heap_thread.deleted)
		heap_release(block);
	if (likely(next))
		next(block);
}

/* A reallocation counts as a release and a whole new allocation, as in igprof. */
static void *reallocate(void *old, size_t size, struct position caller)
{
	struct pending_realloc pending = old ? heap_realloc_begin(old) : (struct pending_realloc){ 0 };
	uint32_t serial = heap_thread.serial;
	void *block = NEXT(realloc)(old, size);

	if (pending.block.record)
		heap_realloc_end(old, pending, block || !size);
	return heap_wants(size) ? heap_allocated(block, size, serial, caller) : block;
}

static NOINLINE void *record_realloc(void *old, size_t size)
{
	return heap_mode == HEAP_OFF ? NEXT(realloc)(old, size) : reallocate(old, size, ARCH_CALLER());
}

/* glibc's reallocarray() calls whichever realloc() comes first, and so passes our hook on that. Another
 * allocator's may not, so this hook calls realloc() itself, unless the executable has its own allocator. */
EXPORT void *reallocarray(void *old, size_t count, size_t size)
{
	size_t bytes;

	if (heap_mode == HEAP_OFF || own_allocator_has_malloc || __builtin_mul_overflow(count, size, &bytes))
		return NEXT(reallocarray)(old, count, size);
	return reallocate(old, bytes, ARCH_CALLER());
}

/* The busiest hooks jump through this table. When the heap is not profiled it leads straight to the next
 * definitions, so that they cost one cache line and one jump. */
static _Alignas(64) struct {
	__typeof__(malloc) *malloc;
	__typeof__(calloc) *calloc;
	__typeof__(realloc) *realloc;
	__typeof__(free) *free;
	struct address_range loader;
} route = { record_malloc, record_calloc, record_realloc, record_free, { 0 } };

void heap_malloc_prepare(bool is_wanted)
{
	route.loader = objects_loader;
	if (!is_wanted) {
		route.malloc = NEXT(malloc);
		route.calloc = NEXT(calloc);
		route.realloc = NEXT(realloc);
		route.free = NEXT(free);
	}
}

EXPORT void *malloc(size_t size)
{
	return route.malloc(size);
}

EXPORT void *calloc(size_t count, size_t size)
{
	return route.calloc(count, size);
}

EXPORT void *realloc(void *old, size_t size)
{
	return route.realloc(old, size);
}

/* The loader frees an object's link map as it unloads the object. That is how the library learns of it, in
 * every mode. */
RARE static void free_for_loader(void *block)
{
	sites_loader_frees(block);
	route.free(block);
}

EXPORT void free(void *block)
{
	if (unlikely(range_holds(&route.loader, (uintptr_t)__builtin_return_address(0))))
		free_for_loader(block);
	else
		route.free(block);
}
