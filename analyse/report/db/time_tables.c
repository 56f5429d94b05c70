/* time_tables.c - fills the tables of the time axis and of the resident size. */
#include "analyse/base/progress.h"
#include "analyse/model/times.h"
#include "analyse/report/db/rows.h"
#include "analyse/transform/rank_rows.h"

/* The rows come in the order of the table's primary key, as db.c needs them. */
static void fill_times(struct table_writer *w, uint32_t column, const uint32_t *numbers,
		       const uint32_t *place_order)
{
	const struct counter *counter = &w->profile->columns.items[column].counter;
	struct timed_list list = times_list(w->profile, column, place_order);

	progress_step("writing", counter->name);
	for (uint32_t i = 0; i < list.count; i++) {
		const struct timed_amount *item = &list.items[i];
		struct place place = w->profile->places.items[item->place];

		progress_count(i, list.count);
		ROW(w, "ipp_times", id(column), integer(item->bin), integer(numbers[place.node]),
		    id(place.labels), integer(item->count), integer(item->value / counter->period));
	}
	array_free(&list);
}

static void fill_rank_times(struct table_writer *w, const uint32_t *numbers)
{
	struct rank_rows rows = rank_rows_find(w->profile);

	for (uint32_t i = 0; i < rows.count; i++) {
		const struct rank_row *row = &rows.items[i];

		int64_t period = w->profile->columns.items[row->column].counter.period;

		ROW(w, "ipp_rank_times", id(row->column), integer(row->rank), integer(row->bins.first),
		    integer(row->bins.end - 1), text(w, row->state), integer(row->value / period),
		    integer(row->mpi_value / period), integer_if(row->node, numbers[row->node]),
		    integer(row->is_first_thread));
	}
	array_free(&rows);
}

void time_tables_fill(struct table_writer *w, const uint32_t *numbers, const uint32_t *place_order)
{
	const struct profile *p = w->profile;
	struct packed_cursor cursor = packed_list_all(&p->resident_points);

	for (struct resident_point point; resident_points_next(&cursor, &point);)
		rows_add_record(w, "ipp_resident_points", (struct cell[]){ id(point.process) }, 1, &point,
				resident_point_fields);
	RECORDS(w, "ipp_resident_parts", p->resident_parts, 0, resident_parts_fields, id(record->process))
	if (!p->axis.bins)
		return;
	ROW(w, "ipp_axis", integer(p->axis.start_ns), integer(p->axis.width_ns), integer(p->axis.bins),
	    integer(p->axis.origin_ns), integer(p->axis.end_ns), integer(p->bins.first),
	    integer(p->bins.end - 1));
	for (uint32_t i = 0; i < p->processes.count; i++)
		ROW(w, "ipp_process_starts", id(i), integer(p->start_offsets.items[i]));
	for (uint32_t i = 0; i < p->columns.count; i++) {
		const struct column *column = &p->columns.items[i];

		if (!times_cover(p, column))
			continue;
		ROW(w, "ipp_timed_counters", id(i),
		    integer(column->time_error.stack / column->counter.period),
		    integer(column->time_error.estimated / column->counter.period));
		fill_times(w, i, numbers, place_order);
	}
	fill_rank_times(w, numbers);
}
