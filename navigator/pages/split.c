/* The cost of the profile or of one function by MPI rank, process, thread, region or state. */
#include <math.h>
#include <string.h>

#include "navigator/data/rank_range.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"
#include "navigator/widgets/rank_chart.h"
#include "navigator/widgets/tabs.h"

struct part {
	const char *value; /* the key, from the page's pool */
	const char *title;
	uint32_t outer; /* of a region: the index of the one around it plus 1, or 0 until that is needed */
	struct cost total[SIDES];
	struct cost outside_mpi[SIDES]; /* the part of the total that the chart of the ranks compares */
};

struct splitting {
	struct page *page;
	enum facet facet;
	TABLE(struct part) parts;
	bool has_inside_mpi, has_outside_mpi; /* in the run; only sum_ranks() sets them */
};

static struct part *add_to_part(struct splitting *s, const char *value, const char *title, enum side side,
				int64_t cost)
{
	const struct part wanted = { .value = strings_intern(s->page->strings, value), .title = title };
	struct part *part = table_entry(&s->parts, &wanted, sizeof wanted.value);
	value_add(&part->total[side], cost, s->page->view->counter.combine);
	return part;
}

static bool splits_mpi(const struct splitting *s)
{
	return s->has_inside_mpi && s->has_outside_mpi;
}

/* The cost of a region also counts for each region around it. */
static void add_label(struct splitting *s, const struct label *label, enum side side, int64_t cost)
{
	struct part *part = add_to_part(s, label->values[s->facet], label->titles[s->facet], side, cost);
	for (const char *slash; s->facet == FACET_REGION && (slash = strrchr(part->value + 1, '/'));) {
		const ptrdiff_t inner = part - s->parts.items;
		if (part->outer) {
			part = &s->parts.items[part->outer - 1];
			value_add(&part->total[side], cost, s->page->view->counter.combine);
			continue;
		}
		const char *outer = page_format(s->page, "%.*s", (int)(slash - part->value), part->value);
		part = add_to_part(s, outer, outer, side, cost);
		s->parts.items[inner].outer = (uint32_t)(part - s->parts.items) + 1;
	}
}

static void sum_labels(struct splitting *s, enum side side, const bool *under)
{
	const struct slice *slice = s->page->slice;
	const struct run *run = store_run(s->page->store, side);
	int64_t *values = allocate(run->labels.count, sizeof *values);
	for (uint32_t i = 0; i < slice->label_values[side].count; i++) {
		const struct label_value *item = &slice->label_values[side].items[i];
		if (!under || under[item->node])
			values[item->label] =
				combined(slice->view.counter.combine, values[item->label], item->value);
	}
	for (uint32_t i = 0; i < run->labels.count; i++)
		if (values[i])
			add_label(s, &run->labels.items[i], side, values[i]);
	free(values);
}

/* Unlike the labels, ipp_rank_values also covers the ranks whose call trees were kept only as a sum. */
static int sum_ranks(struct splitting *s, enum side side, struct error *err)
{
	const struct page *page = s->page;
	struct rank_points ranks = { 0 };
	const struct run *run = store_run(page->store, side);
	int rc = 0;
	if (scope_has_range(&page->scope))
		rank_range_points(&ranks, run, side, page->slice, page->function);
	else
		rc = rank_tables_read_function(&ranks, run, side, page->slice, page->function, err);
	const double period = (double)page->view->counter.period;
	for (uint32_t i = 0; rc == 0 && i < ranks.count; i++) {
		const struct rank_point *point = &ranks.items[i];
		const char *number = page_format(page, "%lld", (long long)point->mpi_rank);
		if (page->scope.values[FACET_RANK] && strcmp(page->scope.values[FACET_RANK], number) != 0)
			continue;
		struct part *part = add_to_part(s, number, page_format(page, "MPI rank %s", number), side,
						llround(point->total / period));
		part->outside_mpi[side].value = llround((point->total - point->in_mpi) / period);
		s->has_inside_mpi |= side == SIDE_RUN && point->in_mpi > 0;
		s->has_outside_mpi |= side == SIDE_RUN && point->total > point->in_mpi;
	}
	array_free(&ranks);
	return rc;
}

static int sum_parts(struct splitting *s, struct error *err)
{
	const struct page *page = s->page;
	bool *under = page->function ? slice_nodes_under(page->slice, page->function) : NULL;
	int rc = 0;
	for (enum side side = 0; rc == 0 && side < slice_sides(page->slice); side++) {
		if (s->facet == FACET_RANK && store_run(page->store, side)->has_rank_table &&
		    !rank_why_no_range(page) &&
		    scope_filters(&page->scope) == (page->scope.values[FACET_RANK] != NULL))
			rc = sum_ranks(s, side, err);
		else
			sum_labels(s, side, under);
	}
	free(under);
	return rc;
}

