/* imbalance.c - --imbalance: how each function's cost is spread over the members, which are ranks, processes
 * or threads. With a baseline, it shows how that has changed. */
#include "analyse/report/terminal/imbalance.h"

#include <math.h>
#include <string.h>

#include "analyse/driver/format.h"
#include "analyse/report/same_code.h"

enum { DEFAULT_LIMIT = 20, AMOUNT_WIDTH = 9 };

/* One table of the report. */
struct row_list {
	const struct imbalance_report *table;
	enum measure measure;
	ARRAY(struct imbalance_row) rows;
	uint32_t shown;
};

static const char *plural(enum key over)
{
	return over == KEY_RANK ? "ranks" : over == KEY_THREAD ? "threads" : "processes";
}

static const char *member_name(const struct imbalance_report *table, uint32_t member)
{
	enum { WIDEST = 24 };

	return style_name(table->report, table->sides[SIDE_RUN].per_member.members.items[member].name,
			  WIDEST);
}

static bool has_baseline(const struct imbalance_report *table)
{
	return table->report->spec->baseline != NULL;
}

static const struct counter *counter_of(const struct imbalance_report *table)
{
	return &table->sides[SIDE_RUN].per_member.view.counter;
}

struct amounts imbalance_amounts(const struct imbalance_report *table, const struct imbalance_row *row,
				 enum measure measure, enum side side)
{
	const struct compared_members *own = &table->sides[side];
	const struct view *view = &own->per_member.view;

	if (row->indices[side] == NO_INDEX)
		return (struct amounts){ .is_noise = true };
	const struct spread *spread = &own->spreads[row->indices[side]].of[measure];
	double max = (double)spread->max * own->period;
	return (struct amounts){ spread_saving(spread) * own->period,
				 (double)spread->min * own->period,
				 spread_mean(spread) * own->period,
				 max,
				 max * view->sample_weights[SIDE_RUN] * own->period,
				 spread->max == spread->min || spread_is_noise(spread, view) };
}

static void put_titles(const struct imbalance_report *table, const char *title)
{
	const char *member = key_names[table->over];

	if (has_baseline(table))
		screen_print(&table->screen, COLOUR_BOLD, "\n%*s %*s  %*s %*s %*s %*s %*s  %s", AMOUNT_WIDTH,
			     "saving", AMOUNT_WIDTH, "change", AMOUNT_WIDTH, "mean", AMOUNT_WIDTH, "change",
			     AMOUNT_WIDTH, "max", AMOUNT_WIDTH, "change", table->member_width, member, title);
	else
		screen_print(&table->screen, COLOUR_BOLD, "\n%*s  %*s %*s %*s %*s %*s %*s %6s  %s",
			     AMOUNT_WIDTH, "saving", AMOUNT_WIDTH, "min", table->member_width, member,
			     AMOUNT_WIDTH, "mean", AMOUNT_WIDTH, "max", table->member_width, member,
			     AMOUNT_WIDTH, "max-min", "of max", title);
	fputc('\n', table->screen.out);
}

static struct number_text cost_text(const struct imbalance_report *table, double value)
{
	return amount_text(counter_of(table)->unit, value * table->sides[SIDE_RUN].period);
}

static int put_spread(struct imbalance_report *table, const struct spread *spread)
{
	double range = (double)(spread->max - spread->min);
	bool is_noise = spread_is_noise(spread, &table->sides[SIDE_RUN].per_member.view);
	int used = fprintf(table->screen.out, "%*s%c %*s %*s %*s %*s %*s %*s %5.1f%%  ", AMOUNT_WIDTH,
			   cost_text(table, spread_saving(spread)).text, is_noise ? '~' : ' ', AMOUNT_WIDTH,
			   cost_text(table, (double)spread->min).text, table->member_width,
			   member_name(table, spread->min_member), AMOUNT_WIDTH,
			   cost_text(table, spread_mean(spread)).text, AMOUNT_WIDTH,
			   cost_text(table, (double)spread->max).text, table->member_width,
			   member_name(table, spread->max_member), AMOUNT_WIDTH, cost_text(table, range).text,
			   spread->max ? 100 * range / (double)spread->max : 0);

	table->has_noise |= is_noise;
	return used;
}

