/* gperftools.c - its CPU profiles, which are machine words, and its heap profiles, which are text.
 * Both hold bare addresses and end with a copy of /proc/self/maps, so stacks wait until that has been read.
 */
#include <math.h>
#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/read/import/import.h"

#define HEAP_MAGIC "heap profile:"

enum { MAX_COUNTERS = 2 };

struct mapping {
	uint64_t start, end, base; /* the base is where its object starts */
	uint32_t object;
};

struct stack_sample {
	uint64_t counts[MAX_COUNTERS], values[MAX_COUNTERS];
	uint32_t depth;
};

struct pending {
	ARRAY(struct stack_sample) samples;
	ARRAY(uint64_t) addresses; /* of all records, innermost first */
	ARRAY(struct mapping) mappings;
	uint32_t counters[MAX_COUNTERS], counter_count;
	bool is_interrupted; /* the innermost address is no return address */
};

static bool skip(const char **at, const char *text)
{
	*at += strspn(*at, " \t");
	if (strncasecmp(*at, text, strlen(text)) != 0)
		return false;
	*at += strlen(text);
	return true;
}

static bool take(const char **at, const char *prefix, unsigned base, uint64_t *number)
{
	return skip(at, prefix) && skip(at, "") && digits_take(at, base, number);
}

/* "START-END MODE OFFSET DEVICE INODE PATH". Other lines, and memory without a file, are of no use. */
static void read_mapping(struct import *import, struct pending *pending, const char *at)
{
	struct mapping mapping;
	uint64_t offset, unused;

	if (!take(&at, "", 16, &mapping.start) || !take(&at, "-", 16, &mapping.end) || !skip(&at, ""))
		return;
	at += strcspn(at, " ");
	if (!take(&at, "", 16, &offset) || !take(&at, "", 16, &unused) || !take(&at, ":", 16, &unused) ||
	    !take(&at, "", 10, &unused) || !skip(&at, "") || !*at)
		return;
	const struct mapping *last =
		pending->mappings.count ? &pending->mappings.items[pending->mappings.count - 1] : NULL;
	mapping.object = import_object(import, at);
	/* Segments may share their first page, so an offset of 0 does not show that an object starts. */
	mapping.base = last && last->object == mapping.object ? last->base : mapping.start - offset;
	*array_push(&pending->mappings) = mapping;
}

static int compare_mappings(const void *left, const void *right, void *unused)
{
	(void)unused;
	return COMPARE(((const struct mapping *)left)->start, ((const struct mapping *)right)->start);
}

static uint32_t frame_at(struct import *import, const struct pending *pending, uint64_t address)
{
	uint32_t below = COUNT_UP_TO(pending->mappings.items, pending->mappings.count, start, address);
	const struct mapping *mapping = below && address < pending->mappings.items[below - 1].end
						? &pending->mappings.items[below - 1]
						: NULL;
	struct frame frame = import_frame(import, NULL, mapping ? mapping->object : 0,
					  address - (mapping ? mapping->base : 0));

	frame.resolved = !mapping;
	return profile_frame(import->profile, &frame);
}

static int add_records(struct import *import, struct pending *pending, struct error *err)
{
	struct process process;
	uint32_t next = 0, node;

	record_clear(&process, process_fields);
	if (pending->mappings.count)
		process.program = strings_intern(
			import->profile->strings,
			path_base(import->profile->objects.items[pending->mappings.items[0].object].path));
	sort(pending->mappings.items, pending->mappings.count, sizeof(struct mapping), compare_mappings,
	     NULL);
	import->profile->has_bare_addresses = true;
	int rc = import_labels(import, &process, NULL, err);
	for (uint32_t i = 0; rc == 0 && i < pending->samples.count; i++) {
		const struct stack_sample *sample = &pending->samples.items[i];

		for (uint32_t level = 0; level < sample->depth; level++, next++) {
			uint64_t address = pending->addresses.items[next];

			/* Some unwinders give the interrupted address twice. */
			if (!pending->is_interrupted || level != 1 ||
			    address != pending->addresses.items[next - 1])
				*array_push(&import->stack) = frame_at(
					import, pending, address - (level || !pending->is_interrupted));
		}
		rc = import_node(import, &node, err);
		for (uint32_t k = 0; rc == 0 && k < pending->counter_count; k++)
			rc = import_add(import, pending->counters[k], node, sample->counts[k],
					sample->values[k], err);
	}
	return rc;
}

