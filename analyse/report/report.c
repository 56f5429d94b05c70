#include "analyse/report/report.h"

#include <math.h>
#include <stdarg.h>

#include "analyse/base/libiberty.h"

double report_tick_period(const struct counter *counter)
{
	return counter->unit == UNIT_NANOSECONDS || counter->unit == UNIT_NANOJOULES
		       ? (double)counter->period / 1e9
		       : 0;
}

struct number_text report_tick_text(const struct counter *counter)
{
	double period = report_tick_period(counter);

	return text_number(period, period > 0 && counter->period % 1000 ? 9 : 6, 0, NULL);
}

struct number_text report_value(const struct report *report, int64_t value)
{
	double period = report_tick_period(&report->view->counter);

	/* igprof keeps its period in a float, which decides how 0.115 s is rounded. */
	if (report->options->igprof)
		period = (float)period;
	if (period <= 0)
		return text_thousands(value * report->view->counter.period);
	double hundredths = round((double)value * period * 100);
	return number_text_fixed((uint64_t)fabs(hundredths), 2,
				 (struct number_look){ hundredths < 0 ? "-" : NULL, '\'', NULL });
}

const char *report_unit(const struct counter *counter)
{
	static const char *const words[] = { [UNIT_COUNT] = "",
					     [UNIT_BYTES] = " bytes",
					     [UNIT_NANOSECONDS] = " seconds",
					     [UNIT_NANOJOULES] = " joules" };

	return string_starts(counter->name, "FD_") ? " descriptors" : words[counter->unit];
}

uint32_t report_note_count(const struct report *report)
{
	return report->options->igprof || report->options->csv ? 0 : report->notes->sentences.count;
}

void report_notes(const struct report *report, const char *after, FILE *out)
{
	uint32_t count = report_note_count(report);

	for (uint32_t i = 0; i < count; i++)
		text_put_line("Note: ", report->notes->sentences.items[i], out);
	fputs(count ? after : "", out);
}

void report_remark(const struct report *report, FILE *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *sentence = xvasprintf(format, arguments);
	va_end(arguments);
	if (report->options->csv)
		notes_add(report->notes, "%s", sentence);
	else
		text_put_line("", sentence, out);
	free(sentence);
}
