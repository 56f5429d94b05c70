#include "analyse/report/report.h"

int regions_write(const struct report *report, struct output *out, struct error *err)
{
	(void)report;
	(void)out;
	return error_set(err, "--regions is not available");
}
