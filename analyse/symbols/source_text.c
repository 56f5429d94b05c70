/* source_text.c - checks a source file's date and length, and splits it into lines. */
#include "analyse/symbols/source_text.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 64 << 20 };

static bool is_newer(const struct stat *file, int64_t ns)
{
	return ns != ABSENT && (COMPARE(file->st_mtim.tv_sec, ns / 1000000000)
					?: COMPARE(file->st_mtim.tv_nsec, ns % 1000000000)) > 0;
}

/* Returns NULL, or a phrase that says since when the file has changed. A script has no object. */
static const char *find_change(const struct stat *file, const struct profile *profile,
			       const char *object_path)
{
	for (uint32_t i = 1; i < profile->objects.count; i++) {
		const struct object *object = &profile->objects.items[i];

		if (object->path == object_path &&
		    (is_newer(file, object->mtime_ns) || is_newer(file, profile->oldest_input_ns)))
			return "has changed since the program was built";
	}
	return is_newer(file, profile->oldest_input_ns) ? "has changed since the run" : NULL;
}

const char *source_text_load(struct source_text *text, const char *path, uint32_t last_line,
			     const struct profile *profile, const char *object_path)
{
	struct stat file;

	*text = (struct source_text){ 0 };
	if (stat(path, &file) != 0)
		return "is missing";
	if (!S_ISREG(file.st_mode) || file.st_size > MAX_SOURCE_BYTES)
		return "is no regular file of up to 64 MiB";
	const char *change = find_change(&file, profile, object_path);
	if (change)
		return change;
	FILE *stream = fopen(path, "re");
	if (!stream)
		return "cannot be read";
	text->bytes = allocate((size_t)file.st_size + 1, 1);
	size_t size = fread(text->bytes, 1, (size_t)file.st_size, stream);
	fclose(stream);
	if (size != (size_t)file.st_size || strlen(text->bytes) != size)
		return "cannot be read as text";

	char *rest = text->bytes + (string_starts(text->bytes, "\xef\xbb\xbf") ? 3 : 0);
	while (rest && *rest) {
		char *line = strsep(&rest, "\n");

		if (string_ends(line, "\r"))
			line[strlen(line) - 1] = '\0';
		*array_push(&text->lines) = line;
	}
	return source_text_reach(text, last_line);
}

const char *source_text_reach(struct source_text *text, uint32_t last_line)
{
	if (text->lines.count >= last_line)
		return NULL;
	text->lines.count = 0;
	return "is shorter than the one that was compiled";
}

void source_text_free(struct source_text *text)
{
	free(text->bytes);
	array_free(&text->lines);
}
