/* Whether the job is efficient, and what to look at first. */
#include "analyse/overview/overview.h"

#include <ctype.h>
#include <math.h>

#include "navigator/data/job_profile.h"
#include "navigator/widgets/format_number.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/tabs.h"

enum { MOST_CONSTRUCTS = 20, MOST_GROUPS = 8, STRIP_WIDTH = 1000 };

#define POOR_EFFICIENCY 0.8

/* The page as it would be for the counter of the samples, whose functions it links to. */
struct overview_page {
	struct page timed;
	const struct overview *overview;
};

/* The sentences spell their amounts as the tables and the other pages do. */
static struct number_text spell(enum unit unit, double amount)
{
	return format_in_unit(&(struct counter){ .unit = unit, .period = 1 },
			      unit == UNIT_COUNT ? round(amount) : amount);
}

static struct number_text format_time(double ns)
{
	return spell(UNIT_NANOSECONDS, ns);
}

static const struct graph_row *row_of(const struct page *page, const struct function *function)
{
	return function && page->slice ? slice_find(page->slice, function->name, NULL, NULL) : NULL;
}

static void write_function(const struct page *page, const struct function *function)
{
	const struct graph_row *row = row_of(page, function);
	if (row)
		link_function(page, row, "");
	else
		html_printf(page->out, "<a class=\"function\">%s</a>", function->name);
}

static void write_link(const struct page *page, struct target target, const char *text)
{
	if (!link_exists(page, &target))
		return;
	html_printf(page->out, " ");
	link_write(page, target, text);
}

static void write_evidence(const struct overview_page *p, const struct finding *finding)
{
	const struct page *page = &p->timed;
	const struct graph_row *row = row_of(page, finding->function);
	const bool has_ranks = p->overview->balance.is_of_ranks;

	if (finding->evidence == EVIDENCE_MESSAGES)
		write_link(page, page_target(page, "traffic", NULL), "The traffic between ranks");
	if (finding->evidence == EVIDENCE_FILES)
		write_link(page, page_target(page, "files", NULL), "The files");
	if (finding->evidence == EVIDENCE_QUEUE)
		row = row_of(page, &(struct function){ .name = "[waiting for a CPU]" });
	if (row)
		write_link(page, page_target(page, FUNCTION_PAGE, row), "Its callers and callees");
	if (finding->evidence == EVIDENCE_CONSTRUCTS)
		html_printf(page->out, " <a href=\"#constructs\">The constructs</a>");
	if (finding->evidence != EVIDENCE_IMBALANCE)
		return;

	struct target target = page_target(page, has_ranks ? "imbalance" : "threads", NULL);
	if (finding->bins.end) {
		write_link(page, page_target(page, TIMELINE_PAGE, NULL), "The timeline");
		target.values[PARAMETER_SINCE] = page_format(
			page, "%s", time_axis_edge_text(&page->run->axis, finding->bins.first).text);
		target.values[PARAMETER_UNTIL] = page_format(
			page, "%s", time_axis_edge_text(&page->run->axis, finding->bins.end).text);
	}
	write_link(page, target,
		   finding->bins.end ? "The imbalance in the worst stretch"
		   : has_ranks       ? "The imbalance by function"
				     : "The threads");
}

static void write_findings(const struct overview_page *p)
{
	const struct overview *overview = p->overview;
	struct html *out = p->timed.out;

	html_printf(out, "<section class=\"wide\"><h2>Look at these first</h2>\n");
	if (overview->verdict)
		html_printf(out, "<p class=\"verdict\">%s</p>", overview->verdict);
	html_printf(out, "<ol class=\"findings\">\n");
	for (const struct finding *each = overview->findings.items;
	     each < overview->findings.items + overview->findings.count; each++) {
		html_printf(out,
			    "<li data-kind=\"%s\"><p><b>%s%s</b> <span>up to %s, %.0f%% of the "
			    "run</span></p><p>%s",
			    each->kind, page_format(&p->timed, "%c", toupper((unsigned char)*each->title)),
			    each->title + 1, format_time(each->saving).text,
			    100 * each->saving / overview->job.duration, each->text);
		write_evidence(p, each);
		html_printf(out, "</p></li>\n");
	}
	html_printf(out, "</ol></section>\n");
}

