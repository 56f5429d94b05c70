/* threshold_check.c - --fail-above: decides whether a run costs too much more than its baseline. */
#include "analyse/driver/analysis.h"

#include "analyse/base/names.h"
#include "analyse/report/style.h"

enum { MOST_FUNCTIONS_NAMED = 5, NAME_WIDTH = 120 };

static void append_largest_growths(const struct view *view, const struct graph *graph, struct error *err)
{
	ARRAY(uint32_t) grown = { 0 };

	for (uint32_t i = 0; i < view->functions.count; i++)
		if (cost_change(graph->rows[i].self).value > 0)
			*array_push(&grown) = i;
	array_sort(&grown, graph_compare_selves, graph->rows);
	for (uint32_t i = 0; i < grown.count && i < MOST_FUNCTIONS_NAMED; i++) {
		const struct graph_row *row = &graph->rows[grown.items[i]];
		bool is_noise = noise_judge(view, row->self) == CHANGE_NOISE;

		if (!i || !is_noise)
			error_append(err, "%s %s %s%s", i ? ";" : ". Most of all:",
				     name_shorten(row->function->name, NAME_WIDTH, view->strings),
				     style_change(view, cost_change(row->self).value).text,
				     is_noise ? " (within noise)" : "");
	}
	array_free(&grown);
}

static int compare_totals(const struct view *view, const struct graph *graph, double percent,
			  struct notes *notes, struct error *err)
{
	const struct cost *total = graph->rows[0].total;
	double before = (double)total[SIDE_BASELINE].value, growth = (double)cost_change(total).value;
	double margin = noise_margin(view, total);

	if (!total[SIDE_RUN].value && !total[SIDE_BASELINE].value)
		return error_set(err, "--fail-above has nothing to compare: %s is 0 in both runs",
				 view->counter.name);
	if (100 * growth <= percent * before || growth <= margin) {
		if (100 * margin > percent * before)
			notes_add(
				notes,
				"There are too few samples for --fail-above %g: a growth of up to %s is "
				"within noise, and passes.",
				percent,
				style_amount(view->counter.unit, margin * (double)view->counter.period).text);
		return 0;
	}
	error_set(err, "%s grew from %s to %s, ", view->counter.name,
		  style_value(view, total[SIDE_BASELINE].value).text,
		  style_value(view, total[SIDE_RUN].value).text);
	if (before > 0)
		error_append(err, "by %.1f%%, ", 100 * growth / before);
	error_append(err, "which is above %g%%", percent);
	append_largest_growths(view, graph, err);
	return 1;
}

int threshold_check(const struct view_spec *spec, double percent, struct notes *notes, struct error *err)
{
	struct view_spec by_function = *spec;
	struct view view;
	struct graph graph;

	by_function.options.keys.count = 0;
	by_function.options.by_line = false;
	int rc = view_from_spec(&by_function, &view, err);
	if (rc == 0) {
		graph_build(&graph, &view, false);
		rc = compare_totals(&view, &graph, percent, notes, err);
		graph_free(&graph);
	}
	view_free(&view);
	return rc;
}
