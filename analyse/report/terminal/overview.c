/* overview.c - --overview: whether a job is efficient, and what to look at first, on one screen. */
#include "analyse/overview/overview.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/base/names.h"
#include "analyse/driver/format.h"
#include "analyse/report/csv.h"
#include "analyse/report/terminal/screen.h"

enum { NAME_WIDTH = 24, BAR_WIDTH = 25, INDENT = 5, DEFAULT_LIMIT = 20 };

struct writer {
	const struct report *report;
	const struct overview *overview;
	struct screen screen;
	struct csv csv;
};

#define SAY(writer, ...) strings_format((writer)->report->profile->strings, __VA_ARGS__)

static const char *printable(const struct writer *writer, const char *text)
{
	return name_shorten(text, 0, writer->report->profile->strings);
}

/* Breaks the text between words, so that it fits the screen. `used` columns of the first line are taken. */
static void put_wrapped(const struct writer *writer, size_t used, size_t indent, const char *text)
{
	char *copy = text_printable(text), *rest = copy;

	for (const char *word, *gap = ""; (word = strsep(&rest, " ")); gap = " ") {
		if (*gap && used + 1 + text_width(word) > writer->screen.width) {
			fprintf(writer->screen.out, "\n%*s", (int)indent, "");
			used = indent;
			gap = "";
		}
		fprintf(writer->screen.out, "%s%s", gap, word);
		used += strlen(gap) + text_width(word);
	}
	fputc('\n', writer->screen.out);
	free(copy);
}

static void put_title(const struct writer *writer, const char *title)
{
	fputc('\n', writer->screen.out);
	screen_print(&writer->screen, COLOUR_BOLD, "%s", title);
	fputc('\n', writer->screen.out);
}

static void put_figure(const struct writer *writer, const struct overview_figure *figure, bool has_bar)
{
	const int filled = has_bar ? (int)(figure->share * BAR_WIDTH + 0.5) : 0;
	FILE *out = writer->screen.out;

	fprintf(out, "  %-*s  %3.0f%%%s", NAME_WIDTH, figure->name, 100 * figure->share,
		filled || figure->remark ? "  " : "");
	for (int i = 0; i < filled; i++)
		fputc('#', out);
	if (figure->remark)
		screen_print(&writer->screen, COLOUR_DIM, "%s%s", filled ? "  " : "", figure->remark);
	fputc('\n', out);
}

/* Returns a word for --focus that matches the function: the last identifier before its parameters. */
static const char *pattern_of(const struct writer *writer, const struct function *function)
{
	static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
	const char *close, *name = function->name, *list = name_next_list(name, name, &close);
	const char *end = list ?: name + strlen(name), *start;

	while (end > name && !strchr(letters, end[-1]))
		end--;
	for (start = end; start > name && strchr(letters, start[-1]);)
		start--;
	return start < end ? SAY(writer, " --focus '\\b%.*s\\b'", (int)(end - start), start) : "";
}

static const char *command_of(const struct writer *writer, const struct finding *finding)
{
	const struct job *job = &writer->overview->job;
	const struct profile *profile = job->profile;
	const struct bin_range bins = finding->bins.end ? finding->bins : profile->bins;
	const char *options = "--top 5";

	if (finding->evidence == EVIDENCE_NEEDS_RERUN)
		return "ipp -pr PROGRAM...";
	if (finding->evidence == EVIDENCE_MESSAGES || finding->evidence == EVIDENCE_FILES)
		options = finding->evidence == EVIDENCE_FILES ? "--files" : "--messages";
	else if (finding->evidence == EVIDENCE_IMBALANCE || finding->evidence == EVIDENCE_CONSTRUCTS)
		options = "--imbalance";
	else if (finding->evidence == EVIDENCE_QUEUE)
		options = "--top 5 --focus 'waiting for a CPU'";
	else if (finding->function && finding->function->name[0] == '[')
		options = SAY(writer, "--top 5 --focus '%.*s'",
			      (int)strcspn(finding->function->name + 1, "]'"), finding->function->name + 1);
	else if (finding->function)
		options = SAY(writer, "--top 5%s", pattern_of(writer, finding->function));

	const struct column *column = job->samples ?: job->mpi_time;

	if (column && column != profile->columns.items && finding->evidence != EVIDENCE_MESSAGES &&
	    finding->evidence != EVIDENCE_FILES)
		options = SAY(writer, "%s -r %s", options, column->counter.name);
	/* Of the ranks that an input has summed, --imbalance knows only the whole run. */
	if ((finding->bins.end || profile_is_ranged(profile)) &&
	    !(profile->summed_width_ns && string_starts(options, "--imbalance")))
		options = SAY(writer, "%s --from %s --to %s", options,
			      time_axis_edge_text(&profile->axis, bins.first).text,
			      time_axis_edge_text(&profile->axis, bins.end).text);
	return SAY(writer, "ipp-analyse %s %s", options, writer->report->options->inputs);
}

