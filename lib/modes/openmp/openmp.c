/* openmp.c - finds the calls of OpenMP's runtimes in each loaded object, and points their slots at hooks. It
 * also counts how often each thread has entered each body, which tells the analyser who was in a team,
 * however little they did. The second profiler has no counters, and gives each thread a tree for its
 * contexts. */
#include "lib/modes/openmp/openmp.h"

#include "lib/base/arena.h"
#include "lib/dump/format.h"
#include "lib/loader/exports.h"
#include "lib/loader/slots.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"
#include "lib/record/team_frames.h"
#include "lib/record/threads.h"
#include "lib/unwind/named_sites.h"

#include <string.h>

/* find_entry() also knows the family of GOMP_parallel_loop_static(). */
static const struct hooked_name {
	char name[44];
	enum openmp_entry entry;
} names[] = {
	{ "GOMP_parallel", OPENMP_PARALLEL },
	{ "GOMP_parallel_sections", OPENMP_PARALLEL },
	{ "GOMP_teams_reg", OPENMP_PARALLEL },
	{ "GOMP_parallel_reductions", OPENMP_REDUCTIONS },
	{ "GOMP_parallel_start", OPENMP_START },
	{ "GOMP_parallel_sections_start", OPENMP_START },
	{ "GOMP_parallel_end", OPENMP_END },
	{ "__kmpc_fork_call", OPENMP_FORK },
	{ "__kmpc_fork_teams", OPENMP_FORK },
	{ "GOMP_barrier", OPENMP_BARRIER },
	{ "GOMP_barrier_cancel", OPENMP_BARRIER },
	{ "GOMP_loop_end", OPENMP_BARRIER },
	{ "GOMP_loop_end_cancel", OPENMP_BARRIER },
	{ "GOMP_sections_end", OPENMP_BARRIER },
	{ "GOMP_sections_end_cancel", OPENMP_BARRIER },
	{ "GOMP_single_copy_start", OPENMP_BARRIER },
	{ "GOMP_single_copy_end", OPENMP_BARRIER },
	{ "GOMP_taskwait", OPENMP_BARRIER },
	{ "GOMP_taskwait_depend", OPENMP_BARRIER },
	{ "GOMP_taskgroup_end", OPENMP_BARRIER },
	{ "GOMP_workshare_task_reduction_unregister", OPENMP_BARRIER },
	{ "__kmpc_barrier", OPENMP_BARRIER },
	{ "__kmpc_cancel_barrier", OPENMP_BARRIER },
	{ "__kmpc_omp_taskwait", OPENMP_BARRIER },
	{ "GOMP_critical_start", OPENMP_CRITICAL },
	{ "GOMP_critical_name_start", OPENMP_CRITICAL },
	{ "GOMP_atomic_start", OPENMP_CRITICAL },
	{ "GOMP_ordered_start", OPENMP_CRITICAL },
	{ "__kmpc_critical", OPENMP_CRITICAL },
	{ "__kmpc_critical_with_hint", OPENMP_CRITICAL },
	{ "__kmpc_ordered", OPENMP_CRITICAL },
	{ "omp_set_lock", OPENMP_CRITICAL },
	{ "omp_set_lock_", OPENMP_CRITICAL },
	{ "omp_set_nest_lock", OPENMP_CRITICAL },
	{ "omp_set_nest_lock_", OPENMP_CRITICAL },
};

/* The sites at which the bodies start. Two threads may list the same one. */
struct body {
	struct body *next;
	uint32_t site;
};

static struct counter counter = { .name = "OPENMP_ENTRIES", .unit = "count", .period = 1 };
static struct pool records;
static struct body *_Atomic bodies;
static uint32_t constructs_site;
static unsigned long long loads_seen;
static struct text_list unhooked;

void openmp_note_body(uint32_t site)
{
	struct body *body = arena_take(sizeof(*body));

	if (!body)
		return;
	*body = (struct body){ load_relaxed(&bodies), site };
	while (!atomic_compare_exchange_weak(&bodies, &body->next, body))
		continue;
}

/* Like a sampler, this does not wait for a dump. Only the thread itself writes the record. */
void openmp_count_entry(struct thread *thread, uint32_t context)
{
	struct recorder *recorder = threads_recorder(thread, &openmp_profiler);

	if (recorder_is_paused() || !recorder_enter(recorder, (enum event_kind)0))
		return;

	uint32_t id = recorder_record(
		recorder, join_context(&recorder->walk.tree, load_relaxed(&thread->labels), context));

	if (likely(id)) {
		_Atomic uint64_t *entries = profiler_record(&openmp_profiler, id);

		store_relaxed(entries, load_relaxed(entries) + 1);
	} else {
		profiler_lose(&openmp_profiler, LOSS_NO_MEMORY, 1);
	}
	recorder_leave(recorder);
}

static void read_record(const void *record, struct value *values)
{
	uint64_t entries = load_relaxed((const _Atomic uint64_t *)record);

	values[0] = (struct value){ entries, entries, entries };
}

