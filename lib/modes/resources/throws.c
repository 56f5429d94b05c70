/* throws.c - the profiler behind --throws: counts C++ exceptions by call stack and type. Each hook counts and
 * then jumps to the C++ runtime, so no exception has to pass through a hook's frame. */
#include "lib/loader/exports.h"
#include "lib/loader/find_object.h"
#include "lib/loader/plugins.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"
#include "lib/process/process.h"
#include "lib/record/hook.h"
#include "lib/unwind/named_sites.h"

#include <errno.h>
#include <stdlib.h>

#define RETHROW_PTR_NAME "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE"
#define PTR_TYPE_NAME "_ZNKSt15__exception_ptr13exception_ptr20__cxa_exception_typeEv"

/* The functions of the C++ runtime that are used here. The first three are hooked. */
enum function { THROW, RETHROW, RETHROW_PTR, CURRENT_TYPE, PTR_TYPE, FUNCTION_COUNT };
enum { SITE_CACHE_BITS = 6, SCOPE_CACHE_ENTRIES = 16, MAX_NAME_BYTES = 1024 };

/* The start of a std::type_info, by the Itanium C++ ABI. */
struct type_info {
	const void *table;
	const char *name;
};

/* A type's site or a function's address. It is valid until sites_generation rises, when an object is
 * unloaded. */
struct cache_entry {
	const void *key;
	uintptr_t value;
	uint32_t generation;
	enum function function; /* only in the cache of definition_of() */
};

struct throws_recorder {
	struct recorder base;
	struct cache_entry sites[1 << SITE_CACHE_BITS]; /* by type */
	char name[MAX_NAME_BYTES];
};

static const char *const names[FUNCTION_COUNT] = { "__cxa_throw", "__cxa_rethrow", RETHROW_PTR_NAME,
						   "__cxa_current_exception_type", PTR_TYPE_NAME };
static struct counter counter = { .name = "THROWS", .unit = "count", .period = 1, .timing = TIMING_SUM };
static struct pool records;
static void *definitions[FUNCTION_COUNT]; /* those that were there at the start */
static _Atomic bool has_runtime;

static bool start(void)
{
	for (enum function function = 0; function < FUNCTION_COUNT; function++)
		definitions[function] = lookup_next(names[function]).address;
	has_runtime = definitions[THROW];
	return true;
}

/* The definition that `caller` would have bound to. None of the hooked functions returns, and compilers make
 * no tail calls to such functions, so `caller` really lies in the calling object. A search takes far longer
 * than a throw, so its result is cached for that whole object. */
static void *definition_of(enum function function, uintptr_t caller)
{
	static THREAD_LOCAL struct cache_entry found[SCOPE_CACHE_ENTRIES];
	static THREAD_LOCAL unsigned searches;
	void *definition = definitions[function];
	struct found_object object;

	if (likely(definition))
		return definition;

	int saved_errno = errno;
	uint32_t generation = sites_generation;
	const void *scope = find_object(caller, false, &object) ? object.link_map : (const void *)caller;
	struct cache_entry *entry = found;

	while (entry < found + SCOPE_CACHE_ENTRIES &&
	       (entry->key != scope || entry->function != function || entry->generation != generation))
		entry++;
	if (entry == found + SCOPE_CACHE_ENTRIES) {
		uintptr_t value = (uintptr_t)plugins_look_up(names[function], caller);

		entry = &found[searches++ % SCOPE_CACHE_ENTRIES];
		*entry = (struct cache_entry){ scope, value, generation, function };
		has_runtime = true;
	}
	errno = saved_errno;
	return (void *)entry->value;
}

/* The site that shows an exception's type. Its name is the mangled name of a made-up function with the type
 * as its parameter, which any demangler shows as "throw(std::runtime_error)". An unknown type is
 * "throw(...)". */
static uint32_t site_of(struct throws_recorder *recorder, const struct type_info *type)
{
	struct cache_entry *entry =
		&recorder->sites[(uintptr_t)type * GOLDEN_RATIO >> (64 - SITE_CACHE_BITS)];
	struct text text = TEXT_IN(recorder->name);

	if (entry->value && entry->key == type && entry->generation == sites_generation)
		return (uint32_t)entry->value;
	if (type) /* gcc marks the names of local types with a star */
		text_format(&text, "_Z5throw%s", type->name + (*type->name == '*'));
	*entry = (struct cache_entry){ .key = type, .generation = sites_generation };
	entry->value = named_site(
		&(struct named_frame){ NAMED_MARKER, .name = type && !text.cut ? text.data : "_Z5throwz" });
	return (uint32_t)entry->value;
}

static void note(const struct type_info *type, struct position caller)
{
	struct recorder *recorder = hook_enter(&throws_profiler, EVENT_NEW);

	if (!recorder)
		return;

	uint32_t site = site_of((struct throws_recorder *)recorder, type);
	struct path *path = site ? recorder_walk(recorder, caller) : NULL;

	recorder_count(recorder, tree_child(&recorder->walk.tree, path, site), 1);
	hook_leave(recorder);
}

/* Asks the runtime for the type of a rethrown exception. `pointer` is the argument of
 * std::rethrow_exception(), as the ABI passes an exception_ptr by its address. */
static const struct type_info *type_rethrown(enum function function, const void *pointer, uintptr_t caller)
{
	const struct type_info *(*get_type)(const void *) =
		definition_of(function == RETHROW ? CURRENT_TYPE : PTR_TYPE, caller);

	return get_type ? get_type(pointer) : NULL;
}

/* The type is the second argument of __cxa_throw(). */
static void *count_throw(enum function function, const struct forwarded_call *call)
{
	note(function == THROW ? (const void *)call->arguments[1]
			       : type_rethrown(function, (const void *)call->arguments[0], call->caller.pc),
	     call->caller);
	return definition_of(function, call->caller.pc) ?: (void *)abort;
}

#define DEFINE_HOOK(name, function)                                      \
	static USED void *before_##function(struct forwarded_call *call) \
	{                                                                \
		return count_throw(function, call);                      \
	}                                                                \
	ARCH_FORWARDER(throws_hook_##function, before_##function);       \
	HOOK_FOR_PLUGINS(throws, name, throws_hook_##function)

DEFINE_HOOK(__cxa_throw, THROW);
DEFINE_HOOK(__cxa_rethrow, RETHROW);
DEFINE_HOOK(_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE, RETHROW_PTR);

static void review(void)
{
	if (!has_runtime && process_is_main())
		log_warning("--throws saw no throw, and %s was not linked with a shared C++ runtime: one "
			    "that is linked statically cannot be seen",
			    text_base_name(process.argv0));
}

struct profiler throws_profiler = {
	.counters = &counter,
	.counter_count = 1,
	.records = &records,
	.recorder_bytes = sizeof(struct throws_recorder),
	.uses_clock = true,
	.start = start,
	.review = review,
};