/* What was read before a fault is added too, for --salvage. */
static int read_with(int (*gather)(struct import *, struct pending *, struct error *), struct import *import,
		     struct error *err)
{
	struct pending pending = { 0 };
	struct error later;
	int rc = gather(import, &pending, err);

	if (add_records(import, &pending, rc < 0 ? &later : err) < 0)
		rc = -1;
	array_free(&pending.samples);
	array_free(&pending.addresses);
	array_free(&pending.mappings);
	return rc;
}

/* The header is the words 0, 3, 0, the period in microseconds, and 0. */
static size_t word_width(const char *bytes, size_t size)
{
	static const char wide[24] = { [8] = 3 }, narrow[12] = { [4] = 3 };

	if (size >= sizeof(wide) && !memcmp(bytes, wide, sizeof(wide)))
		return 8;
	return size >= sizeof(narrow) && !memcmp(bytes, narrow, sizeof(narrow)) ? 4 : 0;
}

static bool recognises_cpu(const struct start *start)
{
	return word_width(start->bytes, start->size) != 0;
}

/* Returns 1 for a record, and 0 for the trailer, which has no samples and the one address 0. */
static int gather_samples(struct import *import, struct pending *pending, size_t width, uint64_t period_ns,
			  struct error *err)
{
	struct stack_sample sample = { 0 };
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
		*array_push(&pending->addresses) = address;
	}
	if (!sample.counts[0] && depth == 1 && !address)
		return 0;
	*array_push(&pending->samples) = sample;
	return 1;
}

static int gather_cpu(struct import *import, struct pending *pending, struct error *err)
{
	size_t width = word_width((const char *)import->data, import->size);
	uint64_t period_us, padding;
	int rc;

	import->position = 3 * width;
	if (!import_word(import, width, &period_us) || !import_word(import, width, &padding) || !period_us ||
	    period_us > UINT32_MAX)
		return error_set(err, "the header is cut short, or has no valid period");
	struct counter counter = { .name = "PERF_TICKS",
				   .unit = UNIT_NANOSECONDS,
				   .period = (int64_t)period_us * 1000,
				   .method = METHOD_SAMPLED };
	if (import_counter(import, counter, pending->counters, err) < 0)
		return -1;
	pending->counter_count = 1;
	pending->is_interrupted = true;
	while ((rc = gather_samples(import, pending, width, (uint64_t)counter.period, err)) > 0)
		continue;
	if (rc < 0)
		return -1;
	char *maps = xstrndup((const char *)import->data + import->position, import->size - import->position);
	for (char *rest = maps, *line; (line = strsep(&rest, "\r\n"));)
		read_mapping(import, pending, line);
	free(maps);
	return pending->mappings.count ? 0 : error_set(err, "truncated: the list of libraries is missing");
}

static int read_cpu(struct import *import, struct error *err)
{
	return read_with(gather_cpu, import, err);
}

static bool recognises_heap(const struct start *start)
{
	return !strncasecmp(start->line, HEAP_MAGIC, strlen(HEAP_MAGIC));
}

/* "LIVE: BYTES [TOTAL: BYTES] @" */
static bool take_amounts(const char **at, struct stack_sample *sample)
{
	return take(at, "", 10, &sample->counts[0]) && take(at, ":", 10, &sample->values[0]) &&
	       take(at, "[", 10, &sample->counts[1]) && take(at, ":", 10, &sample->values[1]) &&
	       skip(at, "]") && skip(at, "@");
}

