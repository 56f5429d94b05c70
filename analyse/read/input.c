#include "analyse/read/input.h"

#include "analyse/read/import.h"

/* The more particular come first. What is none of these is taken for a dump. */
static const struct importer *const importers[] = {
	&gmon_importer,  &gperftools_cpu_importer, &gperftools_heap_importer,
	&pprof_importer, &perf_importer,           &folded_importer,
};

static const struct importer *recognise(struct source *source)
{
	struct start start;

	start.bytes = source_peek(source, &start.size);
	start.is_whole = start.size < SOURCE_PEEK_SIZE;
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

	lines_open(&lines, stream);
	const struct importer *importer = recognise(lines.source);
	int rc = !importer ? dump_read(profile, &lines, name, options, err)
		 : options->ranks
			 ? error_set(err, "%s: holds no MPI ranks for --ranks to choose from (read as %s)",
				     name, importer->name)
			 : import_run(importer, profile, &lines, name, options, err);
	if (rc == 0 && source_has_excess(lines.source))
		profile_warn(profile,
			     strings_format(profile->strings,
					    "What follows the compressed data in %s was ignored.", name),
			     false);
	lines_close(&lines);
	return rc;
}
