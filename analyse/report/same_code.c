#include "analyse/report/same_code.h"

#include "analyse/report/style.h"

/* A function is large if its cumulative cost is at least the total divided by LARGE_PART. */
enum { LARGE_PART = 100, NAME_WIDTH = 80 };

static void note_alias(const struct report *report, const struct function *function)
{
	struct strings *strings = report->profile->strings;

	if (!function->alias)
		return;
	const char *name =
		style_name(report, demangle(function->symbol, NAMES_READABLE, strings), NAME_WIDTH);
	const char *other =
		style_name(report, demangle(function->alias, NAMES_READABLE, strings), NAME_WIDTH);
	notes_add(report->notes, "%s has the same code as %s, so its cost may be that of either.", name,
		  other == name ? "a namesake, which --full-names shows" : other);
}

void same_code_note(const struct report *report, const struct function *function)
{
	if (function->program)
		notes_add(report->notes, "MAIN__ is the Fortran program %s.",
			  style_name(report, function->program, NAME_WIDTH));
	note_alias(report, function);
}

static bool is_large(const struct graph *graph, uint32_t function)
{
	int64_t size = cost_size(graph->rows[function].total);

	return size > 0 && size > (cost_size(graph->rows[0].total) - 1) / LARGE_PART;
}

void same_code_note_row(const struct report *report, const struct graph *graph, uint32_t function,
			uint32_t position)
{
	if (position < SAME_CODE_FIRST_ROWS || is_large(graph, function))
		same_code_note(report, graph->rows[function].function);
}

void same_code_note_stack(const struct report *report, uint32_t node)
{
	for (; node; node = report->view->tree.nodes.items[node].parent)
		same_code_note(report, view_node_function(report->view, node));
}

/* A whole profile is read without this program, so its notes also name Fortran's main program. */
static void note_large_in(const struct report *report, const struct view *view, bool is_whole)
{
	struct graph graph;

	graph_sum(&graph, view);
	for (uint32_t i = 0; i < graph.shown.count; i++)
		if (is_large(&graph, graph.shown.items[i]))
			(is_whole ? same_code_note : note_alias)(report,
								 graph.rows[graph.shown.items[i]].function);
	graph_free(&graph);
}

static bool has_other_names(const struct view *view)
{
	for (uint32_t i = 0; i < view->functions.count; i++)
		if (view->functions.items[i].alias || view->functions.items[i].program)
			return true;
	return false;
}

int same_code_note_large(const struct report *report, bool every_counter, struct error *err)
{
	struct view_spec spec = *report->spec;
	int rc = 0;

	if (!has_other_names(report->view))
		return 0;
	note_large_in(report, report->view, every_counter);
	spec.baseline = NULL;
	spec.style = NAMES_MANGLED;
	for (uint32_t i = 0; every_counter && rc == 0 && i < spec.run->columns.count; i++) {
		const struct counter *counter = &spec.run->columns.items[i].counter;
		struct view view;

		/* Maxima are no shares of a total, so most functions would be large in them. */
		if (counter->name == report->view->counter.name || counter->combine == COMBINE_MAX)
			continue;
		spec.counter = counter->name;
		rc = view_from_spec(&spec, &view, err);
		if (rc == 0)
			note_large_in(report, &view, true);
		view_free(&view);
	}
	return rc;
}
