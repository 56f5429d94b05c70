/* Cost by executable and library. */
#include <string.h>

#include "navigator/pages/pages.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"
#include "navigator/widgets/tabs.h"

struct library {
	const char *file; /* the key */
	struct weight self, total;
	uint32_t functions, open;
	const struct row *dearest;
};

/* A library counts each stack once, however often the stack enters it. */
static void sum_totals(const struct slice *slice, struct library *libraries, const uint32_t *of_row)
{
	for (struct tree_walk walk = { 0 }; tree_step(&slice->view.tree, &walk) && walk.node;) {
		struct library *library =
			&libraries[of_row[slice->rows[slice->view.tree.nodes.items[walk.node].key]]];
		if (walk.leaving)
			library->open--;
		else if (!library->open++)
			weight_add(&library->total, slice->totals[walk.node], slice->ranking.counter.combine);
	}
}

static int by_cost(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct library *a = left, *b = right;
	return COMPARE(weight_size(b->self), weight_size(a->self)) ?: COMPARE(weight_size(b->total), weight_size(a->total)) ?: strcmp(a->file, b->file);
}

/* Returns their number, and in *sorted, for free(), the libraries. */
static uint32_t sum_libraries(const struct slice *slice, struct library **sorted)
{
	const struct ranking *ranking = &slice->ranking;
	TABLE(struct library) libraries = { 0 };
	uint32_t *of_row = allocate(ranking->rows.count, sizeof *of_row);
	for (uint32_t i = 0; i < ranking->rows.count; i++) {
		const uint32_t index = ranking->by_self[i];
		const struct row *row = &ranking->rows.items[index];
		of_row[index] =
			table_intern(&libraries, (&(struct library){ .file = row->file, .dearest = row }),
				     sizeof row->file);
		struct library *library = &libraries.items[of_row[index]];
		library->functions++;
		weight_add(&library->self, (struct weight){ row->self.value, row->self.before, 0 },
			   ranking->counter.combine);
	}
	if (slice->stacks && libraries.count)
		sum_totals(slice, libraries.items, of_row);
	sort(libraries.items, libraries.count, sizeof *libraries.items, by_cost, NULL);
	free(libraries.index.slots);
	free(of_row);
	*sorted = libraries.items;
	return libraries.count;
}

static void write_library(const struct page *page, const struct library *library)
{
	html_printf(page->out, "<tr>");
	cell_percent(page, ranking_percent(page->ranking, library->self.value), library->self.value);
	cell_amount(page, library->self.value);
	cell_change(page, library->self.value, library->self.before);
	if (page->slice->stacks) {
		cell_percent(page, ranking_percent(page->ranking, library->total.value),
			     library->total.value);
		cell_amount(page, library->total.value);
	}
	cell_count(page, library->functions);
	html_printf(page->out, "<td class=\"part\" title=\"%s\">", library->file);
	link_write(page,
		   target_with(target_to(&page->target, "self", NULL), PARAMETER_LIBRARY,
			       path_base(library->file)),
		   path_base(library->file));
	html_printf(page->out, "</td><td class=\"name\">");
	if (measure_size(library->dearest->self))
		link_function(page, library->dearest, "");
	html_printf(page->out, "</td></tr>\n");
}

int libraries_page(struct page *page, struct error *err)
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
			    strcmp(libraries[i].dearest->name, "<spontaneous>") != 0 ||
			    weight_size(libraries[i].self))
				write_library(page, &libraries[i]);
		html_printf(page->out, "</tbody>\n</table>\n");
		layout_end(page);
	}
	free(libraries);
	return rc;
}
