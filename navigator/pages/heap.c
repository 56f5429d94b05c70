/* The heap at a glance: its timeline, who held the peak, leaks, temporaries and sizes. */
#include <string.h>

#include "analyse/model/endings.h"
#include "navigator/data/holders.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/heap_charts.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/resident_parts.h"
#include "navigator/widgets/size_table.h"

enum { TOP_ROWS = 10 };

/* Each process has a peak of its own. PEAK is about the one that the timeline shows. */
enum { PEAK, ALL_PEAKS };

static const struct section {
	const char *id, *counter, *title, *meaning;
	unsigned flags; /* of enum holders_flag */
} sections[] = {
	[PEAK] = { "peak", "MEM_PEAK", "Who held the peak", "held when the heap was largest", 0 },
	[ALL_PEAKS] = { "peaks", "MEM_PEAK", "Who held the peaks of all processes",
			"held when each heap was largest", 0 },
	{ "leaks", "MEM_LIVE", "Leaks", "not freed at the end", HOLDERS_ONLY_LEAKS },
	{ "temporaries", "MEM_TEMP", "Temporaries", "freed before their thread’s next allocation", 0 },
	{ "temporaries-by-count", "MEM_TEMP", "Temporaries by count",
	  "of the allocations turned out temporary", HOLDERS_BY_COUNT },
};

/* In a range this takes the place of the leaks. */
static const struct section growth = { "growth", "MEM_LIVE", "Growth",
				       "is how much the blocks in use have grown in this range", 0 };

/* One section of the page. */
struct part {
	const struct section *section;
	struct page page;   /* a copy of the real page, with the slice of the section's counter */
	struct view view;   /* the copy's view, whose counter is a plain count for HOLDERS_BY_COUNT */
	const char *remark; /* says which processes the section is about, if there are several */
	struct holders holders;
};

static void write_held(const struct part *part, const struct cost held[SIDES])
{
	const struct page *page = &part->page;
	html_printf(page->out, "<tr>");
	cells_cost(page, held, part->holders.held);
	if (part->section->flags & HOLDERS_BY_COUNT)
		html_printf(page->out, "<td>%s</td>", format_bytes(held[SIDE_RUN].calls).text);
	else
		cell_count(page, held[SIDE_RUN].calls);
}

static void write_holder(const struct part *part, const struct holder *holder)
{
	const struct page *page = &part->page;
	write_held(part, holder->held);
	cell_name(page, holder->row, "");
	html_printf(page->out, "<td class=\"name client\">");
	if (holder->client)
		link_function(page, holder->client, "");
	html_printf(page->out, "</td><td>%s</td></tr>\n",
		    holder->client ? page_format(page, "%.0f%%", 100 * holder->client_part) : "");
}

/* The table has the largest holders and, beside a baseline, also those that have changed most. */
static bool is_listed(const struct part *part, uint32_t index)
{
	const struct holder *all = part->holders.all.items;
	const uint64_t change = cost_change_size(all[index].held);
	uint32_t ahead = 0;
	if (index < TOP_ROWS || !change)
		return index < TOP_ROWS;
	for (uint32_t i = 0; i < part->holders.all.count && ahead < TOP_ROWS; i++)
		ahead += cost_change_size(all[i].held) + (i < index) > change;
	return ahead < TOP_ROWS;
}

static void write_holders(const struct part *part)
{
	const struct page *page = &part->page;
	const bool by_count = part->section->flags & HOLDERS_BY_COUNT;
	struct cost rest[SIDES] = { 0 };
	uint32_t others = 0;
	html_printf(page->out, "<table>\n<thead><tr><th>Share %%</th><th>%s</th>",
		    by_count ? "Blocks" : "Bytes");
	cell_change_heading(page, "Change");
	html_printf(page->out,
		    "<th>%s</th><th class=\"name\">Allocated by</th><th class=\"name client\">Mostly for</th>"
		    "<th>Its part</th></tr></thead>\n<tbody>\n",
		    by_count ? "Bytes" : "Blocks");
	for (uint32_t i = 0; i < part->holders.all.count; i++) {
		if (is_listed(part, i)) {
			write_holder(part, &part->holders.all.items[i]);
		} else {
			view_add_costs(page->view, rest, part->holders.all.items[i].held);
			others++;
		}
	}
	if (others) {
		write_held(part, rest);
		html_printf(page->out,
			    "<td class=\"name\">%s more</td><td class=\"name client\"></td><td></td></tr>\n",
			    format_count(others).text);
	}
	html_printf(page->out, "</tbody>\n</table>\n");
}

/* Names the processes that had no chance to free their blocks. */
static const char *ending_remark(const struct page *page)
{
	const struct endings endings =
		endings_find(page->run->processes.items, page->run->processes.count, page->strings);
	const char *clauses = "";
	for (uint32_t i = 0; i < endings.count && endings.items[i].kind < ENDING_FAILURE; i++)
		clauses = page_format(page, "%s%s%s", clauses, i ? "; " : "", endings.items[i].clause);
	free(endings.items);
	return *clauses ? page_format(page, " Blocks still in use count too, since %s.", clauses) : "";
}

