/* To add a page, define its struct page_type (see widgets/page.h) in a new file of this folder, and add a row
 * here. */
#include "navigator/pages/routes.h"

#define PAGE_TYPES(ROW)      \
	ROW(overview_page)   \
	ROW(cumulative_page) \
	ROW(self_page)       \
	ROW(libraries_page)  \
	ROW(function_page)   \
	ROW(path_page)       \
	ROW(graph_page)      \
	ROW(tree_page)       \
	ROW(flame_page)      \
	ROW(timeline_page)   \
	ROW(stacks_page)     \
	ROW(matches_page)    \
	ROW(source_page)     \
	ROW(ranks_page)      \
	ROW(processes_page)  \
	ROW(threads_page)    \
	ROW(regions_page)    \
	ROW(states_page)     \
	ROW(imbalance_page)  \
	ROW(traffic_page)    \
	ROW(files_page)      \
	ROW(heap_page)       \
	ROW(ratios_page)

#define DECLARE(type) extern const struct page_type type;
#define ADDRESS(type) &(type),

PAGE_TYPES(DECLARE)
const struct page_type *const page_types[] = { PAGE_TYPES(ADDRESS) NULL };
