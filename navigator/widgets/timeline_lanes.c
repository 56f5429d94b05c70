/* Threads, processes or MPI ranks against time, on the timeline page. A row holds one lane or, where there
 * are too many, several neighbours. Its height at each moment shows how busy they were. */
#include "navigator/widgets/timeline_parts.h"

#include <math.h>
#include <string.h>

#include "analyse/base/names.h"
#include "analyse/base/text.h"
#include "navigator/base/number.h"
#include "navigator/data/lanes.h"
#include "navigator/data/stack_cuts.h"
#include "navigator/widgets/format_number.h"
#include "navigator/widgets/link.h"

/* MOST_CELLS bounds the size of the page. The other sizes are in pixels, but for LABEL_WIDTH. */
enum { MOST_ROWS = 64, MERGED_ROWS = 32, MOST_COLUMNS = 200, MOST_CELLS = 8192 };
enum { USUAL_HEIGHT = 200, LOWEST_ROW = 13, TALLEST_ROW = 80, LABEL_WIDTH = 19 };

/* Samples fall unevenly into columns, so a cell may pass a whole number of threads by this much. */
#define OVERSHOOT 0.45

static const struct {
	const char *value, *title;
} kinds[] = {
	[FACET_RANK] = { "ranks", "MPI ranks" },
	[FACET_PROCESS] = { "processes", "Processes" },
	[FACET_THREAD] = { "threads", "Threads" },
};

struct lane_chart {
	struct timeline *timeline;
	struct page *page;
	enum facet facet;
	struct lanes lanes;
	uint32_t first_lane, lane_count; /* that are drawn */
	uint32_t per_row, rows, row_height;
	bool is_by_state;
	uint32_t depth;
	struct depths depths;
	struct bands bands;
	uint32_t *node_bands; /* NULL if the colours are states */
	struct columns columns;
	double *cells; /* by row, column and band */
	double full;   /* the amount per lane and nanosecond that fills a row */
};

static int choose_lanes(struct lane_chart *chart, struct error *err)
{
	struct page *page = chart->page;
	const char *by = page->target.values[PARAMETER_BY];
	const struct mpi_rank *rank = run_find_rank(page->run, page->scope.values[FACET_RANK]);
	const bool is_by_rank =
		rank ? !rank->has_tree : page->run->ranks.count > 1 && !page->scope.values[FACET_PROCESS];
	chart->facet = by || is_by_rank ? FACET_RANK : FACET_THREAD;
	while (by && strcmp(by, kinds[chart->facet].value) != 0)
		if (++chart->facet == LENGTH(kinds))
			return page_refuse(page, HTTP_BAD_REQUEST, err,
					   "The timeline is by ranks, processes or threads, not by “%s”.",
					   by);
	lanes_find(&chart->lanes, chart->facet, &chart->timeline->amounts, page->run, chart->timeline->whole,
		   page->strings);
	if (!by && chart->facet != FACET_RANK)
		lanes_join_minor(&chart->lanes, &chart->timeline->amounts, page->run, page->strings);

	const char *rows = page->target.values[PARAMETER_ROWS], *dash = rows ? strchr(rows, '-') : NULL;
	int64_t first = 0, last = (int64_t)chart->lanes.all.count - 1;
	if (rows && (!dash || !number_parse(dash + 1, last, &last) ||
		     !number_parse(page_format(page, "%.*s", (int)(dash - rows), rows), last, &first)))
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "There are no rows “%s”. The timeline has %u, from 0.", rows,
				   chart->lanes.all.count);
	chart->first_lane = (uint32_t)first;
	chart->lane_count = (uint32_t)(last - first + 1);
	chart->per_row = chart->lane_count > MOST_ROWS ? (chart->lane_count - 1) / MERGED_ROWS + 1 : 1;
	chart->rows = (chart->lane_count + chart->per_row - 1) / chart->per_row;
	return 0;
}

/* Returns the amount's row, or NO_INDEX. */
static uint32_t row_of(const struct lane_chart *chart, const struct timed_cost *amount)
{
	const uint32_t lane = lanes_of(&chart->lanes, amount);
	return lane == NO_INDEX || lane - chart->first_lane >= chart->lane_count
		       ? NO_INDEX
		       : (lane - chart->first_lane) / chart->per_row;
}

