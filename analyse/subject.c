#include "analyse/subject.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/base/progress.h"
#include "analyse/destination.h"
#include "analyse/gate.h"
#include "analyse/inputs.h"
#include "analyse/report/regions.h"
#include "analyse/symbols/embed.h"
#include "analyse/transform/balance.h"

/* A script's regions have no lines, and it may have marked none. */
static bool prefers_script(const struct request *request, const struct profile *run)
{
	return profile_find_counter(run, COUNTER_REGION_TIME) == 0 &&
	       profile_find_counter(run, COUNTER_SCRIPT_TIME) != NO_INDEX &&
	       !line_filter_exists(&request->filter) &&
	       (!run->columns.items[0].total.count || (request->format->traits & FORMAT_TAKES_PATTERN));
}

/* NULL stands for the default. */
static const char *counter_asked(const struct request *request, const struct profile *run)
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

static bool is_whole(const struct request *request)
{
	unsigned traits = request->format->traits;

	return (traits & FORMAT_WHOLE_PROFILE) && (!request->igprof || (traits & FORMAT_NO_VIEW));
}

static struct recipe recipe_of(const struct request *request)
{
	unsigned traits = request->format->traits;

	return (struct recipe){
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

static bool tells_processes_apart(const struct request *request)
{
	return keys_have(&request->keys, KEY_RANK) || keys_have(&request->keys, KEY_PROCESS);
}

/* Whether the sum of many ranks' trees, with each rank's flat profile, is all that the request needs. */
static bool may_sum_ranks(const struct request *request)
{
	unsigned traits = request->format->traits;
	struct recipe recipe = recipe_of(request);

	if (selection_exists(&request->selection) || (traits & (FORMAT_PROMPT | FORMAT_REGIONS)) ||
	    request->format->write == pprof_write)
		return false;
	if (traits & FORMAT_BALANCE)
		return balance_fits_table(&recipe);
	return is_whole(request) ? !request->ranks.ranges.count : !tells_processes_apart(request);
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
	choose_parts(request, is_whole(request), &options);
	read->holdings = !read->counter && (request->format->traits & FORMAT_LEAKS);
	if (inputs_load(&subject->run, request->inputs.items, request->inputs.count, &options, &column, err) <
	    0)
		return -1;
	if (request->source)
		embed_sources(&subject->run);
	read->counter =
		counter_asked(request, &subject->run) ?: subject->run.columns.items[column].counter.name;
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

/* One report in the making. */
struct job {
	const struct request *request;
	struct notes *notes;
	struct profile parts[SIDES];
	uint32_t columns[SIDES];
	struct recipe recipe;
	struct view view;
	struct report_options options;
};

static int find_counter(struct job *job, struct error *err)
{
	const struct request *request = job->request;
	const struct profile *run = job->recipe.run, *baseline = job->recipe.baseline;

	if ((request->format->traits & FORMAT_REGIONS) &&
	    profile_find_counter(run, counter_asked(request, run)) == NO_INDEX)
		return error_set(err, "the inputs hold no regions; record them with ipp --regions");
	if (inputs_find_counter(run, request->inputs.count == 1 ? request->inputs.items[0] : "the inputs",
				counter_asked(request, run), &job->columns[SIDE_RUN], err) < 0)
		return -1;
	const struct counter *counter = &run->columns.items[job->columns[SIDE_RUN]].counter;
	job->recipe.counter = counter->name;
	if ((request->format->traits & FORMAT_LEAKS) &&
	    (!string_ends(counter->name, "_LIVE") || counter->combine != COMBINE_SUM))
		return error_set(err,
				 "--leaks needs a counter of what is still held, such as MEM_LIVE, not %s",
				 counter->name);
	if (!baseline)
		return 0;
	if (inputs_find_counter(baseline, request->baseline, counter->name, &job->columns[SIDE_BASELINE],
				err) < 0)
		return -1;
	const struct counter *old = &baseline->columns.items[job->columns[SIDE_BASELINE]].counter;
	if (old->unit != counter->unit || old->combine != counter->combine)
		return error_set(err, "%s: its counter %s measures something else", request->baseline,
				 old->name);
	return 0;
}

/* Refuses what the sum of many ranks' trees cannot answer. A balance does that by itself. */
static int check_summed(const struct job *job, const struct profile *profile, struct error *err)
{
	const struct request *request = job->request;
	const struct format *format = request->format;
	bool is_filtered = selection_exists(&request->selection);

	if (!profile || !profile->summed_ranks.ranges.count || format->write == imbalance_write)
		return 0;
	bool fits = !tells_processes_apart(request) && !(is_filtered && format->write == merged_write);
	if (profile->lacks_stacks)
		fits = fits && format->write == flat_write && !request->baseline && !is_filtered;
	return fits ? 0 : profile_refuse_summed(profile, err);
}

static int select_parts(struct job *job, struct error *err)
{
	const struct profile **profiles[SIDES] = { &job->recipe.run, &job->recipe.baseline };
	int matched[SIDES] = { 0 };

	for (enum side side = 0; side < SIDES; side++) {
		if (check_summed(job, *profiles[side], err) < 0)
			return -1;
		if (!*profiles[side] || !selection_exists(&job->request->selection))
			continue;
		progress_step("filtering", job->recipe.counter);
		matched[side] = selection_apply(&job->parts[side], *profiles[side], &job->request->selection,
						job->columns[side], job->request->inlines, err);
		if (matched[side] < 0)
			return -1;
		*profiles[side] = &job->parts[side];
	}
	for (enum filter filter = 0; job->request->gate.is_set && filter < FILTERS; filter++)
		if (filter != FILTER_HIDE && filter != FILTER_IGNORE &&
		    ((matched[SIDE_RUN] ^ matched[SIDE_BASELINE]) & 1 << filter))
			return error_set(
				err, "--fail-above has nothing to compare: --%s '%s' matches only in the %s",
				filter_names[filter], job->request->selection.patterns[filter],
				matched[SIDE_RUN] & 1 << filter ? "new run" : "baseline");
	return 0;
}

static void add_notes(const struct job *job)
{
	const struct request *request = job->request;
	const struct profile *run = job->recipe.run;
	unsigned traits = request->format->traits;
	uint32_t unfinished = 0;

	if (request->baseline && !request->igprof)
		notes_add(job->notes, "Values are changes from the baseline, %s.", request->baseline);
	if (request->is_relative && !request->igprof)
		notes_add(job->notes,
			  "Each percentage is of its own value in the baseline, not of the total.");
	if (request->ranks.ranges.count && !request->igprof)
		notes_add(job->notes, "This is only MPI %s.", rank_set_phrase(&request->ranks, run->strings));
	job->notes->captions = job->notes->sentences.count;
	if (run->lacks_rank_costs && is_whole(request))
		notes_add(job->notes,
			  "The ranks' own flat profiles are left out, since a filter cannot be applied "
			  "to them; that needs the original dumps.");
	if (request->use_peak && !request->igprof && string_ends(job->recipe.counter, "_LIVE"))
		notes_add(job->notes, "These are each stack's own peaks, which need not have coincided, so "
				      "sums are upper bounds.");
	for (uint32_t i = 0; i < run->processes.count; i++)
		unfinished += run->processes.items[i].end && strcmp(run->processes.items[i].end, "exit") != 0;
	if (unfinished && (traits & FORMAT_LEAKS))
		notes_add(job->notes,
			  "%s not taken at a normal exit, so blocks that were still in use count as leaks.",
			  run->processes.count == 1 ? "The dump was" : "Some dumps were");
	notes_collect(job->notes, run, job->columns[SIDE_RUN],
		      is_whole(request) || (traits & FORMAT_ALL_COUNTERS), "");
	if (request->inlines || keys_need_lines(&request->keys) || (traits & FORMAT_TAKES_PATTERN))
		notes_on_lines(job->notes, run, job->columns[SIDE_RUN]);
	struct amount total = run->columns.items[job->columns[SIDE_RUN]].total;
	if (request->use_peak && !total.peak && total.value)
		notes_add(job->notes, "%s records no peaks, so with --value peak it is 0.",
			  job->recipe.counter);
	if (!request->baseline)
		return;
	notes_on_comparison(job->notes, run, job->recipe.baseline);
	if (keys_have(&request->keys, KEY_LINE) || (traits & FORMAT_TAKES_PATTERN))
		notes_on_compared_lines(job->notes, run, job->recipe.baseline);
	notes_collect(job->notes, job->recipe.baseline, job->columns[SIDE_BASELINE], false,
		      "In the baseline: ");
}

/* Directly or through a pager; progress would then write over the report. */
static bool may_be_on_screen(const struct format *format, const struct output *out)
{
	struct stat file;

	return isatty(fileno(out->stream)) ||
	       (!(format->traits & FORMAT_WHOLE_PROFILE) && fstat(fileno(out->stream), &file) == 0 &&
		S_ISFIFO(file.st_mode));
}

static int produce(struct job *job, struct output *out, struct error *err)
{
	const struct request *request = job->request;
	bool has_view = !(request->format->traits & (FORMAT_NO_VIEW | FORMAT_REGIONS));
	struct error verdict;

	for (uint32_t i = 0; i < request->suppression_files.count; i++)
		if (suppressions_read(&job->options.suppressions, request->suppression_files.items[i], err) <
		    0)
			return -1;
	if (find_counter(job, err) < 0 || select_parts(job, err) < 0)
		return -1;
	add_notes(job);
	int tripped = request->gate.is_set
			      ? gate_check(&job->recipe, request->gate.percent, job->notes, &verdict)
			      : 0;
	if (tripped >= 0) {
		if (has_view && recipe_make(&job->recipe, &job->view, err) < 0)
			return -1;
		if (job->view.has_idle_rule)
			notes_add(job->notes,
				  "A rule of -mr or -ma changed nothing; rules see mangled names.");
		if (may_be_on_screen(request->format, out))
			progress_end();
		progress_step("writing", out->name);
		struct report report = { job->recipe.run, has_view ? &job->view : NULL, job->notes,
					 &job->options, &job->recipe };
		if ((job->recipe.run->lacks_stacks && request->format->write == flat_write
			     ? rank_list_write
			     : request->format->write)(&report, out, err) < 0)
			return -1;
	}
	if (tripped)
		*err = verdict;
	return tripped;
}

int subject_report(const struct subject *subject, const struct request *request, struct notes *notes,
		   struct output *out, struct error *err)
{
	struct job job = {
		.request = request,
		.notes = notes,
		.recipe = recipe_of(request),
		.options = { .igprof = request->igprof,
			     .calls = request->calls,
			     .paths = request->paths,
			     .libs = request->libs,
			     .is_relative = request->is_relative,
			     .no_filter = request->no_filter,
			     .full_names = request->full_names,
			     .source = request->source,
			     .sort = request->sort,
			     .min_percent = request->min_share.percent,
			     .root = request->root,
			     .top = request->top,
			     .limit = request->limit,
			     .pattern = request->pattern,
			     .picture = request->picture },
	};

	job.recipe.picks_stacks =
		request->selection.patterns[FILTER_FOCUS] || request->selection.patterns[FILTER_IGNORE];
	job.recipe.hides_frames = request->selection.patterns[FILTER_HIDE];
	job.recipe.run = &subject->run;
	job.recipe.baseline = request->baseline ? &subject->baseline : NULL;
	int rc = produce(&job, out, err);
	suppressions_free(&job.options.suppressions);
	view_free(&job.view);
	for (enum side side = 0; side < SIDES; side++)
		profile_free(&job.parts[side]);
	return rc;
}

int subject_open_output(const struct request *request, struct output *out, struct error *err)
{
	if (destination_check(request, err) < 0 || output_open(out, request->output, err) < 0)
		return -1;
	bool is_png =
		(request->format->traits & FORMAT_TAKES_PICTURE) && !string_compare(request->picture, "png");
	if (!((request->format->traits & FORMAT_BINARY) || is_png) || !isatty(fileno(out->stream)))
		return 0;
	output_abandon(out);
	return error_set(err, "%s writes binary data, which is not for a terminal; name a file with -o",
			 request->format->name);
}
