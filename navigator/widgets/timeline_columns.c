/* Sums timed amounts into the columns of a picture. */
#include "navigator/widgets/timeline_parts.h"

#include <math.h>

/* A column with fewer samples shows mostly noise. A short run still gets enough columns to have phases. */
enum { SAMPLES_PER_COLUMN = 8, FEWEST_COLUMNS = 40 };

struct columns timeline_columns(const struct timeline *timeline, uint32_t most)
{
	const struct time_frame *frame = &timeline->frame;
	const struct counter *counter = &timeline->whole->view.counter;
	const double wanted = counter->unit == UNIT_NANOSECONDS
				      ? SAMPLES_PER_COLUMN * (double)counter->period /
						(double)frame->page->run->axis.width_ns
				      : 1;
	const double widest = (double)(frame->drawn.end - frame->drawn.first) / FEWEST_COLUMNS;
	return time_chart_columns(frame, most, (uint32_t)fmin(ceil(wanted), widest));
}

static uint32_t lesser(uint32_t a, uint32_t b)
{
	return a < b ? a : b;
}

double timeline_part_in(const struct timed_cost *cost, struct bin_range bins)
{
	const uint32_t first = cost->bins.first > bins.first ? cost->bins.first : bins.first,
		       end = lesser(cost->bins.end, bins.end);
	return first >= end ? 0 : cost->amount * (end - first) / (cost->bins.end - cost->bins.first);
}

void timeline_spread(const struct timeline *timeline, const struct timed_cost *cost, struct columns columns,
		     double *cells, uint32_t stride)
{
	const struct bin_range drawn = timeline->frame.drawn;
	uint32_t column =
		cost->bins.first > drawn.first ? (cost->bins.first - drawn.first) / columns.bins : 0;
	for (; column < columns.count && drawn.first + column * columns.bins < cost->bins.end; column++) {
		const uint32_t first = drawn.first + column * columns.bins;
		cells[(size_t)column * stride] += timeline_part_in(
			cost, (struct bin_range){ first, lesser(first + columns.bins, drawn.end) });
	}
}

void timeline_set_shares(const struct page *page, struct bands *bands, const double *sums)
{
	double total = 0;
	for (uint32_t i = 0; i < bands->count; i++)
		total += sums[i];
	for (uint32_t i = 0; i < bands->count; i++)
		if (sums[i] > 0 || bands->items[i].row)
			bands->items[i].figure =
				page_format(page, "%.1f%%", total > 0 ? 100 * sums[i] / total : 0);
}