static void put_findings(const struct writer *writer)
{
	const struct overview *overview = writer->overview;
	FILE *out = writer->screen.out;

	if (overview->verdict) {
		fprintf(out, "\n%s\n", overview->verdict);
		return;
	}
	put_title(writer, "Look at these first");
	for (uint32_t i = 0; i < overview->findings.count; i++) {
		const struct finding *finding = &overview->findings.items[i];

		screen_print(&writer->screen, COLOUR_BOLD, "  %u. Up to %s (%.0f%%): %s", i + 1,
			     amount_text(UNIT_NANOSECONDS, finding->saving).text,
			     100 * finding->saving / overview->job.duration, finding->title);
		fprintf(out, "\n%*s", INDENT, "");
		put_wrapped(writer, INDENT, INDENT, finding->text);
		screen_print(&writer->screen, COLOUR_BLUE, "%*s$ %s", INDENT, "",
			     printable(writer, command_of(writer, finding)));
		fputc('\n', out);
	}
}

static void put_functions(const struct writer *writer)
{
	const struct overview *overview = writer->overview;

	if (overview->function_count)
		put_title(writer, "Most computing, with the language's runtime counted for its caller");
	for (const struct culprit *each = overview->functions;
	     each < overview->functions + overview->function_count; each++)
		screen_end_line(&writer->screen, fprintf(writer->screen.out, "  %3.0f%%  ", 100 * each->time / overview->thread_time),
				writer->report, (each->caller ?: each->call ?: overview->job.view.functions.items)->name);
}

static void put_group_cells(struct writer *writer, const struct overview_group *group, bool is_of_ranks)
{
	if (is_of_ranks)
		csv_number(&writer->csv, "rank", group->rank, 0);
	csv_text(&writer->csv, "host", group->host);
	csv_number(&writer->csv, "ranks", group->ranks, 0);
	csv_number(&writer->csv, "processes", group->processes, 0);
	csv_amount(&writer->csv, "memory", UNIT_BYTES, group->memory > 0 ? group->memory : NAN);
	csv_amount(&writer->csv, "useful", UNIT_NANOSECONDS, group->useful);
	csv_end_row(&writer->csv);
}

static void put_groups(struct writer *writer, const struct overview_groups *groups, bool is_of_ranks)
{
	const struct report_options *options = writer->report->options;
	const int64_t limit = report_limit(writer->report, DEFAULT_LIMIT);
	FILE *out = writer->screen.out;

	if (options->csv)
		put_group_cells(writer, &(struct overview_group){ 0 }, is_of_ranks);
	else
		put_title(writer, SAY(writer, "%11s  %11s  %6s  host", "peak memory", "useful time",
				      is_of_ranks ? "rank" : "ranks"));
	for (uint32_t i = 0; i < groups->count && i < limit; i++) {
		const struct overview_group *group = &groups->items[i];

		if (options->csv)
			put_group_cells(writer, group, is_of_ranks);
		else
			fprintf(out, "%11s  %11s  %6" PRId64 "  %s\n",
				group->memory > 0 ? amount_text(UNIT_BYTES, group->memory).text : "?",
				isnan(group->useful) ? "-"
						     : amount_text(UNIT_NANOSECONDS, group->useful).text,
				is_of_ranks ? group->rank : group->ranks,
				printable(writer, group->host ?: "?"));
	}
	if (groups->count > limit && !options->csv)
		fprintf(out, "and %" PRId64 " more; --limit shows them\n", groups->count - limit);
	report_remark(writer->report, out,
		      "Memory is the sum of the processes' peaks, which need not have coincided, and counts "
		      "shared pages in each.");
}

static void put_row(struct writer *writer, const char *part, const struct overview_figure *figure, double ns,
		    const char *command)
{
	csv_text(&writer->csv, "part", part);
	csv_text(&writer->csv, "kind", figure->key);
	csv_text(&writer->csv, "name", figure->name);
	csv_amount(&writer->csv, "time", UNIT_NANOSECONDS, ns);
	csv_percent(&writer->csv, "share", figure->share, 1);
	csv_text(&writer->csv, "remark", figure->remark);
	csv_text(&writer->csv, "command", command);
	csv_end_row(&writer->csv);
}