static int put_amount_and_change(const struct imbalance_report *table, double now, double before,
				 const char *end)
{
	enum unit unit = counter_of(table)->unit;

	return fprintf(table->screen.out, "%*s %*s%s", AMOUNT_WIDTH, amount_text(unit, now).text,
		       AMOUNT_WIDTH, style_difference(table->report, unit, now, before).text, end);
}

/* A saving is as uncertain as the largest member's cost. Its change is noise if it is within two standard
 * deviations of that, or if neither side has more than sampling alone would give. */
bool imbalance_change_is_noise(struct amounts now, struct amounts before)
{
	double change = fabs(now.saving - before.saving);

	return change > 0 &&
	       ((now.is_noise && before.is_noise) || change <= 2 * sqrt(now.variance + before.variance));
}

static int put_change(struct imbalance_report *table, const struct imbalance_row *row, enum measure measure)
{
	struct amounts now = imbalance_amounts(table, row, measure, SIDE_RUN),
		       before = imbalance_amounts(table, row, measure, SIDE_BASELINE);
	bool is_noise = imbalance_change_is_noise(now, before);
	const struct spreads *spreads = table->sides[SIDE_RUN].spreads;

	int used = put_amount_and_change(table, now.saving, before.saving, is_noise ? "~ " : "  ");
	used += put_amount_and_change(table, now.mean, before.mean, " ");
	used += put_amount_and_change(table, now.max, before.max, " ");
	used += fprintf(table->screen.out, "%*s  %s", table->member_width,
			now.max > 0
				? member_name(table, spreads[row->indices[SIDE_RUN]].of[measure].max_member)
				: "-",
			(now.max > 0) == (before.max > 0) ? ""
			: now.max > 0                     ? "(new) "
							  : "(gone) ");
	table->has_noise |= is_noise;
	return used;
}

/* Writes a row up to its name, and returns the width of that. */
static int put_figures(struct imbalance_report *table, const struct imbalance_row *row, enum measure measure)
{
	if (has_baseline(table))
		return put_change(table, row, measure);
	return put_spread(table, &table->sides[SIDE_RUN].spreads[row->indices[SIDE_RUN]].of[measure]);
}

static void put_row(struct imbalance_report *table, const struct imbalance_row *row, enum measure measure,
		    const char *name)
{
	if (table->report->options->csv)
		imbalance_put_csv_row(table, row, measure, name);
	else
		screen_end_line(&table->screen, put_figures(table, row, measure), table->report, name);
}

/* Returns the sizes of the changes, which without a baseline are the amounts themselves. */
static struct amounts change_sizes(const struct row_list *list, const struct imbalance_row *row)
{
	struct amounts now = imbalance_amounts(list->table, row, list->measure, SIDE_RUN),
		       before = imbalance_amounts(list->table, row, list->measure, SIDE_BASELINE);

	return (struct amounts){ .saving = fabs(now.saving - before.saving),
				 .max = fabs(now.max - before.max) };
}

static int compare_savings(const void *left, const void *right, void *list)
{
	const struct imbalance_row *a = left, *b = right;
	struct amounts x = change_sizes(list, a), y = change_sizes(list, b);

	return COMPARE(y.saving, x.saving) ?: COMPARE(y.max, x.max)
		?: string_compare(a->function->name, b->function->name) ?: string_compare(a->function->file, b->function->file);
}

static bool has_cost(const struct imbalance_report *table, const struct imbalance_row *row,
		     enum measure measure)
{
	for (enum side side = 0; side < SIDES; side++)
		if (imbalance_amounts(table, row, measure, side).max > 0 &&
		    (measure != MEASURE_MPI || !row->indices[side] ||
		     member_costs_is_mpi_call(&table->sides[side].per_member, row->indices[side])))
			return true;
	return false;
}

/* Also adds the notes on the rows that are shown. */
static struct row_list choose_rows(const struct imbalance_report *table, enum measure measure)
{
	int64_t limit = report_limit(table->report, DEFAULT_LIMIT);
	struct row_list list = { .table = table, .measure = measure };

