/* The page shown in place of one that could not be written. */
#include "navigator/pages/pages.h"
#include "navigator/view/layout.h"

void failure_page(struct page *page, const char *message)
{
	const char *title = page->failure == HTTP_SERVER_ERROR ? "Cannot show this page" : "No such page";
	layout_begin(page, &(struct layout){ .title = title });
	html_printf(page->out, "<h1>%s</h1>\n<p class=\"message\">%s</p>\n", title, message);
	layout_end(page);
}
