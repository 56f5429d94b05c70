/* run_report.c - one report on a loaded subject: its counter, filters, notes, gate and view. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/base/progress.h"
#include "analyse/driver/loaded_profiles.h"
#include "analyse/driver/threshold_check.h"
#include "analyse/load/inputs.h"

/* One report in the making. */
struct report_state {
	const struct request *request;
	struct notes *notes;
	struct profile parts[SIDES];
	uint32_t columns[SIDES];
	struct view_spec spec;
	struct view view;
	struct report_options options;
};

static int find_counter(struct report_state *state, struct error *err)
{
	const struct request *request = state->request;
	const struct profile *run = state->spec.run, *baseline = state->spec.baseline;

	if ((request->format->traits & FORMAT_REGIONS) &&
	    profile_find_counter(run, request_counter(request, run)) == NO_INDEX)
		return error_set(err, "the inputs hold no regions; record them with ipp --regions");
	if (inputs_find_counter(run, request->inputs.count == 1 ? request->inputs.items[0] : "the inputs",
				request_counter(request, run), &state->columns[SIDE_RUN], err) < 0)
		return -1;
	const struct counter *counter = &run->columns.items[state->columns[SIDE_RUN]].counter;
	state->spec.counter = counter->name;
	if ((request->format->traits & FORMAT_LEAKS) &&
	    (!string_ends(counter->name, "_LIVE") || counter->combine != COMBINE_SUM))
		return error_set(err,
				 "--leaks needs a counter of what is still held, such as MEM_LIVE, not %s",
				 counter->name);
	if (!baseline)
		return 0;
	if (inputs_find_counter(baseline, request->baseline, counter->name, &state->columns[SIDE_BASELINE],
				err) < 0)
		return -1;
	const struct counter *old = &baseline->columns.items[state->columns[SIDE_BASELINE]].counter;
	if (old->unit != counter->unit || old->combine != counter->combine)
		return error_set(err, "%s: its counter %s measures something else", request->baseline,
				 old->name);
	return 0;
}

/* Refuses what the sum of many ranks' trees cannot answer. A balance does that by itself. */
static int check_summed(const struct report_state *state, const struct profile *profile, struct error *err)
{
	const struct request *request = state->request;
	const struct format *format = request->format;
	bool is_filtered = selection_exists(&request->selection);

	if (!profile || !profile->summed_ranks.ranges.count || format->write == imbalance_write)
		return 0;
	bool fits =
		!request_tells_processes_apart(request) && !(is_filtered && format->write == merged_write);
	if (profile->lacks_stacks)
		fits = fits && format->write == flat_write && !request->baseline && !is_filtered;
	return fits ? 0 : profile_refuse_summed(profile, err);
}

static int select_parts(struct report_state *state, struct error *err)
{
	const struct profile **profiles[SIDES] = { &state->spec.run, &state->spec.baseline };
	int matched[SIDES] = { 0 };

	for (enum side side = 0; side < SIDES; side++) {
		if (check_summed(state, *profiles[side], err) < 0)
			return -1;
		if (!*profiles[side] || !selection_exists(&state->request->selection))
			continue;
		progress_step("filtering", state->spec.counter);
		matched[side] =
			selection_apply(&state->parts[side], *profiles[side], &state->request->selection,
					state->columns[side], state->request->inlines, err);
		if (matched[side] < 0)
			return -1;
		*profiles[side] = &state->parts[side];
	}
	for (enum filter filter = 0; state->request->fail_above.is_set && filter < FILTERS; filter++)
		if (filter != FILTER_HIDE && filter != FILTER_IGNORE &&
		    ((matched[SIDE_RUN] ^ matched[SIDE_BASELINE]) & 1 << filter))
			return error_set(
				err, "--fail-above has nothing to compare: --%s '%s' matches only in the %s",
				filter_names[filter], state->request->selection.patterns[filter],
				matched[SIDE_RUN] & 1 << filter ? "new run" : "baseline");
	return 0;
}

static enum notes_scope scope_of(const struct request *request)
{
	unsigned traits = request->format->traits;

	if (traits & FORMAT_REGIONS) /* their counters all come from one source */
		return NOTES_OWN_COUNTER;
	if (request_is_whole(request) || (traits & FORMAT_ALL_COUNTERS))
		return NOTES_EVERY_COUNTER;
	return (traits & FORMAT_ROWS) && !request->baseline ? NOTES_RELATED_COUNTERS : NOTES_OWN_COUNTER;
}

