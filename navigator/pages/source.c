/* Cost by source line: one function's lines within its source text, or the profile's costliest lines.
 * The text comes from the database only. */
#include <string.h>

#include "analyse/base/names.h"
#include "analyse/model/inlined.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

enum { CONTEXT_LINES = 8, MOST_LISTED = 200, MOST_COSTED = 2000, TEXT_BYTES = 400, INLINED_NAME_WIDTH = 60 };

struct listing {
	struct page *page;
	const struct code_line *lines;
	const struct line_cost *costs;
	ARRAY(uint32_t) chosen;
	ARRAY(uint32_t) inlined; /* places in inlined code: by their holding line, the costliest first */
	uint64_t largest;
	uint32_t next; /* the index in `chosen` of the line to write next */
};

static const struct code_line *line_at(const struct listing *listing, uint32_t index)
{
	return &listing->lines[listing->chosen.items[index]];
}

static int by_place(const void *left, const void *right, void *context)
{
	const struct code_line *lines = ((const struct listing *)context)->lines;
	const struct code_line *a = &lines[*(const uint32_t *)left], *b = &lines[*(const uint32_t *)right];
	return strcmp(a->path, b->path) ?: COMPARE(a->number, b->number) ?: COMPARE(a->function, b->function);
}

static int by_cost(const void *left, const void *right, void *context)
{
	const struct listing *listing = context;
	const struct line_cost *a = &listing->costs[*(const uint32_t *)left],
			       *b = &listing->costs[*(const uint32_t *)right];
	return (listing->page->function ? COMPARE(cost_change_size(b->total), cost_change_size(a->total))
					: COMPARE(cost_change_size(b->self), cost_change_size(a->self)))
		       ?: by_place(left, right, context);
}

static int by_holder(const void *left, const void *right, void *context)
{
	const struct code_line *lines = ((const struct listing *)context)->lines;
	return COMPARE(lines[*(const uint32_t *)left].holder, lines[*(const uint32_t *)right].holder)
		       ?: by_cost(left, right, context);
}

/* Returns how many lines with a cost are left out. */
static uint32_t choose_lines(struct listing *listing, uint32_t most)
{
	const struct graph_row *function = listing->page->function;
	for (uint32_t i = 0; i < listing->page->slice->stacks->lines.count; i++) {
		if (!cost_magnitude(function ? listing->costs[i].total : listing->costs[i].self) ||
		    (function && listing->lines[i].function != slice_key(listing->page->slice, function)->id))
			continue;
		if (listing->lines[i].inlined_function)
			*array_push(&listing->inlined) = i;
		else
			*array_push(&listing->chosen) = i;
	}
	array_sort(&listing->inlined, by_holder, listing);
	array_sort(&listing->chosen, by_cost, listing);
	const uint32_t left_out = listing->chosen.count > most ? listing->chosen.count - most : 0;
	listing->chosen.count -= left_out;
	return left_out;
}

