/* new_hooks.c - the hooks in front of every form of operator new and operator delete, and of C23's sized
 * forms of free(). Each forwards to the next definition, so new_handler and bad_alloc work as ever.
 * Exceptions pass through the hooks, which therefore keep nothing to clean up.
 *
 * A definition that comes with a plugin, as libstdc++ does with a Python extension, depends on the caller's
 * scope, and a tail call hides the caller. So there is no hook then. Plugins bind as they would without ipp,
 * and their blocks are seen in malloc().
 *
 * The plain forms of the standard libraries only call malloc() and free(). The hooks then do that themselves,
 * which saves the way through a second hook. */
#include "lib/loader/exports.h"
#include "lib/modes/heap/heap.h"
#include "lib/modes/heap/pools.h"
#include "lib/process/lookup.h"
#include "lib/process/next.h"
#include "lib/process/process.h"

#include <stdlib.h>
#include <string.h>

// clang-format off
#define PLAIN_NEW_FORMS(X) X(_Znwm) X(_Znam)
#define OTHER_NEW_FORMS(X) \
	X(_ZnwmRKSt9nothrow_t) X(_ZnwmSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
	X(_ZnamRKSt9nothrow_t) X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t)
#define PLAIN_DELETE_FORMS(X) X(_ZdlPv) X(_ZdlPvm) X(_ZdaPv) X(_ZdaPvm)
#define OTHER_DELETE_FORMS(X) \
	X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) X(_ZdlPvmSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
	X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) X(_ZdaPvmSt11align_val_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t) \
	X(free_sized) X(free_aligned_sized)
// clang-format on

/* No form has more than two arguments after the first. They travel in registers, so every hook can pass on
 * two, whatever its form. */
typedef void *new_function(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

static HOT_DATA bool has_short_cut;

static bool is_standard(const char *name)
{
	const struct link_map *object = lookup_next(name).object;
	const char *file = object ? text_base_name(object->l_name) : "";

	return !exports_are_preempted(name) &&
	       (text_starts_with(file, "libstdc++.so") || text_starts_with(file, "libc++.so") ||
		text_starts_with(file, "libc++abi.so"));
}

/* Samples and --count must see the operators, and a wrapper of malloc() before ours must see their calls. */
void new_hooks_start(void)
{
#define QUOTED(name) #name,
	static const char *const names[] = { PLAIN_NEW_FORMS(QUOTED) PLAIN_DELETE_FORMS(QUOTED) };
	const struct options *options = &process.options;

	has_short_cut = !options->cpu && !options->user && !options->wall && !options->events.count &&
			!options->counted.count && !usable_size_is_wanted &&
			!exports_are_preempted("malloc") && !exports_are_preempted("free");
	for (size_t i = 0; i < COUNT(names); i++)
		has_short_cut = has_short_cut && is_standard(names[i]);
}

INLINE void *forward_new(size_t size, uintptr_t second, uintptr_t third, new_function *next, bool is_wanted,
			 struct position caller)
{
	uint32_t serial = heap_thread.serial;

	heap_thread.new_size = size + 1;

	void *block = heap_given(next(size, second, third), next);

	heap_thread.new_size = 0;
	if (unlikely(serial != heap_thread.serial))
		pools_note_new(block);
	return is_wanted ? heap_allocated(block, size, serial, caller) : block;
}

/* The operator has to call the new_handler or throw. The allocator must not get the request a second time. */
RARE static void *forward_failed_new(size_t size, new_function *next, bool is_wanted, uintptr_t pc,
				     uintptr_t sp, uintptr_t fp)
{
	heap_thread.failed_size = size + !size;
	return forward_new(size, 0, 0, next, is_wanted, (struct position){ pc, sp, fp });
}

INLINE void *new_from_malloc(size_t size, new_function *next, struct position caller)
{
	const bool is_wanted = heap_wants(size);
	const uint32_t serial = heap_thread.serial;
	void *block = NEXT(malloc)(size + !size);

	if (unlikely(!block))
		return forward_failed_new(size, next, is_wanted, caller.pc, caller.sp, caller.fp);
	return is_wanted ? heap_allocated(block, size, serial, caller) : block;
}

/* One form often calls another, as new[] calls new. Only the outermost is counted. */
#define NEW_HOOK(name, is_plain)                                                                \
	static void *hook_##name(size_t size, uintptr_t second, uintptr_t third)                \
	{                                                                                       \
		new_function *next = NEXT_NAMED(#name);                                         \
		if (heap_is_for_new(size))                                                      \
			return heap_given(next(size, second, third), next);                     \
		if ((is_plain) && has_short_cut)                                                \
			return new_from_malloc(size, next, ARCH_CALLER());                      \
		return forward_new(size, second, third, next, heap_wants(size), ARCH_CALLER()); \
	}                                                                                       \
	HOOK_WITH(heap, name, hook_##name);
#define PLAIN_NEW_HOOK(name) NEW_HOOK(name, true)
#define OTHER_NEW_HOOK(name) NEW_HOOK(name, false)

PLAIN_NEW_FORMS(PLAIN_NEW_HOOK)
OTHER_NEW_FORMS(OTHER_NEW_HOOK)

static void forward_delete(void *block, uintptr_t second, uintptr_t third, delete_function *next)
{
	heap_release(block);
	heap_thread.deleted = block;
	next(block, second, third);
	heap_thread.deleted = NULL;
}

#define DELETE_HOOK(name, is_plain)                                             \
	static void hook_##name(void *block, uintptr_t second, uintptr_t third) \
	{                                                                       \
		delete_function *next = NEXT_NAMED(#name);                      \
		if ((is_plain) && has_short_cut)                                \
			heap_free(block);                                       \
		else if (block == heap_thread.deleted)                          \
			next(block, second, third);                             \
		else                                                            \
			forward_delete(block, second, third, next);             \
	}                                                                       \
	HOOK_WITH(heap, name, hook_##name);
#define PLAIN_DELETE_HOOK(name) DELETE_HOOK(name, true)
#define OTHER_DELETE_HOOK(name) DELETE_HOOK(name, false)

PLAIN_DELETE_FORMS(PLAIN_DELETE_HOOK)
OTHER_DELETE_FORMS(OTHER_DELETE_HOOK)
