#include "navigator/widgets/time_chart.h"

#include <math.h>

#include "navigator/widgets/chart.h"

enum { AXIS_HEIGHT = 22, MOST_TICKS = 12, LONGEST_IN_SECONDS = 600, LONGEST_IN_MINUTES = 300 };

/* Returns the time of a bin's start from the start of the job, within the run. */
static double edge_ns(const struct time_frame *frame, uint32_t bin)
{
	return (double)time_axis_edge_ns(&frame->page->run->axis, bin);
}

static double percent_at(const struct time_frame *frame, double time_ns)
{
	const double start = edge_ns(frame, frame->drawn.first), end = edge_ns(frame, frame->drawn.end);
	return 100 * (time_ns - start) / fmax(1, end - start);
}

void time_chart_begin(const struct time_frame *frame, const char *description, uint32_t height)
{
	html_printf(frame->page->out,
		    "<div class=\"plot\"><svg width=\"100%%\" height=\"%u\" role=\"group\" aria-label=\"%s\" "
		    "data-start=\"%.6f\" data-end=\"%.6f\">\n",
		    height + AXIS_HEIGHT, description, edge_ns(frame, frame->drawn.first) / 1e9,
		    edge_ns(frame, frame->drawn.end) / 1e9);
}

/* The ticks are spelled as the form of the range takes them. */
static void write_axis(const struct time_frame *frame, uint32_t height)
{
	const double start = edge_ns(frame, frame->drawn.first), end = edge_ns(frame, frame->drawn.end);
	const double span_s = (end - start) / 1e9;
	const int unit_s = span_s <= LONGEST_IN_SECONDS ? 1 : span_s <= 60 * LONGEST_IN_MINUTES ? 60 : 3600;
	const double step = chart_step(fmax(1e6, (end - start) / unit_s / MOST_TICKS)),
		     step_ns = step * unit_s;
	const double first = ceil(start / step_ns);
	for (int i = 0; i <= MOST_TICKS && (first + i) * step_ns <= end; i++) {
		const double x = percent_at(frame, (first + i) * step_ns);
		html_printf(frame->page->out,
			    "<g class=\"tick\"><line x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%u\" y2=\"%u\"/>"
			    "<text x=\"%.2f%%\" y=\"%u\">%s</text></g>\n",
			    x, x, height, height + 5, x, height + AXIS_HEIGHT - 5,
			    page_format(frame->page, "%.9g %s", (first + i) * step / 1e9,
					unit_s == 1    ? "s"
					: unit_s == 60 ? "min"
						       : "h"));
	}
}

static void write_veil(const struct time_frame *frame, uint32_t first, uint32_t end, uint32_t height)
{
	const double x = percent_at(frame, edge_ns(frame, first));
	if (end > first)
		html_printf(frame->page->out,
			    "<rect class=\"veil\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"%u\"/>", x,
			    percent_at(frame, edge_ns(frame, end)) - x, height);
}

void time_chart_end(const struct time_frame *frame, uint32_t height)
{
	write_veil(frame, frame->drawn.first, frame->chosen.first, height);
	write_veil(frame, frame->chosen.end, frame->drawn.end, height);
	html_printf(frame->page->out, "<g>");
	write_axis(frame, height);
	html_printf(frame->page->out, "</g></svg></div>\n");
}

void time_chart_label(const struct time_frame *frame, double y, const char *text)
{
	html_printf(frame->page->out, "<text class=\"label\" x=\"-8\" y=\"%.1f\">%s</text>", y + 4, text);
}

/* The first bin starts before the job and the last ends after it, so the strip shows only a part of each. */
void time_chart_begin_strip(const struct time_frame *frame, uint32_t top, uint32_t height)
{
	const struct time_axis *axis = &frame->page->run->axis;
	const double width = (double)axis->width_ns, start = edge_ns(frame, frame->drawn.first);
	const double left =
		(start + (double)(axis->origin_ns - axis->start_ns)) / width - (double)frame->drawn.first;
	html_printf(
		frame->page->out,
		"<rect class=\"ground\" y=\"%u\" width=\"100%%\" height=\"%u\"/><svg y=\"%u\" height=\"%u\" "
		"viewBox=\"%.3f -%u %.3f %u\" preserveAspectRatio=\"none\">",
		top, height, top, height, left, height,
		fmax(0.001, (edge_ns(frame, frame->drawn.end) - start) / width), height);
}

void time_chart_end_strip(const struct time_frame *frame)
{
	html_printf(frame->page->out, "</svg>\n");
}

struct columns time_chart_columns(const struct time_frame *frame, uint32_t most, uint32_t least_bins)
{
	const uint32_t all = frame->drawn.end - frame->drawn.first, fitting = (all - 1) / most + 1;
	const uint32_t bins = fitting > least_bins ? fitting : least_bins;
	return (struct columns){ (all - 1) / bins + 1, bins };
}

void time_chart_steps(const struct time_frame *frame, struct columns columns, const uint32_t *heights,
		      const char *class, const char *title)
{
	struct html *out = frame->page->out;
	uint32_t level = 0, start = 0;
	html_printf(out, "<path class=\"%s\" d=\"M0 0", class);
	for (uint32_t column = 0; column <= columns.count; column++) {
		const uint32_t height = column < columns.count ? heights[column] : 0;
		if (height == level)
			continue;
		html_printf(out, "h%uv%d", (column - start) * columns.bins, (int)level - (int)height);
		level = height;
		start = column;
	}
	html_printf(out, "\"><title>%s</title></path>", title);
}
