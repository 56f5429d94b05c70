/* number_text.h - spells the numbers of every report and page: 1234567, 1'234'567, 1,234,567 or 1.25s.
 * The caller chooses the unit and the rounding. It uses no stdio, locale or malloc, and is signal-safe. */
#ifndef LIB_COMMON_NUMBER_TEXT_H
#define LIB_COMMON_NUMBER_TEXT_H

#include <stdint.h>

/* Returned by value, so that `.text` can be an argument of printf(). What does not fit is dropped. */
struct number_text {
	char text[96];
};

/* What stands around and between the digits. */
struct number_look {
	const char *prefix; /* such as a sign; may be NULL */
	char separator;     /* of thousands; 0 for none */
	const char *suffix; /* such as a unit; may be NULL */
};

/* Spells scaled / 10^decimals, with at most 19 decimals: 125 with two decimals gives "1.25". */
struct number_text number_text_fixed(uint64_t scaled, unsigned decimals, struct number_look look);

/* Spells a number that is given as digits, with or without a decimal point. */
struct number_text number_text_from_digits(const char *digits, struct number_look look);

#endif
