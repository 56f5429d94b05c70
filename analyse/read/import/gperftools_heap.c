/* gperftools_heap.c - reads gperftools' heap and growth profiles, and Go's heap profiles as text:
 *	heap profile: BLOCKS: BYTES [BLOCKS: BYTES] @ KIND[/RATE]
 *	BLOCKS: BYTES [BLOCKS: BYTES] @ ADDRESS...
 * The header has the totals, and each further line is a stack. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analyse/read/import/heap_text.h"

#define HEAP_MAGIC "heap profile:"
#define WARNING_MARK "%warn" /* starts the lines that tcmalloc may put before the header */

static const struct heap_kind {
	const char *name;
	const char *counter;        /* of the first amounts on a line */
	unsigned rate_per_interval; /* how many sampling intervals the RATE is; 0 if not sampled */
	bool has_allocated;         /* the second amounts count even if they equal the first */
	bool may_lack_libraries;
} kinds[] = {
	{ "heapprofile", "MEM_LIVE", .has_allocated = true },
	{ "heap_v2", "MEM_LIVE", .rate_per_interval = 1 },
	{ "heapz_v2", "MEM_LIVE", .rate_per_interval = 1 },
	{ "heap", "MEM_LIVE", .rate_per_interval = 2, .may_lack_libraries = true },
	{ "growth", "MEM_GROWTH", .rate_per_interval = 0 },
	{ "growthz", "MEM_GROWTH", .rate_per_interval = 0 },
};

struct heap_reader {
	struct import *import;
	struct gperftools_stacks *stacks;
	const struct heap_kind *kind; /* NULL until the header has been read */
	uint64_t interval;
	struct gperftools_sample totals;            /* from the header */
	uint64_t unlisted[GPERFTOOLS_MAX_COUNTERS]; /* the bytes of those that no line has had so far */
};

static bool recognises(const struct input_start *start)
{
	return !strncasecmp(start->line, HEAP_MAGIC, strlen(HEAP_MAGIC)) ||
	       (string_starts(start->line, WARNING_MARK) &&
		memmem(start->bytes, start->size, HEAP_MAGIC, strlen(HEAP_MAGIC)));
}

static const struct heap_kind *take_kind(const char **at)
{
	*at += strspn(*at, " \t");
	size_t length = strcspn(*at, "/ \t");

	for (size_t i = 0; i < LENGTH(kinds); i++)
		if (strlen(kinds[i].name) == length && import_skip(at, kinds[i].name))
			return &kinds[i];
	return NULL;
}

static int take_interval(struct heap_reader *heap, const struct heap_kind *kind, const char *at,
			 struct error *err)
{
	uint64_t rate;

	if (!import_take(&at, "/", 10, &rate) || *at)
		return error_set(err,
				 "the header lacks the sampling rate, without which the sizes are unknown");
	if (!rate)
		return error_set(err, "sampling was off; for tcmalloc, set TCMALLOC_SAMPLE_PARAMETER=524288");
	/* An interval of one byte means that every block was recorded. */
	heap->interval = rate / kind->rate_per_interval > 1 ? rate / kind->rate_per_interval : 0;
	return 0;
}

static int parse_header(struct heap_reader *heap, const char *at, struct error *err)
{
	const struct gperftools_sample *totals = &heap->totals;

	heap->import->input->cannot_salvage = true;
	if (!import_skip(&at, HEAP_MAGIC) || !heap_text_take_amounts(&at, &heap->totals) ||
	    !import_skip(&at, "@"))
		return error_set(err, "the header lacks its totals or its kind");
	const struct heap_kind *kind = take_kind(&at);
	if (!kind) {
		error_set(err, "the kind '%.40s' is none of", at);
		for (size_t i = 0; i < LENGTH(kinds); i++)
			error_append(err, "%s %s", i ? "," : "", kinds[i].name);
		return -1;
	}
	if (kind->rate_per_interval && take_interval(heap, kind, at, err) < 0)
		return -1;
	/* A writer that does not know all that was allocated repeats the live amounts, or leaves zeroes. */
	bool has_allocated =
		kind->has_allocated || totals->values[HEAP_ALLOCATED] > totals->values[HEAP_LIVE];
	if (heap_text_counter(heap->import, heap->stacks, kind->counter, heap->interval, err) < 0 ||
	    (has_allocated &&
	     heap_text_counter(heap->import, heap->stacks, "MEM_TOTAL", heap->interval, err) < 0))
		return -1;
	memcpy(heap->unlisted, totals->values, sizeof(heap->unlisted));
	heap->kind = kind;
	heap->import->input->cannot_salvage = false;
	return 0;
}

static int parse_sample(struct heap_reader *heap, const char *at, struct error *err)
{
	struct gperftools_sample sample = { 0 };

	if (!heap_text_take_amounts(&at, &sample) || !import_skip(&at, "@"))
		return error_set(err, "expected 'BLOCKS: BYTES [BLOCKS: BYTES] @ ADDRESS...'");
	if (heap_text_take_stack(heap->stacks, at, &sample.depth, err) < 0)
		return -1;
	for (unsigned i = 0; i < GPERFTOOLS_MAX_COUNTERS; i++)
		heap->unlisted[i] -=
			sample.values[i] < heap->unlisted[i] ? sample.values[i] : heap->unlisted[i];
	heap_text_scale_up(&sample, heap->interval, trunc); /* as pprof does */
	*array_push(&heap->stacks->samples) = sample;
	return 0;
}

static int parse_line(void *context, const char *line, struct error *err)
{
	struct heap_reader *heap = context;

	if (heap->kind)
		return parse_sample(heap, line, err);
	return string_starts(line, WARNING_MARK) ? 0 : parse_header(heap, line, err);
}

/* The heap profiler of gperftools 2.10 leaves out the stacks that do not fit into its buffer of 1 MiB. */
static void warn_of_unlisted(const struct heap_reader *heap)
{
	for (unsigned i = 0; i < heap->stacks->counter_count; i++)
		if (heap->unlisted[i])
			profile_warn(heap->import->profile,
				     "%s lacks %" PRIu64 " of the %" PRIu64
				     " bytes that the header of %s counts, because "
				     "that file does not list all its stacks.",
				     i == HEAP_LIVE ? heap->kind->counter : "MEM_TOTAL", heap->unlisted[i],
				     heap->totals.values[i], heap->import->input->name);
}

static int parse_profile(struct import *import, struct gperftools_stacks *stacks, struct error *err)
{
	struct heap_reader heap = { .import = import, .stacks = stacks };

	if (heap_text_parse(import, stacks, parse_line, &heap, err) < 0)
		return -1;
	if (!heap.kind)
		return error_set(err, "truncated: the header is missing");
	/* Go writes no list, so only the totals can show that such a file is whole. */
	stacks->may_lack_libraries = heap.kind->may_lack_libraries && !heap.unlisted[HEAP_LIVE];
	if (stacks->may_lack_libraries || stacks->map.ranges.count)
		warn_of_unlisted(&heap);
	return 0;
}

static int read_heap(struct import *import, struct error *err)
{
	return gperftools_import(parse_profile, import, err);
}

const struct input_format gperftools_heap_input_format = { .name = "a heap profile of gperftools",
							   .recognises = recognises,
							   .import = read_heap };
