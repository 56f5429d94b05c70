/* The chart of the heap over time, on the page of the heap. */
#include "navigator/widgets/heap_charts.h"

#include <math.h>

#include "navigator/widgets/chart.h"
#include "navigator/widgets/format_number.h"
#include "navigator/widgets/layout.h"

enum { TIMELINE_HEIGHT = 240, TIME_TICKS = 10 };

/* Resident memory of more than this many times the peak would flatten the heap's curve, so it is stated and
 * not drawn. */
enum { MOST_RSS_RATIO = 3 };

static const struct counter in_bytes = { .unit = UNIT_BYTES, .period = 1 },
			    in_time = { .unit = UNIT_NANOSECONDS, .period = 1 };

/* One side's records. */
struct timeline {
	struct heap_peak peak;
	uint32_t peak_count;
	int64_t most_rss;
	bool lacks_some_rss;
	ARRAY(struct heap_point) points;
};

/* Finds the process that has the highest peak within the scope. The run may be NULL. */
static int read_peaks(struct highest_peak *highest, const struct run *run, const struct scope *scope,
		      struct error *err)
{
	*highest = (struct highest_peak){ 0 };
	if (!run || !run->has_heap_points)
		return 0;
	struct query *query =
		database_select(run->db, "SELECT process_id, time_ns, heap FROM ipp_heap_peaks", NULL, err);
	while (query_next(query)) {
		const struct heap_peak peak = { query_int(query, 0), query_int(query, 1),
						query_int(query, 2) };
		if (scope_has_process(scope, run, peak.process) &&
		    (!highest->processes++ || peak.heap > highest->peak.heap))
			highest->peak = peak;
	}
	return query_end(query);
}

int heap_find_highest_peak(const struct page *page, struct highest_peak *highest, struct error *err)
{
	return read_peaks(highest, page->run, &page->scope, err);
}

const char *heap_process_title(const struct page *page, const struct heap_peak *peak)
{
	const struct process *process = &page->run->processes.items[peak->process - 1];
	return process->mpi_rank == ABSENT ? page_format(page, "pid %lld", (long long)process->pid)
					   : page_format(page, "MPI rank %lld", (long long)process->mpi_rank);
}

static int read_timeline(struct timeline *timeline, const struct run *run, const struct scope *scope,
			 struct error *err)
{
	static const char points[] = "SELECT time_ns, heap, rss FROM ipp_heap_points"
				     " WHERE process_id = :id ORDER BY time_ns LIMIT 10000";
	struct highest_peak highest;
	if (read_peaks(&highest, run, scope, err))
		return -1;
	if (!highest.processes)
		return 0;
	timeline->peak = highest.peak;
	timeline->peak_count = highest.processes;
	struct query *query =
		database_select(run->db, points, &(struct bindings){ .id = timeline->peak.process }, err);
	while (query_next(query)) {
		const struct heap_point point = { 0, query_int(query, 0), query_int(query, 1),
						  query_known(query, 2) };
		*array_push(&timeline->points) = point;
		timeline->most_rss = combined(COMBINE_MAX, timeline->most_rss, point.rss);
		timeline->lacks_some_rss |= point.rss < 0;
	}
	return query_end(query);
}

/* A point stands for the whole interval that ends at its time, so the curve is made of steps. A line from
 * point to point would turn one large allocation into a slow rise, which is how a leak looks. */
static void write_curve(const struct chart *chart, const struct timeline *timeline, const char *kind,
			bool is_rss, double end_ns)
{
	struct html *out = chart->page->out;
	bool has_begun = !is_rss;
	double x = CHART_LEFT;
	html_printf(out, "<path class=\"%s\" d=\"", kind);
	if (has_begun)
		html_printf(out, "M%d %d", CHART_LEFT, chart->bottom);
	for (uint32_t i = 0; i < timeline->points.count; i++) {
		const struct heap_point *point = &timeline->points.items[i];
		const int64_t bytes = is_rss ? point->rss : point->heap;
		if (bytes >= 0 && has_begun)
			html_printf(out, "V%.1f", chart_y(chart, (double)bytes));
		else if (bytes >= 0)
			html_printf(out, "M%.1f %.1f", x, chart_y(chart, (double)bytes));
		has_begun |= bytes >= 0;
		x = chart_x((double)point->time_ns / end_ns);
		if (has_begun)
			html_printf(out, "H%.1f", x);
	}
	if (!string_compare(kind, "area"))
		html_printf(chart->page->out, "V%dZ", chart->bottom);
	html_printf(chart->page->out, "\"/>\n");
}

