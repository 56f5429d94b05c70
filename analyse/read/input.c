/* input.c - the table of input formats, the choice among them, and the message when a reader fails. */
#include "analyse/read/input.h"

#include <ctype.h>
#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/read/import/allocator_frames.h"
#include "analyse/read/import/import.h"

/* The first format that recognises an input reads it, so those with a magic number come before those that
 * have to guess. An input that none recognises goes to the first row, whose reader says what it expected. */
#define INPUT_FORMATS(ROW)                \
	ROW(dump_input_format)            \
	ROW(trace_input_format)           \
	ROW(gmon_input_format)            \
	ROW(gperftools_cpu_input_format)  \
	ROW(gperftools_heap_input_format) \
	ROW(jemalloc_heap_input_format)   \
	ROW(profile_proto_input_format)   \
	ROW(perf_script_input_format)     \
	ROW(folded_stacks_input_format)

#define DECLARATION(format) extern const struct input_format format;
#define ADDRESS(format) &(format),

INPUT_FORMATS(DECLARATION)
static const struct input_format *const input_formats[] = { INPUT_FORMATS(ADDRESS) };

/* Returns input_start.line, for free(). */
static char *first_line(const char *bytes, size_t size)
{
	char *text = xstrndup(bytes, size), *at = text + (string_starts(text, "\xef\xbb\xbf") ? 3 : 0);

	while (*(at += strspn(at, " \t\r\n")) == '#')
		at += strcspn(at, "\r\n");
	size_t length = strcspn(at, "\r\n");
	while (length && isblank((unsigned char)at[length - 1]))
		length--;
	at[length] = '\0';
	return memmove(text, at, length + 1);
}

static const struct input_format *recognise_format(struct input *input)
{
	struct input_start start;
	size_t row = 0;

	start.bytes = input_stream_peek(input->lines.input, &start.size);
	start.is_whole = start.size < INPUT_STREAM_PEEK_SIZE;
	start.line = first_line(start.bytes, start.size);
	while (row < LENGTH(input_formats) && !input_formats[row]->recognises(&start))
		row++;
	free(start.line);
	return input_formats[row < LENGTH(input_formats) ? row : 0];
}

/* Turns the cause in `err` into a whole message and returns -1, or into a warning if --salvage applies. */
static int fail_or_salvage(const struct input *input, struct error *err)
{
	if (!input->failed_at)
		return error_set(err, "%s: %s", input->name, err->message);
	if (!input->options->salvage || input->cannot_salvage)
		return error_set(err, "%s: %s: %s%s", input->name, input->failed_at, err->message,
				 input->hint ?: "");
	input->profile->is_salvaged = true;
	profile_warn(input->profile, "Only part of %s was salvaged; everything from %s on is missing (%s).",
		     input->name, input->failed_at, err->message);
	return 0;
}

int input_read(struct profile *profile, FILE *stream, const char *name, const struct read_options *options,
	       struct error *err)
{
	struct input input = { .profile = profile, .options = options, .name = name };

	lines_open(&input.lines, stream);
	const struct input_format *format = recognise_format(&input);
	int rc = format->read ? format->read(&input, err) : import_run(format, &input, err);
	if (!format->read && !profile->input_without_axis)
		profile->input_without_axis = strings_intern(profile->strings, name);
	if (rc < 0)
		rc = fail_or_salvage(&input, err);
	if (rc == 0 && input_stream_has_excess(input.lines.input))
		profile_warn(profile, "What follows the compressed data in %s was ignored.", name);
	lines_close(&input.lines);
	return rc;
}

int input_finish(struct profile *profile, struct error *err)
{
	/* These files hold no pid, so snapshots of one process look like profiles of several. */
	if (profile->imported_heaps > 1)
		profile_warn(profile,
			     "Heap profiles of gperftools and jemalloc are added up, which is wrong for "
			     "those of one process: name only its latest, or compare two with -b.");
	profile_regroup_paths(profile);
	return allocator_frames_drop(profile, err);
}
