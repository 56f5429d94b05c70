/* timeline.c - --timeline: the phases of a run, each with its times, its size and its functions. */
#include <math.h>

#include "analyse/driver/format.h"
#include "analyse/model/levels.h"
#include "analyse/model/resident.h"
#include "analyse/report/csv.h"
#include "analyse/report/terminal/screen.h"
#include "analyse/transform/phases.h"

enum { DEFAULT_PHASES = 12, MOST_PHASES = 100 };
enum cell { CELL_FROM, CELL_TO, CELL_VALUE, CELL_CORES, CELL_HEAP, CELL_RESIDENT, CELLS };

/* A cell is NULL in a column that the profile cannot fill. */
struct timeline_row {
	const char *cells[CELLS];
};

struct timeline {
	const struct report *report;
	const struct view *view;
	struct screen screen;
	double *busy_ns, *heap, *resident; /* by bin, or NULL */
	size_t widths[CELLS];
	struct screen_names names;
};

static double highest_level(const double *levels, struct bin_range bins)
{
	double highest = 0;

	for (uint32_t bin = bins.first; levels && bin < bins.end; bin++)
		highest = fmax(highest, levels[bin]);
	return highest;
}

static const char *highest_text(const double *levels, struct bin_range bins, struct strings *strings)
{
	double highest = highest_level(levels, bins);

	return !levels ? NULL : highest > 0 ? strings_intern(strings, resident_text(highest).text) : "-";
}

static double busy_cores(const struct timeline *timeline, struct bin_range bins)
{
	const struct time_axis *axis = &timeline->report->profile->axis;
	double busy_ns = 0, duration_ns = (double)(time_axis_edge_ns(axis, bins.end) -
						   time_axis_edge_ns(axis, bins.first));

	for (uint32_t bin = bins.first; timeline->busy_ns && bin < bins.end; bin++)
		busy_ns += timeline->busy_ns[bin];
	return busy_ns / duration_ns;
}

static struct timeline_row row_of(const struct timeline *timeline, const struct phase *phase)
{
	const struct time_axis *axis = &timeline->report->profile->axis;
	const struct bin_range bins = phase->bins;
	struct strings *strings = timeline->view->strings;
	double cores = busy_cores(timeline, bins);

	return (struct timeline_row){ {
		strings_intern(strings, time_axis_edge_text(axis, bins.first).text),
		strings_intern(strings, time_axis_edge_text(axis, bins.end).text),
		strings_format(strings, "%s%s",
			       phase->value > 0 && time_counter_may_fall(timeline->view->counter.name) ? "+"
												       : "",
			       style_value(timeline->view, phase->value).text),
		timeline->busy_ns ? strings_format(strings, "%.*f", cores < 99.95, cores) : NULL,
		highest_text(timeline->heap, bins, strings),
		highest_text(timeline->resident, bins, strings),
	} };
}

/* Returns the number of characters. */
static int put_cells(const struct timeline *timeline, const struct timeline_row *row)
{
	int used = 0;

	for (enum cell cell = 0; cell < CELLS; cell++)
		if (timeline->widths[cell])
			used += fprintf(timeline->screen.out, "%*s  ", (int)timeline->widths[cell],
					row->cells[cell]);
	return used;
}

static const struct function *function_of(const struct timeline *timeline, struct phase_function shown)
{
	return &timeline->view->functions.items[shown.function];
}

/* The first is shown however small it is. */
static bool is_shown(const struct phase *phase, uint32_t index)
{
	return phase->top[index].function && (!index || phase->top[index].share >= 0.05);
}

static void put_function(struct timeline *timeline, int used, const char *kind, struct phase_function shown)
{
	used += fprintf(timeline->screen.out, "%3.0f%% %-4s  ", 100 * shown.share, kind);
	screen_end_function(&timeline->screen, used, timeline->report, &timeline->names,
			    function_of(timeline, shown));
}

static void put_phase(struct timeline *timeline, const struct phase *phase, const struct timeline_row *row)
{
	FILE *out = timeline->screen.out;
	int indent = put_cells(timeline, row);

	if (phase->mark.function)
		put_function(timeline, indent, "cum", phase->mark);
	else if (!is_shown(phase, 0))
		fputs("nothing recorded\n", out);
	for (uint32_t i = 0; i < PHASE_TOP_FUNCTIONS && is_shown(phase, i); i++) {
		fprintf(out, "%*s", i || phase->mark.function ? indent : 0, "");
		put_function(timeline, indent, "flat", phase->top[i]);
	}
}

