#include "analyse/model/amount_text.h"

#include <math.h>

struct number_text amount_text(enum unit unit, double amount)
{
	static const struct {
		double step;
		const char *names[7];
	} scales[] = {
		[UNIT_COUNT] = { 1, { "" } },
		[UNIT_BYTES] = { 1024, { "B", "KiB", "MiB", "GiB", "TiB", "PiB" } },
		[UNIT_NANOSECONDS] = { 1000, { "ns", "us", "ms", "s" } },
		[UNIT_NANOJOULES] = { 1000, { "nJ", "uJ", "mJ", "J", "kJ", "MJ" } },
	};
	const char *const *name = scales[unit].names;

	for (; name[1] && fabs(amount) >= scales[unit].step - 0.5; name++)
		amount /= scales[unit].step;
	bool is_whole = fabs(amount) >= 99.95 || (name == scales[unit].names && amount == floor(amount));
	return text_number(amount,
			   is_whole                ? 0
			   : fabs(amount) >= 9.995 ? 1
						   : 2,
			   '\'', amount != 0 ? *name : NULL);
}
