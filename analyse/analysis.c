#include "analyse/analysis.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/base/progress.h"
#include "analyse/destination.h"
#include "analyse/inputs.h"
#include "analyse/transform/functions.h"

struct analysis {
	const struct request *request;
	const struct format *format;
	struct notes *notes;
	struct profile run, baseline;
	const struct counter *counter;
	struct view view;
	struct report_options options;
};

void request_free(struct request *request)
{
	array_free(&request->inputs);
	array_free(&request->symbol_folders);
	array_free(&request->suppression_files);
	merge_rules_free(&request->merge);
}

static int load_baseline(struct analysis *a, struct read_options read, const struct symbol_options *symbols,
			 struct error *err)
{
	uint32_t column;

	read.counter = a->counter->name;
	read.chosen_only = read.drop_labels = true;
	read.filter = (struct line_filter){ 0 };
	if (inputs_load(&a->baseline, &a->request->baseline, 1, &read, symbols, &column, err) < 0)
		return -1;
	const struct counter *counter = &a->baseline.columns.items[column].counter;
	if (counter->unit != a->counter->unit || counter->combine != a->counter->combine)
		return error_set(err, "%s: its counter %s measures something else", a->request->baseline,
				 counter->name);
	notes_collect(a->notes, &a->baseline, column, false, "In the baseline: ");
	notes_on_comparison(a->notes, &a->run, &a->baseline);
	return 0;
}

static void note_request(struct analysis *a)
{
	const struct request *request = a->request;
	uint32_t unfinished = 0;

	if (request->baseline && !request->igprof)
		notes_add(a->notes, "Values are changes from the baseline, %s.", request->baseline);
	if (request->is_relative && !request->igprof)
		notes_add(a->notes, "Each percentage is of its own value in the baseline, not of the total.");
	a->notes->captions = a->notes->sentences.count;
	if (request->use_peak && !request->igprof && string_ends(a->counter->name, "_LIVE"))
		notes_add(a->notes, "These are each stack's own peaks, which need not have coincided, so "
				    "sums are upper bounds.");
	if (!request->igprof &&
	    memcmp(&request->filter, &(struct line_filter){ 0 }, sizeof(request->filter)) != 0)
		profile_warn(&a->run,
			     strings_format(a->run.strings,
					    "Stacks outside the given minimum or maximum are left out of %s.",
					    a->counter->name),
			     false);
	for (uint32_t i = 0; i < a->run.processes.count; i++)
		unfinished +=
			a->run.processes.items[i].end && strcmp(a->run.processes.items[i].end, "exit") != 0;
	if (unfinished && (a->format->traits & FORMAT_LEAKS))
		notes_add(a->notes,
			  "%s not taken at a normal exit, so blocks that were still in use count as leaks.",
			  a->run.processes.count == 1 ? "The dump was" : "Some dumps were");
}

static int load(struct analysis *a, struct error *err)
{
	const struct request *request = a->request;
	unsigned traits = a->format->traits;
	bool whole = (traits & FORMAT_WHOLE_PROFILE) && (!request->igprof || (traits & FORMAT_NO_VIEW));
	struct read_options read = {
		.counter = request->counter
				   ?: traits & FORMAT_LEAKS ? "MEM_LIVE"
							    : NULL,
		.chosen_only = !whole,
		.drop_labels = !whole,
		.salvage = request->salvage,
		.use_peak = request->use_peak,
		.filter = request->filter,
	};
	struct symbol_options symbols = {
		.use_identified = !request->igprof || request->trust_files,
		.use_unidentified = request->trust_files,
		.real_paths = request->igprof,
		.plain_names = request->igprof,
		.lines = whole || request->inlines || (traits & FORMAT_LEAKS),
		.folders = { request->symbol_folders.items, request->symbol_folders.count, 0 },
	};
	uint32_t column;

	if (inputs_load(&a->run, request->inputs.items, request->inputs.count, &read, &symbols, &column,
			err) < 0)
		return -1;
	a->counter = &a->run.columns.items[column].counter;
	if ((traits & FORMAT_LEAKS) &&
	    (!string_ends(a->counter->name, "_LIVE") || a->counter->combine != COMBINE_SUM))
		return error_set(err,
				 "--leaks needs a counter of what is still held, such as MEM_LIVE, not %s",
				 a->counter->name);
	note_request(a);
	notes_collect(a->notes, &a->run, column, whole, "");
	if (request->inlines)
		notes_on_lines(a->notes, &a->run, column);
	if (request->use_peak && !a->run.columns.items[column].total.peak &&
	    a->run.columns.items[column].total.value)
		notes_add(a->notes, "%s records no peaks, so with --value peak it is 0.", a->counter->name);
	symbols.lines = request->inlines || (traits & FORMAT_LEAKS);
	return request->baseline ? load_baseline(a, read, &symbols, err) : 0;
}

