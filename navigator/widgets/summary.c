/* What is on top of every page: the counters, the run's facts, the filters and the notes. */

#include <string.h>

#include "analyse/model/traffic.h"
#include "navigator/data/range.h"
#include "navigator/data/resident.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/job_news.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

/* Says what a counter measures. Returns "" for one that is not known, or whose name says it. */
static const char *counter_help(const char *counter)
{
	static const char *const meanings[][2] = {
		{ "PERF_TICKS", "Processor time" },
		{ "WALL_TICKS", "Elapsed time of all threads" },
		{ "MEM_TOTAL", "Bytes requested" },
		{ "MEM_MAX", "Largest single request" },
		{ "MEM_LIVE", "Bytes not freed" },
		{ "MEM_PEAK", "Bytes held at the heap’s peak" },
		{ "MEM_TEMP", "Bytes in short-lived blocks" },
		{ "MMAP_TOTAL", "Bytes mapped" },
		{ "MMAP_MAX", "Largest single mapping" },
		{ "MMAP_LIVE", "Bytes still mapped" },
		{ "FD_USED", "Descriptors opened" },
		{ "FD_LIVE", "Descriptors not closed" },
		{ "THROWS", "Exceptions thrown" },
		{ "CALL_TIME", "Elapsed time in instrumented functions" },
		{ "LIB_CALLS", "Calls into libraries" },
		{ "REGION_TIME", "Elapsed time in regions" },
		{ "REGION_HITS", "Entries into regions" },
		{ "REGION_OVERHEAD", "The profiler’s own time in regions" },
		{ "SCRIPT_TIME", "Elapsed time in a script’s lines" },
	};
	for (size_t i = 0; i < LENGTH(meanings); i++)
		if (strcmp(counter, meanings[i][0]) == 0)
			return meanings[i][1];
	const enum traffic traffic = traffic_of_counter(counter);
	return traffic < TRAFFICS ? traffic_counters[traffic].meaning : "";
}

/* Returns the page's target without its path of calls and its page number, which mean nothing in another
 * scope. */
static struct target rescoped(const struct page *page)
{
	struct target target = page->target;
	target.values[PARAMETER_PATH] = target.values[PARAMETER_FROM] = target.values[PARAMETER_PAGE] = NULL;
	target.values[PARAMETER_ROWS] = NULL;
	return target;
}

static struct target for_whole_run(const struct page *page)
{
	struct target target = rescoped(page);
	target.values[PARAMETER_SINCE] = target.values[PARAMETER_UNTIL] = target.values[PARAMETER_ZOOM] =
		NULL;
	return target;
}

void summary_write_lack(const struct page *page, const char *reason)
{
	html_printf(page->out, "<p class=\"lack\">%s ", reason);
	link_write(page, for_whole_run(page), "Show the whole run");
	html_printf(page->out, "</p>\n");
}

static void write_counters(const struct page *page)
{
	html_printf(page->out, "<nav class=\"choices counters\" aria-label=\"Counter\">");
	for (uint32_t i = 0; i < page->run->counters.count; i++) {
		if (!run_shows_counter(page->run, i))
			continue;
		struct target target = page_with_counter(page, rescoped(page), i);
		if (!link_exists(page, &target))
			target = target_to(&target, HOME_PAGE, NULL);
		const char *name = page->run->counters.items[i].counter.name;
		html_printf(page->out, "<a title=\"%s\"", counter_help(name));
		link_href(page, target);
		if (i == page->scope.counter)
			html_printf(page->out, " aria-current=\"page\"");
		html_printf(page->out, ">%s</a>", name);
	}
	html_printf(page->out, "</nav>\n");
}

/* A filter gets the title that its value has on the page that splits by that facet. */
static const char *filter_title(const struct page *page, enum facet facet)
{
	const char *value = page->scope.values[facet];
	for (uint32_t i = 0; i < page->run->labels.count; i++) {
		const struct label *label = &page->run->labels.items[i];
		if (strcmp(label->values[facet], value) == 0 && label->titles[facet] != label->values[facet])
			return label->titles[facet];
	}
	return page_format(page, "%s %s", facet_nouns[facet], value);
}

static void write_filters(const struct page *page)
{
	for (enum facet facet = 0; facet < FACETS; facet++) {
		if (!page->scope.values[facet])
			continue;
		html_printf(page->out, "<a class=\"filter\" title=\"Remove this filter\"");
		link_href(page, target_with(rescoped(page), PARAMETER_FACETS + facet, NULL));
		html_printf(page->out, ">Only %s</a>", filter_title(page, facet));
	}
	if (!scope_has_range(&page->scope))
		return;
	html_printf(page->out, "<a class=\"filter\" id=\"whole-run\" title=\"Show the whole run\"");
	link_href(page, for_whole_run(page));
	html_printf(page->out, ">Only %s</a>", range_words(page->run, &page->scope, page->strings));
}

