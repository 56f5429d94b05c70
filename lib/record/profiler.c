#include "lib/record/profiler.h"

#include "lib/record/threads.h"

static const struct profiler *const all[PROFILER_COUNT] = {
	[PROFILER_CPU] = &cpu_profiler,       [PROFILER_WALL] = &wall_profiler,
	[PROFILER_EVENTS] = &events_profiler, [PROFILER_HEAP] = &heap_profiler,
	[PROFILER_MMAP] = &mmap_profiler,     [PROFILER_FD] = &fd_profiler,
	[PROFILER_THROWS] = &throws_profiler, [PROFILER_REGIONS] = &regions_profiler,
	[PROFILER_SCRIPT] = &script_profiler, [PROFILER_TRACE] = &trace_profiler,
	[PROFILER_FINST] = &finst_profiler,   [PROFILER_PG] = &pg_profiler,
	[PROFILER_COUNTED] = &count_profiler,
};

const struct profiler *profilers[PROFILER_COUNT];

static _Atomic uint64_t losses[PROFILER_COUNT][LOSS_COUNT];

void profilers_start(void)
{
	for (enum profiler_id id = 0; id < PROFILER_COUNT; id++)
		if (all[id]->start())
			profilers[id] = all[id];
}

void profilers_activate(void)
{
	FOR_EACH_PROFILER(id) {
		if (profilers[id]->activate)
			profilers[id]->activate();
	}
}

void profilers_settle(bool wholly)
{
	FOR_EACH_PROFILER(id) {
		if (profilers[id]->settle)
			profilers[id]->settle(wholly);
	}
}

static void clear_records(enum profiler_id id, const struct tree *tree)
{
	struct tree_cursor cursor = tree_cursor_start(tree);

	for (const struct node *node; (node = tree_cursor_next(&cursor));)
		if (node->record)
			profilers[id]->clear(node->record);
}

void profilers_reset(bool in_fork)
{
	FOR_EACH_PROFILER(id) {
		for (enum loss cause = 0; cause < LOSS_COUNT; cause++)
			losses[id][cause] = 0;
		if (profilers[id]->reset)
			profilers[id]->reset(in_fork);
		if (in_fork) /* the child gets new trees */
			continue;
		FOR_EACH_THREAD(thread)
			clear_records(id, &thread->recorders[id]->walk.tree);
	}
}

static bool has_data(enum profiler_id id)
{
	for (enum loss cause = 0; cause < LOSS_COUNT; cause++)
		if (losses[id][cause])
			return true;
	if (profilers[id]->has_data)
		return profilers[id]->has_data();
	FOR_EACH_THREAD(thread) {
		if (thread->recorders[id]->walk.tree.first_root)
			return true;
	}
	return false;
}

bool profilers_have_data(void)
{
	FOR_EACH_PROFILER(id) {
		if (has_data(id))
			return true;
	}
	return false;
}

void profilers_lose(enum profiler_id id, enum loss cause, uint64_t events)
{
	losses[id][cause] += events;
}

uint64_t profilers_lost(enum profiler_id id, enum loss cause)
{
	return losses[id][cause];
}

const char *profilers_loss_text(enum loss cause)
{
	static const char *const texts[LOSS_COUNT] = {
		[LOSS_NO_MEMORY] = "the profiler could not get memory",
		[LOSS_INTERRUPTED] = "a signal handler interrupted the profiler",
	};

	return texts[cause];
}
