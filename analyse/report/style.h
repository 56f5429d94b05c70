/* style.h - how the reports for people show amounts, names and colour. */
#ifndef ANALYSE_REPORT_STYLE_H
#define ANALYSE_REPORT_STYLE_H

#include "analyse/model/graph.h"
#include "analyse/model/noise.h"
#include "analyse/report/report.h"

/* An amount in the unit, to three digits and without a blank: 350ms, 1.25s, 12.0MiB. Counts are whole. */
struct number_text style_amount(enum unit unit, double amount);

/* A view's value likewise; style_change() gives it a sign if the view has a baseline. */
struct number_text style_value(const struct view *view, int64_t value);
struct number_text style_change(const struct view *view, int64_t value);

/* Whether the view has a baseline, and the change from it may be due to sampling alone. */
static inline bool style_is_noise(const struct view *view, const struct cost sides[SIDES])
{
	return view->has_baseline && noise_judge(view, sides) == CHANGE_NOISE;
}

/* The change as a percentage of the run's total or, under --diff-mode, of its own baseline. */
struct number_text style_percent(const struct report *report, const struct cost sides[SIDES], int64_t total);

/* "350ms (12.50%)", and what is to be said of a change: "+5ms (+0.10%, new, within noise)". Interned. */
const char *style_cost(const struct report *report, const struct cost sides[SIDES], int64_t total);

/* "PERF_TICKS: 2.50s in all", with the baseline's total and the change. Interned. */
const char *style_heading(const struct report *report, const struct cost total[SIDES]);

/* The program of the first process, and how many more there are. Interned and printable. */
const char *style_programs(const struct profile *profile);

/* The name in `width` characters, unless full names are asked for. Interned and printable. */
const char *style_name(const struct report *report, const char *name, size_t width);

#endif