static int make_view(struct analysis *a, struct error *err)
{
	const struct request *request = a->request;
	struct view_options options = {
		.igprof = request->igprof,
		.no_filter = request->no_filter,
		.inlines = request->inlines,
		.by_line = a->format->traits & FORMAT_LEAKS,
		.use_peak = request->use_peak,
	};

	progress_step("summing", a->counter->name);
	view_build(&a->view, &a->run, request->baseline ? &a->baseline : NULL, a->counter->name, &options);
	if (merge_apply(&a->view, &request->merge, request->igprof, err) < 0)
		return -1;
	if (a->view.has_idle_rule)
		notes_add(a->notes, "A rule of -mr or -ma changed nothing; rules see mangled names.");
	if (request->split_recursion || (request->igprof && !options.by_line))
		view_split_recursion(&a->view);
	view_name_functions(&a->view, !request->igprof    ? NAMES_READABLE
				      : request->demangle ? NAMES_CXXFILT
							  : NAMES_MANGLED);
	return 0;
}

/* Directly or through a pager; progress would then write over the report. */
static bool may_be_on_screen(const struct format *format, const struct output *out)
{
	struct stat file;

	return isatty(fileno(out->stream)) ||
	       (!(format->traits & FORMAT_WHOLE_PROFILE) && fstat(fileno(out->stream), &file) == 0 &&
		S_ISFIFO(file.st_mode));
}

static int produce(struct analysis *a, struct output *out, struct error *err)
{
	const struct request *request = a->request;
	bool has_view = !(a->format->traits & FORMAT_NO_VIEW);

	for (uint32_t i = 0; i < request->suppression_files.count; i++)
		if (suppressions_read(&a->options.suppressions, request->suppression_files.items[i], err) < 0)
			return -1;
	if (load(a, err) < 0 || (has_view && make_view(a, err) < 0))
		return -1;
	if (may_be_on_screen(a->format, out))
		progress_end();
	progress_step("writing", out->name);
	return a->format->write(
		&(struct report){ &a->run, has_view ? &a->view : NULL, a->notes, &a->options }, out, err);
}

int analysis_run(const struct request *request, struct notes *notes, struct error *err)
{
	struct analysis a = {
		.request = request,
		.format = request->format ?: formats,
		.notes = notes,
		.options = { .igprof = request->igprof,
			     .calls = request->calls,
			     .paths = request->paths,
			     .libs = request->libs,
			     .is_relative = request->is_relative,
			     .no_filter = request->no_filter,
			     .top = request->top },
	};
	struct output out;

	if (destination_check(request, err) < 0)
		return -1;
	if (output_open(&out, request->output, err) < 0)
		return -1;
	profile_init(&a.run, notes->strings);
	profile_init(&a.baseline, notes->strings);
	int rc = produce(&a, &out, err);
	if (rc == 0)
		rc = output_commit(&out, err);
	else
		output_abandon(&out);
	suppressions_free(&a.options.suppressions);
	view_free(&a.view);
	profile_free(&a.baseline);
	profile_free(&a.run);
	return rc;
}
