#include "navigator/view/figure.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DIGITS = 40, MIN_SECOND_DECIMALS = 2, MAX_SECOND_DECIMALS = 6 };

/* The width of long double keeps every 64-bit count exact. */
static struct figure grouped(long double number, int decimals, const char *suffix)
{
	char digits[MAX_DIGITS];
	if (snprintf(digits, sizeof digits, "%.*Lf", decimals, fabsl(number)) >= (int)sizeof digits)
		strcpy(digits, "inf");
	const size_t whole = strcspn(digits, ".");

	struct figure figure = { "" };
	size_t size = 0;
	if (number < 0)
		figure.text[size++] = '-';
	for (size_t i = 0; digits[i]; i++) {
		if (i > 0 && i < whole && (whole - i) % 3 == 0)
			figure.text[size++] = ',';
		figure.text[size++] = digits[i];
	}
	snprintf(figure.text + size, sizeof figure.text - size, "%s", suffix);
	return figure;
}

/* With enough decimals that a single sample does not read as zero. */
static struct figure seconds(const struct summary *summary, int64_t value, const char *suffix)
{
	int decimals = MIN_SECOND_DECIMALS;
	while (decimals < MAX_SECOND_DECIMALS && summary->period < pow(10, 9 - decimals))
		decimals++;
	return grouped((long double)value * summary->period / 1e9L, decimals, suffix);
}

struct figure figure_count(int64_t count)
{
	return grouped((long double)count, 0, "");
}

struct figure figure_value(const struct summary *summary, int64_t value)
{
	if (summary->unit == UNIT_NANOSECONDS)
		return seconds(summary, value, "");
	return grouped((long double)value * summary->period, 0, "");
}

const char *figure_unit(const struct summary *summary)
{
	static const char *const units[] = {
		[UNIT_COUNT] = "",
		[UNIT_BYTES] = "bytes",
		[UNIT_NANOSECONDS] = "seconds",
	};
	return units[summary->unit];
}

struct figure figure_amount(const struct summary *summary, int64_t value)
{
	if (summary->unit == UNIT_NANOSECONDS)
		return seconds(summary, value, " s");
	if (summary->unit == UNIT_COUNT)
		return figure_value(summary, value);

	static const char *const multiples[] = { " B", " KiB", " MiB", " GiB", " TiB", " PiB" };
	long double amount = (long double)value * summary->period;
	size_t multiple = 0;
	for (; fabsl(amount) >= 1024 && multiple + 1 < sizeof multiples / sizeof *multiples; multiple++)
		amount /= 1024;
	return grouped(amount, multiple > 0, multiples[multiple]);
}
