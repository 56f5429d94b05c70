/* The heap at a glance: its timeline, who held the peak, leaks, temporaries and sizes. */
#include <string.h>

#include "analyse/transform/leaks.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/heap_charts.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/tabs.h"

enum { TOP_ROWS = 10, MOST_STEPS = 50 };

static const struct section {
	const char *id, *counter, *title, *meaning;
	bool is_leaks;
} sections[] = {
	{ "peak", "MEM_PEAK", "Who held the peak", "held when the heap was largest", false },
	{ "leaks", "MEM_LIVE", "Leaks", "not freed at the end", true },
	{ "temporaries", "MEM_TEMP", "Temporaries", "freed before their thread’s next allocation", false },
};

/* Moves the blocks that the runtimes keep on purpose from the self costs of `holders`, a copy of the graph's
 * rows, to `kept`. */
static void excuse_runtimes(const struct view *view, struct graph_row *holders, struct cost kept[SIDES])
{
	enum verdict *verdicts = leaks_judge(view, &(struct suppressions){ 0 });
	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		for (enum side side = 0; verdicts[node] != VERDICT_LEAK && side < SIDES; side++) {
			const struct cost self = view_self(view, side, node);
			cost_add(&holders[view->tree.nodes.items[node].key].self[side],
				 (struct cost){ -self.value, -self.calls }, COMBINE_SUM);
			cost_add(&kept[side], self, COMBINE_SUM);
		}
	}
	free(verdicts);
}

/* Follows the largest callers until one is not part of the C++ library. */
static const struct graph_row *client_of(const struct graph *graph, const struct graph_row *row)
{
	static const char *const standard[] = { "_ZSt",  "_ZNSt",         "_ZNKSt", "_ZNSa",
						"_ZNSs", "_ZN9__gnu_cxx", NULL };
	for (unsigned step = 0; step < MOST_STEPS && row->edge_counts[TO_CALLERS]; step++) {
		row = graph_edge_end(graph, graph_edge_at(graph, row, TO_CALLERS, 0), TO_CALLERS);
		if (!string_starts_any(row->function->symbol, standard))
			break;
	}
	return row;
}

static void write_holders(const struct page *page, const struct graph_row *holders)
{
	const struct graph *graph = &page->slice->graph;
	uint32_t *order = graph_sorted_functions(graph, graph_compare_selves, holders);
	html_printf(page->out, "<table>\n<thead><tr><th>Share %%</th><th>Bytes</th>");
	cell_change_heading(page, "Change");
	html_printf(page->out, "<th>Blocks</th><th class=\"name\">Allocated by</th><th class=\"name\">Mostly "
			       "for</th></tr></thead>\n<tbody>\n");
	for (uint32_t i = 0; i < TOP_ROWS && i < graph->shown.count && cost_size(holders[order[i]].self);
	     i++) {
		const struct cost *held = holders[order[i]].self;
		const struct graph_row *row = &graph->rows[order[i]];
		html_printf(page->out, "<tr>");
		cells_cost(page, held, page->slice->total);
		cell_count(page, held[SIDE_RUN].calls);
		cell_name(page, row, "");
		html_printf(page->out, "<td class=\"name\">");
		const struct graph_row *client = client_of(graph, row);
		if (client != row)
			link_function(page, client, "");
		html_printf(page->out, "</td></tr>\n");
	}
	html_printf(page->out, "</tbody>\n</table>\n");
	free(order);
}

/* `page` is a copy of the real page, with the slice of the section's counter. */
static void write_section(const struct page *page, const struct section *section)
{
	const struct view *view = page->view;
	struct graph_row *holders = allocate(view->functions.count, sizeof *holders);
	struct cost kept[SIDES] = { 0 }, held[SIDES] = { 0 };
	memcpy(holders, page->slice->graph.rows, view->functions.count * sizeof *holders);
	if (section->is_leaks)
		excuse_runtimes(view, holders, kept);
	for (enum side side = 0; side < SIDES; side++)
		held[side].value = page->slice->total[side].value - kept[side].value;

	html_printf(page->out, "<section id=\"%s\"><h2>%s</h2>\n", section->id, section->title);
	layout_lead(page, "%s %s%s%s%s.%s", format_amount(&view->counter, held[SIDE_RUN].value).text,
		    section->meaning,
		    view->counter.error > 0
			    ? page_format(page, ", to within %s",
					  format_in_unit(&view->counter, view->counter.error).text)
			    : "",
		    view->has_baseline ? page_format(page, ", a change of %s", format_change(view, held).text)
				       : "",
		    kept[SIDE_RUN].value
			    ? page_format(page, ", besides %s that the runtimes keep",
					  format_amount(&view->counter, kept[SIDE_RUN].value).text)
			    : "",
		    section->is_leaks && processes_unfinished(page->run->processes.items,
							      page->run->processes.count)
			    ? " The dump was not taken at a normal exit, so blocks still in use "
			      "count too."
			    : "");
	link_write(page, page_target(page, "self", NULL), "All functions");
	link_write(page, target_with(page_target(page, "tree", NULL), PARAMETER_DIRECTION, "up"), "Callers");
	link_write(page, page_target(page, "flame", NULL), "Flame graph");
	html_printf(page->out, "</div>\n");
	if (held[SIDE_RUN].value || held[SIDE_BASELINE].value)
		write_holders(page, holders);
	html_printf(page->out, "</section>\n");
	free(holders);
}

static int write_page(struct page *page, struct error *err)
{
	if (run_find_counter(page->run, "MEM_TOTAL") == NO_INDEX)
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "This profile has nothing on the heap; ipp -mp records it.");
	layout_begin(page, "Heap");
	const char *const *filters = page->scope.values;
	layout_lead(page, "“Mostly for” follows the largest callers, out of the C++ library.%s",
		    filters[FACET_THREAD] || filters[FACET_REGION] || filters[FACET_STATE]
			    ? " The timeline and the sizes are of whole processes, whatever the filter."
			    : "");
	layout_lead_end(page);
	if (heap_write_timeline(page, err))
		return -1;
	for (const struct section *section = sections; section < sections + LENGTH(sections); section++) {
		const uint32_t counter = run_find_counter(page->run, section->counter);
		if (counter == NO_INDEX)
			continue;
		struct page part = *page;
		if (!(part.slice = page_slice(page, counter, true, err)))
			return -1;
		part.view = &part.slice->view;
		part.target = page_with_counter(page, page->target, counter);
		write_section(&part, section);
	}
	return heap_write_sizes(page, err);
}

static bool has_heap(const struct page *page, const struct page_type *type __attribute__((unused)))
{
	return !store_why_no_tree(page->store, &page->scope) &&
	       run_find_counter(page->run, "MEM_TOTAL") != NO_INDEX;
}

/* The tab chooses a counter of the heap, so that the totals above the page and the tabs that lead on from it
 * are about the heap too. */
static void write_tab(const struct page *page, const struct page_type *type)
{
	struct target target = page_target(page, type->name, NULL);
	if (!page->view || !string_starts(page->view->counter.name, "MEM_"))
		target = page_with_counter(page, target, run_find_counter(page->run, "MEM_TOTAL"));
	tabs_write_one(page, type, target);
}

const struct page_type heap_page = { "heap", write_page, .tab = "Heap", .has_content = has_heap,
				     .write_tab = write_tab };