/* Returns the index in `inlined` of the first place that the line holds, if it holds any. */
static uint32_t first_inlined(const struct listing *listing, uint32_t holder)
{
	uint32_t low = 0, high = listing->inlined.count;
	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;
		if (listing->lines[listing->inlined.items[middle]].holder < holder)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A function's page is about cumulative costs, and the list of all lines about self costs. */
static const struct cost *shown_cost(const struct listing *listing, uint32_t line)
{
	return listing->page->function ? listing->costs[line].total : listing->costs[line].self;
}

/* Says, within a cell, where in inlined code its cost is. */
static void write_inlined(const struct listing *listing, uint32_t holder)
{
	const struct page *page = listing->page;
	const uint32_t first = first_inlined(listing, holder), *places = listing->inlined.items;
	uint32_t left_out = 0;
	for (uint32_t i = first; i < listing->inlined.count && listing->lines[places[i]].holder == holder;
	     i++) {
		const struct code_line *place = &listing->lines[places[i]];
		const struct cost *cost = shown_cost(listing, places[i]);
		if (!inlined_place_is_shown(i - first, cost_change_size(cost),
					    cost_change_size(shown_cost(listing, places[first])))) {
			left_out++;
			continue;
		}
		const char *name = page->slice->stacks->functions.items[place->inlined_function].name;
		html_printf(page->out, "<div class=\"inlined\" title=\"%.*s, %s\">↳ inlined: %s", TEXT_BYTES,
			    name, *place->path ? place->path : "no known line",
			    format_amount(&page->view->counter, cost[SIDE_RUN].value).text);
		if (page->view->has_baseline)
			html_printf(page->out, " (was %s)",
				    format_amount(&page->view->counter, cost[SIDE_BASELINE].value).text);
		if (*place->path)
			html_printf(page->out, " at %s:%u", path_base(place->path), place->number);
		html_printf(page->out, " in %s</div>", name_shorten(name, INLINED_NAME_WIDTH, page->strings));
	}
	if (left_out)
		html_printf(page->out, "<div class=\"inlined\">↳ inlined: %u more %s</div>", left_out,
			    left_out == 1 ? "place" : "places");
}

static void write_costed(struct listing *listing, const char *text)
{
	const struct page *page = listing->page;
	const uint32_t index = listing->chosen.items[listing->next++];
	const struct line_cost *cost = &listing->costs[index];

	const uint64_t size = cost_change_size(cost->total);
	html_printf(page->out, "<tr id=\"line-%u\" class=\"%s\">", listing->lines[index].number,
		    size && size == listing->largest ? "hottest"
		    : size > listing->largest / 4    ? "hot"
						     : "warm");
	cells_cost(page, cost->total, page->function->total);
	html_printf(page->out, "<td>%s</td><td class=\"number\">%u</td><td class=\"code\">%.*s",
		    cost->self[SIDE_RUN].value
			    ? format_amount(&page->view->counter, cost->self[SIDE_RUN].value).text
			    : "",
		    listing->lines[index].number, TEXT_BYTES, text);
	write_inlined(listing, index);
	html_printf(page->out, "</td></tr>\n");
}

/* Starts a query for the number and the text of some lines. It gives no rows if the database has no source
 * text. */
static struct query *select_text(const struct run *run, int64_t source, int64_t first, int64_t last,
				 struct error *err)
{
	static const char sql[] = "SELECT line, text FROM ipp_source_lines"
				  " WHERE source_id = :id AND line BETWEEN :first AND :last ORDER BY line";
	return database_select(run->db, run->has_source ? sql : "SELECT 0 WHERE 0",
			       &(struct bindings){ .id = source, .first = first, .last = last }, err);
}

/* Writes the chosen lines from `next` on that lie close together, with the text around them. */
static int write_passage(struct listing *listing, struct error *err)
{
	const struct code_line *first = line_at(listing, listing->next), *last = first;
	int64_t source = first->source_id;
	uint32_t end = listing->next + 1;
	for (; end < listing->chosen.count; end++) {
		const struct code_line *line = line_at(listing, end);
		if (line->path != first->path || line->number - last->number > 2 * CONTEXT_LINES + 1)
			break;
		last = line;
		source = source ?: line->source_id;
	}
	struct html *out = listing->page->out;
	html_printf(out, "<tbody>\n");
	if (listing->next == 0 || line_at(listing, listing->next - 1)->path != first->path)
		html_printf(out, "<tr><th colspan=\"6\" class=\"file\">%s</th></tr>\n", first->path);
	struct query *query = select_text(listing->page->run, source, (int64_t)first->number - CONTEXT_LINES,
					  (int64_t)last->number + CONTEXT_LINES, err);
	while (query_next(query)) {
		if (listing->next < end && line_at(listing, listing->next)->number == query_int(query, 0))
			write_costed(listing, query_text(query, 1));
		else
			html_printf(out,
				    "<tr><td colspan=\"%d\"></td><td class=\"number\">%lld</td>"
				    "<td class=\"code\">%.*s</td></tr>\n",
				    3 + listing->page->view->has_baseline, (long long)query_int(query, 0),
				    TEXT_BYTES, query_text(query, 1));
	}
	while (listing->next < end)
		write_costed(listing, "");
	html_printf(out, "</tbody>\n");
	return query_end(query);
}

static const char *remarks(const struct page *page, uint32_t left_out)
{
	return page_format(
		page, "%s%s%s",
		left_out ? page_format(page, " %s lesser lines are left out.", format_count(left_out).text)
			 : "",
		page->view->has_baseline ? " Lines are matched with the baseline’s by number." : "",
		page->run->has_source ? ""
				      : " The database holds no source text; ipp-analyse --source adds it, "
					"if the files are unchanged.");
}

static int write_function(struct listing *listing, uint32_t left_out, struct error *err)
{
	struct page *page = listing->page;
	const struct code_line *hottest = line_at(listing, 0);
	listing->largest = cost_change_size(listing->costs[listing->chosen.items[0]].total);
	array_sort(&listing->chosen, by_place, listing);
	layout_lead(
		page,
		"Inlined code counts at the line that calls it, and ↳ says where in that code the cost is.%s",
		remarks(page, left_out));
	html_printf(page->out, "<a href=\"#line-%u\">▶ Costliest line: %u</a>", hottest->number,
		    hottest->number);
	layout_lead_end(page);
	html_printf(page->out,
		    "<table class=\"source\">\n<thead><tr><th>%% of function</th><th>Cumulative</th>");
	cell_change_heading(page, "Change");
	html_printf(page->out, "<th>Self</th><th>Line</th><th class=\"name\">Source</th></tr></thead>\n");
	while (listing->next < listing->chosen.count)
		if (write_passage(listing, err))
			return -1;
	html_printf(page->out, "</table>\n");
	return 0;
}

/* Says how much of the cost has no line. If little was compiled with -g, the top lines are not where the cost
 * is. */
static const char *unplaced_remark(const struct listing *listing)
{
	const struct page *page = listing->page;
	struct cost unplaced[SIDES] = { page->slice->total[SIDE_RUN] };
	if (page->view->counter.combine != COMBINE_SUM)
		return "";
	for (uint32_t i = 0; i < page->slice->stacks->lines.count; i++)
		if (!listing->lines[i].inlined_function)
			unplaced[SIDE_RUN].value -= listing->costs[i].self[SIDE_RUN].value;
	const double percent = slice_percent(page->slice, unplaced);
	return percent < 1 ? ""
			   : page_format(page,
					 " %.0f%% of the cost has no known line, and is not here; lines need "
					 "code that was compiled with -g.",
					 percent);
}

/* Scripts read the cells of the list of lines, so there the places get a row of their own. */
static void write_inlined_row(const struct listing *listing, uint32_t holder)
{
	const uint32_t first = first_inlined(listing, holder);
	if (first == listing->inlined.count || listing->lines[listing->inlined.items[first]].holder != holder)
		return;
	html_printf(listing->page->out, "<tr><td colspan=\"%d\"></td><td colspan=\"2\" class=\"code\">",
		    3 + listing->page->view->has_baseline);
	write_inlined(listing, holder);
	html_printf(listing->page->out, "</td></tr>\n");
}

static int write_costliest(struct listing *listing, uint32_t left_out, struct error *err)
{
	struct page *page = listing->page;
	layout_lead(page, "The lines with the largest self cost.%s%s", unplaced_remark(listing),
		    remarks(page, left_out));
	layout_lead_end(page);
	html_printf(page->out, "<table class=\"lines\">\n<thead><tr><th>Total %%</th><th>Self</th>");
	cell_change_heading(page, "Change");
	html_printf(page->out, "<th class=\"left\">Line</th><th class=\"left\">Source</th><th "
			       "class=\"name\">Function</th></tr></thead>\n<tbody>\n");
	for (uint32_t i = 0; i < listing->chosen.count; i++) {
		const struct code_line *line = line_at(listing, i);
		const char *name = page->slice->stacks->functions.items[line->function].name;
		/* Only in a damaged database can a line have a cost while its function has none. */
		const struct graph_row *row =
			slice_find_id(page->slice, name, line->function) ?: slice_row(page->slice, 0, false);
		const char *text = "";
		struct query *query =
			select_text(page->run, line->source_id, line->number, line->number, err);
		while (query_next(query)) {
			text = query_text(query, 1);
			text = page_format(page, "%.*s", TEXT_BYTES, text + strspn(text, " \t"));
		}
		if (query_end(query))
			return -1;
		html_printf(page->out, "<tr>");
		cells_cost(page, listing->costs[listing->chosen.items[i]].self, page->slice->total);
		html_printf(page->out, "<td class=\"left\" title=\"%s\">", line->path);
		link_line(page, row, line->number,
			  page_format(page, "%s:%u", path_short(line->path), line->number));
		html_printf(page->out, "</td><td class=\"code\">%s</td>", text);
		cell_name(page, row, "");
		html_printf(page->out, "</tr>\n");
		write_inlined_row(listing, listing->chosen.items[i]);
	}
	html_printf(page->out, "</tbody>\n</table>\n");
	return 0;
}

static int write_page(struct page *page, struct error *err)
{
	struct listing listing = { .page = page,
				   .lines = page->slice->stacks->lines.items,
				   .costs = page->slice->lines };
	const uint32_t left_out = choose_lines(&listing, page->function ? MOST_COSTED : MOST_LISTED);
	int rc = 0;
	layout_begin(page, page->function ? "Source" : "Source lines by self cost");
	if (listing.chosen.count)
		rc = (page->function ? write_function : write_costliest)(&listing, left_out, err);
	else
		layout_message(
			page,
			"No source line is known for this cost. Lines need code that was compiled with -g.");
	array_free(&listing.chosen);
	array_free(&listing.inlined);
	return rc;
}

const struct page_type source_page = { "source",
				       write_page,
				       PAGE_NEEDS_TREE | PAGE_TAKES_FUNCTION | PAGE_SHOWS_LINES |
					       PAGE_EXPORTS_FUNCTIONS,
				       .tab = "Lines",
				       .function_tab = "Source",
				       .key = "l" };
