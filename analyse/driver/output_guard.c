#include "analyse/driver/output_guard.h"

#include <elf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/read/dump/dump.h"

static bool is_file(const char *path, const struct stat *file)
{
	struct stat other;

	return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
	       other.st_ino == file->st_ino;
}

static int check_old_file(const struct request *request, struct error *err)
{
	const char *path = request->output;
	struct stat file;
	char magic[SELFMAG];
	FILE *stream = path && strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode)
			       ? fopen(path, "re")
			       : NULL;

	if (!stream)
		return 0;
	bool is_program = fread(magic, SELFMAG, 1, stream) == 1 && !memcmp(magic, ELFMAG, SELFMAG);
	enum dump_kind kind = fseek(stream, 0, SEEK_SET) == 0 ? dump_recognise(stream) : DUMP_NONE;
	bool is_input = is_file(request->baseline, &file);
	fclose(stream);
	for (uint32_t i = 0; i < request->inputs.count; i++)
		is_input |=
			is_file(request->inputs.items[i], &file) ||
			(request->inputs.items[i][0] == '@' && is_file(request->inputs.items[i] + 1, &file));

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
