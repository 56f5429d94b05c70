/* The files of a run or of one function: time, bytes, requests, opens and syncs by path. */
#include "navigator/pages/files.h"

#include <string.h>

#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"
#include "navigator/widgets/size_table.h"

enum { ROWS_ON_SCREEN = 25 };

/* The values of the parameter `sort`. The usual order is by time. */
static const char *const sorts[TRAFFICS] = {
	[TRAFFIC_IO_READ] = "read",
	[TRAFFIC_IO_WRITTEN] = "written",
	[TRAFFIC_IO_OPENS] = "opens",
	[TRAFFIC_IO_SYNCS] = "syncs",
};

static uint32_t counter_of(const struct page *page, enum traffic traffic)
{
	return run_find_counter(page->run, traffic_counters[traffic].name);
}

int files_read(struct file_costs *files, struct page *page, struct error *err)
{
	const struct run *const runs[SIDES] = { page->run, store_run(page->store, SIDE_BASELINE) };
	for (enum traffic traffic = TRAFFIC_IO_TIME; traffic < TRAFFICS; traffic++) {
		if (counter_of(page, traffic) == NO_INDEX)
			continue;
		const struct slice *slice = page_slice(page, counter_of(page, traffic), true, err);
		if (!slice)
			return -1;
		const struct graph_row *row =
			page->function ? slice_find_id(slice, page->function->function->name,
						       slice_key(page->slice, page->function)->id)
				       : NULL;
		if (row || !page->function)
			file_costs_add(files, traffic, slice, runs, row);
	}
	file_costs_sort(files, TRAFFIC_IO_TIME);
	return 0;
}

struct target files_target(const struct page *page, const struct file_cost *file)
{
	return target_with(page_with_counter(page, page_target(page, "tree", page->function),
					     counter_of(page, TRAFFIC_IO_TIME)),
			   PARAMETER_FACETS + FACET_PATH, file->path);
}

static void write_count(const struct page *page, int64_t count)
{
	html_printf(page->out, "<td>%s</td>", count ? format_count(count).text : "");
}

static void write_bytes(const struct page *page, struct cost cost)
{
	if (!cost.calls) {
		html_printf(page->out, "<td></td><td></td><td></td>");
		return;
	}
	html_printf(page->out, "<td title=\"%s bytes\">%s</td>", format_count(cost.value).text,
		    format_bytes(cost.value).text);
	write_count(page, cost.calls);
	html_printf(page->out, "<td>%s</td>", format_bytes(cost.value / cost.calls).text);
}

/* `timed` is the page as it would be for the counter IO_TIME. */
static void write_file(const struct page *page, const struct page *timed, const struct file_cost *file,
		       const struct file_cost *total)
{
	html_printf(page->out, "<tr>");
	cells_cost(timed, file->costs[TRAFFIC_IO_TIME], total->costs[TRAFFIC_IO_TIME]);
	write_bytes(page, file->costs[TRAFFIC_IO_READ][SIDE_RUN]);
	write_bytes(page, file->costs[TRAFFIC_IO_WRITTEN][SIDE_RUN]);
	write_count(page, file->costs[TRAFFIC_IO_OPENS][SIDE_RUN].value);
	write_count(page, file->costs[TRAFFIC_IO_SYNCS][SIDE_RUN].value);
	html_printf(page->out, "<td class=\"name\">");
	link_write(page, files_target(page, file), strcmp(file->path, FACET_UNSET) ? file->path : "no file");
	html_printf(page->out, "</td><td class=\"name client\">");
	if (file->client)
		link_function(timed, file->client, "");
	html_printf(page->out, "</td></tr>\n");
}

static void write_heading(const struct page *page, const char *text, enum traffic traffic)
{
	html_printf(page->out, "<th>");
	cell_sorting(page, text, sorts[traffic]);
	html_printf(page->out, "</th>");
}

