/* flat.c - --flat: one row per function, or per value of the keys of --by. It is pprof's top, with gprof's
 * columns for calls. */
#include "analyse/report/terminal/flat.h"

#include <ctype.h>
#include <string.h>

#include "analyse/driver/format.h"
#include "analyse/report/csv.h"
#include "analyse/report/same_code.h"

enum { MAX_COLUMNS = 11 + RATIO_COUNT + TRAFFICS + KEYS, KEY_WIDTH = 32 };

struct flat_table {
	const struct report *report;
	const struct graph *graph;
	struct keys keys;
	struct related_counters related;
	/* The sum% column shows this: the own costs of the rows so far. */
	struct cost sum[SIDES];
	bool lacks_costs; /* some row that is shown has calls, but no cost per call */
};

struct table_line {
	const char *titles[MAX_COLUMNS], *cells[MAX_COLUMNS];
	unsigned count;
};

static int64_t calls_of(const struct flat_table *table, uint32_t function)
{
	return table->related.calls.functions ? table->related.calls.functions[function].calls : 0;
}

static bool has_change(const struct cost sides[SIDES])
{
	return cost_change(sides).value != 0;
}

static bool is_listed(const struct flat_table *table, uint32_t function)
{
	const struct graph_row *row = &table->graph->rows[function];
	const struct view *view = table->report->view;
	/* The root, and the frame that stands for a group such as a thread, only hold other frames. They get
	 * a row only if they have a cost of their own. */
	bool is_holder = !function || (view->has_groups && row->depth == 1);

	return has_change(row->self) ||
	       (!is_holder && (has_change(row->total) || calls_of(table, function) ||
			       (table->graph->lists_events && row->total[SIDE_RUN].calls)));
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct flat_table *table = context;
	const struct graph_row *a = &table->graph->rows[*(const uint32_t *)left];
	const struct graph_row *b = &table->graph->rows[*(const uint32_t *)right];
	int by_calls =
		COMPARE(calls_of(table, *(const uint32_t *)right), calls_of(table, *(const uint32_t *)left));
	int by_self = COMPARE(cost_change_size(b->self), cost_change_size(a->self));

	if (table->report->options->sort == SORT_TOTAL)
		return COMPARE(a->rank, b->rank);
	if (table->report->options->sort == SORT_HITS && by_calls)
		return by_calls;
	return by_self ?: by_calls ?: COMPARE(a->rank, b->rank);
}

static void add_cell(const struct flat_table *table, struct table_line *line, const char *title,
		     const char *text)
{
	line->titles[line->count] = title;
	line->cells[line->count++] = strings_intern(table->report->view->strings, text);
}

/* With a baseline, ~ follows a change that is within noise. */
static const char *cost_text(const struct view *view, const struct cost sides[SIDES])
{
	const char *mark = style_is_noise(view, sides) ? "~" : view->has_baseline ? " " : "";

	return strings_format(view->strings, "%s%s", style_change(view, cost_change(sides).value).text, mark);
}

static struct number_text count_text(int64_t count)
{
	return count ? text_thousands(count) : (struct number_text){ "-" };
}

static struct number_text per_call_text(const struct counter *counter, int64_t value, int64_t calls)
{
	return calls ? amount_text(counter->unit, (double)value * (double)counter->period / (double)calls)
		     : (struct number_text){ "-" };
}

/* Whether a column of MPI's or of files' costs adds to what the table has. */
static bool shows_traffic(const struct flat_table *table, enum traffic traffic)
{
	return table->related.traffic[traffic] &&
	       traffic != traffic_of_counter(table->report->view->counter.name);
}

static void add_traffic_cells(const struct flat_table *table, struct table_line *line, uint32_t function)
{
	for (enum traffic traffic = 0; traffic < TRAFFICS; traffic++) {
		const struct cost *costs = table->related.traffic[traffic];

		if (costs && traffic == traffic_time_of(traffic))
			add_cell(table, line, "calls", count_text(costs[function].calls).text);
		if (costs && shows_traffic(table, traffic))
			add_cell(table, line, traffic_counters[traffic].column,
				 costs[function].calls ? amount_text(traffic_counters[traffic].unit,
								     (double)costs[function].value)
								 .text
						       : "-");
	}
}

