#include "navigator/view/paging.h"

#include "navigator/number.h"
#include "navigator/view/figure.h"

/* As many as igprof shows, so that a script finds on the first page all that it found there. */
enum { ROWS_PER_PAGE = 1000 };

int paging_read(struct paging *paging, struct page *page, int64_t rows, const char *kept_parameter,
		struct error *err)
{
	*paging = (struct paging){
		.number = 1,
		.last = rows > 0 ? (rows - 1) / ROWS_PER_PAGE + 1 : 1,
		.kept_parameter = kept_parameter,
	};
	const char *wanted = page_parameter(page, "page");
	if (*wanted && (!number_parse(wanted, paging->last, &paging->number) || paging->number == 0))
		return page_refuse(page, HTTP_NOT_FOUND, err, "There is no page “%s”. The last is page %s.",
				   wanted, figure_count(paging->last).text);
	return 0;
}

struct window paging_window(const struct paging *paging)
{
	return (struct window){ .offset = (paging->number - 1) * ROWS_PER_PAGE, .limit = ROWS_PER_PAGE };
}

static void write_link(const struct paging *paging, const struct page *page, int64_t number, const char *text)
{
	if (number < 1 || number > paging->last || number == paging->number) {
		html_printf(page->out, "<span class=\"off\">%s</span>", text);
		return;
	}
	html_printf(page->out, "<a href=\"?");
	const char *kept = page_parameter(page, paging->kept_parameter);
	if (*kept) {
		html_printf(page->out, "%s=", paging->kept_parameter);
		html_query_value(page->out, kept);
		html_printf(page->out, "&amp;");
	}
	html_printf(page->out, "page=%lld\">%s</a>", (long long)number, text);
}

void paging_write(const struct paging *paging, const struct page *page)
{
	if (paging->last == 1)
		return;
	html_printf(page->out, "<nav class=\"paging\" aria-label=\"Pages\">");
	write_link(paging, page, 1, "First");
	write_link(paging, page, paging->number - 1, "Previous");
	html_printf(page->out, "<span>Page %s of %s</span>", figure_count(paging->number).text,
		    figure_count(paging->last).text);
	write_link(paging, page, paging->number + 1, "Next");
	write_link(paging, page, paging->last, "Last");
	html_printf(page->out, "</nav>\n");
}
