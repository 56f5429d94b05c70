/* The run against time, and the choice of a range. share/timeline.js lets the reader drag one. */
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/timeline_parts.h"

static bool can_draw(const struct run *run, uint32_t counter)
{
	return run->counters.items[counter].is_timed &&
	       !time_counter_may_fall(run->counters.items[counter].counter.name);
}

/* Returns the page's counter if its amounts can be stacked, or else the first that can, or NO_INDEX. */
static uint32_t choose_counter(const struct page *page)
{
	if (can_draw(page->run, page->scope.counter))
		return page->scope.counter;
	for (uint32_t i = 0; i < page->run->counters.count; i++)
		if (can_draw(page->run, i))
			return i;
	return NO_INDEX;
}

static void write_form(const struct page *page)
{
	html_printf(page->out, "<form id=\"range\" action=\"%s\">", page->type->name);
	for (enum parameter parameter = 0; parameter < PARAMETERS; parameter++)
		if (page->target.values[parameter] && parameter != PARAMETER_SINCE &&
		    parameter != PARAMETER_UNTIL)
			html_printf(page->out, "<input type=\"hidden\" name=\"%s\" value=\"%s\">",
				    parameter_names[parameter], page->target.values[parameter]);
	html_printf(
		page->out,
		"<label>From <input type=\"text\" name=\"since\" value=\"%s\" placeholder=\"start\"></label>"
		"<label>to <input type=\"text\" name=\"until\" value=\"%s\" placeholder=\"end\"></label>"
		"<button>Choose</button></form>\n",
		page_parameter(page, PARAMETER_SINCE), page_parameter(page, PARAMETER_UNTIL));
}

static void write_lead(const struct timeline *timeline)
{
	const struct page *page = timeline->frame.page;
	const bool has_range = scope_has_range(&page->scope), is_zoomed = page->target.values[PARAMETER_ZOOM];
	html_printf(page->out, "<div class=\"lead\"><p>");
	if (page->export)
		html_printf(page->out, "Choosing a range of time needs ipp-navigator itself.");
	else if (has_range)
		html_printf(page->out, "The legends and all other pages now show the chosen range.");
	else
		html_printf(
			page->out,
			"<span id=\"how\">Choose a range</span>, and all other pages show only that. A time "
			"is given as 90, 1.5s, 10m, 2h or 25%%.");
	if (timeline->counter != NO_INDEX && timeline->counter != page->scope.counter)
		html_printf(page->out, " %s cannot be stacked over time, so the rows show %s.",
			    page->run->counters.items[page->scope.counter].counter.name,
			    page->run->counters.items[timeline->counter].counter.name);
	if (store_run(page->store, SIDE_BASELINE))
		html_printf(page->out, " The baseline’s phases come at other times, so it is not drawn.");
	html_printf(page->out, "</p>\n");
	if (has_range) {
		html_printf(page->out, "<nav class=\"choices\" aria-label=\"Zoom\">");
		link_choice(page, target_with(page->target, PARAMETER_ZOOM, NULL), "Whole run", !is_zoomed,
			    is_zoomed ? "z" : NULL);
		link_choice(page, target_with(page->target, PARAMETER_ZOOM, "in"), "Zoom in", is_zoomed,
			    is_zoomed ? NULL : "z");
		html_printf(page->out, "</nav>\n");
	}
	if (!page->export)
		write_form(page);
	html_printf(page->out, "</div>\n");
}

static int write_costs(struct timeline *timeline, struct error *err)
{
	struct page *page = timeline->frame.page;
	struct scope scope = page->scope;
	if (timeline->counter == NO_INDEX)
		return 0;
	scope.counter = timeline->counter;
	if (!(timeline->whole =
		      page_slice_in(page, &(struct scope){ .counter = scope.counter }, true, err)) ||
	    timed_costs_read(&timeline->amounts, page->run, &scope, timeline->whole, err) ||
	    timed_costs_read_ranks(&timeline->amounts, page->run, &scope, timeline->whole, err) ||
	    timeline_write_lanes(timeline, err))
		return -1;
	timeline_write_shares(timeline);
	return 0;
}

static int write_page(struct page *page, struct error *err)
{
	struct timeline timeline = { { page, .drawn = page->run->bins }, .counter = choose_counter(page) };
	if (range_find(&timeline.frame.chosen, page->run, &page->scope, err)) {
		page->failure = HTTP_NOT_FOUND;
		return -1;
	}
	if (page->target.values[PARAMETER_ZOOM])
		timeline.frame.drawn = timeline.frame.chosen;
	layout_begin(page, "Timeline");
	write_lead(&timeline);
	html_printf(page->out, "<div class=\"timeline\">\n");
	const int rc = write_costs(&timeline, err) ?: timeline_write_memory(&timeline.frame, err);
	html_printf(page->out, "</div>\n<script src=\"timeline.js%s\"></script>\n",
		    page->export ? "" : "?" IPP_VERSION);
	array_free(&timeline.amounts);
	return rc;
}

static bool has_axis(const struct page *page, const struct page_type *type __attribute__((unused)))
{
	return page->run->axis.bins;
}

const struct page_type timeline_page = { TIMELINE_PAGE, write_page, PAGE_TAKES_COLOUR | PAGE_NEEDS_NO_SLICE,
					 .tab = "Timeline", .has_content = has_axis };
