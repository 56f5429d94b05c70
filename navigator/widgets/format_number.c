#include "navigator/widgets/format_number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analyse/model/noise.h"

enum { MAX_DIGITS = 40, MIN_SECOND_DECIMALS = 2, MAX_SECOND_DECIMALS = 6 };

/* The width of long double keeps every 64-bit count exact. */
static struct figure grouped(long double number, int decimals, const char *suffix)
{
	char digits[MAX_DIGITS];
	if (decimals == 0 && fabsl(number) < 1e18L) /* far faster, and most cells are whole numbers */
		snprintf(digits, sizeof digits, "%lld", llroundl(fabsl(number)));
	else if (snprintf(digits, sizeof digits, "%.*Lf", decimals, fabsl(number)) >= (int)sizeof digits)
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

static bool is_in_billionths(const struct counter *counter)
{
	return counter->unit == UNIT_NANOSECONDS || counter->unit == UNIT_NANOJOULES;
}

/* With enough decimals that a single sample does not read as zero. */
static struct figure billionths(const struct counter *counter, long double amount, const char *suffix)
{
	int decimals = MIN_SECOND_DECIMALS;
	for (int64_t step = 10000000; decimals < MAX_SECOND_DECIMALS && counter->period < step; step /= 10)
		decimals++;
	return grouped(amount / 1e9L, decimals, suffix);
}

struct figure format_count(int64_t count)
{
	return grouped((long double)count, 0, "");
}

struct figure format_value(const struct counter *counter, int64_t value)
{
	const long double amount = (long double)value * (long double)counter->period;
	return is_in_billionths(counter) ? billionths(counter, amount, "") : grouped(amount, 0, "");
}

const char *format_unit(const struct counter *counter)
{
	return counter->unit == UNIT_NANOSECONDS  ? "seconds"
	       : counter->unit == UNIT_NANOJOULES ? "joules"
	       : counter->unit == UNIT_BYTES      ? "bytes"
						  : "";
}

/* In the largest of the units, each `step` times the one before, that leaves at least 1. */
static struct figure scaled(long double amount, long double step, const char *const *units)
{
	size_t unit = 0;
	for (; fabsl(amount) >= step && units[unit + 1]; unit++)
		amount /= step;
	return grouped(amount, unit > 0, units[unit]);
}

struct figure format_in_unit(const struct counter *counter, long double amount)
{
	static const char *const bytes[] = { " B", " KiB", " MiB", " GiB", " TiB", " PiB", NULL };
	static const char *const times[] = { " ns", " µs", " ms", NULL };
	static const char *const counts[] = { "", " k", " M", " G", " T", " P", NULL };
	enum { FINE_PERIOD_NS = 1000, LONGEST_PLAIN_COUNT = 9999999 };

	if (counter->unit == UNIT_BYTES)
		return scaled(amount, 1024, bytes);
	if (counter->unit == UNIT_NANOSECONDS && counter->period < FINE_PERIOD_NS)
		return fabsl(amount) < 1e9L ? scaled(amount, 1000, times) : grouped(amount / 1e9L, 3, " s");
	if (is_in_billionths(counter))
		return billionths(counter, amount, counter->unit == UNIT_NANOSECONDS ? " s" : " J");
	return fabsl(amount) > LONGEST_PLAIN_COUNT ? scaled(amount, 1000, counts)
						   : grouped(amount, amount != floorl(amount), "");
}

struct figure format_amount(const struct counter *counter, int64_t value)
{
	return format_in_unit(counter, (long double)value * (long double)counter->period);
}

struct figure format_bytes(int64_t bytes)
{
	return format_amount(&(struct counter){ .unit = UNIT_BYTES, .period = 1 }, bytes);
}

struct figure format_share(const struct slice *slice, const struct cost sides[SIDES])
{
	struct figure figure;
	snprintf(figure.text, sizeof figure.text, "%.60s (%.1f%%)",
		 format_amount(&slice->view.counter, sides[SIDE_RUN].value).text,
		 slice_percent(slice, sides));
	return figure;
}

struct figure format_change(const struct view *view, const struct cost sides[SIDES])
{
	const int64_t value = sides[SIDE_RUN].value, before = sides[SIDE_BASELINE].value;
	if (value == before)
		return (struct figure){ "0" };
	const long double change = (long double)value - (long double)before;
	const struct figure percent = before && value
					      ? grouped(fabsl(100 * change / before),
							fabsl(change) * 10 < fabsl((long double)before), "%")
					      : (struct figure){ "" };
	const char *sign = change > 0 ? "+" : "-";
	struct figure figure;
	snprintf(figure.text, sizeof figure.text, "%s%s%.40s (%s%.40s)",
		 noise_judge(view, sides) == CHANGE_NOISE ? "~ " : "", sign,
		 format_in_unit(&view->counter, fabsl(change) * (long double)view->counter.period).text,
		 !before  ? "new"
		 : !value ? "gone"
			  : sign,
		 percent.text);
	return figure;
}

const char *format_trend(const struct view *view, const struct cost sides[SIDES])
{
	const enum change change = noise_judge(view, sides);
	return change == CHANGE_UP ? "up" : change == CHANGE_DOWN ? "down" : "level";
}
