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
struct records {
	const struct page *page;
	const struct run *run;
	struct heap_peak peak;
	uint32_t peak_count;
	int64_t most_rss;
	ARRAY(struct heap_point) points;
};

static bool is_in_scope(const struct records *records, int64_t id)
{
	const char *process = records->page->scope.values[FACET_PROCESS],
		   *rank = records->page->scope.values[FACET_RANK];
	return id >= 1 && id <= records->run->processes.count &&
	       (!process || strtoll(process, NULL, 10) == id) &&
	       (!rank || strtoll(rank, NULL, 10) == records->run->processes.items[id - 1].mpi_rank);
}

static bool take_peak(sqlite3_stmt *row, void *context)
{
	struct records *records = context;
	const struct heap_peak peak = { sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
					sqlite3_column_int64(row, 2) };
	if (is_in_scope(records, peak.process) && (!records->peak_count++ || peak.heap > records->peak.heap))
		records->peak = peak;
	return true;
}

static bool take_point(sqlite3_stmt *row, void *context)
{
	struct records *records = context;
	*array_push(&records->points) =
		(struct heap_point){ 0, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
				     database_known(row, 2) };
	records->most_rss = combined(COMBINE_MAX, records->most_rss, database_known(row, 2));
	return true;
}

static int read_timeline(struct records *records, enum side side, struct error *err)
{
	struct store *store = records->page->store;
	if (!(records->run = store_run(store, side)) || !records->run->has_heap_points)
		return 0;
	if (store_query(store, side, "SELECT process_id, time_ns, heap FROM ipp_heap_peaks", NULL, take_peak,
			records, err))
		return -1;
	return store_query(store, side,
			   "SELECT time_ns, heap, rss FROM ipp_heap_points WHERE process_id = :id ORDER BY "
			   "time_ns LIMIT 10000",
			   &(struct bindings){ .id = records->peak.process }, take_point, records, err);
}

static void write_curve(const struct chart *chart, const struct records *records, const char *kind,
			bool is_rss, double end_ns)
{
	const char *command = is_rss ? "M" : "L";
	html_printf(chart->page->out, "<path class=\"%s\" d=\"", kind);
	if (!is_rss)
		html_printf(chart->page->out, "M%d %d", CHART_LEFT, chart->bottom);
	for (const struct heap_point *point = records->points.items;
	     point < records->points.items + records->points.count; point++) {
		const int64_t bytes = is_rss ? point->rss : point->heap;
		if (bytes < 0)
			continue;
		html_printf(chart->page->out, "%s%.1f %.1f", command,
			    chart_x((double)point->time_ns / end_ns), chart_y(chart, (double)bytes));
		command = "L";
	}
	if (!string_compare(kind, "area"))
		html_printf(chart->page->out, "V%dZ", chart->bottom);
	html_printf(chart->page->out, "\"/>\n");
}

static bool shows_rss(const struct records *records)
{
	return records->most_rss > 0 && records->most_rss / MOST_RSS_RATIO <= records->peak.heap;
}

static void draw_timeline(const struct page *page, const struct records sides[SIDES])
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

static void write_timeline(const struct page *page, const struct records sides[SIDES])
{
	const struct records *now = &sides[SIDE_RUN], *before = &sides[SIDE_BASELINE];
	const struct process *process = &page->run->processes.items[now->peak.process - 1];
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
			    process->mpi_rank == ABSENT
				    ? page_format(page, "pid %lld", (long long)process->pid)
				    : page_format(page, "MPI rank %lld", (long long)process->mpi_rank));
	html_printf(page->out, "</dl>\n");
	draw_timeline(page, sides);
	html_printf(page->out, "<p class=\"legend\">The filled curve is the heap in use%s%s.</p></section>\n",
		    shows_rss(now) ? ", and the dashed one the resident memory" : "",
		    before->points.count ? "; the dotted one is the baseline’s heap" : "");
}

