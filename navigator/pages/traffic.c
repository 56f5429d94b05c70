/* What MPI ranks have sent: the matrix of ranks, its heaviest pairs and the sizes of messages. */
#include <string.h>

#include "analyse/base/digits.h"
#include "analyse/model/ranks.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/rank_matrix.h"
#include "navigator/widgets/size_table.h"

enum { LISTED_PAIRS = 20 };

static bool is_power_of_two(int64_t number)
{
	return number > 0 && number - 1 <= RANK_MAX && !(number & (number - 1));
}

static int read_parameters(struct rank_matrix *matrix, struct page *page, struct error *err)
{
	const char *by = page_parameter(page, PARAMETER_BY), *zoom = page->target.values[PARAMETER_ZOOM],
		   *at = zoom;
	uint64_t from = 0, to = 0, span = RANK_MAX + UINT64_C(1);
	matrix->by_messages = strcmp(by, "messages") == 0;
	if (*by && !matrix->by_messages && strcmp(by, "bytes") != 0)
		return page_refuse(page, HTTP_BAD_REQUEST, err,
				   "The matrix is by bytes or messages, not “%s”.", by);
	if (zoom && !(digits_take(&at, 10, &from) && *at++ == '-' && digits_take(&at, 10, &to) &&
		      *at++ == '-' && digits_take(&at, 10, &span) && !*at && (from | to) <= RANK_MAX &&
		      is_power_of_two((int64_t)span) && (from | to) % span == 0))
		return page_refuse(page, HTTP_BAD_REQUEST, err,
				   "A zoom is two ranks and a power of two that divides them, such as "
				   "0-64-64, not “%s”.",
				   zoom);
	matrix->window = (struct matrix_window){ (int64_t)from, (int64_t)to, (int64_t)span };
	return 0;
}

/* Returns the MPI rank that the page's filters choose, or ABSENT. */
static int64_t chosen_rank(const struct page *page)
{
	for (uint32_t i = 0; scope_filters(&page->scope) && i < page->run->processes.count; i++)
		if (scope_has_process(&page->scope, page->run, i + 1))
			return page->run->processes.items[i].mpi_rank;
	return ABSENT;
}

static int read_pairs(struct rank_matrix *matrix, const struct page *page, struct error *err)
{
	const int64_t only = chosen_rank(page);
	for (uint32_t i = 0; i < page->run->processes.count; i++)
		if (page->run->processes.items[i].mpi_size <= RANK_MAX)
			matrix->ranks =
				combined(COMBINE_MAX, matrix->ranks, page->run->processes.items[i].mpi_size);
	struct query *query = database_select(
		page->run->db, "SELECT from_rank, to_rank, messages, bytes, block FROM ipp_rank_pairs", NULL,
		err);
	while (query_next(query)) {
		const struct rank_pair pair = { query_int(query, 0), query_int(query, 1), query_int(query, 2),
						query_int(query, 3) };
		const int64_t block = query_int(query, 4);
		if ((pair.from | pair.to | pair.messages | pair.bytes) < 0 ||
		    (pair.from | pair.to) > RANK_MAX || !is_power_of_two(block))
			return query_refuse(query);
		matrix->ranks =
			combined(COMBINE_MAX, matrix->ranks, combined(COMBINE_MAX, pair.from, pair.to) + 1);
		const bool is_chosen = !scope_filters(&page->scope) || (only & -block) == pair.from ||
				       (only & -block) == pair.to;
		if (is_chosen && block <= matrix->window.span && matrix_window_has(&matrix->window, &pair) &&
		    !rank_pairs_add(&matrix->pairs, pair, block))
			return query_refuse(query);
	}
	while (!page->target.values[PARAMETER_ZOOM] &&
	       matrix->window.span / 2 >= combined(COMBINE_MAX, 1, matrix->ranks))
		matrix->window.span /= 2;
	return query_end(query);
}

static void write_ranks(const struct page *page, const struct rank_matrix *matrix, int64_t first)
{
	const char *text = rank_block_text(first, matrix->pairs.block, matrix->ranks, page->strings);
	html_printf(page->out, "<td>");
	if (run_rank_index(page->run, first) != NO_INDEX && matrix->pairs.block == 1)
		link_write(page,
			   target_with(target_unfiltered(&page->target, page->type->name),
				       PARAMETER_FACETS + FACET_RANK, text),
			   text);
	else
		html_printf(page->out, "%s", text);
	html_printf(page->out, "</td>");
}

