/* Cost by executable and library. */
#include <string.h>

#include "navigator/base/attempt.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"
#include "navigator/widgets/tabs.h"

struct library {
	const char *file; /* the key */
	struct cost self[SIDES], total[SIDES];
	uint32_t functions;
	uint32_t open;                     /* during sum_totals(), how often it is on the way from the root */
	const struct graph_row *costliest; /* its function with the largest self cost */
};

/* A library counts each stack once, however often the stack enters it. */
static void sum_totals(const struct slice *slice, struct library *libraries, const uint32_t *of_row)
{
	attempt_charge(slice->view.tree.nodes.count * sizeof(struct node));
	for (struct tree_walk walk = { 0 }; tree_step(&slice->view.tree, &walk) && walk.node;) {
		struct library *library = &libraries[of_row[slice->view.tree.nodes.items[walk.node].key]];
		if (walk.leaving)
			library->open--;
		else if (!library->open++)
			values_add(library->total, slice_node_total(slice, walk.node).sides,
				   slice->view.counter.combine);
	}
}

static int by_cost(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct library *a = left, *b = right;
	return COMPARE(cost_change_size(b->self), cost_change_size(a->self)) ?: COMPARE(cost_change_size(b->total), cost_change_size(a->total)) ?: strcmp(a->file, b->file);
}

/* Returns their number, and in *sorted, for free(), the libraries. */
static uint32_t sum_libraries(const struct slice *slice, struct library **sorted)
{
	TABLE(struct library) libraries = { 0 };
	uint32_t *of_row = allocate(slice->graph.shown.count, sizeof *of_row);
	for (uint32_t i = 0; i < slice->graph.shown.count; i++) {
		const uint32_t index = slice->by_self[i];
		const struct graph_row *row = &slice->graph.rows[index];
		of_row[index] = table_intern(
			&libraries, (&(struct library){ .file = cell_library_path(row), .costliest = row }),
			sizeof row->function->file);
		struct library *library = &libraries.items[of_row[index]];
		library->functions++;
		values_add(library->self, row->self, slice->view.counter.combine);
	}
	if (slice->stacks && libraries.count)
		sum_totals(slice, libraries.items, of_row);
	array_sort(&libraries, by_cost, NULL);
	free(libraries.index.slots);
	free(of_row);
	*sorted = libraries.items;
	return libraries.count;
}

static void write_library(const struct page *page, const struct library *library)
{
	html_printf(page->out, "<tr>");
	cells_cost(page, library->self, page->slice->total);
	if (page->slice->stacks) {
		cell_percent(page, slice_percent(page->slice, library->total),
			     library->total[SIDE_RUN].value);
		cell_amount(page, library->total[SIDE_RUN].value);
	}
	cell_count(page, library->functions);
	html_printf(page->out, "<td class=\"part\" title=\"%s\">", library->file);
	link_write(page,
		   target_with(page_target(page, "self", NULL), PARAMETER_LIBRARY, path_short(library->file)),
		   path_short(library->file));
	html_printf(page->out, "</td><td class=\"name\">");
	if (cost_change_size(library->costliest->self))
		link_function(page, library->costliest, "");
	html_printf(page->out, "</td></tr>\n");
}

static int write_page(struct page *page, struct error *err)
{
	struct library *libraries;
	struct paging paging;
	const uint32_t count = sum_libraries(page->slice, &libraries);
	const int rc = paging_read(&paging, page, count, err);
	if (rc == 0) {
		layout_begin(page, "Cost by library");
		tabs_write_splits(page);
		layout_lead(page,
			    "Self is the cost of a library’s own code. Its name leads to its functions.");
		paging_write(&paging, page);
		layout_lead_end(page);
		html_printf(page->out, "<table class=\"split\">\n<thead><tr><th>Self %%</th><th>Self</th>");
		cell_change_heading(page, "Change");
		if (page->slice->stacks)
			html_printf(page->out, "<th>Cumulative %%</th><th>Cumulative</th>");
		html_printf(page->out, "<th>Functions</th><th class=\"part\">Library</th><th "
				       "class=\"name\">Largest self cost</th></tr></thead>\n<tbody>\n");
		for (uint32_t i = paging.start; i < paging.end && i < count; i++)
			if (libraries[i].functions > 1 ||
			    strcmp(libraries[i].costliest->function->name, "<spontaneous>") != 0 ||
			    cost_change_size(libraries[i].self))
				write_library(page, &libraries[i]);
		html_printf(page->out, "</tbody>\n</table>\n");
	}
	free(libraries);
	return rc;
}

const struct page_type libraries_page = { "libraries", write_page, PAGE_WANTS_TREE | PAGE_IS_SPLIT,
					  .tab = "Libraries" };