static void write_parts(const struct overview_page *p)
{
	const struct overview *overview = p->overview;
	const struct overview_figure *const end = overview->parts + overview->part_count;
	struct html *out = p->timed.out;
	double x = 0;

	html_printf(out,
		    "<section><h2>Wall time</h2>\n<svg class=\"strip\" viewBox=\"0 0 %d 1\" "
		    "preserveAspectRatio=\"none\" aria-hidden=\"true\">",
		    STRIP_WIDTH);
	for (const struct overview_figure *part = overview->parts; part < end; part++) {
		html_printf(out,
			    "<rect class=\"spent-%s\" x=\"%.1f\" width=\"%.1f\" "
			    "height=\"1\"><title>%s</title></rect>",
			    part->key, x, part->share * STRIP_WIDTH, part->name);
		x += part->share * STRIP_WIDTH;
	}
	html_printf(out, "</svg>\n<table><tbody class=\"parts\">\n");
	for (const struct overview_figure *part = overview->parts; part < end; part++)
		html_printf(out,
			    "<tr><td class=\"name\"><i class=\"spent-%s\"></i>%s</td><td>%.0f%%</td><td "
			    "class=\"remark\">%s</td></tr>\n",
			    part->key, part->name, 100 * part->share, part->remark ?: "");
	html_printf(out, "</tbody></table>\n<p class=\"remark\">%s</p></section>\n", overview->advice ?: "");
}

static void write_efficiencies(const struct overview_page *p)
{
	const struct overview *overview = p->overview;
	struct html *out = p->timed.out;

	if (!overview->efficiency_count)
		return;
	html_printf(out, "<section><h2>Efficiency</h2>\n<table><tbody class=\"efficiencies\">\n");
	for (const struct overview_figure *each = overview->efficiencies;
	     each < overview->efficiencies + overview->efficiency_count; each++)
		html_printf(out,
			    "<tr><td class=\"name\">%s</td><td class=\"share%s\">%.0f%%<meter "
			    "value=\"%.3f\"></meter></td><td class=\"remark\">%s</td></tr>\n",
			    each->name, each->share < POOR_EFFICIENCY ? " poor" : "", 100 * each->share,
			    each->share, each->remark);
	html_printf(out, "</tbody></table></section>\n");
}

static void write_functions(const struct overview_page *p)
{
	const struct overview *overview = p->overview;
	struct html *out = p->timed.out;

	if (!overview->function_count)
		return;
	html_printf(out, "<section><h2>Most computing</h2>\n<table><tbody class=\"computing\">\n");
	for (const struct culprit *each = overview->functions;
	     each < overview->functions + overview->function_count; each++) {
		const double share = each->time / overview->thread_time;
		html_printf(out,
			    "<tr><td class=\"share\">%.0f%%<meter value=\"%.3f\"></meter></td><td "
			    "class=\"name\">",
			    100 * share, share);
		write_function(&p->timed, each->caller ?: each->call ?: overview->job.view.functions.items);
		html_printf(out, "</td></tr>\n");
	}
	html_printf(out, "</tbody></table>\n<p class=\"remark\">Of the wall time. The language’s runtime "
			 "counts for its caller.</p></section>\n");
}

static void write_groups(const struct overview_page *p, const struct overview_groups *groups,
			 const char *noun)
{
	struct html *out = p->timed.out;

	if (groups->count < 2 || groups->items[0].memory <= 0)
		return;
	html_printf(out, "<table><tbody class=\"memory\">\n");
	for (const struct overview_group *each = groups->items;
	     each < array_end(groups) && each < groups->items + MOST_GROUPS; each++)
		html_printf(out,
			    "<tr><td class=\"share\">%s<meter value=\"%.3f\"></meter></td><td "
			    "class=\"name\">%s%s</td></tr>\n",
			    format_bytes(llround(fmin(each->memory, (double)PROFILE_MAX_TOTAL))).text,
			    each->memory / groups->items[0].memory,
			    each->rank == ABSENT
				    ? ""
				    : page_format(&p->timed, "rank %lld on ", (long long)each->rank),
			    each->host ?: "?");
	if (groups->count > MOST_GROUPS)
		html_printf(out, "<tr><td></td><td class=\"remark\">and %s smaller %s</td></tr>",
			    format_count(groups->count - MOST_GROUPS).text, noun);
	html_printf(out, "</tbody></table>\n");
}

static void write_memory(const struct overview_page *p)
{
	if (!p->overview->memory)
		return;
	html_printf(p->timed.out, "<section><h2>Peak memory</h2>\n<p>%s%s</p><div class=\"beside\">",
		    p->overview->memory,
		    scope_has_range(&p->timed.scope) ? " That is of the whole run." : "");
	write_groups(p, &p->overview->ranks, "ranks");
	write_groups(p, &p->overview->hosts, "hosts");
	html_printf(p->timed.out, "</div></section>\n");
}

