/* The functions whose cost differs most between MPI ranks. */
#include <string.h>

#include "navigator/data/scatter.h"
#include "navigator/pages/pages.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"
#include "navigator/widgets/rank_chart.h"

static const struct measure_kind {
	const char *name, *tab, *meaning;
} kinds[] = {
	{ "self", "Self", "Each function’s own cost outside MPI calls" },
	{ "cumulative", "Cumulative", "Each function’s cost with its callees, outside MPI calls" },
	{ "mpi", "In MPI", "The cost of the MPI calls, where ranks wait for the slowest" },
};

/* Amounts are in the counter's unit. */
struct unevenness {
	const char *name; /* the key, from the page's pool */
	uint32_t function;
	double min, mean, max;
	int64_t min_rank, max_rank;
};

struct reading {
	struct page *page;
	double period;
	ARRAY(struct unevenness) all;
	TABLE(struct unevenness) before;
};

static struct unevenness unevenness_at(const struct reading *reading, sqlite3_stmt *row)
{
	return (struct unevenness){
		.name = strings_intern(reading->page->strings, database_text(row, 0)),
		.function = (uint32_t)sqlite3_column_int(row, 1) - 1,
		.min = sqlite3_column_double(row, 2) * reading->period,
		.mean = sqlite3_column_double(row, 3) * reading->period,
		.max = sqlite3_column_double(row, 4) * reading->period,
		.min_rank = sqlite3_column_int64(row, 5),
		.max_rank = sqlite3_column_int64(row, 6),
	};
}

static bool take_now(sqlite3_stmt *row, void *context)
{
	struct reading *reading = context;
	*array_push(&reading->all) = unevenness_at(reading, row);
	return true;
}

static bool take_before(sqlite3_stmt *row, void *context)
{
	struct reading *reading = context;
	const struct unevenness item = unevenness_at(reading, row);
	table_intern(&reading->before, &item, sizeof item.name);
	return true;
}

static int read_side(struct reading *reading, enum side side, const char *measure, struct error *err)
{
	const struct run *run = store_run(reading->page->store, side);
	const uint32_t index = run && run->has_rank_table
				       ? run_find_counter(run, reading->page->ranking->counter.name)
				       : NO_INDEX;
	if (index == NO_INDEX)
		return 0;
	reading->period = (double)run->counters.items[index].counter.period;
	return store_query(reading->page->store, side,
			   "SELECT name, id, min, mean, max, min_mpi_rank, max_mpi_rank FROM ipp_imbalance"
			   " CROSS JOIN ipp_functions ON id = function_id"
			   " WHERE counter_id = :id AND measure = :text AND id > 1 AND max > 0 ORDER BY max "
			   "- mean DESC, id",
			   &(struct bindings){ .id = run->counters.items[index].id, .text = measure },
			   side == SIDE_RUN ? take_now : take_before, reading, err);
}

static void write_amount(const struct page *page, double amount)
{
	html_printf(page->out, "<td>%s</td>", format_in_unit(&page->ranking->counter, amount).text);
}

static void write_rank(const struct page *page, int64_t rank)
{
	const char *number = page_format(page, "%lld", (long long)rank);
	html_printf(page->out, "<td>");
	link_write(page,
		   target_with(target_to(&page->target, "self", NULL), PARAMETER_FACETS + FACET_RANK, number),
		   number);
	html_printf(page->out, "</td>");
}

