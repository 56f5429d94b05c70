/* imbalance_csv.c - the tables of --imbalance as one, in which the column `part` tells them apart. */
#include "analyse/report/csv.h"
#include "analyse/report/terminal/imbalance.h"

static void put_amount(struct csv *csv, const struct imbalance_report *table, const char *stem, double now,
		       double before)
{
	enum unit unit = table->sides[SIDE_RUN].per_member.view.counter.unit;

	csv_amount(csv, stem, unit, now);
	if (table->report->spec->baseline)
		csv_change(csv, stem, unit, now, before);
}

void imbalance_put_csv_row(struct imbalance_report *table, const struct imbalance_row *row,
			   enum measure measure, const char *name)
{
	static const char *const parts[MEASURES] = {
		[MEASURE_SELF] = "self", [MEASURE_CUMULATIVE] = "total", [MEASURE_MPI] = "mpi"
	};
	const struct compared_members *run = &table->sides[SIDE_RUN];
	const struct member *members = run->per_member.members.items;
	const struct amounts now = imbalance_amounts(table, row, measure, SIDE_RUN),
			     before = imbalance_amounts(table, row, measure, SIDE_BASELINE);
	const struct spread *spread = now.max > 0 ? &run->spreads[row->indices[SIDE_RUN]].of[measure] : NULL;
	struct csv *csv = &table->csv;

	csv_text(csv, "part", row == table->rows.items ? "summary" : parts[measure]);
	csv_text(csv, "function", name);
	put_amount(csv, table, "saving", now.saving, before.saving);
	put_amount(csv, table, "min", now.min, before.min);
	put_amount(csv, table, "mean", now.mean, before.mean);
	put_amount(csv, table, "max", now.max, before.max);
	csv_text(csv, "min_member", spread ? members[spread->min_member].name : NULL);
	csv_text(csv, "max_member", spread ? members[spread->max_member].name : NULL);
	csv_text(csv, "member_kind", key_names[table->over]);
	csv_number(csv, "members", run->per_member.members.count, 0);
	csv_flag(csv, "saving_is_noise",
		 table->report->spec->baseline ? imbalance_change_is_noise(now, before)
					       : spread && spread_is_noise(spread, &run->per_member.view));
	csv_object(csv, &run->per_member.view, row->function);
	csv_end_row(csv);
}
