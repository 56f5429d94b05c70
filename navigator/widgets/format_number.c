#include "navigator/widgets/format_number.h"

#include <math.h>
#include <stdio.h>

#include "analyse/model/noise.h"

enum { MIN_SECOND_DECIMALS = 2, MAX_SECOND_DECIMALS = 6 };

static struct number_text grouped(long double number, unsigned decimals, const char *suffix)
{
	return text_number(number, decimals, ',', suffix);
}

static bool is_in_billionths(const struct counter *counter)
{
	return counter->unit == UNIT_NANOSECONDS || counter->unit == UNIT_NANOJOULES;
}

/* Spells nanoseconds as seconds, or nanojoules as joules, with enough decimals that one sample does not read
 * as zero. */
static struct number_text billionths(const struct counter *counter, long double amount, const char *suffix)
{
	unsigned decimals = MIN_SECOND_DECIMALS;
	for (int64_t step = 10000000; decimals < MAX_SECOND_DECIMALS && counter->period < step; step /= 10)
		decimals++;
	return grouped(amount / 1e9L, decimals, suffix);
}

struct number_text format_count(int64_t count)
{
	return grouped((long double)count, 0, "");
}

struct number_text format_value(const struct counter *counter, int64_t value)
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

/* Spells the amount in the largest unit that leaves at least 1. Each unit is `step` times the one before. */
static struct number_text scaled(long double amount, long double step, const char *const *units)
{
	size_t unit = 0;
	for (; fabsl(amount) >= step && units[unit + 1]; unit++)
		amount /= step;
	return grouped(amount, unit > 0, units[unit]);
}

struct number_text format_in_unit(const struct counter *counter, long double amount)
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

struct number_text format_amount(const struct counter *counter, int64_t value)
{
	return format_in_unit(counter, (long double)value * (long double)counter->period);
}

struct number_text format_bytes(int64_t bytes)
{
	return format_amount(&(struct counter){ .unit = UNIT_BYTES, .period = 1 }, bytes);
}

struct number_text format_share(const struct slice *slice, const struct cost sides[SIDES])
{
	struct number_text result;
	snprintf(result.text, sizeof result.text, "%.60s (%.1f%%)",
		 format_amount(&slice->view.counter, sides[SIDE_RUN].value).text,
		 slice_percent(slice, sides));
	return result;
}

struct number_text format_change(const struct view *view, const struct cost sides[SIDES])
{
	const int64_t value = sides[SIDE_RUN].value, before = sides[SIDE_BASELINE].value;
	if (value == before)
		return (struct number_text){ "0" };
	const long double change = (long double)value - (long double)before;
	const struct number_text percent =
		before && value ? grouped(fabsl(100 * change / before),
					  fabsl(change) * 10 < fabsl((long double)before), "%")
				: (struct number_text){ "" };
	const char *sign = change > 0 ? "+" : "-";
	struct number_text result;
	snprintf(result.text, sizeof result.text, "%s%s%.40s (%s%.40s)",
		 noise_judge(view, sides) == CHANGE_NOISE ? "~ " : "", sign,
		 format_in_unit(&view->counter, fabsl(change) * (long double)view->counter.period).text,
		 !before  ? "new"
		 : !value ? "gone"
			  : sign,
		 percent.text);
	return result;
}

const char *format_trend(const struct view *view, const struct cost sides[SIDES])
{
	const enum change change = noise_judge(view, sides);
	return change == CHANGE_UP ? "up" : change == CHANGE_DOWN ? "down" : "level";
}
