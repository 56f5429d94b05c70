#include "analyse/report/style.h"

#include "analyse/base/names.h"

struct number_text style_value(const struct view *view, int64_t value)
{
	if (view->counter.unit == UNIT_COUNT)
		return text_thousands(value * view->counter.period);
	return amount_text(view->counter.unit, (double)value * (double)view->counter.period);
}

struct number_text style_change(const struct view *view, int64_t value)
{
	struct number_text result;

	snprintf(result.text, sizeof(result.text), "%s%.36s", view->has_baseline && value > 0 ? "+" : "",
		 style_value(view, value).text);
	return result;
}

struct number_text style_difference(const struct report *report, enum unit unit, double now, double before)
{
	struct number_text result = { "0" };

	if (now != before && !report->options->is_relative)
		snprintf(result.text, sizeof(result.text), "%s%.36s", now > before ? "+" : "",
			 amount_text(unit, now - before).text);
	else if (now != before)
		snprintf(result.text, sizeof(result.text), before > 0 ? "%+.1f%%" : "new",
			 before > 0 ? 100 * (now - before) / before : 0);
	return result;
}

struct number_text style_percent(const struct report *report, const struct cost sides[SIDES], int64_t total)
{
	int64_t whole = report->options->is_relative ? sides[SIDE_BASELINE].value : total;
	int64_t change = cost_change(sides).value;
	struct number_text result = { "-" };

	if (whole || !change)
		snprintf(result.text, sizeof(result.text), "%s%.2f%%",
			 report->view->has_baseline && change > 0 ? "+" : "",
			 change ? 100 * (double)change / (double)whole : 0);
	return result;
}

const char *style_cost(const struct report *report, const struct cost sides[SIDES], int64_t total)
{
	const struct view *view = report->view;
	const char *novelty = view->has_baseline && !view->is_growth_alone ? change_novelty(sides) : "";

	return strings_format(view->strings, "%s (%s%s%s%s)",
			      style_change(view, cost_change(sides).value).text,
			      style_percent(report, sides, total).text, *novelty ? ", " : "", novelty,
			      style_is_noise(view, sides) ? ", within noise" : "");
}

const char *style_heading(const struct report *report, const struct cost total[SIDES])
{
	const struct view *view = report->view;
	const char *name = name_shorten(view->counter.name, 0, view->strings);

	if (view->is_growth_alone)
		return strings_format(view->strings, "%s: %s in all; stacks gained %s and gave back %s", name,
				      style_change(view, cost_change(total).value).text,
				      style_value(view, total[SIDE_RUN].value).text,
				      style_value(view, total[SIDE_BASELINE].value).text);
	const char *heading =
		strings_format(view->strings, "%s: %s %s", name,
			       style_value(view, view_true_total(view, total[SIDE_RUN]).value).text,
			       view->counter.combine == COMBINE_MAX ? "at most" : "in all");
	if (!view->has_baseline)
		return heading;
	return strings_format(view->strings, "%s, %s in the baseline, %s%s", heading,
			      style_value(view, view_true_total(view, total[SIDE_BASELINE]).value).text,
			      style_change(view, cost_change(total).value).text,
			      noise_judge(view, total) == CHANGE_NOISE ? " (within noise)" : "");
}

const char *style_programs(const struct profile *profile)
{
	uint32_t count = profile->processes.count;
	const char *first = name_shorten((count ? profile->processes.items[0].program : NULL) ?: "Profile",
					 60, profile->strings);

	return count > 1 ? strings_format(profile->strings, "%s and %u more", first, count - 1) : first;
}

const char *style_name(const struct report *report, const char *name, size_t width)
{
	return name_shorten(name, report->options->full_names ? 0 : width, report->profile->strings);
}

void style_labels(const struct report *report, struct name_label *labels, uint32_t count, size_t width)
{
	labels_shorten(labels, count, report->options->full_names ? 0 : width, report->profile->strings);
}
