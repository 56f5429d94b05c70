/* The functions whose cost differs most between MPI ranks. */
#include "navigator/data/rank_range.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"
#include "navigator/widgets/rank_chart.h"
#include "navigator/widgets/tabs.h"

static const char *const meanings[] = {
	[MEASURE_SELF] = "Each function’s own cost outside MPI calls",
	[MEASURE_CUMULATIVE] = "Each function’s cost with its callees, outside MPI calls",
	[MEASURE_MPI] = "The cost of the MPI calls, where ranks wait for the slowest",
};

/* A row of ipp_imbalance. Amounts are in the counter's unit, since the two sides may have different periods.
 */
struct imbalance {
	const char *name; /* the key, from the page's pool */
	uint32_t function;
	double min, mean, max;
	int64_t min_rank, max_rank;
};

struct imbalance_list {
	struct page *page;
	ARRAY(struct imbalance) all;
	TABLE(struct imbalance) before;
};

static void add_item(struct imbalance_list *list, enum side side, const struct imbalance *item)
{
	if (side == SIDE_RUN)
		*array_push(&list->all) = *item;
	else
		table_intern(&list->before, item, sizeof item->name);
}

static int by_saving(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct imbalance *a = left, *b = right;
	return COMPARE(b->max - b->mean, a->max - a->mean) ?: COMPARE(a->function, b->function);
}

static void sum_range(struct imbalance_list *list, enum side side, enum measure measure)
{
	const struct slice *slice = list->page->slice;
	const struct run *run = store_run(list->page->store, side);
	if (side >= slice_sides(slice) || run->ranks.count < 2)
		return;
	const double period = (double)slice->view.counter.period;
	struct spread *spreads = rank_range_spreads(run, side, slice, measure);
	for (uint32_t i = 1; i < slice->view.functions.count; i++) {
		const struct spread *spread = &spreads[i];
		if (spread->max > 0)
			add_item(list, side,
				 &(struct imbalance){ strings_intern(list->page->strings,
								     slice->view.functions.items[i].name),
						      slice->keys.items[i].id, (double)spread->min * period,
						      spread_mean(spread) * period,
						      (double)spread->max * period,
						      run->ranks.items[spread->min_member].number,
						      run->ranks.items[spread->max_member].number });
	}
	free(spreads);
	array_sort(&list->all, by_saving, NULL);
}

static int read_side(struct imbalance_list *list, enum side side, enum measure measure, struct error *err)
{
	static const char sql[] =
		"SELECT name, id, min, mean, max, min_mpi_rank, max_mpi_rank FROM ipp_imbalance"
		" CROSS JOIN ipp_functions ON id = function_id"
		" WHERE counter_id = :id AND measure = :text AND id > 1 AND max > 0"
		" ORDER BY max - mean DESC, id";
	const struct run *run = store_run(list->page->store, side);
	const struct run_counter *own = run_ranked_counter(run, list->page->view->counter.name);
	if (!own)
		return 0;
	if (scope_has_range(&list->page->scope)) {
		sum_range(list, side, measure);
		return 0;
	}
	const double period = (double)own->counter.period;
	struct query *query = database_select(
		run->db, sql, &(struct bindings){ measure_names[measure], .id = own->id }, err);
	while (query_next(query)) {
		const struct imbalance item = {
			.name = strings_intern(list->page->strings, query_text(query, 0)),
			.function = (uint32_t)query_int(query, 1) - 1,
			.min = query_real(query, 2) * period,
			.mean = query_real(query, 3) * period,
			.max = query_real(query, 4) * period,
			.min_rank = query_int(query, 5),
			.max_rank = query_int(query, 6),
		};
		add_item(list, side, &item);
	}
	return query_end(query);
}

static void write_amount(const struct page *page, double amount)
{
	html_printf(page->out, "<td>%s</td>", format_in_unit(&page->view->counter, amount).text);
}

static void write_rank(const struct page *page, int64_t rank)
{
	const char *number = page_format(page, "%lld", (long long)rank);
	html_printf(page->out, "<td>");
	link_write(page, target_with(page_target(page, "self", NULL), PARAMETER_FACETS + FACET_RANK, number),
		   number);
	html_printf(page->out, "</td>");
}

