/* format_number.h - numbers as people read them. Each comes back by value, so nothing needs freeing. */
#ifndef NAVIGATOR_WIDGETS_FORMAT_NUMBER_H
#define NAVIGATOR_WIDGETS_FORMAT_NUMBER_H

#include "analyse/base/text.h"
#include "navigator/data/slice.h"

/* "1,234,567" */
struct number_text format_count(int64_t count);

/* A counter's value for a column, in full and without its unit: "1.250" or "1,234,567". */
struct number_text format_value(const struct counter *counter, int64_t value);

/* The unit of format_value(): "seconds", "joules", "bytes", or "" for a plain count. */
const char *format_unit(const struct counter *counter);

/* A counter's value for a sentence, rounded and with its unit: "1.250 s" or "1.2 MiB". */
struct number_text format_amount(const struct counter *counter, int64_t value);

/* The same for an amount that is in the counter's unit already, such as a mean. */
struct number_text format_in_unit(const struct counter *counter, long double amount);

struct number_text format_bytes(int64_t bytes);

/* "1.250 s (12.5%)" */
struct number_text format_share(const struct slice *slice, const struct cost sides[SIDES]);

/* "+1.250 s (+50%)", "+1.250 s (new)" or "0"; with a "~" in front if it may be noise. */
struct number_text format_change(const struct view *view, const struct cost sides[SIDES]);

/* Returns the CSS class of that change: "up", "down" or "level". */
const char *format_trend(const struct view *view, const struct cost sides[SIDES]);

#endif