static void write_heaviest(const struct page *page, const struct rank_matrix *matrix)
{
	struct rank_pair *pairs =
		(matrix->by_messages ? rank_pairs_by_messages : rank_pairs_by_bytes)(&matrix->pairs);
	const uint32_t count = matrix->pairs.table.count;
	html_printf(page->out,
		    "<section id=\"pairs\"><h2>%s</h2>\n<table "
		    "class=\"sizes\">\n<thead><tr><th>From</th><th>To</th>"
		    "<th>Bytes</th><th>Messages</th><th>Mean</th></tr></thead>\n<tbody class=\"pairs\">\n",
		    count > LISTED_PAIRS ? page_format(page, "The heaviest %d of %s pairs", LISTED_PAIRS,
						       format_count(count).text)
					 : "Pairs of ranks");
	for (uint32_t i = 0; i < count && i < LISTED_PAIRS; i++) {
		html_printf(page->out, "<tr>");
		write_ranks(page, matrix, pairs[i].from);
		write_ranks(page, matrix, pairs[i].to);
		cell_count(page, pairs[i].bytes);
		cell_count(page, pairs[i].messages);
		html_printf(page->out, "<td>%s</td></tr>\n",
			    format_bytes(pairs[i].bytes / (pairs[i].messages ?: 1)).text);
	}
	html_printf(page->out, "</tbody>\n</table></section>\n");
	free(pairs);
}

static void write_lead(const struct page *page, const struct rank_matrix *matrix)
{
	layout_lead(page,
		    "%s in %s point-to-point and one-sided messages%s%s. Collective calls are in the sizes, "
		    "but in no pair of ranks.%s",
		    format_bytes(matrix->pairs.bytes).text, format_count(matrix->pairs.messages).text,
		    scope_filters(&page->scope) ? " from or to this rank" : "",
		    page->target.values[PARAMETER_ZOOM] ? " in this part of the matrix" : "",
		    store_run(page->store, SIDE_BASELINE) ? " The matrix is not compared with the baseline."
							  : "");
	if (page->target.values[PARAMETER_ZOOM])
		link_write(page, target_with(page->target, PARAMETER_ZOOM, NULL), "Show all ranks");
	if (matrix->pairs.table.count) {
		html_printf(page->out, "<nav class=\"choices\" aria-label=\"Measure\">");
		link_choice(page, target_with(page->target, PARAMETER_BY, NULL), "Bytes",
			    !matrix->by_messages, NULL);
		link_choice(page, target_with(page->target, PARAMETER_BY, "messages"), "Messages",
			    matrix->by_messages, NULL);
		html_printf(page->out, "</nav>\n");
	}
	layout_lead_end(page);
}

static int write_traffic(struct page *page, struct rank_matrix *matrix, struct error *err)
{
	if (read_parameters(matrix, page, err))
		return -1;
	layout_begin(page, "Traffic between MPI ranks");
	if (size_table_refuses_scope(page, "The pairs of ranks and the sizes of messages"))
		return 0;
	if (read_pairs(matrix, page, err))
		return -1;
	write_lead(page, matrix);
	html_printf(page->out, "<div class=\"beside\">");
	if (matrix->pairs.table.count) {
		rank_matrix_write(page, matrix);
		write_heaviest(page, matrix);
	}
	const int rc = size_table_write(page, COUNTER_MPI_BYTES, "Sizes of send buffers", "Calls", err);
	html_printf(page->out, "</div>\n");
	return rc;
}

static bool has_traffic(const struct page *page, const struct page_type *type __attribute__((unused)))
{
	return page->run->has_messages && run_find_counter(page->run, COUNTER_MPI_BYTES) != NO_INDEX;
}

static int write_page(struct page *page, struct error *err)
{
	if (!has_traffic(page, NULL))
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "This profile has no sizes of messages and no pairs of ranks; ipp --mpi "
				   "records them.");
	struct rank_matrix matrix = { 0 };
	const int rc = write_traffic(page, &matrix, err);
	table_free(&matrix.pairs.table);
	return rc;
}

const struct page_type traffic_page = { "traffic",
					write_page,
					PAGE_TAKES_MESSAGES,
					.tab = "Traffic",
					.has_content = has_traffic,
					.counter = COUNTER_MPI_BYTES };
