#include "navigator/widgets/rank_matrix.h"

#include <math.h>

#include "navigator/widgets/format_number.h"
#include "navigator/widgets/link.h"

/* The sizes are in the picture's units. */
enum { SIDE = 512, LEFT = 72, TOP = 44, MARGIN = 24, LEGEND_HEIGHT = 56, LARGEST_CELL = 128 };

/* On one side there are at most MOST_CELLS cells and MOST_TICKS labels. Up to MOST_FIGURES cells have room
 * for their figures. */
enum { MOST_CELLS = 64, MOST_TICKS = 16, MOST_FIGURES = 8, LEGEND_STEPS = 5 };

/* The scale is logarithmic if the largest cell is over this many times the smallest. */
enum { MOST_LINEAR_RATIO = 20 };

struct drawing {
	const struct page *page;
	const struct rank_matrix *matrix;
	int64_t ranks_per_cell;
	int rows, columns, cell_size;
	struct rank_pair *cells; /* row after row */
	double least, most;      /* of the cells that are above 0 */
};

static int64_t value_of(const struct drawing *d, const struct rank_pair *cell)
{
	return d->matrix->by_messages ? cell->messages : cell->bytes;
}

static struct number_text value_text(const struct drawing *d, int64_t value)
{
	return d->matrix->by_messages ? format_count(value) : format_bytes(value);
}

static int cells_from(const struct drawing *d, int64_t first)
{
	const int64_t ranks = combined(COMBINE_MAX, 1, d->matrix->ranks - first),
		      span = d->matrix->window.span;
	return (int)(((ranks < span ? ranks : span) - 1) / d->ranks_per_cell + 1);
}

static void fill_cells(struct drawing *d)
{
	const struct rank_pairs *pairs = &d->matrix->pairs;
	const struct matrix_window *window = &d->matrix->window;
	d->ranks_per_cell = combined(COMBINE_MAX, pairs->block, window->span / MOST_CELLS);
	d->rows = cells_from(d, window->from);
	d->columns = cells_from(d, window->to);
	d->cell_size = (int)fmin(LARGEST_CELL, SIDE / fmax(d->rows, d->columns));
	d->cells = allocate((size_t)d->rows * (size_t)d->columns, sizeof *d->cells);
	for (uint32_t i = 0; i < pairs->table.count; i++) {
		const struct rank_pair *pair = &pairs->table.items[i];
		struct rank_pair *cell =
			&d->cells[(pair->from - window->from) / d->ranks_per_cell * d->columns +
				  (pair->to - window->to) / d->ranks_per_cell];
		*cell = (struct rank_pair){ pair->from & -d->ranks_per_cell, pair->to & -d->ranks_per_cell,
					    cell->messages + pair->messages, cell->bytes + pair->bytes };
	}
	for (int i = 0; i < d->rows * d->columns; i++) {
		const double value = (double)value_of(d, &d->cells[i]);
		d->least = value > 0 && (d->least <= 0 || value < d->least) ? value : d->least;
		d->most = fmax(d->most, value);
	}
}

static bool is_logarithmic(const struct drawing *d)
{
	return d->most > MOST_LINEAR_RATIO * d->least;
}

/* Returns a value's place on the scale, from 0 to 1. */
static double place_of(const struct drawing *d, double value)
{
	if (value <= 0)
		return 0;
	return is_logarithmic(d) ? log(value / d->least) / log(d->most / d->least) : value / d->most;
}

/* Even the smallest cell must stand out from those that are empty. */
static double opacity_of(double place)
{
	return 0.16 + 0.84 * place;
}

static const char *ranks_text(const struct drawing *d, int64_t first)
{
	const bool is_one = d->ranks_per_cell == 1 || first + 1 >= d->matrix->ranks;
	return page_format(d->page, "%s %s", is_one ? "rank" : "ranks",
			   rank_block_text(first, d->ranks_per_cell, d->matrix->ranks, d->page->strings));
}

