/* sizes.c - adds up histograms of sizes, and writes them into a dump. */
#include "lib/modes/traffic/sizes.h"

#include "lib/dump/format.h"

void sizes_merge(struct sizes *sum, const struct sizes *part)
{
	for (unsigned bar = 0; bar < SIZES_BARS; bar++) {
		sum->bars[bar].count += part->bars[bar].count;
		sum->bars[bar].bytes += part->bars[bar].bytes;
	}
}

void sizes_write_facts(const struct sizes *sizes, const char *counter)
{
	for (unsigned bar = 0; bar < SIZES_BARS; bar++) {
		if (!sizes->bars[bar].count)
			continue;
		format_fact("sizes");
		format_text("counter", counter);
		format_number("min", (UINT64_C(1) << bar) / 2);
		format_number("max", (UINT64_C(1) << bar) - 1);
		format_number("count", sizes->bars[bar].count);
		format_number("bytes", sizes->bars[bar].bytes);
		format_end_fact();
	}
}
