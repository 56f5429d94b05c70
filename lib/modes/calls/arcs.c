/* arcs.c - the slow path of -pg and --count: finds an arc's record, and enters it in the hooks' table. */
#include "lib/modes/calls/arcs.h"

#include "lib/base/arena.h"
#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/record/threads.h"
#include "lib/signals/altstack.h"

enum { FIRST_SLOTS = 64, MAX_SLOTS = 1 << 26, SLOTS_PER_ARC = 3 };

struct pool arcs_records;
THREAD_LOCAL struct arc_table *pg_table, *count_table;

static size_t slot_count(const struct arc_table *table)
{
	return table ? table->mask / sizeof(struct arc_slot) + 1 : 0;
}

static void put(struct arc_table *table, const struct arc_slot *arc)
{
	for (uint32_t at = arc_offset(table, arc);; at = (at + (uint32_t)sizeof(*arc)) & table->mask) {
		struct arc_slot *slot = &table->slots[at / sizeof(*arc)];

		if (slot->count && (slot->caller != arc->caller || slot->callee != arc->callee ||
				    slot->labels != arc->labels))
			continue;
		table->used += !slot->count;
		slot->count = arc->count;
		atomic_thread_fence(memory_order_release); /* another thread may fork at any point */
		*slot = *arc;
		return;
	}
}

/* The old table is never unmapped, since a hook that a signal has interrupted may go on reading it. */
static bool grow(struct arcs_recorder *calls)
{
	const struct arc_table *old = calls->table;
	size_t count = old ? 2 * slot_count(old) : FIRST_SLOTS;
	size_t bytes = sizeof(*old) + count * sizeof(struct arc_slot);
	struct arc_table *table = count > MAX_SLOTS ? NULL : old ? pages_map_dense(bytes) : arena_take(bytes);

	if (!table)
		return false;
	table->labels = &calls->recorder.thread->labels;
	table->mask = (uint32_t)((count - 1) * sizeof(struct arc_slot));
	for (size_t i = 0; i < slot_count(old); i++)
		if (old->slots[i].count)
			put(table, &old->slots[i]);
	calls->table = table;
	return true;
}

static uint32_t record_of(const struct arcs_mode *mode, struct recorder *recorder, const struct arc_slot *arc)
{
	bool no_memory = false;
	site_entry caller = sites_learn(arc->caller, &no_memory);
	uint32_t callee = mode->site_of(arc->callee);
	struct tree *tree = &recorder->walk.tree;

	if (no_memory || !callee)
		return 0;

	struct path *path = tree_root(tree, arc->labels);

	if (caller && !(caller & QUICK_OWN))
		path = tree_child(tree, path, site_id(caller));
	return recorder_record(recorder, tree_child(tree, path, callee));
}

struct new_arc {
	const struct arcs_mode *mode;
	struct arcs_recorder *calls;
	struct arc_table **hook_table;
	struct arc_slot arc;
};

static void add_arc(void *argument)
{
	struct new_arc *added = argument;
	struct arcs_recorder *calls = added->calls;
	struct arc_slot *arc = &added->arc;

	arc->labels = calls->recorder.thread->labels;
	arc->generation = sites_generation;

	uint32_t record = record_of(added->mode, &calls->recorder, arc);

	if (!record) {
		profiler_lose(added->mode->profiler, LOSS_NO_MEMORY, 1);
		return;
	}
	arc->count = &((struct arc_record *)profiler_record(added->mode->profiler, record))->count;
	++*arc->count;
	if (added->hook_table && calls->recorder.thread == threads_self &&
	    ((calls->table && calls->table->used < slot_count(calls->table) / SLOTS_PER_ARC) ||
	     grow(calls))) {
		put(calls->table, arc);
		*added->hook_table = calls->table;
	}
}

/* Signals are blocked, so a signal handler's calls are neither lost nor able to interrupt this function. */
void arcs_add(const struct arcs_mode *mode, struct arc_table **hook_table, uintptr_t caller, uintptr_t callee)
{
	static THREAD_LOCAL bool is_inside; /* libc's calls on the library's behalf are not counted */

	if (is_inside)
		return;
	uint64_t mask = sys_block_signals();

	is_inside = true;

	struct thread *thread = threads_for_hook(mode->may_adopt);

	if (thread) {
		struct arcs_recorder *calls =
			(struct arcs_recorder *)threads_recorder(thread, mode->profiler);
		struct new_arc added = { mode, calls, hook_table, { .caller = caller, .callee = callee } };

		if (altstack_has_room(sizeof(calls->stack))) /* fault_guard_run() must not leave that one */
			add_arc(&added);
		else
			arch_call_on_stack(add_arc, &added, calls->stack + sizeof(calls->stack));
		threads_put_back(thread);
	} else {
		profiler_lose(mode->profiler, LOSS_NO_MEMORY, 1);
	}
	is_inside = false;
	sys_restore_signals(mask);
}

/* A hook without a table only takes its slow path, so it does no harm to clear the tables of both modes. */
void arcs_thread_end(struct recorder *recorder)
{
	(void)recorder;
	pg_table = count_table = NULL;
}

/* The child of a fork gets new trees, so its tables must not lead to the old records. */
void arcs_reset(bool in_fork)
{
	if (!in_fork)
		return;
	pg_table = count_table = NULL;
	FOR_EACH_PROFILER(profiler) {
		if (profiler->records == &arcs_records)
			FOR_EACH_THREAD(thread)
				((struct arcs_recorder *)threads_recorder(thread, profiler))->table = NULL;
	}
}

void arcs_read(const void *memory, struct value *values)
{
	const struct arc_record *record = memory;
	uint64_t count = record->count - record->cleared;

	values[0] = (struct value){ count, count, count };
}

void arcs_clear(void *memory)
{
	struct arc_record *record = memory;

	record->cleared = record->count;
}
