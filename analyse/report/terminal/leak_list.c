/* leak_list.c - --leaks: the stacks that still held memory or descriptors at the end, the largest first. */
#include "analyse/driver/format.h"
#include "analyse/report/same_code.h"
#include "analyse/report/terminal/stack_text.h"

/* A recursion that leaks at each level would make the report quadratic in its depth. So a stack that is
 * deeper than this refers to an earlier one for the frames that they share. */
enum { MOST_REPEATED_FRAMES = 1000 };

/* Where the report has shown a node. Leaks count from 1, so all zeroes is nowhere. */
struct shown_frame {
	uint32_t leak, number;
};

static const char *held_text(const struct report *report, struct cost held)
{
	const struct view *view = report->view;
	const char *amount = strings_format(view->strings, "%s%s", report_value(report, held.value).text,
					    report_unit(&view->counter));

	if (view->counter.unit != UNIT_BYTES)
		return amount;
	return strings_format(view->strings, "%s in %s block%s", amount, text_thousands(held.calls).text,
			      held.calls == 1 ? "" : "s");
}

static void put_csv_held(struct csv *csv, const struct counter *counter, struct cost held)
{
	csv_amount(csv, "leaked", counter->unit, (long double)held.value * counter->period);
	if (counter->unit == UNIT_BYTES)
		csv_number(csv, "blocks", held.calls, 0);
}

static struct cost held_by(const struct view *view, uint32_t node)
{
	return cost_change(view_self_costs(view, node).sides);
}

static uint32_t count_shown(const struct report *report, uint32_t count)
{
	return report->options->limit && report->options->limit < count ? (uint32_t)report->options->limit
									: count;
}

static void put_left_out(const struct report *report, uint32_t count, const char *what, FILE *out)
{
	uint32_t left_out = count - count_shown(report, count);

	if (left_out)
		fprintf(out, "and %u more %s%s; --limit shows them\n", left_out, what,
			left_out == 1 ? "" : "s");
}

/* The leaks of the stacks that have one group and, if --by names frames, one innermost frame. */
struct leak_sum {
	const char *name; /* interned; the key */
	struct cost held;
	uint32_t node; /* of one of those stacks */
};

