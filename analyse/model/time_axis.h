/* time_axis.h - the bins into which a job's time is cut, the TIME of --from and --to, and the words for both.
 * An edge is a number from 0 to `bins`: bin N lies between the edges N and N + 1. */
#ifndef ANALYSE_MODEL_TIME_AXIS_H
#define ANALYSE_MODEL_TIME_AXIS_H

#include "analyse/base/error.h"
#include "analyse/base/text.h"
#include "analyse/model/records.h"

#define TIME_LEAST_WIDTH_NS INT64_C(10000000)

/* No time of an axis is later than this, which is in the year 2116, so two of them can be added. */
#define TIME_MAX_NS (INT64_MAX / 2)

/* The second limit holds for a job of over RANKS_WITH_TREES ranks, and for each of its ranks. */
enum { TIME_MOST_BINS = 1024, TIME_MOST_SUMMED_BINS = 128 };

/* The times are in nanoseconds since 1970. The job starts in the first bin and ends in the last. */
struct time_axis {
	int64_t start_ns, width_ns; /* the start is a multiple of the width */
	uint32_t bins;              /* 0 if there is no axis */
	int64_t origin_ns, end_ns;  /* of the job */
};

/* The bins between two edges. */
struct bin_range {
	uint32_t first, end;
};

/* A TIME as the user gave it. All zeroes means that none was given. */
struct time_spec {
	const char *text;
	bool is_share;
	double number; /* nanoseconds, or a share from 0 to 1 */
};

/* Returns the finest axis over that time whose bins are at least so wide, and at most so many. */
struct time_axis time_axis_fit(int64_t origin_ns, int64_t end_ns, int64_t least_width_ns, uint32_t most_bins);

/* Returns the bin of a time since 1970. A time outside the axis gives its first or last bin. */
uint32_t time_axis_bin(const struct time_axis *axis, int64_t time_ns);

/* Returns the time of an edge, counted from the job's start. It is 0 for the first edge, and the job's
 * duration for the last. */
int64_t time_axis_edge_ns(const struct time_axis *axis, uint32_t edge);

/* Returns the edge that is nearest to a time, which is counted from the job's start. */
uint32_t time_axis_snap(const struct time_axis *axis, double time_ns);

/* Spells the time of an edge as a short TIME, such as 1.25s, that snaps to the same edge. */
struct number_text time_axis_edge_text(const struct time_axis *axis, uint32_t edge);

/* Reads 90, 250ms, 1.5s, 10m, 2h or 25%, in any letter case. The spec borrows the text. */
int time_spec_parse(struct time_spec *spec, const char *text, struct error *err);

/* Snaps both ends to their nearest edges; an end that was not given is the job's. Fails if the range starts
 * after the job, is reversed or has no bin. The message names no option and no file. */
int time_axis_range(const struct time_axis *axis, const struct time_spec *from, const struct time_spec *to,
		    struct bin_range *range, struct error *err);

/* Returns "from 1.1s to 1.9s of a run of 3.01s", interned. */
const char *time_range_phrase(const struct time_axis *axis, struct bin_range range, struct strings *strings);

/* How far a counter's times may be off, in its unit; see the fact time-error in ipp-dump(5). */
struct time_error {
	int64_t stack, estimated;
};

/* Returns an interned sentence that starts with the counter's name, or NULL if the error is too small to
 * matter. `total` is the sum of the sizes of the counter's values in the range. */
const char *time_error_sentence(const struct counter *counter, struct time_error error, double total,
				struct strings *strings);

/* Whether the counter is of what is still held, so that its parts in time are changes and may be negative. */
static inline bool time_counter_may_fall(const char *name)
{
	return string_ends(name, "_LIVE");
}

#endif
