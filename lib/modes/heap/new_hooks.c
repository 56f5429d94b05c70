/* new_hooks.c - the hooks in front of every form of operator new and operator delete. Each forwards to the
 * definition that its caller would have bound to, so new_handler and bad_alloc work as ever. Exceptions pass
 * through the hooks, which therefore keep nothing to clean up.
 *
 * That definition is certain only if one was loaded at the start. One that comes with a plugin, as libstdc++
 * does with a Python extension, depends on the caller's scope, and a tail call hides the caller. So the hooks
 * that have no definition at the start are withdrawn. Plugins then bind as they would without ipp, and their
 * blocks are seen in malloc(). */
#include "lib/modes/heap/heap.h"
#include "lib/process/next.h"

#include <dlfcn.h>

// clang-format off
#define NEW_FORMS(X) \
	X(_Znwm) X(_ZnwmRKSt9nothrow_t) X(_ZnwmSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
	X(_Znam) X(_ZnamRKSt9nothrow_t) X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t)
#define DELETE_FORMS(X) \
	X(_ZdlPv) X(_ZdlPvm) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) X(_ZdlPvmSt11align_val_t) \
	X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
	X(_ZdaPv) X(_ZdaPvm) X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) X(_ZdaPvmSt11align_val_t) \
	X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
// clang-format on

/* No form has more than two arguments after the first. They travel in registers, so every hook can pass on
 * two, whatever its form. */
typedef void *new_function(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

/* A hook with no definition has been called in spite of its withdrawal. The object that is found stays
 * loaded, since the slot points into it. If there is none, the caller has taken the hook for a sign that
 * libstdc++ is there. */
RARE static void *find_late(struct next_slot *slot, const void *caller)
{
	void *definition = next_search(slot->name, caller), *runtime;
	Dl_info info;

	if (definition && dladdr(definition, &info))
		dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	else if ((runtime = dlopen("libstdc++.so.6", RTLD_LAZY)))
		definition = dlsym(runtime, slot->name);
	slot->address = definition;
	return definition;
}

INLINE void *definition_in(struct next_slot *slot, const void *caller)
{
	return next_address(slot) ?: find_late(slot, caller);
}

static void *forward_new(size_t size, uintptr_t second, uintptr_t third, new_function *next,
			 struct position caller)
{
	bool wanted = heap_wants(size);
	uint32_t serial = heap_thread.serial;

	heap_thread.new_size = size + 1;

	void *block = next(size, second, third);

	heap_thread.new_size = 0;
	return wanted ? heap_allocated(block, size, serial, caller) : block;
}

/* One form often calls another, as new[] calls new. Only the outermost is counted. */
#define NEW_HOOK(name)                                                                                      \
	EXPORT new_function name;                                                                           \
	void *name(size_t size, uintptr_t second, uintptr_t third)                                          \
	{                                                                                                   \
		new_function *next = definition_in(NEXT_OPTIONAL_SLOT(#name), __builtin_return_address(0)); \
		if (heap_mode == HEAP_OFF || heap_is_for_new(size))                                         \
			return next(size, second, third);                                                   \
		return forward_new(size, second, third, next, ARCH_CALLER());                               \
	}

NEW_FORMS(NEW_HOOK)

static void forward_delete(void *block, uintptr_t second, uintptr_t third, delete_function *next)
{
	heap_release(block);
	heap_thread.deleted = block;
	next(block, second, third);
	heap_thread.deleted = NULL;
}

#define DELETE_HOOK(name)                                                                      \
	EXPORT delete_function name;                                                           \
	void name(void *block, uintptr_t second, uintptr_t third)                              \
	{                                                                                      \
		delete_function *next =                                                        \
			definition_in(NEXT_OPTIONAL_SLOT(#name), __builtin_return_address(0)); \
		if (heap_mode == HEAP_OFF || block == heap_thread.deleted)                     \
			next(block, second, third);                                            \
		else                                                                           \
			forward_delete(block, second, third, next);                            \
	}

DELETE_FORMS(DELETE_HOOK)
