/* gperftools_heap.c - reads the heap profiles of gperftools. They are text: a header with the totals, a line
 * for each stack, the line "MAPPED_LIBRARIES:", and a copy of /proc/self/maps. */
#include <math.h>
#include <string.h>

#include "analyse/read/import/gperftools.h"

#define HEAP_MAGIC "heap profile:"

static bool recognises(const struct input_start *start)
{
	return !strncasecmp(start->line, HEAP_MAGIC, strlen(HEAP_MAGIC));
}

/* Reads "BLOCKS: BYTES [BLOCKS: BYTES] @". The first pair is what is live, and the second all that was
 * allocated. */
static bool take_amounts(const char **at, struct gperftools_sample *sample)
{
	return import_take(at, "", 10, &sample->counts[0]) && import_take(at, ":", 10, &sample->values[0]) &&
	       import_take(at, "[", 10, &sample->counts[1]) && import_take(at, ":", 10, &sample->values[1]) &&
	       import_skip(at, "]") && import_skip(at, "@");
}

/* Estimates the true amounts from sampled ones. With one sample per `interval` bytes on average, a block of n
 * bytes is sampled with a chance of 1 - exp(-n / interval). */
static void scale_up(struct gperftools_sample *sample, uint64_t interval)
{
	for (unsigned i = 0; interval && i < GPERFTOOLS_MAX_COUNTERS; i++)
		if (sample->counts[i] && sample->values[i]) {
			double chance = -expm1(-(double)sample->values[i] / (double)sample->counts[i] /
					       (double)interval);

			sample->counts[i] = (uint64_t)fmin((double)sample->counts[i] / chance, 0x1p63);
			sample->values[i] = (uint64_t)fmin((double)sample->values[i] / chance, 0x1p63);
		}
}

static int parse_header(struct import *import, struct gperftools_stacks *stacks, const char *at,
			uint64_t *interval, struct error *err)
{
	static const char *const names[GPERFTOOLS_MAX_COUNTERS] = { "MEM_LIVE", "MEM_TOTAL" };
	struct gperftools_sample totals;

	if (!import_skip(&at, HEAP_MAGIC) || !take_amounts(&at, &totals))
		return error_set(err, "the header lacks its totals");
	bool is_sampled = import_take(&at, "heap_v2/", 10, interval);
	if (is_sampled ? *interval > PROFILE_MAX_TOTAL : !import_skip(&at, "heapprofile")) {
		import->input->cannot_salvage = true;
		return error_set(err, "only the kinds heapprofile and heap_v2 are known, not '%.40s'", at);
	}
	/* These files hold no pid, so snapshots of one process look like profiles of several. */
	if (import->profile->has_bare_addresses &&
	    profile_find_counter(import->profile, names[0]) != NO_INDEX)
		profile_warn(import->profile,
			     "Heap profiles of gperftools are added up, which is wrong for those of one "
			     "process: name only its latest, or compare two with -b.");
	/* A sampled profile repeats the live amounts in place of the totals, so it gives only MEM_LIVE. */
	for (; stacks->counter_count < (is_sampled ? 1 : GPERFTOOLS_MAX_COUNTERS); stacks->counter_count++) {
		struct counter counter = { .name = names[stacks->counter_count],
					   .unit = UNIT_BYTES,
					   .method = is_sampled ? METHOD_SAMPLED : METHOD_EXACT,
					   .interval = (int64_t)*interval };

		if (import_counter(import, counter, &stacks->counters[stacks->counter_count], err) < 0)
			return -1;
	}
	return 0;
}

static int parse_sample(struct gperftools_stacks *stacks, const char *at, uint64_t interval,
			struct error *err)
{
	struct gperftools_sample sample = { 0 };

	if (!take_amounts(&at, &sample))
		return error_set(err, "expected 'BLOCKS: BYTES [BLOCKS: BYTES] @ ADDRESS...'");
	for (uint64_t address; *at; sample.depth++) {
		if (!import_take(&at, "0x", 16, &address))
			return error_set(err, "'%.40s' is not an address", at);
		if (sample.depth == PROFILE_MAX_DEPTH)
			return profile_refuse_depth(err);
		*array_push(&stacks->addresses) = address;
	}
	scale_up(&sample, interval);
	*array_push(&stacks->samples) = sample;
	return 0;
}

static int parse_profile(struct import *import, struct gperftools_stacks *stacks, struct error *err)
{
	bool in_maps = false;
	uint64_t interval = 0;
	char *line;
	int rc;

	while ((rc = import_next_line(import, &line, err)) > 0) {
		if (in_maps)
			gperftools_read_mapping(import, stacks, line);
		else if (!strcasecmp(line, "MAPPED_LIBRARIES:"))
			in_maps = true;
		else if ((stacks->counter_count ? parse_sample(stacks, line, interval, err)
						: parse_header(import, stacks, line, &interval, err)) < 0)
			return -1;
	}
	return rc;
}

static int read_heap(struct import *import, struct error *err)
{
	return gperftools_import(parse_profile, import, err);
}

const struct input_format gperftools_heap_input_format = { .name = "a heap profile of gperftools",
							   .recognises = recognises,
							   .import = read_heap };
