#include "analyse/driver/loaded_profiles.h"

#include "analyse/load/inputs.h"
#include "analyse/symbols/embed.h"
#include "analyse/transform/member_costs.h"

/* Whether the sum of many ranks' trees, with each rank's flat profile, is all that the request needs. */
static bool may_sum_ranks(const struct request *request)
{
	unsigned traits = request->format->traits;
	struct recipe recipe = request_recipe(request);

	if (selection_exists(&request->selection) || (traits & (FORMAT_PROMPT | FORMAT_REGIONS)) ||
	    request->format->write == pprof_write)
		return false;
	if (traits & FORMAT_BALANCE)
		return balance_fits_table(&recipe);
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

int subject_load(struct subject *subject, const struct request *request, struct strings *strings,
		 struct error *err)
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

	profile_init(&subject->run, strings);
	profile_init(&subject->baseline, strings);
	choose_parts(request, request_is_whole(request), &options);
	read->holdings = !read->counter && (request->format->traits & FORMAT_LEAKS);
	if (inputs_load(&subject->run, request->inputs.items, request->inputs.count, &options, &column, err) <
	    0)
		return -1;
	if (request->source)
		embed_sources(&subject->run);
	read->counter =
		request_counter(request, &subject->run) ?: subject->run.columns.items[column].counter.name;
	read->holdings = false;
	if (!request->igprof && line_filter_exists(&request->filter))
		profile_warn(&subject->run,
			     strings_format(strings,
					    "Stacks outside the given minimum or maximum are left out of %s.",
					    read->counter),
			     false);
	if (!request->baseline)
		return 0;
	read->filter = (struct line_filter){ 0 };
	choose_parts(request, false, &options);
	return inputs_load(&subject->baseline, &request->baseline, 1, &options, &column, err);
}

void subject_free(struct subject *subject)
{
	profile_free(&subject->baseline);
	profile_free(&subject->run);
}
