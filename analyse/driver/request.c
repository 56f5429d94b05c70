#include "analyse/driver/request.h"

void request_free(struct request *request)
{
	array_free(&request->inputs);
	array_free(&request->symbol_folders);
	array_free(&request->suppression_files);
	rank_set_free(&request->ranks);
	merge_rules_free(&request->merge);
}

/* A script's regions have no lines, and it may have marked none. */
static bool prefers_script(const struct request *request, const struct profile *run)
{
	return profile_find_counter(run, COUNTER_REGION_TIME) == 0 &&
	       profile_find_counter(run, COUNTER_SCRIPT_TIME) != NO_INDEX &&
	       !line_filter_exists(&request->filter) &&
	       (!run->columns.items[0].total.count || (request->format->traits & FORMAT_TAKES_PATTERN));
}

const char *request_counter(const struct request *request, const struct profile *run)
{
	static const char *const held[] = { "MEM_LIVE", "FD_LIVE", "MMAP_LIVE" };

	if (request->format->traits & FORMAT_REGIONS)
		return COUNTER_REGION_TIME;
	if (request->counter || !(request->format->traits & FORMAT_LEAKS))
		return request->counter ?: prefers_script(request, run) ? COUNTER_SCRIPT_TIME : NULL;
	for (size_t i = 0; i < LENGTH(held); i++)
		if (profile_find_counter(run, held[i]) != NO_INDEX)
			return held[i];
	return held[0];
}

bool request_is_whole(const struct request *request)
{
	unsigned traits = request->format->traits;

	return (traits & FORMAT_WHOLE_PROFILE) && (!request->igprof || (traits & FORMAT_NO_VIEW));
}

struct view_spec request_view_spec(const struct request *request)
{
	unsigned traits = request->format->traits;

	return (struct view_spec){
		.options = { .igprof = request->igprof,
			     .no_filter = request->no_filter,
			     .inlines = request->inlines,
			     .by_line = traits & FORMAT_LEAKS,
			     .use_peak = request->use_peak,
			     .keys = request->keys },
		.merge = request->merge,
		.style = !request->igprof    ? NAMES_READABLE
			 : request->demangle ? NAMES_CXXFILT
					     : NAMES_MANGLED,
		.split_recursion = request->split_recursion ||
				   (request->igprof && !(traits & (FORMAT_LEAKS | FORMAT_LINES))),
		.as_rows = traits & FORMAT_ROWS,
	};
}

bool request_tells_processes_apart(const struct request *request)
{
	return keys_have(&request->keys, KEY_RANK) || keys_have(&request->keys, KEY_PROCESS);
}
