/* rank_list.c - --flat for some of the ranks of a large job. Their trees were summed with those of the other
 * ranks, so the table comes from their flat profiles. */
#include "analyse/report/csv.h"
#include "analyse/report/same_code.h"
#include "analyse/report/terminal/flat.h"
#include "analyse/transform/member_costs.h"

struct function_total {
	int64_t self, cumulative;
	const struct function *function;
};

static int compare_rows(const void *left, const void *right, void *options)
{
	const struct function_total *a = left, *b = right;
	int by_self =
		((const struct report_options *)options)->sort == SORT_TOTAL ? 0 : COMPARE(b->self, a->self);

	return by_self ?: COMPARE(b->cumulative, a->cumulative) ?: string_compare(a->function->name, b->function->name)
		?: string_compare(a->function->file, b->function->file);
}

static int64_t bounded(int64_t value)
{
	return value < PROFILE_MAX_TOTAL ? value : PROFILE_MAX_TOTAL;
}

/* Returns, for free(), a row for each function. */
static struct function_total *add_up_ranks(struct member_costs *per_member)
{
	struct function_total *rows = allocate(per_member->view.functions.count, sizeof(*rows));
	enum combine combine = per_member->view.counter.combine;

	for (uint32_t i = 0; i < per_member->view.functions.count; i++)
		rows[i].function = &per_member->view.functions.items[i];
	for (uint32_t member = 0; member < per_member->members.count; member++) {
		member_costs_load(per_member, member);
		for (uint32_t i = 0; i < per_member->present.count; i++) {
			const struct share *share = &per_member->shares[per_member->present.items[i]];
			struct function_total *row = &rows[per_member->present.items[i]];

			row->self = bounded(combined(combine, row->self, share->self));
			row->cumulative = bounded(combined(combine, row->cumulative, share->cumulative));
		}
	}
	return rows;
}

/* Sorts the rows after the root's, adds the notes of those that are shown, and returns their number. */
static uint32_t choose_rows(const struct report *report, struct function_total *rows, uint32_t count)
{
	uint32_t shown = 0;

	sort(rows + 1, count - 1, sizeof(*rows), compare_rows, report->options);
	while (shown + 1 < count && shown < (report->options->limit ?: INT64_MAX) &&
	       rows[shown + 1].cumulative)
		if (++shown <= SAME_CODE_FIRST_ROWS)
			same_code_note(report, rows[shown].function);
	return shown;
}

/* The columns are those of flat.c. The root's row gives the header. */
static void put_csv(const struct view *view, const struct function_total *rows, uint32_t shown, FILE *out)
{
	const long double period = view->counter.period;
	struct csv csv = { .out = out };

	for (const struct function_total *row = rows; row <= rows + shown; row++) {
		csv_text(&csv, "function", row->function->name);
		csv_amount(&csv, "self", view->counter.unit, period * row->self);
		csv_percent(&csv, "self", (double)row->self, (double)rows->cumulative);
		csv_amount(&csv, "total", view->counter.unit, period * row->cumulative);
		csv_percent(&csv, "total", (double)row->cumulative, (double)rows->cumulative);
		csv_object(&csv, view, row->function);
		csv_end_row(&csv);
	}
}

static void put_rows(const struct report *report, const struct view *view, const struct function_total *rows,
		     uint32_t shown, FILE *out)
{
	uint32_t count = 0;
	struct screen screen = screen_of(out);
	struct screen_names names = { 0 };
	double total = (double)rows[0].cumulative, period = (double)view->counter.period;

	report_notes(report, "\n", out);
	fprintf(out, "%s: %s %s\n\n%9s %7s %10s %7s  function\n", style_name(report, view->counter.name, 0),
		amount_text(view->counter.unit, total * period).text,
		view->counter.combine == COMBINE_MAX ? "at most" : "in all", "flat", "flat%", "cum", "cum%");
	for (uint32_t i = 1; i <= shown; i++)
		screen_names_add(&names, rows[i].function);
	for (uint32_t i = 1; i <= shown; i++) {
		double self = (double)rows[i].self, cumulative = (double)rows[i].cumulative;
		int used = fprintf(out, "%9s %6.2f%% %10s %6.2f%%  ",
				   amount_text(view->counter.unit, self * period).text, 100 * self / total,
				   amount_text(view->counter.unit, cumulative * period).text,
				   100 * cumulative / total);

		screen_end_function(&screen, used, report, &names, rows[i].function);
	}
	screen_names_free(&names);
	for (uint32_t i = 1; i < view->functions.count; i++)
		count += rows[i].cumulative != 0;
	if (shown < count)
		fprintf(out, "(%u of %u rows)\n", shown, count);
}

int rank_list_write(const struct report *report, struct output *out, struct error *err)
{
	struct member_costs per_member;
	int rc = member_costs_open(&per_member, report->spec, KEY_RANK, err);

	if (rc == 0) {
		struct function_total *rows = add_up_ranks(&per_member);
		uint32_t shown = choose_rows(report, rows, per_member.view.functions.count);

		if (report->options->csv)
			put_csv(&per_member.view, rows, shown, out->stream);
		else
			put_rows(report, &per_member.view, rows, shown, out->stream);
		free(rows);
	}
	member_costs_close(&per_member);
	return rc;
}
