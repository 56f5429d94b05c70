#include "analyse/read/import/heap_text.h"

#include <math.h>
#include <strings.h>

int heap_text_parse(struct import *import, struct gperftools_stacks *stacks,
		    int (*parse_line)(void *context, const char *line, struct error *err), void *context,
		    struct error *err)
{
	bool is_in_list = false;
	char *line;
	int rc;

	import->profile->imported_heaps++;
	while ((rc = import_next_line(import, &line, err)) > 0) {
		if (is_in_list)
			address_map_read_line(&stacks->map, import, line);
		else if (!strcasecmp(line, "MAPPED_LIBRARIES:") || !strcasecmp(line, "--- Memory map: ---"))
			is_in_list = true;
		else if (parse_line(context, line, err) < 0)
			return -1;
	}
	return rc;
}

bool heap_text_take_amounts(const char **at, struct gperftools_sample *sample)
{
	return import_take(at, "", 10, &sample->counts[HEAP_LIVE]) &&
	       import_take(at, ":", 10, &sample->values[HEAP_LIVE]) &&
	       import_take(at, "[", 10, &sample->counts[HEAP_ALLOCATED]) &&
	       import_take(at, ":", 10, &sample->values[HEAP_ALLOCATED]) && import_skip(at, "]");
}

int heap_text_take_stack(struct gperftools_stacks *stacks, const char *at, uint32_t *depth, struct error *err)
{
	for (*depth = 0; *at;) {
		uint64_t address = 0;

		/* Some unwinders end a stack with a null address, which printf() spells in these ways. */
		if (!(import_skip(&at, "0x") ? digits_take(&at, 16, &address)
					     : import_skip(&at, "(nil)") || import_skip(&at, "0")) ||
		    (*at && *at != ' ' && *at != '\t'))
			return error_set(err, "'%.40s' is not an address", at);
		if (!address)
			continue;
		if (++*depth > PROFILE_MAX_DEPTH)
			return profile_refuse_depth(err);
		*array_push(&stacks->addresses) = address;
	}
	return 0;
}

int heap_text_counter(struct import *import, struct gperftools_stacks *stacks, const char *name,
		      uint64_t interval, struct error *err)
{
	if (interval > PROFILE_MAX_TOTAL)
		return error_set(err, "the sampling interval is too large");
	struct counter counter = { .name = name,
				   .unit = UNIT_BYTES,
				   .method = interval ? METHOD_SAMPLED : METHOD_EXACT,
				   .interval = interval > 1 ? (int64_t)interval : 0 };
	if (import_counter(import, counter, &stacks->counters[stacks->counter_count], err) < 0)
		return -1;
	stacks->counter_count++;
	return 0;
}

/* With one sample per `interval` bytes on average, a block of n bytes is sampled with a chance of
 * 1 - exp(-n / interval). */
void heap_text_scale_up(struct gperftools_sample *sample, uint64_t interval, double (*to_whole)(double))
{
	for (unsigned i = 0; interval && i < GPERFTOOLS_MAX_COUNTERS; i++)
		if (sample->counts[i] && sample->values[i]) {
			double blocks = (double)sample->counts[i], bytes = (double)sample->values[i];
			double chance = -expm1(-bytes / blocks / (double)interval);

			sample->counts[i] = (uint64_t)fmin(to_whole(blocks / chance), 0x1p63);
			sample->values[i] = (uint64_t)fmin(to_whole(bytes / chance), 0x1p63);
		}
}