static uint32_t lanes_in_row(const struct lane_chart *chart, uint32_t row)
{
	const uint32_t left = chart->lane_count - row * chart->per_row;
	return left < chart->per_row ? left : chart->per_row;
}

static void add_function_bands(struct lane_chart *chart, const double *node_weights)
{
	const struct view *view = &chart->timeline->whole->view;
	double *weights = allocate(view->functions.count, sizeof *weights);
	chart->node_bands = stack_cuts_at_depth(view, chart->depth);
	for (uint32_t node = 0; node < view->tree.nodes.count; node++)
		weights[chart->node_bands[node]] += node_weights[node];
	uint32_t *function_bands =
		bands_add_functions(&chart->bands, chart->page, weights, &chart->timeline->palette);
	for (uint32_t node = 0; node < view->tree.nodes.count; node++)
		chart->node_bands[node] = function_bands[chart->node_bands[node]];
	free(function_bands);
	free(weights);
}

static void add_state_bands(struct lane_chart *chart)
{
	static const struct band states[ACTIVITIES] = {
		[ACTIVITY_USER] = { .class = "user", .name = "running" },
		[ACTIVITY_KERNEL] = { .class = "kernel", .name = "in the kernel" },
		[ACTIVITY_MPI] = { .class = "mpi", .name = "in MPI" },
		[ACTIVITY_WAITING] = { .class = "waiting", .name = "waiting" },
	};
	memcpy(chart->bands.items, states, sizeof states);
	chart->bands.count = ACTIVITIES;
	chart->timeline->palette.has_states = true;
}

/* States are the default where they say more than "running": with several lanes that wait or call MPI. */
static int choose_bands(struct lane_chart *chart, struct error *err)
{
	struct page *page = chart->page;
	const struct timeline *timeline = chart->timeline;
	const char *colour = page->target.values[PARAMETER_COLOUR],
		   *depth = page->target.values[PARAMETER_DEPTH];
	int64_t wanted = 0;
	if (colour && strcmp(colour, "state") != 0 && strcmp(colour, "function") != 0)
		return page_refuse(page, HTTP_BAD_REQUEST, err, "The colour is state or function, not “%s”.",
				   colour);
	if (depth && (!number_parse(depth, PROFILE_MAX_DEPTH, &wanted) || !wanted))
		return page_refuse(page, HTTP_BAD_REQUEST, err, "The depth is a number from 1, not “%s”.",
				   depth);

	double *weights = allocate(timeline->whole->view.tree.nodes.count, sizeof *weights);
	bool has_waits = false;
	for (uint32_t i = 0; i < timeline->amounts.count; i++) {
		const struct timed_cost *amount = &timeline->amounts.items[i];
		if (row_of(chart, amount) == NO_INDEX)
			continue;
		weights[amount->node] += timeline_part_in(amount, timeline->frame.drawn);
		has_waits |= amount->activity >= ACTIVITY_MPI;
	}
	chart->is_by_state = colour ? strcmp(colour, "state") == 0
				    : !depth && has_waits && chart->lane_count > 1 &&
					      timeline->whole->view.counter.unit == UNIT_NANOSECONDS;
	chart->bands = (struct bands){ timeline->whole, .counter = timeline->counter };
	if (chart->is_by_state) {
		add_state_bands(chart);
	} else {
		chart->depths = stack_cuts_find_depths(&timeline->whole->view, weights);
		chart->depth = (uint32_t)wanted ?: chart->depths.parting;
		add_function_bands(chart, weights);
	}
	free(weights);
	return 0;
}

static double *cell_at(const struct lane_chart *chart, uint32_t row, uint32_t column)
{
	return &chart->cells[((size_t)row * chart->columns.count + column) * chart->bands.count];
}

static void sum_cells(struct lane_chart *chart)
{
	const struct timeline *timeline = chart->timeline;
	const uint32_t most = MOST_CELLS / chart->rows;
	double sums[MOST_BANDS] = { 0 };
	chart->columns = timeline_columns(timeline, most < MOST_COLUMNS ? most : MOST_COLUMNS);
	chart->cells =
		allocate((size_t)chart->rows * chart->columns.count * chart->bands.count, sizeof(double));
	for (uint32_t i = 0; i < timeline->amounts.count; i++) {
		const struct timed_cost *amount = &timeline->amounts.items[i];
		const uint32_t row = row_of(chart, amount);
		if (row == NO_INDEX)
			continue;
		const uint32_t band = chart->node_bands ? chart->node_bands[amount->node] : amount->activity;
		timeline_spread(timeline, amount, chart->columns, cell_at(chart, row, 0) + band,
				chart->bands.count);
		sums[band] += timeline_part_in(amount, timeline->frame.chosen);
	}
	timeline_set_shares(chart->page, &chart->bands, sums);
}

