#include "analyse/driver/analysis.h"

int analysis_run(const struct request *request, struct notes *notes, struct error *err)
{
	struct loaded_profiles loaded;
	struct output out;

	if (request->format->run)
		return request->format->run(request, notes, err);
	if (output_guard_open(request, &out, err) < 0)
		return -1;
	int rc = loaded_profiles_read(&loaded, request, notes->strings, err)
			 ?: run_report(&loaded, request, notes, &out, err);
	rc = output_finish(&out, rc, err);
	loaded_profiles_free(&loaded);
	return rc;
}