static void add_notes(const struct report_state *state)
{
	const struct request *request = state->request;
	const struct profile *run = state->spec.run;
	unsigned traits = request->format->traits;
	uint32_t unfinished = 0;

	if (request->baseline && !request->igprof)
		notes_add(state->notes, "Values are changes from the baseline, %s.", request->baseline);
	if (request->is_relative && !request->igprof)
		notes_add(state->notes,
			  "Each percentage is of its own value in the baseline, not of the total.");
	if (request->ranks.ranges.count && !request->igprof)
		notes_add(state->notes, "This is only MPI %s.",
			  rank_set_phrase(&request->ranks, run->strings));
	state->notes->captions = state->notes->sentences.count;
	if (run->lacks_rank_costs && request_is_whole(request))
		notes_add(state->notes,
			  "The ranks' own flat profiles are left out, since a filter cannot be applied "
			  "to them; that needs the original dumps.");
	if (request->use_peak && !request->igprof && string_ends(state->spec.counter, "_LIVE"))
		notes_add(state->notes, "These are each stack's own peaks, which need not have coincided, so "
					"sums are upper bounds.");
	for (uint32_t i = 0; i < run->processes.count; i++)
		unfinished += run->processes.items[i].end && strcmp(run->processes.items[i].end, "exit") != 0;
	if (unfinished && (traits & FORMAT_LEAKS))
		notes_add(state->notes,
			  "%s not taken at a normal exit, so blocks that were still in use count as leaks.",
			  run->processes.count == 1 ? "The dump was" : "Some dumps were");
	notes_collect(state->notes, run, state->columns[SIDE_RUN], scope_of(request), "");
	if (request->inlines || keys_need_lines(&request->keys) || (traits & FORMAT_TAKES_PATTERN))
		notes_on_lines(state->notes, run, state->columns[SIDE_RUN]);
	struct amount total = run->columns.items[state->columns[SIDE_RUN]].total;
	if (request->use_peak && !total.peak && total.value)
		notes_add(state->notes, "%s records no peaks, so with --value peak it is 0.",
			  state->spec.counter);
	if (!request->baseline)
		return;
	notes_on_comparison(state->notes, run, state->spec.baseline);
	if (keys_have(&request->keys, KEY_LINE) || (traits & FORMAT_TAKES_PATTERN))
		notes_on_compared_lines(state->notes, run, state->spec.baseline);
	notes_collect(state->notes, state->spec.baseline, state->columns[SIDE_BASELINE], NOTES_OWN_COUNTER,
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

static int produce(struct report_state *state, struct output *out, struct error *err)
{
	const struct request *request = state->request;
	bool has_view = !(request->format->traits & (FORMAT_NO_VIEW | FORMAT_REGIONS));
	struct error verdict;

	for (uint32_t i = 0; i < request->suppression_files.count; i++)
		if (suppressions_read(&state->options.suppressions, request->suppression_files.items[i],
				      err) < 0)
			return -1;
	if (find_counter(state, err) < 0 || select_parts(state, err) < 0)
		return -1;
	add_notes(state);
	int tripped = request->fail_above.is_set ? threshold_check(&state->spec, request->fail_above.percent,
								   state->notes, &verdict)
						 : 0;
	if (tripped >= 0) {
		if (has_view && view_from_spec(&state->spec, &state->view, err) < 0)
			return -1;
		if (state->view.has_idle_rule)
			notes_add(state->notes,
				  "A rule of -mr or -ma changed nothing; rules see mangled names.");
		if (may_be_on_screen(request->format, out))
			progress_end();
		progress_step("writing", out->name);
		struct report report = { state->spec.run, has_view ? &state->view : NULL, state->notes,
					 &state->options, &state->spec };
		if ((state->spec.run->lacks_stacks && request->format->write == flat_write
			     ? rank_list_write
			     : request->format->write)(&report, out, err) < 0)
			return -1;
	}
	if (tripped)
		*err = verdict;
	return tripped;
}

int run_report(const struct loaded_profiles *loaded, const struct request *request, struct notes *notes,
	       struct output *out, struct error *err)
{
	struct report_state state = {
		.request = request,
		.notes = notes,
		.spec = request_view_spec(request),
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

	state.spec.picks_stacks =
		request->selection.patterns[FILTER_FOCUS] || request->selection.patterns[FILTER_IGNORE];
	state.spec.hides_frames = request->selection.patterns[FILTER_HIDE];
	state.spec.run = &loaded->run;
	state.spec.baseline = request->baseline ? &loaded->baseline : NULL;
	int rc = produce(&state, out, err);
	suppressions_free(&state.options.suppressions);
	view_free(&state.view);
	for (enum side side = 0; side < SIDES; side++)
		profile_free(&state.parts[side]);
	return rc;
}
