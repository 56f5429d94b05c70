/* The flame graph. Without scripts each frame is a link to its function; share/flame.js makes it zoom. */
#include <math.h>
#include <string.h>

#include "analyse/base/names.h"
#include "analyse/model/noise.h"
#include "navigator/base/hash.h"
#include "navigator/widgets/branch_page.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

/* In pixels. Without its script the picture is laid out for PAGE_WIDTH. */
enum { PAGE_WIDTH = 1200, ROW_HEIGHT = 18, CHARACTER_WIDTH = 7, PADDING = 3, BASELINE = 13 };
enum { MOST_FRAMES = 3000, DEEPEST = 400, TITLE_WIDTH = 240, LABEL_WIDTH = 80, LEAST_LABEL = 6 };

/* Of the whole width. */
#define NARROWEST 0.0005

struct flame {
	const struct page *page;
	const struct branches *branches;
	const struct branch *top;
	const char **titles; /* by row, once it is drawn: shortening a long name is slow */
	uint32_t deepest;
	bool is_partial;
};

/* A library has one hue, and its functions differ in lightness. With a baseline, the colour is the change. */
static const char *fill_of(const struct page *page, const struct branch *branch)
{
	if (page->view->has_baseline) {
		const enum change change = noise_judge(page->view, branch->total);
		const double part =
			(double)cost_change_size(branch->total) / (double)cost_size(branch->total);
		if (change == CHANGE_NONE || change == CHANGE_NOISE)
			return "#d4d7d4";
		return page_format(page, "hsl(%d,90%%,%.0f%%)", change == CHANGE_UP ? 8 : 212,
				   88 - 22 * sqrt(part));
	}
	const uint64_t hash = slice_key(page->slice, branch->row)->hash;
	const char *library = cell_library(branch->row);
	if (!*library)
		return "#d4d7d4";
	const unsigned hue = strstr(library, ".so")
				     ? 75 + (unsigned)(hash_text(HASH_START, library) >> 20 & 0xffff) % 190
				     : 22 + (unsigned)(hash >> 32) % 24;
	return page_format(page, "hsl(%u,%d%%,%u%%)", hue, hue < 75 ? 92 : 58,
			   68 + (unsigned)(hash >> 20) % 12);
}

static void write_frame(const struct flame *flame, const struct branch *branch, double x)
{
	const struct page *page = flame->page;
	struct html *out = page->out;
	const struct cost *total = branch->total;
	const bool is_all = branch->depth == 0 && !page->function;
	const char **title = &flame->titles[branch->row - page->slice->graph.rows];
	*title = *title ?: name_shorten(branch->row->function->name, TITLE_WIDTH, page->strings);
	const char *name = is_all ? "all" : *title;
	const double width = branch->width / flame->top->width;
	const double room = (width * PAGE_WIDTH - 2 * PADDING) / CHARACTER_WIDTH;
	const uint32_t depth = branch->depth - flame->top->depth;
	const enum change change = page->view->has_baseline ? noise_judge(page->view, total) : CHANGE_NONE;
	const char *sign = change == CHANGE_UP ? "▲" : change == CHANGE_DOWN ? "▼" : "";

	html_printf(out, "<a class=\"frame\"");
	if (!is_all)
		link_href(page, page_target(page, FUNCTION_PAGE, branch->row));
	html_printf(out,
		    " data-x=\"%.*f\" data-w=\"%.*f\" data-depth=\"%u\" data-rank=\"%lld\" data-label=\"%s\"",
		    8, x, 8, width, depth, (long long)branch->row->rank,
		    name_shorten(name, LABEL_WIDTH, page->strings));
	if (*sign)
		html_printf(out, " data-sign=\"%s\"", sign);
	html_printf(out, "><title>%s\n%s", name, format_share(page->slice, total).text);
	if (page->view->has_baseline)
		html_printf(out, ", %s", format_change(page->view, total).text);
	if (*cell_library(branch->row))
		html_printf(out, " in %s", name_shorten(cell_library(branch->row), 0, page->strings));
	html_printf(out, "</title><rect x=\"%.*f%%\" y=\"%u\" width=\"%.*f%%\" height=\"%d\" fill=\"%s\"/>",
		    3, 100 * x, depth * ROW_HEIGHT, 3, 100 * width, ROW_HEIGHT - 1, fill_of(page, branch));
	if (room >= LEAST_LABEL)
		html_printf(out, "<text x=\"%.*f%%\" dx=\"%d\" y=\"%u\">%s%s</text>", 3, 100 * x, PADDING,
			    depth * ROW_HEIGHT + BASELINE, sign,
			    name_shorten(name, (size_t)room - 1, page->strings));
	html_printf(out, "</a>\n");
}

