/* run_report.c - makes one report from loaded profiles: it finds the counter, applies the filters, collects
 * the notes, checks --fail-above, builds the view and calls the format. */
#include "analyse/driver/analysis.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "analyse/base/progress.h"
#include "analyse/driver/comparison.h"
#include "analyse/model/checkpoint_age.h"
#include "analyse/model/resident.h"
#include "analyse/report/overhead_note.h"
#include "analyse/report/same_code.h"
#include "analyse/transform/interpreter.h"
#include "analyse/transform/scaled_profile.h"

struct report_state {
	const struct request *request;
	struct notes *notes;
	struct profile hidden[SIDES];   /* used only if there are frames of Python's */
	struct profile filtered[SIDES]; /* used only if there is a filter */
	bool has_noted_hiding;          /* one note serves both sides */
	uint32_t columns[SIDES];
	struct comparison comparison; /* used only if there is a baseline */
	struct profile scaled;        /* used only if the sides have different numbers of repeats */
	struct view_spec spec;
	struct view view;
	struct report_options options;
};

static int find_counter(struct report_state *state, struct error *err)
{
	const struct request *request = state->request;
	const struct profile *run = state->spec.run, *baseline = state->spec.baseline;

	if (request->format->data == DATA_REGIONS && !profile_left_out(run, COUNTER_REGION_TIME) &&
	    profile_find_counter(run, request_counter(request, run)) == NO_INDEX)
		return error_set(err, "the inputs hold no regions; record them with ipp --regions");
	if (inputs_find_counter(run, request->inputs.count == 1 ? request->inputs.items[0] : "the inputs",
				request_counter(request, run), &state->columns[SIDE_RUN], err) < 0)
		return -1;
	const struct counter *counter = &run->columns.items[state->columns[SIDE_RUN]].counter;
	state->spec.counter = counter->name;
	if (request->format->data == DATA_LIVE_COUNTER &&
	    (!string_ends(counter->name, "_LIVE") || counter->combine != COMBINE_SUM))
		return error_set(err, "%s needs a counter of what is still held, such as MEM_LIVE, not %s",
				 request->format->option.name, counter->name);
	if (!baseline)
		return 0;
	if (inputs_find_counter(baseline, request->baseline, counter->name, &state->columns[SIDE_BASELINE],
				err) < 0)
		return -1;
	const struct counter *old = &baseline->columns.items[state->columns[SIDE_BASELINE]].counter;
	if (strcasecmp(old->name, counter->name) != 0 || old->unit != counter->unit ||
	    old->combine != counter->combine)
		return error_set(err, "%s: its counter %s measures something else", request->baseline,
				 old->name);
	return 0;
}

/* Fails if the profile has only the sum of some ranks' trees, and the request needs more. A format that
 * compares ranks leaves this check to member_costs_open(). */
static int check_summed(const struct report_state *state, const struct profile *profile, struct error *err)
{
	const struct request *request = state->request;
	const struct format *format = request->format;
	bool is_filtered = selection_exists(&request->selection);

	if (!profile || !profile->summed_ranks.ranges.count || format->ranks == RANKS_COMPARED ||
	    format->data == DATA_THREAD_STACKS)
		return 0;
	bool fits =
		!request_tells_processes_apart(request) && !(is_filtered && format->output == OUTPUT_DUMP);
	if (profile->lacks_stacks)
		fits = fits && format->ranks == RANKS_SUMMED_OR_FLAT && !request->baseline && !is_filtered;
	return fits ? 0 : profile_refuse_summed(profile, err);
}

/* With --native there is nothing to hide, but the flat profiles of summed ranks must not be used. */
static int hide_interpreter(struct report_state *state, const struct profile **profile, struct profile *part,
			    struct error *err)
{
	const struct request *request = state->request;
	const struct interpreter_kept kept = {
		request->native,
		{ request->selection.patterns[FILTER_FOCUS], request->selection.patterns[FILTER_IGNORE],
		  request->format->names_functions ? request->options.argument : NULL },
		&state->options.suppressions
	};
	const struct profile *whole = *profile;

