/* figure.h - numbers as people read them. Each comes back by value, so nothing needs freeing. */
#ifndef NAVIGATOR_VIEW_FIGURE_H
#define NAVIGATOR_VIEW_FIGURE_H

#include "navigator/data/profile.h"

struct figure {
	char text[64];
};

/* "1,234,567" */
struct figure figure_count(int64_t count);

/* A counter's value for a column, in full and without its unit: "1.250" or "1,234,567". */
struct figure figure_value(const struct summary *summary, int64_t value);

/* The unit of figure_value(): "seconds", "bytes", or "" for a plain count. */
const char *figure_unit(const struct summary *summary);

/* A counter's value for a sentence, rounded and with its unit: "1.250 s" or "1.2 MiB". */
struct figure figure_amount(const struct summary *summary, int64_t value);

#endif
