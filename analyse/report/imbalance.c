#include "analyse/report/report.h"

int imbalance_write(const struct report *report, struct output *out, struct error *err)
{
	(void)report;
	(void)out;
	return error_set(err, "--imbalance is not available");
}
