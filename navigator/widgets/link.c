#include "navigator/widgets/link.h"

#include "navigator/widgets/function_name.h"

bool link_exists(const struct page *page, const struct target *target)
{
	const struct export_index *export = page->export;
	if (!export)
		return true;
	const uint64_t hash = target_hash(target);
	const uint32_t count = count_up_to(export->hashes.items, export->hashes.count, sizeof hash, 0, hash);
	return count && export->hashes.items[count - 1] == hash;
}

/* `anchor` is "", or starts with #. */
static void write_href(const struct page *page, struct target target, const char *anchor)
{
	if (page->export) {
		if (link_exists(page, &target))
			html_printf(page->out, " href=\"%s%s\"", target_file(&target).text, anchor);
		return;
	}
	html_printf(page->out, " href=\"%s", target.page);
	const char *separator = "?";
	for (enum parameter parameter = 0; parameter < PARAMETERS; parameter++) {
		if (target.values[parameter]) {
			html_printf(page->out, "%s%s=", separator, parameter_names[parameter]);
			html_query_value(page->out, target.values[parameter]);
			separator = "&";
		}
	}
	html_printf(page->out, "%s\"", anchor);
}

void link_href(const struct page *page, struct target target)
{
	write_href(page, target, "");
}

void link_line(const struct page *page, const struct graph_row *row, uint32_t line, const char *text)
{
	html_printf(page->out, "<a");
	write_href(page, page_target(page, "source", row), page_format(page, "#line-%u", line));
	html_printf(page->out, ">%s</a>", text);
}

void link_write(const struct page *page, struct target target, const char *text)
{
	html_printf(page->out, "<a");
	link_href(page, target);
	html_printf(page->out, ">%s</a>", text);
}

void link_choice(const struct page *page, struct target target, const char *text, bool is_current,
		 const char *key)
{
	if (!link_exists(page, &target))
		return;
	html_printf(page->out, "<a");
	link_href(page, target);
	if (is_current)
		html_printf(page->out, " aria-current=\"page\"");
	if (key)
		html_printf(page->out, " aria-keyshortcuts=\"%s\"", key);
	html_printf(page->out, ">%s</a>", text);
}

static void begin_function(const struct page *page, const struct graph_row *row)
{
	html_printf(page->out, "<a class=\"function\"");
	if (row->function->kind == FRAME_PYTHON)
		html_printf(page->out, " data-python");
	link_href(page, page_target(page, FUNCTION_PAGE, row));
	name_hints_add(page->hints, page->out, page->slice, row, page->strings);
	html_printf(page->out, ">");
}

void link_function_briefly(const struct page *page, const struct graph_row *row, const char *text)
{
	begin_function(page, row);
	html_printf(page->out, "%s</a>", text);
}

void link_function(const struct page *page, const struct graph_row *row, const char *search)
{
	begin_function(page, row);
	function_name_write(page->out, row->function->name, search);
	html_printf(page->out, "</a>");
}

struct target link_turned(const struct page *page, enum direction direction)
{
	return target_with(page_target(page, page->target.page, page->function), PARAMETER_DIRECTION,
			   direction == TO_CALLERS ? "up" : NULL);
}

void link_measures(const struct page *page, enum measure current)
{
	static const char *const titles[] = { "Self", "Cumulative", "In MPI" };
	html_printf(page->out, "<nav class=\"choices\" aria-label=\"Measure\">");
	for (enum measure measure = 0; measure < page->type->measures && measure < LENGTH(titles); measure++)
		link_choice(page, page_with_measure(page, page->type, measure), titles[measure],
			    measure == current, NULL);
	html_printf(page->out, "</nav>\n");
}

void link_directions(const struct page *page, const char *down, const char *up)
{
	html_printf(page->out, "<nav class=\"choices\" aria-label=\"Direction\">");
	for (enum direction direction = 0; direction < DIRECTIONS; direction++)
		link_choice(page, link_turned(page, direction), direction == TO_CALLEES ? down : up,
			    direction == page->direction, direction == page->direction ? NULL : "i");
	html_printf(page->out, "</nav>\n");
}
