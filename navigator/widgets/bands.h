/* bands.h - the coloured bands that a picture of the timeline stacks, and their legend. */
#ifndef NAVIGATOR_WIDGETS_BANDS_H
#define NAVIGATOR_WIDGETS_BANDS_H

#include "navigator/widgets/time_chart.h"

/* The style sheet has the classes c0 to c15. */
enum { BAND_FUNCTIONS = 8, MOST_BANDS = BAND_FUNCTIONS + 1, PALETTE_COLOURS = 2 * BAND_FUNCTIONS };

struct band {
	const char *class, *name;
	const struct graph_row *row; /* NULL if it is not one function */
	const char *figure;          /* for the legend; NULL leaves the band out of that */
};

struct bands {
	const struct slice *slice; /* that has the rows */
	uint32_t counter;          /* of the pages to which the legend leads */
	struct band items[MOST_BANDS];
	uint32_t count;
};

/* Gives a function the same colour in two pictures, and different functions different ones. */
struct palette {
	const struct graph_row *rows[PALETTE_COLOURS];
	bool has_states; /* the page also shows states, so the colours that are like theirs are not used */
};

/* Adds a band for each of the heaviest functions of the slice, and a last one for all others. The weights are
 * by function. Returns, for free(), the band of each function. */
uint32_t *bands_add_functions(struct bands *bands, const struct page *page, const double *weights,
			      struct palette *palette);

/* Draws the bands on each other into an open strip. The cells are by column and then by band, in pixels.
 * Each tooltip starts with the prefix. */
void bands_draw(const struct bands *bands, const struct time_frame *frame, struct columns columns,
		const double *cells, const char *prefix);

/* The legend starts with the `count` entries of `first`, which are for what else the picture has. */
void bands_write_legend(const struct bands *bands, const struct page *page, const struct band *first,
			size_t count);

#endif