static int by_cost(const void *left, const void *right, void *splitting)
{
	const struct part *a = left, *b = right;
	const int outside = COMPARE(cost_change_size(b->outside_mpi), cost_change_size(a->outside_mpi));
	return (splits_mpi(splitting) ? outside : 0) ?: COMPARE(cost_change_size(b->total), cost_change_size(a->total))
		       ?: strverscmp(a->value, b->value);
}

static void write_part(const struct splitting *s, const struct part *part)
{
	const struct page *page = s->page;

	const struct target target =
		page_target(page, page->function ? FUNCTION_PAGE : HOME_PAGE, page->function);
	html_printf(page->out, "<tr>");
	cells_cost(page, part->total, page->function ? page->function->total : page->slice->total);
	if (splits_mpi(s)) {
		struct cost inside = part->total[SIDE_RUN];
		inside.value =
			(int64_t)((uint64_t)inside.value - (uint64_t)part->outside_mpi[SIDE_RUN].value);
		html_printf(page->out, "<td class=\"compared\">%s</td>",
			    format_amount(&page->view->counter, part->outside_mpi[SIDE_RUN].value).text);
		cell_change(page, part->outside_mpi);
		cell_amount(page, inside.value);
	}
	html_printf(page->out, "<td class=\"name\">");
	link_write(page, target_with(target, PARAMETER_FACETS + s->facet, part->value), part->title);
	html_printf(page->out, "</td></tr>\n");
}

static int write_parts(struct splitting *s, struct error *err)
{
	struct page *page = s->page;
	const char *word = facet_nouns[s->facet];
	struct paging paging;
	if (sum_parts(s, err) || paging_read(&paging, page, s->parts.count, err))
		return -1;
	array_sort(&s->parts, by_cost, s);

	layout_begin(page, page_format(page, "Cost by %s", word));
	if (!page->function)
		tabs_write_splits(page);
	if (s->facet == FACET_RANK && rank_chart_write(page, err))
		return -1;
	layout_lead(
		page, "Each name leads to the profile of that %s alone.%s", word,
		s->facet == FACET_REGION ? " A region includes those inside it."
		: splits_mpi(s)
			? " Waiting in MPI evens the costs out, so the order is that of the cost outside MPI."
			: "");
	paging_write(&paging, page);
	layout_lead_end(page);
	html_printf(page->out, "<table class=\"split\">\n<thead><tr><th>%s</th><th>Cost</th>",
		    page->function ? "% of function" : "Total %");
	cell_change_heading(page, "Change");
	if (splits_mpi(s)) {
		html_printf(page->out, "<th>Outside MPI</th>");
		cell_change_heading(page, "Change");
		html_printf(page->out, "<th>In MPI</th>");
	}
	html_printf(page->out, "<th class=\"name\">%s</th></tr></thead>\n<tbody>\n", page->type->tab);
	for (uint32_t i = paging.start; i < paging.end && i < s->parts.count; i++)
		write_part(s, &s->parts.items[i]);
	html_printf(page->out, "</tbody>\n</table>\n");
	return 0;
}

static int write_page(struct page *page, struct error *err)
{
	struct splitting s = { .page = page, .facet = page->type->variant };
	const int rc = write_parts(&s, err);
	table_free(&s.parts);
	return rc;
}

static bool has_parts(const struct page *page, const struct page_type *type)
{
	return page->run->varies[type->variant] || page->type == type;
}

#define SPLIT_PAGE(name, title, facet)                                                   \
	{                                                                                \
		name, write_page, PAGE_NEEDS_TREE | PAGE_TAKES_FUNCTION | PAGE_IS_SPLIT, \
			.tab = (title), .function_tab = (title), .variant = (facet),     \
			.has_content = has_parts                                         \
	}

const struct page_type ranks_page = SPLIT_PAGE("ranks", "MPI ranks", FACET_RANK);
const struct page_type processes_page = SPLIT_PAGE("processes", "Processes", FACET_PROCESS);
const struct page_type threads_page = SPLIT_PAGE("threads", "Threads", FACET_THREAD);
const struct page_type regions_page = SPLIT_PAGE("regions", "Regions", FACET_REGION);
const struct page_type states_page = SPLIT_PAGE("states", "States", FACET_STATE);