static void write_frames(const struct flame *flame, const struct branch *branch, double x)
{
	write_frame(flame, branch, x);
	for (uint32_t i = 0; i < branch->child_count; i++) {
		const struct branch *child = &flame->branches->all.items[branch->first_child + i];
		if (child->is_shown)
			write_frames(flame, child, x);
		x += child->width / flame->top->width;
	}
}

static void measure_picture(struct flame *flame)
{
	const struct branch *all = flame->branches->all.items;
	for (const struct branch *branch = all + 1; branch < all + flame->branches->all.count; branch++) {
		if (branch->is_shown && branch->depth - flame->top->depth > flame->deepest)
			flame->deepest = branch->depth - flame->top->depth;
		flame->is_partial |= !branch->is_shown && all[branch->parent].is_shown;
	}
}

static int write_flame(struct page *page, struct branches *branches, uint32_t top,
		       struct error *err __attribute__((unused)))
{
	struct html *out = page->out;
	branches_grow(branches,
		      (struct growth){
			      .top = top, .most = MOST_FRAMES, .deepest = DEEPEST, .narrowest = NARROWEST });
	struct flame flame = { .page = page, .branches = branches, .top = &branches->all.items[top] };
	if (flame.top->width == 0) {
		layout_message(page, "This function has no cost to draw.");
		return 0;
	}
	measure_picture(&flame);

	layout_lead(page, page_format(page, "%s %s%s%s",
				      page->direction == TO_CALLEES
					      ? "Callees are below their caller."
					      : "Callers are below the function that they call.",
				      page->view->has_baseline ? "▲ red has grown and ▼ blue has shrunk; a "
								 "stack is as wide as its larger side."
							       : "Each library has its hue.",
				      page->view->counter.combine == COMBINE_MAX
					      ? " Widths add up the maxima of the stacks."
					      : "",
				      flame.is_partial ? " The narrowest frames are left out." : ""));
	html_printf(out, "<input type=\"search\" id=\"flame-search\" placeholder=\"Highlight\" "
			 "aria-label=\"Highlight frames by name\" spellcheck=\"false\" hidden>");
	link_directions(page, "Top-down", "Inverted");
	layout_lead_end(page);
	branch_write_trail(page, branches, top);
	html_printf(
		out,
		"<div id=\"flame-bar\" hidden><span class=\"status\"></span><span class=\"search\"></span><a "
		"id=\"flame-open\" aria-keyshortcuts=\"o\">Open function</a><a id=\"flame-detail\"");
	if (!page->export)
		link_href(page, branch_target(page, branches, top));
	html_printf(out, ">More detail</a><a id=\"flame-list\"");
	link_href(page, page_target(page, HOME_PAGE, NULL));
	html_printf(
		out,
		" hidden>List all matches</a></div>\n<svg class=\"flame\" width=\"100%%\" height=\"%u\">\n",
		(flame.deepest + 1) * ROW_HEIGHT);
	flame.titles = allocate(page->slice->graph.shown.count, sizeof *flame.titles);
	write_frames(&flame, flame.top, 0);
	free(flame.titles);
	html_printf(out, "</svg>\n<script src=\"flame.js%s\"></script>\n",
		    page->export ? "" : "?" IPP_VERSION);
	return 0;
}

static int write_page(struct page *page, struct error *err)
{
	return branch_page_write(page, "Flame graph", write_flame, err);
}

const struct page_type flame_page = { "flame",
				      write_page,
				      PAGE_NEEDS_TREE | PAGE_TAKES_FUNCTION | PAGE_TAKES_DIRECTION,
				      .tab = "Flame",
				      .function_tab = "Flame",
				      .key = "f" };
