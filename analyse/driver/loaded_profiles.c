#include "analyse/driver/loaded_profiles.h"

#include "analyse/load/inputs.h"
#include "analyse/symbols/embed.h"
#include "analyse/transform/member_costs.h"

/* Whether the sum of many ranks' trees, with each rank's flat profile, is all that the request needs. */
static bool may_sum_ranks(const struct request *request)
{
	unsigned traits = request->format->traits;
	struct view_spec spec = request_view_spec(request);

	if (selection_exists(&request->selection) || (traits & (FORMAT_PROMPT | FORMAT_REGIONS)) ||
	    request->format->write == pprof_write)
		return false;
	if (traits & FORMAT_BALANCE)
		return member_costs_fits_table(&spec);
	return request_is_whole(request) ? !request->ranks.ranges.count
					 : !request_tells_processes_apart(request);
}

/* Says what to keep of the run or, if `whole` is false, of the baseline too. */
static void choose_parts(const struct request *request, bool whole, struct input_options *options)
{
	unsigned traits = request->format->traits;
	struct read_options *read = &options->read;

	read->chosen_only = !whole && !(traits & FORMAT_ALL_COUNTERS);
	read->drop_labels = read->chosen_only && !keys_need_labels(&request->keys) &&
			    !selection_needs_labels(&request->selection) && !(traits & FORMAT_BALANCE) &&
			    !(read->ranks && request->format->write == flat_write);
	options->sums_ranks = !read->drop_labels && may_sum_ranks(request);
	options->symbols.lines =
		whole || request->inlines || (traits & (FORMAT_LEAKS | FORMAT_LINES | FORMAT_PROMPT)) ||
		keys_need_lines(&request->keys) || selection_needs_lines(&request->selection);
}

int loaded_profiles_read(struct loaded_profiles *loaded, const struct request *request,
			 struct strings *strings, struct error *err)
{
	struct input_options options = {
		.read = { .counter = request->counter,
			  .binary = request->binary,
			  .salvage = request->salvage,
			  .use_peak = request->use_peak,
			  .filter = request->filter,
			  .ranks = request->ranks.ranges.count ? &request->ranks : NULL },
		.symbols = { .use_identified = !request->igprof || request->trust_files,
			     .use_unidentified = request->trust_files,
			     .real_paths = request->igprof,
			     .plain_names = request->igprof,
			     .folders = { request->symbol_folders.items, request->symbol_folders.count, 0 } },
		.output = request->output,
		.jobs = request->jobs,
	};
	struct read_options *read = &options.read;
	uint32_t column;

	profile_init(&loaded->run, strings);
	profile_init(&loaded->baseline, strings);
	choose_parts(request, request_is_whole(request), &options);
	read->holdings = !read->counter && (request->format->traits & FORMAT_LEAKS);
	if (inputs_load(&loaded->run, request->inputs.items, request->inputs.count, &options, &column, err) <
	    0)
		return -1;
	if (request->source)
		embed_sources(&loaded->run);
	read->counter =
		request_counter(request, &loaded->run) ?: loaded->run.columns.items[column].counter.name;
	read->holdings = false;
	if (!request->igprof && line_filter_exists(&request->filter))
		profile_warn(&loaded->run, "Stacks outside the given minimum or maximum are left out of %s.",
			     read->counter);
	if (!request->baseline)
		return 0;
	read->filter = (struct line_filter){ 0 };
	choose_parts(request, false, &options);
	return inputs_load(&loaded->baseline, &request->baseline, 1, &options, &column, err);
}

void loaded_profiles_free(struct loaded_profiles *loaded)
{
	profile_free(&loaded->baseline);
	profile_free(&loaded->run);
}