static void write_lead(const struct part *part)
{
	const struct page *page = &part->page;
	const struct view *view = page->view;
	const struct cost *held = part->holders.held, *kept = part->holders.kept;
	layout_lead(page, "%s %s%s%s%s.%s%s", format_amount(&view->counter, held[SIDE_RUN].value).text,
		    part->section->meaning,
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
		    part->remark, part->section->flags & HOLDERS_ONLY_LEAKS ? ending_remark(page) : "");
	if (!(part->section->flags & HOLDERS_BY_COUNT)) {
		link_write(page, page_target(page, "self", NULL), "All functions");
		link_write(page, target_with(page_target(page, "tree", NULL), PARAMETER_DIRECTION, "up"),
			   "Callers");
		link_write(page, page_target(page, "flame", NULL), "Flame graph");
	} else if (!page->export) {
		link_write(page, target_with(page_target(page, "self", NULL), PARAMETER_SORT, "calls"),
			   "All functions");
	}
	html_printf(page->out, "</div>\n");
}

/* Ranks are matched with the baseline's by number and processes only by order, so a process that is alone on
 * its MPI rank is chosen by that. */
static enum facet facet_of_process(const struct run *run, int64_t id)
{
	const int64_t rank = run->processes.items[id - 1].mpi_rank;
	uint32_t sharing = 0;
	for (uint32_t i = 0; i < run->processes.count; i++)
		sharing += run->processes.items[i].mpi_rank == rank;
	return rank != ABSENT && sharing == 1 ? FACET_RANK : FACET_PROCESS;
}

/* Narrows the part to the process that the timeline shows. Returns false if the stacks of that process were
 * not kept apart. */
static bool narrow_to_peak(struct part *part, const struct heap_peak *peak)
{
	struct page *page = &part->page;
	const enum facet facet = facet_of_process(page->run, peak->process);
	const int64_t number =
		facet == FACET_RANK ? page->run->processes.items[peak->process - 1].mpi_rank : peak->process;
	const char *value = page->scope.values[facet] = page_format(page, "%lld", (long long)number);
	/* An export has no pages on single processes. */
	if (!page->export)
		page->target.values[PARAMETER_FACETS + facet] = value;
	part->remark = page_format(page, " That is in %s alone.", heap_process_title(page, peak));
	return store_has_value(page->store, facet, value) && !store_why_no_tree(page->store, &page->scope);
}

/* Sets the part's scope and remark. Returns false if the page has no such section. */
static bool choose_processes(struct part *part, const struct highest_peak *highest)
{
	if (highest->processes <= 1)
		return part->section != &sections[ALL_PEAKS];
	if (part->section == &sections[PEAK])
		return narrow_to_peak(part, &highest->peak);
	part->remark = page_format(&part->page, " That is the sum over %u processes%s.", highest->processes,
				   part->section == &sections[ALL_PEAKS] ? ", each at its own time" : "");
	return true;
}

static int write_section(struct page *page, const struct section *section, const struct highest_peak *highest,
			 struct error *err)
{
	struct part part = { section, *page, .remark = "" };
	const uint32_t counter = part.page.scope.counter = run_find_counter(page->run, section->counter);
	if (counter == NO_INDEX || store_why_no_range(page->store, &part.page.scope, page->strings))
		return 0;
	part.page.target = page_with_counter(page, page->target, counter);
	if (!choose_processes(&part, highest))
		return 0;
	if (!(part.page.slice = page_holdings(page, &part.page.scope, err)))
		return -1;
	if (part.page.slice->caveat && string_compare(part.page.slice->caveat, page->slice->caveat) != 0)
		part.remark = page_format(page, "%s %s", part.remark, part.page.slice->caveat);
	part.view = part.page.slice->view;
	part.page.view = &part.view;
	if (section->flags & HOLDERS_BY_COUNT) {
		part.view.counter = (struct counter){ .period = 1 };
		memset(part.view.sample_weights, 0, sizeof part.view.sample_weights);
	}
	holders_find(&part.holders, part.page.slice, section->flags);
	html_printf(page->out, "<section id=\"%s\"><h2>%s</h2>\n", section->id, section->title);
	write_lead(&part);
	if (part.holders.all.count)
		write_holders(&part);
	html_printf(page->out, "</section>\n");
	array_free(&part.holders.all);
	return 0;
}

static int write_page(struct page *page, struct error *err)
{
	if (run_find_counter(page->run, "MEM_TOTAL") == NO_INDEX)
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "This profile has nothing on the heap; ipp -mp records it.");
	layout_begin(page, "Heap");
	layout_lead(page,
		    "“Mostly for” is the caller outside the C, C++ and Fortran libraries that has the "
		    "largest part of a row.%s",
		    scope_splits_process(&page->scope)
			    ? " The timeline and the sizes are of whole processes, whatever the filter."
			    : "");
	layout_lead_end(page);
	struct highest_peak highest;
	const bool has_range = scope_has_range(&page->scope);
	if (has_range)
		summary_write_lack(page, "The peak, its holders, the leaks and the sizes of requests are "
					 "known only for the whole run.");
	if ((!has_range && heap_write_timeline(page, err)) || heap_find_highest_peak(page, &highest, err))
		return -1;
	resident_parts_write(page);
	for (const struct section *section = sections; section < sections + LENGTH(sections); section++)
		if (write_section(page,
				  has_range && (section->flags & HOLDERS_ONLY_LEAKS) ? &growth : section,
				  &highest, err))
			return -1;
	return has_range ? 0 : size_table_write(page, NULL, "Sizes of requests", "Requests", err);
}

static bool has_heap(const struct page *page, const struct page_type *type __attribute__((unused)))
{
	return !store_why_no_tree(page->store, &page->scope) &&
	       run_find_counter(page->run, "MEM_TOTAL") != NO_INDEX;
}

const struct page_type heap_page = { "heap", write_page, .tab = "Heap", .has_content = has_heap,
				     .counter = "MEM_TOTAL" };
