#include "analyse/analysis.h"

#include "analyse/driver/output_guard.h"
#include "analyse/prompt/prompt.h"
#include "analyse/trace/trace.h"

int analysis_run(const struct request *asked, struct notes *notes, struct error *err)
{
	struct request request = *asked;
	struct subject subject;
	struct output out;

	request.format = request.format ?: formats;
	if (request.format->traits & FORMAT_TRACE)
		return trace_export(&request, notes, err);
	if (destination_open(&request, &out, err) < 0)
		return -1;
	int rc = subject_load(&subject, &request, notes->strings, err);
	if (rc == 0)
		rc = request.format->traits & FORMAT_PROMPT
			     ? prompt_run(&subject, &request, err)
			     : subject_report(&subject, &request, notes, &out, err);
	if (rc < 0)
		output_abandon(&out);
	else if (output_commit(&out, err) < 0)
		rc = -1;
	subject_free(&subject);
	return rc;
}