	for (uint32_t i = 1; i < table->rows.count; i++)
		if (has_cost(table, &table->rows.items[i], measure))
			*array_push(&list.rows) = table->rows.items[i];
	array_sort(&list.rows, compare_savings, &list);
	list.shown = list.rows.count < limit ? list.rows.count : (uint32_t)limit;
	for (uint32_t i = 0; i < list.shown && i < SAME_CODE_FIRST_ROWS; i++)
		same_code_note(table->report, list.rows.items[i].function);
	return list;
}

/* A note on a binary that has no row, such as one of an MPI library's parts, would change nothing. */
static void drop_other_notes(const struct report *report, const struct row_list *lists, size_t count)
{
	ARRAY(const char *) paths = { 0 };

	for (const struct row_list *list = lists; list < lists + count; list++)
		for (uint32_t i = 0; i < list->shown; i++)
			*array_push(&paths) = list->rows.items[i].function->file;
	notes_keep_objects(report->notes, paths.items, paths.count);
	array_free(&paths);
}

static void put_list(struct imbalance_report *table, const struct row_list *list, const char *title)
{
	struct screen_names names = { 0 };

	if (table->report->options->csv) {
		for (uint32_t i = 0; i < list->shown; i++)
			put_row(table, &list->rows.items[i], list->measure,
				list->rows.items[i].function->name);
		return;
	}
	if (list->rows.count)
		put_titles(table, title);
	for (uint32_t i = 0; i < list->shown; i++)
		screen_names_add(&names, list->rows.items[i].function);
	for (uint32_t i = 0; i < list->shown; i++)
		screen_end_function(&table->screen, put_figures(table, &list->rows.items[i], list->measure),
				    table->report, &names, list->rows.items[i].function);
	screen_names_free(&names);
	if (list->shown < list->rows.count)
		fprintf(table->screen.out, "and %u more; --limit shows them\n",
			list->rows.count - list->shown);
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
	const struct member_costs *per_member = &table->sides[SIDE_RUN].per_member;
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
		report_remark(
			table->report, table->screen.out,
			"Times are summed over threads, so the run itself may gain less; see --thread and "
			"--by thread.");
	if (unranked)
		report_remark(table->report, table->screen.out, "Left out: %u %s without a rank.", unranked,
			      unranked == 1 ? "process" : "processes");
	if (per_member->unnumbered)
		report_remark(
			table->report, table->screen.out,
			"Left out: the threads that could not be told apart, and are added up by name.");
	if (per_member->helpers)
		report_remark(table->report, table->screen.out,
			      "Left out: %u %s that the MPI library started for itself.", per_member->helpers,
			      per_member->helpers == 1 ? "thread" : "threads");
}

static void put_heading(const struct imbalance_report *table)
{
	uint32_t members = table->sides[SIDE_RUN].per_member.members.count,
		 before = table->sides[SIDE_BASELINE].per_member.members.count;

	fprintf(table->screen.out, "%s over %u %s", style_name(table->report, counter_of(table)->name, 0),
		members, members == 1 ? key_names[table->over] : plural(table->over));
	if (has_baseline(table) && before != members)
		fprintf(table->screen.out, ", and over %u in the baseline", before);
	fputs(". The saving is max less mean: what perfect balance would gain.\n", table->screen.out);
}

