/* loaded_profiles.c - reads the run and the baseline that a request names, for any number of reports. */
#include "analyse/driver/analysis.h"

#include <strings.h>

#include "analyse/load/inputs.h"
#include "analyse/overview/job.h"
#include "analyse/symbols/source_text.h"
#include "analyse/transform/member_costs.h"

/* Whether the request can be answered from the sum of the ranks' trees, together with each rank's flat
 * profile. */
static bool may_sum_ranks(const struct request *request)
{
	struct view_spec spec = request_view_spec(request);

	if (selection_exists(&request->selection) || request->native ||
	    request->format->ranks == RANKS_SEPARATE)
		return false;
	if (request->format->ranks == RANKS_COMPARED)
		return request->format->data == DATA_JOB || member_costs_fits_table(&spec);
	return request_is_whole(request) ? !request->ranks.ranges.count
					 : !request_tells_processes_apart(request);
}

/* Sets the options that say what to keep of a profile. `whole` keeps all of it, which a baseline never needs.
 */
static void choose_what_to_keep(const struct request *request, bool whole, struct input_options *options)
{
	static const char *const entries[] = { COUNTER_OPENMP_ENTRIES, NULL };
	const struct format *format = request->format;
	struct read_options *read = &options->read;

	read->chosen_only = !whole && format->data != DATA_ALL_COUNTERS && format->data != DATA_REGIONS &&
			    format->data != DATA_TIMED_COUNTER;
	read->also_kept = format->data == DATA_JOB ? job_counters : format->knows_constructs ? entries : NULL;
	options->symbols.lines_of_constructs = format->knows_constructs;
	read->drop_labels = read->chosen_only && !format_counter(format) &&
			    !keys_need_labels(&request->keys) &&
			    !selection_needs_labels(&request->selection) && format->ranks != RANKS_COMPARED &&
			    !(read->ranks && format->ranks == RANKS_SUMMED_OR_FLAT);
	read->drop_thread_stacks =
		!(format->keeps_threads && !request->options.igprof) &&
		(!request->counter || strcasecmp(request->counter, COUNTER_THREAD_STACKS) != 0);
	options->sums_ranks = !read->drop_labels && may_sum_ranks(request);
	options->symbols.lines = whole || request->inlines || format_needs_lines(format) ||
				 format->is_interactive || format->data == DATA_THREAD_STACKS ||
				 keys_need_lines(&request->keys) ||
				 selection_needs_lines(&request->selection);
}

int loaded_profiles_read(struct loaded_profiles *loaded, const struct request *request,
			 struct strings *strings, struct error *err)
{
	const struct format *format = request->format;
	struct input_options options = {
		.read = { .counter = format->data == DATA_REGIONS ? NULL : format_counter(format) ?: request->counter,
			  .has_range = request_has_range(request),
			  .binary = request->binary,
			  .salvage = request->salvage,
			  .use_peak = request->use_peak,
			  .filter = request->filter,
			  .ranks = request->ranks.ranges.count ? &request->ranks : NULL },
		.symbols = { .use_identified = !request->options.igprof || request->trust_files,
			     .use_unidentified = request->trust_files,
			     .real_paths = request->options.igprof,
			     .plain_names = request->options.igprof,
			     .folders = { request->symbol_folders.items, request->symbol_folders.count, 0 } },
		.output = request->output,
		.jobs = request->jobs,
		.times = format->data != DATA_WHOLE_PROFILE || request_is_whole(request) ? format->times
											 : TIMES_UNUSED,
		.needs_axis = format->data == DATA_TIMED_COUNTER,
		.wants_thread_stacks = format->data == DATA_THREAD_STACKS,
		.from = request->from,
		.to = request->to,
		.is_partial = request->is_partial,
		.as_igprof = request->options.igprof,
		.is_compared = request->baseline != NULL,
		.tells_runs_apart = request->fail_above.is_set,
	};
	struct read_options *read = &options.read;
	struct input_findings *found = loaded->findings;

	profile_init(&loaded->run, strings);
	profile_init(&loaded->baseline, strings);
	choose_what_to_keep(request, request_is_whole(request), &options);
	read->holdings = !read->counter && request->format->data == DATA_LIVE_COUNTER;
	if (inputs_load(&loaded->run, request->inputs.items, request->inputs.count, &options,
			&found[SIDE_RUN], err) < 0)
		return -1;
	if (request->source)
		embed_sources(&loaded->run);
	read->counter = request_counter(request, &loaded->run)
				?: loaded->run.columns.items[found[SIDE_RUN].column].counter.name;
	read->holdings = false;
	if (!request->options.igprof && line_filter_exists(&request->filter))
		profile_warn(&loaded->run, "Stacks outside the given minimum or maximum are left out of %s.",
			     read->counter);
	if (!request->baseline)
		return 0;
	read->filter = (struct line_filter){ 0 };
	options.times = TIMES_UNUSED;
	choose_what_to_keep(request, false, &options);
	return inputs_load(&loaded->baseline, request->baselines.items, request->baselines.count, &options,
			   &found[SIDE_BASELINE], err);
}

void loaded_profiles_free(struct loaded_profiles *loaded)
{
	profile_free(&loaded->baseline);
	profile_free(&loaded->run);
}
