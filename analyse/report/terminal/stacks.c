/* stacks.c - whole stacks, the largest first: --top and --leaks. */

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

static int top_write(const struct report *report, struct output *out, struct error *err)
{
	const struct view *view = report->view;
	uint32_t *nodes, count = view_largest_nodes(view, &nodes);
	bool is_signed = view->has_baseline && !report->options->igprof;

	(void)err;
	if (is_signed)
		sort(nodes, count, sizeof(*nodes), compare_changes, view);
	for (uint32_t i = 0; i < count && i < report->options->count; i++)
		same_code_note_stack(report, nodes[i]);
	report_notes(report, "\n", out->stream);
	for (uint32_t i = 0; i < count && i < report->options->count; i++) {
		struct node_costs own = view_self_costs(view, nodes[i]);
		int64_t value = cost_change(own.sides).value;

		if (value < 0 && !is_signed)
			break;
		fprintf(out->stream, "## Entry %u (%s%s%s%s)\n", i + 1, is_signed && value > 0 ? "+" : "",
			report_value(report, value).text, report_unit(&view->counter),
			is_signed && noise_judge(view, own.sides) == CHANGE_NOISE ? ", within noise" : "");
		stack_text_put(view, nodes[i], true, false, out->stream);
		fputc('\n', out->stream);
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
	.picks_rows = true,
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

static void put_left_out(const struct report *report, uint32_t count, const char *what, FILE *out)
{
	if (report->options->limit && count > report->options->limit)
		fprintf(out, "and %u more %s%s; --limit shows them\n",
			count - (uint32_t)report->options->limit, what,
			count - report->options->limit == 1 ? "" : "s");
}

/* The leaks of the stacks that have one group and, if --by names frames, one innermost frame. */
struct leak_sum {
	const char *name; /* interned; the key */
	struct cost held;
};

static const char *sum_name(const struct report *report, uint32_t node, bool names_frames)
{
	const struct view *view = report->view;
	uint32_t outermost = node;

	while (view->tree.nodes.items[outermost].parent)
		outermost = view->tree.nodes.items[outermost].parent;
	const char *group = view_node_function(view, outermost)->name,
		   *frame = view_node_function(view, node)->name;
	if (view->has_groups && names_frames && node != outermost)
		return strings_format(view->strings, "%s, %s", group, frame);
	return view->has_groups ? group : frame;
}

static int compare_sums(const void *left, const void *right, void *unused)
{
	const struct leak_sum *a = left, *b = right;

	(void)unused;
	return COMPARE(b->held.value, a->held.value) ?: string_compare(a->name, b->name);
}

static void put_sums(const struct report *report, const uint32_t *nodes, uint32_t count, bool names_frames,
		     FILE *out)
{
	TABLE(struct leak_sum) sums = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		struct leak_sum fresh = { .name = sum_name(report, nodes[i], names_frames) };

		cost_add(&table_entry(&sums, &fresh, sizeof(fresh.name))->held,
			 held_by(report->view, nodes[i]), COMBINE_SUM);
	}
	array_sort(&sums, compare_sums, NULL);
	for (uint32_t i = 0; i < sums.count && i < (report->options->limit ?: INT64_MAX); i++) {
		put_held(report, sums.items[i].held, out);
		text_put_line(": ", sums.items[i].name, out);
	}
	put_left_out(report, sums.count, "sum", out);
	fputs(sums.count ? "\n" : "", out);
	table_free(&sums);
}

static void put_total(const struct report *report, const char *title, struct cost held, const char *end,
		      FILE *out)
{
	fprintf(out, "%s: ", title);
	put_held(report, held, out);
	fprintf(out, "%s\n", end);
}

/* The report's view holds only leaks, and `removed` has the other blocks. */
static void put_leaks(const struct report *report, const struct cost removed[VERDICTS], bool names_frames,
		      FILE *out)
{
	const struct view *view = report->view;
	uint32_t *nodes, count = view_largest_nodes(view, &nodes), leaks = 0;
	struct cost grown = { 0 }, fallen = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		struct cost held = held_by(view, nodes[i]);

		leaks += held.value > 0;
		cost_add(held.value > 0 ? &grown : &fallen, held, COMBINE_SUM);
	}
	put_total(report, "Leaked", grown, "", out);
	if (fallen.value)
		put_total(report, "No longer leaked", (struct cost){ -fallen.value, -fallen.calls }, "", out);
	if (removed[VERDICT_RUNTIME].value)
		put_total(report, "Kept by the runtimes", removed[VERDICT_RUNTIME], " (-nf lists them)", out);
	if (removed[VERDICT_SUPPRESSED].value)
		put_total(report, "Suppressed", removed[VERDICT_SUPPRESSED], "", out);
	for (uint32_t i = 0; i < leaks && i < (report->options->limit ?: SAME_CODE_FIRST_ROWS); i++)
		same_code_note_stack(report, nodes[i]);
	report_notes(report, "", out);
	fputc('\n', out);
	if (report->spec->options.keys.count)
		put_sums(report, nodes, leaks, names_frames, out);
	for (uint32_t i = 0; i < leaks && i < (report->options->limit ?: INT64_MAX); i++) {
		fprintf(out, "## Leak %u (", i + 1);
		put_held(report, held_by(view, nodes[i]), out);
		fputs(")\n", out);
		stack_text_put(view, nodes[i], false, !names_frames, out);
		fputc('\n', out);
	}
	put_left_out(report, leaks, "stack", out);
	free(nodes);
}

/* The report gets a view of its own, since leaks must be judged before --by joins any frames. */
static int leaks_write(const struct report *report, struct output *out, struct error *err)
{
	const struct keys *keys = &report->spec->options.keys;
	struct view_spec spec = *report->spec;
	struct report own = *report;
	struct cost removed[VERDICTS] = { 0 };
	struct view view;

	spec.options.keys = keys_select(keys, true);
	int rc = view_from_spec(&spec, &view, err);
	if (rc == 0) {
		leaks_keep(&view, &report->options->suppressions, report->options->no_filter, removed);
		leaks_regroup(&view, keys);
		own.view = &view;
		put_leaks(&own, removed, keys_select(keys, false).count > 0, out->stream);
	}
	view_free(&view);
	return rc;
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
	.takes_limit = true,
	.picks_rows = true,
	.check_options = check_leaks_options,
};
