#include "navigator/widgets/resident_parts.h"

#include "analyse/model/resident.h"
#include "navigator/data/resident.h"
#include "navigator/widgets/format_number.h"
#include "navigator/widgets/heap_charts.h"
#include "navigator/widgets/layout.h"

void resident_parts_write(const struct page *page)
{
	const struct resident_parts *parts = resident_highest(page->run, &page->scope);
	struct resident_share shares[RESIDENT_MOST_SHARES];
	if (!parts || scope_has_range(&page->scope))
		return;
	html_printf(page->out, "<dl class=\"facts\" id=\"resident\">");
	layout_fact(page,
		    page->run->processes.count > 1
			    ? page_format(page, "Largest resident size, in %s",
					  heap_process_title(
						  page, &(struct heap_peak){ .process = parts->process + 1 }))
			    : "Peak resident size",
		    format_bytes(parts->peak).text);
	if (resident_misses_peak(parts))
		layout_fact(page, "The parts are known only for a lower reading, of",
			    format_bytes(parts->size).text);
	for (uint32_t i = 0, count = resident_shares(parts, shares); i < count; i++)
		html_printf(page->out, "<div title=\"%s\"><dt>%s %s</dt><dd>%s</dd></div>",
			    shares[i].meaning ?: "", i ? "+" : "≈", shares[i].name,
			    format_bytes(shares[i].bytes).text);
	html_printf(page->out, "</dl>\n");
}
