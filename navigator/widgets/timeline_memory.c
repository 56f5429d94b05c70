/* The live heap by holder under the resident size, on the timeline page. */
#include "navigator/widgets/timeline_parts.h"

#include <math.h>

#include "navigator/data/resident.h"
#include "navigator/data/stack_cuts.h"
#include "navigator/widgets/format_number.h"
#include "navigator/widgets/resident_parts.h"

enum { HEIGHT = 160, MOST_COLUMNS = 1024, GRID_LINES = 4 };

static const struct counter in_bytes = { .unit = UNIT_BYTES, .period = 1 };

struct memory_chart {
	const struct time_frame *frame;
	struct columns columns;
	struct bands bands;
	double *levels;          /* by bin and band: the bytes at the bin's end */
	double *resident, *heap; /* by bin, of whole processes */
	uint32_t processes;
	const char *error; /* says how far the times of the heap may be off, or is NULL */
};

/* A change to the bytes that one function holds. */
struct step {
	uint64_t bin;
	double bytes;
	uint32_t function;
};

struct steps {
	struct step *items;
	uint32_t count, capacity;
};

/* What a process has not freed goes when it ends. */
static void find_steps(struct steps *steps, const struct run *run, const struct timed_costs *amounts,
		       const struct view *view)
{
	uint32_t *owners = stack_cuts_at_owner(view);
	for (uint32_t i = 0; i < amounts->count; i++) {
		const struct timed_cost *amount = &amounts->items[i];
		const uint32_t gone = resident_bin_after(run, run->labels.items[amount->label].process);
		if (amount->bins.first >= gone)
			continue;
		*array_push(steps) =
			(struct step){ amount->bins.first, amount->amount, owners[amount->node] };
		if (gone < run->axis.bins)
			*array_push(steps) = (struct step){ gone, -amount->amount, owners[amount->node] };
	}
	array_sort(steps, compare_first_uint64, NULL);
	free(owners);
}

/* Returns, for free(), the most that each function held at the end of one of the bins. */
static double *find_highs(const struct steps *steps, struct bin_range bins, uint32_t functions)
{
	double *highs = allocate(functions, sizeof *highs), *levels = allocate(functions, sizeof *levels);
	uint32_t *since = allocate(functions, sizeof *since); /* the bin of the last step */
	for (uint32_t i = 0; i < steps->count && steps->items[i].bin < bins.end; i++) {
		const struct step *step = &steps->items[i];
		if (step->bin > bins.first && step->bin > since[step->function])
			highs[step->function] = fmax(highs[step->function], levels[step->function]);
		levels[step->function] += step->bytes;
		since[step->function] = (uint32_t)step->bin;
	}
	for (uint32_t i = 0; i < functions; i++)
		highs[i] = fmax(highs[i], levels[i]);
	free(levels);
	free(since);
	return highs;
}

static void sum_levels(struct memory_chart *chart, const struct steps *steps)
{
	const struct page *page = chart->frame->page;
	double *highs = find_highs(steps, chart->frame->drawn, chart->bands.slice->view.functions.count);
	uint32_t *function_bands = bands_add_functions(&chart->bands, page, highs, &(struct palette){ 0 });
	const size_t bands = chart->bands.count, cells = (size_t)page->run->axis.bins * bands;
	chart->levels = allocate(cells, sizeof *chart->levels);
	for (uint32_t i = 0; i < steps->count; i++) {
		const struct step *step = &steps->items[i];
		chart->levels[step->bin * bands + function_bands[step->function]] += step->bytes;
	}
	for (size_t i = bands; i < cells; i++)
		chart->levels[i] += chart->levels[i - bands];
	const struct run_counter *live = &page->run->counters.items[run_find_counter(page->run, "MEM_LIVE")];
	double total = 0;
	for (uint32_t i = 0; i < chart->bands.slice->view.functions.count; i++)
		total += highs[i];
	chart->error = time_error_sentence(&live->counter, live->time_error, total, page->strings);
	free(function_bands);
	free(highs);
}

/* The functions come from MEM_TOTAL, since one that has freed all its blocks is not in MEM_LIVE's tree. */
static int read_heap(struct memory_chart *chart, struct error *err)
{
	struct page *page = chart->frame->page;
	struct scope live = page->scope;
	live.counter = run_find_counter(page->run, "MEM_LIVE");
	chart->bands.counter = run_find_counter(page->run, "MEM_TOTAL");
	if (live.counter == NO_INDEX || chart->bands.counter == NO_INDEX ||
	    !page->run->counters.items[live.counter].is_timed)
		return 0;
	struct timed_costs amounts = { 0 };
	struct steps steps = { 0 };
	chart->bands.slice =
		page_slice_in(page, &(struct scope){ .counter = chart->bands.counter }, true, err);
	const int rc = chart->bands.slice
			       ? timed_costs_read(&amounts, page->run, &live, chart->bands.slice, err)
			       : -1;
	if (rc == 0 && amounts.count) {
		find_steps(&steps, page->run, &amounts, &chart->bands.slice->view);
		sum_levels(chart, &steps);
	}
	array_free(&steps);
	array_free(&amounts);
	return rc;
}

/* Returns the highest of some bins' values, which are `stride` apart. */
static double highest(const double *values, size_t stride, struct bin_range bins)
{
	double high = 0;
	for (size_t bin = bins.first; bin < bins.end; bin++)
		high = fmax(high, values[bin * stride]);
	return high;
}

