/* threshold_check.c - --fail-above: decides whether a run costs too much more than its baseline. Where a side
 * holds repeats, their mean counts. Amounts in this file are in the counter's unit, not in periods. */
#include "analyse/driver/comparison.h"

#include <math.h>

#include "analyse/base/labels.h"
#include "analyse/report/style.h"

enum { MOST_FUNCTIONS_NAMED = 5, NAME_WIDTH = 120 };

struct gate {
	const struct comparison *comparison;
	struct view_spec spec;
	const struct report_options *options;
	bool is_of_leaks; /* only what --leaks lists is counted */
	struct view view; /* of both sides */
	struct noise_series series[SIDES];
};

struct growth {
	double amount;
	bool is_noise;
	const struct function *function;
};

static struct number_text gate_amount(const struct gate *gate, double amount)
{
	return amount_text(gate->view.counter.unit, amount);
}

static int make_view(const struct gate *gate, const struct view_spec *spec, struct view *view,
		     struct error *err)
{
	if (view_from_spec(spec, view, err) < 0)
		return -1;
	if (gate->is_of_leaks)
		leaks_keep(view, &gate->options->suppressions, gate->options->no_filter, NULL);
	return 0;
}

/* Sets the total of each repeat. Returns false if some cost belongs to no process, as in a sum of ranks. */
static bool total_by_run(const struct view *view, const struct view_spec *spec, const struct runs *runs,
			 double *totals)
{
	const struct profile *profile = spec->run;
	const struct column *column = profile_find_column(profile, spec->counter);

	for (uint32_t i = 0; i < column->amounts.count; i++) {
		struct place place = profile->places.items[i];
		struct amount amount = column->amounts.items[i];
		double value = (double)(spec->options.use_peak ? amount.peak : amount.value);
		uint32_t node = view->mapped_nodes.items[place.node];
		int64_t process = profile->labels.items[place.labels].process;

		if (value <= 0 || node == NO_INDEX || !view_self(view, SIDE_RUN, node).value)
			continue;
		if (process == ABSENT)
			return false;
		double *total = &totals[runs->of_process[process]];
		*total = column->counter.combine == COMBINE_SUM ? *total + value : fmax(*total, value);
	}
	return true;
}

static int measure_repeats(struct gate *gate, enum side side, struct error *err)
{
	const struct runs *runs = &gate->comparison->sides[side].runs;
	struct view_spec alone = gate->spec;
	struct view view;
	double *totals = allocate(runs->list.count, sizeof(*totals));

	alone.run = side == SIDE_RUN ? gate->spec.run : gate->spec.baseline;
	alone.baseline = NULL;
	alone.options.maps_nodes = true;
	int rc = make_view(gate, &alone, &view, err);
	if (rc == 0 && total_by_run(&view, &alone, runs, totals))
		noise_series_measure(&gate->series[side], totals);
	view_free(&view);
	free(totals);
	return rc;
}

/* Returns one repeat's part of a value of the view. */
static double per_repeat(const struct gate *gate, enum side side, int64_t value)
{
	const struct counter *counter = &gate->view.counter;

	return (double)value * (double)counter->period /
	       (counter->combine == COMBINE_SUM ? comparison_repeats(gate->comparison, side) : 1);
}

static struct noise_series series_of(const struct gate *gate, enum side side, int64_t value)
{
	return (struct noise_series){ .count = comparison_repeats(gate->comparison, side),
				      .mean = per_repeat(gate, side, value),
				      .sample_weight = gate->view.sample_weights[side] *
						       (double)gate->view.counter.period };
}

static int compare_growths(const void *left, const void *right, void *unused)
{
	const struct growth *a = left, *b = right;

	(void)unused;
	return COMPARE(b->amount, a->amount) ?: string_compare(a->function->name, b->function->name);
}

static void append_largest_growths(const struct gate *gate, const struct graph *graph, struct error *err)
{
	ARRAY(struct growth) grown = { 0 };

	for (uint32_t i = 0; i < gate->view.functions.count; i++) {
		const struct graph_row *row = &graph->rows[i];
		struct noise_series sides[SIDES];

		for (enum side side = 0; side < SIDES; side++)
			sides[side] = series_of(gate, side, row->self[side].value);
		double amount = sides[SIDE_RUN].mean - sides[SIDE_BASELINE].mean;
		if (amount > 0)
			*array_push(&grown) =
				(struct growth){ amount, amount <= noise_of_sampling(sides), row->function };
	}
	array_sort(&grown, compare_growths, NULL);
	struct name_label labels[MOST_FUNCTIONS_NAMED];
	uint32_t count = grown.count < MOST_FUNCTIONS_NAMED ? grown.count : MOST_FUNCTIONS_NAMED;
	for (uint32_t i = 0; i < count; i++)
		labels[i] = (struct name_label){ grown.items[i].function->name,
						 .file = grown.items[i].function->file };
	labels_shorten(labels, count, NAME_WIDTH, gate->view.strings);
	for (uint32_t i = 0; i < count; i++)
		if (!i || !grown.items[i].is_noise)
			error_append(err, "%s %s +%s%s", i ? ";" : ". Most of all:", labels[i].text,
				     gate_amount(gate, grown.items[i].amount).text,
				     grown.items[i].is_noise ? " (within noise)" : "");
	array_free(&grown);
}

