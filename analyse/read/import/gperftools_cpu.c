/* gperftools_cpu.c - reads the CPU profiles of gperftools. They consist of machine words: a header, samples
 * of the form COUNT DEPTH ADDRESS..., and a trailer. The text of /proc/self/maps may follow. */
#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/read/import/gperftools.h"

/* Returns the bytes in a word, or 0 if this is no CPU profile. The header consists of the words 0, 3, 0, the
 * period in microseconds, and 0. */
static size_t word_width(const char *bytes, size_t size)
{
	static const char wide[24] = { [8] = 3 }, narrow[12] = { [4] = 3 };

	if (size >= sizeof(wide) && !memcmp(bytes, wide, sizeof(wide)))
		return 8;
	return size >= sizeof(narrow) && !memcmp(bytes, narrow, sizeof(narrow)) ? 4 : 0;
}

static bool recognises(const struct input_start *start)
{
	return word_width(start->bytes, start->size) != 0;
}

/* Returns 1 for a sample, -1 for a failure, and 0 for the trailer, which has a count of 0 and the one address
 * 0. */
static int parse_sample(struct import *import, struct gperftools_stacks *stacks, size_t width,
			uint64_t period_ns, struct error *err)
{
	struct gperftools_sample sample = { 0 };
	uint64_t depth, address = 0;

	if (!import_word(import, width, sample.counts) || !import_word(import, width, &depth))
		return error_set(err, "truncated: the samples have no end");
	if (depth > PROFILE_MAX_DEPTH)
		return profile_refuse_depth(err);
	if (__builtin_mul_overflow(sample.counts[0], period_ns, sample.values))
		return error_set(err, "a count is too large");
	for (; sample.depth < depth; sample.depth++) {
		if (!import_word(import, width, &address))
			return error_set(err, "truncated: the samples have no end");
		*array_push(&stacks->addresses) = address;
	}
	if (!sample.counts[0] && depth == 1 && !address)
		return 0;
	*array_push(&stacks->samples) = sample;
	return 1;
}

static int parse_profile(struct import *import, struct gperftools_stacks *stacks, struct error *err)
{
	size_t width = word_width((const char *)import->data, import->size);
	uint64_t period_us, padding;
	int rc;

	import->position = 3 * width;
	if (!import_word(import, width, &period_us) || !import_word(import, width, &padding) || !period_us ||
	    period_us > UINT32_MAX)
		return error_set(err, "the header is cut short, or has no valid period");
	struct counter counter = IMPORT_CPU_TIME;
	counter.period = (int64_t)period_us * 1000;
	if (import_counter(import, counter, stacks->counters, err) < 0)
		return -1;
	stacks->counter_count = 1;
	stacks->is_cpu = true;
	while ((rc = parse_sample(import, stacks, width, (uint64_t)counter.period, err)) > 0)
		continue;
	if (rc < 0)
		return -1;
	stacks->may_lack_libraries = true;
	char *maps = xstrndup((const char *)import->data + import->position, import->size - import->position);
	for (char *rest = maps, *line; (line = strsep(&rest, "\r\n"));)
		address_map_read_line(&stacks->map, import, line);
	free(maps);
	return 0;
}

static int read_cpu(struct import *import, struct error *err)
{
	return gperftools_import(parse_profile, import, err);
}

const struct input_format gperftools_cpu_input_format = {
	.name = "a CPU profile of gperftools", .recognises = recognises, .import = read_cpu, .is_binary = true
};