static void put_csv(struct writer *writer)
{
	const struct overview *overview = writer->overview;
	const double duration = overview->job.duration;

	put_row(writer, NULL, &(struct overview_figure){ 0 }, 0, NULL);
	for (uint32_t i = 0; i < overview->part_count; i++)
		put_row(writer, "time", &overview->parts[i], overview->parts[i].share * duration, NULL);
	for (uint32_t i = 0; i < overview->efficiency_count; i++)
		put_row(writer, "efficiency", &overview->efficiencies[i], NAN, NULL);
	for (const struct finding *each = overview->findings.items;
	     each < overview->findings.items + overview->findings.count; each++)
		put_row(writer, "finding",
			&(struct overview_figure){ each->kind, each->title, each->saving / duration,
						   each->text },
			each->saving, command_of(writer, each));
	if (overview->advice)
		notes_add_sentence(writer->report->notes, overview->advice);
}

static void put_screen(const struct writer *writer)
{
	const struct overview *overview = writer->overview;
	FILE *out = writer->screen.out;

	report_notes(writer->report, "\n", out);
	screen_print(&writer->screen, COLOUR_BOLD, "%s: %s", printable(writer, overview->program),
		     overview->headline);
	fputc('\n', out);
	if (overview->part_count)
		put_title(writer, "Wall time");
	for (uint32_t i = 0; i < overview->part_count; i++)
		put_figure(writer, &overview->parts[i], true);
	if (overview->advice)
		put_wrapped(writer, (size_t)fprintf(out, "  "), 2, overview->advice);
	if (overview->efficiency_count)
		put_title(writer, "Efficiency");
	for (uint32_t i = 0; i < overview->efficiency_count; i++)
		put_figure(writer, &overview->efficiencies[i], false);
	put_functions(writer);
	if (overview->memory) {
		fputc('\n', out);
		screen_print(&writer->screen, COLOUR_BOLD, "Peak memory");
		put_wrapped(writer, (size_t)fprintf(out, ": ") + strlen("Peak memory"), 2, overview->memory);
	}
	put_findings(writer);
}

static int overview_write(const struct report *report, struct output *out, struct error *err)
{
	const struct keys *keys = &report->spec->options.keys;
	struct rank_rows rows = rank_rows_find(report->profile);
	struct overview overview;
	struct writer writer = { report, &overview, screen_of(out->stream), { .out = out->stream } };
	int rc = overview_make(&overview, report->spec, &rows, amount_text, err);

	if (rc == 0 && keys_have(keys, KEY_RANK) && !overview.ranks.count)
		rc = error_set(err, "--by rank has nothing to show: the inputs have no MPI ranks");
	/* The report shows few functions, so a binary without names changes little. */
	notes_keep_objects(report->notes, NULL, 0);
	if (rc == 0 && !report->options->csv)
		put_screen(&writer);
	else if (rc == 0 && !keys->count)
		put_csv(&writer);
	if (rc == 0 && keys->count)
		put_groups(&writer, keys_have(keys, KEY_RANK) ? &overview.ranks : &overview.hosts,
			   keys_have(keys, KEY_RANK));
	overview_free(&overview);
	array_free(&rows);
	return rc;
}

static int check_options(const struct request *request, struct error *err)
{
	const struct keys *keys = &request->keys;

	if (keys->count > 1 || (keys->count && keys->order[0] != KEY_HOST && keys->order[0] != KEY_RANK))
		return error_set(err, "--overview takes --by host or --by rank, and no other key");
	if (selection_exists(&request->selection) || line_filter_exists(&request->filter))
		return error_set(err, "--overview is about all that the job did, and takes no filter but "
				      "--ranks, --from and --to");
	return request->options.limit && !keys->count
		       ? error_set(err, "--limit applies to --overview only with --by")
		       : 0;
}

const struct format overview_format = {
	.option = { "--overview", .help = "is the job efficient, and what to look at first" },
	.write = overview_write,
	.data = DATA_JOB,
	.view = VIEW_NONE,
	.ranks = RANKS_COMPARED,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.times = TIMES_ON_AXIS,
	.knows_constructs = true,
	.takes_limit = true,
	.takes_csv = true,
	.check_options = check_options,
};