static void put_report(struct imbalance_report *table)
{
	const struct imbalance_row *total = table->rows.items;
	bool is_cumulative = table->report->options->sort == SORT_TOTAL,
	     has_mpi = has_cost(table, total, MEASURE_MPI), has_idle = has_cost(table, total, MEASURE_IDLE);
	struct row_list computing = choose_rows(table, is_cumulative ? MEASURE_CUMULATIVE : MEASURE_SELF),
			in_mpi = choose_rows(table, MEASURE_MPI);

	table->member_width = (int)strlen(key_names[table->over]);
	for (uint32_t i = 0; i < table->sides[SIDE_RUN].per_member.members.count; i++)
		if ((int)strlen(member_name(table, i)) > table->member_width)
			table->member_width = (int)strlen(member_name(table, i));
	drop_other_notes(table->report, (const struct row_list[]){ computing, in_mpi }, 2);
	report_notes(table->report, "\n", table->screen.out);
	if (table->report->options->csv) {
		put_caveats(table);
		imbalance_put_csv_row(table, total, MEASURE_WHOLE, NULL); /* the header */
	} else {
		put_heading(table);
		put_caveats(table);
		put_titles(table, "in all");
	}
	put_row(table, total, MEASURE_WHOLE, "[total]");
	if (has_mpi || has_idle)
		put_row(table, total, MEASURE_CUMULATIVE, "[computing]");
	if (has_mpi)
		put_row(table, total, MEASURE_MPI, "[in MPI]");
	if (has_idle)
		put_row(table, total, MEASURE_IDLE, "[idle threads]");
	put_list(table, &computing,
		 strings_format(table->report->profile->strings, "%s%s",
				has_mpi || has_idle ? "computing, " : "",
				is_cumulative ? "cumulative" : "self"));
	put_list(table, &in_mpi, "MPI calls, cumulative");
	imbalance_put_times(table);
	if (table->has_noise)
		fputs("\n~ Sampling alone could give this much.\n", table->screen.out);
	array_free(&computing.rows);
	array_free(&in_mpi.rows);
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

static int open_side(struct imbalance_report *table, enum side side, struct error *err)
{
	struct compared_members *own = &table->sides[side];
	struct view_spec spec = *table->report->spec;

	if (side == SIDE_BASELINE) {
		spec.run = spec.baseline;
		spec.baseline = table->report->spec->run;
	}
	if (member_costs_open(&own->per_member, &spec, table->over, err) < 0)
		return -1;
	if (!own->per_member.members.count)
		return error_set(err, "--imbalance has nothing to compare: the %s no %s apart",
				 side == SIDE_RUN ? "inputs tell" : "baseline tells", plural(table->over));
	own->spreads = spreads_find(&own->per_member);
	own->period = (double)own->per_member.view.counter.period;
	/* A rank is the sum of its repeats, and so is scaled with them. A process or a thread ran once. */
	if (spec.run->scale > 0 && table->over != KEY_RANK &&
	    own->per_member.view.counter.combine == COMBINE_SUM)
		own->period /= spec.run->scale;
	return 0;
}

static void find_rows(struct imbalance_report *table)
{
	const struct view *now = &table->sides[SIDE_RUN].per_member.view;
	struct view *before = &table->sides[SIDE_BASELINE].per_member.view;
	uint32_t count = before->functions.count;
	uint32_t *matches = has_baseline(table) ? view_match_functions(now, before) : NULL;

	for (uint32_t i = 0; i < now->functions.count; i++)
		*array_push(&table->rows) =
			(struct imbalance_row){ &now->functions.items[i], { i, NO_INDEX } };
	for (uint32_t i = 0; matches && i < count; i++)
		if (!i || matches[i])
			table->rows.items[matches[i]].indices[SIDE_BASELINE] = i;
		else
			*array_push(&table->rows) =
				(struct imbalance_row){ &before->functions.items[i], { NO_INDEX, i } };
	free(matches);
}

static int imbalance_write(const struct report *report, struct output *out, struct error *err)
{
	struct imbalance_report table = { .report = report,
					  .screen = screen_of(out->stream),
					  .csv.out = out->stream,
					  .over = choose_members(report) };
	int rc = open_side(&table, SIDE_RUN, err);

	if (rc == 0 && has_baseline(&table))
		rc = open_side(&table, SIDE_BASELINE, err);
	if (rc == 0) {
		find_rows(&table);
		put_report(&table);
	}
	for (enum side side = 0; side < SIDES; side++) {
		free(table.sides[side].spreads);
		member_costs_close(&table.sides[side].per_member);
	}
	array_free(&table.rows);
	return rc;
}

const struct format imbalance_format = {
	.option = { "--imbalance", .help = "each function's spread over MPI ranks or threads" },
	.write = imbalance_write,
	.ranks = RANKS_COMPARED,
	.times = TIMES_ON_AXIS,
	.knows_constructs = true,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_limit = true,
	.takes_csv = true,
	.picks_rows = true,
};
