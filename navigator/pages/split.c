/* The cost of the profile or of one function by MPI rank, process, thread, region or state. */
#include <math.h>
#include <string.h>

#include "navigator/data/rank_tables.h"
#include "navigator/pages/pages.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"
#include "navigator/widgets/rank_chart.h"
#include "navigator/widgets/tabs.h"

struct part {
	const char *value; /* the key, from the page's pool */
	const char *title;
	struct weight total;
};

struct splitting {
	struct page *page;
	enum facet facet;
	TABLE(struct part) parts;
};

static void add_to_part(struct splitting *s, const char *value, const char *title, struct weight weight)
{
	const struct part part = { .value = strings_intern(s->page->strings, value), .title = title };
	const uint32_t index = table_intern(&s->parts, &part, sizeof part.value);
	weight_add(&s->parts.items[index].total, weight, s->page->ranking->counter.combine);
}

static void add_label(struct splitting *s, const struct label *label, struct weight weight)
{
	const char *value = label->values[s->facet];
	add_to_part(s, value, label->titles[s->facet], weight);
	for (const char *slash = value; s->facet == FACET_REGION && (slash = strchr(slash + 1, '/'));) {
		const char *outer = page_format(s->page, "%.*s", (int)(slash - value), value);
		add_to_part(s, outer, outer, weight);
	}
}

static void sum_labels(struct splitting *s, enum side side, const bool *under)
{
	const struct slice *slice = s->page->slice;
	const struct run *run = store_run(s->page->store, side);
	int64_t *values = allocate(run->labels.count, sizeof *values);
	for (uint32_t i = 0; i < slice->shares[side].count; i++) {
		const struct share *share = &slice->shares[side].items[i];
		if (!under || under[share->node])
			values[share->label] =
				combined(slice->ranking.counter.combine, values[share->label], share->value);
	}
	for (uint32_t i = 0; i < run->labels.count; i++)
		if (values[i])
			add_label(s, &run->labels.items[i], weight_of_side(side, values[i]));
	free(values);
}

/* The table of ranks also has those whose trees were only summed. */
static int sum_ranks(struct splitting *s, enum side side, struct error *err)
{
	const struct page *page = s->page;
	struct spread spread = { 0 };
	const int rc = spread_read_function(&spread, page->store, side, page->ranking->counter.name,
					    page->function, err);
	for (const struct spread_point *point = spread.items; rc == 0 && point < spread.items + spread.count;
	     point++) {
		const char *number = page_format(page, "%lld", (long long)point->mpi_rank);
		add_to_part(
			s, number, page_format(page, "MPI rank %s", number),
			weight_of_side(side, llround(point->total / (double)page->ranking->counter.period)));
	}
	array_free(&spread);
	return rc;
}

static int sum_parts(struct splitting *s, struct error *err)
{
	const struct page *page = s->page;
	bool *under = page->function ? slice_nodes_under(page->slice, page->function) : NULL;
	int rc = 0;
	for (enum side side = 0; rc == 0 && side < (page->ranking->compared ? SIDES : 1); side++) {
		if (s->facet == FACET_RANK && store_run(page->store, side)->has_rank_table &&
		    scope_filters(&page->scope) == 0)
			rc = sum_ranks(s, side, err);
		else
			sum_labels(s, side, under);
	}
	free(under);
	return rc;
}

static int by_cost(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct part *a = left, *b = right;
	return COMPARE(weight_size(b->total), weight_size(a->total)) ?: strverscmp(a->value, b->value);
}

static void write_part(const struct splitting *s, const struct part *part)
{
	const struct page *page = s->page;
	const int64_t whole = page->function ? page->function->total.value : page->ranking->total.value;
	const struct target only = target_with(page->target, PARAMETER_FACETS + s->facet, part->value);
	html_printf(page->out, "<tr>");
	cell_percent(page, whole ? 100 * (double)part->total.value / (double)whole : 0, part->total.value);
	cell_amount(page, part->total.value);
	cell_change(page, part->total.value, part->total.before);
	html_printf(page->out, "<td class=\"name\">");
	link_write(page, target_to(&only, page->function ? "function" : "cumulative", page->function),
		   part->title);
	html_printf(page->out, "</td></tr>\n");
}

static int write_parts(struct splitting *s, struct error *err)
{
	struct page *page = s->page;
	const char *word = splits[s->facet].part;
	struct paging paging;
	if (sum_parts(s, err) || paging_read(&paging, page, s->parts.count, err))
		return -1;
	sort(s->parts.items, s->parts.count, sizeof *s->parts.items, by_cost, NULL);

	layout_begin(page, page_format(page, "Cost by %s", word));
	if (!page->function)
		tabs_write_splits(page);
	if (s->facet == FACET_RANK && rank_chart_write(page, err))
		return -1;
	layout_lead(page, page_format(page, "Each name leads to the profile of that %s alone.%s", word,
				      s->facet == FACET_REGION ? " A region includes those inside it." : ""));
	paging_write(&paging, page);
	layout_lead_end(page);
	html_printf(page->out, "<table class=\"split\">\n<thead><tr><th>%s</th><th>Cost</th>",
		    page->function ? "% of function" : "Total %");
	cell_change_heading(page, "Change");
	html_printf(page->out, "<th class=\"name\">%s</th></tr></thead>\n<tbody>\n", splits[s->facet].tab);
	for (uint32_t i = paging.start; i < paging.end && i < s->parts.count; i++)
		write_part(s, &s->parts.items[i]);
	html_printf(page->out, "</tbody>\n</table>\n");
	layout_end(page);
	return 0;
}

int split_page(struct page *page, struct error *err)
{
	struct splitting s = { .page = page };
	while (s.facet < FACETS - 1 && strcmp(splits[s.facet].page, page->target.page) != 0)
		s.facet++;
	const int rc = write_parts(&s, err);
	table_free(&s.parts);
	return rc;
}
