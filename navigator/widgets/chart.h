/* chart.h - the frame of a chart: an <svg> with a value axis from zero. Its caller draws in between. */
#ifndef NAVIGATOR_WIDGETS_CHART_H
#define NAVIGATOR_WIDGETS_CHART_H

#include "navigator/widgets/page.h"

/* The plot's edges, in the picture's units. */
enum { CHART_LEFT = 84, CHART_RIGHT = 1290, CHART_TOP = 20 };

struct chart {
	const struct page *page;
	int bottom;
	double ceiling; /* the amount at the plot's top */
};

/* `largest` is in the counter's unit. The description is for those who cannot see the picture. */
struct chart chart_begin(const struct page *page, const char *description, const struct counter *counter,
			 double largest, int height);
void chart_end(const struct chart *chart);

/* These convert to the picture's units: chart_x() from a part of the plot's width, and chart_y() from an
 * amount. */
double chart_x(double part);
double chart_y(const struct chart *chart, double amount);

/* Labels a place on the lower axis. */
void chart_tick(const struct chart *chart, double part, const char *text);

/* The least of 1, 2 or 5 times a power of ten that is not below `least`. */
double chart_step(double least);

#endif
