#include "navigator/widgets/size_table.h"

#include "navigator/widgets/format_number.h"
#include "navigator/widgets/layout.h"

struct size_class {
	int64_t min, max; /* the key */
	struct cost count[SIDES], bytes[SIDES];
};

struct histogram {
	const char *counter, *title, *events;
	TABLE(struct size_class) classes;
	struct size_class all;
};

static int read_sizes(struct histogram *h, const struct page *page, enum side side, struct error *err)
{
	const char *sql = h->counter
				  ? "SELECT process_id, min_size, max_size, count, bytes FROM ipp_sizes "
				    "WHERE counter = :text"
				  : "SELECT process_id, min_size, max_size, count, bytes FROM ipp_heap_sizes";
	const struct run *run = store_run(page->store, side);
	if (!run || !run->has_tree || (h->counter && !run->has_traffic))
		return 0;
	struct query *query = database_select(run->db, sql, &(struct bindings){ .text = h->counter }, err);
	while (query_next(query)) {
		if (!scope_has_process(&page->scope, run, query_int(query, 0)))
			continue;
		const struct size_class wanted = { .min = query_int(query, 1), .max = query_int(query, 2) };
		struct size_class *sums[] = {
			table_entry(&h->classes, &wanted, offsetof(struct size_class, count)), &h->all
		};
		for (size_t i = 0; i < LENGTH(sums); i++) {
			value_add(&sums[i]->count[side], query_int(query, 3), COMBINE_SUM);
			value_add(&sums[i]->bytes[side], query_int(query, 4), COMBINE_SUM);
		}
	}
	return query_end(query);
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
	html_printf(page->out,
		    "<section id=\"%s\"><h2>%s</h2>\n<table class=\"sizes\">\n<thead><tr><th>Bytes "
		    "each</th><th>%s</th>",
		    h->counter ?: "sizes", h->title, h->events);
	if (h->all.count[SIDE_BASELINE].value)
		html_printf(page->out, "<th>Change</th>");
	html_printf(page->out, "<th>Together</th>");
	if (h->all.bytes[SIDE_BASELINE].value)
		html_printf(page->out, "<th>Change</th>");
	html_printf(page->out, "</tr></thead>\n<tbody>\n");
	for (uint32_t i = 0; i < h->classes.count; i++) {
		const struct size_class *kind = &h->classes.items[i];
		html_printf(page->out, "<tr><td>%s", format_count(kind->min).text);
		if (kind->max != kind->min)
			html_printf(page->out, " – %s", format_count(kind->max).text);
		html_printf(page->out, "</td>");
		write_part(page, &(struct counter){ .period = 1 }, kind->count, h->all.count);
		write_part(page, &(struct counter){ .unit = UNIT_BYTES, .period = 1 }, kind->bytes,
			   h->all.bytes);
		html_printf(page->out, "</tr>\n");
	}
	html_printf(page->out, "</tbody>\n</table></section>\n");
}

int size_table_write(struct page *page, const char *counter, const char *title, const char *events,
		     struct error *err)
{
	struct histogram h = { counter, title, .events = events };
	const int rc = read_sizes(&h, page, SIDE_RUN, err) ?: read_sizes(&h, page, SIDE_BASELINE, err);
	array_sort(&h.classes, by_size, NULL);
	if (rc == 0 && h.all.count[SIDE_RUN].value)
		write_histogram(page, &h);
	table_free(&h.classes);
	return rc;
}

bool size_table_refuses_scope(const struct page *page, const char *what)
{
	if (scope_has_range(&page->scope))
		summary_write_lack(page, page_format(page, "%s are known only for the whole run.", what));
	else if (scope_splits_process(&page->scope))
		html_printf(page->out,
			    "<p class=\"lack\">%s are known only for whole processes, and cannot follow this "
			    "filter.</p>\n",
			    what);
	return scope_has_range(&page->scope) || scope_splits_process(&page->scope);
}
