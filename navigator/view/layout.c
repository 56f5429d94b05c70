#include "navigator/view/layout.h"

#include <string.h>

#include "navigator/view/cells.h"

enum { MAX_TITLE_BYTES = 200 };

static const struct tab {
	const char *name, *text;
} tabs[] = {
	{ "cumulative", "Cumulative" },
	{ "self", "Self" },
};

static void write_tab(struct html *out, const struct tab *tab, const struct layout *layout)
{
	html_printf(out, "<a href=\"%s", tab->name);
	if (layout->search && *layout->search) {
		html_printf(out, "?search=");
		html_query_value(out, layout->search);
	}
	html_printf(out, "\"");
	if (layout->list && strcmp(layout->list, tab->name) == 0)
		html_printf(out, " aria-current=\"page\"");
	html_printf(out, ">%s</a>", tab->text);
}

void layout_begin(const struct page *page, const struct layout *layout)
{
	struct html *out = page->out;
	const char *file = basename(database_path(page->db));
	html_printf(out,
		    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		    "<title>%.*s – %s</title>\n"
		    "<link rel=\"stylesheet\" href=\"navigator.css?" IPP_VERSION "\">\n"
		    "<link rel=\"icon\" href=\"icon.svg\">\n</head>\n<body>\n"
		    "<header>\n<a class=\"home\" href=\"cumulative\"><b>ipp</b> %s</a>\n<nav "
		    "aria-label=\"Lists\">",
		    MAX_TITLE_BYTES, layout->title, file, file);
	for (size_t i = 0; i < sizeof tabs / sizeof *tabs; i++)
		write_tab(out, &tabs[i], layout);
	html_printf(out,
		    "</nav>\n<form action=\"%s\" role=\"search\"><input type=\"search\" name=\"search\" "
		    "value=\"%s\""
		    " placeholder=\"Part of a function’s name\" aria-label=\"Part of a function’s name\""
		    " spellcheck=\"false\"><button>Search</button></form>\n</header>\n<main>\n",
		    layout->list ? layout->list : tabs[0].name, layout->search ? layout->search : "");
}

void layout_end(const struct page *page)
{
	html_printf(page->out, "</main>\n</body>\n</html>\n");
}

void layout_fact(const struct page *page, const char *term, const char *value)
{
	html_printf(page->out, "<div><dt>%s</dt><dd>%s</dd></div>", term, value);
}

static void write_note(const char *text, void *context)
{
	html_printf(context, "<p class=\"note\">%s</p>\n", text);
}

int layout_summary(const struct page *page, struct error *err)
{
	const struct summary *summary = &page->summary;
	html_printf(page->out, "<dl class=\"facts summary\">");
	layout_fact(page, "Counter", summary->counter);
	layout_fact(page, summary->maximum ? "Largest" : "Total",
		    figure_amount(summary, summary->total).text);
	if (cells_have_calls(summary)) {
		layout_fact(page, "Calls", figure_count(summary->calls).text);
		if (summary->sampled)
			layout_fact(page, "Values", "estimated from samples");
	} else {
		layout_fact(page, "Samples", figure_count(summary->calls).text);
	}
	layout_fact(page, "Functions", figure_count(summary->functions).text);
	html_printf(page->out, "</dl>\n<aside class=\"notes\" aria-label=\"Notes on this profile\">");
	if (summary->relative)
		write_note("This is a comparison. Each percentage is the change against that function's or "
			   "call's own "
			   "baseline, except in the list by self cost, where it is a share of the total.",
			   page->out);
	if (profile_notes(page->db, write_note, page->out, err))
		return -1;
	html_printf(page->out, "</aside>\n");
	return 0;
}

void layout_name_switch(const struct page *page)
{
	html_printf(
		page->out,
		"<label class=\"switch\"><input type=\"checkbox\" id=\"full-names\"> Full names</label>\n");
}
