/* The flame graph. Without scripts each frame is a link to its function; share/flame.js makes it zoom. */
#include <math.h>
#include <string.h>

#include "analyse/base/names.h"
#include "analyse/model/noise.h"
#include "analyse/report/pictures/flame_frame.h"
#include "navigator/base/hash.h"
#include "navigator/widgets/branch_page.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

enum { ROW_HEIGHT = 18 }; /* in pixels */
enum { MOST_FRAMES = 3000, DEEPEST = 400, TITLE_WIDTH = 240 };
enum { PYTHON_HUE = 295 }; /* no library gets one near it */

/* A frame that has less than this part of the whole width is left out. */
#define NARROWEST 0.0005

struct flame {
	const struct page *page;
	const struct branches *branches;
	const struct branch *top;
	const char **titles; /* by function; they are kept because name_shorten() is slow for long names */
	const char **hints;  /* by function */
	struct flame_canvas canvas;
	uint32_t deepest;
	bool is_partial;    /* some frames are left out */
	bool has_long_name; /* the title of some frame lacks a part of its name */
};

/* Each library has one hue, and its functions differ in lightness. Python has one for all its files. With a
 * baseline, the colour shows the change. */
static const char *fill_of(const struct page *page, const struct branch *branch, enum change change)
{
	if (page->view->has_baseline) {
		const double part = fmin(1, (double)cost_change_size(branch->total) /
						    (double)cost_magnitude(branch->total));
		if (change == CHANGE_NONE || change == CHANGE_NOISE)
			return "#d4d7d4";
		return page_format(page, "hsl(%d,90%%,%.0f%%)", change == CHANGE_UP ? 8 : 212,
				   88 - 22 * sqrt(part));
	}
	if (branch->total[SIDE_RUN].value < 0)
		return "hsl(212,90%,75%)";
	const uint64_t hash = slice_key(page->slice, branch->row)->hash;
	const char *library = cell_library(branch->row);
	if (!*library)
		return "#d4d7d4";
	if (branch->row->function->kind == FRAME_PYTHON)
		return page_format(page, "hsl(%d,70%%,%u%%)", PYTHON_HUE, 76 + (unsigned)(hash >> 20) % 12);
	const unsigned hue = strstr(library, ".so")
				     ? 75 + (unsigned)(hash_text(HASH_START, library) >> 20 & 0xffff) % 190
				     : 22 + (unsigned)(hash >> 32) % 24;
	return page_format(page, "hsl(%u,%d%%,%u%%)", hue, hue < 75 ? 92 : 58,
			   68 + (unsigned)(hash >> 20) % 12);
}

static void put_html(void *out, const char *text, bool is_markup)
{
	if (is_markup)
		html_trusted(out, text, strlen(text));
	else
		html_printf(out, "%s", text);
}

static const char *describe_cost(const struct page *page, const struct branch *branch)
{
	const char *library = cell_library(branch->row);
	const bool compared = page->view->has_baseline;
	return page_format(page, "%s%s%s%s%s", format_share(page->slice, branch->total).text,
			   compared ? ", " : "",
			   compared ? format_change(page->view, branch->total).text : "",
			   *library ? " in " : "", name_shorten(library, 0, page->strings));
}

static void write_frame(const struct flame *flame, const struct branch *branch, double x)
{
	const struct page *page = flame->page;
	const bool is_all = branch->depth == 0 && !page->function;
	const enum change change =
		page->view->has_baseline ? noise_judge(page->view, branch->total) : CHANGE_NONE;
	const char **title = &flame->titles[branch->row - page->slice->graph.rows];
	*title = *title ?: name_shorten(branch->row->function->name, TITLE_WIDTH, page->strings);

	struct flame_frame frame = { x, branch->width / flame->top->width, branch->depth - flame->top->depth,
				     branch->row->rank, .cost = describe_cost(page, branch) };
	frame.name = frame.title = is_all ? "all" : *title;
	frame.hint = flame->hints[branch->row - page->slice->graph.rows];
	frame.sign = change == CHANGE_UP ? "▲" : change == CHANGE_DOWN ? "▼" : "";
	frame.fill = fill_of(page, branch, change);
	html_printf(page->out, "<a class=\"frame\"");
	if (is_all)
		html_printf(page->out, " data-all");
	else
		link_href(page, page_target(page, FUNCTION_PAGE, branch->row));
	flame_frame_write(&flame->canvas, &frame);
	html_printf(page->out, "</a>\n");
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

static void find_names(struct flame *flame)
{
	const struct slice *slice = flame->page->slice;
	bool *is_drawn = allocate(slice->view.functions.count, sizeof *is_drawn);
	for (uint32_t i = 0; i < flame->branches->all.count; i++) {
		const struct branch *branch = &flame->branches->all.items[i];
		if (!branch->is_shown && branch != flame->top)
			continue;
		is_drawn[branch->row - slice->graph.rows] = true;
		flame->has_long_name |= strnlen(branch->row->function->name, TITLE_WIDTH + 1) > TITLE_WIDTH;
	}
	flame->titles = allocate(slice->view.functions.count, sizeof *flame->titles);
	flame->hints = flame_frame_hints(&flame->canvas, &slice->view, is_drawn);
	free(is_drawn);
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
	flame.canvas =
		(struct flame_canvas){ put_html,       out, page->strings, 0, ROW_HEIGHT, FLAME_LABEL_WIDTH,
				       .sign_width = 1 };
	measure_picture(&flame);
	find_names(&flame);

	layout_lead(page, "%s %s%s%s",
		    page->direction == TO_CALLEES ? "Callees are below their caller."
						  : "Callers are below the function that they call.",
		    page->view->has_baseline            ? "▲ red has grown and ▼ blue has shrunk; a "
							  "stack is as wide as its larger side."
		    : page->run->python_functions.count ? "Each library has its hue, and Python is violet."
							: "Each library has its hue.",
		    page->view->counter.combine == COMBINE_MAX ? " Widths add up the maxima of the stacks."
		    : page->slice->is_growth ? " Blue has shrunk. Widths add up growth and shrinkage alike."
					     : "",
		    flame.is_partial ? " The narrowest frames are left out." : "");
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
	struct target list =
		page->export ? page_target(page, HOME_PAGE, NULL) : branch_target(page, branches, top);
	list.page = page->export ? list.page : "matches";
	link_href(page, list);
	html_printf(
		out,
		" hidden>List all matches</a></div>\n<svg class=\"flame\" width=\"100%%\" height=\"%u\"%s>\n",
		(flame.deepest + 1) * ROW_HEIGHT,
		flame.is_partial || flame.has_long_name ? " data-partial" : "");
	write_frames(&flame, flame.top, 0);
	free(flame.titles);
	free(flame.hints);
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