static void write_totals(const struct page *page)
{
	const struct view *view = page->view;
	const char *meaning = page->slice->is_growth ? "Growth" : counter_help(view->counter.name);
	layout_fact(page,
		    *meaning                               ? meaning
		    : view->counter.combine == COMBINE_MAX ? "Largest"
							   : "Total",
		    format_amount(&view->counter, page->slice->total[SIDE_RUN].value).text);
	if (view->counter.error > 0)
		layout_fact(page, "Right to within",
			    format_in_unit(&view->counter, view->counter.error).text);
	if (view->has_baseline)
		html_printf(page->out, "<div><dt>Since %s</dt><dd class=\"change %s\">%s</dd></div>",
			    path_base(database_name(store_run(page->store, SIDE_BASELINE)->db)),
			    format_trend(view, page->slice->total),
			    format_change(view, page->slice->total).text);
	if (!page->slice->is_flat)
		layout_fact(page, cells_have_calls(page->slice) ? "Calls" : "Samples",
			    format_count(page->slice->total[SIDE_RUN].calls).text);
	if (cells_have_calls(page->slice) && view->counter.method == METHOD_SAMPLED)
		layout_fact(page, "Values", "estimated from samples");
	layout_fact(page, "Functions", format_count(page->slice->graph.shown.count).text);
}

/* The page of the heap and the timeline say what the peak was made of. */
static void write_resident_peak(const struct page *page)
{
	const struct resident_parts *peak = resident_highest(page->run, &page->scope);
	if (peak && !scope_has_range(&page->scope))
		layout_fact(page,
			    page->run->processes.count > 1 ? "Largest resident size" : "Peak resident size",
			    format_bytes(peak->peak).text);
}

static void write_run(const struct page *page)
{
	const struct process *processes = page->run->processes.items;
	const uint32_t count = page->run->processes.count;
	int64_t duration_ns = 0;
	for (uint32_t i = 0; i < count; i++)
		duration_ns = combined(COMBINE_MAX, duration_ns, processes[i].duration_ns);
	if (count > 1)
		layout_fact(page, "Processes", format_count(count).text);
	if (duration_ns > 0)
		layout_fact(page, "Ran for",
			    format_in_unit(&(struct counter){ .unit = UNIT_NANOSECONDS }, duration_ns).text);
	write_resident_peak(page);
	if (count && processes->command)
		html_printf(page->out,
			    "<div class=\"command\"><dt>Command</dt><dd title=\"%s\">%s</dd></div>",
			    processes->command,
			    path_base(page_format(page, "%.*s", (int)strcspn(processes->command, " "),
						  processes->command)));
}

static void write_note(const struct page *page, const char *prefix, const char *text)
{
	html_printf(page->out, "<p class=\"note\">%s%s</p>\n", prefix, text);
}

/* Whether the note is about the -b, -D or --value peak of ipp-analyse. Those options change only igprof's
 * tables, and not the call tree. */
static bool is_about_report(const char *note)
{
	return string_starts(note, "Values are changes from the baseline") ||
	       string_starts(note, "Each percentage is of its own value") ||
	       string_starts(note, "In the baseline: ") ||
	       string_starts(note, "These are each stack's own peaks");
}

/* The counters of one mode start alike, as MEM_TOTAL and MEM_PEAK do, and its pages show several of them. */
static bool is_kin(const char *name, const char *other)
{
	const size_t length = strcspn(name, "_");
	return length == strcspn(other, "_") && strncmp(name, other, length) == 0;
}

static bool has_note(const struct run *run, const char *text)
{
	for (uint32_t i = 0; i < run->notes.count; i++)
		if (strcmp(run->notes.items[i], text) == 0)
			return true;
	return false;
}

/* Whether the note names counters, and none that bears on the page. Of notes that differ only in the counter
 * that they start with, the page's own will do. */
static bool is_for_another_counter(const struct page *page, const struct run *run, const char *note,
				   const char *own)
{
	bool names_other = false;
	if (string_starts(note, "MEM_* "))
		return !string_starts(own, "MEM_");
	for (uint32_t i = 0; !strstr(note, own) && i < run->counters.count; i++) {
		const char *name = run->counters.items[i].counter.name;
		if (!strstr(note, name))
			continue;
		if (is_kin(name, own))
			return string_starts(note, name) &&
			       has_note(run, page_format(page, "%s%s", own, note + strlen(name)));
		names_other = true;
	}
	return names_other;
}