static void write_row(struct imbalance_list *list, const struct imbalance *item)
{
	const struct page *page = list->page;
	const double largest = list->all.items[0].max - list->all.items[0].mean;
	html_printf(page->out, "<tr><td class=\"share\">%s<meter value=\"%.3f\"></meter></td>",
		    rank_saving_text(page, SIDE_RUN, item->min, item->mean, item->max),
		    largest > 0 ? (item->max - item->mean) / largest : 0);
	if (page->view->has_baseline) {
		const struct imbalance *old = table_entry(
			&list->before, &(struct imbalance){ .name = item->name }, sizeof item->name);
		html_printf(page->out, "<td>%s</td>",
			    rank_saving_text(page, SIDE_BASELINE, old->min, old->mean, old->max));
	}
	write_amount(page, item->min);
	write_rank(page, item->min_rank);
	write_amount(page, item->mean);
	write_amount(page, item->max);
	write_rank(page, item->max_rank);
	write_amount(page, item->max - item->min);
	html_printf(page->out, "<td>%.0f%%</td>", 100 * (item->max - item->min) / item->max);
	const struct graph_row *row = slice_find_id(page->slice, item->name, item->function);
	if (row)
		cell_name(page, row, "");
	else
		html_printf(page->out, "<td class=\"name\">%s</td>", item->name);
	html_printf(page->out, "</tr>\n");
}

static int write_list(struct imbalance_list *list, enum measure measure, struct error *err)
{
	struct page *page = list->page;
	struct paging paging;
	if (read_side(list, SIDE_RUN, measure, err) || read_side(list, SIDE_BASELINE, measure, err) ||
	    paging_read(&paging, page, list->all.count, err))
		return -1;
	layout_begin(page, "Imbalance between MPI ranks");
	if (rank_chart_write(page, err))
		return -1;
	layout_lead(page, "%s, by what perfect balance would save: max less mean.%s", meanings[measure],
		    page->view->sample_weights[SIDE_RUN] > 0 ? " ~ marks what may be sampling noise." : "");
	link_measures(page, measure);
	paging_write(&paging, page);
	layout_lead_end(page);
	html_printf(page->out, "<table class=\"imbalance\">\n<thead><tr><th>Would save</th>");
	cell_change_heading(page, "In the baseline");
	html_printf(page->out, "<th>Min</th><th>on MPI rank</th><th>Mean</th><th>Max</th><th>on MPI "
			       "rank</th><th>Max − min</th>"
			       "<th>of max</th><th class=\"name\">Function</th></tr></thead>\n<tbody>\n");
	for (uint32_t i = paging.start; i < paging.end && i < list->all.count; i++)
		write_row(list, &list->all.items[i]);
	html_printf(page->out, "</tbody>\n</table>\n");
	return 0;
}

static int write_page(struct page *page, struct error *err)
{
	enum measure measure;
	if (page_measure(page, &measure, err))
		return -1;
	if (!page->run->has_rank_table)
		return page_refuse(page, HTTP_NOT_FOUND, err, "This profile has no MPI ranks.");
	if (scope_filters(&page->scope))
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "Imbalance is of whole ranks, so it takes no filter.");
	if (rank_why_no_range(page)) {
		layout_begin(page, "Imbalance between MPI ranks");
		summary_write_lack(page, rank_why_no_range(page));
		return 0;
	}
	struct imbalance_list list = { .page = page };
	const int rc = write_list(&list, measure, err);
	array_free(&list.all);
	table_free(&list.before);
	return rc;
}

static bool has_ranks(const struct page *page, const struct page_type *type __attribute__((unused)))
{
	return page->run->ranks.count > 1;
}

/* The page takes no filter, so its tab keeps only the counter and the range. */
static void write_tab(const struct page *page, const struct page_type *type)
{
	tabs_write_one(
		page, type,
		page_with_counter(page, target_unfiltered(&page->target, type->name), page->scope.counter));
}

const struct page_type imbalance_page = { "imbalance",
					  write_page,
					  .tab = "Imbalance",
					  .measures = LENGTH(meanings),
					  .has_content = has_ranks,
					  .write_tab = write_tab };
