/* imbalance.c - how each function's cost is spread over ranks, processes or threads. */
#include <string.h>

#include "analyse/driver/format.h"
#include "analyse/report/terminal/screen.h"
#include "analyse/transform/spread.h"

enum { DEFAULT_LIMIT = 20, AMOUNT_WIDTH = 9 };

struct sheet {
	const struct report *report;
	struct member_costs per_member;
	struct spreads *spreads;
	struct screen screen;
	enum key over;
	int member_width;
	enum measure measure; /* of the list being written */
	bool has_noise;
};

static const char *plural(enum key over)
{
	return over == KEY_RANK ? "ranks" : over == KEY_THREAD ? "threads" : "processes";
}

static const char *member_name(const struct sheet *sheet, uint32_t member)
{
	enum { WIDEST = 24 };

	return style_name(sheet->report, sheet->per_member.members.items[member].name, WIDEST);
}

static void put_titles(const struct sheet *sheet, const char *title)
{
	const char *member = key_names[sheet->over];

	screen_print(&sheet->screen, COLOUR_BOLD, "\n%*s  %*s %*s %*s %*s %*s %*s %6s  %s", AMOUNT_WIDTH,
		     "saving", AMOUNT_WIDTH, "min", sheet->member_width, member, AMOUNT_WIDTH, "mean",
		     AMOUNT_WIDTH, "max", sheet->member_width, member, AMOUNT_WIDTH, "max-min", "of max",
		     title);
	fputc('\n', sheet->screen.out);
}

static struct number_text amount_text(const struct sheet *sheet, double value)
{
	const struct counter *counter = &sheet->per_member.view.counter;

	return style_amount(counter->unit, value * (double)counter->period);
}

static void put_spread(struct sheet *sheet, const struct spread *spread, const char *name)
{
	double range = (double)(spread->max - spread->min);
	bool is_noise = spread_is_noise(spread, &sheet->per_member.view);
	int used =
		fprintf(sheet->screen.out, "%*s%c %*s %*s %*s %*s %*s %*s %5.1f%%  ", AMOUNT_WIDTH,
			amount_text(sheet, spread_saving(spread)).text, is_noise ? '~' : ' ', AMOUNT_WIDTH,
			amount_text(sheet, (double)spread->min).text, sheet->member_width,
			member_name(sheet, spread->min_member), AMOUNT_WIDTH,
			amount_text(sheet, spread_mean(spread)).text, AMOUNT_WIDTH,
			amount_text(sheet, (double)spread->max).text, sheet->member_width,
			member_name(sheet, spread->max_member), AMOUNT_WIDTH, amount_text(sheet, range).text,
			spread->max ? 100 * range / (double)spread->max : 0);

	screen_end_line(&sheet->screen, used, sheet->report, name);
	sheet->has_noise |= is_noise;
}

static int compare_savings(const void *left, const void *right, void *context)
{
	const struct sheet *sheet = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct spread *x = &sheet->spreads[a].of[sheet->measure],
			    *y = &sheet->spreads[b].of[sheet->measure];
	const struct function *functions = sheet->per_member.view.functions.items;

	return COMPARE(spread_saving(y), spread_saving(x)) ?: COMPARE(y->max, x->max)
		?: string_compare(functions[a].name, functions[b].name) ?: string_compare(functions[a].file, functions[b].file);
}

static void put_list(struct sheet *sheet, enum measure measure, const char *title)
{
	const struct view *view = &sheet->per_member.view;
	int64_t limit = sheet->report->options->limit ?: DEFAULT_LIMIT;
	ARRAY(uint32_t) rows = { 0 };

	sheet->measure = measure;
	for (uint32_t i = 1; i < view->functions.count; i++)
		if (sheet->spreads[i].of[measure].max &&
		    (measure != MEASURE_MPI || member_costs_is_mpi_call(&sheet->per_member, i)))
			*array_push(&rows) = i;
	sort(rows.items, rows.count, sizeof(*rows.items), compare_savings, sheet);
	if (rows.count)
		put_titles(sheet, title);
	for (uint32_t i = 0; i < rows.count && i < limit; i++)
		put_spread(sheet, &sheet->spreads[rows.items[i]].of[measure],
			   view->functions.items[rows.items[i]].name);
	if (rows.count > limit)
		fprintf(sheet->screen.out, "and %u more; --limit shows them\n", rows.count - (uint32_t)limit);
	array_free(&rows);
}

/* A job of MPI alone has further threads too, but they hardly run. */
static bool is_shared_by_threads(const struct member_costs *per_member)
{
	enum { LEAST_PART = 20 };
	const struct profile *profile = per_member->profile;
	const struct column *column = &profile->columns.items[per_member->column];
	int64_t further = 0;

	for (uint32_t i = 0; i < column->amounts.count; i++)
		if (profile->labels.items[profile->places.items[i].labels].thread > 1)
			further += column->amounts.items[i].value;
	return further > column->total.value / LEAST_PART;
}