static void put_table(struct timeline *timeline, const struct phases *phases)
{
	const struct timeline_row titles = { { "--from", "--to",
					       style_name(timeline->report, timeline->view->counter.name, 24),
					       "cores", "heap", "resident" } };
	struct timeline_row *rows = allocate(phases->count, sizeof(*rows));

	for (uint32_t i = 0; i < phases->count; i++) {
		const struct phase *phase = &phases->items[i];

		rows[i] = row_of(timeline, phase);
		for (enum cell cell = 0; cell < CELLS; cell++)
			if (rows[i].cells[cell])
				timeline->widths[cell] =
					(size_t)fmax((double)timeline->widths[cell],
						     fmax((double)text_width(rows[i].cells[cell]),
							  (double)text_width(titles.cells[cell])));
		if (phase->mark.function)
			screen_names_add(&timeline->names, function_of(timeline, phase->mark));
		for (uint32_t k = 0; k < PHASE_TOP_FUNCTIONS && is_shown(phase, k); k++)
			screen_names_add(&timeline->names, function_of(timeline, phase->top[k]));
	}
	screen_colour(&timeline->screen, COLOUR_BOLD);
	put_cells(timeline, &titles);
	fputs("functions", timeline->screen.out);
	screen_colour(&timeline->screen, COLOUR_PLAIN);
	fputc('\n', timeline->screen.out);
	for (uint32_t i = 0; i < phases->count; i++)
		put_phase(timeline, &phases->items[i], &rows[i]);
	free(rows);
}

static void put_csv_function(struct csv *csv, const struct timeline *timeline, const char *column,
			     struct phase_function shown)
{
	csv_text(csv, column, shown.function ? function_of(timeline, shown)->name : NULL);
	csv_percent(csv, column, shown.function ? shown.share : NAN, 1);
}

static void put_csv_row(struct csv *csv, const struct timeline *timeline, const struct phase *phase)
{
	const struct time_axis *axis = &timeline->report->profile->axis;
	const struct counter *counter = &timeline->view->counter;
	const struct bin_range bins = phase->bins;

	csv_amount(csv, "from", UNIT_NANOSECONDS, time_axis_edge_ns(axis, bins.first));
	csv_amount(csv, "to", UNIT_NANOSECONDS, time_axis_edge_ns(axis, bins.end));
	csv_amount(csv, "total", counter->unit, (long double)phase->value * counter->period);
	csv_number(csv, "cores", timeline->busy_ns ? busy_cores(timeline, bins) : NAN, 3);
	csv_amount(csv, "heap", UNIT_BYTES,
		   timeline->heap ? round(highest_level(timeline->heap, bins)) : NAN);
	double resident = round(highest_level(timeline->resident, bins));
	csv_amount(csv, "resident", UNIT_BYTES, resident > 0 ? resident : NAN);
	put_csv_function(csv, timeline, "mark", phase->mark);
	for (uint32_t i = 0; i < PHASE_TOP_FUNCTIONS; i++)
		put_csv_function(csv, timeline, strings_format(timeline->view->strings, "top%u", i + 1),
				 phase->top[i]);
	csv_end_row(csv);
}

static void put_csv(const struct timeline *timeline, const struct phases *phases)
{
	struct csv csv = { .out = timeline->screen.out };

	put_csv_row(&csv, timeline, phases->items);
	for (uint32_t i = 0; i < phases->count; i++)
		put_csv_row(&csv, timeline, &phases->items[i]);
}

static void put_text(struct timeline *timeline, const struct phases *phases)
{
	const struct profile *profile = timeline->report->profile;
	FILE *out = timeline->screen.out;

	fprintf(out, "%s: %u %s, in steps of %s\n", style_programs(profile), phases->count,
		phases->count == 1 ? "stretch" : "stretches",
		amount_text(UNIT_NANOSECONDS, (double)profile->axis.width_ns).text);
	report_notes(timeline->report, "", out);
	put_table(timeline, phases);
	if (timeline->heap || timeline->resident)
		fprintf(out, "(sizes are the highest in the stretch, of %s)\n",
			profile->processes.count > 1 ? "all processes together" : "the whole process");
}

static void put_timeline(const struct report *report, const struct timed_view *timed, FILE *out)
{
	const struct profile *profile = report->profile;
	const int64_t limit = report_limit(report, DEFAULT_PHASES);
	const uint32_t most = limit < MOST_PHASES ? (uint32_t)limit : MOST_PHASES;
	struct phases phases = phases_find(timed, most);
	struct timeline timeline = { report,
				     &timed->view,
				     screen_of(out),
				     levels_busy_ns(profile),
				     levels_heap(profile),
				     .resident = levels_resident(profile) };

	if (report->options->csv)
		put_csv(&timeline, &phases);
	else
		put_text(&timeline, &phases);
	if (phases.count == most && most > 1)
		report_remark(report, out, "(there may be more than %u stretches; %s shows them)", most,
			      most < MOST_PHASES ? "--limit" : "a range");
	screen_names_free(&timeline.names);
	free(timeline.busy_ns);
	free(timeline.heap);
	free(timeline.resident);
	free(phases.items);
}

static int timeline_write(const struct report *report, struct output *out, struct error *err)
{
	struct timed_view timed;
	int rc = timed_view_init(&timed, report->spec, err);

	if (rc == 0)
		put_timeline(report, &timed, out->stream);
	timed_view_free(&timed);
	return rc;
}

const struct format timeline_format = {
	.option = { "--timeline", .help = "the run's phases, each with its cores, memory and functions" },
	.write = timeline_write,
	.data = DATA_TIMED_COUNTER,
	.view = VIEW_NONE,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.times = TIMES_ON_AXIS,
	.takes_limit = true,
	.takes_csv = true,
};
