#include "analyse/read/import/allocator_frames.h"

#include <fnmatch.h>

static const char *const libraries[] = { "libtcmalloc", "libjemalloc", NULL };

/* Globs for mangled names. All that such a function calls is dropped with it, so the list needs only the
 * entries of an allocator, and the functions that an entry may jump to without leaving a frame. */
static const char *const functions[] = {
	/* C and C++. */
	"malloc",
	"calloc",
	"realloc",
	"reallocarray",
	"memalign",
	"posix_memalign",
	"aligned_alloc",
	"valloc",
	"pvalloc",
	"_Zn[wa][jm]*",
	/* tcmalloc. */
	"tc_*alloc*",
	"tc_*memalign",
	"tc_new*",
	"_ZN8tcmalloc*",
	"_ZN12_GLOBAL__N_1*do_malloc*",
	"_ZN12_GLOBAL__N_1*do_memalign*",
	"_ZN12_GLOBAL__N_1*do_realloc*",
	"_Z*DoSampledAllocation*",
	/* jemalloc, also with its prefixes for C and for Rust. */
	"[mrx]allocx",
	"do_rallocx*",
	"malloc_default",
	"_Z*13fallback_implILb*",
	"_Z*15fallbackNewImplILb*",
	"je_*",
	"_rjem_*",
	NULL,
};

bool allocator_is_library(const char *path)
{
	return string_starts_any(path_base(path), libraries);
}

/* The frames of other inputs are left alone: they came with a name, or their object with a vaddr. */
static bool is_allocator_frame(const struct profile *profile, uint32_t index)
{
	const struct frame *frame = profile_outer_frame(profile, index);
	const char *const *glob = functions;

	if (!frame->name || frame->recorded_name || profile->objects.items[frame->object].vaddr != ABSENT)
		return false;
	while (*glob && fnmatch(*glob, frame->name, 0) != 0)
		glob++;
	return *glob != NULL;
}

/* Returns, for free(), the node that gets each node's amounts. A stack's outermost frame stays. */
static uint32_t *find_callers(const struct profile *profile)
{
	const struct node *nodes = profile->tree.nodes.items;
	uint32_t *callers = allocate(profile->tree.nodes.count, sizeof(*callers));
	bool *is_allocator = allocate(profile->frames.count, sizeof(*is_allocator));

	for (uint32_t i = 1; i < profile->frames.count; i++)
		is_allocator[i] = is_allocator_frame(profile, i);
	for (uint32_t node = 1; node < profile->tree.nodes.count; node++) {
		uint32_t parent = nodes[node].parent;
		bool is_dropped = parent && (callers[parent] != parent || is_allocator[nodes[node].key]);

		callers[node] = is_dropped ? callers[parent] : node;
	}
	free(is_allocator);
	return callers;
}

static int move_amount(struct profile *profile, uint32_t column, uint32_t place, uint32_t node,
		       struct error *err)
{
	struct column *own = &profile->columns.items[column];
	struct amount amount = column_amount(own, place);

	if (amount_is_zero(amount))
		return 0;
	own->amounts.items[place] = (struct amount){ 0 };
	own->total.count -= amount.count;
	own->total.value -= amount.value;
	own->total.peak -= amount.peak;
	return profile_add(
		profile, column,
		profile_place(profile, (struct place){ node, profile->places.items[place].labels }), amount,
		err);
}

int allocator_frames_drop(struct profile *profile, struct error *err)
{
	if (!profile->imported_heaps)
		return 0;
	uint32_t *callers = find_callers(profile);
	int rc = 0;

	for (uint32_t column = 0; column < profile->columns.count; column++) {
		const struct counter *counter = &profile->columns.items[column].counter;

		/* The time that a CPU profile found in the allocator is the allocator's. */
		if (counter->unit != UNIT_BYTES || counter->combine != COMBINE_SUM)
			continue;
		for (uint32_t place = 0; rc == 0 && place < profile->places.count; place++) {
			uint32_t node = profile->places.items[place].node;

			if (callers[node] != node)
				rc = move_amount(profile, column, place, callers[node], err);
		}
	}
	free(callers);
	return rc;
}