static void write_constructs(const struct overview_page *p)
{
	const struct constructs *constructs = &p->overview->constructs;
	const struct page *page = &p->timed;

	if (!constructs->list.count)
		return;
	html_printf(page->out, "<section class=\"wide\" id=\"constructs\"><h2>OpenMP constructs, per "
			       "thread</h2>\n<table><thead><tr><th>Saving</th>"
			       "<th>Least work</th><th>Mean work</th><th>Most work</th><th>At "
			       "barriers</th><th>At locks</th><th>Threads</th>"
			       "<th>Opened</th><th class=\"name\">Construct</th></tr></thead>\n<tbody "
			       "class=\"constructs\">\n");
	for (uint32_t i = 0; i < constructs->list.count && i < MOST_CONSTRUCTS; i++) {
		const struct construct *each = &constructs->list.items[i];
		const double times[] = { each->min, each->mean, each->max, each->barrier, each->critical };

		html_printf(page->out, "<tr><td>%s%s</td>", each->is_noise ? "~" : "",
			    format_time(each->saving).text);
		for (size_t k = 0; k < LENGTH(times); k++)
			html_printf(page->out, "<td>%s</td>", format_time(times[k]).text);
		html_printf(page->out, "<td>%.0f</td><td>%s</td><td class=\"name\">", each->threads,
			    each->openings > 0 ? format_count(llround(each->openings)).text : "");
		if (each->opener) {
			write_function(page, each->opener);
			html_printf(page->out, ", in ");
		}
		write_function(page, each->function);
		if (each->source)
			html_printf(page->out, " at %s:%u", path_short(each->source), each->line);
		html_printf(page->out, "</td></tr>\n");
	}
	html_printf(page->out,
		    "</tbody></table>\n<p class=\"remark\">The saving is what a perfect balance would gain; "
		    "~ marks one that sampling alone could give.%s</p></section>\n",
		    constructs->list.count > MOST_CONSTRUCTS
			    ? page_format(page, " ipp-analyse --imbalance has the other %u.",
					  constructs->list.count - MOST_CONSTRUCTS)
			    : "");
}

static int write_overview(struct page *page, const struct overview *overview, struct error *err)
{
	const struct column *column = overview->job.samples ?: overview->job.mpi_time ?: overview->job.io_time;
	struct scope scope = { column ? run_find_counter(page->run, column->counter.name)
				      : page->scope.counter,
			       .since = page->scope.since, .until = page->scope.until };
	const struct slice *slice = column ? page_slice_in(page, &scope, true, err) : NULL;
	struct overview_page p = { *page, overview };

	if (column && !slice)
		return -1;
	p.timed.slice = slice;
	p.timed.view = slice ? &slice->view : NULL;
	p.timed.scope = scope;
	p.timed.target =
		page_with_counter(page, target_unfiltered(&page->target, page->type->name), scope.counter);
	layout_begin(page, "Overview");
	layout_lead(page, "%s: %s.%s%s", overview->program, overview->headline,
		    scope_filters(&page->scope) ? " This page is about the whole job, whatever the filters."
						: "",
		    store_run(page->store, SIDE_BASELINE) ? " It leaves out the baseline." : "");
	layout_lead_end(page);
	html_printf(page->out, "<div class=\"overview\">\n");
	write_findings(&p);
	if (overview->part_count)
		write_parts(&p);
	write_efficiencies(&p);
	write_functions(&p);
	write_memory(&p);
	write_constructs(&p);
	html_printf(page->out, "</div>\n");
	return 0;
}

static bool has_job(const struct page *page, const struct page_type *type __attribute__((unused)))
{
	return page->run->has_tree;
}

static int write_page(struct page *page, struct error *err)
{
	if (!has_job(page, NULL))
		return page_refuse(page, HTTP_NOT_FOUND, err,
				   "This database has only igprof’s tables, which say nothing about threads "
				   "and waiting.");

	const struct slice *whole =
		page_slice_in(page, &(struct scope){ .counter = page->scope.counter }, true, err);
	struct overview overview = { 0 };
	struct job_profile job = { 0 };
	int rc = whole ? job_profile_read(&job, page->run, whole->stacks, &page->scope, page->strings, err)
		       : -1;

	if (!rc) {
		const struct view_spec spec = { &job.profile,
						.counter = job.profile.columns.items[0].counter.name,
						.style = NAMES_READABLE };
		rc = overview_make(&overview, &spec, &job.rows, spell, err)
			     ?: write_overview(page, &overview, err);
	}
	overview_free(&overview);
	job_profile_free(&job);
	return rc;
}

static void write_tab(const struct page *page, const struct page_type *type)
{
	tabs_write_one(page, type, target_unfiltered(&page->target, type->name));
}

const struct page_type overview_page = { "overview",
					 write_page,
					 PAGE_SHOWS_ALL_COUNTERS | PAGE_NEEDS_NO_SLICE,
					 .tab = "Overview",
					 .has_content = has_job,
					 .write_tab = write_tab };
