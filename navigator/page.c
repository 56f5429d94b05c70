#include "navigator/page.h"

const char *page_parameter(const struct page *page, const char *key)
{
	const char *value = page->request->parameter(page->request->source, key);
	return value ? value : "";
}