static bool shows_rss(const struct timeline *timeline)
{
	return timeline->most_rss > 0 && timeline->most_rss / MOST_RSS_RATIO <= timeline->peak.heap;
}

static void draw_timeline(const struct page *page, const struct timeline sides[SIDES])
{
	const struct heap_peak peak = sides[SIDE_RUN].peak;
	double end_ns = fmax(1, (double)peak.time_ns), largest = (double)peak.heap;
	if (shows_rss(&sides[SIDE_RUN]))
		largest = fmax(largest, (double)sides[SIDE_RUN].most_rss);
	for (enum side side = 0; side < SIDES; side++) {
		for (uint32_t i = 0; i < sides[side].points.count; i++) {
			const struct heap_point *point = &sides[side].points.items[i];
			end_ns = fmax(end_ns, (double)point->time_ns);
			largest = fmax(largest, (double)point->heap);
		}
	}
	const struct chart chart =
		chart_begin(page, "The heap over time", &in_bytes, largest, TIMELINE_HEIGHT);
	const double step = chart_step(end_ns / TIME_TICKS), peak_x = chart_x((double)peak.time_ns / end_ns),
		     peak_y = chart_y(&chart, (double)peak.heap);
	for (int i = 0; i * step <= end_ns; i++)
		chart_tick(&chart, i * step / end_ns, page_format(page, "%g s", i * step / 1e9));
	write_curve(&chart, &sides[SIDE_RUN], "area", false, end_ns);
	write_curve(&chart, &sides[SIDE_RUN], "curve", false, end_ns);
	if (shows_rss(&sides[SIDE_RUN]))
		write_curve(&chart, &sides[SIDE_RUN], "mean", true, end_ns);
	if (sides[SIDE_BASELINE].points.count)
		write_curve(&chart, &sides[SIDE_BASELINE], "before", false, end_ns);
	html_printf(page->out,
		    "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4.5\"/><text class=\"peak\" x=\"%.1f\" "
		    "y=\"%.1f\">peak %s</text>\n",
		    peak_x, peak_y, fmin(fmax(peak_x, CHART_LEFT + 50), CHART_RIGHT - 30), peak_y - 9,
		    format_bytes(peak.heap).text);
	chart_end(&chart);
}

static void write_timeline(const struct page *page, const struct timeline sides[SIDES])
{
	const struct timeline *now = &sides[SIDE_RUN], *before = &sides[SIDE_BASELINE];
	const bool has_threads = page->run->processes.items[now->peak.process - 1].threads > 1;
	html_printf(page->out, "<section id=\"timeline\"><dl class=\"facts\">");
	layout_fact(page, "Peak",
		    page_format(page, "%s after %s", format_bytes(now->peak.heap).text,
				format_amount(&in_time, now->peak.time_ns).text));
	if (before->peak_count)
		layout_fact(page, "Change",
			    format_change(&(struct view){ .counter = in_bytes },
					  (struct cost[]){ { now->peak.heap, 0 }, { before->peak.heap, 0 } })
				    .text);
	if (now->most_rss > 0)
		layout_fact(page, "Resident memory",
			    page_format(page, "up to %s", format_bytes(now->most_rss).text));
	if (now->peak_count > 1)
		layout_fact(page, page_format(page, "The highest of %u processes", now->peak_count),
			    heap_process_title(page, &now->peak));
	html_printf(page->out, "</dl>\n");
	draw_timeline(page, sides);
	html_printf(page->out,
		    "<p class=\"legend\">The filled curve is the most heap in use in each "
		    "interval%s%s.%s</p></section>\n",
		    shows_rss(now) ? ", and the dashed one the resident memory" : "",
		    before->points.count ? "; the dotted one is the baseline’s heap" : "",
		    shows_rss(now) && now->lacks_some_rss && has_threads
			    ? " While the program had several threads, the resident memory was measured only "
			      "at its new highs, so it may have been lower in between."
			    : "");
}

int heap_write_timeline(struct page *page, struct error *err)
{
	struct timeline sides[SIDES] = { 0 };
	int rc = 0;
	for (enum side side = 0; rc == 0 && side < SIDES; side++)
		rc = read_timeline(&sides[side], store_run(page->store, side), &page->scope, err);
	if (rc == 0 && sides[SIDE_RUN].peak_count && sides[SIDE_RUN].points.count)
		write_timeline(page, sides);
	for (enum side side = 0; side < SIDES; side++)
		array_free(&sides[side].points);
	return rc;
}