static double cell_total(const struct lane_chart *chart, const double *cell)
{
	double total = 0;
	for (uint32_t band = 0; band < chart->bands.count; band++)
		total += cell[band];
	return total;
}

static void scale_cell(const struct lane_chart *chart, double *cell, double factor)
{
	for (uint32_t band = 0; band < chart->bands.count; band++)
		cell[band] *= factor;
}

/* A sample counts in the bin in which it was taken, but stands for the time before that. One that came late
 * would leave a gap and then overfill the row, so what a single thread cannot have spent in a column moves to
 * the one before. */
static void move_excess_back(const struct lane_chart *chart, uint32_t row, uint32_t column, double span_ns)
{
	const char *thread =
		chart->lanes.all.items[chart->first_lane + row * chart->per_row].values[FACET_THREAD];
	double *cell = cell_at(chart, row, column);
	const double total = cell_total(chart, cell);
	if (!column || total <= span_ns || chart->per_row > 1 || !thread || *thread == ':' ||
	    chart->timeline->whole->view.counter.unit != UNIT_NANOSECONDS)
		return;
	for (uint32_t band = 0; band < chart->bands.count; band++)
		cell_at(chart, row, column - 1)[band] += cell[band] * (1 - span_ns / total);
	scale_cell(chart, cell, span_ns / total);
}

/* Turns the cells into amounts per lane and nanosecond, and returns the largest. A column at an end of the
 * run may hold only a sliver of time, in which one sample would look like many busy cores. */
static double make_rates(const struct lane_chart *chart)
{
	const struct run *run = chart->page->run;
	const struct bin_range drawn = chart->timeline->frame.drawn;
	const double whole_ns = chart->columns.bins * (double)run->axis.width_ns;
	double largest = 0;
	for (uint32_t column = chart->columns.count; column--;) {
		const uint32_t first = drawn.first + column * chart->columns.bins;
		const uint32_t end =
			column + 1 < chart->columns.count ? first + chart->columns.bins : drawn.end;
		const double span_ns = fmax(1, (double)(time_axis_edge_ns(&run->axis, end) -
							time_axis_edge_ns(&run->axis, first)));
		for (uint32_t row = 0; row < chart->rows; row++) {
			double *cell = cell_at(chart, row, column);
			move_excess_back(chart, row, column, span_ns);
			scale_cell(chart, cell, 1 / (span_ns * lanes_in_row(chart, row)));
			largest = fmax(largest, cell_total(chart, cell) * span_ns / whole_ns);
		}
	}
	return largest;
}

static void scale_to_rows(struct lane_chart *chart)
{
	const double largest = make_rates(chart);
	chart->row_height = (uint32_t)fmin(TALLEST_ROW, fmax(LOWEST_ROW, (double)USUAL_HEIGHT / chart->rows));
	chart->full = chart->timeline->whole->view.counter.unit != UNIT_NANOSECONDS ? largest
		      : chart->facet == FACET_THREAD                                ? 1
						     : fmax(1, ceil(largest - OVERSHOOT));
	for (uint32_t i = 0; chart->full > 0 && i < chart->rows * chart->columns.count; i++) {
		double *cell = cell_at(chart, 0, i);
		scale_cell(chart, cell, (chart->row_height - 1) / fmax(chart->full, cell_total(chart, cell)));
	}
}

/* A single lane leads to the profile of that part alone, and several lead to a picture of just those. */
static struct target row_target(const struct lane_chart *chart, uint32_t first, uint32_t count)
{
	const struct page *page = chart->page;
	struct target target = page->target;
	if (count > 1)
		return target_with(target, PARAMETER_ROWS,
				   page_format(page, "%u-%u", first, first + count - 1));
	target.values[PARAMETER_ROWS] = NULL;
	target.values[PARAMETER_BY] =
		chart->lanes.minor && first == chart->lanes.all.count - 1 ? kinds[chart->facet].value : NULL;
	for (enum facet facet = 0; facet < FACETS; facet++)
		if (chart->lanes.all.items[first].values[facet])
			target.values[PARAMETER_FACETS + facet] = chart->lanes.all.items[first].values[facet];
	return target;
}

