#include "analyse/driver/request.h"

#include "analyse/driver/format.h"
#include "analyse/model/times.h"

void request_free(struct request *request)
{
	array_free(&request->inputs);
	array_free(&request->baselines);
	array_free(&request->symbol_folders);
	array_free(&request->suppression_files);
	rank_set_free(&request->ranks);
	merge_rules_free(&request->merge);
}

/* Whether SCRIPT_TIME is a better default than REGION_TIME: the script has marked no region, or the report
 * shows source lines, which regions lack. */
static bool prefers_script(const struct request *request, const struct profile *run)
{
	return profile_find_counter(run, COUNTER_REGION_TIME) == 0 &&
	       profile_find_counter(run, COUNTER_SCRIPT_TIME) != NO_INDEX &&
	       !line_filter_exists(&request->filter) &&
	       (!run->columns.items[0].total.count || request->format->shows_source);
}

const char *request_counter(const struct request *request, const struct profile *run)
{
	static const char *const held[] = { "MEM_LIVE", "FD_LIVE", "MMAP_LIVE" };

	if (format_counter(request->format))
		return format_counter(request->format);
	for (uint32_t i = 0;
	     request->format->data == DATA_TIMED_COUNTER && !request->counter && i < run->columns.count; i++)
		if (times_cover(run, &run->columns.items[i]))
			return run->columns.items[i].counter.name;
	if (request->counter || request->format->data != DATA_LIVE_COUNTER)
		return request->counter ?: prefers_script(request, run) ? COUNTER_SCRIPT_TIME : NULL;
	for (size_t i = 0; i < LENGTH(held); i++)
		if (profile_find_counter(run, held[i]) != NO_INDEX)
			return held[i];
	return held[0];
}

bool request_is_whole(const struct request *request)
{
	const struct format *format = request->format;

	return format->data == DATA_WHOLE_PROFILE && (!request->options.igprof || format->view == VIEW_NONE);
}

struct view_spec request_view_spec(const struct request *request)
{
	const struct format *format = request->format;

	return (struct view_spec){
		.options = { .igprof = request->options.igprof,
			     .no_filter = request->options.no_filter,
			     .inlines = request->inlines,
			     .by_line = format->view == VIEW_LINES,
			     .use_peak = request->use_peak,
			     .keys = request->keys },
		.merge = request->merge,
		.style = !request->options.igprof ? NAMES_READABLE
			 : request->demangle      ? NAMES_CXXFILT
						  : NAMES_MANGLED,
		.split_recursion =
			request->split_recursion || (request->options.igprof && !format_needs_lines(format)),
		.as_rows = format->view == VIEW_ROWS,
		.picks_stacks = request->selection.patterns[FILTER_FOCUS] ||
				request->selection.patterns[FILTER_IGNORE],
		.hides_frames = request->selection.patterns[FILTER_HIDE],
	};
}

bool request_tells_processes_apart(const struct request *request)
{
	const struct view_spec spec = request_view_spec(request);

	if (view_spec_fits_rank_totals(&spec) && !request->options.calls && !request_has_range(request) &&
	    !line_filter_exists(&request->filter))
		return false;
	return keys_have(&request->keys, KEY_RANK) || keys_have(&request->keys, KEY_PROCESS) ||
	       keys_have(&request->keys, KEY_HOST);
}
