/* Instructions per cycle and miss rates, by function. */
#include <math.h>

#include "analyse/model/ratios.h"
#include "navigator/pages/pages.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"

/* The ratios that the run has both parts of. */
struct quotients {
	unsigned count;
	const struct ratio *ratios[RATIO_COUNT];
	const struct ranking *above[RATIO_COUNT], *below[RATIO_COUNT];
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
		q->above[q->count] = &above->ranking;
		q->below[q->count++] = &below->ranking;
	}
	return 0;
}

static struct measure part_of(const struct ranking *ranking, const struct row *function, bool is_self)
{
	const struct row *row =
		function ? ranking_find_function(ranking, function->name, function->function) : NULL;
	return !function ? ranking->total : !row ? (struct measure){ 0 } : is_self ? row->self : row->total;
}

/* One side's ratio. Each side's samples are worked out from its value, since a baseline's are not kept. */
static struct number_text quotient(const struct quotients *q, unsigned i, enum side side, int64_t above,
				   int64_t below)
{
	const double weight = q->below[i]->sample_weights[side];
	if (__builtin_mul_overflow(above, q->above[i]->counter.period, &above))
		below = 0;
	const int64_t samples = weight >= 1 ? llround((double)below / weight) : RATIO_LEAST_SAMPLES;
	return ratio_text(q->ratios[i], above,
			  __builtin_mul_overflow(below, q->below[i]->counter.period, &below) ? 0 : below,
			  samples);
}

/* Of the whole profile if the function is NULL. */
static const char *describe(const struct page *page, const struct quotients *q, unsigned i,
			    const struct row *function, bool is_self)
{
	const struct measure above = part_of(q->above[i], function, is_self),
			     below = part_of(q->below[i], function, is_self);
	return page_format(page, q->above[i]->compared && q->below[i]->compared ? "%s (was %s)" : "%s",
			   quotient(q, i, SIDE_RUN, above.value, below.value).text,
			   quotient(q, i, SIDE_BASELINE, above.before, below.before).text);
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

static void write_row(const struct page *page, const struct quotients *q, const struct row *row, bool is_self)
{
	const int64_t value = is_self ? row->self.value : row->total.value;
	html_printf(page->out, "<tr>");
	cell_percent(page, ranking_percent(page->ranking, value), value);
	for (unsigned i = 0; i < q->count; i++)
		html_printf(page->out, "<td>%s</td>", describe(page, q, i, row, is_self));
	cell_name(page, row, "");
	html_printf(page->out, "</tr>\n");
}

int ratios_page(struct page *page, struct error *err)
{
	const struct ranking *ranking = page->ranking;
	const char *measure = page->target.values[PARAMETER_MEASURE];
	const struct target plain = target_to(&page->target, "ratios", NULL);
	const bool is_self = string_compare(measure, "cumulative") != 0;
	struct quotients q;
	struct paging paging;
	if (measure && is_self && string_compare(measure, "self") != 0)
		return page_refuse(page, HTTP_BAD_REQUEST, err,
				   "The measure is self or cumulative, not “%s”.", measure);
	if (read_quotients(&q, page, err) || paging_read(&paging, page, ranking->rows.count, err))
		return -1;
	if (!q.count)
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "A ratio needs both of its parts, as from: ipp -e cycles -e instructions");

	layout_begin(page, "Ratios of hardware events");
	write_facts(page, &q);
	layout_lead(page, page_format(page, "In the order of %s. A ratio needs %d samples.",
				      ranking->counter.name, RATIO_LEAST_SAMPLES));
	html_printf(page->out, "<nav class=\"choices\" aria-label=\"Measure\">");
	link_choice(page, plain, "Self", is_self, "");
	link_choice(page, target_with(plain, PARAMETER_MEASURE, "cumulative"), "Cumulative", !is_self, "");
	html_printf(page->out, "</nav>\n");
	paging_write(&paging, page);
	layout_lead_end(page);
	html_printf(page->out, "<table class=\"ratios\">\n<thead><tr><th>Total %%</th>");
	for (unsigned i = 0; i < q.count; i++)
		html_printf(page->out, "<th title=\"%s\">%s</th>", q.ratios[i]->meaning, q.ratios[i]->title);
	html_printf(page->out, "<th class=\"name\">Function</th></tr></thead>\n<tbody>\n");
	for (uint32_t i = paging.start; i < paging.end; i++)
		write_row(page, &q, &ranking->rows.items[is_self ? ranking->by_self[i] : i], is_self);
	html_printf(page->out, "</tbody>\n</table>\n");
	layout_end(page);
	return 0;
}