/* Returns a function's line, and adds its own cost to table->sum. Every line has the same columns. */
static struct table_line row_line(struct flat_table *table, uint32_t function)
{
	const struct report *report = table->report;
	const struct view *view = report->view;
	const struct graph_row *row = &table->graph->rows[function];
	int64_t total = table->graph->total.value;
	struct table_line line = { 0 };

	view_add_costs(view, table->sum, row->self);
	add_cell(table, &line, "flat", cost_text(view, row->self));
	add_cell(table, &line, "flat%", style_percent(report, row->self, total).text);
	add_cell(table, &line, "sum%", style_percent(report, table->sum, total).text);
	add_cell(table, &line, "cum", cost_text(view, row->total));
	add_cell(table, &line, "cum%", style_percent(report, row->total, total).text);
	if (report->options->calls)
		add_cell(table, &line, "events", text_thousands(cost_change(row->self).calls).text);
	if (table->related.calls.functions) {
		const struct call_count *count = &table->related.calls.functions[function];
		int64_t calls = count->lacks_cost ? 0 : count->calls;

		add_cell(table, &line, "calls", count_text(count->calls).text);
		if (table->related.calls.has_recursion)
			add_cell(table, &line, "recursive", count_text(count->recursive).text);
		add_cell(table, &line, "self/call",
			 per_call_text(&view->counter, row->self[SIDE_RUN].value, calls).text);
		add_cell(table, &line, "total/call",
			 per_call_text(&view->counter, row->total[SIDE_RUN].value, calls).text);
		table->lacks_costs |= count->lacks_cost;
	}
	for (size_t k = 0; k < RATIO_COUNT; k++)
		if (table->related.ratios[k])
			add_cell(table, &line, ratios[k].title, table->related.ratios[k][function].text);
	add_traffic_cells(table, &line, function);
	if (view->has_baseline && !view->is_growth_alone)
		add_cell(table, &line, "change",
			 *change_novelty(row->total) ? change_novelty(row->total) : "-");
	for (unsigned i = 0; i < table->keys.count; i++) {
		enum key key = table->keys.order[i];
		const char *text = key_text(key, view, row->function);

		/* shorten_last_cells() shortens the last column, once the widths of the others are known. */
		if (i + 1 < table->keys.count)
			text = style_name(report, text,
					  key == KEY_FUNCTION || key == KEY_PATH ? 2 * KEY_WIDTH : KEY_WIDTH);
		add_cell(table, &line, key_names[key], text);
	}
	return line;
}

/* The titles are taken from the root's line. The table is a copy, so that this line adds nothing to the sum.
 */
static struct table_line title_line(struct flat_table table)
{
	struct table_line line = row_line(&table, 0);

	memcpy(line.cells, line.titles, sizeof(line.cells));
	return line;
}

static void put_line(const struct flat_table *table, const struct table_line *line, const size_t *widths,
		     enum colour colour, const struct screen *screen)
{
	screen_colour(screen, colour);
	for (unsigned i = 0; i + 1 < line->count; i++) {
		int padding = (int)(widths[i] - text_width(line->cells[i]));
		bool is_number = i + table->keys.count < line->count;

		fprintf(screen->out, "%*s%s%*s  ", is_number ? padding : 0, "", line->cells[i],
			is_number ? 0 : padding, "");
	}
	fputs(line->cells[line->count - 1], screen->out);
	screen_colour(screen, COLOUR_PLAIN);
	fputc('\n', screen->out);
}

/* Fits the last column of the functions' lines to the screen. Where it is the only key, no two lines may look
 * the same. */