/* Returns "1.20s" or "1.20s (the mean of 3 runs, from 1.15s to 1.27s)". */
static const char *describe_side(const struct gate *gate, enum side side)
{
	const struct noise_series *series = &gate->series[side];
	struct strings *strings = gate->view.strings;
	const char *range = series->is_measured ? strings_format(strings, ", from %s to %s",
								 gate_amount(gate, series->min).text,
								 gate_amount(gate, series->max).text)
						: "";

	return strings_format(
		strings, "%s%s", gate_amount(gate, series->mean).text,
		series->count > 1 ? strings_format(strings, " (the mean of %u runs%s)", series->count, range)
				  : "");
}

/* Tests that read their work from standard input have one command line too. If both sides have as many runs,
 * and one of the baseline's costs over twice as much as another, they are taken for such parts, and have no
 * spread. */
static double noise_of_runs(const struct noise_series *series)
{
	const struct noise_series *before = &series[SIDE_BASELINE];

	return before->count == series[SIDE_RUN].count && before->is_measured && before->max > 2 * before->min
		       ? 0
		       : noise_of_repeats(series);
}

static void note_pass(const struct gate *gate, double percent, struct notes *notes)
{
	const struct noise_series *series = gate->series;
	double of_sampling = noise_of_sampling(series), of_repeats = noise_of_runs(series);
	double margin = fmax(of_sampling, of_repeats);

	if (series[SIDE_RUN].count > 1 || series[SIDE_BASELINE].count > 1)
		notes_add(notes, "--fail-above compares %s in the baseline with %s.",
			  describe_side(gate, SIDE_BASELINE), describe_side(gate, SIDE_RUN));
	if (100 * margin > percent * series[SIDE_BASELINE].mean)
		notes_add(notes,
			  "%s for --fail-above %g: a growth of up to %s is within noise, and passes.%s",
			  of_repeats > of_sampling ? "The runs vary too much" : "There are too few samples",
			  percent, gate_amount(gate, margin).text,
			  of_repeats > of_sampling ? " More runs would narrow that." : "");
}

static int judge(const struct gate *gate, const struct graph *graph, struct notes *notes, struct error *err)
{
	const struct noise_series *series = gate->series;
	double percent = gate->comparison->request->fail_above.percent;
	double before = series[SIDE_BASELINE].mean, growth = series[SIDE_RUN].mean - before;

	if (100 * growth <= percent * before ||
	    growth <= fmax(noise_of_sampling(series), noise_of_runs(series))) {
		note_pass(gate, percent, notes);
		return 0;
	}
	error_set(err, "%s%s grew from %s to %s, ", gate->is_of_leaks ? "the leaked part of " : "",
		  gate->view.counter.name, describe_side(gate, SIDE_BASELINE), describe_side(gate, SIDE_RUN));
	if (before > 0)
		error_append(err, "by %.1f%%, ", 100 * growth / before);
	error_append(err, "which is above %g%%", percent);
	append_largest_growths(gate, graph, err);
	return 1;
}

static int measure_and_judge(struct gate *gate, const struct graph *graph, struct notes *notes,
			     struct error *err)
{
	const struct cost *total = graph->rows[0].total;
	const struct view_spec *spec = &gate->spec;
	/* To have no leaks is a result, as long as the filters have left anything. */
	bool has_no_leaks = gate->is_of_leaks && (!selection_exists(&gate->comparison->request->selection) ||
						  profile_find_column(spec->run, spec->counter)->total.value);

	if (gate->view.lift.value)
		return error_set(
			err,
			"--fail-above has no total to compare: some stacks gave back %s in this range. Leave "
			"out --from, or compare a counter that cannot fall",
			gate->view.counter.name);
	if (!total[SIDE_RUN].value && !total[SIDE_BASELINE].value && !has_no_leaks)
		return error_set(err, "--fail-above has nothing to compare: %s is 0 in both runs",
				 gate->view.counter.name);
	for (enum side side = 0; side < SIDES; side++) {
		struct noise_series *series = &gate->series[side];

		*series = series_of(gate, side, total[side].value);
		if (series->count > 1 && measure_repeats(gate, side, err) < 0)
			return -1;
		if (series->count > 1 && !series->is_measured)
			notes_add(
				notes,
				"The runs of %s were summed by --merge, so --fail-above does not know their "
				"spread; that needs the original dumps.",
				side == SIDE_RUN ? "the inputs" : "the baseline");
	}
	return judge(gate, graph, notes, err);
}

int threshold_check(const struct comparison *comparison, const struct view_spec *spec,
		    const struct report_options *options, struct notes *notes, struct error *err)
{
	struct gate gate = { comparison, *spec, options,
			     .is_of_leaks = comparison->request->format->data == DATA_LIVE_COUNTER };
	struct graph graph;

	gate.spec.options.keys.count = 0;
	/* Suppressions may name source files, which only a view by line has. */
	gate.spec.options.by_line = gate.is_of_leaks;
	int rc = make_view(&gate, &gate.spec, &gate.view, err);
	if (rc == 0) {
		if (gate.is_of_leaks)
			leaks_regroup(&gate.view, &(struct keys){ { KEY_FUNCTION }, 1 });
		graph_build(&graph, &gate.view, false);
		rc = measure_and_judge(&gate, &graph, notes, err);
		graph_free(&graph);
	}
	view_free(&gate.view);
	return rc;
}