static void write_table(const struct page *page, const struct page *timed, const struct file_costs *files,
			const struct paging *paging)
{
	html_printf(page->out, "<table class=\"files\">\n<thead><tr><th>Time %%</th>");
	write_heading(page, "Time", TRAFFIC_IO_TIME);
	cell_change_heading(timed, "Change");
	write_heading(page, "Read", TRAFFIC_IO_READ);
	html_printf(page->out, "<th>Reads</th><th>Mean</th>");
	write_heading(page, "Written", TRAFFIC_IO_WRITTEN);
	html_printf(page->out, "<th>Writes</th><th>Mean</th>");
	write_heading(page, "Opens", TRAFFIC_IO_OPENS);
	write_heading(page, "Syncs", TRAFFIC_IO_SYNCS);
	html_printf(page->out,
		    "<th class=\"name\">File</th><th class=\"name client\">Mostly for</th></tr></thead>\n"
		    "<tbody class=\"files\">\n");
	for (uint32_t i = paging->start; i < paging->end; i++)
		write_file(page, timed, &files->all.items[i], &files->total);
	html_printf(page->out, "</tbody>\n</table>\n");
}

static int choose_order(struct page *page, struct file_costs *files, struct error *err)
{
	const char *sort = page->target.values[PARAMETER_SORT];
	for (enum traffic traffic = TRAFFIC_IO_TIME; traffic < TRAFFICS; traffic++) {
		if (string_compare(sort, sorts[traffic]) == 0) {
			file_costs_sort(files, traffic);
			return 0;
		}
	}
	return page_refuse(page, HTTP_BAD_REQUEST, err,
			   "Files are sorted by read, written, opens or syncs, not “%s”.", sort);
}

static int write_files(struct page *page, struct file_costs *files, struct error *err)
{
	struct page timed = *page;
	struct paging paging;
	timed.scope.counter = counter_of(page, TRAFFIC_IO_TIME);
	timed.target = page_with_counter(page, page->target, timed.scope.counter);
	if (!(timed.slice = page_slice(page, timed.scope.counter, true, err)) ||
	    files_read(files, page, err) || choose_order(page, files, err) ||
	    paging_read(&paging, page, files->all.count, err))
		return -1;
	timed.view = &timed.slice->view;

	layout_begin(page, "Files");
	layout_lead(page, "%s",
		    files->all.count
			    ? "Each file leads to the stacks that have used it. “Mostly for” is the caller "
			      "outside the runtimes and MPI that has most of its time."
			    : "No file was used here.");
	if (files->all.count > ROWS_ON_SCREEN && !page->function)
		html_printf(page->out, "<a href=\"#sizes\">Sizes of requests</a>");
	paging_write(&paging, page);
	layout_lead_end(page);
	if (files->all.count)
		write_table(page, &timed, files, &paging);
	if (page->function)
		return 0;
	html_printf(page->out, "<div class=\"beside\" id=\"sizes\">");
	const int rc = size_table_refuses_scope(page, "The sizes of requests") ? 0 :
		size_table_write(page, COUNTER_IO_READ, "Sizes of reads", "Requests", err)
			?: size_table_write(page, COUNTER_IO_WRITTEN, "Sizes of writes", "Requests", err);
	html_printf(page->out, "</div>\n");
	return rc;
}

static bool has_files(const struct page *page, const struct page_type *type __attribute__((unused)))
{
	return counter_of(page, TRAFFIC_IO_TIME) != NO_INDEX;
}

static int write_page(struct page *page, struct error *err)
{
	if (!has_files(page, NULL))
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "This profile has nothing on files; ipp --io records them.");
	struct file_costs files = { 0 };
	const int rc = write_files(page, &files, err);
	table_free(&files.all);
	return rc;
}

const struct page_type files_page = { "files",
				      write_page,
				      PAGE_NEEDS_TREE | PAGE_TAKES_FUNCTION | PAGE_SHOWS_PATHS,
				      .tab = "Files",
				      .function_tab = "Files",
				      .has_content = has_files,
				      .counter = COUNTER_IO_TIME };