	if (!whole || request->options.igprof || request->format->output == OUTPUT_DUMP ||
	    (request->native && !whole->summed_ranks.ranges.count) || !interpreter_has_python(whole))
		return 0;
	*profile = part;
	if (interpreter_hide(part, whole, &kept, NULL, err) < 0)
		return -1;
	if (!request->native && !state->has_noted_hiding)
		profile_warn_locally(part, "Python's functions include the interpreter's work for them; "
					   "--native shows its frames.");
	state->has_noted_hiding = true;
	return 0;
}

static int apply_filters(struct report_state *state, struct error *err)
{
	const struct profile **profiles[SIDES] = { &state->spec.run, &state->spec.baseline };

	for (enum side side = 0; side < SIDES; side++) {
		if (check_summed(state, *profiles[side], err) < 0 ||
		    hide_interpreter(state, profiles[side], &state->hidden[side], err) < 0)
			return -1;
		if (!*profiles[side] || !selection_exists(&state->request->selection))
			continue;
		progress_step("filtering", state->spec.counter);
		int matched = selection_apply(&state->filtered[side], *profiles[side],
					      &state->request->selection, state->columns[side],
					      state->request->inlines, state->notes->keeps_overhead, err);
		if (matched < 0)
			return -1;
		state->comparison.sides[side].matched = (unsigned)matched;
		*profiles[side] = &state->filtered[side];
	}
	return 0;
}

static enum notes_scope choose_notes_scope(const struct request *request)
{
	const struct format *format = request->format;

	/* One profiler records all the counters of regions, so the notes on REGION_TIME cover the others. */
	if (format->data == DATA_REGIONS)
		return NOTES_OWN_COUNTER;
	if (request_is_whole(request) || format->data == DATA_ALL_COUNTERS || format->data == DATA_JOB)
		return NOTES_EVERY_COUNTER;
	return (format->view == VIEW_ROWS && !request->baseline) || format_shows_traffic(format)
		       ? NOTES_RELATED_COUNTERS
		       : NOTES_OWN_COUNTER;
}

/* Whoever compares two dumps of one run knows that they are snapshots. */
static bool compares_one_run(const struct view_spec *spec)
{
	return spec->baseline && spec->run->processes.count && spec->baseline->processes.count &&
	       spec->run->processes.items[0].run == spec->baseline->processes.items[0].run;
}

/* A database is read later, so it gets the date of a checkpoint and not its age. */
static void add_checkpoint_note(const struct report_state *state, const struct profile *profile,
				const char *prefix)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	const char *sentence = checkpoint_age_sentence(profile->processes.items, profile->processes.count,
						       state->request->format->data == DATA_WHOLE_PROFILE
							       ? ABSENT
							       : now.tv_sec * 1000000000 + now.tv_nsec,
						       profile->strings);
	if (sentence)
		notes_add(state->notes, "%s%s", prefix, sentence);
}

/* --summary has the parts of the resident size themselves, and a whole profile leaves them to its reader. */
static void add_memory_notes(const struct report_state *state)
{
	const struct profile *run = state->spec.run;
	const enum format_data data = state->request->format->data;
	const char *outside =
		resident_outside_heap(run->resident_parts.items, run->resident_parts.count, run->strings);

	if (outside && string_starts(state->spec.counter, "MEM_") && !state->request->options.igprof &&
	    data != DATA_WHOLE_PROFILE && data != DATA_JOB &&
	    (data != DATA_ALL_COUNTERS || state->request->format->is_interactive))
		notes_add_sentence(state->notes, outside);
	if (data == DATA_LIVE_COUNTER && profile_is_ranged(run))
		notes_add(state->notes,
			  "In a range, a leak is what a stack gained, though it may have freed that later.");
}

static void add_ending_notes(const struct report_state *state)
{
	const struct request *request = state->request;
	enum noted_endings noted = compares_one_run(&state->spec) ? NOTED_ABORTS
				   : request->baseline            ? NOTED_FAILURES
								  : NOTED_SNAPSHOTS;

	add_checkpoint_note(state, state->spec.run, "");
	if (request->baseline)
		add_checkpoint_note(state, state->spec.baseline, "In the baseline: ");
	if (request->format->data == DATA_LIVE_COUNTER)
		notes_on_endings(state->notes, state->spec.run, NOTED_FOR_LEAKS, "");
	else if (!request->format->tells_endings && !request->options.igprof)
		notes_on_endings(state->notes, state->spec.run, noted, "");
	if (request->baseline && !request->options.igprof)
		notes_on_endings(state->notes, state->spec.baseline, noted, "In the baseline: ");
}