/* Sampling once in `interval` bytes catches a block of n bytes with a chance of 1 - exp(-n / interval). */
static void scale_up(struct stack_sample *sample, uint64_t interval)
{
	for (unsigned i = 0; interval && i < MAX_COUNTERS; i++)
		if (sample->counts[i] && sample->values[i]) {
			double chance = -expm1(-(double)sample->values[i] / (double)sample->counts[i] /
					       (double)interval);

			sample->counts[i] = (uint64_t)fmin((double)sample->counts[i] / chance, 0x1p63);
			sample->values[i] = (uint64_t)fmin((double)sample->values[i] / chance, 0x1p63);
		}
}

static int gather_heap_header(struct import *import, struct pending *pending, const char *at,
			      uint64_t *interval, struct error *err)
{
	static const char *const names[MAX_COUNTERS] = { "MEM_LIVE", "MEM_TOTAL" };
	struct stack_sample totals;

	if (!skip(&at, HEAP_MAGIC) || !take_amounts(&at, &totals))
		return error_set(err, "the header lacks its totals");
	bool is_sampled = take(&at, "heap_v2/", 10, interval);
	if (is_sampled ? *interval > PROFILE_MAX_TOTAL : !skip(&at, "heapprofile")) {
		import->is_refusal = true;
		return error_set(err, "only the kinds heapprofile and heap_v2 are known, not '%.40s'", at);
	}
	/* They have no pid, so the snapshots of one process cannot be told from several processes. */
	if (import->profile->has_bare_addresses &&
	    profile_find_counter(import->profile, names[0]) != NO_INDEX)
		profile_warn(import->profile, "Heap profiles of gperftools are added up, which is wrong for "
					      "those of one process: "
					      "name only its latest, or compare two with -b.");
	/* A sampled profile repeats what is live where the totals would be. */
	for (; pending->counter_count < (is_sampled ? 1 : MAX_COUNTERS); pending->counter_count++) {
		struct counter counter = { .name = names[pending->counter_count],
					   .unit = UNIT_BYTES,
					   .method = is_sampled ? METHOD_SAMPLED : METHOD_EXACT,
					   .interval = (int64_t)*interval };

		if (import_counter(import, counter, &pending->counters[pending->counter_count], err) < 0)
			return -1;
	}
	return 0;
}

static int gather_blocks(struct pending *pending, const char *at, uint64_t interval, struct error *err)
{
	struct stack_sample sample = { 0 };

	if (!take_amounts(&at, &sample))
		return error_set(err, "expected 'BLOCKS: BYTES [BLOCKS: BYTES] @ ADDRESS...'");
	for (uint64_t address; *at; sample.depth++) {
		if (!take(&at, "0x", 16, &address))
			return error_set(err, "'%.40s' is not an address", at);
		if (sample.depth == PROFILE_MAX_DEPTH)
			return profile_refuse_depth(err);
		*array_push(&pending->addresses) = address;
	}
	scale_up(&sample, interval);
	*array_push(&pending->samples) = sample;
	return 0;
}

static int gather_heap(struct import *import, struct pending *pending, struct error *err)
{
	bool in_maps = false;
	uint64_t interval = 0;
	char *line;
	int rc;

	while ((rc = lines_next(import->lines, &line, err)) > 0) {
		if (in_maps)
			read_mapping(import, pending, line);
		else if (!strcasecmp(line, "MAPPED_LIBRARIES:"))
			in_maps = true;
		else if (*line != '#' && (pending->counter_count ? gather_blocks(pending, line, interval, err)
								 : gather_heap_header(import, pending, line,
										      &interval, err)) < 0)
			return -1;
	}
	return rc < 0 || pending->mappings.count
		       ? rc
		       : error_set(err, "truncated: the list of libraries is missing");
}

static int read_heap(struct import *import, struct error *err)
{
	return read_with(gather_heap, import, err);
}

const struct importer gperftools_cpu_importer = { "a CPU profile of gperftools", true, recognises_cpu,
						  read_cpu };
const struct importer gperftools_heap_importer = { "a heap profile of gperftools", false, recognises_heap,
						   read_heap };