/* Says what the members include and leave out, where that is not what a reader would assume. */
static void put_scope(const struct sheet *sheet)
{
	const struct member_costs *per_member = &sheet->per_member;
	const struct profile *profile = per_member->profile;
	uint32_t unranked = 0;
	bool has_threads = false;

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		bool is_left_out = sheet->over == KEY_RANK && profile->processes.items[i].mpi_rank == ABSENT;

		unranked += is_left_out;
		has_threads |= !is_left_out && profile->processes.items[i].threads > 1;
	}
	if (has_threads && sheet->over != KEY_THREAD && per_member->view.counter.unit == UNIT_NANOSECONDS &&
	    (profile->lacks_stacks || is_shared_by_threads(per_member)))
		fputs("Times are summed over threads, so the run itself may gain less; see --thread and --by "
		      "thread.\n",
		      sheet->screen.out);
	if (unranked)
		fprintf(sheet->screen.out, "Left out: %u %s without a rank.\n", unranked,
			unranked == 1 ? "process" : "processes");
	if (per_member->helpers)
		fprintf(sheet->screen.out, "Left out: %u %s that the MPI library started for itself.\n",
			per_member->helpers, per_member->helpers == 1 ? "thread" : "threads");
}

static void put_sheet(struct sheet *sheet)
{
	const struct spread *totals = sheet->spreads[0].of;
	bool is_cumulative = sheet->report->options->sort == SORT_TOTAL, has_mpi = totals[MEASURE_MPI].max;
	FILE *out = sheet->screen.out;

	sheet->member_width = (int)strlen(key_names[sheet->over]);
	for (uint32_t i = 0; i < sheet->per_member.members.count; i++)
		if ((int)strlen(member_name(sheet, i)) > sheet->member_width)
			sheet->member_width = (int)strlen(member_name(sheet, i));
	report_notes(sheet->report, "\n", out);
	fprintf(out, "%s over %u %s. The saving is max less mean: what perfect balance would gain.\n",
		style_name(sheet->report, sheet->per_member.view.counter.name, 0),
		sheet->per_member.members.count,
		sheet->per_member.members.count == 1 ? key_names[sheet->over] : plural(sheet->over));
	put_scope(sheet);
	put_titles(sheet, "in all");
	put_spread(sheet, &totals[MEASURE_WHOLE], "[total]");
	if (has_mpi) {
		put_spread(sheet, &totals[MEASURE_CUMULATIVE], "[computing]");
		put_spread(sheet, &totals[MEASURE_MPI], "[in MPI]");
	}
	put_list(sheet, is_cumulative ? MEASURE_CUMULATIVE : MEASURE_SELF,
		 strings_format(sheet->per_member.view.strings, "%s%s", has_mpi ? "computing, " : "",
				is_cumulative ? "cumulative" : "self"));
	put_list(sheet, MEASURE_MPI, "MPI calls, cumulative");
	if (sheet->has_noise)
		fputs("\n~ Sampling alone could give this much.\n", out);
}

/* Unless --by says, it is the largest kind of which there are several. */
static enum key choose_members(const struct report *report)
{
	static const enum key kinds[] = { KEY_THREAD, KEY_PROCESS, KEY_RANK };
	const struct profile *profile = report->profile;
	struct rank_set ranks = profile_ranks(profile);
	bool has_ranks = rank_set_size(&ranks) > 1 || profile->summed_ranks.ranges.count;

	rank_set_free(&ranks);
	for (size_t i = 0; i < LENGTH(kinds); i++)
		if (keys_have(&report->spec->options.keys, kinds[i]))
			return kinds[i];
	return has_ranks ? KEY_RANK : profile->processes.count > 1 ? KEY_PROCESS : KEY_THREAD;
}

static int imbalance_write(const struct report *report, struct output *out, struct error *err)
{
	struct sheet sheet = { .report = report,
			       .screen = screen_of(out->stream),
			       .over = choose_members(report) };
	int rc = member_costs_open(&sheet.per_member, report->spec, sheet.over, err);

	if (rc == 0 && !sheet.per_member.members.count)
		rc = error_set(err, "--imbalance has nothing to compare: the inputs tell no %s apart",
			       plural(sheet.over));
	if (rc == 0) {
		sheet.spreads = spreads_find(&sheet.per_member);
		put_sheet(&sheet);
	}
	free(sheet.spreads);
	member_costs_close(&sheet.per_member);
	return rc;
}

const struct format imbalance_format = {
	.option = { "--imbalance", .help = "each function's spread over MPI ranks or threads" },
	.write = imbalance_write,
	.ranks = RANKS_COMPARED,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_limit = true,
};
