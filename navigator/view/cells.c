#include "navigator/view/cells.h"

#include <math.h>
#include <string.h>

#include "navigator/view/name.h"

/* What a comparison stores as the percentage of a cost that the baseline lacks. */
#define PERCENT_NEW (-101.0)

bool cells_have_calls(const struct summary *summary)
{
	return !(summary->unit == UNIT_NANOSECONDS && summary->sampled);
}

void cell_value_heading(struct html *out, const struct summary *summary, const char *text, int columns)
{
	html_printf(out, "<th colspan=\"%d\" data-unit=\"%s\">%s</th>", columns, figure_unit(summary), text);
}

void cell_value(struct html *out, const struct summary *summary, int64_t value)
{
	if (summary->unit == UNIT_BYTES)
		html_printf(out, "<td title=\"%s\">", figure_amount(summary, value).text);
	else
		html_printf(out, "<td>");
	html_printf(out, "%s</td>", figure_value(summary, value).text);
}

void cell_count(struct html *out, int64_t count)
{
	html_printf(out, "<td>%s</td>", figure_count(count).text);
}

void cell_percent(struct html *out, double percent, int64_t value)
{
	if (percent == PERCENT_NEW && value > 0)
		html_printf(out, "<td class=\"share\">new</td>");
	else
		html_printf(out, "<td class=\"share\">%.*f<meter value=\"%.*f\"></meter></td>", 2, percent, 3,
			    fabs(percent) / 100);
}

/* The page called "1" is the cumulative list, so rank 1 needs the long form. */
static void open_link(struct html *out, int64_t rank)
{
	html_printf(out, "<a href=\"%s%lld\">", rank > 1 ? "" : "function?rank=", (long long)rank);
}

void cell_rank(struct html *out, const struct function *function)
{
	html_printf(out, "<td>");
	open_link(out, function->rank);
	html_printf(out, "%lld</a></td>", (long long)function->rank);
}

void cell_name(struct html *out, const struct function *function, const char *search)
{
	/* A frame outside any file has a stand-in, such as "<unknown>". */
	html_printf(out, "<td class=\"name\" data-file=\"%s\">",
		    function->file[0] == '<' ? "" : basename(function->file));
	open_link(out, function->rank);
	name_write(out, function->name, search);
	html_printf(out, "</a></td>");
}