static const char *lanes_title(const struct lane_chart *chart, uint32_t first, uint32_t count)
{
	const struct lane *lane = &chart->lanes.all.items[first], *last = lane + count - 1;
	return count == 1                   ? lane->title
	       : chart->facet == FACET_RANK ? page_format(chart->page, "ranks %s–%s",
							  lane->values[FACET_RANK], last->values[FACET_RANK])
					    : page_format(chart->page, "%s to %s", lane->name, last->name);
}

static void write_labels(const struct lane_chart *chart)
{
	const struct page *page = chart->page;
	for (uint32_t row = 0; row < chart->rows; row++) {
		const uint32_t first = chart->first_lane + row * chart->per_row;
		const uint32_t count = lanes_in_row(chart, row);
		const char *title = lanes_title(chart, first, count);
		const char *name =
			count > 1 && chart->facet == FACET_RANK ? title : chart->lanes.all.items[first].name;
		/* The end of a name has the number that tells it apart, unless it starts with that. */
		const size_t width = text_width(name);
		if (width > LABEL_WIDTH && !string_starts(name, "thread"))
			name = page_format(page, "…%s", name + text_prefix(name, width - LABEL_WIDTH + 1));
		html_printf(page->out, "<a");
		link_href(page, row_target(chart, first, count));
		html_printf(page->out, "><title>%s</title>", title);
		time_chart_label(&chart->timeline->frame, (row + 0.5) * chart->row_height,
				 page_format(page, "%.*s", (int)text_prefix(name, LABEL_WIDTH), name));
		html_printf(page->out, "</a>\n");
	}
}

static void draw(const struct lane_chart *chart)
{
	const struct time_frame *frame = &chart->timeline->frame;
	time_chart_begin(frame, page_format(chart->page, "%s against time", kinds[chart->facet].title),
			 chart->rows * chart->row_height);
	write_labels(chart);
	for (uint32_t row = 0; row < chart->rows; row++) {
		const char *title = lanes_title(chart, chart->first_lane + row * chart->per_row,
						lanes_in_row(chart, row));
		time_chart_begin_strip(frame, row * chart->row_height + 1, chart->row_height - 1);
		bands_draw(&chart->bands, frame, chart->columns, cell_at(chart, row, 0),
			   page_format(chart->page, "%s: ", title));
		time_chart_end_strip(frame);
	}
	time_chart_end(frame, chart->rows * chart->row_height);
}

static void write_depth_step(const struct lane_chart *chart, uint32_t depth, const char *text,
			     const char *key)
{
	const struct page *page = chart->page;
	if (depth >= 1 && depth <= chart->depths.deepest)
		link_choice(page, target_with(page->target, PARAMETER_DEPTH, page_format(page, "%u", depth)),
			    text, false, key);
}

static void write_choices(const struct lane_chart *chart)
{
	const struct page *page = chart->page;
	const struct target all = target_with(page->target, PARAMETER_ROWS, NULL),
			    plain = target_with(page->target, PARAMETER_DEPTH, NULL);
	if (page->target.values[PARAMETER_ROWS])
		link_write(page, all, "All rows");
	if (!page->export && page->run->varies[FACET_PROCESS]) {
		html_printf(page->out, "<nav class=\"choices\" aria-label=\"Rows\">");
		for (enum facet facet = !page->run->varies[FACET_RANK]; facet < LENGTH(kinds); facet++)
			link_choice(page, target_with(all, PARAMETER_BY, kinds[facet].value),
				    kinds[facet].title, facet == chart->facet, NULL);
		html_printf(page->out, "</nav>\n");
	}
	html_printf(page->out, "<nav class=\"choices\" aria-label=\"Colour\">");
	link_choice(page, target_with(plain, PARAMETER_COLOUR, "state"), "By state", chart->is_by_state,
		    NULL);
	link_choice(page, target_with(plain, PARAMETER_COLOUR, "function"),
		    chart->is_by_state ? "By function"
				       : page_format(page, "By function at depth %u", chart->depth),
		    !chart->is_by_state, NULL);
	if (!chart->is_by_state) {
		write_depth_step(chart,
				 chart->depth > chart->depths.deepest ? chart->depths.deepest
								      : chart->depth - 1,
				 "‹ Outer", "[");
		write_depth_step(chart, chart->depth + 1, "Deeper ›", "]");
	}
	html_printf(page->out, "</nav>\n");
}