static void add_notes(const struct report_state *state)
{
	const struct request *request = state->request;
	const struct profile *run = state->spec.run;
	const struct format *format = request->format;

	if (request->baseline && !request->options.igprof)
		notes_add(state->notes, "%s the baseline, %s%s.",
			  format->ranks == RANKS_COMPARED || format->data == DATA_REGIONS
				  ? "Changes are from"
				  : "Values are changes from",
			  request->baseline,
			  request->baselines.count > 1
				  ? strings_format(run->strings, " and %u more", request->baselines.count - 1)
				  : "");
	if (request->options.is_relative && !request->options.igprof)
		notes_add(state->notes,
			  "Each percentage is of its own value in the baseline, not of the total.");
	if (request->ranks.ranges.count && !request->options.igprof)
		notes_add(state->notes, "This is only MPI %s.",
			  rank_set_phrase(&request->ranks, run->strings));
	state->notes->captions = state->notes->sentences.count;
	if (run->lacks_rank_costs && request_is_whole(request))
		notes_add(state->notes,
			  "The ranks' own flat profiles are left out, since %s cannot be applied "
			  "to them; that needs the original dumps.",
			  request_has_range(request) ? "a range" : "a filter");
	if (request->use_peak && !request->options.igprof && string_ends(state->spec.counter, "_LIVE"))
		notes_add(state->notes, "These are each stack's own peaks, which need not have coincided, so "
					"sums are upper bounds.");
	add_ending_notes(state);
	overhead_note_add(state->notes, run, state->columns[SIDE_RUN], choose_notes_scope(request), "");
	notes_collect(state->notes, run, state->columns[SIDE_RUN], choose_notes_scope(request), "");
	add_memory_notes(state);
	if (keys_have(&request->keys, KEY_PATH))
		notes_on_paths(state->notes, run, "");
	if (request->inlines || keys_need_lines(&request->keys) || format->shows_source)
		notes_on_lines(state->notes, run, state->columns[SIDE_RUN]);
	struct amount total = run->columns.items[state->columns[SIDE_RUN]].total;
	if (request->use_peak && !total.peak && total.value)
		notes_add(state->notes, "%s records no peaks, so with --value peak it is 0.",
			  state->spec.counter);
	if (!request->baseline)
		return;
	if (!request->options.igprof)
		comparison_add_notes(&state->comparison, state->notes);
	if (keys_have(&request->keys, KEY_PATH))
		notes_on_paths(state->notes, state->spec.baseline, "In the baseline: ");
	notes_on_comparison(state->notes, run, state->spec.baseline);
	if (keys_have(&request->keys, KEY_LINE) || format->shows_source ||
	    (format->view == VIEW_LINES && !request->keys.count))
		notes_on_compared_lines(state->notes, run, state->spec.baseline);
	overhead_note_add(state->notes, state->spec.baseline, state->columns[SIDE_BASELINE],
			  NOTES_OWN_COUNTER, "In the baseline: ");
	notes_collect(state->notes, state->spec.baseline, state->columns[SIDE_BASELINE], NOTES_OWN_COUNTER,
		      "In the baseline: ");
}

/* Whether the report may reach the terminal, directly or through a pager. The progress line would then write
 * over it. A whole profile in a pipe goes to a program such as sqlite3, and not to a pager. */
static bool may_be_on_screen(const struct format *format, const struct output *out)
{
	struct stat file;

	return isatty(fileno(out->stream)) ||
	       (format->data != DATA_WHOLE_PROFILE && fstat(fileno(out->stream), &file) == 0 &&
		S_ISFIFO(file.st_mode));
}

