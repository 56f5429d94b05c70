/* The top functions' shares over time, on the timeline page. */
#include "navigator/widgets/timeline_parts.h"

#include "navigator/data/stack_cuts.h"

enum { HEIGHT = 130, MOST_COLUMNS = 200 };

/* Returns, for free(), the band of each node. A stretch of a summed rank is left out, since the sum has the
 * same amount with its true stacks. */
static uint32_t *choose_bands(struct timeline *timeline, struct bands *bands)
{
	const struct view *view = &timeline->whole->view;
	double *weights = allocate(view->functions.count, sizeof *weights);
	uint32_t *functions = stack_cuts_at_mpi(timeline->whole);
	for (uint32_t i = 0; i < timeline->amounts.count; i++) {
		const struct timed_cost *amount = &timeline->amounts.items[i];
		if (amount->label != NO_INDEX)
			weights[functions[amount->node]] += timeline_part_in(amount, timeline->frame.drawn);
	}
	uint32_t *function_bands =
		bands_add_functions(bands, timeline->frame.page, weights, &timeline->palette);
	for (uint32_t node = 0; node < view->tree.nodes.count; node++)
		functions[node] = function_bands[functions[node]];
	free(function_bands);
	free(weights);
	return functions;
}

static void scale_to_height(double *cells, struct columns columns, uint32_t bands)
{
	for (double *column = cells; column < cells + (size_t)columns.count * bands; column += bands) {
		double total = 0;
		for (uint32_t band = 0; band < bands; band++)
			total += column[band];
		for (uint32_t band = 0; total > 0 && band < bands; band++)
			column[band] *= HEIGHT / total;
	}
}

void timeline_write_shares(struct timeline *timeline)
{
	const struct time_frame *frame = &timeline->frame;
	const struct columns columns = timeline_columns(timeline, MOST_COLUMNS);
	struct bands bands = { timeline->whole, .counter = timeline->counter };
	bool has_mpi = false;
	uint32_t *node_bands = choose_bands(timeline, &bands);
	double *cells = allocate((size_t)columns.count * bands.count, sizeof *cells),
	       sums[MOST_BANDS] = { 0 };
	for (uint32_t i = 0; i < timeline->amounts.count; i++) {
		const struct timed_cost *amount = &timeline->amounts.items[i];
		const uint32_t band = node_bands[amount->node];
		has_mpi |= amount->activity == ACTIVITY_MPI;
		if (amount->label == NO_INDEX)
			continue;
		timeline_spread(timeline, amount, columns, cells + band, bands.count);
		sums[band] += timeline_part_in(amount, frame->chosen);
	}
	scale_to_height(cells, columns, bands.count);
	timeline_set_shares(frame->page, &bands, sums);
	if (bands.count > 1) {
		html_printf(frame->page->out,
			    "<section id=\"shares\"><div class=\"lead\"><h2>Top functions</h2><p>The share "
			    "of %s that "
			    "is in each function’s own code%s.</p></div>\n",
			    timeline->whole->view.counter.name, has_mpi ? ", or in each MPI call" : "");
		time_chart_begin(frame, "The shares of the top functions over time", HEIGHT);
		time_chart_label(frame, 4, "100%");
		time_chart_label(frame, HEIGHT / 2.0, "50%");
		time_chart_label(frame, HEIGHT - 4, "0");
		time_chart_begin_strip(frame, 0, HEIGHT);
		bands_draw(&bands, frame, columns, cells, "");
		time_chart_end_strip(frame);
		time_chart_end(frame, HEIGHT);
		bands_write_legend(&bands, frame->page, NULL, 0);
		html_printf(frame->page->out, "</section>\n");
	} else if (frame->page->run->has_summed_ranks && timeline->amounts.count) {
		html_printf(frame->page->out, "<p class=\"lack\">The shares of functions over time are kept "
					      "only for all ranks together.</p>\n");
	}
	free(cells);
	free(node_bands);
}
