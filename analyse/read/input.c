#include "analyse/read/input.h"

#include <string.h>

#include "analyse/read/import/import.h"

/* The more particular come first. What is none of these is taken for a dump. */
static const struct importer *const importers[] = {
	&gmon_importer,  &gperftools_cpu_importer, &gperftools_heap_importer,
	&pprof_importer, &perf_importer,           &folded_importer,
};

static const struct importer *recognise(struct input_stream *input, bool *is_trace)
{
	struct start start;

	start.bytes = input_stream_peek(input, &start.size);
	*is_trace =
		start.size >= strlen(TRACE_MAGIC) && !memcmp(start.bytes, TRACE_MAGIC, strlen(TRACE_MAGIC));
	start.is_whole = start.size < INPUT_STREAM_PEEK_SIZE;
	start.line = import_first_line(start.bytes, start.size);
	const struct importer *found = NULL;
	for (size_t i = 0; !found && !string_starts(start.line, "P=(") && i < LENGTH(importers); i++)
		if (importers[i]->recognises(&start))
			found = importers[i];
	free(start.line);
	return found;
}

int input_read(struct profile *profile, FILE *stream, const char *name, const struct read_options *options,
	       struct error *err)
{
	struct lines lines;
	bool is_trace;
	int rc;

	lines_open(&lines, stream);
	const struct importer *importer = recognise(lines.input, &is_trace);
	if (is_trace)
		rc = error_set(err,
			       "%s: is a trace, which only --trace json or --trace otf2 reads; for reports "
			       "name the dump beside it",
			       name);
	else if (!importer)
		rc = dump_read(profile, &lines, name, options, err);
	else if (options->ranks)
		rc = error_set(err, "%s: holds no MPI ranks for --ranks to choose from (read as %s)", name,
			       importer->name);
	else
		rc = import_run(importer, profile, &lines, name, options, err);
	if (rc == 0 && input_stream_has_excess(lines.input))
		profile_warn(profile, "What follows the compressed data in %s was ignored.", name);
	lines_close(&lines);
	return rc;
}
