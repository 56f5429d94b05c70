/* jemalloc_heap.c - reads the heap profiles of jemalloc:
 *	heap_v2/INTERVAL
 *	  t*: BLOCKS: BYTES [BLOCKS: BYTES]
 *	@ ADDRESS...
 *	  t*: BLOCKS: BYTES [BLOCKS: BYTES]
 * Each t* line is the sum of the lines for single threads that follow it, such as t0. The sum is scaled up,
 * as in jeprof. The first t* line has the totals. */
#include <math.h>

#include "analyse/read/import/heap_text.h"

#define JEMALLOC_MAGIC "heap_v2/"

enum expected_line { EXPECT_HEADER, EXPECT_TOTALS, EXPECT_STACK, EXPECT_SUM };

struct jemalloc_reader {
	struct import *import;
	struct gperftools_stacks *stacks;
	enum expected_line expected;
	uint64_t interval;
	uint32_t depth; /* of the last stack */
};

static bool recognises(const struct input_start *start)
{
	const char *at = start->line;
	uint64_t interval;

	return import_take(&at, JEMALLOC_MAGIC, 10, &interval) && !*at;
}

static int parse_header(struct jemalloc_reader *reader, const char *at, struct error *err)
{
	if (!import_take(&at, JEMALLOC_MAGIC, 10, &reader->interval) || !reader->interval)
		return error_set(err, "the header has no valid sampling interval");
	reader->expected = EXPECT_TOTALS;
	return heap_text_counter(reader->import, reader->stacks, "MEM_LIVE", reader->interval, err);
}

static int parse_sum(struct jemalloc_reader *reader, const char *at, struct error *err)
{
	struct gperftools_sample sample = { .depth = reader->depth };
	bool is_total = reader->expected == EXPECT_TOTALS;

	if (!import_skip(&at, "t*:") || !heap_text_take_amounts(&at, &sample))
		return error_set(err, "expected 't*: BLOCKS: BYTES [BLOCKS: BYTES]'");
	reader->expected = EXPECT_STACK;
	/* jemalloc counts all that was allocated only with its option prof_accum. */
	if (is_total)
		return sample.values[HEAP_ALLOCATED] ? heap_text_counter(reader->import, reader->stacks,
									 "MEM_TOTAL", reader->interval, err)
						     : 0;
	/* jemalloc scales its estimates down and rounds them, so the nearest number restores them. */
	heap_text_scale_up(&sample, reader->interval, round);
	*array_push(&reader->stacks->samples) = sample;
	return 0;
}

static int parse_line(void *context, const char *at, struct error *err)
{
	struct jemalloc_reader *reader = context;
	struct gperftools_sample unused;
	uint64_t thread;

	if (reader->expected == EXPECT_HEADER)
		return parse_header(reader, at, err);
	if (reader->expected != EXPECT_STACK)
		return parse_sum(reader, at, err);
	if (import_skip(&at, "@")) {
		reader->expected = EXPECT_SUM;
		return heap_text_take_stack(reader->stacks, at, &reader->depth, err);
	}
	/* Versions after 5.3 may describe single blocks and the use of slabs. The sums include those blocks.
	 */
	if (string_starts(at, "f: ") || string_starts(at, "frag_util: "))
		return 0;
	return import_take(&at, "t", 10, &thread) && import_skip(&at, ":") &&
			       heap_text_take_amounts(&at, &unused)
		       ? 0
		       : error_set(err, "expected '@ ADDRESS...' or the amounts of a thread");
}

static int parse_profile(struct import *import, struct gperftools_stacks *stacks, struct error *err)
{
	struct jemalloc_reader reader = { .import = import, .stacks = stacks };

	if (heap_text_parse(import, stacks, parse_line, &reader, err) < 0)
		return -1;
	return reader.expected == EXPECT_STACK ? 0 : error_set(err, "truncated: a line 't*:' is missing");
}

static int read_jemalloc(struct import *import, struct error *err)
{
	return gperftools_import(parse_profile, import, err);
}

const struct input_format jemalloc_heap_input_format = { .name = "a heap profile of jemalloc",
							 .recognises = recognises,
							 .import = read_jemalloc };