/* A program without OpenMP has no such counter. */
static void before_dump(const struct dump_request *request)
{
	(void)request;
	openmp_profiler.counter_count = bodies != NULL;
}

static bool has_no_data(void)
{
	return false;
}

static bool is_of_openmp(const char *name, const void *unused)
{
	(void)unused;
	return *name == 'G'   ? text_starts_with(name, "GOMP_")
	       : *name == 'o' ? text_starts_with(name, "omp_set_")
			      : name[0] == '_' && name[1] == '_' && text_starts_with(name, "__kmpc_");
}

static bool find_entry(const char *name, enum openmp_entry *entry)
{
	for (size_t i = 0; i < COUNT(names); i++) {
		if (!strcmp(name, names[i].name)) {
			*entry = names[i].entry;
			return true;
		}
	}
	*entry = text_ends_with(name, "_start") ? OPENMP_START : OPENMP_PARALLEL;
	return text_starts_with(name, "GOMP_parallel_loop_");
}

/* Returns the function to which the loader would bind a slot of an object that came with the program, if
 * there is no doubt, and otherwise 0. libgomp has two versions of its locks. */
static uintptr_t only_definition(const char *name)
{
	struct definition first = lookup_first(name);

	return first.is_function && *name != 'o' && !lookup_after(first.object, name).object
		       ? (uintptr_t)first.address
		       : 0;
}

struct visit {
	struct slots_object *object;
	enum slots_occasion occasion;
};

/* A slot that the loader has yet to bind gets a hook to itself, and its relocation is changed to fill that
 * hook's `next`. Which runtime a plugin gets thus remains the loader's business. */
static void patch_import(const struct import *import, void *argument)
{
	const struct visit *visit = argument;
	struct slots_object *object = visit->object;
	_Atomic uintptr_t *slot = (void *)(object->image.bias + import->relocation->r_offset);
	enum openmp_entry entry;

	if (!is_of_openmp(import->name, NULL) || import->symbol->st_shndx != SHN_UNDEF || import->is_data ||
	    !find_entry(import->name, &entry) || !image_readable(&object->image, (uintptr_t)slot) || !*slot ||
	    exports_own_address(*slot))
		return;

	uintptr_t target = !slots_may_be_unbound(object, import, *slot) ? *slot
			   : visit->occasion == SLOTS_AT_START          ? only_definition(import->name)
									: 0;
	struct openmp_binding *binding = openmp_bind(entry, target ?: (uintptr_t)slot);

	if (!binding || !slots_make_writable(object, (uintptr_t)slot) ||
	    (!target && !slots_make_writable(object, (uintptr_t)import->relocation))) {
		text_list_add(&unhooked, object->name);
		return;
	}
	if (!constructs_site) {
		constructs_site = named_site(
			&(struct named_frame){ .kind = NAMED_MARKER, .name = "[OpenMP constructs]" });
		team_frames_start();
	}
	binding->next = target ?: *slot;
	if (!target)
		import->relocation->r_offset = (uintptr_t)&binding->next - object->image.bias;
	*slot = (uintptr_t)binding->hook;
}

static void patch_object(struct slots_object *object, enum slots_occasion occasion)
{
	if (dynamic_needs_any(&object->image, is_of_openmp, NULL))
		dynamic_visit_imports(&object->image, true, patch_import,
				      &(struct visit){ object, occasion });
}

static bool start(void)
{
	bool has_runtime = lookup_first("GOMP_barrier").object || lookup_first("__kmpc_barrier").object;

	slots_visit_new(&loads_seen, SLOTS_AT_START, has_runtime ? patch_object : NULL);
	return true;
}

static void object_loaded(void)
{
	slots_visit_new(&loads_seen, SLOTS_IN_GMON_START, patch_object);
}

static void review(void)
{
	if (unhooked.count)
		log_warning("the calls of OpenMP from %s could not all be followed, so its workers may stand "
			    "apart from "
			    "the stack that gave them work, and its waits may count as work",
			    unhooked.text);
	if (openers_profiler.losses[LOSS_NO_MEMORY] || openers_profiler.losses[LOSS_INTERRUPTED])
		log_warning("the workers of some OpenMP regions stand apart from the stack that opened them, "
			    "since the "
			    "profiler could not record that");
}

static void write_empty_stacks(void)
{
	if (bodies && constructs_site)
		format_node(1, constructs_site, 0, NULL, 0);
	for (const struct body *body = bodies; body && constructs_site; body = body->next)
		format_node(2, body->site, 0, NULL, 0);
}

struct profiler openmp_profiler = {
	.counters = &counter,
	.records = &records,
	.record_bytes = sizeof(uint64_t),
	.before_dump = before_dump,
	.read = read_record,
	.has_data = has_no_data,
	.start = start,
	.object_loaded = object_loaded,
	.review = review,
	.write_empty_stacks = write_empty_stacks,
};

struct profiler openers_profiler = { .recorder_bytes = sizeof(struct opener_recorder) };
