#include "analyse/report/csv.h"

#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/model/noise.h"

#define BREAKS "\t\r\n"

/* The name of a column is these parts in a row. */
struct column_name {
	const char *stem, *role, *unit;
};

/* Returns whether the cell's value is wanted, which in the header it is not. */
static bool start_cell(struct csv *csv, struct column_name name)
{
	if (csv->is_in_row)
		fputc(',', csv->out);
	csv->is_in_row = true;
	if (!csv->has_header)
		fprintf(csv->out, "%s%s%s", name.stem, name.role ?: "", name.unit ?: "");
	return csv->has_header;
}

/* A spreadsheet may drop leading blanks before it looks for a formula. */
static bool needs_apostrophe(const char *text)
{
	return *text == '\'' || strspn(text + strspn(text, " "), "=+-@" BREAKS) > 0;
}

static void put_escaped(const char *text, FILE *out)
{
	while (*text) {
		size_t length = strcspn(text, "\"" BREAKS);
		char *part = xstrndup(text, length), *printable = text_printable(part);

		fputs(printable, out);
		free(printable);
		free(part);
		text += length;
		if (*text == '"')
			fputc('"', out);
		if (*text)
			fputc(*text++, out);
	}
}

void csv_text(struct csv *csv, const char *column, const char *text)
{
	if (!start_cell(csv, (struct column_name){ .stem = column }) || !text)
		return;
	/* Spreadsheets can be set to split at semicolons and blanks as well. */
	const char *quote = strpbrk(text, ",\"; " BREAKS) ? "\"" : "";

	fprintf(csv->out, "%s%s", quote, needs_apostrophe(text) ? "'" : "");
	put_escaped(text, csv->out);
	fputs(quote, csv->out);
}

static void put_number(struct csv *csv, struct column_name name, long double number, unsigned decimals)
{
	if (!start_cell(csv, name) || !isfinite(number))
		return;
	struct number_text digits = text_number(number, number == floorl(number) ? 0 : decimals, 0, NULL);
	char *point = strchr(digits.text, '.');

	for (char *last = strchr(digits.text, '\0') - 1; point && last >= point && strchr("0.", *last);
	     last--)
		*last = '\0';
	fputs(strcmp(digits.text, "-0") != 0 ? digits.text : "0", csv->out);
}

void csv_number(struct csv *csv, const char *column, long double number, unsigned decimals)
{
	put_number(csv, (struct column_name){ .stem = column }, number, decimals);
}

void csv_flag(struct csv *csv, const char *column, bool is_set)
{
	csv_number(csv, column, is_set, 0);
}

static void put_amount(struct csv *csv, const char *stem, const char *role, enum unit unit,
		       long double amount)
{
	static const char *const words[] = { [UNIT_COUNT] = "_count",
					     [UNIT_BYTES] = "_bytes",
					     [UNIT_NANOSECONDS] = "_seconds",
					     [UNIT_NANOJOULES] = "_joules" };
	bool is_nano = unit == UNIT_NANOSECONDS || unit == UNIT_NANOJOULES;

	put_number(csv, (struct column_name){ stem, role, words[unit] }, is_nano ? amount / 1e9L : amount,
		   is_nano ? 9 : 3);
}

void csv_amount(struct csv *csv, const char *stem, enum unit unit, long double amount)
{
	put_amount(csv, stem, NULL, unit, amount);
}

static void put_percent(struct csv *csv, const char *stem, const char *role, double part, double whole)
{
	put_number(csv, (struct column_name){ stem, role, "_percent" },
		   whole != 0  ? 100 * part / whole
		   : part != 0 ? NAN
			       : 0,
		   4);
}

void csv_percent(struct csv *csv, const char *stem, double part, double whole)
{
	put_percent(csv, stem, NULL, part, whole);
}

void csv_change(struct csv *csv, const char *stem, enum unit unit, long double now, long double before)
{
	put_amount(csv, stem, "_baseline", unit, before);
	put_amount(csv, stem, "_change", unit, now - before);
}

void csv_cost(struct csv *csv, const char *stem, const struct report *report, const struct cost sides[SIDES],
	      int64_t total)
{
	const struct view *view = report->view;
	const enum unit unit = view->counter.unit;
	const long double period = view->counter.period;
	const int64_t change = cost_change(sides).value, before = sides[SIDE_BASELINE].value;

	if (!report->spec->baseline) {
		csv_amount(csv, stem, unit, period * change);
		csv_percent(csv, stem, (double)change, (double)total);
		return;
	}
	/* Where falls have been moved to the other side, only the difference of the sides is true. */
	csv_amount(csv, stem, unit, view->lift.value ? NAN : period * sides[SIDE_RUN].value);
	put_amount(csv, stem, "_baseline", unit, view->lift.value ? NAN : period * before);
	put_amount(csv, stem, "_change", unit, period * change);
	put_percent(csv, stem, "_change", (double)change,
		    (double)(report->options->is_relative ? before : total));
	put_number(csv, (struct column_name){ stem, "_is_noise", NULL },
		   noise_judge(view, sides) == CHANGE_NOISE, 0);
}

void csv_object(struct csv *csv, const struct view *view, const struct function *function)
{
	csv_text(csv, "object_path",
		 function && function->file != view->functions.items[0].file ? function->file : NULL);
}

void csv_source_line(struct csv *csv, const struct function *function)
{
	csv_text(csv, "source_path", function->source);
	csv_number(csv, "line_number", function->line ? (long double)function->line : NAN, 0);
}

void csv_end_row(struct csv *csv)
{
	fputs("\r\n", csv->out);
	csv->has_header = true;
	csv->is_in_row = false;
}
