#include "navigator/widgets/rank_chart.h"

#include <math.h>

#include "navigator/data/rank_range.h"
#include "navigator/widgets/chart.h"
#include "navigator/widgets/format_number.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

enum { MOST_BARS = 128, HEIGHT = 140, TICKS = 16, WIDEST_BAR = 70 };

/* The extremes and the mean are those of the cost outside MPI calls, since waiting in MPI evens the totals
 * out. */
struct rank_summary {
	const struct rank_point *least, *most;
	double mean, mean_in_mpi, highest_total;
};

static double outside_mpi(const struct rank_point *point)
{
	return point->total - point->in_mpi;
}

static struct rank_summary summarise(const struct rank_point *points, uint32_t count)
{
	struct rank_summary summary = { points, points, 0, 0, 0 };
	for (uint32_t i = 0; i < count; i++) {
		const struct rank_point *point = &points[i];
		summary.least = outside_mpi(point) < outside_mpi(summary.least) ? point : summary.least;
		summary.most = outside_mpi(point) > outside_mpi(summary.most) ? point : summary.most;
		summary.mean += outside_mpi(point) / count;
		summary.mean_in_mpi += point->in_mpi / count;
		summary.highest_total = fmax(summary.highest_total, point->total);
	}
	return summary;
}

/* If all of the cost is inside MPI calls, there is nothing else to compare, so it is drawn like ordinary
 * cost. Returns whether that is the case. */
static bool flatten_mpi(struct rank_points *ranks)
{
	if (!ranks->count || summarise(ranks->items, ranks->count).mean > 0)
		return false;
	for (uint32_t i = 0; i < ranks->count; i++)
		ranks->items[i].in_mpi = 0;
	return true;
}

static struct target rank_target(const struct page *page, const struct rank_point *point)
{
	const struct target scope =
		target_with(target_unfiltered(&page->target, NULL), PARAMETER_FACETS + FACET_RANK,
			    page_format(page, "%lld", (long long)point->mpi_rank));
	return target_to(&scope, page->function && point->total > 0 ? FUNCTION_PAGE : HOME_PAGE,
			 page->function && point->total > 0 ? slice_key(page->slice, page->function) : NULL);
}

static void write_extreme(const struct page *page, const char *term, const struct rank_point *point)
{
	html_printf(page->out, "<div><dt>%s</dt><dd>%s on ", term,
		    format_in_unit(&page->view->counter, outside_mpi(point)).text);
	link_write(page, rank_target(page, point),
		   page_format(page, "MPI rank %lld", (long long)point->mpi_rank));
	html_printf(page->out, "</dd></div>");
}

static void write_block(const struct chart *chart, const char *kind, double x, double width, double low,
			double high)
{
	if (high > low)
		html_printf(chart->page->out,
			    "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>", kind,
			    x - width / 2, chart_y(chart, high), width,
			    chart_y(chart, low) - chart_y(chart, high));
}

static void write_bar(const struct chart *chart, const struct rank_point *points, uint32_t count, double x,
		      double width)
{
	const struct page *page = chart->page;
	const struct counter *counter = &page->view->counter;
	const struct rank_summary summary = summarise(points, count);
	html_printf(page->out, "<a tabindex=\"-1\"");
	link_href(page, rank_target(page, summary.most));
	if (count == 1)
		html_printf(page->out, "><title>MPI rank %lld: %s, self %s, in MPI %s</title>",
			    (long long)points->mpi_rank, format_in_unit(counter, points->total).text,
			    format_in_unit(counter, points->self).text,
			    format_in_unit(counter, points->in_mpi).text);
	else
		html_printf(page->out, "><title>MPI ranks %lld to %lld: from %s to %s on rank %lld</title>",
			    (long long)points->mpi_rank, (long long)points[count - 1].mpi_rank,
			    format_in_unit(counter, outside_mpi(summary.least)).text,
			    format_in_unit(counter, outside_mpi(summary.most)).text,
			    (long long)summary.most->mpi_rank);
	write_block(chart, "least", x, width, 0, outside_mpi(summary.least));
	write_block(chart, "most", x, width, outside_mpi(summary.least), outside_mpi(summary.most));
	write_block(chart, "mpi", x, width, outside_mpi(summary.most), summary.highest_total);
	html_printf(page->out, "</a>\n");
}

static void write_chart(const struct page *page, const struct rank_points *ranks,
			const struct rank_summary *all, const struct rank_summary *before)
{
	const uint32_t per_bar = (ranks->count - 1) / MOST_BARS + 1,
		       step = (uint32_t)chart_step((double)ranks->count / TICKS);
	const double slot = (double)per_bar / ranks->count,
		     width = fmin(WIDEST_BAR, 0.82 * slot * (CHART_RIGHT - CHART_LEFT));
	const struct chart chart = chart_begin(page, "Cost by MPI rank", &page->view->counter,
					       fmax(all->highest_total, before ? before->mean : 0), HEIGHT);
	for (uint32_t i = 0; i < ranks->count; i += per_bar)
		write_bar(&chart, &ranks->items[i], ranks->count - i < per_bar ? ranks->count - i : per_bar,
			  chart_x((double)i / ranks->count + slot / 2), width);
	for (uint32_t i = 0; i < ranks->count; i += step)
		chart_tick(&chart, (i + 0.5) / ranks->count,
			   page_format(page, "%lld", (long long)ranks->items[i].mpi_rank));
	html_printf(page->out, "<path class=\"mean\" d=\"M%d %.1fH%d\"/>", CHART_LEFT,
		    chart_y(&chart, all->mean), CHART_RIGHT);
	if (before)
		html_printf(page->out, "<path class=\"before\" d=\"M%d %.1fH%d\"/>", CHART_LEFT,
			    chart_y(&chart, before->mean), CHART_RIGHT);
	chart_end(&chart);
	html_printf(page->out, "<p class=\"legend\">%s%s The dashed line is the mean%s.</p>\n",
		    per_bar > 1 ? page_format(page,
					      "A bar stands for %u ranks: solid up to the least of them, "
					      "pale up to the largest.",
					      per_bar)
				: "A bar is one rank.",
		    all->mean_in_mpi > 0 ? " The hollow part is inside MPI calls." : "",
		    before ? ", and the dotted one the baseline’s" : "");
}

