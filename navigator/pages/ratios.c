/* Instructions per cycle and miss rates, by function. */
#include "navigator/pages/ratios.h"

#include <math.h>

#include "analyse/model/ratios.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"

/* The ratios for which the run has both counters, with the slices of their numerators and denominators. */
struct quotients {
	unsigned count;
	const struct ratio *ratios[RATIO_COUNT];
	const struct slice *above[RATIO_COUNT], *below[RATIO_COUNT];
};

static int read_quotients(struct quotients *q, struct page *page, struct error *err)
{
	q->count = 0;
	for (const struct ratio *ratio = ratios; page->run->has_ratios && ratio->title; ratio++) {
		const uint32_t numerator = run_find_counter(page->run, ratio->numerator);
		const uint32_t denominator = run_find_counter(page->run, ratio->denominator);
		if (numerator == NO_INDEX || denominator == NO_INDEX)
			continue;
		const struct slice *above = page_slice(page, numerator, false, err);
		const struct slice *below = above ? page_slice(page, denominator, false, err) : NULL;
		if (!below)
			return -1;
		q->ratios[q->count] = ratio;
		q->above[q->count] = above;
		q->below[q->count++] = below;
	}
	return 0;
}

/* Returns the function's cost in another counter's slice or, for NULL, the total of that slice. */
static const struct cost *cost_in(const struct slice *slice, const struct page *page,
				  const struct graph_row *row, bool is_self)
{
	static const struct cost none[SIDES];
	if (!row)
		return slice->total;
	const struct graph_row *other =
		slice_find_id(slice, row->function->name, slice_key(page->slice, row)->id);
	return !other ? none : is_self ? other->self : other->total;
}

/* Returns one side's ratio. The number of samples is estimated from the value and the mean weight of a
 * sample. */
static struct number_text quotient(const struct quotients *q, unsigned i, enum side side, int64_t above,
				   int64_t below)
{
	const double weight = q->below[i]->view.sample_weights[side];
	if (__builtin_mul_overflow(above, q->above[i]->view.counter.period, &above))
		below = 0;
	const int64_t samples = weight >= 1 ? llround((double)below / weight) : RATIO_LEAST_SAMPLES;
	return ratio_text(q->ratios[i], above,
			  __builtin_mul_overflow(below, q->below[i]->view.counter.period, &below) ? 0 : below,
			  samples);
}

/* Describes a ratio of the function or, for NULL, of the whole profile. */
static const char *describe(const struct page *page, const struct quotients *q, unsigned i,
			    const struct graph_row *row, bool is_self)
{
	const struct cost *above = cost_in(q->above[i], page, row, is_self),
			  *below = cost_in(q->below[i], page, row, is_self);
	return page_format(
		page, q->above[i]->view.has_baseline && q->below[i]->view.has_baseline ? "%s (was %s)" : "%s",
		quotient(q, i, SIDE_RUN, above[SIDE_RUN].value, below[SIDE_RUN].value).text,
		quotient(q, i, SIDE_BASELINE, above[SIDE_BASELINE].value, below[SIDE_BASELINE].value).text);
}

static void write_facts(const struct page *page, const struct quotients *q)
{
	html_printf(page->out, "<dl class=\"facts ratios\">");
	for (unsigned i = 0; i < q->count; i++) {
		const char *total = describe(page, q, i, page->function, false);
		layout_fact(page, q->ratios[i]->title,
			    page->function ? page_format(page, "%s, self %s", total,
							 describe(page, q, i, page->function, true))
					   : total);
	}
	html_printf(page->out, "</dl>\n");
}

int ratios_write_function(struct page *page, struct error *err)
{
	struct quotients q;
	if (read_quotients(&q, page, err))
		return -1;
	if (q.count)
		write_facts(page, &q);
	return 0;
}

static void write_row(const struct page *page, const struct quotients *q, const struct graph_row *row,
		      bool is_self)
{
	const struct cost *cost = is_self ? row->self : row->total;
	html_printf(page->out, "<tr>");
	cell_percent(page, slice_percent(page->slice, cost), cost[SIDE_RUN].value);
	for (unsigned i = 0; i < q->count; i++)
		html_printf(page->out, "<td>%s</td>", describe(page, q, i, row, is_self));
	cell_name(page, row, "");
	html_printf(page->out, "</tr>\n");
}

static int write_page(struct page *page, struct error *err)
{
	enum measure measure;
	struct quotients q;
	struct paging paging;
	if (page_measure(page, &measure, err) || read_quotients(&q, page, err) ||
	    paging_read(&paging, page, page->slice->graph.shown.count, err))
		return -1;
	if (!q.count)
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "A ratio needs both of its parts, as from: ipp -e cycles -e instructions");

	layout_begin(page, "Ratios of hardware events");
	write_facts(page, &q);
	layout_lead(page, "In the order of %s. A ratio needs %d samples.", page->view->counter.name,
		    RATIO_LEAST_SAMPLES);
	link_measures(page, measure);
	paging_write(&paging, page);
	layout_lead_end(page);
	html_printf(page->out, "<table class=\"ratios\">\n<thead><tr><th>Total %%</th>");
	for (unsigned i = 0; i < q.count; i++)
		html_printf(page->out, "<th title=\"%s\">%s</th>", q.ratios[i]->meaning, q.ratios[i]->title);
	html_printf(page->out, "<th class=\"name\">Function</th></tr></thead>\n<tbody>\n");
	for (uint32_t i = paging.start; i < paging.end; i++)
		write_row(page, &q, slice_row(page->slice, i, measure == MEASURE_SELF),
			  measure == MEASURE_SELF);
	html_printf(page->out, "</tbody>\n</table>\n");
	return 0;
}

static bool has_ratios(const struct page *page, const struct page_type *type __attribute__((unused)))
{
	return page->run->has_ratios;
}

const struct page_type ratios_page = { "ratios",
				       write_page,
				       .tab = "Ratios",
				       .traits = PAGE_SHOWS_ALL_COUNTERS,
				       .measures = MEASURE_CUMULATIVE + 1,
				       .has_content = has_ratios };
