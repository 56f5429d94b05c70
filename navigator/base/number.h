/* number.h - reads the whole numbers of options and addresses. */
#ifndef NAVIGATOR_BASE_NUMBER_H
#define NAVIGATOR_BASE_NUMBER_H

#include "analyse/base/digits.h"

/* Whether text is nothing but the decimal digits of a number up to max. Only then is *number set. */
static inline bool number_parse(const char *text, int64_t max, int64_t *number)
{
	int64_t value;
	if (!digits_parse_decimal(text, &value) || value > max)
		return false;
	*number = value;
	return true;
}

#endif