static void shorten_last_cells(const struct flat_table *table, struct table_line *lines,
			       const uint32_t *functions, uint32_t count, size_t room)
{
	struct name_label *labels = allocate(count, sizeof(*labels));
	bool is_by_function = table->keys.count == 1 && table->keys.order[0] == KEY_FUNCTION;

	for (uint32_t i = 0; i < count; i++) {
		const struct function *function = table->graph->rows[functions[i]].function;
		/* Rows by line or by object have only a base name, which many of Python's files share. */
		bool has_file = is_by_function || (table->keys.count == 1 && function->kind == FRAME_PYTHON);

		labels[i] = (struct name_label){ lines[i].cells[lines[i].count - 1],
						 .file = has_file ? function->file : NULL };
	}
	screen_labels(table->report, labels, count, room);
	for (uint32_t i = 0; i < count; i++)
		lines[i].cells[lines[i].count - 1] = labels[i].text;
	free(labels);
}

static void put_rows(struct flat_table *table, const uint32_t *functions, uint32_t count,
		     const struct screen *screen)
{
	struct table_line *lines = allocate((size_t)count + 1, sizeof(*lines));
	size_t widths[MAX_COLUMNS] = { 0 }, used = 0;

	for (uint32_t i = 0; i <= count; i++) {
		lines[i] = i ? row_line(table, functions[i - 1]) : title_line(*table);
		for (unsigned k = 0; k + 1 < lines[i].count; k++)
			if (text_width(lines[i].cells[k]) > widths[k])
				widths[k] = text_width(lines[i].cells[k]);
	}
	for (unsigned k = 0; k + 1 < lines->count; k++)
		used += widths[k] + 2;
	shorten_last_cells(table, lines + 1, functions, count, screen_room(screen, used));
	put_line(table, lines, widths, COLOUR_BOLD, screen);
	for (uint32_t i = 0; i < count; i++) {
		const struct graph_row *row = &table->graph->rows[functions[i]];

		put_line(table, &lines[i + 1], widths,
			 screen_change_colour(table->report->view, table->report->options->sort == SORT_TOTAL
									   ? row->total
									   : row->self),
			 screen);
	}
	free(lines);
}

/* The ratios come as text such as 1.25, 3.10% or -, and the column of L1-miss is l1_miss_percent. */
static void put_csv_ratio(struct csv *csv, const struct ratio *ratio, const char *text)
{
	char column[64], *end;
	double value = strtod(text, &end);

	snprintf(column, sizeof(column), "%s%s", ratio->title, ratio->is_percentage ? "_percent" : "");
	for (char *at = column; *at; at++)
		*at = (char)(*at == '-' ? '_' : tolower((unsigned char)*at));
	csv_number(csv, column, end == text ? NAN : value, 2);
}

static void put_csv_calls(struct csv *csv, const struct counter *counter, const struct graph_row *row,
			  const struct call_count *count)
{
	long double scale =
		count->lacks_cost || !count->calls ? NAN : (long double)counter->period / count->calls;

	csv_number(csv, "calls", count->calls, 0);
	csv_number(csv, "recursive_calls", count->recursive, 0);
	csv_amount(csv, "self_per_call", counter->unit, scale * row->self[SIDE_RUN].value);
	csv_amount(csv, "total_per_call", counter->unit, scale * row->total[SIDE_RUN].value);
}

static void put_csv_row(struct csv *csv, const struct flat_table *table, uint32_t function)
{
	const struct report *report = table->report;
	const struct graph_row *row = &table->graph->rows[function];

	for (unsigned i = 0; i < table->keys.count; i++)
		csv_text(csv, key_names[table->keys.order[i]],
			 key_text(table->keys.order[i], report->view, row->function));
	csv_cost(csv, "self", report, row->self, table->graph->total.value);
	csv_cost(csv, "total", report, row->total, table->graph->total.value);
	if (report->options->calls)
		csv_number(csv, report->spec->baseline ? "events_change" : "events",
			   cost_change(row->self).calls, 0);
	if (table->related.calls.functions)
		put_csv_calls(csv, &report->view->counter, row, &table->related.calls.functions[function]);
	for (size_t k = 0; k < RATIO_COUNT; k++)
		if (table->related.ratios[k])
			put_csv_ratio(csv, &ratios[k], table->related.ratios[k][function].text);
	for (enum traffic traffic = 0; traffic < TRAFFICS; traffic++) {
		const struct cost *costs = table->related.traffic[traffic];

		if (costs && traffic == traffic_time_of(traffic))
			csv_number(csv, "calls", costs[function].calls, 0);
		if (costs && shows_traffic(table, traffic))
			csv_amount(csv, traffic_counters[traffic].column, traffic_counters[traffic].unit,
				   costs[function].value);
	}
	if (keys_have(&table->keys, KEY_FUNCTION) || keys_have(&table->keys, KEY_OBJECT))
		csv_object(csv, report->view, row->function);
	csv_end_row(csv);
}

