/* new_hooks.c - the hooks in front of every form of operator new and operator delete, and of C23's sized
 * forms of free(). Each forwards to the next definition, so new_handler and bad_alloc work as ever.
 * Exceptions pass through the hooks, which therefore keep nothing to clean up.
 *
 * A definition that comes with a plugin, as libstdc++ does with a Python extension, depends on the caller's
 * scope, and a tail call hides the caller. So there is no hook then. Plugins bind as they would without ipp,
 * and their blocks are seen in malloc(). */
#include "lib/loader/exports.h"
#include "lib/modes/heap/heap.h"
#include "lib/modes/heap/pools.h"
#include "lib/process/next.h"

// clang-format off
#define NEW_FORMS(X) \
	X(_Znwm) X(_ZnwmRKSt9nothrow_t) X(_ZnwmSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
	X(_Znam) X(_ZnamRKSt9nothrow_t) X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t)
#define DELETE_FORMS(X) \
	X(_ZdlPv) X(_ZdlPvm) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) X(_ZdlPvmSt11align_val_t) \
	X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
	X(_ZdaPv) X(_ZdaPvm) X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) X(_ZdaPvmSt11align_val_t) \
	X(_ZdaPvSt11align_val_tRKSt9nothrow_t) \
	X(free_sized) X(free_aligned_sized)
// clang-format on

/* No form has more than two arguments after the first. They travel in registers, so every hook can pass on
 * two, whatever its form. */
typedef void *new_function(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

static void *forward_new(size_t size, uintptr_t second, uintptr_t third, new_function *next,
			 struct position caller)
{
	bool wanted = heap_wants(size);
	uint32_t serial = heap_thread.serial;

	heap_thread.new_size = size + 1;

	void *block = heap_given(next(size, second, third), next);

	heap_thread.new_size = 0;
	if (unlikely(serial != heap_thread.serial))
		pools_note_new(block);
	return wanted ? heap_allocated(block, size, serial, caller) : block;
}

/* One form often calls another, as new[] calls new. Only the outermost is counted. */
#define NEW_HOOK(name)                                                           \
	static void *hook_##name(size_t size, uintptr_t second, uintptr_t third) \
	{                                                                        \
		new_function *next = NEXT_NAMED(#name);                          \
		if (heap_is_for_new(size))                                       \
			return heap_given(next(size, second, third), next);      \
		return forward_new(size, second, third, next, ARCH_CALLER());    \
	}                                                                        \
	HOOK_WITH(heap, name, hook_##name);

NEW_FORMS(NEW_HOOK)

static void forward_delete(void *block, uintptr_t second, uintptr_t third, delete_function *next)
{
	heap_release(block);
	heap_thread.deleted = block;
	next(block, second, third);
	heap_thread.deleted = NULL;
}

#define DELETE_HOOK(name)                                                       \
	static void hook_##name(void *block, uintptr_t second, uintptr_t third) \
	{                                                                       \
		delete_function *next = NEXT_NAMED(#name);                      \
		if (block == heap_thread.deleted)                               \
			next(block, second, third);                             \
		else                                                            \
			forward_delete(block, second, third, next);             \
	}                                                                       \
	HOOK_WITH(heap, name, hook_##name);

DELETE_FORMS(DELETE_HOOK)
