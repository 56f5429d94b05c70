#include "lib/python/landmarks.h"

#include "lib/base/arch_sampling.h"
#include "lib/loader/symbols.h"
#include "lib/python/interpreter.h"
#include "lib/unwind/named_sites.h"
#include "lib/unwind/object_tables.h"
#include "lib/unwind/sites.h"

enum { WRAPPER_BYTES = 1024 };

static struct landmarks landmarks;
static _Atomic unsigned known_serial;

static struct address_range range_of(const struct cfi_entry *entry)
{
	return (struct address_range){ entry->start, entry->end - entry->start };
}

static struct address_range function_at(uintptr_t start)
{
	struct cfi_entry entry;

	return object_tables_find(&python.image, start, &entry) && entry.start == start
		       ? range_of(&entry)
		       : (struct address_range){ 0 };
}

/* The entry of a cold part comes right after that of its function, and begins with the frame already made. */
static struct address_range cold_part_of(uintptr_t start)
{
	struct cfi_entry hot, cold = { 0 };

	if (object_tables_find(&python.image, start, &hot))
		cfi_read(&hot.section, hot.own_end, &cold);

	struct rule_expr cfa = cold.end ? cfi_rule(&cold, cold.start).cfa : (struct rule_expr){ 0 };

	return cfa.kind == EXPR_VALUE && cfa.offset > (int32_t)sizeof(uintptr_t)
		       ? range_of(&cold)
		       : (struct address_range){ 0 };
}

/* The largest function that `caller` calls directly, and that is not exported. */
static struct address_range largest_callee(struct object *object, struct address_range caller)
{
	struct address_range largest = { 0 };
	uintptr_t target, start;

	for (size_t at = 1; at <= caller.size && at <= WRAPPER_BYTES; at++)
		if (arch_follows_call(caller.start + at, &target) && range_holds(&landmarks.code, target) &&
		    function_at(target).size > largest.size && !symbols_find(object, target, &start))
			largest = function_at(target);
	return largest;
}

static void find_functions(void *unused)
{
	bool no_memory = false;
	struct object *object = known_serial == python.serial ? NULL : objects_find(python.eval, &no_memory);
	struct address_range *collector = landmarks.collector;

	(void)unused;
	if (!object)
		return;
	landmarks.code = (struct address_range){ object->start, object->end - object->start };
	landmarks.eval[0] = function_at(python.eval);
	landmarks.eval[1] = cold_part_of(python.eval);
	collector[0] = largest_callee(object, function_at(python.collect));
	collector[1] = collector[0].size < WRAPPER_BYTES ? largest_callee(object, collector[0])
							 : (struct address_range){ 0 };
	if (collector[1].size < collector[0].size)
		collector[1].size = 0;
}

static uint32_t marker(const char *name)
{
	return named_site(&(struct named_frame){ .kind = NAMED_MARKER, .name = name });
}

const struct landmarks *landmarks_get(void)
{
	if (likely(known_serial == python.serial))
		return &landmarks;
	sites_run_locked(find_functions, NULL);
	landmarks.collector_site = marker("[garbage collector]");
	landmarks.gil_site = marker("[waiting for the GIL]");
	known_serial = python.serial;
	return &landmarks;
}