/* A cell that joins pairs which the database has apart leads to a closer view. */
static void write_cell(const struct drawing *d, const struct rank_pair *cell, int x, int y)
{
	const struct page *page = d->page;
	const bool zooms = d->ranks_per_cell > d->matrix->pairs.block && !page->export;
	const double place = place_of(d, (double)value_of(d, cell));
	if (zooms) {
		const int64_t span =
			combined(COMBINE_MAX, d->ranks_per_cell, d->matrix->pairs.block * MOST_CELLS / 2);
		html_printf(page->out, "<a");
		link_href(page,
			  target_with(page->target, PARAMETER_ZOOM,
				      page_format(page, "%lld-%lld-%lld", (long long)(cell->from & -span),
						  (long long)(cell->to & -span), (long long)span)));
		html_printf(page->out, ">");
	}
	html_printf(page->out,
		    "<rect class=\"cell\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill-opacity=\"%.2f\">"
		    "<title>From %s to %s: %s bytes in %s message%s</title></rect>",
		    x, y, d->cell_size, d->cell_size, opacity_of(place), ranks_text(d, cell->from),
		    ranks_text(d, cell->to), format_count(cell->bytes).text,
		    format_count(cell->messages).text, cell->messages == 1 ? "" : "s");
	if (zooms)
		html_printf(page->out, "</a>");
	if (d->rows <= MOST_FIGURES && d->columns <= MOST_FIGURES)
		html_printf(page->out, "<text class=\"figure%s\" x=\"%d\" y=\"%d\">%s</text>",
			    place > 0.55 ? " inverse" : "", x + d->cell_size / 2, y + d->cell_size / 2 + 4,
			    value_text(d, value_of(d, cell)).text);
	html_printf(page->out, "\n");
}

/* A label names the first rank of its cell. Long numbers need more room side by side. */
static void write_axes(const struct drawing *d)
{
	const struct matrix_window *window = &d->matrix->window;
	struct html *out = d->page->out;
	int step = 1;
	while (fmax(d->rows, d->columns) > step * (d->matrix->ranks > 1000 ? MOST_TICKS / 2 : MOST_TICKS))
		step *= 2;
	html_printf(out,
		    "<text x=\"%d\" y=\"14\">Receiver</text><text transform=\"translate(14 %d) "
		    "rotate(-90)\">Sender</text>\n",
		    LEFT + d->columns * d->cell_size / 2, TOP + d->rows * d->cell_size / 2);
	for (int i = 0; i < d->columns; i += step)
		html_printf(out, "<text x=\"%d\" y=\"%d\">%lld</text>",
			    LEFT + i * d->cell_size + d->cell_size / 2, TOP - 7,
			    (long long)(window->to + i * d->ranks_per_cell));
	for (int i = 0; i < d->rows; i += step)
		html_printf(out, "<text class=\"value\" x=\"%d\" y=\"%d\">%lld</text>", LEFT - 7,
			    TOP + i * d->cell_size + d->cell_size / 2 + 4,
			    (long long)(window->from + i * d->ranks_per_cell));
}

static void write_legend(const struct drawing *d, int y)
{
	enum { WIDTH = SIDE / LEGEND_STEPS };
	for (int i = 0; i < LEGEND_STEPS; i++) {
		const double part = (double)i / (LEGEND_STEPS - 1);
		const double value = is_logarithmic(d) ? d->least * pow(d->most / d->least, part)
						       : d->least + (d->most - d->least) * part;
		html_printf(d->page->out,
			    "<rect class=\"step\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"12\" "
			    "fill-opacity=\"%.2f\"/>"
			    "<text x=\"%d\" y=\"%d\">%s</text>\n",
			    LEFT + i * WIDTH, y, WIDTH, opacity_of(place_of(d, value)),
			    LEFT + i * WIDTH + WIDTH / 2, y + 28,
			    value_text(d, llround(fmin(value, 0x1p62))).text);
		if (d->most <= d->least)
			break;
	}
}

void rank_matrix_write(const struct page *page, const struct rank_matrix *matrix)
{
	struct drawing d = { .page = page, .matrix = matrix };
	fill_cells(&d);
	const int height = d.rows * d.cell_size;
	html_printf(page->out,
		    "<figure class=\"matrix\"><svg viewBox=\"0 0 %d %d\" role=\"group\" aria-label=\"%s from "
		    "each MPI rank to each "
		    "other\">\n<rect class=\"ground\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n",
		    LEFT + SIDE + MARGIN, TOP + height + LEGEND_HEIGHT,
		    matrix->by_messages ? "Messages" : "Bytes", LEFT, TOP, d.columns * d.cell_size, height);
	write_axes(&d);
	for (int i = 0; i < d.rows * d.columns; i++)
		if (d.cells[i].messages || d.cells[i].bytes)
			write_cell(&d, &d.cells[i], LEFT + i % d.columns * d.cell_size,
				   TOP + i / d.columns * d.cell_size);
	write_legend(&d, TOP + height + 16);
	html_printf(page->out, "</svg><figcaption class=\"legend\">The scale is %s.",
		    is_logarithmic(&d) ? "logarithmic" : "linear");
	if (d.ranks_per_cell > 1)
		html_printf(page->out, " A cell is the sum of %s senders and as many receivers%s.",
			    format_count(d.ranks_per_cell).text,
			    d.ranks_per_cell > matrix->pairs.block && !page->export ? "; a click zooms in"
										    : "");
	html_printf(page->out, "</figcaption></figure>\n");
	free(d.cells);
}