const char *rank_saving_text(const struct page *page, enum side side, double min, double mean, double max)
{
	const double period = (double)page->view->counter.period;
	const uint32_t ranks = store_run(page->store, side)->ranks.count;
	const struct spread spread = { llround(min / period), llround(max / period),
				       .sum = mean / period * ranks, .members = ranks };
	const struct view view = { .sample_weights[SIDE_RUN] = page->view->sample_weights[side] };
	return page_format(page, "%s%s", spread_is_noise(&spread, &view) ? "~ " : "",
			   format_in_unit(&page->view->counter, max - mean).text);
}

static const char *saving_of(const struct page *page, enum side side, const struct rank_summary *summary)
{
	return rank_saving_text(page, side, outside_mpi(summary->least), summary->mean,
				outside_mpi(summary->most));
}

static void write_section(const struct page *page, struct rank_points sides[SIDES])
{
	const struct counter *counter = &page->view->counter;
	const struct rank_points *ranks = &sides[SIDE_RUN], *old = &sides[SIDE_BASELINE];
	if (flatten_mpi(&sides[SIDE_RUN]))
		flatten_mpi(&sides[SIDE_BASELINE]);
	const struct rank_summary all = summarise(ranks->items, ranks->count),
				  before = summarise(old->items, old->count);
	html_printf(page->out,
		    "<section class=\"ranks\"><dl class=\"facts\"><div><dt><b>Across %s MPI "
		    "ranks%s</b></dt></div>",
		    format_count(ranks->count).text, all.mean_in_mpi > 0 ? ", outside MPI" : "");
	write_extreme(page, "Min", all.least);
	layout_fact(page, "Mean", format_in_unit(counter, all.mean).text);
	write_extreme(page, "Max", all.most);
	const char *saving = saving_of(page, SIDE_RUN, &all);
	layout_fact(page, "Balance would save",
		    *saving == '~' ? page_format(page, "%s, which may be sampling noise", saving) : saving);
	if (old->count)
		layout_fact(page, "In the baseline", saving_of(page, SIDE_BASELINE, &before));
	html_printf(page->out, "</dl>\n");
	write_chart(page, ranks, &all, old->count ? &before : NULL);
	html_printf(page->out, "</section>\n");
}

const char *rank_why_no_range(const struct page *page)
{
	const struct run *baseline = page->view->has_baseline ? store_run(page->store, SIDE_BASELINE) : NULL;
	return scope_has_range(&page->scope) &&
			       (page->run->has_summed_ranks || (baseline && baseline->has_summed_ranks))
		       ? "The ranks’ call trees were kept only as a sum, so the cost on each rank is known "
			 "only for the "
			 "whole run. The timeline shows each rank over time."
		       : NULL;
}

/* `whole` is the page's slice without its filters. */
static int read_points(struct rank_points sides[SIDES], const struct page *page, const struct slice *whole,
		       struct error *err)
{
	const struct graph_row *row = page->function;
	if (!scope_has_range(&page->scope))
		return rank_tables_read_function(&sides[SIDE_RUN], page->run, SIDE_RUN, page->slice, row, err)
			       ?: rank_tables_read_function(&sides[SIDE_BASELINE],
							    store_run(page->store, SIDE_BASELINE),
							    SIDE_BASELINE, page->slice, row, err);
	if (row && !(row = slice_find_id(whole, row->function->name, slice_key(page->slice, row)->id)))
		return 0;
	for (enum side side = 0; side < slice_sides(whole); side++)
		rank_range_points(&sides[side], store_run(page->store, side), side, whole, row);
	return 0;
}

int rank_chart_write(struct page *page, struct error *err)
{
	struct rank_points sides[SIDES] = { 0 };
	/* ipp_rank_values cannot be narrowed to a process, thread, region or state. */
	if (scope_filters(&page->scope) > (page->scope.values[FACET_RANK] != NULL))
		return 0;
	if (rank_why_no_range(page)) {
		summary_write_lack(page, rank_why_no_range(page));
		return 0;
	}
	/* Bars cannot show what has shrunk. */
	if (page->slice->is_growth)
		return 0;
	/* The chart is of all ranks, so the noise is judged by the samples of all. */
	const struct slice *whole = scope_filters(&page->scope)
					    ? page_slice_in(page,
							    &(struct scope){ .counter = page->scope.counter,
									     .since = page->scope.since,
									     .until = page->scope.until },
							    false, err)
					    : page->slice;
	if (!whole)
		return -1;
	struct page unfiltered = *page;
	unfiltered.view = &whole->view;
	const int rc = read_points(sides, page, whole, err);
	if (rc == 0 && sides[SIDE_RUN].count > 1 &&
	    summarise(sides[SIDE_RUN].items, sides[SIDE_RUN].count).highest_total > 0)
		write_section(&unfiltered, sides);
	for (enum side side = 0; side < SIDES; side++)
		array_free(&sides[side]);
	return rc;
}
