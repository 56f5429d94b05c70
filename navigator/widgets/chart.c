#include "navigator/widgets/chart.h"

#include <math.h>

#include "navigator/widgets/format_number.h"

enum { WIDTH = 1320, AXIS_HEIGHT = 22, GRID_LINES = 4 };

double chart_step(double least)
{
	const double power = pow(10, floor(log10(fmax(least, 1))));
	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

struct chart chart_begin(const struct page *page, const char *description, const struct counter *counter,
			 double largest, int height)
{
	const double least = fmax(1, fmin(largest, 1e30) / GRID_LINES);
	const double step = counter->unit == UNIT_BYTES ? exp2(ceil(log2(least))) : chart_step(least);
	const int lines = (int)fmin(GRID_LINES, fmax(1, ceil(largest / step)));
	const struct chart chart = { page, height - AXIS_HEIGHT, lines * step };
	html_printf(page->out,
		    "<svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"group\" aria-label=\"%s\">\n", WIDTH,
		    height, description);
	for (int i = 0; i <= lines; i++) {
		const double y = chart_y(&chart, i * step);
		html_printf(page->out,
			    "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text class=\"value\" x=\"%d\" "
			    "y=\"%.1f\">%s</text>\n",
			    CHART_LEFT, y, CHART_RIGHT, CHART_LEFT - 8, y + 4,
			    i ? format_in_unit(counter, i * step).text : "0");
	}
	return chart;
}

void chart_end(const struct chart *chart)
{
	html_printf(chart->page->out, "</svg>\n");
}

double chart_x(double part)
{
	return CHART_LEFT + part * (CHART_RIGHT - CHART_LEFT);
}

double chart_y(const struct chart *chart, double amount)
{
	return chart->bottom - amount / chart->ceiling * (chart->bottom - CHART_TOP);
}

void chart_tick(const struct chart *chart, double part, const char *text)
{
	html_printf(chart->page->out,
		    "<path class=\"grid\" d=\"M%.1f %dv5\"/><text x=\"%.1f\" y=\"%d\">%s</text>\n",
		    chart_x(part), chart->bottom, chart_x(part), chart->bottom + AXIS_HEIGHT - 4, text);
}
