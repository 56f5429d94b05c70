#include "navigator/widgets/tabs.h"

#include <string.h>

#include "navigator/widgets/link.h"

const struct split splits[FACETS] = {
	[FACET_RANK] = { "ranks", "MPI ranks", "MPI rank" },
	[FACET_PROCESS] = { "processes", "Processes", "process" },
	[FACET_THREAD] = { "threads", "Threads", "thread" },
	[FACET_REGION] = { "regions", "Regions", "region" },
	[FACET_STATE] = { "states", "States", "state" },
};

static bool is_on(const struct page *page, const char *name)
{
	return strcmp(page->target.page, name) == 0;
}

static bool has_tree(const struct page *page)
{
	return !store_why_no_tree(page->store, &page->scope);
}

static void write_tab(const struct page *page, const struct row *function, const char *name, const char *text,
		      const char *key)
{
	link_choice(page, target_to(&page->target, name, function), text,
		    function == page->function && is_on(page, name), key);
}

static void write_list_tab(const struct page *page, const char *name, const char *text, const char *key)
{
	struct target target = target_to(&page->target, name, NULL);
	if (is_on(page, "cumulative") || is_on(page, "self")) {
		target.values[PARAMETER_SEARCH] = page->target.values[PARAMETER_SEARCH];
		target.values[PARAMETER_LIBRARY] = page->target.values[PARAMETER_LIBRARY];
	}
	link_choice(page, target, text, is_on(page, name), key);
}

/* The totals above the heap's page, and the tabs that lead on from it, should be of the heap too. */
static void write_heap_tab(const struct page *page)
{
	struct target target = target_to(&page->target, "heap", NULL);
	if (!page->ranking || !string_starts(page->ranking->counter.name, "MEM_"))
		target = page_with_counter(page, target, run_find_counter(page->run, "MEM_TOTAL"));
	link_choice(page, target, "Heap", is_on(page, "heap"), "");
}

void tabs_write_profile(const struct page *page)
{
	bool is_split = is_on(page, "libraries");
	for (enum facet facet = 0; facet < FACETS; facet++)
		is_split |= is_on(page, splits[facet].page);

	html_printf(page->out, "<nav aria-label=\"Views of the profile\">");
	write_list_tab(page, "cumulative", "Cumulative", "c");
	write_list_tab(page, "self", "Self", "s");
	if (has_tree(page) || !page->run->has_tree)
		write_tab(page, NULL, "path", "Hot path", page->function ? "" : "h");
	if (has_tree(page)) {
		write_tab(page, NULL, "tree", "Tree", page->function ? "" : "t");
		write_tab(page, NULL, "flame", "Flame", page->function ? "" : "f");
		write_tab(page, NULL, "source", "Lines", page->function ? "" : "l");
	}
	link_choice(page, target_to(&page->target, "libraries", NULL), "Split", is_split && !page->function,
		    "");
	if (page->run->rank_count > 1)
		link_choice(
			page,
			page_with_counter(page, (struct target){ .page = "imbalance" }, page->scope.counter),
			"Imbalance", is_on(page, "imbalance"), "");
	if (has_tree(page) && run_find_counter(page->run, "MEM_TOTAL") != NO_INDEX)
		write_heap_tab(page);
	if (page->run->has_ratios)
		write_tab(page, NULL, "ratios", "Ratios", "");
	html_printf(page->out, "</nav>\n");
}

static void write_facet_tabs(const struct page *page)
{
	for (enum facet facet = 0; has_tree(page) && facet < FACETS; facet++)
		if (page->run->varies[facet] || is_on(page, splits[facet].page))
			write_tab(page, page->function, splits[facet].page, splits[facet].tab, "");
}

void tabs_write_function(const struct page *page)
{
	const struct row *function = page->function;
	const struct target path = target_to(&page->target, "path", function);
	html_printf(page->out, "<nav class=\"tabs\" aria-label=\"Views of this function\">");
	write_tab(page, function, "function", page->ranking->is_flat ? "Costs" : "Callers and callees", "");
	if (!page->ranking->is_flat) {
		link_choice(page, path, "Follow the hot path ↓",
			    is_on(page, "path") && page->direction == TO_CALLEES, "h");
		link_choice(page, target_with(path, PARAMETER_DIRECTION, "up"), "Follow the callers ↑",
			    is_on(page, "path") && page->direction == TO_CALLERS, "u");
		write_tab(page, function, "graph", "Graph", "g");
	}
	if (has_tree(page)) {
		write_tab(page, function, "tree", "Tree", "t");
		write_tab(page, function, "flame", "Flame", "f");
		write_tab(page, function, "source", "Source", "l");
	}
	write_facet_tabs(page);
	html_printf(page->out, "</nav>\n");
}

void tabs_write_splits(const struct page *page)
{
	html_printf(page->out, "<nav class=\"tabs\" aria-label=\"Split by\">");
	write_tab(page, NULL, "libraries", "Libraries", "");
	write_facet_tabs(page);
	html_printf(page->out, "</nav>\n");
}
