/* number.h - reads the whole numbers of options and addresses. */
#ifndef NAVIGATOR_BASE_NUMBER_H
#define NAVIGATOR_BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Whether text is nothing but the decimal digits of a number up to max. Only then is *number set. */
bool number_parse(const char *text, int64_t max, int64_t *number);

#endif
