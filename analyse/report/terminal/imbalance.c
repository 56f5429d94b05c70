/* imbalance.c - --imbalance: how each function's cost is spread over the members, which are ranks, processes
 * or threads. */
#include <string.h>

#include "analyse/driver/format.h"
#include "analyse/report/terminal/screen.h"
#include "analyse/transform/spread.h"

enum { DEFAULT_LIMIT = 20, AMOUNT_WIDTH = 9 };

struct imbalance_report {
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

static const char *member_name(const struct imbalance_report *table, uint32_t member)
{
	enum { WIDEST = 24 };

	return style_name(table->report, table->per_member.members.items[member].name, WIDEST);
}

static void put_titles(const struct imbalance_report *table, const char *title)
{
	const char *member = key_names[table->over];

	screen_print(&table->screen, COLOUR_BOLD, "\n%*s  %*s %*s %*s %*s %*s %*s %6s  %s", AMOUNT_WIDTH,
		     "saving", AMOUNT_WIDTH, "min", table->member_width, member, AMOUNT_WIDTH, "mean",
		     AMOUNT_WIDTH, "max", table->member_width, member, AMOUNT_WIDTH, "max-min", "of max",
		     title);
	fputc('\n', table->screen.out);
}

static struct number_text amount_text(const struct imbalance_report *table, double value)
{
	const struct counter *counter = &table->per_member.view.counter;

	return style_amount(counter->unit, value * (double)counter->period);
}

static void put_spread(struct imbalance_report *table, const struct spread *spread, const char *name)
{
	double range = (double)(spread->max - spread->min);
	bool is_noise = spread_is_noise(spread, &table->per_member.view);
	int used =
		fprintf(table->screen.out, "%*s%c %*s %*s %*s %*s %*s %*s %5.1f%%  ", AMOUNT_WIDTH,
			amount_text(table, spread_saving(spread)).text, is_noise ? '~' : ' ', AMOUNT_WIDTH,
			amount_text(table, (double)spread->min).text, table->member_width,
			member_name(table, spread->min_member), AMOUNT_WIDTH,
			amount_text(table, spread_mean(spread)).text, AMOUNT_WIDTH,
			amount_text(table, (double)spread->max).text, table->member_width,
			member_name(table, spread->max_member), AMOUNT_WIDTH, amount_text(table, range).text,
			spread->max ? 100 * range / (double)spread->max : 0);

	screen_end_line(&table->screen, used, table->report, name);
	table->has_noise |= is_noise;
}

static int compare_savings(const void *left, const void *right, void *context)
{
	const struct imbalance_report *table = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct spread *x = &table->spreads[a].of[table->measure],
			    *y = &table->spreads[b].of[table->measure];
	const struct function *functions = table->per_member.view.functions.items;

	return COMPARE(spread_saving(y), spread_saving(x)) ?: COMPARE(y->max, x->max)
		?: string_compare(functions[a].name, functions[b].name) ?: string_compare(functions[a].file, functions[b].file);
}

static void put_list(struct imbalance_report *table, enum measure measure, const char *title)
{
	const struct view *view = &table->per_member.view;
	int64_t limit = table->report->options->limit ?: DEFAULT_LIMIT;
	ARRAY(uint32_t) rows = { 0 };

	table->measure = measure;
	for (uint32_t i = 1; i < view->functions.count; i++)
		if (table->spreads[i].of[measure].max &&
		    (measure != MEASURE_MPI || member_costs_is_mpi_call(&table->per_member, i)))
			*array_push(&rows) = i;
	array_sort(&rows, compare_savings, table);
	if (rows.count)
		put_titles(table, title);
	for (uint32_t i = 0; i < rows.count && i < limit; i++)
		put_spread(table, &table->spreads[rows.items[i]].of[measure],
			   view->functions.items[rows.items[i]].name);
	if (rows.count > limit)
		fprintf(table->screen.out, "and %u more; --limit shows them\n", rows.count - (uint32_t)limit);
	array_free(&rows);
}

/* Whether threads other than the main ones have over a twentieth of the cost. Their mere presence says
 * nothing, since the MPI library starts threads that hardly run. */
static bool is_shared_by_threads(const struct member_costs *per_member)
{
	enum { LEAST_PART = 20 };
	const struct profile *profile = per_member->profile;
	const struct column *column = &profile->columns.items[per_member->column];
	int64_t in_other_threads = 0;

	for (uint32_t i = 0; i < column->amounts.count; i++)
		if (profile->labels.items[profile->places.items[i].labels].thread > 1)
			in_other_threads += column->amounts.items[i].value;
	return in_other_threads > column->total.value / LEAST_PART;
}

/* Says what the members include and leave out, where that is not what a reader would assume. */
static void put_caveats(const struct imbalance_report *table)
{
	const struct member_costs *per_member = &table->per_member;
	const struct profile *profile = per_member->profile;
	uint32_t unranked = 0;
	bool has_threads = false;

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		bool is_left_out = table->over == KEY_RANK && profile->processes.items[i].mpi_rank == ABSENT;

		unranked += is_left_out;
		has_threads |= !is_left_out && profile->processes.items[i].threads > 1;
	}
	if (has_threads && table->over != KEY_THREAD && per_member->view.counter.unit == UNIT_NANOSECONDS &&
	    (profile->lacks_stacks || is_shared_by_threads(per_member)))
		fputs("Times are summed over threads, so the run itself may gain less; see --thread and --by "
		      "thread.\n",
		      table->screen.out);
	if (unranked)
		fprintf(table->screen.out, "Left out: %u %s without a rank.\n", unranked,
			unranked == 1 ? "process" : "processes");
	if (per_member->helpers)
		fprintf(table->screen.out, "Left out: %u %s that the MPI library started for itself.\n",
			per_member->helpers, per_member->helpers == 1 ? "thread" : "threads");
}

