#include "analyse/transform/rank_rows.h"

#include "analyse/model/runs.h"
#include "analyse/model/times.h"

static int compare_tracks(const struct rank_row *a, const struct rank_row *b)
{
	return COMPARE(a->column, b->column) ?: COMPARE(a->rank, b->rank) ?: string_compare(a->state, b->state) ?: COMPARE(a->is_first_thread, b->is_first_thread);
}

/* The heaviest row of a bin comes first, since it gives the bin its stack. */
static int compare_rows(const void *left, const void *right, void *unused)
{
	const struct rank_row *a = left, *b = right;

	(void)unused;
	return compare_tracks(a, b) ?: COMPARE(a->bins.first, b->bins.first) ?: COMPARE(b->value, a->value)
								      ?: COMPARE(a->node, b->node);
}

static struct rank_row row_of(const struct profile *profile, const struct rank_stretch *stretch,
			      const struct time_axis *axis, const bool *is_principal)
{
	int64_t start_ns = axis->start_ns + stretch->bin * axis->width_ns;

	return (struct rank_row){ stretch->column,
				  times_stretch_node(profile, stretch),
				  profile->processes.items[stretch->process].mpi_rank,
				  stretch->state,
				  { times_bin(profile, stretch->process, start_ns),
				    times_bin(profile, stretch->process, start_ns + axis->width_ns - 1) + 1 },
				  stretch->value,
				  stretch->mpi_value,
				  stretch->thread && is_principal[stretch->process] };
}

/* Only the stretches of a damaged dump can pass the limit. */
static void add_row(struct rank_row *sum, const struct rank_row *row)
{
	if (row->value > PROFILE_MAX_TOTAL - sum->value)
		return;
	sum->value += row->value;
	sum->mpi_value += row->mpi_value;
	sum->bins.end = row->bins.end > sum->bins.end ? row->bins.end : sum->bins.end;
}

/* Whether a row of one bin goes on just as the one before it has. */
static bool continues(const struct rank_row *before, const struct rank_row *row)
{
	uint32_t bins = before->bins.end - before->bins.first;

	return !compare_tracks(before, row) && before->node == row->node &&
	       before->bins.end == row->bins.first && row->bins.end == row->bins.first + 1 &&
	       before->value == (__int128)row->value * bins &&
	       before->mpi_value == (__int128)row->mpi_value * bins;
}

struct rank_rows rank_rows_find(const struct profile *profile)
{
	struct rank_rows rows = { 0 };
	struct time_axis axis = { 0 };
	bool *is_principal = runs_mark_principals(profile);
	struct packed_cursor cursor = packed_list_all(&profile->rank_stretches);
	int64_t process = ABSENT;
	uint32_t kept = 0;

	for (struct rank_stretch stretch; profile->axis.bins && !profile->lacks_rank_costs &&
					  packed_next(&cursor, &stretch, sizeof(stretch));) {
		if (stretch.process != process)
			axis = times_stretch_axis(profile, process = stretch.process);
		if (times_cover(profile, &profile->columns.items[stretch.column]))
			*array_push(&rows) = row_of(profile, &stretch, &axis, is_principal);
	}
	free(is_principal);
	array_sort(&rows, compare_rows, NULL);
	for (uint32_t i = 0; i < rows.count;) {
		struct rank_row row = rows.items[i++];

		for (; i < rows.count && !compare_tracks(&row, &rows.items[i]) &&
		       rows.items[i].bins.first < row.bins.end;
		     i++)
			add_row(&row, &rows.items[i]);
		if (kept && continues(&rows.items[kept - 1], &row))
			add_row(&rows.items[kept - 1], &row);
		else
			rows.items[kept++] = row;
	}
	rows.count = kept;
	return rows;
}