static void write_row(struct reading *reading, const struct unevenness *item)
{
	const struct page *page = reading->page;
	const double largest = reading->all.items[0].max - reading->all.items[0].mean;
	const struct scatter scatter = { item->min, item->mean, item->max,
					 page->ranking->sample_weights[SIDE_RUN] *
						 (double)page->ranking->counter.period,
					 (uint32_t)page->run->rank_count };
	html_printf(page->out, "<tr><td class=\"share\">%s%s<meter value=\"%.*f\"></meter></td>",
		    scatter_is_noise(scatter) ? "~ " : "",
		    format_in_unit(&page->ranking->counter, item->max - item->mean).text, 3,
		    largest > 0 ? (item->max - item->mean) / largest : 0);
	if (page->ranking->compared) {
		const uint32_t index = table_intern(
			&reading->before, &(struct unevenness){ .name = item->name }, sizeof item->name);
		write_amount(page, reading->before.items[index].max - reading->before.items[index].mean);
	}
	write_amount(page, item->min);
	write_rank(page, item->min_rank);
	write_amount(page, item->mean);
	write_amount(page, item->max);
	write_rank(page, item->max_rank);
	write_amount(page, item->max - item->min);
	html_printf(page->out, "<td>%.*f%%</td>", 0, 100 * (item->max - item->min) / item->max);
	const struct row *row = ranking_find_function(page->ranking, item->name, item->function);
	if (row)
		cell_name(page, row, "");
	else
		html_printf(page->out, "<td class=\"name\">%s</td>", item->name);
	html_printf(page->out, "</tr>\n");
}

static int write_list(struct reading *reading, const struct measure_kind *kind, struct error *err)
{
	struct page *page = reading->page;
	struct paging paging;
	if (read_side(reading, SIDE_RUN, kind->name, err) ||
	    read_side(reading, SIDE_BASELINE, kind->name, err) ||
	    paging_read(&paging, page, reading->all.count, err))
		return -1;
	layout_begin(page, "Imbalance between MPI ranks");
	if (rank_chart_write(page, err))
		return -1;
	layout_lead(page, page_format(page, "%s, by what perfect balance would save: max less mean.%s",
				      kind->meaning,
				      page->ranking->sample_weights[SIDE_RUN] > 0
					      ? " ~ marks what may be sampling noise."
					      : ""));
	html_printf(page->out, "<nav class=\"choices\" aria-label=\"Measure\">");
	for (const struct measure_kind *other = kinds; other < kinds + LENGTH(kinds); other++)
		link_choice(page,
			    target_with(target_to(&page->target, "imbalance", NULL), PARAMETER_MEASURE,
					other == kinds ? NULL : other->name),
			    other->tab, other == kind, "");
	html_printf(page->out, "</nav>\n");
	paging_write(&paging, page);
	layout_lead_end(page);
	html_printf(page->out, "<table class=\"imbalance\">\n<thead><tr><th>Would save</th>");
	cell_change_heading(page, "In the baseline");
	html_printf(page->out, "<th>Min</th><th>on MPI rank</th><th>Mean</th><th>Max</th><th>on MPI "
			       "rank</th><th>Max − min</th>"
			       "<th>of max</th><th class=\"name\">Function</th></tr></thead>\n<tbody>\n");
	for (uint32_t i = paging.start; i < paging.end && i < reading->all.count; i++)
		write_row(reading, &reading->all.items[i]);
	html_printf(page->out, "</tbody>\n</table>\n");
	layout_end(page);
	return 0;
}

int imbalance_page(struct page *page, struct error *err)
{
	const char *measure = page->target.values[PARAMETER_MEASURE] ?: kinds->name;
	const struct measure_kind *kind = kinds;
	while (kind < kinds + LENGTH(kinds) && strcmp(kind->name, measure) != 0)
		kind++;
	if (kind == kinds + LENGTH(kinds))
		return page_refuse(page, HTTP_BAD_REQUEST, err,
				   "The measure is self, cumulative or mpi, not “%s”.", measure);
	if (!page->run->has_rank_table)
		return page_refuse(page, HTTP_NOT_FOUND, err, "This profile has no MPI ranks.");
	if (scope_filters(&page->scope))
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "Imbalance is of whole ranks, so it takes no filter.");
	struct reading reading = { .page = page };
	const int rc = write_list(&reading, kind, err);
	array_free(&reading.all);
	table_free(&reading.before);
	return rc;
}
