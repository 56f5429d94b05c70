#include "navigator/widgets/paging.h"

#include "navigator/base/number.h"
#include "navigator/widgets/format_number.h"
#include "navigator/widgets/link.h"

/* igprof shows this many rows, so a script that was written for its lists finds all of them on the first
 * page. */
enum { ROWS_PER_PAGE = 1000 };

int paging_read(struct paging *paging, struct page *page, uint32_t rows, struct error *err)
{
	const uint32_t size =
		page->export && page->export->limit > ROWS_PER_PAGE ? page->export->limit : ROWS_PER_PAGE;
	*paging = (struct paging){ .number = 1, .last = rows > 0 ? (rows - 1) / size + 1 : 1 };
	const char *wanted = page_parameter(page, PARAMETER_PAGE);
	if (*wanted && (!number_parse(wanted, paging->last, &paging->number) || paging->number == 0))
		return page_refuse(page, HTTP_NOT_FOUND, err, "There is no page “%s”. The last is page %s.",
				   wanted, format_count(paging->last).text);
	paging->start = (uint32_t)(paging->number - 1) * size;
	paging->end = rows - paging->start < size ? rows : paging->start + size;
	return 0;
}

static void write_link(const struct paging *paging, const struct page *page, int64_t number, const char *text,
		       const char *key)
{
	if (number < 1 || number > paging->last || number == paging->number)
		html_printf(page->out, "<span class=\"off\">%s</span>", text);
	else
		link_choice(page,
			    target_with(page->target, PARAMETER_PAGE,
					page_format(page, "%lld", (long long)number)),
			    text, false, key);
}

void paging_write(const struct paging *paging, const struct page *page)
{
	if (paging->last == 1)
		return;
	html_printf(page->out, "<nav class=\"paging\" aria-label=\"Pages\">");
	if (page->export) {
		html_printf(page->out, "<span>The first %s rows were exported</span></nav>\n",
			    format_count(paging->end).text);
		return;
	}
	write_link(paging, page, 1, "First", NULL);
	write_link(paging, page, paging->number - 1, "Previous", "[");
	html_printf(page->out, "<span>Page %s of %s</span>", format_count(paging->number).text,
		    format_count(paging->last).text);
	write_link(paging, page, paging->number + 1, "Next", "]");
	write_link(paging, page, paging->last, "Last", NULL);
	html_printf(page->out, "</nav>\n");
}
