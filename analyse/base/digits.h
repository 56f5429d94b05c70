/* digits.h - reads unsigned numbers from text. Unlike strtoull(), these functions accept no sign, blank or
 * prefix. They are inline because reading a dump spends most of its time in them. */
#ifndef ANALYSE_BASE_DIGITS_H
#define ANALYSE_BASE_DIGITS_H

#include <stdbool.h>
#include <stdint.h>

/* Returns the value of a hexadecimal digit of either case, or UINT_MAX for any other character. */
static inline unsigned digit_value(char c)
{
	/* The table holds each value plus one. A branch between digits and letters would be mispredicted. */
	static const unsigned char values[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
		12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
	};

	return values[(unsigned char)c] - 1U;
}

/* Reads the digits at *at, in base 10 or 16, and moves *at past them. Returns false if there is no digit, or
 * if the number does not fit in 64 bits; *at is then at the first digit that did not fit. */
static inline bool digits_take(const char **at, unsigned base, uint64_t *number)
{
	const char *start = *at, *next = start;
	uint64_t value = 0;

	for (unsigned digit; (digit = digit_value(*next)) < base; next++) {
		if (__builtin_expect(value >= UINT64_MAX / 16, 0) && value > (UINT64_MAX - digit) / base)
			break;
		value = value * base + digit;
	}
	*at = next;
	*number = value;
	return next > start && digit_value(*next) >= base;
}

/* Returns false unless the whole text is a decimal number that fits in an int64_t. */
static inline bool digits_parse_decimal(const char *text, int64_t *number)
{
	uint64_t value;
	bool is_number = digits_take(&text, 10, &value);

	*number = (int64_t)value;
	return is_number && !*text && value <= INT64_MAX;
}

#endif
