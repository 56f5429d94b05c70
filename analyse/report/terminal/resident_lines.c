#include "analyse/report/terminal/resident_lines.h"

#include <inttypes.h>

#include "analyse/model/resident.h"

struct peaks {
	int64_t largest_process, largest;
	double sum;
	uint32_t count;
};

/* In a range, the peak is the highest reading. Otherwise max-rss serves only where the dump has no better. */
static struct peaks find_peaks(const struct profile *profile)
{
	int64_t *sizes = allocate(profile->processes.count, sizeof(*sizes));
	struct peaks peaks = { .largest_process = ABSENT };
	struct packed_cursor cursor = packed_list_all(&profile->resident_points);

	for (struct resident_point point;
	     profile_is_ranged(profile) && resident_points_next(&cursor, &point);)
		if (point.process != ABSENT)
			sizes[point.process] = combined(COMBINE_MAX, sizes[point.process], point.size);
	for (uint32_t i = 0; i < profile->resident_parts.count; i++) {
		const struct resident_parts *parts = &profile->resident_parts.items[i];

		if (parts->process != ABSENT)
			sizes[parts->process] = combined(COMBINE_MAX, sizes[parts->process],
							 combined(COMBINE_MAX, parts->peak, parts->size));
	}
	for (uint32_t i = 0; i < profile->processes.count; i++) {
		int64_t size = sizes[i] || profile_is_ranged(profile) ? sizes[i]
								      : profile->processes.items[i].max_rss;

		if (size <= 0)
			continue;
		peaks.count++;
		peaks.sum += (double)size;
		if (size > peaks.largest ||
		    (size == peaks.largest &&
		     record_compare(&profile->processes.items[i],
				    &profile->processes.items[peaks.largest_process], process_fields) < 0)) {
			peaks.largest = size;
			peaks.largest_process = i;
		}
	}
	free(sizes);
	return peaks;
}

static void put_owner(const struct process *process, FILE *out)
{
	if (process->mpi_rank != ABSENT) {
		fprintf(out, " in rank %" PRId64, process->mpi_rank);
		return;
	}
	fputs(" in ", out);
	text_put(process->program ?: "a process", out);
	fprintf(out, "[%" PRId64 "]", process->pid);
}

/* Writes the parts of one or two readings, side by side. Readings of one process may not know the same. */
static void put_parts(const struct resident_parts *peak, const struct resident_parts *last, int indent,
		      FILE *out)
{
	struct resident_share shares[RESIDENT_MOST_SHARES], later[RESIDENT_MOST_SHARES];
	uint32_t count = resident_shares(peak, shares), later_count = last ? resident_shares(last, later) : 0;

	if (last)
		fprintf(out, "%*s%10s %10s\n%*s%10s %10s  in all\n", indent, "", "highest", "last", indent,
			"", resident_text((double)peak->size).text, resident_text((double)last->size).text);
	for (uint32_t i = 0; i < count; i++) {
		struct number_text second = { "unknown" };

		for (uint32_t k = 0; k < later_count; k++)
			if (later[k].name == shares[i].name)
				second = resident_text((double)later[k].bytes);
		fprintf(out, "%*s%10s ", indent, "", resident_text((double)shares[i].bytes).text);
		if (last)
			fprintf(out, "%10s ", second.text);
		fprintf(out, shares[i].meaning ? " %s (%s)\n" : " %s\n", shares[i].name, shares[i].meaning);
	}
}

void resident_lines_put(const struct profile *profile, const struct screen *screen, int indent)
{
	const struct peaks peaks = find_peaks(profile);
	const struct resident_parts *all = profile->resident_parts.items;
	const struct resident_parts *peak =
		resident_find(all, profile->resident_parts.count, peaks.largest_process, "peak");
	const struct resident_parts *last =
		resident_find(all, profile->resident_parts.count, peaks.largest_process, "last");
	FILE *out = screen->out;

	if (!peaks.count)
		return;
	screen_print(screen, COLOUR_BOLD, "%-*s ", indent - 1, "Resident");
	fprintf(out, "%s %s", resident_text((double)peaks.largest).text,
		profile_is_ranged(profile) ? "at the highest reading in this time" : "at its peak");
	if (peaks.count > 1) {
		put_owner(&profile->processes.items[peaks.largest_process], out);
		fprintf(out, "; the peaks of %u processes add up to %s", peaks.count,
			resident_text(peaks.sum).text);
	}
	fputs(peak || profile_is_ranged(profile) ? "\n" : "; its parts were not recorded\n", out);
	if (!peak)
		return;
	if (resident_misses_peak(peak))
		fprintf(out,
			"%*sThe peak fell between two readings. These are the parts of the highest, %s.\n",
			indent, "", resident_text((double)peak->size).text);
	put_parts(peak, last && resident_differs(peak, last) ? last : NULL, indent, out);
}
