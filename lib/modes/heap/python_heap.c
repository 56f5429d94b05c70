#include "lib/modes/heap/python_heap.h"

#include "lib/dump/format.h"
#include "lib/modes/heap/heap.h"
#include "lib/process/process.h"

#include <stdlib.h>

/* PyMemAllocatorEx, PyObjectArenaAllocator and PyMemAllocatorDomain of Python's C interface. */
struct allocator {
	void *context;
	void *(*malloc)(void *context, size_t size);
	void *(*calloc)(void *context, size_t count, size_t size);
	void *(*realloc)(void *context, void *block, size_t size);
	void (*free)(void *context, void *block);
};

struct arena_allocator {
	void *context;
	void *(*take)(void *context, size_t size);
	void (*give_back)(void *context, void *arena, size_t size);
};

enum { DOMAIN_MEM = 1, DOMAIN_OBJECTS = 2 };

/* From 3.11 on, the pieces of Python's own stack come from the allocator of arenas too. They are smaller. */
enum { LEAST_ARENA_BYTES = 256 << 10 };

/* From 3.12 on, the allocators lie this near to the start of _PyRuntime. */
enum { RUNTIME_WORDS = 256 };

/* Python's usual allocator passes larger requests on to malloc(). mimalloc serves all sizes itself. */
enum { MAX_SMALL_BYTES = 512 };

enum { NOTABLE_PART = 20 }; /* of the peak, for a warning */

static void (*get_allocator)(int domain, struct allocator *),
	(*set_allocator)(int domain, struct allocator *);
static struct allocator next_of_domain[DOMAIN_OBJECTS + 1];
static struct arena_allocator next_for_arenas;

static enum { HEAP_UNSEEN, HEAP_BY_ARENAS, HEAP_BY_OBJECTS } coverage;
static bool uses_malloc, uses_mimalloc, wraps_objects;
static size_t least_object_bytes; /* the wrappers record no smaller request */
/* The interpreter's pointer to take_arena(), if it may reset that. */
static const volatile uintptr_t *witness;
static _Atomic bool has_seen_objects;
static _Atomic uint64_t arena_bytes; /* all that were ever taken */
static THREAD_LOCAL unsigned wrappers_entered;

/* A large request goes on to malloc(), which must not count it again; operator new does the same. */
#define TAKE_OBJECT(size, request)                                            \
	bool is_wanted = (size) >= least_object_bytes && heap_wants(size);    \
	uint32_t serial = heap_thread.serial;                                 \
	heap_thread.new_size = (size) >= least_object_bytes ? (size) + 1 : 0; \
	wrappers_entered++;                                                   \
	void *block = (request);                                              \
	wrappers_entered--;                                                   \
	heap_thread.new_size = 0;                                             \
	if (!load_relaxed(&has_seen_objects))                                 \
	has_seen_objects = true

static void *object_malloc(void *context, size_t size)
{
	const struct allocator *next = context;

	TAKE_OBJECT(size, next->malloc(next->context, size));
	return is_wanted ? heap_allocated(block, size, serial, ARCH_CALLER()) : block;
}

static void *object_calloc(void *context, size_t count, size_t size)
{
	const struct allocator *next = context;

	TAKE_OBJECT(count * size, next->calloc(next->context, count, size));
	return is_wanted ? heap_allocated(block, count * size, serial, ARCH_CALLER()) : block;
}

static void *object_realloc(void *context, void *old, size_t size)
{
	const struct allocator *next = context;
	struct pending_realloc pending = old ? heap_realloc_begin(old) : (struct pending_realloc){ 0 };

	TAKE_OBJECT(size, next->realloc(next->context, old, size));
	if (pending.block.record)
		heap_realloc_end(old, pending, block);
	return is_wanted ? heap_allocated(block, size, serial, ARCH_CALLER()) : block;
}

static void object_free(void *context, void *block)
{
	const struct allocator *next = context;

	heap_release(block);
	next->free(next->context, block);
}

static void wrap_objects(void)
{
	for (int domain = DOMAIN_MEM; domain <= DOMAIN_OBJECTS; domain++) {
		struct allocator present;

		get_allocator(domain, &present);
		if (present.malloc == object_malloc)
			continue;
		next_of_domain[domain] = present;
		set_allocator(domain, &(struct allocator){ &next_of_domain[domain], object_malloc,
							   object_calloc, object_realloc, object_free });
	}
}

