/* allocator_entries.c - the hooks on what jemalloc, tcmalloc, mimalloc, TBB and other allocators offer
 * besides malloc() and its kin. A program may look these names up to learn which allocator it has, so they
 * are not exported. Calls are redirected, and only to an allocator that was loaded with the program. */
#include "lib/loader/redirect.h"
#include "lib/modes/heap/heap.h"
#include "lib/process/lookup.h"
#include "lib/process/next.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* X(name, what it does, the bytes that it is asked for). The arguments are a, b, c and d. */
// clang-format off
#define USUAL(X, prefix) \
	X(prefix##malloc, GIVES, a) X(prefix##calloc, GIVES, a * b) X(prefix##realloc, RESIZES, b) \
	X(prefix##posix_memalign, STORES, c) X(prefix##free, FREES, 0)
#define ALIGNED(X, prefix) X(prefix##memalign, GIVES, b) X(prefix##valloc, GIVES, a)
#define JEMALLOC(X, prefix) \
	X(prefix##mallocx, GIVES, a) X(prefix##rallocx, RESIZES, b) X(prefix##dallocx, FREES, 0) X(prefix##sdallocx, FREES, 0)
#define OF_LIBC(X) \
	X(strdup, GIVES, text_bytes(a, PTRDIFF_MAX)) X(__strdup, GIVES, text_bytes(a, PTRDIFF_MAX)) \
	X(strndup, GIVES, text_bytes(a, b)) X(__strndup, GIVES, text_bytes(a, b)) X(wcsdup, GIVES, wide_text_bytes(a)) \
	X(realpath, RESOLVES, 0) X(cfree, FREES, 0) X(reallocf, REPLACES, b)
#define ENTRIES(X) \
	OF_LIBC(X) \
	JEMALLOC(X, ) JEMALLOC(X, je_) USUAL(X, je_) ALIGNED(X, je_) X(je_aligned_alloc, GIVES, b) \
	USUAL(X, tc_) ALIGNED(X, tc_) X(tc_pvalloc, GIVES, a) X(tc_malloc_skip_new_handler, GIVES, a) \
	X(tc_new, GIVES, a) X(tc_new_nothrow, GIVES, a) X(tc_new_aligned, GIVES, a) \
	X(tc_newarray, GIVES, a) X(tc_newarray_nothrow, GIVES, a) X(tc_newarray_aligned, GIVES, a) \
	X(tc_cfree, FREES, 0) X(tc_free_sized, FREES, 0) X(tc_delete, FREES, 0) X(tc_delete_sized, FREES, 0) \
	X(tc_delete_aligned, FREES, 0) X(tc_deletearray, FREES, 0) X(tc_deletearray_sized, FREES, 0) \
	X(tc_deletearray_aligned, FREES, 0) X(tc_new_aligned_nothrow, GIVES, a) X(tc_newarray_aligned_nothrow, GIVES, a) \
	X(tc_delete_nothrow, FREES, 0) X(tc_delete_aligned_nothrow, FREES, 0) X(tc_delete_sized_aligned, FREES, 0) \
	X(tc_deletearray_nothrow, FREES, 0) X(tc_deletearray_aligned_nothrow, FREES, 0) \
	X(tc_deletearray_sized_aligned, FREES, 0) \
	USUAL(X, mi_) ALIGNED(X, mi_) X(mi_aligned_alloc, GIVES, b) X(mi_zalloc, GIVES, a) X(mi_mallocn, GIVES, a * b) \
	X(mi_malloc_small, GIVES, a) X(mi_zalloc_small, GIVES, a) X(mi_malloc_aligned, GIVES, a) \
	X(mi_zalloc_aligned, GIVES, a) X(mi_calloc_aligned, GIVES, a * b) X(mi_new, GIVES, a) X(mi_new_n, GIVES, a * b) \
	X(mi_new_nothrow, GIVES, a) X(mi_new_aligned, GIVES, a) X(mi_new_aligned_nothrow, GIVES, a) \
	X(mi_strdup, GIVES, text_bytes(a, PTRDIFF_MAX)) X(mi_strndup, GIVES, text_bytes(a, b)) X(mi_realpath, RESOLVES, 0) \
	X(mi_reallocn, RESIZES, b * c) X(mi_rezalloc, RESIZES, b) X(mi_recalloc, RESIZES, b * c) \
	X(mi_realloc_aligned, RESIZES, b) X(mi_reallocf, REPLACES, b) X(mi_cfree, FREES, 0) X(mi_free_size, FREES, 0) \
	X(mi_free_aligned, FREES, 0) X(mi_free_size_aligned, FREES, 0) X(mi_pvalloc, GIVES, a) \
	X(mi_new_realloc, RESIZES, b) X(mi_new_reallocn, RESIZES, b * c) X(mi_reallocarray, RESIZES, b * c) \
	X(mi_rezalloc_aligned, RESIZES, b) X(mi_recalloc_aligned, RESIZES, b * c) X(mi_aligned_recalloc, RESIZES, b * c) \
	X(mi_malloc_aligned_at, GIVES, a) X(mi_zalloc_aligned_at, GIVES, a) X(mi_calloc_aligned_at, GIVES, a * b) \
	X(mi_realloc_aligned_at, RESIZES, b) X(mi_rezalloc_aligned_at, RESIZES, b) \
	USUAL(X, scalable_) X(scalable_aligned_malloc, GIVES, a) X(scalable_aligned_realloc, RESIZES, b) \
	X(scalable_aligned_free, FREES, 0)

/* These resize in place, have odd arguments, or stand for a family that takes a heap, whose blocks may be freed
 * all at once. */
#define UNFOLLOWED(X) \
	X(xallocx) X(je_xallocx) X(mi_expand) X(mi_heap_new) X(mi_heap_get_default) X(mi_heap_get_backing) \
	X(mi_aligned_offset_recalloc) X(mi_recalloc_aligned_at) X(mi_reallocarr) X(mi_mbsdup) X(mi_wcsdup) X(mi_dupenv_s) \
	X(mi_wdupenv_s)
// clang-format on

enum manner {
	GIVES,
	STORES,   /* as posix_memalign() */
	RESOLVES, /* as realpath() */
	RESIZES,
	REPLACES, /* resizes, and frees the old block even if that fails */
	FREES,
};

#define INDEX(name, ...) ENTRY_##name,
enum { ENTRIES(INDEX) };

/* All arguments are integers or pointers in registers, so each hook can pass on four. */
typedef void *entry_function(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);

struct call {
	entry_function *next;
	uintptr_t a, b, c, d;
	enum manner manner;
	size_t size;
	struct position caller;
};

static struct redirect_set set;

/* mimalloc accepts a null pointer. */
static size_t text_bytes(uintptr_t text, size_t most)
{
	return text ? strnlen((const char *)text, most) + 1 : 0;
}

static size_t wide_text_bytes(uintptr_t text)
{
	return text ? (wcslen((const wchar_t *)text) + 1) * sizeof(wchar_t) : 0;
}

static void *call_next(const struct call *call)
{
	return call->next(call->a, call->b, call->c, call->d);
}

static void *release(const struct call *call)
{
	const void *block = (const void *)call->a, *outer = heap_thread.deleted;

	if (block != outer)
		heap_release(block);
	heap_thread.deleted = block;

	void *result = call_next(call);

	heap_thread.deleted = outer;
	return result;
}

static void *resolve_path(const struct call *call)
{
	uint32_t serial = heap_thread.serial;
	char *path = call_next(call);

	if (path && !call->b && heap_wants(strlen(path) + 1))
		heap_allocated(heap_given(path, call->next), strlen(path) + 1, serial, call->caller);
	return path;
}

/* Like operator new, an entry may call malloc() for its request, which must not count again. */
static void *allocate(const struct call *call)
{
	const void *old = call->manner == RESIZES || call->manner == REPLACES ? (const void *)call->a : NULL;
	struct pending_realloc pending = old ? heap_realloc_begin(old) : (struct pending_realloc){ 0 };
	bool is_wanted = heap_wants(call->size);
	uint32_t serial = heap_thread.serial;

	heap_thread.new_size = call->size + 1;

	void *result = call_next(call);
	void *block = call->manner != STORES ? result : (int)(intptr_t)result ? NULL : *(void **)call->a;

	heap_thread.new_size = 0;
	heap_given(block, call->next);
	if (pending.block.record)
		heap_realloc_end(old, pending, block || !call->size || call->manner == REPLACES);
	if (is_wanted)
		heap_allocated(block, call->size, serial, call->caller);
	return result;
}

static NOINLINE void *follow(const struct call *call)
{
	return call->manner == FREES      ? release(call)
	       : call->manner == RESOLVES ? resolve_path(call)
					  : allocate(call);
}

#define DEFINE_HOOK(name, manner, size)                                                                 \
	static void *hook_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)                    \
	{                                                                                               \
		return follow(&(struct call){ set.items[ENTRY_##name].next, a, b, c, d, manner, (size), \
					      ARCH_CALLER() });                                         \
	}
ENTRIES(DEFINE_HOOK)

/* An allocator's calls of its own entries are part of a call that has been counted. */
static bool is_of_allocator(const struct image *image, const struct redirect *entry)
{
	return image_readable(image, (uintptr_t)entry->next) ||
	       image_readable(image, (uintptr_t)NEXT(malloc));
}

#define FOLLOWED_ROW(name, ...) { #name, .hook = (void *)hook_##name },
#define UNFOLLOWED_ROW(name) { #name, .hook = NULL },

static struct redirect entries[] = { ENTRIES(FOLLOWED_ROW) UNFOLLOWED(UNFOLLOWED_ROW) };
static struct redirect_set set = { entries, COUNT(entries), "-mp", .spares = is_of_allocator };

/* Another library may have a tc_new() of its own, but hardly one of these. With NULL, any object will do. */
static bool is_known_allocator(const struct link_map *object)
{
	static const char *const signs[] = { "mallctl", "je_mallctl", "tc_malloc_size", "mi_usable_size",
					     "scalable_msize" };
	bool is_found = false;

	for (size_t i = 0; i < COUNT(signs) && !is_found; i++)
		is_found = (object ? lookup_in(object, signs[i]) : lookup_next(signs[i])).is_function;
	return is_found;
}

void allocator_entries_start(void)
{
	const struct link_map *of_malloc = lookup_next("malloc").object, *libc = lookup_libc();

	if (own_allocator_has_malloc || (of_malloc == libc && !is_known_allocator(NULL)))
		return;
	redirect_add(&set);
	for (size_t i = 0; i < COUNT(entries); i++) {
		const struct link_map *object = entries[i].next ? lookup_first(entries[i].name).object : NULL;

		/* libc's own strdup() and its kin call malloc(). */
		entries[i].is_wanted &=
			object && object != libc && (object == of_malloc || is_known_allocator(object));
	}
}

void allocator_entries_review(void)
{
	redirect_review(&set);
}
