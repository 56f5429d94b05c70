/* count.c - the profiler behind --count: counts the calls of library functions in a program that was not
 * built for it.
 *
 * A function's site is the name by which it was called. Its address would not do: aliases share one, an IFUNC
 * leads to code without a name, and lazy binding finds the address only after the first call has been
 * counted. */
#include "lib/modes/calls/count.h"

#include "lib/base/arena.h"
#include "lib/base/intern.h"
#include "lib/dump/format.h"
#include "lib/modes/calls/arcs.h"
#include "lib/process/process.h"
#include "lib/unwind/named_sites.h"

#include <string.h>

struct stub {
	uint64_t key, name_hash;
	const char *name;
	_Atomic uint32_t site;
	unsigned actions;
};

_Atomic uintptr_t count_targets[ARCH_STUBS];

static struct counter counter = { .name = "LIB_CALLS", .unit = "count", .period = 1 };
static struct intern_table stubs; /* ids are given out in order, and are the stubs' numbers */

static struct stub *stub_at(uint32_t number)
{
	return intern_item(&stubs, number, sizeof(struct stub));
}

uint32_t count_stub(const char *name, uintptr_t key, unsigned actions)
{
	size_t length = strlen(name);
	struct stub wanted = { .key = key, .name_hash = hash_bytes(name, length) };
	uint32_t id = intern(&stubs, &wanted, offsetof(struct stub, name), sizeof(wanted));

	if (!id || id >= ARCH_STUBS)
		return NO_STUB;

	struct stub *stub = stub_at(id);

	if (!stub->name) {
		stub->name = arena_copy(name, length);
		stub->actions = actions;
	}
	return stub->name ? id : NO_STUB;
}

static uint32_t site_of(uintptr_t callee)
{
	struct stub *stub = stub_at(count_stub_at(callee));

	if (!stub->site)
		stub->site = named_site(&(struct named_frame){ .kind = NAMED_NATIVE, .name = stub->name });
	return stub->site;
}

/* No thread is adopted here, since libc makes counted calls of its own while it starts a thread. A stub that
 * also watches the loader stays out of the hook's table, so that each of its calls comes here. */
void count_missed(uintptr_t caller, uintptr_t callee)
{
	static const struct arcs_mode mode = { &count_profiler, false, site_of };
	static THREAD_LOCAL bool has_loaded;
	unsigned actions = stub_at(count_stub_at(callee))->actions;

	if (actions & STUB_COUNTS)
		arcs_add(&mode, actions == STUB_COUNTS ? &count_table : NULL, caller, callee);
	if ((actions & STUB_AFTER_LOAD) && has_loaded)
		has_loaded = !count_slots_catch_up();
	if (actions & STUB_BEFORE_LOAD)
		has_loaded = true;
}

static void activate(void)
{
	arc_hooks_start();
	count_slots_start();
}

static void write_facts(void)
{
	format_plain_fact(
		"warning",
		process.options.count_got
			? "LIB_CALLS lacks calls that are inlined or bound within one object, and calls "
			  "through what dlsym() returned"
			: "LIB_CALLS lacks calls that pass no PLT: those that are inlined or bound within "
			  "one object, virtual calls, and calls through pointers");
}

struct profiler count_profiler = {
	.counters = &counter,
	.activate = activate,
	.review = count_slots_review,
	.write_facts = write_facts,
	.object_loaded = count_slots_object_loaded,
	ARCS_PROFILER_MEMBERS,
};