/* PYTHONMALLOC and -X dev make the interpreter set its allocators anew as it starts. That shows when it takes
 * its first arena past the wrappers. */
static void *take_arena(void *context, size_t size)
{
	bool has_lost_wrappers = wraps_objects && !has_seen_objects && !wrappers_entered;
	bool is_counted = size < LEAST_ARENA_BYTES || coverage == HEAP_BY_ARENAS ||
			  !(wrappers_entered || has_lost_wrappers);
	void *arena = next_for_arenas.take(next_for_arenas.context, size);

	(void)context;
	if (has_lost_wrappers)
		wrap_objects();
	if (is_counted && size >= LEAST_ARENA_BYTES)
		arena_bytes += size;
	return is_counted && heap_wants(size) ? heap_allocated(arena, size, heap_thread.serial, ARCH_CALLER())
					      : arena;
}

static void give_back_arena(void *context, void *arena, size_t size)
{
	(void)context;
	heap_release(arena);
	next_for_arenas.give_back(next_for_arenas.context, arena, size);
}

static const volatile uintptr_t *find_witness(const uintptr_t *runtime)
{
	for (size_t i = 0; python.layout.anchors == ANCHORS_IN_THE_CHAIN && runtime && i < RUNTIME_WORDS; i++)
		if (runtime[i] == (uintptr_t)take_arena)
			return &runtime[i];
	return NULL;
}

/* Other threads of an interpreter that is running would see the allocators half changed. */
void python_heap_attach(void)
{
	static unsigned serial;

	if (serial == python.serial || heap_profiler.has_failed)
		return;
	serial = python.serial;
	coverage = HEAP_UNSEEN;
	has_seen_objects = false;
	witness = NULL;
	uses_malloc = text_starts_with(getenv("PYTHONMALLOC") ?: "", "malloc");
	uses_mimalloc = python.layout.header || text_starts_with(getenv("PYTHONMALLOC") ?: "", "mimalloc");
	get_allocator = python_symbol("PyMem_GetAllocator");
	set_allocator = python_symbol("PyMem_SetAllocator");

	void (*get_arenas)(struct arena_allocator *) = python_symbol("PyObject_GetArenaAllocator");
	void (*set_arenas)(struct arena_allocator *) = python_symbol("PyObject_SetArenaAllocator");

	if (!python.is_on || python.was_running || !get_allocator || !set_allocator || !get_arenas ||
	    !set_arenas)
		return;
	coverage = process.options.python_heap ? HEAP_BY_OBJECTS : HEAP_BY_ARENAS;
	wraps_objects = process.options.python_heap || uses_mimalloc;
	least_object_bytes = process.options.python_heap ? 0 : MAX_SMALL_BYTES + 1;
	get_arenas(&next_for_arenas);
	set_arenas(&(struct arena_allocator){ NULL, take_arena, give_back_arena });
	witness = find_witness(python_symbol("_PyRuntime"));
	if (wraps_objects)
		wrap_objects();
}

#define LACKS_OBJECTS "MEM_* lacks Python's objects of up to 512 bytes"

/* Returns NULL if there is nothing to say. Python ignores PYTHONMALLOC under -E and -I, and its arenas then
 * show that. */
static const char *find_warning(void)
{
	if (!python.serial || (uses_malloc && !arena_bytes))
		return NULL;
	if (coverage == HEAP_UNSEEN)
		return LACKS_OBJECTS "; with PYTHONMALLOC=malloc it has them.";
	if (python.is_on && witness && *witness != (uintptr_t)take_arena)
		return LACKS_OBJECTS " from the time that the interpreter was started anew; with "
				     "PYTHONMALLOC=malloc it has them.";
	if (uses_mimalloc && !arena_bytes && coverage == HEAP_BY_ARENAS)
		return LACKS_OBJECTS ", since mimalloc holds them; --python-heap records them.";
	if (arena_bytes && (int64_t)arena_bytes >= heap_total.peak / NOTABLE_PART)
		return "MEM_* has Python's objects of up to 512 bytes only as whole arenas, each at the "
		       "stack that "
		       "needed a new one; --python-heap records them one by one.";
	return NULL;
}

void python_heap_write_facts(void)
{
	const char *warning = find_warning();

	if (warning)
		format_plain_fact("warning", warning);
}
