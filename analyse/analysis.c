#include "analyse/analysis.h"

#include "analyse/driver/output_guard.h"
#include "analyse/prompt/prompt.h"
#include "analyse/report/db/db.h"
#include "analyse/trace/trace.h"

int analysis_run(const struct request *asked, struct notes *notes, struct error *err)
{
	struct request request = *asked;
	struct loaded_profiles loaded;
	struct output out;

	request.format = request.format ?: formats;
	if (request.format->traits & FORMAT_TRACE)
		return trace_export(&request, notes, err);
	if (output_guard_open(&request, &out, err) < 0)
		return -1;
	int rc = loaded_profiles_read(&loaded, &request, notes->strings, err);
	if (rc == 0)
		rc = request.format->traits & FORMAT_PROMPT ? prompt_run(&loaded, &request, err)
							    : run_report(&loaded, &request, notes, &out, err);
	if (rc < 0)
		output_abandon(&out);
	else if (output_commit(&out, err) < 0)
		rc = -1;
	loaded_profiles_free(&loaded);
	return rc;
}

int db_from_dumps(const char *path, const char *const *inputs, uint32_t count, bool with_source,
		  struct error *err)
{
	struct request request = { .format = format_named("--db"), .output = path, .source = with_source };
	struct notes notes = { .strings = strings_create() };

	for (uint32_t i = 0; i < count; i++)
		*array_push(&request.inputs) = inputs[i];
	int rc = analysis_run(&request, &notes, err);
	request_free(&request);
	notes_free(&notes);
	strings_destroy(notes.strings);
	return rc;
}