static void put_csv(const struct flat_table *table, const uint32_t *functions, uint32_t count, FILE *out)
{
	struct csv csv = { .out = out };

	put_csv_row(&csv, table, 0);
	for (uint32_t i = 0; i < count; i++)
		put_csv_row(&csv, table, functions[i]);
	if (table->related.calls.are_withheld)
		notes_add(table->report->notes,
			  "Counts of calls that the filters would falsify are left out.");
}

static void put_footnotes(const struct flat_table *table, uint32_t shown, uint32_t count, FILE *out)
{
	const struct view *view = table->report->view;

	if (shown < count)
		fprintf(out, "(%u of %u rows)\n", shown, count);
	if (view->has_baseline &&
	    (view->sample_weights[SIDE_RUN] > 0 || view->sample_weights[SIDE_BASELINE] > 0))
		fputs("(~ marks a change that is within sampling noise)\n", out);
	if (table->related.calls.are_withheld)
		fputs("(counts of calls that the filters would falsify are left out)\n", out);
	if (table->lacks_costs)
		fputs("(calls without a cost per call: no stack has that name; the code may go by another)\n",
		      out);
}

int flat_put_table(const struct report *report, const struct graph *graph, int64_t limit, const char *heading,
		   const struct screen *screen, struct error *err)
{
	const struct view *view = report->view;
	struct flat_table table = { report, graph, .keys = report->spec->options.keys };
	ARRAY(uint32_t) functions = { 0 };

	if (!report->spec->as_rows || !table.keys.count)
		table.keys = (struct keys){ { KEY_FUNCTION }, 1 };
	if (related_counters_find(&table.related, report, graph, report->options->sort == SORT_TOTAL, err) <
	    0) {
		related_counters_free(&table.related);
		return -1;
	}
	for (uint32_t i = 0; i < view->functions.count; i++)
		if (is_listed(&table, i))
			*array_push(&functions) = i;
	array_sort(&functions, compare_rows, &table);
	uint32_t shown = limit && limit < functions.count ? (uint32_t)limit : functions.count;
	for (uint32_t i = 0; i < shown; i++)
		same_code_note_row(report, graph, functions.items[i], i);
	if (report->options->csv) {
		put_csv(&table, functions.items, shown, screen->out);
	} else {
		report_notes(report, "", screen->out);
		fputs(heading, screen->out);
		put_rows(&table, functions.items, shown, screen);
		put_footnotes(&table, shown, functions.count, screen->out);
	}
	array_free(&functions);
	related_counters_free(&table.related);
	return 0;
}

static int flat_write(const struct report *report, struct output *out, struct error *err)
{
	struct screen screen = screen_of(out->stream);
	struct graph graph;

	if (report->profile->lacks_stacks &&
	    !view_needs_rank_totals(report->profile, &report->spec->options.keys))
		return rank_list_write(report, out, err);
	graph_build(&graph, report->view, false);
	if (!report->options->csv)
		fprintf(out->stream, "%s\n", style_heading(report, graph.rows[0].total));
	int rc = flat_put_table(report, &graph, report->options->limit, "", &screen, err);
	graph_free(&graph);
	return rc;
}

const struct format flat_format = {
	.option = { "--flat", .help = "own and cumulative cost by function, like pprof's top" },
	.write = flat_write,
	.view = VIEW_ROWS,
	.ranks = RANKS_SUMMED_OR_FLAT,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_limit = true,
	.takes_csv = true,
	.picks_rows = true,
};
