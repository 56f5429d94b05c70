/* Where each thread stood in a snapshot or at a signal. Equal stacks are grouped, and the rarest come first.
 */
#include "navigator/data/standing.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"

/* The frames beyond FRAMES_ON_SHOW start out folded. A group is marked if the largest is ODD_RATIO times as
 * large. */
enum { FRAMES_ON_SHOW = 12, MOST_FRAMES = 200, ODD_RATIO = 3 };

static void write_frame(const struct page *page, const struct standing *standing, uint32_t node,
			bool has_line)
{
	const struct function *function = view_node_function(&standing->view, node);
	const struct graph_row *row = slice_find_id(
		page->slice, function->name, standing->ids.items[standing->view.tree.nodes.items[node].key]);
	html_printf(page->out, "<li>");
	if (row)
		link_function(page, row, "");
	else
		html_printf(page->out, "<a class=\"function\">%s</a>", function->name);
	if (function->source && has_line)
		html_printf(page->out, " at %s:%u", path_short(function->source), function->line);
	else if (row && *cell_library(row))
		html_printf(page->out, " in %s", cell_library(row));
	html_printf(page->out, "</li>\n");
}

static void write_group(const struct page *page, const struct standing *standing,
			const struct thread_group *group)
{
	const struct node *nodes = standing->view.tree.nodes.items;
	const int64_t largest = standing->groups.items[standing->groups.count - 1].threads;
	uint32_t written = 0, node = group->node;
	html_printf(page->out, "<section class=\"stack%s\"><h2>%s %s: <span>%s</span></h2>\n<ol>\n",
		    group->threads * ODD_RATIO <= largest ? " odd" : "", format_count(group->threads).text,
		    group->threads == 1 ? "thread" : "threads", group->who);
	for (; node && written < MOST_FRAMES; node = nodes[node].parent, written++) {
		if (written == FRAMES_ON_SHOW)
			html_printf(page->out,
				    "</ol><details><summary>Outer frames</summary><ol start=\"%d\">\n",
				    FRAMES_ON_SHOW + 1);
		write_frame(page, standing, node, written || !group->is_spread);
	}
	html_printf(page->out, "</ol>");
	if (node)
		html_printf(page->out, "<p>The frames beyond these are left out.</p>");
	if (written > FRAMES_ON_SHOW)
		html_printf(page->out, "</details>");
	html_printf(page->out, "</section>\n");
}

static uint32_t count_processes(const struct page *page)
{
	uint32_t count = 0;
	for (uint32_t id = 1; id <= page->run->processes.count; id++)
		count += scope_has_process(&page->scope, page->run, id);
	return count;
}

/* `named` has the functions of all stacks, and gives their links. */
static int write_groups(struct page *page, const struct standing *standing, const struct slice *named,
			struct error *err)
{
	const uint32_t processes = count_processes(page);
	struct paging paging;
	if (paging_read(&paging, page, standing->groups.count, err))
		return -1;
	layout_begin(page, "Where the threads stood");
	layout_lead(
		page,
		"Each stack starts with its innermost function. Threads at the same place form a group, "
		"whatever they "
		"did inside an MPI call, and the smallest groups come first.%s%s",
		standing->processes < processes
			? page_format(page, " Only %s of the %s processes have recorded this.",
				      format_count(standing->processes).text, format_count(processes).text)
			: "",
		scope_has_range(&page->scope) ? " This is the moment of the dump, whatever the range." : "");
	paging_write(&paging, page);
	layout_lead_end(page);
	struct page linking = *page;
	linking.slice = named;
	for (uint32_t i = paging.start; i < paging.end; i++)
		write_group(&linking, standing, &standing->groups.items[i]);
	return 0;
}

static bool has_stacks(const struct page *page, const struct page_type *type __attribute__((unused)))
{
	return page->run->has_tree && run_find_counter(page->run, COUNTER_THREAD_STACKS) != NO_INDEX;
}

static int write_page(struct page *page, struct error *err)
{
	if (!has_stacks(page, page->type))
		return page_refuse(
			page, HTTP_NOT_FOUND, err,
			"This profile does not say where its threads stood. A snapshot does, and so does "
			"the dump at a signal such as SIGTERM.");
	struct scope scope = page->scope;
	scope.counter = run_find_counter(page->run, COUNTER_THREAD_STACKS);
	const struct slice *named =
		page_slice_in(page, &(struct scope){ .counter = scope.counter }, true, err);
	if (!named)
		return -1;
	struct standing standing;
	const int rc = standing_read(&standing, page->run, named->stacks, &scope, page->strings, err)
			       ?: write_groups(page, &standing, named, err);
	standing_free(&standing);
	return rc;
}

const struct page_type stacks_page = { "stacks", write_page, PAGE_NEEDS_NO_SLICE, .tab = "Stacks",
				       .has_content = has_stacks };
