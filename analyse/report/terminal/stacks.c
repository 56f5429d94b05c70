/* stacks.c - --top: whole stacks, the largest first. */

#include "analyse/driver/format.h"
#include "analyse/model/noise.h"
#include "analyse/report/same_code.h"
#include "analyse/report/terminal/stack_text.h"

static int compare_changes(const void *left, const void *right, void *view)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(llabs(view_self_value(view, b)), llabs(view_self_value(view, a)))
		       ?: COMPARE(view_self_value(view, b), view_self_value(view, a))
		       ?: view_compare_names(left, right, view) ?: COMPARE(a, b);
}

static void put_entries(const struct report *report, const uint32_t *nodes, uint32_t count, bool is_signed,
			FILE *out)
{
	const struct view *view = report->view;

	report_notes(report, "\n", out);
	for (uint32_t i = 0; i < count; i++) {
		struct node_costs own = view_self_costs(view, nodes[i]);
		int64_t value = cost_change(own.sides).value;

		if (value < 0 && !is_signed)
			break;
		fprintf(out, "## Entry %u (%s%s%s%s)\n", i + 1, is_signed && value > 0 ? "+" : "",
			report_value(report, value).text, report_unit(&view->counter),
			is_signed && noise_judge(view, own.sides) == CHANGE_NOISE ? ", within noise" : "");
		stack_text_put(view, nodes[i], NULL, true, false, out);
		fputc('\n', out);
	}
}

static void put_csv(const struct report *report, const uint32_t *nodes, uint32_t count, FILE *out)
{
	const struct view *view = report->view;
	uint32_t *outermost = stack_text_outermost_nodes(view);
	int64_t *totals = view_side_totals(view, SIDE_RUN);
	struct csv csv = { .out = out };

	for (uint32_t i = 0; i <= count; i++) {
		uint32_t node = i ? nodes[i - 1] : 0; /* the root gives the header */

		stack_text_put_keys(&csv, report, node, outermost[node]);
		csv_cost(&csv, "self", report, view_self_costs(view, node).sides, totals[0]);
		stack_text_put_csv(&csv, view, node, NULL, false);
		csv_end_row(&csv);
	}
	free(totals);
	free(outermost);
}

static int top_write(const struct report *report, struct output *out, struct error *err)
{
	const struct view *view = report->view;
	uint32_t *nodes, count = view_largest_nodes(view, &nodes);
	bool is_signed = view->has_baseline && !report->options->igprof;

	(void)err;
	if (is_signed)
		sort(nodes, count, sizeof(*nodes), compare_changes, view);
	if (count > report->options->count)
		count = (uint32_t)report->options->count;
	for (uint32_t i = 0; i < count; i++)
		same_code_note_stack(report, nodes[i]);
	if (report->options->csv)
		put_csv(report, nodes, count, out->stream);
	else
		put_entries(report, nodes, count, is_signed, out->stream);
	free(nodes);
	return 0;
}

static int check_top_options(const struct request *request, struct error *err)
{
	return request->options.count ? 0 : error_set(err, "--top needs a number above 0");
}

const struct format top_format = {
	.option = { "--top", "-tn", "N", "the N stacks that cost most", option_set_number,
		    .offset = offsetof(struct request, options.count) },
	.write = top_write,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_csv = true,
	.picks_rows = true,
	.check_options = check_top_options,
};
