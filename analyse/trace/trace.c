#include "analyse/trace/trace.h"

int trace_export(const struct request *request, struct notes *notes, struct error *err)
{
	(void)request;
	(void)notes;
	return error_set(err, "--trace is not available");
}