static const char *describe_scale(const struct lane_chart *chart)
{
	const struct counter *counter = &chart->timeline->whole->view.counter;
	if (counter->unit != UNIT_NANOSECONDS)
		return page_format(chart->page, "%s of %s a second",
				   format_in_unit(counter, round(chart->full * 1e9)).text, counter->name);
	return page_format(chart->page, "%.0f %s%s", chart->full,
			   strcmp(counter->name, "WALL_TICKS") == 0 ? "thread" : "busy core",
			   chart->full > 1 ? "s" : "");
}

/* One lane that differs from its neighbours hardly moves their mean, so the extremes are named. */
static void write_extremes(const struct lane_chart *chart)
{
	const struct page *page = chart->page;
	const struct timeline *timeline = chart->timeline;
	double *sums = allocate(chart->lanes.all.count, sizeof *sums);
	uint32_t extremes[] = { chart->first_lane, chart->first_lane };
	for (const struct timed_cost *cost = timeline->amounts.items;
	     cost < timeline->amounts.items + timeline->amounts.count; cost++)
		if (cost->activity < ACTIVITY_MPI && row_of(chart, cost) != NO_INDEX)
			sums[lanes_of(&chart->lanes, cost)] += timeline_part_in(cost, timeline->frame.chosen);
	for (uint32_t lane = chart->first_lane; lane < chart->first_lane + chart->lane_count; lane++) {
		extremes[0] = sums[lane] > sums[extremes[0]] ? lane : extremes[0];
		extremes[1] = sums[lane] < sums[extremes[1]] ? lane : extremes[1];
	}
	for (size_t i = 0; extremes[0] != extremes[1] && i < LENGTH(extremes); i++) {
		html_printf(page->out, "%s ",
			    i ? "and the least in" : " Outside MPI and waits, the most is in");
		link_write(page, row_target(chart, extremes[i], 1), lanes_title(chart, extremes[i], 1));
		html_printf(page->out, " (%s)%s",
			    format_in_unit(&timeline->whole->view.counter, round(sums[extremes[i]])).text,
			    i ? "." : ", ");
	}
	free(sums);
}

static void write_lead(const struct lane_chart *chart)
{
	const struct page *page = chart->page;
	html_printf(page->out, "<section id=\"lanes\"><div class=\"lead\"><h2>%s</h2><p>",
		    kinds[chart->facet].title);
	if (chart->per_row > 1)
		html_printf(page->out, "A row is the mean of %u %s%s. ", chart->per_row,
			    kinds[chart->facet].value,
			    page->export ? "" : ", and its label leads to each of them");
	if (chart->rows)
		html_printf(page->out, "A full row is %s.", describe_scale(chart));
	else
		html_printf(page->out, "There are none to draw.");
	if (chart->per_row > 1)
		write_extremes(chart);
	if (chart->lanes.minor)
		html_printf(
			page->out,
			" The last row is the sum of those with less than %d%% of the largest one’s cost.",
			LANE_MINOR_PERCENT);
	if (chart->lanes.lacks_helpers)
		html_printf(page->out, " The MPI library’s own threads are left out.");
	if (chart->lanes.lacks_summed)
		html_printf(page->out, " The ranks that are kept only as a sum are left out.");
	if (chart->lanes.has_stretches && !chart->is_by_state)
		html_printf(page->out,
			    " A rank that is kept only as a sum shows just its largest stack at each time.");
	html_printf(page->out, "</p>\n");
	write_choices(chart);
	html_printf(page->out, "</div>\n");
}

int timeline_write_lanes(struct timeline *timeline, struct error *err)
{
	struct lane_chart chart = { timeline, .page = timeline->frame.page };
	const int rc = choose_lanes(&chart, err) ?: choose_bands(&chart, err);
	if (rc == 0) {
		if (chart.rows) {
			sum_cells(&chart);
			scale_to_rows(&chart);
		}
		write_lead(&chart);
		if (chart.rows) {
			draw(&chart);
			bands_write_legend(&chart.bands, chart.page, NULL, 0);
		}
		html_printf(chart.page->out, "</section>\n");
	}
	free(chart.cells);
	free(chart.node_bands);
	lanes_free(&chart.lanes);
	return rc;
}