int heap_write_timeline(struct page *page, struct error *err)
{
	struct records sides[SIDES] = { { .page = page }, { .page = page } };
	const int rc = read_timeline(&sides[SIDE_RUN], SIDE_RUN, err)
			       ?: read_timeline(&sides[SIDE_BASELINE], SIDE_BASELINE, err);
	if (rc == 0 && sides[SIDE_RUN].peak_count && sides[SIDE_RUN].points.count)
		write_timeline(page, sides);
	for (enum side side = 0; side < SIDES; side++)
		array_free(&sides[side].points);
	return rc;
}

struct size_class {
	int64_t min, max; /* the key */
	struct cost count[SIDES], bytes[SIDES];
};

struct histogram {
	struct records records;
	enum side side;
	TABLE(struct size_class) classes;
	struct size_class all;
};

static bool take_sizes(sqlite3_stmt *row, void *context)
{
	struct histogram *h = context;
	if (!is_in_scope(&h->records, sqlite3_column_int64(row, 0)))
		return true;
	const struct size_class wanted = { .min = sqlite3_column_int64(row, 1),
					   .max = sqlite3_column_int64(row, 2) };
	const uint32_t index = table_intern(&h->classes, &wanted, offsetof(struct size_class, count));
	struct size_class *sums[] = { &h->classes.items[index], &h->all };
	for (size_t i = 0; i < LENGTH(sums); i++) {
		value_add(&sums[i]->count[h->side], sqlite3_column_int64(row, 3), COMBINE_SUM);
		value_add(&sums[i]->bytes[h->side], sqlite3_column_int64(row, 4), COMBINE_SUM);
	}
	return true;
}

static int by_size(const void *left, const void *right, void *unused __attribute__((unused)))
{
	return COMPARE(((const struct size_class *)left)->min, ((const struct size_class *)right)->min);
}

static void write_part(const struct page *page, const struct counter *counter, const struct cost part[SIDES],
		       const struct cost all[SIDES])
{
	const struct view view = { .counter = *counter };
	html_printf(page->out, "<td class=\"share\">%s<meter value=\"%.3f\"></meter></td>",
		    format_amount(counter, part[SIDE_RUN].value).text,
		    all[SIDE_RUN].value ? (double)part[SIDE_RUN].value / (double)all[SIDE_RUN].value : 0);
	if (all[SIDE_BASELINE].value)
		html_printf(page->out, "<td class=\"change %s\">%s</td>", format_trend(&view, part),
			    format_change(&view, part).text);
}

static void write_histogram(const struct page *page, const struct histogram *h)
{
	html_printf(page->out, "<section id=\"sizes\"><h2>Sizes of "
			       "requests</h2>\n<table>\n<thead><tr><th>Bytes each</th><th>Requests</th>");
	if (h->all.count[SIDE_BASELINE].value)
		html_printf(page->out, "<th>Change</th>");
	html_printf(page->out, "<th>Together</th>");
	if (h->all.bytes[SIDE_BASELINE].value)
		html_printf(page->out, "<th>Change</th>");
	html_printf(page->out, "</tr></thead>\n<tbody>\n");
	for (const struct size_class *kind = h->classes.items; kind < h->classes.items + h->classes.count;
	     kind++) {
		html_printf(page->out, "<tr><td>%s", format_count(kind->min).text);
		if (kind->max != kind->min)
			html_printf(page->out, " – %s", format_count(kind->max).text);
		html_printf(page->out, "</td>");
		write_part(page, &(struct counter){ .period = 1 }, kind->count, h->all.count);
		write_part(page, &in_bytes, kind->bytes, h->all.bytes);
		html_printf(page->out, "</tr>\n");
	}
	html_printf(page->out, "</tbody>\n</table></section>\n");
}

int heap_write_sizes(struct page *page, struct error *err)
{
	struct histogram h = { .records.page = page };
	int rc = 0;
	for (; rc == 0 && h.side < SIDES; h.side++)
		if ((h.records.run = store_run(page->store, h.side)) && h.records.run->has_tree)
			rc = store_query(
				page->store, h.side,
				"SELECT process_id, min_size, max_size, count, bytes FROM ipp_heap_sizes",
				NULL, take_sizes, &h, err);
	sort(h.classes.items, h.classes.count, sizeof *h.classes.items, by_size, NULL);
	if (rc == 0 && h.all.count[SIDE_RUN].value)
		write_histogram(page, &h);
	table_free(&h.classes);
	return rc;
}