static int write_report(struct report_state *state, struct output *out, struct error *err)
{
	const struct format *format = state->request->format;
	struct report report = { state->spec.run, format->view == VIEW_NONE ? NULL : &state->view,
				 state->notes, &state->options, &state->spec };

	state->spec.options.keeps_overhead = format->keeps_overhead;
	if (report.view && view_from_spec(&state->spec, &state->view, err) < 0)
		return -1;
	if (state->view.has_unused_rule)
		notes_add(state->notes, "A rule of -mr or -ma changed nothing; rules see mangled names.");
	if (report.view && !format->picks_rows &&
	    same_code_note_large(&report, request_is_whole(state->request), err) < 0)
		return -1;
	if (may_be_on_screen(format, out))
		progress_end();
	progress_step("writing", out->name);
	return format->write(&report, out, err);
}

/* Makes the baseline stand for as many repeats as the new side has. */
static void scale_baseline(struct report_state *state)
{
	uint32_t wanted = comparison_repeats(&state->comparison, SIDE_RUN);
	uint32_t present = comparison_repeats(&state->comparison, SIDE_BASELINE);

	if (wanted == present)
		return;
	scaled_profile_init(&state->scaled, state->spec.baseline, wanted, present);
	state->spec.baseline = &state->scaled;
}

static int prepare_and_write(struct report_state *state, struct output *out, struct error *err)
{
	const struct request *request = state->request;
	struct error verdict;
	int exceeded = 0;

	for (uint32_t i = 0; i < request->suppression_files.count; i++)
		if (suppressions_read(&state->options.suppressions, request->suppression_files.items[i],
				      err) < 0)
			return -1;
	if (find_counter(state, err) < 0 || apply_filters(state, err) < 0)
		return -1;
	add_notes(state);
	if (request->fail_above.is_set)
		exceeded = fitness_check(&state->comparison, &state->spec, &verdict)
				   ?: threshold_check(&state->comparison, &state->spec, &state->options,
						      state->notes, &verdict);
	if (request->baseline && !request->options.igprof)
		scale_baseline(state);
	if (exceeded >= 0 && write_report(state, out, err) < 0)
		return -1;
	if (exceeded)
		*err = verdict;
	return exceeded;
}

static const char *shell_word(const char *word, struct strings *strings)
{
	const char *quoted = "'";

	if (*word &&
	    !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_")])
		return word;
	for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
		quoted = strings_format(strings, "%s%.*s'\\''", quoted, (int)(quote - word), word);
	return strings_format(strings, "%s%s'", quoted, word);
}

/* A long list, as from a shell's wildcard, is only hinted at. */
static const char *inputs_as_words(const struct request *request, struct strings *strings)
{
	enum { MOST_WORDS = 4 };
	const char *words = request->ranks.ranges.count
				    ? strings_format(strings, "--ranks %s ",
						     rank_set_text(&request->ranks, UINT32_MAX, strings))
				    : "";

	for (uint32_t i = 0; i < request->inputs.count && i < MOST_WORDS; i++)
		words = strings_format(strings, "%s%s%s", words, i ? " " : "",
				       shell_word(request->inputs.items[i], strings));
	return request->inputs.count > MOST_WORDS ? strings_format(strings, "%s ...", words) : words;
}

int run_report(const struct loaded_profiles *loaded, const struct request *request, struct notes *notes,
	       struct output *out, struct error *err)
{
	struct report_state state = { request, notes, .spec = request_view_spec(request),
				      .options = request->options };

	state.options.inputs = inputs_as_words(request, loaded->run.strings);
	state.spec.run = &loaded->run;
	state.spec.baseline = request->baseline ? &loaded->baseline : NULL;
	notes->keeps_overhead =
		request->format->keeps_overhead || request->options.no_filter || request->options.igprof;
	if (request->baseline)
		comparison_init(&state.comparison, loaded, request);
	int rc = prepare_and_write(&state, out, err);
	comparison_free(&state.comparison);
	scaled_profile_free(&state.scaled);
	suppressions_free(&state.options.suppressions);
	view_free(&state.view);
	for (enum side side = 0; side < SIDES; side++) {
		profile_free(&state.filtered[side]);
		profile_free(&state.hidden[side]);
	}
	return rc;
}
