/* The heap at a glance: its timeline, who held the peak, leaks, temporaries and sizes. */
#include "analyse/transform/leaks.h"
#include "navigator/pages/pages.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/heap_charts.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

enum { TOP_ROWS = 10, MOST_STEPS = 50 };

static const struct section {
	const char *id, *counter, *title, *meaning;
	bool is_leaks;
} sections[] = {
	{ "peak", "MEM_PEAK", "Who held the peak", "held when the heap was largest", false },
	{ "leaks", "MEM_LIVE", "Leaks", "not freed at the end", true },
	{ "temporaries", "MEM_TEMP", "Temporaries", "freed before their thread’s next allocation", false },
};

struct holder {
	const struct row *row;
	struct measure held;
};

static int by_amount(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct holder *a = left, *b = right;
	return COMPARE(measure_size(b->held), measure_size(a->held)) ?: COMPARE(a->row, b->row);
}

/* Takes what the runtimes keep on purpose away from its holders, and returns how much that is. */
static struct measure excuse_runtimes(const struct slice *slice, struct holder *holders)
{
	enum verdict *verdicts = leaks_judge(&slice->view, &(struct suppressions){ 0 });
	struct measure kept = { 0 };
	for (uint32_t node = 1; node < slice->view.tree.nodes.count; node++) {
		if (verdicts[node] == VERDICT_LEAK)
			continue;
		struct measure *held = &holders[slice->rows[slice->view.tree.nodes.items[node].key]].held;
		const struct weight self = slice_self(slice, node);
		held->value -= self.value;
		held->before -= self.before;
		held->calls -= view_self(&slice->view, SIDE_RUN, node).calls;
		kept.value += self.value;
		kept.before += self.before;
	}
	free(verdicts);
	return kept;
}

static bool is_standard(const char *symbol)
{
	static const char *const prefixes[] = {
		"_ZSt", "_ZNSt", "_ZNKSt", "_ZNSa", "_ZNSs", "_ZN9__gnu_cxx"
	};
	for (size_t i = 0; i < LENGTH(prefixes); i++)
		if (string_starts(symbol, prefixes[i]))
			return true;
	return false;
}

static const struct row *client_of(const struct slice *slice, const struct row *row)
{
	for (unsigned step = 0; step < MOST_STEPS && row->edge_counts[TO_CALLERS]; step++) {
		row = &slice->ranking.rows.items[row->edges[TO_CALLERS]->to];
		if (!is_standard(slice->stacks->functions.items[row->function].symbol))
			break;
	}
	return row;
}

static void write_holders(const struct page *page, const struct holder *holders)
{
	html_printf(page->out, "<table>\n<thead><tr><th>Share %%</th><th>Bytes</th>");
	cell_change_heading(page, "Change");
	html_printf(page->out, "<th>Blocks</th><th class=\"name\">Allocated by</th><th class=\"name\">Mostly "
			       "for</th></tr></thead>\n<tbody>\n");
	for (uint32_t i = 0; i < TOP_ROWS && i < page->ranking->rows.count &&
			     (holders[i].held.value || holders[i].held.before);
	     i++) {
		const struct measure held = holders[i].held;
		const struct row *row = holders[i].row;
		html_printf(page->out, "<tr>");
		cell_percent(page, ranking_percent(page->ranking, held.value), held.value);
		cell_amount(page, held.value);
		cell_change(page, held.value, held.before);
		cell_count(page, held.calls);
		cell_name(page, row, "");
		html_printf(page->out, "<td class=\"name\">");
		const struct row *client = client_of(page->slice, row);
		if (client != row)
			link_function(page, client, "");
		html_printf(page->out, "</td></tr>\n");
	}
	html_printf(page->out, "</tbody>\n</table>\n");
}

static bool ended_early(const struct run *run)
{
	for (uint32_t i = 0; i < run->processes.count; i++)
		if (run->processes.items[i].end && string_compare(run->processes.items[i].end, "exit") != 0)
			return true;
	return false;
}

/* `page` is a copy that has the section's counter. */
static void write_section(const struct page *page, const struct section *section)
{
	const struct ranking *ranking = page->ranking;
	struct holder *holders = allocate(ranking->rows.count, sizeof *holders);
	for (uint32_t i = 0; i < ranking->rows.count; i++)
		holders[i] = (struct holder){ &ranking->rows.items[i], ranking->rows.items[i].self };
	const struct measure kept =
		section->is_leaks ? excuse_runtimes(page->slice, holders) : (struct measure){ 0 };
	const int64_t value = ranking->total.value - kept.value, before = ranking->total.before - kept.before;
	sort(holders, ranking->rows.count, sizeof *holders, by_amount, NULL);

	html_printf(page->out, "<section id=\"%s\"><h2>%s</h2>\n", section->id, section->title);
	layout_lead(
		page,
		page_format(
			page, "%s %s%s%s%s.%s", format_amount(&ranking->counter, value).text,
			section->meaning,
			ranking->counter.error > 0
				? page_format(page, ", to within %s",
					      format_in_unit(&ranking->counter, ranking->counter.error).text)
				: "",
			ranking->compared ? page_format(page, ", a change of %s",
							format_change(ranking, value, before).text)
					  : "",
			kept.value ? page_format(page, ", besides %s that the runtimes keep",
						 format_amount(&ranking->counter, kept.value).text)
				   : "",
			section->is_leaks && ended_early(page->run)
				? " The dump was not taken at a normal exit, so blocks still in use "
				  "count too."
				: ""));
	link_write(page, target_to(&page->target, "self", NULL), "All functions");
	link_write(page, target_with(target_to(&page->target, "tree", NULL), PARAMETER_DIRECTION, "up"),
		   "Callers");
	link_write(page, target_to(&page->target, "flame", NULL), "Flame graph");
	html_printf(page->out, "</div>\n");
	if (value || before)
		write_holders(page, holders);
	html_printf(page->out, "</section>\n");
	free(holders);
}

int heap_page(struct page *page, struct error *err)
{
	if (run_find_counter(page->run, "MEM_TOTAL") == NO_INDEX)
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "This profile has nothing on the heap; ipp -mp records it.");
	layout_begin(page, "Heap");
	const char *const *filters = page->scope.values;
	layout_lead(
		page,
		page_format(
			page, "“Mostly for” follows the largest callers, out of the C++ library.%s",
			filters[FACET_THREAD] || filters[FACET_REGION] || filters[FACET_STATE]
				? " The timeline and the sizes are of whole processes, whatever the filter."
				: ""));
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
		part.ranking = &part.slice->ranking;
		part.target = page_with_counter(page, page->target, counter);
		write_section(&part, section);
	}
	if (heap_write_sizes(page, err))
		return -1;
	layout_end(page);
	return 0;
}
