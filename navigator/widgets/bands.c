#include "navigator/widgets/bands.h"

#include <math.h>

#include "analyse/base/names.h"
#include "navigator/widgets/link.h"

enum { NAME_WIDTH = 60, TALLEST = 10000 };

/* A function with less than this part of all weights would not be seen, and gets no band of its own. */
#define THINNEST 0.005

static uint32_t colour_of(struct palette *palette, const struct graph_row *row)
{
	static const bool is_like_state[PALETTE_COLOURS] = {
		[1] = true, [2] = true, [9] = true, [14] = true
	};
	uint32_t colour = 0;
	while (colour < PALETTE_COLOURS - 1 && palette->rows[colour] != row &&
	       (palette->rows[colour] || (palette->has_states && is_like_state[colour])))
		colour++;
	palette->rows[colour] = row;
	return colour;
}

uint32_t *bands_add_functions(struct bands *bands, const struct page *page, const double *weights,
			      struct palette *palette)
{
	const uint32_t count = bands->slice->view.functions.count;
	uint32_t *chosen = allocate(count, sizeof *chosen); /* each band plus 1, until the last loop */
	double least = 0;
	for (uint32_t i = 0; i < count; i++)
		least += THINNEST * weights[i];
	while (bands->count < BAND_FUNCTIONS) {
		uint32_t best = 0;
		for (uint32_t i = 1; i < count; i++)
			if (!chosen[i] && weights[i] > (best ? weights[best] : least))
				best = i;
		if (!best)
			break;
		const struct graph_row *row = &bands->slice->graph.rows[best];
		bands->items[bands->count] =
			(struct band){ page_format(page, "c%u", colour_of(palette, row)),
				       name_shorten(row->function->name, NAME_WIDTH, page->strings), row,
				       NULL };
		chosen[best] = ++bands->count;
	}
	bands->items[bands->count++] = (struct band){ .class = "others", .name = "other functions" };
	for (uint32_t i = 0; i < count; i++)
		chosen[i] = (chosen[i] ?: bands->count) - 1;
	return chosen;
}

/* Each band is drawn from the ground up, the highest first, so a path needs only its upper edge. */
void bands_draw(const struct bands *bands, const struct time_frame *frame, struct columns columns,
		const double *cells, const char *prefix)
{
	uint32_t *tops = allocate((size_t)bands->count * columns.count, sizeof *tops);
	bool is_seen[MOST_BANDS] = { 0 };
	for (uint32_t column = 0; column < columns.count; column++) {
		double sum = 0;
		for (uint32_t band = 0, below = 0; band < bands->count; band++) {
			sum += fmax(0, cells[column * bands->count + band]);
			const uint32_t top = (uint32_t)lround(fmin(sum, TALLEST));
			is_seen[band] |= top > below;
			tops[band * columns.count + column] = below = top;
		}
	}
	for (uint32_t band = bands->count; band--;)
		if (is_seen[band])
			time_chart_steps(frame, columns, &tops[(size_t)band * columns.count],
					 bands->items[band].class,
					 page_format(frame->page, "%s%s", prefix, bands->items[band].name));
	free(tops);
}

static void write_entry(const struct page *page, const struct band *band)
{
	if (!band->figure)
		return;
	html_printf(page->out,
		    "<li><svg width=\"12\" height=\"12\"><path class=\"%s\" d=\"%s\"/></svg><b>%s</b> <span>",
		    band->class, string_compare(band->class, "resident") ? "M0 0h12v12H0" : "M0 6h12",
		    band->figure);
	if (band->row)
		link_function_briefly(page, band->row, band->name);
	else
		html_printf(page->out, "%s", band->name);
	html_printf(page->out, "</span></li>\n");
}

void bands_write_legend(const struct bands *bands, const struct page *page, const struct band *first,
			size_t count)
{
	struct page own = *page;
	own.slice = bands->slice;
	if (bands->count)
		own.target = page_with_counter(page, page->target, bands->counter);
	html_printf(page->out, "<ul class=\"bands\">\n");
	for (size_t i = 0; i < count; i++)
		write_entry(&own, &first[i]);
	for (uint32_t i = 0; i < bands->count; i++)
		write_entry(&own, &bands->items[i]);
	html_printf(page->out, "</ul>\n");
}
