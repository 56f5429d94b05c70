/* timeline_parts.h - the three sections of the timeline page. */
#ifndef NAVIGATOR_WIDGETS_TIMELINE_PARTS_H
#define NAVIGATOR_WIDGETS_TIMELINE_PARTS_H

#include "navigator/data/timed_costs.h"
#include "navigator/widgets/bands.h"

struct timeline {
	struct time_frame frame;
	uint32_t counter;          /* that the first two sections draw; it has times, and never falls */
	const struct slice *whole; /* of that counter, without filters or a range */
	struct timed_costs amounts;
	struct palette palette;
};

/* Threads, processes or MPI ranks against time. It reads the parameters by, colour, depth and rows. */
int timeline_write_lanes(struct timeline *timeline, struct error *err);

/* The shares of the functions with the largest self cost. */
void timeline_write_shares(struct timeline *timeline);

/* The live heap by holder, under the resident size. It writes nothing if neither is known. */
int timeline_write_memory(const struct time_frame *frame, struct error *err);

/* What the first two sections share is in timeline_columns.c. */

/* Returns at most `most` columns, which are wide enough for several samples of a thread. */
struct columns timeline_columns(const struct timeline *timeline, uint32_t most);

/* Returns the part of an amount that lies in these bins. */
double timeline_part_in(const struct timed_cost *cost, struct bin_range bins);

/* Adds an amount to the columns that it lies in, whose cells are `stride` apart. */
void timeline_spread(const struct timeline *timeline, const struct timed_cost *cost, struct columns columns,
		     double *cells, uint32_t stride);

/* Sets each band's figure to its share of the sums, which are by band. */
void timeline_set_shares(const struct page *page, struct bands *bands, const double *sums);

#endif
