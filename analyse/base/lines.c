#include "analyse/base/lines.h"

#include <string.h>

#include "analyse/base/array.h"
#include "analyse/base/libiberty.h"

enum { CHUNK = 64 * 1024 };

void lines_open(struct lines *lines, FILE *stream)
{
	*lines = (struct lines){
		.input = input_stream_open(stream), .chunk = CHUNK, .buffer = allocate(1, 1), .newline = '\n'
	};
}

void lines_close(struct lines *lines)
{
	input_stream_close(lines->input);
	free(lines->buffer);
}

static int too_long(struct error *err)
{
	return error_set(err, "the line is longer than %d MiB", LINES_MAX_LENGTH >> 20);
}

/* Moves the unfinished line to the front of the buffer, and reads another chunk after it. The first chunk
 * also shows whether there is a byte order mark, and which character ends the lines. */
static int refill(struct lines *lines, struct error *err)
{
	size_t kept = lines->end - lines->start;
	bool first = lines->number == 1 && kept == 0;

	if (lines->start)
		memmove(lines->buffer, lines->buffer + lines->start, kept);
	if (kept > LINES_MAX_LENGTH && lines->shorten)
		kept = lines->shorten(lines->buffer, kept);
	if (kept > LINES_MAX_LENGTH)
		return too_long(err);

	if (kept + CHUNK >= lines->size) {
		lines->size = 2 * kept + CHUNK + 1;
		lines->buffer = xrealloc(lines->buffer, lines->size);
	}
	ssize_t got = input_stream_read(lines->input, lines->buffer + kept, lines->chunk, err);
	if (got < 0)
		return -1;
	lines->start = 0;
	lines->scanned = kept;
	lines->end = kept + (size_t)got;
	lines->ended = got == 0;
	lines->has_met_nul |= memchr(lines->buffer + kept, '\0', (size_t)got) != NULL;
	if (!first)
		return 0;
	if (got >= 2 && (!memcmp(lines->buffer, "\xff\xfe", 2) || !memcmp(lines->buffer, "\xfe\xff", 2)))
		return error_set(err, "the text is in UTF-16; save it as UTF-8");
	if (got >= 3 && !memcmp(lines->buffer, "\xef\xbb\xbf", 3))
		lines->start = lines->scanned = 3;
	const char *cr = memchr(lines->buffer, '\r', lines->end);
	if (cr && cr + 1 < lines->buffer + lines->end && !memchr(lines->buffer, '\n', lines->end))
		lines->newline = '\r';
	return 0;
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

int lines_next(struct lines *lines, char **line, struct error *err)
{
	for (;;) {
		char *stop;

		lines->number++;
		while (!(stop = memchr(lines->buffer + lines->scanned, lines->newline,
				       lines->end - lines->scanned)) &&
		       !lines->ended)
			if (refill(lines, err) < 0)
				return -1;
		if (!stop && lines->start == lines->end) {
			lines->number -= lines->number > 1;
			return 0;
		}

		char *text = lines->buffer + lines->start;
		lines->unfinished = !stop;
		lines->start = lines->scanned = stop ? (size_t)(stop + 1 - lines->buffer) : lines->end;
		if (!stop)
			stop = lines->buffer + lines->end;
		if (stop - text > LINES_MAX_LENGTH && lines->shorten)
			stop = text + lines->shorten(text, (size_t)(stop - text));
		if (stop - text > LINES_MAX_LENGTH)
			return too_long(err);
		while (text < stop && is_blank(stop[-1]))
			stop--;
		while (text < stop && is_blank(*text))
			text++;
		*stop = '\0';
		*line = text;
		if (lines->has_met_nul && text + strlen(text) != stop)
			return error_set(err, "binary data where text should be");
		if (text < stop)
			return 1;
	}
}
