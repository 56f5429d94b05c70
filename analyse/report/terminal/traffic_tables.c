#include "analyse/report/terminal/traffic_tables.h"

enum { USUAL_BARS = 10 };

int traffic_report_write(const struct report *report, enum traffic time,
			 void (*write)(const struct traffic_report *traffic), FILE *out, struct error *err)
{
	struct traffic_report traffic = { report, .screen = screen_of(out) };
	int rc = traffic_calls_open(&traffic.calls, report->spec, time, err);

	if (time == TRAFFIC_IO_TIME)
		notes_on_paths(report->notes, report->profile, "");
	if (!report->options->csv)
		notes_on_traffic(report->notes, report->profile);
	if (rc == 0) {
		struct traffic_rows total = traffic_rows_find(&traffic.calls, 0);

		traffic.total = total.all.items[0];
		table_free(&total.all);
		write(&traffic);
	}
	traffic_calls_close(&traffic.calls);
	return rc;
}

void traffic_put_rows(const struct traffic_report *traffic, unsigned keys, uint32_t usual_rows,
		      traffic_cells_fn *add_cells)
{
	struct traffic_rows rows = traffic_rows_find(&traffic->calls, keys);
	struct text_table table = { .report = traffic->report };
	const enum traffic time = traffic->calls.time;

	for (; table.rows < rows.all.count && table.rows < (traffic->report->options->limit ?: usual_rows);
	     table.rows++) {
		const struct traffic_row *row = &rows.all.items[table.rows];

		text_table_amount(&table, "time", UNIT_NANOSECONDS, row->costs[time]);
		text_table_percent(&table, "time%", (double)row->costs[time].value,
				   (double)traffic->total.costs[time].value);
		add_cells(&table, row);
	}
	text_table_put(&table, rows.all.count, &traffic->screen);
	table_free(&rows.all);
}

void traffic_put_csv(const struct traffic_report *traffic, unsigned keys, traffic_csv_fn *put_cells)
{
	struct traffic_rows rows = traffic_rows_find(&traffic->calls, keys);
	struct csv csv = { .out = traffic->screen.out };
	const enum traffic time = traffic->calls.time;

	for (uint32_t i = 0; i <= rows.all.count && i <= (traffic->report->options->limit ?: INT64_MAX);
	     i++) {
		const struct traffic_row *row = i ? &rows.all.items[i - 1] : &traffic->total;

		put_cells(&csv, traffic, row);
		csv_number(&csv, "calls", row->costs[time].calls, 0);
		csv_amount(&csv, "time", UNIT_NANOSECONDS, row->costs[time].value);
		csv_percent(&csv, "time", (double)row->costs[time].value,
			    (double)traffic->total.costs[time].value);
		csv_end_row(&csv);
	}
	table_free(&rows.all);
}

struct size_class {
	int64_t min, max; /* the key */
	struct cost costs[TRAFFICS];
};

struct histogram {
	TABLE(struct size_class) classes;
	struct cost totals[TRAFFICS];
};

/* Only the bars of a damaged dump can pass the limit. */
static struct histogram sum_bars(const struct profile *profile, const char *const titles[TRAFFICS])
{
	struct histogram histogram = { 0 };

	for (uint32_t i = 0; i < profile->size_bars.count; i++) {
		const struct size_bar *bar = &profile->size_bars.items[i];
		const enum traffic traffic = traffic_of_counter(bar->counter);
		const struct size_class key = { .min = bar->min, .max = bar->max };
		const struct cost cost = { bar->bytes, bar->count };

		if (traffic == TRAFFICS || !titles[traffic] ||
		    cost.value > PROFILE_MAX_TOTAL - histogram.totals[traffic].value ||
		    cost.calls > PROFILE_MAX_TOTAL - histogram.totals[traffic].calls)
			continue;
		cost_add(&table_entry(&histogram.classes, &key, offsetof(struct size_class, costs))
				  ->costs[traffic],
			 cost, COMBINE_SUM);
		cost_add(&histogram.totals[traffic], cost, COMBINE_SUM);
	}
	array_sort(&histogram.classes, compare_first_uint64, NULL);
	return histogram;
}

/* A bar ends just below a power of two, which is shorter to spell. */
static const char *class_text(const struct size_class *class, struct strings *strings)
{
	if (class->min == class->max)
		return strings_intern(strings, amount_text(UNIT_BYTES, (double)class->min).text);
	return strings_format(strings, "%s to under %s", amount_text(UNIT_BYTES, (double)class->min).text,
			      amount_text(UNIT_BYTES, (double)class->max + 1).text);
}

static void add_class(struct text_table *table, const struct size_class *class,
		      const struct histogram *histogram, const char *const titles[TRAFFICS])
{
	struct strings *strings = table->report->profile->strings;

	for (enum traffic traffic = 0; traffic < TRAFFICS; traffic++) {
		const struct cost own = class->costs[traffic], all = histogram->totals[traffic];

		if (!all.calls)
			continue;
		text_table_count(table, titles[traffic], own.calls);
		text_table_percent(table, strings_format(strings, "%s%%", titles[traffic]), (double)own.calls,
				   (double)all.calls);
		text_table_amount(table, "bytes", UNIT_BYTES, own);
		text_table_percent(table, "bytes%", (double)own.value, (double)all.value);
	}
	text_table_name(table, "size", class_text(class, strings));
	table->rows++;
}

void traffic_put_sizes(const struct traffic_report *traffic, const char *const titles[TRAFFICS])
{
	struct histogram histogram = sum_bars(traffic->report->profile, titles);
	struct text_table table = { .report = traffic->report };
	const struct size_class *classes = histogram.classes.items;
	const int64_t count = histogram.classes.count;
	const int64_t per_row =
		(count - 1) / combined(COMBINE_MAX, traffic->report->options->limit, USUAL_BARS) + 1;

	for (int64_t first = 0; first < count; first += per_row) {
		struct size_class joined = classes[first];

		for (int64_t i = first + 1; i < first + per_row && i < count; i++) {
			joined.max = combined(COMBINE_MAX, joined.max, classes[i].max);
			for (enum traffic k = 0; k < TRAFFICS; k++)
				cost_add(&joined.costs[k], classes[i].costs[k], COMBINE_SUM);
		}
		add_class(&table, &joined, &histogram, titles);
	}
	text_table_put(&table, table.rows, &traffic->screen);
	table_free(&histogram.classes);
}
