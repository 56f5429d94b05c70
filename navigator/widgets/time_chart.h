/* time_chart.h - the pictures of the timeline page. Each is as wide as the window and has the same time axis,
 * so a moment is at the same place in all of them. Heights are in pixels. */
#ifndef NAVIGATOR_WIDGETS_TIME_CHART_H
#define NAVIGATOR_WIDGETS_TIME_CHART_H

#include "navigator/data/range.h"
#include "navigator/widgets/page.h"

/* What the pictures of one page share. */
struct time_frame {
	struct page *page;
	struct bin_range drawn;
	struct bin_range chosen; /* the page's range, or else all bins */
};

/* Opens a picture. The description is for those who cannot see it. */
void time_chart_begin(const struct time_frame *frame, const char *description, uint32_t height);

/* Dims what is outside the chosen bins, draws the time axis and closes the picture. */
void time_chart_end(const struct time_frame *frame, uint32_t height);

/* Writes a label to the left of the picture, with its middle at y. */
void time_chart_label(const struct time_frame *frame, double y, const char *text);

/* Opens a strip for time_chart_steps(), in which a unit is one bin across and one pixel up. */
void time_chart_begin_strip(const struct time_frame *frame, uint32_t top, uint32_t height);
void time_chart_end_strip(const struct time_frame *frame);

/* Columns of equal numbers of bins, from the first that is drawn. The last may have fewer. */
struct columns {
	uint32_t count, bins;
};

/* Returns at most `most` columns, each of at least `least_bins`. */
struct columns time_chart_columns(const struct time_frame *frame, uint32_t most, uint32_t least_bins);

/* Draws a path with one height for each column, and leaves out the steps between equal ones. Its class says
 * whether it is filled. */
void time_chart_steps(const struct time_frame *frame, struct columns columns, const uint32_t *heights,
		      const char *class, const char *title);

#endif