static const char *sum_name(const struct report *report, uint32_t node, uint32_t outermost, bool names_frames)
{
	const struct view *view = report->view;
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

static void put_csv_sum(struct csv *csv, const struct report *report, const struct leak_sum *sum,
			const uint32_t *outermost)
{
	stack_text_put_keys(csv, report, sum->node, outermost[sum->node]);
	put_csv_held(csv, &report->view->counter, sum->held);
	csv_end_row(csv);
}

static void put_sums(const struct report *report, const uint32_t *nodes, uint32_t count, bool names_frames,
		     FILE *out)
{
	TABLE(struct leak_sum) sums = { 0 };
	uint32_t *outermost = stack_text_outermost_nodes(report->view);
	struct csv csv = { .out = out };

	for (uint32_t i = 0; i < count; i++) {
		struct leak_sum fresh = { .name = sum_name(report, nodes[i], outermost[nodes[i]],
							   names_frames),
					  .node = nodes[i] };

		cost_add(&table_entry(&sums, &fresh, sizeof(fresh.name))->held,
			 held_by(report->view, nodes[i]), COMBINE_SUM);
	}
	array_sort(&sums, compare_sums, NULL);
	uint32_t shown = count_shown(report, sums.count);
	if (report->options->csv) {
		put_csv_sum(&csv, report, &(struct leak_sum){ 0 }, outermost);
		for (uint32_t i = 0; i < shown; i++)
			put_csv_sum(&csv, report, &sums.items[i], outermost);
	} else {
		for (uint32_t i = 0; i < shown; i++) {
			fputs(held_text(report, sums.items[i].held), out);
			text_put_line(": ", sums.items[i].name, out);
		}
		put_left_out(report, sums.count, "sum", out);
		fputs(sums.count ? "\n" : "", out);
	}
	free(outermost);
	table_free(&sums);
}

static void put_total(const struct report *report, const char *title, struct cost held, const char *end,
		      FILE *out)
{
	report_remark(report, out, "%s: %s%s", title, held_text(report, held), end);
}

/* Notes the frames of a leak's stack as shown, up to the first that was shown before. */
static struct stack_cut cut_deep_stack(const struct view *view, uint32_t node, uint32_t leak,
				       struct shown_frame *shown)
{
	uint32_t number = 0;

	for (; node && !shown[node].leak; node = view->tree.nodes.items[node].parent)
		shown[node] = (struct shown_frame){ leak, number++ };
	if (!node)
		return (struct stack_cut){ 0 };
	return (struct stack_cut){ node,
				   strings_format(view->strings, "(its callers are those of #%u in leak %u)",
						  shown[node].number, shown[node].leak) };
}

/* Returns, for free(), where the stack of each leak ends. */
static struct stack_cut *find_cuts(const struct view *view, const uint32_t *nodes, uint32_t count)
{
	uint32_t *depths = tree_depths(&view->tree);
	struct shown_frame *shown = allocate(view->tree.nodes.count, sizeof(*shown));
	struct stack_cut *cuts = allocate(count, sizeof(*cuts));

	for (uint32_t i = 0; i < count; i++)
		if (depths[nodes[i]] > MOST_REPEATED_FRAMES)
			cuts[i] = cut_deep_stack(view, nodes[i], i + 1, shown);
	free(shown);
	free(depths);
	return cuts;
}

static void put_csv_stacks(const struct report *report, const uint32_t *nodes, uint32_t count, FILE *out)
{
	const struct view *view = report->view;
	struct stack_cut *cuts = find_cuts(view, nodes, count);
	struct csv csv = { .out = out };

	for (uint32_t i = 0; i <= count; i++) {
		uint32_t node = i ? nodes[i - 1] : 0; /* the root gives the header */

		csv_text(&csv, "function", view_node_function(view, node)->name);
		csv_source_line(&csv, view_node_function(view, node));
		put_csv_held(&csv, &view->counter, held_by(view, node));
		stack_text_put_csv(&csv, view, node, i ? &cuts[i - 1] : NULL, true);
		csv_end_row(&csv);
	}
	free(cuts);
}

static void put_stacks(const struct report *report, const uint32_t *nodes, uint32_t count, bool names_frames,
		       FILE *out)
{
	struct stack_cut *cuts = find_cuts(report->view, nodes, count_shown(report, count));

	report_notes(report, "", out);
	fputc('\n', out);
	if (report->spec->options.keys.count)
		put_sums(report, nodes, count, names_frames, out);
	for (uint32_t i = 0; i < count_shown(report, count); i++) {
		fprintf(out, "## Leak %u (%s)\n", i + 1, held_text(report, held_by(report->view, nodes[i])));
		stack_text_put(report->view, nodes[i], &cuts[i], false, !names_frames, out);
		fputc('\n', out);
	}
	put_left_out(report, count, "stack", out);
	free(cuts);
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
	if (!report->options->csv)
		put_total(report, "Leaked", grown, "", out);
	if (fallen.value)
		put_total(report, "No longer leaked", (struct cost){ -fallen.value, -fallen.calls }, "", out);
	if (removed[VERDICT_RUNTIME].value)
		put_total(report, "Kept by the runtimes", removed[VERDICT_RUNTIME], " (-nf lists them)", out);
	if (removed[VERDICT_SUPPRESSED].value)
		put_total(report, "Suppressed", removed[VERDICT_SUPPRESSED], "", out);
	for (uint32_t i = 0; i < leaks && i < (report->options->limit ?: SAME_CODE_FIRST_ROWS); i++)
		same_code_note_stack(report, nodes[i]);
	if (!report->options->csv)
		put_stacks(report, nodes, leaks, names_frames, out);
	else if (report->spec->options.keys.count)
		put_sums(report, nodes, leaks, names_frames, out);
	else
		put_csv_stacks(report, nodes, count_shown(report, leaks), out);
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
	.takes_csv = true,
	.picks_rows = true,
	.check_options = check_leaks_options,
};