static void put_report(struct imbalance_report *table)
{
	const struct spread *totals = table->spreads[0].of;
	bool is_cumulative = table->report->options->sort == SORT_TOTAL, has_mpi = totals[MEASURE_MPI].max;
	FILE *out = table->screen.out;

	table->member_width = (int)strlen(key_names[table->over]);
	for (uint32_t i = 0; i < table->per_member.members.count; i++)
		if ((int)strlen(member_name(table, i)) > table->member_width)
			table->member_width = (int)strlen(member_name(table, i));
	report_notes(table->report, "\n", out);
	fprintf(out, "%s over %u %s. The saving is max less mean: what perfect balance would gain.\n",
		style_name(table->report, table->per_member.view.counter.name, 0),
		table->per_member.members.count,
		table->per_member.members.count == 1 ? key_names[table->over] : plural(table->over));
	put_caveats(table);
	put_titles(table, "in all");
	put_spread(table, &totals[MEASURE_WHOLE], "[total]");
	if (has_mpi) {
		put_spread(table, &totals[MEASURE_CUMULATIVE], "[computing]");
		put_spread(table, &totals[MEASURE_MPI], "[in MPI]");
	}
	put_list(table, is_cumulative ? MEASURE_CUMULATIVE : MEASURE_SELF,
		 strings_format(table->per_member.view.strings, "%s%s", has_mpi ? "computing, " : "",
				is_cumulative ? "cumulative" : "self"));
	put_list(table, MEASURE_MPI, "MPI calls, cumulative");
	if (table->has_noise)
		fputs("\n~ Sampling alone could give this much.\n", out);
}

/* Chooses what to compare. Unless --by says so, it is the first of ranks, processes and threads of which
 * there are several. */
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
	struct imbalance_report table = { .report = report,
					  .screen = screen_of(out->stream),
					  .over = choose_members(report) };
	int rc = member_costs_open(&table.per_member, report->spec, table.over, err);

	if (rc == 0 && !table.per_member.members.count)
		rc = error_set(err, "--imbalance has nothing to compare: the inputs tell no %s apart",
			       plural(table.over));
	if (rc == 0) {
		table.spreads = spreads_find(&table.per_member);
		put_report(&table);
	}
	free(table.spreads);
	member_costs_close(&table.per_member);
	return rc;
}

const struct format imbalance_format = {
	.option = { "--imbalance", .help = "each function's spread over MPI ranks or threads" },
	.write = imbalance_write,
	.ranks = RANKS_COMPARED,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_limit = true,
};
