#include "navigator/widgets/layout.h"

#include "analyse/base/names.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/function_name.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/tabs.h"

enum { TITLE_WIDTH = 120 };

static void write_head(const struct page *page, const char *title, const char *name, const char *profile)
{
	struct html *out = page->out;
	const char *version = page->export ? "" : "?" IPP_VERSION;
	html_printf(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n");
	if (page->export)
		html_printf(out,
			    "<meta http-equiv=\"Content-Security-Policy\" content=\"" LAYOUT_POLICY "\">\n");
	html_printf(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>");
	if (name)
		html_printf(out, "%s – ", name_shorten(name, TITLE_WIDTH, page->strings));
	html_printf(
		out,
		"%s – %s</title>\n<link rel=\"stylesheet\" href=\"navigator.css%s\">\n"
		"<link rel=\"stylesheet\" href=\"dark.css%s\" id=\"dark\" media=\"(prefers-color-scheme: "
		"dark)\">\n"
		"<link rel=\"icon\" href=\"icon.svg\">\n<script src=\"navigator.js%s\"></script>\n</head>\n",
		title, profile, version, version, version);
}

/* A search from a list stays on that list, with its library and its order. From any other page it leads to
 * the first page. */
static void write_search(const struct page *page)
{
	struct html *out = page->out;
	const bool is_list = page_has_trait(page, PAGE_IS_LIST);
	struct target list = page_target(page, is_list ? page->type->name : HOME_PAGE, NULL);
	if (is_list) {
		list.values[PARAMETER_LIBRARY] = page->target.values[PARAMETER_LIBRARY];
		list.values[PARAMETER_SORT] = page->target.values[PARAMETER_SORT];
	}
	html_printf(out, "<form action=\"%s\" role=\"search\">",
		    page->export ? target_file(&list).text : list.page);
	for (enum parameter parameter = 0; !page->export && parameter < PARAMETERS; parameter++)
		if (list.values[parameter])
			html_printf(out, "<input type=\"hidden\" name=\"%s\" value=\"%s\">",
				    parameter_names[parameter], list.values[parameter]);
	html_printf(out,
		    "<input type=\"search\" name=\"search\" value=\"%s\" placeholder=\"Find a function\""
		    " aria-label=\"Part of a function’s name\" "
		    "spellcheck=\"false\"><button>Search</button></form>\n",
		    is_list ? page_parameter(page, PARAMETER_SEARCH) : "");
}

static void write_cost(const struct page *page, const char *term, const struct cost sides[SIDES])
{
	html_printf(page->out, "<div><dt>%s</dt><dd>%s</dd>", term, format_share(page->slice, sides).text);
	if (page->view->has_baseline)
		html_printf(page->out, "<dd class=\"change %s\">%s</dd>", format_trend(page->view, sides),
			    format_change(page->view, sides).text);
	html_printf(page->out, "</div>");
}

static void write_function(const struct page *page)
{
	const struct graph_row *row = page->function;
	html_printf(page->out, "<dl class=\"facts\">");
	write_cost(page, "Cumulative", row->total);
	write_cost(page, "Self", row->self);
	if (*cell_library(row))
		layout_fact(page, "In", row->function->file);
	html_printf(page->out, "</dl>\n");
	tabs_write_function(page);
}

void layout_begin(const struct page *page, const char *title)
{
	layout_begin_named(page, title, page->function ? page->function->function->name : NULL);
	if (page->function)
		write_function(page);
}

void layout_begin_named(const struct page *page, const char *title, const char *name)
{
	struct html *out = page->out;
	const char *profile = page->run ? path_base(database_name(page->run->db)) : "ipp";
	write_head(page, title, name, profile);
	html_printf(out, "<body");
	if (page->export)
		html_printf(out, " class=\"exported\"");
	html_printf(out, ">\n<header>\n<a class=\"home\"");
	if (page->run)
		link_href(page, (struct target){ .page = HOME_PAGE });
	html_printf(out, "><b>ipp</b> %s</a>\n", page->run ? profile : "");
	if (page->run) {
		tabs_write_profile(page);
		write_search(page);
	}
	html_printf(out, "</header>\n<main>\n");
	if (page->slice || (page->type && scope_has_range(&page->scope)))
		summary_write_top(page);
	if (name) {
		html_printf(out, "<h1 class=\"name\">");
		function_name_write(out, name, "");
		html_printf(out, "</h1>\n");
	} else {
		html_printf(out, "<h1>%s</h1>\n", title);
	}
}

void layout_end(const struct page *page)
{
	html_printf(page->out, "</main>\n");
	if (page->export)
		html_printf(page->out,
			    "<footer>A static copy, with pages for the top %s functions of each counter. "
			    "Names without a link were left out, as were sorting, call graphs, and the "
			    "profiles of single threads and ranks; ipp-navigator shows them all.</footer>\n",
			    format_count(page->export->limit).text);
	html_printf(page->out, "</body>\n</html>\n");
}

void layout_fact(const struct page *page, const char *term, const char *value)
{
	html_printf(page->out, "<div><dt>%s</dt><dd>%s</dd></div>", term, value);
}

void layout_lead_end(const struct page *page)
{
	html_printf(page->out, "<label class=\"switch\"><input type=\"checkbox\" id=\"full-names\" "
			       "aria-keyshortcuts=\"n\"> Full names</label></div>\n");
}

void layout_message(const struct page *page, const char *sentence)
{
	html_printf(page->out, "<div class=\"lead\"><p class=\"message\">%s</p>\n", sentence);
	layout_lead_end(page);
}
