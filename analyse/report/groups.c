#include "analyse/report/report.h"

int groups_write(const struct report *report, struct output *out, struct error *err)
{
	(void)report;
	(void)out;
	return error_set(err, "--groups is not available");
}
