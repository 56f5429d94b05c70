/* stacks.c - whole stacks, the largest first: --top and --leaks. */

#include "analyse/driver/format.h"
#include "analyse/model/noise.h"

/* Writes the stack, innermost frame first. `with_places` adds each frame's line or object. */
static void put_stack(const struct view *view, uint32_t node, bool with_root, bool with_places, FILE *out)
{
	for (uint32_t number = 0; node || with_root || !number; number++) {
		const struct function *function = view_node_function(view, node);

		fprintf(out, "#%u ", number);
		text_put(function->name, out);
		if (with_places && function->file != view->functions.items[0].file) {
			fputs(function->source ? " at " : " in ", out);
			text_put(function->source ?: function->file, out);
			if (function->source)
				fprintf(out, ":%u", function->line);
		}
		fputc('\n', out);
		if (!node)
			break;
		node = view->tree.nodes.items[node].parent;
	}
	fputc('\n', out);
}

static int compare_changes(const void *left, const void *right, void *view)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(llabs(view_self_value(view, b)), llabs(view_self_value(view, a)))
		       ?: COMPARE(view_self_value(view, b), view_self_value(view, a))
		       ?: view_compare_names(left, right, view) ?: COMPARE(a, b);
}

static int top_write(const struct report *report, struct output *out, struct error *err)
{
	const struct view *view = report->view;
	uint32_t *nodes, count = view_largest_nodes(view, &nodes);
	bool is_signed = view->has_baseline && !report->options->igprof;

	(void)err;
	if (is_signed)
		sort(nodes, count, sizeof(*nodes), compare_changes, view);
	report_notes(report, "\n", out->stream);
	for (uint32_t i = 0; i < count && i < report->options->count; i++) {
		struct node_costs own = view_self_costs(view, nodes[i]);
		int64_t value = cost_change(own.sides).value;

		if (value < 0 && !is_signed)
			break;
		fprintf(out->stream, "## Entry %u (%s%s%s%s)\n", i + 1, is_signed && value > 0 ? "+" : "",
			report_value(report, value).text, report_unit(&view->counter),
			is_signed && noise_judge(view, own.sides) == CHANGE_NOISE ? ", within noise" : "");
		put_stack(view, nodes[i], true, false, out->stream);
	}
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
	.check_options = check_top_options,
};

static void put_held(const struct report *report, struct cost held, FILE *out)
{
	const struct counter *counter = &report->view->counter;

	fprintf(out, "%s%s", report_value(report, held.value).text, report_unit(counter));
	if (counter->unit == UNIT_BYTES)
		fprintf(out, " in %s block%s", text_thousands(held.calls).text, held.calls == 1 ? "" : "s");
}

static struct cost held_by(const struct view *view, uint32_t node)
{
	return cost_change(view_self_costs(view, node).sides);
}

static int leaks_write(const struct report *report, struct output *out, struct error *err)
{
	static const char *const titles[] = { [VERDICT_LEAK] = "Leaked",
					      [VERDICT_RUNTIME] = "Kept by the runtimes",
					      [VERDICT_SUPPRESSED] = "Suppressed" };
	const struct view *view = report->view;
	enum verdict *verdicts = leaks_judge(view, &report->options->suppressions);
	uint32_t *nodes, count = view_largest_nodes(view, &nodes), leaks = 0;
	struct cost sums[VERDICTS] = { 0 };

	(void)err;
	for (uint32_t i = 0; i < count && view_self_value(view, nodes[i]) > 0; i++) {
		enum verdict verdict = verdicts[nodes[i]];

		if (verdict == VERDICT_RUNTIME && report->options->no_filter)
			verdict = VERDICT_LEAK;
		cost_add(&sums[verdict], held_by(view, nodes[i]), COMBINE_SUM);
		if (verdict == VERDICT_LEAK)
			nodes[leaks++] = nodes[i];
	}
	for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
		if (verdict == VERDICT_LEAK || sums[verdict].value) {
			fprintf(out->stream, "%s: ", titles[verdict]);
			put_held(report, sums[verdict], out->stream);
			fputs(verdict == VERDICT_RUNTIME ? " (-nf lists them)\n" : "\n", out->stream);
		}
	report_notes(report, "", out->stream);
	fputc('\n', out->stream);
	for (uint32_t i = 0; i < leaks; i++) {
		fprintf(out->stream, "## Leak %u (", i + 1);
		put_held(report, held_by(view, nodes[i]), out->stream);
		fputs(")\n", out->stream);
		put_stack(view, nodes[i], false, true, out->stream);
	}
	free(nodes);
	free(verdicts);
	return 0;
}

static int check_leaks_options(const struct request *request, struct error *err)
{
	if (merge_rules_exist(&request->merge) || request->use_peak)
		return error_set(err, "--leaks lists stacks as they were at the end, so it takes no merge "
				      "rule and no --value peak");
	return 0;
}

const struct format leaks_format = {
	.option = { "--leaks", .help = "stacks that still held memory at exit" },
	.write = leaks_write,
	.data = DATA_LIVE_COUNTER,
	.view = VIEW_LINES,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.check_options = check_leaks_options,
};