static bool is_for_another_page(const struct page *page, const struct run *run, const char *note)
{
	return (string_starts(note, "There is no source text") && !page_has_trait(page, PAGE_SHOWS_LINES)) ||
	       (string_starts(note, PATH_GROUPS_NOTE_START) && !page_has_trait(page, PAGE_SHOWS_PATHS) &&
		!page->scope.values[FACET_PATH]) ||
	       (!page_has_trait(page, PAGE_SHOWS_ALL_COUNTERS) &&
		is_for_another_counter(page, run, note, page->view->counter.name) &&
		(!page->type || !page->type->counter ||
		 is_for_another_counter(page, run, note, page->type->counter)));
}

/* Whether the note states the overhead in the page's counter. A database made with -nf has no such note, and
 * one made for another counter may lack it. */
static bool states_overhead(const struct page *page, const char *note)
{
	return string_starts(note, page_format(page, "%s leaves out the ", page->view->counter.name));
}

static void write_growth_note(const struct page *page)
{
	const struct counter *counter = &page->view->counter;
	write_note(
		page, counter->name,
		page_format(
			page,
			" in a range is growth, which is negative where more was released. Stacks gained %s "
			"and gave back %s, and percentages are of the %s.",
			format_amount(counter, page->slice->gains).text,
			format_amount(counter, page->slice->falls).text,
			page->slice->gains ? "former" : "latter"));
}

static void write_range_notes(const struct page *page)
{
	const struct run *baseline = store_run(page->store, SIDE_BASELINE);
	const struct run_counter *own = &page->run->counters.items[page->scope.counter];
	const char *error = time_error_sentence(
		&own->counter, own->time_error,
		slice_node_width(page->slice, 0) * (double)page->view->counter.period, page->strings);
	if (error)
		write_note(page, "", error);
	if (page->view->has_baseline)
		write_note(page, "In the baseline, the range is ",
			   page_format(page, "%s.", range_words(baseline, &page->scope, page->strings)));
}

static void write_notes(const struct page *page)
{
	const struct run *baseline = store_run(page->store, SIDE_BASELINE);
	const bool shows_report = !page->slice->stacks && !page->slice->is_flat;
	const bool has_range = scope_has_range(&page->scope);
	bool differs = false, has_stated_overhead = false;
	html_printf(page->out, "<aside class=\"notes\" aria-label=\"Notes on this profile\">");
	if (page->slice->is_growth)
		write_growth_note(page);
	if (has_range)
		write_range_notes(page);
	if (page->slice->caveat)
		write_note(page, "", page->slice->caveat);
	if (page->view->has_baseline && baseline->summed_runs != page->run->summed_runs)
		write_note(
			page, "",
			page_format(
				page,
				"The changes compare sums of different numbers of runs: %u in the baseline, "
				"and %u "
				"here. Give both sides as many, or use ipp-analyse -b, which scales repeats.",
				baseline->summed_runs, page->run->summed_runs));
	if (page->slice->is_flat)
		write_note(page, "", store_why_no_tree(page->store, &page->scope));
	if (page->slice->graph.is_relative)
		write_note(page, "",
			   "This is a comparison. Each percentage is the change against that function's or "
			   "call's own baseline, except in the list by self cost, where it is a share of the "
			   "total.");
	for (uint32_t i = 0; i < page->run->notes.count; i++) {
		if (is_for_another_page(page, page->run, page->run->notes.items[i]) ||
		    job_news_replaces(page, page->run->notes.items[i]))
			continue;
		/* A range has an overhead of its own, which is stated below. */
		if (has_range && states_overhead(page, page->run->notes.items[i]))
			continue;
		has_stated_overhead |= states_overhead(page, page->run->notes.items[i]);
		if (shows_report || !is_about_report(page->run->notes.items[i]))
			write_note(page, has_range ? "In the whole run: " : "", page->run->notes.items[i]);
		else
			differs = true;
	}
	if (page->slice->overhead.value && !has_stated_overhead)
		write_note(
			page, "",
			page_format(page, "This page leaves out the %s that ipp itself took.",
				    format_amount(&page->view->counter, page->slice->overhead.value).text));
	if (differs)
		write_note(
			page, "",
			"This page shows the run as it was recorded, without the baseline or the peaks that "
			"ipp-analyse was asked for.");
	for (uint32_t i = 0; page->view->has_baseline && i < baseline->notes.count; i++)
		if (!is_for_another_page(page, baseline, baseline->notes.items[i]))
			write_note(page, "In the baseline: ", baseline->notes.items[i]);
	html_printf(page->out, "</aside>\n");
}

void summary_write_top(const struct page *page)
{
	html_printf(page->out, "<div class=\"summary\">");
	write_counters(page);
	write_filters(page);
	html_printf(page->out, "<dl class=\"facts\">");
	if (page->slice)
		write_totals(page);
	write_run(page);
	html_printf(page->out, "</dl></div>\n");
	job_news_write(page);
	if (page->slice)
		write_notes(page);
}
