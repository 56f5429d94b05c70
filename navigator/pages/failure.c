/* The page shown in place of one that could not be written. */
#include "navigator/pages/pages.h"
#include "navigator/widgets/layout.h"

void failure_page(struct page *page, const char *message)
{
	page->function = NULL;
	/* Without a slice the scope may be the fault, and links must lead out of it. */
	if (!page->slice && page->run) {
		page->target = (struct target){ .page = "" };
		page->scope = (struct scope){ .counter = page->run->reported };
	}
	layout_begin(page, page->failure == HTTP_SERVER_ERROR ? "Cannot show this page" : "No such page");
	layout_message(page, message);
	layout_end(page);
}
