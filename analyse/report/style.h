/* style.h - how the reports for people show amounts, changes and names. */
#ifndef ANALYSE_REPORT_STYLE_H
#define ANALYSE_REPORT_STYLE_H

#include "analyse/base/labels.h"
#include "analyse/model/amount_text.h"
#include "analyse/model/graph.h"
#include "analyse/model/noise.h"
#include "analyse/report/report.h"

/* Spell a value of the view as amount_text() does. style_change() adds a plus sign if the view has a
 * baseline. */
struct number_text style_value(const struct view *view, int64_t value);
struct number_text style_change(const struct view *view, int64_t value);

/* Spells the change between two amounts with its sign or, under --diff-mode, as a percentage of `before`. */
struct number_text style_difference(const struct report *report, enum unit unit, double now, double before);

/* Whether the view has a baseline, and the change from it may be due to sampling alone. */
static inline bool style_is_noise(const struct view *view, const struct cost sides[SIDES])
{
	return view->has_baseline && noise_judge(view, sides) == CHANGE_NOISE;
}

/* Spells the change as a percentage of `total` or, under --diff-mode, of its own value in the baseline. */
struct number_text style_percent(const struct report *report, const struct cost sides[SIDES], int64_t total);

/* Returns "350ms (12.50%)" or, with a baseline, such as "+5ms (+0.10%, new, within noise)". It is interned.
 */
const char *style_cost(const struct report *report, const struct cost sides[SIDES], int64_t total);

/* Returns "PERF_TICKS: 2.50s in all", followed by the baseline's total and the change if there is one. It is
 * interned. */
const char *style_heading(const struct report *report, const struct cost total[SIDES]);

/* Returns the first process's program, and how many more processes there are. It is interned and printable.
 */
const char *style_programs(const struct profile *profile);

/* Shortens a name to `width` characters, unless --full-names is given. The result is interned and printable.
 */
const char *style_name(const struct report *report, const char *name, size_t width);

/* The same for names that are shown together, so that different functions keep different texts. */
void style_labels(const struct report *report, struct name_label *labels, uint32_t count, size_t width);

#endif
