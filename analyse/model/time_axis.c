#include "analyse/model/time_axis.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "analyse/model/amount_text.h"

static const struct {
	const char *name;
	double ns;
} time_units[] = {
	{ "s", 1e9 }, { "m", 60e9 }, { "h", 3600e9 }, { "", 1e9 }, { "ms", 1e6 }, { "min", 60e9 }
};

struct time_axis time_axis_fit(int64_t origin_ns, int64_t end_ns, int64_t least_width_ns, uint32_t most_bins)
{
	int64_t width = least_width_ns > TIME_LEAST_WIDTH_NS ? least_width_ns : TIME_LEAST_WIDTH_NS;

	end_ns = end_ns > origin_ns ? end_ns : origin_ns + 1;
	while ((end_ns - 1) / width - origin_ns / width >= most_bins)
		width *= 2;
	return (struct time_axis){ origin_ns / width * width, width,
				   (uint32_t)((end_ns - 1) / width - origin_ns / width + 1), origin_ns,
				   end_ns };
}

uint32_t time_axis_bin(const struct time_axis *axis, int64_t time_ns)
{
	int64_t bin = time_ns > axis->start_ns ? (time_ns - axis->start_ns) / axis->width_ns : 0;

	return bin < axis->bins ? (uint32_t)bin : axis->bins - 1;
}

int64_t time_axis_edge_ns(const struct time_axis *axis, uint32_t edge)
{
	if (edge >= axis->bins)
		return axis->end_ns - axis->origin_ns;
	return edge ? axis->start_ns + edge * axis->width_ns - axis->origin_ns : 0;
}

uint32_t time_axis_snap(const struct time_axis *axis, double time_ns)
{
	if (time_ns >= (double)time_axis_edge_ns(axis, axis->bins))
		return axis->bins;
	uint32_t bin = time_axis_bin(axis, axis->origin_ns + (int64_t)time_ns);
	return bin + (time_ns - (double)time_axis_edge_ns(axis, bin) >
		      (double)time_axis_edge_ns(axis, bin + 1) - time_ns);
}

struct number_text time_axis_edge_text(const struct time_axis *axis, uint32_t edge)
{
	enum { MOST_DECIMALS = 13, LARGEST_UNIT = 2 };
	double time_ns = (double)time_axis_edge_ns(axis, edge), scale = 1;
	unsigned unit = 0, decimals = 0;

	while (unit < LARGEST_UNIT && time_ns >= 1000 * time_units[unit].ns)
		unit++;
	for (; decimals < MOST_DECIMALS; decimals++) {
		double shown_ns = round(time_ns / time_units[unit].ns * scale) / scale * time_units[unit].ns;

		if (fabs(shown_ns - time_ns) < (double)axis->width_ns / 2 &&
		    time_axis_snap(axis, shown_ns) == edge)
			break;
		scale *= 10;
	}
	return text_number(round(time_ns / time_units[unit].ns * scale) / scale, decimals, 0,
			   time_units[unit].name);
}

int time_spec_parse(struct time_spec *spec, const char *text, struct error *err)
{
	const char *unit = text + strspn(text, "0123456789.");
	char *end;
	double number = strtod(text, &end);

	if (unit > text && end == unit && !strcmp(unit, "%")) {
		*spec = (struct time_spec){ text, true, number / 100 };
		return number <= 100 ? 0 : error_set(err, "'%.40s' is more than the whole run", text);
	}
	for (size_t i = 0; unit > text && end == unit && i < LENGTH(time_units); i++)
		if (!strcasecmp(unit, time_units[i].name)) {
			*spec = (struct time_spec){ text, false, number * time_units[i].ns };
			return 0;
		}
	return error_set(err, "'%.40s' is not a time such as 90, 250ms, 1.5s, 10m, 2h or 25%%", text);
}

int time_axis_range(const struct time_axis *axis, const struct time_spec *from, const struct time_spec *to,
		    struct bin_range *range, struct error *err)
{
	double duration_ns = (double)time_axis_edge_ns(axis, axis->bins);
	double from_ns = from->number * (from->is_share ? duration_ns : 1);
	double to_ns = to->text ? to->number * (to->is_share ? duration_ns : 1) : duration_ns;
	struct number_text duration = time_axis_edge_text(axis, axis->bins);
	const char *first = from->text ?: "the start", *last = to->text ?: "the end";

	if (from_ns >= duration_ns)
		return error_set(err, "the range from %.40s on is outside the run, which took %s", first,
				 duration.text);
	if (from_ns > to_ns)
		return error_set(err, "the range from %.40s to %.40s is reversed, in a run of %s", first,
				 last, duration.text);
	*range = (struct bin_range){ time_axis_snap(axis, from_ns), time_axis_snap(axis, to_ns) };
	if (range->first == range->end)
		return error_set(err,
				 "the range from %.40s to %.40s is empty, since time is kept in steps of %s",
				 first, last, amount_text(UNIT_NANOSECONDS, (double)axis->width_ns).text);
	return 0;
}

const char *time_range_phrase(const struct time_axis *axis, struct bin_range range, struct strings *strings)
{
	return strings_format(
		strings, "from %s to %s of a run of %s", time_axis_edge_text(axis, range.first).text,
		time_axis_edge_text(axis, range.end).text, time_axis_edge_text(axis, axis->bins).text);
}

const char *time_error_sentence(const struct counter *counter, struct time_error error, double total,
				struct strings *strings)
{
	const double least = total / 1000;
	const char *stack = NULL, *estimated = NULL;

	if ((double)error.stack > least)
		stack = strings_format(strings,
				       "about %s of each stack may be on the wrong side of each edge",
				       amount_text(counter->unit, (double)error.stack).text);
	if ((double)error.estimated > least)
		estimated = strings_format(strings, "the time of %s in the whole run is an estimate",
					   amount_text(counter->unit, (double)error.estimated).text);
	if (!stack && !estimated)
		return NULL;
	return strings_format(strings, "%s is not timed exactly: %s%s%s.", counter->name, stack ?: "",
			      stack && estimated ? ", and " : "", estimated ?: "");
}