static double find_ceiling(const struct memory_chart *chart)
{
	const struct bin_range drawn = chart->frame->drawn;
	double largest =
		fmax(GRID_LINES, fmax(highest(chart->resident, 1, drawn), highest(chart->heap, 1, drawn)));
	for (size_t bin = drawn.first; bin < drawn.end; bin++) {
		double heap = 0;
		for (uint32_t band = 0; band < chart->bands.count; band++)
			heap += fmax(0, chart->levels[bin * chart->bands.count + band]);
		largest = fmax(largest, heap);
	}
	/* The labels are round in binary units, and the curve stays clear of the upper edge. */
	const double step = exp2(floor(log2(largest)) - 2);
	return step * (floor(largest / step) + 1);
}

static void draw_sizes(const struct memory_chart *chart, const double *sizes, double ceiling,
		       const char *class, const char *title)
{
	uint32_t *heights = allocate(chart->columns.count, sizeof *heights);
	bool is_seen = false;
	for (uint32_t column = 0; column < chart->columns.count; column++) {
		heights[column] = (uint32_t)lround(
			fmax(0, sizes[chart->frame->drawn.first + column * chart->columns.bins]) * HEIGHT /
			ceiling);
		is_seen |= heights[column] > 0;
	}
	if (is_seen)
		time_chart_steps(chart->frame, chart->columns, heights, class, title);
	free(heights);
}

static void draw(const struct memory_chart *chart)
{
	const struct time_frame *frame = chart->frame;
	const uint32_t bands = chart->bands.count;
	const double ceiling = find_ceiling(chart);
	double *cells = allocate((size_t)chart->columns.count * bands, sizeof *cells);
	for (uint32_t column = 0; column < chart->columns.count; column++) {
		const size_t bin = (size_t)frame->drawn.first + (size_t)column * chart->columns.bins;
		for (uint32_t band = 0; band < bands; band++)
			cells[column * bands + band] = chart->levels[bin * bands + band] * HEIGHT / ceiling;
	}
	time_chart_begin(frame, "Memory over time", HEIGHT);
	time_chart_label(frame, 4, format_in_unit(&in_bytes, ceiling).text);
	time_chart_label(frame, HEIGHT / 2.0, format_in_unit(&in_bytes, ceiling / 2).text);
	time_chart_label(frame, HEIGHT - 4, "0");
	time_chart_begin_strip(frame, 0, HEIGHT);
	draw_sizes(chart, chart->resident, ceiling, "under-resident", "resident size");
	draw_sizes(chart, chart->heap, ceiling, "heap",
		   "heap in use, whose holder at this time is not known");
	bands_draw(&chart->bands, frame, chart->columns, cells, "held by ");
	draw_sizes(chart, chart->resident, ceiling, "resident", "resident size");
	time_chart_end_strip(frame);
	time_chart_end(frame, HEIGHT);
	free(cells);
}

static void write_section(struct memory_chart *chart)
{
	const struct page *page = chart->frame->page;
	const struct bin_range chosen = chart->frame->chosen;
	html_printf(
		page->out,
		"<section id=\"memory\"><div class=\"lead\"><h2>Memory</h2><p>%s%s%s %s</p></div>\n",
		chart->bands.count && page->run->bins.first
			? "What each function has added to the heap since this database begins."
		: chart->bands.count
			? "The live heap by the function that holds it. The legend gives the most of each."
		: run_find_counter(page->run, "MEM_LIVE") == NO_INDEX
			? "The resident size; ipp -mp also records who holds the heap."
			: "The resident size; this part of the run has no heap of its own.",
		chart->processes > 1 ? page_format(page, " This is the sum over %s processes.",
						   format_count(chart->processes).text)
				     : "",
		scope_splits_process(&page->scope)
			? " The resident size is of whole processes, whatever the filter."
			: "",
		chart->error ?: "");
	for (uint32_t band = 0; band < chart->bands.count; band++) {
		const double high = highest(chart->levels + band, chart->bands.count, chosen);
		if (high > 0 || chart->bands.items[band].row)
			chart->bands.items[band].figure =
				page_format(page, "%s", format_in_unit(&in_bytes, high).text);
	}
	draw(chart);
	const double resident = highest(chart->resident, 1, chosen), heap = highest(chart->heap, 1, chosen);
	const struct band wholes[] = {
		{ "resident", "resident size, in which each reading holds until the next", NULL,
		  resident > 0 ? page_format(page, "%s", format_in_unit(&in_bytes, resident).text) : NULL },
		{ "heap", "the whole heap", NULL,
		  heap > 0 ? page_format(page, "%s", format_in_unit(&in_bytes, heap).text) : NULL },
	};
	bands_write_legend(&chart->bands, page, wholes, LENGTH(wholes));
	resident_parts_write(page);
	html_printf(page->out, "</section>\n");
}

int timeline_write_memory(const struct time_frame *frame, struct error *err)
{
	const struct page *page = frame->page;
	const struct run *run = page->run;
	struct memory_chart chart = { frame, time_chart_columns(frame, MOST_COLUMNS, 1),
				      .resident = allocate(run->axis.bins, sizeof(double)),
				      .heap = allocate(run->axis.bins, sizeof(double)) };
	int rc = read_heap(&chart, err)
			 ?: resident_read_sizes(chart.resident, &chart.processes, run, &page->scope, err);
	/* A database of a range lacks the points before it. */
	if (rc == 0 && run->has_heap_points && !run->bins.first && !scope_splits_process(&page->scope))
		rc = resident_read_heap(chart.heap, run, &page->scope, err);
	if (rc == 0 && (chart.processes || chart.bands.count))
		write_section(&chart);
	free(chart.levels);
	free(chart.resident);
	free(chart.heap);
	return rc;
}
