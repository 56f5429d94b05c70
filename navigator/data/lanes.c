#include "navigator/data/lanes.h"

#include <math.h>
#include <string.h>

#include "navigator/data/mpi_marks.h"

enum { FEWEST_MINOR = 4 };

/* A lane, with the label or rank that has led to it. */
struct lane_source {
	struct lane lane;
	uint32_t *index;
};

static int compare_sources(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct lane *a = left, *b = right;
	int order = 0;
	for (enum facet facet = 0; !order && facet < FACETS; facet++)
		order = strverscmp(a->values[facet] ?: "", b->values[facet] ?: "");
	return order;
}

static struct lane rank_lane(const struct mpi_rank *rank, struct strings *strings)
{
	return (struct lane){ .values[FACET_RANK] = rank->value,
			      .name = strings_format(strings, "rank %s", rank->value),
			      .title = strings_format(strings, "MPI rank %s", rank->value) };
}

static struct lane label_lane(const struct run *run, const struct label *label, enum facet facet,
			      struct strings *strings)
{
	if (facet == FACET_RANK)
		return rank_lane(&run->ranks.items[label->rank], strings);
	struct lane lane = { .name = label->titles[FACET_PROCESS], .title = label->titles[FACET_PROCESS] };
	const char *process = label->values[FACET_PROCESS];
	if (run->varies[FACET_RANK] && label->rank != NO_INDEX)
		lane.values[FACET_RANK] = label->values[FACET_RANK];
	if (run->varies[FACET_PROCESS])
		lane.values[FACET_PROCESS] = process;
	if (label->process) {
		const struct process *own = &run->processes.items[label->process - 1];
		lane.name = lane.values[FACET_RANK]
				    ? strings_format(strings, "rank %s", lane.values[FACET_RANK])
				    : strings_format(strings, "%s %lld", path_base(own->program ?: "process"),
						     (long long)own->pid);
	}
	if (facet == FACET_PROCESS || strcmp(label->values[FACET_THREAD], FACET_UNSET) == 0)
		return lane;
	const char *thread = label->titles[FACET_THREAD];
	lane.values[FACET_THREAD] = label->values[FACET_THREAD];
	const int digits = (int)strcspn(lane.values[FACET_THREAD], ":");
	lane.name = !run->varies[FACET_PROCESS]
			    ? thread
			    : strings_format(strings, "%s / %.*s", lane.name, digits ?: INT32_MAX,
					     lane.values[FACET_THREAD] + !digits);
	lane.title =
		run->varies[FACET_PROCESS] ? strings_format(strings, "%s of %s", thread, lane.title) : thread;
	return lane;
}

static uint32_t *no_lanes(uint32_t count)
{
	return memset(allocate(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

void lanes_find(struct lanes *lanes, enum facet facet, const struct timed_costs *amounts,
		const struct run *run, const struct slice *whole, struct strings *strings)
{
	*lanes = (struct lanes){ .by_label = no_lanes(run->labels.count),
				 .by_rank = no_lanes(run->ranks.count) };
	bool *is_helper = mpi_marks_helpers(whole, run);
	ARRAY(struct lane_source) sources = { 0 };
	for (uint32_t i = 0; i < amounts->count; i++) {
		const struct timed_cost *amount = &amounts->items[i];
		const struct label *label =
			amount->label == NO_INDEX ? NULL : &run->labels.items[amount->label];
		uint32_t *index = label ? &lanes->by_label[amount->label] : &lanes->by_rank[amount->rank];
		const bool is_sum = label && !label->process && run->has_summed_ranks;
		if (*index != NO_INDEX || (facet == FACET_RANK && amount->rank == NO_INDEX))
			continue;
		if (is_sum || (!label && facet != FACET_RANK)) {
			lanes->lacks_summed = true;
		} else if (label && is_helper[amount->label] &&
			   !string_starts(label->values[FACET_THREAD], "1:")) {
			lanes->lacks_helpers = true;
		} else {
			const struct lane lane = label ? label_lane(run, label, facet, strings)
						       : rank_lane(&run->ranks.items[amount->rank], strings);
			*array_push(&sources) = (struct lane_source){ lane, index };
			*index = 0;
			lanes->has_stretches |= !label;
		}
	}
	array_sort(&sources, compare_sources, NULL);
	for (uint32_t i = 0; i < sources.count; i++)
		*sources.items[i].index =
			table_intern(&lanes->all, &sources.items[i].lane, offsetof(struct lane, name));
	array_free(&sources);
	free(is_helper);
}

void lanes_join_minor(struct lanes *lanes, const struct timed_costs *amounts, const struct run *run,
		      struct strings *strings)
{
	const uint32_t count = lanes->all.count;
	double *sums = allocate(count, sizeof *sums), least = 0;
	uint32_t *moved = allocate(count, sizeof *moved), major = 0;
	for (uint32_t i = 0; i < amounts->count; i++) {
		const uint32_t lane = lanes_of(lanes, &amounts->items[i]);
		if (lane != NO_INDEX)
			least = fmax(least,
				     (sums[lane] += amounts->items[i].amount) * LANE_MINOR_PERCENT / 100);
	}
	for (uint32_t i = 0; i < count; i++)
		moved[i] = sums[i] < least ? NO_INDEX : major++;
	if (count - major >= FEWEST_MINOR) {
		lanes->minor = count - major;
		for (uint32_t i = 0; i < count; i++)
			if (moved[i] != NO_INDEX)
				lanes->all.items[moved[i]] = lanes->all.items[i];
		for (uint32_t *lane = lanes->by_label; lane < lanes->by_label + run->labels.count; lane++)
			if (*lane != NO_INDEX)
				*lane = moved[*lane] == NO_INDEX ? major : moved[*lane];
		const char *name = strings_format(strings, "%u others", lanes->minor);
		lanes->all.items[major] = (struct lane){ .name = name, .title = name };
		lanes->all.count = major + 1;
	}
	free(moved);
	free(sums);
}

void lanes_free(struct lanes *lanes)
{
	table_free(&lanes->all);
	free(lanes->by_label);
	free(lanes->by_rank);
}
