/* output_guard.c - keeps a slip on the command line, such as "--db *.gz", from overwriting a dump or a
 * program. */
#include "analyse/driver/analysis.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

#include "analyse/base/file.h"

#include "analyse/read/dump/dump.h"

static bool are_one_file(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && file_is_same(&first, &second);
}

static bool is_among(const struct words *inputs, const char *path)
{
	for (uint32_t i = 0; i < inputs->count; i++)
		if (are_one_file(inputs->items[i], path) ||
		    (inputs->items[i][0] == '@' && are_one_file(inputs->items[i] + 1, path)))
			return true;
	return false;
}

static int check_old_file(const struct request *request, struct error *err)
{
	const char *path = request->output;
	FILE *stream = file_open_regular(path);
	char magic[SELFMAG];

	if (!stream)
		return 0;
	bool is_program = fread(magic, SELFMAG, 1, stream) == 1 && !memcmp(magic, ELFMAG, SELFMAG);
	enum dump_kind kind = fseek(stream, 0, SEEK_SET) == 0 ? dump_recognise(stream) : DUMP_NONE;
	bool is_input = is_among(&request->inputs, path) || is_among(&request->baselines, path);
	fclose(stream);

	if (request->format->output == OUTPUT_DUMP && !is_program)
		return kind == DUMP_RECORDED && !is_input
			       ? error_set(err,
					   "%s: is a recorded dump and not among the inputs, so %s will "
					   "not replace it",
					   path, request->format->option.name)
			       : 0;
	if (kind == DUMP_NONE && !is_program && !is_input)
		return 0;
	return error_set(err, "%s: is %s, and a report will not replace it", path,
			 is_program          ? "a program"
			 : kind == DUMP_NONE ? "an input"
					     : "a dump");
}

int output_guard_open(const struct request *request, struct output *out, struct error *err)
{
	if (check_old_file(request, err) < 0 || output_open(out, request->output, err) < 0)
		return -1;
	bool is_png = request->format->output == OUTPUT_PICTURE &&
		      !string_compare(request->options.argument, "png");
	if ((request->format->output != OUTPUT_BINARY && !is_png) || !isatty(fileno(out->stream)))
		return 0;
	output_abandon(out);
	return error_set(err, "%s writes binary data, which is not for a terminal; name a file with -o",
			 request->format->option.name);
}
